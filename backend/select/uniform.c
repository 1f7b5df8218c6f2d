/* Which registers suit each uniform value. One is born in a VGPR if only the vector unit can load
 * or compute it. It moves to an SGPR if enough scalar work follows to pay for the move; otherwise
 * what is made from it stays in VGPRs too. A loop's phi in the wrong file would cross in every
 * iteration. */
#include "backend/select/selector.h"
#include "ir/passes/edit.h"

/* Each round carries a VGPR over one more back edge. A wrong choice only costs a move. */
enum { MAX_ROUNDS = 3, WORTH_A_MOVE = 4 };

static bool has_scalar_form(const struct selector *s, const struct ir_inst *inst)
{
    if (inst->op == IR_load)
        return is_scalar_load(s, inst);
    if (inst->op == IR_image_load || inst->op == IR_udot4 || inst->op == IR_sdot4 ||
        works_on_pairs(inst))
        return false;
    return !involves_floats(inst) || changes_sign(inst) || scalar_float_opcode(s, inst);
}

/* The vector instructions that are spared if the arguments are in SGPRs. */
static unsigned saving(const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_phi:
    case IR_extract:
    case IR_trunc:
    case IR_high32:
    case IR_pack64:
    case IR_fneg:
    case IR_fabs: return 0;
    case IR_imul:
    case IR_umul_high:
    case IR_smul_high:
    case IR_load: return 2;
    default: return ir_has(inst, IR_COMPARES) ? 2 : 1;
    }
}

static void weigh_scalar_work(struct selector *s, ir_value value)
{
    struct ir_inst *inst = ir_inst(s->ir, value);
    bool takes_vgprs = ir_has(inst, IR_CONVERGENT | IR_WRITES | IR_ROOT) || inst->components > 1 ||
                       (ir_has(inst, IR_COMPARES) && ir_has(inst, IR_FLOAT));
    if (takes_vgprs || !has_scalar_form(s, inst))
        return;
    unsigned work = saving(inst) + (inst->type == IR_BOOL ? 0 : s->values[value].scalar_work);
    struct ir_operands operands = ir_operands_of(s->ir, inst);
    for (uint32_t i = 0; i < operands.count; i++) {
        uint8_t *sum = &s->values[operands.items[i]].scalar_work;
        *sum = (uint8_t)min_u32(*sum + work, WORTH_A_MOVE);
    }
}

static bool would_be_in_vgprs(const struct selector *s, struct ir_inst *inst)
{
    if (inst->type == IR_BOOL || ir_has(inst, IR_CONVERGENT))
        return false;
    if (!has_scalar_form(s, inst))
        return true;
    struct ir_operands operands = ir_operands_of(s->ir, inst);
    for (uint32_t i = 0; inst->op != IR_load && i < operands.count; i++)
        if (s->values[operands.items[i]].wants_vgprs)
            return true;
    return false;
}

/* Returns whether a phi has changed its mind. */
static bool choose_file(struct selector *s, ir_value value)
{
    struct ir_inst *inst = ir_inst(s->ir, value);
    struct value *chosen = &s->values[value];
    bool before = chosen->wants_vgprs, in_vgprs = would_be_in_vgprs(s, inst);
    chosen->moves_to_sgprs =
        in_vgprs && inst->components == 1 && chosen->scalar_work == WORTH_A_MOVE;
    chosen->wants_vgprs = in_vgprs && !chosen->moves_to_sgprs;
    return inst->op == IR_phi && chosen->wants_vgprs != before;
}

void choose_files(struct selector *s, const ir_value *uniform, uint32_t count)
{
    bool any_in_vgprs = false, has_loop_phi = false;
    for (uint32_t i = 0; i < count; i++) {
        const struct ir_inst *inst = ir_inst(s->ir, uniform[i]);
        any_in_vgprs |= inst->op != IR_extract && !has_scalar_form(s, inst);
        has_loop_phi |= inst->op == IR_phi && ir_block(s->ir, inst->block)->latch;
    }
    if (!any_in_vgprs)
        return;
    for (uint32_t i = count; s->module->optimize && i-- > 0;)
        weigh_scalar_work(s, uniform[i]);
    bool changed = true;
    for (unsigned round = 0; changed && round < (has_loop_phi ? MAX_ROUNDS : 1); round++) {
        changed = !round;
        for (uint32_t i = 0; i < count; i++)
            changed |= choose_file(s, uniform[i]);
    }
}
