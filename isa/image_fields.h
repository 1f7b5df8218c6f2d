/* The fields of descriptors that shaders read for themselves. docs/descriptors.md has them all. */
#ifndef ISA_IMAGE_FIELDS_H
#define ISA_IMAGE_FIELDS_H

#include "isa/target.h"

/* One that a generation lacks has no bits. */
struct isa_field {
    uint8_t dword, first_bit, bits;
};

/* Sizes are less one. */
struct isa_image_fields {
    struct isa_field width, width_low; /* the width's two lowest bits may be in another dword */
    struct isa_field height, depth;
    struct isa_field first_level, last_level, first_layer, last_layer;
    struct isa_field texel_bytes; /* of a texel buffer whose size counts bytes, not texels */
};

const struct isa_image_fields *isa_image_fields(const struct isa_target *target);

#endif
