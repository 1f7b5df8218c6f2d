/* Two 16-bit values in one register. */
#include "backend/select/selector.h"

enum { LOW_HALVES = 0x05040100, HIGH_HALF_OF_FIRST = 0x02020000, HIGH_HALF_OF_SECOND = 0x0202 };

static const uint16_t opcodes[IR_OP_COUNT] = {
    [IR_pk_fadd] = V_PK_ADD_F16, [IR_pk_fmul] = V_PK_MUL_F16,    [IR_pk_ffma] = V_PK_FMA_F16,
    [IR_pk_fmin] = V_PK_MIN_F16, [IR_pk_fmax] = V_PK_MAX_F16,    [IR_pk_iadd] = V_PK_ADD_U16,
    [IR_pk_isub] = V_PK_SUB_U16, [IR_pk_imul] = V_PK_MUL_LO_U16,
};

/* The register that holds a b16, and whether it is in the high half. */
static mir_operand find_half(struct selector *s, ir_value value, bool *high)
{
    const struct ir_inst *narrowed = source_of(s, value);
    const struct ir_inst *shift =
        narrowed->op == IR_trunc ? source_of(s, narrowed->args[0]) : narrowed;
    *high = shift->op == IR_lshr && shift->type == IR_B32 &&
            mir_is_constant(operand_of(s, shift->args[1]), 16);
    return operand_of(s, *high ? shift->args[0] : value);
}

/* A byte permute, since v_pack_b32_f16 would treat the bits as floats. */
static mir_operand pack(struct selector *s, const struct ir_inst *inst)
{
    const struct ir_inst *first = foldable(s, inst->args[0]), *second = foldable(s, inst->args[1]);
    if (first->op == IR_fconvert_rtz && second->op == IR_fconvert_rtz) {
        mir_operand wide = float_source(s, first->args[0]);
        return valu(s, V_CVT_PK_RTZ_F16_F32, wide, float_source(s, second->args[0]), MIR_NONE);
    }
    bool low_is_high, high_is_high;
    mir_operand low = find_half(s, inst->args[0], &low_is_high);
    mir_operand high = find_half(s, inst->args[1], &high_is_high);
    uint32_t bytes = LOW_HALVES + (high_is_high ? HIGH_HALF_OF_FIRST : 0) +
                     (low_is_high ? HIGH_HALF_OF_SECOND : 0);
    return valu(s, V_PERM_B32, high, low, mir_constant(bytes));
}

/* One half can stand for both, without being packed. */
static mir_operand packed_source(struct selector *s, ir_value value)
{
    const struct ir_inst *pair = source_of(s, value);
    if (pair->op != IR_pack16 || pair->args[0] != pair->args[1])
        return operand_of(s, value);
    bool high;
    mir_operand half = find_half(s, pair->args[0], &high);
    half.modifiers = high ? ISA_WORD1 : ISA_WORD0;
    return is_vgpr(half) ? half : operand_of(s, value);
}

static mir_operand emit_packed(struct selector *s, enum isa_op op, ir_value a, ir_value b,
                               ir_value c)
{
    mir_operand first = packed_source(s, a), second = packed_source(s, b);
    return valu(s, op, first, second, c ? packed_source(s, c) : MIR_NONE);
}

static bool fuse_multiply(struct selector *s, const struct ir_inst *sum, unsigned side,
                          mir_operand *out)
{
    const struct ir_inst *product = foldable(s, sum->args[side]);
    if (sum->op != IR_pk_fadd || product->op != IR_pk_fmul ||
        (sum->flags | product->flags) & IR_EXACT)
        return false;
    *out = emit_packed(s, V_PK_FMA_F16, product->args[0], product->args[1], sum->args[1 - side]);
    return true;
}

void select_packed(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    if (inst->op == IR_pack16)
        *out = pack(s, inst);
    else if (!fuse_multiply(s, inst, 0, out) && !fuse_multiply(s, inst, 1, out))
        *out = emit_packed(s, opcodes[inst->op], inst->args[0], inst->args[1], inst->args[2]);
}
