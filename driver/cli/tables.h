/* The tables for people: --stats and --time-passes. */
#ifndef DRIVER_CLI_TABLES_H
#define DRIVER_CLI_TABLES_H

#include <stdio.h>

#include "driver/spv2gcn.h"

extern const char *const unit_names[SPV2GCN_UNIT_COUNT];

void print_statistics_heading(FILE *stream, const char *target);
void print_statistics(FILE *stream, const char *file, const struct spv2gcn_kernel *kernel);
void print_pass_times(FILE *stream, const char *file, const struct spv2gcn_result *result);

#endif
