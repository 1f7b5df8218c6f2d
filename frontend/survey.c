/* Looks through each function that the entry point reaches, once, before any IR is built.
 * Leaves: every result's type and block; the blocks in order; how each variable is used, through
 *         any chain of pointer parameters; and each function's effects, which effects.c keeps.
 * Method: callees are finished before their callers, with an explicit stack. */
#include "frontend/control.h"
#include "frontend/tables.h"

static void survey_access_chain(struct reader *r)
{
    r->result->root = spv_surveyed_pointer(r, 0)->root;
    bool dynamic = r->row->variant;
    for (uint32_t i = 1; i < r->operand_count; i++)
        dynamic |= spv_id(r, r->operands[i])->kind != ID_CONSTANT;
    if (dynamic)
        r->ids[r->result->root].uses |= USE_ADDRESSED;
    if (r->row->variant) /* no length bounds its first index, as a table needs */
        r->ids[r->result->root].uses |= USE_STEPPED;
}

/* The result may be a pointer that is chosen at run time. */
static void survey_choice(struct reader *r)
{
    const struct type *type = r->result_type;
    if (type->kind == TYPE_POINTER && (type->storage_class == SpvStorageClassFunction ||
                                       type->storage_class == SpvStorageClassPrivate))
        r->has_private_variable_pointers = true;
}

static void survey_merge(const struct reader *r, struct block *block)
{
    block->merge_id = r->operands[0];
    if (r->opcode != SpvOpLoopMerge)
        return;
    spv_id(r, r->operands[0]);
    spv_id(r, r->operands[1]);
    block->continue_id = r->operands[1];
    if (r->operands[2] & SpvLoopControlDontUnrollMask)
        block->loop_hint = IR_LOOP_DONT_UNROLL;
    else if (r->operands[2] & SpvLoopControlUnrollMask)
        block->loop_hint = IR_LOOP_UNROLL;
}

static void survey_extended(struct reader *r, struct function *function)
{
    enum id_kind set = spv_id(r, r->operands[0])->kind;
    if (set == ID_AMD_BALLOT_SET)
        function->traits |= TRAIT_SUBGROUP;
    if (set != ID_GLSL_SET)
        return;
    switch (r->operands[1]) {
    case GLSLstd450Modf:
    case GLSLstd450Frexp: spv_use(r, function, 3, USE_WRITTEN); break;
    case GLSLstd450InterpolateAtOffset:
    case GLSLstd450InterpolateAtSample:
        function->traits |= TRAIT_INTERPOLATES_OFF_CENTER | TRAIT_NEEDS_QUAD; /* fall through */
    case GLSLstd450InterpolateAtCentroid: spv_use(r, function, 2, USE_READ); break;
    default: break;
    }
}

/* A texel buffer is a buffer too. A texel pointer is taken to be for writing. */
static void survey_image(struct reader *r, struct function *function)
{
    const struct type *type = spv_id(r, r->operands[0])->type;
    spv_require(r, type, "the image is not defined before its use");
    if (r->opcode == SpvOpImageTexelPointer) {
        spv_use(r, function, 0, USE_READ);
        type = type->element ? type->element : type;
    }
    if (r->opcode == SpvOpImageWrite)
        function->classes_written |= 1 << IR_CLASS_IMAGE;
    else
        function->classes_read |= 1 << IR_CLASS_IMAGE;
    if (r->opcode == SpvOpImageWrite || r->opcode == SpvOpImageTexelPointer) {
        r->writes_images = true;
        r->writes_buffers |= type->image.dim == SpvDimBuffer;
    }
    if (type->image.dim == SpvDimSubpassData)
        function->traits |= TRAIT_READS_ATTACHMENT;
}

static void survey_other(struct reader *r, struct function *function)
{
    if (r->row->read == spv_read_atomic || r->row->read == spv_read_float_atomic) {
        function->traits |= TRAIT_ATOMICS;
        spv_use(r, function, 0, USE_READ | USE_WRITTEN);
    } else {
        survey_image(r, function);
    }
}

static void survey_instruction(struct reader *r, struct function *function, struct block *block)
{
    switch (r->opcode) {
    case SpvOpVariable: r->result->root = (uint32_t)(r->result - r->ids); break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain: survey_access_chain(r); break;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpExpectKHR: r->result->root = spv_id(r, r->operands[0])->root; break;
    case SpvOpLoad:
    case SpvOpAtomicLoad:
        spv_use(r, function, 0, USE_READ);
        survey_choice(r);
        break;
    case SpvOpCopyMemory: spv_use(r, function, 1, USE_READ); /* fall through */
    case SpvOpAtomicStore: spv_use(r, function, 0, USE_WRITTEN); break;
    case SpvOpStore: spv_use(r, function, 0, spv_survey_fill(r, function)); break;
    case SpvOpExtInst:
    case SpvOpExtInstWithForwardRefsKHR: survey_extended(r, function); break;
    case SpvOpControlBarrier: function->traits |= TRAIT_WAITS; /* fall through */
    case SpvOpMemoryBarrier: function->traits |= TRAIT_ORDERS_MEMORY; break;
    case SpvOpDemoteToHelperInvocation:
    case SpvOpIsHelperInvocationEXT: function->traits |= TRAIT_HELPER_STATE; break;
    case SpvOpFunctionCall:
        VECTOR_PUSH(r->arena, function->calls, r->position);
        survey_choice(r);
        break;
    case SpvOpPhi: block->phi_count++; /* fall through */
    case SpvOpSelect: survey_choice(r); break;
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge: survey_merge(r, block); break;
    default: survey_other(r, function);
    }
}

static void survey_result(const struct reader *r, uint32_t block)
{
    spv_require(r, r->result->kind == ID_UNDEFINED, "the result is defined twice");
    r->result->kind = ID_SURVEYED;
    r->result->type = r->result_type;
    r->result->block = block;
}

static void survey_block(struct reader *r, struct function *function)
{
    uint32_t index = ++r->block_count;
    struct block *block = &r->blocks[index];
    survey_result(r, index);
    r->result->kind = ID_LABEL;
    block->id = (uint32_t)(r->result - r->ids);
    block->start = r->next_position;
    function->block_count++;
    for (;;) {
        spv_decode(r, r->next_position);
        unsigned form = r->row->form;
        spv_require(r, form & IN_BLOCK, "the instruction cannot be within a block");
        block->forms |= (uint8_t)form;
        if (form & ENDS_BLOCK)
            break;
        if (r->result)
            survey_result(r, index);
        if (form & SURVEYED)
            survey_instruction(r, function, block);
    }
    block->terminator = r->position;
    function->traits |= (block->continue_id ? TRAIT_LOOPS : 0) |
                        (block->forms & CROSSES_LANES ? TRAIT_SUBGROUP : 0) |
                        (block->forms & NEEDS_QUAD ? TRAIT_NEEDS_QUAD : 0) |
                        (r->row->read == spv_read_terminate ? TRAIT_TERMINATES : 0);
}

static void survey_function(struct reader *r, struct function *function)
{
    function->survey_state = SURVEY_BEGUN;
    function->first_block = r->block_count + 1;
    spv_decode(r, function->start);
    for (spv_decode(r, r->next_position); r->opcode != SpvOpFunctionEnd;
         spv_decode(r, r->next_position)) {
        if (r->opcode == SpvOpLabel) {
            survey_block(r, function);
        } else if (r->opcode == SpvOpFunctionParameter && !function->block_count) {
            survey_result(r, function->first_block);
            r->result->root = (uint32_t)(r->result - r->ids);
            VECTOR_PUSH(r->arena, function->parameters, r->result);
        } else {
            bool is_debug = r->opcode == SpvOpLine || r->opcode == SpvOpNoLine ||
                            (r->row->read == spv_read_extended &&
                             spv_id(r, r->operands[0])->kind == ID_IGNORED_SET);
            spv_require(r, is_debug, "the instruction is outside any block");
        }
    }
    spv_require(r, function->block_count, "the function has no body");
    function->inlined_words = r->position - function->start;
    spv_order_blocks(r, function);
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
    if (caller->inlined_words > MAX_INLINED_WORDS)
        spv_unsupported(r, "with its calls inlined, the shader is over the limit of %u words",
                        MAX_INLINED_WORDS);
}

static void name_functions(struct reader *r)
{
    for (uint32_t i = 0; i < r->names.count; i++) {
        uint32_t position = r->names.items[i], id = r->words[position + 1];
        if (id < r->id_bound && r->ids[id].kind == ID_FUNCTION) {
            spv_decode(r, position);
            r->ids[id].function->name = spv_string(r, &r->context->shader, 1);
        }
    }
    struct function *entry = r->ids[r->entry_id].function;
    if (!entry->name)
        entry->name = r->module->interface.entry_name;
}

void spv_survey_calls(struct reader *r)
{
    r->blocks = ARENA_NEW(r->arena, struct block, r->label_count + 1);
    name_functions(r);
    struct function *function = r->ids[r->entry_id].function;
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
    spv_settle_shader_effects(r);
}
