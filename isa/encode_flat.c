/* The formats that take an address: global and scratch, which are FLAT on gfx8, and VGLOBAL and
 * VSCRATCH on gfx12. */
#include "isa/encoder.h"

static const struct layout {
    struct cache_bits cache;
    uint64_t scratch, global; /* the segment's field */
    uint8_t no_base;          /* what the field of an absent SGPR holds */
} layouts[ISA_GENERATION_COUNT] = {
    [ISA_GFX8] = {{BIT(16), BIT(17), 0}, 0, 0, 0},
    [ISA_GFX9] = {{BIT(16), BIT(17), 0}, BIT(14), BIT(15), 0x7f},
    [ISA_GFX10_3] = {{BIT(16), BIT(17), BIT(12)}, BIT(14), BIT(15), 0x7d},
    [ISA_GFX11] = {{BIT(14), BIT(15), BIT(13)}, BIT(16), BIT(17), 0x7c},
    [ISA_GFX12] = {.scratch = BIT(24), .global = BIT(25), .no_base = 0x7c},
};

struct flat_fields {
    uint64_t base, address, offset, stored, loaded;
    bool enables_vgpr; /* from gfx11, scratch says so by a bit */
};

static void global_address(struct encoder *encoder, struct flat_fields *fields)
{
    const struct isa_operand *base = &encoder->inst->srcs[0];
    if (base->kind != ISA_NONE) {
        require(encoder, !isa_has(encoder->target, ISA_FLAT_FOR_GLOBAL),
                "the chip takes no SGPR base");
        fields->base = plain_sgpr_field(encoder, base, 2);
    }
    fields->address = vgpr_field(encoder, &encoder->inst->srcs[1], base->kind != ISA_NONE ? 1 : 2);
}

/* Before gfx11, scratch takes an SGPR or a VGPR but not both, and the base's field says which. */
static void early_scratch_address(struct encoder *encoder, struct flat_fields *fields)
{
    enum { GFX10_NEITHER = 0x7f };
    const struct isa_operand *base = &encoder->inst->srcs[0], *vector = &encoder->inst->srcs[1];
    if (base->kind != ISA_NONE)
        fields->base = plain_sgpr_field(encoder, base, 1);
    else if (vector->kind == ISA_NONE && encoder->generation > ISA_GFX9)
        fields->base = GFX10_NEITHER;
    else
        fields->address = vgpr_field(encoder, vector, 1);
}

static void scratch_address(struct encoder *encoder, struct flat_fields *fields)
{
    const struct isa_operand *base = &encoder->inst->srcs[0], *vector = &encoder->inst->srcs[1];
    if (base->kind != ISA_NONE)
        fields->base = plain_sgpr_field(encoder, base, 1);
    fields->enables_vgpr = vector->kind != ISA_NONE;
    if (fields->enables_vgpr)
        fields->address = vgpr_field(encoder, vector, 1);
}

static void operand_fields(struct encoder *encoder, bool is_scratch, struct flat_fields *fields)
{
    const struct isa_inst *inst = encoder->inst;
    const struct isa_row *row = &isa_rows[inst->op];
    if (!is_scratch)
        global_address(encoder, fields);
    else if (encoder->generation < ISA_GFX11)
        early_scratch_address(encoder, fields);
    else
        scratch_address(encoder, fields);
    fields->offset = signed_offset(encoder, encoder->target->chip->global_offset_bits);
    fields->stored = data_field(encoder, &inst->srcs[2], row->sources[0]);
    if (!row->sources[0] || inst->defs[0].kind != ISA_NONE)
        fields->loaded = data_field(encoder, &inst->defs[0], row->results[0]);
}

void isa_encode_flat(struct encoder *encoder, struct isa_opcode opcode)
{
    const struct layout *layout = &layouts[encoder->generation];
    bool is_scratch = opcode.format == FORMAT_SCRATCH;
    bool invalidates = encoder->inst->op == GLOBAL_INV;
    struct flat_fields fields = {.base = layout->no_base};
    require_flags(encoder, invalidates ? ISA_GLC : CACHE_FLAGS);
    if (!invalidates)
        operand_fields(encoder, is_scratch, &fields);

    uint64_t bits = is_scratch ? layout->scratch : layout->global;
    if (encoder->generation >= ISA_GFX12) {
        bits |= 0xec000000 | (uint32_t)opcode.number << 14 | fields.base | fields.loaded << 32;
        bits |= (fields.enables_vgpr ? BIT(49) : 0) | isa_scope_and_hint(encoder) << 50;
        emit_pair(encoder, bits | fields.stored << 55);
        emit(encoder, (uint32_t)(fields.offset << 8 | fields.address));
        return;
    }
    bits |= 0xdc000000 | (uint32_t)opcode.number << 18 | isa_cache_policy(encoder, &layout->cache);
    bits |= fields.offset | (isa_is_one_of(encoder->inst->op, ISA_LDS_DMA) ? BIT(13) : 0);
    bits |= fields.address << 32 | fields.stored << 40 | fields.base << 48;
    emit_pair(encoder, bits | (fields.enables_vgpr ? BIT(55) : 0) | fields.loaded << 56);
}
