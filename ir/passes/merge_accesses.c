/* Merge neighbouring loads and neighbouring stores, and drop stores that are overwritten.
 * Leaves: accesses of up to 4 dwords, or 16 for an invariant load at a uniform address, each
 *         with the strictest facts of its parts. Descriptors stay as they are. Leaves dead code.
 * Method: cut each leader's neighbours into runs. All loads move before any store does, or the two
 *         could pass each other. */
#include "ir/passes/edit.h"
#include "ir/passes/neighbours.h"
#include "ir/passes/passes.h"
#include "ir/passes/wide_loads.h"

enum { VECTOR_DWORDS = 4, SCALAR_DWORDS = 16 };

struct merger {
    struct ir_function *function;
    struct ir_wide_loads wide_loads;
    bool has_changed_block;
    struct ir_neighbours neighbours;
};

/* The widest LDS instructions need an aligned start. */
static bool should_start_anew(const struct ir_access *access)
{
    return access->space == IR_SPACE_WORKGROUP && access->align_bytes >= 4 * VECTOR_DWORDS;
}

/* How many of the sorted members one load can serve; `end` is where it ends. Reading a gap is
 * harmless, since both sides of it are in the object, but LDS pays for it in bandwidth. */
static uint32_t cut_load(const struct ir_function *function, const struct ir_neighbour *members,
                         uint32_t count, uint32_t *end)
{
    const struct ir_location *first = &members[0].site->location;
    bool is_scalar =
        first->access.flags & IR_INVARIANT && !first->offset &&
        (first->access.space != IR_SPACE_GLOBAL || ir_is_plainly_uniform(function, first->base));
    uint32_t limit = members[0].start + (is_scalar ? SCALAR_DWORDS : VECTOR_DWORDS);
    uint32_t gap = first->access.space == IR_SPACE_WORKGROUP ? 0 : 3;
    uint32_t taken = 1;
    for (*end = members[0].end; taken < count; taken++) {
        const struct ir_neighbour *next = &members[taken];
        if (next->end > limit || next->start > *end + gap ||
            (next->start >= *end && should_start_anew(&next->site->location.access)))
            break;
        *end = max_u32(*end, next->end);
    }
    return taken;
}

static void find_previous_values(struct merger *merger)
{
    struct ir_site *site = merger->neighbours.sites.items;
    const struct ir_site *end = site + merger->neighbours.sites.count;
    ir_value previous = 0, value = ir_block(merger->function, merger->neighbours.block)->first;
    for (; site < end; previous = value, value = ir_inst(merger->function, value)->next)
        if (site->value == value)
            site++->previous = previous;
}

static void merge_loads(struct merger *merger, const struct ir_neighbour *members, uint32_t count,
                        uint32_t end)
{
    if (!merger->has_changed_block)
        find_previous_values(merger);
    merger->has_changed_block = true;
    const struct ir_site *earliest = members[0].site;
    for (uint32_t i = 1; i < count; i++)
        earliest = members[i].site < earliest ? members[i].site : earliest;
    struct ir_access access =
        ir_strictest_access(&merger->neighbours, members, count, members[0].start);
    ir_value wide =
        ir_add_wide_load(&merger->wide_loads, earliest->value, &access, end - members[0].start);
    ir_link_after(merger->function, merger->neighbours.block, earliest->previous, wide);
    for (uint32_t i = 0; i < count; i++) {
        ir_absorb_load(&merger->wide_loads, members[i].site->value, wide);
        members[i].site->is_free = false;
    }
}

static void merge_block_loads(struct merger *merger)
{
    merger->has_changed_block = false;
    for (uint32_t leader = 0; leader < merger->neighbours.sites.count; leader++) {
        if (!merger->neighbours.sites.items[leader].is_free)
            continue;
        ir_find_neighbours(&merger->neighbours, leader);
        for (uint32_t i = 0, count; i < merger->neighbours.found_count; i += count) {
            const struct ir_neighbour *members = &merger->neighbours.found[i];
            uint32_t end;
            count = cut_load(merger->function, members, merger->neighbours.found_count - i, &end);
            if (count > 1 && end - members[0].start > 1)
                merge_loads(merger, members, count, end);
        }
    }
}

/* Stores that cover a stretch of slots with no gap. */
struct stretch {
    const struct ir_neighbour *members;
    uint32_t count, start, end;
};

static const struct ir_neighbour *last_writer(const struct stretch *stretch, uint32_t slot)
{
    const struct ir_neighbour *last = NULL;
    for (const struct ir_neighbour *member = stretch->members;
         member < stretch->members + stretch->count; member++) {
        if (member->start <= slot && slot < member->end && (!last || member->site > last->site))
            last = member;
    }
    return last;
}

static uint32_t cut_store(const struct stretch *stretch, uint32_t start)
{
    uint32_t end = min_u32(start + VECTOR_DWORDS, stretch->end);
    for (uint32_t i = 0; i < stretch->count; i++) {
        const struct ir_neighbour *member = &stretch->members[i];
        if (start < member->start && member->start < end &&
            should_start_anew(&member->site->location.access))
            return member->start;
    }
    return end;
}

/* Puts a store of these slots after the last of the stores that give them their values. */
static void store_slots(struct merger *merger, const struct stretch *stretch, uint32_t start,
                        uint32_t end)
{
    struct ir_function *function = merger->function;
    const struct ir_neighbour *writers[VECTOR_DWORDS];
    const struct ir_site *latest = merger->neighbours.sites.items;
    for (uint32_t slot = start; slot < end; slot++) {
        writers[slot - start] = last_writer(stretch, slot);
        latest = writers[slot - start]->site > latest ? writers[slot - start]->site : latest;
    }
    ir_value previous = latest->value;
    ir_set_position(function, ir_position(function, previous));
    ir_value parts[VECTOR_DWORDS] = {0};
    for (uint32_t i = 0; i < end - start; i++) {
        ir_value data = ir_inst(function, writers[i]->site->value)->args[2];
        parts[i] = ir_component_after(function, data, start + i - writers[i]->start,
                                      merger->neighbours.block, &previous);
    }
    struct ir_inst store = *ir_inst(function, latest->value);
    store.args[2] =
        ir_data_after(function, parts, end - start, merger->neighbours.block, &previous);
    store.aux = function->accesses.count;
    VECTOR_PUSH(&function->context->shader, function->accesses,
                ir_strictest_access(&merger->neighbours, stretch->members, stretch->count, start));
    ir_link_after(function, merger->neighbours.block, previous, ir_add_inst(function, store));
}

static void merge_stores(struct merger *merger, const struct stretch *stretch)
{
    uint32_t pieces = 0;
    for (uint32_t slot = stretch->start; slot < stretch->end; slot = cut_store(stretch, slot))
        pieces++;
    if (pieces >= stretch->count)
        return;
    merger->function->is_swept = false;
    merger->has_changed_block = true;
    for (uint32_t slot = stretch->start, end; slot < stretch->end; slot = end) {
        end = cut_store(stretch, slot);
        store_slots(merger, stretch, slot, end);
    }
    /* Later sites are linked after these, so they stay in the list for now. */
    for (uint32_t i = 0; i < stretch->count; i++) {
        ir_inst(merger->function, stretch->members[i].site->value)->op = IR_none;
        stretch->members[i].site->is_free = false;
    }
}

static struct stretch find_stretch(const struct ir_neighbour *members, uint32_t count)
{
    struct stretch stretch = {members, 1, members[0].start, members[0].end};
    for (; stretch.count < count && members[stretch.count].start <= stretch.end; stretch.count++)
        stretch.end = max_u32(stretch.end, members[stretch.count].end);
    return stretch;
}

static void merge_block_stores(struct merger *merger)
{
    struct ir_function *function = merger->function;
    merger->has_changed_block = false;
    for (uint32_t leader = merger->neighbours.sites.count; leader--;) {
        if (!merger->neighbours.sites.items[leader].is_free)
            continue;
        ir_find_neighbours(&merger->neighbours, leader);
        for (uint32_t i = 0; i < merger->neighbours.found_count;) {
            struct stretch stretch =
                find_stretch(&merger->neighbours.found[i], merger->neighbours.found_count - i);
            merge_stores(merger, &stretch);
            i += stretch.count;
        }
    }
    if (!merger->has_changed_block)
        return;
    ir_value previous = 0;
    ir_for_each_inst (function, merger->neighbours.block, value) {
        if (ir_inst(function, value)->op == IR_none)
            ir_unlink_after(function, previous, value);
        else
            previous = value;
    }
}

void ir_merge_accesses(struct ir_module *module)
{
    struct merger merger;
    merger.function = module->main;
    merger.wide_loads = (struct ir_wide_loads){.function = module->main};
    ir_start_neighbours(&merger.neighbours, module, IR_load, 4);
    bool may_store = merger.neighbours.survey->properties & IR_WRITES;
    while (ir_next_sites(&merger.neighbours))
        merge_block_loads(&merger);
    ir_finish_wide_loads(&merger.wide_loads);
    if (!may_store)
        return;
    ir_start_neighbours(&merger.neighbours, module, IR_store, 4);
    while (ir_next_sites(&merger.neighbours))
        merge_block_stores(&merger);
}
