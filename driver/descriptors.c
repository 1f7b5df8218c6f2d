/* Buffer and sampler descriptors. docs/descriptors.md has their fields. */
#include <math.h>

#include "driver/descriptor_formats.h"
#include "driver/spv2gcn.h"
#include "ir/formats.h"
#include "support/context.h"

enum {
    STRIDE_SHIFT = 16,
    MAX_STRIDE = 0x3fff,
    ROBUST_MARGIN_BYTES = 4096,
    BUFFER_MARGIN_BYTES = 1 << 16, /* code relies on offsets near those in range not to wrap */
    FORMAT_SHIFT = 12,
    GCN_DATA_FORMAT_SHIFT = 15,
    RANGE_CHECK_SHIFT = 28,
    LOD_STEPS = 256,
    MAX_LOD_BIAS = 16,
    MAX_ANISOTROPY_BITS = 4,
};

enum range_check { CHECK_INDEX_AND_OFFSET, CHECK_INDEX, CHECK_BYTES = 3 };

static const struct generation {
    bool counts_bytes;     /* even where there is a stride */
    uint32_t buffer_bits;  /* always set in dword 3 */
    uint32_t sampler_bits; /* always set in dword 0 */
    uint8_t lod_bits, max_lod;
} generations[ISA_GENERATION_COUNT] = {
    [ISA_GFX8] = {.counts_bytes = true, .sampler_bits = 1U << 31, .lod_bits = 12, .max_lod = 15},
    [ISA_GFX9] = {.sampler_bits = 1U << 31, .lod_bits = 12, .max_lod = 15},
    [ISA_GFX10_3] = {.buffer_bits = 1U << 24, .lod_bits = 12, .max_lod = 15},
    [ISA_GFX11] = {.lod_bits = 12, .max_lod = 15},
    [ISA_GFX12] = {.lod_bits = 13, .max_lod = 17},
};

struct buffer {
    uint64_t address, records;
    uint32_t stride_bytes;
    struct descriptor_format format;
    enum range_check range_check;
};

static const char *fill_buffer(const struct isa_target *target, struct buffer buffer, uint32_t *out)
{
    if (buffer.records > UINT32_MAX)
        return "the buffer is too large for a descriptor";
    out[0] = (uint32_t)buffer.address;
    out[1] = (uint32_t)((buffer.address & DESCRIPTOR_ADDRESS_MASK) >> 32) | buffer.stride_bytes
                                                                                << STRIDE_SHIFT;
    out[2] = (uint32_t)buffer.records;
    out[3] = generations[target->chip->generation].buffer_bits;
    for (unsigned i = 0; i < ARRAY_LENGTH(buffer.format.selects); i++)
        out[3] |= (uint32_t)buffer.format.selects[i] << SELECT_BITS * i;
    if (isa_traits(target)->selects_range_check)
        out[3] |= buffer.format.code << FORMAT_SHIFT | (uint32_t)buffer.range_check
                                                           << RANGE_CHECK_SHIFT;
    else
        out[3] |= buffer.format.number_format << FORMAT_SHIFT | buffer.format.code
                                                                    << GCN_DATA_FORMAT_SHIFT;
    return NULL;
}

/* Untyped accesses ignore the format, unless it is invalid. */
static struct descriptor_format untyped(const struct isa_target *target, uint32_t vulkan_format)
{
    struct descriptor_format format = driver_descriptor_format(target, vulkan_format);
    for (unsigned i = 0; i < ARRAY_LENGTH(format.selects); i++)
        format.selects[i] = (uint8_t)(SELECT_FIRST_CHANNEL + i);
    return format;
}

const char *spv2gcn_buffer_descriptor(const char *target_name, uint64_t address,
                                      uint32_t size_bytes, uint32_t out[4])
{
    struct isa_target target;
    const char *problem = isa_parse_target(target_name, &target);
    if (problem)
        return problem;
    if (address % 4)
        return "a buffer's address must be a multiple of 4";
    if (size_bytes > UINT32_MAX - BUFFER_MARGIN_BYTES + 1)
        return "the buffer is too large for a descriptor";
    uint64_t whole_dwords = ((uint64_t)size_bytes + 3) / 4 * 4;
    return fill_buffer(&target,
                       (struct buffer){address, whole_dwords, 0,
                                       untyped(&target, IR_FORMAT_R32_SFLOAT), CHECK_BYTES},
                       out);
}

const char *spv2gcn_texel_buffer_descriptor(const char *target_name, uint64_t address,
                                            uint32_t size_bytes, uint32_t vulkan_format,
                                            uint32_t out[4])
{
    struct isa_target target;
    const char *problem = isa_parse_target(target_name, &target);
    if (problem)
        return problem;
    struct descriptor_format format = driver_descriptor_format(&target, vulkan_format);
    if (!format.suits_buffers)
        return "there is no texel buffer descriptor for this format";
    uint32_t records = size_bytes / format.texel_bytes;
    if (generations[target.chip->generation].counts_bytes)
        records *= format.texel_bytes;
    return fill_buffer(
        &target,
        (struct buffer){address, records, format.texel_bytes, format, CHECK_INDEX_AND_OFFSET}, out);
}

const char *spv2gcn_vertex_buffer_descriptor(const char *target_name, uint64_t address,
                                             uint32_t size_bytes, uint32_t stride_bytes,
                                             uint32_t flags, uint32_t out[4])
{
    struct isa_target target;
    const char *problem = isa_parse_target(target_name, &target);
    if (problem)
        return problem;
    if (stride_bytes > MAX_STRIDE)
        return "the stride is beyond 16383 bytes";
    bool is_robust = flags & SPV2GCN_ROBUST;
    if (is_robust && size_bytes > UINT32_MAX - ROBUST_MARGIN_BYTES + 1)
        return "the buffer is too large for robust fetches";
    struct buffer buffer = {address, size_bytes, stride_bytes, untyped(&target, IR_FORMAT_R32_UINT),
                            stride_bytes ? CHECK_INDEX : CHECK_BYTES};
    if (stride_bytes && !is_robust && !generations[target.chip->generation].counts_bytes)
        buffer.records = (buffer.records + stride_bytes - 1) / stride_bytes;
    return fill_buffer(&target, buffer, out);
}

static uint32_t fixed_point(float value, float least, float greatest)
{
    return (uint32_t)(int32_t)(fminf(fmaxf(value, least), greatest) * LOD_STEPS);
}

static uint32_t anisotropy_bits(float max_anisotropy)
{
    uint32_t bits = 0;
    while (bits < MAX_ANISOTROPY_BITS && max_anisotropy >= (float)(2U << bits))
        bits++;
    return bits;
}

/* By VkSamplerAddressMode. */
static const uint8_t address_modes[] = {0, 1, 2, 6, 3};

static const char *check_sampler(const struct spv2gcn_sampler *sampler)
{
    enum { LINEAR = 1, COMPARE_ALWAYS = 7, REDUCE_MAX = 2, INT_OPAQUE_WHITE = 5 };
    if (sampler->mag_filter > LINEAR || sampler->min_filter > LINEAR ||
        sampler->mipmap_mode > LINEAR)
        return "a filter is neither nearest nor linear";
    for (size_t axis = 0; axis < ARRAY_LENGTH(sampler->address_modes); axis++)
        if (sampler->address_modes[axis] >= ARRAY_LENGTH(address_modes))
            return "an address mode is not a VkSamplerAddressMode";
    if (sampler->compare_op > COMPARE_ALWAYS)
        return "the comparison is not a VkCompareOp";
    if (sampler->reduction_mode > REDUCE_MAX)
        return "the reduction is not a VkSamplerReductionMode";
    return sampler->border_color > INT_OPAQUE_WHITE ? "a border is black or white" : NULL;
}

const char *spv2gcn_sampler_descriptor(const char *target_name,
                                       const struct spv2gcn_sampler *sampler, uint32_t out[4])
{
    struct isa_target target;
    const char *problem = isa_parse_target(target_name, &target);
    if (!problem)
        problem = check_sampler(sampler);
    if (problem)
        return problem;
    const struct generation *generation = &generations[target.chip->generation];
    uint32_t anisotropy = anisotropy_bits(sampler->max_anisotropy);
    uint32_t anisotropic = anisotropy ? 2 : 0;
    out[0] = anisotropy << 9 | sampler->compare_op << 12 |
             (sampler->unnormalized_coordinates ? 1U << 15 : 0) | sampler->reduction_mode << 29 |
             generation->sampler_bits;
    for (unsigned axis = 0; axis < ARRAY_LENGTH(sampler->address_modes); axis++)
        out[0] |= (uint32_t)address_modes[sampler->address_modes[axis]] << 3 * axis;
    out[1] = fixed_point(sampler->min_lod, 0, generation->max_lod) |
             fixed_point(sampler->max_lod, 0, generation->max_lod) << generation->lod_bits;
    out[2] = (fixed_point(sampler->lod_bias, -MAX_LOD_BIAS, MAX_LOD_BIAS) & 0x3fff) |
             (sampler->mag_filter + anisotropic) << 20 | (sampler->min_filter + anisotropic) << 22 |
             (sampler->mipmap_mode + 1) << 26;
    /* Vulkan has each colour twice, for floats and for integers. */
    out[3] = sampler->border_color / 2 << 30;
    return NULL;
}
