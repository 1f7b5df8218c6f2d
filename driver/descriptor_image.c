/* Image descriptors: a view becomes the values of fields, and a table says where each generation
 * keeps them. docs/descriptors.md has the same table. */
#include <string.h>

#include "driver/descriptor_formats.h"
#include "driver/spv2gcn.h"
#include "support/bits.h"
#include "support/context.h"

enum {
    IMAGE_DWORDS = 8,
    ALIGNMENT_BITS = 8, /* of the address, and of a linear image's rows */
    CUBE_FACES = 6,
    MAX_SAMPLES = 8,
    GFX8_LINEAR_TILE_MODE = 8,
};

enum view_type {
    VIEW_1D,
    VIEW_2D,
    VIEW_3D,
    VIEW_CUBE,
    VIEW_1D_ARRAY,
    VIEW_2D_ARRAY,
    VIEW_CUBE_ARRAY
};
enum component_swizzle { SWIZZLE_IDENTITY, SWIZZLE_ZERO, SWIZZLE_ONE, SWIZZLE_R, SWIZZLE_A = 6 };
enum type {
    TYPE_1D = 8,
    TYPE_2D,
    TYPE_3D,
    TYPE_CUBE,
    TYPE_1D_ARRAY,
    TYPE_2D_ARRAY,
    TYPE_MULTISAMPLED,
    TYPE_MULTISAMPLED_ARRAY
};

enum field {
    ADDRESS,
    FORMAT,
    NUMBER_FORMAT,
    WIDTH,
    HEIGHT,
    SELECTS,
    FIRST_LEVEL,
    LAST_LEVEL,
    TILING,
    TYPE,
    DEPTH,
    FIRST_LAYER,
    LAST_LAYER,
    PITCH,
    IMAGE_LAST_LEVEL,
    HAS_LEVELS,
    ALWAYS_SET,
    FIELD_COUNT
};

/* A field may run on into the next dword. One that a generation lacks has no bits. */
static const struct place {
    uint8_t dword, first_bit, bits;
} places[FIELD_COUNT][ISA_GENERATION_COUNT] = {
    // clang-format off
    /*                     gfx803       gfx9         gfx10.3      gfx11        gfx12 */
    [ADDRESS]          = {{0,  0, 40}, {0,  0, 40}, {0,  0, 40}, {0,  0, 40}, {0,  0, 40}},
    [FORMAT]           = {{1, 20,  6}, {1, 20,  6}, {1, 20,  9}, {1, 20,  8}, {1, 17,  8}},
    [NUMBER_FORMAT]    = {{1, 26,  4}, {1, 26,  4}},
    [WIDTH]            = {{2,  0, 14}, {2,  0, 14}, {1, 30, 14}, {1, 30, 14}, {1, 30, 16}},
    [HEIGHT]           = {{2, 14, 14}, {2, 14, 14}, {2, 14, 14}, {2, 14, 14}, {2, 14, 16}},
    [SELECTS]          = {{3,  0, 12}, {3,  0, 12}, {3,  0, 12}, {3,  0, 12}, {3,  0, 12}},
    [FIRST_LEVEL]      = {{3, 12,  4}, {3, 12,  4}, {3, 12,  4}, {3, 12,  4}, {1, 25,  5}},
    [LAST_LEVEL]       = {{3, 16,  4}, {3, 16,  4}, {3, 16,  4}, {3, 16,  4}, {3, 15,  5}},
    [TILING]           = {{3, 20,  5}, {3, 20,  5}, {3, 20,  5}, {3, 20,  5}, {3, 20,  5}},
    [TYPE]             = {{3, 28,  4}, {3, 28,  4}, {3, 28,  4}, {3, 28,  4}, {3, 28,  4}},
    [DEPTH]            = {{4,  0, 13}, {4,  0, 13}, {4,  0, 13}, {4,  0, 13}, {4,  0, 14}},
    [FIRST_LAYER]      = {{5,  0, 13}, {5,  0, 13}, {4, 16, 13}, {4, 16, 13}, {4, 16, 14}},
    [LAST_LAYER]       = {{5, 13, 13}},
    [PITCH]            = {{4, 13, 14}, {4, 13, 16}},
    [IMAGE_LAST_LEVEL] = {{0},         {5, 28,  4}, {5,  4,  4}, {1, 16,  4}, {1, 12,  5}},
    [HAS_LEVELS]       = {{3, 25,  1}},
    [ALWAYS_SET]       = {{0},         {0},         {2, 31,  1}},
    // clang-format on
};

static bool has_field(const struct isa_target *target, enum field field)
{
    return places[field][target->chip->generation].bits;
}

static struct spv2gcn_image_view with_defaults(struct spv2gcn_image_view view)
{
    uint32_t *counts[] = {&view.height, &view.depth, &view.layers, &view.levels, &view.samples};
    for (size_t i = 0; i < ARRAY_LENGTH(counts); i++)
        *counts[i] = max_u32(*counts[i], 1);
    if (!view.level_count)
        view.level_count = view.levels - view.first_level;
    if (!view.layer_count && view.view_type >= VIEW_1D_ARRAY)
        view.layer_count = view.layers - view.first_layer;
    if (!view.layer_count)
        view.layer_count = view.view_type == VIEW_CUBE ? CUBE_FACES : 1;
    return view;
}

static const char *check_range(const struct spv2gcn_image_view *view)
{
    if (view->first_level >= view->levels || view->level_count > view->levels - view->first_level)
        return "the view has levels that the image lacks";
    if (view->first_layer >= view->layers || view->layer_count > view->layers - view->first_layer)
        return "the view has layers that the image lacks";
    bool is_cube = view->view_type == VIEW_CUBE || view->view_type == VIEW_CUBE_ARRAY;
    uint32_t faces = is_cube ? CUBE_FACES : 1;
    if (view->view_type >= VIEW_1D_ARRAY ? view->layer_count % faces : view->layer_count != faces)
        return "the number of layers does not suit the view's type";
    return NULL;
}

static const char *check_view(const struct spv2gcn_image_view *view)
{
    enum view_type type = view->view_type;
    if (view->view_type > VIEW_CUBE_ARRAY)
        return "the view's type is not a VkImageViewType";
    for (size_t i = 0; i < ARRAY_LENGTH(view->components); i++)
        if (view->components[i] > SWIZZLE_A)
            return "a component is not a VkComponentSwizzle";
    if (view->address % (1 << ALIGNMENT_BITS))
        return "an image's address must be a multiple of 256";
    if (!view->width || (type == VIEW_3D ? view->layers : view->depth) > 1 ||
        ((type == VIEW_1D || type == VIEW_1D_ARRAY) && view->height > 1))
        return "the image's size does not suit the view's type";
    if (view->pitch_texels && view->pitch_texels < view->width)
        return "the pitch is less than the width";
    if (view->samples > MAX_SAMPLES || view->samples & (view->samples - 1))
        return "an image has 1, 2, 4 or 8 samples";
    if (view->samples > 1 && (view->levels > 1 || (type != VIEW_2D && type != VIEW_2D_ARRAY)))
        return "a multisampled image is 2D, and has one level";
    return check_range(view);
}

static enum type hardware_type(const struct isa_target *target,
                               const struct spv2gcn_image_view *view)
{
    static const enum type types[] = {
        [VIEW_1D] = TYPE_1D,
        [VIEW_2D] = TYPE_2D,
        [VIEW_3D] = TYPE_3D,
        [VIEW_CUBE] = TYPE_CUBE,
        [VIEW_1D_ARRAY] = TYPE_1D_ARRAY,
        [VIEW_2D_ARRAY] = TYPE_2D_ARRAY,
        [VIEW_CUBE_ARRAY] = TYPE_CUBE,
    };
    enum type type = types[view->view_type];
    if (view->samples > 1)
        return type == TYPE_2D ? TYPE_MULTISAMPLED : TYPE_MULTISAMPLED_ARRAY;
    if (type == TYPE_CUBE && view->flags & SPV2GCN_IMAGE_STORAGE)
        return TYPE_2D_ARRAY;
    if (!isa_has(target, ISA_1D_IMAGES) && (type == TYPE_1D || type == TYPE_1D_ARRAY))
        return type == TYPE_1D ? TYPE_2D : TYPE_2D_ARRAY;
    return type;
}

static uint32_t composed_selects(const struct spv2gcn_image_view *view,
                                 const struct descriptor_format *format)
{
    uint32_t selects = 0;
    for (unsigned i = 0; i < ARRAY_LENGTH(view->components); i++) {
        uint32_t swizzle = view->components[i] ? view->components[i] : SWIZZLE_R + i;
        uint32_t constant = swizzle == SWIZZLE_ONE ? SELECT_ONE : SELECT_ZERO;
        selects |= (swizzle >= SWIZZLE_R ? format->selects[swizzle - SWIZZLE_R] : constant)
                   << SELECT_BITS * i;
    }
    return selects;
}

static uint64_t usual_pitch(const struct spv2gcn_image_view *view, uint32_t texel_bytes)
{
    uint32_t step = (1 << ALIGNMENT_BITS) / (texel_bytes * view->samples);
    return ((uint64_t)view->width + step - 1) / step * step;
}

static uint32_t depth_field(const struct isa_target *target, const struct spv2gcn_image_view *view,
                            enum type type)
{
    if (type == TYPE_3D)
        return view->depth - 1;
    if (!has_field(target, LAST_LAYER))
        return view->first_layer + view->layer_count - 1;
    return view->layers / (type == TYPE_CUBE ? CUBE_FACES : 1) - 1;
}

static const char *pack(const struct isa_target *target, const uint64_t *values, uint32_t *out)
{
    uint32_t words[IMAGE_DWORDS + 1] = {0};
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        struct place place = places[field][target->chip->generation];
        if (!place.bits)
            continue;
        if (values[field] >> place.bits)
            return "a size, a count or the tile mode is beyond this GPU's limit";
        words[place.dword] |= (uint32_t)(values[field] << place.first_bit);
        words[place.dword + 1] |= (uint32_t)(values[field] << place.first_bit >> 32);
    }
    memcpy(out, words, IMAGE_DWORDS * sizeof *out);
    return NULL;
}

static const char *fill(const struct isa_target *target, const struct spv2gcn_image_view *view,
                        uint32_t *out)
{
    struct descriptor_format format = driver_descriptor_format(target, view->format);
    if (!format.suits_images)
        return "there is no image descriptor for this format";
    uint64_t pitch = usual_pitch(view, format.texel_bytes);
    bool is_tiled = view->flags & SPV2GCN_IMAGE_TILED;
    if (!has_field(target, PITCH) && !is_tiled && view->pitch_texels && view->pitch_texels != pitch)
        return "on this GPU the pitch follows from the width";
    if (has_field(target, PITCH) && is_tiled && !view->pitch_texels)
        return "on this GPU a tiled image needs its pitch";

    enum type type = hardware_type(target, view);
    uint32_t sample_bits = lowest_bit(view->samples);
    uint32_t linear = target->chip->generation == ISA_GFX8 ? GFX8_LINEAR_TILE_MODE : 0;
    const uint64_t values[FIELD_COUNT] = {
        [ADDRESS] = (view->address & DESCRIPTOR_ADDRESS_MASK) >> ALIGNMENT_BITS,
        [FORMAT] = format.code,
        [NUMBER_FORMAT] = format.number_format,
        [WIDTH] = view->width - 1,
        [HEIGHT] = view->height - 1,
        [SELECTS] = composed_selects(view, &format),
        [FIRST_LEVEL] = view->first_level,
        [LAST_LEVEL] = view->first_level + view->level_count - 1 + sample_bits,
        [TILING] = is_tiled ? view->tile_mode : linear,
        [TYPE] = type,
        [DEPTH] = depth_field(target, view, type),
        [FIRST_LAYER] = view->first_layer,
        [LAST_LAYER] = view->first_layer + view->layer_count - 1,
        [PITCH] = (view->pitch_texels ? view->pitch_texels : pitch) - 1,
        [IMAGE_LAST_LEVEL] = view->levels - 1 + sample_bits,
        [HAS_LEVELS] = view->levels > 1,
        [ALWAYS_SET] = 1,
    };
    return pack(target, values, out);
}

const char *spv2gcn_image_descriptor(const char *target_name, const struct spv2gcn_image_view *view,
                                     uint32_t out[8])
{
    struct isa_target target;
    struct spv2gcn_image_view whole = with_defaults(*view);
    const char *problem = isa_parse_target(target_name, &target);
    if (!problem)
        problem = check_view(&whole);
    return problem ? problem : fill(&target, &whole, out);
}
