/* Ballots, and moving values between lanes. */
#include "backend/select/fragment.h"

static bool permutes_by_halves(const struct isa_target *target)
{
    return target->wave_size == 64 && isa_has(target, ISA_HALF_WAVE_BPERMUTE);
}

uint32_t backend_shuffle_reach(const struct isa_target *target)
{
    bool crosses_halves = !permutes_by_halves(target) || isa_op_exists(target, V_PERMLANE64_B32);
    return crosses_halves ? target->wave_size : 32;
}

mir_operand begin_whole_wave(struct selector *s)
{
    mir_operand saved_exec = new_mask(s);
    s->whole_wave = true;
    emit(s, MIR_MASK_OP(s->mir, S_OR_SAVEEXEC), saved_exec, mir_mask_constant(s->mir, true),
         MIR_NONE);
    return saved_exec;
}

void end_whole_wave(struct selector *s, mir_operand saved_exec)
{
    emit(s, MIR_MASK_OP(s->mir, S_MOV), mir_exec(s->mir), saved_exec, MIR_NONE);
    s->whole_wave = false;
}

static mir_operand ballot(struct selector *s, ir_value value)
{
    if (has_none_inactive(s, value))
        return operand_of(s, value);
    bool negated = false;
    mir_operand mask = ir_inst(s->ir, value)->op == IR_const ? operand_of(s, value)
                                                             : lane_mask(s, value, &negated);
    enum isa_op op = negated ? MIR_MASK_OP(s->mir, S_AND_NOT1) : MIR_MASK_OP(s->mir, S_AND);
    return emit(s, op, new_mask(s), mir_exec(s->mir), mask)->isa.defs[0];
}

static mir_operand lanes_below(struct selector *s, const mir_operand *mask)
{
    mir_operand count = valu(s, V_MBCNT_LO_U32_B32, mask[0], mir_constant(0), MIR_NONE);
    return s->mir->mask_dwords == 1 ? count : valu(s, V_MBCNT_HI_U32_B32, mask[1], count, MIR_NONE);
}

static mir_operand lane_id(struct selector *s)
{
    return lanes_below(s, (mir_operand[]){mir_constant(UINT32_MAX), mir_constant(UINT32_MAX)});
}

static mir_operand read_lane(struct selector *s, mir_operand data, mir_operand lane)
{
    lane = to_scalar(s, lane);
    if (lane.kind == ISA_CONSTANT)
        lane.value %= s->target->wave_size;
    return emit(s, V_READLANE_B32, new_sgprs(s, 1), data, lane)->isa.defs[0];
}

static mir_operand permute(struct selector *s, mir_operand address, mir_operand data)
{
    return emit(s, DS_BPERMUTE_B32, new_vgprs(s, 1), address, data)->isa.defs[0];
}

/* Swaps the halves of the wave and permutes that. The lane that is read stands in for one in the
 * other half, so it must be on whether or not it is active. */
static mir_operand permute_other_half(struct selector *s, mir_operand address, mir_operand data)
{
    mir_operand saved_exec = begin_whole_wave(s);
    s->mir->has_permlane = true;
    mir_operand swapped = emit(s, V_PERMLANE64_B32, new_vgprs(s, 1), data, MIR_NONE)->isa.defs[0];
    mir_operand result = permute(s, address, swapped);
    end_whole_wave(s, saved_exec);
    return result;
}

static mir_operand shuffle(struct selector *s, mir_operand data, mir_operand lane)
{
    mir_operand address = valu(s, V_LSHLREV_B32, mir_constant(2), lane, MIR_NONE);
    mir_operand near = permute(s, address, data);
    if (!permutes_by_halves(s->target) || s->module->shuffle_reach == 32)
        return near;
    mir_operand far = permute_other_half(s, address, data), is_near = new_mask(s);
    mir_operand difference = integer_op(s, IR_xor, lane, lane_id(s));
    emit_valu(s, V_CMP_LT_U32, is_near, difference, mir_constant(32), MIR_NONE);
    return valu(s, V_CNDMASK_B32, far, near, is_near);
}

static mir_operand read_across_quad(struct mir_inst *inst, uint32_t lanes)
{
    inst->isa.flags = ISA_DPP | ISA_BOUND_CTRL;
    inst->isa.imm = isa_dpp(ISA_DPP_QUAD_PERM | lanes, 0xf, 0xf);
    return inst->isa.defs[0];
}

mir_operand quad_swizzle(struct selector *s, mir_operand data, uint32_t lanes)
{
    return read_across_quad(emit(s, V_MOV_B32, new_vgprs(s, 1), data, MIR_NONE), lanes);
}

/* The helpers must still be on, as they were for the swizzle. */
bool subtract_in_quad(struct selector *s, const struct ir_inst *sum, mir_operand *out)
{
    for (unsigned side = 0; side < 2 && s->fragment->has_helpers && sum->type == IR_B32; side++) {
        const struct ir_inst *swizzle = foldable(s, sum->args[side]);
        if (swizzle->op != IR_quad_swizzle)
            continue;
        mir_operand data = operand_of(s, swizzle->args[0]);
        mir_operand other = float_source(s, sum->args[1 - side]);
        if (!is_vgpr(data) || !is_vgpr(other) || other.modifiers != ISA_NEG)
            continue;
        other.modifiers = 0;
        *out = read_across_quad(emit(s, V_SUB_F32, new_vgprs(s, 1), data, other), swizzle->aux);
        return true;
    }
    return false;
}

/* The constant of a shuffle from `lane_id ^ constant`, if it stays within 32 lanes; else 0. */
static uint32_t butterfly_distance(const struct selector *s, const struct ir_inst *shuffle)
{
    const struct ir_inst *lane = source_of(s, shuffle->args[1]);
    if (lane->op != IR_xor || ir_inst(s->ir, lane->args[0])->op != IR_lane_id)
        return 0;
    const struct ir_inst *distance = ir_inst(s->ir, lane->args[1]);
    return distance->op == IR_const && distance->args[0] < 32 ? distance->args[0] : 0;
}

static mir_operand butterfly(struct selector *s, mir_operand data, uint32_t distance)
{
    enum { OWN_LANES = 0xe4, EACH_LANE = 0x55, KEEP_LANE_BITS = 0x1f, XOR_SHIFT = 10 };
    if (distance < 4)
        return quad_swizzle(s, data, OWN_LANES ^ EACH_LANE * distance);
    struct mir_inst *swizzle = emit(s, DS_SWIZZLE_B32, new_vgprs(s, 1), data, MIR_NONE);
    swizzle->isa.imm = (int32_t)(distance << XOR_SHIFT | KEEP_LANE_BITS);
    return swizzle->isa.defs[0];
}

static mir_operand from_other_lane(struct selector *s, const struct ir_inst *inst)
{
    mir_operand data = operand_of(s, inst->args[0]);
    if (!is_vgpr(data) || inst->op == IR_read_first)
        return to_scalar(s, data);
    if (inst->op == IR_quad_swizzle)
        return quad_swizzle(s, data, inst->aux);
    mir_operand lane = operand_of(s, inst->args[1]);
    if (inst->op == IR_read_lane || !is_vgpr(lane))
        return read_lane(s, data, lane);
    uint32_t distance = butterfly_distance(s, inst);
    return distance ? butterfly(s, data, distance) : shuffle(s, data, lane);
}

void select_subgroup(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    switch (inst->op) {
    case IR_ballot: split(ballot(s, inst->args[0]), out); break;
    case IR_inverse_ballot:
        *out = to_sgprs(s, parts_of(s, inst->args[0]), s->mir->mask_dwords);
        break;
    case IR_lane_id: *out = lane_id(s); break;
    case IR_lanes_below: *out = lanes_below(s, parts_of(s, inst->args[0])); break;
    default: *out = from_other_lane(s, inst); break;
    }
}
