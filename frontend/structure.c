/* Refuses control flow that is not structured, for which SPIR-V does not say where lanes gather.
 * Needs:  the blocks in order.
 * Leaves: the depth of each block's nesting, and the function's greatest.
 * Method: a block belongs to the construct of the first edge that reaches it. Every later edge must
 *         come from that construct, or be one of the few exits that its own construct has. A
 *         switch's cases count as one construct, since falling through needs no more. */
#include "frontend/control.h"

/* Blocks are 0 where there is no such construct around. */
struct construct {
    uint32_t merge;
    uint32_t loop;         /* the innermost header */
    uint32_t switch_merge; /* of the innermost switch within that loop */
    uint32_t depth;
    bool is_continuing; /* within that loop's continue construct */
};

static const struct construct whole_function;

static struct construct *copy(struct reader *r, const struct construct *construct)
{
    return memcpy(ARENA_RAW(r->arena, struct construct, 1), construct, sizeof *construct);
}

/* Only the exits of its header's construct may lead to such a block. */
static void reserve(struct reader *r, uint32_t index, const struct construct *construct)
{
    struct block *block = &r->blocks[index];
    if (block->construct)
        spv_invalid(r, "control flow is not structured: %%%u is also reached from elsewhere",
                    block->id);
    block->construct = construct;
    block->is_reserved = true;
}

static const struct construct *open_construct(struct reader *r, uint32_t index, uint32_t terminator)
{
    const struct block *header = &r->blocks[index];
    const struct construct *outer = header->construct;
    r->position = header->merge_position;
    spv_require(r,
                terminator == SpvOpBranchConditional ||
                    terminator == (header->continue_target ? SpvOpBranch : SpvOpSwitch),
                "the merge instruction does not fit the branch that follows it");
    /* Older tools merge straight into a continue target, which is not ambiguous. */
    if (header->merge != r->blocks[outer->loop].continue_target)
        reserve(r, header->merge, outer);

    struct construct *inner = copy(r, outer);
    inner->merge = header->merge;
    inner->depth++;
    if (terminator == SpvOpSwitch)
        inner->switch_merge = header->merge;
    if (!header->continue_target)
        return inner;
    inner->loop = index;
    inner->switch_merge = 0;
    inner->is_continuing = header->continue_target == index;
    if (!inner->is_continuing) {
        struct construct *continuing = copy(r, inner);
        continuing->is_continuing = true;
        reserve(r, header->continue_target, continuing);
    }
    return inner;
}

/* Returns whether the edge is the first to reach its target. */
static bool follow(struct reader *r, const struct construct *construct, const struct edge *edge)
{
    struct block *target = &r->blocks[edge->target], *loop = &r->blocks[construct->loop];
    if (!target->construct) {
        target->construct = construct;
        return true;
    }
    if (target == loop) {
        spv_require(
            r, construct->is_continuing && (!loop->back_edge || loop->back_edge == edge->source),
            "control flow is not structured: a loop has one back edge, which follows its "
            "continue target");
        loop->back_edge = edge->source;
        return false;
    }
    bool is_exit = edge->target == construct->merge || edge->target == construct->switch_merge ||
                   edge->target == loop->merge || edge->target == loop->continue_target;
    if (!is_exit && (target->construct != construct || target->is_reserved))
        spv_invalid(r,
                    "control flow is not structured: the branch to %%%u enters or leaves a "
                    "construct in a way that it may not",
                    target->id);
    return false;
}

static void check_block(struct reader *r, uint32_t index)
{
    struct block *block = &r->blocks[index];
    uint32_t terminator = spv_opcode_of(&r->words[block->terminator]), new_targets = 0;
    block->depth = block->construct->depth;
    const struct construct *construct =
        block->merge ? open_construct(r, index, terminator) : block->construct;
    r->position = block->terminator;
    for (uint32_t i = 0; i < block->edge_count; i++)
        new_targets += follow(r, construct, &block->edges[i]);
    bool is_selection = block->merge && !block->continue_target;
    spv_require(r, is_selection || (new_targets < 2 && terminator != SpvOpSwitch),
                "control flow is not structured: the branch needs an OpSelectionMerge");
}

void spv_check_structure(struct reader *r, struct function *function)
{
    r->blocks[function->first_block].construct = &whole_function;
    for (uint32_t rank = 0; rank < function->order_count; rank++) {
        check_block(r, function->order[rank]);
        spv_reach_depth(r, function, r->blocks[function->order[rank]].depth);
    }
}
