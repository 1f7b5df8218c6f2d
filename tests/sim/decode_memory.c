/* The scalar memory, LDS, buffer and flat formats. */
#include "decode.h"

enum { NOWHERE = 63, NO_SCALAR_ADDRESS = 0x7f, FIRST_TYPED_OPCODE = 128 };
enum { SCOPE_CU, SCOPE_SE, SCOPE_DEV };

static const enum format segments[] = {FLAT_FORMAT, SCRATCH, GLOBAL};

/* Where the bits that move between generations are. gfx12 keeps only the LDS format. */
static const struct layout {
    uint8_t smem_glc, smem_dlc;
    uint8_t ds_opcode, ds_gds;
    uint8_t mubuf_offen, mubuf_dlc, mubuf_lds, mubuf_tfe;
    uint8_t flat_offset_bits, flat_segment, flat_glc, flat_dlc, flat_lds;
} layouts[] = {
    [GFX8] = {16, NOWHERE, 17, 16, 12, NOWHERE, 16, 55, 13, 14, 16, NOWHERE, 13},
    [GFX9] = {16, NOWHERE, 17, 16, 12, NOWHERE, 16, 55, 13, 14, 16, NOWHERE, 13},
    [GFX10] = {16, 14, 18, 17, 12, 15, 16, 55, 12, 14, 16, 12, 13},
    [GFX11] = {14, 13, 18, 17, 54, 13, NOWHERE, 53, 13, 16, 14, 13, NOWHERE},
    [GFX12] = {.ds_opcode = 18, .ds_gds = 17},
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

void set_scope(struct decoder *decoder, unsigned position)
{
    decoder->instruction->glc = field(decoder->word, position, 2) >= SCOPE_SE;
    decoder->instruction->dlc = field(decoder->word, position, 2) >= SCOPE_DEV;
}

bool atomic_returns(const struct decoder *decoder)
{
    return decoder->generation >= GFX12 ? flag(decoder, 52) : decoder->instruction->glc;
}

static void decode_smem_offsets(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    uint64_t word = decoder->word;
    bool gcn = decoder->generation <= GFX9;
    if (decoder->generation == GFX8 && (flag(decoder, 14) || field(word, 52, 12)))
        report(decoder->machine, "illegal-operand", "it takes one offset, of 20 unsigned bits");
    if (gcn && !flag(decoder, 17)) {
        instruction->source[OFFSET] =
            decode_registers(decoder, field(word, flag(decoder, 14) ? 57 : 32, 7), 1);
        return;
    }
    instruction->immediate =
        (int32_t)sign_extend(word >> 32, decoder->generation >= GFX12 ? 24 : 21);
    if (!gcn || flag(decoder, 14))
        instruction->source[OFFSET] = decode_registers(decoder, field(word, 57, 7), 1);
}

void decode_smem(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    const struct layout *layout = &layouts[decoder->generation];
    take_second_dword(decoder);
    const struct operation *operation = set_opcode(
        decoder, SMEM_FORMAT,
        decoder->generation >= GFX12 ? field(decoder->word, 13, 6) : field(decoder->word, 18, 8));
    instruction->classes |= SMEM;
    if (operation->classes & LOADS || operation->types[0] != NONE)
        instruction->result =
            decode_registers(decoder, field(decoder->word, 6, 7), value_dwords(operation));
    if (!(operation->classes & LOADS))
        return;
    instruction->source[BASE] = decode_registers(decoder, 2 * field(decoder->word, 0, 6),
                                                 operation->traits & THROUGH_DESCRIPTOR ? 4 : 2);
    if (decoder->generation >= GFX12) {
        set_scope(decoder, 21);
    } else {
        instruction->glc = flag(decoder, layout->smem_glc);
        instruction->dlc = flag(decoder, layout->smem_dlc);
    }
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

static void set_vector_data(struct decoder *decoder, unsigned data_at, unsigned result_at)
{
    struct instruction *instruction = decoder->instruction;
    const struct operation *operation = instruction->operation;
    unsigned dwords = value_dwords(operation);
    bool stores = operation->classes & STORES;
    if (stores)
        instruction->source[DATA] =
            vgprs_at(decoder, data_at, operation->traits & TWO_OPERANDS ? 2 * dwords : dwords);
    if (operation->classes & LOADS && (!stores || atomic_returns(decoder)))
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

/* Every texel is resident, so tfe's status register is never written. */
static void set_buffer_data(struct decoder *decoder, unsigned position, bool transfers,
                            bool has_status)
{
    struct instruction *instruction = decoder->instruction;
    const struct operation *operation = instruction->operation;
    instruction->classes |= VMEM;
    if (operation->traits & FORMATTED) {
        instruction->d16 = operation->traits & (D16 | D16_HIGH);
        instruction->dmask = (uint8_t)low_bits(operation->variant / (instruction->d16 ? 2 : 4));
    }
    if (has_status && (transfers || operation->classes & STORES))
        report(decoder->machine, "illegal-operand", "it does not take tfe");
    if (transfers)
        set_transfer(decoder);
    else
        set_vector_data(decoder, position, position);
    instruction->result.dwords += has_status;
}

/* What the plain and the typed buffer formats share. */
static void set_buffer_operands(struct decoder *decoder, bool transfers, bool has_status)
{
    struct instruction *instruction = decoder->instruction;
    const struct layout *layout = &layouts[decoder->generation];
    uint64_t word = decoder->word;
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
    set_buffer_data(decoder, 40, transfers, has_status);
}

void decode_mubuf(struct decoder *decoder)
{
    const struct layout *layout = &layouts[decoder->generation];
    take_second_dword(decoder);
    const struct operation *operation =
        set_opcode(decoder, MUBUF, field(decoder->word, 18, decoder->generation <= GFX9 ? 7 : 8));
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

void decode_vbuffer(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    take_second_dword(decoder);
    uint64_t word = decoder->word;
    uint32_t third = take_dword(decoder);
    unsigned number = field(word, 14, 8);
    set_opcode(decoder, number >= FIRST_TYPED_OPCODE ? MTBUF : MUBUF, number % FIRST_TYPED_OPCODE);
    set_scope(decoder, VECTOR_SCOPE_POSITION);
    instruction->immediate = (int32_t)sign_extend(third >> 8, 24);
    instruction->format = (uint8_t)field(word, 55, 7);
    instruction->offen = flag(decoder, 62);
    instruction->idxen = field(word, 63, 1);
    if (instruction->offen || instruction->idxen)
        instruction->source[ADDRESS] =
            fixed_register(VGPR0 + field(third, 0, 8), instruction->offen + instruction->idxen);
    instruction->source[BASE] = decode_registers(decoder, field(word, 41, 7), 4);
    instruction->source[OFFSET] = decode_registers(decoder, field(word, 0, 7), 1);
    set_buffer_data(decoder, 32, false, flag(decoder, 22));
}

static bool scratch_has_vgpr(const struct decoder *decoder, unsigned scalar)
{
    switch (decoder->generation) {
    case GFX9: return scalar == NO_SCALAR_ADDRESS;
    case GFX10: return is_null_register(decoder, scalar);
    case GFX11: return flag(decoder, 55);
    default: return flag(decoder, 49);
    }
}

static void set_flat_address(struct decoder *decoder, unsigned scalar, unsigned vector)
{
    struct operand *sources = decoder->instruction->source;
    enum format format = decoder->instruction->opcode->format;
    decoder->instruction->classes |= format == FLAT_FORMAT ? VMEM | FLAT : VMEM;
    bool has_scalar =
        format != FLAT_FORMAT && scalar != NO_SCALAR_ADDRESS && !is_null_register(decoder, scalar);
    if (has_scalar)
        sources[BASE] = decode_registers(decoder, scalar, format == SCRATCH ? 1 : 2);
    if (format != SCRATCH || scratch_has_vgpr(decoder, scalar))
        sources[ADDRESS] = fixed_register(VGPR0 + vector, has_scalar || format == SCRATCH ? 1 : 2);
}

static const struct operation *set_flat_opcode(struct decoder *decoder, unsigned segment,
                                               unsigned number)
{
    if (segment >= COUNT(segments))
        report(decoder->machine, "unknown-instruction", "there is no flat segment %u", segment);
    return set_opcode(decoder, segments[segment], number);
}

void decode_flat(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    const struct layout *layout = &layouts[decoder->generation];
    take_second_dword(decoder);
    if (decoder->generation == GFX8 && (field(decoder->word, 0, 16) || field(decoder->word, 48, 7)))
        report(decoder->machine, "illegal-operand",
               "gfx803's flat format has no segment, offset or SGPR address");
    set_flat_opcode(decoder, field(decoder->word, layout->flat_segment, 2),
                    field(decoder->word, 18, 7));
    instruction->immediate = (int32_t)sign_extend(decoder->word, layout->flat_offset_bits);
    instruction->glc = flag(decoder, layout->flat_glc);
    instruction->dlc = flag(decoder, layout->flat_dlc);
    set_flat_address(decoder, field(decoder->word, 48, 7), field(decoder->word, 32, 8));
    if (flag(decoder, layout->flat_lds))
        set_transfer(decoder);
    else
        set_vector_data(decoder, 40, 56);
}

void decode_vflat(struct decoder *decoder)
{
    take_second_dword(decoder);
    uint64_t word = decoder->word;
    uint32_t third = take_dword(decoder);
    const struct operation *operation =
        set_flat_opcode(decoder, field(word, 24, 2), field(word, 14, 8));
    set_scope(decoder, VECTOR_SCOPE_POSITION);
    if (!(operation->classes & (LOADS | STORES)))
        return;
    decoder->instruction->immediate = (int32_t)sign_extend(third >> 8, 24);
    set_flat_address(decoder, field(word, 0, 7), field(third, 0, 8));
    set_vector_data(decoder, 55, 32);
}
