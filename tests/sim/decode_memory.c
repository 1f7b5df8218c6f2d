/* The scalar memory, LDS, buffer and flat formats. */
#include "decode.h"

enum { NOWHERE = 63, NO_SCALAR_ADDRESS = 0x7f };

/* Where the bits that move between generations are. */
static const struct layout {
    uint8_t smem_glc, smem_dlc;
    uint8_t ds_opcode, ds_gds;
    uint8_t mubuf_offen, mubuf_dlc, mubuf_lds, mubuf_tfe;
    uint8_t flat_offset_bits, flat_segment, flat_glc, flat_dlc, flat_lds;
} layouts[] = {
    [GFX9] = {16, NOWHERE, 17, 16, 12, NOWHERE, 16, 55, 13, 14, 16, NOWHERE, 13},
    [GFX10] = {16, 14, 18, 17, 12, 15, 16, 55, 12, 14, 16, 12, 13},
    [GFX11] = {14, 13, 18, 17, 54, 13, NOWHERE, 53, 13, 16, 14, 13, NOWHERE},
};

static bool flag(const struct decoder *decoder, unsigned position)
{
    return position != NOWHERE && field(decoder->word, position, 1);
}

static struct operand vgprs_at(const struct decoder *decoder, unsigned position, unsigned dwords)
{
    return fixed_register(VGPR0 + field(decoder->word, position, 8), dwords);
}

static unsigned value_dwords(const struct operation *operation)
{
    return (operation->variant + 3) / 4;
}

static void decode_smem_offsets(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    uint64_t word = decoder->word;
    bool gfx9 = decoder->generation == GFX9;
    if (gfx9 && !flag(decoder, 17)) {
        instruction->source[OFFSET] =
            decode_registers(decoder, field(word, flag(decoder, 14) ? 57 : 32, 7), 1);
        return;
    }
    instruction->immediate = (int32_t)sign_extend(field(word, 32, 21), 21);
    if (!gfx9 || flag(decoder, 14))
        instruction->source[OFFSET] = decode_registers(decoder, field(word, 57, 7), 1);
}

void decode_smem(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    const struct layout *layout = &layouts[decoder->generation];
    take_second_dword(decoder);
    const struct operation *operation =
        set_opcode(decoder, SMEM_FORMAT, field(decoder->word, 18, 8));
    instruction->classes |= SMEM;
    if (operation->classes & LOADS || operation->types[0] != NONE)
        instruction->result =
            decode_registers(decoder, field(decoder->word, 6, 7), value_dwords(operation));
    if (!(operation->classes & LOADS))
        return;
    instruction->source[BASE] = decode_registers(decoder, 2 * field(decoder->word, 0, 6),
                                                 operation->traits & THROUGH_DESCRIPTOR ? 4 : 2);
    instruction->glc = flag(decoder, layout->smem_glc);
    instruction->dlc = flag(decoder, layout->smem_dlc);
    decode_smem_offsets(decoder);
}

void decode_ds(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    const struct layout *layout = &layouts[decoder->generation];
    take_second_dword(decoder);
    const struct operation *operation =
        set_opcode(decoder, DS_FORMAT, field(decoder->word, layout->ds_opcode, 8));
    unsigned dwords = value_dwords(operation), traits = operation->traits;
    if (flag(decoder, layout->ds_gds))
        report(decoder->machine, "unsupported", "GDS is not simulated");
    instruction->classes |= DS;
    instruction->immediate = (int32_t)field(decoder->word, 0, 16);
    if (traits & ADDS_LANE)
        instruction->source[IMPLICIT] = fixed_register(M0, 1);
    else
        instruction->source[ADDRESS] = vgprs_at(decoder, 32, 1);
    if (operation->classes & STORES || operation->types[2] != NONE)
        instruction->source[DATA] = vgprs_at(decoder, 40, dwords);
    if (operation->classes & STORES && traits & (TWO_ADDRESSES | TWO_OPERANDS))
        instruction->source[DATA2] = vgprs_at(decoder, 48, dwords);
    if (!(operation->classes & STORES) || traits & RETURNS)
        instruction->result = vgprs_at(decoder, 56, traits & TWO_ADDRESSES ? 2 * dwords : dwords);
}

/* An atomic returns the old value if glc is set. */
static void set_vector_data(struct decoder *decoder, unsigned data_at, unsigned result_at)
{
    struct instruction *instruction = decoder->instruction;
    const struct operation *operation = instruction->operation;
    unsigned dwords = value_dwords(operation);
    bool stores = operation->classes & STORES;
    if (stores)
        instruction->source[DATA] =
            vgprs_at(decoder, data_at, operation->traits & TWO_OPERANDS ? 2 * dwords : dwords);
    if (operation->classes & LOADS && (!stores || instruction->glc))
        instruction->result = vgprs_at(decoder, result_at, dwords);
    if (instruction->source[DATA].dwords > 2 && !is_sgpr(&instruction->source[OFFSET]))
        instruction->classes |= WIDE_STORE;
}

/* With the lds bit, M0 takes the place of the data's VGPR. */
static void set_transfer(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    const struct operation *operation = instruction->operation;
    bool loads_a_dword = (operation->classes & (LOADS | STORES)) == LOADS &&
                         operation->variant <= 4 && !(operation->traits & (D16 | D16_HIGH));
    if ((!loads_a_dword && !(operation->traits & FROM_LDS)) || instruction->classes & FLAT)
        report(decoder->machine, "illegal-operand", "it does not take the lds bit");
    instruction->classes |= LDS_DMA | READS_M0_EARLY;
    instruction->source[IMPLICIT] = fixed_register(M0, 1);
}

/* What the plain and the typed buffer formats share. Every texel is resident, so tfe's status
 * register is never written. */
static void set_buffer_operands(struct decoder *decoder, bool transfers, bool has_status)
{
    struct instruction *instruction = decoder->instruction;
    const struct operation *operation = instruction->operation;
    const struct layout *layout = &layouts[decoder->generation];
    uint64_t word = decoder->word;
    instruction->classes |= VMEM;
    instruction->immediate = (int32_t)field(word, 0, 12);
    instruction->offen = flag(decoder, layout->mubuf_offen);
    instruction->idxen = flag(decoder, layout->mubuf_offen + 1);
    instruction->glc = flag(decoder, 14);
    instruction->dlc = flag(decoder, layout->mubuf_dlc);
    if (instruction->offen || instruction->idxen)
        instruction->source[ADDRESS] =
            vgprs_at(decoder, 32, instruction->offen + instruction->idxen);
    instruction->source[BASE] = decode_registers(decoder, 4 * field(word, 48, 5), 4);
    if (field(word, 56, 8) == LITERAL_CODE)
        report(decoder->machine, "illegal-operand", "soffset cannot be a literal");
    instruction->source[OFFSET] = decode_source(decoder, field(word, 56, 8), U32);
    if (operation->traits & FORMATTED) {
        instruction->d16 = operation->traits & (D16 | D16_HIGH);
        instruction->dmask = (uint8_t)low_bits(operation->variant / (instruction->d16 ? 2 : 4));
    }
    if (has_status && (transfers || operation->classes & STORES))
        report(decoder->machine, "illegal-operand", "it does not take tfe");
    if (transfers)
        set_transfer(decoder);
    else
        set_vector_data(decoder, 40, 40);
    instruction->result.dwords += has_status;
}

void decode_mubuf(struct decoder *decoder)
{
    const struct layout *layout = &layouts[decoder->generation];
    take_second_dword(decoder);
    const struct operation *operation =
        set_opcode(decoder, MUBUF, field(decoder->word, 18, decoder->generation == GFX9 ? 7 : 8));
    bool transfers = flag(decoder, layout->mubuf_lds);
    if (operation->traits & FROM_LDS && !transfers)
        report(decoder->machine, "illegal-operand", "it needs the lds bit");
    if (operation->classes & (LOADS | STORES))
        set_buffer_operands(decoder, transfers, flag(decoder, layout->mubuf_tfe));
}

void decode_mtbuf(struct decoder *decoder)
{
    take_second_dword(decoder);
    uint64_t word = decoder->word;
    set_opcode(decoder, MTBUF,
               decoder->generation == GFX10 ? field(word, 16, 3) | field(word, 53, 1) << 3
                                            : field(word, 15, 4));
    decoder->instruction->format = (uint8_t)field(word, 19, 7);
    set_buffer_operands(decoder, false, flag(decoder, layouts[decoder->generation].mubuf_tfe));
}

static bool scratch_has_vgpr(const struct decoder *decoder, unsigned scalar)
{
    switch (decoder->generation) {
    case GFX9: return scalar == NO_SCALAR_ADDRESS;
    case GFX10: return is_null_register(decoder, scalar);
    default: return flag(decoder, 55);
    }
}

static void set_flat_address(struct decoder *decoder, enum format format)
{
    struct operand *sources = decoder->instruction->source;
    unsigned scalar = field(decoder->word, 48, 7);
    bool has_scalar =
        format != FLAT_FORMAT && scalar != NO_SCALAR_ADDRESS && !is_null_register(decoder, scalar);
    if (has_scalar)
        sources[BASE] = decode_registers(decoder, scalar, format == SCRATCH ? 1 : 2);
    if (format != SCRATCH || scratch_has_vgpr(decoder, scalar))
        sources[ADDRESS] = vgprs_at(decoder, 32, has_scalar || format == SCRATCH ? 1 : 2);
}

void decode_flat(struct decoder *decoder)
{
    static const enum format segments[] = {FLAT_FORMAT, SCRATCH, GLOBAL};
    struct instruction *instruction = decoder->instruction;
    const struct layout *layout = &layouts[decoder->generation];
    take_second_dword(decoder);
    unsigned segment = field(decoder->word, layout->flat_segment, 2);
    if (segment >= COUNT(segments))
        report(decoder->machine, "unknown-instruction", "there is no flat segment %u", segment);
    enum format format = segments[segment];
    set_opcode(decoder, format, field(decoder->word, 18, 7));
    instruction->classes |= format == FLAT_FORMAT ? VMEM | FLAT : VMEM;
    instruction->immediate = (int32_t)sign_extend(decoder->word, layout->flat_offset_bits);
    instruction->glc = flag(decoder, layout->flat_glc);
    instruction->dlc = flag(decoder, layout->flat_dlc);
    set_flat_address(decoder, format);
    if (flag(decoder, layout->flat_lds))
        set_transfer(decoder);
    else
        set_vector_data(decoder, 40, 56);
}
