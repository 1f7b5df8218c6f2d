#include "support/context.h"

#include <stdio.h>

void context_init(struct context *context)
{
    *context = (struct context){.shader.context = context, .scratch.context = context};
    context_reset(context);
}

void context_reset(struct context *context)
{
    arena_reset(&context->shader);
    arena_reset(&context->scratch);
    context->failure = FAILURE_NONE;
    context->message[0] = '\0';
    context->warnings = (struct text){.arena = &context->shader};
}

void context_free(struct context *context)
{
    arena_free(&context->shader);
    arena_free(&context->scratch);
}

void fail(struct context *context, enum failure failure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context->message, sizeof context->message, format, arguments);
    va_end(arguments);
    context->failure = failure;
    longjmp(context->unwind, 1);
}

void warn(struct context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprint(&context->warnings, format, arguments);
    va_end(arguments);
    text_append(&context->warnings, "\n", 1);
}
