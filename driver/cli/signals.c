/* Signal handlers. They call only functions that are safe in one. */
#define _XOPEN_SOURCE 700
#include "driver/cli/signals.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver/cli/diagnostics.h"
#include "driver/cli/output.h"

enum { HANDLER_STACK_BYTES = 64 * 1024 };

/* SA_RESETHAND has restored the default action, so the parent sees which signal it was. */
static void on_interruption(int number)
{
    output_remove_unfinished();
    raise(number);
}

static void on_crash(int number)
{
    static const char message[] = PROGRAM ": internal error: the compiler crashed\n";
    (void)number;
    output_remove_unfinished();
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    _exit(EXIT_FAULT);
}

/* Leaves alone a signal that nohup ignores, or that a sanitizer handles with a better report. */
static void handle(int number, void (*handler)(int))
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) || action.sa_handler != SIG_DFL)
        return;
    action = (struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

void signals_install(void)
{
    static const int interruptions[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, 0};
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, 0};
    /* A stack of their own lets the handlers run when the main one has overflowed. */
    static char stack[HANDLER_STACK_BYTES];
    stack_t current;
    if (!sigaltstack(NULL, &current) && (current.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (const int *number = interruptions; *number; number++)
        handle(*number, on_interruption);
    for (const int *number = crashes; *number; number++)
        handle(*number, on_crash);
    /* A file size limit then shows as a failed write. */
    signal(SIGXFSZ, SIG_IGN);
    atexit(output_remove_unfinished);
}
