/* Writes depfiles, and escapes the names in them. */
#include "driver/cli/depfile.h"

#include <stdlib.h>
#include <string.h>

#include "driver/cli/paths.h"

/* Backslashes are plain, except for a run of them that leads up to an escaped character. */
static void write_name(FILE *stream, const char *name)
{
    for (const char *at = name; *at; at++) {
        char after_backslashes = at[strspn(at, "\\")];
        if (after_backslashes && strchr(" #:", after_backslashes))
            fputc('\\', stream);
        if (*at == '$')
            fputc('$', stream);
        fputc(*at, stream);
    }
}

static void write_file(FILE *stream, const char *before, const char *path, const char *after)
{
    if (!path || !strcmp(path, "-"))
        return;
    fputs(before, stream);
    write_name(stream, path);
    fputs(after, stream);
}

static void write_shared_files(FILE *stream, const struct command *command, const char *before,
                               const char *after)
{
    write_file(stream, before, command->pipeline, after);
    for (size_t i = 0; i < command->arguments.files.count; i++)
        write_file(stream, before, command->arguments.files.items[i], after);
}

void depfile_write_rule(FILE *stream, const struct command *command, const char *input)
{
    char *output = path_of_output(command, input);
    char *golden = path_of_golden(command, input);
    write_name(stream, command->depfile_target ? command->depfile_target : output);
    fputc(':', stream);
    write_file(stream, " ", input, "");
    write_file(stream, " ", golden, "");
    write_shared_files(stream, command, " ", "");
    fputc('\n', stream);
    free(output);
    free(golden);
}

void depfile_write_end(FILE *stream, const struct command *command)
{
    write_shared_files(stream, command, "", ":\n");
}
