/* The tables of names. Some are of things that the library refuses, so that it can say why. */
#include "driver/cli/vulkan_names.h"

#include <string.h>

static const struct vulkan_name descriptor_types[] = {
    {"VK_DESCRIPTOR_TYPE_SAMPLER", 0},
    {"VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER", 1},
    {"VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE", 2},
    {"VK_DESCRIPTOR_TYPE_STORAGE_IMAGE", 3},
    {"VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER", 4},
    {"VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER", 5},
    {"VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER", 6},
    {"VK_DESCRIPTOR_TYPE_STORAGE_BUFFER", 7},
    {"VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC", 8},
    {"VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC", 9},
    {"VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT", 10},
    {"VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK", 1000138000},
    {"VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR", 1000150000},
    {"VK_DESCRIPTOR_TYPE_MUTABLE_EXT", 1000351000},
    {0},
};

static const struct vulkan_name formats[] = {
    {"VK_FORMAT_UNDEFINED", 0},
#define FORMAT(name, number, ...) {"VK_FORMAT_" #name, number},
#include "ir/formats.def"
#undef FORMAT
    {0},
};

static const struct vulkan_name input_rates[] = {
    {"VK_VERTEX_INPUT_RATE_VERTEX", 0},
    {"VK_VERTEX_INPUT_RATE_INSTANCE", 1},
    {0},
};

static const struct vulkan_name sample_counts[] = {
    {"VK_SAMPLE_COUNT_1_BIT", 1},   {"VK_SAMPLE_COUNT_2_BIT", 2},
    {"VK_SAMPLE_COUNT_4_BIT", 4},   {"VK_SAMPLE_COUNT_8_BIT", 8},
    {"VK_SAMPLE_COUNT_16_BIT", 16}, {"VK_SAMPLE_COUNT_32_BIT", 32},
    {"VK_SAMPLE_COUNT_64_BIT", 64}, {0},
};

static const struct vulkan_name color_components[] = {
    {"VK_COLOR_COMPONENT_R_BIT", 1},
    {"VK_COLOR_COMPONENT_G_BIT", 2},
    {"VK_COLOR_COMPONENT_B_BIT", 4},
    {"VK_COLOR_COMPONENT_A_BIT", 8},
    {0},
};

static const struct vulkan_name stages[] = {
    {"VK_SHADER_STAGE_VERTEX_BIT", 0x1},
    {"VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT", 0x2},
    {"VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT", 0x4},
    {"VK_SHADER_STAGE_GEOMETRY_BIT", 0x8},
    {"VK_SHADER_STAGE_FRAGMENT_BIT", 0x10},
    {"VK_SHADER_STAGE_COMPUTE_BIT", 0x20},
    {"VK_SHADER_STAGE_TASK_BIT_EXT", 0x40},
    {"VK_SHADER_STAGE_MESH_BIT_EXT", 0x80},
    {"VK_SHADER_STAGE_ALL_GRAPHICS", 0x1f},
    {"VK_SHADER_STAGE_ALL", 0x7fffffff},
    {0},
};

const struct vulkan_enum vulkan_descriptor_types = {"a VkDescriptorType", descriptor_types};
const struct vulkan_enum vulkan_formats = {"an uncompressed colour VkFormat", formats};
const struct vulkan_enum vulkan_input_rates = {"a VkVertexInputRate", input_rates};
const struct vulkan_enum vulkan_sample_counts = {"a VkSampleCountFlagBits", sample_counts};
const struct vulkan_enum vulkan_color_components = {"a VkColorComponentFlagBits", color_components};
const struct vulkan_enum vulkan_stages = {"a VkShaderStageFlagBits", stages};

bool vulkan_value_of(const struct vulkan_enum *enumeration, const char *name, uint32_t *value)
{
    for (const struct vulkan_name *entry = enumeration->names; entry->name; entry++) {
        if (!strcmp(entry->name, name)) {
            *value = entry->value;
            return true;
        }
    }
    return false;
}

const char *vulkan_name_of(const struct vulkan_enum *enumeration, uint32_t value)
{
    const struct vulkan_name *entry = enumeration->names;
    while (entry->name && entry->value != value)
        entry++;
    return entry->name;
}
