/* Rules for pairs of 16-bit values in a dword. */
#include "ir/builder/rules.h"

#define MINUS_ONES 0xbc00bc00U

ir_value ir_whole_dword(const struct ir_builder *builder, ir_value low, ir_value high)
{
    const struct ir_inst *first = match(builder, low, IR_trunc);
    const struct ir_inst *second = match(builder, high, IR_trunc);
    if (!first || !second || type_of(builder, first->args[0]) != IR_B32)
        return 0;
    struct constant_use shift = match_constant_use(builder, second->args[0], IR_lshr);
    return shift.rest == first->args[0] && shift.constant == 16 ? shift.rest : 0;
}

ir_value rewrite_pack16(struct ir_builder *builder, const struct ir_inst *inst)
{
    return ir_whole_dword(builder, inst->args[0], inst->args[1]);
}

/* a * b + c is fused where that is allowed. -a + b is a * -1 + b exactly, without the negation. */
ir_value rewrite_pk_fadd(struct ir_builder *builder, const struct ir_inst *inst)
{
    for (unsigned i = 0; i < 2; i++) {
        const struct ir_inst *product = match(builder, inst->args[i], IR_pk_fmul);
        if (product && !((product->flags | inst->flags) & IR_EXACT))
            return ir_ternary(builder, IR_pk_ffma, product->args[0], product->args[1],
                              inst->args[!i]);
    }
    for (unsigned i = 0; i < 2; i++) {
        struct constant_use negated = match_constant_use(builder, inst->args[i], IR_xor);
        if (negated.rest && negated.constant == IR_SIGNS_OF_HALVES)
            return ir_ternary(builder, IR_pk_ffma, negated.rest,
                              ir_const(builder, IR_B32, MINUS_ONES), inst->args[!i]);
    }
    return 0;
}
