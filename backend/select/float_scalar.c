/* Floats on the scalar unit, from gfx11.5 on. */
#include "backend/select/selector.h"

enum isa_op scalar_float_opcode(const struct selector *s, const struct ir_inst *inst)
{
    static const uint16_t opcodes[IR_OP_COUNT] = {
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
    if (!isa_has(s->target, ISA_SCALAR_FLOATS))
        return ISA_NO_OP;
    bool is_b32 = inst->type == IR_B32 && ir_inst(s->ir, inst->args[0])->type == IR_B32;
    return is_b32 ? opcodes[inst->op] : ISA_NO_OP;
}

/* Asks without selecting what has been put off, since the vector unit could absorb that. */
static bool is_scalar_float(struct selector *s, ir_value value)
{
    uint8_t modifiers = 0;
    value = peel_signs(s, value, &modifiers);
    const struct ir_inst *product = unmade_product(s, value);
    if (!product)
        return !is_vgpr(operand_of(s, value));
    return !is_vgpr(float_source(s, product->args[0])) &&
           !is_vgpr(float_source(s, product->args[1]));
}

/* The copy costs nothing where the addend dies, and no more than the multiplication elsewhere. */
static bool accumulate(struct selector *s, const struct ir_inst *sum, unsigned side,
                       mir_operand *out)
{
    const struct ir_inst *product = unmade_product(s, sum->args[side]);
    if (!product || source_of(s, sum->args[1 - side])->op == IR_fneg)
        return false;
    mir_operand a = operand_of(s, product->args[0]), b = operand_of(s, product->args[1]);
    mir_operand addend = operand_of(s, sum->args[1 - side]);
    *out = mir_make_mutable(s->mir, new_sgprs(s, 1));
    emit(s, MIR_COPY, *out, addend, MIR_NONE);
    emit_salu(s, S_FMAC_F32, mir_updated(*out), a, b)->isa.srcs[2] = *out;
    return true;
}

bool select_scalar_float(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    enum isa_op op = scalar_float_opcode(s, inst);
    ir_value first = inst->args[0], second = inst->args[1];
    if (!op || !is_scalar_float(s, first) || (second && !is_scalar_float(s, second)))
        return false;
    if (op == S_ADD_F32 && (accumulate(s, inst, 1, out) || accumulate(s, inst, 0, out)))
        return true;
    if (op == S_ADD_F32 && source_of(s, first)->op == IR_fneg) {
        first = second;
        second = inst->args[0];
    }
    if (op == S_ADD_F32 && source_of(s, second)->op == IR_fneg) {
        op = S_SUB_F32;
        second = source_of(s, second)->args[0];
    }
    mir_operand a = operand_of(s, first), b = second ? operand_of(s, second) : MIR_NONE;
    *out = salu(s, op, a, b);
    return true;
}
