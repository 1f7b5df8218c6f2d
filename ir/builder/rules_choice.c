/* Rules for selects, integer comparisons and the operations across lanes. */
#include "ir/builder/rules.h"

static ir_value select_bool(struct ir_builder *builder, ir_value condition, ir_value a, ir_value b)
{
    if (equals(builder, a, 1) || a == condition)
        return ir_binary(builder, IR_or, condition, b);
    if (equals(builder, b, 0) || b == condition)
        return ir_binary(builder, IR_and, condition, a);
    if (is_inverse(builder, a, condition))
        return ir_binary(builder, IR_and, a, b);
    if (is_inverse(builder, b, condition))
        return ir_binary(builder, IR_or, b, a);
    if (equals(builder, a, 0))
        return ir_binary(builder, IR_and, ir_unary(builder, IR_not, condition), b);
    if (equals(builder, b, 1))
        return ir_binary(builder, IR_or, ir_unary(builder, IR_not, condition), a);
    return 0;
}

/* A choice between the two values that the condition compares. */
static ir_value select_compared(struct ir_builder *builder, const struct ir_inst *comparison,
                                ir_value a, ir_value b)
{
    bool in_order = comparison->args[0] == a && comparison->args[1] == b;
    if (!in_order && (comparison->args[0] != b || comparison->args[1] != a))
        return 0;
    bool has_extremes = type_of(builder, a) == IR_B32;
    switch (comparison->op) {
    case IR_ieq: return b;
    case IR_ine: return a;
    case IR_ult:
    case IR_ule: return has_extremes ? ir_binary(builder, in_order ? IR_umin : IR_umax, a, b) : 0;
    case IR_slt:
    case IR_sle: return has_extremes ? ir_binary(builder, in_order ? IR_smin : IR_smax, a, b) : 0;
    default: return 0;
    }
}

/* (x & 1 << k) != 0 ? -1 : 0 is bit k of x, sign-extended; with 1 for -1, zero-extended. */
static ir_value select_by_bit(struct ir_builder *builder, const struct ir_inst *test, ir_value a,
                              ir_value b)
{
    if ((test->op != IR_ine && test->op != IR_ieq) || !equals(builder, test->args[1], 0) ||
        type_of(builder, a) != IR_B32 || type_of(builder, test->args[0]) != IR_B32)
        return 0;
    ir_value if_set = test->op == IR_ine ? a : b, if_clear = test->op == IR_ine ? b : a;
    uint64_t bit = possible_bits(builder, test->args[0]);
    bool is_inverted = equals(builder, if_set, 0) && equals(builder, if_clear, UINT32_MAX);
    bool is_signed = is_inverted || equals(builder, if_set, UINT32_MAX);
    if (!is_power_of_two(bit) || !(is_inverted || equals(builder, if_clear, 0)) ||
        !(is_signed || equals(builder, if_set, 1)))
        return 0;
    ir_value place = ir_const(builder, IR_B32, lowest_bit(bit));
    ir_value field = ir_ternary(builder, is_signed ? IR_sbfe : IR_ubfe, test->args[0], place,
                                ir_const(builder, IR_B32, 1));
    return is_inverted ? ir_unary(builder, IR_not, field) : field;
}

ir_value rewrite_select(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value condition = inst->args[0], a = inst->args[1], b = inst->args[2];
    const struct ir_inst *test = inst_of(builder, condition);
    const struct ir_inst *first = inst_of(builder, a), *second = inst_of(builder, b);
    if (a == b || second->op == IR_undef || test->op == IR_undef)
        return a;
    if (first->op == IR_undef)
        return b;
    if (test->op == IR_not)
        return ir_ternary(builder, IR_select, test->args[0], b, a);
    if (first->op == IR_select && first->args[0] == condition)
        return ir_ternary(builder, IR_select, condition, first->args[1], b);
    if (second->op == IR_select && second->args[0] == condition)
        return ir_ternary(builder, IR_select, condition, a, second->args[2]);
    if (inst->type == IR_BOOL)
        return select_bool(builder, condition, a, b);
    /* Joining the conditions is scalar work, and a vector's components share it. */
    if (second->op == IR_select && second->args[1] == a)
        return ir_ternary(builder, IR_select, ir_binary(builder, IR_or, condition, second->args[0]),
                          a, second->args[2]);
    if (first->op == IR_select && first->args[2] == b)
        return ir_ternary(builder, IR_select, ir_binary(builder, IR_and, condition, first->args[0]),
                          first->args[1], b);
    ir_value value = select_compared(builder, test, a, b);
    return value ? value : select_by_bit(builder, test, a, b);
}

/* op(c ? k : l, m) = c ? op(k, m) : op(l, m), for constants k, l and m. */
ir_value rewrite_constant_choice(struct ir_builder *builder, const struct ir_inst *inst)
{
    unsigned side = is_constant(builder, inst->args[0]);
    const struct ir_inst *choice = match(builder, inst->args[side], IR_select);
    ir_value other = inst->args[!side];
    if (!choice || !is_constant(builder, choice->args[1]) ||
        !is_constant(builder, choice->args[2]) || (other && !is_constant(builder, other)))
        return 0;
    struct ir_inst arm = *inst;
    arm.args[side] = choice->args[1];
    ir_value if_true = ir_emit(builder, &arm, NULL);
    arm.args[side] = choice->args[2];
    return ir_ternary(builder, IR_select, choice->args[0], if_true, ir_emit(builder, &arm, NULL));
}

/* One form lets the two be shared, and the back end has more ways to convert an unsigned value. */
ir_value rewrite_sint_to_float(struct ir_builder *builder, const struct ir_inst *inst)
{
    if (is_non_negative(builder, inst->args[0]))
        return ir_build(builder, IR_uint_to_float, inst->type, inst->args[0], 0);
    return rewrite_constant_choice(builder, inst);
}

ir_value rewrite_equality(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0], b = inst->args[1];
    if (a == b)
        return ir_const(builder, IR_BOOL, inst->op == IR_ieq);
    const struct ir_inst *inner = inst_of(builder, a);
    if ((inner->op == IR_isub || inner->op == IR_xor) && equals(builder, b, 0))
        return ir_binary(builder, inst->op, inner->args[0], inner->args[1]);
    return rewrite_constant_choice(builder, inst);
}

ir_value rewrite_order(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0], b = inst->args[1];
    bool is_strict = inst->op == IR_ult || inst->op == IR_slt;
    if (a == b)
        return ir_const(builder, IR_BOOL, !is_strict);
    if (inst->op == IR_ult || inst->op == IR_ule) {
        if (equals(builder, b, is_strict))
            return with_constant(builder, IR_ieq, a, 0);
        if (equals(builder, a, !is_strict))
            return with_constant(builder, IR_ine, b, 0);
    }
    return rewrite_constant_choice(builder, inst);
}

/* Every lane that is here was active at the ballot, so its bit is its own vote. */
ir_value rewrite_inverse_ballot(struct ir_builder *builder, const struct ir_inst *inst)
{
    const struct ir_inst *mask = inst_of(builder, inst->args[0]);
    if (mask->op == IR_ballot)
        return mask->args[0];
    if (equals(builder, inst->args[0], 0) || equals(builder, inst->args[0], type_mask(mask->type)))
        return ir_const(builder, IR_BOOL, ir_constant(mask));
    return 0;
}

ir_value rewrite_lanes_below(struct ir_builder *builder, const struct ir_inst *inst)
{
    if (!equals(builder, inst->args[0], low_bits(builder->module->wave_size)))
        return 0;
    return ir_build(builder, IR_lane_id, IR_B32, 0, 0);
}

/* A uniform result of another block may differ by lane here, if that block is in a loop. */
ir_value rewrite_lane_read(struct ir_builder *builder, const struct ir_inst *inst)
{
    const struct ir_inst *source = inst_of(builder, inst->args[0]);
    bool same_in_all = source->op == IR_const || source->op == IR_workgroup_id ||
                       (ir_has(source, IR_UNIFORM) && source->block == builder->block);
    if (same_in_all)
        return inst->args[0];
    if (inst->op == IR_shuffle && match(builder, inst->args[1], IR_lane_id))
        return inst->args[0];
    return 0;
}
