/* libFuzzer's mutator for the two kinds of text. Changing bytes mostly breaks the syntax; changing
 * a whole number, word or line reaches what lies behind it. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

struct span {
    size_t first, end;
};

static int is_word(int byte)
{
    return isalnum(byte) || byte == '_';
}

static int is_in_line(int byte)
{
    return byte != '\n';
}

/* The first run of such bytes from a random place on, which may be empty. */
static struct span any_run(const uint8_t *text, size_t bytes, int (*belongs)(int), uint64_t *random)
{
    size_t first = random_below(random, bytes);
    while (first < bytes && !belongs(text[first]))
        first++;
    struct span span = {first, first};
    while (span.first && belongs(text[span.first - 1]))
        span.first--;
    while (span.end < bytes && belongs(text[span.end]))
        span.end++;
    return span;
}

size_t LLVMFuzzerCustomMutator(uint8_t *text, size_t bytes, size_t capacity, unsigned seed)
{
    static int (*const kinds[])(int) = {isdigit, isdigit, is_word, is_in_line, NULL, NULL};
    uint64_t random = seed;
    int (*belongs)(int) = kinds[random_below(&random, sizeof kinds / sizeof *kinds)];
    if (!bytes || !belongs)
        return LLVMFuzzerMutate(text, bytes, capacity);
    struct span old = any_run(text, bytes, belongs, &random);
    struct span other = any_run(text, bytes, belongs, &random);
    char new[256];
    if (belongs == kinds[0])
        snprintf(new, sizeof new, "%u", edge_value(&random));
    else
        snprintf(new, sizeof new, "%.*s", (int)(other.end - other.first), text + other.first);
    size_t length = strlen(new), rest = bytes - old.end;
    if (old.first + length + rest > capacity)
        return bytes;
    memmove(text + old.first + length, text + old.end, rest);
    for (size_t i = 0; i < length; i++)
        text[old.first + i] = (uint8_t)new[i];
    return old.first + length + rest;
}
