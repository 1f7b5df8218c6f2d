/* Fill the cycles in which an instruction would wait for a result with work that is ready.
 * Needs:  registers and branches; no waits yet.
 * Leaves: memory accesses in their order and their bundles; nothing moved across an instruction
 *         that is ISA_ORDERED.
 * Method: each instruction in turn takes the first free cycle of a timetable at which its sources
 *         are ready and its results' registers are no longer needed. So there is no graph and no
 *         list of candidates, and later work drops into the gaps that earlier work has left. The
 *         timetable spans a bounded number of cycles, so this is linear. Where the chip can issue
 *         two VALU instructions as one, a cycle that has only one is as good as free. */
#include "backend/mir.h"
#include "isa/dual.h"

typedef uint64_t cycle;

enum { HORIZON = 1024 };
/* How many partners an instruction tries, and how many cycles it gives up to have one. */
enum { MAX_PARTNERS = 8, PATIENCE = 2 };

/* From issue to use, in instructions. RDNA's ALU figures are exact; those of memory are typical. */
static const struct latencies {
    uint16_t salu, valu, trans, valu_to_sgpr, before_dpp, smem, ds, vmem, export;
} gcn = {1, 1, 4, 6, 2, 10, 16, 80, 4}, rdna = {2, 5, 10, 5, 0, 20, 20, 320, 16};

/* When a register can next be read, and written. */
struct availability {
    cycle ready, free;
};

/* What has no register is ordered as if each instruction of its kind wrote one. */
enum {
    FIRST_VGPR = ISA_SGPR_NUMBERS,
    SCC = FIRST_VGPR + ISA_MAX_VGPRS,
    SCALAR_MEMORY,
    VECTOR_MEMORY,
    PARAMETERS,
    NO_REGISTER,
    REGISTER_COUNT
};

/* Instructions that stay together. They count as one cycle. */
struct run {
    struct mir_inst *first, *last;
};

struct timetable {
    struct mir_function *function;
    struct latencies latencies;
    struct mir_block *block; /* its list ends with the last instruction before `start` */
    cycle start, end;
    uint64_t taken[HORIZON / 64];  /* these are rings */
    uint64_t single[HORIZON / 64]; /* taken by what could be half of a VOPD */
    struct run runs[HORIZON];
    struct isa_claims claims[HORIZON]; /* of those */
    bool pairs;
    struct isa_operand *thirds; /* for the next V_DUAL */
    struct availability registers[REGISTER_COUNT];
};

static const uint32_t reads_exec = ISA_VALU | ISA_VMEM | ISA_DS | ISA_EXPORT | ISA_PARAM_LOAD;

static cycle later(cycle a, cycle b)
{
    return a > b ? a : b;
}

/* The timetable. */

static void append(struct mir_block *block, struct run run)
{
    run.first->previous = block->last;
    *(block->last ? &block->last->next : &block->first) = run.first;
    block->last = run.last;
}

/* Moves the instructions of the words that begin before `until` to the block. */
static void issue_until(struct timetable *t, cycle until)
{
    for (cycle word = t->start / 64; word * 64 < until && word * 64 < t->end; word++) {
        const struct run *runs = &t->runs[word * 64 % HORIZON];
        for (uint64_t bits = t->taken[word % (HORIZON / 64)]; bits; bits &= bits - 1)
            append(t->block, runs[lowest_bit(bits)]);
        t->taken[word % (HORIZON / 64)] = t->single[word % (HORIZON / 64)] = 0;
    }
    t->start = until;
}

static inline cycle free_cycle(struct timetable *t, cycle earliest)
{
    for (cycle at = earliest;; at = (at | 63) + 1) {
        if (at / 64 - t->start / 64 >= HORIZON / 64)
            issue_until(t, (at | 63) + 1 - HORIZON);
        uint64_t idle = ~t->taken[at / 64 % (HORIZON / 64)] >> at % 64;
        if (idle)
            return at + lowest_bit(idle);
    }
}

static inline cycle take(struct timetable *t, cycle at, struct run run)
{
    t->taken[at / 64 % (HORIZON / 64)] |= (uint64_t)1 << at % 64;
    t->runs[at % HORIZON] = run;
    t->end = later(t->end, at + 1);
    return at;
}

/* Dual issue. */

static bool join(struct timetable *t, cycle at, const struct mir_inst *inst,
                 struct isa_claims claims)
{
    struct mir_inst *partner = t->runs[at % HORIZON].first;
    if (!t->thirds)
        t->thirds = ARENA_RAW(&t->function->context->shader, struct isa_operand, 2);
    if (!isa_join(&partner->isa, t->claims[at % HORIZON], &inst->isa, claims, t->thirds))
        return false;
    mir_set_op(partner, V_DUAL);
    t->thirds = NULL;
    bitset_remove(t->single, at % HORIZON);
    return true;
}

/* Nothing that it depends on stands at `earliest` or later, so any partner there is independent. */
static cycle share_or_take(struct timetable *t, cycle earliest, struct mir_inst *inst)
{
    if (inst->isa.op == V_FMA_F32)
        mir_shorten_multiply_add(t->function->target, inst);
    struct isa_claims claims = isa_dual_claims(t->function->target, &inst->isa);
    cycle own = free_cycle(t, earliest), last = own + PATIENCE;
    if ((claims.ways[0] & claims.ways[1]) == ISA_CLAIMS_ALL)
        return take(t, own, (struct run){inst, inst});
    unsigned tries = MAX_PARTNERS;
    for (cycle at = later(earliest, t->start); at <= last && at < t->end && tries; at++) {
        uint64_t singles = t->single[at / 64 % (HORIZON / 64)] >> at % 64;
        at = singles ? at + lowest_bit(singles) : at | 63;
        if (singles && at <= last && join(t, at, inst, claims))
            return at;
        tries -= singles != 0;
    }
    bitset_add(t->single, own % HORIZON);
    t->claims[own % HORIZON] = claims;
    return take(t, own, (struct run){inst, inst});
}

/* Registers. */

static inline struct availability *first_register(struct timetable *t, const mir_operand *operand)
{
    return &t->registers[operand->kind == ISA_VGPR   ? FIRST_VGPR + operand->value
                         : operand->kind == ISA_SGPR ? operand->value
                                                     : NO_REGISTER];
}

static inline cycle when_readable(struct timetable *t, const mir_operand *source, cycle at)
{
    if (!mir_is_register(*source))
        return at;
    const struct availability *dword = first_register(t, source), *end = dword + source->dwords;
    do
        at = later(at, dword->ready);
    while (++dword < end);
    return at;
}

static inline cycle when_writable(struct timetable *t, const mir_operand *def, cycle at)
{
    if (!def->kind)
        return at;
    const struct availability *dword = first_register(t, def), *end = dword + def->dwords;
    do
        at = later(at, dword->free);
    while (++dword < end);
    return at;
}

static inline void keep_until(struct availability *dword, cycle until)
{
    dword->free = later(dword->free, until);
}

static inline void note_read(struct timetable *t, const mir_operand *source, cycle until)
{
    if (!mir_is_register(*source))
        return;
    struct availability *dword = first_register(t, source), *end = dword + source->dwords;
    do
        keep_until(dword, until);
    while (++dword < end);
}

static inline void note_write(struct timetable *t, const mir_operand *def, struct availability when)
{
    if (!def->kind)
        return;
    struct availability *dword = first_register(t, def), *end = dword + def->dwords;
    do
        *dword = when;
    while (++dword < end);
}

/* Any instruction. */

static unsigned memory_order(const struct mir_inst *inst)
{
    if (mir_has(inst, ISA_VMEM | ISA_DS | ISA_EXPORT))
        return VECTOR_MEMORY;
    return mir_has(inst, ISA_SMEM) ? SCALAR_MEMORY : PARAMETERS;
}

static const uint32_t accesses_memory = ISA_SMEM | ISA_VMEM | ISA_DS | ISA_EXPORT | ISA_PARAM_LOAD;

static bool changes_exec(const struct mir_inst *inst)
{
    const mir_operand *def = inst->isa.defs;
    return mir_has(inst, ISA_WRITES_EXEC) || (def->kind == ISA_SGPR && def->value >= ISA_EXEC);
}

static cycle earliest_cycle(struct timetable *t, const struct mir_inst *inst, cycle at)
{
    const struct availability *registers = t->registers;
    const mir_operand *srcs = inst->isa.srcs;
    cycle sources = when_readable(t, &srcs[1], when_readable(t, &srcs[0], 0));
    sources = when_readable(t, &srcs[3], when_readable(t, &srcs[2], sources));
    for (unsigned i = 0; i < inst->isa.address_count; i++)
        sources = when_readable(t, &inst->isa.addresses[i], sources);
    at = later(at, sources + (inst->isa.flags & ISA_DPP ? t->latencies.before_dpp : 0));
    at = when_writable(t, &inst->isa.defs[1], when_writable(t, &inst->isa.defs[0], at));
    if (changes_exec(inst))
        at = later(at, later(registers[ISA_EXEC].free, registers[ISA_EXEC + 1].free));
    if (mir_has(inst, reads_exec))
        at = later(at, registers[ISA_EXEC].ready);
    if (mir_has(inst, ISA_READS_M0))
        at = later(at, registers[ISA_M0].ready);
    if (mir_has(inst, ISA_READS_SCC | ISA_WRITES_SCC))
        at = later(at, registers[SCC].free);
    return mir_has(inst, accesses_memory) ? later(at, registers[memory_order(inst)].free) : at;
}

static unsigned latency(const struct latencies *latencies, const struct mir_inst *inst)
{
    mir_operand result = inst->isa.defs[0];
    if (mir_has(inst, ISA_SALU)) /* GCN too needs a wait state after a write to M0 */
        return mir_is_m0(result) ? 2 : latencies->salu;
    if (mir_has(inst, accesses_memory))
        return mir_has(inst, ISA_SMEM)   ? latencies->smem
               : mir_has(inst, ISA_VMEM) ? latencies->vmem
               : mir_has(inst, ISA_DS)   ? latencies->ds
                                         : latencies->valu;
    if (result.kind == ISA_SGPR && result.dwords == 1)
        return latencies->valu_to_sgpr;
    return mir_has(inst, ISA_TRANS) ? latencies->trans : latencies->valu;
}

static void note_issue(struct timetable *t, const struct mir_inst *inst, cycle at)
{
    struct availability *registers = t->registers;
    cycle read = at + (mir_has(inst, ISA_EXPORT) ? t->latencies.export : 1);
    struct availability written = {at + latency(&t->latencies, inst), at + 1};
    note_read(t, &inst->isa.srcs[0], read);
    note_read(t, &inst->isa.srcs[1], read);
    note_read(t, &inst->isa.srcs[2], read);
    note_read(t, &inst->isa.srcs[3], read);
    for (unsigned i = 0; i < inst->isa.address_count; i++)
        note_read(t, &inst->isa.addresses[i], read);
    if (mir_has(inst, reads_exec))
        keep_until(&registers[ISA_EXEC], read);
    if (mir_has(inst, ISA_READS_M0))
        keep_until(&registers[ISA_M0], read);
    if (mir_has(inst, ISA_READS_SCC | ISA_WRITES_SCC))
        registers[SCC].free = at + 1;
    if (mir_has(inst, accesses_memory)) {
        registers[memory_order(inst)].free = at + 1;
        written.free = written.ready;
    }
    note_write(t, &inst->isa.defs[0], written);
    note_write(t, &inst->isa.defs[1], written);
    if (changes_exec(inst))
        registers[ISA_EXEC] = registers[ISA_EXEC + 1] = written;
}

static bool stays_with_next(const struct mir_inst *inst)
{
    const struct mir_inst *next = inst->next;
    return next && (inst->bundled ? mir_has(next, accesses_memory)
                                  : inst->properties & next->properties & ISA_EXPORT);
}

/* Returns the instruction after the run that starts here. */
static struct mir_inst *place_run(struct timetable *t, struct mir_inst *first)
{
    struct run run = {first, first};
    cycle at = earliest_cycle(t, first, t->start);
    while (stays_with_next(run.last)) {
        run.last = run.last->next;
        at = earliest_cycle(t, run.last, at);
    }
    struct mir_inst *next = run.last->next;
    at = take(t, free_cycle(t, at), run);
    for (const struct mir_inst *inst = first; inst != next; inst = inst->next)
        note_issue(t, inst, at);
    return next;
}

/* Most instructions: a VALU that makes one VGPR from single registers. */

static bool is_simple(const struct mir_inst *inst)
{
    const struct isa_inst *isa = &inst->isa;
    return (inst->properties & (ISA_VALU | ISA_VMEM | ISA_WRITES_EXEC)) == ISA_VALU &&
           isa->defs[0].kind == ISA_VGPR && !isa->defs[1].kind && !(isa->flags & ISA_DPP) &&
           (isa->defs[0].dwords | isa->srcs[0].dwords | isa->srcs[1].dwords |
            isa->srcs[2].dwords) == 1;
}

static void place_simple(struct timetable *t, struct mir_inst *inst)
{
    const mir_operand *srcs = inst->isa.srcs;
    struct availability *a = first_register(t, &srcs[0]), *b = first_register(t, &srcs[1]),
                        *c = first_register(t, &srcs[2]), *exec = &t->registers[ISA_EXEC],
                        *result = &t->registers[FIRST_VGPR + inst->isa.defs[0].value];
    if (mir_has(inst, ISA_READS_M0)) /* such an interpolation has no second source */
        b = &t->registers[ISA_M0];
    cycle at = later(later(later(a->ready, b->ready), c->ready),
                     later(later(exec->ready, result->free), t->start));
    at = t->pairs ? share_or_take(t, at, inst)
                  : take(t, free_cycle(t, at), (struct run){inst, inst});
    keep_until(a, at + 1);
    keep_until(b, at + 1);
    keep_until(c, at + 1);
    keep_until(exec, at + 1);
    *result = (struct availability){
        at + (mir_has(inst, ISA_TRANS) ? t->latencies.trans : t->latencies.valu), at + 1};
}

/* Only the high half of the program counter is ever used here. */
static bool is_barrier(const struct mir_inst *inst)
{
    return mir_has(inst, ISA_ORDERED | ISA_BRANCH) && inst->isa.op != S_GETPC_B64;
}

static void interleave_block(struct timetable *t)
{
    struct mir_inst *inst = t->block->first;
    t->block->last = NULL;
    while (inst) {
        struct mir_inst *next = inst->next;
        if (is_simple(inst)) {
            place_simple(t, inst);
        } else if (is_barrier(inst)) {
            issue_until(t, t->end);
            append(t->block, (struct run){inst, inst});
        } else {
            next = place_run(t, inst);
        }
        inst = next;
    }
    issue_until(t, t->end);
    t->block->last->next = NULL;
}

void mir_interleave(struct mir_function *function)
{
    struct timetable *t = ARENA_RAW(&function->context->scratch, struct timetable, 1);
    t->function = function;
    t->latencies = isa_has(function->target, ISA_GCN_WAIT_STATES) ? gcn : rdna;
    t->start = t->end = 0;
    t->pairs = isa_has(function->target, ISA_DUAL_ISSUE) && function->target->wave_size == 32;
    t->thirds = NULL;
    memset(t->taken, 0, sizeof t->taken);
    memset(t->single, 0, sizeof t->single);
    memset(t->registers, 0, function->kernel->sgprs * sizeof *t->registers);
    memset(&t->registers[ISA_VCC], 0,
           (FIRST_VGPR - ISA_VCC + function->kernel->vgprs) * sizeof *t->registers);
    memset(&t->registers[SCC], 0, (REGISTER_COUNT - SCC) * sizeof *t->registers);
    mir_for_each_block (function, block) {
        t->block = &function->blocks[block];
        if (t->block->first)
            interleave_block(t);
    }
}
