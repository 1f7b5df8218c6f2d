/* The buffer formats: MUBUF, MTBUF, and VBUFFER, which stands for both on gfx12. The first two
 * words are built as one number, so that bits have the places that AMD's manuals give them. */
#include "isa/encoder.h"

static const struct layout {
    struct cache_bits mubuf, mtbuf;
    uint64_t offen, idxen, tfe;
    uint8_t mtbuf_opcode_shift;
} layouts[ISA_GENERATION_COUNT] = {
    [ISA_GFX8] = {{BIT(14), BIT(17), 0}, {BIT(14), BIT(54), 0}, BIT(12), BIT(13), BIT(55), 15},
    [ISA_GFX9] = {{BIT(14), BIT(17), 0}, {BIT(14), BIT(54), 0}, BIT(12), BIT(13), BIT(55), 15},
    [ISA_GFX10_3] =
        {{BIT(14), BIT(54), BIT(15)}, {BIT(14), BIT(54), BIT(15)}, BIT(12), BIT(13), BIT(55), 16},
    [ISA_GFX11] =
        {{BIT(14), BIT(12), BIT(13)}, {BIT(14), BIT(12), BIT(13)}, BIT(54), BIT(55), BIT(53), 15},
    [ISA_GFX12] = {.offen = BIT(62), .idxen = BIT(63), .tfe = BIT(22)},
};

/* What every generation encodes, though in different places. */
struct buffer_fields {
    uint64_t modes; /* in their places */
    uint64_t descriptor, address, data, format;
};

/* One field names both what is stored and what is loaded. */
static uint64_t buffer_data(struct encoder *encoder)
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

static struct buffer_fields buffer_fields(struct encoder *encoder, const struct layout *layout,
                                          bool is_typed)
{
    const struct isa_inst *inst = encoder->inst;
    bool has_index = inst->flags & ISA_IDXEN, has_offset = isa_buffer_has_offset(inst);
    bool takes_tfe = !is_typed && !isa_is_one_of(inst->op, ISA_MAY_STORE);
    require_flags(encoder, CACHE_FLAGS | ISA_IDXEN | (takes_tfe ? ISA_TFE : 0));
    struct buffer_fields fields = {
        .modes = (has_index ? layout->idxen : 0) | (has_offset ? layout->offen : 0) |
                 (inst->flags & ISA_TFE ? layout->tfe : 0),
        .descriptor = plain_sgpr_field(encoder, &inst->srcs[0], 4),
        .format = is_typed ? (uint32_t)inst->imm >> 16 : 0,
    };
    require(encoder, fields.format <= 0x7f, "there is no such format");
    if (has_index || has_offset) {
        require(encoder, inst->op != BUFFER_STORE_LDS_B32, "it takes no address in VGPRs");
        fields.address = vgpr_field(encoder, &inst->srcs[1], (unsigned)has_index + has_offset);
    }
    fields.data = buffer_data(encoder);
    return fields;
}

static uint64_t scalar_offset(struct encoder *encoder)
{
    enum { OFFSET_TYPE = ISA_B32 | TYPE_NO_VGPR | 1 << TYPE_DWORDS_SHIFT };
    const struct isa_operand *offset = &encoder->inst->srcs[3];
    unsigned field =
        offset->kind == ISA_NONE ? SOURCE_ZERO : source_field(encoder, offset, OFFSET_TYPE);
    require(encoder, !encoder->has_literal, "the scalar offset cannot be a literal");
    if (encoder->generation < ISA_GFX12)
        return field;
    require(encoder, field <= SOURCE_ZERO, "on this chip the scalar offset must be an SGPR or 0");
    return field == SOURCE_ZERO ? null_field(encoder) : field;
}

static void encode_two_words(struct encoder *encoder, const struct layout *layout,
                             struct isa_opcode opcode, const struct buffer_fields *fields)
{
    const struct isa_inst *inst = encoder->inst;
    uint32_t number = opcode.number;
    uint64_t bits = opcode.format == FORMAT_MTBUF
                        ? 0xe8000000 | number << layout->mtbuf_opcode_shift |
                              isa_cache_policy(encoder, &layout->mtbuf)
                        : 0xe0000000 | number << 18 | isa_cache_policy(encoder, &layout->mubuf);
    bits |= unsigned_offset(encoder, isa_buffer_offset(inst, opcode.format), 12);
    bits |= fields->modes | (isa_is_one_of(inst->op, ISA_LDS_DMA) ? BIT(16) : 0);
    bits |= fields->format << 19 | fields->address << 32 | fields->data << 40;
    emit_pair(encoder, bits | fields->descriptor / 4 << 48 | scalar_offset(encoder) << 56);
}

static void encode_vbuffer(struct encoder *encoder, struct isa_opcode opcode,
                           const struct buffer_fields *fields)
{
    /* LLVM and Mesa both give an untyped access this format. */
    enum { TYPED_OPCODES = 0x80, UNTYPED_FORMAT = 1 };
    bool is_typed = opcode.format == FORMAT_MTBUF;
    uint64_t offset = unsigned_offset(encoder, isa_buffer_offset(encoder->inst, opcode.format), 23);
    uint64_t bits = 0xc4000000 | (opcode.number | (is_typed ? TYPED_OPCODES : 0u)) << 14;
    bits |= scalar_offset(encoder) | fields->modes | fields->data << 32 | fields->descriptor << 41;
    bits |= isa_scope_and_hint(encoder) << 50 | (is_typed ? fields->format : UNTYPED_FORMAT) << 55;
    emit_pair(encoder, bits);
    emit(encoder, (uint32_t)(offset << 8 | fields->address));
}

void isa_encode_buffer(struct encoder *encoder, struct isa_opcode opcode)
{
    if (isa_is_one_of(encoder->inst->op, ISA_ORDERED)) {
        require_flags(encoder, 0);
        emit_pair(encoder, 0xe0000000 | (uint32_t)opcode.number << 18);
        return;
    }
    const struct layout *layout = &layouts[encoder->generation];
    struct buffer_fields fields = buffer_fields(encoder, layout, opcode.format == FORMAT_MTBUF);
    if (encoder->generation >= ISA_GFX12)
        encode_vbuffer(encoder, opcode, &fields);
    else
        encode_two_words(encoder, layout, opcode, &fields);
}
