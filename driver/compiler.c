/* The library's entry points: the compiler object, and the place to which failures unwind. */
#include <stdlib.h>

#include "backend/backend.h"
#include "driver/compilation.h"
#include "frontend/frontend.h"

enum { SPIRV_HEADER_BYTES = 20 };

/* All that changes between setjmp() and longjmp() lives here, so none of it is indeterminate. */
struct spv2gcn_compiler {
    struct context context;
    struct compilation compilation;
    struct spv2gcn_result result;
};

struct spv2gcn_compiler *spv2gcn_create(void)
{
    struct spv2gcn_compiler *compiler = malloc(sizeof *compiler);
    if (compiler)
        context_init(&compiler->context);
    return compiler;
}

void spv2gcn_destroy(struct spv2gcn_compiler *compiler)
{
    if (compiler)
        context_free(&compiler->context);
    free(compiler);
}

static void begin(struct spv2gcn_compiler *compiler)
{
    struct context *context = &compiler->context;
    context_reset(context);
    compiler->compilation = (struct compilation){
        .context = context,
        .output.arena = &context->shader,
        .trace.arena = &context->shader,
    };
    compiler->result = (struct spv2gcn_result){0};
}

static const char *string_of(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

static const struct spv2gcn_result *conclude(struct spv2gcn_compiler *compiler)
{
    static const enum spv2gcn_status statuses[] = {
        [FAILURE_NONE] = SPV2GCN_OK,
        [FAILURE_INVALID] = SPV2GCN_INVALID_INPUT,
        [FAILURE_USAGE] = SPV2GCN_BAD_OPTIONS,
        [FAILURE_UNSUPPORTED] = SPV2GCN_UNSUPPORTED,
        [FAILURE_BUDGET] = SPV2GCN_OVER_BUDGET,
        [FAILURE_MEMORY] = SPV2GCN_OUT_OF_MEMORY,
        [FAILURE_INTERNAL] = SPV2GCN_INTERNAL_ERROR,
    };
    struct spv2gcn_result *result = &compiler->result;
    result->status = statuses[compiler->context.failure];
    result->message = compiler->context.message;
    result->warnings = string_of(&compiler->context.warnings);
    result->trace = string_of(&compiler->compilation.trace);
    result->pass_times = compiler->compilation.pass_times.items;
    result->pass_time_count = compiler->compilation.pass_times.count;
    return result;
}

static bool has_magic_number(const void *spirv, size_t bytes)
{
    return bytes >= 4 &&
           (!memcmp(spirv, "\x03\x02\x23\x07", 4) || !memcmp(spirv, "\x07\x23\x02\x03", 4));
}

static void accept_input(struct compilation *compilation, const void *spirv, size_t bytes)
{
    struct context *context = compilation->context;
    if (!bytes)
        fail(context, FAILURE_INVALID, "not a SPIR-V module: it is empty");
    if (!has_magic_number(spirv, bytes))
        fail(context, FAILURE_INVALID, "not a SPIR-V module: it lacks the magic number 0x07230203");
    if (bytes < SPIRV_HEADER_BYTES || bytes % 4)
        fail(context, FAILURE_INVALID, "the SPIR-V module is cut short, after %zu bytes", bytes);
    if ((uintptr_t)spirv % _Alignof(uint32_t))
        spirv = memcpy(arena_take(&context->shader, bytes), spirv, bytes);
    compilation->words = spirv;
    compilation->word_count = bytes / 4;
}

static void compile(struct spv2gcn_compiler *compiler, const void *spirv, size_t spirv_bytes,
                    const struct spv2gcn_options *options)
{
    struct compilation *compilation = &compiler->compilation;
    driver_accept_options(compilation, options);
    accept_input(compilation, spirv, spirv_bytes);
    driver_run_passes(compilation);
    if (compilation->kernel) {
        driver_enforce_budgets(compilation);
        compiler->result.kernel = driver_describe_kernel(compilation);
    }
    compiler->result.output = compilation->output.bytes;
    compiler->result.output_bytes = compilation->output.length;
}

const struct spv2gcn_result *spv2gcn_compile(struct spv2gcn_compiler *compiler, const void *spirv,
                                             size_t spirv_bytes,
                                             const struct spv2gcn_options *options)
{
    begin(compiler);
    if (!setjmp(compiler->context.unwind))
        compile(compiler, spirv, spirv_bytes, options);
    if (compiler->context.failure == FAILURE_BUDGET)
        driver_explain_budget(&compiler->compilation);
    return conclude(compiler);
}

const struct spv2gcn_result *spv2gcn_check_options(struct spv2gcn_compiler *compiler,
                                                   const struct spv2gcn_options *options)
{
    begin(compiler);
    if (!setjmp(compiler->context.unwind))
        driver_accept_options(&compiler->compilation, options);
    return conclude(compiler);
}

const char *spv2gcn_capability_name(const char *target, size_t index)
{
    struct isa_target parsed;
    if (!target)
        return frontend_capability(NULL, index);
    if (isa_parse_target(target, &parsed))
        return NULL;
    struct ir_abilities abilities = backend_abilities(&parsed);
    return frontend_capability(&abilities, index);
}
