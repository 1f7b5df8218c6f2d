/* The enumerations of Vulkan that a pipeline file uses, by name. */
#ifndef DRIVER_CLI_VULKAN_NAMES_H
#define DRIVER_CLI_VULKAN_NAMES_H

#include <stdbool.h>
#include <stdint.h>

struct vulkan_name {
    const char *name;
    uint32_t value;
};

struct vulkan_enum {
    const char *what;                /* for messages */
    const struct vulkan_name *names; /* up to a NULL name */
};

extern const struct vulkan_enum vulkan_descriptor_types, vulkan_formats, vulkan_input_rates,
    vulkan_sample_counts, vulkan_color_components, vulkan_stages;

bool vulkan_value_of(const struct vulkan_enum *enumeration, const char *name, uint32_t *value);
/* NULL if the value has no name. */
const char *vulkan_name_of(const struct vulkan_enum *enumeration, uint32_t value);

#endif
