/* Floating-point arithmetic and conversions. */
#include "backend/select/selector.h"

#define EACH_WIDTH(name) {name##_F16, name##_F32, name##_F64}

/* By the width of the float that is read, or else of the one that is made. */
static const uint16_t opcodes[IR_OP_COUNT][3] = {
    [IR_fadd] = EACH_WIDTH(V_ADD),
    [IR_fmul] = EACH_WIDTH(V_MUL),
    [IR_ffma] = EACH_WIDTH(V_FMA),
    [IR_fmin] = EACH_WIDTH(V_MIN),
    [IR_fmax] = EACH_WIDTH(V_MAX),
    [IR_ffloor] = EACH_WIDTH(V_FLOOR),
    [IR_fceil] = EACH_WIDTH(V_CEIL),
    [IR_ftrunc] = EACH_WIDTH(V_TRUNC),
    [IR_fround_even] = EACH_WIDTH(V_RNDNE),
    [IR_ffract] = EACH_WIDTH(V_FRACT),
    [IR_frcp] = EACH_WIDTH(V_RCP),
    [IR_frsq] = EACH_WIDTH(V_RSQ),
    [IR_fsqrt] = EACH_WIDTH(V_SQRT),
    [IR_fldexp] = EACH_WIDTH(V_LDEXP),
    [IR_fmantissa] = EACH_WIDTH(V_FREXP_MANT),
    [IR_fexponent] = {V_FREXP_EXP_I16_F16, V_FREXP_EXP_I32_F32, V_FREXP_EXP_I32_F64},
    [IR_fexp2] = {V_EXP_F16, V_EXP_F32},
    [IR_flog2] = {V_LOG_F16, V_LOG_F32},
    [IR_fsin_turns] = {V_SIN_F16, V_SIN_F32},
    [IR_fcos_turns] = {V_COS_F16, V_COS_F32},
    [IR_fconvert] = {V_CVT_F32_F16, V_CVT_F16_F32, V_CVT_F32_F64},
    [IR_fconvert_rtz] = {0, V_CVT_PK_RTZ_F16_F32},
    [IR_float_to_sint] = {0, V_CVT_I32_F32, V_CVT_I32_F64},
    [IR_float_to_uint] = {0, V_CVT_U32_F32, V_CVT_U32_F64},
    [IR_sint_to_float] = {0, V_CVT_F32_I32, V_CVT_F64_I32},
    [IR_uint_to_float] = {0, V_CVT_F32_U32, V_CVT_F64_U32},
};

enum isa_op float_opcode(enum ir_op op, enum ir_type type)
{
    return opcodes[op][type - IR_B16];
}

static void change_sign(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    const mir_operand *parts = parts_of(s, inst->args[0]);
    unsigned top = part_count(inst) - 1;
    uint32_t sign = float_sign_bit(inst->type);
    out[0] = parts[0];
    out[top] = inst->op == IR_fneg ? integer_op(s, IR_xor, parts[top], mir_constant(sign))
                                   : integer_op(s, IR_and, parts[top], mir_constant(sign - 1));
}

/* An instruction whose sources are chosen but which is not yet emitted. */
struct choice {
    enum isa_op op;
    mir_operand sources[3];
};

/* The product that a sum takes in: one that nobody else will make, or else the later one. */
static const struct ir_inst *fused_product(struct selector *s, const struct ir_inst *sum,
                                           unsigned *side, uint8_t *modifiers)
{
    const struct ir_inst *best = NULL;
    for (unsigned i = 0; i < 2; i++) {
        uint8_t signs = 0;
        ir_value term = sum->args[i];
        const struct ir_inst *product = unmade_product(
            s, changes_sign(ir_inst(s->ir, term)) ? peel_signs(s, term, &signs) : term);
        if (!product || (best && value_of(s, best)->uses < value_of(s, product)->uses))
            continue;
        best = product;
        *side = i;
        *modifiers = signs;
    }
    return best;
}

/* GCN's v_mad_f32 has no room for a literal, but two short opcodes carry one. */
static void carry_literal(struct choice *choice)
{
    mir_operand *sources = choice->sources;
    if (sources[0].modifiers | sources[1].modifiers | sources[2].modifiers)
        return;
    bool adds_literal = is_literal(V_MAD_F32, 2, sources[2]);
    if (adds_literal ? !is_vgpr(sources[1]) : is_literal(V_MAD_F32, 0, sources[0]))
        swap_operands(&sources[0], &sources[1]);
    if (sources[0].kind == ISA_SGPR || is_literal(V_MAD_F32, 0, sources[0]))
        return;
    if (adds_literal && is_vgpr(sources[1]))
        choice->op = V_MADAK_F32;
    else if (is_literal(V_MAD_F32, 1, sources[1]) && is_vgpr(sources[2]))
        choice->op = V_MADMK_F32;
}

/* (a * b) + c and -(a * b) + c */
static bool fuse_multiply(struct selector *s, const struct ir_inst *sum, struct choice *choice)
{
    unsigned side = 0;
    uint8_t modifiers = 0;
    const struct ir_inst *product = fused_product(s, sum, &side, &modifiers);
    if (!product)
        return false;
    /* GCN's v_fma_f32 is slow or has no short form. v_mad_f32 is neither, but always flushes. */
    bool by_mad = sum->type == IR_B32 && s->has_mad;
    choice->op = by_mad ? V_MAD_F32 : float_opcode(IR_ffma, sum->type);
    choice->sources[2] = float_source(s, sum->args[1 - side]);
    choice->sources[0] = float_source(s, product->args[0]);
    choice->sources[1] = float_source(s, product->args[1]);
    if (modifiers)
        choice->sources[1] = negated(choice->sources[1], sum->type);
    if (by_mad)
        carry_literal(choice);
    return true;
}

/* min(max(x, low), high) is the median of the three, for a NaN too. */
static bool is_clamp(struct selector *s, const struct ir_inst *outer, const struct ir_inst *inner)
{
    const struct ir_inst *low = ir_inst(s->ir, inner->args[1]);
    const struct ir_inst *high = ir_inst(s->ir, outer->args[1]);
    if (outer->op != IR_fmin || inner->op != IR_fmax || low->op != IR_const ||
        high->op != IR_const || (outer->flags | inner->flags) & IR_KEEP_SPECIALS)
        return false;
    float bounds[2];
    memcpy(bounds, (uint32_t[]){low->args[0], high->args[0]}, sizeof bounds);
    return bounds[0] < bounds[1];
}

static bool fuse_extremum(struct selector *s, const struct ir_inst *outer, unsigned side,
                          struct choice *choice)
{
    const struct ir_inst *inner = foldable(s, outer->args[side]);
    if (!inner->op || outer->type != IR_B32 || s->values[outer->args[side]].fused)
        return false;
    if (inner->op != outer->op && !is_clamp(s, outer, inner))
        return false;
    choice->op = inner->op != outer->op ? V_MED3_F32
                 : outer->op == IR_fmin ? V_MIN3_F32
                                        : V_MAX3_F32;
    choice->sources[0] = float_source(s, inner->args[0]);
    choice->sources[1] = float_source(s, inner->args[1]);
    choice->sources[2] = float_source(s, outer->args[1 - side]);
    value_of(s, outer)->fused = true;
    return true;
}

/* A subtraction has a short encoding; an addition with a modifier has not. */
static void prefer_subtraction(struct choice *choice)
{
    if (choice->op != V_ADD_F32 && choice->op != V_ADD_F16)
        return;
    for (unsigned side = 0; side < 2; side++) {
        if (choice->sources[side].modifiers != ISA_NEG)
            continue;
        mir_operand subtrahend = choice->sources[side];
        subtrahend.modifiers = 0;
        *choice = (struct choice){choice->op == V_ADD_F32 ? V_SUB_F32 : V_SUB_F16,
                                  {choice->sources[1 - side], subtrahend}};
        return;
    }
}

static struct choice choose_plain(struct selector *s, const struct ir_inst *inst)
{
    bool reads_float = ir_has(inst, IR_FLOAT);
    enum ir_type type = reads_float ? ir_inst(s->ir, inst->args[0])->type : inst->type;
    struct choice choice = {.op = float_opcode(inst->op, type)};
    if (inst->op == IR_fconvert && inst->type == IR_B64)
        choice.op = V_CVT_F64_F32;
    if (!choice.op)
        fail(s->mir->context, FAILURE_INTERNAL, "no instruction for %s", ir_ops[inst->op].name);
    for (unsigned i = 0; i < ir_ops[inst->op].argument_count; i++) {
        bool is_float = reads_float && !(inst->op == IR_fldexp && i == 1);
        choice.sources[i] =
            is_float ? float_source(s, inst->args[i]) : operand_of(s, inst->args[i]);
    }
    if (inst->op == IR_fconvert_rtz)
        choice.sources[1] = choice.sources[0];
    if ((inst->op == IR_fsin_turns || inst->op == IR_fcos_turns) &&
        !isa_has(s->target, ISA_WIDE_SIN_RANGE))
        choice.sources[0] =
            valu(s, float_opcode(IR_ffract, type), choice.sources[0], MIR_NONE, MIR_NONE);
    prefer_subtraction(&choice);
    return choice;
}

static struct choice choose(struct selector *s, const struct ir_inst *inst)
{
    struct choice choice;
    if (inst->op == IR_fadd && fuse_multiply(s, inst, &choice))
        return choice;
    if ((inst->op == IR_fmin || inst->op == IR_fmax) &&
        (fuse_extremum(s, inst, 0, &choice) || fuse_extremum(s, inst, 1, &choice)))
        return choice;
    if (inst->op != IR_fsaturate)
        return choose_plain(s, inst);
    mir_operand source = float_source(s, inst->args[0]);
    if (source.kind == ISA_CONSTANT)
        source = to_sgprs(s, parts_of(s, inst->args[0]), part_count(inst));
    return (struct choice){float_opcode(IR_fmax, inst->type), {source, source}};
}

static bool misses_flush(const struct selector *s, const struct ir_inst *inst)
{
    const struct ir_interface *interface = &s->module->interface;
    struct ir_float_mode mode = inst->type == IR_B32 ? interface->float32 : interface->float16_64;
    return isa_has(s->target, ISA_MIN_MAX_NEVER_FLUSH) && !mode.keep_denormals &&
           !mode.flush_is_optional &&
           (inst->op == IR_fmin || inst->op == IR_fmax || inst->op == IR_fsaturate);
}

static mir_operand flushed(struct selector *s, enum ir_type type, mir_operand value)
{
    static const uint32_t one[] = {0x3c00, 0x3f800000, 0x3ff00000};
    mir_operand product = new_vgprs(s, value.dwords);
    emit_valu(s, float_opcode(IR_fmul, type), product,
              mir_register(ISA_CONSTANT, one[type - IR_B16], value.dwords), value, MIR_NONE);
    return product;
}

static bool select_without_own_instruction(struct selector *s, const struct ir_inst *inst,
                                           mir_operand *out)
{
    switch (inst->op) {
    case IR_fneg:
    case IR_fabs: change_sign(s, inst, out); return true;
    case IR_fsaturate: return saturate_at_source(s, inst, out);
    case IR_fmul: return scale_at_source(s, inst, out);
    case IR_fadd: return s->fragment && subtract_in_quad(s, inst, out);
    default: return false;
    }
}

/* Whether the result is a float that the instruction could scale or saturate. A conversion is
 * left alone, since its users may go to its source. */
static bool takes_output_modifiers(const struct ir_inst *inst)
{
    return inst->op != IR_float_to_sint && inst->op != IR_float_to_uint &&
           inst->op != IR_fexponent && inst->op != IR_fconvert_rtz && inst->op != IR_fconvert;
}

void select_float(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    if (select_without_own_instruction(s, inst, out) ||
        (!(inst->flags & IR_DIVERGENT) && select_scalar_float(s, inst, out)) ||
        (inst->op == IR_fconvert && narrow_at_source(s, inst, out)))
        return;
    struct choice choice = choose(s, inst);
    if (s->origins)
        choice.op = mix_in_halves(s, choice.op, choice.sources);
    mir_operand result = new_vgprs(s, part_count(inst));
    struct mir_inst *made =
        emit_valu(s, choice.op, result, choice.sources[0], choice.sources[1], choice.sources[2]);
    if (inst->op == IR_fsaturate)
        made->isa.flags |= ISA_CLAMP;
    if (misses_flush(s, inst))
        result = flushed(s, inst->type, result);
    else if (takes_output_modifiers(inst))
        value_of(s, inst)->maker = made;
    else if (choice.op == V_CVT_F32_F16)
        note_widening(s, inst, made);
    split(result, out);
    if (choice.op == V_FREXP_EXP_I16_F16)
        *out = valu(s, V_BFE_I32, result, mir_constant(0), mir_constant(16));
}
