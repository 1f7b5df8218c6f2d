/* The shader's own cycle counter, and the device's real-time one. */
#include "backend/select/selector.h"

enum { GET_REALTIME = 131, SHADER_CYCLES = 29, SHADER_CYCLES_HIGH = 30, SHADER_CYCLES_BITS = 20 };

static mir_operand read_register(struct selector *s, unsigned number, unsigned bits)
{
    struct mir_inst *read = emit(s, S_GETREG_B32, new_sgprs(s, 1), MIR_NONE, MIR_NONE);
    read->isa.imm = (int32_t)(number | (bits - 1) << 11);
    return read->isa.defs[0];
}

/* If the high half moved on between the reads, the time at which it did lies between them. */
static void read_both_halves(struct selector *s, mir_operand *out)
{
    mir_operand before = read_register(s, SHADER_CYCLES_HIGH, 32);
    mir_operand low = read_register(s, SHADER_CYCLES, 32);
    out[1] = read_register(s, SHADER_CYCLES_HIGH, 32);
    emit(s, S_CMP_EQ_U32, MIR_NONE, before, out[1]);
    out[0] = salu(s, S_CSELECT_B32, low, mir_constant(0));
}

void select_clock(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    bool realtime = inst->aux == IR_SCOPE_DEVICE;
    enum isa_op op = realtime ? S_MEMREALTIME : S_MEMTIME;
    bool by_message = !isa_op_exists(s->target, op);
    if (realtime || !by_message) {
        struct mir_inst *read =
            emit(s, by_message ? S_SENDMSG_RTN_B64 : op, new_sgprs(s, 2), MIR_NONE, MIR_NONE);
        read->isa.imm = by_message ? GET_REALTIME : 0;
        split(read->isa.defs[0], out);
    } else if (isa_has(s->target, ISA_WIDE_CYCLE_COUNTER)) {
        read_both_halves(s, out);
    } else { /* Vulkan lets a clock wrap */
        out[0] = read_register(s, SHADER_CYCLES, SHADER_CYCLES_BITS);
        out[1] = mir_constant(0);
    }
}
