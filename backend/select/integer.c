/* Integer operations of up to 32 bits. */
#include "backend/select/selector.h"

struct integer_form {
    uint16_t scalar, vector;
    bool reversed; /* the vector opcode takes the second argument first */
};

static const struct integer_form forms[IR_OP_COUNT] = {
    [IR_iadd] = {S_ADD_U32, V_ADD_NC_U32, false},
    [IR_isub] = {S_SUB_U32, V_SUB_NC_U32, false},
    [IR_imul] = {S_MUL_I32, V_MUL_LO_U32, false},
    [IR_umul24] = {S_MUL_I32, V_MUL_U32_U24, false},
    [IR_umul_high] = {S_MUL_HI_U32, V_MUL_HI_U32, false},
    [IR_smul_high] = {S_MUL_HI_I32, V_MUL_HI_I32, false},
    [IR_and] = {S_AND_B32, V_AND_B32, false},
    [IR_or] = {S_OR_B32, V_OR_B32, false},
    [IR_xor] = {S_XOR_B32, V_XOR_B32, false},
    [IR_not] = {S_NOT_B32, V_NOT_B32, false},
    [IR_shl] = {S_LSHL_B32, V_LSHLREV_B32, true},
    [IR_lshr] = {S_LSHR_B32, V_LSHRREV_B32, true},
    [IR_ashr] = {S_ASHR_I32, V_ASHRREV_I32, true},
    [IR_umin] = {S_MIN_U32, V_MIN_U32, false},
    [IR_umax] = {S_MAX_U32, V_MAX_U32, false},
    [IR_smin] = {S_MIN_I32, V_MIN_I32, false},
    [IR_smax] = {S_MAX_I32, V_MAX_I32, false},
    [IR_ubfe] = {S_BFE_U32, V_BFE_U32, false},
    [IR_sbfe] = {S_BFE_I32, V_BFE_I32, false},
    [IR_bit_reverse] = {S_BREV_B32, V_BFREV_B32, false},
    [IR_bit_count] = {S_BCNT1_I32_B32, V_BCNT_U32_B32, false},
    [IR_lowest_bit] = {S_CTZ_I32_B32, V_CTZ_I32_B32, false},
    [IR_leading_zeros] = {S_CLZ_I32_U32, V_CLZ_I32_U32, false},
};

/* outer(inner(a, b), c) as one instruction of a, b and c. */
static const struct fusion {
    uint8_t outer, inner;
    uint16_t op;
} fusions[] = {
    {IR_iadd, IR_shl, V_LSHL_ADD_U32}, {IR_iadd, IR_umul24, V_MAD_U32_U24},
    {IR_iadd, IR_iadd, V_ADD3_U32},    {IR_shl, IR_iadd, V_ADD_LSHL_U32},
    {IR_or, IR_shl, V_LSHL_OR_B32},    {IR_or, IR_and, V_AND_OR_B32},
    {IR_or, IR_or, V_OR3_B32},         {IR_umin, IR_umin, V_MIN3_U32},
    {IR_umax, IR_umax, V_MAX3_U32},    {IR_smin, IR_smin, V_MIN3_I32},
    {IR_smax, IR_smax, V_MAX3_I32},
};

enum isa_op vector_opcode(enum ir_op op)
{
    return forms[op].vector;
}

mir_operand integer_op(struct selector *s, enum ir_op op, mir_operand a, mir_operand b)
{
    const struct integer_form *form = &forms[op];
    if (!is_vgpr(a) && !is_vgpr(b) && isa_op_exists(s->target, form->scalar))
        return salu(s, form->scalar, a, b);
    if (op == IR_bit_count)
        b = mir_constant(0);
    return valu(s, form->vector, form->reversed ? b : a, form->reversed ? a : b, MIR_NONE);
}

static mir_operand bit_field(struct selector *s, enum ir_op op, mir_operand bits,
                             mir_operand offset, mir_operand width)
{
    bool constant = offset.kind == ISA_CONSTANT && width.kind == ISA_CONSTANT;
    if (is_vgpr(bits) || !constant)
        return valu(s, forms[op].vector, bits, offset, width);
    return salu(s, forms[op].scalar, bits,
                mir_constant(offset.value % 32 | width.value % 32 << 16));
}

static mir_operand extend(struct selector *s, const struct ir_inst *inst)
{
    mir_operand narrow = operand_of(s, inst->args[0]);
    unsigned bits = ir_type_bits(ir_inst(s->ir, inst->args[0])->type);
    if (inst->op == IR_sext && !is_vgpr(narrow))
        return salu(s, bits == 8 ? S_SEXT_I32_I8 : S_SEXT_I32_I16, narrow, MIR_NONE);
    if (inst->op == IR_sext)
        return bit_field(s, IR_sbfe, narrow, mir_constant(0), mir_constant(bits));
    if (ir_inst(s->ir, inst->args[0])->op == IR_load)
        return narrow;
    return integer_op(s, IR_and, narrow, mir_constant((uint32_t)low_bits(bits)));
}

/* An inner operation that has itself absorbed one is best left as it is. */
static bool stands_alone(const struct selector *s, ir_value value)
{
    return is_vgpr(s->values[value].parts[0]) && !s->values[value].fused;
}

static bool fuse(struct selector *s, const struct ir_inst *outer, unsigned side, mir_operand *out)
{
    const struct ir_inst *inner = foldable(s, outer->args[side]);
    if (!inner->op || !stands_alone(s, outer->args[side]))
        return false;
    mir_operand other = operand_of(s, outer->args[1 - side]);
    if (outer->op == IR_iadd && inner->op == IR_bit_count &&
        ir_inst(s->ir, inner->args[0])->type == IR_B32) {
        *out = valu(s, V_BCNT_U32_B32, operand_of(s, inner->args[0]), other, MIR_NONE);
        return true;
    }
    for (const struct fusion *fusion = fusions; fusion < fusions + ARRAY_LENGTH(fusions);
         fusion++) {
        if (fusion->outer != outer->op || fusion->inner != inner->op)
            continue;
        mir_operand sources[3] = {operand_of(s, inner->args[0]), operand_of(s, inner->args[1]),
                                  other};
        if (!isa_op_exists(s->target, fusion->op) || !fits_vop3(s, fusion->op, sources))
            return false;
        *out = valu(s, fusion->op, sources[0], sources[1], sources[2]);
        return true;
    }
    return false;
}

static void select_binary(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    if (fuse(s, inst, 0, out) || (ir_has(inst, IR_COMMUTES) && fuse(s, inst, 1, out))) {
        s->values[inst - s->ir->insts.items].fused = true;
        return;
    }
    mir_operand a = operand_of(s, inst->args[0]), b = operand_of(s, inst->args[1]);
    *out = integer_op(s, inst->op, a, b);
}

void select_integer(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    if (inst->op == IR_zext || inst->op == IR_sext) {
        *out = extend(s, inst);
    } else if (!forms[inst->op].scalar) {
        fail(s->mir->context, FAILURE_INTERNAL, "no instruction for %s", ir_ops[inst->op].name);
    } else if (ir_ops[inst->op].argument_count == 1) {
        *out = integer_op(s, inst->op, operand_of(s, inst->args[0]), MIR_NONE);
    } else if (ir_ops[inst->op].argument_count == 2) {
        select_binary(s, inst, out);
    } else {
        mir_operand bits = operand_of(s, inst->args[0]), offset = operand_of(s, inst->args[1]);
        *out = bit_field(s, inst->op, bits, offset, operand_of(s, inst->args[2]));
    }
}
