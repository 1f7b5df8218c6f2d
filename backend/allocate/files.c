#include "backend/allocate/files.h"

/* At the top of the SGPRs: one through which copies pass, and an even pair for long branches. */
enum { SPARE_SGPRS = 4 };
/* GCN keeps full occupancy up to this many SGPRs beside the special ones. */
enum { CHEAP_SGPRS = 72 };
/* Each costs an instruction, and a search of its block. */
enum { MAX_MOVES = 32 };
/* How many VGPRs beyond its demand a shader spreads over, if they cost no occupancy. */
enum { SPREAD_ROOM = 12 };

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

void open_files(struct files *files, struct mir_function *function, const struct attempt *attempt)
{
    uint32_t vgpr_limit = attempt->vgpr_limit;
    *files = (struct files){function, function->temps.items, .style = attempt->style,
                            .vgpr_goal = attempt->vgpr_goal, .margin = attempt->margin};
    files->moves_left = attempt->style == FROM_BOTH_ENDS ? MAX_MOVES : 0;
    files->tenants = ARENA_NEW(&function->context->scratch, struct tenant,
                               function->temps.count + files->moves_left);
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
    files->file[MIR_VGPRS].cheap = min_u32(attempt->vgpr_goal, vgpr_limit);
    if (attempt->style == SPREAD)
        files->file[MIR_VGPRS].spread =
            min_u32(files->file[MIR_VGPRS].cheap, function->vgpr_demand + SPREAD_ROOM);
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
    if (index == MIR_VGPRS)
        end = isa_vgprs_for_waves(target, isa_waves_for_vgprs(target, end));
    file->cheap = min_u32(end, file->limit);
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

static uint32_t first_free_from(const struct file *file, uint32_t start)
{
    uint64_t allowed = UINT64_MAX << start % 64;
    for (uint32_t word = start / 64; 64 * word < file->spread; word++, allowed = UINT64_MAX) {
        uint64_t open = ~(file->busy[word] | file->promised[word]) & allowed;
        if (open)
            return 64 * word + lowest_bit(open);
    }
    return NO_PLACE;
}

uint32_t find_next_free(struct file *file)
{
    uint32_t place = first_free_from(file, file->cursor);
    if (place >= file->spread)
        place = first_free_from(file, 0);
    if (place >= file->spread)
        return NO_PLACE;
    file->cursor = place + 1;
    return place;
}

/* A place between two busy ones is best, since no tuple could use it. */
uint32_t find_last_free(const struct file *file, uint32_t end)
{
    while (end) {
        uint32_t word = (end - 1) / 64;
        uint64_t open = ~(file->busy[word] | file->promised[word]) & low_bits(end - 64 * word);
        uint64_t lone = open & ~(open << 1) & ~(open >> 1);
        if (open)
            return 64 * word + highest_bit(lone ? lone : open);
        end = 64 * word;
    }
    return NO_PLACE;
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
    bitset_remove(file->busy, number);
    file->first_open = min_u32(file->first_open, number / 64);
}
