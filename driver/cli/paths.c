/* Derives output names, and refuses commands whose files collide. */
#define _XOPEN_SOURCE 700
#include "driver/cli/paths.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/cli/diagnostics.h"

/* A file that the command reads or writes. */
struct claim {
    char *place;       /* equal for any two spellings of one path */
    const char *owner; /* the input, or "--info" */
    bool writes;
};

struct claims {
    struct claim *items;
    size_t count;
};

static bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && !strcmp(text + length - strlen(suffix), suffix);
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_is_assembly(const char *path)
{
    return ends_with(path, ".spvasm");
}

char *path_stem(const char *path)
{
    char *stem = allocated(strdup(file_name(path)));
    if (ends_with(stem, ".spv") || path_is_assembly(stem))
        *strrchr(stem, '.') = '\0';
    return stem;
}

char *path_of_output(const struct command *command, const char *input)
{
    if (!command->out_dir)
        return command->output ? allocated(strdup(command->output)) : NULL;
    char *stem = path_stem(input);
    char *path =
        format_string("%s%s%s.%s", command->out_dir, ends_with(command->out_dir, "/") ? "" : "/",
                      stem, command->format->extension);
    free(stem);
    return path;
}

/* Resolves as much of the path as exists: all of it, its folder, or none. */
static char *resolve(const char *path)
{
    char *whole = realpath(path, NULL);
    if (whole)
        return whole;
    char *folder = format_string("%.*s.", (int)(file_name(path) - path), path);
    char *resolved = realpath(folder, NULL);
    char *place = format_string("%s/%s", resolved ? resolved : folder, file_name(path));
    free(resolved);
    free(folder);
    return place;
}

static void claim(struct claims *claims, const char *path, const char *owner, bool writes)
{
    /* Any number of outputs may go to a device such as /dev/null. */
    struct stat file;
    if (!stat(path, &file) && S_ISCHR(file.st_mode))
        return;
    char *place =
        !strcmp(path, "-") ? allocated(strdup(writes ? "<stdout>" : "<stdin>")) : resolve(path);
    claims->items[claims->count++] = (struct claim){place, owner, writes};
}

/* By place, with readers before writers. */
static int compare_claims(const void *left, const void *right)
{
    const struct claim *a = left, *b = right;
    int order = strcmp(a->place, b->place);
    if (order)
        return order;
    return a->writes != b->writes ? a->writes - b->writes : strcmp(a->owner, b->owner);
}

static void check_pair(const struct claim *first, const struct claim *second)
{
    if (strcmp(first->place, second->place) != 0)
        return;
    if (first->writes)
        exit_with_usage_error("both %s and %s would write %s", first->owner, second->owner,
                              first->place);
    if (second->writes)
        exit_with_usage_error("an output would replace the input %s", first->owner);
    if (!strcmp(first->owner, "-"))
        exit_with_usage_error("standard input can be read only once");
}

void paths_check(const struct command *command)
{
    if (command->output && command->format->binary && !strcmp(command->output, "-") &&
        isatty(STDOUT_FILENO))
        exit_with_usage_error("binary output would go to a terminal; redirect it or --emit asm");
    struct claims claims = {
        .items = allocated(calloc(2 * command->input_count + 2, sizeof(struct claim)))};
    for (size_t i = 0; i < command->input_count; i++) {
        const char *input = command->inputs[i];
        if (command->out_dir && !strcmp(input, "-"))
            exit_with_usage_error("standard input has no name for --out-dir; use -o");
        claim(&claims, input, input, false);
        char *output = path_of_output(command, input);
        if (output)
            claim(&claims, output, input, true);
        free(output);
    }
    if (command->pipeline)
        claim(&claims, command->pipeline, command->pipeline, false);
    if (command->info)
        claim(&claims, command->info, "--info", true);
    qsort(claims.items, claims.count, sizeof *claims.items, compare_claims);
    for (size_t i = 1; i < claims.count; i++)
        check_pair(&claims.items[i - 1], &claims.items[i]);
    for (size_t i = 0; i < claims.count; i++)
        free(claims.items[i].place);
    free(claims.items);
}
