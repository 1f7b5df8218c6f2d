/* Puts a function's blocks in structured order.
 * Needs:  the blocks as surveyed.
 * Leaves: an order in which each loop is contiguous, is entered only at its header and holds the
 *         blocks that break out of it, and every other edge goes forward; and the dominator tree.
 * Method: reverse postorder of a search that visits a header's merge block first and its continue
 *         target second, so that they come last. Merge instructions only guide the order; what the
 *         IR needs of it is then checked on the real edges. */
#include "frontend/control.h"

uint32_t spv_block_of_label(const struct reader *r, const struct function *function, uint32_t id)
{
    const struct id *label = spv_id(r, id);
    /* The first block is left out: nothing may branch to it. */
    if (label->kind != ID_LABEL ||
        label->block - function->first_block - 1 >= function->block_count - 1)
        spv_invalid(r, "%%%u is not a block that this one can lead to", id);
    return label->block;
}

uint32_t spv_literal_words(const struct reader *r)
{
    const struct type *type = spv_id(r, r->operands[0])->type;
    spv_require(r, type && type->base == BASE_INT, "the selector is not an integer");
    uint32_t words = type->scalar == IR_B64 ? 2 : 1;
    spv_require(r, (r->operand_count - 2) % (words + 1) == 0, "an operand is missing");
    return words;
}

static void find_successors(struct reader *r, const struct function *function, struct block *block)
{
    spv_decode(r, block->terminator);
    uint32_t first = r->opcode != SpvOpBranch, step = 1, count = 0;
    if (r->opcode == SpvOpBranch || r->opcode == SpvOpBranchConditional) {
        count = 1 + first;
    } else if (r->opcode == SpvOpSwitch) {
        step += spv_literal_words(r);
        count = 1 + (r->operand_count - 2) / step;
    }
    block->successor_count = count;
    block->successors = ARENA_RAW(r->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        block->successors[i] = spv_block_of_label(r, function, r->operands[first + i * step]);
}

struct visit {
    uint32_t block, step;
};

/* The block to search at this step, or 0. Successors go last to first, to come out in order. */
static uint32_t child(struct reader *r, const struct function *function, const struct block *block,
                      uint32_t step)
{
    if (step >= 2)
        return block->successors[block->successor_count - 1 - (step - 2)];
    uint32_t id = step ? block->continue_id : block->merge_id;
    r->position = block->terminator;
    return id ? spv_block_of_label(r, function, id) : 0;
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
        if (visit->step == 0)
            find_successors(r, function, block);
        else if (visit->step == 1) /* all that is placed from now on precedes the merge block */
            block->last_rank = free_ranks - 1;
        if (visit->step == 2 + block->successor_count) {
            order[--free_ranks] = visit->block;
            depth--;
            continue;
        }
        uint32_t next = child(r, function, block, visit->step++);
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
        if (block->continue_id)
            loop = function->order[rank];
    }
}

static bool loop_holds(const struct block *header, const struct block *block)
{
    return header->continue_id && header->rank <= block->rank && block->rank <= header->last_rank;
}

static uint32_t common_dominator(const struct block *blocks, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (blocks[a].rank > blocks[b].rank)
            a = blocks[a].dominator;
        else
            b = blocks[b].dominator;
    }
    return a;
}

static void follow_edge(struct reader *r, uint32_t from, uint32_t to)
{
    struct block *source = &r->blocks[from], *target = &r->blocks[to];
    r->position = source->terminator;
    if (target->rank <= source->rank) {
        spv_require(r, loop_holds(target, source), "a back edge does not go to its loop's header");
        return;
    }
    spv_require(r, !target->loop || loop_holds(&r->blocks[target->loop], source),
                "a branch enters a loop other than at its header");
    target->dominator =
        target->dominator ? common_dominator(r->blocks, target->dominator, from) : from;
}

/* One pass finds the dominators, since back edges go to blocks that dominate them. */
static void find_dominators(struct reader *r, struct function *function)
{
    for (uint32_t rank = 0; rank < function->order_count; rank++) {
        struct block *block = &r->blocks[function->order[rank]];
        if (rank && !block->dominator)
            continue;
        block->tree_size = 1;
        function->exit_count += !block->successor_count;
        for (uint32_t i = 0; i < block->successor_count; i++)
            follow_edge(r, function->order[rank], block->successors[i]);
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
    search(r, function);
    nest_loops(r, function);
    find_dominators(r, function);
    number_dominator_tree(r, function);
}
