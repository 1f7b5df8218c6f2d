/* Short names for building IR, and the expansions that several of the front end's files use. */
#ifndef FRONTEND_EMIT_H
#define FRONTEND_EMIT_H

#include "frontend/operands.h"

static inline enum ir_type type_of(const struct reader *r, ir_value value)
{
    return ir_inst(r->output, value)->type;
}

static inline unsigned width_of(const struct reader *r, ir_value value)
{
    return ir_type_bits(type_of(r, value));
}

/* Leaves `bits` alone unless the value is a constant. */
static inline bool is_constant(const struct reader *r, ir_value value, uint64_t *bits)
{
    const struct ir_inst *inst = ir_inst(r->output, value);
    if (inst->op == IR_const)
        *bits = ir_constant(inst);
    return inst->op == IR_const;
}

static inline ir_value constant(struct reader *r, enum ir_type type, uint64_t bits)
{
    return ir_const(r->builder, type, bits & low_bits(ir_type_bits(type)));
}

static inline ir_value u32(struct reader *r, uint32_t bits)
{
    return ir_const(r->builder, IR_B32, bits);
}

static inline ir_value constant_like(struct reader *r, ir_value like, uint64_t bits)
{
    return constant(r, type_of(r, like), bits);
}

static inline ir_value float_like(struct reader *r, ir_value like, double value)
{
    return ir_float_const(r->builder, type_of(r, like), value);
}

static inline ir_value op1(struct reader *r, enum ir_op op, ir_value a)
{
    return ir_unary(r->builder, op, a);
}

/* C leaves the order of a call's arguments open, and the output must not depend on the host's
 * compiler. So at most one argument of any call may build something. */
static inline ir_value op2(struct reader *r, enum ir_op op, ir_value a, ir_value b)
{
    return ir_binary(r->builder, op, a, b);
}

/* These two take a constant of the first operand's type as the second. */
static inline ir_value op_int(struct reader *r, enum ir_op op, ir_value a, uint64_t b)
{
    bool shifts = op == IR_shl || op == IR_lshr || op == IR_ashr;
    return op2(r, op, a, constant(r, shifts ? IR_B32 : type_of(r, a), b));
}

static inline ir_value op_float(struct reader *r, enum ir_op op, ir_value a, double b)
{
    return op2(r, op, a, float_like(r, a, b));
}

static inline ir_value choose(struct reader *r, ir_value condition, ir_value a, ir_value b)
{
    return ir_ternary(r->builder, IR_select, condition, a, b);
}

static inline ir_value convert(struct reader *r, enum ir_op op, enum ir_type type, ir_value a)
{
    return ir_build(r->builder, op, type, a, 0);
}

static inline ir_value low32(struct reader *r, ir_value a)
{
    return convert(r, IR_trunc, IR_B32, a);
}

static inline ir_value high32(struct reader *r, ir_value a)
{
    return convert(r, IR_high32, IR_B32, a);
}

static inline ir_value negate(struct reader *r, ir_value a)
{
    return op2(r, IR_isub, constant_like(r, a, 0), a);
}

static inline ir_value fsub(struct reader *r, ir_value a, ir_value b)
{
    return op2(r, IR_fadd, a, op1(r, IR_fneg, b));
}

/* a * b + c, which may be fused unless the instruction forbids it. */
static inline ir_value fmad(struct reader *r, ir_value a, ir_value b, ir_value c)
{
    return op2(r, IR_fadd, op2(r, IR_fmul, a, b), c);
}

static inline ir_value ffma(struct reader *r, ir_value a, ir_value b, ir_value c)
{
    return ir_ternary(r->builder, IR_ffma, a, b, c);
}

/* Brackets an expansion that relies on IEEE arithmetic. */
static inline unsigned begin_exact(struct reader *r)
{
    return ir_set_float_flags(r->builder, IR_EXACT | IR_KEEP_SPECIALS);
}

static inline void end_exact(struct reader *r, unsigned old_flags)
{
    ir_set_float_flags(r->builder, old_flags);
}

/* conversions.c */
ir_value spv_resize(struct reader *r, ir_value value, enum ir_type type, bool is_signed);
ir_value spv_bool_to_int(struct reader *r, ir_value value, enum ir_type type);
/* Regroups the same bits, the lowest first, as scalars of another width. */
void spv_regroup(struct reader *r, const ir_value *from, uint32_t from_count, enum ir_type type,
                 ir_value *to);
ir_value spv_convert_float(struct reader *r, ir_value value, enum ir_type type);

/* Of a number of `type`'s kind, whatever its width now. */
static inline ir_value spv_change_width(struct reader *r, ir_value value, const struct type *type,
                                        enum ir_type scalar)
{
    if (type_of(r, value) == scalar)
        return value;
    return type->base == BASE_FLOAT ? spv_convert_float(r, value, scalar)
                                    : spv_resize(r, value, scalar, type->is_signed);
}

/* integers.c */
ir_value spv_signed_modulo(struct reader *r, ir_value a, ir_value b);
ir_value spv_reverse_bits(struct reader *r, ir_value value);
ir_value spv_absolute(struct reader *r, ir_value value);
/* As b32; -1 for 0. */
ir_value spv_highest_bit(struct reader *r, ir_value value);

/* floats.c. These meet Vulkan's precision, and keep denormals if the module asks for it. */
ir_value spv_divide(struct reader *r, ir_value a, ir_value b);
ir_value spv_sqrt(struct reader *r, ir_value x);
ir_value spv_inverse_sqrt(struct reader *r, ir_value x);
ir_value spv_exp2(struct reader *r, ir_value x);
ir_value spv_log2(struct reader *r, ir_value x);
/* For the result of an operation on bits alone, where the module asks that denormals be flushed. */
ir_value spv_flush_denormal(struct reader *r, ir_value x);
ir_value spv_copy_sign(struct reader *r, ir_value magnitude, ir_value sign);

/* composites.c: values[index], or any of them if it is out of range. */
ir_value spv_pick(struct reader *r, const ir_value *values, uint32_t count, ir_value index);

/* matrices.c. A square matrix has `size` columns of `size` rows. */
ir_value spv_dot(struct reader *r, const ir_value *a, const ir_value *b, uint32_t count);
ir_value spv_determinant(struct reader *r, const ir_value *matrix, uint32_t size);
void spv_invert(struct reader *r, const ir_value *matrix, uint32_t size, ir_value *inverse);

/* halves.c. Does the arithmetic of a 16-bit vector, whose values begin at `first_new`, in pairs. */
void spv_pack_halves(struct reader *r, struct id *result, ir_value first_new);

/* builtins.c */
ir_value spv_local_index(struct reader *r);
ir_value spv_lane_id(struct reader *r);

#endif
