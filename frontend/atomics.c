/* Atomic operations, on memory and on texels. One on floats that the target lacks is a loop around
 * a compare-exchange. */
#include "frontend/emit.h"
#include "frontend/image.h"
#include "frontend/stage.h"

struct atomic {
    struct ir_access access;
    struct address address; /* of a texel: the descriptor and the coordinates */
    const struct type *type;
};

static void locate_texel(struct reader *r, struct atomic *atomic, const struct texel *texel)
{
    struct resource image = spv_image_resource(r, texel->type, texel->handle);
    image.texels.pointee = atomic->type;
    atomic->access = spv_atomic_access(r, &image.texels);
    atomic->access.flags |= image.flags & IR_NON_UNIFORM;
    atomic->access.align_bytes = 0;
    atomic->access.image = texel->image;
    atomic->access.image.channels = atomic->type->scalar == IR_B64 ? 3 : 1;
    atomic->address.base = image.descriptor;
    atomic->address.offset =
        ir_list(r->builder, texel->address, ir_image_address_length(&texel->image));
}

static struct atomic read_target(struct reader *r, enum base base)
{
    struct pointer pointer = *spv_pointer(r, 0);
    struct atomic atomic = {.type = pointer.pointee};
    spv_require(r, atomic.type->kind == TYPE_SCALAR && atomic.type->base & base,
                "the pointee has the wrong type");
    if (atomic.type->scalar < IR_B32)
        spv_unsupported(r, "atomics of fewer than 32 bits are not supported");
    if (pointer.residence == IN_TEXEL) {
        locate_texel(r, &atomic, pointer.texel);
        return atomic;
    }
    spv_require(r,
                pointer.residence == IN_MEMORY && pointer.space != IR_SPACE_PRIVATE &&
                    !pointer.read_only,
                "an atomic needs a storage buffer, a storage image or workgroup memory");
    atomic.access = spv_atomic_access(r, &pointer);
    atomic.address = spv_locate(r, &pointer, pointer.offset_bytes, &atomic.access);
    return atomic;
}

static void define_result(struct reader *r, const struct atomic *atomic, ir_value value)
{
    *spv_define_numbers(r, atomic->type->base, atomic->type->scalar, 1) = value;
}

/* Defines the result of a write that began with spv_begin_live_only(). A helper's is undefined. */
static void finish_write(struct reader *r, const struct atomic *atomic, ir_label skip,
                         ir_value value)
{
    if (skip) {
        ir_variable result = ir_new_variables(r->builder, atomic->type->scalar, 1);
        ir_set(r->builder, result, value);
        spv_end_live_only(r, skip);
        value = ir_get(r->builder, result);
    }
    define_result(r, atomic, value);
}

static ir_value list_dwords(struct reader *r, ir_value data, ir_value comparand)
{
    ir_value scalars[2] = {data, comparand}, dwords[4];
    uint32_t count = comparand ? 2 : 1;
    spv_regroup(r, scalars, count, IR_B32, dwords);
    return ir_list(r->builder, dwords, count * width_of(r, data) / 32);
}

static ir_value load(struct reader *r, const struct atomic *atomic)
{
    struct address address = atomic->address;
    enum ir_type type = atomic->type->scalar;
    if (atomic->access.space != IR_SPACE_IMAGE)
        return ir_load(r->builder, &atomic->access, type, 1, address.base, address.offset);
    ir_value texel = ir_image_load(r->builder, &atomic->access, address.base, 0, address.offset);
    ir_value low = ir_extract(r->builder, texel, 0);
    return type == IR_B64 ? op2(r, IR_pack64, low, ir_extract(r->builder, texel, 1)) : low;
}

static ir_value modify(struct reader *r, struct atomic *atomic, enum ir_atomic_op op, ir_value data,
                       ir_value comparand)
{
    struct address address = atomic->address;
    atomic->access.atomic_op = (uint8_t)op;
    if (atomic->access.space != IR_SPACE_IMAGE)
        return ir_atomic(r->builder, &atomic->access, address.base, address.offset, data,
                         comparand);
    return ir_image_atomic(r->builder, &atomic->access, atomic->type->scalar, address.base,
                           address.offset, list_dwords(r, data, comparand));
}

void spv_read_atomic_load(struct reader *r)
{
    struct atomic atomic = read_target(r, BASE_NUMBER);
    define_result(r, &atomic, load(r, &atomic));
}

void spv_read_atomic_store(struct reader *r)
{
    struct atomic atomic = read_target(r, BASE_NUMBER);
    struct address address = atomic.address;
    ir_value data = spv_value(r, r->operands[3], atomic.type)[0];
    ir_label skip = spv_begin_live_only(r, atomic.access.space);
    if (atomic.access.space == IR_SPACE_IMAGE)
        ir_image_store(r->builder, &atomic.access, address.base, address.offset,
                       list_dwords(r, data, 0));
    else
        ir_store(r->builder, &atomic.access, address.base, address.offset, data);
    spv_end_live_only(r, skip);
}

void spv_read_atomic(struct reader *r)
{
    enum ir_atomic_op op = r->row->op;
    struct atomic atomic = read_target(r, op == IR_ATOMIC_EXCHANGE ? BASE_NUMBER : BASE_INT);
    ir_value data, comparand = 0;
    if (op == IR_ATOMIC_COMPARE_EXCHANGE) {
        data = spv_value(r, r->operands[4], atomic.type)[0];
        comparand = spv_value(r, r->operands[5], atomic.type)[0];
    } else if (r->opcode == SpvOpAtomicIIncrement || r->opcode == SpvOpAtomicIDecrement) {
        data = constant(r, atomic.type->scalar, 1);
    } else {
        data = spv_value(r, r->operands[3], atomic.type)[0];
    }
    ir_label skip = spv_begin_live_only(r, atomic.access.space);
    finish_write(r, &atomic, skip, modify(r, &atomic, op, data, comparand));
}

static ir_value retry_until_unchanged(struct reader *r, struct atomic *atomic, ir_value operand)
{
    struct ir_builder *builder = r->builder;
    struct atomic first_look = *atomic;
    first_look.access.ordering = first_look.access.storage = 0;
    ir_variable guess = ir_new_variables(builder, atomic->type->scalar, 1);
    ir_set(builder, guess, load(r, &first_look));

    ir_label retry = ir_new_label(builder), done = ir_new_label(builder);
    ir_begin_loop(builder, IR_LOOP_DONT_UNROLL);
    ir_value expected = ir_get(builder, guess);
    unsigned flags = begin_exact(r);
    ir_value wanted = op2(r, r->row->op, expected, operand);
    end_exact(r, flags);
    ir_value found = modify(r, atomic, IR_ATOMIC_COMPARE_EXCHANGE, wanted, expected);
    ir_set(builder, guess, found);
    ir_branch(builder, op2(r, IR_ieq, found, expected), done, retry);
    ir_place(builder, retry);
    ir_end_loop(builder);
    ir_place(builder, done);
    return found;
}

/* The memory's own adders do not follow the shader's float mode. */
static ir_value modify_float(struct reader *r, struct atomic *atomic, ir_value operand)
{
    const struct ir_float_mode *mode = &r->module->interface.float32;
    struct ir_access native = atomic->access;
    native.atomic_op = r->row->variant;
    if (atomic->type->scalar == IR_B32 && ir_has_float_atomic(r->module, &native) &&
        mode->flush_is_optional && !mode->round_toward_zero)
        return modify(r, atomic, native.atomic_op, operand, 0);
    return retry_until_unchanged(r, atomic, operand);
}

void spv_read_float_atomic(struct reader *r)
{
    struct atomic atomic = read_target(r, BASE_FLOAT);
    ir_value operand = spv_value(r, r->operands[3], atomic.type)[0];
    ir_label skip = spv_begin_live_only(r, atomic.access.space);
    bool runs = ir_is_reachable(r->builder);
    finish_write(r, &atomic, skip, runs ? modify_float(r, &atomic, operand) : operand);
}
