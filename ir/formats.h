/* Vulkan's uncompressed colour formats, which also serve for vertices and texels. */
#ifndef IR_FORMATS_H
#define IR_FORMATS_H

#include <stdbool.h>
#include <stdint.h>

/* VkFormat's numbers. */
enum ir_format_number {
    IR_FORMAT_UNDEFINED,
#define FORMAT(name, number, order, a, b, c, d, numeric) IR_FORMAT_##name = (number),
#include "ir/formats.def"
#undef FORMAT
};

enum ir_numeric {
    IR_UNORM,
    IR_SNORM,
    IR_USCALED,
    IR_SSCALED,
    IR_UINT,
    IR_SINT,
    IR_UFLOAT,
    IR_SFLOAT,
    IR_SRGB
};

/* `order` and `bits` list the channels from the least significant bit of the first byte upward, so
 * a packed format's are the reverse of its name: A2R10G10B10 is "BGRA" with 10, 10, 10, 2. */
struct ir_format {
    const char *name; /* without VK_FORMAT_ */
    uint32_t number;
    char order[5];   /* of R, G, B, A, and E for a shared exponent */
    uint8_t bits[4]; /* 0 past the last channel */
    uint8_t channels, bytes;
    uint8_t numeric; /* enum ir_numeric */
};

/* Each returns NULL for any other format, VK_FORMAT_UNDEFINED included. */
const struct ir_format *ir_find_format(uint32_t number);
const struct ir_format *ir_find_format_by_name(const char *name);

/* The format with channels R, G, ... of equal width, or NULL if Vulkan has none. */
const struct ir_format *ir_plain_format(unsigned channels, unsigned bits, enum ir_numeric numeric);

/* Which channel in memory holds a shader's component (0 for R, 3 for A); -1 if none does. */
int ir_format_channel(const struct ir_format *format, unsigned component);

/* Whether a shader sees integers. With every other format it sees floats. */
static inline bool ir_format_is_integer(const struct ir_format *format)
{
    return format->numeric == IR_UINT || format->numeric == IR_SINT;
}

#endif
