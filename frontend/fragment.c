/* Derivatives, helper lanes and discarding. The variable `live` is false in a lane that was
 * launched as a helper or has been discarded, and such a lane skips each write to memory. */
#include "frontend/control.h"
#include "frontend/emit.h"
#include "frontend/stage.h"

static void require_fragment(const struct reader *r)
{
    spv_require(r, spv_stage(r) == IR_STAGE_FRAGMENT, "only a fragment shader can do this");
}

void spv_begin_fragment(struct reader *r)
{
    r->live = ir_new_variables(r->builder, IR_BOOL, 1);
    ir_set(r->builder, r->live, spv_lane_value(r, IR_COVERED));
    /* Subgroup operations may become quad operations, for which helpers are woken. */
    r->has_helpers = r->traits & (TRAIT_NEEDS_QUAD | TRAIT_SUBGROUP | TRAIT_HELPER_STATE);
}

ir_value spv_is_live(struct reader *r)
{
    return ir_get(r->builder, r->live);
}

ir_label spv_begin_live_only(struct reader *r, enum ir_space space)
{
    if (!r->has_helpers || space == IR_SPACE_PRIVATE)
        return 0;
    ir_label body = ir_new_label(r->builder), skip = ir_new_label(r->builder);
    ir_branch(r->builder, spv_is_live(r), body, skip);
    ir_place(r->builder, body);
    return skip;
}

void spv_end_live_only(struct reader *r, ir_label skip)
{
    if (!skip)
        return;
    ir_jump(r->builder, skip);
    ir_place(r->builder, skip);
}

static ir_value from_quad(struct reader *r, ir_value value, uint32_t swizzle)
{
    ir_value dword = spv_resize(r, value, IR_B32, false);
    dword = ir_build(r->builder, IR_quad_swizzle, IR_B32, dword, swizzle);
    return spv_resize(r, dword, type_of(r, value), false);
}

/* A quad's lanes are numbered by rows. A swizzle has two bits for each, the first lowest. */
static ir_value derivative(struct reader *r, ir_value value, unsigned axis, bool coarse)
{
    static const uint8_t fine_origins[2] = {0xa0, 0x44}, steps[2] = {0x55, 0xaa};
    uint32_t origin = coarse ? 0 : fine_origins[axis];
    ir_value near = from_quad(r, value, origin);
    return fsub(r, from_quad(r, value, origin | steps[axis]), near);
}

ir_value spv_fine_derivative(struct reader *r, ir_value value, unsigned axis)
{
    return derivative(r, value, axis, false);
}

void spv_read_derivative(struct reader *r)
{
    spv_require_derivatives(r);
    const struct type *type = r->result_type;
    spv_require(r, type->base == BASE_FLOAT && type->scalar != IR_B64,
                "the result has the wrong type");
    const ir_value *x = spv_value(r, r->operands[0], type);
    ir_value *values = spv_define(r);
    bool coarse = r->row->variant;
    for (uint32_t i = 0; i < type->scalar_count; i++) {
        if (r->row->op != ALONG_BOTH) {
            values[i] = derivative(r, x[i], r->row->op, coarse);
            continue;
        }
        ir_value across = op1(r, IR_fabs, derivative(r, x[i], ALONG_X, coarse));
        values[i] = op2(r, IR_fadd, across, op1(r, IR_fabs, derivative(r, x[i], ALONG_Y, coarse)));
    }
}

void spv_read_is_helper(struct reader *r)
{
    require_fragment(r);
    *spv_define_numbers(r, BASE_BOOL, IR_BOOL, 1) = op1(r, IR_not, spv_is_live(r));
}

void spv_read_demote(struct reader *r)
{
    require_fragment(r);
    r->discards = true;
    ir_set(r->builder, r->live, constant(r, IR_BOOL, false));
}

bool spv_needs_quad_from(const struct reader *r, uint32_t rank)
{
    return r->function->quad_ranks > rank || r->function->quad_needed_later;
}

/* A discarded lane may have been meant never to enter a loop, and need not ever leave it. */
void spv_retire_helpers(struct reader *r, const struct block *header)
{
    if (r->routine || r->loop_depth || r->traits & TRAIT_SUBGROUP ||
        spv_needs_quad_from(r, header->rank))
        return;
    ir_value live = spv_is_live(r);
    uint64_t known;
    if (is_constant(r, live, &known))
        return;
    ir_label onward = ir_new_label(r->builder);
    ir_branch(r->builder, live, onward, spv_label(r, &r->ids[r->entry_id].function->exit));
    ir_place(r->builder, onward);
    ir_set(r->builder, r->live, constant(r, IR_BOOL, true));
}

/* Vulkan leaves derivatives undefined after a discard, but games rely on them. So the lane goes on
 * as a helper where that changes nothing else. Subgroup operations would count it, it would spin
 * on an atomic that it may not perform, and the discard may be what ends its loop or keeps it from
 * a null pointer. */
static bool may_demote(const struct reader *r, const struct block *header, const struct block *arm)
{
    uint32_t opcode = r->words[arm->terminator] & SpvOpCodeMask;
    if ((opcode != SpvOpKill && opcode != SpvOpTerminateInvocation) ||
        (r->words[header->terminator] & SpvOpCodeMask) != SpvOpBranchConditional)
        return false;
    bool may_spin = r->traits & TRAIT_LOOPS && r->traits & TRAIT_ATOMICS;
    bool may_fault = opcode == SpvOpTerminateInvocation && r->traits & TRAIT_FOLLOWS_ADDRESSES;
    return spv_stage(r) == IR_STAGE_FRAGMENT && !r->loop_depth && !(r->traits & TRAIT_SUBGROUP) &&
           !may_spin && !may_fault && spv_needs_quad_from(r, header->rank + 1);
}

const struct edge *spv_demote_by_branch(struct reader *r, ir_value condition)
{
    const struct block *header = &r->blocks[r->block];
    for (unsigned side = 0; side < 2; side++) {
        const struct block *arm = &r->blocks[header->edges[side].target];
        if (arm->start != arm->terminator || !may_demote(r, header, arm))
            continue;
        ir_value stays = side ? condition : op1(r, IR_not, condition);
        ir_set(r->builder, r->live, op2(r, IR_and, spv_is_live(r), stays));
        r->discards = true;
        return &header->edges[!side];
    }
    return NULL;
}

/* The edge to the arm that the current block's lanes may go on in as helpers, or NULL. */
static const struct edge *other_arm(const struct reader *r)
{
    const struct block *arm = &r->blocks[r->block], *header = &r->blocks[arm->dominator];
    if (!arm->dominator || !may_demote(r, header, arm))
        return NULL;
    bool side = header->edges[1].target == r->block;
    const struct edge *other = &header->edges[!side];
    bool is_later = r->blocks[other->target].rank > arm->rank;
    return header->edges[side].target == r->block && is_later ? other : NULL;
}

void spv_read_terminate(struct reader *r)
{
    spv_read_demote(r);
    const struct edge *other = other_arm(r);
    if (other) {
        r->block = r->blocks[r->block].dominator; /* whose values the phis take */
        spv_jump(r, spv_take_edge(r, other));
    } else {
        spv_jump(r, &r->ids[r->entry_id].function->exit);
    }
    spv_next_block(r);
}
