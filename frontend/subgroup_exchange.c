/* Broadcasts, shuffles and quad operations. Values of any type travel as dwords, by the cheapest
 * means that reaches the lane they come from. */
#include "frontend/subgroup.h"

enum means {
    BY_READ_FIRST,
    BY_READ_LANE,
    BY_QUAD_SWIZZLE,
    BY_QUAD_CHOICE,
    BY_SHUFFLE,
    BY_FAR_SHUFFLE
};

struct route {
    enum means means;
    ir_value lane;
    uint32_t swizzle;
};

enum { MAX_DWORDS = 8 }; /* four doubles */

struct dwords {
    ir_value values[MAX_DWORDS];
    uint32_t count;
};

static void add_dwords(struct reader *r, struct dwords *dwords, ir_value value)
{
    enum ir_type type = type_of(r, value);
    dwords->values[dwords->count++] =
        type == IR_BOOL ? spv_bool_to_int(r, value, IR_B32) : spv_resize(r, value, IR_B32, false);
    if (type == IR_B64)
        dwords->values[dwords->count++] = high32(r, value);
}

static ir_value from_dwords(struct reader *r, const ir_value *dwords, enum ir_type type)
{
    if (type == IR_B64)
        return op2(r, IR_pack64, dwords[0], dwords[1]);
    return type == IR_BOOL ? op_int(r, IR_ine, dwords[0], 0)
                           : spv_resize(r, dwords[0], type, false);
}

/* The hardware's shuffle serves the lanes whose source is within its reach. For the others, a
 * uniform loop reads one source lane at a time and hands it to all who want it. */
static void shuffle_far(struct reader *r, struct dwords *dwords, ir_value lane)
{
    struct ir_builder *builder = r->builder;
    lane = op_int(r, IR_and, lane, r->module->wave_size - 1);
    ir_variable results[MAX_DWORDS], waiting = ir_new_variables(builder, mask_type(r), 1);
    for (uint32_t i = 0; i < dwords->count; i++) {
        results[i] = ir_new_variables(builder, IR_B32, 1);
        ir_set(builder, results[i], op2(r, IR_shuffle, dwords->values[i], lane));
    }
    ir_value is_near =
        op_int(r, IR_ult, op2(r, IR_xor, lane, spv_lane_id(r)), r->module->shuffle_reach);
    ir_set(builder, waiting, ballot(r, op1(r, IR_not, is_near)));

    ir_label body = ir_new_label(builder), done = ir_new_label(builder);
    ir_begin_loop(builder, IR_LOOP_DONT_UNROLL);
    ir_value mask = ir_get(builder, waiting);
    ir_branch(builder, op_int(r, IR_ine, mask, 0), body, done);
    if (ir_place(builder, body)) {
        ir_value source = op2(r, IR_read_lane, lane, convert(r, IR_lowest_bit, IR_B32, mask));
        ir_value wants = op2(r, IR_ieq, lane, source);
        for (uint32_t i = 0; i < dwords->count; i++) {
            ir_value value = op2(r, IR_read_lane, dwords->values[i], source);
            ir_set(builder, results[i], choose(r, wants, value, ir_get(builder, results[i])));
        }
        ir_set(builder, waiting, op2(r, IR_and, mask, op1(r, IR_not, ballot(r, wants))));
    }
    ir_end_loop(builder);
    ir_place(builder, done);
    for (uint32_t i = 0; i < dwords->count; i++)
        dwords->values[i] = ir_get(builder, results[i]);
}

/* Unlike a shuffle, a swizzle has the helper lanes of a fragment shader woken. */
static ir_value choose_in_quad(struct reader *r, ir_value dword, ir_value lane)
{
    ir_value each[4];
    for (uint32_t i = 0; i < 4; i++)
        each[i] = ir_build(r->builder, IR_quad_swizzle, IR_B32, dword, i * 0x55);
    return spv_pick(r, each, 4, lane);
}

static ir_value send(struct reader *r, struct route route, ir_value dword)
{
    switch (route.means) {
    case BY_READ_FIRST: return op1(r, IR_read_first, dword);
    case BY_READ_LANE: return op2(r, IR_read_lane, dword, route.lane);
    case BY_QUAD_SWIZZLE:
        return ir_build(r->builder, IR_quad_swizzle, IR_B32, dword, route.swizzle);
    case BY_QUAD_CHOICE: return choose_in_quad(r, dword, route.lane);
    default: return op2(r, IR_shuffle, dword, route.lane);
    }
}

static void exchange(struct reader *r, struct route route, const ir_value *from, uint32_t count,
                     ir_value *to)
{
    struct dwords dwords = {0};
    for (uint32_t i = 0; i < count; i++)
        add_dwords(r, &dwords, from[i]);
    if (route.means == BY_FAR_SHUFFLE)
        shuffle_far(r, &dwords, route.lane);
    else
        for (uint32_t i = 0; i < dwords.count; i++)
            dwords.values[i] = send(r, route, dwords.values[i]);
    for (uint32_t i = 0; i < count; i++)
        to[i] = from_dwords(r, &dwords.values[i * dwords.count / count], type_of(r, from[i]));
}

ir_value spv_read_first(struct reader *r, ir_value value)
{
    uint64_t known;
    if (!is_constant(r, value, &known))
        exchange(r, (struct route){.means = BY_READ_FIRST}, &value, 1, &value);
    return value;
}

uint32_t spv_cluster_size(const struct reader *r, uint32_t operand)
{
    uint32_t size = spv_constant_u32(r, spv_operand(r, operand));
    spv_require(r, is_power_of_two(size), "the cluster size is not a power of two");
    return min_u32(size, r->module->wave_size);
}

/* To a lane within the same aligned group of `span` lanes. */
static struct route shuffle_within(const struct reader *r, ir_value lane, uint32_t span)
{
    uint32_t reach = r->module->shuffle_reach;
    bool is_far = min_u32(span, spv_workgroup_lanes(r)) > reach;
    return (struct route){.means = is_far ? BY_FAR_SHUFFLE : BY_SHUFFLE, .lane = lane};
}

static struct route xor_route(struct reader *r, ir_value mask)
{
    const uint32_t identity = 0xe4; /* lanes 3, 2, 1, 0 */
    uint64_t known = r->module->wave_size - 1;
    if (is_constant(r, mask, &known) && known < 4)
        return (struct route){.means = BY_QUAD_SWIZZLE,
                              .swizzle = identity ^ (uint32_t)known * 0x55};
    uint32_t span = known < r->module->wave_size ? (uint32_t)known + 1 : r->module->wave_size;
    return shuffle_within(r, op2(r, IR_xor, spv_lane_id(r), mask), span);
}

/* To the lane at `index`, modulo `size`, in this lane's cluster. */
static struct route cluster_route(struct reader *r, ir_value index, uint32_t size)
{
    ir_value lane = op_int(r, IR_and, index, size - 1);
    if (size < r->module->wave_size)
        lane = op2(r, IR_or, lane, op_int(r, IR_and, spv_lane_id(r), ~(size - 1)));
    return shuffle_within(r, lane, size);
}

static struct route choose_route(struct reader *r)
{
    if (r->opcode == SpvOpGroupNonUniformBroadcastFirst)
        return (struct route){.means = BY_READ_FIRST};
    ir_value index = spv_resize(r, spv_scalar(r, 2, BASE_INT), IR_B32, false);
    uint32_t wave = r->module->wave_size;
    uint64_t known = 0;
    bool is_known = is_constant(r, index, &known);
    switch (r->opcode) {
    case SpvOpGroupNonUniformShuffleXor: return xor_route(r, index);
    case SpvOpGroupNonUniformShuffleUp:
        return shuffle_within(r, op2(r, IR_isub, spv_lane_id(r), index), wave);
    case SpvOpGroupNonUniformShuffleDown:
        return shuffle_within(r, op2(r, IR_iadd, spv_lane_id(r), index), wave);
    case SpvOpGroupNonUniformRotateKHR:
        return cluster_route(r, op2(r, IR_iadd, spv_lane_id(r), index),
                             r->operand_count > 3 ? spv_cluster_size(r, 3) : wave);
    case SpvOpGroupNonUniformQuadSwap:
        spv_require(r, is_known && known < 3, "the direction is not 0, 1 or 2");
        return xor_route(r, u32(r, (uint32_t)known + 1));
    case SpvOpGroupNonUniformQuadBroadcast:
        if (!is_known && r->module->interface.stage == IR_STAGE_FRAGMENT)
            return (struct route){.means = BY_QUAD_CHOICE, .lane = index};
        return is_known ? (struct route){.means = BY_QUAD_SWIZZLE, .swizzle = known % 4 * 0x55}
                        : cluster_route(r, index, 4);
    default:
        if (!is_known && r->opcode == SpvOpGroupNonUniformShuffle)
            return shuffle_within(r, index, wave);
        return (struct route){.means = BY_READ_LANE,
                              .lane = is_known ? u32(r, (uint32_t)known % wave)
                                               : spv_read_first(r, index)};
    }
}

static void exchange_all(struct reader *r, struct route route, const ir_value *from, uint32_t count,
                         ir_value *to)
{
    for (uint32_t i = 0; i < count; i += MAX_DWORDS / 2)
        exchange(r, route, from + i, min_u32(count - i, MAX_DWORDS / 2), to + i);
}

void spv_shuffle_nearby(struct reader *r, const ir_value *from, uint32_t count, ir_value lane,
                        ir_value *to)
{
    exchange_all(r, shuffle_within(r, lane, 32), from, count, to);
}

void spv_read_exchange(struct reader *r)
{
    require_subgroup_scope(r);
    const struct type *type = r->result_type;
    spv_require(r, type->base && type->kind != TYPE_MATRIX,
                "the result is not a scalar or a vector");
    const ir_value *from = spv_value(r, r->operands[1], type);
    struct route route = choose_route(r);
    exchange_all(r, route, from, type->scalar_count, spv_define(r));
}
