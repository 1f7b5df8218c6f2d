/* Choosing which temporaries lose their registers when a file is full. */
#include "backend/allocate/files.h"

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

/* Without an instruction, this is a quick lower bound. */
static inline uint64_t cost_of_freeing(const struct files *files, const struct file *file,
                                       uint32_t place, const struct mir_inst *inst)
{
    uint32_t temp = file->places[place].occupant;
    if (!temp)
        return bitset_has(file->busy, place) ? UNAFFORDABLE : 0;
    uint64_t cost = 0;
    for (; temp; temp = files->tenants[temp].next_occupant) {
        if (mir_temp(files->function, temp)->unspillable)
            return UNAFFORDABLE;
        cost += inst && is_source(inst, temp) ? LAST_RESORT : files->costs[temp];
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

static void clear_margin(struct files *files, struct file *file)
{
    file->spread = 0;
    file->margin = min_u32(files->margin, file->limit / 2);
    for (uint32_t place = file->limit - file->margin; place < file->limit; place++)
        for (uint32_t temp;
             (temp = file->places[place].occupant) && !files->temps[temp].unspillable;)
            evict(files, temp);
}

struct victim {
    uint32_t place;
    uint64_t cost;
};

static struct victim cheapest_run(const struct files *files, mir_operand def,
                                  const struct mir_inst *inst, uint32_t from, uint32_t to)
{
    enum mir_file index = files->temps[def.value].file;
    const struct file *file = &files->file[index];
    uint32_t step = mir_alignment(index, def.dwords);
    struct victim best = {NO_PLACE, UNAFFORDABLE};
    for (uint32_t first = round_up(from, step); first + def.dwords <= to; first += step) {
        uint64_t cost = 0;
        for (unsigned i = 0; i < def.dwords && cost < best.cost; i++)
            cost += cost_of_freeing(files, file, first + i, NULL);
        if (cost >= best.cost)
            continue;
        cost = 0;
        for (unsigned i = 0; i < def.dwords; i++)
            cost += cost_of_freeing(files, file, first + i, inst);
        if (cost < best.cost)
            best = (struct victim){first, cost};
    }
    return best;
}

/* Where spills are many, the cheapest of a few neighbours is nearly as good as that of all. */
static struct victim choose_victim(struct files *files, struct file *file, mir_operand def,
                                   const struct mir_inst *inst)
{
    enum { CAREFUL_CHOICES = 256, NEIGHBOURS = 24 };
    if (++files->choices > CAREFUL_CHOICES && file->floor + NEIGHBOURS < file->ceiling) {
        uint32_t starts = file->ceiling - NEIGHBOURS - file->floor + 1;
        uint32_t from = file->floor + (uint32_t)((uint64_t)files->choices * NEIGHBOURS % starts);
        struct victim near = cheapest_run(files, def, inst, from, from + NEIGHBOURS);
        if (near.cost < LAST_RESORT)
            return near;
    }
    return cheapest_run(files, def, inst, file->floor, file->ceiling);
}

uint32_t make_room(struct files *files, mir_operand def, const struct mir_inst *inst)
{
    const struct mir_temp *info = &files->temps[def.value];
    struct file *file = &files->file[info->file];
    start_evicting(files);
    if (!file->margin)
        clear_margin(files, file);
    file->ceiling = file->limit - (info->unspillable ? 0 : file->margin);
    struct victim victim = choose_victim(files, file, def, inst);
    if (!info->unspillable && files->costs[def.value] * def.dwords < victim.cost)
        return NO_PLACE;
    uint32_t best = victim.place;
    if (best == NO_PLACE)
        fail(files->function->context, info->file == MIR_VGPRS ? FAILURE_BUDGET : FAILURE_INTERNAL,
             "one instruction needs more than the %u registers that are left for it", file->limit);
    for (unsigned i = 0; i < def.dwords; i++)
        while (file->places[best + i].occupant)
            evict(files, file->places[best + i].occupant);
    return best;
}
