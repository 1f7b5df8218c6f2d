/* Atomic operations. Those on floats are loops around a compare-exchange. */
#include "frontend/emit.h"
#include "frontend/pointer.h"

struct atomic {
    struct ir_access access;
    struct address address;
    const struct type *type;
};

static struct atomic read_target(struct reader *r, enum base base)
{
    struct pointer pointer = spv_pointer(r, 0);
    const struct type *type = pointer.pointee;
    spv_require(r, type->kind == TYPE_SCALAR && type->base & base,
                "the pointee has the wrong type");
    if (type->scalar < IR_B32)
        spv_unsupported(r, "atomics of fewer than 32 bits are not supported");
    spv_require(r,
                pointer.residence == IN_MEMORY && pointer.space != IR_SPACE_PRIVATE &&
                    !pointer.read_only,
                "an atomic needs a storage buffer or workgroup memory");
    struct atomic atomic = {.access = spv_atomic_access(r, &pointer), .type = type};
    atomic.address = spv_locate(r, &pointer, pointer.offset_bytes, &atomic.access);
    return atomic;
}

static void define_result(struct reader *r, const struct atomic *atomic, ir_value value)
{
    *spv_define_numbers(r, atomic->type->base, atomic->type->scalar, 1) = value;
}

static ir_value load(struct reader *r, const struct atomic *atomic)
{
    return ir_load(r->builder, &atomic->access, atomic->type->scalar, 1, atomic->address.base,
                   atomic->address.offset);
}

static ir_value modify(struct reader *r, struct atomic *atomic, enum ir_atomic_op op, ir_value data,
                       ir_value comparand)
{
    atomic->access.atomic_op = (uint8_t)op;
    return ir_atomic(r->builder, &atomic->access, atomic->address.base, atomic->address.offset,
                     data, comparand);
}

void spv_read_atomic_load(struct reader *r)
{
    struct atomic atomic = read_target(r, BASE_NUMBER);
    define_result(r, &atomic, load(r, &atomic));
}

void spv_read_atomic_store(struct reader *r)
{
    struct atomic atomic = read_target(r, BASE_NUMBER);
    ir_value data = spv_value(r, r->operands[3], atomic.type)[0];
    ir_store(r->builder, &atomic.access, atomic.address.base, atomic.address.offset, data);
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
    define_result(r, &atomic, modify(r, &atomic, op, data, comparand));
}

void spv_read_float_atomic(struct reader *r)
{
    struct ir_builder *builder = r->builder;
    struct atomic atomic = read_target(r, BASE_FLOAT), first_look = atomic;
    ir_value operand = spv_value(r, r->operands[3], atomic.type)[0];
    first_look.access.ordering = first_look.access.storage = 0;
    ir_variable guess = ir_new_variables(builder, atomic.type->scalar, 1);
    ir_set(builder, guess, load(r, &first_look));

    ir_label retry = ir_new_label(builder), done = ir_new_label(builder);
    ir_begin_loop(builder, IR_LOOP_DONT_UNROLL);
    ir_value expected = ir_get(builder, guess);
    unsigned flags = begin_exact(r);
    ir_value wanted = op2(r, r->row->op, expected, operand);
    end_exact(r, flags);
    ir_value found = modify(r, &atomic, IR_ATOMIC_COMPARE_EXCHANGE, wanted, expected);
    ir_set(builder, guess, found);
    ir_branch(builder, op2(r, IR_ieq, found, expected), done, retry);
    ir_place(builder, retry);
    ir_end_loop(builder);
    ir_place(builder, done);
    define_result(r, &atomic, found);
}
