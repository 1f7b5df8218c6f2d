/* What engines used before Vulkan 1.1: SPV_KHR_shader_ballot, SPV_KHR_subgroup_vote, the Groups
 * capability, SPV_AMD_shader_ballot and SPV_AMD_shader_trinary_minmax. */
#include <spirv/unified1/AMD_shader_ballot.h>
#include <spirv/unified1/AMD_shader_trinary_minmax.h>

#include "frontend/glsl.h"
#include "frontend/subgroup.h"

static const struct successor {
    uint16_t older, opcode;
    bool has_scope;
} successors[] = {
    {SpvOpSubgroupBallotKHR, SpvOpGroupNonUniformBallot, false},
    {SpvOpSubgroupFirstInvocationKHR, SpvOpGroupNonUniformBroadcastFirst, false},
    {SpvOpSubgroupReadInvocationKHR, SpvOpGroupNonUniformShuffle, false},
    {SpvOpSubgroupAllKHR, SpvOpGroupNonUniformAll, false},
    {SpvOpSubgroupAnyKHR, SpvOpGroupNonUniformAny, false},
    {SpvOpSubgroupAllEqualKHR, SpvOpGroupNonUniformAllEqual, false},
    {SpvOpGroupAll, SpvOpGroupNonUniformAll, true},
    {SpvOpGroupAny, SpvOpGroupNonUniformAny, true},
    {SpvOpGroupBroadcast, SpvOpGroupNonUniformBroadcast, true},
};

/* Reads the instruction as its successor. Where that has a scope, this has at least its result. */
void spv_read_older_subgroup(struct reader *r)
{
    const struct successor *successor = successors;
    while (successor->older != r->opcode)
        successor++;
    if (!successor->has_scope) {
        r->operands--;
        r->operand_count++;
    } else if (spv_constant_u32(r, r->operands[0]) != SpvScopeSubgroup) {
        spv_unsupported(r, "a scope other than Subgroup is not supported");
    }
    r->opcode = successor->opcode;
    spv_opcode(r->opcode)->read(r);
}

/* An argument of the result's type, which is a scalar or a vector. */
static const ir_value *like_result(struct reader *r, uint32_t argument)
{
    spv_require(r, r->result_type->base && r->result_type->kind != TYPE_MATRIX,
                "the result is not a scalar or a vector");
    return spv_alike(r, spv_operand(r, GLSL_FIRST_ARGUMENT + argument), r->result_type);
}

static const ir_value *swizzle_pattern(struct reader *r, uint32_t count)
{
    struct numbers pattern = spv_numbers(r, GLSL_FIRST_ARGUMENT + 1, BASE_INT);
    spv_require(r, pattern.type->scalar == IR_B32 && pattern.type->scalar_count == count,
                "the pattern has the wrong type");
    return pattern.values;
}

static ir_value lane_in_quad(struct reader *r)
{
    const ir_value *offsets = swizzle_pattern(r, 4);
    ir_value lane = spv_lane_id(r);
    ir_value offset = op_int(r, IR_and, spv_pick(r, offsets, 4, op_int(r, IR_and, lane, 3)), 3);
    return op2(r, IR_or, op_int(r, IR_and, lane, ~3U), offset);
}

static ir_value masked_lane(struct reader *r)
{
    const ir_value *masks = swizzle_pattern(r, 3);
    ir_value lane = spv_lane_id(r), source = op2(r, IR_and, lane, masks[0]);
    source = op_int(r, IR_and, op2(r, IR_xor, op2(r, IR_or, source, masks[1]), masks[2]), 31);
    return op2(r, IR_or, op_int(r, IR_and, lane, 32), source);
}

/* An inactive lane gives 0. */
static void read_swizzle(struct reader *r, ir_value lane)
{
    const ir_value *from = like_result(r, 0);
    ir_value active = op2(r, IR_lshr, ballot(r, constant(r, IR_BOOL, true)), lane);
    ir_value is_active = op_int(r, IR_ine, op_int(r, IR_and, low32(r, active), 1), 0);
    ir_value *values = spv_define(r);
    spv_shuffle_nearby(r, from, r->result_type->scalar_count, lane, values);
    for (uint32_t i = 0; i < r->result_type->scalar_count; i++)
        values[i] = choose(r, is_active, values[i], constant_like(r, values[i], 0));
}

static void read_write_invocation(struct reader *r)
{
    const ir_value *own = like_result(r, 0), *written = like_result(r, 1);
    ir_value index = spv_resize(r, spv_scalar(r, GLSL_FIRST_ARGUMENT + 2, BASE_INT), IR_B32, false);
    ir_value is_meant = op2(r, IR_ieq, spv_lane_id(r), index);
    ir_value *values = spv_define(r);
    for (uint32_t i = 0; i < r->result_type->scalar_count; i++)
        values[i] = choose(r, is_meant, written[i], own[i]);
}

static void read_lanes_below(struct reader *r)
{
    ir_value mask =
        spv_resize(r, spv_scalar(r, GLSL_FIRST_ARGUMENT, BASE_INT), mask_type(r), false);
    ir_value *count = spv_define_numbers(r, BASE_INT, IR_B32, 1);
    *count = op1(r, IR_lanes_below, mask);
}

void spv_read_amd_ballot(struct reader *r)
{
    switch (r->operands[1]) {
    case AMD_shader_ballotSwizzleInvocationsAMD: read_swizzle(r, lane_in_quad(r)); break;
    case AMD_shader_ballotSwizzleInvocationsMaskedAMD: read_swizzle(r, masked_lane(r)); break;
    case AMD_shader_ballotWriteInvocationAMD: read_write_invocation(r); break;
    case AMD_shader_ballotMbcntAMD: read_lanes_below(r); break;
    default: spv_invalid(r, "SPV_AMD_shader_ballot has no instruction %u", r->operands[1]);
    }
}

/* The minimum, the maximum and the median, each for floats, unsigned and signed integers. */
void spv_read_amd_trinary(struct reader *r)
{
    enum { MINIMUM, MAXIMUM, MEDIAN };
    static const uint8_t extremes[3][2] = {
        {IR_fmin, IR_fmax}, {IR_umin, IR_umax}, {IR_smin, IR_smax}};
    uint32_t index = r->operands[1] - AMD_shader_trinary_minmaxFMin3AMD;
    if (index >= 9)
        spv_invalid(r, "SPV_AMD_shader_trinary_minmax has no instruction %u", r->operands[1]);
    spv_end_operands(r, GLSL_FIRST_ARGUMENT + 3);
    const uint8_t *ops = extremes[index % 3];
    uint32_t wanted = index / 3;
    spv_require(r, r->result_type->base == (index % 3 ? BASE_INT : BASE_FLOAT),
                "the result has the wrong type");
    const ir_value *x = like_result(r, 0), *y = like_result(r, 1), *z = like_result(r, 2);
    ir_value *values = spv_define(r);
    for (uint32_t i = 0; i < r->result_type->scalar_count; i++) {
        if (wanted != MEDIAN) {
            values[i] = op2(r, ops[wanted], op2(r, ops[wanted], x[i], y[i]), z[i]);
            continue;
        }
        ir_value upper = op2(r, ops[MINIMUM], op2(r, ops[MAXIMUM], x[i], y[i]), z[i]);
        values[i] = op2(r, ops[MAXIMUM], op2(r, ops[MINIMUM], x[i], y[i]), upper);
    }
}
