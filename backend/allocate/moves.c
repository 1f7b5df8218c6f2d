/* None of these instructions writes SCC, so a move may stand between a compare and its reader. */
#include "backend/allocate/moves.h"

enum { SCRATCH_OFFSET_RANGE = 1 << 12, MAX_SCRATCH_BYTES = 131056 };

static const struct ir_access slot_access = {IR_SPACE_PRIVATE, IR_DEREFERENCEABLE,
                                             .align_bytes = 4};

static struct mir_inst *emit(struct mover *mover, enum isa_op op, mir_operand def, mir_operand a,
                             mir_operand b)
{
    mover->latest = mir_new_inst(mover->function, op, def, a, b);
    return mir_insert_before(mover->block, mover->position, mover->latest);
}

static mir_operand operand_at(struct location location)
{
    if (location.is_constant)
        return mir_constant(location.number);
    return mir_register(location.file == MIR_SGPRS ? ISA_SGPR : ISA_VGPR, location.number, 1);
}

static struct location transit(struct mover *mover, enum mir_file file)
{
    struct mir_function *function = mover->function;
    if (file == MIR_VGPRS)
        return (struct location){.file = MIR_VGPRS, .number = transit_vgpr(function)};
    function->kernel->sgprs = function->file_size[MIR_SGPRS] + 1;
    return (struct location){.file = MIR_SGPRS, .number = function->file_size[MIR_SGPRS]};
}

struct location spare_location(struct mover *mover, struct location like)
{
    bool scalar = like.file == MIR_SGPRS || like.file == MIR_SGPR_SLOTS;
    enum mir_file slots = scalar ? MIR_SGPR_SLOTS : MIR_VGPR_SLOTS;
    uint32_t size = mover->function->file_size[slots];
    return size ? (struct location){.file = (uint8_t)slots, .number = size}
                : transit(mover, MIR_SGPRS);
}

/* Whether the two are the halves, in order, of something that s_mov_b64 can name. */
static bool are_halves(mir_operand low, mir_operand high)
{
    if (low.kind == ISA_CONSTANT)
        return low.value + 16 <= 80 && mir_same(mir_dword(low, 1), high);
    return low.value % 2 == 0 && mir_same(mir_dword(low, 1), high);
}

static void move_to_sgpr(struct mover *mover, mir_operand to, mir_operand from)
{
    struct isa_inst *latest = mover->latest ? &mover->latest->isa : NULL;
    if (!latest || latest->op != S_MOV_B32) {
        emit(mover, S_MOV_B32, to, from, MIR_NONE);
        return;
    }
    if (are_halves(to, latest->defs[0]) && are_halves(from, latest->srcs[0])) {
        latest->defs[0] = to;
        latest->srcs[0] = from;
    } else if (!are_halves(latest->defs[0], to) || !are_halves(latest->srcs[0], from)) {
        emit(mover, S_MOV_B32, to, from, MIR_NONE);
        return;
    }
    mir_set_op(mover->latest, S_MOV_B64);
    latest->defs[0].dwords = latest->srcs[0].dwords = 2;
}

static void access_lane(struct mover *mover, uint32_t slot, mir_operand def, mir_operand data)
{
    uint32_t lanes = mover->function->target->wave_size;
    mir_operand vgpr = mir_register(ISA_VGPR, first_slot_vgpr(mover->function) + slot / lanes, 1);
    if (def.kind)
        emit(mover, V_READLANE_B32, def, vgpr, mir_constant(slot % lanes));
    else
        emit(mover, V_WRITELANE_B32, vgpr, data, mir_constant(slot % lanes))->isa.srcs[2] = vgpr;
}

static void access_scratch(struct mover *mover, uint32_t slot, mir_operand def, mir_operand data)
{
    const struct isa_target *target = mover->function->target;
    bool architected = isa_has(target, ISA_ARCHITECTED_SCRATCH);
    uint32_t offset = mover->slots_offset_bytes + 4 * slot, near = offset % SCRATCH_OFFSET_RANGE;
    if (offset >= MAX_SCRATCH_BYTES)
        fail(mover->function->context, FAILURE_UNSUPPORTED,
             "the shader needs more than %u bytes of scratch for a lane", MAX_SCRATCH_BYTES);
    mir_operand far = MIR_NONE;
    if (offset != near) {
        /* A buffer's scalar offset counts the bytes of the whole wave. */
        far = operand_at(transit(mover, MIR_SGPRS));
        move_to_sgpr(mover, far,
                     mir_constant((offset - near) * (architected ? 1 : target->wave_size)));
    }
    static const uint16_t opcodes[2][2] = {{BUFFER_STORE_B32, BUFFER_LOAD_B32},
                                           {SCRATCH_STORE_B32, SCRATCH_LOAD_B32}};
    struct mir_inst *inst =
        emit(mover, opcodes[architected][def.kind != ISA_NONE], def,
             architected ? far : mir_scratch_descriptor(mover->function), MIR_NONE);
    inst->isa.srcs[2] = data;
    inst->isa.srcs[3] = architected ? MIR_NONE : far;
    inst->isa.imm = (int32_t)near;
    mir_add_access(mover->function, inst, &slot_access);
}

static bool is_in(struct location location, enum mir_file file)
{
    return !location.is_constant && location.file == file;
}

static void move_to_register(struct mover *mover, struct location to, struct location from)
{
    if (is_in(from, MIR_VGPR_SLOTS)) {
        access_scratch(mover, from.number, operand_at(to), MIR_NONE);
        return;
    }
    if (is_in(from, MIR_SGPR_SLOTS)) {
        struct location sgpr = to.file == MIR_SGPRS ? to : transit(mover, MIR_SGPRS);
        access_lane(mover, from.number, operand_at(sgpr), MIR_NONE);
        if (to.file == MIR_SGPRS)
            return;
        from = sgpr;
    }
    if (to.file == MIR_SGPRS)
        move_to_sgpr(mover, operand_at(to), operand_at(from));
    else
        emit(mover, V_MOV_B32, operand_at(to), operand_at(from), MIR_NONE);
}

void emit_move(struct mover *mover, struct location to, struct location from)
{
    if (to.file < MIR_SGPR_SLOTS) {
        move_to_register(mover, to, from);
        return;
    }
    enum mir_file registers = to.file == MIR_SGPR_SLOTS ? MIR_SGPRS : MIR_VGPRS;
    if (!is_in(from, registers)) {
        move_to_register(mover, transit(mover, registers), from);
        from = transit(mover, registers);
    }
    (to.file == MIR_SGPR_SLOTS ? access_lane : access_scratch)(mover, to.number, MIR_NONE,
                                                               operand_at(from));
}

void emit_swap(struct mover *mover, uint32_t vgpr, uint32_t other)
{
    mir_operand a = mir_register(ISA_VGPR, vgpr, 1), b = mir_register(ISA_VGPR, other, 1);
    if (isa_op_exists(mover->function->target, V_SWAP_B32)) {
        emit(mover, V_SWAP_B32, a, b, a)->isa.defs[1] = b;
        return;
    }
    emit(mover, V_XOR_B32, a, a, b);
    emit(mover, V_XOR_B32, b, a, b);
    emit(mover, V_XOR_B32, a, a, b);
}
