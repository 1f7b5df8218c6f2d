/* The formats of scalar memory and LDS, and the way to those of vector memory. Two words are built
 * as one number, so that bits have the places that AMD's manuals give them. */
#include "isa/encoder.h"

static const struct layout {
    uint32_t smem_prefix;
    uint8_t smem_opcode_shift, smem_offset_bits, ds_opcode_shift;
    struct cache_bits smem;
} layouts[ISA_GENERATION_COUNT] = {
    [ISA_GFX8] = {0xc0000000, 18, 20, 17, {BIT(16), 0, 0}},
    [ISA_GFX9] = {0xc0000000, 18, 20, 17, {BIT(16), 0, 0}},
    [ISA_GFX10_3] = {0xf4000000, 18, 20, 18, {BIT(16), 0, BIT(14)}},
    [ISA_GFX11] = {0xf4000000, 18, 20, 18, {BIT(14), 0, BIT(13)}},
    [ISA_GFX12] = {0xf4000000, 13, 23, 18, {0}},
};

static uint64_t smem_offsets(struct encoder *encoder, const struct layout *layout, bool is_buffer)
{
    enum { GCN_HAS_BOTH = 1 << 14, GCN_HAS_IMMEDIATE = 1 << 17 };
    const struct isa_operand *sgpr = &encoder->inst->srcs[1];
    bool takes_one = isa_has(encoder->target, ISA_SMEM_ONE_OFFSET),
         has_sgpr = sgpr->kind != ISA_NONE;
    uint64_t offset =
        is_buffer || takes_one
            ? unsigned_offset(encoder, (uint32_t)encoder->inst->imm, layout->smem_offset_bits)
            : signed_offset(encoder, layout->smem_offset_bits + 1u);
    uint64_t field = has_sgpr ? sgpr_field(encoder, sgpr, 1) : null_field(encoder);
    if (encoder->generation > ISA_GFX9)
        return field << 57 | offset << 32;
    if (!has_sgpr)
        return offset << 32 | GCN_HAS_IMMEDIATE;
    require(encoder, !offset || !takes_one, "the chip takes only one offset");
    return offset ? field << 57 | offset << 32 | GCN_HAS_BOTH | GCN_HAS_IMMEDIATE : field << 32;
}

static uint64_t smem(struct encoder *encoder, const struct layout *layout, uint32_t number)
{
    const struct isa_inst *inst = encoder->inst;
    bool is_buffer = isa_is_one_of(inst->op, ISA_BUFFER),
         is_clock = !isa_is_one_of(inst->op, ISA_MAY_LOAD);
    unsigned dwords = type_dwords(encoder->target, isa_rows[inst->op].results[0]);
    require_flags(encoder, is_clock ? 0 : CACHE_FLAGS);
    uint64_t bits = layout->smem_prefix | number << layout->smem_opcode_shift |
                    plain_sgpr_field(encoder, &inst->defs[0], dwords) << 6;
    if (is_clock)
        return bits;
    bits |= isa_has(encoder->target, ISA_SCOPED_ACCESSES)
                ? isa_scope_and_hint(encoder) << 21
                : isa_cache_policy(encoder, &layout->smem);
    bits |= plain_sgpr_field(encoder, &inst->srcs[0], is_buffer ? 4 : 2) / 2;
    return bits | smem_offsets(encoder, layout, is_buffer);
}

static uint64_t ds(struct encoder *encoder, const struct layout *layout, uint32_t number)
{
    const struct isa_inst *inst = encoder->inst;
    const struct isa_row *row = &isa_rows[inst->op];
    require_flags(encoder, 0);
    uint64_t bits = 0xd8000000 | number << layout->ds_opcode_shift |
                    unsigned_offset(encoder, (uint32_t)encoder->inst->imm, 16);
    bits |= (uint64_t)vgpr_field(encoder, &inst->srcs[0], 1) << 32;
    for (unsigned field = 0; field < 2; field++) {
        unsigned slot = isa_ds_data_slot(encoder->target, inst->op, field);
        bits |= data_field(encoder, &inst->srcs[slot], row->sources[field]) << (40 + 8 * field);
    }
    return bits | data_field(encoder, &inst->defs[0], row->results[0]) << 56;
}

void isa_encode_memory(struct encoder *encoder, struct isa_opcode opcode)
{
    const struct layout *layout = &layouts[encoder->generation];
    switch (opcode.format) {
    case FORMAT_SMEM: emit_pair(encoder, smem(encoder, layout, opcode.number)); break;
    case FORMAT_DS: emit_pair(encoder, ds(encoder, layout, opcode.number)); break;
    case FORMAT_MUBUF:
    case FORMAT_MTBUF: isa_encode_buffer(encoder, opcode); break;
    default: isa_encode_flat(encoder, opcode);
    }
}
