/* What the branches that lead to a block say about a bool. A dominator whose one predecessor
 * branches gives a fact. Only the nearest few are asked. */
#include "ir/passes/known_conditions.h"

enum { MAX_DOMINATORS = 8, MAX_DEPTH = 2 };

static enum ir_verdict follows(const struct ir_function *function, ir_value fact, bool holds,
                               ir_value condition, unsigned depth)
{
    const struct ir_inst *inst = ir_inst(function, fact);
    if (fact == condition)
        return holds ? IR_IS_TRUE : IR_IS_FALSE;
    if (ir_are_opposite(inst, ir_inst(function, condition)))
        return holds ? IR_IS_FALSE : IR_IS_TRUE;
    if (depth && inst->op == IR_not)
        return follows(function, inst->args[0], !holds, condition, depth - 1);
    if (!depth || inst->op != (holds ? IR_and : IR_or))
        return IR_IS_UNKNOWN;
    enum ir_verdict first = follows(function, inst->args[0], holds, condition, depth - 1);
    return first != IR_IS_UNKNOWN ? first
                                  : follows(function, inst->args[1], holds, condition, depth - 1);
}

enum ir_verdict ir_condition_in(const struct ir_function *function, uint32_t block,
                                ir_value condition)
{
    enum ir_verdict verdict = IR_IS_UNKNOWN;
    for (unsigned i = 0; i < MAX_DOMINATORS && block > 1 && verdict == IR_IS_UNKNOWN; i++) {
        const struct ir_block *here = ir_block(function, block);
        const struct ir_block *above = ir_block(function, here->dominator);
        if (here->predecessors.count == 1 && above->condition)
            verdict = follows(function, above->condition, above->successors[0] == block, condition,
                              MAX_DEPTH);
        block = here->dominator;
    }
    return verdict;
}
