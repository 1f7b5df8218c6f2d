/* Give the function the form that the back end relies on.
 * Needs:  no LOWERED operation and no IR_NON_UNIFORM; loops as the builder makes them.
 * Leaves: - No dead instruction, and no unreachable block but perhaps the exit.
 *         - Each target of a conditional branch has no other predecessor and no phi, and lies in
 *           the branch's innermost loop. One, T, is the next block. The other, F, is the first
 *           block after the run of blocks that T dominates.
 *         - A header's predecessors are the block before it and then the latch; both end in jumps.
 * Method: put empty blocks on the edges that break a rule. An if without else gets an empty F after
 *         its blocks. Where the run reaches past the latch, an empty T leads to the far target. */
#include "ir/passes/edit.h"
#include "ir/passes/passes.h"

/* A long chain of early exits would nest as deep as it is long if each got an empty F, and every
 * level would keep a mask of lanes. */
enum { MAX_NESTED_EXITS = 16 };

struct layout {
    struct ir_function *function;
    uint32_t block_count;   /* before any were added */
    uint32_t *run_ends;     /* by block: the first later block that it does not dominate */
    uint32_t *first_before; /* by block: the list of edge blocks that go just before it */
    uint32_t *next_edge;    /* by edge block */
};

static void find_run_ends(struct layout *layout)
{
    for (uint32_t block = layout->block_count - 1; block; block--) {
        uint32_t end = block + 1;
        while (end < layout->block_count && ir_block(layout->function, end)->dominator >= block)
            end = layout->run_ends[end];
        layout->run_ends[block] = end;
    }
}

/* Of several edge blocks at one place, the last one made comes first. Branches are visited in
 * order, so an inner if ends before the one around it. */
static void split_edge(struct layout *layout, uint32_t from, uint32_t to, uint32_t before)
{
    struct ir_function *function = layout->function;
    struct arena *arena = &function->context->shader;
    uint32_t *predecessor = ARENA_RAW(arena, uint32_t, 1);
    *predecessor = from;
    struct ir_block edge = {
        .successors = {to},
        .predecessors = {predecessor, 1, 1},
        .loop = ir_block(function, from)->loop,
    };
    uint32_t index = function->blocks.count;
    VECTOR_PUSH(arena, function->blocks, edge);

    uint32_t *successors = ir_block(function, from)->successors;
    successors[successors[0] != to] = index;
    layout->next_edge[index] = layout->first_before[before];
    layout->first_before[before] = index;
}

static bool is_own_target(const struct ir_function *function, uint32_t from, uint32_t to)
{
    const struct ir_block *target = ir_block(function, to);
    return target->predecessors.count == 1 && !ir_has_phis(function, to) &&
           target->loop == ir_block(function, from)->loop;
}

static void shape_branch(struct layout *layout, uint32_t block)
{
    const struct ir_function *function = layout->function;
    const struct ir_block *branch = ir_block(function, block);
    uint32_t near = min_u32(branch->successors[0], branch->successors[1]);
    uint32_t far = max_u32(branch->successors[0], branch->successors[1]);
    uint32_t last =
        branch->loop ? ir_block(function, branch->loop)->latch : layout->block_count - 1;
    uint32_t end = layout->run_ends[near];

    if (near != block + 1 || !is_own_target(function, block, near)) {
        split_edge(layout, block, near, block + 1);
        split_edge(layout, block, far, block + 1);
    } else if (end > last || ir_block(function, far)->predecessors.count > MAX_NESTED_EXITS) {
        split_edge(layout, block, far, block + 1);
    } else if (far != end || !is_own_target(function, block, far)) {
        split_edge(layout, block, far, end);
    }
}

/* Until now, a split edge's target has named the branch, and not the new block. */
static void name_edge_blocks(const struct layout *layout, uint32_t index)
{
    const struct ir_function *function = layout->function;
    const struct ir_block *block = ir_block(function, index);
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const struct ir_block *from = ir_block(function, block->predecessors.items[i]);
        for (unsigned side = 0; from->condition && side < 2; side++) {
            uint32_t edge = from->successors[side];
            if (edge >= layout->block_count && ir_block(function, edge)->successors[0] == index)
                block->predecessors.items[i] = edge;
        }
    }
}

static void place_edge_blocks(const struct layout *layout)
{
    struct ir_function *function = layout->function;
    uint32_t *order = ARENA_RAW(&function->context->scratch, uint32_t, function->blocks.count);
    uint32_t count = 0;
    for (uint32_t block = 1; block < layout->block_count; block++) {
        for (uint32_t edge = layout->first_before[block]; edge; edge = layout->next_edge[edge])
            order[count++] = edge;
        order[count++] = block;
        name_edge_blocks(layout, block);
    }
    ir_reorder_blocks(function, order, count);
}

void ir_finalize(struct ir_module *module)
{
    ir_remove_dead_code(module);
    struct arena *scratch = &module->context->scratch;
    uint32_t count = module->main->blocks.count;
    if (count == 2)
        return;
    struct layout layout = {
        .function = module->main,
        .block_count = count,
        .run_ends = ARENA_RAW(scratch, uint32_t, count),
        .first_before = ARENA_NEW(scratch, uint32_t, count),
        .next_edge = ARENA_RAW(scratch, uint32_t, 3 * (size_t)count),
    };
    find_run_ends(&layout);
    for (uint32_t block = 1; block < count; block++) {
        if (ir_block(module->main, block)->condition)
            shape_branch(&layout, block);
    }
    if (module->main->blocks.count > count)
        place_edge_blocks(&layout);
}
