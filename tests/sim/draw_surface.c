/* Reads and writes the channels of an attachment's texels. No channel crosses a dword. */
#include "draw_fragment.h"
#include "floats.h"

uint8_t *surface_texel(const struct draw_surface *surface, unsigned samples,
                       const struct draw_fragment *place, unsigned sample)
{
    if (!surface->bytes)
        return NULL;
    return surface->bytes + (size_t)place->layer * surface->layer_pitch +
           (size_t)place->y * surface->row_pitch +
           ((size_t)place->x * samples + sample) * surface->texel_bytes;
}

static uint32_t dword_around(const struct draw_surface *surface, const uint8_t *texel,
                             unsigned channel)
{
    unsigned first = surface->shift[channel] / 32 * 4;
    uint32_t dword = 0;
    copy_bytes(&dword, texel + first, at_most(surface->texel_bytes - first, 4));
    return dword;
}

static bool is_srgb(const struct draw_surface *surface, unsigned channel)
{
    return surface->number == AS_SRGB && channel < 3;
}

/* A float of 10 or 11 bits is a half without its sign and its lowest bits. */
static uint32_t narrow_float(uint32_t value, unsigned bits)
{
    if (bits == 32)
        return value;
    double wide = as_float(value);
    if (bits == 16)
        return (uint32_t)narrow(wide, 16, TO_NEAREST_EVEN);
    return wide <= 0 ? 0 : field(narrow(wide, 16, TOWARD_ZERO), 15 - bits, bits);
}

uint32_t load_channel(const struct draw_surface *surface, const uint8_t *texel, unsigned channel)
{
    unsigned bits = surface->bits[channel];
    uint32_t raw = field(dword_around(surface, texel, channel), surface->shift[channel] % 32, bits);
    switch (surface->number) {
    case AS_UINT: return raw;
    case AS_SINT: return (uint32_t)sign_extend(raw, bits);
    case AS_FLOAT:
        return bits == 32 ? raw : float_bits(widen(raw << (bits < 16 ? 15 - bits : 0), 16));
    case AS_SNORM:
        return float_bits(fmax((double)sign_extend(raw, bits) / (double)low_bits(bits - 1), -1));
    default: break;
    }
    double value = raw / (double)low_bits(bits);
    if (is_srgb(surface, channel))
        value = value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
    return float_bits(value);
}

/* An integer that does not fit loses its upper bits. */
static uint32_t encode(const struct draw_surface *surface, unsigned channel, uint32_t value)
{
    unsigned bits = surface->bits[channel];
    if (surface->number >= AS_UINT)
        return value;
    if (surface->number == AS_FLOAT)
        return narrow_float(value, bits);
    bool is_snorm = surface->number == AS_SNORM;
    double real = isnan(as_float(value)) ? 0 : fmin(fmax(as_float(value), is_snorm ? -1 : 0), 1);
    if (is_srgb(surface, channel))
        real = real <= 0.0031308 ? real * 12.92 : 1.055 * pow(real, 1 / 2.4) - 0.055;
    return (uint32_t)llround(real * (double)low_bits(bits - is_snorm));
}

void store_channel(const struct draw_surface *surface, uint8_t *texel, unsigned channel,
                   uint32_t value)
{
    unsigned shift = surface->shift[channel] % 32, first = surface->shift[channel] / 32 * 4;
    uint32_t mask = (uint32_t)low_bits(surface->bits[channel]) << shift;
    uint32_t dword = (dword_around(surface, texel, channel) & ~mask) |
                     (encode(surface, channel, value) << shift & mask);
    copy_bytes(texel + first, &dword, at_most(surface->texel_bytes - first, 4));
}
