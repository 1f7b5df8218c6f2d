/* run-passes [PASS...]: reads IR text from standard input, runs the passes and prints the result.
 * The IR is verified before the first pass and after each. */
#include <stdio.h>

#include "ir/passes/passes.h"
#include "ir/text.h"
#include "ir/verify.h"

static void check_final_form(struct ir_module *module)
{
    if (!module->main->frame)
        ir_verify_final_form(module);
}

static const struct pass {
    const char *name;
    void (*run)(struct ir_module *);
} passes[] = {
    {"unroll-loops", ir_unroll_loops},
    {"promote-private", ir_promote_private},
    {"dead-code", ir_remove_dead_code},
    {"share-values", ir_share_values},
    {"simplify", ir_simplify},
    {"lower-division", ir_lower_division},
    {"reassociate", ir_reassociate},
    {"tidy-blocks", ir_tidy_blocks},
    {"hoist-invariants", ir_hoist_invariants},
    {"merge-arguments", ir_merge_arguments},
    {"merge-narrow", ir_merge_narrow},
    {"merge-accesses", ir_merge_accesses},
    {"finalize", ir_finalize},
    {"uniform-descriptors", ir_uniform_descriptors},
    {"check-final-form", check_final_form},
};

static void run_pass(struct ir_module *module, const char *name)
{
    const struct pass *pass = passes;
    while (strcmp(pass->name, name) != 0) {
        if (++pass == passes + ARRAY_LENGTH(passes))
            fail(module->context, FAILURE_USAGE, "there is no pass named %s", name);
    }
    arena_reset(&module->context->scratch);
    ir_run_on_functions(module, pass->run);
    ir_verify(module, name);
}

static struct ir_module *read_module(struct context *context)
{
    struct text input = {.arena = &context->shader};
    char chunk[4096];
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, stdin));)
        text_append(&input, chunk, length);
    struct ir_module *module = ir_parse(context, input.length ? input.bytes : "");
    ir_verify(module, "parsing");
    return module;
}

int main(int argc, char **argv)
{
    static struct context context;
    context_init(&context);
    if (setjmp(context.unwind)) {
        fprintf(stderr, "%s\n", context.message);
        return 1;
    }
    struct ir_module *module = read_module(&context);
    for (int i = 1; i < argc; i++)
        run_pass(module, argv[i]);
    struct text output = {.arena = &context.shader};
    ir_print(module, &output);
    return fputs(output.bytes, stdout) < 0;
}
