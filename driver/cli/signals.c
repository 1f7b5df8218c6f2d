/* Signal handlers. They call only functions that are safe in one. */
#define _XOPEN_SOURCE 700
#include "driver/cli/signals.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver/cli/diagnostics.h"
#include "driver/cli/output.h"

enum { HANDLER_STACK_BYTES = 64 * 1024 };

/* The default action lets the parent see which signal it was. Restored any sooner, it would let a
 * second signal end the process through another thread, before the files are gone. */
static void on_interruption(int number)
{
    output_remove_unfinished();
    signal(number, SIG_DFL);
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
    action = (struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

/* A stack of their own lets the handlers run when the thread's has overflowed. */
static void offer_stack(void *stack)
{
    stack_t current;
    if (!sigaltstack(NULL, &current) && (current.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = HANDLER_STACK_BYTES}, NULL);
}

void *signals_enter_thread(void)
{
    void *stack = allocated(malloc(HANDLER_STACK_BYTES));
    offer_stack(stack);
    return stack;
}

void signals_leave_thread(void *stack)
{
    stack_t current;
    if (!sigaltstack(NULL, &current) && current.ss_sp == stack)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    free(stack);
}

void signals_install(void)
{
    static const int interruptions[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, 0};
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, 0};
    static char stack[HANDLER_STACK_BYTES];
    offer_stack(stack);
    for (const int *number = interruptions; *number; number++)
        handle(*number, on_interruption);
    for (const int *number = crashes; *number; number++)
        handle(*number, on_crash);
    /* A file size limit then shows as a failed write. */
    signal(SIGXFSZ, SIG_IGN);
    atexit(output_remove_unfinished);
}
