/* Finds an operation's algebraic rule. */
#include "ir/builder/rules.h"

static rewrite_rule *const rules[IR_OP_COUNT] = {
    [IR_select] = rewrite_select,
    [IR_iadd] = rewrite_iadd,
    [IR_isub] = rewrite_isub,
    [IR_imul] = rewrite_imul,
    [IR_umul24] = rewrite_umul24,
    [IR_umul_high] = rewrite_umul_high,
    [IR_udiv] = rewrite_division,
    [IR_umod] = rewrite_division,
    [IR_sdiv] = rewrite_division,
    [IR_srem] = rewrite_division,
    [IR_and] = rewrite_and,
    [IR_or] = rewrite_or,
    [IR_xor] = rewrite_xor,
    [IR_not] = rewrite_not,
    [IR_shl] = rewrite_shift,
    [IR_lshr] = rewrite_shift,
    [IR_ashr] = rewrite_shift,
    [IR_umin] = rewrite_extreme,
    [IR_umax] = rewrite_extreme,
    [IR_smin] = rewrite_extreme,
    [IR_smax] = rewrite_extreme,
    [IR_ubfe] = rewrite_field,
    [IR_sbfe] = rewrite_field,
    [IR_ieq] = rewrite_equality,
    [IR_ine] = rewrite_equality,
    [IR_ult] = rewrite_order,
    [IR_ule] = rewrite_order,
    [IR_slt] = rewrite_order,
    [IR_sle] = rewrite_order,
    [IR_zext] = rewrite_extend,
    [IR_sext] = rewrite_extend,
    [IR_trunc] = rewrite_trunc,
    [IR_pack64] = rewrite_pack64,
    [IR_high32] = rewrite_high32,
    [IR_pack16] = rewrite_pack16,
    [IR_pk_fadd] = rewrite_pk_fadd,
    [IR_fadd] = rewrite_fadd,
    [IR_fmul] = rewrite_fmul,
    [IR_ffma] = rewrite_ffma,
    [IR_frcp] = rewrite_frcp,
    [IR_fneg] = rewrite_fneg,
    [IR_fabs] = rewrite_fabs,
    [IR_fmin] = rewrite_float_extreme,
    [IR_fmax] = rewrite_float_extreme,
    [IR_fsaturate] = rewrite_fsaturate,
    [IR_ffloor] = rewrite_rounding,
    [IR_fceil] = rewrite_rounding,
    [IR_ftrunc] = rewrite_rounding,
    [IR_fround_even] = rewrite_rounding,
    [IR_feq] = rewrite_float_comparison,
    [IR_fne] = rewrite_float_comparison,
    [IR_flt] = rewrite_float_comparison,
    [IR_fle] = rewrite_float_comparison,
    [IR_sint_to_float] = rewrite_sint_to_float,
    [IR_uint_to_float] = rewrite_constant_choice,
    [IR_inverse_ballot] = rewrite_inverse_ballot,
    [IR_lanes_below] = rewrite_lanes_below,
    [IR_read_first] = rewrite_lane_read,
    [IR_read_lane] = rewrite_lane_read,
    [IR_shuffle] = rewrite_lane_read,
    [IR_quad_swizzle] = rewrite_lane_read,
};

/* A set of operations that may have too many members. */
#define FROM(op) ((uint64_t)1 << IR_##op % 64)

/* The commonest rules are not even called unless an argument comes from one of these. */
static const uint64_t triggers[IR_OP_COUNT] = {
    [IR_fadd] = FROM(const) | FROM(fneg),
    [IR_fmul] = FROM(const) | FROM(fneg) | FROM(select),
};

static bool is_triggered(const struct ir_builder *builder, const struct ir_inst *inst)
{
    uint64_t wanted = triggers[inst->op];
    return !wanted || (wanted >> inst_of(builder, inst->args[0])->op % 64 |
                       wanted >> inst_of(builder, inst->args[1])->op % 64) &
                          1;
}

ir_value rewrite_algebra(struct ir_builder *builder, const struct ir_inst *inst)
{
    if (!is_triggered(builder, inst) || !rules[inst->op])
        return 0;
    ir_value value = rules[inst->op](builder, inst);
    /* A comparison is wide by its arguments, anything else by its result. */
    if (value || (inst->type != IR_B64 && type_of(builder, inst->args[1]) != IR_B64))
        return value;
    return split_in_halves(builder, inst);
}
