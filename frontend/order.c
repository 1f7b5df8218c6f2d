/* Puts a function's blocks in structured order.
 * Needs:  the edges.
 * Leaves: an order in which each loop is contiguous, is entered only at its header and holds the
 *         blocks that break out of it, and every other edge goes forward; and the dominator tree.
 * Method: reverse postorder of a search that visits a header's merge block first and its continue
 *         target second, so that they come last. Merge instructions only guide the order; what the
 *         IR needs of it is then checked on the real edges. */
#include "frontend/control.h"

struct visit {
    uint32_t block, step;
};

/* The block to search at this step, or 0. Successors go last to first, to come out in order; but a
 * switch's default comes out last, where it needs no test. */
static uint32_t child(const struct block *block, uint32_t step)
{
    uint32_t count = block->edge_count;
    if (step >= 2)
        return block->edges[count > 2 ? (count + 2 - step) % count : count + 1 - step].target;
    return step ? block->continue_target : block->merge;
}

/* Fills the order from its end. Ranks count from the start of that room, until they are shifted. */
static void search(struct reader *r, struct function *function)
{
    struct visit *stack = ARENA_RAW(r->arena, struct visit, function->block_count);
    uint32_t *order = ARENA_RAW(r->arena, uint32_t, function->block_count);
    uint32_t depth = 0, free_ranks = function->block_count;
    stack[depth++] = (struct visit){function->first_block, 0};
    while (depth) {
        struct visit *visit = &stack[depth - 1];
        struct block *block = &r->blocks[visit->block];
        if (visit->step == 0 && !block->merge)
            visit->step = 2;
        else if (visit->step == 1) /* all that is placed from now on precedes the merge block */
            block->last_rank = free_ranks - 1;
        if (visit->step == 2 + block->edge_count) {
            order[--free_ranks] = visit->block;
            depth--;
            continue;
        }
        uint32_t next = child(block, visit->step++);
        if (next && !r->blocks[next].visited) {
            r->blocks[next].visited = true;
            stack[depth++] = (struct visit){next, 0};
        }
    }
    function->order = order + free_ranks;
    function->order_count = function->block_count - free_ranks;
    for (uint32_t rank = 0; rank < function->order_count; rank++) {
        r->blocks[function->order[rank]].rank = rank;
        r->blocks[function->order[rank]].last_rank -= free_ranks;
    }
}

static void nest_loops(struct reader *r, const struct function *function)
{
    uint32_t loop = 0;
    for (uint32_t rank = 0; rank < function->order_count; rank++) {
        while (loop && r->blocks[loop].last_rank < rank)
            loop = r->blocks[loop].loop;
        struct block *block = &r->blocks[function->order[rank]];
        block->loop = loop;
        if (block->continue_target)
            loop = function->order[rank];
    }
}

static bool loop_holds(const struct block *header, const struct block *block)
{
    return header->continue_target && header->rank <= block->rank &&
           block->rank <= header->last_rank;
}

/* Of `a`, which dominates the sources so far of the edges into `target`, and another source. A
 * block that an earlier climb has passed is below `a`, so a long chain of breaks is climbed only
 * once. */
static uint32_t common_dominator(struct block *blocks, uint32_t a, uint32_t b, uint32_t target)
{
    while (a != b && blocks[b].climbed_for != target) {
        uint32_t *lower = blocks[a].rank > blocks[b].rank ? &a : &b;
        blocks[*lower].climbed_for = target;
        *lower = blocks[*lower].dominator;
    }
    return a;
}

static void check_edge(struct reader *r, const struct block *source, const struct block *target)
{
    r->position = source->terminator;
    if (target->rank <= source->rank)
        spv_require(r, loop_holds(target, source), "a back edge does not go to its loop's header");
    else
        spv_require(r, !target->loop || loop_holds(&r->blocks[target->loop], source),
                    "a branch enters a loop other than at its header");
}

/* One pass finds the dominators, since back edges go to blocks that dominate them. A block is known
 * to be reachable by its tree_size, which a back edge's source does not have yet. */
static void find_dominators(struct reader *r, struct function *function)
{
    for (uint32_t rank = 0; rank < function->order_count; rank++) {
        uint32_t index = function->order[rank], dominator = 0;
        struct block *block = &r->blocks[index];
        for (const struct edge *edge = block->incoming; edge; edge = edge->next)
            if (r->blocks[edge->source].tree_size)
                dominator = dominator ? common_dominator(r->blocks, dominator, edge->source, index)
                                      : edge->source;
        for (uint32_t i = 0; i < block->edge_count; i++)
            check_edge(r, block, &r->blocks[block->edges[i].target]);
        if (rank && !dominator)
            continue;
        block->dominator = dominator;
        block->tree_size = 1;
        function->exit_count += !block->edge_count;
    }
}

/* Spans are unique across functions, so no id can be used in another. */
static void number_dominator_tree(struct reader *r, const struct function *function)
{
    /* First a block's place within its dominator's span, then its place in all. */
    for (uint32_t rank = function->order_count - 1; rank; rank--) {
        struct block *block = &r->blocks[function->order[rank]];
        if (block->dominator) {
            block->tree_first = r->blocks[block->dominator].tree_size;
            r->blocks[block->dominator].tree_size += block->tree_size;
        }
    }
    struct block *entry = &r->blocks[function->first_block];
    entry->tree_first = r->dominance_clock;
    r->dominance_clock += entry->tree_size;
    for (uint32_t rank = 1; rank < function->order_count; rank++) {
        struct block *block = &r->blocks[function->order[rank]];
        block->tree_first += r->blocks[block->dominator].tree_first;
    }
}

void spv_order_blocks(struct reader *r, struct function *function)
{
    if (function->block_count == 1) { /* as most are; it can have no edge */
        function->order = &function->first_block;
        function->order_count = function->exit_count = 1;
        r->blocks[function->first_block].tree_first = r->dominance_clock++;
        r->blocks[function->first_block].tree_size = 1;
        return;
    }
    search(r, function);
    nest_loops(r, function);
    find_dominators(r, function);
    number_dominator_tree(r, function);
}
