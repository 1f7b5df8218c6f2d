/* The choice between a VALU instruction's encodings, which the encoder and the printer share.
 * Private to isa/, and inline because it runs for most instructions. */
#ifndef ISA_VECTOR_FORM_H
#define ISA_VECTOR_FORM_H

#include "isa/format.h"

/* A VALU instruction as it will be encoded, its first two sources perhaps exchanged. */
struct isa_vector_form {
    uint16_t op;
    bool is_vop3, is_sdwa;
    const struct isa_operand *srcs[3];
};

/* From gfx11, short forms spend the top bit of a 16-bit operand's field on the register's half. */
enum { TRUE16_SHORT_VGPRS = 128 };

static inline bool is_always_long(enum isa_format format)
{
    return format == FORMAT_VOP3 || format == FORMAT_VOP3P;
}

static inline bool is_vcc(const struct isa_operand *operand)
{
    return operand->kind == ISA_SGPR && operand->value == ISA_VCC;
}

static inline bool is_beyond_true16(const struct isa_operand *operand, unsigned type)
{
    return type_is_half(type) && operand->kind == ISA_VGPR && operand->value >= TRUE16_SHORT_VGPRS;
}

static inline bool names_parts(const struct isa_inst *inst)
{
    const struct isa_operand *srcs = inst->srcs;
    return (srcs[0].modifiers | srcs[1].modifiers | srcs[2].modifiers | isa_output(inst)) &
           (ISA_PART | ISA_SEXT);
}

/* What a short form needs, whichever way round the sources stand. */
static inline bool may_be_short(const struct isa_target *target, const struct isa_inst *inst)
{
    const struct isa_row *row = &isa_rows[inst->op];
    if (inst->flags & ISA_CLAMP || isa_output(inst))
        return false;
    if ((inst->srcs[0].modifiers | inst->srcs[1].modifiers) & (ISA_NEG | ISA_ABS) &&
        !(inst->flags & ISA_DPP))
        return false;
    if ((type_data(row->results[0]) == ISA_MASK && !is_vcc(&inst->defs[0])) ||
        (type_data(row->results[1]) == ISA_MASK && !is_vcc(&inst->defs[1])) ||
        (type_data(row->sources[2]) == ISA_MASK && !is_vcc(&inst->srcs[2])))
        return false;
    return target->chip->generation < ISA_GFX11 ||
           !(is_beyond_true16(&inst->defs[0], row->results[0]) ||
             is_beyond_true16(&inst->srcs[0], row->sources[0]) ||
             is_beyond_true16(&inst->srcs[1], row->sources[1]));
}

static inline struct isa_vector_form isa_vector_form(const struct isa_target *target,
                                                     const struct isa_inst *inst)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    const struct isa_operand *srcs = inst->srcs;
    struct isa_vector_form form = {inst->op, false, false, {&srcs[0], &srcs[1], &srcs[2]}};
    enum isa_format format = isa_opcode(target, inst->op).format;

    if (info->properties & ISA_NO_VOP3)
        return form;
    form.is_sdwa = names_parts(inst) && isa_has(target, ISA_SDWA) && !is_always_long(format);
    if (form.is_sdwa)
        return form;
    form.is_vop3 = is_always_long(format) || !may_be_short(target, inst);
    if (form.is_vop3 || format == FORMAT_VOP1 || srcs[1].kind == ISA_VGPR)
        return form;
    if (info->swapped && srcs[0].kind == ISA_VGPR && !(inst->flags & ISA_DPP) &&
        isa_opcode(target, info->swapped).format == format)
        return (struct isa_vector_form){
            info->swapped, false, false, {&srcs[1], &srcs[0], &srcs[2]}};
    form.is_vop3 = true;
    return form;
}

#endif
