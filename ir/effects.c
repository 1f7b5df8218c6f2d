/* Derives a function's effects from its instructions and the effects of its callees. */
#include "ir/ir.h"

static void add_footprint(struct ir_footprint *to, struct ir_footprint more)
{
    to->spaces |= more.spaces;
    to->objects |= more.objects;
}

static void add_call(struct ir_effects *effects, const struct ir_effects *callee)
{
    add_footprint(&effects->reads, callee->reads);
    add_footprint(&effects->writes, callee->writes);
    effects->synchronizes |= callee->synchronizes;
    effects->sees_others |= callee->sees_others;
    effects->may_fault |= callee->may_fault;
}

static void add_access(const struct ir_module *module, struct ir_function *function,
                       const struct ir_inst *inst)
{
    const struct ir_access *access = ir_access(function, inst);
    struct ir_effects *effects = &function->effects;
    effects->synchronizes |= access->space == IR_SPACE_NONE || !ir_is_plain(access);
    if (access->space == IR_SPACE_NONE)
        return;
    effects->may_fault |= !(access->flags & IR_DEREFERENCEABLE);
    struct ir_object object = {0};
    if (access->object && access->object < module->objects.count)
        object = module->objects.items[access->object];
    if (access->flags & IR_INVARIANT || (object.frame && object.frame == function->frame))
        return;
    struct ir_footprint touched = {(uint8_t)(1U << access->space),
                                   ir_object_bit(access->object) | object.may_alias};
    if (ir_has(inst, IR_WRITES))
        add_footprint(&effects->writes, touched);
    if (ir_has(inst, IR_READS)) {
        add_footprint(&effects->reads, touched);
        effects->sees_others |= ir_wants_fresh_look(access);
    }
}

void ir_derive_effects(const struct ir_module *module, struct ir_function *function)
{
    struct ir_effects *effects = &function->effects;
    *effects = (struct ir_effects){0};
    ir_for_each_block (function, block) {
        effects->may_fault |= ir_block(function, block)->latch != 0;
        ir_for_each_inst (function, block, value) {
            const struct ir_inst *inst = ir_inst(function, value);
            /* The mask of an inverse_ballot is uniform only among the lanes that come to it. */
            effects->convergent |=
                ir_is_convergent(module, function, inst) || inst->op == IR_inverse_ballot;
            effects->synchronizes |= inst->op == IR_clock;
            if (inst->op == IR_call)
                add_call(effects, ir_call_effects(module, function, inst));
            else if (ir_has(inst, IR_READS | IR_WRITES))
                add_access(module, function, inst);
        }
    }
}
