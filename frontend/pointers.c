/* Access chains and the other operations on pointers.
 *
 * As a scalar, a pointer into any buffer is its address, so choosing between buffers needs no
 * descriptor for each lane (but see robust.c). A workgroup or private pointer is its offset in the
 * space's pool, biased so that 0 can be the null pointer. */
#include "frontend/emit.h"
#include "frontend/image.h"
#include "frontend/stage.h"
#include "frontend/tables.h"

#define POOL_BIAS 0x80000000U

static struct pointer pointer_from_scalar(struct reader *r, const struct type *type,
                                          ir_value scalar)
{
    struct pointer pointer = {.pointee = type->element, .align_bytes = 1};
    switch (type->storage_class) {
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        /* Which variable it came from is lost, so it takes the strictest decorations of any. */
        pointer.decorated = r->all_decorated & (DECORATED_COHERENT | DECORATED_VOLATILE);
        if (r->module->robust) {
            pointer.space = IR_SPACE_BUFFER;
            pointer.explicit_layout = true;
            pointer.base = high32(r, scalar);
            pointer.offset = low32(r, scalar);
            return pointer;
        }
        /* fall through */
    case SpvStorageClassPhysicalStorageBuffer:
        pointer.space = IR_SPACE_GLOBAL;
        pointer.explicit_layout = true;
        pointer.base = scalar;
        return pointer;
    case SpvStorageClassWorkgroup:
        pointer.space = IR_SPACE_WORKGROUP;
        pointer.explicit_layout = r->has_workgroup_blocks;
        break;
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate: pointer.space = IR_SPACE_PRIVATE; break;
    default: spv_invalid(r, "a pointer of this storage class cannot be chosen at run time");
    }
    pointer.object = spv_pool(r, pointer.space);
    pointer.offset = op_int(r, IR_iadd, scalar, POOL_BIAS);
    return pointer;
}

const struct pointer *spv_make_pointer(struct reader *r, uint32_t number)
{
    struct id *id = spv_usable(r, number);
    if (id->kind == ID_POINTER)
        return id->pointer;
    if (id->type->kind != TYPE_POINTER || !id->type->element)
        spv_invalid(r, "%%%u is not a pointer", number);
    struct pointer *pointer = ARENA_RAW(r->arena, struct pointer, 1);
    *pointer = pointer_from_scalar(r, id->type, spv_scalars_of(r, id)[0]);
    pointer->decorated |= id->decorated & (DECORATED_COHERENT | DECORATED_VOLATILE);
    return pointer;
}

ir_value spv_whole_offset(struct reader *r, const struct pointer *pointer, uint32_t bias)
{
    if (spv_is_robust(r, pointer))
        return spv_robust_offset(r, pointer->offset, pointer->offset_bytes + bias);
    uint32_t bytes = (uint32_t)pointer->offset_bytes + bias;
    return pointer->offset ? op_int(r, IR_iadd, pointer->offset, bytes) : u32(r, bytes);
}

static ir_value buffer_address(struct reader *r, const struct pointer *pointer)
{
    ir_value descriptor = spv_load_descriptor(r, pointer);
    ir_value low = ir_build(r->builder, IR_extract, IR_B32, descriptor, 0);
    ir_value high = ir_build(r->builder, IR_extract, IR_B32, descriptor, 1);
    /* An address's upper bits repeat bit 47. */
    high = convert(r, IR_sext, IR_B32, convert(r, IR_trunc, IR_B16, high));
    ir_value base = op2(r, IR_pack64, low, high);
    return op2(r, IR_iadd, base, convert(r, IR_zext, IR_B64, spv_whole_offset(r, pointer, 0)));
}

static ir_value position_of(struct reader *r, const struct pointer *pointer)
{
    if (pointer->residence == IN_MEMORY) {
        if (pointer->space == IR_SPACE_GLOBAL)
            return op_int(r, IR_iadd, pointer->base, (uint64_t)pointer->offset_bytes);
        if (pointer->space == IR_SPACE_BUFFER)
            return r->module->robust ? spv_robust_scalar(r, pointer) : buffer_address(r, pointer);
        if (pointer->object &&
            (pointer->object == r->workgroup_pool || pointer->object == r->private_pool))
            return spv_whole_offset(r, pointer, POOL_BIAS);
    }
    spv_unsupported(r, "a pointer to this kind of variable cannot be kept or chosen at run time");
}

ir_value spv_pointer_to_scalar(struct reader *r, const struct pointer *pointer)
{
    /* A matrix's layout belongs to the member that holds it, so the pointer's type would lose it.
     */
    if (pointer->component_stride ||
        (pointer->matrix_stride && pointer->pointee->kind != TYPE_VECTOR))
        spv_unsupported(r, "a pointer into a matrix cannot be kept or chosen at run time");
    return position_of(r, pointer);
}

uint32_t spv_stride(const struct reader *r, const struct pointer *pointer)
{
    const struct type *type = pointer->pointee;
    if (!pointer->explicit_layout)
        return type->element->natural_size;
    if (type->kind == TYPE_VECTOR)
        return pointer->component_stride ? pointer->component_stride : scalar_bytes(type->scalar);
    if (type->kind == TYPE_MATRIX) {
        spv_require(r, pointer->matrix_stride, "a matrix in a buffer has no MatrixStride");
        return spv_is_row_major(pointer) ? scalar_bytes(type->scalar) : pointer->matrix_stride;
    }
    spv_require(r, type->array_stride, "an array in a buffer has no ArrayStride");
    return type->array_stride;
}

static void advance(struct pointer *pointer, uint64_t bytes)
{
    pointer->offset_bytes = (int64_t)((uint64_t)pointer->offset_bytes + bytes);
}

static void step_to_member(const struct reader *r, struct pointer *pointer, uint32_t index)
{
    spv_require(r, index < pointer->pointee->length, "the struct has no such member");
    const struct member *member = &pointer->pointee->members[index];
    pointer->pointee = member->type;
    pointer->decorated = (pointer->decorated & ~DECORATED_ROW_MAJOR) | member->decorated;
    if (pointer->explicit_layout) {
        spv_require(r, member->decorated & DECORATED_OFFSET, "a member in a buffer has no Offset");
        pointer->matrix_stride = member->matrix_stride;
    }
    advance(pointer, pointer->explicit_layout ? member->offset : member->natural_offset);
}

static void step_to_element(struct pointer *pointer)
{
    bool strided = pointer->pointee->kind == TYPE_MATRIX && spv_is_row_major(pointer);
    pointer->component_stride = strided ? pointer->matrix_stride : 0;
    pointer->pointee = pointer->pointee->element;
    if (pointer->pointee->kind == TYPE_SCALAR)
        pointer->matrix_stride = 0;
}

void spv_step(const struct reader *r, struct pointer *pointer, uint32_t index)
{
    const struct type *type = pointer->pointee;
    if (pointer->residence == IN_REGISTERS || pointer->residence == IN_STAGE) {
        /* An index out of range is valid in code that never runs. */
        uint32_t first = 0;
        index = type->kind == TYPE_STRUCT ? index : min_u32(index, type->length - 1);
        pointer->pointee = spv_part(r, type, index, &first);
        if (pointer->residence == IN_STAGE)
            pointer->stage.first += (uint16_t)first;
        else
            pointer->variables += first;
    } else if (type->kind == TYPE_STRUCT) {
        step_to_member(r, pointer, index);
    } else {
        advance(pointer, (uint64_t)index * spv_stride(r, pointer));
        step_to_element(pointer);
    }
}

/* For when a multiple of `bytes` is added to the base or the offset. */
static void align_to(struct pointer *pointer, uint64_t bytes)
{
    pointer->align_bytes = (uint8_t)(1U << lowest_bit(bytes | pointer->align_bytes | 16));
}

/* Adds index * stride to the base or the offset. `length` bounds the index, if it is not 0. */
static void add_scaled(struct reader *r, struct pointer *pointer, ir_value index, bool is_signed,
                       uint32_t stride, uint32_t length)
{
    align_to(pointer, stride);
    if (spv_is_robust(r, pointer)) {
        spv_index_robustly(r, pointer, index, is_signed, stride);
        return;
    }
    if (pointer->space != IR_SPACE_GLOBAL) {
        ir_value bytes = op_int(r, IR_imul, spv_resize(r, index, IR_B32, is_signed), stride);
        pointer->offset = pointer->offset ? op2(r, IR_iadd, pointer->offset, bytes) : bytes;
        return;
    }
    bool fits = length && !is_signed && (uint64_t)length * stride <= UINT32_MAX;
    ir_value bytes =
        op_int(r, IR_imul, spv_resize(r, index, fits ? IR_B32 : IR_B64, is_signed), stride);
    pointer->base = op2(r, IR_iadd, pointer->base, convert(r, IR_zext, IR_B64, bytes));
}

static void choose_descriptor(struct reader *r, struct pointer *pointer, ir_value index)
{
    index = spv_descriptor_index(r, index);
    pointer->base = op_int(r, IR_imul, index, pointer->binding->stride_bytes);
    pointer->pointee = pointer->pointee->element;
    pointer->residence = IN_MEMORY;
}

static void apply_index(struct reader *r, struct pointer *pointer, uint32_t operand)
{
    const struct type *type = pointer->pointee;
    spv_require(
        r, type->kind >= TYPE_VECTOR && type->kind <= TYPE_STRUCT && pointer->residence != IN_TEXEL,
        "there are too many indices");
    if (type->kind == TYPE_STRUCT || pointer->residence == IN_REGISTERS) {
        const struct id *index = spv_constant(r, r->operands[operand]);
        spv_require(r, index->type->kind == TYPE_SCALAR && index->type->base == BASE_INT,
                    "an index is not an integer");
        uint64_t known = spv_constant_bits(index, 0);
        spv_step(r, pointer, known < UINT32_MAX ? (uint32_t)known : UINT32_MAX);
        return;
    }
    ir_value index = spv_scalar(r, operand, BASE_INT);
    uint64_t known;
    if (spv_is_table(pointer))
        index = spv_table_index(r, pointer, index);
    if (pointer->residence == IN_DESCRIPTOR_ARRAY) {
        choose_descriptor(r, pointer, index);
    } else if (pointer->residence == IN_HANDLES) {
        spv_step_in_handles(r, pointer, index);
    } else if (is_constant(r, index, &known) && known <= INT32_MAX) {
        spv_step(r, pointer, (uint32_t)known);
    } else if (pointer->residence == IN_STAGE) {
        spv_step_in_stage(r, pointer, index);
    } else {
        /* A negative index is out of bounds, but one of a signed type is taken at its word. */
        bool is_signed = r->ids[r->operands[operand]].type->is_signed;
        add_scaled(r, pointer, index, is_signed, spv_stride(r, pointer), type->length);
        step_to_element(pointer);
    }
}

static uint32_t pointer_stride(const struct reader *r, const struct pointer *pointer)
{
    if (!pointer->explicit_layout)
        return pointer->pointee->natural_size;
    uint32_t stride = r->ids[r->operands[0]].type->array_stride;
    spv_require(r, stride, "the pointer's type has no ArrayStride");
    return stride;
}

/* OpPtrAccessChain's first index moves to a neighbour of the pointee, forward or back. */
static void apply_element(struct reader *r, struct pointer *pointer)
{
    ir_value index = spv_scalar(r, 1, BASE_INT);
    uint64_t known;
    if (is_constant(r, index, &known) && !known)
        return;
    spv_require(r, pointer->residence == IN_MEMORY, "the pointer has no neighbours");
    if (pointer->space == IR_SPACE_BUFFER && pointer->pointee->decorated & DECORATED_BLOCK) {
        if (!pointer->binding)
            spv_unsupported(
                r, "a step between buffers from a pointer chosen at run time is not supported");
        ir_value bytes =
            op_int(r, IR_imul, spv_resize(r, index, IR_B32, true), pointer->binding->stride_bytes);
        pointer->base = pointer->base ? op2(r, IR_iadd, pointer->base, bytes) : bytes;
        return;
    }
    if (pointer->space != IR_SPACE_GLOBAL) {
        /* Only the whole offset is sure not to go below zero. */
        align_to(pointer, (uint64_t)pointer->offset_bytes);
        pointer->offset = spv_whole_offset(r, pointer, 0);
        pointer->offset_bytes = 0;
    }
    uint32_t stride = pointer_stride(r, pointer);
    if (spv_is_robust(r, pointer)) {
        align_to(pointer, stride);
        spv_step_robustly(r, pointer, index, stride);
    } else {
        add_scaled(r, pointer, index, true, stride, 0);
    }
}

void spv_read_access_chain(struct reader *r)
{
    struct pointer *pointer = ARENA_RAW(r->arena, struct pointer, 1);
    *pointer = *spv_pointer(r, 0);
    uint32_t operand = 1;
    if (r->row->variant) {
        apply_element(r, pointer);
        operand++;
    }
    for (; operand < r->operand_count; operand++)
        apply_index(r, pointer, operand);
    const struct type *type = r->result_type;
    spv_require(r,
                type->kind == TYPE_POINTER && type->element &&
                    type->storage_class == r->ids[r->operands[0]].type->storage_class &&
                    spv_same_type(type->element, pointer->pointee),
                "the result has the wrong type");
    r->result->kind = ID_POINTER;
    r->result->pointer = pointer;
}

void spv_read_array_length(struct reader *r)
{
    struct pointer pointer = *spv_pointer(r, 0);
    spv_require(r, pointer.space == IR_SPACE_BUFFER && pointer.pointee->kind == TYPE_STRUCT,
                "the operand is not a storage buffer");
    spv_step(r, &pointer, r->operands[1]);
    spv_require(r, pointer.pointee->kind == TYPE_RUNTIME_ARRAY,
                "the member is not a run-time array");
    ir_value size = ir_build(r->builder, IR_extract, IR_B32, spv_load_descriptor(r, &pointer), 2);
    ir_value start = spv_whole_offset(r, &pointer, 0);
    ir_value bytes = op2(r, IR_isub, op2(r, IR_umax, size, start), start);
    *spv_define_numbers(r, BASE_INT, IR_B32, 1) =
        op_int(r, IR_udiv, bytes, spv_stride(r, &pointer));
}

void spv_read_pointer_comparison(struct reader *r)
{
    struct pointer pointer = *spv_pointer(r, 0), other = *spv_pointer(r, 1);
    spv_require(r, spv_same_type(r->ids[r->operands[0]].type, r->ids[r->operands[1]].type),
                "the pointers' types differ");
    ir_value position = position_of(r, &pointer);
    ir_value result = op2(r, r->row->op, position, position_of(r, &other));
    if (r->opcode != SpvOpPtrDiff) {
        *spv_define_numbers(r, BASE_BOOL, IR_BOOL, 1) = result;
        return;
    }
    ir_value *difference = spv_define_numbers(r, BASE_INT, r->result_type->scalar, 1);
    result = op_int(r, IR_sdiv, result, pointer_stride(r, &pointer));
    *difference = spv_resize(r, result, r->result_type->scalar, true);
}

static bool is_physical(const struct type *type)
{
    return type->kind == TYPE_POINTER &&
           type->storage_class == SpvStorageClassPhysicalStorageBuffer;
}

void spv_read_pointer_conversion(struct reader *r)
{
    if (r->opcode == SpvOpConvertUToPtr) {
        spv_require(r, is_physical(r->result_type), "the result is not a physical pointer");
        ir_value address = spv_resize(r, spv_scalar(r, 0, BASE_INT), IR_B64, false);
        *spv_define(r) = address;
        return;
    }
    struct id *pointer = spv_usable(r, r->operands[0]);
    spv_require(r, is_physical(pointer->type), "the operand is not a physical pointer");
    ir_value *result = spv_define_numbers(r, BASE_INT, r->result_type->scalar, 1);
    *result = spv_resize(r, spv_scalars_of(r, pointer)[0], r->result_type->scalar, false);
}
