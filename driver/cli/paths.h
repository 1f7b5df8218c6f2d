/* The names of inputs and outputs. Strings that are not const are the caller's to free. */
#ifndef DRIVER_CLI_PATHS_H
#define DRIVER_CLI_PATHS_H

#include "driver/cli/command.h"

bool path_ends_with(const char *text, const char *suffix);
bool path_is_assembly(const char *path);
/* The file's name without its folder, and without .spv or .spvasm. */
char *path_stem(const char *path);
/* As realpath(): NULL if there is no such file. */
char *path_resolve(const char *path);
/* Where an input's output goes; NULL if only --info or --stats is wanted. */
char *path_of_output(const struct command *command, const char *input);
/* Likewise, the file with which --check compares, and the depfile of -MD without -MF. */
char *path_of_golden(const struct command *command, const char *input);
char *path_of_own_depfile(const struct command *command, const char *input);

/* Exits if two outputs would go to one place, or an output would replace an input. */
void paths_check(const struct command *command);

#endif
