/* How the command reports trouble: a line on standard error, and an exit status. */
#ifndef DRIVER_CLI_DIAGNOSTICS_H
#define DRIVER_CLI_DIAGNOSTICS_H

#include <stdio.h>

#define PROGRAM "spv2gcn"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_INVALID = 1, /* also: a file could not be read or written */
    EXIT_USAGE = 2,
    EXIT_UNSUPPORTED = 3,
    EXIT_OVER_BUDGET = 4,
    EXIT_DIFFERENT = 5,
    EXIT_FAULT = 70,
};

/* Prints `PLACE: SEVERITY: ...` as exactly one line. */
__attribute__((format(printf, 3, 4))) void diagnose(const char *place, const char *severity,
                                                    const char *format, ...);
__attribute__((format(printf, 1, 2))) _Noreturn void exit_with_usage_error(const char *format, ...);

/* Sends this thread's messages to `stream`, or with NULL to standard error again. */
void diagnostics_divert(FILE *stream);

/* Returns its argument, the result of an allocation, or exits if that is NULL. */
void *allocated(void *memory);
/* The result is the caller's to free. */
__attribute__((format(printf, 1, 2))) char *format_string(const char *format, ...);

#endif
