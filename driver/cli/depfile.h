/* -MD: what an output depends on, in the syntax that Make and Ninja share. */
#ifndef DRIVER_CLI_DEPFILE_H
#define DRIVER_CLI_DEPFILE_H

#include <stdio.h>

#include "driver/cli/command.h"

void depfile_write_rule(FILE *stream, const struct command *command, const char *input);
/* Ends a depfile with an empty rule for each file that all inputs share, so that Make carries on
 * when one is renamed. */
void depfile_write_end(FILE *stream, const struct command *command);

#endif
