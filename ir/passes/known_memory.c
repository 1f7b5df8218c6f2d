/* Remembers what memory holds. A fact ends at any conflicting instruction that comes later in block
 * order, whether or not it is on the path taken, and at the header of a loop that holds one. */
#include "ir/passes/known_memory.h"

#include "ir/passes/edit.h"

/* A longer loop ends all facts, or a nest would be searched once for each level. */
enum { MAX_LOOP_SEARCH = 512 };

void ir_known_memory_start(struct ir_known_memory *known, const struct ir_replay *replay)
{
    struct arena *scratch = &replay->module->context->scratch;
    *known = (struct ir_known_memory){
        .block = 1,
        .facts = ARENA_RAW(scratch, struct ir_memory_fact, IR_MAX_MEMORY_FACTS),
    };
}

typedef bool conflict_test(const struct ir_location *, const struct ir_location *);

static void forget(struct ir_known_memory *known, const struct ir_location *cause,
                   conflict_test *conflicts)
{
    if (!cause->writes && !cause->orders && ir_is_plain(&cause->access))
        return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < known->count; i++) {
        if (!conflicts(cause, &known->facts[i].location))
            known->facts[kept++] = known->facts[i];
    }
    known->count = kept;
}

static void forget_for_loop(struct ir_known_memory *known, const struct ir_replay *replay,
                            uint32_t header)
{
    const struct ir_function *old = replay->old;
    uint32_t latch = ir_block(old, header)->latch, steps = 0;
    for (uint32_t block = header; known->count && block <= latch; block++) {
        ir_for_each_inst (old, block, value) {
            if (++steps + latch - header > MAX_LOOP_SEARCH) {
                known->count = 0;
                return;
            }
            if (!ir_has(ir_inst(old, value), IR_READS | IR_WRITES))
                continue;
            struct ir_location cause = ir_locate(replay->module, old, ir_inst(old, value));
            cause.offset = IR_UNKNOWN_ORIGIN; /* it is an old value, and facts have new ones */
            forget(known, &cause, ir_could_conflict);
        }
    }
}

void ir_known_memory_enter(struct ir_known_memory *known, const struct ir_replay *replay,
                           uint32_t block)
{
    uint32_t shared = known->count ? ir_shared_dominator(replay->old, known->block, block) : 0;
    while (known->count && known->facts[known->count - 1].block > shared)
        known->count--;
    known->block = block;
    if (ir_block(replay->old, block)->latch)
        forget_for_loop(known, replay, block);
}

/* Texels are converted on their way, and Const calls are the builder's business. */
static bool can_be_known(const struct ir_inst *inst, const struct ir_location *location)
{
    const struct ir_effects *call = location->call;
    if (call)
        return ir_is_pure(call) && !ir_is_const(call) && !call->sees_others;
    return (inst->op == IR_load || inst->op == IR_store) && ir_is_plain(&location->access) &&
           !ir_wants_fresh_look(&location->access);
}

static ir_value recall_call(const struct ir_known_memory *known, const struct ir_location *wanted)
{
    for (uint32_t i = known->count; i--;) {
        const struct ir_memory_fact *fact = &known->facts[i];
        if (fact->location.call == wanted->call && fact->location.base == wanted->base &&
            (!wanted->call->convergent || fact->block == known->block))
            return fact->value;
    }
    return 0;
}

static const struct ir_memory_fact *find_fact(const struct ir_known_memory *known,
                                              const struct ir_location *wanted, int64_t start)
{
    for (uint32_t i = known->count; i--;) {
        const struct ir_location *held = &known->facts[i].location;
        if (!ir_same_origin(held, wanted) || held->access.privacy != wanted->access.privacy)
            continue;
        int64_t distance = start - held->access.offset_bytes;
        if (wanted->size_bytes < 4
                ? !distance && held->size_bytes == wanted->size_bytes
                : distance >= 0 && distance % 4 == 0 && distance + 4 <= held->size_bytes)
            return &known->facts[i];
    }
    return NULL;
}

static ir_value recall(const struct ir_known_memory *known, struct ir_replay *replay,
                       const struct ir_location *wanted, unsigned components)
{
    ir_value parts[4] = {0};
    for (unsigned i = 0; i < components; i++) {
        int64_t start = wanted->access.offset_bytes + 4 * (int64_t)i;
        const struct ir_memory_fact *fact = find_fact(known, wanted, start);
        if (!fact)
            return 0;
        unsigned index = (unsigned)(start - fact->location.access.offset_bytes) / 4;
        parts[i] = ir_extract(replay->builder, fact->value, index);
    }
    return components > 1 ? ir_vector(replay->builder, parts, components) : parts[0];
}

static void learn(struct ir_known_memory *known, const struct ir_location *location, ir_value value)
{
    const uint32_t dropped = IR_MAX_MEMORY_FACTS / 4;
    if (known->count == IR_MAX_MEMORY_FACTS) {
        known->count -= dropped;
        memmove(known->facts, known->facts + dropped, known->count * sizeof *known->facts);
    }
    known->facts[known->count++] = (struct ir_memory_fact){*location, value, known->block};
}

void ir_known_memory_disturb(struct ir_known_memory *known, const struct ir_replay *replay,
                             const struct ir_inst *inst, const struct ir_access *access)
{
    struct ir_location location =
        ir_locate_with(replay->module, ir_builder_function(replay->builder), inst, access);
    forget(known, &location, ir_conflicts);
}

ir_value ir_known_memory_emit(struct ir_known_memory *known, struct ir_replay *replay,
                              const struct ir_inst *inst, const struct ir_access *access)
{
    if (access->flags & IR_INVARIANT)
        return ir_emit(replay->builder, inst, access);
    struct ir_location location =
        ir_locate_with(replay->module, ir_builder_function(replay->builder), inst, access);
    bool is_known = can_be_known(inst, &location);
    ir_value value = 0;
    if (is_known && !location.writes)
        value = location.call ? recall_call(known, &location)
                              : recall(known, replay, &location, inst->components);
    if (value)
        return value;
    forget(known, &location, ir_conflicts);
    value = ir_emit(replay->builder, inst, access);
    /* A store beyond a buffer is dropped, and a robust load from there must give 0. */
    bool may_be_dropped =
        location.writes && access->space == IR_SPACE_BUFFER && replay->module->robust;
    if (is_known && !may_be_dropped)
        learn(known, &location, location.writes ? inst->args[2] : value);
    return value;
}
