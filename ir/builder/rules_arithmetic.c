/* Rules for integer arithmetic. Added constants move outward through sums, products and left
 * shifts, so that an address ends as iadd(x, constant) and neighbouring addresses share their x. */
#include "ir/builder/rules.h"

/* x + c, or x | c where they have no bit in common. */
static struct constant_use match_addend(const struct ir_builder *builder, ir_value value)
{
    struct constant_use use = match_constant_use(builder, value, IR_or);
    if (use.rest && !(possible_bits(builder, use.rest) & use.constant))
        return use;
    return match_constant_use(builder, value, IR_iadd);
}

uint64_t split_addend(struct ir_builder *builder, ir_value *value)
{
    struct constant_use use = match_addend(builder, *value);
    if (use.rest) {
        *value = use.rest;
        return use.constant;
    }
    /* zext(x + c) = zext(x) + c, if the narrow sum cannot wrap. */
    const struct ir_inst *pack = match(builder, *value, IR_pack64);
    if (!pack || !equals(builder, pack->args[1], 0))
        return 0;
    use = match_addend(builder, pack->args[0]);
    if (!use.rest || possible_bits(builder, use.rest) + use.constant > UINT32_MAX)
        return 0;
    *value = ir_binary(builder, IR_pack64, use.rest, pack->args[1]);
    return use.constant;
}

static ir_value add_constant(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0];
    uint64_t constant = constant_of(builder, inst->args[1]);
    if (!constant)
        return a;
    struct constant_use inner = match_addend(builder, a);
    if (inner.rest)
        return with_constant(builder, IR_iadd, inner.rest, inner.constant + constant);
    /* (c - x) + d = (c + d) - x */
    const struct ir_inst *difference = match(builder, a, IR_isub);
    if (!difference || !is_constant(builder, difference->args[0]))
        return 0;
    ir_value sum = with_constant(builder, IR_iadd, difference->args[0], constant);
    return ir_binary(builder, IR_isub, sum, difference->args[1]);
}

/* (x + c) op (y + d) = (x op y) + (c op d) */
static ir_value hoist_addends(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0], b = inst->args[1];
    uint64_t first = split_addend(builder, &a), second = split_addend(builder, &b);
    if (!first && !second)
        return 0;
    return with_constant(builder, IR_iadd, ir_binary(builder, inst->op, a, b),
                         inst->op == IR_iadd ? first + second : first - second);
}

ir_value rewrite_iadd(struct ir_builder *builder, const struct ir_inst *inst)
{
    if (is_constant(builder, inst->args[1]))
        return add_constant(builder, inst);
    for (unsigned i = 0; i < 2; i++) {
        const struct ir_inst *difference = match(builder, inst->args[i], IR_isub);
        ir_value other = inst->args[1 - i];
        if (difference && difference->args[1] == other)
            return difference->args[0];
        if (difference && equals(builder, difference->args[0], 0))
            return ir_binary(builder, IR_isub, other, difference->args[1]);
    }
    return hoist_addends(builder, inst);
}

/* HLSL's SV_VertexID and SV_InstanceID take away the base that Vulkan adds. */
static ir_value remove_base(struct ir_builder *builder, ir_value a, ir_value b)
{
    const struct ir_inst *index = match(builder, a, IR_lane_value);
    const struct ir_inst *base = match(builder, b, IR_draw_value);
    if (index && base && index->aux == IR_VERTEX_INDEX && base->aux == IR_BASE_VERTEX)
        return ir_build(builder, IR_lane_value, IR_B32, 0, IR_VERTEX_ID);
    if (index && base && index->aux == IR_INSTANCE_INDEX && base->aux == IR_BASE_INSTANCE)
        return ir_build(builder, IR_lane_value, IR_B32, 0, IR_INSTANCE_ID);
    return 0;
}

ir_value rewrite_isub(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0], b = inst->args[1];
    if (a == b)
        return ir_const(builder, inst->type, 0);
    if (is_constant(builder, b))
        return with_constant(builder, IR_iadd, a, -constant_of(builder, b));
    ir_value remainder = match_other(builder, a, IR_iadd, b);
    if (!remainder)
        remainder = remove_base(builder, a, b);
    if (remainder)
        return remainder;
    const struct ir_inst *difference = match(builder, b, IR_isub);
    if (difference && difference->args[0] == a)
        return difference->args[1];
    if (difference && equals(builder, difference->args[0], 0))
        return ir_binary(builder, IR_iadd, a, difference->args[1]);
    return hoist_addends(builder, inst);
}

static bool fits_24_bits(const struct ir_builder *builder, const struct ir_inst *product)
{
    return product->type == IR_B32 && possible_bits(builder, product->args[0]) >> 24 == 0 &&
           possible_bits(builder, product->args[1]) >> 24 == 0;
}

static ir_value multiply_by_constant(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0];
    if (!is_constant(builder, inst->args[1]))
        return 0;
    uint64_t factor = constant_of(builder, inst->args[1]);
    if (factor == 1)
        return a;
    if (factor == type_mask(inst->type))
        return ir_binary(builder, IR_isub, ir_const(builder, inst->type, 0), a);
    /* A narrow shift would have to widen its argument first. */
    if (is_power_of_two(factor) && inst->type >= IR_B32)
        return shift_by(builder, IR_shl, a, lowest_bit(factor));

    const struct ir_inst *source = inst_of(builder, a);
    if (source->op == IR_imul || source->op == IR_shl ||
        (source->op == IR_umul24 && fits_24_bits(builder, source))) {
        struct constant_use inner = match_constant_use(builder, a, source->op);
        if (inner.rest && source->op == IR_shl)
            inner.constant = (uint64_t)1 << inner.constant % ir_type_bits(inst->type);
        if (inner.rest)
            return with_constant(builder, IR_imul, inner.rest, inner.constant * factor);
    }
    uint64_t addend = split_addend(builder, &a);
    if (!addend)
        return 0;
    return with_constant(builder, IR_iadd, with_constant(builder, IR_imul, a, factor),
                         addend * factor);
}

/* A constant, a launch argument such as a push constant, or a product of them. */
static bool is_parameter(const struct ir_builder *builder, ir_value value, unsigned depth)
{
    const struct ir_inst *inst = inst_of(builder, value);
    if (inst->op == IR_load)
        return ir_access(builder->function, inst)->space == IR_SPACE_ARGUMENT && !inst->args[1];
    if (inst->op == IR_extract)
        return is_parameter(builder, inst->args[0], depth);
    if (inst->op == IR_imul && depth)
        return is_parameter(builder, inst->args[0], depth - 1) &&
               is_parameter(builder, inst->args[1], depth - 1);
    return inst->op == IR_const;
}

/* (x * s) * t = x * (s * t), where the scalar unit can multiply s and t. */
static ir_value group_parameters(struct ir_builder *builder, const struct ir_inst *inst)
{
    for (unsigned i = 0; inst->type == IR_B32 && i < 4; i++) {
        const struct ir_inst *inner = match(builder, inst->args[i / 2], IR_imul);
        ir_value outer = inst->args[!(i / 2)];
        if (inner && is_parameter(builder, outer, 2) &&
            is_parameter(builder, inner->args[i % 2], 2) &&
            !is_parameter(builder, inner->args[!(i % 2)], 2))
            return ir_binary(builder, IR_imul, inner->args[!(i % 2)],
                             ir_binary(builder, IR_imul, inner->args[i % 2], outer));
    }
    return 0;
}

/* The arguments of a umul24 made here keep their masks, so it always equals the full product. */
ir_value rewrite_imul(struct ir_builder *builder, const struct ir_inst *inst)
{
    if (fits_24_bits(builder, inst))
        return ir_binary(builder, IR_umul24, inst->args[0], inst->args[1]);
    return is_constant(builder, inst->args[1]) ? multiply_by_constant(builder, inst)
                                               : group_parameters(builder, inst);
}

ir_value rewrite_umul24(struct ir_builder *builder, const struct ir_inst *inst)
{
    return fits_24_bits(builder, inst) ? multiply_by_constant(builder, inst) : 0;
}

ir_value rewrite_umul_high(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value b = inst->args[1];
    if (!is_constant(builder, b) || !is_power_of_two(constant_of(builder, b)))
        return 0;
    return shift_by(builder, IR_lshr, inst->args[0], 32 - lowest_bit(constant_of(builder, b)));
}

ir_value rewrite_division(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0], b = inst->args[1];
    bool is_quotient = inst->op == IR_udiv || inst->op == IR_sdiv;
    if (equals(builder, b, 1))
        return is_quotient ? a : ir_const(builder, inst->type, 0);
    if (inst->op == IR_sdiv || inst->op == IR_srem) {
        if (!is_non_negative(builder, a) || !is_non_negative(builder, b))
            return 0;
        return ir_binary(builder, is_quotient ? IR_udiv : IR_umod, a, b);
    }
    if (!is_quotient && possible_bits(builder, a) < builder->known[b].ones)
        return a;
    if (!is_constant(builder, b) || !is_power_of_two(constant_of(builder, b)))
        return 0;
    uint64_t divisor = constant_of(builder, b);
    return is_quotient ? shift_by(builder, IR_lshr, a, lowest_bit(divisor))
                       : with_constant(builder, IR_and, a, divisor - 1);
}

ir_value rewrite_extreme(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0], b = inst->args[1];
    bool is_signed = inst->op == IR_smin || inst->op == IR_smax;
    bool is_minimum = inst->op == IR_umin || inst->op == IR_smin;
    struct range first = range_of(builder, a, is_signed), second = range_of(builder, b, is_signed);
    if (a == b || first.highest <= second.lowest)
        return is_minimum ? a : b;
    if (second.highest <= first.lowest)
        return is_minimum ? b : a;
    struct constant_use inner = match_constant_use(builder, a, inst->op);
    if (inner.rest && is_constant(builder, b))
        return ir_binary(builder, inst->op, inner.rest,
                         with_constant(builder, inst->op, b, inner.constant));
    if (match_other(builder, b, inst->op, a))
        return b;
    return match_other(builder, a, inst->op, b) ? a : 0;
}
