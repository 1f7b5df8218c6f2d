/* Renumbers the blocks of a function. Linear, however many edges meet at one block. */
#include "ir/passes/edit.h"

struct reordering {
    struct ir_function *function;
    uint32_t *numbers;         /* the new one of each old block */
    uint32_t (*edge_ranks)[2]; /* of each edge, among those to its target; NULL until needed */
    uint32_t *spare;           /* has room for any block's predecessors */
};

static void renumber_block(struct ir_block *block, const uint32_t *numbers)
{
    block->successors[0] = numbers[block->successors[0]];
    block->successors[1] = block->condition ? numbers[block->successors[1]] : 0;
    block->loop = numbers[block->loop];
    block->latch = numbers[block->latch];
    block->outer_loop = numbers[block->outer_loop];
    for (uint32_t i = 0; i < block->predecessors.count; i++)
        block->predecessors.items[i] = numbers[block->predecessors.items[i]];
}

static bool has_sorted_predecessors(const struct ir_block *block)
{
    for (uint32_t i = 1; i < block->predecessors.count; i++)
        if (block->predecessors.items[i - 1] > block->predecessors.items[i])
            return false;
    return true;
}

static void rank_edges(struct reordering *r)
{
    struct arena *scratch = &r->function->context->scratch;
    uint32_t count = r->function->blocks.count;
    r->edge_ranks = arena_take(scratch, count * sizeof *r->edge_ranks);
    uint32_t *edges_seen = r->spare = ARENA_NEW(scratch, uint32_t, count);
    ir_for_each_block (r->function, block)
        for (unsigned side = 0; side < 2; side++)
            r->edge_ranks[block][side] =
                edges_seen[ir_block(r->function, block)->successors[side]]++;
}

/* Sorts an array that has an item for each predecessor. It may be the predecessors themselves. */
static void sort_by_edge(const struct reordering *r, uint32_t index, uint32_t *items)
{
    const struct ir_block *block = ir_block(r->function, index);
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        uint32_t from = block->predecessors.items[i];
        bool side = ir_block(r->function, from)->successors[0] != index;
        r->spare[r->edge_ranks[from][side]] = items[i];
    }
    memcpy(items, r->spare, block->predecessors.count * sizeof *items);
}

static void sort_predecessors(struct reordering *r, uint32_t block)
{
    if (!r->edge_ranks)
        rank_edges(r);
    ir_for_each_phi (r->function, block, phi)
        sort_by_edge(r, block, ir_phi_args(r->function, ir_inst(r->function, phi)));
    sort_by_edge(r, block, ir_block(r->function, block)->predecessors.items);
}

void ir_reorder_blocks(struct ir_function *function, const uint32_t *order, uint32_t count)
{
    struct context *context = function->context;
    struct reordering r = {
        function, .numbers = ARENA_NEW(&context->scratch, uint32_t, function->blocks.count)};
    struct ir_block *blocks = ARENA_RAW(&context->shader, struct ir_block, count + 1);
    blocks[0] = (struct ir_block){0};
    for (uint32_t i = 0; i < count; i++) {
        blocks[i + 1] = *ir_block(function, order[i]);
        r.numbers[order[i]] = i + 1;
    }
    function->blocks.items = blocks;
    function->blocks.count = function->blocks.capacity = count + 1;
    ir_for_each_block (function, block) {
        renumber_block(&blocks[block], r.numbers);
        if (order[block - 1] == block)
            continue;
        ir_for_each_inst (function, block, value)
            ir_inst(function, value)->block = block;
    }
    ir_for_each_block (function, block)
        if (!has_sorted_predecessors(&blocks[block]))
            sort_predecessors(&r, block);
    ir_find_dominators(function);
}
