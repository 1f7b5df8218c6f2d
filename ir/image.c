/* The shapes of an image instruction's address and result. */
#include "ir/image.h"

static unsigned coordinate_count(const struct ir_image *image)
{
    bool has_layer = image->arrayed && image->action != IR_IMAGE_QUERY_LOD;
    if (image->dimension == IR_IMAGE_CUBE && image->action == IR_IMAGE_FETCH)
        has_layer = false;
    return ir_image_axes(image) + has_layer;
}

unsigned ir_image_operand_length(const struct ir_image *image, enum ir_image_operand operand)
{
    if (!(image->operands & operand))
        return 0;
    switch (operand) {
    case IR_IMAGE_OFFSET: return ir_image_axes(image);
    case IR_IMAGE_GRADIENTS: return 2 * ir_image_axes(image);
    case IR_IMAGE_COORDINATES: return coordinate_count(image);
    default: return 1;
    }
}

unsigned ir_image_operand_start(const struct ir_image *image, enum ir_image_operand operand)
{
    unsigned start = 0;
    for (unsigned earlier = 1; earlier < (unsigned)operand; earlier <<= 1)
        start += ir_image_operand_length(image, (enum ir_image_operand)earlier);
    return start;
}

unsigned ir_image_address_length(const struct ir_image *image)
{
    return ir_image_operand_start(image, IR_IMAGE_MIN_LOD) +
           ir_image_operand_length(image, IR_IMAGE_MIN_LOD);
}

unsigned ir_image_result_length(const struct ir_image *image)
{
    unsigned texel =
        image->action == IR_IMAGE_GATHER ? 4 : (unsigned)__builtin_popcount(image->channels);
    return texel + image->sparse;
}
