/* One rebuild for the jobs that feed each other and the builder's folding: if-conversion, address
 * folding, load elimination, decided branches, counters and division lowering. Most small shaders
 * offer none, and are spared it. Needs:  no dead code, which would make branches look dear. Leaves:
 * dead code.
 */
#include "ir/passes/addresses.h"
#include "ir/passes/division.h"
#include "ir/passes/edit.h"
#include "ir/passes/flatten.h"
#include "ir/passes/known_conditions.h"
#include "ir/passes/known_memory.h"
#include "ir/passes/passes.h"
#include "ir/passes/uniform_atomics.h"

struct simplifier {
    struct ir_known_memory known;
    struct ir_anchors anchors;
};

static ir_value copy_simplified(struct ir_replay *replay, ir_value old)
{
    const struct ir_inst *original = ir_inst(replay->old, old);
    if (original->op == IR_select) {
        enum ir_verdict verdict = ir_condition_in(replay->old, original->block, original->args[0]);
        if (verdict != IR_IS_UNKNOWN)
            return ir_replay_value(replay, original->args[verdict == IR_IS_TRUE ? 1 : 2]);
    }
    if (!ir_has(original, IR_LOWERED | IR_READS | IR_WRITES))
        return ir_replay_copy(replay, old);
    struct ir_inst inst;
    ir_replay_operands(replay, original, &inst);
    if (ir_has(&inst, IR_LOWERED))
        return ir_expand_division(replay->builder, &inst);
    struct ir_access access = *ir_access(replay->old, original);
    struct simplifier *simplifier = replay->pass;
    ir_fold_address(replay, &simplifier->anchors, &inst, &access);
    if (inst.op == IR_atomic && ir_is_wave_count(replay->module, original)) {
        ir_known_memory_disturb(&simplifier->known, replay, &inst, &access);
        return ir_count_once(replay->builder, &inst, &access);
    }
    return ir_known_memory_emit(&simplifier->known, replay, &inst, &access);
}

/* A shader that looks for NaNs or infinities expects arithmetic to pass them on, whatever its
 * execution modes say. With callees, the test could be in another function. */
static bool may_test_for_specials(const struct ir_module *module)
{
    const struct ir_function *function = module->main;
    for (ir_value value = 1; value < function->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(function, value);
        if (ir_has(inst, IR_COMPARES) && ir_has(inst, IR_FLOAT) &&
            (inst->flags & IR_KEEP_SPECIALS || inst->op == IR_fordered ||
             inst->args[0] == inst->args[1]))
            return true;
    }
    return module->callees.count != 0;
}

static bool has_memory_work(const struct ir_function *function, const struct ir_survey *survey)
{
    bool knows_memory = false;
    for (uint32_t i = 0; i < survey->access_count; i++) {
        const struct ir_inst *inst = ir_inst(function, survey->accesses[i]);
        bool may_be_known =
            !ir_is_image_op(inst) && !(ir_access(function, inst)->flags & IR_INVARIANT);
        if (ir_may_fold_address(function, inst) || inst->op == IR_atomic ||
            (knows_memory && may_be_known && ir_has(inst, IR_READS)))
            return true;
        knows_memory |= may_be_known;
    }
    return false;
}

static enum ir_verdict branch_verdict(const struct ir_function *function, uint32_t block)
{
    ir_value condition = ir_block(function, block)->condition;
    return condition ? ir_condition_in(function, block, condition) : IR_IS_UNKNOWN;
}

/* Returns the next block to copy. */
static uint32_t leave(struct ir_replay *replay, uint32_t block)
{
    enum ir_verdict verdict = branch_verdict(replay->old, block);
    if (verdict == IR_IS_UNKNOWN)
        return ir_leave_flattened(replay, block);
    uint32_t target = ir_block(replay->old, block)->successors[verdict == IR_IS_FALSE];
    ir_replay_edge(replay, block, target);
    ir_replay_jump(replay, block, target);
    return block + 1;
}

/* A loop's phis may have turned out trivial only after their users were built. */
static bool has_work(struct ir_function *function)
{
    if (!function->is_folded)
        return true;
    ir_for_each_block (function, block) {
        if (ir_block(function, block)->latch || ir_will_flatten(function, block) ||
            branch_verdict(function, block) != IR_IS_UNKNOWN)
            return true;
    }
    const struct ir_survey *survey = ir_survey(function);
    return survey->properties & IR_LOWERED || has_memory_work(function, survey);
}

void ir_simplify(struct ir_module *module)
{
    if (!has_work(module->main))
        return;
    struct ir_replay replay;
    struct simplifier simplifier;
    simplifier.anchors.count = simplifier.anchors.block = 0;
    ir_replay_start(&replay, module, 0);
    if (!may_test_for_specials(module))
        ir_assume_finite(replay.builder);
    ir_known_memory_start(&simplifier.known, &replay);
    replay.pass = &simplifier;
    replay.copy = copy_simplified;
    for (uint32_t block = 1; block < replay.old->blocks.count;) {
        if (!ir_replay_enter(&replay, block)) {
            block = ir_replay_skip(&replay, block);
            continue;
        }
        ir_known_memory_enter(&simplifier.known, &replay, block);
        ir_replay_instructions(&replay, block);
        block = leave(&replay, block);
    }
    ir_replay_finish(&replay);
}
