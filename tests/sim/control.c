/* Program control: branches, calls, waits, barriers, messages and the mode register. */
#include "stage.h"

enum {
    HW_MODE = 1,
    HW_FLAT_SCRATCH_LOW = 20,
    HW_FLAT_SCRATCH_HIGH = 21,
    HW_SHADER_CYCLES = 29,
    HW_SHADER_CYCLES_HIGH = 30
};
enum { ADDRESS_BITS = 48, MESSAGE_GET_REALTIME = 131 };
enum { ALWAYS, IF_SCC0, IF_SCC1, IF_VCCZ, IF_VCCNZ, IF_EXECZ, IF_EXECNZ };
enum { SIMULATED_MODE_BITS = 0x3ff };

static void do_nothing(struct wave *wave, const struct instruction *instruction)
{
    (void)wave, (void)instruction;
}

static void stop(struct wave *wave, const struct instruction *instruction)
{
    (void)instruction;
    report(wave->machine, "trap", "a wave must not get here");
}

static void end(struct wave *wave, const struct instruction *instruction)
{
    (void)instruction;
    end_wave(wave);
}

static void barrier(struct wave *wave, const struct instruction *instruction)
{
    (void)instruction;
    signal_barrier(wave);
    wait_at_barrier(wave);
}

/* Half of gfx12's barrier. Number -1 is the workgroup's. */
static void split_barrier(struct wave *wave, const struct instruction *instruction)
{
    bool signals = instruction->opcode->format == SOP1;
    if (signals ? instruction->source[0].constant != UINT32_MAX
                : instruction->immediate != UINT16_MAX)
        report(wave->machine, "unsupported", "only barrier -1 is simulated");
    (signals ? signal_barrier : wait_at_barrier)(wave);
}

static uint64_t next_address(const struct wave *wave)
{
    return wave->machine->program->image.address + wave->pc;
}

static void jump(struct wave *wave, uint64_t address)
{
    const struct sim_region *image = &wave->machine->program->image;
    if (wave->generation >= GFX12)
        address = (uint64_t)sign_extend(address, ADDRESS_BITS);
    if (address - image->address >= image->size || address % 4)
        report(wave->machine, "bad-jump", "there is no code at %#llx", (unsigned long long)address);
    wave->pc = (uint32_t)(address - image->address);
    charge_taken_branch(wave);
}

static bool holds(const struct wave *wave, unsigned condition)
{
    switch (condition) {
    case IF_SCC0: return !wave->scc;
    case IF_SCC1: return wave->scc;
    case IF_VCCZ: return lane_mask(wave, VCC) == 0;
    case IF_VCCNZ: return lane_mask(wave, VCC) != 0;
    case IF_EXECZ: return lane_mask(wave, EXEC) == 0;
    case IF_EXECNZ: return lane_mask(wave, EXEC) != 0;
    default: return true;
    }
}

static void get_pc(struct wave *wave, const struct instruction *instruction)
{
    write_scalar(wave, &instruction->result,
                 next_address(wave) & low_bits(wave->generation >= GFX12 ? ADDRESS_BITS : 64));
}

static void branch(struct wave *wave, const struct instruction *instruction)
{
    get_pc(wave, instruction);
    if (holds(wave, instruction->operation->variant))
        jump(wave,
             next_address(wave) + 4 * (uint64_t)sign_extend((uint64_t)instruction->immediate, 16));
}

static void set_pc(struct wave *wave, const struct instruction *instruction)
{
    uint64_t target = read_scalar(wave, &instruction->source[0]);
    get_pc(wave, instruction);
    jump(wave, target);
}

/* A field of all ones asks for no wait. */
static void wait_for_field(struct wave *wave, enum queue_id queue, unsigned count, unsigned bits)
{
    if (count >= low_bits(bits))
        return;
    wait_for(wave, queue, count);
    if (queue == DS_QUEUE && wave->generation < GFX12)
        wait_for(wave, SMEM_QUEUE, count);
}

static void wait(struct wave *wave, const struct instruction *instruction)
{
    uint32_t word = (uint32_t)instruction->immediate;
    if (wave->generation >= GFX12)
        report(wave->machine, "unsupported", "gfx12 has an instruction for each counter");
    wait_for_exports(wave, field(word, wave->generation >= GFX11 ? 0 : 4, 3));
    if (wave->generation >= GFX11) {
        wait_for_field(wave, VM_QUEUE, field(word, 10, 6), 6);
        wait_for_field(wave, DS_QUEUE, field(word, 4, 6), 6);
        return;
    }
    unsigned lgkm_bits = wave->generation <= GFX9 ? 4 : 6;
    unsigned vm_bits = wave->generation == GFX8 ? 4 : 6;
    wait_for_field(wave, VM_QUEUE, field(field(word, 0, 4) | field(word, 14, 2) << 4, 0, vm_bits),
                   vm_bits);
    wait_for_field(wave, DS_QUEUE, field(word, 8, lgkm_bits), lgkm_bits);
}

static void wait_for_one(struct wave *wave, const struct instruction *instruction)
{
    if (instruction->source[0].kind == REGISTER)
        report(wave->machine, "unsupported", "a count in a register is not simulated");
    uint32_t count = (uint32_t)instruction->immediate;
    if (instruction->operation->variant == EXPORT_COUNTER)
        wait_for_exports(wave, field(count, 0, 3));
    else
        wait_for_field(wave, instruction->operation->variant, field(count, 0, 6), 6);
}

static void wait_for_one_and_lds(struct wave *wave, const struct instruction *instruction)
{
    uint32_t counts = (uint32_t)instruction->immediate;
    wait_for_field(wave, instruction->operation->variant, field(counts, 8, 6), 6);
    wait_for_field(wave, DS_QUEUE, field(counts, 0, 6), 6);
}

static void ask_by_message(struct wave *wave, const struct instruction *instruction)
{
    unsigned message = field((uint32_t)instruction->immediate, 0, 8);
    if (message != MESSAGE_GET_REALTIME)
        report(wave->machine, "unsupported", "message %#x is not simulated", message);
    write_scalar(wave, &instruction->result, real_time(wave));
    count_event(wave, SMEM_QUEUE, instruction, TO_MEMORY);
}

static void send_message(struct wave *wave, const struct instruction *instruction)
{
    const struct stage *stage = wave->machine->stage;
    if (wave->generation >= GFX11 && instruction->immediate == MESSAGE_DEALLOC_VGPRS)
        wave->hazards.vgprs_released = true;
    else if (stage && stage->on_message)
        stage->on_message(stage->context, wave, (unsigned)instruction->immediate, wave->sgprs[M0]);
    else
        report(wave->machine, "unsupported", "message %#x is not simulated in this stage",
               instruction->immediate);
}

static bool is_flat_scratch(const struct wave *wave, unsigned id)
{
    return wave->generation > GFX9 && (id == HW_FLAT_SCRATCH_LOW || id == HW_FLAT_SCRATCH_HIGH);
}

static uint64_t hardware_register(const struct wave *wave, unsigned id)
{
    if (id == HW_MODE)
        return wave->mode;
    if (is_flat_scratch(wave, id))
        return field(wave->flat_scratch, id == HW_FLAT_SCRATCH_HIGH ? 32 : 0, 32);
    if (wave->generation >= GFX12 && (id == HW_SHADER_CYCLES || id == HW_SHADER_CYCLES_HIGH))
        return field(wave->cycle, id == HW_SHADER_CYCLES ? 0 : 32, 32);
    if (id != HW_SHADER_CYCLES || wave->generation <= GFX9)
        report(wave->machine, "unsupported", "hardware register %u is not simulated", id);
    return field(wave->cycle, 0, 20);
}

static void get_register(struct wave *wave, const struct instruction *instruction)
{
    uint32_t word = (uint32_t)instruction->immediate;
    uint64_t value = hardware_register(wave, field(word, 0, 6));
    write_scalar(wave, &instruction->result,
                 field(value, field(word, 6, 5), field(word, 11, 5) + 1));
}

static uint64_t with_field(uint64_t word, unsigned low, unsigned bits, uint64_t value)
{
    uint64_t mask = low_bits(bits) << low;
    return (word & ~mask) | (value << low & mask);
}

static void set_register(struct wave *wave, const struct instruction *instruction)
{
    uint32_t word = (uint32_t)instruction->immediate;
    unsigned id = field(word, 0, 6);
    uint32_t value =
        (uint32_t)with_field(hardware_register(wave, id), field(word, 6, 5), field(word, 11, 5) + 1,
                             read_scalar(wave, &instruction->source[0]));
    if (id == HW_MODE && !((value ^ wave->mode) & ~(uint32_t)SIMULATED_MODE_BITS))
        wave->mode = value;
    else if (is_flat_scratch(wave, id) && wave->generation == GFX10)
        wave->flat_scratch =
            with_field(wave->flat_scratch, id == HW_FLAT_SCRATCH_HIGH ? 32 : 0, 32, value);
    else
        report(wave->machine, "unsupported", "%#x in hardware register %u is not simulated", value,
               id);
}

static void set_mode_field(struct wave *wave, const struct instruction *instruction)
{
    wave->mode = (uint32_t)with_field(wave->mode, instruction->operation->variant, 4,
                                      (uint64_t)instruction->immediate);
}

static void start_indexing(struct wave *wave, const struct instruction *instruction)
{
    uint64_t m0 = with_field(wave->sgprs[M0], 0, 8, read_scalar(wave, &instruction->source[0]));
    wave->sgprs[M0] =
        (uint32_t)with_field(m0, 12, 4, field((uint32_t)instruction->immediate, 8, 4));
    wave->mode |= MODE_GPR_INDEX;
}

static void stop_indexing(struct wave *wave, const struct instruction *instruction)
{
    (void)instruction;
    wave->mode &= ~(uint32_t)MODE_GPR_INDEX;
}

#define OP(names, execute, result, source, traits, classes, variant) \
    {names, execute, {NULL}, {result, source}, traits, classes, variant}

const struct operation control_operations[] = {
    OP("nop", do_nothing, NONE, NONE, 0, S_NOP, 0),
    OP("clause", do_nothing, NONE, NONE, 0, CLAUSE, 0),
    OP("waitcnt_depctr wait_alu", do_nothing, NONE, NONE, 0, DEPCTR, 0),
    OP("delay_alu", do_nothing, NONE, NONE, 0, DELAY_ALU, 0),
    OP("setprio", do_nothing, NONE, NONE, 0, SETPRIO, 0),
    OP("sleep wait_bvhcnt inst_prefetch set_inst_prefetch_distance", do_nothing, NONE, NONE, 0, 0,
       0),
    OP("trap code_end", stop, NONE, NONE, 0, 0, 0),
    OP("endpgm", end, NONE, NONE, 0, ENDPGM, 0),
    OP("barrier", barrier, NONE, NONE, 0, 0, 0),
    OP("barrier_signal", split_barrier, NONE, U32, 0, 0, 0),
    OP("barrier_wait", split_barrier, NONE, NONE, 0, 0, 0),
    OP("branch", branch, NONE, NONE, 0, 0, ALWAYS),
    OP("cbranch_scc0", branch, NONE, NONE, 0, 0, IF_SCC0),
    OP("cbranch_scc1", branch, NONE, NONE, 0, 0, IF_SCC1),
    OP("cbranch_vccz", branch, NONE, NONE, TESTS_VCC, 0, IF_VCCZ),
    OP("cbranch_vccnz", branch, NONE, NONE, TESTS_VCC, 0, IF_VCCNZ),
    OP("cbranch_execz", branch, NONE, NONE, 0, 0, IF_EXECZ),
    OP("cbranch_execnz", branch, NONE, NONE, 0, 0, IF_EXECNZ),
    OP("call_b64", branch, U64, NONE, 0, 0, ALWAYS),
    OP("getpc_b64", get_pc, U64, NONE, 0, 0, 0),
    OP("setpc_b64", set_pc, NONE, U64, 0, 0, 0),
    OP("swappc_b64", set_pc, U64, U64, 0, 0, 0),
    OP("waitcnt", wait, NONE, NONE, 0, WAITCNT, 0),
    OP("waitcnt_vmcnt", wait_for_one, NONE, U32, 0, WAITCNT, VM_QUEUE),
    OP("waitcnt_vscnt", wait_for_one, NONE, U32, 0, WAITCNT, VS_QUEUE),
    OP("waitcnt_lgkmcnt", wait_for_one, NONE, U32, 0, WAITCNT, DS_QUEUE),
    OP("waitcnt_expcnt", wait_for_one, NONE, U32, 0, WAITCNT, EXPORT_COUNTER),
    OP("wait_loadcnt", wait_for_one, NONE, NONE, 0, WAITCNT, VM_QUEUE),
    OP("wait_storecnt", wait_for_one, NONE, NONE, 0, WAITCNT, VS_QUEUE),
    OP("wait_samplecnt", wait_for_one, NONE, NONE, 0, WAITCNT, SAMPLE_QUEUE),
    OP("wait_dscnt", wait_for_one, NONE, NONE, 0, WAITCNT, DS_QUEUE),
    OP("wait_kmcnt", wait_for_one, NONE, NONE, 0, WAITCNT, SMEM_QUEUE),
    OP("wait_expcnt", wait_for_one, NONE, NONE, 0, WAITCNT, EXPORT_COUNTER),
    OP("wait_loadcnt_dscnt", wait_for_one_and_lds, NONE, NONE, 0, WAITCNT, VM_QUEUE),
    OP("wait_storecnt_dscnt", wait_for_one_and_lds, NONE, NONE, 0, WAITCNT, VS_QUEUE),
    OP("sendmsg_rtn_b32", ask_by_message, U32, NONE, 0, 0, 0),
    OP("sendmsg_rtn_b64", ask_by_message, U64, NONE, 0, 0, 0),
    OP("sendmsg", send_message, NONE, NONE, 0, SENDMSG, 0),
    OP("getreg_b32", get_register, U32, NONE, 0, GETREG, 0),
    OP("setreg_b32", set_register, NONE, U32, 0, SETREG, 0),
    OP("setreg_imm32_b32", set_register, NONE, U32, LITERAL_SOURCE, SETREG, 0),
    OP("round_mode", set_mode_field, NONE, NONE, 0, 0, 0),
    OP("denorm_mode", set_mode_field, NONE, NONE, 0, DENORM_MODE, 4),
    OP("set_gpr_idx_on", start_indexing, NONE, U32, WRITES_M0, 0, 0),
    OP("set_gpr_idx_off", stop_indexing, NONE, NONE, 0, 0, 0),
    {0},
};
