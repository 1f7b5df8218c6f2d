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

void ir_simplify(struct ir_module *module)
{
    struct ir_replay replay;
    struct ir_known_memory known;
    ir_replay_start(&replay, module, 0);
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
