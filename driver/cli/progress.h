/* A line on standard error that counts the modules of a batch, if that is a terminal. */
#ifndef DRIVER_CLI_PROGRESS_H
#define DRIVER_CLI_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct progress {
    size_t total;
    bool enabled, showing;
    uint64_t next_update_ns;
};

struct progress progress_start(size_t total);
void progress_show(struct progress *progress, size_t done);
/* Before anything else is printed, and at the end. */
void progress_erase(struct progress *progress);

uint64_t clock_ns(void);

#endif
