/* Looks through each function that the entry point reaches, once, before any IR is built.
 * Leaves: every result's type and block; the blocks in order; how each variable is used, through
 *         any chain of pointer parameters; and each function's effects, which effects.c keeps.
 * Method: callees are finished before their callers, with an explicit stack. */
#include "frontend/control.h"

static void check_size(const struct reader *r, const struct function *function)
{
    if (function->inlined_words > MAX_INLINED_WORDS)
        spv_unsupported(r, "with its calls inlined, the shader is over the limit of %u words",
                        MAX_INLINED_WORDS);
}

static void survey_function(struct reader *r, struct function *function)
{
    function->survey_state = SURVEY_BEGUN;
    r->first_block = function->first_block = r->block_count + 1;
    r->position = function->start;
    check_size(r, function);
    spv_survey_body(r, function);
    r->position = function->start;
    spv_require(r, function->block_count, "the function has no body");
    spv_require(r, function->parameters.count == function->signature->length,
                "a parameter of the function's type is missing");
    spv_find_edges(r, function);
    spv_order_blocks(r, function);
    if (function->block_count > 1)
        spv_check_structure(r, function);
}

static struct function *decode_callee(struct reader *r, uint32_t position)
{
    spv_decode(r, position);
    const struct id *callee = spv_id(r, r->operands[0]);
    spv_require(r, callee->kind == ID_FUNCTION, "the callee is missing; is the module cut short?");
    spv_require(r, callee->function->survey_state != SURVEY_BEGUN, "a shader cannot recurse");
    return callee->function;
}

static void absorb_call(struct reader *r, struct function *caller, const struct function *callee)
{
    spv_require(r, r->operand_count - 1 == callee->parameters.count,
                "the number of arguments is wrong");
    spv_absorb_call(r, caller, callee);
    caller->inlined_words += callee->called ? 0 : callee->inlined_words;
    check_size(r, caller);
    spv_reach_depth(r, caller,
                    callee->called ? 0 : r->blocks[r->result->block].depth + callee->depth);
}

void spv_survey_calls(struct reader *r)
{
    if (r->label_count > MAX_BLOCKS)
        fail(r->context, FAILURE_UNSUPPORTED, "the module is over the limit of %u blocks",
             MAX_BLOCKS);
    r->blocks = ARENA_NEW(r->arena, struct block, r->label_count + 1);
    struct function *function = r->ids[r->entry_id].function;
    if (!function->name)
        function->name = r->module->interface.entry_name;
    survey_function(r, function);
    r->position = function->start;
    spv_require(r, !function->parameters.count && function->id->type->kind == TYPE_VOID,
                "an entry point takes and returns nothing");
    while (function) {
        if (function->calls_surveyed == function->calls.count) {
            function->survey_state = SURVEY_DONE;
            spv_settle_effects(r, function);
            function = function->caller;
            continue;
        }
        struct function *callee = decode_callee(r, function->calls.items[function->calls_surveyed]);
        if (callee->survey_state == SURVEY_DONE) {
            absorb_call(r, function, callee);
            function->calls_surveyed++;
        } else {
            callee->caller = function;
            function = callee;
            survey_function(r, function);
        }
    }
    r->has_unreached_functions = r->functions.count < r->function_count;
    spv_settle_shader_effects(r);
}

static bool is_supported(const struct reader *r, const struct function *function)
{
    for (uint32_t at = function->start; spv_opcode_of(&r->words[at]) != SpvOpFunctionEnd;
         at += spv_length_of(&r->words[at]))
        if (!spv_opcode(spv_opcode_of(&r->words[at])))
            return false;
    return true;
}

void spv_survey_uncalled(struct reader *r)
{
    for (struct function *function = r->last_function; function; function = function->previous) {
        if (function->survey_state == SURVEY_NOT_BEGUN && is_supported(r, function)) {
            survey_function(r, function);
            VECTOR_PUSH(r->arena, r->functions, function);
        }
    }
}
