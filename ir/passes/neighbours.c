/* Finds the accesses that could be merged with a leader. */
#include "ir/passes/neighbours.h"

#include "ir/passes/edit.h"

enum { SLOTS = 64, LEADER_SLOT = 32 };

void ir_start_neighbours(struct ir_neighbours *neighbours, const struct ir_module *module,
                         enum ir_op op, uint32_t slot_bytes)
{
    neighbours->module = module;
    neighbours->survey = ir_survey(module->main);
    neighbours->op = op;
    neighbours->slot_bytes = slot_bytes;
    neighbours->next_access = 0;
    memset(&neighbours->sites, 0, sizeof neighbours->sites);
}

static inline bool is_free(const struct ir_neighbours *neighbours, const struct ir_inst *inst)
{
    const struct ir_function *function = neighbours->module->main;
    const struct ir_access *access = ir_access(function, inst);
    return inst->op == neighbours->op && !ir_loads_descriptor(neighbours->module, inst, access) &&
           ir_is_plain(access) &&
           (ir_moved_value(function, inst)->type == IR_B32) == (neighbours->slot_bytes == 4);
}

static void list_sites(struct ir_neighbours *neighbours, uint32_t first)
{
    const struct ir_function *function = neighbours->module->main;
    neighbours->sites.count = 0;
    for (uint32_t i = first; i < neighbours->next_access; i++) {
        ir_value value = neighbours->survey->accesses[i];
        const struct ir_inst *inst = ir_inst(function, value);
        bool may_merge = is_free(neighbours, inst);
        if (may_merge || !(ir_access(function, inst)->flags & IR_INVARIANT))
            VECTOR_PUSH(&function->context->scratch, neighbours->sites,
                        (struct ir_site){ir_locate(neighbours->module, function, inst), value,
                                         .is_free = may_merge});
    }
}

/* Most blocks have no two free accesses with one base and offset, which a bit for each shows. */
bool ir_next_sites(struct ir_neighbours *neighbours)
{
    const struct ir_function *function = neighbours->module->main;
    const struct ir_survey *survey = neighbours->survey;
    for (uint32_t first = neighbours->next_access, i = first; i < survey->access_count; first = i) {
        uint32_t block = ir_inst(function, survey->accesses[i])->block;
        uint64_t origins = 0, repeated = 0;
        for (; i < survey->access_count; i++) {
            const struct ir_inst *inst = ir_inst(function, survey->accesses[i]);
            if (inst->block != block)
                break;
            uint64_t origin = (uint64_t)is_free(neighbours, inst)
                              << (inst->args[0] + 5 * inst->args[1]) % 64;
            repeated |= origins & origin;
            origins |= origin;
        }
        if (repeated) {
            neighbours->block = block;
            neighbours->next_access = i;
            list_sites(neighbours, first);
            return true;
        }
    }
    return false;
}

/* The slots that a range of bytes, counted from slot 0, touches. */
static uint64_t slots_touched(int64_t start, int64_t end, unsigned shift)
{
    if (end <= 0 || start >= SLOTS << shift)
        return 0;
    return low_bits((unsigned)((end - 1) >> shift) + 1) &
           ~low_bits(start < 0 ? 0 : (unsigned)start >> shift);
}

static bool are_alike(const struct ir_access *a, const struct ir_access *b)
{
    return a->object == b->object && !((a->flags ^ b->flags) & IR_INVARIANT);
}

static void insert(struct ir_neighbours *neighbours, struct ir_neighbour neighbour)
{
    uint32_t i = neighbours->found_count++;
    for (; i && neighbours->found[i - 1].start > neighbour.start; i--)
        neighbours->found[i] = neighbours->found[i - 1];
    neighbours->found[i] = neighbour;
}

/* An access cannot join if one on the way from the leader conflicts with it. */
void ir_find_neighbours(struct ir_neighbours *neighbours, uint32_t leader)
{
    const struct ir_location *lead = &neighbours->sites.items[leader].location;
    bool is_invariant = lead->access.flags & IR_INVARIANT;
    uint32_t step = neighbours->op == IR_load ? 1 : UINT32_MAX;
    unsigned shift = lowest_bit(neighbours->slot_bytes);
    uint64_t blocked = 0;
    neighbours->found_count = 0;
    for (uint32_t n = 0, i = leader; n <= IR_NEIGHBOUR_WINDOW && i < neighbours->sites.count;
         n++, i += step) {
        struct ir_site *site = &neighbours->sites.items[i];
        const struct ir_location *other = &site->location;
        if (other->orders || !ir_same_origin(lead, other)) {
            if (!is_invariant && ir_could_conflict(lead, other))
                return;
            continue;
        }
        int64_t start = (int64_t)other->access.offset_bytes - lead->access.offset_bytes +
                        (LEADER_SLOT << shift);
        int64_t end = start + other->size_bytes;
        uint64_t slots = slots_touched(start, end, shift);
        if (site->is_free && !(start & (neighbours->slot_bytes - 1)) && start >= 0 &&
            end <= SLOTS << shift && !(slots & blocked) && are_alike(&lead->access, &other->access))
            insert(neighbours,
                   (struct ir_neighbour){site, (uint32_t)start >> shift, (uint32_t)end >> shift});
        else if (ir_could_conflict(lead, other))
            blocked |= slots;
    }
}

struct ir_access ir_strictest_access(const struct ir_neighbours *neighbours,
                                     const struct ir_neighbour *members, uint32_t count,
                                     uint32_t slot)
{
    struct ir_access merged = members[0].site->location.access;
    merged.offset_bytes += (int32_t)(neighbours->slot_bytes * (slot - members[0].start));
    merged.align_bytes = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct ir_access *access = &members[i].site->location.access;
        uint8_t align_bytes =
            ir_align_after(access->align_bytes, neighbours->slot_bytes * (slot - members[i].start));
        merged.flags &= access->flags;
        merged.privacy = (uint8_t)max_u32(merged.privacy, access->privacy);
        merged.scope = (uint8_t)max_u32(merged.scope, access->scope);
        merged.align_bytes = (uint8_t)max_u32(merged.align_bytes, align_bytes);
    }
    return merged;
}
