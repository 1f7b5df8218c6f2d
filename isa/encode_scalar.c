/* The scalar ALU's formats: SOP1, SOP2, SOPC, SOPK and SOPP. */
#include "isa/encoder.h"

static inline unsigned source(struct encoder *encoder, unsigned slot)
{
    unsigned type = isa_rows[encoder->inst->op].sources[slot];
    return type ? source_field(encoder, &encoder->inst->srcs[slot], type | TYPE_NO_VGPR) : 0;
}

static inline unsigned result(struct encoder *encoder)
{
    unsigned type = isa_rows[encoder->inst->op].results[0];
    if (!type)
        return 0;
    return sgpr_field(encoder, &encoder->inst->defs[0], type_dwords(encoder->target, type));
}

/* What a SOP1 opcode without a source has in that field. */
static unsigned sop1_selector(const struct encoder *encoder)
{
    const struct isa_inst *inst = encoder->inst;
    if (inst->op == S_SENDMSG_RTN_B64) {
        require(encoder, (uint32_t)inst->imm <= UINT8_MAX, "there is no such message");
        return (unsigned)inst->imm;
    }
    return inst->op == S_BARRIER_SIGNAL ? isa_constant_source(ISA_B32, (uint32_t)WORKGROUP_BARRIER)
                                        : 0;
}

/* A branch's offset is filled in once the labels have their places. */
static unsigned immediate(const struct encoder *encoder)
{
    const struct isa_inst *inst = encoder->inst;
    if (isa_ops[inst->op].properties & (ISA_BRANCH | ISA_NO_IMMEDIATE))
        return 0;
    if (inst->op == S_BARRIER_WAIT)
        return (uint16_t)WORKGROUP_BARRIER;
    require(encoder, inst->imm >= INT16_MIN && inst->imm <= UINT16_MAX,
            "the immediate is beyond 16 bits");
    return (uint16_t)inst->imm;
}

void isa_encode_scalar(struct encoder *encoder, struct isa_opcode opcode)
{
    require_flags(encoder, 0);
    uint32_t number = opcode.number;
    uint32_t fields = result(encoder) << 16;
    fields |= source(encoder, 0);
    fields |= source(encoder, 1) << 8;
    if (isa_is_one_of(encoder->inst->op, ISA_ACCUMULATES))
        require(encoder, sgpr_field(encoder, &encoder->inst->srcs[2], 1) == fields >> 16,
                "it must accumulate in its result");

    switch (opcode.format) {
    case FORMAT_SOP1:
        emit(encoder, 0xbe800000 | number << 8 | fields | sop1_selector(encoder));
        break;
    case FORMAT_SOP2: emit(encoder, 0x80000000 | number << 23 | fields); break;
    case FORMAT_SOPC: emit(encoder, 0xbf000000 | number << 16 | fields); break;
    case FORMAT_SOPP: emit(encoder, 0xbf800000 | number << 16 | immediate(encoder)); break;
    default:
        /* A wait adds a register to its count, and names null to add nothing. */
        if (!isa_rows[encoder->inst->op].results[0])
            fields = null_field(encoder) << 16;
        emit(encoder, 0xb0000000 | number << 23 | fields | immediate(encoder));
    }
}
