/* The memory formats: SMEM, MUBUF, MTBUF, global, scratch and DS. Each takes two words, which are
 * built here as one number, so that bits have the places that AMD's manuals give them. */
#include "isa/encoder.h"
#include "support/bits.h"

static const struct layout {
    uint32_t smem_prefix;
    struct cache_bits smem, mubuf, mtbuf, flat;
    uint64_t offen, idxen, tfe;
    uint8_t segment_shift, ds_opcode_shift;
} layouts[ISA_GENERATION_COUNT] = {
    [ISA_GFX9] = {.smem_prefix = 0xc0000000,
                  .smem = {BIT(16), 0, 0},
                  .mubuf = {BIT(14), BIT(17), 0},
                  .mtbuf = {BIT(14), BIT(54), 0},
                  .flat = {BIT(16), BIT(17), 0},
                  .offen = BIT(12),
                  .idxen = BIT(13),
                  .tfe = BIT(55),
                  .segment_shift = 14,
                  .ds_opcode_shift = 17},
    [ISA_GFX10_3] = {.smem_prefix = 0xf4000000,
                     .smem = {BIT(16), 0, BIT(14)},
                     .mubuf = {BIT(14), BIT(54), BIT(15)},
                     .mtbuf = {BIT(14), BIT(54), BIT(15)},
                     .flat = {BIT(16), BIT(17), BIT(12)},
                     .offen = BIT(12),
                     .idxen = BIT(13),
                     .tfe = BIT(55),
                     .segment_shift = 14,
                     .ds_opcode_shift = 18},
    [ISA_GFX11] = {.smem_prefix = 0xf4000000,
                   .smem = {BIT(14), 0, BIT(13)},
                   .mubuf = {BIT(14), BIT(12), BIT(13)},
                   .mtbuf = {BIT(14), BIT(12), BIT(13)},
                   .flat = {BIT(14), BIT(15), BIT(13)},
                   .offen = BIT(54),
                   .idxen = BIT(55),
                   .tfe = BIT(53),
                   .segment_shift = 16,
                   .ds_opcode_shift = 18},
};

uint64_t isa_cache_policy(const struct encoder *encoder, const struct cache_bits *bits)
{
    const struct isa_inst *inst = encoder->inst;
    unsigned flags = isa_cache_flags(inst);
    if (!flags)
        return 0;
    unsigned known = ISA_GLC | (bits->slc ? ISA_SLC : 0) | (bits->dlc ? ISA_DLC : 0);
    require(encoder, !(flags & ~known), "it takes no such flag");
    bool is_atomic = isa_rows[inst->op].results[0] && isa_rows[inst->op].sources[0];
    require(encoder, !is_atomic || !(flags & ISA_GLC) || inst->defs[0].kind != ISA_NONE,
            "glc makes an atomic return a value");
    /* Mesa reports hangs and corruption. */
    require(encoder,
            !(flags & ISA_DLC && isa_rows[inst->op].sources[0] &&
              isa_has(encoder->target, ISA_DLC_BYPASSES_L1)),
            "on this chip only a load takes dlc");
    return (flags & ISA_GLC ? bits->glc : 0) | (flags & ISA_SLC ? bits->slc : 0) |
           (flags & ISA_DLC ? bits->dlc : 0);
}

static uint64_t unsigned_offset(const struct encoder *encoder, uint32_t offset, unsigned bits)
{
    require(encoder, offset >> bits == 0, "the offset is out of range");
    return offset;
}

static uint64_t signed_offset(const struct encoder *encoder, unsigned bits)
{
    int32_t offset = encoder->inst->imm, limit = 1 << (bits - 1);
    require(encoder, offset >= -limit && offset < limit, "the offset is out of range");
    return (uint32_t)offset & low_bits(bits);
}

/* The field of an operand that the row describes, or 0 if it has none. */
static uint64_t data_field(struct encoder *encoder, const struct isa_operand *operand,
                           unsigned type)
{
    return type ? vgpr_field(encoder, operand, type_dwords(encoder->target, type)) : 0;
}

static uint64_t smem_offsets(struct encoder *encoder, bool is_buffer)
{
    enum { GFX9_HAS_SGPR = 1 << 14, GFX9_HAS_IMMEDIATE = 1 << 17 };
    const struct isa_operand *sgpr = &encoder->inst->srcs[1];
    uint64_t offset = is_buffer ? unsigned_offset(encoder, (uint32_t)encoder->inst->imm, 20)
                                : signed_offset(encoder, 21);
    bool has_sgpr = sgpr->kind != ISA_NONE;
    uint64_t field = has_sgpr ? sgpr_field(encoder, sgpr, 1) : null_field(encoder);
    if (encoder->generation > ISA_GFX9)
        return field << 57 | offset << 32;
    if (!has_sgpr)
        return offset << 32 | GFX9_HAS_IMMEDIATE;
    return offset ? field << 57 | offset << 32 | GFX9_HAS_SGPR | GFX9_HAS_IMMEDIATE : field << 32;
}

static uint64_t smem(struct encoder *encoder, const struct layout *layout, uint32_t number)
{
    const struct isa_inst *inst = encoder->inst;
    bool is_buffer = isa_ops[inst->op].properties & ISA_BUFFER;
    unsigned dwords = type_dwords(encoder->target, isa_rows[inst->op].results[0]);
    require_flags(encoder, CACHE_FLAGS);
    uint64_t bits = layout->smem_prefix | number << 18 | isa_cache_policy(encoder, &layout->smem);
    bits |= plain_sgpr_field(encoder, &inst->defs[0], dwords) << 6;
    bits |= plain_sgpr_field(encoder, &inst->srcs[0], is_buffer ? 4 : 2) / 2;
    return bits | smem_offsets(encoder, is_buffer);
}

/* One field names both what is stored and what is loaded. */
static uint64_t mubuf_data(struct encoder *encoder)
{
    const struct isa_inst *inst = encoder->inst;
    const struct isa_row *row = &isa_rows[inst->op];
    if (inst->flags & ISA_TFE)
        return vgpr_field(encoder, &inst->defs[0],
                          type_dwords(encoder->target, row->results[0]) + 1);
    if (!row->sources[0])
        return data_field(encoder, &inst->defs[0], row->results[0]);
    uint64_t data = data_field(encoder, &inst->srcs[2], row->sources[0]);
    if (row->results[0] && inst->defs[0].kind != ISA_NONE) {
        /* The def may cover the comparand as well, which the hardware leaves as it was. */
        bool is_whole = inst->defs[0].dwords == inst->srcs[2].dwords;
        unsigned type = is_whole ? row->sources[0] : row->results[0];
        require(encoder, data_field(encoder, &inst->defs[0], type) == data,
                "the result must replace the data");
    }
    return data;
}

static uint64_t buffer_vgprs(struct encoder *encoder, const struct layout *layout)
{
    const struct isa_inst *inst = encoder->inst;
    bool has_index = inst->flags & ISA_IDXEN, has_offset = isa_buffer_has_offset(inst);
    if (!has_index && !has_offset)
        return 0;
    require(encoder, inst->op != BUFFER_STORE_LDS_B32, "it takes no address in VGPRs");
    return (has_index ? layout->idxen : 0) | (has_offset ? layout->offen : 0) |
           (uint64_t)vgpr_field(encoder, &inst->srcs[1], (unsigned)has_index + has_offset) << 32;
}

/* The fields that MUBUF and MTBUF share. */
static uint64_t buffer_operands(struct encoder *encoder, const struct layout *layout,
                                enum isa_format format)
{
    const struct isa_operand *srcs = encoder->inst->srcs;
    uint64_t bits = unsigned_offset(encoder, isa_buffer_offset(encoder->inst, format), 12);
    bits |= plain_sgpr_field(encoder, &srcs[0], 4) / 4 << 48;
    bits |= buffer_vgprs(encoder, layout);
    bits |= mubuf_data(encoder) << 40;

    enum { OFFSET_TYPE = ISA_B32 | TYPE_NO_VGPR | 1 << TYPE_DWORDS_SHIFT };
    uint64_t offset =
        srcs[3].kind == ISA_NONE ? SOURCE_ZERO : source_field(encoder, &srcs[3], OFFSET_TYPE);
    require(encoder, !encoder->has_literal, "the scalar offset cannot be a literal");
    return bits | offset << 56;
}

static uint64_t mubuf(struct encoder *encoder, const struct layout *layout, uint32_t number)
{
    const struct isa_inst *inst = encoder->inst;
    uint64_t bits = 0xe0000000 | number << 18;
    if (isa_is_one_of(inst->op, ISA_ORDERED)) {
        require_flags(encoder, 0);
        return bits;
    }
    require_flags(encoder,
                  CACHE_FLAGS | ISA_IDXEN | (isa_is_one_of(inst->op, ISA_MAY_STORE) ? 0 : ISA_TFE));
    bits |= (inst->flags & ISA_TFE ? layout->tfe : 0) |
            (isa_is_one_of(inst->op, ISA_LDS_DMA) ? BIT(16) : 0);
    return bits | isa_cache_policy(encoder, &layout->mubuf) |
           buffer_operands(encoder, layout, FORMAT_MUBUF);
}

static uint64_t mtbuf(struct encoder *encoder, const struct layout *layout, uint32_t number)
{
    uint32_t format = (uint32_t)encoder->inst->imm >> 16;
    require_flags(encoder, CACHE_FLAGS | ISA_IDXEN);
    require(encoder, format <= 0x7f, "there is no such format");
    uint64_t bits =
        0xe8000000 | format << 19 | number << (encoder->generation == ISA_GFX10_3 ? 16 : 15);
    return bits | isa_cache_policy(encoder, &layout->mtbuf) |
           buffer_operands(encoder, layout, FORMAT_MTBUF);
}

/* Before gfx11, scratch takes an SGPR or a VGPR but not both, and the base's field says which. */
static uint64_t early_scratch_address(struct encoder *encoder)
{
    enum { NO_BASE = 0x7f };
    const struct isa_operand *base = &encoder->inst->srcs[0], *vector = &encoder->inst->srcs[1];
    bool is_gfx9 = encoder->generation == ISA_GFX9;
    if (base->kind != ISA_NONE)
        return plain_sgpr_field(encoder, base, 1) << 48;
    if (vector->kind == ISA_NONE && !is_gfx9)
        return (uint64_t)NO_BASE << 48;
    return (uint64_t)(is_gfx9 ? NO_BASE : ISA_NULL) << 48 | (uint64_t)vgpr_field(encoder, vector, 1)
                                                                << 32;
}

static uint64_t flat_address(struct encoder *encoder, bool is_scratch)
{
    enum { GFX9_NO_BASE = 0x7f };
    if (is_scratch && encoder->generation < ISA_GFX11)
        return early_scratch_address(encoder);
    const struct isa_operand *base = &encoder->inst->srcs[0], *vector = &encoder->inst->srcs[1];
    bool has_base = base->kind != ISA_NONE;
    uint64_t bits = encoder->generation == ISA_GFX9 ? GFX9_NO_BASE : null_field(encoder);
    if (has_base)
        bits = plain_sgpr_field(encoder, base, is_scratch ? 1 : 2);
    bits <<= 48;
    if (!is_scratch)
        return bits | (uint64_t)vgpr_field(encoder, vector, has_base ? 1 : 2) << 32;
    if (vector->kind == ISA_NONE)
        return bits;
    return bits | BIT(55) | (uint64_t)vgpr_field(encoder, vector, 1) << 32;
}

static uint64_t flat(struct encoder *encoder, const struct layout *layout, struct isa_opcode opcode)
{
    const struct isa_inst *inst = encoder->inst;
    const struct isa_row *row = &isa_rows[inst->op];
    bool is_scratch = opcode.format == FORMAT_SCRATCH;
    require_flags(encoder, CACHE_FLAGS);
    uint64_t bits = 0xdc000000 | (uint32_t)opcode.number << 18 |
                    (is_scratch ? 1u : 2u) << layout->segment_shift |
                    isa_cache_policy(encoder, &layout->flat) |
                    signed_offset(encoder, encoder->target->chip->global_offset_bits);
    bits |=
        flat_address(encoder, is_scratch) | (isa_is_one_of(inst->op, ISA_LDS_DMA) ? BIT(13) : 0);
    bits |= data_field(encoder, &inst->srcs[2], row->sources[0]) << 40;
    if (!row->sources[0] || inst->defs[0].kind != ISA_NONE)
        bits |= data_field(encoder, &inst->defs[0], row->results[0]) << 56;
    return bits;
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
    uint64_t bits;
    switch (opcode.format) {
    case FORMAT_SMEM: bits = smem(encoder, layout, opcode.number); break;
    case FORMAT_MUBUF: bits = mubuf(encoder, layout, opcode.number); break;
    case FORMAT_MTBUF: bits = mtbuf(encoder, layout, opcode.number); break;
    case FORMAT_DS: bits = ds(encoder, layout, opcode.number); break;
    default: bits = flat(encoder, layout, opcode);
    }
    emit_pair(encoder, bits);
}
