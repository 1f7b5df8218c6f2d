/* Finds a function's edges, and the value that each gives each phi of its target.
 * Needs:  the blocks as surveyed.
 * Leaves: each block's edges in and out; every phi has exactly one value for each predecessor.
 * Method: a row of values for each predecessor, so a switch's phi is not searched for each case. */
#include "frontend/control.h"

enum { FIRST_PAIR_WORD = 3 };

static uint32_t block_of_label(const struct reader *r, const struct function *function, uint32_t id)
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
    spv_require(r, type && type->kind == TYPE_SCALAR && type->base == BASE_INT,
                "the selector is not an integer");
    uint32_t words = type->scalar == IR_B64 ? 2 : 1;
    spv_require(r, (r->operand_count - 2) % (words + 1) == 0, "an operand is missing");
    return words;
}

static void find_merge(struct reader *r, const struct function *function, struct block *block)
{
    const uint32_t *words = &r->words[r->position = block->merge_position];
    block->merge = block_of_label(r, function, words[1]);
    if (spv_opcode_of(words) == SpvOpLoopMerge)
        block->continue_target = block_of_label(r, function, words[2]);
}

static void find_successors(struct reader *r, const struct function *function, uint32_t index)
{
    struct block *block = &r->blocks[index];
    const uint32_t *words = &r->words[r->position = block->terminator];
    uint32_t first = 2, step = 1, count = 2;
    if (spv_opcode_of(words) == SpvOpBranch) {
        first = count = 1;
    } else if (spv_opcode_of(words) == SpvOpSwitch) {
        spv_decode(r, block->terminator);
        step += spv_literal_words(r);
        count = 1 + (r->operand_count - 2) / step;
    } else if (spv_opcode_of(words) != SpvOpBranchConditional) {
        return;
    }
    block->edge_count = count;
    block->edges = ARENA_RAW(r->arena, struct edge, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t target = block_of_label(r, function, words[first + i * step]);
        block->edges[i] = (struct edge){index, target, .next = r->blocks[target].incoming};
        r->blocks[target].incoming = &block->edges[i];
    }
}

/* The edges from one block stand together in the list. */
static bool is_last_of_source(const struct edge *edge)
{
    return !edge->next || edge->next->source != edge->source;
}

static void check_phi_lengths(struct reader *r, const struct block *block)
{
    uint32_t predecessors = 0;
    for (const struct edge *edge = block->incoming; edge; edge = edge->next)
        predecessors += is_last_of_source(edge);
    for (uint32_t i = 0; i < block->phis.count; i++) {
        r->position = block->phis.items[i];
        spv_require(r, predecessors, "the block has no predecessor");
        if (spv_length_of(&r->words[r->position]) != FIRST_PAIR_WORD + 2 * predecessors)
            spv_invalid(r, "the phi must have a value for each of %u predecessors", predecessors);
    }
}

static void sort_phi_values(struct reader *r, uint32_t index)
{
    const struct block *block = &r->blocks[index];
    for (struct edge *edge = block->incoming; edge; edge = edge->next) {
        struct block *source = &r->blocks[edge->source];
        bool is_new = !source->marked_edge || source->marked_edge->target != index;
        edge->phi_values = is_new ? ARENA_NEW(r->arena, uint32_t, block->phis.count)
                                  : source->marked_edge->phi_values;
        source->marked_edge = edge;
    }
    for (uint32_t i = 0; i < block->phis.count; i++) {
        const uint32_t *words = &r->words[r->position = block->phis.items[i]];
        for (uint32_t at = FIRST_PAIR_WORD; at < spv_length_of(words); at += 2) {
            const struct id *parent = spv_id(r, words[at + 1]);
            const struct edge *edge = r->blocks[parent->block].marked_edge;
            if (parent->kind != ID_LABEL || !edge || edge->target != index || edge->phi_values[i])
                spv_invalid(r, "%%%u is not a predecessor, or is named twice", words[at + 1]);
            spv_id(r, edge->phi_values[i] = words[at]);
        }
    }
}

void spv_find_edges(struct reader *r, const struct function *function)
{
    uint32_t end = function->first_block + function->block_count;
    for (uint32_t index = function->first_block; index < end; index++) {
        if (r->blocks[index].merge_position)
            find_merge(r, function, &r->blocks[index]);
        find_successors(r, function, index);
    }
    for (uint32_t index = function->first_block; index < end; index++) {
        if (r->blocks[index].phis.count) {
            check_phi_lengths(r, &r->blocks[index]);
            sort_phi_values(r, index);
        }
    }
}
