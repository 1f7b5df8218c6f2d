/* Response files, quoted as for gcc: white space parts words, single or double quotes keep it, and
 * a backslash anywhere makes the next character plain. Where gcc would guess, at a missing file or
 * an open quote, this gives an error. */
#include "driver/cli/arguments.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "driver/cli/diagnostics.h"
#include "driver/cli/input.h"

enum { MAX_NESTING = 32 };

static void push(struct strings *list, char *item)
{
    if (list->count + 2 > list->capacity) {
        list->capacity = 2 * list->count + 2;
        list->items = allocated(realloc(list->items, list->capacity * sizeof *list->items));
    }
    list->items[list->count++] = item;
    list->items[list->count] = NULL;
}

_Noreturn static void reject(const struct input *file, const char *reason)
{
    diagnose(file->name, "error", "%s", reason);
    exit(EXIT_USAGE);
}

/* Unquotes the word at `at` in place, and returns where the search for the next one starts. */
static char *cut_word(const struct input *file, char *at)
{
    char *end = at;
    char quote = '\0';
    for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (*at == '\\' && at[1])
            *end++ = *++at;
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? '\0' : *at;
        else
            *end++ = *at;
    }
    if (quote)
        reject(file, "a quote is not closed");
    at += *at != '\0';
    *end = '\0';
    return at;
}

static void add_word(struct arguments *arguments, char *word, unsigned depth);

static void add_file(struct arguments *arguments, char *path, unsigned depth)
{
    struct input file;
    if (!input_read_bytes(&file, path))
        exit(EXIT_INVALID);
    push(&arguments->files, path);
    push(&arguments->contents, file.bytes);
    if (depth == MAX_NESTING)
        reject(&file, "response files name each other without end");
    if (input_is_utf16(&file))
        reject(&file, "it is UTF-16; save it as UTF-8");
    if (strlen(file.bytes) != file.size)
        reject(&file, "it is not a text file");
    input_clean_text(&file);
    for (char *at = file.bytes; *at;) {
        char *word = at;
        if (isspace((unsigned char)*at)) {
            at++;
        } else {
            at = cut_word(&file, word);
            add_word(arguments, word, depth + 1);
        }
    }
}

static void add_word(struct arguments *arguments, char *word, unsigned depth)
{
    if (word[0] == '@' && word[1])
        add_file(arguments, word + 1, depth);
    else
        push(&arguments->words, word);
}

void arguments_expand(struct arguments *arguments, char **argv)
{
    *arguments = (struct arguments){0};
    for (argv += *argv != NULL; *argv; argv++)
        add_word(arguments, *argv, 0);
}

void arguments_free(struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->contents.count; i++)
        free(arguments->contents.items[i]);
    free(arguments->contents.items);
    free(arguments->files.items);
    free(arguments->words.items);
}
