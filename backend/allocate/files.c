#include "backend/allocate/files.h"

/* At the top of the SGPRs: one through which copies pass, and an even pair for long branches. */
enum { SPARE_SGPRS = 4 };
/* GCN keeps full occupancy up to this many SGPRs beside the special ones. */
enum { CHEAP_SGPRS = 72 };

static void open_file(struct files *files, enum mir_file index, uint32_t limit)
{
    struct arena *arena = &files->function->context->scratch;
    uint32_t size = index == MIR_SGPRS ? ISA_VCC + 2 : limit, words = size / 64 + 2;
    struct file *file = &files->file[index];
    file->places = ARENA_NEW(arena, struct place, size);
    file->busy = ARENA_NEW(arena, uint64_t, 2 * words);
    file->promised = file->busy + words;
    file->ceiling = file->limit = limit;
}

void open_files(struct files *files, struct mir_function *function, uint32_t vgpr_limit,
                uint32_t margin)
{
    *files = (struct files){function, function->temps.items, .margin = margin};
    files->tenants = ARENA_NEW(&function->context->scratch, struct tenant, function->temps.count);
    uint32_t population[MIR_FILE_COUNT] = {0};
    const struct mir_temp *end = files->temps + function->temps.count;
    for (struct mir_temp *temp = files->temps; temp < end; temp++) {
        population[temp->file]++;
        temp->place = NO_PLACE;
    }
    open_file(files, MIR_SGPRS, function->target->chip->addressable_sgprs - SPARE_SGPRS);
    open_file(files, MIR_VGPRS, vgpr_limit);
    for (enum mir_file file = MIR_WHOLE_WAVE_VGPRS; file < MIR_FILE_COUNT; file++)
        if (population[file])
            open_file(files, file, 2 * population[file]);
    files->file[MIR_SGPRS].cheap = CHEAP_SGPRS;
    files->file[MIR_VGPRS].cheap = min_u32(function->vgpr_goal, vgpr_limit);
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
    uint32_t limit = files->file[file].ceiling;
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

/* The places of a word at which a run starts that has no bit of either set. */
static uint64_t run_starts(const uint64_t *taken, const uint64_t *also_taken, unsigned dwords)
{
    uint64_t low = taken[0] | also_taken[0], high = taken[1] | also_taken[1], blocked = low;
    for (unsigned i = 1; i < dwords; i++)
        blocked |= low >> i | high << (64 - i);
    return ~blocked;
}

static uint32_t lowest_run(const struct file *file, const uint64_t *avoided, unsigned dwords,
                           unsigned alignment)
{
    static const uint64_t aligned[] = {
        [1] = UINT64_MAX, [2] = 0x5555555555555555, [4] = 0x1111111111111111};
    uint32_t start = max_u32(file->floor, 64 * file->first_open);
    uint64_t allowed = aligned[alignment] & UINT64_MAX << start % 64;
    for (uint32_t word = start / 64; 64 * word < file->ceiling; word++) {
        uint64_t starts = run_starts(file->busy + word, avoided + word, dwords) & allowed;
        if (starts) {
            uint32_t first = 64 * word + lowest_bit(starts);
            return first + dwords <= file->ceiling ? first : NO_PLACE;
        }
        allowed = aligned[alignment];
    }
    return NO_PLACE;
}

uint32_t find_free(struct files *files, enum mir_file index, unsigned dwords)
{
    struct file *file = &files->file[index];
    while (file->busy[file->first_open] == UINT64_MAX)
        file->first_open++;
    unsigned alignment = mir_alignment(index, dwords);
    uint32_t first = lowest_run(file, file->promised, dwords, alignment);
    if (first != NO_PLACE && first + dwords <= file->cheap)
        return first;
    return lowest_run(file, file->busy, dwords, alignment);
}

void leave(struct files *files, uint32_t temp)
{
    struct file *file = &files->file[files->temps[temp].file];
    uint32_t number = files->temps[temp].place;
    struct place *place = &file->places[number];
    uint32_t *link = &place->occupant;
    for (; *link != temp; link = &files->tenants[*link].next_occupant)
        if (!*link)
            return;
    *link = files->tenants[temp].next_occupant;
    if (place->occupant)
        return;
    place->vacated = files->now;
    bitset_remove(file->busy, number);
    file->first_open = min_u32(file->first_open, number / 64);
}
