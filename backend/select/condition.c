/* Comparisons, the logic of bools, and selects.
 *
 * Every bool gets a lane mask. A user that wants it in SCC compares again on the spot instead, and
 * if all do, the mask dies. */
#include "backend/select/selector.h"

struct comparison {
    uint16_t scalar[2];  /* b32, b64 */
    uint16_t vector[3];  /* b16, b32, b64 */
    uint16_t inverse[3]; /* likewise */
};

#define INTEGERS(test, sign) {0, V_CMP_##test##_##sign##32, V_CMP_##test##_##sign##64}
#define FLOATS(test) {V_CMP_##test##_F16, V_CMP_##test##_F32, V_CMP_##test##_F64}

static const struct comparison comparisons[IR_OP_COUNT] = {
    [IR_ieq] = {{S_CMP_EQ_U32, S_CMP_EQ_U64}, INTEGERS(EQ, U), INTEGERS(NE, U)},
    [IR_ine] = {{S_CMP_LG_U32, S_CMP_LG_U64}, INTEGERS(NE, U), INTEGERS(EQ, U)},
    [IR_ult] = {{S_CMP_LT_U32}, INTEGERS(LT, U), INTEGERS(GE, U)},
    [IR_ule] = {{S_CMP_LE_U32}, INTEGERS(LE, U), INTEGERS(GT, U)},
    [IR_slt] = {{S_CMP_LT_I32}, INTEGERS(LT, I), INTEGERS(GE, I)},
    [IR_sle] = {{S_CMP_LE_I32}, INTEGERS(LE, I), INTEGERS(GT, I)},
    [IR_feq] = {{S_CMP_EQ_F32}, FLOATS(EQ), FLOATS(NEQ)},
    [IR_fne] = {{S_CMP_LG_F32}, FLOATS(LG), FLOATS(NLG)},
    [IR_flt] = {{S_CMP_LT_F32}, FLOATS(LT), FLOATS(NLT)},
    [IR_fle] = {{S_CMP_LE_F32}, FLOATS(LE), FLOATS(NLE)},
    [IR_fordered] = {{S_CMP_O_F32}, FLOATS(O), FLOATS(U)},
};

static enum ir_type compared_type(const struct selector *s, const struct ir_inst *compare)
{
    return ir_inst(s->ir, compare->args[0])->type;
}

static mir_operand unmodified(struct selector *s, const struct ir_inst *compare, unsigned side)
{
    const mir_operand *parts = parts_of(s, compare->args[side]);
    return compared_type(s, compare) == IR_B64 ? to_pair(s, parts) : parts[0];
}

static mir_operand compared(struct selector *s, const struct ir_inst *compare, unsigned side)
{
    return ir_has(compare, IR_FLOAT) ? float_source(s, compare->args[side])
                                     : unmodified(s, compare, side);
}

static bool is_scalar(struct selector *s, ir_value value)
{
    const mir_operand *parts = parts_of(s, value);
    return !is_vgpr(parts[0]) && !is_vgpr(parts[part_count(ir_inst(s->ir, value)) - 1]);
}

/* x & 1 << n against 0 */
static bool test_bit(struct selector *s, const struct ir_inst *compare)
{
    const struct ir_inst *masked = foldable(s, compare->args[0]);
    if ((compare->op != IR_ieq && compare->op != IR_ine) || masked->op != IR_and ||
        masked->type != IR_B32 || !mir_is_constant(operand_of(s, compare->args[1]), 0))
        return false;
    mir_operand bits = operand_of(s, masked->args[0]), mask = operand_of(s, masked->args[1]);
    if (is_vgpr(bits) || mask.kind != ISA_CONSTANT || !mask.value || !is_power_of_two(mask.value))
        return false;
    emit_salu(s, compare->op == IR_ine ? S_BITCMP1_B32 : S_BITCMP0_B32, MIR_NONE, bits,
              mir_constant(lowest_bit(mask.value)));
    return true;
}

static bool compare_into_scc(struct selector *s, const struct ir_inst *inst)
{
    if (!ir_has(inst, IR_COMPARES) || inst->flags & IR_DIVERGENT)
        return false;
    if (test_bit(s, inst))
        return true;
    enum isa_op op = comparisons[inst->op].scalar[compared_type(s, inst) == IR_B64];
    if (!op || compared_type(s, inst) == IR_B16 || !isa_op_exists(s->target, op) ||
        !is_scalar(s, inst->args[0]) || !is_scalar(s, inst->args[1]))
        return false;
    mir_operand a = unmodified(s, inst, 0), b = unmodified(s, inst, 1);
    emit_salu(s, op, MIR_NONE, a, b);
    return true;
}

static ir_value peel_negations(const struct selector *s, ir_value value, bool *negated)
{
    for (; source_of(s, value)->op == IR_not; value = source_of(s, value)->args[0])
        *negated = !*negated;
    return value;
}

mir_operand lane_mask(struct selector *s, ir_value value, bool *negated)
{
    mir_operand mask = operand_of(s, peel_negations(s, value, negated));
    if (mask.kind != ISA_CONSTANT)
        return mask;
    return emit(s, MIR_COPY, new_mask(s), mask, MIR_NONE)->isa.defs[0];
}

bool emit_scc(struct selector *s, ir_value value)
{
    bool negated = false;
    value = peel_negations(s, value, &negated);
    if (compare_into_scc(s, source_of(s, value)))
        return negated;
    mir_operand mask = operand_of(s, value);
    const struct mir_inst *last = current_block(s)->last;
    bool is_there = s->values[value].all_or_none && last && mir_has(last, ISA_WRITES_SCC) &&
                    mir_same(last->isa.defs[0], mask);
    if (!is_there)
        emit(s, MIR_MASK_OP(s->mir, S_AND), new_mask(s), mask, mir_exec(s->mir));
    return negated;
}

static mir_operand mask_op(struct selector *s, enum isa_op op, mir_operand a, mir_operand b)
{
    return emit(s, op, new_mask(s), a, b)->isa.defs[0];
}

static mir_operand compare(struct selector *s, const struct ir_inst *inst, bool invert,
                           struct value *result)
{
    if (compare_into_scc(s, inst)) {
        result->all_or_none = true;
        return mask_op(s, MIR_MASK_OP(s->mir, S_CSELECT), mir_mask_constant(s->mir, !invert),
                       mir_mask_constant(s->mir, invert));
    }
    const struct comparison *comparison = &comparisons[inst->op];
    const uint16_t *opcodes = invert ? comparison->inverse : comparison->vector;
    mir_operand a = compared(s, inst, 0), b = compared(s, inst, 1), mask = new_mask(s);
    emit_valu(s, opcodes[compared_type(s, inst) - IR_B16], mask, a, b, MIR_NONE);
    result->none_inactive = true;
    return mask;
}

static mir_operand negation(struct selector *s, const struct ir_inst *inst, struct value *result)
{
    const struct ir_inst *inner = foldable(s, inst->args[0]);
    if (ir_has(inner, IR_COMPARES))
        return compare(s, inner, true, result);
    return mask_op(s, MIR_MASK_OP(s->mir, S_NOT), operand_of(s, inst->args[0]), MIR_NONE);
}

static mir_operand logic(struct selector *s, const struct ir_inst *inst, struct value *result)
{
    /* Plain, then with the second argument negated; for wave32, then wave64. */
    static const uint16_t opcodes[][2][2] = {
        [IR_and] = {{S_AND_B32, S_AND_B64}, {S_AND_NOT1_B32, S_AND_NOT1_B64}},
        [IR_or] = {{S_OR_B32, S_OR_B64}, {S_OR_NOT1_B32, S_OR_NOT1_B64}},
        [IR_xor] = {{S_XOR_B32, S_XOR_B64}, {S_XNOR_B32, S_XNOR_B64}},
    };
    bool swap = source_of(s, inst->args[0])->op == IR_not, negated = false;
    ir_value first = inst->args[swap], second = peel_negations(s, inst->args[!swap], &negated);
    const struct value *a = &s->values[first], *b = &s->values[second];
    if (!a->escapes && !b->escapes) {
        result->all_or_none = a->all_or_none && b->all_or_none;
        bool a_clean = has_none_inactive(s, first);
        bool b_clean = has_none_inactive(s, second) && !negated;
        result->none_inactive = inst->op == IR_and ? a_clean || b_clean : a_clean && b_clean;
    }
    mir_operand x = operand_of(s, first), y = operand_of(s, second);
    return mask_op(s, opcodes[inst->op][negated][s->mir->mask_dwords - 1], x, y);
}

static mir_operand choose_mask(struct selector *s, const struct ir_inst *inst)
{
    struct mir_function *mir = s->mir;
    mir_operand arms[2] = {operand_of(s, inst->args[1]), operand_of(s, inst->args[2])};
    if (is_uniform(s, inst->args[0])) {
        bool negated = emit_scc(s, inst->args[0]);
        return mask_op(s, MIR_MASK_OP(mir, S_CSELECT), arms[negated], arms[!negated]);
    }
    bool negated = false;
    mir_operand mask = lane_mask(s, inst->args[0], &negated);
    mir_operand set = mask_op(s, MIR_MASK_OP(mir, S_AND), arms[negated], mask);
    mir_operand clear = mask_op(s, MIR_MASK_OP(mir, S_AND_NOT1), arms[!negated], mask);
    return mask_op(s, MIR_MASK_OP(mir, S_OR), set, clear);
}

void select_bool(struct selector *s, ir_value value, mir_operand *out)
{
    const struct ir_inst *inst = ir_inst(s->ir, value);
    struct value *result = &s->values[value];
    if (ir_has(inst, IR_COMPARES))
        *out = compare(s, inst, false, result);
    else if (inst->op == IR_not)
        *out = negation(s, inst, result);
    else if (inst->op == IR_select)
        *out = choose_mask(s, inst);
    else
        *out = logic(s, inst, result);
}

/* v_cndmask changes signs as a float instruction does, and leaves the other bits alone. */
static mir_operand choose_dword(struct selector *s, const struct ir_inst *inst)
{
    mir_operand arms[2];
    arms[0] = float_source(s, inst->args[1]);
    arms[1] = float_source(s, inst->args[2]);
    bool negated = false;
    mir_operand mask = lane_mask(s, inst->args[0], &negated);
    return valu(s, V_CNDMASK_B32, arms[!negated], arms[negated], mask);
}

void select_choice(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    if (inst->type == IR_B32 && inst->flags & IR_DIVERGENT) {
        *out = choose_dword(s, inst);
        return;
    }
    const mir_operand *arms[2] = {parts_of(s, inst->args[1]), parts_of(s, inst->args[2])};
    bool scalar =
        is_uniform(s, inst->args[0]) && is_scalar(s, inst->args[1]) && is_scalar(s, inst->args[2]);
    bool negated = scalar && emit_scc(s, inst->args[0]);
    mir_operand mask = scalar ? MIR_NONE : lane_mask(s, inst->args[0], &negated);
    for (unsigned i = 0; i < part_count(inst); i++) {
        mir_operand set = arms[negated][i], clear = arms[!negated][i];
        if (mir_same(set, clear))
            out[i] = set;
        else if (scalar)
            out[i] = salu(s, S_CSELECT_B32, set, clear);
        else
            out[i] = valu(s, V_CNDMASK_B32, clear, set, mask);
    }
}
