/* Reductions and scans. They turn the whole wave on, give the inactive lanes the operation's
 * identity, and combine lanes at doubling distances. DPP reaches within a row of 16 lanes; beyond
 * that GCN has row broadcasts, and RDNA a permute and reads of single lanes. */
#include "backend/select/selector.h"

enum { ALL_ROWS = 0xf, ODD_ROWS = 0xa, UPPER_ROWS = 0xc };
enum { SAME_LANE = 0xe4, SWAP_LANES = 0xb1, SWAP_PAIRS = 0x4e, SWIZZLE_SWAP_ROWS = 0x401f };

struct reduction {
    struct selector *s;
    enum ir_op op;
    enum ir_type type;
    unsigned dwords;
    mir_operand identity[2];
    mir_operand sum[2]; /* so far */
};

static uint64_t identity_bits(enum ir_op op, enum ir_type type)
{
    static const uint64_t one[] = {0x3c00, 0x3f800000, 0x3ff0000000000000};
    static const uint64_t infinity[] = {0x7c00, 0x7f800000, 0x7ff0000000000000};
    uint64_t sign = (uint64_t)1 << (ir_type_bits(type) - 1);
    switch (op) {
    case IR_imul: return 1;
    case IR_and:
    case IR_umin: return UINT64_MAX;
    case IR_smin: return sign - 1;
    case IR_smax: return sign;
    case IR_fmul: return one[type - IR_B16];
    case IR_fmin: return infinity[type - IR_B16];
    case IR_fmax: return infinity[type - IR_B16] | sign;
    default: return 0;
    }
}

static bool is_float(const struct reduction *r)
{
    return ir_ops[r->op].properties & IR_FLOAT;
}

static void combine(struct reduction *r, const mir_operand *other)
{
    struct selector *s = r->s;
    mir_operand sum[2] = {r->sum[0], r->sum[1]};
    if (is_float(r)) {
        mir_operand a = float_operand(s, r->type, other), b = float_operand(s, r->type, sum);
        mir_operand result = new_vgprs(s, r->dwords);
        emit_valu(s, float_opcode(r->op, r->type), result, a, b, MIR_NONE);
        split(result, r->sum);
    } else if (r->dwords == 2) {
        integer64_op(s, r->op, other, sum, r->sum);
    } else {
        r->sum[0] = integer_op(s, r->op, other[0], sum[0]);
    }
}

static void set_dpp(struct mir_inst *inst, unsigned control, unsigned rows)
{
    inst->isa.flags |= ISA_DPP;
    inst->isa.imm = isa_dpp(control, rows, 0xf);
}

/* Lanes that the move leaves out hold the identity. */
static void move_by_dpp(struct reduction *r, const mir_operand *from, unsigned control,
                        unsigned rows, mir_operand *moved)
{
    for (unsigned i = 0; i < r->dwords; i++) {
        moved[i] = to_mutable_vgprs(r->s, &r->identity[i], 1);
        set_dpp(emit(r->s, V_MOV_B32, mir_updated(moved[i]), from[i], MIR_NONE), control, rows);
    }
}

static void combine_by_dpp(struct reduction *r, const mir_operand *from, unsigned control,
                           unsigned rows)
{
    enum isa_op op = is_float(r) ? float_opcode(r->op, IR_B32) : vector_opcode(r->op);
    if (r->type == IR_B32 && r->op != IR_imul && isa_op_exists(r->s->target, op)) {
        mir_operand sum = mir_make_mutable(r->s->mir, r->sum[0]);
        set_dpp(emit(r->s, op, mir_updated(sum), from[0], sum), control, rows);
        return;
    }
    mir_operand moved[2] = {0};
    move_by_dpp(r, from, control, rows, moved);
    combine(r, moved);
}

/* Gives each lane the last sum of the other row of its 32 lanes; on GCN, that row's like lane. */
static void read_other_row(struct reduction *r, mir_operand *other)
{
    struct selector *s = r->s;
    s->mir->has_permlane |= !isa_has(s->target, ISA_DPP_ROW_BROADCAST);
    for (unsigned i = 0; i < r->dwords; i++) {
        other[i] = new_vgprs(s, 1);
        if (isa_has(s->target, ISA_DPP_ROW_BROADCAST))
            emit(s, DS_SWIZZLE_B32, other[i], r->sum[i], MIR_NONE)->isa.imm = SWIZZLE_SWAP_ROWS;
        else
            emit(s, V_PERMLANEX16_B32, other[i], r->sum[i], mir_constant(UINT32_MAX))->isa.srcs[2] =
                mir_constant(UINT32_MAX);
    }
}

static void read_lane(struct reduction *r, unsigned lane, mir_operand *out)
{
    for (unsigned i = 0; i < r->dwords; i++)
        out[i] = emit(r->s, V_READLANE_B32, new_sgprs(r->s, 1), r->sum[i], mir_constant(lane))
                     ->isa.defs[0];
}

static void broadcast_rows(struct reduction *r)
{
    combine_by_dpp(r, r->sum, ISA_DPP_ROW_BCAST15, ODD_ROWS);
    combine_by_dpp(r, r->sum, ISA_DPP_ROW_BCAST31, UPPER_ROWS);
}

/* Leaves a cluster's result in all of its lanes, or that of 64 lanes in the last. */
static void reduce(struct reduction *r, unsigned cluster_size)
{
    static const uint16_t mirrors[] = {SWAP_LANES, SWAP_PAIRS, ISA_DPP_ROW_HALF_MIRROR,
                                       ISA_DPP_ROW_MIRROR};
    for (unsigned i = 0; i < ARRAY_LENGTH(mirrors) && 2U << i <= cluster_size; i++)
        combine_by_dpp(r, r->sum, mirrors[i], ALL_ROWS);
    if (cluster_size == 64 && isa_has(r->s->target, ISA_DPP_ROW_BROADCAST)) {
        broadcast_rows(r);
        return;
    }
    mir_operand other[2] = {0};
    if (cluster_size >= 32) {
        read_other_row(r, other);
        combine(r, other);
    }
    if (cluster_size == 64) {
        read_lane(r, 31, other);
        combine(r, other);
    }
}

static void scan(struct reduction *r)
{
    for (unsigned distance = 1; distance < 16; distance *= 2)
        combine_by_dpp(r, r->sum, ISA_DPP_ROW_SHR + distance, ALL_ROWS);
    if (isa_has(r->s->target, ISA_DPP_ROW_BROADCAST)) {
        broadcast_rows(r);
        return;
    }
    mir_operand other[2] = {0};
    read_other_row(r, other);
    combine_by_dpp(r, other, SAME_LANE, ODD_ROWS);
    if (r->s->target->wave_size == 64) {
        read_lane(r, 31, other);
        for (unsigned i = 0; i < r->dwords; i++)
            other[i] = to_vgprs(r->s, &other[i], 1);
        combine_by_dpp(r, other, SAME_LANE, UPPER_ROWS);
    }
}

static void shift_up_one_lane(struct reduction *r)
{
    struct selector *s = r->s;
    bool crosses_rows = isa_has(s->target, ISA_DPP_ROW_BROADCAST);
    mir_operand moved[2] = {0}, carried[2] = {0};
    move_by_dpp(r, r->sum, crosses_rows ? ISA_DPP_WAVE_SHR1 : ISA_DPP_ROW_SHR + 1, ALL_ROWS, moved);
    for (unsigned lane = 16; lane < s->target->wave_size && !crosses_rows; lane += 16) {
        read_lane(r, lane - 1, carried);
        for (unsigned i = 0; i < r->dwords; i++)
            emit(s, V_WRITELANE_B32, mir_updated(moved[i]), carried[i], mir_constant(lane))
                ->isa.srcs[2] = moved[i];
    }
    memcpy(r->sum, moved, sizeof moved);
}

void select_reduction(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    uint64_t identity = identity_bits(ir_reduction_op(inst), inst->type);
    struct reduction r = {
        s, ir_reduction_op(inst), inst->type, part_count(inst),
        .identity = {mir_constant((uint32_t)identity), mir_constant((uint32_t)(identity >> 32))}};
    const mir_operand *own = parts_of(s, inst->args[0]);
    uint32_t wave_size = s->target->wave_size;
    bool one_result = inst->op == IR_reduce && ir_cluster_size(inst) >= wave_size;
    /* Taking a lane's own share out again is cheaper than shifting. */
    bool subtract_own = inst->op == IR_exclusive_scan && r.op == IR_iadd && r.dwords == 1;

    mir_operand active = begin_whole_wave(s);
    for (unsigned i = 0; i < r.dwords; i++)
        r.sum[i] = valu(s, V_CNDMASK_B32, r.identity[i], own[i], active);
    if (inst->op == IR_exclusive_scan && !subtract_own)
        shift_up_one_lane(&r);
    if (inst->op == IR_reduce)
        reduce(&r, min_u32(ir_cluster_size(inst), wave_size));
    else
        scan(&r);
    end_whole_wave(s, active);

    if (one_result)
        read_lane(&r, wave_size - 1, out);
    else if (subtract_own)
        *out = integer_op(s, IR_isub, r.sum[0], own[0]);
    else
        for (unsigned i = 0; i < r.dwords; i++)
            out[i] = valu(s, V_MOV_B32, r.sum[i], MIR_NONE, MIR_NONE);
}
