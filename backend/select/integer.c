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
    [IR_udot4] = {ISA_NO_OP, V_DOT4_U32_U8, false},
    [IR_sdot4] = {ISA_NO_OP, V_DOT4_I32_I8, false},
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

enum isa_op vector_opcode(enum ir_op op)
{
    return forms[op].vector;
}

mir_operand integer_op(struct selector *s, enum ir_op op, mir_operand a, mir_operand b)
{
    const struct integer_form *form = &forms[op];
    if (!is_vgpr(a) && !is_vgpr(b) && form->scalar && isa_op_exists(s->target, form->scalar))
        return salu(s, form->scalar, a, b);
    if (op == IR_bit_count)
        b = mir_constant(0);
    if (!form->scalar)
        return valu(s, form->vector, a, b, mir_constant(0));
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
    if (inst->op == IR_sext && sign_extend_load(s, inst->args[0]))
        return narrow;
    if (inst->op == IR_sext && !is_vgpr(narrow))
        return salu(s, bits == 8 ? S_SEXT_I32_I8 : S_SEXT_I32_I16, narrow, MIR_NONE);
    if (inst->op == IR_sext)
        return bit_field(s, IR_sbfe, narrow, mir_constant(0), mir_constant(bits));
    if (ir_inst(s->ir, inst->args[0])->op == IR_load)
        return narrow;
    return integer_op(s, IR_and, narrow, mir_constant((uint32_t)low_bits(bits)));
}

/* A full multiplication takes four times as long as a shift and an addition. */
static bool multiply_by_shifting(struct selector *s, mir_operand a, mir_operand b, mir_operand *out)
{
    if (!is_vgpr(a) || b.kind != ISA_CONSTANT || b.value < 3 || !is_power_of_two(b.value - 1) ||
        !isa_op_exists(s->target, V_LSHL_ADD_U32))
        return false;
    *out = valu(s, V_LSHL_ADD_U32, a, mir_constant(lowest_bit(b.value - 1)), a);
    return true;
}

static void select_binary(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    if (fuse_integers(s, inst, 0, out) ||
        (ir_has(inst, IR_COMMUTES) && fuse_integers(s, inst, 1, out))) {
        value_of(s, inst)->fused = true;
        return;
    }
    mir_operand a = operand_of(s, inst->args[0]), b = operand_of(s, inst->args[1]);
    if (inst->op != IR_imul || !multiply_by_shifting(s, a, b, out))
        *out = integer_op(s, inst->op, a, b);
}

/* The bits of its first argument that an operation picks out; none if it does anything else. */
static struct field field_of(const struct selector *s, const struct ir_inst *inst)
{
    const struct ir_inst *second = ir_inst(s->ir, inst->args[1]);
    const struct ir_inst *third = ir_inst(s->ir, inst->args[2]);
    bool is_signed = inst->op == IR_sext || inst->op == IR_ashr || inst->op == IR_sbfe;
    uint32_t constant = second->args[0];
    if (inst->op == IR_zext || inst->op == IR_sext)
        return (struct field){0, ir_type_bits(ir_inst(s->ir, inst->args[0])->type), is_signed};
    if (second->op != IR_const)
        return (struct field){0};
    if (inst->op == IR_and && constant == low_bits(count_bits(constant)))
        return (struct field){0, count_bits(constant), false};
    if (inst->op == IR_lshr || inst->op == IR_ashr)
        return (struct field){constant % 32, 32 - constant % 32, is_signed};
    if ((inst->op == IR_ubfe || inst->op == IR_sbfe) && third->op == IR_const)
        return (struct field){constant % 32, third->args[0] % 32, is_signed};
    return (struct field){0};
}

/* With more users than this, one instruction is shorter than a longer encoding for each. */
static void offer_in_place(struct selector *s, const struct ir_inst *inst, mir_operand result)
{
    enum { MOST_USES = 2 };
    struct field field = field_of(s, inst);
    mir_operand source = field.bits ? operand_of(s, inst->args[0]) : result;
    if (value_of(s, inst)->uses <= MOST_USES && !mir_same(source, result))
        note_field(s, result, source, field);
}

void select_integer(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    if (inst->op == IR_zext || inst->op == IR_sext) {
        *out = extend(s, inst);
    } else if (!forms[inst->op].vector) {
        fail(s->mir->context, FAILURE_INTERNAL, "no instruction for %s", ir_ops[inst->op].name);
    } else if (ir_ops[inst->op].argument_count == 1) {
        *out = integer_op(s, inst->op, operand_of(s, inst->args[0]), MIR_NONE);
    } else if (ir_ops[inst->op].argument_count == 2) {
        select_binary(s, inst, out);
    } else {
        mir_operand bits = operand_of(s, inst->args[0]), offset = operand_of(s, inst->args[1]);
        *out = bit_field(s, inst->op, bits, offset, operand_of(s, inst->args[2]));
    }
    if (is_vgpr(*out))
        offer_in_place(s, inst, *out);
}
