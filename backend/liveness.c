/* The life of a temporary beyond its own block.
 *
 * It spans the blocks from its def to its last read, and all of any loop that the span enters. It
 * may have holes: a VGPR that only the else side reads is free on the other. Finding them takes a
 * step for each block, so the steps are rationed. Where they do not reach, at the start of a long
 * span, the temporary counts as live. That keeps time and memory linear, however many temporaries
 * are live across however many blocks. */
#include "backend/liveness.h"

/* One temporary may spend a share of what has been saved. */
enum { FIRST_STEPS = 1 << 15, STEPS_PER_TEMP = 24, SHARES = 16 };

/* The reads of one temporary in one block. */
struct import {
    uint32_t block, reads;
    uint32_t later;      /* the temporary's next import, or 0 */
    uint32_t last_block; /* of its last one */
    struct mir_inst *last_reader;
};

/* The first two name the latest temporary of which they are true. */
struct traced_block {
    uint32_t live_in, live_out;
    uint32_t toward_loop_end; /* of the loops that the walk has passed; 0 at the end */
};

struct tracer {
    struct mir_function *function;
    struct traced_block *blocks;
    uint32_t *first_import; /* of each temporary */
    VECTOR(struct import) imports;
    uint64_t steps;
};

static void empty_liveness(struct mir_function *function)
{
    struct arena *arena = &function->context->shader;
    if (!function->liveness) {
        function->liveness = ARENA_NEW(arena, struct liveness, 1);
        function->liveness->entries =
            ARENA_RAW(arena, struct block_entry, function->block_count + 1);
        VECTOR_PUSH(arena, function->liveness->arrivals, (struct arrival){0});
    }
    function->liveness->arrivals.count = 1;
    memset(function->liveness->entries, 0,
           (function->block_count + 1) * sizeof(struct block_entry));
}

struct tracer *start_tracing(struct mir_function *function)
{
    struct arena *arena = &function->context->scratch;
    empty_liveness(function);
    struct tracer *t = ARENA_RAW(arena, struct tracer, 1);
    *t = (struct tracer){function,
                         .blocks = ARENA_NEW(arena, struct traced_block, function->block_count),
                         .steps = FIRST_STEPS};
    if (function->block_count > 2) {
        t->first_import = ARENA_NEW(arena, uint32_t, function->temps.count);
        VECTOR_PUSH(arena, t->imports, (struct import){0});
    }
    return t;
}

void trace_import(struct tracer *t, uint32_t temp, uint32_t block, struct mir_inst *reader)
{
    uint32_t later = t->first_import[temp];
    if (t->imports.items[later].block != block) {
        uint32_t last_block = later ? t->imports.items[later].last_block : block;
        t->first_import[temp] = t->imports.count;
        VECTOR_PUSH(&t->function->context->scratch, t->imports,
                    (struct import){block, 0, later, last_block, reader});
        mir_temp(t->function, temp)->reads = KEPT;
    }
    struct import *import = &t->imports.items[t->first_import[temp]];
    import->reads = reader ? import->reads + 1 : KEPT;
}

/* The latch of the outermost loop around a block, of those that the walk has passed, or else the
 * block itself. This is the find of a union-find, with path halving. */
static uint32_t loop_end(struct tracer *t, uint32_t block)
{
    for (uint32_t next; (next = t->blocks[block].toward_loop_end); block = next)
        if (t->blocks[next].toward_loop_end)
            next = t->blocks[block].toward_loop_end = t->blocks[next].toward_loop_end;
    return block;
}

void trace_past_loop(struct tracer *t, uint32_t header)
{
    uint32_t latch = t->function->blocks[header].latch;
    for (uint32_t member = header; member < latch; member = loop_end(t, member + 1))
        t->blocks[member].toward_loop_end = latch;
}

/* Spreads liveness from the blocks that read, backward along the edges that go forward. */
static void spread(struct tracer *t, uint32_t temp, uint32_t first, uint32_t last)
{
    enum mir_file file = mir_temp(t->function, temp)->file;
    bool follows_lanes = file == MIR_VGPRS || file == MIR_VGPR_SLOTS;
    for (uint32_t index = last; index >= first; index--) {
        const struct mir_block *block = &t->function->blocks[index];
        uint32_t one = follows_lanes ? block->successors[0] : block->next;
        uint32_t other = follows_lanes ? block->successors[1] : block->taken;
        if (t->blocks[one].live_in == temp || t->blocks[other].live_in == temp)
            t->blocks[index].live_in = t->blocks[index].live_out = temp;
    }
}

static void add_arrival(struct tracer *t, uint32_t temp, uint32_t block, uint32_t reads, int growth)
{
    struct liveness *liveness = t->function->liveness;
    struct block_entry *entry = &liveness->entries[block];
    VECTOR_PUSH(&t->function->context->shader, liveness->arrivals,
                (struct arrival){temp, reads, entry->first_arrival});
    entry->first_arrival = liveness->arrivals.count - 1;
    entry->growth[mir_temp(t->function, temp)->file] += growth;
}

/* What is live into a loop is live throughout it, so back edges need no second round. */
static void list_arrivals(struct tracer *t, uint32_t temp, uint32_t first, uint32_t last,
                          const struct import *import)
{
    bool was_live = true;
    for (uint32_t block = first, kept_until = 0; block <= last; block++) {
        bool is_live = t->blocks[block].live_in == temp || block <= kept_until;
        if (is_live)
            kept_until = max_u32(kept_until, t->function->blocks[block].latch);
        bool is_read = import->block == block;
        bool is_kept = t->blocks[block].live_out == temp || block <= kept_until;
        uint32_t reads = (is_read ? import->reads : 0) | (is_kept ? KEPT : 0);
        if (is_read || is_live != was_live)
            add_arrival(t, temp, block, reads, is_live - was_live);
        was_live = reads & KEPT;
        if (is_read && !was_live)
            import->last_reader->growth[mir_temp(t->function, temp)->file]--;
        if (is_read)
            import = &t->imports.items[import->later];
    }
    if (was_live)
        add_arrival(t, temp, last + 1, 0, -1);
}

void trace_life(struct tracer *t, uint32_t temp)
{
    const struct mir_temp *info = mir_temp(t->function, temp);
    const struct import *imports = t->imports.items, *import = &imports[t->first_import[temp]];
    uint32_t last = import->block ? loop_end(t, import->last_block) : info->block;
    uint64_t allowed = STEPS_PER_TEMP + t->steps / SHARES;
    uint32_t solid_end =
        last - info->block > allowed ? loop_end(t, last - (uint32_t)allowed) : info->block;
    t->steps = t->steps + STEPS_PER_TEMP - (last - solid_end);
    for (; import->block && import->block <= solid_end; import = &imports[import->later])
        add_arrival(t, temp, import->block, import->reads | KEPT, 0);

    for (const struct import *rest = import; rest->block; rest = &imports[rest->later])
        t->blocks[rest->block].live_in = temp;
    spread(t, temp, solid_end + 1, last);
    list_arrivals(t, temp, solid_end + 1, last, import);
}
