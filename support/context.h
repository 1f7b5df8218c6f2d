/* What one compilation owns: its memory, its warnings and the way out when it fails. */
#ifndef SUPPORT_CONTEXT_H
#define SUPPORT_CONTEXT_H

#include <setjmp.h>
#include <stdbool.h>

#include "support/arena.h"
#include "support/text.h"

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

enum failure {
    FAILURE_NONE,
    FAILURE_INVALID,     /* the input breaks a rule of SPIR-V or Vulkan */
    FAILURE_USAGE,       /* the options do not fit the module */
    FAILURE_UNSUPPORTED, /* valid, but beyond this compiler or target */
    FAILURE_BUDGET,      /* a limit that the user set cannot be met */
    FAILURE_MEMORY,
    FAILURE_INTERNAL, /* our own mistake */
};

struct context {
    struct arena shader;  /* lives until the next compilation */
    struct arena scratch; /* emptied after each pass */
    jmp_buf unwind;       /* set by the entry point */
    enum failure failure;
    char message[512];
    struct text warnings; /* a line each */
};

void context_init(struct context *context);
/* Forgets the last compilation but keeps its pages. */
void context_reset(struct context *context);
void context_free(struct context *context);

/* Abandons the compilation. Nothing leaks, because the arenas own everything. */
_Noreturn void fail(struct context *context, enum failure failure, const char *format, ...)
    PRINTF_LIKE(3, 4);
void warn(struct context *context, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
