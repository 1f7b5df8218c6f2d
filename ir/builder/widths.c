/* Rewrites the widths that the back end does not take, as ir/ops.def lists them: narrow operations
 * are done in 32 bits, and the 64-bit ones that the hardware lacks are put together from others. */
#include "ir/builder/state.h"

/* How an operation's narrow arguments are widened; 0 if they need not be. */
static const uint8_t extensions[IR_OP_COUNT] = {
    [IR_umul24] = IR_zext,     [IR_umul_high] = IR_zext, [IR_smul_high] = IR_sext,
    [IR_udiv] = IR_zext,       [IR_umod] = IR_zext,      [IR_sdiv] = IR_sext,
    [IR_srem] = IR_sext,       [IR_shl] = IR_zext,       [IR_lshr] = IR_zext,
    [IR_ashr] = IR_sext,       [IR_umin] = IR_zext,      [IR_umax] = IR_zext,
    [IR_smin] = IR_sext,       [IR_smax] = IR_sext,      [IR_ieq] = IR_zext,
    [IR_ine] = IR_zext,        [IR_ult] = IR_zext,       [IR_ule] = IR_zext,
    [IR_slt] = IR_sext,        [IR_sle] = IR_sext,       [IR_bit_count] = IR_zext,
    [IR_lowest_bit] = IR_zext,
};

static ir_value widen(struct ir_builder *builder, const struct ir_inst *inst, unsigned index)
{
    ir_value value = inst->args[index];
    const struct ir_inst *source = inst_of(builder, value);
    /* A left shift does not read the upper bits. */
    if (inst->op == IR_shl && source->op == IR_trunc && type_of(builder, source->args[0]) == IR_B32)
        return source->args[0];
    return ir_build(builder, extensions[inst->op], IR_B32, value, 0);
}

static ir_value rewrite_narrow(struct ir_builder *builder, const struct ir_inst *inst)
{
    unsigned bits = ir_type_bits(type_of(builder, inst->args[0]));
    ir_value a = widen(builder, inst, 0), result = 0;
    switch (inst->op) {
    case IR_bit_count:
    case IR_lowest_bit: return ir_unary(builder, inst->op, a);
    case IR_shl:
    case IR_lshr:
    case IR_ashr:
        result = ir_binary(builder, inst->op, a,
                           with_constant(builder, IR_and, inst->args[1], bits - 1));
        break;
    case IR_umul_high:
    case IR_smul_high:
        result = ir_binary(builder, IR_imul, a, widen(builder, inst, 1));
        result = shift_by(builder, IR_lshr, result, bits);
        break;
    default: result = ir_binary(builder, inst->op, a, widen(builder, inst, 1)); break;
    }
    return ir_build(builder, IR_trunc, inst->type, result, 0);
}

static ir_value rewrite_extension(struct ir_builder *builder, const struct ir_inst *inst)
{
    if (inst->type == IR_B32)
        return 0;
    ir_value low = ir_build(builder, inst->op, IR_B32, inst->args[0], 0);
    if (inst->type != IR_B64)
        return ir_build(builder, IR_trunc, inst->type, low, 0);
    ir_value high =
        inst->op == IR_sext ? shift_by(builder, IR_ashr, low, 31) : ir_const(builder, IR_B32, 0);
    return ir_binary(builder, IR_pack64, low, high);
}

/* The 64-bit product of two b32 values, plus a b32 value or nothing. It cannot overflow. */
static ir_value multiply_add(struct ir_builder *builder, ir_value a, ir_value b, ir_value addend)
{
    ir_value low = ir_binary(builder, IR_imul, a, b);
    ir_value product = ir_binary(builder, IR_pack64, low, ir_binary(builder, IR_umul_high, a, b));
    return ir_binary(builder, IR_iadd, product, ir_build(builder, IR_zext, IR_B64, addend, 0));
}

static ir_value unsigned_high64(struct ir_builder *builder, ir_value a, ir_value b)
{
    ir_value a_low = low_half(builder, a), a_high = high_half(builder, a);
    ir_value b_low = low_half(builder, b), b_high = high_half(builder, b);
    ir_value first =
        multiply_add(builder, a_high, b_low, ir_binary(builder, IR_umul_high, a_low, b_low));
    ir_value second = multiply_add(builder, a_low, b_high, low_half(builder, first));
    ir_value top = multiply_add(builder, a_high, b_high, high_half(builder, first));
    return ir_binary(builder, IR_iadd, top, shift_by(builder, IR_lshr, second, 32));
}

/* Read as unsigned, a negative factor is 2^64 too large, which adds the other to the high half. */
static ir_value signed_high64(struct ir_builder *builder, const ir_value *factors)
{
    ir_value high = unsigned_high64(builder, factors[0], factors[1]);
    for (unsigned i = 0; i < 2; i++) {
        ir_value negative = shift_by(builder, IR_ashr, factors[i], 63);
        ir_value excess = ir_binary(builder, IR_and, negative, factors[1 - i]);
        high = ir_binary(builder, IR_isub, high, excess);
    }
    return high;
}

static ir_value choose(struct ir_builder *builder, enum ir_op less, const ir_value *args,
                       bool larger)
{
    ir_value condition = ir_binary(builder, less, args[0], args[1]);
    return ir_ternary(builder, IR_select, condition, args[larger], args[!larger]);
}

static ir_value rewrite_wide(struct ir_builder *builder, const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_umin: return choose(builder, IR_ult, inst->args, false);
    case IR_umax: return choose(builder, IR_ult, inst->args, true);
    case IR_smin: return choose(builder, IR_slt, inst->args, false);
    case IR_smax: return choose(builder, IR_slt, inst->args, true);
    case IR_umul_high: return unsigned_high64(builder, inst->args[0], inst->args[1]);
    case IR_smul_high: return signed_high64(builder, inst->args);
    case IR_umul24: {
        ir_value a = with_constant(builder, IR_and, inst->args[0], low_bits(24));
        return ir_binary(builder, IR_imul, a,
                         with_constant(builder, IR_and, inst->args[1], low_bits(24)));
    }
    default: return 0;
    }
}

static ir_value rewrite_bool(struct ir_builder *builder, const struct ir_inst *inst)
{
    if (inst->op != IR_ieq && inst->op != IR_ine)
        return 0;
    ir_value differ = ir_binary(builder, IR_xor, inst->args[0], inst->args[1]);
    return inst->op == IR_ine ? differ : ir_unary(builder, IR_not, differ);
}

ir_value rewrite_width(struct ir_builder *builder, const struct ir_inst *inst)
{
    if (inst->op == IR_zext || inst->op == IR_sext)
        return rewrite_extension(builder, inst);
    if (!extensions[inst->op])
        return 0;
    switch (type_of(builder, inst->args[0])) {
    case IR_BOOL: return rewrite_bool(builder, inst);
    case IR_B8:
    case IR_B16: return rewrite_narrow(builder, inst);
    case IR_B64: return rewrite_wide(builder, inst);
    default: return 0;
    }
}
