/* Unroll counted loops completely.
 * Leaves: no loop with a known trip count that is small, asks to be unrolled, or walks over a
 *         private array, which is then kept in registers if it can be.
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
static const struct limit array_limit = {64, 2048};
static const struct limit hinted_limit = {256, 16384};
enum { MAX_FUNCTION_SIZE = 65536, MAX_OFFSET_DEPTH = 6 };

struct loop {
    uint32_t cost; /* of one iteration, with its inner loops as they will be */
    uint32_t trips;
    bool indexes_array;
};

struct unroller {
    struct ir_replay replay;
    struct loop *loops; /* by header */
    struct ir_promotion *promotions;
    uint32_t block;     /* the old block being copied */
    uint32_t unrolling; /* how many loops around it are */
    /* A value that is read after its loop may come from any copy, so variables carry it. */
    bool *escapes;
    ir_variable *carriers; /* one for each component */
    ir_value *latest;
};

static uint32_t trips_to_unroll(const struct ir_function *function, uint32_t header,
                                const struct loop *loop, struct ir_replay *replay)
{
    enum ir_loop_hint hint = ir_block(function, header)->loop_hint;
    if (hint == IR_LOOP_DONT_UNROLL)
        return IR_UNKNOWN_TRIPS;
    struct limit limit = loop->indexes_array ? array_limit : plain_limit;
    if (hint == IR_LOOP_UNROLL)
        limit = hinted_limit;
    uint32_t affordable = max_u32(limit.cost / max_u32(loop->cost, 1), 1);
    return ir_count_trips(function, header, min_u32(limit.trips, affordable), replay);
}

static void measure_block(const struct ir_function *function, uint32_t block, struct loop *loop)
{
    ir_for_each_inst (function, block, value) {
        const struct ir_inst *inst = ir_inst(function, value);
        if (inst->op != IR_phi)
            loop->cost += ir_cost(function, inst);
        if (ir_has(inst, IR_READS | IR_WRITES) &&
            (ir_access(function, inst)->space == IR_SPACE_PRIVATE ||
             ir_is_table(ir_access(function, inst))))
            loop->indexes_array |= ir_inst(function, inst->args[1])->block != 0;
    }
}

/* Inner loops first. Returns NULL if no loop is to be unrolled. */
static struct loop *plan_loops(const struct ir_function *function)
{
    struct loop *loops = NULL;
    bool any = false;
    for (uint32_t index = function->blocks.count - 1; index; index--) {
        const struct ir_block *block = ir_block(function, index);
        if (!block->loop)
            continue;
        if (!loops)
            loops = ARENA_NEW(&function->context->scratch, struct loop, function->blocks.count);
        struct loop *loop = &loops[block->loop];
        measure_block(function, index, loop);
        if (!block->latch)
            continue;
        loop->trips = trips_to_unroll(function, index, loop, NULL);
        bool unrolls = loop->trips != IR_UNKNOWN_TRIPS;
        loops[block->outer_loop].cost += loop->cost * (unrolls ? max_u32(loop->trips, 1) : 1);
        loops[block->outer_loop].indexes_array |= loop->indexes_array;
        any |= unrolls;
    }
    return any ? loops : NULL;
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
    return unroller->loops[0].cost < MAX_FUNCTION_SIZE / 8 && is_counted(&use, offset, 0, 0);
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

static void copy_loop(struct unroller *unroller, uint32_t header);

/* Copies from `first`, which has been placed, to the instructions of `last`. Returns whether that
 * block is reached. */
static bool copy_blocks(struct unroller *unroller, uint32_t first, uint32_t last)
{
    struct ir_replay *replay = &unroller->replay;
    for (uint32_t block = first; block <= last; block++) {
        uint32_t inner_latch = block == first ? 0 : ir_block(replay->old, block)->latch;
        bool is_reached = block == first || ir_replay_place(replay, block);
        unroller->block = block;
        if (inner_latch) {
            if (is_reached)
                copy_loop(unroller, block);
            block = inner_latch;
        } else if (is_reached) {
            ir_replay_instructions(replay, block);
            if (block == last)
                return true;
            ir_replay_leave(replay, block);
        }
    }
    return false;
}

static bool copy_iteration(struct unroller *unroller, uint32_t header)
{
    uint32_t latch = ir_block(unroller->replay.old, header)->latch;
    if (!copy_blocks(unroller, header, latch))
        return false;
    ir_replay_edge(&unroller->replay, latch, header);
    return true;
}

static uint32_t copies_to_make(struct unroller *unroller, uint32_t header)
{
    struct ir_replay *replay = &unroller->replay;
    const struct loop *loop = &unroller->loops[header];
    if (ir_builder_function(replay->builder)->insts.count > MAX_FUNCTION_SIZE)
        return 0;
    uint32_t trips = loop->trips;
    if (trips == IR_UNKNOWN_TRIPS && unroller->unrolling)
        trips = trips_to_unroll(replay->old, header, loop, replay);
    return trips == IR_UNKNOWN_TRIPS ? 0 : trips + 1;
}

static void copy_loop(struct unroller *unroller, uint32_t header)
{
    struct ir_replay *replay = &unroller->replay;
    bool repeats = true;
    uint32_t copies = copies_to_make(unroller, header);
    unroller->unrolling++;
    for (; repeats && copies; copies--)
        repeats = copy_iteration(unroller, header);
    unroller->unrolling--;
    if (!repeats)
        return;
    ir_begin_loop(replay->builder, ir_block(replay->old, header)->loop_hint);
    copy_iteration(unroller, header);
    ir_end_loop(replay->builder);
}

void ir_unroll_loops(struct ir_module *module)
{
    struct arena *scratch = &module->context->scratch;
    const struct ir_function *function = module->main;
    struct unroller unroller = {.loops = plan_loops(function)};
    if (!unroller.loops)
        return;
    unroller.escapes = ARENA_NEW(scratch, bool, function->insts.count);
    unroller.carriers = ARENA_NEW(scratch, ir_variable, function->insts.count);
    unroller.latest = ARENA_RAW(scratch, ir_value, function->insts.count);
    struct ir_replay *replay = &unroller.replay;
    ir_replay_start(replay, module, min_u32(unroller.loops[0].cost, MAX_FUNCTION_SIZE));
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
