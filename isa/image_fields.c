/* Where each generation's descriptors have an image's sizes. */
#include "isa/image_fields.h"

#define GCN_SIZES .width = {2, 0, 14}, .height = {2, 14, 14}, .depth = {4, 0, 13}
#define LEVELS .first_level = {3, 12, 4}, .last_level = {3, 16, 4}
#define RDNA_FIELDS                                                                           \
    .width = {2, 0, 12}, .width_low = {1, 30, 2}, .height = {2, 14, 14}, .depth = {4, 0, 13}, \
    .first_layer = {4, 16, 13}, .last_layer = {4, 0, 13}

static const struct isa_image_fields fields[ISA_GENERATION_COUNT] = {
    [ISA_GFX8] = {GCN_SIZES, LEVELS, .first_layer = {5, 0, 13}, .last_layer = {5, 13, 13},
                  .texel_bytes = {1, 16, 14}},
    [ISA_GFX9] = {GCN_SIZES, LEVELS, .first_layer = {5, 0, 13}, .last_layer = {4, 0, 13}},
    [ISA_GFX10_3] = {RDNA_FIELDS, LEVELS},
    [ISA_GFX11] = {RDNA_FIELDS, LEVELS},
    [ISA_GFX12] = {.width = {2, 0, 14},
                   .width_low = {1, 30, 2},
                   .height = {2, 14, 16},
                   .depth = {4, 0, 14},
                   .first_level = {1, 25, 5},
                   .last_level = {3, 15, 5},
                   .first_layer = {4, 16, 14},
                   .last_layer = {4, 0, 14}},
};

const struct isa_image_fields *isa_image_fields(const struct isa_target *target)
{
    return &fields[target->chip->generation];
}
