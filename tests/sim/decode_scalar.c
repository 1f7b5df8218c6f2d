/* The scalar ALU and program control formats. */
#include "decode.h"

static void add_implicit_source(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    if (instruction->operation->traits & READS_RESULT)
        instruction->source[IMPLICIT] = instruction->result;
    if (instruction->operation->traits & TESTS_VCC)
        instruction->source[IMPLICIT] = decode_result(decoder, VCC, MASK);
    if (instruction->classes & (INDEXES_SOURCE | INDEXES_RESULT | SENDMSG))
        instruction->source[IMPLICIT] = fixed_register(M0, 1);
}

static void add_float_sources(struct decoder *decoder)
{
    struct operand *sources = decoder->instruction->source;
    unsigned traits = decoder->instruction->operation->traits;
    if (traits & ACCUMULATES)
        sources[2] = decoder->instruction->result;
    if (traits & LITERAL_FACTOR)
        sources[2] = sources[1];
    if (traits & (LITERAL_FACTOR | LITERAL_ADDEND))
        sources[traits & LITERAL_FACTOR ? 1 : 2] = decode_source(decoder, LITERAL_CODE, F32);
    if (traits & HIGH_SOURCE)
        sources[0].shift = sources[0].bits = 16;
}

static void decode_fields(struct decoder *decoder, enum format format, unsigned number)
{
    struct instruction *instruction = decoder->instruction;
    const uint8_t *types = set_opcode(decoder, format, number)->types;
    instruction->classes |= SALU;
    instruction->immediate = (int32_t)field(decoder->word, 0, 16);
    instruction->result = decode_result(decoder, field(decoder->word, 16, 7), types[0]);
    for (unsigned i = 0; i < 2; i++)
        instruction->source[i] =
            decode_source(decoder, field(decoder->word, 8 * i, 8), types[1 + i]);
    add_float_sources(decoder);
    add_implicit_source(decoder);
}

void decode_sop1(struct decoder *decoder)
{
    decode_fields(decoder, SOP1, field(decoder->word, 8, 8));
}

void decode_sop2(struct decoder *decoder)
{
    decode_fields(decoder, SOP2, field(decoder->word, 23, 7));
}

void decode_sopc(struct decoder *decoder)
{
    decode_fields(decoder, SOPC, field(decoder->word, 16, 7));
}

void decode_sopp(struct decoder *decoder)
{
    set_opcode(decoder, SOPP, field(decoder->word, 16, 7));
    decoder->instruction->immediate = (int32_t)field(decoder->word, 0, 16);
    add_implicit_source(decoder);
}

static struct operand short_constant(uint32_t bits, enum type type, bool is_signed)
{
    uint32_t value = is_signed ? (uint32_t)sign_extend(bits, 16) : bits;
    return (struct operand){.kind = CONSTANT, .type = type, .dwords = 1, .constant = value};
}

/* The register field is the result, the first source or both. The constant is the last source of
 * whatever computes with it. */
void decode_sopk(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    const struct operation *operation = set_opcode(decoder, SOPK, field(decoder->word, 23, 5));
    const uint8_t *types = operation->types;
    unsigned reg = field(decoder->word, 16, 7), constant = field(decoder->word, 0, 16);
    instruction->classes |= SALU;
    instruction->immediate = (int32_t)constant;
    instruction->result = decode_result(decoder, reg, types[0]);
    if (types[2] != NONE) {
        instruction->source[0] = decode_source(decoder, reg, types[1]);
        instruction->source[1] = short_constant(constant, types[2], is_signed(types[2]));
    } else if (types[0] != NONE && types[1] != NONE) {
        instruction->source[0] = short_constant(constant, types[1], true);
    } else {
        unsigned code = operation->traits & LITERAL_SOURCE ? LITERAL_CODE : reg;
        instruction->source[0] = decode_source(decoder, code, types[1]);
    }
    add_implicit_source(decoder);
}
