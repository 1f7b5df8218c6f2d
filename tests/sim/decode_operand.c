/* Operand fields: registers, inline constants and literals. */
#include "decode.h"

enum {
    ZERO_CODE = 128,
    LAST_POSITIVE_CODE = 192,
    LAST_NEGATIVE_CODE = 208,
    SHARED_BASE_CODE = 235,
    PRIVATE_LIMIT_CODE = 238,
    FIRST_FLOAT_CODE = 240,
    VCCZ_CODE = 251,
    EXECZ_CODE = 252,
    SCC_CODE = 253,
};

/* 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1 / (2 pi). */
static const struct {
    uint16_t f16;
    uint32_t f32;
    uint64_t f64;
} inline_floats[] = {
    {0x3800, 0x3f000000, 0x3fe0000000000000}, {0xb800, 0xbf000000, 0xbfe0000000000000},
    {0x3c00, 0x3f800000, 0x3ff0000000000000}, {0xbc00, 0xbf800000, 0xbff0000000000000},
    {0x4000, 0x40000000, 0x4000000000000000}, {0xc000, 0xc0000000, 0xc000000000000000},
    {0x4400, 0x40800000, 0x4010000000000000}, {0xc400, 0xc0800000, 0xc010000000000000},
    {0x3118, 0x3e22f983, 0x3fc45f306dc9c882},
};

unsigned type_dwords(const struct decoder *decoder, enum type type)
{
    if (type == MASK)
        return decoder->program->descriptor.wave_size / 32;
    return type_bits(type) == 64 ? 2 : 1;
}

struct operand fixed_register(unsigned reg, unsigned dwords)
{
    return (struct operand){.kind = REGISTER, .reg = (uint16_t)reg, .dwords = (uint8_t)dwords};
}

bool is_null_register(const struct decoder *decoder, unsigned code)
{
    return decoder->generation > GFX9 && code == (decoder->generation >= GFX11 ? 124 : 125);
}

static bool names_scalar_registers(enum generation generation, unsigned reg, unsigned dwords)
{
    if (reg == VCC || reg == EXEC || (reg == FLAT_SCRATCH && generation <= GFX9))
        return dwords <= 2;
    if (generation >= GFX12 && reg >= TTMP0 && reg + dwords <= M0)
        return true;
    if (reg == M0 || reg == VCC + 1 || reg == EXEC + 1 || reg == FLAT_SCRATCH + 1)
        return dwords == 1;
    return reg + dwords <= (generation <= GFX9 ? FLAT_SCRATCH : VCC);
}

struct operand decode_registers(struct decoder *decoder, unsigned code, unsigned dwords)
{
    if (code >= VGPR0)
        return fixed_register(code, dwords);
    if (is_null_register(decoder, code))
        return (struct operand){.kind = CONSTANT, .dwords = (uint8_t)dwords};
    unsigned reg = decoder->generation >= GFX11 && code == 125 ? M0 : code;
    if (!names_scalar_registers(decoder->generation, reg, dwords))
        report(decoder->machine, "illegal-operand", "operand %u cannot name %u register(s)", code,
               dwords);
    if (reg % (dwords > 2 ? 4 : dwords))
        report(decoder->machine, "illegal-operand", "a group of %u registers cannot begin at %s",
               dwords, register_name(reg).text);
    return fixed_register(reg, dwords);
}

struct operand decode_result(struct decoder *decoder, unsigned code, enum type type)
{
    if (type == NONE)
        return (struct operand){0};
    struct operand result = decode_registers(decoder, code, type_dwords(decoder, type));
    result.type = type;
    return result;
}

static uint64_t decode_literal(struct decoder *decoder, enum type type)
{
    if (!decoder->has_literal)
        decoder->literal = take_dword(decoder);
    decoder->has_literal = true;
    if (type == F64 || type == B64)
        return (uint64_t)decoder->literal << 32;
    return type == I64 ? (uint64_t)sign_extend(decoder->literal, 32) : decoder->literal;
}

/* A 16-bit integer operand gets the 32-bit float, and so sees its low half. */
static uint64_t decode_inline_float(unsigned index, enum type type)
{
    if (type == F16 || type == B16)
        return inline_floats[index].f16;
    return type_bits(type) == 64 ? inline_floats[index].f64 : inline_floats[index].f32;
}

static uint64_t decode_constant(struct decoder *decoder, unsigned code, enum type type)
{
    static const uint64_t apertures[] = {LDS_APERTURE, LDS_APERTURE | UINT32_MAX, SCRATCH_APERTURE,
                                         SCRATCH_APERTURE | UINT32_MAX};
    if (code <= LAST_POSITIVE_CODE)
        return code - ZERO_CODE;
    if (code <= LAST_NEGATIVE_CODE)
        return (uint64_t)LAST_POSITIVE_CODE - code;
    if (code >= SHARED_BASE_CODE && code <= PRIVATE_LIMIT_CODE && decoder->generation > GFX8)
        return apertures[code - SHARED_BASE_CODE];
    if (code >= FIRST_FLOAT_CODE && code - FIRST_FLOAT_CODE < COUNT(inline_floats))
        return decode_inline_float(code - FIRST_FLOAT_CODE, type);
    if (code != LITERAL_CODE)
        report(decoder->machine, "illegal-operand", "operand %u is not allowed here", code);
    return decode_literal(decoder, type);
}

struct operand decode_source(struct decoder *decoder, unsigned code, enum type type)
{
    static const uint8_t flags[] = {VCCZ_FLAG, EXECZ_FLAG, SCC_FLAG};
    if (type == NONE || code < ZERO_CODE || code >= VGPR0)
        return decode_result(decoder, code, type);
    struct operand source = {.type = type, .dwords = (uint8_t)type_dwords(decoder, type)};
    if (code >= VCCZ_CODE && code <= SCC_CODE) {
        source.kind = flags[code - VCCZ_CODE];
        decoder->instruction->classes |= code == SCC_CODE ? 0 : READS_ZERO_FLAG;
        return source;
    }
    source.kind = code == LITERAL_CODE ? LITERAL : CONSTANT;
    source.constant = decode_constant(decoder, code, type) & low_bits(32 * source.dwords);
    return source;
}
