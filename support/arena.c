#include "support/arena.h"

#include <stdlib.h>

#include "support/context.h"

/* The test of exhaustion makes this 1, so that every allocation asks malloc. */
#ifndef SMALLEST_PAGE_BYTES
#define SMALLEST_PAGE_BYTES (256 * 1024)
#endif

enum { FIRST_CAPACITY = 8 };

struct arena_page {
    struct arena_page *next;
    size_t bytes;
    uint64_t memory[];
};

static struct arena_page *take_spare(struct arena *arena, size_t bytes)
{
    for (struct arena_page **link = &arena->spare; *link; link = &(*link)->next) {
        struct arena_page *page = *link;
        if (page->bytes >= bytes) {
            *link = page->next;
            return page;
        }
    }
    return NULL;
}

static void free_pages(struct arena_page **list)
{
    while (*list) {
        struct arena_page *page = *list;
        *list = page->next;
        free(page);
    }
}

static void start_page(struct arena *arena)
{
    struct arena_page *page = arena->used;
    ASAN_POISON_MEMORY_REGION(page->memory, page->bytes);
    arena->next = (uintptr_t)page->memory;
    arena->end = arena->next + page->bytes;
}

void arena_add_page(struct arena *arena, size_t bytes)
{
    struct arena_page *page = take_spare(arena, bytes);
    if (!page) {
        /* Every spare is too small. Keeping them would let a long batch hoard memory. */
        free_pages(&arena->spare);
        bytes = bytes < SMALLEST_PAGE_BYTES ? SMALLEST_PAGE_BYTES : bytes;
        page = bytes < SIZE_MAX / 2 ? malloc(sizeof *page + bytes) : NULL;
        if (!page)
            fail(arena->context, FAILURE_MEMORY, "out of memory");
        page->bytes = bytes;
    }
    page->next = arena->used;
    arena->used = page;
    start_page(arena);
}

/* The oldest page stays in use, and most compilations need no other. */
void arena_reset(struct arena *arena)
{
    if (!arena->used)
        return;
    while (arena->used->next) {
        struct arena_page *page = arena->used;
        arena->used = page->next;
        page->next = arena->spare;
        arena->spare = page;
        ASAN_POISON_MEMORY_REGION(page->memory, page->bytes);
    }
    start_page(arena);
}

void arena_free(struct arena *arena)
{
    free_pages(&arena->used);
    free_pages(&arena->spare);
    arena->next = arena->end = 0;
}

void *arena_grow(struct arena *arena, void *items, uint32_t *capacity, size_t item_bytes)
{
    if (*capacity > UINT32_MAX / 2)
        fail(arena->context, FAILURE_MEMORY, "out of memory");
    uint32_t larger = *capacity ? 2 * *capacity : FIRST_CAPACITY;
    void *copy = arena_take(arena, larger * item_bytes);
    if (*capacity)
        memcpy(copy, items, *capacity * item_bytes);
    *capacity = larger;
    return copy;
}
