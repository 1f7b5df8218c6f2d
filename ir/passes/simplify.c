/* The one rebuild that every optimized function gets. It does the jobs that feed each other and the
 * builder's folding: if-conversion, address folding, load elimination and division lowering.
 * Needs:  no dead code, which would make branches look dear.
 * Leaves: dead code. */
#include "ir/passes/addresses.h"
#include "ir/passes/division.h"
#include "ir/passes/flatten.h"
#include "ir/passes/known_memory.h"
#include "ir/passes/passes.h"

static ir_value copy_simplified(struct ir_replay *replay, ir_value old)
{
    const struct ir_inst *original = ir_inst(replay->old, old);
    if (!ir_has(original, IR_LOWERED | IR_READS | IR_WRITES))
        return ir_replay_copy(replay, old);
    struct ir_inst inst;
    ir_replay_operands(replay, original, &inst);
    if (ir_has(&inst, IR_LOWERED))
        return ir_expand_division(replay->builder, &inst);
    struct ir_access access = *ir_access(replay->old, original);
    ir_fold_address(replay->module, replay->builder, &inst, &access);
    return ir_known_memory_emit(replay->pass, replay, &inst, &access);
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

void ir_simplify(struct ir_module *module)
{
    struct ir_replay replay;
    struct ir_known_memory known;
    ir_replay_start(&replay, module, 0);
    if (!may_test_for_specials(module))
        ir_assume_finite(replay.builder);
    ir_known_memory_start(&known, &replay);
    replay.pass = &known;
    replay.copy = copy_simplified;
    for (uint32_t block = 1; block < replay.old->blocks.count;) {
        if (!ir_replay_enter(&replay, block)) {
            block = ir_replay_skip(&replay, block);
            continue;
        }
        ir_known_memory_enter(&known, &replay, block);
        ir_replay_instructions(&replay, block);
        block = ir_leave_flattened(&replay, block);
    }
    ir_replay_finish(&replay);
}
