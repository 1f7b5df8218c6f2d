/* Check the form that final_form.c describes. What holds for all IR, such as reachability, the
 * dominators and the shape of loops, is left to ir_verify(). */
#include "ir/passes/edit.h"
#include "ir/passes/passes.h"

static void require(const struct ir_function *function, bool holds, uint32_t block,
                    const char *rule)
{
    if (!holds)
        fail(function->context, FAILURE_INTERNAL, "not in final form: block %u: %s", block, rule);
}

/* By block: the first later block that it does not dominate. */
static const uint32_t *find_run_ends(const struct ir_function *function)
{
    uint32_t count = function->blocks.count;
    uint32_t *ends = ARENA_RAW(&function->context->scratch, uint32_t, count);
    for (uint32_t block = count - 1; block; block--) {
        ends[block] = block + 1;
        while (ends[block] < count && ir_dominates(function, block, ends[block]))
            ends[block] = ends[ends[block]];
    }
    return ends;
}

static void check_branch(const struct ir_function *function, uint32_t index,
                         const uint32_t *run_ends)
{
    const struct ir_block *block = ir_block(function, index);
    for (unsigned i = 0; i < 2; i++) {
        const struct ir_block *target = ir_block(function, block->successors[i]);
        require(function, target->predecessors.count == 1, index,
                "a branch target has another predecessor");
        require(function, !ir_has_phis(function, block->successors[i]), index,
                "a branch target has a phi");
        require(function, target->loop == block->loop, index, "a branch leaves its loop");
    }
    uint32_t near = min_u32(block->successors[0], block->successors[1]);
    uint32_t far = max_u32(block->successors[0], block->successors[1]);
    require(function, near == index + 1, index, "no branch target is the next block");
    require(function, run_ends[near] >= far, index,
            "the near target does not dominate all blocks before the far one");
}

static bool stays_unused(const struct ir_module *module, const struct ir_function *function,
                         const struct ir_inst *inst)
{
    return ir_has(inst, IR_READS | IR_WRITES) ? ir_has_effect(module, function, inst)
                                              : ir_has(inst, IR_ROOT);
}

static const bool *find_used_values(const struct ir_function *function)
{
    bool *used = ARENA_NEW(&function->context->scratch, bool, function->insts.count);
    ir_for_each_block (function, block) {
        used[ir_block(function, block)->condition] = true;
        ir_for_each_inst (function, block, value) {
            struct ir_operands operands = ir_operands_of(function, ir_inst(function, value));
            for (uint32_t i = 0; i < operands.count; i++)
                used[operands.items[i]] |= operands.items[i] != value;
        }
    }
    return used;
}

static void check_instructions(const struct ir_module *module, const struct ir_function *function,
                               uint32_t block, const bool *used)
{
    ir_for_each_inst (function, block, value) {
        const struct ir_inst *inst = ir_inst(function, value);
        require(function, !ir_has(inst, IR_LOWERED), block, "an operation is not lowered");
        require(function, used[value] || stays_unused(module, function, inst), block,
                "an instruction is dead");
        require(function,
                !ir_has(inst, IR_READS | IR_WRITES) ||
                    !(ir_access(function, inst)->flags & IR_NON_UNIFORM),
                block, "a descriptor may differ between lanes");
    }
}

static void check_function(const struct ir_module *module, const struct ir_function *function)
{
    const bool *used = find_used_values(function);
    const uint32_t *run_ends = find_run_ends(function);
    ir_for_each_block (function, index) {
        check_instructions(module, function, index, used);
        if (ir_block(function, index)->condition)
            check_branch(function, index, run_ends);
    }
}

void ir_verify_final_form(const struct ir_module *module)
{
    for (uint32_t i = 0; i < module->callees.count; i++)
        check_function(module, module->callees.items[i]);
    check_function(module, module->main);
}
