/* Work that the instruction which makes a float can do on its way out: scaling and saturating. Both
 * take the long encoding, which on GCN has no room for a literal. */
#include "backend/select/selector.h"

/* The instruction that makes a value for the current one alone, if it can still be changed. */
static struct mir_inst *sole_maker(struct selector *s, ir_value value)
{
    struct mir_inst *maker = foldable(s, value)->op ? s->values[value].maker : NULL;
    if (!maker || maker->isa.flags || mir_has(maker, ISA_NO_VOP3) ||
        !fits_vop3(s, maker->isa.op, maker->isa.srcs))
        return NULL;
    return maker;
}

static void take_over(struct selector *s, const struct ir_inst *inst, struct mir_inst *maker,
                      mir_operand *out)
{
    value_of(s, inst)->maker = maker;
    split(maker->isa.defs[0], out);
}

bool saturate_at_source(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    struct mir_inst *maker = sole_maker(s, inst->args[0]);
    if (!maker)
        return false;
    maker->isa.flags |= ISA_CLAMP;
    take_over(s, inst, maker, out);
    return true;
}

static unsigned output_scale(mir_operand factor)
{
    enum { HALF = 0x3f000000, TWO = 0x40000000, FOUR = 0x40800000 };
    if (factor.kind != ISA_CONSTANT)
        return 0;
    return factor.value == TWO    ? ISA_TIMES_2
           : factor.value == FOUR ? ISA_TIMES_4
           : factor.value == HALF ? ISA_HALVED
                                  : 0;
}

/* The hardware ignores the scale while it keeps denormals, and loses the sign of a zero. A product
 * that was put off is not made this way, since a sum may have read its factor. */
bool scale_at_source(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    if (ir_inst(s->ir, inst->args[1])->op != IR_const || inst->type != IR_B32 ||
        !value_of(s, inst)->is_needed || inst->flags & (IR_EXACT | IR_KEEP_SPECIALS) ||
        s->mir->kernel->float32.keep_denormals)
        return false;
    unsigned scale = output_scale(operand_of(s, inst->args[1]));
    struct mir_inst *maker = scale ? sole_maker(s, inst->args[0]) : NULL;
    if (!maker || maker->isa.imm || maker->isa.op == V_FMA_MIX_F32 ||
        (maker->isa.srcs[0].modifiers | maker->isa.srcs[1].modifiers) & ISA_PART)
        return false;
    maker->isa.imm = (int32_t)scale;
    take_over(s, inst, maker, out);
    return true;
}
