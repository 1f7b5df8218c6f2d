/* The life of a temporary beyond its own block.
 *
 * It spans the blocks from its def to its last read, and all of any loop that the span enters. It
 * may have holes: a VGPR that only the else side reads is free on the other. Holes are found in the
 * last 64 blocks of the span, one bit for each; before those the temporary counts as live. So time
 * and memory are bounded for each temporary, however many are live across however many blocks. */
#include "backend/liveness.h"

enum { WINDOW_BLOCKS = 64 };

/* The reads of one temporary in one block. */
struct import {
    uint32_t block, reads;
    uint32_t later;      /* the temporary's next import, or 0 */
    uint32_t last_block; /* of its last one */
    struct mir_inst *last_reader;
};

enum edge_kind { WAVE_EDGES, LANE_EDGES, EDGE_KINDS };

struct traced_block {
    uint64_t successors[EDGE_KINDS]; /* bit 0 is the block that stands next */
    uint32_t toward_loop_end;        /* of the loops that the walk has passed; 0 at the end */
};

struct tracer {
    struct mir_function *function;
    struct traced_block *blocks;
    uint32_t *first_import; /* of each temporary */
    VECTOR(struct import) imports;
};

/* Some blocks in a row, with a bit for each. */
struct window {
    uint32_t first, length;
    uint64_t live_in, live_out;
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
                         .blocks = ARENA_NEW(arena, struct traced_block, function->block_count)};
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

static uint64_t edge_bit(uint32_t from, uint32_t to)
{
    return to - from - 1 < WINDOW_BLOCKS ? (uint64_t)1 << (to - from - 1) : 0;
}

void trace_past_block(struct tracer *t, uint32_t index)
{
    const struct mir_block *block = &t->function->blocks[index];
    uint64_t *successors = t->blocks[index].successors;
    successors[WAVE_EDGES] = edge_bit(index, block->next) | edge_bit(index, block->taken);
    successors[LANE_EDGES] =
        edge_bit(index, block->successors[0]) | edge_bit(index, block->successors[1]);
    for (uint32_t member = index; member < block->latch; member = loop_end(t, member + 1))
        t->blocks[member].toward_loop_end = block->latch;
}

/* Spreads liveness from the blocks that read back along the edges. What is live into a loop is live
 * throughout it, so back edges need no second round. */
static void spread(const struct tracer *t, struct window *w, enum edge_kind edges)
{
    for (uint32_t i = w->length; i--;) {
        uint32_t block = w->first + i, latch = t->function->blocks[block].latch;
        if (w->live_in >> i >> 1 & t->blocks[block].successors[edges])
            w->live_out |= (uint64_t)1 << i;
        w->live_in |= w->live_out;
        if (latch && w->live_in >> i & 1)
            w->live_out |= low_bits(latch - block + 1) << i;
        w->live_in |= w->live_out;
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

static void list_arrivals(struct tracer *t, uint32_t temp, const struct window *w,
                          const struct import *import)
{
    bool was_live = true;
    for (uint32_t i = 0; i < w->length; i++) {
        bool is_live = w->live_in >> i & 1, is_read = import->block == w->first + i;
        uint32_t reads = (is_read ? import->reads : 0) | (w->live_out >> i & 1 ? KEPT : 0);
        if (is_read || is_live != was_live)
            add_arrival(t, temp, w->first + i, reads, is_live - was_live);
        was_live = reads & KEPT;
        if (is_read && !was_live)
            import->last_reader->growth[mir_temp(t->function, temp)->file]--;
        if (is_read)
            import = &t->imports.items[import->later];
    }
    if (was_live)
        add_arrival(t, temp, w->first + w->length, 0, -1);
}

void trace_life(struct tracer *t, uint32_t temp)
{
    const struct mir_temp *info = mir_temp(t->function, temp);
    const struct import *imports = t->imports.items, *import = &imports[t->first_import[temp]];
    uint32_t last = import->block ? loop_end(t, import->last_block) : info->block;
    uint32_t solid_end =
        last - info->block > WINDOW_BLOCKS ? loop_end(t, last - WINDOW_BLOCKS) : info->block;
    for (; import->block && import->block <= solid_end; import = &imports[import->later])
        add_arrival(t, temp, import->block, import->reads | KEPT, 0);

    struct window window = {.first = solid_end + 1, .length = last - solid_end};
    for (const struct import *rest = import; rest->block; rest = &imports[rest->later])
        window.live_in |= (uint64_t)1 << (rest->block - window.first);
    spread(t, &window,
           info->file == MIR_VGPRS || info->file == MIR_VGPR_SLOTS ? LANE_EDGES : WAVE_EDGES);
    list_arrivals(t, temp, &window, import);
}
