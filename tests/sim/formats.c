/* Format numbers, and conversions between memory, values and registers. */
#include "formats.h"

#include "floats.h"

enum {
    NORMS = 1 << UNORM | 1 << SNORM,
    INTEGERS = 1 << UINT | 1 << SINT,
    FIXED = NORMS | 1 << USCALED | 1 << SSCALED | INTEGERS,
    FLOATS = 1 << FLOAT,
    DEPTH_STENCIL = 1 << UNORM | 1 << UINT,
};
enum { SHARED_EXPONENT_LAYOUT = 34, EXPONENT_BIAS = 15, SMALL_FLOAT_EXPONENT_BITS = 5 };

/* RDNA numbers a layout's number formats consecutively from `first`. */
static const struct layout {
    uint8_t bits[4];
    uint8_t gfx9;
    struct {
        uint16_t first, numbers;
    } rdna[2];
    bool clamps_reference;
} layouts[] = {
    {{8}, 1, {{1, FIXED}, {1, FIXED}}, false},
    {{16}, 2, {{7, FIXED | FLOATS}, {7, FIXED | FLOATS}}, false},
    {{8, 8}, 3, {{14, FIXED}, {14, FIXED}}, false},
    {{32}, 4, {{20, INTEGERS | FLOATS}, {20, INTEGERS | FLOATS}}, false},
    {{16, 16}, 5, {{23, FIXED | FLOATS}, {23, FIXED | FLOATS}}, false},
    {{11, 11, 10}, 6, {{36, FLOATS}, {30, FLOATS}}, false},
    {{10, 11, 11}, 7, {{43, FLOATS}, {31, FLOATS}}, false},
    {{2, 10, 10, 10}, 8, {{44, FIXED}, {32, NORMS | INTEGERS}}, false},
    {{10, 10, 10, 2}, 9, {{50, FIXED}, {36, FIXED}}, false},
    {{8, 8, 8, 8}, 10, {{56, FIXED}, {42, FIXED}}, false},
    {{32, 32}, 11, {{62, INTEGERS | FLOATS}, {48, INTEGERS | FLOATS}}, false},
    {{16, 16, 16, 16}, 12, {{65, FIXED | FLOATS}, {51, FIXED | FLOATS}}, false},
    {{32, 32, 32}, 13, {{72, INTEGERS | FLOATS}, {58, INTEGERS | FLOATS}}, false},
    {{32, 32, 32, 32}, 14, {{75, INTEGERS | FLOATS}, {61, INTEGERS | FLOATS}}, false},
    {{8}, 1, {{128, 1 << SRGB}, {64, 1 << SRGB}}, false},
    {{8, 8}, 3, {{129, 1 << SRGB}, {65, 1 << SRGB}}, false},
    {{8, 8, 8, 8}, 10, {{130, 1 << SRGB}, {66, 1 << SRGB}}, false},
    {{9, 9, 9, 5}, SHARED_EXPONENT_LAYOUT, {{132, FLOATS}, {67, FLOATS}}, false},
    {{5, 6, 5}, 16, {{133, 1 << UNORM}, {68, 1 << UNORM}}, false},
    {{5, 5, 5, 1}, 17, {{134, 1 << UNORM}, {69, 1 << UNORM}}, false},
    {{1, 5, 5, 5}, 18, {{135, 1 << UNORM}, {70, 1 << UNORM}}, false},
    {{4, 4, 4, 4}, 19, {{136, 1 << UNORM}, {71, 1 << UNORM}}, false},
    {{32}, 4, {{140, FLOATS}, {75, FLOATS}}, true},
    {{24, 8}, 20, {{141, DEPTH_STENCIL}, {76, DEPTH_STENCIL}}, false},
    {{8, 24}, 21, {{143, DEPTH_STENCIL}, {78, DEPTH_STENCIL}}, false},
};

/* The number format that `code` gives the layout, or -1. */
static int number_in(const struct layout *layout, enum generation generation, unsigned code)
{
    unsigned numbers = layout->rdna[generation >= GFX11].numbers;
    if (generation <= GFX9)
        return field(code, 0, 6) == layout->gfx9 && numbers >> (code >> 6) & 1 ? (int)(code >> 6)
                                                                               : -1;
    for (unsigned number = 0, next = layout->rdna[generation >= GFX11].first; numbers >> number;
         number++)
        if (numbers >> number & 1 && next++ == code)
            return (int)number;
    return -1;
}

bool find_texel_format(enum generation generation, unsigned code, struct texel_format *format)
{
    for (const struct layout *layout = layouts; layout < layouts + COUNT(layouts); layout++) {
        int number = number_in(layout, generation, code);
        if (number < 0)
            continue;
        bool shared = layout->gfx9 == SHARED_EXPONENT_LAYOUT;
        unsigned bits = 0, channels = 0;
        while (channels < 4 && layout->bits[channels])
            bits += layout->bits[channels++];
        *format =
            (struct texel_format){.number = (uint8_t)number,
                                  .channels = (uint8_t)(channels - shared),
                                  .bytes = (uint8_t)(bits / 8),
                                  .shared_exponent = shared,
                                  .clamps_reference = layout->clamps_reference || number == UNORM};
        memcpy(format->bits, layout->bits, sizeof format->bits);
        return true;
    }
    return false;
}

/* Alpha is never sRGB. Each signed format follows its unsigned one. */
static enum number_format number_of(const struct texel_format *format, unsigned channel)
{
    bool has_sign = format->number == SNORM || format->number == SSCALED || format->number == SINT;
    if (channel == 3 && format->unsigned_alpha && has_sign)
        return format->number - 1;
    return format->number == SRGB && channel == 3 ? UNORM : format->number;
}

/* The 10- and 11-bit floats are halves without the sign and some low bits. */
static unsigned bits_short_of_half(unsigned bits)
{
    return bits < 16 ? 15 - bits : 0;
}

static double decode_channel(enum number_format number, uint32_t raw, unsigned bits)
{
    double unit = raw / (double)low_bits(bits), integer = (double)sign_extend(raw, bits);
    switch (number) {
    case UNORM: return unit;
    case SNORM: return fmax(-1, integer / (double)low_bits(bits - 1));
    case SSCALED:
    case SINT: return integer;
    case FLOAT: return bits == 32 ? widen(raw, 32) : widen(raw << bits_short_of_half(bits), 16);
    case SRGB: return unit <= 0.04045 ? unit / 12.92 : pow((unit + 0.055) / 1.055, 2.4);
    default: return raw;
    }
}

static double clamped(double value, double least, double most)
{
    return isnan(value) ? 0 : fmax(least, fmin(value, most));
}

static uint64_t encode_float(double value, unsigned bits)
{
    if (bits >= 16)
        return narrow(value, bits, TO_NEAREST_EVEN);
    return narrow(signbit(value) && !isnan(value) ? 0 : quiet(value), 16, TOWARD_ZERO) >>
           bits_short_of_half(bits);
}

static uint64_t encode_channel(enum number_format number, double value, unsigned bits)
{
    double most = (double)low_bits(bits), most_signed = (double)low_bits(bits - 1);
    double unit = clamped(value, 0, 1);
    switch (number) {
    case FLOAT: return encode_float(value, bits);
    case UNORM: value = unit * most; break;
    case SNORM: value = clamped(value, -1, 1) * most_signed; break;
    case SRGB:
        value = most * (unit <= 0.0031308 ? unit * 12.92 : 1.055 * pow(unit, 1 / 2.4) - 0.055);
        break;
    case SSCALED:
    case SINT: value = trunc(clamped(value, -most_signed - 1, most_signed)); break;
    default: value = trunc(clamped(value, 0, most));
    }
    return (uint64_t)(int64_t)round_to_integer(value, TO_NEAREST_EVEN);
}

void unpack_texel(const struct texel_format *format, const void *bytes, double channels[4])
{
    uint32_t dwords[4] = {0};
    memcpy(dwords, bytes, format->bytes);
    memset(channels, 0, sizeof(double[4]));
    for (unsigned i = 0, at = 0; i < format->channels; at += format->bits[i++]) {
        uint32_t raw = field(dwords[at / 32], at % 32, format->bits[i]);
        channels[i] = format->shared_exponent
                          ? ldexp(raw, (int)field(dwords[0], 27, 5) - EXPONENT_BIAS - 9)
                          : decode_channel(number_of(format, i), raw, format->bits[i]);
    }
}

static uint32_t pack_shared_exponent(const double channels[4])
{
    const double most = 511 * 0x1p7;
    double top = 0x1p-16;
    for (unsigned i = 0; i < 3; i++)
        top = fmax(top, clamped(channels[i], 0, most));
    int exponent = ilogb(top) + 1;
    exponent += floor(ldexp(top, 9 - exponent) + 0.5) == 512;
    uint32_t packed = (uint32_t)(exponent + EXPONENT_BIAS) << (32 - SMALL_FLOAT_EXPONENT_BITS);
    for (unsigned i = 0; i < 3; i++)
        packed |= (uint32_t)floor(ldexp(clamped(channels[i], 0, most), 9 - exponent) + 0.5)
                  << 9 * i;
    return packed;
}

void pack_texel(const struct texel_format *format, const double channels[4], void *bytes)
{
    uint32_t dwords[4] = {0};
    for (unsigned i = 0, at = 0; i < format->channels && !format->shared_exponent;
         at += format->bits[i++]) {
        uint64_t raw = encode_channel(number_of(format, i), channels[i], format->bits[i]);
        dwords[at / 32] |= field(raw, 0, format->bits[i]) << at % 32;
    }
    if (format->shared_exponent)
        dwords[0] = pack_shared_exponent(channels);
    memcpy(bytes, dwords, sizeof dwords);
}

uint32_t channel_to_register(const struct texel_format *format, double value, bool half)
{
    unsigned bits = half ? 16 : 32;
    if (is_integer_format(format))
        return field(encode_channel(format->number, value, bits), 0, bits);
    return (uint32_t)narrow(value, bits,
                            half && format->bits[0] == 32 ? TOWARD_ZERO : TO_NEAREST_EVEN);
}

double channel_from_register(const struct texel_format *format, uint32_t bits, bool half)
{
    unsigned width = half ? 16 : 32;
    return decode_channel(is_integer_format(format) ? format->number : FLOAT, field(bits, 0, width),
                          width);
}
