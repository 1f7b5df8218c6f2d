/* Samples, gathers and get_lod: the sampler's descriptor, each lane's coordinates, and its level of
 * detail. The formulas are those of the Vulkan specification's chapter on image operations. */
#include "floats.h"
#include "image.h"

enum { CUBE_LAYER_STEP = 8, BORDER_FROM_TABLE = 3, LEAST_LOD = -16 };

static struct sampler read_sampler(const struct wave *wave, const struct instruction *instruction)
{
    const uint32_t *words = &wave->sgprs[instruction->source[SAMPLER].reg];
    unsigned lod_bits = wave->generation >= GFX12 ? 13 : 12;
    struct sampler sampler = {
        .comparison = (uint8_t)field(words[0], 12, 3),
        .unnormalized = field(words[0], 15, 1) || instruction->image.unorm,
        .seamless = !field(words[0], 28, 1),
        .reduction = (uint8_t)field(words[0], 29, 2),
        .min_lod = field(words[1], 0, lod_bits) / 256.0,
        .max_lod = field(words[1], lod_bits, lod_bits) / 256.0,
        .bias = (double)sign_extend(words[2], 14) / 256,
        .magnifies_linearly = field(words[2], 20, 1),
        .minifies_linearly = field(words[2], 22, 1),
        .z_filter = (uint8_t)field(words[2], 24, 2),
        .mip_filter = (uint8_t)field(words[2], 26, 2),
        .border = (uint8_t)field(words[3], 30, 2),
    };
    for (unsigned axis = 0; axis < 3; axis++)
        sampler.address_modes[axis] = (uint8_t)field(words[0], 3 * axis, 3);
    return sampler;
}

/* NaN counts as 0, and the bound keeps texel numbers within an integer. */
static double address_float(const struct lookup *lookup, unsigned part, uint64_t lane)
{
    const struct instruction *instruction = lookup->instruction;
    unsigned bits = instruction->image.parts[part].bits;
    double value = bits ? widen(address_bits(lookup->wave, instruction, part, lane), bits) : 0;
    return isnan(value) ? 0 : fmax(-0x1p40, fmin(value, 0x1p40));
}

static uint32_t clamped_index(double index, unsigned count)
{
    return (uint32_t)fmax(0, fmin(floor(index), count - 1.0));
}

/* A cube's third coordinate is the face + 8 * the layer. gfx803 clamps the sum, so a negative layer
 * loses its face. */
static unsigned cube_face(const struct lookup *lookup, uint64_t lane)
{
    double id = address_float(lookup, PART_COORDINATES + 2, lane);
    id = lookup->wave->generation == GFX8 ? fmax(id, 0) : id;
    return clamped_index(id - CUBE_LAYER_STEP * floor(id / CUBE_LAYER_STEP), CUBE_FACES);
}

/* A cube's s and t run from 1 to 2. */
static void read_coordinates(const struct lookup *lookup, uint64_t lane, double coordinates[3])
{
    enum dimension dimension = lookup->instruction->image.dimension;
    for (unsigned axis = 0; axis < 3; axis++)
        coordinates[axis] =
            axis < axes_of(dimension)
                ? address_float(lookup, PART_COORDINATES + axis, lane) - (dimension == CUBE)
                : 0;
}

/* Some samplers truncate the layer, so this one does: code must round it first. */
static void read_lookup(struct lookup *lookup, uint64_t lane)
{
    enum dimension dimension = lookup->instruction->image.dimension;
    unsigned layers = lookup->image->layers;
    uint32_t offsets = address_bits(lookup->wave, lookup->instruction, PART_OFFSETS, lane);
    double layer = has_layers(dimension)
                       ? address_float(lookup, PART_COORDINATES + axes_of(dimension), lane)
                       : 0;
    read_coordinates(lookup, lane, lookup->coordinates);
    for (unsigned axis = 0; axis < 3; axis++)
        lookup->offsets[axis] = (int)sign_extend(offsets >> 8 * axis, 6);
    lookup->reference = address_float(lookup, PART_REFERENCE, lane);
    lookup->layer = dimension == CUBE
                        ? CUBE_FACES * clamped_index(layer / CUBE_LAYER_STEP, layers / CUBE_FACES) +
                              cube_face(lookup, lane)
                        : clamped_index(layer, layers);
}

/* Another lane's coordinates, whether it is active or not; on a cube, as seen from our face. */
static void read_neighbour(const struct lookup *lookup, uint64_t lane, double coordinates[3])
{
    read_coordinates(lookup, lane, coordinates);
    if (lookup->instruction->image.dimension != CUBE)
        return;
    double direction[3];
    cube_direction(cube_face(lookup, lane), coordinates, direction);
    project_on_face(lookup->layer % CUBE_FACES, direction, coordinates);
}

/* `towards` is 0 for x and 1 for y. A quad has one pair of implicit derivatives. */
static void read_gradient(const struct lookup *lookup, uint64_t lane, unsigned towards,
                          double gradient[3])
{
    if (lookup->instruction->operation->traits & WITH_GRADIENTS) {
        for (unsigned axis = 0; axis < 3; axis++)
            gradient[axis] = address_float(lookup, PART_GRADIENTS + 3 * towards + axis, lane);
        return;
    }
    double origin[3];
    read_neighbour(lookup, lane - lane % 4, origin);
    read_neighbour(lookup, lane - lane % 4 + 1 + towards, gradient);
    for (unsigned axis = 0; axis < 3; axis++)
        gradient[axis] -= origin[axis];
}

static double lod_from_gradients(const struct lookup *lookup, uint64_t lane)
{
    double longest = 0;
    for (unsigned towards = 0; towards < 2; towards++) {
        double gradient[3], squared = 0;
        read_gradient(lookup, lane, towards, gradient);
        for (unsigned axis = 0; axis < 3; axis++) {
            double scale = lookup->sampler->unnormalized ? 1 : lookup->image->levels[0].size[axis];
            squared += gradient[axis] * scale * gradient[axis] * scale;
        }
        longest = fmax(longest, squared);
    }
    return fmax(LEAST_LOD, log2(longest) / 2);
}

static double unclamped_lod(const struct lookup *lookup, uint64_t lane)
{
    unsigned traits = lookup->instruction->operation->traits;
    double lod = traits & LEVEL_ZERO   ? 0
                 : traits & WITH_LEVEL ? address_float(lookup, PART_LEVEL, lane)
                                       : lod_from_gradients(lookup, lane);
    return lod + lookup->sampler->bias + address_float(lookup, PART_BIAS, lane);
}

static double clamp_lod(const struct lookup *lookup, uint64_t lane, double lod)
{
    if (lookup->instruction->operation->traits & WITH_CLAMP)
        lod = fmax(lod, address_float(lookup, PART_LEVEL, lane));
    return fmin(fmax(lod, lookup->sampler->min_lod), lookup->sampler->max_lod);
}

/* Returns how many values there are. */
static unsigned sample_lane(struct lookup *lookup, uint64_t lane, uint32_t values[4])
{
    static const struct conversion floats = {{.number = FLOAT}, 00054};
    const struct instruction *instruction = lookup->instruction;
    const struct conversion *conversion = &lookup->image->conversion;
    unsigned traits = instruction->operation->traits;
    double texels[4][4] = {0};
    if (lookup->image->level_count) {
        read_lookup(lookup, lane);
        double unclamped = unclamped_lod(lookup, lane), lod = clamp_lod(lookup, lane, unclamped);
        if (traits & QUERIES_LOD)
            return select_components(instruction, &floats,
                                     (double[4]){level_for(lookup, lod), unclamped}, values);
        if (traits & FOUR_TEXELS)
            gather_texels(lookup, lod, texels);
        else
            filter_levels(lookup, lod, texels[0]);
    }
    if (!(traits & FOUR_TEXELS))
        return select_components(instruction, conversion, texels[0], values);
    for (unsigned i = 0; i < 4; i++) {
        uint32_t selected[4];
        select_components(instruction, conversion, texels[i], selected);
        values[i] = selected[0];
    }
    return 4;
}

/* A result may land on the address, which the rest of its quad has yet to read. */
void execute_sample(struct wave *wave, const struct instruction *instruction)
{
    struct image image;
    struct sampler sampler = read_sampler(wave, instruction);
    struct lookup lookup = {
        .wave = wave, .instruction = instruction, .image = &image, .sampler = &sampler};
    read_image_descriptor(wave, instruction, &image);
    if (image.level_count && sampler.border == BORDER_FROM_TABLE)
        report(wave->machine, "unsupported", "custom border colours are not simulated");
    if (image.level_count && image.dimension == CUBE && image.layers < CUBE_FACES)
        report(wave->machine, "bad-descriptor", "a cube cannot have %u faces", image.layers);
    if (!(instruction->operation->traits & QUERIES_LOD))
        check_swizzle(wave, instruction, &image.conversion);
    begin_prompt_read(wave, instruction, &image);
    uint32_t values[MAX_LANES][4];
    unsigned count = 0;
    for_each_lane(lane, lane_mask(wave, EXEC)) count = sample_lane(&lookup, lane, values[lane]);
    for_each_lane(lane, lane_mask(wave, EXEC))
        write_components(wave, instruction, lane, values[lane], count);
}
