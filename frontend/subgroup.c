/* Votes, ballots, reductions and scans across a subgroup. */
#include "frontend/subgroup.h"

#include "frontend/stage.h"

static void define_bool(struct reader *r, ir_value value)
{
    *spv_define_numbers(r, BASE_BOOL, IR_BOOL, 1) = value;
}

static void define_count(struct reader *r, ir_value count)
{
    ir_value *result = spv_define_numbers(r, BASE_INT, r->result_type->scalar, 1);
    *result = spv_resize(r, count, r->result_type->scalar, false);
}

/* Picking the lowest bit of the mask keeps the work on the scalar unit. */
void spv_read_elect(struct reader *r)
{
    require_subgroup_scope(r);
    ir_value active = ballot(r, constant(r, IR_BOOL, true));
    define_bool(r,
                convert(r, IR_inverse_ballot, IR_BOOL, op2(r, IR_and, active, negate(r, active))));
}

static ir_value equals_first_lane(struct reader *r)
{
    struct numbers x = spv_numbers(r, 1, BASE_ANY);
    ir_value same = constant(r, IR_BOOL, true);
    unsigned flags = begin_exact(r);
    for (uint32_t i = 0; i < x.type->scalar_count; i++) {
        ir_value own =
            x.type->base == BASE_BOOL ? spv_bool_to_int(r, x.values[i], IR_B32) : x.values[i];
        ir_value equal =
            op2(r, x.type->base == BASE_FLOAT ? IR_feq : IR_ieq, own, spv_read_first(r, own));
        same = op2(r, IR_and, same, equal);
    }
    end_exact(r, flags);
    return same;
}

void spv_read_vote(struct reader *r)
{
    require_subgroup_scope(r);
    ir_value vote = r->opcode == SpvOpGroupNonUniformAllEqual ? equals_first_lane(r)
                                                              : spv_scalar(r, 1, BASE_BOOL);
    if (r->opcode == SpvOpGroupNonUniformAny)
        define_bool(r, op_int(r, IR_ine, ballot(r, vote), 0));
    else
        define_bool(r, op_int(r, IR_ieq, ballot(r, op1(r, IR_not, vote)), 0));
}

/* Spreads each bit of a ballot over its quad, all on the scalar unit. */
void spv_read_quad_vote(struct reader *r)
{
    bool all = r->row->op == IR_and;
    ir_value vote = spv_scalar(r, 0, BASE_BOOL);
    ir_value mask = ballot(r, all ? op1(r, IR_not, vote) : vote);
    for (unsigned distance = 1; distance <= 2; distance++)
        mask = op2(r, IR_or, mask, op_int(r, IR_lshr, mask, distance));
    mask = op_int(r, IR_and, mask, 0x1111111111111111);
    for (unsigned distance = 1; distance <= 2; distance++)
        mask = op2(r, IR_or, mask, op_int(r, IR_shl, mask, distance));
    define_bool(r, convert(r, IR_inverse_ballot, IR_BOOL, all ? op1(r, IR_not, mask) : mask));
    if (spv_stage(r) == IR_STAGE_FRAGMENT)
        spv_graphics(r)->needs_full_quads = true;
}

void spv_read_ballot(struct reader *r)
{
    require_subgroup_scope(r);
    ir_value mask = ballot(r, spv_scalar(r, 1, BASE_BOOL));
    ir_value *values = spv_define_numbers(r, BASE_INT, IR_B32, 4);
    values[1] = values[2] = values[3] = u32(r, 0);
    spv_regroup(r, &mask, 1, IR_B32, values);
}

static const ir_value *ballot_operand(struct reader *r, uint32_t operand)
{
    struct numbers words = spv_numbers(r, operand, BASE_INT);
    spv_require(r, words.type->scalar == IR_B32 && words.type->scalar_count == 4,
                "a ballot is four 32-bit integers");
    return words.values;
}

static ir_value mask_operand(struct reader *r, uint32_t operand)
{
    const ir_value *words = ballot_operand(r, operand);
    return mask_type(r) == IR_B64 ? op2(r, IR_pack64, words[0], words[1]) : words[0];
}

static ir_value bit_at(struct reader *r, ir_value mask, ir_value index)
{
    return op_int(r, IR_and, low32(r, op2(r, IR_lshr, mask, index)), 1);
}

void spv_read_ballot_query(struct reader *r)
{
    require_subgroup_scope(r);
    ir_value mask = mask_operand(r, 1);
    switch (r->opcode) {
    case SpvOpGroupNonUniformInverseBallot:
        define_bool(r, convert(r, IR_inverse_ballot, IR_BOOL, spv_read_first(r, mask)));
        break;
    case SpvOpGroupNonUniformBallotFindLSB:
        define_count(r, convert(r, IR_lowest_bit, IR_B32, mask));
        break;
    case SpvOpGroupNonUniformBallotFindMSB: define_count(r, spv_highest_bit(r, mask)); break;
    default: {
        ir_value index = spv_resize(r, spv_scalar(r, 2, BASE_INT), IR_B32, false);
        define_bool(r, op_int(r, IR_ine, bit_at(r, mask, index), 0));
    }
    }
}

/* The bits of the mask that a group operation takes in, for this lane. */
static ir_value count_lanes(struct reader *r, ir_value mask, SpvGroupOperation operation)
{
    if (operation == SpvGroupOperationReduce)
        return convert(r, IR_bit_count, IR_B32, mask);
    ir_value below = convert(r, IR_lanes_below, IR_B32, mask);
    if (operation == SpvGroupOperationExclusiveScan)
        return below;
    return op2(r, IR_iadd, below, bit_at(r, mask, spv_lane_id(r)));
}

void spv_read_ballot_count(struct reader *r)
{
    require_subgroup_scope(r);
    spv_require(r, r->operands[1] <= SpvGroupOperationExclusiveScan,
                "the group operation is wrong");
    define_count(r, count_lanes(r, mask_operand(r, 2), r->operands[1]));
}

struct reduction {
    SpvGroupOperation operation; /* not ClusteredReduce */
    enum ir_op combine;
    uint32_t cluster_size;
};

static ir_value reduce(struct reader *r, struct reduction how, ir_value x)
{
    static const uint8_t ops[] = {
        [SpvGroupOperationReduce] = IR_reduce,
        [SpvGroupOperationInclusiveScan] = IR_inclusive_scan,
        [SpvGroupOperationExclusiveScan] = IR_exclusive_scan,
    };
    return ir_build(r->builder, ops[how.operation], type_of(r, x), x,
                    ir_reduction(how.combine, how.cluster_size));
}

static ir_value reduce_bools(struct reader *r, struct reduction how, ir_value x)
{
    if (how.cluster_size < r->module->wave_size)
        return op_int(r, IR_ine, reduce(r, how, spv_bool_to_int(r, x, IR_B32)), 0);
    ir_value dissent = ballot(r, how.combine == IR_and ? op1(r, IR_not, x) : x);
    ir_value count = count_lanes(r, dissent, how.operation);
    if (how.combine == IR_xor)
        count = op_int(r, IR_and, count, 1);
    return op_int(r, how.combine == IR_and ? IR_ieq : IR_ine, count, 0);
}

/* Signed numbers go to the top of the dword, where the wide identity has the narrow one's bits. */
static ir_value reduce_narrow_integers(struct reader *r, struct reduction how, ir_value x)
{
    unsigned shift = how.combine == IR_smin || how.combine == IR_smax ? 32 - width_of(r, x) : 0;
    ir_value wide = op_int(r, IR_shl, spv_resize(r, x, IR_B32, false), shift);
    return spv_resize(r, op_int(r, IR_lshr, reduce(r, how, wide), shift), type_of(r, x), false);
}

void spv_read_reduction(struct reader *r)
{
    require_subgroup_scope(r);
    const struct type *type = r->result_type;
    spv_require(r, type->base == r->row->variant, "the result has the wrong type");
    spv_require(r, r->operands[1] <= SpvGroupOperationClusteredReduce,
                "the group operation is wrong");
    struct reduction how = {r->operands[1], r->row->op, r->module->wave_size};
    if (how.operation == SpvGroupOperationClusteredReduce) {
        how.operation = SpvGroupOperationReduce;
        how.cluster_size = spv_cluster_size(r, 3);
    } else {
        spv_end_operands(r, 3);
    }
    const ir_value *x = spv_value(r, r->operands[2], type);
    ir_value *values = spv_define(r);
    for (uint32_t i = 0; i < type->scalar_count; i++) {
        if (how.cluster_size == 1)
            values[i] = x[i];
        else if (type->base == BASE_BOOL)
            values[i] = reduce_bools(r, how, x[i]);
        else if (type->base == BASE_INT && type->scalar < IR_B32)
            values[i] = reduce_narrow_integers(r, how, x[i]);
        else
            values[i] = reduce(r, how, x[i]);
    }
}
