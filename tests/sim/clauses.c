/* Clauses: the soft ones that XNACK may replay on gfx9, and the hard ones that s_clause makes. */
#include "machine.h"

enum { GFX10_LONGEST_CLAUSE = 63, GFX11_LONGEST_CLAUSE = 32, REPLAY_ODDS = 4 };

/* The last member faults after the others have written their results, and all the loads run again.
 * The counters see each once. */
static void replay(struct wave *wave)
{
    const struct instruction *next = wave->machine->instruction;
    complete_accesses(wave, VM_QUEUE, UINT64_MAX);
    wave->replaying = true;
    for (unsigned i = 0; i < wave->clauses.load_count; i++) {
        const struct instruction *load = wave->machine->instruction = wave->clause_loads[i];
        load->operation->execute(wave, load);
    }
    wave->replaying = false;
    wave->machine->instruction = next;
}

static void check_replay_is_safe(struct wave *wave, const struct instruction *instruction)
{
    const struct clauses *clauses = &wave->clauses;
    if (instruction->classes & STORES)
        report(wave->machine, "xnack-clause", "a store joins the loads that begin at %#x",
               clauses->start);
    if (sets_meet(&clauses->soft_reads, &clauses->soft_writes))
        report(wave->machine, "xnack-clause",
               "the group that begins at %#x both reads and writes %s, so it cannot be replayed",
               clauses->start,
               register_name(first_common(&clauses->soft_reads, &clauses->soft_writes, 0)).text);
}

/* Until a member has a result, a replay finds every register as it was. */
static void check_soft_clause(struct wave *wave, const struct instruction *instruction)
{
    struct clauses *clauses = &wave->clauses;
    uint64_t class = instruction->classes & (SMEM | VMEM);
    if (class != clauses->soft_class && clauses->may_replay && clauses->load_count < MAX_REPLAYED &&
        random_below(wave->machine, REPLAY_ODDS) == 0)
        replay(wave);
    if (class != clauses->soft_class)
        *clauses = (struct clauses){.soft_class = class, .start = instruction->offset};
    if (!class)
        return;
    set_merge(&clauses->soft_reads, &instruction->reads);
    set_merge(&clauses->soft_writes, &instruction->writes);
    if (clauses->soft_has_result && !wave->machine->dispatch->unchecked_replay)
        check_replay_is_safe(wave, instruction);
    if ((instruction->classes & (LOADS | STORES | LDS_DMA)) == LOADS &&
        clauses->load_count < MAX_REPLAYED)
        wave->clause_loads[clauses->load_count++] = instruction;
    clauses->may_replay = clauses->soft_has_result;
    clauses->soft_has_result |= instruction->result.kind != ABSENT;
}

/* 0 for what no clause may hold. */
static uint64_t hard_kind(const struct wave *wave, const struct instruction *instruction)
{
    uint64_t distinct =
        SMEM | VMEM | FLAT | (wave->generation >= GFX11 ? LOADS | STORES | IMAGE | SAMPLES : 0);
    return instruction->classes & (SMEM | VMEM) ? instruction->classes & distinct : 0;
}

static void continue_hard_clause(struct wave *wave, const struct instruction *instruction)
{
    struct clauses *clauses = &wave->clauses;
    clauses->hard_left--;
    if (instruction->classes & S_NOP)
        return;
    uint64_t kind = hard_kind(wave, instruction);
    if (!kind)
        report(wave->machine, "hard-clause", "it cannot be inside the clause at %#x",
               clauses->start);
    if (clauses->hard_kind && kind != clauses->hard_kind)
        report(wave->machine, "hard-clause", "the clause at %#x holds another kind",
               clauses->start);
    clauses->hard_kind = kind;
}

static void begin_hard_clause(struct wave *wave, const struct instruction *instruction)
{
    unsigned length = field((uint32_t)instruction->immediate, 0, 6) + 1;
    unsigned longest = wave->generation >= GFX11 ? GFX11_LONGEST_CLAUSE : GFX10_LONGEST_CLAUSE;
    if (length > longest)
        report(wave->machine, "hard-clause", "it holds %u instructions, but the limit is %u",
               length, longest);
    wave->clauses = (struct clauses){.hard_left = length, .start = instruction->offset};
}

void check_clauses(struct wave *wave, const struct instruction *instruction)
{
    if (wave->generation <= GFX9 && wave->machine->program->xnack)
        check_soft_clause(wave, instruction);
    else if (wave->clauses.hard_left)
        continue_hard_clause(wave, instruction);
    else if (instruction->classes & CLAUSE)
        begin_hard_clause(wave, instruction);
}
