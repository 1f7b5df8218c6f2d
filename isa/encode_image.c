/* The MIMG format, and gfx12's VIMAGE and VSAMPLE. No field holds the size of the data or of the
 * address: the hardware works them out from the opcode, dmask and the dimension, and so does this
 * file, to check the operands. */
#include "isa/encoder.h"
#include "support/bits.h"

static const struct layout {
    struct cache_bits cache;
    uint64_t unorm, tfe, nsa;
    uint8_t dimension_shift, sampler_shift;
} layouts[ISA_GFX12] = {
    [ISA_GFX8] = {{BIT(13), BIT(25), 0}, BIT(12), BIT(16), 0, 0, 53},
    [ISA_GFX9] = {{BIT(13), BIT(25), 0}, BIT(12), BIT(16), 0, 0, 53},
    [ISA_GFX10_3] = {{BIT(13), BIT(25), BIT(7)}, BIT(12), BIT(16), BIT(1), 3, 53},
    [ISA_GFX11] = {{BIT(14), BIT(12), BIT(13)}, BIT(7), BIT(53), BIT(0), 2, 58},
};

static const struct {
    uint8_t coordinates, gradients;
} dimensions[] = {
    [ISA_DIM_1D] = {1, 2},       [ISA_DIM_2D] = {2, 4},
    [ISA_DIM_3D] = {3, 6},       [ISA_DIM_CUBE] = {3, 4},
    [ISA_DIM_1D_ARRAY] = {2, 2}, [ISA_DIM_2D_ARRAY] = {3, 4},
    [ISA_DIM_2D_MSAA] = {3, 4},  [ISA_DIM_2D_MSAA_ARRAY] = {4, 4},
};

static uint64_t atomic_data(struct encoder *encoder, unsigned dmask)
{
    const struct isa_inst *inst = encoder->inst;
    unsigned dwords = count_bits(dmask), values = inst->op == IMAGE_ATOMIC_CMPSWAP ? 2 : 1;
    require(encoder, dmask == low_bits(values) || dmask == low_bits(2 * values),
            "dmask does not suit the atomic");
    unsigned data = vgpr_field(encoder, &inst->srcs[2], dwords);
    if (inst->defs[0].kind != ISA_NONE) {
        /* The def may cover the comparand as well, which the hardware leaves as it was. */
        unsigned result_dwords = inst->defs[0].dwords == dwords ? dwords : dwords / values;
        require(encoder, vgpr_field(encoder, &inst->defs[0], result_dwords) == data,
                "the result must replace the data");
    }
    return data;
}

static uint64_t texel_field(struct encoder *encoder, unsigned dmask)
{
    const struct isa_inst *inst = encoder->inst;
    const struct isa_row *row = &isa_rows[inst->op];
    unsigned channels = count_bits(dmask), gathered = type_dwords(encoder->target, row->results[0]);
    require(encoder, gathered ? channels == 1 : channels > 0,
            "dmask has the wrong number of channels");
    if (!row->sources[0])
        return vgpr_field(encoder, &inst->defs[0],
                          max_u32(channels, gathered) + !!(inst->flags & ISA_TFE));
    return row->results[0] ? atomic_data(encoder, dmask)
                           : vgpr_field(encoder, &inst->srcs[2], channels);
}

/* A byte for each VGPR of a list, or for each of a run that gfx12 names. */
static uint64_t address_fields(struct encoder *encoder, enum isa_dimension dimension)
{
    const struct isa_inst *inst = encoder->inst;
    unsigned type = isa_rows[inst->op].sources[1];
    unsigned dwords = type_dwords(encoder->target, type) + dimensions[dimension].coordinates +
                      (type & TYPE_GRADIENTS ? dimensions[dimension].gradients : 0);
    unsigned most = encoder->target->chip->max_listed_addresses;
    require(encoder, most || !inst->address_count, "the chip takes no list of addresses");
    uint64_t fields = 0;
    if (!inst->address_count) {
        uint64_t first = vgpr_field(encoder, &inst->srcs[1], dwords);
        for (unsigned i = 0; i < min_u32(dwords, GFX12_ADDRESS_FIELDS); i++)
            fields |= (first + i) << 8 * i;
        return fields;
    }
    require(encoder, inst->address_count == dwords && dwords > 1 && dwords <= most,
            "the list of addresses has the wrong length");
    for (unsigned i = 0; i < dwords; i++)
        fields |= (uint64_t)vgpr_field(encoder, &inst->addresses[i], 1) << 8 * i;
    return fields;
}

static uint64_t dimension_field(const struct encoder *encoder, const struct layout *layout,
                                enum isa_dimension dimension)
{
    if (encoder->generation <= ISA_GFX9)
        return isa_declares_array(dimension) ? BIT(14) : 0;
    return (uint64_t)dimension << layout->dimension_shift;
}

/* What every generation encodes, though in different places. */
struct image_fields {
    enum isa_dimension dimension;
    uint64_t number, dmask, data, descriptor, sampler, addresses;
};

static void encode_mimg(struct encoder *encoder, const struct image_fields *fields)
{
    const struct isa_inst *inst = encoder->inst;
    const struct layout *layout = &layouts[encoder->generation];
    bool is_scattered = isa_is_scattered(inst);
    uint64_t bits = 0xf0000000 | fields->number << 18 | fields->dmask << 8;
    bits |= dimension_field(encoder, layout, fields->dimension) |
            isa_cache_policy(encoder, &layout->cache);
    bits |= (inst->flags & ISA_TFE ? layout->tfe : 0) | (is_scattered ? layout->nsa : 0);
    bits |= (fields->addresses & 0xff) << 32 | fields->data << 40 | fields->descriptor / 4 << 48;
    bits |= isa_is_one_of(inst->op, ISA_SAMPLES) ? fields->sampler / 4 << layout->sampler_shift
                                                 : layout->unorm;
    emit_pair(encoder, bits);
    if (is_scattered)
        emit(encoder, (uint32_t)(fields->addresses >> 8));
}

static void encode_vimage_or_vsample(struct encoder *encoder, const struct image_fields *fields)
{
    bool has_tfe = encoder->inst->flags & ISA_TFE;
    uint64_t bits = isa_is_one_of(encoder->inst->op, ISA_SAMPLES)
                        ? 0xe4000000 | (has_tfe ? BIT(3) : 0) | fields->sampler << 55
                        : 0xd0000000 | (has_tfe ? BIT(55) : 0);
    bits |= fields->dimension | fields->number << 14 | fields->dmask << 22 | fields->data << 32;
    emit_pair(encoder, bits | fields->descriptor << 41 | isa_scope_and_hint(encoder) << 50);
    emit(encoder, (uint32_t)fields->addresses);
}

void isa_encode_image(struct encoder *encoder, struct isa_opcode opcode)
{
    const struct isa_inst *inst = encoder->inst;
    require(encoder, (unsigned)inst->imm >> 4 < ARRAY_LENGTH(dimensions),
            "there is no such dimension");
    require_flags(encoder, CACHE_FLAGS | (isa_is_one_of(inst->op, ISA_MAY_STORE) ? 0 : ISA_TFE));
    struct image_fields fields = {
        .dimension = (enum isa_dimension)(inst->imm >> 4),
        .number = opcode.number,
        .dmask = (unsigned)inst->imm & 0xf,
    };
    fields.data = texel_field(encoder, (unsigned)fields.dmask);
    fields.descriptor = plain_sgpr_field(encoder, &inst->srcs[0], 8);
    if (isa_is_one_of(inst->op, ISA_SAMPLES))
        fields.sampler = plain_sgpr_field(encoder, &inst->srcs[3], 4);
    fields.addresses = address_fields(encoder, fields.dimension);
    if (encoder->generation >= ISA_GFX12)
        encode_vimage_or_vsample(encoder, &fields);
    else
        encode_mimg(encoder, &fields);
}
