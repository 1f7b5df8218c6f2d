/* From a VkFormat's channels to the hardware's numbers. */
#include "driver/descriptor_formats.h"

#include <string.h>

#include "ir/formats.h"
#include "support/context.h"

enum number_format { UNORM, SNORM, USCALED, SSCALED, UINT, SINT, FLOAT = 7, SRGB = 9 };

static const uint8_t number_formats[] = {
    [IR_UNORM] = UNORM,     [IR_SNORM] = SNORM,  [IR_USCALED] = USCALED,
    [IR_SSCALED] = SSCALED, [IR_UINT] = UINT,    [IR_SINT] = SINT,
    [IR_UFLOAT] = FLOAT,    [IR_SFLOAT] = FLOAT, [IR_SRGB] = SRGB,
};

enum {
    FIXED = (2 << SINT) - 1,
    WIDE = 1 << UINT | 1 << SINT | 1 << FLOAT,
    ANY = FIXED | 1 << FLOAT,
};

/* On RDNA, a layout's number formats take consecutive codes. */
static const struct layout {
    uint8_t bits[4];
    uint16_t number_formats;
    uint8_t first_codes[ISA_FORMAT_TABLES];
} layouts[] = {
    // clang-format off
    {{8},              FIXED,      {1, 1, 1}},
    {{16},             ANY,        {2, 7, 7}},
    {{8, 8},           FIXED,      {3, 14, 14}},
    {{32},             WIDE,       {4, 20, 20}},
    {{16, 16},         ANY,        {5, 23, 23}},
    {{11, 11, 10},     1 << FLOAT, {6, 36, 30}},
    {{10, 10, 10, 2},  FIXED,      {9, 50, 36}},
    {{8, 8, 8, 8},     FIXED,      {10, 56, 42}},
    {{32, 32},         WIDE,       {11, 62, 48}},
    {{16, 16, 16, 16}, ANY,        {12, 65, 51}},
    {{32, 32, 32},     WIDE,       {13, 72, 58}},
    {{32, 32, 32, 32}, WIDE,       {14, 75, 61}},
    {{8},              1 << SRGB,  {1, 128, 64}},
    {{8, 8},           1 << SRGB,  {3, 129, 65}},
    {{8, 8, 8, 8},     1 << SRGB,  {10, 130, 66}},
    // clang-format on
};

static const struct layout *find_layout(const struct ir_format *format)
{
    for (const struct layout *layout = layouts; layout < layouts + ARRAY_LENGTH(layouts); layout++)
        if (!memcmp(layout->bits, format->bits, sizeof layout->bits) &&
            layout->number_formats >> number_formats[format->numeric] & 1)
            return layout;
    return NULL;
}

/* The hardware knows depth as a colour with the same bits, and 64 bits as two channels. */
static uint32_t plain_equivalent(uint32_t vulkan_format)
{
    enum { D16_UNORM = 124, D32_SFLOAT = 126, S8_UINT = 127 };
    switch (vulkan_format) {
    case D16_UNORM: return IR_FORMAT_R16_UNORM;
    case D32_SFLOAT: return IR_FORMAT_R32_SFLOAT;
    case S8_UINT: return IR_FORMAT_R8_UINT;
    case IR_FORMAT_R64_UINT: return IR_FORMAT_R32G32_UINT;
    case IR_FORMAT_R64_SINT: return IR_FORMAT_R32G32_SINT;
    default: return vulkan_format;
    }
}

struct descriptor_format driver_descriptor_format(const struct isa_target *target,
                                                  uint32_t vulkan_format)
{
    const struct ir_format *format = ir_find_format(plain_equivalent(vulkan_format));
    const struct layout *layout = format ? find_layout(format) : NULL;
    /* A lone alpha channel would need its border colour moved too. */
    if (!layout || format->order[0] == 'A')
        return (struct descriptor_format){0};

    enum isa_format_table table = isa_traits(target)->format_table;
    unsigned number_format = number_formats[format->numeric];
    struct descriptor_format out = {
        .code = layout->first_codes[table],
        .texel_bytes = format->bytes,
        .selects = {SELECT_ZERO, SELECT_ZERO, SELECT_ZERO, SELECT_ONE},
        .suits_buffers = number_format != SRGB,
        .suits_images = !(format->bytes & (format->bytes - 1)),
    };
    if (table == ISA_GCN_FORMATS)
        out.number_format = number_format;
    else
        for (unsigned earlier = 0; earlier < number_format; earlier++)
            out.code += layout->number_formats >> earlier & 1;
    for (unsigned component = 0; component < 4; component++) {
        int channel = ir_format_channel(format, component);
        if (channel >= 0)
            out.selects[component] = (uint8_t)(SELECT_FIRST_CHANNEL + channel);
    }
    return out;
}
