/* The cycle estimate: each wave issues in order with a SIMD to itself, and stalls for the results
 * of the ALU, at waits and at barriers. docs/simulator.md gives the model. */
#include "machine.h"

static const struct costs {
    unsigned issue, lanes_per_cycle, salu_latency, valu_latency, taken_branch;
    unsigned smem_latency, ds_latency, vmem_latency;
} gcn = {4, 16, 0, 0, 16, 40, 64, 320}, rdna = {1, 32, 1, 4, 16, 40, 40, 320};

enum { QUARTER_RATE_FACTOR = 4, DOUBLE_PRECISION_FACTOR = 16, ARBITRATION_CYCLES = 4 };

static const struct costs *costs_of(const struct program *program)
{
    return program->processor->generation <= GFX9 ? &gcn : &rdna;
}

static unsigned slowness(const struct instruction *instruction)
{
    const uint8_t *types = instruction->operation->types;
    if (types[0] == F64 || types[1] == F64)
        return DOUBLE_PRECISION_FACTOR;
    return instruction->classes & (TRANS | QUARTER_RATE) ? QUARTER_RATE_FACTOR : 1;
}

void estimate_cost(const struct program *program, struct instruction *instruction)
{
    const struct costs *costs = costs_of(program);
    uint64_t classes = instruction->classes;
    unsigned passes = program->descriptor.wave_size / costs->lanes_per_cycle;
    instruction->issue_cycles = costs->issue * wait_states(instruction);
    instruction->latency_cycles = classes & SMEM ? costs->smem_latency : costs->salu_latency;
    if (classes & VALU) {
        instruction->issue_cycles = passes * slowness(instruction);
        instruction->latency_cycles = costs->valu_latency;
    } else if (classes & DELAY_ALU) {
        instruction->issue_cycles = 0;
    } else if (classes & (EXPORT | PARAM_LOAD)) {
        instruction->issue_cycles = passes;
    } else if (classes & (VMEM | DS)) {
        instruction->issue_cycles = passes * ((instruction->operation->variant + 3) / 4);
        instruction->latency_cycles = classes & DS ? costs->ds_latency : costs->vmem_latency;
    }
}

static void set_ready(struct wave *wave, const struct operand *result, uint64_t cycle)
{
    for (unsigned i = 0; result->kind == REGISTER && i < result->dwords; i++)
        wave->ready_cycle[result->reg + i] = cycle;
}

/* Bit n: the instruction after the next n is one whose dependence s_delay_alu names. */
static unsigned announced_by(const struct instruction *delay)
{
    uint32_t word = (uint32_t)delay->immediate;
    return (field(word, 0, 4) != 0) | (unsigned)(field(word, 7, 4) != 0) << field(word, 4, 3);
}

/* Before RDNA, neighbours of one kind are a clause as they stand. */
static bool continues_clause(const struct wave *wave, const struct instruction *instruction)
{
    const struct instruction *previous = recall(&wave->hazards.all, 0);
    if (wave->generation > GFX9)
        return wave->clauses.hard_left && wave->clauses.hard_kind;
    return previous && previous->classes & instruction->classes & (SMEM | VMEM);
}

/* What other waves would cost this one, or this one them. */
static uint64_t contention(struct wave *wave, const struct instruction *instruction, uint64_t stall)
{
    bool announced = wave->announced & 1;
    wave->announced =
        instruction->classes & DELAY_ALU ? announced_by(instruction) : wave->announced >> 1;
    if (instruction->classes & (SMEM | VMEM))
        return continues_clause(wave, instruction) ? 0 : ARBITRATION_CYCLES;
    return wave->generation >= GFX11 && instruction->classes & VALU && !announced ? stall : 0;
}

void advance_clock(struct wave *wave, const struct instruction *instruction)
{
    uint64_t cycle = wave->cycle;
    for (size_t word = 0; word < COUNT(instruction->reads.words); word++)
        for_each_lane(bit, instruction->reads.words[word]) if (wave->ready_cycle[64 * word + bit] >
                                                               cycle) cycle =
            wave->ready_cycle[64 * word + bit];
    wave->cycle =
        cycle + instruction->issue_cycles + contention(wave, instruction, cycle - wave->cycle);
    if (!(instruction->classes & (SALU | VALU)))
        return;
    for (const struct instruction *half = instruction; half; half = half->dual) {
        set_ready(wave, &half->result, wave->cycle + instruction->latency_cycles);
        set_ready(wave, &half->mask_result, wave->cycle + instruction->latency_cycles);
    }
}

void charge_taken_branch(struct wave *wave)
{
    wave->cycle += costs_of(wave->machine->program)->taken_branch;
}
