/* Compiles all the inputs of a command, on as many threads as -j asks for. */
#ifndef DRIVER_CLI_BATCH_H
#define DRIVER_CLI_BATCH_H

#include "driver/cli/command.h"
#include "driver/cli/diagnostics.h"

/* Returns the highest status met. */
enum exit_status batch_run(const struct command *command);

#endif
