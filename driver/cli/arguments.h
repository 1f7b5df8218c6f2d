/* The command's arguments, with each @FILE replaced by the words in that file. */
#ifndef DRIVER_CLI_ARGUMENTS_H
#define DRIVER_CLI_ARGUMENTS_H

#include <stddef.h>

/* A NULL follows the last item. */
struct strings {
    char **items;
    size_t count, capacity;
};

struct arguments {
    struct strings words;
    struct strings files;    /* the response files that were read */
    struct strings contents; /* their text, into which the other two point */
};

/* Leaves out the program's name. Exits if a file cannot be read or is malformed. */
void arguments_expand(struct arguments *arguments, char **argv);
void arguments_free(struct arguments *arguments);

#endif
