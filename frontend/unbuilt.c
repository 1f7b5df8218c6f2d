/* Checks the blocks that the walk never entered, since constant branches or none lead to them, or
 * nothing calls their function. No
 * code comes of them, so their types are let be; but what they use must be defined, and dominate.
 */
#include "frontend/control.h"

/* The operands that are values, but for `literal`. */
struct value_operands {
    uint32_t first, end, literal;
};

static struct value_operands value_operands(const struct reader *r)
{
    const uint32_t none = UINT32_MAX, all = r->operand_count;
    switch (r->opcode) {
    case SpvOpLine:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpBranch:
    case SpvOpPhi: return (struct value_operands){0, 0, none};
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpArrayLength: return (struct value_operands){0, 1, none};
    case SpvOpVariable:
    case SpvOpFunctionCall: return (struct value_operands){1, all, none};
    case SpvOpExtInst:
    case SpvOpExtInstWithForwardRefsKHR:
        return (struct value_operands){2, spv_is_debug(r, r->position) ? 0 : all, none};
    default: break;
    }
    if (r->row->read == spv_read_access_chain || r->row->read == spv_read_construct)
        return (struct value_operands){0, all, none};
    bool has_operation =
        r->row->read == spv_read_reduction || r->row->read == spv_read_ballot_count;
    return (struct value_operands){0, r->row->operand_count, has_operation ? 1 : none};
}

static void check_use(struct reader *r, uint32_t number)
{
    const struct id *id = spv_id(r, number);
    const struct block *block = &r->blocks[r->block];
    bool is_elsewhere = id->block && id->block != r->block;
    if (is_elsewhere && block->tree_size && !spv_dominates(&r->blocks[id->block], block))
        spv_invalid(r, "the definition of %%%u does not dominate its use", number);
    if (id->kind < (is_elsewhere ? ID_SURVEYED : ID_VALUE) && id->kind != ID_CONSTANT &&
        id->kind != ID_GLOBAL)
        spv_invalid(r, "%%%u is not a value that is defined before its use", number);
}

static void check_edge(struct reader *r, const struct edge *edge)
{
    const struct block *target = &r->blocks[edge->target];
    for (uint32_t i = 0; i < target->phis.count; i++) {
        r->position = target->phis.items[i];
        check_use(r, edge->phi_values[i]);
    }
}

static void check_block(struct reader *r, const struct block *block)
{
    for (uint32_t at = block->start; at <= block->terminator; at = r->next_position) {
        spv_decode(r, at);
        if (r->opcode == SpvOpFunctionCall)
            spv_require(r, spv_id(r, r->operands[0])->kind == ID_FUNCTION, "the callee is missing");
        struct value_operands operands = value_operands(r);
        for (uint32_t i = operands.first; i < operands.end; i++)
            if (i != operands.literal)
                check_use(r, r->operands[i]);
        if (r->result)
            r->result->kind = ID_VALUE;
    }
    for (uint32_t i = 0; i < block->edge_count; i++)
        if (!i || block->edges[i].phi_values != block->edges[i - 1].phi_values)
            check_edge(r, &block->edges[i]);
}

void spv_check_unbuilt_blocks(struct reader *r)
{
    for (uint32_t i = 0; i < r->functions.count; i++) {
        const struct function *function = r->functions.items[i];
        for (uint32_t j = 0; j < function->parameters.count; j++)
            function->parameters.items[j]->kind = ID_VALUE;
    }
    for (r->block = 1; r->block <= r->block_count; r->block++)
        if (!r->blocks[r->block].is_built)
            check_block(r, &r->blocks[r->block]);
}
