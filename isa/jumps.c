/* The sequences that reach any address: long branches, calls and the addresses of tables. */
#include "isa/layout.h"

/* Stands for a literal whose value is not yet known. */
enum { PLACEHOLDER = INT32_MAX };

enum isa_op isa_opposite_branch(enum isa_op branch)
{
    switch (branch) {
    case S_CBRANCH_SCC0: return S_CBRANCH_SCC1;
    case S_CBRANCH_SCC1: return S_CBRANCH_SCC0;
    case S_CBRANCH_VCCZ: return S_CBRANCH_VCCNZ;
    case S_CBRANCH_VCCNZ: return S_CBRANCH_VCCZ;
    case S_CBRANCH_EXECZ: return S_CBRANCH_EXECNZ;
    case S_CBRANCH_EXECNZ: return S_CBRANCH_EXECZ;
    default: return ISA_NO_OP;
    }
}

static uint8_t append(struct isa_jump *jump, struct isa_inst inst)
{
    jump->insts[jump->count] = inst;
    return jump->count++;
}

static void wait_if(struct isa_jump *jump, bool condition)
{
    enum { WAIT_FOR_SALU_WRITES = 0xfffe };
    if (condition)
        append(jump, (struct isa_inst){.op = S_WAITCNT_DEPCTR, .imm = WAIT_FOR_SALU_WRITES});
}

static uint8_t append_addition(struct isa_jump *jump, enum isa_op op, struct isa_operand half,
                               uint32_t value)
{
    struct isa_operand addend = {.kind = ISA_CONSTANT, .dwords = 1, .value = value};
    return append(jump, (struct isa_inst){.op = op, .defs = {half}, .srcs = {half, addend}});
}

/* Leaves the address in the pair. If the VALU may have read the pair, there are hazards: on gfx11
 * for the first write, and on gfx12 for every one. */
static struct isa_jump compute_address(const struct isa_target *target, struct isa_operand pair,
                                       uint32_t high_addend, bool is_shared)
{
    struct isa_operand low = {.kind = pair.kind, .dwords = 1, .value = pair.value};
    struct isa_operand high = {.kind = pair.kind, .dwords = 1, .value = pair.value + 1};
    bool always_waits = is_shared && isa_has(target, ISA_SGPR_READ_HAZARD);
    bool may_be_mask =
        is_shared && isa_has(target, ISA_MASK_WRITE_HAZARD) && target->wave_size == 64;
    struct isa_jump jump = {0};

    append(&jump, (struct isa_inst){.op = S_GETPC_B64, .defs = {pair}});
    wait_if(&jump, always_waits || may_be_mask);
    /* gfx12 gives the 48 bits of the address without their sign. */
    if (target->chip->generation >= ISA_GFX12)
        append(&jump, (struct isa_inst){.op = S_SEXT_I32_I16, .defs = {high}, .srcs = {high}});
    jump.add_low = append_addition(&jump, S_ADD_U32, low, PLACEHOLDER);
    wait_if(&jump, always_waits);
    jump.add_high = append_addition(&jump, S_ADDC_U32, high, high_addend);
    wait_if(&jump, always_waits);
    return jump;
}

/* The pair is one that the encoder adds to the kernel, so nothing else touches it. */
struct isa_jump isa_long_branch(const struct isa_kernel *kernel, bool goes_back)
{
    struct isa_operand pair = {.kind = ISA_SGPR, .dwords = 2, .value = kernel->sgprs - 2};
    struct isa_jump jump =
        compute_address(&kernel->target, pair, goes_back ? UINT32_MAX : 0, false);
    append(&jump, (struct isa_inst){.op = S_SETPC_B64, .srcs = {pair}});
    return jump;
}

struct isa_jump isa_sequence(const struct isa_target *target, const struct isa_inst *inst)
{
    struct isa_operand pair = inst->defs[0];
    if (inst->op == TABLE_ADDRESS)
        return compute_address(target, pair, 0, true);
    struct isa_jump jump = compute_address(target, pair, PLACEHOLDER, true);
    append(&jump, (struct isa_inst){.op = S_SWAPPC_B64, .defs = {pair}, .srcs = {pair}});
    return jump;
}
