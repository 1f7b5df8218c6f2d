/* Large functions, in the shapes on which building SSA form could recurse deeply or leave phis
 * that nothing needs. Each has a variable that changes and one that does not. */
#include "ir/verify.h"
#include "tests/ir/tool.h"

struct shape {
    struct ir_builder *builder;
    struct arena *arena;
    ir_variable changed, fixed;
    uint32_t size;
};

/* Goes on if the fixed variable is `index`. */
static void leave_unless(const struct shape *shape, uint32_t index, ir_label target)
{
    struct ir_builder *builder = shape->builder;
    ir_label next = ir_new_label(builder);
    ir_value fixed = ir_get(builder, shape->fixed);
    ir_branch(builder, ir_binary(builder, IR_ieq, fixed, ir_const(builder, IR_B32, index)), next,
              target);
    ir_place(builder, next);
}

static void change(const struct shape *shape, uint32_t index)
{
    ir_set(shape->builder, shape->changed, read_input(shape->builder, IR_B32, index));
}

static void build_diamonds(const struct shape *shape)
{
    for (uint32_t i = 0; i < shape->size; i++) {
        ir_label merge = ir_new_label(shape->builder);
        leave_unless(shape, i, merge);
        change(shape, i);
        ir_place(shape->builder, merge);
    }
}

static void build_switch(const struct shape *shape)
{
    ir_label merge = ir_new_label(shape->builder);
    for (uint32_t i = 0; i < shape->size; i++) {
        ir_label next = ir_new_label(shape->builder);
        leave_unless(shape, i, next);
        write_output(shape->builder, ir_get(shape->builder, shape->changed));
        change(shape, i);
        ir_jump(shape->builder, merge);
        ir_place(shape->builder, next);
    }
    ir_place(shape->builder, merge);
}

static void build_loops(const struct shape *shape)
{
    ir_label *exits = ARENA_RAW(shape->arena, ir_label, shape->size);
    for (uint32_t i = 0; i < shape->size; i++) {
        exits[i] = ir_new_label(shape->builder);
        ir_begin_loop(shape->builder, IR_LOOP_DEFAULT);
        leave_unless(shape, i, exits[i]);
    }
    change(shape, 0);
    for (uint32_t i = shape->size; i-- > 0;) {
        ir_end_loop(shape->builder);
        ir_place(shape->builder, exits[i]);
    }
}

/* As many variables as blocks, each set at the start and read at the end. */
static void build_variables(const struct shape *shape)
{
    ir_variable first = ir_new_variables(shape->builder, IR_B32, shape->size);
    for (uint32_t i = 0; i < shape->size; i++)
        ir_set(shape->builder, first + i, read_input(shape->builder, IR_B32, i));
    build_diamonds(shape);
    for (uint32_t i = 0; i < shape->size; i++)
        write_output(shape->builder, ir_get(shape->builder, first + i));
}

static const struct {
    const char *name;
    void (*build)(const struct shape *shape);
} shapes[] = {
    {"diamonds", build_diamonds},
    {"switch", build_switch},
    {"loops", build_loops},
    {"variables", build_variables},
};

struct ir_module *build_shape(struct context *context, const char *name, uint32_t size)
{
    struct ir_module *module = new_module(context, true);
    struct ir_builder *builder = ir_builder_start(module);
    ir_variable first = ir_new_variables(builder, IR_B32, 2);
    const struct shape shape = {builder, &context->scratch, first, first + 1, size};
    ir_set(builder, shape.fixed, read_input(builder, IR_B32, 0));
    change(&shape, 0);
    for (size_t i = 0; i < ARRAY_LENGTH(shapes); i++) {
        if (strcmp(name, shapes[i].name) != 0)
            continue;
        shapes[i].build(&shape);
        write_output(builder, ir_get(builder, shape.changed));
        module->main = ir_builder_finish(builder);
        ir_verify(module, "building");
        return module;
    }
    fail(context, FAILURE_USAGE, "unknown shape");
}
