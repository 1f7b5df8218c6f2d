/* Merge the b8 and b16 accesses that share an aligned dword, or failing that an aligned word.
 * Needs:  constants folded into the accesses.
 * Leaves: dead code. A load may read bytes that the program does not, since every object and every
 *         buffer's range ends on a dword; a store writes no others.
 * Method: plan the merges, then rebuild, so that the builder folds the packing and the unpacking
 *         with the code around them. Loads go first, or they and the stores could pass each other.
 */
#include "ir/passes/edit.h"
#include "ir/passes/neighbours.h"
#include "ir/passes/passes.h"
#include "ir/passes/replay.h"

struct merged {
    struct ir_access access;
    enum ir_type type;
    uint32_t parts_left;
    ir_value loaded;
    ir_value stored[4]; /* by the byte at which each part starts */
};

struct planner {
    struct ir_neighbours neighbours;
    struct merged **plan; /* by value; NULL until something is merged */
};

/* How many of the members lie within the slots, or 0 if one lies across their end. */
static uint32_t count_within(const struct ir_neighbour *members, uint32_t count, uint32_t end)
{
    uint32_t within = 0;
    for (; within < count && members[within].start < end; within++)
        if (members[within].end > end)
            return 0;
    return within;
}

static bool have_no_gap(const struct ir_neighbour *members, uint32_t count, uint32_t start,
                        uint32_t end)
{
    for (uint32_t i = 0; i < count && members[i].start == start; i++)
        start = members[i].end;
    return start == end;
}

/* Of two stores to one byte, neither may pass the other. */
static bool any_overlap(const struct ir_neighbours *neighbours)
{
    for (uint32_t i = 1; i < neighbours->found_count; i++)
        if (neighbours->found[i].start < neighbours->found[i - 1].end)
            return true;
    return false;
}

static const struct ir_neighbour *best_aligned(const struct ir_neighbours *neighbours)
{
    const struct ir_neighbour *best = neighbours->found;
    for (uint32_t i = 1; i < neighbours->found_count; i++)
        if (neighbours->found[i].site->location.access.align_bytes >
            best->site->location.access.align_bytes)
            best = &neighbours->found[i];
    return best;
}

/* Tries the aligned `size` bytes around the first member. Returns how many members it merged. */
static uint32_t plan_merge(struct planner *planner, const struct ir_neighbour *aligned,
                           uint32_t first, uint32_t size)
{
    const struct ir_neighbours *neighbours = &planner->neighbours;
    const struct ir_function *function = neighbours->module->main;
    const struct ir_neighbour *members = &neighbours->found[first];
    uint8_t align_bytes = aligned->site->location.access.align_bytes;
    uint32_t lead_bytes = (members[0].start - aligned->start) % size;
    if (align_bytes < size || lead_bytes > members[0].start ||
        members[0].site->location.access.offset_bytes < (int32_t)lead_bytes)
        return 0;
    uint32_t start = members[0].start - lead_bytes;
    uint32_t count = count_within(members, neighbours->found_count - first, start + size);
    if (count < 2 ||
        (neighbours->op == IR_store && !have_no_gap(members, count, start, start + size)))
        return 0;

    struct arena *scratch = &function->context->scratch;
    struct merged *merged = ARENA_NEW(scratch, struct merged, 1);
    merged->access = ir_strictest_access(neighbours, members, count, start);
    merged->access.align_bytes = ir_align_after(align_bytes, start - aligned->start);
    merged->type = size == 4 ? IR_B32 : IR_B16;
    merged->parts_left = count;
    if (!planner->plan)
        planner->plan = ARENA_NEW(scratch, struct merged *, function->insts.count);
    for (uint32_t i = 0; i < count; i++) {
        planner->plan[members[i].site->value] = merged;
        members[i].site->is_free = false;
    }
    return count;
}

static void plan_block(struct planner *planner)
{
    struct ir_neighbours *neighbours = &planner->neighbours;
    bool stores = neighbours->op == IR_store;
    for (uint32_t i = 0; i < neighbours->sites.count; i++) {
        uint32_t leader = stores ? neighbours->sites.count - 1 - i : i;
        if (!neighbours->sites.items[leader].is_free)
            continue;
        ir_find_neighbours(neighbours, leader);
        if (stores && any_overlap(neighbours))
            continue;
        const struct ir_neighbour *aligned = best_aligned(neighbours);
        for (uint32_t first = 0; first + 1 < neighbours->found_count;) {
            uint32_t count = plan_merge(planner, aligned, first, 4);
            first += count ? count : max_u32(plan_merge(planner, aligned, first, 2), 1);
        }
    }
}

static ir_value shifted(struct ir_builder *builder, enum ir_op op, ir_value value, uint32_t bytes)
{
    return ir_binary(builder, op, ir_build(builder, IR_zext, IR_B32, value, 0),
                     ir_const(builder, IR_B32, (uint64_t)8 * bytes));
}

static ir_value pack(const struct ir_replay *replay, const struct merged *merged)
{
    struct ir_builder *builder = replay->builder;
    const ir_value *parts = merged->stored;
    if (!parts[1] && !parts[3] && replay->module->has_packed_math)
        return ir_binary(builder, IR_pack16, parts[0], parts[2]);
    ir_value whole = ir_const(builder, IR_B32, 0);
    for (uint32_t byte = 0; byte < 4; byte++)
        if (parts[byte])
            whole = ir_binary(builder, IR_or, whole, shifted(builder, IR_shl, parts[byte], byte));
    return ir_build(builder, IR_trunc, merged->type, whole, 0);
}

/* A merged load stands at its first part, and a merged store at its last. */
static ir_value copy_merged(struct ir_replay *replay, ir_value old)
{
    struct merged *merged = ((struct merged **)replay->pass)[old];
    if (!merged)
        return ir_replay_copy(replay, old);
    struct ir_builder *builder = replay->builder;
    struct ir_inst inst;
    ir_replay_operands(replay, ir_inst(replay->old, old), &inst);
    uint32_t byte =
        (uint32_t)(ir_access(replay->old, &inst)->offset_bytes - merged->access.offset_bytes);
    if (inst.op == IR_store) {
        merged->stored[byte] = inst.args[2];
        if (!--merged->parts_left)
            ir_store(builder, &merged->access, inst.args[0], inst.args[1], pack(replay, merged));
        return 0;
    }
    if (!merged->loaded)
        merged->loaded =
            ir_load(builder, &merged->access, merged->type, 1, inst.args[0], inst.args[1]);
    return ir_build(builder, IR_trunc, inst.type, shifted(builder, IR_lshr, merged->loaded, byte),
                    0);
}

static void merge(struct ir_module *module, enum ir_op op)
{
    struct planner planner;
    planner.plan = NULL;
    ir_start_neighbours(&planner.neighbours, module, op, 1);
    while (ir_next_sites(&planner.neighbours))
        plan_block(&planner);
    if (!planner.plan)
        return;
    struct ir_replay replay;
    ir_replay_start(&replay, module, 0);
    replay.pass = (void *)planner.plan;
    replay.copy = copy_merged;
    ir_replay_function(&replay);
}

/* Of two parts of a dword, one is not aligned to it. */
static bool has_unaligned_access(const struct ir_function *function)
{
    for (uint32_t i = 0; i < function->accesses.count; i++)
        if (function->accesses.items[i].align_bytes & 3)
            return true;
    return false;
}

void ir_merge_narrow(struct ir_module *module)
{
    if (!has_unaligned_access(module->main))
        return;
    merge(module, IR_load);
    merge(module, IR_store);
}
