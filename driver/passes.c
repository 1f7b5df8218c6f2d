/* The pipeline as one table, and the loop that runs it. The loop gives every pass its timing,
 * verification and printing, so that no pass contains any. */
#include "ir/passes/passes.h"
#include "driver/compilation.h"
#include "frontend/frontend.h"
#include "ir/divergence.h"
#include "ir/text.h"
#include "ir/verify.h"

static void read_spirv(struct compilation *compilation)
{
    static const enum frontend_memory_model memory_models[] = {
        [SPV2GCN_MEMORY_MODEL_AUTO] = FRONTEND_MEMORY_MODEL_AUTO,
        [SPV2GCN_MEMORY_MODEL_VULKAN] = FRONTEND_MEMORY_MODEL_VULKAN,
        [SPV2GCN_MEMORY_MODEL_GLSL450] = FRONTEND_MEMORY_MODEL_GLSL450,
    };
    const struct spv2gcn_options *options = &compilation->options;
    struct frontend_specialization *specializations =
        ARENA_RAW(&compilation->context->shader, struct frontend_specialization,
                  options->specialization_count);
    for (size_t i = 0; i < options->specialization_count; i++)
        specializations[i] = (struct frontend_specialization){options->specializations[i].id,
                                                              options->specializations[i].value};
    struct frontend_options frontend = {
        .entry_name = options->entry,
        .specializations = specializations,
        .specialization_count = options->specialization_count,
        .memory_model = memory_models[options->memory_model],
        .wave_size = compilation->target.wave_size,
        .shuffle_reach = backend_shuffle_reach(&compilation->target),
        .optimize = !(options->flags & SPV2GCN_NO_OPTIMIZE),
    };
    compilation->module =
        frontend_read(compilation->context, compilation->words, compilation->word_count, &frontend);
}

/* A copy, because the result must not point into the caller's options. */
static const char *kernel_name(const struct compilation *compilation)
{
    const char *name = compilation->options.name;
    if (!name)
        return compilation->module->interface.entry_name;
    size_t bytes = strlen(name) + 1;
    return memcpy(arena_take(&compilation->context->shader, bytes), name, bytes);
}

static void select_instructions(struct compilation *compilation)
{
    compilation->backend = (struct backend_options){
        .target = compilation->target,
        .name = kernel_name(compilation),
        .max_vgprs = driver_vgpr_budget(compilation),
        .max_memory_clause = compilation->options.max_memory_clause,
        .no_spill = compilation->options.flags & SPV2GCN_NO_SPILL,
    };
    compilation->function = mir_select(compilation->module, &compilation->backend);
}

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
    {"read",               ALWAYS,     FORM_IR,       .run = read_spirv},
    {"unroll-loops",       OPTIMIZING, FORM_IR,       .on_ir = ir_unroll_loops},
    {"promote-private",    OPTIMIZING, FORM_IR,       .on_ir = ir_promote_private},
    {"dead-code",          OPTIMIZING, FORM_IR,       .on_ir = ir_remove_dead_code},
    {"simplify",           OPTIMIZING, FORM_IR,       .on_ir = ir_simplify},
    {"lower-division",     ALWAYS,     FORM_IR,       .on_ir = ir_lower_division},
    {"late-dead-code",     OPTIMIZING, FORM_IR,       .on_ir = ir_remove_dead_code},
    {"tidy-blocks",        OPTIMIZING, FORM_IR,       .on_ir = ir_tidy_blocks},
    {"hoist-invariants",   OPTIMIZING, FORM_IR,       .on_ir = ir_hoist_invariants},
    {"merge-arguments",    OPTIMIZING, FORM_IR,       .on_ir = ir_merge_arguments},
    {"merge-accesses",     OPTIMIZING, FORM_IR,       .on_ir = ir_merge_accesses},
    {"finalize",           ALWAYS,     FORM_FINAL_IR, .on_ir = ir_finalize},
    {"divergence",         ALWAYS,     FORM_FINAL_IR, .on_ir = ir_analyze_divergence},
    {"select",             ALWAYS,     FORM_MIR,      .run = select_instructions},
    {"memory-model",       ALWAYS,     FORM_MIR,      .on_mir = mir_legalize_memory_model},
    {"exec-masks",         ALWAYS,     FORM_MIR,      .on_mir = mir_place_exec_masks},
    {"machine-dead-code",  ALWAYS,     FORM_MIR,      .on_mir = mir_remove_dead_code},
    {"schedule",           OPTIMIZING, FORM_MIR,      .on_mir = mir_schedule},
    {"allocate-registers", ALWAYS,     FORM_MIR,      .on_mir = mir_allocate_registers},
    {"lower-copies",       ALWAYS,     FORM_MIR,      .on_mir = mir_lower_copies},
    {"tidy-branches",      ALWAYS,     FORM_MIR,      .on_mir = mir_tidy_branches},
    {"waits",              ALWAYS,     FORM_MIR,      .on_mir = mir_insert_waits},
    {"clauses",            ALWAYS,     FORM_MIR,      .on_mir = mir_form_clauses},
    {"hazards",            ALWAYS,     FORM_MIR,      .on_mir = mir_resolve_hazards},
    {"encode",             ALWAYS,     FORM_CODE,     .run = encode},
    {"write",              ALWAYS,     FORM_CODE,     .run = write_code},
    // clang-format on
};

const char *spv2gcn_pass_name(size_t index)
{
    return index < ARRAY_LENGTH(passes) ? passes[index].name : NULL;
}

static void run(struct compilation *compilation, const struct pass *pass)
{
    if (pass->on_ir)
        pass->on_ir(compilation->module);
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
    bool optimize = !(compilation->options.flags & SPV2GCN_NO_OPTIMIZE);
    const struct pass *pass = first;
    for (; pass < passes + ARRAY_LENGTH(passes) && pass->leaves <= last; pass++) {
        if (pass->when == ALWAYS || optimize)
            run_and_inspect(compilation, pass);
        else if (compilation->options.print_after &&
                 !strcmp(compilation->options.print_after, pass->name))
            text_print(&compilation->trace, "; %s runs only when optimizing\n", pass->name);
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
