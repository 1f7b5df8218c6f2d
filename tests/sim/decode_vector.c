/* The vector ALU formats, with their SDWA and DPP extensions. */
#include "decode.h"

enum { DPP8_CODE = 233, DPP8_FETCH_INACTIVE_CODE = 234, SDWA_CODE = 249, DPP16_CODE = 250 };
enum { SELECT_WORD0 = 4, SELECT_DWORD = 6, UNUSED_SIGN_EXTEND = 1, UNUSED_PRESERVE = 2 };

static _Noreturn void reject(const struct decoder *decoder, const char *what)
{
    report(decoder->machine, "illegal-operand", "it does not take %s", what);
}

static bool is_half(enum type type)
{
    return type != NONE && type_bits(type) == 16;
}

static void select_half(struct operand *operand, bool high)
{
    operand->shift = high ? 16 : 0;
    operand->bits = 16;
}

static const struct operation *set_vector_opcode(struct decoder *decoder, enum format format,
                                                 unsigned number)
{
    decoder->instruction->classes |= VALU;
    return set_opcode(decoder, format, number);
}

/* gfx803 always clears the upper half. So does gfx9, except in instructions that it added and in
 * the multiply-adds. */
static bool clears_upper_half(const struct decoder *decoder)
{
    const struct opcode *opcode = decoder->instruction->opcode;
    unsigned traits = opcode->operation.traits;
    if (decoder->generation == GFX8)
        return true;
    if (decoder->generation > GFX9 || traits & (ACCUMULATES | LITERAL_FACTOR | LITERAL_ADDEND))
        return false;
    return opcode->format == VOP1 || opcode->format == VOP2 || traits & ZEROES_HIGH;
}

static void set_result(struct decoder *decoder, unsigned code, bool high)
{
    struct instruction *instruction = decoder->instruction;
    const struct operation *operation = instruction->operation;
    unsigned base = operation->traits & SCALAR_RESULT ? 0 : VGPR0;
    instruction->result = decode_result(decoder, base + code, operation->types[0]);
    if (is_half(operation->types[0]) && !(operation->traits & PACKED)) {
        select_half(&instruction->result, high || operation->traits & HIGH_RESULT);
        instruction->result.preserve = !clears_upper_half(decoder);
    }
}

static void set_source(struct decoder *decoder, unsigned index, unsigned code, bool high)
{
    struct operand *source = &decoder->instruction->source[index];
    *source = decode_source(decoder, code, decoder->instruction->operation->types[1 + index]);
    if (is_half(source->type))
        select_half(source, high);
}

/* In gfx11's 32-bit formats, bit 7 of a 16-bit operand's VGPR number chooses the half. */
static bool names_half(const struct decoder *decoder, enum type type, unsigned code)
{
    return decoder->generation >= GFX11 && is_half(type) && code >= VGPR0 + 128 &&
           !(decoder->instruction->operation->traits & (PACKED | DOT2));
}

static void set_short_source(struct decoder *decoder, unsigned index, unsigned code)
{
    bool high = names_half(decoder, decoder->instruction->operation->types[1 + index], code);
    set_source(decoder, index, high ? code - 128 : code, high);
}

static void set_short_result(struct decoder *decoder, unsigned code)
{
    bool high = names_half(decoder, decoder->instruction->operation->types[0], VGPR0 + code);
    set_result(decoder, high ? code - 128 : code, high);
}

/* RDNA's v_cmpx writes EXEC alone. */
static void set_mask_result(struct decoder *decoder, unsigned code)
{
    struct instruction *instruction = decoder->instruction;
    bool exec_alone = instruction->classes & CMPX && decoder->generation > GFX9;
    if (instruction->operation->traits & WRITES_MASK && !exec_alone)
        instruction->mask_result = decode_result(decoder, code, MASK);
}

static void add_implicit_sources(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    const struct operation *operation = instruction->operation;
    if (operation->traits & ACCUMULATES) {
        instruction->source[2] = instruction->result;
        if (operation->traits & PACKED)
            select_half(&instruction->source[2], false);
    }
    if (operation->traits & SWAPS)
        instruction->source[IMPLICIT] = instruction->result;
    if (instruction->classes & DIV_FMAS)
        instruction->source[IMPLICIT] = decode_result(decoder, VCC, MASK);
    if (instruction->classes & (INDEXES_SOURCE | INDEXES_RESULT))
        instruction->source[IMPLICIT] = fixed_register(M0, 1);
}

static void set_short_operands(struct decoder *decoder, unsigned result, unsigned source0,
                               unsigned source1)
{
    struct instruction *instruction = decoder->instruction;
    const struct operation *operation = instruction->operation;
    set_short_result(decoder, result);
    set_mask_result(decoder, VCC);
    set_short_source(decoder, 0, source0);
    set_short_source(decoder, 1, operation->traits & LITERAL_FACTOR ? LITERAL_CODE : source1);
    if (operation->traits & LITERAL_FACTOR)
        set_short_source(decoder, 2, source1);
    else if (operation->traits & LITERAL_ADDEND)
        set_short_source(decoder, 2, LITERAL_CODE);
    else if (operation->types[3] == MASK)
        set_short_source(decoder, 2, VCC);
    add_implicit_sources(decoder);
}

/* Packed operations outside VOP3P have no way to choose their halves. */
static void set_default_halves(struct instruction *instruction)
{
    for (unsigned i = 0; i < 3 && instruction->operation->traits & (PACKED | DOT2); i++) {
        instruction->high[i] = instruction->source[i];
        select_half(&instruction->high[i], true);
    }
}

static bool is_dpp(const struct decoder *decoder, unsigned code)
{
    return code == DPP16_CODE ||
           (decoder->generation > GFX9 && (code == DPP8_CODE || code == DPP8_FETCH_INACTIVE_CODE));
}

/* Returns the extension, whose low byte is the first source's VGPR. */
static uint32_t take_dpp(struct decoder *decoder, unsigned code)
{
    uint32_t word = take_dword(decoder);
    decoder->instruction->classes |= DPP;
    if (code == DPP16_CODE)
        decoder->instruction->dpp = (struct dpp){
            .control = field(word, 8, 9),
            .fetch_inactive = decoder->generation > GFX9 && field(word, 18, 1),
            .bound_control = field(word, 19, 1),
            .bank_mask = (uint8_t)field(word, 24, 4),
            .row_mask = (uint8_t)field(word, 28, 4),
        };
    else
        decoder->instruction->dpp = (struct dpp){
            .eight = true,
            .control = field(word, 8, 24),
            .fetch_inactive = code == DPP8_FETCH_INACTIVE_CODE,
            .bound_control = true,
            .bank_mask = 0xf,
            .row_mask = 0xf,
        };
    return word;
}

static void decode_short_dpp(struct decoder *decoder, unsigned result, unsigned code,
                             unsigned source1)
{
    struct instruction *instruction = decoder->instruction;
    uint32_t word = take_dpp(decoder, code);
    set_short_operands(decoder, result, VGPR0 + field(word, 0, 8), source1);
    for (unsigned i = 0; i < 2 && code == DPP16_CODE; i++) {
        instruction->source[i].negate = field(word, 20 + 2 * i, 1);
        instruction->source[i].absolute = field(word, 21 + 2 * i, 1);
    }
}

static void select_part(const struct decoder *decoder, struct operand *operand, unsigned select)
{
    if (select > SELECT_DWORD)
        reject(decoder, "this SDWA selector");
    operand->bits = select == SELECT_DWORD ? 0 : select >= SELECT_WORD0 ? 16 : 8;
    operand->shift = (uint8_t)(operand->bits * (select % SELECT_WORD0));
}

/* gfx803's v_mac is the one accumulating instruction with SDWA, and it writes a whole dword. */
static void check_sdwa(const struct decoder *decoder, uint32_t word)
{
    const struct instruction *instruction = decoder->instruction;
    unsigned traits = instruction->operation->traits;
    bool compares = instruction->opcode->format == VOPC;
    bool may_accumulate = decoder->generation == GFX8 && field(word, 8, 3) == SELECT_DWORD;
    if (decoder->has_literal || instruction->source[0].dwords > 1 || instruction->result.dwords > 1)
        reject(decoder, "SDWA with a literal or a 64-bit operand");
    if (traits & (SCALAR_RESULT | SWAPS | PACKED) || (traits & ACCUMULATES && !may_accumulate))
        reject(decoder, "SDWA");
    if (!compares && field(word, 11, 2) > UNUSED_PRESERVE)
        reject(decoder, "this dst_unused");
    for (unsigned i = 0; i < 2; i++)
        if (field(word, 19 + 8 * i, 1) && is_float(instruction->source[i].type))
            reject(decoder, "sext on a float");
}

static void decode_sdwa(struct decoder *decoder, unsigned result, unsigned source1)
{
    struct instruction *instruction = decoder->instruction;
    uint32_t word = take_dword(decoder);
    if (decoder->generation == GFX8 &&
        (field(word, 14, 2) || field(word, 23, 1) || field(word, 31, 1)))
        reject(decoder, "SDWA with omod, a scalar source or a named scalar result");
    set_short_operands(decoder, result, field(word, 0, 8) + (field(word, 23, 1) ? 0 : VGPR0),
                       field(word, 31, 1) ? source1 - VGPR0 : source1);
    check_sdwa(decoder, word);
    for (unsigned i = 0; i < 2 && instruction->source[i].kind != ABSENT; i++) {
        select_part(decoder, &instruction->source[i], field(word, 16 + 8 * i, 3));
        instruction->source[i].sign_extend = field(word, 19 + 8 * i, 1);
        instruction->source[i].negate = field(word, 20 + 8 * i, 1);
        instruction->source[i].absolute = field(word, 21 + 8 * i, 1);
    }
    if (instruction->opcode->format == VOPC) {
        set_mask_result(decoder, field(word, 15, 1) ? field(word, 8, 7) : VCC);
        instruction->clamp = decoder->generation == GFX8 && field(word, 13, 1);
        return;
    }
    select_part(decoder, &instruction->result, field(word, 8, 3));
    instruction->result.sign_extend = field(word, 11, 2) == UNUSED_SIGN_EXTEND;
    instruction->result.preserve = field(word, 11, 2) == UNUSED_PRESERVE;
    instruction->clamp = field(word, 13, 1);
    instruction->omod = (uint8_t)field(word, 14, 2);
}

static void decode_short(struct decoder *decoder, enum format format, unsigned number)
{
    unsigned source0 = field(decoder->word, 0, 9), source1 = VGPR0 + field(decoder->word, 9, 8);
    unsigned result = field(decoder->word, 17, 8);
    set_vector_opcode(decoder, format, number);
    if (is_dpp(decoder, source0))
        decode_short_dpp(decoder, result, source0, source1);
    else if (source0 == SDWA_CODE && decoder->generation < GFX11)
        decode_sdwa(decoder, result, source1);
    else
        set_short_operands(decoder, result, source0, source1);
    set_default_halves(decoder->instruction);
}

void decode_vop1(struct decoder *decoder)
{
    decode_short(decoder, VOP1, field(decoder->word, 9, 8));
}

void decode_vop2(struct decoder *decoder)
{
    decode_short(decoder, VOP2, field(decoder->word, 25, 6));
}

void decode_vopc(struct decoder *decoder)
{
    decode_short(decoder, VOPC, field(decoder->word, 17, 8));
}

/* VOP3 numbers the 32-bit formats' opcodes too: VOPC from 0, VOP2 from 0x100, then VOP1 and VINTRP.
 */
static const struct operation *set_vop3_opcode(struct decoder *decoder, unsigned number)
{
    unsigned vop1 = decoder->generation <= GFX9 ? 0x140 : 0x180;
    unsigned vintrp = decoder->generation <= GFX9 ? 0x270 : 0x200;
    if (decoder->generation < GFX11 && number >= vintrp && number < vintrp + 3)
        return set_vector_opcode(decoder, VINTRP, number - vintrp);
    if (number < 0x100)
        return set_vector_opcode(decoder, VOPC, number);
    if (number < 0x140)
        return set_vector_opcode(decoder, VOP2, number - 0x100);
    if (number >= vop1 && number < vop1 + 0x80)
        return set_vector_opcode(decoder, VOP1, number - vop1);
    return set_vector_opcode(decoder, VOP3, number);
}

static unsigned long_source_code(struct decoder *decoder, unsigned index)
{
    unsigned code = field(decoder->word, 32 + 9 * index, 9);
    if (index == 0 && decoder->generation >= GFX11 && is_dpp(decoder, code))
        return VGPR0 + field(take_dpp(decoder, code), 0, 8);
    if (code == LITERAL_CODE && decoder->generation <= GFX9)
        reject(decoder, "a literal in a 64-bit format");
    return code;
}

static void check_op_sel(const struct decoder *decoder, unsigned op_sel)
{
    const struct opcode *opcode = decoder->instruction->opcode;
    bool has_op_sel =
        decoder->generation >= GFX11 || (decoder->generation > GFX8 && opcode->format == VOP3 &&
                                         !(opcode->operation.traits & ZEROES_HIGH));
    for (unsigned i = 0; i < 4; i++)
        if (op_sel >> i & 1 && !(has_op_sel && is_half(opcode->operation.types[(i + 1) % 4])))
            reject(decoder, "this op_sel");
}

void decode_vop3(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    take_second_dword(decoder);
    uint64_t word = decoder->word;
    const struct operation *operation = set_vop3_opcode(decoder, field(word, 16, 10));
    if (operation->classes & INTERPOLATES) {
        decode_long_vintrp(decoder);
        return;
    }
    if (operation->traits & (LITERAL_FACTOR | LITERAL_ADDEND | SWAPS | PACKED))
        reject(decoder, "the VOP3 format");
    /* With two results, the second one takes the place of abs and op_sel. */
    bool two_results = operation->traits & WRITES_MASK && operation->types[0] != NONE;
    unsigned absolute = two_results ? 0 : field(word, 8, 3);
    unsigned op_sel = two_results ? 0 : field(word, 11, 4);
    if (instruction->classes & PERMLANE)
        instruction->dpp = (struct dpp){.fetch_inactive = op_sel & 1, .bound_control = op_sel & 2};
    else
        check_op_sel(decoder, op_sel);
    set_result(decoder, field(word, 0, 8), op_sel & 8);
    set_mask_result(decoder, two_results ? field(word, 8, 7) : field(word, 0, 8));
    for (unsigned i = 0; i < 3; i++) {
        set_source(decoder, i, long_source_code(decoder, i), op_sel >> i & 1);
        instruction->source[i].absolute = absolute >> i & 1;
        instruction->source[i].negate = field(word, 61 + i, 1);
    }
    instruction->clamp = field(word, 15, 1);
    instruction->omod = (uint8_t)field(word, 59, 2);
    add_implicit_sources(decoder);
    set_default_halves(instruction);
}

/* op_sel_hi says whether a source of v_fma_mix is a half, and neg_hi means abs. */
static void set_mix_source(struct decoder *decoder, unsigned index, bool half)
{
    struct operand *source = &decoder->instruction->source[index];
    *source = decode_source(decoder, long_source_code(decoder, index), half ? F16 : F32);
    if (half)
        select_half(source, field(decoder->word, 11 + index, 1));
    source->negate = field(decoder->word, 61 + index, 1);
    source->absolute = field(decoder->word, 8 + index, 1);
}

/* The manuals do not say what a dot product's 32-bit source makes of the fields for halves. */
static void check_whole_source(const struct decoder *decoder, unsigned index, bool op_sel_hi)
{
    enum type type = decoder->instruction->operation->types[1 + index];
    bool selects = field(decoder->word, 11 + index, 1) || !op_sel_hi;
    if (type != NONE && !is_half(type) && (selects || field(decoder->word, 8 + index, 1)))
        report(
            decoder->machine, "unsupported",
            "source %u has 32 bits, and is simulated only with op_sel 0, op_sel_hi 1 and no neg_hi",
            index);
}

static void set_packed_source(struct decoder *decoder, unsigned index, bool op_sel_hi)
{
    struct instruction *instruction = decoder->instruction;
    struct operand *low = &instruction->source[index], *high = &instruction->high[index];
    set_source(decoder, index, long_source_code(decoder, index),
               field(decoder->word, 11 + index, 1));
    check_whole_source(decoder, index, op_sel_hi);
    if (instruction->operation->traits & MIXED_SIGN && index < 2) {
        instruction->signed_sources = (uint8_t)field(decoder->word, 61, 2);
        return;
    }
    low->negate = field(decoder->word, 61 + index, 1);
    *high = *low;
    select_half(high, op_sel_hi);
    high->negate = field(decoder->word, 8 + index, 1);
}

void decode_vop3p(struct decoder *decoder)
{
    take_second_dword(decoder);
    uint64_t word = decoder->word;
    const struct operation *operation = set_vector_opcode(decoder, VOP3P, field(word, 16, 7));
    unsigned op_sel_hi = field(word, 59, 2) | field(word, 14, 1) << 2;
    set_result(decoder, field(word, 0, 8), false);
    for (unsigned i = 0; i < 3; i++) {
        if (operation->traits & MIX)
            set_mix_source(decoder, i, op_sel_hi >> i & 1);
        else
            set_packed_source(decoder, i, op_sel_hi >> i & 1);
    }
    decoder->instruction->clamp = field(word, 15, 1);
}

/* The caller's instruction is the first of two. They share one literal. */
void decode_vopd(struct decoder *decoder)
{
    take_second_dword(decoder);
    uint64_t word = decoder->word;
    struct instruction *x = decoder->instruction, *y = x + 1;
    unsigned x_result = field(word, 56, 8), y_result = field(word, 49, 7) << 1 | (~x_result & 1);
    set_vector_opcode(decoder, VOPD, field(word, 22, 4));
    set_short_operands(decoder, x_result, field(word, 0, 9), VGPR0 + field(word, 9, 8));
    set_default_halves(x);
    y->bytes = x->bytes;
    decoder->instruction = y;
    set_vector_opcode(decoder, VOPD, field(word, 17, 5));
    set_short_operands(decoder, y_result, field(word, 32, 9), VGPR0 + field(word, 41, 8));
    set_default_halves(y);
    x->bytes = y->bytes;
    x->dual = y;
}
