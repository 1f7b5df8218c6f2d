/* What an image instruction does. It is part of the instruction's access. */
#ifndef IR_IMAGE_H
#define IR_IMAGE_H

#include <stdbool.h>
#include <stdint.h>

enum ir_image_action {
    IR_IMAGE_NONE,
    IR_IMAGE_SAMPLE,
    IR_IMAGE_GATHER,
    IR_IMAGE_FETCH, /* by integer coordinates: also reads, writes and atomics */
    IR_IMAGE_QUERY_LOD,
    IR_IMAGE_QUERY_SIZE, /* gives Vulkan's components: a cube array's count is of cubes */
    IR_IMAGE_QUERY_LEVELS,
    IR_IMAGE_QUERY_SAMPLES,
};

enum ir_image_dimension {
    IR_IMAGE_1D,
    IR_IMAGE_2D,
    IR_IMAGE_3D,
    IR_IMAGE_CUBE,   /* sampled by direction; fetched by x, y and 6 * cube + face, arrayed or not */
    IR_IMAGE_BUFFER, /* its descriptor has four components, not eight */
};

/* The b32 components of an address, in this order. Coordinates are always there, but for the last
 * three queries; projection is already divided out, and a sampled layer is not yet rounded. */
enum ir_image_operand {
    IR_IMAGE_OFFSET = 1 << 0, /* one for each axis; a fetch has them added to its coordinates */
    IR_IMAGE_BIAS = 1 << 1,
    IR_IMAGE_REFERENCE = 1 << 2,
    IR_IMAGE_GRADIENTS = 1 << 3,   /* all axes by x, then all by y */
    IR_IMAGE_COORDINATES = 1 << 4, /* the axes, then the layer, which QUERY_LOD lacks */
    IR_IMAGE_SAMPLE_INDEX = 1 << 5,
    IR_IMAGE_LOD = 1 << 6,
    IR_IMAGE_MIN_LOD = 1 << 7,
};

struct ir_image {
    uint8_t action, dimension;
    uint8_t operands;
    /* The channels that are read, packed into the result, or written. A gather's one channel gives
     * four components. */
    uint8_t channels;
    bool arrayed, multisampled;
    bool sparse;  /* one more component follows: 0 if all texels were resident */
    bool integer; /* the texels are integers */
};

/* Whether the level of detail comes from the neighbouring lanes. */
static inline bool ir_image_needs_quad(const struct ir_image *image)
{
    if (image->action == IR_IMAGE_GATHER)
        return image->operands & IR_IMAGE_BIAS;
    return (image->action == IR_IMAGE_SAMPLE || image->action == IR_IMAGE_QUERY_LOD) &&
           !(image->operands & (IR_IMAGE_GRADIENTS | IR_IMAGE_LOD));
}

/* The number of offsets, of gradients in each direction, and of coordinates but for the layer. */
static inline unsigned ir_image_axes(const struct ir_image *image)
{
    return image->dimension == IR_IMAGE_2D                                        ? 2
           : image->dimension == IR_IMAGE_3D || image->dimension == IR_IMAGE_CUBE ? 3
                                                                                  : 1;
}

/* The components of one operand: 0 if it is absent. */
unsigned ir_image_operand_length(const struct ir_image *image, enum ir_image_operand operand);
/* The place in the address at which an operand stands, or would stand. */
unsigned ir_image_operand_start(const struct ir_image *image, enum ir_image_operand operand);
unsigned ir_image_address_length(const struct ir_image *image);
/* The components that a load gives. */
unsigned ir_image_result_length(const struct ir_image *image);

#endif
