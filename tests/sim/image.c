/* Image descriptors, the layout of texels, and the instructions that need no sampler.
 * docs/simulator.md gives the layout. */
#include "image.h"

enum { PITCH_ALIGNMENT = 256, FIRST_IMAGE_TYPE = 8, GFX8_LINEAR_TILING = 8 };

/* The fields that move between generations. */
struct fields {
    unsigned format, width, height, depth, first_layer, last_layer;
    unsigned view_first_level, view_last_level, last_level;
    unsigned min_lod, border_swizzle, pitch;
    bool tiled, compressed;
};

static struct fields shared_fields(const uint32_t *words)
{
    return (struct fields){.height = field(words[2], 14, 14) + 1,
                           .depth = field(words[4], 0, 13) + 1,
                           .last_layer = field(words[4], 0, 13),
                           .view_first_level = field(words[3], 12, 4),
                           .view_last_level = field(words[3], 16, 4),
                           .min_lod = field(words[1], 8, 12),
                           .tiled = field(words[3], 20, 5),
                           .compressed = field(words[6], 21, 1)};
}

/* gfx803 has no field for the image's last level, which this layout needs. It is the view's, unless
 * the metadata address, unused without compression, gives a later one. */
static struct fields gcn_fields(enum generation generation, const uint32_t *words)
{
    struct fields fields = shared_fields(words);
    fields.format = field(words[1], 20, 10);
    fields.width = field(words[2], 0, 14) + 1;
    fields.first_layer = field(words[5], 0, 13);
    if (generation == GFX9) {
        fields.last_level = field(words[5], 28, 4);
        fields.border_swizzle = field(words[4], 29, 3);
        fields.pitch = field(words[4], 13, 16) + 1;
        return fields;
    }
    fields.last_level = field(words[7], 0, 4);
    if (fields.last_level < fields.view_last_level)
        fields.last_level = fields.view_last_level;
    fields.last_layer = field(words[5], 13, 13);
    fields.pitch = field(words[4], 13, 14) + 1;
    fields.tiled = field(words[3], 20, 5) != GFX8_LINEAR_TILING;
    return fields;
}

static struct fields rdna_fields(enum generation generation, const uint32_t *words)
{
    struct fields fields = shared_fields(words);
    bool gfx11 = generation == GFX11;
    fields.format = field(words[1], 20, gfx11 ? 8 : 9);
    fields.width = (words[1] >> 30 | field(words[2], 0, 12) << 2) + 1;
    fields.first_layer = field(words[4], 16, 13);
    fields.last_level = gfx11 ? field(words[1], 16, 4) : field(words[5], 4, 4);
    fields.border_swizzle = field(words[3], 25, 3);
    if (gfx11)
        fields.min_lod = words[5] >> 27 | field(words[6], 0, 7) << 5;
    return fields;
}

static struct fields gfx12_fields(const uint32_t *words)
{
    return (struct fields){.format = field(words[1], 17, 8),
                           .width = (words[1] >> 30 | field(words[2], 0, 14) << 2) + 1,
                           .height = field(words[2], 14, 16) + 1,
                           .depth = field(words[4], 0, 14) + 1,
                           .first_layer = field(words[4], 16, 14),
                           .last_layer = field(words[4], 0, 14),
                           .view_first_level = field(words[1], 25, 5),
                           .view_last_level = field(words[3], 15, 5),
                           .last_level = field(words[1], 12, 5),
                           .min_lod = words[5] >> 26 | field(words[6], 0, 7) << 6,
                           .border_swizzle = field(words[3], 25, 3),
                           .tiled = field(words[3], 20, 5),
                           .compressed = field(words[6], 21, 1)};
}

static struct fields read_fields(enum generation generation, const uint32_t *words)
{
    if (generation >= GFX12)
        return gfx12_fields(words);
    return (generation <= GFX9 ? gcn_fields : rdna_fields)(generation, words);
}

static _Noreturn void reject(const struct wave *wave, const char *why)
{
    report(wave->machine, "bad-descriptor", "%s", why);
}

static uint32_t halved(uint32_t size, unsigned times)
{
    return size >> times ? size >> times : 1;
}

/* Every level of the image takes room, and those from `first` on belong to the view. */
static void lay_out_levels(struct image *image, const uint32_t size[3], const struct fields *fields,
                           unsigned first)
{
    uint64_t texel_bytes = (uint64_t)image->conversion.format.bytes * image->samples;
    for (unsigned number = 0; number <= (image->samples > 1 ? 0 : fields->last_level); number++) {
        struct image_level level = {.offset = image->layer_bytes};
        for (unsigned axis = 0; axis < 3; axis++)
            level.size[axis] = halved(size[axis], number);
        level.pitch = number == 0 && fields->pitch
                          ? fields->pitch * texel_bytes
                          : (level.size[0] * texel_bytes + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT *
                                PITCH_ALIGNMENT;
        image->layer_bytes += level.pitch * level.size[1] * level.size[2];
        if (number >= first)
            image->levels[number - first] = level;
    }
}

static void read_extent(const struct wave *wave, const uint32_t *words, struct fields *fields,
                        struct image *image)
{
    unsigned first = fields->view_first_level, last = fields->view_last_level,
             depth = fields->depth;
    bool volume = image->dimension == VOLUME, layered = has_layers(image->dimension);
    uint32_t size[3] = {fields->width, axes_of(image->dimension) > 1 ? fields->height : 1,
                        volume ? depth : 1};
    if (first > last || last > fields->last_level || fields->last_level >= MAX_LEVELS ||
        (has_samples(image->dimension) && first))
        reject(wave, "its levels are not among the image's");
    if (layered && fields->first_layer > fields->last_layer)
        reject(wave, "its first layer is after its last");
    if (layered && fields->last_layer >= depth * (image->dimension == CUBE ? CUBE_FACES : 1))
        reject(wave, "its last layer is beyond its depth");
    /* RDNA keeps a pitch where a single image has no use for a depth. */
    if (wave->generation > GFX9 && !volume && !layered && !fields->first_layer && depth > size[0])
        fields->pitch = field(words[4], 0, wave->generation >= GFX12 ? 16 : 14) + 1;
    if (fields->pitch && fields->pitch < size[0])
        reject(wave, "its pitch is less than its width");
    image->samples = has_samples(image->dimension) ? 1u << last : 1;
    image->level_count = has_samples(image->dimension) ? 1 : last - first + 1;
    image->layers = layered ? fields->last_layer + 1 - fields->first_layer : 1;
    image->min_lod = fields->min_lod / 256.0 - first;
    lay_out_levels(image, size, fields, first);
    image->base += volume ? 0 : fields->first_layer * image->layer_bytes;
}

/* Having layers or not is the instruction's choice, and only a sampler tells a cube from them. */
static void check_dimension(const struct wave *wave, const struct instruction *instruction,
                            enum dimension actual)
{
    enum dimension named = instruction->image.dimension;
    bool samples = instruction->source[SAMPLER].kind != ABSENT;
    if (axes_of(named) != axes_of(actual) || has_samples(named) != has_samples(actual) ||
        (samples && ((named == CUBE) != (actual == CUBE) || has_samples(actual))))
        report(wave->machine, "bad-descriptor", "an image of type %u does not suit it, with dim %u",
               FIRST_IMAGE_TYPE + actual, named);
}

void read_image_descriptor(const struct wave *wave, const struct instruction *instruction,
                           struct image *image)
{
    static const uint8_t border_alphas[8] = {3, 1, 0, 0, 3, 2, 3, 3};
    const uint32_t *words = &wave->sgprs[instruction->source[BASE].reg];
    struct fields fields = read_fields(wave->generation, words);
    *image = (struct image){.dimension = field(words[3], 28, 3),
                            .conversion.swizzle = (uint16_t)field(words[3], 0, 12),
                            .base = (words[0] | (uint64_t)field(words[1], 0, 8) << 32) << 8,
                            .border_alpha = border_alphas[fields.border_swizzle]};
    if (!lane_mask(wave, EXEC) || !(words[0] | words[1] | words[2]))
        return;
    if (words[3] >> 28 < FIRST_IMAGE_TYPE)
        reject(wave, "its type is not an image's");
    if (wave->generation == GFX10 && !(words[2] >> 31))
        reject(wave, "gfx10.3 needs bit 31 of dword 2");
    if (fields.tiled || fields.compressed)
        report(wave->machine, "unsupported", "tiled and compressed images are not simulated");
    struct texel_format *format = &image->conversion.format;
    if (!find_texel_format(wave->generation, fields.format, format) || format->bytes == 12)
        report(wave->machine, "unsupported", "image format %#x is not simulated", fields.format);
    if (!(instruction->operation->traits & QUERIES_SIZE))
        check_dimension(wave, instruction, image->dimension);
    read_extent(wave, words, &fields, image);
}

uint32_t address_bits(const struct wave *wave, const struct instruction *instruction, unsigned part,
                      uint64_t lane)
{
    const struct address_part *place = &instruction->image.parts[part];
    return place->bits ? field(vgpr(wave, place->reg)[lane], place->shift, place->bits) : 0;
}

/* 0 if the place is outside the image. */
static uint64_t texel_address(const struct image *image, const struct texel_place *place)
{
    if (place->level >= image->level_count || place->layer >= image->layers ||
        place->sample >= image->samples)
        return 0;
    const struct image_level *level = &image->levels[place->level];
    for (unsigned axis = 0; axis < 3; axis++)
        if ((uint64_t)place->at[axis] >= level->size[axis])
            return 0;
    uint64_t row = (uint64_t)place->at[2] * level->size[1] + (uint64_t)place->at[1];
    uint64_t column = (uint64_t)place->at[0] * image->samples + place->sample;
    return image->base + place->layer * image->layer_bytes + level->offset + row * level->pitch +
           column * image->conversion.format.bytes;
}

static struct texel_place addressed_texel(const struct wave *wave,
                                          const struct instruction *instruction, uint64_t lane)
{
    enum dimension dimension = instruction->image.dimension;
    struct texel_place place = {.level = address_bits(wave, instruction, PART_LEVEL, lane)};
    unsigned part = PART_COORDINATES;
    for (unsigned axis = 0; axis < axes_of(dimension); axis++)
        place.at[axis] = address_bits(wave, instruction, part++, lane);
    if (has_layers(dimension))
        place.layer = address_bits(wave, instruction, part++, lane);
    if (has_samples(dimension))
        place.sample = address_bits(wave, instruction, part, lane);
    return place;
}

static void access_texels(struct wave *wave, const struct instruction *instruction)
{
    struct image image;
    struct access access;
    read_image_descriptor(wave, instruction, &image);
    begin_access(wave, instruction, &access, DATA);
    if (!is_atomic(instruction))
        set_conversion(wave, &access, &image.conversion);
    else if (image.level_count && image.conversion.format.bytes != instruction->operation->variant)
        reject(wave, "its texels are not as wide as the atomic");
    for_each_lane(lane, access.lanes)
    {
        struct texel_place place = addressed_texel(wave, instruction, lane);
        uint64_t address = texel_address(&image, &place);
        if (address)
            place_in_global(wave, &access, lane, address);
        else
            access.length[lane] = 0;
    }
    issue_vector_access(wave, &access);
}

void begin_prompt_read(struct wave *wave, const struct instruction *instruction,
                       const struct image *image)
{
    order_prompt_read(wave, instruction, image->base,
                      image->base + image->layers * image->layer_bytes);
    count_event(wave, wave->generation >= GFX12 ? SAMPLE_QUEUE : VM_QUEUE, instruction, TO_MEMORY);
}

void read_texel(struct wave *wave, const struct instruction *instruction, const struct image *image,
                const struct texel_place *place, double channels[4])
{
    const struct texel_format *format = &image->conversion.format;
    uint8_t bytes[MAX_TEXEL_BYTES] = {0};
    uint64_t address = texel_address(image, place);
    if (address)
        read_device_memory(wave, instruction, address, format->bytes, bytes);
    unpack_texel(format, bytes, channels);
}

/* One component of the four samples from a multiple of four. */
static void load_four_samples(struct wave *wave, const struct instruction *instruction)
{
    struct image image;
    read_image_descriptor(wave, instruction, &image);
    check_swizzle(wave, instruction, &image.conversion);
    begin_prompt_read(wave, instruction, &image);
    for_each_lane(lane, lane_mask(wave, EXEC))
    {
        struct texel_place place = addressed_texel(wave, instruction, lane);
        uint32_t values[4];
        place.sample &= ~3u;
        for (unsigned i = 0; i < 4; i++, place.sample++) {
            double channels[4];
            uint32_t selected[4];
            read_texel(wave, instruction, &image, &place, channels);
            select_components(instruction, &image.conversion, channels, selected);
            values[i] = selected[0];
        }
        write_components(wave, instruction, lane, values, 4);
    }
}

/* The sizes, then the layers or faces; the count of levels is always the fourth. */
static void query_size(struct wave *wave, const struct instruction *instruction)
{
    struct image image;
    read_image_descriptor(wave, instruction, &image);
    count_event(wave, VM_QUEUE, instruction, TO_MEMORY);
    for_each_lane(lane, lane_mask(wave, EXEC))
    {
        uint32_t level = address_bits(wave, instruction, PART_LEVEL, lane);
        uint32_t all[4] = {0, 0, 0, image.level_count}, values[4];
        if (level < image.level_count)
            memcpy(all, image.levels[level].size, sizeof image.levels->size);
        if (level < image.level_count && has_layers(image.dimension))
            all[axes_of(image.dimension)] = image.layers;
        unsigned count = 0;
        for_each_lane(component, instruction->dmask) values[count++] = all[component];
        write_components(wave, instruction, lane, values, count);
    }
}

#define OP(names, execute, traits, classes) {names, execute, {NULL}, {NONE}, traits, classes, 16}

static const struct operation image_operations[] = {
    OP("load", access_texels, 0, LOADS),
    OP("load_mip", access_texels, WITH_LEVEL, LOADS),
    OP("store", access_texels, 0, STORES),
    OP("store_mip", access_texels, WITH_LEVEL, STORES),
    OP("msaa_load", load_four_samples, FOUR_TEXELS, LOADS | SAMPLES),
    OP("get_resinfo", query_size, QUERIES_SIZE | WITH_LEVEL, LOADS),
    OP("get_lod", execute_sample, QUERIES_LOD, LOADS | SAMPLES),
    {0},
};

/* The name of a sample or a gather spells out its address. */
static bool find_sample(const char *name, struct operation *operation)
{
    static const struct operation words[] = {
        OP("sample", NULL, 0, 0),
        OP("gather4", NULL, FOUR_TEXELS, 0),
        OP("c", NULL, COMPARES, 0),
        OP("d", NULL, WITH_GRADIENTS, 0),
        OP("l", NULL, WITH_LEVEL, 0),
        OP("lz", NULL, LEVEL_ZERO, 0),
        OP("b", NULL, WITH_BIAS, 0),
        OP("cl", NULL, WITH_CLAMP, 0),
        OP("o", NULL, WITH_OFFSETS, 0),
        OP("g16", NULL, HALF_GRADIENTS, 0),
        {0},
    };
    *operation = (struct operation)OP("sample", execute_sample, 0, LOADS | SAMPLES);
    while (*name) {
        char word[SIM_MAX_NAME] = {0};
        size_t length = strcspn(name, "_");
        struct operation found;
        if (!find_in_table(words, memcpy(word, name, length), &found))
            return false;
        operation->traits |= found.traits;
        name += length + (name[length] == '_');
    }
    return true;
}

bool find_image_operation(const char *name, struct operation *operation)
{
    if (strncmp(name, "atomic_", strlen("atomic_")) != 0)
        return find_in_table(image_operations, name, operation) || find_sample(name, operation);
    bool found = find_memory_operation(MIMG, name, operation);
    operation->execute = access_texels;
    return found;
}
