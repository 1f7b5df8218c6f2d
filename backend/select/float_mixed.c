/* Single-precision arithmetic on halves, whose conversions v_fma_mix does on the way in or out. */
#include "backend/select/selector.h"

enum { FLOAT_ONE = 0x3f800000, MOST_USES = 2 };

/* Restates an operation as a * b + c. Adding -0 changes nothing, not even the sign of a zero.
 * Returns false unless the mixed opcodes take the terms. */
static bool as_multiply_add(enum isa_op op, const mir_operand *sources, mir_operand terms[3])
{
    memcpy(terms, sources, 3 * sizeof *terms);
    switch (op) {
    case V_MUL_F32: terms[2] = negated(mir_constant(0), IR_B32); break;
    case V_ADD_F32:
    case V_SUB_F32:
        terms[1] = mir_constant(FLOAT_ONE);
        terms[2] = op == V_SUB_F32 ? negated(sources[1], IR_B32) : sources[1];
        break;
    case V_FMA_F32: break;
    default: return op == V_FMA_MIX_F32;
    }
    for (unsigned i = 0; i < 3; i++)
        if (terms[i].modifiers & ISA_PART || is_literal(V_FMA_MIX_F32, i, terms[i]))
            return false;
    return true;
}

void note_widening(struct selector *s, const struct ir_inst *inst, const struct mir_inst *made)
{
    mir_operand half = made->isa.srcs[0];
    if (!is_vgpr(half) || (half.modifiers && half.modifiers != ISA_WORD1) ||
        value_of(s, inst)->uses > MOST_USES || !isa_op_exists(s->target, V_FMA_MIX_F32))
        return;
    half.modifiers = half.modifiers ? ISA_WORD1 : ISA_WORD0;
    note_origin(s, made->isa.defs[0], half, ORIGIN_HALF);
}

enum isa_op mix_in_halves(const struct selector *s, enum isa_op op, mir_operand sources[3])
{
    mir_operand terms[3];
    if (!as_multiply_add(op, sources, terms))
        return op;
    bool any = false;
    for (unsigned i = 0; i < 3; i++) {
        mir_operand half = origin_of(s, terms[i], ORIGIN_HALF);
        terms[i] = half.kind ? half : terms[i];
        any |= half.kind;
    }
    if (!any || !fits_vop3(s, V_FMA_MIX_F32, terms))
        return op;
    memcpy(sources, terms, sizeof terms);
    return V_FMA_MIX_F32;
}

bool narrow_at_source(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    const struct ir_inst *wide = foldable(s, inst->args[0]);
    const struct mir_inst *maker = s->values[inst->args[0]].maker;
    mir_operand terms[3];
    if (inst->type != IR_B16 || !wide->op || !maker || (inst->flags | wide->flags) & IR_EXACT ||
        !isa_op_exists(s->target, V_FMA_MIXLO_F16) || maker->isa.flags || maker->isa.imm ||
        !as_multiply_add(maker->isa.op, maker->isa.srcs, terms) ||
        !fits_vop3(s, V_FMA_MIXLO_F16, terms))
        return false;
    *out = emit_as_it_is(s, V_FMA_MIXLO_F16, new_vgprs(s, 1), terms)->isa.defs[0];
    return true;
}
