/* From coordinates and a level of detail to a colour: address modes, borders, cube seams, depth
 * comparison and filters. Weights are exact, and anisotropic filters act as isotropic ones. */
#include "floats.h"
#include "image.h"

enum { REPEAT, MIRROR, CLAMP_TO_EDGE, MIRROR_ONCE, CLAMP_TO_BORDER = 6, MIRROR_ONCE_TO_BORDER };
enum { TRANSPARENT_BLACK, OPAQUE_BLACK, OPAQUE_WHITE };
enum { NO_FILTER, NEAREST, LINEAR };
enum { AVERAGE, MINIMUM, MAXIMUM };

/* For each face: the axis and sign of s, of t, and of the face itself. */
static const struct {
    uint8_t axis;
    double sign;
} faces[CUBE_FACES][3] = {
    {{2, -1}, {1, -1}, {0, 1}}, {{2, 1}, {1, -1}, {0, -1}}, {{0, 1}, {2, 1}, {1, 1}},
    {{0, 1}, {2, -1}, {1, -1}}, {{0, 1}, {1, -1}, {2, 1}},  {{0, -1}, {1, -1}, {2, -1}},
};

void cube_direction(unsigned face, const double point[2], double direction[3])
{
    for (unsigned i = 0; i < 3; i++)
        direction[faces[face][i].axis] = faces[face][i].sign * (i < 2 ? 2 * point[i] - 1 : 1);
}

void project_on_face(unsigned face, const double direction[3], double point[2])
{
    double major = fmax(fabs(direction[faces[face][2].axis]), 0x1p-20);
    for (unsigned i = 0; i < 2; i++)
        point[i] = (faces[face][i].sign * direction[faces[face][i].axis] / major + 1) / 2;
}

static int64_t clamp_to_edge(int64_t at, int64_t size)
{
    return at < 0 ? 0 : at >= size ? size - 1 : at;
}

/* Outside the level for a border. */
static int64_t wrap(const struct lookup *lookup, unsigned mode, int64_t at, int64_t size)
{
    int64_t mirrored = at < 0 ? -1 - at : at, twice = mirrored % (2 * size);
    switch (mode) {
    case REPEAT: return (at % size + size) % size;
    case MIRROR: return twice < size ? twice : 2 * size - 1 - twice;
    case CLAMP_TO_EDGE: return clamp_to_edge(at, size);
    case MIRROR_ONCE: return clamp_to_edge(mirrored, size);
    case CLAMP_TO_BORDER: return at;
    case MIRROR_ONCE_TO_BORDER: return mirrored;
    default: report(lookup->wave->machine, "unsupported", "address mode %u is not simulated", mode);
    }
}

static bool is_outside(const struct lookup *lookup, const struct texel_place *place, unsigned axis)
{
    return (uint64_t)place->at[axis] >= lookup->image->levels[place->level].size[axis];
}

/* Moves a texel that is off one edge of its face to the face that it is on. */
static void cross_seam(const struct lookup *lookup, struct texel_place *place)
{
    uint32_t size = lookup->image->levels[place->level].size[0];
    double point[2], direction[3];
    unsigned face = place->layer % CUBE_FACES, edge = is_outside(lookup, place, 1);
    for (unsigned axis = 0; axis < 2; axis++)
        point[axis] = ((double)place->at[axis] + 0.5) / size;
    cube_direction(face, point, direction);
    unsigned major = faces[face][edge].axis, other = 2 * major + (direction[major] < 0);
    project_on_face(other, direction, point);
    place->layer += other - face;
    for (unsigned axis = 0; axis < 2; axis++)
        place->at[axis] = clamp_to_edge((int64_t)floor(point[axis] * size), size);
}

static void read_on_cube(const struct lookup *lookup, struct texel_place place, double channels[4])
{
    if (is_outside(lookup, &place, 0) || is_outside(lookup, &place, 1))
        cross_seam(lookup, &place);
    read_texel(lookup->wave, lookup->instruction, lookup->image, &place, channels);
}

/* No texel lies beyond a corner, so the three that meet there stand in. */
static void read_corner(const struct lookup *lookup, const struct texel_place *place,
                        double channels[4])
{
    memset(channels, 0, sizeof(double[4]));
    for (unsigned inside = 1; inside < 4; inside++) {
        struct texel_place neighbour = *place;
        double texel[4];
        for_each_lane(axis, inside) neighbour.at[axis] =
            clamp_to_edge(place->at[axis], lookup->image->levels[place->level].size[axis]);
        read_on_cube(lookup, neighbour, texel);
        for (unsigned i = 0; i < 4; i++)
            channels[i] += texel[i];
    }
    for (unsigned i = 0; i < 4; i++)
        channels[i] /= 3;
}

static void read_wrapped(const struct lookup *lookup, struct texel_place place, double channels[4])
{
    const struct image *image = lookup->image;
    const struct sampler *sampler = lookup->sampler;
    bool border = false;
    for (unsigned axis = 0; axis < axes_of(image->dimension); axis++) {
        place.at[axis] = wrap(lookup, sampler->address_modes[axis], place.at[axis],
                              image->levels[place.level].size[axis]);
        border |= is_outside(lookup, &place, axis);
    }
    if (!border)
        read_texel(lookup->wave, lookup->instruction, image, &place, channels);
    for (unsigned i = 0; border && i < 4; i++)
        channels[i] = sampler->border == OPAQUE_WHITE ||
                      (sampler->border == OPAQUE_BLACK && i == image->border_alpha);
}

/* A comparison has a bit for each of less, equal and greater. */
static double compare_depth(const struct lookup *lookup, double depth)
{
    double reference = lookup->reference;
    if (lookup->image->conversion.format.clamps_reference)
        reference = fmax(0, fmin(reference, 1));
    depth = (float)depth;
    return lookup->sampler->comparison >> (reference < depth ? 0 : reference == depth ? 1 : 2) & 1;
}

static bool is_seamless(const struct lookup *lookup)
{
    return lookup->image->dimension == CUBE && lookup->sampler->seamless;
}

static void read_tap(const struct lookup *lookup, const struct texel_place *place,
                     double channels[4])
{
    if (!is_seamless(lookup))
        read_wrapped(lookup, *place, channels);
    else if (is_outside(lookup, place, 0) && is_outside(lookup, place, 1))
        read_corner(lookup, place, channels);
    else
        read_on_cube(lookup, *place, channels);
    if (lookup->instruction->operation->traits & COMPARES)
        channels[0] = compare_depth(lookup, channels[0]);
}

/* The first texel of a filter's footprint, and on each axis the weight of the next one. `linear`
 * has a bit for each axis. */
static struct texel_place footprint(const struct lookup *lookup, unsigned level, unsigned linear,
                                    double fractions[3])
{
    struct texel_place place = {.layer = lookup->layer, .level = level};
    fractions[0] = fractions[1] = fractions[2] = 0;
    for (unsigned axis = 0; axis < axes_of(lookup->image->dimension); axis++) {
        uint32_t size = lookup->image->levels[level].size[axis];
        bool blends = linear >> axis & 1;
        double at = lookup->coordinates[axis] * (lookup->sampler->unnormalized ? 1 : size) -
                    (blends ? 0.5 : 0);
        place.at[axis] = (int64_t)floor(at) + lookup->offsets[axis];
        fractions[axis] = blends ? at - floor(at) : 0;
        if (is_seamless(lookup) && !blends)
            place.at[axis] = clamp_to_edge(place.at[axis], size);
    }
    return place;
}

struct blend {
    double *channels;
    bool started;
};

/* A lone texel passes unchanged, be it -0 or a NaN. */
static void add_to_blend(const struct lookup *lookup, struct blend *blend, const double texel[4],
                         double weight)
{
    unsigned reduction = lookup->sampler->reduction;
    if (weight != 1 && reduction == AVERAGE && is_integer_format(&lookup->image->conversion.format))
        report(lookup->wave->machine, "bad-descriptor", "a linear filter cannot blend integers");
    for (unsigned i = 0; i < 4; i++) {
        double *sum = &blend->channels[i];
        double term = reduction == AVERAGE && weight != 1 ? weight * texel[i] : texel[i];
        *sum = !blend->started        ? term
               : reduction == AVERAGE ? *sum + term
                                      : extremum(*sum, term, reduction == MAXIMUM, false);
    }
    blend->started = true;
}

static void filter_level(const struct lookup *lookup, unsigned level, unsigned linear,
                         double level_weight, struct blend *blend)
{
    double fractions[3], texel[4];
    struct texel_place first = footprint(lookup, level, linear, fractions);
    for (unsigned corner = 0; corner < 1u << axes_of(lookup->image->dimension); corner++) {
        struct texel_place place = first;
        double weight = level_weight;
        for (unsigned axis = 0; axis < 3; axis++) {
            place.at[axis] += corner >> axis & 1;
            weight *= corner >> axis & 1 ? fractions[axis] : 1 - fractions[axis];
        }
        if (weight == 0)
            continue;
        read_tap(lookup, &place, texel);
        add_to_blend(lookup, blend, texel, weight);
    }
}

double level_for(const struct lookup *lookup, double lod)
{
    unsigned filter = lookup->sampler->mip_filter;
    double least = fmax(0, lookup->image->min_lod);
    double level =
        fmin(fmax(filter == NO_FILTER ? 0 : lod, least), lookup->image->level_count - 1.0);
    return filter == LINEAR ? level : fmax(0, ceil(level - 0.5));
}

void filter_levels(const struct lookup *lookup, double lod, double channels[4])
{
    const struct sampler *sampler = lookup->sampler;
    bool in_plane = lod <= 0 ? sampler->magnifies_linearly : sampler->minifies_linearly;
    bool in_depth = sampler->z_filter == NO_FILTER ? in_plane : sampler->z_filter == LINEAR;
    unsigned linear = (in_plane ? 3 : 0) | (in_depth ? 4 : 0);
    double level = level_for(lookup, lod), fraction = level - floor(level);
    struct blend blend = {channels, false};
    filter_level(lookup, (unsigned)level, linear, 1 - fraction, &blend);
    if (fraction > 0)
        filter_level(lookup, (unsigned)level + 1, linear, fraction, &blend);
}

/* The four go anticlockwise from the lower left. */
void gather_texels(const struct lookup *lookup, double lod, double texels[4][4])
{
    static const uint8_t steps[4][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    double fractions[3];
    /* gfx803 forces the nearest filter on integers, and so misses the half texel. */
    bool nearest =
        lookup->wave->generation == GFX8 && is_integer_format(&lookup->image->conversion.format);
    struct texel_place first =
        footprint(lookup, (unsigned)level_for(lookup, lod), nearest ? 0 : 3, fractions);
    for (unsigned i = 0; i < 4; i++) {
        struct texel_place place = first;
        place.at[0] += steps[i][0];
        place.at[1] += axes_of(lookup->image->dimension) > 1 ? steps[i][1] : 0;
        read_tap(lookup, &place, texels[i]);
    }
}
