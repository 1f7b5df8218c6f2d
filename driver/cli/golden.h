/* --check: compares an output with a stored one. */
#ifndef DRIVER_CLI_GOLDEN_H
#define DRIVER_CLI_GOLDEN_H

#include <stdbool.h>

#include "driver/cli/diagnostics.h"

struct bytes {
    const char *start;
    size_t size;
};

/* If they differ, says where, as an error in the input called `name`. */
enum exit_status golden_check(const char *name, const char *golden_path, struct bytes output,
                              bool is_binary);

#endif
