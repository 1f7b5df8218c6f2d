/* Clauses: the soft ones that XNACK may replay on gfx9, and the hard ones that s_clause makes. */
#include "machine.h"

enum { GFX10_LONGEST_CLAUSE = 63, GFX11_LONGEST_CLAUSE = 32 };

/* Until a member has a result, a replay finds every register as it was. */
static void check_soft_clause(struct wave *wave, const struct instruction *instruction)
{
    struct clauses *clauses = &wave->clauses;
    unsigned class = instruction->classes & (SMEM | VMEM);
    if (class != clauses->soft_class)
        *clauses = (struct clauses){.soft_class = class, .start = instruction->offset};
    if (!class)
        return;
    set_merge(&clauses->soft_reads, &instruction->reads);
    set_merge(&clauses->soft_writes, &instruction->writes);
    if (clauses->soft_has_result && instruction->classes & STORES)
        report(wave->machine, "xnack-clause", "a store joins the loads that begin at %#x",
               clauses->start);
    if (clauses->soft_has_result && sets_meet(&clauses->soft_reads, &clauses->soft_writes))
        report(wave->machine, "xnack-clause",
               "the group that begins at %#x both reads and writes %s, so it cannot be replayed",
               clauses->start,
               register_name(first_common(&clauses->soft_reads, &clauses->soft_writes, 0)).text);
    clauses->soft_has_result |= instruction->result.kind != ABSENT;
}

/* 0 for what no clause may hold. */
static unsigned hard_kind(const struct wave *wave, const struct instruction *instruction)
{
    unsigned distinct = SMEM | VMEM | FLAT | (wave->generation == GFX11 ? LOADS | STORES : 0);
    return instruction->classes & (SMEM | VMEM) ? instruction->classes & distinct : 0;
}

static void continue_hard_clause(struct wave *wave, const struct instruction *instruction)
{
    struct clauses *clauses = &wave->clauses;
    clauses->hard_left--;
    if (instruction->classes & S_NOP)
        return;
    unsigned kind = hard_kind(wave, instruction);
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
    unsigned longest = wave->generation == GFX11 ? GFX11_LONGEST_CLAUSE : GFX10_LONGEST_CLAUSE;
    if (length > longest)
        report(wave->machine, "hard-clause", "it holds %u instructions, but the limit is %u",
               length, longest);
    wave->clauses = (struct clauses){.hard_left = length, .start = instruction->offset};
}

void check_clauses(struct wave *wave, const struct instruction *instruction)
{
    if (wave->generation == GFX9 && wave->machine->program->xnack)
        check_soft_clause(wave, instruction);
    else if (wave->clauses.hard_left)
        continue_hard_clause(wave, instruction);
    else if (instruction->classes & CLAUSE)
        begin_hard_clause(wave, instruction);
}
