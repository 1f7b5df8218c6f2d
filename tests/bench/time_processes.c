/* usage: time-processes RUNS FIRST-COMMAND... --- SECOND-COMMAND...
 * Runs two commands by turns, and prints the wall time of each run in microseconds, a pair a line.
 * This is C because an interpreter's cost of starting a process would hide the difference. */
#define _POSIX_C_SOURCE 200809L
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "tests/bench/measure.h"

extern char **environ;

static double run_us(char **command)
{
    pid_t child;
    int status;
    uint64_t start = wall_ns();
    if (posix_spawn(&child, command[0], NULL, NULL, command, environ) ||
        waitpid(child, &status, 0) != child || status)
        give_up("a command failed");
    return (double)(wall_ns() - start) / 1e3;
}

int main(int argc, char **argv)
{
    int divider = 3;
    while (divider < argc && strcmp(argv[divider], "---") != 0)
        divider++;
    if (divider + 1 >= argc)
        give_up("usage: time-processes RUNS FIRST-COMMAND... --- SECOND-COMMAND...");
    argv[divider] = NULL;
    for (long runs = strtol(argv[1], NULL, 10); runs > 0; runs--) {
        double first = run_us(argv + 2);
        printf("%.1f %.1f\n", first, run_us(argv + divider + 1));
    }
    return 0;
}
