/* Rules for logic, shifts and bit fields. */
#include "ir/builder/rules.h"

static bool is_low_mask(uint64_t bits)
{
    return is_power_of_two(bits + 1);
}

static ir_value field(struct ir_builder *builder, enum ir_op op, ir_value a, uint64_t offset,
                      uint64_t width)
{
    ir_value first = ir_const(builder, IR_B32, offset);
    return ir_ternary(builder, op, a, first, ir_const(builder, IR_B32, width));
}

/* (x op c) op d = x op (c op d) */
static ir_value merge_constants(struct ir_builder *builder, const struct ir_inst *inst)
{
    struct constant_use inner = match_constant_use(builder, inst->args[0], inst->op);
    if (!inner.rest || !is_constant(builder, inst->args[1]))
        return 0;
    return ir_binary(builder, inst->op, inner.rest,
                     with_constant(builder, inst->op, inst->args[1], inner.constant));
}

/* What `and` and `or` have in common. */
static ir_value absorb(struct ir_builder *builder, const struct ir_inst *inst)
{
    bool is_and = inst->op == IR_and;
    for (unsigned i = 0; i < 2; i++) {
        ir_value a = inst->args[i], b = inst->args[1 - i];
        if (a == b || !(possible_bits(builder, a) & ~builder->known[b].ones))
            return is_and ? a : b;
        if (is_inverse(builder, a, b))
            return ir_const(builder, inst->type, is_and ? 0 : UINT64_MAX);
        if (match_other(builder, a, inst->op, b))
            return a;
        if (match_other(builder, a, is_and ? IR_or : IR_and, b))
            return b;
    }
    return merge_constants(builder, inst);
}

/* The argument of `value` that alone decides these bits of it, or 0. */
static ir_value source_of_bits(const struct ir_builder *builder, ir_value value, uint64_t bits)
{
    const struct ir_inst *inst = inst_of(builder, value);
    if (inst->op == IR_iadd)
        bits = low_bits(highest_bit(bits | 1) + 1); /* carries come from below */
    else if (inst->op != IR_or && inst->op != IR_xor && inst->op != IR_and)
        return 0;
    /* Fields that were packed to be carried far would each keep a register beside the whole. */
    if (inst->op == IR_or && inst->block != builder->block && !is_constant(builder, inst->args[1]))
        return 0;
    for (unsigned i = 0; i < 2; i++) {
        struct ir_known_bits other = builder->known[inst->args[1 - i]];
        if (!(bits & ~(inst->op == IR_and ? other.ones : other.zeros)))
            return inst->args[i];
    }
    return 0;
}

ir_value rewrite_and(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0], value = absorb(builder, inst);
    if (value || !is_constant(builder, inst->args[1]))
        return value;
    uint64_t mask = constant_of(builder, inst->args[1]);
    ir_value source = source_of_bits(builder, a, mask);
    if (source)
        return ir_binary(builder, IR_and, source, inst->args[1]);
    if (inst->type != IR_B32 || !is_low_mask(mask))
        return 0;
    const struct ir_inst *inner = inst_of(builder, a);
    bool narrows_field = (inner->op == IR_ubfe || inner->op == IR_sbfe) &&
                         is_constant(builder, inner->args[2]) &&
                         constant_of(builder, inner->args[2]) % 32 >= count_bits(mask);
    if (inner->op == IR_lshr || (narrows_field && inner->op == IR_ubfe))
        return ir_ternary(builder, IR_ubfe, inner->args[0], inner->args[1],
                          ir_const(builder, IR_B32, count_bits(mask)));
    /* After a signed shift, the field must not reach the copies of the sign. */
    if ((inner->op == IR_ashr || narrows_field) && is_constant(builder, inner->args[1])) {
        uint64_t offset = constant_of(builder, inner->args[1]) % 32;
        if (offset + count_bits(mask) <= 32)
            return field(builder, IR_ubfe, inner->args[0], offset, count_bits(mask));
    }
    return 0;
}

ir_value rewrite_or(struct ir_builder *builder, const struct ir_inst *inst)
{
    return absorb(builder, inst);
}

ir_value rewrite_xor(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0], b = inst->args[1];
    if (a == b)
        return ir_const(builder, inst->type, 0);
    if (equals(builder, b, 0))
        return a;
    if (equals(builder, b, type_mask(inst->type)))
        return ir_unary(builder, IR_not, a);
    ir_value other = match_other(builder, a, IR_xor, b);
    if (!other)
        other = match_other(builder, b, IR_xor, a);
    return other ? other : merge_constants(builder, inst);
}

ir_value rewrite_not(struct ir_builder *builder, const struct ir_inst *inst)
{
    const struct ir_inst *inner = inst_of(builder, inst->args[0]);
    if (inner->op == IR_not)
        return inner->args[0];
    if (ir_opposite(inner->op))
        return ir_binary(builder, ir_opposite(inner->op), inner->args[1], inner->args[0]);
    return 0;
}

static ir_value shift_left(struct ir_builder *builder, ir_value a, unsigned count)
{
    enum ir_type type = type_of(builder, a);
    struct constant_use inner = match_constant_use(builder, a, IR_lshr);
    if (inner.rest && inner.constant == count)
        return with_constant(builder, IR_and, inner.rest, UINT64_MAX << count);
    inner = match_constant_use(builder, a, IR_imul);
    if (inner.rest)
        return with_constant(builder, IR_imul, inner.rest, inner.constant << count);
    inner = match_constant_use(builder, a, IR_umul24);
    if (inner.rest && (possible_bits(builder, inner.rest) | inner.constant << count) >> 24 == 0)
        return with_constant(builder, IR_umul24, inner.rest, inner.constant << count);
    /* A 64-bit sum is dearer than the 32-bit one that it would be taken from. */
    if (type == IR_B64 && match(builder, a, IR_pack64))
        return 0;
    uint64_t addend = split_addend(builder, &a);
    if (!addend)
        return 0;
    return with_constant(builder, IR_iadd, shift_by(builder, IR_shl, a, count), addend << count);
}

static ir_value shift_right32(struct ir_builder *builder, enum ir_op op, ir_value a, unsigned count)
{
    struct constant_use inner = match_constant_use(builder, a, IR_shl);
    if (inner.rest && inner.constant <= count)
        return field(builder, op == IR_lshr ? IR_ubfe : IR_sbfe, inner.rest, count - inner.constant,
                     32 - count);
    inner = match_constant_use(builder, a, IR_and);
    if (op == IR_lshr && inner.rest && is_low_mask(inner.constant >> count))
        return field(builder, IR_ubfe, inner.rest, count, count_bits(inner.constant >> count));
    return 0;
}

static ir_value shift_by_constant(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0];
    unsigned width = ir_type_bits(inst->type);
    unsigned count = (unsigned)constant_of(builder, inst->args[1]);
    if (!count)
        return a;
    if (count >= width)
        return shift_by(builder, inst->op, a, count % width);
    struct constant_use inner = match_constant_use(builder, a, inst->op);
    if (inner.rest) {
        unsigned total = count + (unsigned)(inner.constant % width);
        if (total >= width && inst->op != IR_ashr)
            return ir_const(builder, inst->type, 0);
        return shift_by(builder, inst->op, inner.rest, min_u32(total, width - 1));
    }
    uint64_t mask = type_mask(inst->type);
    ir_value source =
        source_of_bits(builder, a, inst->op == IR_shl ? mask >> count : mask << count & mask);
    if (source)
        return shift_by(builder, inst->op, source, count);
    if (inst->op == IR_shl)
        return shift_left(builder, a, count);
    return inst->type == IR_B32 ? shift_right32(builder, inst->op, a, count) : 0;
}

ir_value rewrite_shift(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0], count = inst->args[1];
    if (inst->op == IR_ashr && is_non_negative(builder, a))
        return ir_binary(builder, IR_lshr, a, count);
    if (is_constant(builder, count))
        return shift_by_constant(builder, inst);
    ir_value source = source_of_bits(builder, count, ir_type_bits(inst->type) - 1);
    return source ? ir_binary(builder, inst->op, a, source) : 0;
}

ir_value rewrite_field(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0];
    if (!is_constant(builder, inst->args[1]) || !is_constant(builder, inst->args[2]))
        return 0;
    unsigned offset = constant_of(builder, inst->args[1]) % 32;
    unsigned width = constant_of(builder, inst->args[2]) % 32;
    bool is_signed = inst->op == IR_sbfe;
    if (offset + width >= 32)
        return shift_by(builder, is_signed ? IR_ashr : IR_lshr, a, offset);
    uint64_t mask = low_bits(width) << offset;
    if (is_signed && builder->known[a].zeros & mask & ~(mask >> 1))
        return field(builder, IR_ubfe, a, offset, width);
    if (!is_signed && !offset)
        return with_constant(builder, IR_and, a, mask);
    struct constant_use inner = match_constant_use(builder, a, IR_lshr);
    if (inner.rest && inner.constant + offset + width <= 32)
        return field(builder, inst->op, inner.rest, inner.constant + offset, width);
    const struct ir_inst *outer = match(builder, a, IR_ubfe);
    if (outer && !offset && equals(builder, outer->args[2], width) &&
        is_constant(builder, outer->args[1]) &&
        constant_of(builder, outer->args[1]) % 32 + width <= 32)
        return ir_ternary(builder, inst->op, outer->args[0], outer->args[1], outer->args[2]);
    ir_value source = source_of_bits(builder, a, mask);
    return source ? field(builder, inst->op, source, offset, width) : 0;
}
