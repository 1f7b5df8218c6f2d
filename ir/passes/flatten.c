/* If-conversion. A region is a branch and the run of blocks after it that only it leads into, whose
 * ways out all go to one block. It may hold more branches, as `a && b || c` does. Since all that it
 * holds can be speculated, no operation there depends on which lanes are together. */
#include "ir/passes/flatten.h"

#include "ir/passes/edit.h"

/* Masking lanes off and on takes three to five scalar instructions, and ends a scheduling region.
 */
enum { MAX_COST = 12, MAX_BLOCKS = 24 };

struct region {
    uint32_t first, last, join;
};

/* More than MAX_COST if the block cannot be flattened. */
static unsigned block_cost(const struct ir_function *function, uint32_t block)
{
    unsigned cost = 0;
    ir_for_each_inst (function, block, value) {
        const struct ir_inst *inst = ir_inst(function, value);
        if (cost > MAX_COST || (inst->op != IR_phi && !ir_can_speculate(function, inst)))
            return MAX_COST + 1;
        cost += ir_cost(function, inst);
    }
    return cost;
}

static bool is_entered_only_from(const struct ir_block *block, uint32_t first)
{
    return !block->predecessors.count || block->predecessors.items[0] >= first;
}

static bool has_one_way_out(const struct ir_function *function, const struct region *region)
{
    for (uint32_t index = region->first; index <= region->last; index++) {
        const struct ir_block *block = ir_block(function, index);
        for (unsigned i = 0; i < ir_successor_count(block); i++) {
            if (block->successors[i] > region->last && block->successors[i] != region->join)
                return false;
        }
    }
    return true;
}

static bool find_region(const struct ir_function *function, struct region *region)
{
    unsigned cost = 0;
    for (region->last = region->first;; region->last++) {
        const struct ir_block *block = ir_block(function, region->last);
        if (block->successors[0] <= region->last)
            return false;
        for (unsigned i = 0; i < ir_successor_count(block); i++)
            region->join = max_u32(region->join, block->successors[i]);
        uint32_t next = region->last + 1;
        if (next == region->join || !is_entered_only_from(ir_block(function, next), region->first))
            return has_one_way_out(function, region);
        cost += block_cost(function, next);
        if (cost > MAX_COST || next - region->first == MAX_BLOCKS ||
            ir_block(function, next)->latch)
            return false;
    }
}

static bool may_fuse(const struct ir_function *function, const struct ir_inst *sum)
{
    for (unsigned i = 0; i < 2; i++) {
        const struct ir_inst *inst = ir_inst(function, sum->args[i]);
        if ((inst->op == IR_fneg ? ir_inst(function, inst->args[0]) : inst)->op == IR_fmul)
            return true;
    }
    return false;
}

/* c ? x op a : x op b = x op (c ? a : b). Both operations are from `first_new` on, so that they
 * were made under the branch and can have few other users. A product would lose its fused sum. */
static ir_value choose(struct ir_builder *builder, ir_value condition, const ir_value *ways,
                       ir_value first_new)
{
    const struct ir_function *function = ir_builder_function(builder);
    struct ir_inst a = *ir_inst(function, ways[0]), b = *ir_inst(function, ways[1]);
    unsigned side = a.args[0] == b.args[0];
    bool are_alike = a.op == b.op && a.flags == b.flags && a.args[!side] == b.args[!side] &&
                     min_u32(ways[0], ways[1]) >= first_new && ir_has(&a, IR_PURE) &&
                     ir_ops[a.op].argument_count == 2 && a.type == IR_B32 && a.aux == b.aux &&
                     (a.op != IR_fadd || (!may_fuse(function, &a) && !may_fuse(function, &b)));
    if (!are_alike)
        return ir_ternary(builder, IR_select, condition, ways[0], ways[1]);
    a.args[side] = ir_ternary(builder, IR_select, condition, a.args[side], b.args[side]);
    return ir_emit(builder, &a, NULL);
}

/* What a phi gets in lanes that start at `first` and stay within the blocks up to `last`. Walks
 * back from the phi; 0 stands for a way that does not come to it. */
static ir_value select_incoming(struct ir_replay *replay, uint32_t first, uint32_t last,
                                ir_value phi, ir_value first_new)
{
    const struct ir_function *old = replay->old;
    const struct ir_inst *inst = ir_inst(old, phi);
    ir_value from_block[MAX_BLOCKS] = {0};
    for (uint32_t index = last; index >= first; index--) {
        const struct ir_block *block = ir_block(old, index);
        ir_value ways[2] = {0};
        for (unsigned i = 0; i < ir_successor_count(block); i++) {
            uint32_t to = block->successors[i];
            if (to == inst->block)
                ways[i] =
                    ir_replay_value(replay, ir_phi_args(old, inst)[ir_edge_index(old, index, to)]);
            else if (to <= last)
                ways[i] = from_block[to - first];
        }
        ir_value value = ways[0] ? ways[0] : ways[1];
        if (ways[1] && ways[1] != value)
            value =
                choose(replay->builder, ir_replay_value(replay, block->condition), ways, first_new);
        from_block[index - first] = value;
    }
    return from_block[0];
}

static void copy_flat(struct ir_replay *replay, uint32_t block, ir_value first_new)
{
    const struct ir_function *old = replay->old;
    ir_for_each_inst (old, block, value) {
        replay->values[value] = ir_inst(old, value)->op == IR_phi
                                    ? select_incoming(replay, ir_block(old, block)->dominator,
                                                      block - 1, value, first_new)
                                    : ir_replay_instruction(replay, value);
    }
}

bool ir_will_flatten(const struct ir_function *function, uint32_t block)
{
    struct region region = {.first = block};
    return ir_block(function, block)->condition && find_region(function, &region);
}

uint32_t ir_leave_flattened(struct ir_replay *replay, uint32_t block)
{
    struct region region = {.first = block};
    if (!ir_block(replay->old, block)->condition || !find_region(replay->old, &region)) {
        ir_replay_leave(replay, block);
        return block + 1;
    }
    ir_value first_new = ir_builder_function(replay->builder)->insts.count;
    for (uint32_t inner = block + 1; inner <= region.last; inner++)
        copy_flat(replay, inner, first_new);
    ir_for_each_phi (replay->old, region.join, phi)
        ir_replay_set_phi(replay, phi, select_incoming(replay, block, region.last, phi, first_new));
    ir_replay_jump(replay, region.last, region.join);
    return region.last + 1;
}
