/* Two or three integer operations as one instruction. */
#include "backend/select/selector.h"

/* outer(inner(a, b), c) as one instruction of a, b and c. */
static const struct fusion {
    uint8_t outer, inner;
    uint16_t op;
} fusions[] = {
    {IR_iadd, IR_shl, V_LSHL_ADD_U32},  {IR_iadd, IR_umul24, V_MAD_U32_U24},
    {IR_iadd, IR_iadd, V_ADD3_U32},     {IR_iadd, IR_xor, V_XAD_U32},
    {IR_iadd, IR_udot4, V_DOT4_U32_U8}, {IR_iadd, IR_sdot4, V_DOT4_I32_I8},
    {IR_shl, IR_iadd, V_ADD_LSHL_U32},  {IR_or, IR_shl, V_LSHL_OR_B32},
    {IR_or, IR_and, V_AND_OR_B32},      {IR_or, IR_or, V_OR3_B32},
    {IR_xor, IR_xor, V_XOR3_B32},       {IR_umin, IR_umin, V_MIN3_U32},
    {IR_umax, IR_umax, V_MAX3_U32},     {IR_smin, IR_smin, V_MIN3_I32},
    {IR_smax, IR_smax, V_MAX3_I32},
};

/* An operation whose one inner operation may be absorbed, and its other argument. */
struct nest {
    const struct ir_inst *outer, *inner;
    ir_value other;
};

static bool constant_of(const struct selector *s, ir_value value, uint32_t *bits)
{
    const struct ir_inst *inst = ir_inst(s->ir, value);
    *bits = inst->args[0];
    return inst->op == IR_const;
}

static bool try_vop3(struct selector *s, enum isa_op op, ir_value a, ir_value b, mir_operand c,
                     mir_operand *out)
{
    mir_operand sources[3] = {[2] = c};
    sources[0] = operand_of(s, a);
    sources[1] = operand_of(s, b);
    if (!isa_op_exists(s->target, op) || !fits_vop3(s, op, sources))
        return false;
    *out = valu(s, op, sources[0], sources[1], sources[2]);
    return true;
}

static bool fuse_by_table(struct selector *s, struct nest nest, mir_operand *out)
{
    for (size_t i = 0; i < ARRAY_LENGTH(fusions); i++)
        if (fusions[i].outer == nest.outer->op && fusions[i].inner == nest.inner->op)
            return try_vop3(s, fusions[i].op, nest.inner->args[0], nest.inner->args[1],
                            operand_of(s, nest.other), out);
    return false;
}

/* min(max(x, low), high) and max(min(x, high), low) */
static bool fuse_clamp(struct selector *s, struct nest nest, mir_operand *out)
{
    static const uint8_t opposites[IR_OP_COUNT] = {
        [IR_umin] = IR_umax, [IR_umax] = IR_umin, [IR_smin] = IR_smax, [IR_smax] = IR_smin};
    enum ir_op op = nest.outer->op;
    bool is_signed = op == IR_smin || op == IR_smax, ends_high = op == IR_umin || op == IR_smin;
    uint32_t bounds[2], bias = is_signed ? 0x80000000 : 0;
    if (nest.inner->op != opposites[op] ||
        !constant_of(s, nest.inner->args[1], &bounds[!ends_high]) ||
        !constant_of(s, nest.other, &bounds[ends_high]) || bounds[0] + bias > bounds[1] + bias)
        return false;
    return try_vop3(s, is_signed ? V_MED3_I32 : V_MED3_U32, nest.inner->args[0],
                    nest.inner->args[1], operand_of(s, nest.other), out);
}

/* (high << 32 - n) | (low >> n), which is a rotation if they are the same. */
static bool fuse_funnel_shift(struct selector *s, struct nest nest, mir_operand *out)
{
    const struct ir_inst *right = foldable(s, nest.other);
    uint32_t up, down;
    if (nest.inner->op != IR_shl || right->op != IR_lshr ||
        !constant_of(s, nest.inner->args[1], &up) || !constant_of(s, right->args[1], &down) ||
        up % 32 + down % 32 != 32)
        return false;
    return try_vop3(s, V_ALIGNBIT_B32, nest.inner->args[0], right->args[0], mir_constant(down % 32),
                    out);
}

static bool is_complement(const struct selector *s, ir_value a, ir_value b)
{
    uint32_t first, second;
    if (constant_of(s, a, &first) && constant_of(s, b, &second))
        return first == ~second;
    return source_of(s, b)->op == IR_not && source_of(s, b)->args[0] == a;
}

/* (a & mask) | (b & ~mask) */
static bool fuse_insertion(struct selector *s, struct nest nest, mir_operand *out)
{
    const struct ir_inst *rest = foldable(s, nest.other);
    for (unsigned i = 0; nest.inner->op == IR_and && rest->op == IR_and && i < 4; i++)
        if (is_complement(s, nest.inner->args[i / 2], rest->args[i % 2]))
            return try_vop3(s, V_BFI_B32, nest.inner->args[i / 2], nest.inner->args[1 - i / 2],
                            operand_of(s, rest->args[1 - i % 2]), out);
    return false;
}

static bool fuse_bit_count(struct selector *s, struct nest nest, mir_operand *out)
{
    if (nest.inner->op != IR_bit_count || ir_inst(s->ir, nest.inner->args[0])->type != IR_B32)
        return false;
    mir_operand bits = operand_of(s, nest.inner->args[0]);
    *out = valu(s, V_BCNT_U32_B32, bits, operand_of(s, nest.other), MIR_NONE);
    return true;
}

static bool fuse_vector(struct selector *s, struct nest nest, mir_operand *out)
{
    bool is_whole = nest.outer->type == IR_B32;
    switch (nest.outer->op) {
    case IR_iadd: return fuse_bit_count(s, nest, out) || fuse_by_table(s, nest, out);
    case IR_or:
        return (is_whole && (fuse_funnel_shift(s, nest, out) || fuse_insertion(s, nest, out))) ||
               fuse_by_table(s, nest, out);
    default: return fuse_clamp(s, nest, out) || fuse_by_table(s, nest, out);
    }
}

static bool fuse_scalar(struct selector *s, struct nest nest, mir_operand *out)
{
    static const uint16_t shifted_sums[32] = {
        [1] = S_LSHL1_ADD_U32, S_LSHL2_ADD_U32, S_LSHL3_ADD_U32, S_LSHL4_ADD_U32};
    mir_operand other = operand_of(s, nest.other);
    uint32_t count;
    if (nest.outer->op != IR_iadd || nest.inner->op != IR_shl || is_vgpr(other) ||
        !constant_of(s, nest.inner->args[1], &count) || !shifted_sums[count % 32] ||
        !isa_op_exists(s->target, S_LSHL1_ADD_U32))
        return false;
    mir_operand shifted = operand_of(s, nest.inner->args[0]);
    if (!is_vgpr(shifted))
        *out = salu(s, shifted_sums[count % 32], shifted, other);
    return !is_vgpr(shifted);
}

/* An inner operation that has itself absorbed one is best left as it is. */
bool fuse_integers(struct selector *s, const struct ir_inst *outer, unsigned side, mir_operand *out)
{
    struct nest nest = {outer, foldable(s, outer->args[side]), outer->args[1 - side]};
    if (!nest.inner->op || value_of(s, nest.inner)->fused)
        return false;
    return is_vgpr(operand_of(s, outer->args[side])) ? fuse_vector(s, nest, out)
                                                     : fuse_scalar(s, nest, out);
}
