/* Clocks, input and output for the timers. */
#define _POSIX_C_SOURCE 200809L
#include "tests/bench/measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MAX_REQUEST_BYTES = 8192, TIMEOUT_SECONDS = 120 };

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t cpu_ns(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t wall_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

const char *next_request(void)
{
    static char line[MAX_REQUEST_BYTES];
    if (!fgets(line, sizeof line, stdin))
        return NULL;
    line[strcspn(line, "\n")] = '\0';
    alarm(TIMEOUT_SECONDS);
    return line;
}

void end_answer(const char *listing)
{
    alarm(0);
    printf(", \"listing_bytes\": %zu}\n%s", strlen(listing), listing);
    fflush(stdout);
}

uint32_t *read_words(const char *path, size_t *word_count)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status))
        give_up("cannot open the module");
    *word_count = (size_t)status.st_size / 4;
    uint32_t *words = calloc(*word_count + 1, 4);
    if (!words || fread(words, 4, *word_count, file) != *word_count)
        give_up("cannot read the module");
    fclose(file);
    return words;
}

void give_up(const char *why)
{
    fprintf(stderr, "%s\n", why);
    exit(1);
}
