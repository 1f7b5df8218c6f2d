#include "support/text.h"

#include <stdio.h>

enum { SPARE_BYTES = 1024 };

void text_grow(struct text *text, size_t more)
{
    size_t capacity = 2 * text->length + more + SPARE_BYTES;
    char *bytes = arena_take(text->arena, capacity);
    if (text->length)
        memcpy(bytes, text->bytes, text->length);
    text->bytes = bytes;
    text->capacity = capacity;
}

void text_append(struct text *text, const void *bytes, size_t length)
{
    char *added = text_extend(text, length);
    if (length)
        memcpy(added, bytes, length);
}

void text_vprint(struct text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    vsnprintf(text_extend(text, length), length + 1, format, arguments);
}

void text_print(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprint(text, format, arguments);
    va_end(arguments);
}
