/* What a Vulkan pipeline must be told about a module. The module is trusted to be valid. */
#ifndef TESTS_BENCH_REFLECT_H
#define TESTS_BENCH_REFLECT_H

#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <vulkan/vulkan.h>

enum { MAX_SETS = 32, MAX_BINDINGS = 256, MAX_LOCATIONS = 32 };

struct id {
    const uint32_t *def;
    int set, binding, location; /* -1 if it has no such decoration */
    bool buffer_block;
};

struct module {
    uint32_t *words;
    size_t word_count;
    struct id *ids;
    SpvExecutionModel model;
    const char *entry;
    VkDescriptorSetLayoutBinding bindings[MAX_SETS][MAX_BINDINGS];
    uint32_t binding_count[MAX_SETS], set_count;
    VkFormat inputs[MAX_LOCATIONS], outputs[MAX_LOCATIONS];
};

/* Fills in the rest from `words`, for the first entry point. */
void reflect(struct module *m);

#endif
