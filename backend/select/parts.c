/* Bytes and halves of registers. Taking one out is an instruction, but many users can read it where
 * it is, by SDWA or op_sel. Selection notes each such result, and a user that can goes to the
 * source. Dead-code removal takes away what nobody needed after all. */
#include "backend/select/selector.h"

enum { ORIGINS = 64 };

struct origin {
    uint32_t temp;
    enum origin_kind kind;
    mir_operand source; /* with the part among its modifiers */
};

void note_origin(struct selector *s, mir_operand result, mir_operand source, enum origin_kind kind)
{
    if (!s->module->optimize)
        return;
    if (!s->origins)
        s->origins = ARENA_NEW(s->arena, struct origin, ORIGINS);
    s->origins[result.value % ORIGINS] = (struct origin){result.value, kind, source};
}

mir_operand origin_of(const struct selector *s, mir_operand operand, enum origin_kind kind)
{
    if (!s->origins || !is_vgpr(operand) || !mir_is_temp(operand) || operand.dwords != 1 ||
        operand.modifiers & ISA_PART || s->whole_wave)
        return MIR_NONE;
    const struct origin *origin = &s->origins[operand.value % ORIGINS];
    if (origin->temp != operand.value || origin->kind != kind ||
        mir_temp(s->mir, operand.value)->block != s->block)
        return MIR_NONE;
    mir_operand source = origin->source;
    source.modifiers |= operand.modifiers;
    return source;
}

void note_field(struct selector *s, mir_operand result, mir_operand source, struct field field)
{
    if (!is_vgpr(source) || (field.bits != 8 && field.bits != 16) || field.first_bit % field.bits ||
        field.first_bit >= 32)
        return;
    unsigned part = (field.bits == 8 ? ISA_BYTE0 : ISA_WORD0) +
                    (ISA_BYTE1 - ISA_BYTE0) * (field.first_bit / field.bits);
    source.modifiers = (uint8_t)(part | (field.is_signed ? ISA_SEXT : 0));
    note_origin(s, result, source, ORIGIN_PART);
}

static bool suits_sdwa(const struct selector *s, enum isa_op op, const mir_operand sources[3])
{
    for (unsigned i = 0; i < 2; i++)
        if (sources[i].kind && !is_vgpr(sources[i]) &&
            (is_literal(op, i, sources[i]) || !isa_traits(s->target)->sdwa_reads_scalars))
            return false;
    return true;
}

/* Every generation converts an unsigned byte from any place. */
static bool convert_byte(enum isa_op *op, mir_operand *source, mir_operand part)
{
    static const uint16_t opcodes[] = {V_CVT_F32_UBYTE0, V_CVT_F32_UBYTE1, V_CVT_F32_UBYTE2,
                                       V_CVT_F32_UBYTE3};
    if ((*op != V_CVT_F32_U32 && *op != V_CVT_F32_I32) || part.modifiers > ISA_BYTE3)
        return false;
    *op = opcodes[(part.modifiers - ISA_BYTE0) / (ISA_BYTE1 - ISA_BYTE0)];
    *source = part;
    source->modifiers = 0;
    return true;
}

enum isa_op read_parts_in_place(const struct selector *s, enum isa_op op, mir_operand sources[3])
{
    for (unsigned i = 0; i < 3; i++) {
        mir_operand part = origin_of(s, sources[i], ORIGIN_PART);
        enum isa_data data = isa_ops[op].sources[i];
        if (!part.kind || data == ISA_I16X2 || data == ISA_F16X2 || op == V_FMA_MIX_F32 ||
            convert_byte(&op, &sources[i], part))
            continue;
        if (isa_takes_part(s->target, op, i, part.modifiers & (ISA_PART | ISA_SEXT)) &&
            (!isa_has_sdwa(s->target, op) || suits_sdwa(s, op, sources)))
            sources[i] = part;
    }
    return op;
}
