/* The formats that only graphics stages use: VINTRP, from gfx11 VINTERP and LDSDIR, and EXP. */
#include "isa/encoder.h"

enum { ATTRIBUTE_SLOTS = 32 };

/* isa_attribute() has the two fields in the hardware's order. */
static uint32_t attribute_fields(const struct encoder *encoder)
{
    uint32_t attribute = (uint32_t)encoder->inst->imm & 0xff;
    require(encoder, attribute >> 2 < ATTRIBUTE_SLOTS, "there is no such attribute");
    return attribute << 8;
}

/* What the immediate holds above the attribute. */
static uint32_t upper_field(const struct encoder *encoder, uint32_t limit)
{
    uint32_t value = (uint32_t)encoder->inst->imm >> 8;
    require(encoder, value <= limit, "the immediate is out of range");
    return value;
}

static void encode_vintrp(struct encoder *encoder, uint32_t number)
{
    const struct isa_inst *inst = encoder->inst;
    bool is_move = !isa_rows[inst->op].sources[0];
    uint32_t result = vgpr_field(encoder, &inst->defs[0], 1);
    uint32_t source = upper_field(encoder, is_move ? ISA_P0 >> 8 : 0);
    if (!is_move)
        source = vgpr_field(encoder, &inst->srcs[0], 1);
    if (isa_is_one_of(inst->op, ISA_ACCUMULATES))
        require(encoder, vgpr_field(encoder, &inst->srcs[2], 1) == result,
                "it must accumulate in its result");
    uint32_t prefix = encoder->generation <= ISA_GFX9 ? 0xd4000000 : 0xc8000000;
    emit(encoder, prefix | result << 18 | number << 16 | attribute_fields(encoder) | source);
}

static void encode_vinterp(struct encoder *encoder, uint32_t number)
{
    const struct isa_inst *inst = encoder->inst;
    uint32_t wait_exp = (uint32_t)inst->imm;
    require(encoder, wait_exp <= ISA_MAX_EXPCNT, "the immediate is out of range");
    uint64_t bits =
        0xcd000000 | number << 16 | wait_exp << 8 | vgpr_field(encoder, &inst->defs[0], 1);
    for (unsigned i = 0; i < 3; i++)
        bits |= (uint64_t)(SOURCE_FIRST_VGPR + vgpr_field(encoder, &inst->srcs[i], 1))
                << (32 + 9 * i);
    emit_pair(encoder, bits);
}

static void encode_ldsdir(struct encoder *encoder, uint32_t number)
{
    enum { NO_WAIT_FOR_VMEM = 1 << 23 };
    bool can_wait = encoder->generation >= ISA_GFX12;
    uint32_t waits = (upper_field(encoder, can_wait ? 31 : 15) & 15) << 16;
    if (can_wait && !(encoder->inst->imm & ISA_WAIT_VM_VSRC))
        waits |= NO_WAIT_FOR_VMEM;
    emit(encoder, 0xce000000 | number << 20 | waits | attribute_fields(encoder) |
                      vgpr_field(encoder, &encoder->inst->defs[0], 1));
}

static void encode_export(struct encoder *encoder)
{
    const struct isa_inst *inst = encoder->inst;
    unsigned fields = isa_export_bits(encoder->target, inst);
    require(encoder, fields < ISA_VALID_MASK << 1, "the immediate is out of range");
    require(encoder, isa_export_targets(encoder->target, fields & ISA_TARGET_BITS),
            "the chip has no such export target");
    _Static_assert(ISA_PACKED << 4 == 1 << 10 && ISA_DONE << 4 == 1 << 11 &&
                       ISA_VALID_MASK << 4 == 1 << 12,
                   "the flags follow the target as they do in the instruction");
    uint64_t bits = (encoder->generation <= ISA_GFX9 ? 0xc4000000 : 0xf8000000) | fields << 4;
    for (unsigned i = 0; i < (inst->imm & ISA_PACKED ? 2 : 4); i++) {
        if (inst->srcs[i].kind == ISA_NONE)
            continue;
        bits |= fields & ISA_PACKED ? 3u << 2 * i : 1u << i;
        bits |= (uint64_t)vgpr_field(encoder, &inst->srcs[i], 1) << (32 + 8 * i);
    }
    emit_pair(encoder, bits);
}

void isa_encode_graphics(struct encoder *encoder, struct isa_opcode opcode)
{
    require_flags(encoder, 0);
    switch (opcode.format) {
    case FORMAT_VINTRP: encode_vintrp(encoder, opcode.number); break;
    case FORMAT_VINTERP: encode_vinterp(encoder, opcode.number); break;
    case FORMAT_LDSDIR: encode_ldsdir(encoder, opcode.number); break;
    default: encode_export(encoder);
    }
}
