/* A float as an instruction's source: changes of sign become modifiers. */
#include "backend/select/selector.h"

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

mir_operand negated(mir_operand source, enum ir_type type)
{
    if (source.kind == ISA_CONSTANT && source.value && !source.modifiers)
        source.value ^= float_sign_bit(type);
    else
        source.modifiers ^= ISA_NEG;
    return source;
}

ir_value peel_signs(const struct selector *s, ir_value value, uint8_t *modifiers)
{
    for (const struct ir_inst *inst = ir_inst(s->ir, value);
         changes_sign(inst) && source_of(s, value)->op; inst = ir_inst(s->ir, value)) {
        if (!(*modifiers & ISA_ABS))
            *modifiers ^= inst->op == IR_fneg ? ISA_NEG : ISA_ABS;
        value = inst->args[0];
    }
    return value;
}

mir_operand modified_float(struct selector *s, ir_value value)
{
    uint8_t modifiers = 0;
    value = peel_signs(s, value, &modifiers);
    mir_operand source = float_operand(s, ir_inst(s->ir, value)->type, parts_of(s, value));
    source.modifiers = modifiers;
    return source;
}
