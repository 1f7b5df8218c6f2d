/* Tidy the control-flow graph.
 * Leaves: fewer empty blocks, no branch whose two ways lead straight to one block without phis,
 *         and no two neighbours that always run together.
 * Method: walk backward sending edges past empty blocks, then forward joining neighbours. No
 *         instruction changes its place in the order or its loop, so the same lanes run it. */
#include "ir/passes/edit.h"
#include "ir/passes/passes.h"

/* By block and side: the edge's place among its target's predecessors, which lose their order. */
typedef uint32_t edge_places[2];

static uint32_t *place_of(const struct ir_function *function, edge_places *places, uint32_t from,
                          uint32_t to)
{
    return &places[from][ir_block(function, from)->successors[0] != to];
}

static void set_predecessor(struct ir_function *function, edge_places *places, uint32_t to,
                            uint32_t place, uint32_t from)
{
    ir_block(function, to)->predecessors.items[place] = from;
    *place_of(function, places, from, to) = place;
}

static bool branches_to(const struct ir_block *block, uint32_t target)
{
    return block->condition && (block->successors[0] == target || block->successors[1] == target);
}

static bool can_bypass(const struct ir_function *function, uint32_t index)
{
    const struct ir_block *block = ir_block(function, index);
    uint32_t target = block->successors[0];
    if (block->first || block->condition || block->latch || ir_block(function, target)->latch)
        return false;
    if (!ir_has_phis(function, target))
        return true;
    /* Were this a meeting point, its lanes would meet at the phis instead, and make them look
     * divergent. Two edges from one block could not bring different values. */
    const struct ir_block *from = ir_block(function, block->predecessors.items[0]);
    return block->predecessors.count == 1 && from->loop == block->loop &&
           !branches_to(from, target);
}

/* Returns whether the block becomes a new predecessor of `to`. */
static bool redirect(struct ir_block *from, edge_places places, uint32_t bypassed, uint32_t to)
{
    if (!branches_to(from, to)) {
        from->successors[from->successors[0] != bypassed] = to;
        return true;
    }
    places[0] = places[from->successors[0] != to];
    from->condition = 0;
    from->successors[0] = to;
    from->successors[1] = 0;
    return false;
}

static void bypass(struct ir_function *function, edge_places *places, uint32_t index)
{
    const struct ir_block *block = ir_block(function, index);
    uint32_t to = block->successors[0];
    struct ir_block *target = ir_block(function, to);
    bool edge_is_free = true;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        uint32_t from = block->predecessors.items[i];
        if (!redirect(ir_block(function, from), places[from], index, to)) {
            function->is_swept = false; /* the condition may have had no other use */
            continue;
        }
        if (!edge_is_free)
            VECTOR_PUSH(&function->context->shader, target->predecessors, from);
        set_predecessor(function, places, to,
                        edge_is_free ? places[index][0] : target->predecessors.count - 1, from);
        edge_is_free = false;
    }
    if (edge_is_free)
        set_predecessor(function, places, to, places[index][0],
                        target->predecessors.items[--target->predecessors.count]);
}

static bool can_join(const struct ir_function *function, uint32_t first, uint32_t second)
{
    const struct ir_block *head = ir_block(function, first);
    const struct ir_block *tail = ir_block(function, second);
    return !head->condition && head->successors[0] == second && tail->predecessors.count == 1 &&
           head->loop == tail->loop && !ir_has_phis(function, second);
}

static void join(struct ir_function *function, edge_places *places, uint32_t first, uint32_t second)
{
    struct ir_block *head = ir_block(function, first);
    const struct ir_block *tail = ir_block(function, second);
    ir_for_each_inst (function, second, value)
        ir_inst(function, value)->block = first;
    if (tail->first) {
        *(head->first ? &ir_inst(function, head->last)->next : &head->first) = tail->first;
        head->last = tail->last;
    }
    head->condition = tail->condition;
    memcpy(head->successors, tail->successors, sizeof head->successors);
    for (unsigned i = 0; i < ir_successor_count(tail); i++) {
        struct ir_block *target = ir_block(function, tail->successors[i]);
        set_predecessor(function, places, tail->successors[i], places[second][i], first);
        if (target->latch == second)
            target->latch = first;
    }
}

void ir_tidy_blocks(struct ir_module *module)
{
    struct ir_function *function = module->main;
    uint32_t exit = function->blocks.count - 1;
    if (exit == 1)
        return;
    edge_places *places = ARENA_RAW(&module->context->scratch, edge_places, exit + 1);
    ir_for_each_block (function, index) {
        const struct ir_block *block = ir_block(function, index);
        for (uint32_t i = 0; i < block->predecessors.count; i++)
            *place_of(function, places, block->predecessors.items[i], index) = i;
    }
    bool *bypassed = ARENA_NEW(&module->context->scratch, bool, exit + 1);
    for (uint32_t block = exit - 1; block > 1; block--) {
        bypassed[block] = can_bypass(function, block);
        if (bypassed[block])
            bypass(function, places, block);
    }
    uint32_t *order = ARENA_RAW(&module->context->scratch, uint32_t, exit);
    uint32_t count = 0;
    order[count++] = 1;
    for (uint32_t block = 2; block <= exit; block++) {
        if (bypassed[block])
            continue;
        if (can_join(function, order[count - 1], block))
            join(function, places, order[count - 1], block);
        else
            order[count++] = block;
    }
    if (count < exit)
        ir_reorder_blocks(function, order, count);
}
