/* Files that appear whole or not at all. A regular file is written beside its place and renamed
 * into it; standard output ("-"), devices and pipes are written directly. A function that returns
 * false has said why. */
#ifndef DRIVER_CLI_OUTPUT_H
#define DRIVER_CLI_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct output {
    FILE *stream;
    const char *name;
    char *temporary_path, *final_path; /* NULL if written directly */
    struct output *next_unfinished;
};

/* Follow a successful open with output_commit() or output_discard(). */
bool output_open(struct output *output, const char *path);
bool output_flush(struct output *output);
bool output_commit(struct output *output);
void output_discard(struct output *output);

/* Removes the temporary files of all open outputs. Safe in a signal handler. */
void output_remove_unfinished(void);

bool output_is_standard(const char *path);
bool output_flush_standard(void);
/* Makes the folder and its parents, where they are missing. */
bool output_make_folder(const char *path);

#endif
