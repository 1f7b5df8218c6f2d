/* Recognizes what people give in place of SPIR-V. */
#ifndef DRIVER_CLI_MISTAKEN_H
#define DRIVER_CLI_MISTAKEN_H

#include "driver/cli/input.h"

/* If the input is in another shading language, says how to make SPIR-V of it and returns true. */
bool report_mistaken_language(const struct input *input);

#endif
