/* Merge neighbouring loads and neighbouring stores, and drop stores that are overwritten.
 * Leaves: accesses of up to 4 dwords, or 16 for an invariant load at a uniform address, each
 *         with the strictest facts of its parts. Descriptors stay as they are. Leaves dead code.
 * Method: within a block, gather the accesses that differ from a leader only in `offset_bytes` and
 *         could move as far as it. Loads move up and stores down; all loads move before any store
 *         does, or the two could pass each other. A window bounds the search. */
#include "ir/alias.h"
#include "ir/passes/edit.h"
#include "ir/passes/passes.h"
#include "ir/passes/wide_loads.h"

enum {
    WINDOW = 48,
    SLOTS = 64, /* the dwords around the leader that a group can cover */
    LEADER_SLOT = 32,
    VECTOR_DWORDS = 4,
    SCALAR_DWORDS = 16,
};

struct site {
    struct ir_location location;
    ir_value value, previous;
    bool is_free; /* may still be merged */
};

struct member {
    struct site *site;
    uint32_t start, end; /* in slots */
};

struct merger {
    const struct ir_module *module;
    struct ir_function *function;
    struct ir_wide_loads wide_loads;
    uint32_t block, store_count;
    VECTOR(struct site) sites;
    struct member members[WINDOW + 1]; /* in the order in which they were found */
    uint32_t member_count;
};

static void add_site(struct merger *merger, ir_value value, ir_value previous, enum ir_op op)
{
    const struct ir_function *function = merger->function;
    const struct ir_inst *inst = ir_inst(function, value);
    const struct ir_access *access = ir_access(function, inst);
    bool is_free = inst->op == op && !ir_loads_descriptor(merger->module, inst, access) &&
                   ir_is_plain(access) && ir_moved_value(function, inst)->type == IR_B32;
    if (is_free || !(access->flags & IR_INVARIANT))
        VECTOR_PUSH(
            &function->context->scratch, merger->sites,
            (struct site){ir_locate(merger->module, function, inst), value, previous, is_free});
}

/* Lists the block's memory instructions; those that are `op` may be free to merge. */
static void list_sites(struct merger *merger, enum ir_op op)
{
    const struct ir_function *function = merger->function;
    ir_value previous = 0;
    merger->sites.count = merger->store_count = 0;
    ir_for_each_inst (function, merger->block, value) {
        const struct ir_inst *inst = ir_inst(function, value);
        if (ir_has(inst, IR_READS | IR_WRITES))
            add_site(merger, value, previous, op);
        merger->store_count += inst->op == IR_store;
        previous = value;
    }
}

/* The slots that a range of bytes, counted from slot 0, touches. */
static uint64_t slots_touched(int64_t start, int64_t end)
{
    if (end <= 0 || start >= 4 * (int64_t)SLOTS)
        return 0;
    return low_bits((unsigned)(end + 3) / 4) & ~low_bits(start < 0 ? 0 : (unsigned)start / 4);
}

static bool are_alike(const struct ir_access *a, const struct ir_access *b)
{
    return a->object == b->object && !((a->flags ^ b->flags) & IR_INVARIANT);
}

/* Walks from the leader by `step`. An access cannot join if one on the way conflicts with it. */
static void gather(struct merger *merger, uint32_t leader, int step)
{
    const struct ir_location *lead = &merger->sites.items[leader].location;
    uint64_t blocked = 0;
    merger->member_count = 0;
    for (uint32_t n = 0, i = leader; n <= WINDOW && i < merger->sites.count; n++, i += step) {
        struct site *site = &merger->sites.items[i];
        const struct ir_location *other = &site->location;
        if (other->orders || !ir_same_origin(lead, other)) {
            if (ir_could_conflict(lead, other))
                return;
            continue;
        }
        int64_t start =
            (int64_t)other->access.offset_bytes - lead->access.offset_bytes + 4 * LEADER_SLOT;
        int64_t end = start + other->size_bytes;
        uint64_t slots = slots_touched(start, end);
        if (site->is_free && start % 4 == 0 && start >= 0 && end <= 4 * (int64_t)SLOTS &&
            !(slots & blocked) && are_alike(&lead->access, &other->access))
            merger->members[merger->member_count++] =
                (struct member){site, (uint32_t)start / 4, (uint32_t)end / 4};
        else if (ir_could_conflict(lead, other))
            blocked |= slots;
    }
}

static void sort_members(struct merger *merger)
{
    for (uint32_t i = 1; i < merger->member_count; i++) {
        struct member member = merger->members[i];
        uint32_t j = i;
        for (; j && merger->members[j - 1].start > member.start; j--)
            merger->members[j] = merger->members[j - 1];
        merger->members[j] = member;
    }
}

/* The facts of an access at `slot` that does the work of these members. */
static struct ir_access strictest(const struct member *members, uint32_t count, uint32_t slot)
{
    struct ir_access merged = members[0].site->location.access;
    merged.offset_bytes += 4 * (int32_t)(slot - members[0].start);
    merged.align_bytes = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct ir_access *access = &members[i].site->location.access;
        uint8_t align_bytes = ir_align_after(access->align_bytes, 4 * (slot - members[i].start));
        merged.flags &= access->flags;
        merged.privacy = (uint8_t)max_u32(merged.privacy, access->privacy);
        merged.scope = (uint8_t)max_u32(merged.scope, access->scope);
        merged.align_bytes = (uint8_t)max_u32(merged.align_bytes, align_bytes);
    }
    return merged;
}

/* The widest LDS instructions need an aligned start. */
static bool should_start_anew(const struct ir_access *access)
{
    return access->space == IR_SPACE_WORKGROUP && access->align_bytes >= 4 * VECTOR_DWORDS;
}

/* How many of the sorted members one load can serve; `end` is where it ends. Reading a gap is
 * harmless, since both sides of it are in the object, but LDS pays for it in bandwidth. */
static uint32_t cut_load(const struct ir_function *function, const struct member *members,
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
        const struct member *next = &members[taken];
        if (next->end > limit || next->start > *end + gap ||
            (next->start >= *end && should_start_anew(&next->site->location.access)))
            break;
        *end = max_u32(*end, next->end);
    }
    return taken;
}

static void merge_loads(struct merger *merger, const struct member *members, uint32_t count,
                        uint32_t end)
{
    const struct site *earliest = members[0].site;
    for (uint32_t i = 1; i < count; i++)
        earliest = members[i].site < earliest ? members[i].site : earliest;
    struct ir_access access = strictest(members, count, members[0].start);
    ir_value wide =
        ir_add_wide_load(&merger->wide_loads, earliest->value, &access, end - members[0].start);
    ir_link_after(merger->function, merger->block, earliest->previous, wide);
    for (uint32_t i = 0; i < count; i++) {
        ir_absorb_load(&merger->wide_loads, members[i].site->value, wide);
        members[i].site->is_free = false;
    }
}

static void merge_block_loads(struct merger *merger)
{
    for (uint32_t leader = 0; leader < merger->sites.count; leader++) {
        if (!merger->sites.items[leader].is_free)
            continue;
        gather(merger, leader, 1);
        sort_members(merger);
        for (uint32_t i = 0, count; i < merger->member_count; i += count) {
            const struct member *members = &merger->members[i];
            uint32_t end;
            count = cut_load(merger->function, members, merger->member_count - i, &end);
            if (count > 1 && end - members[0].start > 1)
                merge_loads(merger, members, count, end);
        }
    }
}

/* Stores that cover a stretch of slots with no gap. */
struct stretch {
    const struct member *members;
    uint32_t count, start, end;
};

static const struct member *last_writer(const struct stretch *stretch, uint32_t slot)
{
    const struct member *last = NULL;
    for (const struct member *member = stretch->members; member < stretch->members + stretch->count;
         member++) {
        if (member->start <= slot && slot < member->end && (!last || member->site > last->site))
            last = member;
    }
    return last;
}

static uint32_t cut_store(const struct stretch *stretch, uint32_t start)
{
    uint32_t end = min_u32(start + VECTOR_DWORDS, stretch->end);
    for (uint32_t i = 0; i < stretch->count; i++) {
        const struct member *member = &stretch->members[i];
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
    const struct member *writers[VECTOR_DWORDS];
    const struct site *latest = merger->sites.items;
    for (uint32_t slot = start; slot < end; slot++) {
        writers[slot - start] = last_writer(stretch, slot);
        latest = writers[slot - start]->site > latest ? writers[slot - start]->site : latest;
    }
    ir_value previous = latest->value;
    ir_set_position(function, ir_position(function, previous));
    ir_value parts[VECTOR_DWORDS] = {0};
    for (uint32_t i = 0; i < end - start; i++) {
        ir_value data = ir_inst(function, writers[i]->site->value)->args[2];
        parts[i] = ir_component_after(function, data, start + i - writers[i]->start, merger->block,
                                      &previous);
    }
    struct ir_inst store = *ir_inst(function, latest->value);
    store.args[2] = ir_data_after(function, parts, end - start, merger->block, &previous);
    store.aux = function->accesses.count;
    VECTOR_PUSH(&function->context->shader, function->accesses,
                strictest(stretch->members, stretch->count, start));
    ir_link_after(function, merger->block, previous, ir_add_inst(function, store));
}

static void merge_stores(struct merger *merger, const struct stretch *stretch)
{
    uint32_t pieces = 0;
    for (uint32_t slot = stretch->start; slot < stretch->end; slot = cut_store(stretch, slot))
        pieces++;
    if (pieces >= stretch->count)
        return;
    merger->function->is_swept = false;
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

static struct stretch find_stretch(const struct member *members, uint32_t count)
{
    struct stretch stretch = {members, 1, members[0].start, members[0].end};
    for (; stretch.count < count && members[stretch.count].start <= stretch.end; stretch.count++)
        stretch.end = max_u32(stretch.end, members[stretch.count].end);
    return stretch;
}

static void merge_block_stores(struct merger *merger)
{
    struct ir_function *function = merger->function;
    for (uint32_t leader = merger->sites.count; leader--;) {
        if (!merger->sites.items[leader].is_free)
            continue;
        gather(merger, leader, -1);
        sort_members(merger);
        for (uint32_t i = 0; i < merger->member_count;) {
            struct stretch stretch = find_stretch(&merger->members[i], merger->member_count - i);
            merge_stores(merger, &stretch);
            i += stretch.count;
        }
    }
    ir_value previous = 0;
    ir_for_each_inst (function, merger->block, value) {
        if (ir_inst(function, value)->op == IR_none)
            ir_unlink_after(function, previous, value);
        else
            previous = value;
    }
}

void ir_merge_accesses(struct ir_module *module)
{
    struct ir_function *function = module->main;
    struct merger merger = {
        .module = module, .function = function, .wide_loads = {.function = function}};
    VECTOR(uint32_t) blocks_with_stores = {0};
    ir_for_each_block (function, block) {
        merger.block = block;
        list_sites(&merger, IR_load);
        if (merger.sites.count > 1)
            merge_block_loads(&merger);
        if (merger.store_count > 1)
            VECTOR_PUSH(&module->context->scratch, blocks_with_stores, block);
    }
    ir_finish_wide_loads(&merger.wide_loads);
    for (uint32_t i = 0; i < blocks_with_stores.count; i++) {
        merger.block = blocks_with_stores.items[i];
        list_sites(&merger, IR_store);
        merge_block_stores(&merger);
    }
}
