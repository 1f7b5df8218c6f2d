/* Gathers of integers on a chip with ISA_INTEGER_GATHER_BUG. It filters integers as nearest
 * whatever it is asked, so the four texels are those of a point half a texel further on, and the
 * coordinates must be moved back. For a cube of four 8-bit channels that does not do: it is read as
 * scaled floats, which filter as usual, and converted. Mesa takes the same two ways. */
#include "backend/select/image.h"

/* Of gfx8's descriptors. */
enum { FORMAT_DWORD = 1, FORMAT_8_8_8_8 = 10, SCALED_BELOW_INTEGER = 2 << 26 };
static const struct isa_field data_format = {FORMAT_DWORD, 20, 6}, unnormalized = {0, 15, 1};

bool is_faulty_gather(const struct selector *s, const struct ir_image *image)
{
    return image->action == IR_IMAGE_GATHER && image->integer &&
           isa_has(s->target, ISA_INTEGER_GATHER_BUG);
}

static mir_operand lanes_where_equal(struct selector *s, mir_operand a, uint32_t b)
{
    mir_operand mask = new_mask(s);
    emit_valu(s, V_CMP_EQ_U32, mask, mir_constant(b), a, MIR_NONE);
    return mask;
}

/* 1 if the cube is read as scaled floats, and otherwise 0. Arithmetic keeps it off the vector ALU.
 */
static mir_operand reads_scaled(struct selector *s, const struct ir_inst *inst)
{
    mir_operand format = descriptor_field(s, inst->args[0], data_format);
    mir_operand difference = integer_op(s, IR_xor, format, mir_constant(FORMAT_8_8_8_8));
    return integer_op(s, IR_lshr, integer_op(s, IR_isub, difference, mir_constant(1)),
                      mir_constant(31));
}

void correct_gather_coordinates(struct selector *s, const struct ir_inst *inst,
                                mir_operand *coordinates)
{
    bool is_cube = image_of(s, inst)->dimension == IR_IMAGE_CUBE;
    mir_operand exempt =
        is_cube ? reads_scaled(s, inst) : descriptor_field(s, inst->args[1], unnormalized);
    mir_operand is_usual = lanes_where_equal(s, exempt, 0);
    for (unsigned axis = 0; axis < 2; axis++) {
        mir_operand size = valu(s, V_CVT_F32_U32, image_extent(s, inst, axis), MIR_NONE, MIR_NONE);
        mir_operand texel = valu(s, V_RCP_F32, size, MIR_NONE, MIR_NONE);
        texel = valu(s, V_CNDMASK_B32, float_constant(is_cube ? 0 : 1), texel, is_usual);
        coordinates[axis] = valu(s, V_FMA_F32, texel, float_constant(-0.5F), coordinates[axis]);
    }
}

void correct_gather_descriptor(struct selector *s, const struct ir_inst *inst,
                               mir_operand *descriptor)
{
    if (image_of(s, inst)->dimension != IR_IMAGE_CUBE)
        return;
    mir_operand change =
        integer_op(s, IR_imul, reads_scaled(s, inst), mir_constant(SCALED_BELOW_INTEGER));
    descriptor[FORMAT_DWORD] = integer_op(s, IR_isub, descriptor[FORMAT_DWORD], change);
}

void correct_gathered_texels(struct selector *s, const struct ir_inst *inst, mir_operand *texels)
{
    if (image_of(s, inst)->dimension != IR_IMAGE_CUBE)
        return;
    mir_operand is_usual = lanes_where_equal(s, reads_scaled(s, inst), 0);
    for (unsigned i = 0; i < 4; i++) {
        mir_operand converted = valu(s, V_CVT_I32_F32, texels[i], MIR_NONE, MIR_NONE);
        texels[i] = valu(s, V_CNDMASK_B32, converted, texels[i], is_usual);
    }
}
