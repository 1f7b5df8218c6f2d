/* Which opcodes can work on a byte or a word of a register. */
#include "isa/format.h"

bool isa_extends_to_sdwa(const struct isa_target *target, unsigned op)
{
    const struct isa_row *row = &isa_rows[op];
    enum isa_format format = isa_opcode(target, op).format;
    bool is_short = format == FORMAT_VOP1 || format == FORMAT_VOP2 || format == FORMAT_VOPC;
    bool is_wide = (row->results[0] | row->sources[0] | row->sources[1]) >> TYPE_DWORDS_SHIFT > 1;
    return isa_has(target, ISA_SDWA) && is_short && !is_wide &&
           !isa_is_one_of(op, ISA_NO_VOP3 | ISA_ACCUMULATES);
}

bool isa_has_sdwa(const struct isa_target *target, enum isa_op op)
{
    const struct isa_row *row = &isa_rows[op];
    bool needs_vcc =
        row->results[1] || isa_is_one_of(op, ISA_READS_MASK) ||
        (type_data(row->results[0]) == ISA_MASK && target->chip->generation < ISA_GFX9);
    return !needs_vcc && isa_extends_to_sdwa(target, op);
}

bool isa_takes_part(const struct isa_target *target, enum isa_op op, unsigned source, unsigned part)
{
    unsigned type = isa_rows[op].sources[source];
    enum isa_format format = isa_opcode(target, op).format;
    if (!type || !isa_is_one_of(op, ISA_VALU) || isa_is_one_of(op, ISA_INTERPOLATES))
        return false;
    if (format == FORMAT_VOP3P)
        return (part == ISA_WORD0 || part == ISA_WORD1) && type_data(type) != ISA_B32;
    if (isa_has_sdwa(target, op))
        return !(part & ISA_SEXT && type_is_float(type));
    /* Before gfx11, op_sel is for the opcodes that have no short form. */
    bool has_op_sel = target->chip->generation >= ISA_GFX11 ||
                      (target->chip->generation >= ISA_GFX9 && format == FORMAT_VOP3);
    return part == ISA_WORD1 && type_is_half(type) && has_op_sel;
}
