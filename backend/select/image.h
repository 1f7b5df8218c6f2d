/* What the parts of image selection share. */
#ifndef BACKEND_SELECT_IMAGE_H
#define BACKEND_SELECT_IMAGE_H

#include "backend/select/selector.h"
#include "isa/image_fields.h"

/* An offset, a reference, six gradients, three coordinates and a least level. */
enum { MAX_ADDRESS_DWORDS = 12 };

/* An address as the hardware takes it. */
struct image_address {
    mir_operand parts[MAX_ADDRESS_DWORDS];
    unsigned count;
    enum isa_dimension dimension;
    uint8_t operands; /* enum ir_image_operand, less those that were zero and could be left out */
};

/* image_address.c */
struct image_address image_address(struct selector *s, const struct ir_inst *inst);
/* The parts of one operand in the IR's address. */
const mir_operand *image_operand(struct selector *s, const struct ir_inst *inst,
                                 enum ir_image_operand operand);

/* image_query.c: sizes, levels and samples. */
void select_image_query(struct selector *s, const struct ir_inst *inst, mir_operand *out);
mir_operand descriptor_field(struct selector *s, ir_value descriptor, struct isa_field field);
/* In texels, at the level that the instruction names or else the view's first. */
mir_operand image_extent(struct selector *s, const struct ir_inst *inst, unsigned axis);

/* image_gather.c: a faulty gather needs all three corrections, each made in place. */
bool is_faulty_gather(const struct selector *s, const struct ir_image *image);
void correct_gather_coordinates(struct selector *s, const struct ir_inst *inst,
                                mir_operand *coordinates);
void correct_gather_descriptor(struct selector *s, const struct ir_inst *inst,
                               mir_operand *descriptor);
void correct_gathered_texels(struct selector *s, const struct ir_inst *inst, mir_operand *texels);

static inline const struct ir_image *image_of(const struct selector *s, const struct ir_inst *inst)
{
    return &ir_access(s->ir, inst)->image;
}

static inline mir_operand float_constant(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return mir_constant(bits);
}

/* For the results of our own instructions, which have no modifiers yet. */
static inline mir_operand modified(mir_operand operand, enum isa_modifier modifier)
{
    operand.modifiers = (uint8_t)modifier;
    return operand;
}

#endif
