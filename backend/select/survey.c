/* What selection must know before it reaches a value: how often it is used, whether a use escapes
 * its loop, and which registers suit it. The last matters for a loop's uniform phis, which would
 * cross between the register files in every iteration if they sat in the wrong one. */
#include "backend/select/selector.h"

static void count_use(struct selector *s, ir_value value, uint32_t block)
{
    s->values[value].uses++;
    if (value && ir_escapes(s->ir, value, block))
        s->values[value].escapes = true;
}

static void count_uses(struct selector *s, const struct ir_inst *inst)
{
    const struct ir_block *block = ir_block(s->ir, inst->block);
    if (inst->op == IR_phi)
        for (uint32_t i = 0; i < block->predecessors.count; i++)
            count_use(s, ir_phi_args(s->ir, inst)[i], block->predecessors.items[i]);
    for (unsigned i = 0; i < ir_ops[inst->op].argument_count; i++)
        count_use(s, inst->args[i], inst->block);
}

static bool any_wants_vgprs(const struct selector *s, const ir_value *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (s->values[values[i]].wants_vgprs)
            return true;
    return false;
}

static bool has_scalar_form(const struct selector *s, const struct ir_inst *inst)
{
    if (works_on_pairs(inst))
        return false;
    return !involves_floats(inst) || inst->op == IR_fneg || inst->op == IR_fabs ||
           scalar_float_opcode(s, inst);
}

static bool wants_vgprs(const struct selector *s, const struct ir_inst *inst)
{
    if (inst->type == IR_BOOL)
        return false;
    if (inst->flags & IR_DIVERGENT)
        return true;
    if (ir_has(inst, IR_CONVERGENT))
        return false;
    if (inst->op == IR_image_load)
        return true;
    if (inst->op == IR_load)
        return !is_scalar_load(s, inst);
    if (inst->op == IR_phi)
        return any_wants_vgprs(s, ir_phi_args(s->ir, inst),
                               ir_block(s->ir, inst->block)->predecessors.count);
    return !has_scalar_form(s, inst) ||
           any_wants_vgprs(s, inst->args, ir_ops[inst->op].argument_count);
}

/* Returns whether a loop's phi changed its mind, which others may follow. */
static bool choose_files(struct selector *s)
{
    bool changed = false;
    ir_for_each_block (s->ir, block) {
        ir_for_each_inst (s->ir, block, value)
            s->values[value].wants_vgprs = wants_vgprs(s, ir_inst(s->ir, value));
        uint32_t header = ir_block(s->ir, block)->successors[0];
        if (!header || header > block)
            continue;
        ir_for_each_inst (s->ir, header, value) {
            const struct ir_inst *phi = ir_inst(s->ir, value);
            if (phi->op != IR_phi)
                break;
            changed |= s->values[value].wants_vgprs != wants_vgprs(s, phi);
        }
    }
    return changed;
}

void survey_values(struct selector *s)
{
    bool has_uniform_phi = false;
    ir_for_each_block (s->ir, block) {
        ir_for_each_inst (s->ir, block, value) {
            const struct ir_inst *inst = ir_inst(s->ir, value);
            count_uses(s, inst);
            has_uniform_phi |= inst->op == IR_phi && !(inst->flags & IR_DIVERGENT);
        }
        count_use(s, ir_block(s->ir, block)->condition, block);
    }
    while (has_uniform_phi && choose_files(s))
        continue;
}
