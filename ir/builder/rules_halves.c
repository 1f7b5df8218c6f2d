/* Rules for changes of width, and for 64-bit operations that can be done on their halves. Taking a
 * half and packing two cost no instruction, so a split pays when either half becomes trivial. */
#include "ir/builder/rules.h"

/* Whether the halves are values of their own, which further rules can look into. */
static bool has_halves(const struct ir_builder *builder, ir_value value)
{
    return is_constant(builder, value) || match(builder, value, IR_pack64);
}

static bool is_zero_extended(const struct ir_builder *builder, ir_value value)
{
    return possible_bits(builder, value) <= UINT32_MAX;
}

static bool is_sign_extended(const struct ir_builder *builder, ir_value value)
{
    struct ir_known_bits known = builder->known[value];
    if (~known.zeros >> 31 == 0 || ~known.ones >> 31 == 0)
        return true;
    const struct ir_inst *pack = match(builder, value, IR_pack64);
    if (!pack)
        return false;
    struct constant_use sign = match_constant_use(builder, pack->args[1], IR_ashr);
    return sign.rest == pack->args[0] && sign.constant == 31;
}

static ir_value on_lows(struct ir_builder *builder, enum ir_op op, const ir_value *args)
{
    ir_value a = low_half(builder, args[0]);
    return ir_binary(builder, op, a, low_half(builder, args[1]));
}

static ir_value on_highs(struct ir_builder *builder, enum ir_op op, const ir_value *args)
{
    ir_value a = high_half(builder, args[0]);
    return ir_binary(builder, op, a, high_half(builder, args[1]));
}

static ir_value zero_extend(struct ir_builder *builder, ir_value low)
{
    return ir_build(builder, IR_zext, IR_B64, low, 0);
}

ir_value rewrite_extend(struct ir_builder *builder, const struct ir_inst *inst)
{
    const struct ir_inst *narrow = match(builder, inst->args[0], IR_trunc);
    if (!narrow)
        return rewrite_constant_choice(builder, inst);
    if (type_of(builder, narrow->args[0]) < IR_B32)
        return 0;
    ir_value source = low_half(builder, narrow->args[0]);
    if (inst->op == IR_zext)
        return with_constant(builder, IR_and, source, type_mask(narrow->type));
    ir_value offset = ir_const(builder, IR_B32, 0);
    return ir_ternary(builder, IR_sbfe, source, offset,
                      ir_const(builder, IR_B32, ir_type_bits(narrow->type)));
}

ir_value rewrite_trunc(struct ir_builder *builder, const struct ir_inst *inst)
{
    const struct ir_inst *source = inst_of(builder, inst->args[0]);
    ir_value inner = source->args[0];
    switch (source->op) {
    case IR_undef: return ir_undef(builder, inst->type);
    case IR_trunc:
    case IR_pack64: return ir_build(builder, IR_trunc, inst->type, inner, 0);
    case IR_zext:
    case IR_sext:
        if (type_of(builder, inner) < inst->type)
            return 0;
        return ir_build(builder, IR_trunc, inst->type, inner, 0);
    case IR_and:
        if (type_mask(inst->type) & ~builder->known[source->args[1]].ones)
            return 0;
        return ir_build(builder, IR_trunc, inst->type, inner, 0);
    case IR_imul:
        /* If the high half is used too this costs one multiplication; if not, it saves three. */
        if (source->type != IR_B64 || !has_halves(builder, inner) ||
            !has_halves(builder, source->args[1]))
            return 0;
        return ir_build(builder, IR_trunc, inst->type, on_lows(builder, IR_imul, source->args), 0);
    default: return 0;
    }
}

ir_value rewrite_high32(struct ir_builder *builder, const struct ir_inst *inst)
{
    const struct ir_inst *source = inst_of(builder, inst->args[0]);
    if (source->op == IR_undef)
        return ir_undef(builder, IR_B32);
    return source->op == IR_pack64 ? source->args[1] : 0;
}

ir_value rewrite_pack64(struct ir_builder *builder, const struct ir_inst *inst)
{
    const struct ir_inst *low = match(builder, inst->args[0], IR_trunc);
    const struct ir_inst *high = match(builder, inst->args[1], IR_high32);
    if (!high)
        return 0;
    ir_value whole = high->args[0];
    if (low)
        return low->args[0] == whole ? whole : 0;
    /* rewrite_trunc() takes the low half of a product from a 32-bit product of its own. */
    return match(builder, whole, IR_imul) && low_half(builder, whole) == inst->args[0] ? whole : 0;
}

static bool has_trivial_half(const struct ir_builder *builder, ir_value value)
{
    struct ir_known_bits known = builder->known[value];
    return (uint32_t)~known.zeros == 0 || ~known.zeros >> 32 == 0 || (uint32_t)~known.ones == 0 ||
           ~known.ones >> 32 == 0;
}

static ir_value split_logic(struct ir_builder *builder, enum ir_op op, const ir_value *args)
{
    if (!has_trivial_half(builder, args[0]) && !has_trivial_half(builder, args[1]))
        return 0;
    ir_value low = on_lows(builder, op, args);
    return ir_binary(builder, IR_pack64, low, on_highs(builder, op, args));
}

/* No carry passes from one half to the other. */
static ir_value split_sum(struct ir_builder *builder, const ir_value *args)
{
    uint64_t a = possible_bits(builder, args[0]), b = possible_bits(builder, args[1]);
    bool carries = (a & UINT32_MAX) + (b & UINT32_MAX) > UINT32_MAX;
    /* A constant stays outside, where an address can take it. */
    if (carries || is_constant(builder, args[1]))
        return 0;
    ir_value low = on_lows(builder, IR_iadd, args);
    return ir_binary(builder, IR_pack64, low, on_highs(builder, IR_iadd, args));
}

static ir_value split_product(struct ir_builder *builder, const ir_value *args)
{
    bool is_unsigned = is_zero_extended(builder, args[0]) && is_zero_extended(builder, args[1]);
    if (!is_unsigned && !(is_sign_extended(builder, args[0]) && is_sign_extended(builder, args[1])))
        return 0;
    ir_value high = on_lows(builder, is_unsigned ? IR_umul_high : IR_smul_high, args);
    return ir_binary(builder, IR_pack64, on_lows(builder, IR_imul, args), high);
}

static ir_value split_shift(struct ir_builder *builder, enum ir_op op, const ir_value *args)
{
    ir_value a = args[0];
    if (!is_constant(builder, args[1]))
        return 0;
    unsigned count = constant_of(builder, args[1]) % 64;
    if (count >= 32 && op == IR_shl) {
        ir_value high = shift_by(builder, op, low_half(builder, a), count - 32);
        return ir_binary(builder, IR_pack64, ir_const(builder, IR_B32, 0), high);
    }
    if (count >= 32) {
        ir_value low = shift_by(builder, op, high_half(builder, a), count - 32);
        return ir_build(builder, op == IR_ashr ? IR_sext : IR_zext, IR_B64, low, 0);
    }
    bool is_unsigned = is_zero_extended(builder, a);
    if (!count || (!is_unsigned && (op == IR_lshr || !is_sign_extended(builder, a))))
        return 0;
    ir_value low = low_half(builder, a);
    enum ir_op right = is_unsigned ? IR_lshr : IR_ashr;
    if (op != IR_shl)
        return ir_build(builder, is_unsigned ? IR_zext : IR_sext, IR_B64,
                        shift_by(builder, right, low, count), 0);
    ir_value high = shift_by(builder, right, low, 32 - count);
    return ir_binary(builder, IR_pack64, shift_by(builder, IR_shl, low, count), high);
}

/* Whether two values are known to agree in their low (0) or high (1) half. */
static bool share_half(const struct ir_builder *builder, const ir_value *args, unsigned half)
{
    struct ir_known_bits a = builder->known[args[0]], b = builder->known[args[1]];
    uint64_t same = (a.zeros & b.zeros) | (a.ones & b.ones);
    const struct ir_inst *first = match(builder, args[0], IR_pack64);
    const struct ir_inst *second = match(builder, args[1], IR_pack64);
    return (uint32_t)(same >> 32 * half) == UINT32_MAX ||
           (first && second && first->args[half] == second->args[half]);
}

static ir_value split_comparison(struct ir_builder *builder, enum ir_op op, const ir_value *args)
{
    if (share_half(builder, args, 0))
        return on_highs(builder, op, args);
    if (is_sign_extended(builder, args[0]) && is_sign_extended(builder, args[1]))
        return on_lows(builder, op, args);
    if (!share_half(builder, args, 1))
        return 0;
    if (op == IR_slt || op == IR_sle)
        op = op == IR_slt ? IR_ult : IR_ule;
    return on_lows(builder, op, args);
}

static ir_value split_select(struct ir_builder *builder, ir_value condition, const ir_value *arms)
{
    if (!share_half(builder, arms, 0) && !share_half(builder, arms, 1))
        return 0;
    ir_value low = low_half(builder, arms[0]), high = high_half(builder, arms[0]);
    low = ir_ternary(builder, IR_select, condition, low, low_half(builder, arms[1]));
    high = ir_ternary(builder, IR_select, condition, high, high_half(builder, arms[1]));
    return ir_binary(builder, IR_pack64, low, high);
}

ir_value split_in_halves(struct ir_builder *builder, const struct ir_inst *inst)
{
    const ir_value *args = inst->args;
    switch (inst->op) {
    case IR_select: return split_select(builder, args[0], &args[1]);
    case IR_and:
    case IR_or:
    case IR_xor: return split_logic(builder, inst->op, args);
    case IR_iadd: return split_sum(builder, args);
    case IR_imul: return split_product(builder, args);
    case IR_udiv:
    case IR_umod:
        if (!is_zero_extended(builder, args[0]) || !is_zero_extended(builder, args[1]))
            return 0;
        return zero_extend(builder, on_lows(builder, inst->op, args));
    case IR_shl:
    case IR_lshr:
    case IR_ashr: return split_shift(builder, inst->op, args);
    case IR_ieq:
    case IR_ine:
    case IR_ult:
    case IR_ule:
    case IR_slt:
    case IR_sle: return split_comparison(builder, inst->op, args);
    default: return 0;
    }
}
