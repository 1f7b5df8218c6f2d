/* Messages of the command, and allocation that cannot fail. */
#include "driver/cli/diagnostics.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local FILE *diverted;

void diagnostics_divert(FILE *stream)
{
    diverted = stream;
}

void *allocated(void *memory)
{
    if (!memory) {
        fputs(PROGRAM ": error: out of memory\n", stderr);
        exit(EXIT_FAULT);
    }
    return memory;
}

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format,
                                                               va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *string = allocated(malloc(bytes));
    vsnprintf(string, bytes, format, arguments);
    return string;
}

char *format_string(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = format_list(format, arguments);
    va_end(arguments);
    return string;
}

/* Messages quote names from the module, which must not add lines or steer a terminal. */
static void blank_control_characters(char *line)
{
    for (; *line; line++)
        if ((unsigned char)*line < ' ' || *line == '\x7f')
            *line = ' ';
}

static void print_and_free(const char *place, const char *severity, char *message)
{
    char *line = format_string("%s: %s: %s", place, severity, message);
    blank_control_characters(line);
    fprintf(diverted ? diverted : stderr, "%s\n", line);
    free(line);
    free(message);
}

void diagnose(const char *place, const char *severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_and_free(place, severity, format_list(format, arguments));
    va_end(arguments);
}

void exit_with_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_and_free(PROGRAM, "error", format_list(format, arguments));
    va_end(arguments);
    exit(EXIT_USAGE);
}
