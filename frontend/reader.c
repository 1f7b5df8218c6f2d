/* The front end's entry point: checks the header, reads the declarations, then has the entry
 * point's functions surveyed and built. */
#include "frontend/control.h"
#include "frontend/glsl.h"
#include "frontend/lines.h"
#include "frontend/stage.h"

enum {
    HEADER_WORDS = 5,
    WORDS_PER_INSTRUCTION = 6, /* of IR, in typical shaders */
};

static const struct ir_pipeline no_pipeline;

static const uint32_t *in_host_order(struct context *context, const uint32_t *words, size_t count)
{
    if (count && words[0] == SpvMagicNumber)
        return words;
    if (!count || __builtin_bswap32(words[0]) != SpvMagicNumber)
        fail(context, FAILURE_INVALID, "not SPIR-V: the magic number is missing");
    uint32_t *swapped = ARENA_RAW(&context->scratch, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        swapped[i] = __builtin_bswap32(words[i]);
    return swapped;
}

/* A bound may be far above the ids that are used, and each id takes memory. Any word that does not
 * begin an instruction might be one. */
static uint32_t tighter_bound(const struct reader *r)
{
    uint32_t highest = 0;
    for (uint32_t at = HEADER_WORDS, start = at; at < r->word_count; at++) {
        if (at == start)
            start += spv_length_of(&r->words[at]);
        else if (r->words[at] < r->id_bound)
            highest = max_u32(highest, r->words[at]);
    }
    return highest + 1;
}

static void read_header(struct reader *r, const uint32_t *words, size_t count)
{
    if (count > MAX_MODULE_WORDS)
        fail(r->context, FAILURE_UNSUPPORTED, "the module is over the limit of %u MiB",
             MAX_MODULE_WORDS >> 18);
    r->words = in_host_order(r->context, words, count);
    r->word_count = (uint32_t)count;
    if (count <= HEADER_WORDS)
        fail(r->context, FAILURE_INVALID, "the module is cut short: it has no instructions");

    uint32_t version = r->words[1], major = version >> 16, minor = version >> 8 & 0xff;
    if (version & 0xff0000ff || !major)
        fail(r->context, FAILURE_INVALID, "word 1: 0x%08x is not a SPIR-V version", version);
    if (major > 1 || minor > 6)
        fail(r->context, FAILURE_UNSUPPORTED, "SPIR-V %u.%u is not supported", major, minor);
    r->id_bound = r->words[3];
    if (!r->id_bound || r->id_bound > MAX_ID_BOUND)
        fail(r->context, FAILURE_INVALID,
             "word 3: the id bound %u is not within the limit of 1 to %u", r->id_bound,
             MAX_ID_BOUND);
    if (r->id_bound > r->word_count)
        r->id_bound = tighter_bound(r);
    r->ids = ARENA_NEW(r->arena, struct id, r->id_bound);
    r->ids[0].kind = ID_ZERO;
}

/* Returns the position after the function's end. The survey checks the lengths of what it reads. */
static uint32_t step_over_function(struct reader *r)
{
    const uint32_t label = 2 << SpvWordCountShift | SpvOpLabel;
    const uint32_t function_end = 1 << SpvWordCountShift | SpvOpFunctionEnd;
    const uint32_t *words = r->words;
    for (size_t at = r->next_position, end = r->word_count; at < end;) {
        size_t length = spv_length_of(words + at);
        if (length <= 2) {
            if (words[at] == function_end)
                return (uint32_t)at + 1;
            r->label_count += words[at] == label;
            if (!length) {
                r->position = (uint32_t)at;
                spv_refuse_instruction(r, "");
            }
        }
        at += length;
    }
    spv_invalid(r, "the module is cut short within this function");
}

/* Notes where a function lies and steps over it: the survey looks into it. */
void spv_read_function(struct reader *r)
{
    const struct type *signature = spv_type(r, r->operands[1]);
    spv_require(
        r, signature->kind == TYPE_FUNCTION && spv_same_type(signature->element, r->result_type),
        "the function does not fit its type");
    spv_require(r, r->operands[0] < 2 * SpvFunctionControlConstMask,
                "there is no such function control");
    struct function *function = ARENA_NEW(r->arena, struct function, 1);
    function->id = r->result;
    function->signature = signature;
    const uint32_t *name = r->result->name;
    if (name && spv_opcode_of(name) == SpvOpName)
        function->name =
            spv_copy_string(&r->context->shader, name + 2, name + spv_length_of(name) - 1);
    function->start = r->position;
    function->declared_control = r->operands[0];
    r->result->kind = ID_FUNCTION;
    r->result->function = function;
    function->previous = r->last_function;
    r->last_function = function;
    r->function_count++;
    r->next_position = step_over_function(r);
    function->inlined_words = r->next_position - function->start;
}

void spv_read_import(struct reader *r)
{
    spv_check_last_string(r, 0);
    const char *name = spv_copy_string(r->arena, r->operands, r->operands + r->operand_count - 1);
    if (!strcmp(name, "GLSL.std.450"))
        r->result->kind = ID_GLSL_SET;
    else if (!strcmp(name, "SPV_AMD_shader_ballot"))
        r->result->kind = ID_AMD_BALLOT_SET;
    else if (!strcmp(name, "SPV_AMD_shader_trinary_minmax"))
        r->result->kind = ID_AMD_TRINARY_SET;
    else if (!strncmp(name, "NonSemantic.", 12) || !strcmp(name, "OpenCL.DebugInfo.100") ||
             !strcmp(name, "DebugInfo"))
        r->result->kind = ID_IGNORED_SET;
    else
        spv_unsupported(r, "the extended instruction set %s is not supported", name);
}

void spv_read_extended(struct reader *r)
{
    enum id_kind set = spv_id(r, r->operands[0])->kind;
    if (set == ID_IGNORED_SET)
        return;
    spv_require(r, set >= ID_GLSL_SET && set < ID_IGNORED_SET,
                "the instruction set is not imported");
    spv_require(r, r->function, "the instruction must be in a function");
    if (set == ID_GLSL_SET)
        spv_read_glsl(r);
    else if (set == ID_AMD_BALLOT_SET)
        spv_read_amd_ballot(r);
    else
        spv_read_amd_trinary(r);
}

/* Makes the instruction at `position` current, and checks all that spv_decode() counts on. */
static inline void decode_declaration(struct reader *r, uint32_t position)
{
    const uint32_t *words = &r->words[position], *operands = words + 1;
    uint32_t length = spv_length_of(words), opcode = r->opcode = spv_opcode_of(words);
    const struct opcode *row = r->row = spv_row(opcode);
    r->position = position;
    r->next_position = position + length;
    if (r->next_position > r->word_count || !spv_length_fits(row, length) ||
        !(row->form & IN_MODULE))
        spv_refuse_instruction(r, "the instruction must be in a function");
    if (row->form & HAS_RESULT) {
        const struct type *type = row->form & HAS_TYPE ? spv_type(r, *operands++) : NULL;
        struct id *result = spv_id(r, *operands++);
        spv_require(r, result->kind == ID_UNDEFINED, "the result is 0, or is defined twice");
        r->result = result;
        r->result_type = result->type = type;
        result->kind = ID_OTHER;
        length -= type ? 2 : 1;
    }
    r->operands = operands;
    r->operand_count = length - 1;
}

static void read_declarations(struct reader *r)
{
    for (uint32_t at = HEADER_WORDS; at < r->word_count; at = r->next_position) {
        decode_declaration(r, at);
        r->row->read(r);
    }
    if (!r->has_memory_model)
        fail(r->context, FAILURE_INVALID, "the module has no OpMemoryModel; is it cut short?");
}

static struct ir_module *new_module(struct context *context, const struct frontend_options *options)
{
    struct ir_module *module = ARENA_NEW(&context->shader, struct ir_module, 1);
    module->context = context;
    module->optimize = options->optimize;
    module->robust = options->robust;
    module->has_packed_math = options->abilities.has_packed_math;
    module->has_realtime_clock = options->abilities.has_realtime_clock;
    module->float_atomics = options->abilities.float_atomics;
    VECTOR_PUSH(&context->shader, module->objects, (struct ir_object){0});
    return module;
}

static void build(struct reader *r)
{
    const struct function *entry = r->ids[r->entry_id].function;
    r->builder = ir_builder_start_sized(r->module, 32 + (uint32_t)entry->inlined_words /
                                                            WORDS_PER_INSTRUCTION);
    r->output = ir_builder_function(r->builder);
    r->output->max_memory_clause = entry->max_memory_clause;
    if (spv_stage(r) == IR_STAGE_FRAGMENT)
        spv_begin_fragment(r);
    spv_initialize_globals(r);
    if (r->stage)
        spv_begin_inputs(r);
    spv_build_entry_point(r);
    if (r->stage && ir_is_reachable(r->builder))
        spv_write_outputs(r);
    r->module->main = ir_builder_finish(r->builder);
}

struct ir_module *frontend_read(struct context *context, const uint32_t *words, size_t count,
                                const struct frontend_options *options)
{
    struct reader *r = ARENA_NEW(&context->scratch, struct reader, 1);
    r->context = context;
    r->arena = &context->scratch;
    r->options = options;
    r->pipeline = options->pipeline ? options->pipeline : &no_pipeline;
    r->module = new_module(context, options);
    r->lines = ARENA_NEW(r->arena, const struct lines *, 1);
    r->budget = SCALAR_BUDGET;
    r->operation_budget = MAX_OPERATIONS;
    r->specialization_used = ARENA_NEW(r->arena, bool, options->specialization_count);
    VECTOR_PUSH(r->arena, r->decorations, (struct decoration){0});

    read_header(r, words, count);
    read_declarations(r);
    spv_choose_entry_point(r);
    spv_check_specializations(r);
    spv_apply_execution_modes(r);
    spv_survey_calls(r);
    spv_check_names(r);
    spv_check_decorations(r);
    spv_lay_out_bindings(r);
    if (options->debug_lines)
        spv_record_lines(r);
    build(r);
    /* With several entry points, each one's functions are checked when it is compiled. */
    if (r->has_unreached_functions && r->entry_points.count == 1)
        spv_survey_uncalled(r);
    spv_check_unbuilt_blocks(r);
    return r->module;
}
