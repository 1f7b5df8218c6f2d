/* Checks when the builder reuses a value and when it must not, and what control flow it refuses. */
#include "tests/ir/tool.h"

struct scene {
    struct ir_builder *builder;
    ir_value input, condition;
};

static const struct ir_access invariant = {
    .space = IR_SPACE_ARGUMENT, .flags = IR_INVARIANT, .align_bytes = 4};

static ir_value square(const struct scene *scene)
{
    return ir_binary(scene->builder, IR_fmul, scene->input, scene->input);
}

static ir_value vote(const struct scene *scene)
{
    return ir_unary(scene->builder, IR_ballot, scene->condition);
}

static ir_value load_with(const struct scene *scene, uint8_t flags, int32_t offset_bytes)
{
    struct ir_access access = invariant;
    access.flags = flags;
    access.offset_bytes = offset_bytes;
    return ir_load(scene->builder, &access, IR_B32, 1, 0, 0);
}

static ir_value argument(const struct scene *scene)
{
    return load_with(scene, IR_INVARIANT, 0);
}

/* Starts a block that only some lanes reach, and returns the label after it. */
static ir_label begin_if(const struct scene *scene)
{
    ir_label inside = ir_new_label(scene->builder), after = ir_new_label(scene->builder);
    ir_branch(scene->builder, scene->condition, inside, after);
    ir_place(scene->builder, inside);
    return after;
}

static bool reuses_a_dominating_value(const struct scene *scene)
{
    ir_value product = square(scene), loaded = argument(scene);
    ir_place(scene->builder, begin_if(scene));
    return square(scene) == product && argument(scene) == loaded;
}

static bool keeps_a_branch_s_values_to_itself(const struct scene *scene)
{
    ir_label after = begin_if(scene);
    ir_value product = square(scene), loaded = argument(scene);
    ir_place(scene->builder, after);
    return square(scene) != product && argument(scene) != loaded;
}

static bool keeps_a_loop_s_values_to_itself(const struct scene *scene)
{
    ir_begin_loop(scene->builder, IR_LOOP_DEFAULT);
    ir_value product = square(scene);
    ir_label after = begin_if(scene);
    bool reused_inside = square(scene) == product;
    ir_end_loop(scene->builder);
    ir_place(scene->builder, after);
    return reused_inside && square(scene) != product;
}

static bool reuses_a_ballot_only_in_its_block(const struct scene *scene)
{
    ir_value first = vote(scene), second = vote(scene);
    ir_label after = begin_if(scene);
    ir_value inside = vote(scene);
    ir_place(scene->builder, after);
    return first == second && inside != first;
}

static bool tells_loads_apart(const struct scene *scene)
{
    const uint8_t unstable[] = {0, IR_INVARIANT | IR_VOLATILE};
    for (unsigned i = 0; i < ARRAY_LENGTH(unstable); i++) {
        ir_value first = load_with(scene, unstable[i], 0);
        if (load_with(scene, unstable[i], 0) == first)
            return false;
    }
    ir_value first = argument(scene);
    return load_with(scene, IR_INVARIANT, 4) != first &&
           ir_load(scene->builder, &invariant, IR_B32, 2, 0, 0) != first;
}

static bool tells_float_flags_apart(const struct scene *scene)
{
    ir_value relaxed = square(scene);
    ir_set_float_flags(scene->builder, IR_EXACT);
    return square(scene) != relaxed;
}

static bool extracts_from_a_vector(const struct scene *scene)
{
    const ir_value components[] = {scene->input, square(scene)};
    ir_value vector = ir_vector(scene->builder, components, 2);
    return ir_build(scene->builder, IR_extract, IR_B32, vector, 1) == components[1];
}

static bool jumps_back(const struct scene *scene)
{
    ir_label label = ir_new_label(scene->builder);
    ir_place(scene->builder, label);
    ir_jump(scene->builder, label);
    return true;
}

static bool enters_a_loop_sideways(const struct scene *scene)
{
    ir_label label = begin_if(scene);
    ir_begin_loop(scene->builder, IR_LOOP_DEFAULT);
    ir_place(scene->builder, label);
    ir_end_loop(scene->builder);
    return true;
}

#define SCENE(function) {#function, function}

static const struct {
    const char *name;
    bool (*holds)(const struct scene *scene);
} scenes[] = {
    SCENE(reuses_a_dominating_value),
    SCENE(keeps_a_branch_s_values_to_itself),
    SCENE(keeps_a_loop_s_values_to_itself),
    SCENE(reuses_a_ballot_only_in_its_block),
    SCENE(tells_loads_apart),
    SCENE(tells_float_flags_apart),
    SCENE(extracts_from_a_vector),
    SCENE(jumps_back),
    SCENE(enters_a_loop_sideways),
};

bool play_scene(struct context *context, const char *name)
{
    struct ir_module *module = new_module(context, true);
    struct ir_builder *builder = ir_builder_start(module);
    ir_value input = read_input(builder, IR_B32, 0);
    const struct scene scene = {builder, input, ir_binary(builder, IR_fordered, input, input)};
    for (size_t i = 0; i < ARRAY_LENGTH(scenes); i++) {
        if (strcmp(name, scenes[i].name) != 0)
            continue;
        bool holds = scenes[i].holds(&scene);
        finish_module(module, builder);
        return holds;
    }
    fail(context, FAILURE_USAGE, "unknown scene");
}
