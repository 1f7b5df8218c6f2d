/* The fields that hold more than a plain number: inline constants, DPP controls, export targets and
 * wait counts. */
#include "isa/format.h"

#include "support/bits.h"
#include "support/context.h"

static unsigned integer_source(int32_t value)
{
    if (value < -16 || value > 64)
        return SOURCE_LITERAL;
    return (unsigned)(value >= 0 ? SOURCE_ZERO + value : SOURCE_MAX_INTEGER - value);
}

/* The fields run 0.5, -0.5, 1, -1, 2, -2, 4, -4: four exponents in a row, with either sign. */
static unsigned float_source(uint32_t value, unsigned sign_bit, unsigned exponent_bit)
{
    uint32_t bias = (uint32_t)low_bits(sign_bit - exponent_bit - 1);
    uint32_t step = (uint32_t)((value & low_bits(sign_bit)) >> exponent_bit) - (bias - 1);
    if (value & low_bits(exponent_bit) || step > 3)
        return SOURCE_LITERAL;
    return SOURCE_FIRST_FLOAT + 2 * step + (value >> sign_bit);
}

enum {
    SOURCE_INVERSE_TWO_PI = 248,
    INVERSE_TWO_PI_F16 = 0x3118,
    INVERSE_TWO_PI_F32 = 0x3e22f983,
};

unsigned isa_constant_source(enum isa_data data, uint32_t value)
{
    /* Only a double's high half is given, so neither an integer nor 1/(2 pi) can be meant. */
    if (data == ISA_F64)
        return value ? float_source(value, 31, 20) : SOURCE_ZERO;
    /* Generations disagree on what an inline constant puts in a pair's high half. */
    if (data == ISA_I16X2 || data == ISA_F16X2)
        return value ? SOURCE_LITERAL : SOURCE_ZERO;
    if (type_is_half(data) && value > UINT16_MAX)
        return SOURCE_LITERAL;
    unsigned source = integer_source(type_is_half(data) ? (int16_t)value : (int32_t)value);
    if (source != SOURCE_LITERAL)
        return source;
    if (data == ISA_F16)
        return value == INVERSE_TWO_PI_F16 ? SOURCE_INVERSE_TWO_PI : float_source(value, 15, 10);
    if (data == ISA_F32 || data == ISA_B32)
        return value == INVERSE_TWO_PI_F32 ? SOURCE_INVERSE_TWO_PI : float_source(value, 31, 23);
    return SOURCE_LITERAL;
}

bool isa_is_inline(enum isa_data data, uint32_t value)
{
    return isa_constant_source(data, value) != SOURCE_LITERAL;
}

enum {
    GCN = 1 << ISA_GFX8 | 1 << ISA_GFX9,
    SINCE_GFX11 = 1 << ISA_GFX11 | 1 << ISA_GFX12,
    RDNA = 1 << ISA_GFX10_3 | SINCE_GFX11,
};

static const struct isa_dpp_pattern dpp_patterns[] = {
    {"quad_perm", 0x000, 0x0ff, false, GCN | RDNA},
    {"row_shl", 0x101, 0x10f, true, GCN | RDNA},
    {"row_shr", 0x111, 0x11f, true, GCN | RDNA},
    {"row_ror", 0x121, 0x12f, true, GCN | RDNA},
    {"wave_shl:1", 0x130, 0x130, false, GCN},
    {"wave_rol:1", 0x134, 0x134, false, GCN},
    {"wave_shr:1", 0x138, 0x138, false, GCN},
    {"wave_ror:1", 0x13c, 0x13c, false, GCN},
    {"row_mirror", 0x140, 0x140, false, GCN | RDNA},
    {"row_half_mirror", 0x141, 0x141, false, GCN | RDNA},
    {"row_bcast:15", 0x142, 0x142, false, GCN},
    {"row_bcast:31", 0x143, 0x143, false, GCN},
    {"row_share", 0x150, 0x15f, true, RDNA},
    {"row_xmask", 0x160, 0x16f, true, RDNA},
};

const struct isa_dpp_pattern *isa_dpp_pattern(const struct isa_target *target, unsigned control)
{
    for (size_t i = 0; i < ARRAY_LENGTH(dpp_patterns); i++) {
        const struct isa_dpp_pattern *pattern = &dpp_patterns[i];
        if (control >= pattern->first && control <= pattern->last)
            return pattern->generations >> target->chip->generation & 1 ? pattern : NULL;
    }
    return NULL;
}

static const struct isa_export_targets export_targets[] = {
    {"mrt", ISA_TARGET_MRT0, 8, GCN | RDNA},
    {"mrtz", ISA_TARGET_MRTZ, 1, GCN | RDNA},
    {"null", ISA_TARGET_NULL, 1, GCN | 1 << ISA_GFX10_3},
    {"pos", ISA_TARGET_POS0, 4, GCN},
    {"pos", ISA_TARGET_POS0, 5, RDNA},
    {"prim", ISA_TARGET_PRIMITIVE, 1, RDNA},
    {"dual_src_blend", ISA_TARGET_DUAL_SOURCE0, 2, SINCE_GFX11},
    {"param", ISA_TARGET_PARAM0, 32, GCN | 1 << ISA_GFX10_3},
};

const struct isa_export_targets *isa_export_targets(const struct isa_target *target,
                                                    unsigned number)
{
    for (size_t i = 0; i < ARRAY_LENGTH(export_targets); i++) {
        const struct isa_export_targets *run = &export_targets[i];
        if (number - run->first < run->count && run->generations >> target->chip->generation & 1)
            return run;
    }
    return NULL;
}

int32_t isa_waitcnt(const struct isa_target *target, unsigned vmcnt, unsigned lgkmcnt,
                    unsigned expcnt)
{
    expcnt = min_u32(expcnt, ISA_MAX_EXPCNT);
    vmcnt = min_u32(vmcnt, target->chip->max_vmcnt);
    lgkmcnt = min_u32(lgkmcnt, target->chip->max_lgkmcnt);
    if (target->chip->generation >= ISA_GFX11)
        return (int32_t)(expcnt | lgkmcnt << 4 | vmcnt << 10);
    return (int32_t)((vmcnt & 0xf) | expcnt << 4 | lgkmcnt << 8 | vmcnt >> 4 << 14);
}

struct isa_wait_counts isa_wait_counts(const struct isa_target *target, int32_t imm)
{
    unsigned bits = (uint16_t)imm, max_lgkmcnt = target->chip->max_lgkmcnt;
    if (target->chip->generation >= ISA_GFX11)
        return (struct isa_wait_counts){bits >> 10, bits >> 4 & max_lgkmcnt, bits & ISA_MAX_EXPCNT};
    return (struct isa_wait_counts){(bits & 0xf) | bits >> 14 << 4, bits >> 8 & max_lgkmcnt,
                                    bits >> 4 & ISA_MAX_EXPCNT};
}
