/* The export, interpolation and parameter load formats. */
#include "decode.h"
#include "stage.h"

static bool is_export_target(enum generation generation, unsigned target)
{
    static const uint64_t colors_and_depth = 0x1ff, null = 1 << EXPORT_NULL;
    static const uint64_t parameters = 0xffffffffull << EXPORT_PARAMETER;
    const uint64_t rdna = 0x1f << EXPORT_POSITION | 1 << EXPORT_PRIMITIVE;
    const uint64_t gcn = null | 0xf << EXPORT_POSITION | parameters;
    const uint64_t dual_source = 3 << EXPORT_DUAL_SOURCE;
    const uint64_t targets[] = {[GFX8] = gcn,
                                [GFX9] = gcn,
                                [GFX10] = null | rdna | parameters,
                                [GFX11] = rdna | dual_source,
                                [GFX12] = rdna | dual_source};
    return (colors_and_depth | targets[generation]) >> target & 1;
}

void decode_export(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    take_second_dword(decoder);
    uint64_t word = decoder->word;
    set_opcode(decoder, EXP, 0);
    struct export_fields fields = {.enabled = (uint8_t)field(word, 0, 4),
                                   .target = (uint8_t)field(word, 4, 6),
                                   .compressed = field(word, 10, 1),
                                   .done = field(word, 11, 1),
                                   .valid_mask = field(word, 12, 1)};
    if (!is_export_target(decoder->generation, fields.target))
        report(decoder->machine, "illegal-operand", "there is no export target %u", fields.target);
    if (decoder->generation >= GFX11 && (fields.compressed || fields.valid_mask))
        report(decoder->machine, "illegal-operand", "this processor has neither compr nor vm");
    if (field(word, 13, 1))
        report(decoder->machine, "unsupported", "row exports are not simulated");
    unsigned bits = fields.compressed ? 2 : 1;
    for (unsigned i = 0; i < 4 / bits; i++)
        if (field(fields.enabled, bits * i, bits))
            instruction->source[i] = fixed_register(VGPR0 + field(word, 32 + 8 * i, 8), 1);
    instruction->export = fields;
}

static void take_half(struct operand *operand, bool high)
{
    if (operand->type == F16) {
        operand->bits = 16;
        operand->shift = high ? 16 : 0;
        operand->preserve = true;
    }
}

/* The operation is a multiply-add, and its variant says which sources are parameter terms. */
static const struct operation *begin_interpolation(struct decoder *decoder, unsigned result)
{
    struct instruction *instruction = decoder->instruction;
    const struct operation *operation = instruction->operation;
    instruction->classes |= VALU;
    instruction->result = decode_result(decoder, VGPR0 + result, operation->types[0]);
    for (unsigned i = 0; i < 3; i++) {
        instruction->interpolation.terms[i] = (uint8_t)field(operation->variant, 2 * i, 2);
        instruction->source[i] = (struct operand){.type = operation->types[1 + i]};
    }
    return operation;
}

static void set_vgpr_source(struct decoder *decoder, unsigned index, unsigned code)
{
    struct instruction *instruction = decoder->instruction;
    if (code < VGPR0)
        report(decoder->machine, "illegal-operand", "source %u must be a VGPR", index);
    instruction->source[index] =
        decode_source(decoder, code, instruction->operation->types[1 + index]);
}

/* `code` is the barycentric's VGPR, or the term that v_interp_mov_f32 reads. */
static void set_lds_sources(struct decoder *decoder, unsigned component, unsigned code)
{
    static const uint8_t moved_terms[] = {P10, P20, P0};
    struct instruction *instruction = decoder->instruction;
    instruction->classes |= READS_M0_EARLY;
    instruction->interpolation.component = (uint8_t)component;
    instruction->source[IMPLICIT] = fixed_register(M0, 1);
    if (instruction->operation->types[2] != NONE)
        set_vgpr_source(decoder, 1, code);
    else if (code % VGPR0 < COUNT(moved_terms))
        instruction->interpolation.terms[0] = moved_terms[code % VGPR0];
    else
        report(decoder->machine, "illegal-operand", "there is no parameter %u", code % VGPR0);
    if (instruction->operation->types[3] == F32 && instruction->result.type == F32 &&
        !instruction->interpolation.terms[2])
        instruction->source[2] = instruction->result;
}

void decode_vintrp(struct decoder *decoder)
{
    set_opcode(decoder, VINTRP, field(decoder->word, 16, 2));
    begin_interpolation(decoder, field(decoder->word, 18, 8));
    set_lds_sources(decoder, field(decoder->word, 8, 8), VGPR0 + field(decoder->word, 0, 8));
}

void decode_long_vintrp(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    uint64_t word = decoder->word;
    const struct operation *operation = begin_interpolation(decoder, field(word, 0, 8));
    set_lds_sources(decoder, 4 * field(word, 32, 6) + field(word, 38, 2), field(word, 41, 9));
    if (operation->types[1] == F16 && !instruction->interpolation.terms[2])
        set_vgpr_source(decoder, 2, field(word, 50, 9));
    for (unsigned i = 0; i < 3; i++) {
        take_half(&instruction->source[i], field(word, 40, 1));
        instruction->source[i].absolute = field(word, 8 + i, 1);
        instruction->source[i].negate = field(word, 61 + i, 1);
    }
    take_half(&instruction->result, field(word, 14, 1));
    instruction->result.preserve &= decoder->generation > GFX8;
    instruction->clamp = field(word, 15, 1);
    instruction->omod = (uint8_t)field(word, 59, 2);
}

void decode_vinterp(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    take_second_dword(decoder);
    uint64_t word = decoder->word;
    set_opcode(decoder, VINTERP, field(word, 16, 7));
    begin_interpolation(decoder, field(word, 0, 8));
    for (unsigned i = 0; i < 3; i++) {
        set_vgpr_source(decoder, i, field(word, 32 + 9 * i, 9));
        take_half(&instruction->source[i], field(word, 11 + i, 1));
        instruction->source[i].negate = field(word, 61 + i, 1);
    }
    take_half(&instruction->result, field(word, 14, 1));
    instruction->clamp = field(word, 15, 1);
    instruction->classes |= WAITS_FOR_EXPORTS;
    instruction->interpolation.wait = (uint8_t)field(word, 8, 3);
}

void decode_ldsdir(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    set_opcode(decoder, LDSDIR, field(decoder->word, 20, 2));
    instruction->result = fixed_register(VGPR0 + field(decoder->word, 0, 8), 1);
    instruction->source[IMPLICIT] = fixed_register(M0, 1);
    instruction->interpolation.component = (uint8_t)field(decoder->word, 8, 8);
    instruction->interpolation.wait = (uint8_t)field(decoder->word, 16, 4);
    instruction->interpolation.waits_for_sources =
        decoder->generation >= GFX12 && !field(decoder->word, 23, 1);
}
