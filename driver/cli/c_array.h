/* --emit c: a code object as an array, in a header that C and C++ can both include. */
#ifndef DRIVER_CLI_C_ARRAY_H
#define DRIVER_CLI_C_ARRAY_H

#include <stdio.h>

#include "driver/spv2gcn.h"

void c_array_write(FILE *stream, const char *input, const struct spv2gcn_options *options,
                   const struct spv2gcn_result *result);

#endif
