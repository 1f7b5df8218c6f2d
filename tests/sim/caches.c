/* The caches below L2, which are not coherent. Device memory stands for L2.
 *
 * Each is direct-mapped, is filled by a load that misses, and keeps a line until that line is
 * displaced or invalidated. Stores write through, and reach no cache but the writer's own. */
#include "memory.h"

#include <string.h>

enum { LINE_BYTES = 64, LINES = 256, UNITS_PER_WGP = 2, UNITS_PER_ARRAY = 4 };
enum level { VECTOR_CACHE, SCALAR_CACHE, MIDDLE_CACHE, LEVELS };

struct cache {
    uint64_t tags[LINES]; /* a line's number; 0 if there is none */
    uint8_t lines[LINES][LINE_BYTES];
};

struct caches {
    struct cache *at[LEVELS][COMPUTE_UNITS]; /* each made when it is first needed */
};

struct caches *create_caches(struct machine *machine)
{
    return memset(allocate(machine, sizeof(struct caches)), 0, sizeof(struct caches));
}

static struct cache *cache_of(const struct wave *wave, enum level level)
{
    static const unsigned sharers[] = {1, UNITS_PER_WGP, UNITS_PER_ARRAY};
    struct cache **cache = &wave->machine->caches->at[level][wave->compute_unit / sharers[level]];
    if (!*cache) {
        *cache = allocate(wave->machine, sizeof **cache);
        memset((*cache)->tags, 0, sizeof(*cache)->tags);
    }
    return *cache;
}

/* Buffers differ in their high address bits alone, so those take part. */
static unsigned slot_of(uint64_t line)
{
    return (unsigned)((line + (line >> 26) * 37) % LINES);
}

static void drop(struct cache *cache, uint64_t line)
{
    if (cache->tags[slot_of(line)] == line)
        cache->tags[slot_of(line)] = 0;
}

/* Returns the line as this cache and those behind it show it. `memory` is the line in L2. */
static const uint8_t *look_up(const struct wave *wave, const struct instruction *instruction,
                              enum level level, uint64_t line, const uint8_t *memory)
{
    struct cache *cache = cache_of(wave, level);
    unsigned slot = slot_of(line);
    bool by_dlc = level == MIDDLE_CACHE && wave->generation != GFX11;
    bool bypass = by_dlc ? instruction->dlc : instruction->glc;
    if (!bypass && cache->tags[slot] == line)
        return cache->lines[slot];
    if (level != MIDDLE_CACHE && wave->generation > GFX9)
        memory = look_up(wave, instruction, MIDDLE_CACHE, line, memory);
    if (bypass) {
        drop(cache, line);
        return memory;
    }
    cache->tags[slot] = line;
    return memcpy(cache->lines[slot], memory, LINE_BYTES);
}

static unsigned bytes_in_line(uint64_t address, unsigned bytes)
{
    unsigned room = LINE_BYTES - address % LINE_BYTES;
    return bytes < room ? bytes : room;
}

void cached_read(const struct wave *wave, const struct instruction *instruction, uint64_t address,
                 const uint8_t *memory, unsigned bytes, uint8_t *result)
{
    enum level level = instruction->classes & SMEM ? SCALAR_CACHE : VECTOR_CACHE;
    for (unsigned done = 0, part; done < bytes; done += part) {
        unsigned offset = (address + done) % LINE_BYTES;
        const uint8_t *line = look_up(wave, instruction, level, (address + done) / LINE_BYTES,
                                      memory + done - offset);
        part = bytes_in_line(address + done, bytes - done);
        copy_bytes(result + done, line + offset, part);
    }
}

void note_write(const struct wave *wave, const struct instruction *instruction, uint64_t address,
                const uint8_t *memory, unsigned bytes)
{
    struct cache *first = cache_of(wave, VECTOR_CACHE);
    for (unsigned done = 0, part; done < bytes; done += part) {
        uint64_t line = (address + done) / LINE_BYTES;
        part = bytes_in_line(address + done, bytes - done);
        if (is_atomic(instruction) || instruction->glc)
            drop(first, line);
        else if (first->tags[slot_of(line)] == line)
            copy_bytes(first->lines[slot_of(line)] + (address + done) % LINE_BYTES, memory + done,
                       part);
        if (wave->generation > GFX9)
            drop(cache_of(wave, MIDDLE_CACHE), line);
    }
}

/* It takes effect at once, so it overtakes any earlier load that nothing has waited for. */
static void empty(const struct wave *wave, enum level level)
{
    if (wave->machine->caches) {
        struct cache *cache = cache_of(wave, level);
        memset(cache->tags, 0, sizeof cache->tags);
    }
}

static void invalidate_scope(struct wave *wave, const struct instruction *instruction)
{
    if (instruction->glc)
        empty(wave, VECTOR_CACHE);
    if (instruction->dlc)
        empty(wave, MIDDLE_CACHE);
    count_event(wave, VM_QUEUE, instruction, TO_MEMORY);
}

/* No cache here holds a dirty line. */
static void write_back(struct wave *wave, const struct instruction *instruction)
{
    count_event(wave, VS_QUEUE, instruction, TO_MEMORY);
}

static void invalidate(struct wave *wave, const struct instruction *instruction)
{
    empty(wave, instruction->operation->variant);
    if (instruction->classes & SMEM)
        count_event(wave, SMEM_QUEUE, instruction, TO_MEMORY);
}

/* The _vol forms drop only what is mapped as volatile. HSA maps buffers so, and LLVM's code for HSA
 * depends on it. */
const struct operation cache_operations[] = {
    {"wbinvl1 wbinvl1_vol gl0_inv", invalidate, {NULL}, {NONE}, 0, 0, VECTOR_CACHE},
    {"inv", invalidate_scope, {NULL}, {NONE}, 0, 0, 0},
    {"wb", write_back, {NULL}, {NONE}, 0, 0, 0},
    {"gl1_inv", invalidate, {NULL}, {NONE}, 0, 0, MIDDLE_CACHE},
    {"dcache_inv dcache_inv_vol", invalidate, {NULL}, {NONE}, 0, 0, SCALAR_CACHE},
    {0},
};
