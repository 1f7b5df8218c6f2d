/* Bump allocation. An arena keeps its pages when it is reset, so a warm compile calls no malloc.
 * Allocation never returns NULL: exhaustion unwinds through fail().
 * Under AddressSanitizer only the bytes handed out may be touched, and red zones lie between. */
#ifndef SUPPORT_ARENA_H
#define SUPPORT_ARENA_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined __has_feature
#if __has_feature(address_sanitizer)
#define ARENA_POISONS
#endif
#elif defined __SANITIZE_ADDRESS__
#define ARENA_POISONS
#endif

#ifdef ARENA_POISONS
#include <sanitizer/asan_interface.h>
enum { ARENA_RED_ZONE_BYTES = 64 };
#else
#define ASAN_POISON_MEMORY_REGION(memory, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, bytes) ((void)0)
enum { ARENA_RED_ZONE_BYTES = 0 };
#endif

struct context;
struct arena_page;

struct arena {
    uintptr_t next, end;
    struct arena_page *used, *spare;
    struct context *context;
};

__attribute__((cold)) void arena_add_page(struct arena *arena, size_t bytes);
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

/* Uninitialized and aligned to 8 bytes. */
static inline void *arena_take(struct arena *arena, size_t bytes)
{
    size_t padded = (bytes + 7 + ARENA_RED_ZONE_BYTES) & ~(size_t)7;
    if (padded >= arena->end - arena->next)
        arena_add_page(arena, padded);
    void *memory = (void *)arena->next;
    arena->next += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

static inline void *arena_take_zeroed(struct arena *arena, size_t bytes)
{
    return memset(arena_take(arena, bytes), 0, bytes);
}

/* An array of `count` zeroed or uninitialized elements. */
#define ARENA_NEW(arena, type, count) \
    ((type *)arena_take_zeroed(arena, sizeof(type) * (size_t)(count)))
#define ARENA_RAW(arena, type, count) ((type *)arena_take(arena, sizeof(type) * (size_t)(count)))

/* Returns a larger copy of `items` and updates `capacity`. */
void *arena_grow(struct arena *arena, void *items, uint32_t *capacity, size_t item_bytes);

/* A growing array. All zeros is the empty one. A push may move the items. */
#define VECTOR(type)              \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

#define VECTOR_PUSH(arena, vector, ...)                                                        \
    do {                                                                                       \
        if ((vector).count == (vector).capacity)                                               \
            (vector).items =                                                                   \
                arena_grow(arena, (vector).items, &(vector).capacity, sizeof *(vector).items); \
        (vector).items[(vector).count] = (__VA_ARGS__);                                        \
        (vector).count++;                                                                      \
    } while (0)

#endif
