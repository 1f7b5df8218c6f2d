/* The pipeline as one table, and the loop that runs it. The loop gives every pass its timing,
 * verification and printing, so that no pass contains any. */
#include "ir/passes/passes.h"
#include "driver/compilation.h"
#include "ir/divergence.h"
#include "ir/text.h"
#include "ir/verify.h"

static void encode(struct compilation *compilation)
{
    compilation->kernel = mir_finish(compilation->function);
    isa_encode(compilation->context, compilation->kernel);
}

static void write_code(struct compilation *compilation)
{
    const struct isa_kernel *kernel = compilation->kernel;
    if (compilation->options.emit == SPV2GCN_EMIT_ELF)
        isa_write_elf(compilation->context, kernel, &compilation->output);
    else if (compilation->options.emit == SPV2GCN_EMIT_ASM)
        isa_write_asm(compilation->context, kernel, &compilation->output);
    else if (compilation->options.emit == SPV2GCN_EMIT_RAW)
        text_append(&compilation->output, kernel->code, kernel->padded_bytes);
}

enum form { FORM_IR, FORM_FINAL_IR, FORM_MIR, FORM_CODE };
enum when { ALWAYS, OPTIMIZING };

/* A pass has one of the three functions. */
static const struct pass {
    const char *name;
    enum when when;
    enum form leaves;
    void (*run)(struct compilation *);
    void (*on_ir)(struct ir_module *);
    void (*on_mir)(struct mir_function *);
} passes[] = {
    // clang-format off
    {"read",               ALWAYS,     FORM_IR,       .run = driver_read_spirv},
    {"unroll-loops",       OPTIMIZING, FORM_IR,       .on_ir = ir_unroll_loops},
    {"promote-private",    OPTIMIZING, FORM_IR,       .on_ir = ir_promote_private},
    {"dead-code",          OPTIMIZING, FORM_IR,       .on_ir = ir_remove_dead_code},
    {"share-values",       OPTIMIZING, FORM_IR,       .on_ir = ir_share_values},
    {"simplify",           OPTIMIZING, FORM_IR,       .on_ir = ir_simplify},
    {"lower-division",     ALWAYS,     FORM_IR,       .on_ir = ir_lower_division},
    {"uniform-descriptors", ALWAYS,    FORM_IR,       .on_ir = ir_uniform_descriptors},
    {"merge-narrow",       OPTIMIZING, FORM_IR,       .on_ir = ir_merge_narrow},
    {"late-dead-code",     OPTIMIZING, FORM_IR,       .on_ir = ir_remove_dead_code},
    {"reassociate",        OPTIMIZING, FORM_IR,       .on_ir = ir_reassociate},
    {"tidy-blocks",        OPTIMIZING, FORM_IR,       .on_ir = ir_tidy_blocks},
    {"hoist-invariants",   OPTIMIZING, FORM_IR,       .on_ir = ir_hoist_invariants},
    {"merge-arguments",    OPTIMIZING, FORM_IR,       .on_ir = ir_merge_arguments},
    {"merge-accesses",     OPTIMIZING, FORM_IR,       .on_ir = ir_merge_accesses},
    {"finalize",           ALWAYS,     FORM_FINAL_IR, .on_ir = ir_finalize},
    {"divergence",         ALWAYS,     FORM_FINAL_IR, .on_ir = ir_analyze_divergence},
    {"select",             ALWAYS,     FORM_MIR,      .run = driver_select_instructions},
    {"memory-model",       ALWAYS,     FORM_MIR,      .on_mir = mir_legalize_memory_model},
    {"exec-masks",         ALWAYS,     FORM_MIR,      .on_mir = mir_place_exec_masks},
    {"machine-dead-code",  ALWAYS,     FORM_MIR,      .on_mir = mir_remove_dead_code},
    {"schedule",           OPTIMIZING, FORM_MIR,      .on_mir = mir_schedule},
    {"allocate-registers", ALWAYS,     FORM_MIR,      .on_mir = mir_allocate_registers},
    {"lower-copies",       ALWAYS,     FORM_MIR,      .on_mir = mir_lower_copies},
    {"tidy-branches",      ALWAYS,     FORM_MIR,      .on_mir = mir_tidy_branches},
    {"interleave",         OPTIMIZING, FORM_MIR,      .on_mir = mir_interleave},
    {"waits",              ALWAYS,     FORM_MIR,      .on_mir = mir_insert_waits},
    {"clauses",            ALWAYS,     FORM_MIR,      .on_mir = mir_form_clauses},
    {"hazards",            ALWAYS,     FORM_MIR,      .on_mir = mir_resolve_hazards},
    {"delays",             OPTIMIZING, FORM_MIR,      .on_mir = mir_insert_delays},
    {"encode",             ALWAYS,     FORM_CODE,     .run = encode},
    {"write",              ALWAYS,     FORM_CODE,     .run = write_code},
    // clang-format on
};

const char *spv2gcn_pass_name(size_t index)
{
    return index < ARRAY_LENGTH(passes) ? passes[index].name : NULL;
}

bool driver_pass_is_optional(const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(passes); i++)
        if (!strcmp(name, passes[i].name))
            return passes[i].when == OPTIMIZING;
    return false;
}

static bool is_skipped(const struct spv2gcn_options *options, const struct pass *pass)
{
    if (pass->when == ALWAYS)
        return false;
    for (size_t i = 0; i < options->disabled_pass_count; i++)
        if (!strcmp(options->disabled_passes[i], pass->name))
            return true;
    return options->flags & SPV2GCN_NO_OPTIMIZE;
}

static void run(struct compilation *compilation, const struct pass *pass)
{
    if (pass->on_ir)
        ir_run_on_functions(compilation->module, pass->on_ir);
    else if (pass->on_mir)
        pass->on_mir(compilation->function);
    else
        pass->run(compilation);
}

static void run_timed(struct compilation *compilation, const struct pass *pass)
{
    uint64_t start_ns = compilation->options.clock_ns();
    run(compilation, pass);
    struct spv2gcn_pass_time time = {pass->name, compilation->options.clock_ns() - start_ns};
    VECTOR_PUSH(&compilation->context->shader, compilation->pass_times, time);
}

static void verify(const struct compilation *compilation, const struct pass *pass)
{
    if (pass->leaves == FORM_IR || pass->leaves == FORM_FINAL_IR)
        ir_verify(compilation->module, pass->name);
    if (pass->leaves == FORM_FINAL_IR)
        ir_verify_final_form(compilation->module);
    if (pass->leaves == FORM_MIR)
        mir_verify(compilation->function, pass->name);
}

static void print(const struct compilation *compilation, enum form form, struct text *out)
{
    if (form == FORM_CODE)
        isa_write_asm(compilation->context, compilation->kernel, out);
    else if (form == FORM_MIR)
        mir_print(compilation->function, out);
    else
        ir_print(compilation->module, out);
}

/* Printing comes before verifying, so that a broken program can be seen. */
static void run_and_inspect(struct compilation *compilation, const struct pass *pass)
{
    const struct spv2gcn_options *options = &compilation->options;
    if (options->clock_ns)
        run_timed(compilation, pass);
    else
        run(compilation, pass);
    if (options->print_after &&
        (!strcmp(options->print_after, pass->name) || !strcmp(options->print_after, "all"))) {
        text_print(&compilation->trace, "; after %s\n", pass->name);
        print(compilation, pass->leaves, &compilation->trace);
    }
    if (options->flags & SPV2GCN_VERIFY)
        verify(compilation, pass);
    arena_reset(&compilation->context->scratch);
}

/* Runs the passes from `first` that leave no later form than `last`; returns the next one. */
static const struct pass *run_through(struct compilation *compilation, const struct pass *first,
                                      enum form last)
{
    const struct pass *pass = first;
    for (; pass < passes + ARRAY_LENGTH(passes) && pass->leaves <= last; pass++) {
        if (!is_skipped(&compilation->options, pass))
            run_and_inspect(compilation, pass);
        else if (compilation->options.print_after &&
                 !strcmp(compilation->options.print_after, pass->name))
            text_print(&compilation->trace, "; %s is an optimization that is turned off\n",
                       pass->name);
    }
    return pass;
}

void driver_run_passes(struct compilation *compilation)
{
    const struct spv2gcn_options *options = &compilation->options;
    const struct pass *next = run_through(compilation, passes, FORM_FINAL_IR);
    if (options->emit == SPV2GCN_EMIT_IR) {
        print(compilation, FORM_FINAL_IR, &compilation->output);
        if (!(options->flags & SPV2GCN_DESCRIBE) && !driver_has_budget(compilation))
            return;
    }
    next = run_through(compilation, next, FORM_MIR);
    if (options->emit == SPV2GCN_EMIT_MIR)
        print(compilation, FORM_MIR, &compilation->output);
    run_through(compilation, next, FORM_CODE);
}
