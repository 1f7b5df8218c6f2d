/* Arithmetic, logic and comparisons that work a component at a time on operands of one type. */
#include <math.h>

#include "frontend/emit.h"

/* The operand, which has the result's type, of the base that the opcode's row gives. */
static inline const ir_value *like_result(struct reader *r, uint32_t operand)
{
    spv_require(r, r->result_type->base == r->row->variant, "the result has the wrong type");
    return spv_alike(r, r->operands[operand], r->result_type);
}

void spv_read_unary(struct reader *r)
{
    const ir_value *a = like_result(r, 0);
    ir_value *values = spv_define(r);
    for (uint32_t i = 0; i < r->result_type->scalar_count; i++)
        values[i] = op1(r, r->row->op, a[i]);
}

void spv_read_binary(struct reader *r)
{
    const ir_value *a = like_result(r, 0), *b = like_result(r, 1);
    ir_value *values = spv_define(r);
    enum ir_op op = r->row->op;
    for (size_t i = 0, count = r->result_type->scalar_count; i < count; i++)
        values[i] = op2(r, op, a[i], b[i]);
}

/* Vulkan defines the precision of both remainders by this formula. */
static ir_value float_remainder(struct reader *r, enum ir_op round, ir_value a, ir_value b)
{
    ir_value quotient = op1(r, round, spv_divide(r, a, b));
    return fmad(r, op1(r, IR_fneg, b), quotient, a);
}

static ir_value expand(struct reader *r, ir_value a, ir_value b)
{
    switch (r->opcode) {
    case SpvOpSNegate: return negate(r, a);
    case SpvOpFNegate: return spv_flush_denormal(r, op1(r, IR_fneg, a));
    case SpvOpSMod: return spv_signed_modulo(r, a, b);
    case SpvOpBitReverse: return spv_reverse_bits(r, a);
    case SpvOpFSub: return fsub(r, a, b);
    case SpvOpFDiv: return spv_divide(r, a, b);
    case SpvOpFRem: return float_remainder(r, IR_ftrunc, a, b);
    case SpvOpFMod: return float_remainder(r, IR_ffloor, a, b);
    default: return op1(r, IR_not, op2(r, IR_xor, a, b)); /* OpLogicalEqual */
    }
}

void spv_read_expanded(struct reader *r)
{
    const ir_value *a = like_result(r, 0), *b = like_result(r, r->row->operand_count - 1U);
    ir_value *values = spv_define(r);
    for (uint32_t i = 0; i < r->result_type->scalar_count; i++)
        values[i] = expand(r, a[i], b[i]);
}

void spv_read_comparison(struct reader *r)
{
    enum ir_op op = r->row->op;
    uint32_t swapped = r->row->variant & SWAPPED ? 1 : 0;
    struct numbers a =
        spv_numbers(r, swapped, ir_ops[op].properties & IR_FLOAT ? BASE_FLOAT : BASE_INT);
    const ir_value *b = spv_alike(r, r->operands[!swapped], a.type);
    ir_value *values = spv_define_numbers(r, BASE_BOOL, IR_BOOL, a.type->scalar_count);
    /* x != x is how many shaders ask for NaN. */
    if (a.values[0] == b[0])
        ir_set_float_flags(r->builder, r->float_flags |= IR_KEEP_SPECIALS);
    for (uint32_t i = 0; i < a.type->scalar_count; i++) {
        values[i] = op2(r, op, a.values[i], b[i]);
        if (r->row->variant & NEGATED)
            values[i] = op1(r, IR_not, values[i]);
    }
}

void spv_read_float_class(struct reader *r)
{
    struct numbers x = spv_numbers(r, 0, BASE_FLOAT);
    ir_value *values = spv_define_numbers(r, BASE_BOOL, IR_BOOL, x.type->scalar_count);
    unsigned flags = begin_exact(r);
    for (uint32_t i = 0; i < x.type->scalar_count; i++)
        values[i] = r->opcode == SpvOpIsNan
                        ? op1(r, IR_not, op2(r, IR_fordered, x.values[i], x.values[i]))
                        : op_float(r, IR_feq, op1(r, IR_fabs, x.values[i]), INFINITY);
    end_exact(r, flags);
}
