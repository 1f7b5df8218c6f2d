/* Two 16-bit values in one register. */
#include "backend/select/selector.h"

enum { LOW_HALVES = 0x05040100, HIGH_HALF_OF_FIRST = 0x02020000, HIGH_HALF_OF_SECOND = 0x0202 };

static const uint16_t opcodes[IR_OP_COUNT] = {
    [IR_pk_fadd] = V_PK_ADD_F16, [IR_pk_fmul] = V_PK_MUL_F16,    [IR_pk_ffma] = V_PK_FMA_F16,
    [IR_pk_fmin] = V_PK_MIN_F16, [IR_pk_fmax] = V_PK_MAX_F16,    [IR_pk_iadd] = V_PK_ADD_U16,
    [IR_pk_isub] = V_PK_SUB_U16, [IR_pk_imul] = V_PK_MUL_LO_U16,
};

bool works_on_pairs(const struct ir_inst *inst)
{
    return inst->op == IR_pack16 || opcodes[inst->op];
}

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
    bool low_is_high, high_is_high;
    mir_operand low = find_half(s, inst->args[0], &low_is_high);
    mir_operand high = find_half(s, inst->args[1], &high_is_high);
    uint32_t bytes = LOW_HALVES + (high_is_high ? HIGH_HALF_OF_FIRST : 0) +
                     (low_is_high ? HIGH_HALF_OF_SECOND : 0);
    return valu(s, V_PERM_B32, high, low, mir_constant(bytes));
}

static bool fuse_multiply(struct selector *s, const struct ir_inst *sum, unsigned side,
                          mir_operand *out)
{
    const struct ir_inst *product = foldable(s, sum->args[side]);
    if (sum->op != IR_pk_fadd || product->op != IR_pk_fmul ||
        (sum->flags | product->flags) & IR_EXACT)
        return false;
    *out = valu(s, V_PK_FMA_F16, operand_of(s, product->args[0]), operand_of(s, product->args[1]),
                operand_of(s, sum->args[1 - side]));
    return true;
}

void select_packed(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    if (inst->op == IR_pack16)
        *out = pack(s, inst);
    else if (!fuse_multiply(s, inst, 0, out) && !fuse_multiply(s, inst, 1, out))
        *out =
            valu(s, opcodes[inst->op], operand_of(s, inst->args[0]), operand_of(s, inst->args[1]),
                 inst->args[2] ? operand_of(s, inst->args[2]) : MIR_NONE);
}
