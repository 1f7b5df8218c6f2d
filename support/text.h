/* A growing run of bytes in an arena, for text and binary output. Start one as {.arena = ...}. */
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include <stdarg.h>

#include "support/arena.h"

/* To MinGW's gcc, `printf` means Microsoft's formats, though in C11 it links the standard ones. */
#if defined __MINGW32__ && !defined __clang__
#define PRINTF_LIKE(format_index, first) __attribute__((format(gnu_printf, format_index, first)))
#else
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))
#endif

struct text {
    struct arena *arena;
    char *bytes; /* NULL while empty; otherwise a zero byte follows the last one */
    size_t length, capacity;
};

void text_grow(struct text *text, size_t more);

/* Lengthens the text, and returns the new bytes for the caller to fill. */
static inline char *text_extend(struct text *text, size_t more)
{
    if (text->length + more >= text->capacity)
        text_grow(text, more);
    char *added = text->bytes + text->length;
    text->length += more;
    added[more] = '\0';
    return added;
}

void text_append(struct text *text, const void *bytes, size_t length);
void text_print(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprint(struct text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

#endif
