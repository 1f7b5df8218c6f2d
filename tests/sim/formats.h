/* The formats of texels and of typed buffer elements. A channel's value is a double, which holds
 * every 32-bit integer and float exactly. Channels are in memory order, lowest bits first. */
#ifndef SIM_FORMATS_H
#define SIM_FORMATS_H

#include "isa.h"

/* As GCN numbers them. */
enum number_format { UNORM, SNORM, USCALED, SSCALED, UINT, SINT, FLOAT = 7, SRGB = 9 };
enum { SELECT_ZERO, SELECT_ONE, SELECT_X = 4, MAX_TEXEL_BYTES = 16 };

struct texel_format {
    uint8_t bits[4]; /* 0 for a channel that it lacks */
    uint8_t number;
    uint8_t channels, bytes;
    bool shared_exponent;
    bool unsigned_alpha;   /* gfx803's buffer loads never give two bits a sign */
    bool clamps_reference; /* of a depth comparison */
};

/* On GCN, `code` is the data format | the number format << 6. False if it is not simulated. */
bool find_texel_format(enum generation, unsigned code, struct texel_format *);
void unpack_texel(const struct texel_format *, const void *bytes, double channels[4]);
/* Writes MAX_TEXEL_BYTES. */
void pack_texel(const struct texel_format *, const double channels[4], void *bytes);

/* Between a channel's value and a register's 32 or 16 bits. */
uint32_t channel_to_register(const struct texel_format *, double value, bool half);
double channel_from_register(const struct texel_format *, uint32_t bits, bool half);

static inline bool is_integer_format(const struct texel_format *format)
{
    return format->number == UINT || format->number == SINT;
}

/* `swizzle` has three bits for each component. */
static inline double select_channel(unsigned swizzle, unsigned component, const double channels[4])
{
    unsigned select = field(swizzle, 3 * component, 3);
    return select >= SELECT_X ? channels[select - SELECT_X] : select == SELECT_ONE;
}

#endif
