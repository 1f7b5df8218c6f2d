/* Runs a dispatch. Workgroups start in order, up to RESIDENT_GROUPS at a time, and the seed decides
 * which wave runs next and for how long. */
#include "image.h"
#include "stage.h"
#include "valu.h"

#include <stdlib.h>

enum { LONGEST_TURN_LOG2 = 6, COMPLETION_ODDS = 8 };

static void step(struct wave *wave)
{
    struct machine *machine = wave->machine;
    const struct instruction *instruction = machine->program->decoded[wave->pc / 4];
    if (!instruction)
        instruction = decode_at(machine, wave->pc);
    machine->instruction = instruction;
    if (++machine->result->instructions > machine->dispatch->step_limit)
        report(machine, "step-limit", "the dispatch is still running after %llu instructions",
               (unsigned long long)machine->dispatch->step_limit);
    if (instruction->classes & (INDEXES_SOURCE | INDEXES_RESULT) ||
        (wave->mode & MODE_GPR_INDEX && instruction->classes & VALU))
        instruction = apply_indexing(wave, instruction);
    if (instruction->classes & IMAGE && wave->generation <= GFX9)
        fit_address_to_image(wave, machine->program->decoded[wave->pc / 4]);
    check_pending(wave, instruction);
    advance_clock(wave, instruction);
    check_hazards(wave, instruction);
    check_clauses(wave, instruction);
    instruction->opcode->executed = true;
    if (instruction->dual)
        instruction->dual->opcode->executed = true;
    wave->pc += instruction->bytes;
    instruction->operation->execute(wave, instruction);
}

static void make_ready(struct wave *wave)
{
    if (!wave->is_ready)
        wave->machine->ready[wave->machine->ready_count++] = wave;
    wave->is_ready = true;
}

static void release_barrier(struct workgroup *group)
{
    uint64_t latest = 0;
    for (unsigned i = 0; i < group->wave_count; i++)
        latest = group->waves[i].cycle > latest ? group->waves[i].cycle : latest;
    for (struct wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
        wave->cycle = latest;
        wave->barrier = wave->state == AT_BARRIER ? NOT_SIGNALLED : ALL_SIGNALLED;
        wave->state = RUNNING;
        make_ready(wave);
    }
    group->at_barrier = 0;
}

void signal_barrier(struct wave *wave)
{
    struct workgroup *group = wave->group;
    if (group->finished)
        report(wave->machine, "barrier", "%u wave(s) ended without reaching it", group->finished);
    if (wave->barrier != NOT_SIGNALLED)
        report(wave->machine, "barrier", "it has not waited since its signal at %#x",
               wave->barrier_offset);
    wave->barrier = SIGNALLED;
    wave->barrier_offset = wave->machine->instruction->offset;
    if (++group->at_barrier == group->wave_count)
        release_barrier(group);
}

void wait_at_barrier(struct wave *wave)
{
    if (wave->barrier == NOT_SIGNALLED)
        report(wave->machine, "barrier", "it waits for a barrier that it has not signalled");
    if (wave->barrier == ALL_SIGNALLED)
        wave->barrier = NOT_SIGNALLED;
    else
        wave->state = AT_BARRIER;
}

void end_wave(struct wave *wave)
{
    struct workgroup *group = wave->group;
    if (wave->barrier != NOT_SIGNALLED)
        report(wave->machine, "barrier", "it has not waited since its signal at %#x",
               wave->barrier_offset);
    for (const struct wave *other = group->waves; group->at_barrier; other++)
        if (other->barrier == SIGNALLED)
            report(wave->machine, "barrier", "it ends while wave %u waits at the barrier at %#x",
                   other->index, other->barrier_offset);
    wave->state = ENDED;
    group->finished++;
    wave->machine->result->cycles += wave->cycle;
    wave->machine->result->waves++;
}

static void start_next_group(struct machine *machine, struct workgroup *group)
{
    const uint32_t *counts = machine->dispatch->groups;
    if (machine->groups_started == (uint64_t)counts[0] * counts[1] * counts[2])
        return;
    launch_workgroup(machine, group, machine->groups_started++);
    for (unsigned i = 0; i < group->wave_count; i++)
        make_ready(&group->waves[i]);
}

static void take_turn(struct wave *wave)
{
    struct machine *machine = wave->machine;
    machine->wave = wave;
    if (wave->late_count && random_below(machine, COMPLETION_ODDS) == 0)
        complete_any_access(wave);
    unsigned longest = 1u << random_below(machine, LONGEST_TURN_LOG2 + 1);
    for (unsigned left = 1 + random_below(machine, longest); left && wave->state == RUNNING; left--)
        step(wave);
}

/* A wave that cannot run stays in the ready list until its late accesses have happened. */
void run_waves(struct machine *machine)
{
    while (machine->ready_count) {
        unsigned chosen = random_below(machine, machine->ready_count);
        struct wave *wave = machine->ready[chosen];
        if (machine->ready_count > 1 && random_below(machine, wave->laziness))
            continue;
        take_turn(wave);
        if (wave->state == RUNNING || wave->late_count)
            continue;
        wave->is_ready = false;
        machine->ready[chosen] = machine->ready[--machine->ready_count];
        if (wave->state == ENDED && ++wave->group->gone == wave->group->wave_count &&
            !machine->stage)
            start_next_group(machine, wave->group);
    }
    machine->groups_started = 0;
    machine->wave = NULL;
}

struct workgroup *create_waves(struct machine *machine, unsigned count)
{
    if (machine->groups_started == RESIDENT_GROUPS || count == 0 || count > MAX_GROUP_WAVES)
        report(machine, "bad-launch", "there is no room for a group of %u waves", count);
    struct workgroup *group = &machine->groups[machine->groups_started++];
    reset_workgroup(machine, group, count);
    for (unsigned i = 0; i < count; i++)
        make_ready(&group->waves[i]);
    return group;
}

static bool run_until_report(struct machine *machine, void (*body)(struct machine *, void *))
{
    if (setjmp(machine->stop))
        return false;
    prepare_machine(machine);
    machine->lanes =
        memset(allocate(machine, 2 * sizeof *machine->lanes), 0, 2 * sizeof *machine->lanes);
    body(machine, machine->stage ? machine->stage->context : NULL);
    return true;
}

static bool run_machine(struct machine *machine, void (*body)(struct machine *, void *))
{
    struct program *program = machine->program;
    bool finished = run_until_report(machine, body);
    release_allocations(machine);
    char *names = machine->result->opcodes, *end = names + strlen(names);
    for (unsigned i = 0; i < program->opcode_count; i++) {
        if (program->opcodes[i]->executed && !has_word(names, program->opcodes[i]->name))
            append_mnemonic(&end, program->opcodes[i]->name);
        program->opcodes[i]->executed = false;
    }
    return finished;
}

static void run_dispatch(struct machine *machine, void *context)
{
    (void)context;
    prepare_dispatch(machine);
    for (unsigned i = 0; i < RESIDENT_GROUPS; i++)
        start_next_group(machine, &machine->groups[i]);
    run_waves(machine);
}

bool sim_run(struct program *program, const struct sim_dispatch *dispatch,
             struct sim_result *result)
{
    struct machine machine = {
        .program = program, .dispatch = dispatch, .result = result, .random = dispatch->seed};
    return run_machine(&machine, run_dispatch);
}

bool run_stage(const struct stage *stage, struct sim_result *result,
               void (*body)(struct machine *, void *))
{
    stage->program->descriptor = (struct descriptor){.entry_offset = stage->entry_offset,
                                                     .wave_size = stage->wave_size,
                                                     .vgprs = stage->vgprs,
                                                     .sgprs = stage->sgprs,
                                                     .mode = stage->mode,
                                                     .wgp_mode = stage->wgp_mode,
                                                     .unordered_samples = stage->unordered_samples};
    struct machine machine = {.program = stage->program,
                              .dispatch = stage->dispatch,
                              .stage = stage,
                              .result = result,
                              .random = stage->dispatch->seed};
    return run_machine(&machine, body);
}

void set_parameters(struct wave *wave, uint32_t primitive_mask, unsigned attributes,
                    const struct parameter *values)
{
    wave->primitive_mask = primitive_mask;
    wave->attributes = attributes;
    wave->parameters = values;
}
