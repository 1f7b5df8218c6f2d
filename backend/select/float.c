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

enum isa_op scalar_float_opcode(const struct selector *s, const struct ir_inst *inst)
{
    static const uint16_t scalar_opcodes[IR_OP_COUNT] = {
        [IR_fadd] = S_ADD_F32,
        [IR_fmul] = S_MUL_F32,
        [IR_fmin] = S_MIN_F32,
        [IR_fmax] = S_MAX_F32,
        [IR_ffloor] = S_FLOOR_F32,
        [IR_fceil] = S_CEIL_F32,
        [IR_ftrunc] = S_TRUNC_F32,
        [IR_fround_even] = S_RNDNE_F32,
        [IR_float_to_sint] = S_CVT_I32_F32,
        [IR_float_to_uint] = S_CVT_U32_F32,
        [IR_sint_to_float] = S_CVT_F32_I32,
        [IR_uint_to_float] = S_CVT_F32_U32,
    };
    bool is_b32 = inst->type == IR_B32 && ir_inst(s->ir, inst->args[0])->type == IR_B32;
    return is_b32 && isa_has(s->target, ISA_SCALAR_FLOATS) ? scalar_opcodes[inst->op] : ISA_NO_OP;
}

static uint32_t sign_bit(enum ir_type type)
{
    return type == IR_B16 ? 0x8000 : 0x80000000;
}

mir_operand float_operand(struct selector *s, enum ir_type type, const mir_operand *parts)
{
    if (type != IR_B64)
        return parts[0];
    /* As a double, a constant gives the high half, unless it reads as an inline integer. */
    bool small = parts[1].value + 16 <= 80 && parts[1].value;
    if (mir_is_constant(parts[0], 0) && parts[1].kind == ISA_CONSTANT && !small)
        return mir_register(ISA_CONSTANT, parts[1].value, 2);
    return is_vgpr(parts[0]) || is_vgpr(parts[1]) ? to_vgprs(s, parts, 2) : to_sgprs(s, parts, 2);
}

static mir_operand negated(mir_operand source, enum ir_type type)
{
    if (source.kind == ISA_CONSTANT && source.value && !source.modifiers)
        source.value ^= sign_bit(type);
    else
        source.modifiers ^= ISA_NEG;
    return source;
}

mir_operand float_source(struct selector *s, ir_value value)
{
    uint8_t modifiers = 0;
    const struct ir_inst *inst = source_of(s, value);
    for (; inst->op == IR_fneg || inst->op == IR_fabs; inst = source_of(s, value)) {
        if (!(modifiers & ISA_ABS))
            modifiers ^= inst->op == IR_fneg ? ISA_NEG : ISA_ABS;
        value = inst->args[0];
    }
    mir_operand source = float_operand(s, ir_inst(s->ir, value)->type, parts_of(s, value));
    source.modifiers = modifiers;
    return source;
}

static void change_sign(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    const mir_operand *parts = parts_of(s, inst->args[0]);
    unsigned top = part_count(inst) - 1;
    uint32_t sign = sign_bit(inst->type);
    out[0] = parts[0];
    out[top] = inst->op == IR_fneg ? integer_op(s, IR_xor, parts[top], mir_constant(sign))
                                   : integer_op(s, IR_and, parts[top], mir_constant(sign - 1));
}

/* An instruction whose sources are chosen but which is not yet emitted. */
struct choice {
    enum isa_op op;
    mir_operand sources[3];
};

/* (a * b) + c and -(a * b) + c */
static bool fuse_multiply(struct selector *s, const struct ir_inst *sum, unsigned side,
                          struct choice *choice)
{
    const struct ir_inst *product = foldable(s, sum->args[side]);
    bool negate = product->op == IR_fneg;
    if (negate)
        product = foldable(s, product->args[0]);
    if (product->op != IR_fmul || (sum->flags | product->flags) & IR_EXACT)
        return false;
    /* GCN's v_fma_f32 is slow or has no short form. v_mad_f32 is neither, but always flushes. */
    bool by_mad = sum->type == IR_B32 && !s->mir->kernel->float32.keep_denormals &&
                  isa_op_exists(s->target, V_MAD_F32);
    choice->op = by_mad ? V_MAD_F32 : float_opcode(IR_ffma, sum->type);
    choice->sources[0] = float_source(s, product->args[0]);
    choice->sources[1] = float_source(s, product->args[1]);
    choice->sources[2] = float_source(s, sum->args[1 - side]);
    if (negate)
        choice->sources[1] = negated(choice->sources[1], sum->type);
    return true;
}

static bool fuse_extremum(struct selector *s, const struct ir_inst *outer, unsigned side,
                          struct choice *choice)
{
    const struct ir_inst *inner = foldable(s, outer->args[side]);
    if (inner->op != outer->op || outer->type != IR_B32 || s->values[outer->args[side]].fused)
        return false;
    choice->op = outer->op == IR_fmin ? V_MIN3_F32 : V_MAX3_F32;
    choice->sources[0] = float_source(s, inner->args[0]);
    choice->sources[1] = float_source(s, inner->args[1]);
    choice->sources[2] = float_source(s, outer->args[1 - side]);
    s->values[outer - s->ir->insts.items].fused = true;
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
    for (unsigned side = 0; side < 2; side++) {
        if (inst->op == IR_fadd && fuse_multiply(s, inst, side, &choice))
            return choice;
        if ((inst->op == IR_fmin || inst->op == IR_fmax) && fuse_extremum(s, inst, side, &choice))
            return choice;
    }
    return choose_plain(s, inst);
}

/* The clamp bit saturates for free, on the instruction that makes the value if it has no other
 * use. It needs the long encoding, which on GCN has no room for a literal. */
static struct choice choose_saturated(struct selector *s, const struct ir_inst *inst)
{
    const struct ir_inst *inner = foldable(s, inst->args[0]);
    if (inner->op == IR_fadd || inner->op == IR_fmul || inner->op == IR_ffma) {
        struct choice choice = choose(s, inner);
        if (fits_vop3(s, choice.op, choice.sources))
            return choice;
    }
    mir_operand source = float_source(s, inst->args[0]);
    if (source.kind == ISA_CONSTANT)
        source = to_sgprs(s, parts_of(s, inst->args[0]), part_count(inst));
    return (struct choice){float_opcode(IR_fmax, inst->type), {source, source}};
}

static bool select_scalar_float(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    enum isa_op op = scalar_float_opcode(s, inst);
    if (!op)
        return false;
    ir_value first = inst->args[0], second = inst->args[1];
    if (op == S_ADD_F32 && source_of(s, second)->op == IR_fneg) {
        op = S_SUB_F32;
        second = source_of(s, second)->args[0];
    }
    mir_operand a = operand_of(s, first), b = second ? operand_of(s, second) : MIR_NONE;
    if (is_vgpr(a) || is_vgpr(b))
        return false;
    *out = salu(s, op, a, b);
    return true;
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

void select_float(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    if (inst->op == IR_fneg || inst->op == IR_fabs) {
        change_sign(s, inst, out);
        return;
    }
    if (select_scalar_float(s, inst, out))
        return;
    bool saturate = inst->op == IR_fsaturate;
    struct choice choice = saturate ? choose_saturated(s, inst) : choose(s, inst);
    mir_operand result = new_vgprs(s, part_count(inst));
    struct mir_inst *made =
        emit_valu(s, choice.op, result, choice.sources[0], choice.sources[1], choice.sources[2]);
    if (saturate)
        made->isa.flags |= ISA_CLAMP;
    split(misses_flush(s, inst) ? flushed(s, inst->type, result) : result, out);
    if (choice.op == V_FREXP_EXP_I16_F16)
        *out = valu(s, V_BFE_I32, result, mir_constant(0), mir_constant(16));
}
