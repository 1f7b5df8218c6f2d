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
    bool replaces;
    struct output *next_unfinished;
};

/* Follow an open with output_commit() or output_discard(). Both do nothing to an output that is all
 * zeros, failed to open, or has been through either. */
bool output_open(struct output *output, const char *path);
bool output_flush(struct output *output);
/* Ends the writing, so that an output which awaits its turn holds no file descriptor. */
bool output_close(struct output *output);
bool output_commit(struct output *output);
void output_discard(struct output *output);

/* For a process that is ending: removes all temporary files, and halts any thread that would make
 * another. Safe in a signal handler. */
void output_remove_unfinished(void);

bool output_is_standard(const char *path);
bool output_flush_standard(void);
/* Makes the folder and its parents, where they are missing. */
bool output_make_folder(const char *path);

#endif
