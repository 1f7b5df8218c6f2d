/* Getting values into the registers that an instruction wants them in. */
#include "backend/select/selector.h"

static const mir_operand *constant_parts(struct selector *s, const struct ir_inst *inst)
{
    uint64_t bits = inst->op == IR_const ? ir_constant(inst) : 0;
    mir_operand *parts = ARENA_RAW(s->arena, mir_operand, 4);
    /* The bits above a narrow value are free, and small negative numbers need no literal. */
    if (inst->type == IR_B8 || inst->type == IR_B16) {
        uint64_t sign = (uint64_t)1 << (ir_type_bits(inst->type) - 1);
        bits = (bits ^ sign) - sign;
    }
    parts[0] =
        inst->type == IR_BOOL ? mir_mask_constant(s->mir, bits) : mir_constant((uint32_t)bits);
    parts[1] = parts[2] = parts[3] = mir_constant((uint32_t)(bits >> 32));
    return parts;
}

static const mir_operand *escaped_parts(struct selector *s, ir_value value)
{
    const mir_operand *escaped = s->values[value].escaped;
    if (ir_inst(s->ir, value)->type != IR_BOOL)
        return escaped;
    mir_operand *mask = ARENA_RAW(s->arena, mir_operand, 1);
    *mask = new_mask(s);
    emit_valu(s, V_CMP_NE_U32, *mask, mir_constant(0), escaped[0], MIR_NONE);
    return mask;
}

const mir_operand *find_parts(struct selector *s, ir_value value)
{
    struct value *selected = &s->values[value];
    const struct ir_inst *inst = ir_inst(s->ir, value);
    if (selected->escapes && ir_escapes(s->ir, value, s->ir_block))
        return escaped_parts(s, value);
    if (!selected->parts && inst->block)
        select_after_all(s, value);
    else if (!selected->parts)
        selected->parts = constant_parts(s, inst);
    return selected->parts;
}

const struct ir_inst no_inst = {0};

mir_operand new_sgprs(struct selector *s, unsigned dwords)
{
    return mir_new_temp(s->mir, MIR_SGPRS, dwords, s->block);
}

mir_operand new_vgprs(struct selector *s, unsigned dwords)
{
    return mir_new_temp(s->mir, s->whole_wave ? MIR_WHOLE_WAVE_VGPRS : MIR_VGPRS, dwords, s->block);
}

/* Whether the parts already stand in a row, in one tuple, where the hardware can name them. */
static bool is_run(const struct selector *s, enum isa_operand_kind kind, const mir_operand *parts,
                   unsigned dwords)
{
    for (unsigned i = 0; i < dwords; i++)
        if (parts[i].kind != kind || parts[i].value != parts[0].value + i)
            return false;
    const struct mir_temp *first = mir_temp(s->mir, parts[0].value);
    return first->index + dwords <= first->dwords &&
           first->index % mir_alignment(first->file, dwords) == 0;
}

static struct mir_inst *emit_copy(struct selector *s, mir_operand def, const mir_operand *parts)
{
    struct mir_inst *copy = emit(s, MIR_COPY, def, MIR_NONE, MIR_NONE);
    memcpy(copy->isa.srcs, parts, min_u32(def.dwords, ISA_MAX_SRCS) * sizeof *parts);
    if (def.dwords > ISA_MAX_SRCS) {
        size_t bytes = (def.dwords - ISA_MAX_SRCS) * sizeof *parts;
        copy->isa.address_count = (uint8_t)(def.dwords - ISA_MAX_SRCS);
        copy->isa.addresses =
            memcpy(arena_take(&s->mir->context->shader, bytes), parts + ISA_MAX_SRCS, bytes);
    }
    return copy;
}

static bool copies(const struct mir_inst *copy, enum isa_operand_kind kind,
                   const mir_operand *parts, unsigned dwords)
{
    if (copy->isa.defs[0].kind != kind || copy->isa.defs[0].dwords != dwords)
        return false;
    for (unsigned i = 0; i < dwords; i++)
        if (!mir_same(*mir_source(copy, i), parts[i]))
            return false;
    return true;
}

static mir_operand collect(struct selector *s, enum isa_operand_kind kind, const mir_operand *parts,
                           unsigned dwords)
{
    if (is_run(s, kind, parts, dwords)) {
        mir_operand run = parts[0];
        run.dwords = (uint8_t)dwords;
        return run;
    }
    uint32_t hash = (parts[0].value * 31 + parts[dwords - 1].value + dwords + kind) * 0x9e3779b1U;
    struct recent_copy *recent = &s->recent[(hash >> 16) % RECENT_COPIES];
    if (!s->whole_wave && recent->block == s->block && copies(recent->inst, kind, parts, dwords))
        return recent->inst->isa.defs[0];
    mir_operand def = kind == ISA_SGPR ? new_sgprs(s, dwords) : new_vgprs(s, dwords);
    const struct mir_inst *copy = emit_copy(s, def, parts);
    if (!s->whole_wave)
        *recent = (struct recent_copy){copy, s->block};
    return def;
}

mir_operand to_vgprs(struct selector *s, const mir_operand *parts, unsigned dwords)
{
    return collect(s, ISA_VGPR, parts, dwords);
}

mir_operand to_mutable_vgprs(struct selector *s, const mir_operand *parts, unsigned dwords)
{
    return emit_copy(s, mir_make_mutable(s->mir, new_vgprs(s, dwords)), parts)->isa.defs[0];
}

mir_operand to_scalar(struct selector *s, mir_operand operand)
{
    if (!is_vgpr(operand))
        return operand;
    return emit(s, V_READFIRSTLANE_B32, new_sgprs(s, 1), operand, MIR_NONE)->isa.defs[0];
}

mir_operand to_sgprs(struct selector *s, const mir_operand *parts, unsigned dwords)
{
    mir_operand scalars[MIR_MAX_DWORDS];
    scalars[0] = to_scalar(s, parts[0]);
    for (unsigned i = 1; i < dwords; i++)
        scalars[i] = to_scalar(s, parts[i]);
    return collect(s, ISA_SGPR, scalars, dwords);
}

mir_operand to_pair(struct selector *s, const mir_operand *parts)
{
    int32_t low = (int32_t)parts[0].value;
    if (parts[0].kind == ISA_CONSTANT && low >= -16 && low <= 64 &&
        mir_is_constant(parts[1], low < 0 ? UINT32_MAX : 0))
        return mir_register(ISA_CONSTANT, parts[0].value, 2);
    return collect(s, is_vgpr(parts[0]) || is_vgpr(parts[1]) ? ISA_VGPR : ISA_SGPR, parts, 2);
}
