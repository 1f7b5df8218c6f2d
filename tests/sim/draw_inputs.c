/* Loads a pixel wave's SGPRs, VGPRs and parameters, as the SPI_PS_* registers say. */
#include "draw_fragment.h"
#include "floats.h"

/* The bits of SPI_PS_INPUT_ENA. */
enum input {
    PERSPECTIVE_SAMPLE,
    PERSPECTIVE_CENTER,
    PERSPECTIVE_CENTROID,
    PULL_MODEL,
    LINEAR_SAMPLE,
    LINEAR_CENTER,
    LINEAR_CENTROID,
    LINE_STIPPLE,
    POSITION_X,
    POSITION_Y,
    POSITION_Z,
    POSITION_W,
    FRONT_FACE,
    ANCILLARY,
    SAMPLE_COVERAGE,
    PIXEL,
    INPUTS
};
static const unsigned input_vgprs[INPUTS] = {2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1};

/* In the order of the barycentrics' bits. */
enum location { AT_SAMPLE, AT_CENTER, AT_CENTROID, LOCATIONS };

enum barycentric_control { CORNER_POSITION = 1 << 20, INTEGER_FRONT_FACE = 1 << 24 };
enum interpolation_control { FLAT_ALLOWED = 1 << 0, SPRITES = 1 << 1, SPRITE_TOP_IS_1 = 1 << 14 };
enum input_control {
    NO_PARAMETER = 1 << 5,
    FLAT_SHADED = 1 << 10,
    PRIMITIVE_ORDER = 1 << 11,
    SPRITE = 1 << 17,
    HALVES = 1 << 19,
};

#define CENTROID_SKIPPED (1u << 31)

struct lane_inputs {
    const struct quad *quad;
    unsigned place;
    struct offset offsets[LOCATIONS];
    struct interpolated at[LOCATIONS];
};

static bool is_whole(const struct fragment_run *run, unsigned samples)
{
    return samples == low_bits(run->state->samples);
}

static void locate(const struct fragment_run *run, struct lane_inputs *lane)
{
    unsigned samples = run->state->samples, inside = lane->quad->inside[lane->place];
    struct offset center = sample_offset(1, 0);
    lane->offsets[AT_CENTER] = center;
    lane->offsets[AT_SAMPLE] =
        run->stage->per_sample ? sample_offset(samples, lane->quad->sample) : center;
    lane->offsets[AT_CENTROID] =
        inside && !is_whole(run, inside) ? sample_offset(samples, first_lane(inside)) : center;
    for (unsigned i = 0; i < LOCATIONS; i++)
        lane->at[i] = i && samples == 1 ? lane->at[0]
                                        : interpolate_at(lane->quad, lane->place, lane->offsets[i]);
}

/* The primitive's vertex that is the hardware's vertex 0, 1 or 2. */
static unsigned unrotated(const struct triangle *triangle, unsigned vertex)
{
    return (vertex + 3 - triangle->rotation) % 3;
}

static double barycentric(const struct lane_inputs *lane, enum input input, unsigned component)
{
    if (input == PULL_MODEL && component == 2)
        return 1 / lane->at[AT_CENTER].w;
    unsigned vertex = unrotated(&lane->quad->triangle, component + 1);
    if (input == PULL_MODEL)
        return lane->at[AT_CENTER].perspective[vertex] / lane->at[AT_CENTER].w;
    return input < PULL_MODEL ? lane->at[input].perspective[vertex]
                              : lane->at[input - LINEAR_SAMPLE].linear[vertex];
}

static double position(const struct fragment_run *run, const struct lane_inputs *lane,
                       enum input input)
{
    static const enum location locations[] = {AT_CENTER, AT_CENTROID, AT_SAMPLE, AT_SAMPLE};
    uint32_t control = run->stage->barycentric_control;
    enum location location = locations[field(control, 16, 2)];
    struct offset offset = control & CORNER_POSITION ? (struct offset){0} : lane->offsets[location];
    switch (input) {
    case POSITION_X: return lane->quad->x + (int)(lane->place & 1) + (double)offset.x / SUBPIXELS;
    case POSITION_Y: return lane->quad->y + (int)(lane->place >> 1) + (double)offset.y / SUBPIXELS;
    case POSITION_Z: return lane->at[location].z;
    default: return lane->at[location].w;
    }
}

/* Every fragment is one pixel, so RDNA's shading rate is 0. Bits with no meaning keep `stale`. */
static uint32_t ancillary(const struct fragment_run *run, const struct quad *quad, uint32_t stale)
{
    enum generation generation = run->machine->program->processor->generation;
    uint32_t unused = generation <= GFX9    ? 0xe000f0ff
                      : generation <= GFX11 ? 0xe000f0c3
                                            : 0xc000f0c3;
    return (stale & unused) | quad->sample << 8 | quad->triangle.layer << 16;
}

static uint32_t input_value(const struct fragment_run *run, const struct lane_inputs *lane,
                            enum input input, unsigned component, uint32_t stale)
{
    const struct quad *quad = lane->quad;
    switch (input) {
    case LINE_STIPPLE: return stale;
    case FRONT_FACE:
        if (run->stage->barycentric_control & INTEGER_FRONT_FACE)
            return quad->triangle.is_front;
        return float_bits(quad->triangle.is_front ? 1 : -1);
    case ANCILLARY: return ancillary(run, quad, stale);
    case SAMPLE_COVERAGE: return quad->input_coverage[lane->place];
    case PIXEL:
        return ((uint32_t)quad->x + (lane->place & 1)) | ((uint32_t)quad->y + (lane->place >> 1))
                                                             << 16;
    default:
        return float_bits(input < LINE_STIPPLE ? barycentric(lane, input, component)
                                               : position(run, lane, input));
    }
}

/* SPI_PS_INPUT_ADDR gives each input its VGPRs, and SPI_PS_INPUT_ENA says which are written. */
static void load_lane(const struct fragment_run *run, const struct pixel_wave *pixels,
                      unsigned number, uint32_t enabled)
{
    struct lane_inputs lane = {.quad = &pixels->quads[number / QUAD_LANES],
                               .place = number % QUAD_LANES};
    locate(run, &lane);
    unsigned reg = VGPR0;
    for_each_lane(input, run->stage->input_address)
    {
        for (unsigned i = 0; enabled >> input & 1 && i < input_vgprs[input]; i++) {
            uint32_t *value = &vgpr(pixels->wave, reg + i)[number];
            *value = input_value(run, &lane, input, i, *value);
        }
        reg += input_vgprs[input];
    }
}

/* In a wave of whole pixels, a centroid is left out if the shader has the centre to use instead. */
static uint32_t skipped_centroids(const struct fragment_run *run, const struct pixel_wave *pixels)
{
    uint32_t enabled = run->stage->input_enable;
    if (run->stage->always_centroid)
        return 0;
    for (unsigned lane = 0; lane < pixels->quad_count * QUAD_LANES; lane++)
        if (!is_whole(run, pixels->quads[lane / QUAD_LANES].inside[lane % QUAD_LANES]))
            return 0;
    return enabled & enabled << 1 & (1 << PERSPECTIVE_CENTROID | 1 << LINEAR_CENTROID);
}

static uint32_t difference(uint32_t a, uint32_t b, uint32_t control)
{
    if (!(control & HALVES))
        return float_bits((double)as_float(a) - as_float(b));
    uint32_t halves = 0;
    for (unsigned shift = 0; shift < 32; shift += 16) {
        double half = widen(field(a, shift, 16), 16) - widen(field(b, shift, 16), 16);
        halves |= (uint32_t)narrow(half, 16, TO_NEAREST_EVEN) << shift;
    }
    return halves;
}

static struct parameter sprite_parameter(uint32_t control, unsigned component)
{
    enum { ZERO, ONE, S, T };
    uint32_t one = float_bits(1);
    switch (field(control, 2 + 3 * component, 3)) {
    case ONE: return (struct parameter){.p0 = one};
    case S: return (struct parameter){.p10 = one};
    case T:
        return control & SPRITE_TOP_IS_1 ? (struct parameter){.p0 = one, .p20 = float_bits(-1)}
                                         : (struct parameter){.p20 = one};
    default: return (struct parameter){0};
    }
}

static struct parameter parameter(const struct fragment_run *run, const struct triangle *triangle,
                                  unsigned input, unsigned component)
{
    const struct draw_geometry *geometry = run->geometry;
    const struct draw_primitive *primitive = triangle->primitive;
    uint32_t control = run->stage->input_controls[input];
    uint32_t allowed = run->stage->interpolation_control;
    unsigned index = field(control, 0, 5);
    bool flat = control & FLAT_SHADED && allowed & FLAT_ALLOWED;
    if (control & SPRITE && allowed & SPRITES && geometry->corners == 1)
        return sprite_parameter(allowed, component);
    if (control & NO_PARAMETER && !flat)
        return (struct parameter){.p0 = float_bits(field(control, component == 3 ? 8 : 9, 1))};
    if (run->stage->per_primitive_inputs >> input & 1)
        return (struct parameter){
            .p0 = geometry->vertices[primitive->own_vertex].parameters[index][component]};
    bool rotates = !flat || (control & (NO_PARAMETER | PRIMITIVE_ORDER)) == NO_PARAMETER;
    uint32_t values[3];
    for (unsigned i = 0; i < 3; i++) {
        unsigned corner = (rotates ? unrotated(triangle, i) : i) % geometry->corners;
        values[i] = geometry->vertices[primitive->vertices[corner]].parameters[index][component];
    }
    if (control & NO_PARAMETER)
        return (struct parameter){values[0], values[1], values[2]};
    if (flat)
        return (struct parameter){.p0 = values[0]};
    return (struct parameter){values[0], difference(values[1], values[0], control),
                              difference(values[2], values[0], control)};
}

/* Returns the primitive mask. Its low half is where in LDS the parameters are: never at 0. */
static uint32_t load_parameters(const struct fragment_run *run, const struct pixel_wave *pixels)
{
    uint32_t mask = (1 + random_below(run->machine, 63)) * 512;
    struct parameter *next = pixels->parameters;
    for (unsigned i = 0; i < pixels->quad_count; i++) {
        const struct triangle *triangle = &pixels->quads[i].triangle;
        if (i && triangle->primitive == pixels->quads[i - 1].triangle.primitive)
            continue;
        mask |= i ? 1u << (15 + i) : 0;
        for (unsigned input = 0; input < run->stage->input_count; input++)
            for (unsigned component = 0; component < 4; component++)
                *next++ = parameter(run, triangle, input, component);
    }
    return mask;
}

void load_pixel_inputs(const struct fragment_run *run, struct pixel_wave *pixels)
{
    const struct draw_fragment_stage *stage = run->stage;
    struct wave *wave = pixels->wave;
    uint32_t skipped = skipped_centroids(run, pixels), provoking_vertices = 0;
    pixels->covered = 0;
    for (unsigned lane = 0; lane < pixels->quad_count * QUAD_LANES; lane++) {
        const struct quad *quad = &pixels->quads[lane / QUAD_LANES];
        pixels->covered |= (uint64_t)(quad->coverage[lane % QUAD_LANES] != 0) << lane;
        provoking_vertices |= quad->triangle.rotation << lane / QUAD_LANES * 2;
        load_lane(run, pixels, lane, stage->input_enable & ~skipped);
    }
    pixels->valid = pixels->covered;
    write_sgprs(wave, EXEC, 2, pixels->covered);

    uint32_t primitive_mask = load_parameters(run, pixels) | (skipped ? CENTROID_SKIPPED : 0);
    set_parameters(wave, primitive_mask, stage->input_count, pixels->parameters);
    load_user_data(wave, &stage->launch);
    unsigned sgpr = stage->launch.first_system_sgpr;
    wave->sgprs[sgpr++] = primitive_mask;
    if (stage->loads_provoking_vertex)
        wave->sgprs[sgpr++] = provoking_vertices;
    give_scratch(wave, &stage->launch, sgpr);
}
