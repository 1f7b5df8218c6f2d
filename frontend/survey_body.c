/* The survey of one function's instructions.
 * Leaves: their lengths and result ids checked, as spv_decode() needs; its parameters, blocks, phis
 *         and calls; its own traits, and its uses of variables. */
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

/* Requires that only debug information stands from `position` up to the current instruction. */
static void require_adjacent(const struct reader *r, uint32_t position, const char *otherwise)
{
    for (; position < r->position; position += spv_length_of(&r->words[position]))
        spv_require(r, spv_is_debug(r, position), otherwise);
}

static uint32_t position_after(const struct reader *r, uint32_t position)
{
    return position + spv_length_of(&r->words[position]);
}

static void survey_phi(struct reader *r, struct block *block)
{
    uint32_t count = block->phis.count;
    require_adjacent(r, count ? position_after(r, block->phis.items[count - 1]) : block->start,
                     "phis must come first in their block");
    VECTOR_PUSH(r->arena, block->phis, r->position);
    survey_choice(r);
}

static void survey_merge(const struct reader *r, struct block *block)
{
    enum { WITH_OPERAND = 2 * SpvLoopControlPartialCountMask - SpvLoopControlDependencyLengthMask };
    spv_require(r, !block->merge_position, "the block has another merge instruction");
    block->merge_position = r->position;
    if (r->opcode != SpvOpLoopMerge) {
        spv_require(r, r->operands[1] < 2 * SpvSelectionControlDontFlattenMask,
                    "there is no such selection control");
        return;
    }
    uint32_t control = r->operands[2];
    spv_require(r,
                control < 2 * SpvLoopControlPartialCountMask &&
                    r->operand_count == 3 + count_bits(control & WITH_OPERAND),
                "the loop control does not fit its operands");
    if (control & SpvLoopControlDontUnrollMask)
        block->loop_hint = IR_LOOP_DONT_UNROLL;
    else if (control & SpvLoopControlUnrollMask)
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
    case SpvOpVariable: spv_invalid(r, "a variable must be in its function's first block");
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain: survey_access_chain(r); break;
    case SpvOpCopyObject:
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
    case SpvOpPhi: survey_phi(r, block); break;
    case SpvOpSelect: survey_choice(r); break;
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge: survey_merge(r, block); break;
    default: survey_other(r, function);
    }
}

static inline struct id *survey_result(const struct reader *r, uint32_t number,
                                       const struct type *type, uint32_t block)
{
    struct id *result = spv_id(r, number);
    spv_require(r, result->kind == ID_UNDEFINED, "the result is 0, or is defined twice");
    result->kind = ID_SURVEYED;
    result->type = type;
    result->block = block;
    return result;
}

/* Most loads and stores are of a function's own variables, and leave it no trait. */
static inline bool use_local(struct id *ids, uint32_t bound, uint32_t pointer, unsigned uses)
{
    if (pointer >= bound || !ids[pointer].root ||
        ids[pointer].type->storage_class != SpvStorageClassFunction)
        return false;
    ids[ids[pointer].root].uses |= (uint8_t)uses;
    return true;
}

static _Noreturn void refuse_in_block(struct reader *r, const uint32_t *words, uint32_t block)
{
    r->position = (uint32_t)(words - r->words);
    const struct opcode *row = spv_row(spv_opcode_of(words));
    if (spv_length_fits(row, spv_length_of(words)) && (row->form & VALUE) == VALUE)
        survey_result(r, words[2], spv_type(r, words[1]), block);
    spv_refuse_instruction(r, "the instruction cannot be within a block");
}

/* Checks each instruction's length and defines its result, up to one that needs more than that,
 * which it returns. Inlined, this loop would lose its registers to the rarer cases. */
__attribute__((noinline)) static const uint32_t *skim(struct reader *r, const uint32_t *words,
                                                      uint32_t block)
{
    struct id *ids = r->ids;
    const uint32_t bound = r->id_bound;
    for (;; words += spv_length_of(words)) {
        uint32_t opcode = spv_opcode_of(words);
        const struct opcode *row = spv_row(opcode);
        if (!spv_length_fits(row, spv_length_of(words)) || !(row->form & IN_BLOCK))
            refuse_in_block(r, words, block);
        if (row->form & HAS_RESULT) {
            if (words[1] >= bound || words[2] >= bound)
                refuse_in_block(r, words, block);
            struct id *type = &ids[words[1]], *result = &ids[words[2]];
            if (type->kind != ID_TYPE || result->kind != ID_UNDEFINED)
                refuse_in_block(r, words, block);
            result->type = type->type;
            result->block = block;
            result->kind = ID_SURVEYED;
            if (opcode == SpvOpLoad && result->type->kind != TYPE_POINTER &&
                use_local(ids, bound, words[3], USE_READ))
                continue;
            if (opcode == SpvOpVariable && block == r->first_block) {
                result->root = words[2];
                result->pointer = NULL;
                continue;
            }
        } else if (opcode == SpvOpStore && words[2] < bound && ids[words[2]].kind != ID_CONSTANT &&
                   use_local(ids, bound, words[1], USE_WRITTEN)) {
            continue;
        }
        if (row->form & (SURVEYED | CROSSES_LANES | NEEDS_QUAD))
            return words;
    }
}

/* Leaves the terminator current. */
static void survey_instructions(struct reader *r, struct function *function, uint32_t index)
{
    struct block *block = &r->blocks[index];
    for (const uint32_t *words = &r->words[block->start];; words += spv_length_of(words)) {
        words = skim(r, words, index);
        spv_decode_in_block(r, (uint32_t)(words - r->words));
        unsigned form = r->row->form;
        block->forms |= (uint8_t)form;
        if (form & ENDS_BLOCK)
            return;
        if (form & SURVEYED)
            survey_instruction(r, function, block);
    }
}

static void survey_block(struct reader *r, struct function *function)
{
    uint32_t index = ++r->block_count;
    struct block *block = &r->blocks[index];
    block->id = r->words[r->position + 1];
    block->start = r->position + 2;
    survey_result(r, block->id, NULL, index)->kind = ID_LABEL;
    function->block_count++;
    survey_instructions(r, function, index);
    block->terminator = r->position;
    bool is_header = block->merge_position;
    if (is_header)
        require_adjacent(r, position_after(r, block->merge_position),
                         "the block's merge instruction must stand just before this");
    bool is_loop = is_header && spv_opcode_of(&r->words[block->merge_position]) == SpvOpLoopMerge;
    bool terminates = r->row->read == spv_read_terminate;
    function->traits |=
        (is_loop ? TRAIT_LOOPS : 0) | (block->forms & CROSSES_LANES ? TRAIT_SUBGROUP : 0) |
        (block->forms & NEEDS_QUAD ? TRAIT_NEEDS_QUAD : 0) | (terminates ? TRAIT_TERMINATES : 0);
}

static void survey_parameter(struct reader *r, struct function *function, const uint32_t *words)
{
    const struct type *type = spv_type(r, words[1]), *signature = function->signature;
    uint32_t index = function->parameters.count;
    spv_require(r, index < signature->length && spv_same_type(type, signature->members[index].type),
                "the parameter does not fit the function's type");
    struct id *parameter = survey_result(r, words[2], type, function->first_block);
    parameter->root = words[2];
    VECTOR_PUSH(r->arena, function->parameters, parameter);
}

void spv_survey_body(struct reader *r, struct function *function)
{
    for (;;) {
        const uint32_t *words = &r->words[r->position = position_after(r, r->position)];
        uint32_t opcode = spv_opcode_of(words);
        if (!spv_length_fits(spv_row(opcode), spv_length_of(words)))
            spv_refuse_instruction(r, "");
        if (opcode == SpvOpFunctionEnd)
            return;
        if (opcode == SpvOpLabel)
            survey_block(r, function);
        else if (opcode == SpvOpFunctionParameter && !function->block_count)
            survey_parameter(r, function, words);
        else if (!spv_is_debug(r, r->position))
            spv_invalid(r, "the instruction is outside any block");
        else if (opcode != SpvOpLine && opcode != SpvOpNoLine)
            survey_result(r, words[2], NULL, 0)->kind = ID_OTHER;
    }
}
