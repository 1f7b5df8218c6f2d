/* Checks the edges, the order of blocks, the shape of loops and the dominators. */
#include "ir/verify/verifier.h"

static void check_successors(const struct ir_verifier *verifier, const struct ir_block *block)
{
    const struct ir_function *function = verifier->function;
    const uint32_t *successors = block->successors;
    ir_require(verifier, !successors[0] == (verifier->block == function->blocks.count - 1),
               "the last block is the only one without a successor");
    ir_require(verifier,
               block->condition ? successors[0] && successors[1] && successors[0] != successors[1]
                                : !successors[1],
               "a branch has two different successors, and a jump one");
    for (unsigned side = 0; side < 2 && successors[side]; side++) {
        ir_require(verifier, successors[side] < function->blocks.count, "a successor exists");
        ir_require(verifier,
                   successors[side] > verifier->block ||
                       ir_block(function, successors[side])->latch == verifier->block,
                   "only a latch goes back");
    }
}

static void check_predecessors(const struct ir_verifier *verifier, const struct ir_block *block,
                               uint32_t edge_count)
{
    const struct ir_function *function = verifier->function;
    uint32_t index = verifier->block, previous = 0;
    ir_require(verifier, block->predecessors.count == edge_count, "predecessors match the edges");
    ir_require(verifier, index == 1 ? !edge_count : edge_count || !block->successors[0],
               "no edge reaches the entry, and one reaches every other block but the exit");
    for (uint32_t i = 0; i < edge_count; i++) {
        uint32_t predecessor = block->predecessors.items[i];
        ir_require(verifier, previous < predecessor && predecessor < function->blocks.count,
                   "predecessors are in block order");
        const uint32_t *successors = ir_block(function, predecessor)->successors;
        ir_require(verifier, successors[0] == index || successors[1] == index,
                   "predecessors match the edges");
        previous = predecessor;
    }
}

static void check_header(const struct ir_verifier *verifier, const struct ir_block *header,
                         uint32_t outer_loop)
{
    const struct ir_function *function = verifier->function;
    const uint32_t *predecessors = header->predecessors.items;
    ir_require(verifier,
               header->predecessors.count == 2 && predecessors[0] == verifier->block - 1 &&
                   predecessors[1] == header->latch,
               "a header's predecessors are the block before it and its latch");
    ir_require(verifier,
               !ir_block(function, predecessors[0])->condition &&
                   !ir_block(function, predecessors[1])->condition,
               "only plain jumps reach a header");
    ir_require(verifier, !outer_loop || header->latch < ir_block(function, outer_loop)->latch,
               "loops nest");
}

/* Returns the block's loop, given that of the block before. */
static uint32_t check_loop(const struct ir_verifier *verifier, const struct ir_block *block,
                           uint32_t loop)
{
    const struct ir_function *function = verifier->function;
    if (loop && ir_block(function, loop)->latch < verifier->block)
        loop = ir_block(function, loop)->outer_loop;
    ir_require(verifier,
               !loop || (block->predecessors.count && block->predecessors.items[0] >= loop),
               "a loop is entered only at its header");
    ir_require(verifier, block->outer_loop == (block->latch ? loop : 0),
               "a header names the loop around it");
    if (block->latch) {
        check_header(verifier, block, loop);
        loop = verifier->block;
    }
    ir_require(verifier, block->loop == loop, "a block names its innermost loop");
    return loop;
}

void ir_verify_control_flow(struct ir_verifier *verifier)
{
    const struct ir_function *function = verifier->function;
    ir_require(verifier, function->blocks.count > 1, "a function has a block");
    uint32_t *edge_counts =
        ARENA_NEW(&function->context->scratch, uint32_t, function->blocks.count);
    ir_for_each_block (function, index) {
        const struct ir_block *block = ir_block(function, index);
        verifier->block = index;
        check_successors(verifier, block);
        edge_counts[block->successors[0]]++;
        edge_counts[block->successors[1]]++;
    }
    uint32_t loop = 0;
    ir_for_each_block (function, index) {
        const struct ir_block *block = ir_block(function, index);
        verifier->block = index;
        check_predecessors(verifier, block, edge_counts[index]);
        loop = check_loop(verifier, block, loop);
        ir_require(verifier, block->dominator == ir_find_dominator(function, index),
                   "a block names its immediate dominator");
    }
}
