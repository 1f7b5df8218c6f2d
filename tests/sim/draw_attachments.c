/* The depth bounds, stencil and depth tests, and blending, in Vulkan's order. */
#include "draw_fragment.h"

#include <math.h>

/* VkStencilOp */
enum { KEEP, ZERO, REPLACE, RAISE_CLAMPED, LOWER_CLAMPED, INVERT, RAISE_WRAPPED };

/* VkBlendFactor. Up to SATURATED_ALPHA, an odd one is one minus the one before. */
enum {
    SOURCE_COLOR = 2,
    DESTINATION_COLOR = 4,
    SOURCE_ALPHA = 6,
    DESTINATION_ALPHA = 8,
    SATURATED_ALPHA = 14,
    SECOND_COLOR = 15,
    SECOND_ALPHA = 17,
};

/* A VkCompareOp has a bit each for less, equal and greater. */
static bool compare(unsigned operation, double value, double stored)
{
    return operation & (value < stored ? 1 : value == stored ? 2 : 4);
}

static unsigned stencil_result(unsigned operation, unsigned stored, unsigned reference)
{
    switch (operation) {
    case KEEP: return stored;
    case ZERO: return 0;
    case REPLACE: return reference;
    case RAISE_CLAMPED: return at_most(stored + 1, UINT8_MAX);
    case LOWER_CLAMPED: return stored ? stored - 1 : 0;
    case INVERT: return ~stored;
    case RAISE_WRAPPED: return stored + 1;
    default: return stored - 1;
    }
}

static uint8_t *surface_texel(const struct draw_surface *surface, unsigned samples,
                              const struct draw_fragment *place, unsigned sample)
{
    if (!surface->bytes)
        return NULL;
    return surface->bytes + (size_t)place->layer * surface->layer_pitch +
           (size_t)place->y * surface->row_pitch +
           ((size_t)place->x * samples + sample) * surface->format.bytes;
}

static float load_depth(const struct draw_state *state, const uint8_t *texel)
{
    double channels[4];
    unpack_texel(&state->depth.format, texel, channels);
    return (float)channels[0];
}

/* The depth is rounded to the attachment's format before it is compared. */
static bool test_depth(const struct draw_state *state, uint8_t *texel, double depth, bool may_write)
{
    uint8_t rounded[MAX_TEXEL_BYTES];
    pack_texel(&state->depth.format, (double[4]){(float)depth}, rounded);
    bool passes =
        compare(state->depth_compare, load_depth(state, rounded), load_depth(state, texel));
    if (passes && may_write && state->depth_write)
        memcpy(texel, rounded, state->depth.format.bytes);
    return passes;
}

static bool test_sample(const struct draw_state *state, const struct draw_fragment *place,
                        unsigned sample, double depth, unsigned reference)
{
    const struct draw_stencil *test = &state->stencil_test;
    uint8_t *depths = surface_texel(&state->depth, state->samples, place, sample);
    uint8_t *stencil = surface_texel(&state->stencil, state->samples, place, sample);
    float stored = depths ? load_depth(state, depths) : 0;
    if (depths && (stored < state->depth_bounds[0] || stored > state->depth_bounds[1]))
        return false;
    bool stencil_passes = !stencil || compare(test->compare, reference & test->compare_mask,
                                              *stencil & test->compare_mask);
    bool depth_passes = !depths || test_depth(state, depths, depth, stencil_passes);
    if (stencil) {
        unsigned operation = !stencil_passes ? test->on_fail
                             : depth_passes  ? test->on_pass
                                             : test->on_depth_fail;
        *stencil ^= (*stencil ^ stencil_result(operation, *stencil, reference)) & test->write_mask;
    }
    return stencil_passes && depth_passes;
}

static double clamp_between(double value, double a, double b)
{
    return fmin(fmax(value, fmin(a, b)), fmax(a, b));
}

unsigned test_samples(const struct fragment_run *run, const struct quad *quad, unsigned lane,
                      unsigned samples, const struct draw_fragment *exported)
{
    const struct draw_state *state = run->state;
    if ((!state->depth.bytes && !state->stencil.bytes) || quad->triangle.layer >= state->layers)
        return samples;
    const struct draw_viewport *viewport = quad->triangle.viewport;
    struct draw_fragment place = {.x = (uint32_t)quad->x + (lane & 1),
                                  .y = (uint32_t)quad->y + (lane >> 1),
                                  .layer = quad->triangle.layer};
    uint32_t control = exported ? run->stage->shader_control : 0;
    unsigned reference =
        control & EXPORTS_STENCIL ? exported->stencil : state->stencil_test.reference;
    unsigned passed = 0;
    for_each_lane(sample, samples)
    {
        double depth = control & EXPORTS_DEPTH
                           ? exported->depth
                           : interpolate_at(quad, lane, sample_offset(state->samples, sample)).z;
        depth = state->depth_clamp ? clamp_between(depth, viewport->min_depth, viewport->max_depth)
                                   : clamp_between(depth, 0, 1);
        passed |= (unsigned)test_sample(state, &place, sample, depth, reference) << sample;
    }
    return passed;
}

struct blend_inputs {
    double source[4], second[4], destination[4];
};

static double blend_factor(const struct blend_inputs *in, unsigned factor, unsigned channel)
{
    if (factor == SATURATED_ALPHA)
        return channel == 3 ? 1 : fmin(in->source[3], 1 - in->destination[3]);
    if ((factor & 1) == (factor < SATURATED_ALPHA))
        return 1 - blend_factor(in, factor - 1, channel);
    switch (factor) {
    case SOURCE_COLOR: return in->source[channel];
    case DESTINATION_COLOR: return in->destination[channel];
    case SOURCE_ALPHA: return in->source[3];
    case DESTINATION_ALPHA: return in->destination[3];
    case SECOND_COLOR: return in->second[channel];
    case SECOND_ALPHA: return in->second[3];
    default: return 0; /* as is the constant colour */
    }
}

static double blend_source(const struct texel_format *format, uint32_t bits)
{
    if (format->number == FLOAT)
        return as_float(bits);
    return clamp_between(as_float(bits), format->number == SNORM ? -1 : 0, 1);
}

static void blend(const struct draw_color *color, const double stored[4], const uint32_t *first,
                  const uint32_t *second, double result[4])
{
    struct blend_inputs in;
    for (unsigned i = 0; i < 4; i++) {
        in.source[i] = blend_source(&color->surface.format, first[i]);
        in.second[i] = blend_source(&color->surface.format, second[i]);
        in.destination[i] = select_channel(color->surface.swizzle, i, stored);
    }
    for (unsigned i = 0; i < 4; i++) {
        const uint8_t *factors = color->factors + (i == 3 ? 2 : 0);
        result[i] = in.source[i] * blend_factor(&in, factors[0], i) +
                    in.destination[i] * blend_factor(&in, factors[1], i);
    }
}

static void write_color(const struct draw_color *color, uint8_t *texel, const uint32_t *first,
                        const uint32_t *second)
{
    const struct texel_format *format = &color->surface.format;
    double stored[4], result[4];
    unpack_texel(format, texel, stored);
    for (unsigned i = 0; i < 4; i++)
        result[i] = channel_from_register(format, first[i], false);
    if (color->blends && !is_integer_format(format))
        blend(color, stored, first, second, result);
    for (unsigned i = 0; i < 4; i++) {
        unsigned select = field(color->surface.swizzle, 3 * i, 3);
        if (color->write_mask >> i & 1 && select >= SELECT_X)
            stored[select - SELECT_X] = result[i];
    }
    uint8_t packed[MAX_TEXEL_BYTES];
    pack_texel(format, stored, packed);
    copy_bytes(texel, packed, format->bytes);
}

void write_colors(const struct draw_state *state, const struct draw_fragment *fragment)
{
    for (unsigned target = 0; target < MAX_COLORS && fragment->layer < state->layers; target++) {
        const struct draw_color *color = &state->colors[target];
        for_each_lane(sample, color->surface.bytes ? fragment->coverage : 0)
        {
            write_color(color, surface_texel(&color->surface, state->samples, fragment, sample),
                        fragment->colors[target], fragment->colors[1]);
        }
    }
}
