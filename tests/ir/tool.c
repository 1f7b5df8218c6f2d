/* ir-tool print|verify|rebuild          reads IR text from stdin and prints the result
 * ir-tool expressions|control FIRST N   checks N random functions, from seed FIRST
 * ir-tool scene NAME                    says whether one of the checks in scenes.c holds
 * ir-tool shape NAME SIZE               builds a large function and prints its count of phis
 *
 * `rebuild` takes a function of one block through the builder. A failure gives status 1. */
#include "tests/ir/tool.h"

#include <stdio.h>
#include <stdlib.h>

#include "ir/text.h"
#include "ir/verify.h"

static const struct ir_access global_access = {.space = IR_SPACE_GLOBAL, .align_bytes = 8};

struct ir_module *new_module(struct context *context, bool optimize)
{
    struct ir_module *module = ARENA_NEW(&context->shader, struct ir_module, 1);
    *module = (struct ir_module){.context = context,
                                 .interface.workgroup_size = {48, 4, 1},
                                 .wave_size = 32,
                                 .optimize = optimize};
    return module;
}

ir_value read_input(struct ir_builder *builder, enum ir_type type, uint32_t index)
{
    return ir_load(builder, &global_access, type, 1, ir_const(builder, IR_B64, index), 0);
}

void write_output(struct ir_builder *builder, ir_value value)
{
    ir_store(builder, &global_access, ir_const(builder, IR_B64, 0), 0, value);
}

static const char *text_of(const struct ir_module *module)
{
    struct text text = {.arena = &module->context->shader};
    ir_print(module, &text);
    return text.bytes;
}

void finish_module(struct ir_module *module, struct ir_builder *builder)
{
    module->main = ir_builder_finish(builder);
    ir_verify(module, "building");
    const char *text = text_of(module);
    struct ir_module *parsed = ir_parse(module->context, text);
    ir_verify(parsed, "parsing");
    if (strcmp(text, text_of(parsed)) != 0)
        fail(module->context, FAILURE_INTERNAL, "the text changes when it is parsed");
}

static ir_value copy(struct ir_builder *builder, const struct ir_function *old, ir_value *copies,
                     ir_value value)
{
    if (!value || copies[value])
        return copies[value];
    struct ir_inst inst = *ir_inst(old, value);
    for (unsigned i = 0; i < ir_ops[inst.op].argument_count; i++)
        inst.args[i] = copy(builder, old, copies, inst.args[i]);
    bool has_access = ir_has(&inst, IR_READS | IR_WRITES);
    return copies[value] = ir_emit(builder, &inst, has_access ? ir_access(old, &inst) : NULL);
}

static void rebuild(struct ir_module *module)
{
    const struct ir_function *old = module->main;
    ir_value *copies = ARENA_NEW(&module->context->scratch, ir_value, old->insts.count);
    struct ir_builder *builder = ir_builder_start_sized(module, old->insts.count);
    ir_for_each_inst (old, 1, value)
        copy(builder, old, copies, value);
    finish_module(module, builder);
}

static void run_on_text(struct context *context, const char *command)
{
    struct text input = {.arena = &context->shader};
    char buffer[4096];
    text_append(&input, "", 0);
    while (fgets(buffer, sizeof buffer, stdin))
        text_append(&input, buffer, strlen(buffer));
    struct ir_module *module = ir_parse(context, input.bytes);
    if (!strcmp(command, "verify"))
        ir_verify(module, "parsing");
    else if (!strcmp(command, "rebuild"))
        rebuild(module);
    else if (strcmp(command, "print") != 0)
        fail(context, FAILURE_USAGE, "unknown command");
    fputs(text_of(module), stdout);
}

static void print_phi_count(const struct ir_function *function)
{
    unsigned count = 0;
    ir_for_each_block (function, block)
        ir_for_each_inst (function, block, value)
            count += ir_inst(function, value)->op == IR_phi;
    printf("%u\n", count);
}

int main(int argc, char **argv)
{
    static struct context context;
    static unsigned long seed;
    context_init(&context);
    if (setjmp(context.unwind)) {
        if (seed)
            fprintf(stderr, "seed %lu: ", seed);
        fprintf(stderr, "%s\n", context.message);
        context_free(&context);
        return 1;
    }
    if (argc == 2) {
        run_on_text(&context, argv[1]);
    } else if (argc == 3 && !strcmp(argv[1], "scene")) {
        puts(play_scene(&context, argv[2]) ? "holds" : "does not hold");
    } else if (argc == 4 && !strcmp(argv[1], "shape")) {
        print_phi_count(build_shape(&context, argv[2], strtoul(argv[3], NULL, 10))->main);
    } else if (argc == 4 && (!strcmp(argv[1], "expressions") || !strcmp(argv[1], "control"))) {
        unsigned long first = strtoul(argv[2], NULL, 10), count = strtoul(argv[3], NULL, 10);
        for (seed = first; seed < first + count; seed++) {
            context_reset(&context);
            (argv[1][0] == 'e' ? check_expressions : check_control_flow)(&context, seed);
        }
        printf("%lu passed\n", seed - first);
    } else {
        fail(&context, FAILURE_USAGE, "unknown command");
    }
    context_free(&context);
    return 0;
}
