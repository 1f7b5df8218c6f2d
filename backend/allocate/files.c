#include "backend/allocate/files.h"

/* At the top of the SGPRs: one through which copies pass, and an even pair for long branches. */
enum { SPARE_SGPRS = 4 };
/* GCN keeps full occupancy up to this many SGPRs beside the special ones. */
enum { CHEAP_SGPRS = 72 };

static void open_file(struct files *files, enum mir_file index, uint32_t limit)
{
    struct arena *arena = &files->function->context->scratch;
    uint32_t size = index == MIR_SGPRS ? ISA_VCC + 2 : limit;
    files->file[index] = (struct file){ARENA_NEW(arena, struct place, size),
                                       ARENA_NEW(arena, uint64_t, size / 64 + 1), .limit = limit};
}

void open_files(struct files *files, struct mir_function *function, uint32_t vgpr_limit)
{
    *files = (struct files){.function = function};
    files->tenants = ARENA_NEW(&function->context->scratch, struct tenant, function->temps.count);
    uint32_t population[MIR_FILE_COUNT] = {0};
    for (uint32_t temp = 1; temp < function->temps.count; temp++) {
        population[mir_temp(function, temp)->file]++;
        mir_temp(function, temp)->place = NO_PLACE;
    }
    open_file(files, MIR_SGPRS, function->target->chip->addressable_sgprs - SPARE_SGPRS);
    open_file(files, MIR_VGPRS, vgpr_limit);
    for (enum mir_file file = MIR_WHOLE_WAVE_VGPRS; file < MIR_FILE_COUNT; file++)
        open_file(files, file, 2 * population[file]);
    files->file[MIR_SGPRS].cheap = CHEAP_SGPRS;
}

void note_used(struct files *files, enum mir_file index, uint32_t end)
{
    struct file *file = &files->file[index];
    if (end <= file->used || end > file->limit)
        return;
    file->used = end;
    if (end <= file->cheap)
        return;
    const struct isa_target *target = files->function->target;
    file->cheap =
        index == MIR_VGPRS ? isa_vgprs_for_waves(target, isa_waves_for_vgprs(target, end)) : end;
}

void set_aside(struct files *files, enum mir_file file, uint32_t first, uint32_t count)
{
    for (uint32_t place = first; place < first + count; place++)
        bitset_add(files->file[file].busy, place);
}

bool is_in_range(const struct files *files, enum mir_file file, uint32_t first, unsigned dwords)
{
    if (file == MIR_SGPRS && first == ISA_VCC)
        return dwords <= 2 && !files->file[file].floor;
    uint32_t limit = files->file[file].limit;
    return first >= files->file[file].floor && first < limit && first + dwords <= limit &&
           !(first & (mir_alignment(file, dwords) - 1));
}

bool is_free(const struct files *files, enum mir_file file, uint32_t first, unsigned dwords)
{
    if (!is_in_range(files, file, first, dwords))
        return false;
    for (unsigned i = 0; i < dwords; i++)
        if (bitset_has(files->file[file].busy, first + i))
            return false;
    return true;
}

static bool is_promised(const struct files *files, const struct place *places, unsigned dwords)
{
    for (unsigned i = 0; i < dwords; i++)
        if (places[i].promised_until >= files->block)
            return true;
    return false;
}

uint32_t find_free(const struct files *files, enum mir_file index, unsigned dwords)
{
    const struct file *file = &files->file[index];
    uint32_t fallback = NO_PLACE;
    for (uint32_t word = 0; 64 * word < file->limit; word++) {
        for (uint64_t idle = ~file->busy[word]; idle; idle &= idle - 1) {
            uint32_t first = 64 * word + lowest_bit(idle);
            if (first >= file->limit || (fallback != NO_PLACE && first + dwords > file->cheap))
                return fallback;
            if (!is_free(files, index, first, dwords))
                continue;
            if (!is_promised(files, file->places + first, dwords))
                return first;
            fallback = min_u32(fallback, first);
        }
    }
    return fallback;
}

void enter(struct files *files, uint32_t temp)
{
    const struct mir_temp *info = mir_temp(files->function, temp);
    if (files->tenants[temp].present || (files->evicted && files->evicted[temp]))
        return;
    struct file *file = &files->file[info->file];
    files->tenants[temp] = (struct tenant){file->places[info->place].occupant, true};
    file->places[info->place].occupant = temp;
    bitset_add(file->busy, info->place);
}

void leave(struct files *files, uint32_t temp)
{
    if (!files->tenants[temp].present)
        return;
    const struct mir_temp *info = mir_temp(files->function, temp);
    struct file *file = &files->file[info->file];
    uint32_t *link = &file->places[info->place].occupant;
    while (*link != temp)
        link = &files->tenants[*link].next_occupant;
    *link = files->tenants[temp].next_occupant;
    files->tenants[temp].present = false;
    if (!file->places[info->place].occupant)
        bitset_remove(file->busy, info->place);
}

#define UNAFFORDABLE ((uint64_t)1 << 56)
#define LAST_RESORT ((uint64_t)1 << 48)

static bool is_source(const struct mir_inst *inst, uint32_t temp)
{
    for (unsigned i = 0; i < mir_source_count(inst); i++)
        if (mir_is_temp(*mir_source(inst, i)) &&
            temp - mir_source(inst, i)->value < mir_source(inst, i)->dwords)
            return true;
    return false;
}

static uint64_t cost_of_freeing(const struct files *files, const struct file *file, uint32_t place,
                                const struct mir_inst *inst)
{
    uint32_t temp = file->places[place].occupant;
    if (!temp)
        return bitset_has(file->busy, place) ? UNAFFORDABLE : 0;
    uint64_t cost = 0;
    for (; temp; temp = files->tenants[temp].next_occupant) {
        if (mir_temp(files->function, temp)->unspillable)
            return UNAFFORDABLE;
        cost += is_source(inst, temp) ? LAST_RESORT : files->costs[temp];
    }
    return cost;
}

static void start_evicting(struct files *files)
{
    struct mir_function *function = files->function;
    if (files->evicted)
        return;
    files->evicted = ARENA_NEW(&function->context->scratch, bool, function->temps.count);
    files->costs = spill_costs(function);
}

/* A tuple is spilled whole, so that its operands stay runs within one file. */
void evict(struct files *files, uint32_t temp)
{
    start_evicting(files);
    const struct mir_temp *info = mir_temp(files->function, temp);
    for (uint32_t i = temp - info->index; i < temp - info->index + info->dwords; i++) {
        files->evicted[i] = true;
        leave(files, i);
    }
}

uint32_t make_room(struct files *files, enum mir_file index, unsigned dwords,
                   const struct mir_inst *inst)
{
    struct mir_function *function = files->function;
    start_evicting(files);
    struct file *file = &files->file[index];
    uint32_t best = NO_PLACE;
    uint64_t best_cost = UNAFFORDABLE;
    for (uint32_t first = 0; first + dwords <= file->limit; first += mir_alignment(index, dwords)) {
        uint64_t cost = 0;
        for (unsigned i = 0; i < dwords; i++)
            cost += cost_of_freeing(files, file, first + i, inst);
        if (cost < best_cost && first >= file->floor) {
            best = first;
            best_cost = cost;
        }
    }
    if (best == NO_PLACE && file->floor)
        return NO_PLACE;
    if (best == NO_PLACE)
        fail(function->context, index == MIR_VGPRS ? FAILURE_BUDGET : FAILURE_INTERNAL,
             "one instruction needs more than the %u registers that are left for it", file->limit);
    for (unsigned i = 0; i < dwords; i++)
        while (file->places[best + i].occupant)
            evict(files, file->places[best + i].occupant);
    return best;
}
