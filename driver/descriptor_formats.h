/* What a descriptor says about a VkFormat. docs/descriptors.md has the numbers. */
#ifndef DRIVER_DESCRIPTOR_FORMATS_H
#define DRIVER_DESCRIPTOR_FORMATS_H

#include "isa/traits.h"

/* The upper half of the address space is sign-extended from these bits. */
#define DESCRIPTOR_ADDRESS_MASK (((uint64_t)1 << 48) - 1)

enum { SELECT_ZERO = 0, SELECT_ONE = 1, SELECT_FIRST_CHANNEL = 4, SELECT_BITS = 3 };

struct descriptor_format {
    uint32_t code;          /* on GCN, the data format */
    uint32_t number_format; /* GCN only */
    uint32_t texel_bytes;
    uint8_t selects[4]; /* where r, g, b and a come from */
    bool suits_buffers, suits_images;
};

/* A format that is not known suits neither buffers nor images. */
struct descriptor_format driver_descriptor_format(const struct isa_target *target,
                                                  uint32_t vulkan_format);

#endif
