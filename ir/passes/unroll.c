/* Unroll counted loops completely.
 * Leaves: no loop with a known trip count that is small, asks to be unrolled, or walks over an
 *         array, which is then kept in registers if it can be. All copies together are at most a
 *         constant plus twice the function.
 * Method: rebuild, copying a loop's blocks until folding finds that its latch is not reached. The
 *         count only guides the choice: what it failed to foresee remains as a loop. Each copy
 *         keeps its block order, so lanes are together exactly where they were. */
#include "ir/passes/edit.h"
#include "ir/passes/passes.h"
#include "ir/passes/promotion.h"
#include "ir/passes/trip_count.h"

struct limit {
    uint32_t trips, cost;
};

static const struct limit plain_limit = {32, 384};
/* Beside an inner loop, the outer one costs next to nothing. Its copies may make the count known.
 */
static const struct limit outer_limit = {8, 64};
/* Rolled, a loop waits for each of its texels in turn. */
static const struct limit texel_limit = {32, 768};
static const struct limit array_limit = {64, 2048};
static const struct limit hinted_limit = {256, 16384};
enum { BASE_BUDGET = 32768, MAX_NESTING = 8, MAX_OFFSET_DEPTH = 6, BLOCK_SIZE = 4 };

struct loop {
    uint32_t cost; /* of one iteration in machine instructions, with inner loops as they will be */
    uint32_t size; /* what the rebuild has to copy for one, with inner loops as they are */
    uint32_t trips;
    bool indexes_array, reads_texels, holds_loop;
};

struct unroller {
    struct ir_replay replay;
    struct loop *loops; /* by header */
    uint32_t *to_latch; /* by block: the cost from its start to the end of its loop's iteration */
    uint32_t budget;    /* the size that may still be added */
    struct ir_promotion *promotions;
    uint32_t block;     /* the old block being copied */
    uint32_t unrolling; /* how many loops around it are */
    /* A value that is read after its loop may come from any copy, so variables carry it. */
    bool *escapes;
    ir_variable *carriers; /* one for each component */
    ir_value *latest;
};

/* What the copies add to the loop as it is. The last one ends at the exit test. */
static uint64_t growth(uint32_t iteration, uint32_t after_exit, uint32_t trips)
{
    uint64_t total = (uint64_t)iteration * trips;
    return total > after_exit ? total - after_exit : 0;
}

static struct ir_trips trips_to_unroll(const struct unroller *unroller,
                                       const struct ir_function *function, uint32_t header,
                                       struct ir_replay *replay)
{
    const struct loop *loop = &unroller->loops[header];
    const struct ir_trips unknown = {IR_UNKNOWN_TRIPS, 0};
    enum ir_loop_hint hint = ir_block(function, header)->loop_hint;
    if (hint == IR_LOOP_DONT_UNROLL)
        return unknown;
    struct limit limit = loop->indexes_array  ? array_limit
                         : loop->reads_texels ? texel_limit
                                              : plain_limit;
    if (hint == IR_LOOP_UNROLL)
        limit = hinted_limit;
    if (loop->holds_loop && !loop->indexes_array)
        limit = outer_limit;
    uint32_t affordable = max_u32(limit.cost / max_u32(loop->cost, 1), 1);
    struct ir_trips trips =
        ir_count_trips(function, header, min_u32(limit.trips, affordable), replay);
    if (trips.count == IR_UNKNOWN_TRIPS)
        return unknown;
    uint64_t added = growth(loop->cost, unroller->to_latch[trips.end], trips.count);
    return added <= limit.cost ? trips : unknown;
}

static bool indexes_array(const struct ir_module *module, const struct ir_inst *inst)
{
    const struct ir_access *access = ir_access(module->main, inst);
    return ir_inst(module->main, inst->args[1])->block &&
           (ir_is_table(access) ||
            (access->space == IR_SPACE_PRIVATE &&
             module->objects.items[access->object].size_bytes <= IR_MAX_PROMOTED_BYTES));
}

static void measure_block(const struct ir_module *module, uint32_t block, struct loop *loop)
{
    const struct ir_function *function = module->main;
    loop->size += BLOCK_SIZE;
    ir_for_each_inst (function, block, value) {
        const struct ir_inst *inst = ir_inst(function, value);
        loop->size++;
        if (inst->op != IR_phi)
            loop->cost += ir_cost(function, inst);
        loop->reads_texels |= inst->op == IR_image_load;
        if (ir_has(inst, IR_READS | IR_WRITES))
            loop->indexes_array |= indexes_array(module, inst);
    }
}

/* Decides on a loop that has been measured, and adds it to the one around it. */
static bool plan_loop(struct unroller *unroller, const struct ir_function *function,
                      uint32_t header)
{
    struct loop *loop = &unroller->loops[header];
    struct loop *outer = &unroller->loops[ir_block(function, header)->outer_loop];
    struct ir_trips trips = trips_to_unroll(unroller, function, header, NULL);
    bool unrolls = trips.count != IR_UNKNOWN_TRIPS;
    loop->trips = trips.count;
    uint64_t cost = (uint64_t)outer->cost + loop->cost;
    if (unrolls)
        cost += growth(loop->cost, unroller->to_latch[trips.end], trips.count);
    outer->cost = cost < INT32_MAX ? (uint32_t)cost : INT32_MAX;
    outer->size += loop->size;
    outer->indexes_array |= loop->indexes_array;
    outer->reads_texels |= loop->reads_texels;
    outer->holds_loop |= loop->holds_loop || !unrolls;
    unroller->to_latch[header] = outer->cost;
    return unrolls;
}

/* Inner loops first. Returns whether any is to be unrolled. */
static bool plan_loops(struct unroller *unroller, const struct ir_module *module)
{
    const struct ir_function *function = module->main;
    struct arena *scratch = &module->context->scratch;
    bool any = false;
    for (uint32_t index = function->blocks.count - 1; index; index--) {
        const struct ir_block *block = ir_block(function, index);
        if (!block->loop)
            continue;
        if (!unroller->loops) {
            unroller->loops = ARENA_NEW(scratch, struct loop, function->blocks.count);
            unroller->to_latch = ARENA_RAW(scratch, uint32_t, function->blocks.count);
        }
        measure_block(module, index, &unroller->loops[block->loop]);
        unroller->to_latch[index] = unroller->loops[block->loop].cost;
        if (block->latch)
            any |= plan_loop(unroller, function, index);
    }
    return any;
}

struct counted_use {
    const struct ir_function *function;
    const struct loop *loops;
    uint32_t block;
};

/* Whether a value follows from constants and the counters of loops that are unrolled around the
 * use. `counter` is the one whose step is being looked at. */
static bool is_counted(const struct counted_use *use, ir_value value, ir_value counter,
                       unsigned depth)
{
    const struct ir_function *function = use->function;
    struct ir_inst *inst = ir_inst(function, value);
    if (!inst->block || value == counter)
        return true;
    struct ir_operands operands = ir_operands_of(function, inst);
    bool may_be = inst->op == IR_phi
                      ? ir_loop_contains(function, inst->block, use->block) &&
                            use->loops[inst->block].trips != IR_UNKNOWN_TRIPS
                      : ir_has(inst, IR_PURE) && !ir_has(inst, IR_PER_LANE) && operands.count;
    may_be &= depth < MAX_OFFSET_DEPTH;
    for (uint32_t i = 0; may_be && i < operands.count; i++)
        may_be =
            is_counted(use, operands.items[i], inst->op == IR_phi ? value : counter, depth + 1);
    return may_be;
}

/* In a huge function the unrolling may stop early. */
static bool will_be_constant(const void *pass, ir_value offset, uint32_t block)
{
    const struct unroller *unroller = pass;
    const struct counted_use use = {unroller->replay.old, unroller->loops, block};
    return unroller->loops[0].cost < BASE_BUDGET / 4 && is_counted(&use, offset, 0, 0);
}

static bool is_outside_its_loop(const struct ir_function *function, ir_value value, uint32_t block)
{
    uint32_t loop = ir_block(function, ir_inst(function, value)->block)->loop;
    return loop && !ir_loop_contains(function, loop, block);
}

/* A descriptor cannot pass through a phi. */
static bool is_rebuilt_at_use(const struct ir_function *function, const struct ir_inst *inst)
{
    return inst->op == IR_vector || inst->op == IR_concat ||
           (inst->op == IR_load && inst->components > 1 &&
            ir_access(function, inst)->flags & IR_INVARIANT);
}

static void note_use(struct unroller *unroller, ir_value value, uint32_t block)
{
    const struct ir_function *old = unroller->replay.old;
    if (!is_outside_its_loop(old, value, block))
        return;
    unroller->escapes[value] = true;
    const struct ir_inst *inst = ir_inst(old, value);
    for (unsigned i = 0; is_rebuilt_at_use(old, inst) && i < ir_ops[inst->op].argument_count; i++)
        note_use(unroller, inst->args[i], block);
}

static void find_escapes(struct unroller *unroller)
{
    const struct ir_function *old = unroller->replay.old;
    ir_for_each_block (old, index) {
        const struct ir_block *block = ir_block(old, index);
        note_use(unroller, block->condition, index);
        ir_for_each_inst (old, index, value) {
            struct ir_inst *inst = ir_inst(old, value);
            struct ir_operands operands = ir_operands_of(old, inst);
            for (uint32_t i = 0; i < operands.count; i++)
                note_use(unroller, operands.items[i],
                         inst->op == IR_phi ? block->predecessors.items[i] : index);
        }
    }
}

/* A component of a value that comes out of a loop, or 0 if `extract` is not of that kind. */
static ir_value fetch_component(const struct unroller *unroller, const struct ir_inst *extract)
{
    ir_value whole = extract->args[0];
    if (extract->op != IR_extract || !unroller->carriers[whole] ||
        !is_outside_its_loop(unroller->replay.old, whole, unroller->block))
        return 0;
    return ir_get(unroller->replay.builder, unroller->carriers[whole] + extract->aux);
}

static ir_value copy_and_carry(struct ir_replay *replay, ir_value old)
{
    struct unroller *unroller = replay->pass;
    const struct ir_inst *inst = ir_inst(replay->old, old);
    ir_value value = fetch_component(unroller, inst);
    if (!value)
        value = ir_copy_or_promote(replay, unroller->promotions, old);
    if (!unroller->escapes[old])
        return value;
    unroller->latest[old] = value;
    if (is_rebuilt_at_use(replay->old, inst))
        return 0;
    ir_variable *carrier = &unroller->carriers[old];
    if (!*carrier)
        *carrier = ir_new_variables(replay->builder, inst->type, inst->components);
    for (unsigned i = 0; i < inst->components; i++)
        ir_set(replay->builder, *carrier + i, ir_extract(replay->builder, value, i));
    return 0;
}

static ir_value fetch_carried(struct ir_replay *replay, ir_value old)
{
    const struct unroller *unroller = replay->pass;
    const struct ir_inst *inst = ir_inst(replay->old, old);
    if (!is_outside_its_loop(replay->old, old, unroller->block))
        return unroller->latest[old];
    if (is_rebuilt_at_use(replay->old, inst))
        return ir_replay_copy(replay, old);
    ir_value parts[4] = {0};
    for (unsigned i = 0; i < inst->components; i++)
        parts[i] = ir_get(replay->builder, unroller->carriers[old] + i);
    return inst->components > 1 ? ir_vector(replay->builder, parts, inst->components) : parts[0];
}

static bool unroll(struct unroller *unroller, uint32_t header);

/* Copies from `first`, which has been placed, to the instructions of `last`. Returns whether that
 * block is reached. */
static bool copy_blocks(struct unroller *unroller, uint32_t first, uint32_t last)
{
    struct ir_replay *replay = &unroller->replay;
    for (uint32_t block = first;;) {
        const struct ir_block *old = ir_block(replay->old, block);
        if (block != first && !ir_replay_place(replay, block)) {
            if (block == last)
                return false;
            block = ir_replay_skip(replay, block);
            continue;
        }
        if (block != first && old->latch) {
            if (unroll(unroller, block)) {
                block = old->latch + 1;
                continue;
            }
            ir_begin_loop(replay->builder, old->loop_hint);
        }
        unroller->block = block;
        ir_replay_instructions(replay, block);
        if (block == last)
            return true;
        ir_replay_leave(replay, block++);
    }
}

static uint32_t copies_to_make(struct unroller *unroller, uint32_t header)
{
    struct ir_replay *replay = &unroller->replay;
    const struct loop *loop = &unroller->loops[header];
    uint32_t trips = loop->trips;
    unroller->block = header;
    if (trips == IR_UNKNOWN_TRIPS && unroller->unrolling)
        trips = trips_to_unroll(unroller, replay->old, header, replay).count;
    uint64_t added = (uint64_t)loop->size * trips;
    if (trips == IR_UNKNOWN_TRIPS || added > unroller->budget || unroller->unrolling == MAX_NESTING)
        return 0;
    unroller->budget -= (uint32_t)added;
    return trips + 1;
}

/* Returns whether the copies leave nothing of the loop. */
static bool unroll(struct unroller *unroller, uint32_t header)
{
    uint32_t latch = ir_block(unroller->replay.old, header)->latch;
    bool repeats = true;
    uint32_t copies = copies_to_make(unroller, header);
    unroller->unrolling++;
    for (; repeats && copies; copies--) {
        repeats = copy_blocks(unroller, header, latch);
        if (repeats)
            ir_replay_edge(&unroller->replay, latch, header);
    }
    unroller->unrolling--;
    return !repeats;
}

void ir_unroll_loops(struct ir_module *module)
{
    struct arena *scratch = &module->context->scratch;
    const struct ir_function *function = module->main;
    struct unroller unroller = {.budget = BASE_BUDGET + 2 * function->insts.count};
    if (!plan_loops(&unroller, module))
        return;
    unroller.escapes = ARENA_NEW(scratch, bool, function->insts.count);
    unroller.carriers = ARENA_NEW(scratch, ir_variable, function->insts.count);
    unroller.latest = ARENA_RAW(scratch, ir_value, function->insts.count);
    struct ir_replay *replay = &unroller.replay;
    ir_replay_start(replay, module, min_u32(unroller.loops[0].cost, BASE_BUDGET));
    unroller.promotions = ir_choose_promotions(module, will_be_constant, &unroller);
    ir_start_promotions(replay, unroller.promotions);
    replay->pass = &unroller;
    replay->copy = copy_and_carry;
    replay->fetch = fetch_carried;
    find_escapes(&unroller);
    ir_replay_place(replay, 1);
    copy_blocks(&unroller, 1, function->blocks.count - 1);
    ir_replay_finish(replay);
}
