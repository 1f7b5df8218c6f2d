/* Compute once what several ways of a branch compute alike.
 * Needs:  no dead code.
 * Leaves: before the branch, a value that one of its two targets computes and that comes again soon
 *         in a block which the target does not dominate. A wave often runs both ways, and what is
 *         left under the branch may be cheap enough to flatten.
 * Method: number the values of the branches' targets in a small table, and look up later ones. */
#include "ir/passes/edit.h"
#include "ir/passes/passes.h"

/* A shared value holds a register from the branch to its last use. */
enum { SLOTS = 64, MAX_DISTANCE = 96 };

struct candidate {
    ir_value value;
    uint32_t place;
};

struct sharer {
    struct ir_function *function;
    ir_value *replacements;
    uint32_t place; /* how many instructions have been passed */
    struct candidate candidates[SLOTS];
};

static ir_value current(const struct sharer *sharer, ir_value value)
{
    return sharer->replacements && sharer->replacements[value] ? sharer->replacements[value]
                                                               : value;
}

static bool are_equal(const struct sharer *sharer, const struct ir_inst *a, const struct ir_inst *b)
{
    for (unsigned i = 0; i < 4; i++) {
        if (current(sharer, a->args[i]) != current(sharer, b->args[i]))
            return false;
    }
    return a->op == b->op && a->type == b->type && a->flags == b->flags && a->aux == b->aux &&
           a->components == b->components;
}

static bool is_branch_target(const struct ir_function *function, uint32_t index)
{
    const struct ir_block *block = ir_block(function, index);
    return block->predecessors.count == 1 && ir_block(function, block->dominator)->condition;
}

/* Only relabels the first; ir_move_relabelled() relinks. Their common operands dominate both
 * blocks. */
static bool share(struct sharer *sharer, ir_value first, ir_value second)
{
    struct ir_function *function = sharer->function;
    uint32_t home = ir_inst(function, first)->block, block = ir_inst(function, second)->block;
    uint32_t target = ir_shared_dominator(function, home, block);
    uint32_t loop = ir_block(function, target)->loop;
    if ((target != home && target != ir_block(function, home)->dominator) ||
        loop != ir_block(function, home)->loop || loop != ir_block(function, block)->loop)
        return false;
    if (!sharer->replacements)
        sharer->replacements =
            ARENA_NEW(&function->context->scratch, ir_value, function->insts.count);
    sharer->replacements[second] = first;
    ir_inst(function, first)->block = target;
    return true;
}

static void visit_block(struct sharer *sharer, uint32_t block)
{
    const struct ir_function *function = sharer->function;
    bool offers = is_branch_target(function, block);
    ir_for_each_inst (function, block, value) {
        const struct ir_inst *inst = ir_inst(function, value);
        sharer->place++;
        if (!ir_has(inst, IR_PURE) || !ir_can_speculate(function, inst))
            continue;
        uint32_t hash = inst->op + inst->aux * 7 + current(sharer, inst->args[0]) * 3 +
                        current(sharer, inst->args[1]) * 5;
        struct candidate *candidate = &sharer->candidates[hash % SLOTS];
        const struct ir_inst *earlier = ir_inst(function, candidate->value);
        if (earlier->op == inst->op && sharer->place - candidate->place <= MAX_DISTANCE &&
            are_equal(sharer, earlier, inst) && share(sharer, candidate->value, value))
            continue;
        if (offers)
            *candidate = (struct candidate){value, sharer->place};
    }
}

void ir_share_values(struct ir_module *module)
{
    struct ir_function *function = module->main;
    if (function->blocks.count <= 4)
        return;
    struct sharer sharer = {.function = function};
    for (uint32_t block = 2; block < function->blocks.count; block++)
        visit_block(&sharer, block);
    if (!sharer.replacements)
        return;
    ir_for_each_block (function, block)
        ir_move_relabelled(function, block);
    ir_replace_values(function, sharer.replacements);
}
