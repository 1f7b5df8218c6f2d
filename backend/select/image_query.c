/* An image's size, levels and samples. They are read from its descriptor, whose fields are in
 * docs/descriptors.md: a few scalar instructions cost less than a trip to the texture unit. */
#include "backend/select/image.h"

mir_operand descriptor_field(struct selector *s, ir_value descriptor, struct isa_field field)
{
    mir_operand dword = parts_of(s, descriptor)[field.dword];
    if (is_vgpr(dword))
        return valu(s, V_BFE_U32, dword, mir_constant(field.first_bit), mir_constant(field.bits));
    return salu(s, S_BFE_U32, dword, mir_constant(field.first_bit | (uint32_t)field.bits << 16));
}

static mir_operand read_field(struct selector *s, const struct ir_inst *inst,
                              struct isa_field field)
{
    return descriptor_field(s, inst->args[0], field);
}

static mir_operand plus_one(struct selector *s, mir_operand value)
{
    return integer_op(s, IR_iadd, value, mir_constant(1));
}

static mir_operand range_length(struct selector *s, const struct ir_inst *inst,
                                struct isa_field first, struct isa_field last)
{
    mir_operand end = read_field(s, inst, last);
    return plus_one(s, integer_op(s, IR_isub, end, read_field(s, inst, first)));
}

static mir_operand last_texel(struct selector *s, const struct ir_inst *inst, unsigned axis)
{
    const struct isa_image_fields *fields = isa_image_fields(s->target);
    /* A cube is square, and its height is the easier to read. */
    if (axis == 1 || image_of(s, inst)->dimension == IR_IMAGE_CUBE)
        return read_field(s, inst, fields->height);
    if (axis == 2)
        return read_field(s, inst, fields->depth);
    if (!fields->width_low.bits)
        return read_field(s, inst, fields->width);
    mir_operand high = read_field(s, inst, fields->width),
                low = read_field(s, inst, fields->width_low);
    if (is_vgpr(high) || is_vgpr(low))
        return valu(s, V_LSHL_ADD_U32, high, mir_constant(2), low);
    return salu(s, S_LSHL2_ADD_U32, high, low);
}

/* The level that is asked for, counted from the image's first rather than the view's. */
static mir_operand image_level(struct selector *s, const struct ir_inst *inst)
{
    mir_operand first = read_field(s, inst, isa_image_fields(s->target)->first_level);
    if (!(image_of(s, inst)->operands & IR_IMAGE_LOD))
        return first;
    mir_operand lod = *image_operand(s, inst, IR_IMAGE_LOD);
    return mir_is_constant(lod, 0) ? first : integer_op(s, IR_iadd, first, lod);
}

static mir_operand layer_count(struct selector *s, const struct ir_inst *inst)
{
    const struct isa_image_fields *fields = isa_image_fields(s->target);
    const uint32_t one_sixth = 0x2aaaaaab;
    mir_operand layers = range_length(s, inst, fields->first_layer, fields->last_layer);
    if (image_of(s, inst)->dimension == IR_IMAGE_CUBE)
        return integer_op(s, IR_umul_high, layers, mir_constant(one_sixth));
    return layers;
}

static mir_operand extent_at(struct selector *s, const struct ir_inst *inst, unsigned axis,
                             mir_operand level)
{
    enum ir_image_dimension dimension = image_of(s, inst)->dimension;
    mir_operand size = plus_one(s, last_texel(s, inst, axis));
    if (!level.kind)
        return size;
    size = integer_op(s, IR_lshr, size, level);
    /* A level that exists is at least a texel along the longest axis. */
    bool may_vanish = dimension == IR_IMAGE_2D || dimension == IR_IMAGE_3D;
    return may_vanish ? integer_op(s, IR_umax, size, mir_constant(1)) : size;
}

mir_operand image_extent(struct selector *s, const struct ir_inst *inst, unsigned axis)
{
    return extent_at(s, inst, axis, image_level(s, inst));
}

static void select_size(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    const struct ir_image *image = image_of(s, inst);
    unsigned axes = image->dimension == IR_IMAGE_CUBE ? 2 : ir_image_axes(image);
    mir_operand level = image->multisampled ? MIR_NONE : image_level(s, inst);
    for (unsigned axis = 0; axis < axes; axis++)
        if (image->channels >> axis & 1)
            *out++ = extent_at(s, inst, axis, level);
    if (image->channels >> axes & 1)
        *out = layer_count(s, inst);
}

/* A texel's bytes are a power of two, or three times one. Since the division is exact, that by
 * three is a multiplication by its inverse modulo 2^32. */
static mir_operand divide_by_texel(struct selector *s, mir_operand bytes, mir_operand texel_bytes)
{
    const uint32_t inverse_of_three = 0xaaaaaaab;
    mir_operand twos = is_vgpr(texel_bytes)
                           ? valu(s, V_CTZ_I32_B32, texel_bytes, MIR_NONE, MIR_NONE)
                           : salu(s, S_CTZ_I32_B32, texel_bytes, MIR_NONE);
    mir_operand has_three = integer_op(s, IR_lshr, texel_bytes, plus_one(s, twos));
    mir_operand factor =
        plus_one(s, integer_op(s, IR_imul, has_three, mir_constant(inverse_of_three - 1)));
    return integer_op(s, IR_imul, integer_op(s, IR_lshr, bytes, twos), factor);
}

static mir_operand texel_count(struct selector *s, const struct ir_inst *inst)
{
    enum { SIZE_DWORD = 2 };
    struct isa_field texel_bytes = isa_image_fields(s->target)->texel_bytes;
    mir_operand size = parts_of(s, inst->args[0])[SIZE_DWORD];
    return texel_bytes.bits ? divide_by_texel(s, size, read_field(s, inst, texel_bytes)) : size;
}

void select_image_query(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    const struct isa_image_fields *fields = isa_image_fields(s->target);
    const struct ir_image *image = image_of(s, inst);
    if (image->dimension == IR_IMAGE_BUFFER)
        *out = texel_count(s, inst);
    else if (image->action == IR_IMAGE_QUERY_SIZE)
        select_size(s, inst, out);
    else if (image->action == IR_IMAGE_QUERY_LEVELS)
        *out = range_length(s, inst, fields->first_level, fields->last_level);
    else
        *out = integer_op(s, IR_shl, mir_constant(1), read_field(s, inst, fields->last_level));
}
