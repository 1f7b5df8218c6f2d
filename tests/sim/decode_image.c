/* The image formats. */
#include "decode.h"
#include "image.h"

#include <stdio.h>

enum { NOWHERE = 64, LONG_NSA_BYTES = 16 };

static const struct layout {
    uint8_t nsa, nsa_bits, dimension, sampler;
    uint8_t unorm, glc, dlc, r128, a16, d16, tfe;
} layouts[] = {
    [GFX8] = {0, 0, 0, 53, 12, 13, NOWHERE, 15, NOWHERE, 63, 16},
    [GFX9] = {0, 0, 0, 53, 12, 13, NOWHERE, NOWHERE, 15, 63, 16},
    [GFX10] = {1, 2, 3, 53, 12, 13, 7, 15, 62, 63, 16},
    [GFX11] = {0, 1, 2, 58, 7, 14, 13, 15, 16, 17, 53},
};

static bool flag(const struct decoder *decoder, unsigned position)
{
    return position != NOWHERE && field(decoder->word, position, 1);
}

struct cursor {
    struct image_fields *image;
    unsigned halves; /* taken so far */
};

/* The address dwords after the last listed one follow it. */
static unsigned address_register(const struct image_fields *image, unsigned dword)
{
    unsigned last = image->listed_count - 1u;
    return VGPR0 + (dword < last ? image->listed[dword] : image->listed[last] + dword - last);
}

/* A group of parts begins a new dword. */
static void take_parts(struct cursor *cursor, unsigned first, unsigned count, bool half)
{
    for (unsigned part = first; part < first + count; part++) {
        cursor->image->parts[part] = (struct address_part){
            .reg = (uint16_t)address_register(cursor->image, cursor->halves / 2),
            .shift = (uint8_t)(cursor->halves % 2 * 16),
            .bits = half ? 16 : 32};
        cursor->halves += half ? 1 : 2;
    }
    cursor->halves += cursor->halves % 2;
}

/* Returns the address's dwords. */
static unsigned lay_out_address(struct instruction *instruction, enum generation generation)
{
    struct image_fields *image = &instruction->image;
    struct cursor cursor = {image, 0};
    unsigned traits = instruction->operation->traits, axes = axes_of(image->dimension);
    unsigned gradients = traits & WITH_GRADIENTS ? axes : 0;
    bool half_gradients = traits & HALF_GRADIENTS || (generation <= GFX9 && image->a16);
    bool layered =
        has_layers(image->dimension) && (!(traits & QUERIES_LOD) || image->dimension == CUBE);
    unsigned coordinates =
        traits & QUERIES_SIZE ? 0 : axes + layered + has_samples(image->dimension);
    bool has_level = traits & (WITH_LEVEL | WITH_CLAMP);
    memset(image->parts, 0, sizeof image->parts);
    take_parts(&cursor, PART_OFFSETS, (traits & WITH_OFFSETS) != 0, false);
    take_parts(&cursor, PART_BIAS, (traits & WITH_BIAS) != 0, image->a16);
    take_parts(&cursor, PART_REFERENCE, (traits & COMPARES) != 0, false);
    take_parts(&cursor, PART_GRADIENTS, gradients, half_gradients);
    take_parts(&cursor, PART_GRADIENTS + 3, gradients, half_gradients);
    take_parts(&cursor, PART_COORDINATES, coordinates + has_level, image->a16);
    struct address_part level = image->parts[PART_COORDINATES + coordinates];
    image->parts[PART_COORDINATES + coordinates] = (struct address_part){0};
    image->parts[PART_LEVEL] = level;
    return cursor.halves / 2;
}

static void decode_address(struct decoder *decoder, const struct layout *layout)
{
    struct instruction *instruction = decoder->instruction;
    struct image_fields *image = &instruction->image;
    image->listed[image->listed_count++] = (uint8_t)field(decoder->word, 32, 8);
    for (unsigned left = field(decoder->word, layout->nsa, layout->nsa_bits); left; left--) {
        uint32_t dword = take_dword(decoder);
        for (unsigned i = 0; i < 4; i++)
            image->listed[image->listed_count++] = (uint8_t)field(dword, 8 * i, 8);
    }
    unsigned dwords = lay_out_address(instruction, decoder->generation);
    if (decoder->generation == GFX10 && image->listed_count > 1 && dwords > image->listed_count)
        report(decoder->machine, "illegal-operand", "it lists %u of its %u address registers",
               image->listed_count, dwords);
    instruction->classes |= instruction->bytes >= LONG_NSA_BYTES ? LONG_NSA : 0;
}

/* dmask covers the operands, and so gives their width. */
static void decode_atomic_data(struct decoder *decoder, unsigned reg)
{
    struct instruction *instruction = decoder->instruction;
    struct opcode *opcode = instruction->opcode;
    unsigned operands = opcode->operation.traits & TWO_OPERANDS ? 2 : 1;
    if (instruction->dmask == low_bits(2 * operands)) {
        char name[SIM_MAX_NAME + 3];
        (void)snprintf(name, sizeof name, "%s_x2", opcode->name + strlen("image_"));
        if (find_image_operation(name, &opcode->wide))
            instruction->operation = &opcode->wide;
    }
    unsigned dwords = instruction->operation->variant / 4;
    if (instruction->dmask != low_bits(dwords * operands) || instruction->d16)
        report(decoder->machine, "illegal-operand", "an atomic does not take this dmask, or d16");
    instruction->source[DATA] = fixed_register(reg, dwords * operands);
    if (atomic_returns(decoder))
        instruction->result = fixed_register(reg, dwords);
}

static void decode_data(struct decoder *decoder, unsigned position, bool has_status)
{
    struct instruction *instruction = decoder->instruction;
    unsigned reg = VGPR0 + field(decoder->word, position, 8);
    unsigned count = (unsigned)__builtin_popcount(instruction->dmask);
    bool four_texels = instruction->operation->traits & FOUR_TEXELS;
    if (count == 0 || (four_texels && count != 1))
        report(decoder->machine, "illegal-operand", "it does not take dmask %#x",
               instruction->dmask);
    unsigned dwords = ((four_texels ? 4 : count) + instruction->d16) >> instruction->d16;
    if (instruction->classes & STORES && (!instruction->image.unorm || has_status))
        report(decoder->machine, "illegal-operand", "a write needs unorm, and takes no tfe or lwe");
    if (is_atomic(instruction))
        decode_atomic_data(decoder, reg);
    else if (instruction->classes & STORES)
        instruction->source[DATA] = fixed_register(reg, dwords);
    else
        instruction->result = fixed_register(reg, dwords + has_status);
}

static unsigned opcode_number(const struct decoder *decoder)
{
    if (decoder->generation >= GFX11)
        return field(decoder->word, 18, 8);
    return field(decoder->word, 18, 7) | (decoder->generation == GFX10 && flag(decoder, 0)) << 7;
}

static void decode_descriptors(struct decoder *decoder, unsigned image, unsigned sampler, bool r128)
{
    struct instruction *instruction = decoder->instruction;
    if (r128)
        report(decoder->machine, "unsupported", "128-bit image descriptors are not simulated");
    instruction->classes |= VMEM | IMAGE;
    instruction->source[BASE] = decode_registers(decoder, image, 8);
    if (instruction->operation->execute == execute_sample)
        instruction->source[SAMPLER] = decode_registers(decoder, sampler, 4);
    if (!is_sgpr(&instruction->source[BASE]) || instruction->source[SAMPLER].kind == CONSTANT)
        report(decoder->machine, "illegal-operand", "its descriptor is the null register");
}

void decode_mimg(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    const struct layout *layout = &layouts[decoder->generation];
    take_second_dword(decoder);
    uint64_t word = decoder->word;
    bool gcn = decoder->generation <= GFX9;
    set_opcode(decoder, MIMG, opcode_number(decoder));
    decode_descriptors(decoder, 4 * field(word, 48, 5), 4 * field(word, layout->sampler, 5),
                       flag(decoder, layout->r128));
    instruction->dmask = (uint8_t)field(word, 8, 4);
    instruction->d16 = flag(decoder, layout->d16);
    instruction->glc = flag(decoder, layout->glc);
    instruction->dlc = flag(decoder, layout->dlc);
    instruction->image = (struct image_fields){
        .dimension = (uint8_t)(gcn ? LINE : field(word, layout->dimension, 3)),
        .arrayed = gcn && flag(decoder, 14),
        .unorm = flag(decoder, layout->unorm),
        .a16 = flag(decoder, layout->a16)};
    decode_address(decoder, layout);
    decode_data(decoder, 40, flag(decoder, layout->tfe) || flag(decoder, layout->tfe + 1u));
}

/* gfx12's two formats. The one without a sampler lists a fifth address register in its place. */
static void decode_gfx12_image(struct decoder *decoder, bool samples)
{
    struct instruction *instruction = decoder->instruction;
    struct image_fields *image = &instruction->image;
    take_second_dword(decoder);
    uint64_t word = decoder->word, listed = take_dword(decoder) | word >> 56 << 32;
    if (((set_opcode(decoder, MIMG, field(word, 14, 8))->classes & SAMPLES) != 0) != samples)
        report(decoder->machine, "unknown-instruction", "it belongs in the other image format");
    decode_descriptors(decoder, field(word, 41, 7), field(word, 55, 7), flag(decoder, 4));
    set_scope(decoder, VECTOR_SCOPE_POSITION);
    instruction->dmask = (uint8_t)field(word, 22, 4);
    instruction->d16 = flag(decoder, 5);
    *image = (struct image_fields){.dimension = (uint8_t)field(word, 0, 3),
                                   .unorm = !samples || flag(decoder, 13),
                                   .a16 = flag(decoder, 6),
                                   .listed_count = samples ? 4 : 5};
    for (unsigned i = 0; i < image->listed_count; i++)
        image->listed[i] = (uint8_t)field(listed, 8 * i, 8);
    lay_out_address(instruction, decoder->generation);
    decode_data(decoder, 32, samples ? flag(decoder, 3) || flag(decoder, 40) : flag(decoder, 55));
}

void decode_vimage(struct decoder *decoder)
{
    decode_gfx12_image(decoder, false);
}

void decode_vsample(struct decoder *decoder)
{
    decode_gfx12_image(decoder, true);
}

void fit_address_to_image(struct wave *wave, struct instruction *instruction)
{
    /* By the descriptor's type, without and with `da`. */
    static const uint8_t dimensions[][2] = {{LINE, LINES},
                                            {PLANE, PLANES},
                                            {VOLUME, VOLUME},
                                            {CUBE, CUBE},
                                            {LINE, LINES},
                                            {PLANE, PLANES},
                                            {MULTISAMPLED, MULTISAMPLED_PLANES},
                                            {MULTISAMPLED, MULTISAMPLED_PLANES}};
    unsigned type = field(wave->sgprs[instruction->source[BASE].reg + 3], 28, 3);
    unsigned dimension = dimensions[type][instruction->image.arrayed];
    if (dimension == instruction->image.dimension)
        return;
    instruction->image.dimension = (uint8_t)dimension;
    lay_out_address(instruction, wave->generation);
    collect_registers(instruction);
    check_register_counts(wave->machine, instruction);
}
