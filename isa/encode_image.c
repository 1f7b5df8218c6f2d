/* The MIMG format. No field holds the size of the data or of the address: the hardware works them
 * out from the opcode, dmask and the dimension, and so does this file, to check the operands. */
#include "isa/encoder.h"
#include "support/bits.h"

static const struct layout {
    struct cache_bits cache;
    uint64_t unorm, tfe, nsa;
    uint8_t dimension_shift, sampler_shift;
} layouts[ISA_GENERATION_COUNT] = {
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

static uint64_t data_field(struct encoder *encoder, unsigned dmask)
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

/* A byte for each VGPR that is named. The first has a field, and the others a word of their own. */
static uint64_t address_fields(struct encoder *encoder, enum isa_dimension dimension)
{
    const struct isa_inst *inst = encoder->inst;
    unsigned type = isa_rows[inst->op].sources[1];
    unsigned dwords = type_dwords(encoder->target, type) + dimensions[dimension].coordinates +
                      (type & TYPE_GRADIENTS ? dimensions[dimension].gradients : 0);
    if (!inst->address_count)
        return vgpr_field(encoder, &inst->srcs[1], dwords);
    require(encoder, isa_has(encoder->target, ISA_NSA), "the chip takes no list of addresses");
    require(encoder, inst->address_count == dwords && dwords > 1 && dwords <= ISA_MAX_ADDRESSES,
            "the list of addresses has the wrong length");
    uint64_t fields = 0;
    for (unsigned i = 0; i < dwords; i++)
        fields |= (uint64_t)vgpr_field(encoder, &inst->addresses[i], 1) << 8 * i;
    return fields;
}

static uint64_t dimension_field(const struct encoder *encoder, const struct layout *layout,
                                enum isa_dimension dimension)
{
    if (encoder->generation == ISA_GFX9)
        return isa_declares_array(dimension) ? BIT(14) : 0;
    return (uint64_t)dimension << layout->dimension_shift;
}

void isa_encode_image(struct encoder *encoder, struct isa_opcode opcode)
{
    const struct isa_inst *inst = encoder->inst;
    const struct layout *layout = &layouts[encoder->generation];
    unsigned dmask = (unsigned)inst->imm & 0xf;
    bool is_scattered = isa_is_scattered(inst);
    require(encoder, (unsigned)inst->imm >> 4 < ARRAY_LENGTH(dimensions),
            "there is no such dimension");
    require_flags(encoder, CACHE_FLAGS | (isa_is_one_of(inst->op, ISA_MAY_STORE) ? 0 : ISA_TFE));
    enum isa_dimension dimension = (enum isa_dimension)(inst->imm >> 4);

    uint64_t bits = 0xf0000000 | (uint32_t)opcode.number << 18 | dmask << 8;
    bits |= dimension_field(encoder, layout, dimension) | isa_cache_policy(encoder, &layout->cache);
    bits |= (inst->flags & ISA_TFE ? layout->tfe : 0) | (is_scattered ? layout->nsa : 0);
    bits |= data_field(encoder, dmask) << 40;
    bits |= plain_sgpr_field(encoder, &inst->srcs[0], 8) / 4 << 48;
    if (isa_is_one_of(inst->op, ISA_SAMPLES))
        bits |= plain_sgpr_field(encoder, &inst->srcs[3], 4) / 4 << layout->sampler_shift;
    else
        bits |= layout->unorm;

    uint64_t addresses = address_fields(encoder, dimension);
    emit_pair(encoder, bits | (addresses & 0xff) << 32);
    if (is_scattered)
        emit(encoder, (uint32_t)(addresses >> 8));
}
