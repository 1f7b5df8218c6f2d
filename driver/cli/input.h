/* Reads a module, assembling and validating it with SPIRV-Tools where that is asked for. */
#ifndef DRIVER_CLI_INPUT_H
#define DRIVER_CLI_INPUT_H

#include <stdbool.h>
#include <stddef.h>

#include "driver/cli/diagnostics.h"

struct input {
    const char *name; /* for messages */
    char *bytes;      /* the caller's to free, even after a failure */
    size_t size;
};

/* These say why they fail. The path "-" is standard input. */
bool input_read_bytes(struct input *input, const char *path);
enum exit_status input_read(struct input *input, const char *path);
bool input_validate(const struct input *input);

/* Drops the byte order mark and the carriage returns that Windows' editors add. */
void input_clean_text(struct input *input);
bool input_is_utf16(const struct input *input);

#endif
