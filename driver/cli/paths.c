/* Derives output names, and refuses commands whose files collide. */
#define _XOPEN_SOURCE 700
#include "driver/cli/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/cli/diagnostics.h"

enum { CLAIMS_PER_INPUT = 4, SHARED_CLAIMS = 3 };

/* A file that the command reads or writes. */
struct claim {
    char *place;       /* equal for any two spellings of one path */
    const char *owner; /* the input, or the option */
    bool writes;
};

/* Resolving takes a system call for each part of a path, and a batch names few folders. */
struct folder {
    char *spelling, *resolved;
};

struct claims {
    struct claim *items;
    size_t count;
    struct folder inputs, outputs; /* the last of each */
};

bool path_ends_with(const char *text, const char *suffix)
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
    return path_ends_with(path, ".spvasm");
}

char *path_stem(const char *path)
{
    char *stem = allocated(strdup(file_name(path)));
    if (path_ends_with(stem, ".spv") || path_is_assembly(stem))
        *strrchr(stem, '.') = '\0';
    return stem;
}

static char *output_in(const struct command *command, const char *folder, const char *input)
{
    char *stem = path_stem(input);
    char *path = format_string("%s%s%s.%s", folder, path_ends_with(folder, "/") ? "" : "/", stem,
                               command->format->extension);
    free(stem);
    return path;
}

char *path_of_output(const struct command *command, const char *input)
{
    if (command->out_dir)
        return output_in(command, command->out_dir, input);
    return command->output ? allocated(strdup(command->output)) : NULL;
}

char *path_resolve(const char *path)
{
    char *resolved = realpath(path, NULL);
    return !resolved && errno == ENOMEM ? allocated(NULL) : resolved;
}

static bool is_folder(const char *path)
{
    struct stat file;
    return !stat(path, &file) && S_ISDIR(file.st_mode);
}

char *path_of_golden(const struct command *command, const char *input)
{
    if (!command->golden)
        return NULL;
    return is_folder(command->golden) ? output_in(command, command->golden, input)
                                      : allocated(strdup(command->golden));
}

char *path_of_own_depfile(const struct command *command, const char *input)
{
    if (!command->writes_dependencies || command->depfile)
        return NULL;
    char *output = path_of_output(command, input);
    char *extension = strrchr(file_name(output), '.');
    if (extension)
        *extension = '\0';
    char *path = format_string("%s.d", output);
    free(output);
    return path;
}

static void forget_folder(struct folder *folder)
{
    free(folder->spelling);
    free(folder->resolved);
}

/* Resolves the file's folder if that exists. */
static char *place_in_folder(struct folder *last, const char *path)
{
    char *spelling = allocated(strndup(path, (size_t)(file_name(path) - path)));
    if (last->spelling && !strcmp(spelling, last->spelling)) {
        free(spelling);
    } else {
        forget_folder(last);
        *last = (struct folder){spelling, path_resolve(*spelling ? spelling : ".")};
    }
    const char *folder = last->resolved ? last->resolved : last->spelling;
    return format_string("%s%s%s", folder, path_ends_with(folder, "/") ? "" : "/", file_name(path));
}

/* Returns NULL for a device such as /dev/null, to which any number of outputs may go. */
static char *place_of(struct folder *last, const char *path)
{
    struct stat file;
    if (lstat(path, &file) || S_ISREG(file.st_mode))
        return place_in_folder(last, path);
    if (!stat(path, &file) && S_ISCHR(file.st_mode))
        return NULL;
    char *whole = path_resolve(path);
    return whole ? whole : place_in_folder(last, path);
}

static void claim(struct claims *claims, const char *path, const char *owner, bool writes)
{
    if (!path)
        return;
    char *place = !strcmp(path, "-") ? allocated(strdup(writes ? "<stdout>" : "<stdin>"))
                                     : place_of(writes ? &claims->outputs : &claims->inputs, path);
    if (place)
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

static void claim_and_free(struct claims *claims, char *path, const char *owner, bool writes)
{
    claim(claims, path, owner, writes);
    free(path);
}

static void claim_files(struct claims *claims, const struct command *command)
{
    const struct strings *response_files = &command->arguments.files;
    size_t most = CLAIMS_PER_INPUT * command->input_count + SHARED_CLAIMS + response_files->count;
    claims->items = allocated(calloc(most, sizeof *claims->items));
    for (size_t i = 0; i < command->input_count; i++) {
        const char *input = command->inputs[i];
        if (command->out_dir && !strcmp(input, "-"))
            exit_with_usage_error("standard input has no name for --out-dir; use -o");
        claim(claims, input, input, false);
        claim_and_free(claims, path_of_golden(command, input), command->golden, false);
        claim_and_free(claims, path_of_output(command, input), input, true);
        claim_and_free(claims, path_of_own_depfile(command, input), "-MD", true);
    }
    for (size_t i = 0; i < response_files->count; i++)
        claim(claims, response_files->items[i], response_files->items[i], false);
    claim(claims, command->pipeline, command->pipeline, false);
    claim(claims, command->info, "--info", true);
    claim(claims, command->depfile, "-MF", true);
}

/* No escape for these suits both Make and Ninja. */
static void check_depfile_name(const char *name)
{
    if (name && strpbrk(name, "\n\r\t;|"))
        exit_with_usage_error("a depfile cannot hold the name '%s'", name);
}

static void check_depfile_names(const struct command *command)
{
    const char *names[] = {command->output, command->out_dir, command->pipeline, command->golden,
                           command->depfile_target};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        check_depfile_name(names[i]);
    for (size_t i = 0; i < command->input_count; i++)
        check_depfile_name(command->inputs[i]);
    for (size_t i = 0; i < command->arguments.files.count; i++)
        check_depfile_name(command->arguments.files.items[i]);
}

void paths_check(const struct command *command)
{
    if (command->output && command->format->binary && !strcmp(command->output, "-") &&
        isatty(STDOUT_FILENO))
        exit_with_usage_error("binary output would go to a terminal; redirect it or --emit asm");
    if (command->golden && command->input_count > 1 && !is_folder(command->golden))
        exit_with_usage_error("with several inputs, --check takes a folder that --out-dir filled");
    if (command->writes_dependencies || command->depfile)
        check_depfile_names(command);
    struct claims claims = {0};
    claim_files(&claims, command);
    qsort(claims.items, claims.count, sizeof *claims.items, compare_claims);
    for (size_t i = 1; i < claims.count; i++)
        check_pair(&claims.items[i - 1], &claims.items[i]);
    for (size_t i = 0; i < claims.count; i++)
        free(claims.items[i].place);
    free(claims.items);
    forget_folder(&claims.inputs);
    forget_folder(&claims.outputs);
}
