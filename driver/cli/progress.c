/* Draws the progress line, at a rate that costs a quick batch nothing. */
#define _XOPEN_SOURCE 700
#include "driver/cli/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "driver/cli/diagnostics.h"

#define ERASE_LINE "\r\033[K"

enum { UPDATE_INTERVAL_NS = 100 * 1000 * 1000 };

uint64_t clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

struct progress progress_start(size_t total)
{
    const char *terminal = getenv("TERM");
    bool is_dumb = terminal && !strcmp(terminal, "dumb");
    return (struct progress){.total = total,
                             .enabled = total > 1 && !is_dumb && isatty(STDERR_FILENO)};
}

void progress_show(struct progress *progress, size_t done)
{
    if (!progress->enabled || clock_ns() < progress->next_update_ns)
        return;
    fprintf(stderr, ERASE_LINE PROGRAM ": %zu/%zu modules", done, progress->total);
    progress->showing = true;
    progress->next_update_ns = clock_ns() + UPDATE_INTERVAL_NS;
}

void progress_erase(struct progress *progress)
{
    if (progress->showing)
        fputs(ERASE_LINE, stderr);
    progress->showing = false;
}
