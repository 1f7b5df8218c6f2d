/* An image's size, levels and samples. They are read from its descriptor, whose fields are in
 * docs/descriptors.md: a few scalar instructions cost less than a trip to the texture unit. */
#include "backend/select/image.h"

struct field {
    uint8_t dword, first_bit, bits;
};

/* Sizes are less one. From gfx10.3 on, the width's two lowest bits are in another dword. */
static const struct field width = {2, 0, 14}, width_low = {1, 30, 2}, width_high = {2, 0, 12};
static const struct field height = {2, 14, 14}, depth_or_last_layer = {4, 0, 13};
static const struct field first_level = {3, 12, 4}, last_level = {3, 16, 4};
static const struct field gcn_first_layer = {5, 0, 13}, rdna_first_layer = {4, 16, 13};
enum { TEXEL_COUNT_DWORD = 2 };

static bool has_gcn_layout(const struct selector *s)
{
    return s->target->chip->generation == ISA_GFX9;
}

static mir_operand read_field(struct selector *s, const struct ir_inst *inst, struct field field)
{
    mir_operand dword = parts_of(s, inst->args[0])[field.dword];
    if (is_vgpr(dword))
        return valu(s, V_BFE_U32, dword, mir_constant(field.first_bit), mir_constant(field.bits));
    return salu(s, S_BFE_U32, dword, mir_constant(field.first_bit | (uint32_t)field.bits << 16));
}

static mir_operand plus_one(struct selector *s, mir_operand value)
{
    return integer_op(s, IR_iadd, value, mir_constant(1));
}

static mir_operand range_length(struct selector *s, const struct ir_inst *inst, struct field first,
                                struct field last)
{
    mir_operand end = read_field(s, inst, last);
    return plus_one(s, integer_op(s, IR_isub, end, read_field(s, inst, first)));
}

static mir_operand last_texel(struct selector *s, const struct ir_inst *inst, unsigned axis)
{
    /* A cube is square, and its height is the easier to read. */
    if (axis == 1 || image_of(s, inst)->dimension == IR_IMAGE_CUBE)
        return read_field(s, inst, height);
    if (axis == 2)
        return read_field(s, inst, depth_or_last_layer);
    if (has_gcn_layout(s))
        return read_field(s, inst, width);
    mir_operand high = read_field(s, inst, width_high), low = read_field(s, inst, width_low);
    if (is_vgpr(high) || is_vgpr(low))
        return valu(s, V_LSHL_ADD_U32, high, mir_constant(2), low);
    return salu(s, S_LSHL2_ADD_U32, high, low);
}

/* The level that is asked for, counted from the image's first rather than the view's. */
static mir_operand image_level(struct selector *s, const struct ir_inst *inst)
{
    mir_operand first = read_field(s, inst, first_level);
    if (!(image_of(s, inst)->operands & IR_IMAGE_LOD))
        return first;
    mir_operand lod = *image_operand(s, inst, IR_IMAGE_LOD);
    return mir_is_constant(lod, 0) ? first : integer_op(s, IR_iadd, first, lod);
}

static mir_operand layer_count(struct selector *s, const struct ir_inst *inst)
{
    const uint32_t one_sixth = 0x2aaaaaab;
    mir_operand layers = range_length(
        s, inst, has_gcn_layout(s) ? gcn_first_layer : rdna_first_layer, depth_or_last_layer);
    if (image_of(s, inst)->dimension == IR_IMAGE_CUBE)
        return integer_op(s, IR_umul_high, layers, mir_constant(one_sixth));
    return layers;
}

static void select_size(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    const struct ir_image *image = image_of(s, inst);
    unsigned axes = image->dimension == IR_IMAGE_CUBE ? 2 : ir_image_axes(image);
    /* A level that exists is at least a texel along the longest axis. */
    bool may_vanish = image->dimension == IR_IMAGE_2D || image->dimension == IR_IMAGE_3D;
    mir_operand level = image->multisampled ? MIR_NONE : image_level(s, inst);
    for (unsigned axis = 0; axis < axes; axis++) {
        if (!(image->channels >> axis & 1))
            continue;
        mir_operand size = plus_one(s, last_texel(s, inst, axis));
        if (level.kind)
            size = integer_op(s, IR_lshr, size, level);
        *out++ = level.kind && may_vanish ? integer_op(s, IR_umax, size, mir_constant(1)) : size;
    }
    if (image->channels >> axes & 1)
        *out = layer_count(s, inst);
}

void select_image_query(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    const struct ir_image *image = image_of(s, inst);
    if (image->dimension == IR_IMAGE_BUFFER)
        *out = parts_of(s, inst->args[0])[TEXEL_COUNT_DWORD];
    else if (image->action == IR_IMAGE_QUERY_SIZE)
        select_size(s, inst, out);
    else if (image->action == IR_IMAGE_QUERY_LEVELS)
        *out = range_length(s, inst, first_level, last_level);
    else
        *out = integer_op(s, IR_shl, mir_constant(1), read_field(s, inst, last_level));
}
