/* What selection must know before it reaches a value: how it is used, and whether a use escapes its
 * loop. The same walk lists the few instructions that later surveys care about. */
#include "backend/select/selector.h"

static inline struct value *count_use(struct selector *s, ir_value value, uint32_t block)
{
    struct value *used = &s->values[value];
    used->uses++;
    if (ir_escapes(s->ir, value, block))
        used->escapes = true;
    return used;
}

static inline void need(struct selector *s, ir_value value, uint32_t block)
{
    count_use(s, value, block)->is_needed = true;
}

/* Such a user absorbs changes of sign, and a sum absorbs a product too. */
static inline void count_float_use(struct selector *s, const struct ir_inst *user, ir_value value)
{
    const struct ir_inst *source = ir_inst(s->ir, value);
    bool fuses = user->op == IR_fadd && !(user->flags & IR_EXACT);
    count_use(s, value, user->block);
    for (; changes_sign(source) && source->block == user->block; source = ir_inst(s->ir, value)) {
        fuses &= source->op == IR_fneg;
        value = source->args[0];
    }
    if (!fuses || source->block != user->block)
        s->values[value].is_needed = true;
}

static void count_uses(struct selector *s, const struct ir_inst *inst)
{
    unsigned count = ir_ops[inst->op].argument_count;
    if (inst->op == IR_extract) {
        count_use(s, inst->args[0], inst->block)->extracted |= (uint16_t)(1U << inst->aux);
    } else if (changes_sign(inst) && ir_inst(s->ir, inst->args[0])->block == inst->block) {
        count_use(s, inst->args[0], inst->block);
    } else if (ir_has(inst, IR_FLOAT) && !ir_has(inst, IR_PACKED)) {
        for (unsigned i = 0; i < count; i++)
            count_float_use(s, inst, inst->args[i]);
    } else if (inst->op == IR_select && inst->type == IR_B32 && inst->flags & IR_DIVERGENT) {
        need(s, inst->args[0], inst->block);
        count_float_use(s, inst, inst->args[1]);
        count_float_use(s, inst, inst->args[2]);
    } else if (inst->op == IR_phi) {
        const struct ir_block *block = ir_block(s->ir, inst->block);
        for (uint32_t i = 0; i < block->predecessors.count; i++)
            need(s, ir_phi_args(s->ir, inst)[i], block->predecessors.items[i]);
    } else {
        for (unsigned i = 0; i < count; i++)
            need(s, inst->args[i], inst->block);
    }
}

static bool is_special(const struct ir_inst *inst)
{
    return ir_has(inst, IR_READS | IR_WRITES | IR_PER_LANE | IR_CONVERGENT | IR_ROOT) ||
           inst->op == IR_workgroup_id || inst->op == IR_draw_value;
}

void survey_values(struct selector *s)
{
    ir_value *uniform = ARENA_RAW(s->arena, ir_value, s->ir->insts.count);
    uint32_t uniform_count = 0;
    s->specials = ARENA_RAW(s->arena, ir_value, s->ir->insts.count);
    ir_for_each_block (s->ir, block) {
        ir_for_each_inst (s->ir, block, value) {
            const struct ir_inst *inst = ir_inst(s->ir, value);
            count_uses(s, inst);
            if (is_special(inst))
                s->specials[s->special_count++] = value;
            if (!(inst->flags & IR_DIVERGENT))
                uniform[uniform_count++] = value;
        }
        need(s, ir_block(s->ir, block)->condition, block);
    }
    choose_files(s, uniform, uniform_count);
}
