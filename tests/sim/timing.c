/* The cycle estimate: each wave issues in order with a SIMD to itself, and stalls for the results
 * of the ALU, at waits and at barriers. docs/simulator.md gives the model. */
#include "machine.h"

static const struct costs {
    unsigned issue, lanes_per_cycle, salu_latency, valu_latency, taken_branch;
    unsigned smem_latency, ds_latency, vmem_latency;
} gcn = {4, 16, 0, 0, 16, 40, 64, 320}, rdna = {1, 32, 1, 4, 16, 40, 40, 320};

enum { QUARTER_RATE_FACTOR = 4, DOUBLE_PRECISION_FACTOR = 16 };

static const struct costs *costs_of(const struct program *program)
{
    return program->processor->generation == GFX9 ? &gcn : &rdna;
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
    unsigned classes = instruction->classes;
    unsigned passes = program->descriptor.wave_size / costs->lanes_per_cycle;
    instruction->issue_cycles = costs->issue * wait_states(instruction);
    instruction->latency_cycles = classes & SMEM ? costs->smem_latency : costs->salu_latency;
    if (classes & VALU) {
        instruction->issue_cycles = passes * slowness(instruction);
        instruction->latency_cycles = costs->valu_latency;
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

void advance_clock(struct wave *wave, const struct instruction *instruction)
{
    uint64_t cycle = wave->cycle;
    for (size_t word = 0; word < COUNT(instruction->reads.words); word++)
        for_each_lane(bit, instruction->reads.words[word]) if (wave->ready_cycle[64 * word + bit] >
                                                               cycle) cycle =
            wave->ready_cycle[64 * word + bit];
    wave->cycle = cycle + instruction->issue_cycles;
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
