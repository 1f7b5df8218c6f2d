/* 64-bit integer operations, mostly as their two halves. */
#include "backend/select/selector.h"

static bool in_vgprs(const mir_operand *parts)
{
    return is_vgpr(parts[0]) || is_vgpr(parts[1]);
}

static void add_or_subtract(struct selector *s, bool add, const mir_operand *a,
                            const mir_operand *b, mir_operand *out)
{
    if (!in_vgprs(a) && !in_vgprs(b)) {
        out[0] = salu(s, add ? S_ADD_U32 : S_SUB_U32, a[0], b[0]);
        out[1] = salu(s, add ? S_ADDC_U32 : S_SUBB_U32, a[1], b[1]);
        return;
    }
    mir_operand carry = new_mask(s);
    out[0] = new_vgprs(s, 1);
    out[1] = new_vgprs(s, 1);
    emit_valu(s, add ? V_ADD_CO_U32 : V_SUB_CO_U32, out[0], a[0], b[0], MIR_NONE)->isa.defs[1] =
        carry;
    struct mir_inst *high =
        emit_valu(s, add ? V_ADD_CO_CI_U32 : V_SUB_CO_CI_U32, out[1], a[1], b[1], carry);
    high->isa.defs[1] = new_mask(s);
}

static void multiply_add(struct selector *s, mir_operand a, mir_operand b,
                         const mir_operand *addend, mir_operand *out)
{
    mir_operand pair = to_pair(s, addend), sum = new_vgprs(s, 2);
    struct mir_inst *inst = emit_valu(s, V_MAD_U64_U32, sum, a, b, pair);
    inst->isa.defs[1] = new_mask(s);
    inst->early_clobber = isa_has(s->target, ISA_MAD64_OVERLAP_BUG);
    split(sum, out);
}

static mir_operand add_product(struct selector *s, mir_operand sum, mir_operand a, mir_operand b)
{
    if (mir_is_constant(a, 0) || mir_is_constant(b, 0))
        return sum;
    return integer_op(s, IR_iadd, sum, integer_op(s, IR_imul, a, b));
}

static void add_cross_products(struct selector *s, const mir_operand *a, const mir_operand *b,
                               mir_operand *out)
{
    out[1] = add_product(s, add_product(s, out[1], a[0], b[1]), a[1], b[0]);
}

static void multiply(struct selector *s, const mir_operand *a, const mir_operand *b,
                     mir_operand *out)
{
    if (is_vgpr(a[0]) || is_vgpr(b[0])) {
        multiply_add(s, a[0], b[0], (mir_operand[]){mir_constant(0), mir_constant(0)}, out);
    } else {
        out[0] = integer_op(s, IR_imul, a[0], b[0]);
        out[1] = integer_op(s, IR_umul_high, a[0], b[0]);
    }
    add_cross_products(s, a, b, out);
}

static void shift(struct selector *s, enum ir_op op, const mir_operand *a, mir_operand count,
                  mir_operand *out)
{
    static const uint16_t opcodes[][2] = {
        [IR_shl] = {S_LSHL_B64, V_LSHLREV_B64},
        [IR_lshr] = {S_LSHR_B64, V_LSHRREV_B64},
        [IR_ashr] = {S_ASHR_I64, V_ASHRREV_I64},
    };
    mir_operand pair = to_pair(s, a);
    bool vector = is_vgpr(pair) || is_vgpr(count);
    mir_operand result = vector ? new_vgprs(s, 2) : new_sgprs(s, 2);
    if (vector)
        emit_valu(s, opcodes[op][1], result, count, pair, MIR_NONE);
    else
        emit_salu(s, opcodes[op][0], result, pair, count);
    split(result, out);
}

/* Only reductions ask for these, so the operands are in VGPRs. */
static void minimum_or_maximum(struct selector *s, enum ir_op op, const mir_operand *a,
                               const mir_operand *b, mir_operand *out)
{
    static const uint16_t first_wins[] = {[IR_umin] = V_CMP_LT_U64,
                                          [IR_umax] = V_CMP_GT_U64,
                                          [IR_smin] = V_CMP_LT_I64,
                                          [IR_smax] = V_CMP_GT_I64};
    mir_operand first = to_pair(s, a), second = to_pair(s, b), mask = new_mask(s);
    emit_valu(s, first_wins[op], mask, first, second, MIR_NONE);
    for (unsigned i = 0; i < 2; i++)
        out[i] = valu(s, V_CNDMASK_B32, b[i], a[i], mask);
}

static bool is_sgpr_pair(const struct selector *s, const mir_operand *parts)
{
    return parts[0].kind == ISA_SGPR && parts[1].kind == ISA_SGPR &&
           parts[1].value == parts[0].value + 1 && mir_temp(s->mir, parts[1].value)->index % 2;
}

static void bitwise(struct selector *s, enum ir_op op, const mir_operand *a, const mir_operand *b,
                    mir_operand *out)
{
    static const uint16_t opcodes[] = {
        [IR_and] = S_AND_B64, [IR_or] = S_OR_B64, [IR_xor] = S_XOR_B64, [IR_not] = S_NOT_B64};
    if (is_sgpr_pair(s, a) && (!b || is_sgpr_pair(s, b))) {
        mir_operand result = new_sgprs(s, 2);
        emit_salu(s, opcodes[op], result, to_pair(s, a), b ? to_pair(s, b) : MIR_NONE);
        split(result, out);
        return;
    }
    for (unsigned i = 0; i < 2; i++)
        out[i] = integer_op(s, op, a[i], b ? b[i] : MIR_NONE);
}

static mir_operand count_bits_of(struct selector *s, const mir_operand *a)
{
    if (!in_vgprs(a))
        return salu(s, S_BCNT1_I32_B64, to_pair(s, a), MIR_NONE);
    return valu(s, V_BCNT_U32_B32, a[1], integer_op(s, IR_bit_count, a[0], MIR_NONE), MIR_NONE);
}

static mir_operand lowest_bit_of(struct selector *s, const mir_operand *a)
{
    if (!in_vgprs(a))
        return salu(s, S_CTZ_I32_B64, to_pair(s, a), MIR_NONE);
    /* The -1 of an empty half survives the `or`, and loses the unsigned minimum. */
    mir_operand low = integer_op(s, IR_lowest_bit, a[0], MIR_NONE);
    mir_operand high = integer_op(s, IR_lowest_bit, a[1], MIR_NONE);
    return integer_op(s, IR_umin, low, integer_op(s, IR_or, high, mir_constant(32)));
}

void integer64_op(struct selector *s, enum ir_op op, const mir_operand *a, const mir_operand *b,
                  mir_operand *out)
{
    switch (op) {
    case IR_iadd:
    case IR_isub: add_or_subtract(s, op == IR_iadd, a, b, out); break;
    case IR_imul: multiply(s, a, b, out); break;
    case IR_and:
    case IR_or:
    case IR_xor: bitwise(s, op, a, b, out); break;
    case IR_shl:
    case IR_lshr:
    case IR_ashr: shift(s, op, a, b[0], out); break;
    case IR_umin:
    case IR_umax:
    case IR_smin:
    case IR_smax: minimum_or_maximum(s, op, a, b, out); break;
    default: fail(s->mir->context, FAILURE_INTERNAL, "no 64-bit form of %s", ir_ops[op].name);
    }
}

/* The builder writes the full product of two b32 values as its halves. */
static bool is_full_product(struct selector *s, const struct ir_inst *pack, mir_operand *factors)
{
    const struct ir_inst *low = source_of(s, pack->args[0]), *high = foldable(s, pack->args[1]);
    if (!low->op || !high->op || low->args[0] != high->args[0])
        return false;
    if (low->op == IR_imul && high->op == IR_umul_high && low->args[1] == high->args[1]) {
        factors[1] = operand_of(s, low->args[1]);
    } else if (low->op == IR_shl && high->op == IR_lshr) {
        mir_operand left = operand_of(s, low->args[1]);
        if (left.kind != ISA_CONSTANT || left.value - 1 >= 31 ||
            !mir_is_constant(operand_of(s, high->args[1]), 32 - left.value))
            return false;
        factors[1] = mir_constant(1U << left.value);
    } else {
        return false;
    }
    factors[0] = operand_of(s, low->args[0]);
    return true;
}

/* base + index * stride, the usual way to an array element through a device address. */
static bool fuse_multiply_add(struct selector *s, const struct ir_inst *sum, unsigned side,
                              mir_operand *out)
{
    const struct ir_inst *product = foldable(s, sum->args[side]);
    mir_operand a[2] = {MIR_NONE, mir_constant(0)}, b[2] = {MIR_NONE, mir_constant(0)}, factors[2];
    if (product->op == IR_imul) {
        memcpy(a, parts_of(s, product->args[0]), sizeof a);
        memcpy(b, parts_of(s, product->args[1]), sizeof b);
    } else if (product->op == IR_pack64 && is_full_product(s, product, factors)) {
        a[0] = factors[0];
        b[0] = factors[1];
    }
    if (!is_vgpr(a[0]) && !is_vgpr(b[0]))
        return false;
    multiply_add(s, a[0], b[0], parts_of(s, sum->args[1 - side]), out);
    add_cross_products(s, a, b, out);
    return true;
}

void select_integer64(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    if (inst->op == IR_iadd &&
        (fuse_multiply_add(s, inst, 0, out) || fuse_multiply_add(s, inst, 1, out)))
        return;
    const mir_operand *a = parts_of(s, inst->args[0]);
    if (inst->op == IR_bit_count)
        *out = count_bits_of(s, a);
    else if (inst->op == IR_lowest_bit)
        *out = lowest_bit_of(s, a);
    else if (inst->op == IR_not)
        bitwise(s, IR_not, a, NULL, out);
    else
        integer64_op(s, inst->op, a, parts_of(s, inst->args[1]), out);
}
