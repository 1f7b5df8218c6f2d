/* --info: a kernel as a line of JSON. The manual page lists the keys. */
#ifndef DRIVER_CLI_INFO_H
#define DRIVER_CLI_INFO_H

#include <stdio.h>

#include "driver/spv2gcn.h"

void info_write(FILE *stream, const char *file, const struct spv2gcn_options *options,
                const struct spv2gcn_kernel *kernel);

#endif
