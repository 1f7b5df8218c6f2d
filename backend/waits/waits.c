/* Insert waits for outstanding memory operations.
 * Needs:  registers, and the final order of instructions.
 * Leaves: no access to a register that a pending load has yet to write, and no fences.
 * Method: walk forward carrying the pending loads, each with the number of later operations on its
 *         counter; revisit a loop until its entry state settles. Linear outside loops. */
#include "backend/waits/counters.h"

/* A load's result, or what an export has yet to read. */
struct pending {
    mir_operand registers;
    uint8_t traffic, counter;
    bool unordered; /* while it is pending, only a wait for 0 says anything on its counter */
    uint8_t later;
    const struct ir_location *lds; /* what it touches there, if anything */
};

struct state {
    VECTOR(struct pending) loads;
    /* The enum mir_traffic that may be under way on each counter though it writes no register. */
    uint8_t unfinished[COUNTER_COUNT];
    bool reached, visited;
};

struct waiter {
    struct mir_function *function;
    struct arena *arena;
    struct counters counters;
    struct state *entries, now;
    uint64_t *stale; /* the blocks whose entry state has grown since their last visit */
    /* Two summaries of now.loads. For each kind of operand, its registers' numbers modulo 64; and a
       bit for each counter that has an unordered one. */
    uint64_t awaited[ISA_CONSTANT + 1];
    unsigned unordered;
    bool has_fences;
};

static const uint32_t counted = ISA_SMEM | ISA_VMEM | ISA_DS | ISA_EXPORT | ISA_PARAM_LOAD;

static inline uint64_t footprint(const mir_operand *operand)
{
    uint64_t dwords = ((uint64_t)1 << operand->dwords) - 1;
    return dwords << operand->value % 64 | dwords >> -operand->value % 64;
}

/* Only transfers need to know. */
static const struct ir_location *lds_location(const struct waiter *w, const struct mir_inst *inst)
{
    bool touches_lds =
        w->function->has_lds_dma && inst->memory_count && mir_has(inst, ISA_DS | ISA_LDS_DMA);
    return touches_lds ? &inst->memory[inst->memory_count - 1] : NULL;
}

/* What an instruction must wait for. */

static inline void await_load(const struct waiter *w, const struct pending *load, struct wait *wait)
{
    uint32_t most = w->unordered >> load->counter & 1 ? 0 : w->counters.most[load->counter];
    wait->counts[load->counter] =
        (uint8_t)min_u32(wait->counts[load->counter], min_u32(load->later, most));
}

static inline uint64_t is_suspect(const struct waiter *w, const mir_operand *operand)
{
    uint64_t awaited = w->awaited[operand->kind];
    return awaited ? awaited & footprint(operand) : 0;
}

static inline bool has_suspect_operand(const struct waiter *w, const struct isa_inst *inst)
{
    return is_suspect(w, &inst->srcs[0]) || is_suspect(w, &inst->srcs[1]) ||
           is_suspect(w, &inst->srcs[2]) || is_suspect(w, &inst->srcs[3]) ||
           is_suspect(w, &inst->defs[0]) || is_suspect(w, &inst->defs[1]) || inst->address_count;
}

static inline void await_operand(const struct waiter *w, const mir_operand *operand, bool writes,
                                 struct wait *wait)
{
    if (!is_suspect(w, operand))
        return;
    for (uint32_t i = 0; i < w->now.loads.count; i++) {
        const struct pending *load = &w->now.loads.items[i];
        if (mir_overlap(load->registers, *operand) && (writes || load->traffic != MIR_EXPORTS))
            await_load(w, load, wait);
    }
}

static void await_operands(const struct waiter *w, const struct mir_inst *inst, struct wait *wait)
{
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
        await_operand(w, &inst->isa.srcs[i], false, wait);
    for (unsigned i = 0; i < inst->isa.address_count; i++)
        await_operand(w, &inst->isa.addresses[i], false, wait);
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
        await_operand(w, &inst->isa.defs[i], true, wait);
}

static void await_loads(const struct waiter *w, unsigned traffic, struct wait *wait)
{
    for (uint32_t i = 0; i < w->now.loads.count; i++)
        if (w->now.loads.items[i].traffic & traffic)
            await_load(w, &w->now.loads.items[i], wait);
}

static void await_unfinished(const struct waiter *w, unsigned traffic, struct wait *wait)
{
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (w->now.unfinished[counter] & traffic)
            wait->counts[counter] = 0;
}

/* Transfers and DS instructions reach LDS by different paths, so neither waits for the other. */
static void await_other_lds_path(const struct waiter *w, const struct mir_inst *inst,
                                 struct wait *wait)
{
    unsigned other = mir_has(inst, ISA_LDS_DMA) ? MIR_LDS_ACCESSES : MIR_LDS_TRANSFERS;
    for (uint32_t i = 0; i < w->now.loads.count; i++) {
        const struct pending *load = &w->now.loads.items[i];
        if (load->lds && load->traffic & other &&
            ir_could_conflict(load->lds, lds_location(w, inst)))
            await_load(w, load, wait);
    }
    await_unfinished(w, other, wait);
}

static void await_effects(struct waiter *w, const struct mir_inst *inst, struct wait *wait)
{
    if (inst->isa.op == MIR_FENCE) {
        unsigned traffic = (unsigned)inst->isa.imm;
        await_loads(w, traffic | (traffic & MIR_LDS_ACCESSES ? MIR_LDS_TRANSFERS : 0), wait);
        await_unfinished(w, traffic, wait);
        w->has_fences = true;
    }
    if (inst->isa.op == CALL || inst->isa.op == S_SETPC_B64)
        await_loads(w, UINT8_MAX, wait);
    if (w->now.unfinished[EXPORTS] && mir_writes_exec(inst)) /* they read EXEC late too */
        wait->counts[EXPORTS] = 0;
    if (lds_location(w, inst))
        await_other_lds_path(w, inst, wait);
}

static struct wait wait_before(struct waiter *w, const struct mir_inst *inst)
{
    struct wait wait = no_wait();
    await_effects(w, inst, &wait);
    /* A wait would split a bundle, so its first member waits for all. */
    bool leads = !inst->previous || !inst->previous->bundled;
    for (; w->now.loads.count && inst; inst = leads && inst->bundled ? inst->next : NULL)
        if (has_suspect_operand(w, &inst->isa))
            await_operands(w, inst, &wait);
    return wait;
}

/* What an instruction leaves pending. */

static inline void summarize(struct waiter *w, const struct pending *load)
{
    w->awaited[load->registers.kind] |= footprint(&load->registers);
    w->unordered |= (unsigned)load->unordered << load->counter;
}

static inline void add_pending(struct waiter *w, struct pending load)
{
    VECTOR_PUSH(w->arena, w->now.loads, load);
    summarize(w, &load);
}

static void forget_loads(struct waiter *w)
{
    w->awaited[ISA_SGPR] = w->awaited[ISA_VGPR] = w->unordered = w->now.loads.count = 0;
}

static void retire(struct waiter *w, struct wait wait)
{
    struct pending *loads = w->now.loads.items;
    uint32_t count = w->now.loads.count;
    forget_loads(w);
    for (uint32_t i = 0; i < count; i++)
        if (loads[i].later < wait.counts[loads[i].counter]) {
            summarize(w, &loads[i]);
            loads[w->now.loads.count++] = loads[i];
        }
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (!wait.counts[counter])
            w->now.unfinished[counter] = 0;
}

static struct pending vector_operation(const struct mir_inst *inst)
{
    if (mir_has(inst, ISA_LDS_DMA) && inst->memory[1].writes)
        return (struct pending){.traffic = MIR_VECTOR_LOADS | MIR_LDS_TRANSFERS, .counter = LOADS};
    const struct ir_access *access = mir_access(inst);
    uint8_t atomic =
        mir_has(inst, ISA_MAY_LOAD) && access->flags & IR_ATOMIC ? MIR_VECTOR_ATOMICS : 0;
    if (inst->isa.defs[0].kind)
        return (struct pending){.traffic = MIR_VECTOR_LOADS | atomic,
                                .counter = mir_has(inst, ISA_SAMPLES) ? SAMPLES : LOADS};
    /* No other lane can see a store to scratch, so no fence waits for one. */
    return (struct pending){.traffic =
                                access->space == IR_SPACE_PRIVATE ? 0 : MIR_VECTOR_STORES | atomic,
                            .counter = STORES};
}

static inline void count(struct waiter *w, const struct mir_inst *inst, struct pending operation)
{
    operation.counter = w->counters.serving[operation.counter];
    for (uint32_t i = 0; !operation.unordered && i < w->now.loads.count; i++) {
        struct pending *load = &w->now.loads.items[i];
        load->later += load->counter == operation.counter && load->later < NO_WAIT - 1;
    }
    operation.registers = inst->isa.defs[0];
    operation.lds = lds_location(w, inst);
    if (operation.registers.kind || operation.traffic & MIR_LDS_TRANSFERS)
        add_pending(w, operation);
    else
        w->now.unfinished[operation.counter] |= operation.traffic;
}

static void issue_vector(struct waiter *w, const struct mir_inst *inst)
{
    struct pending operation = vector_operation(inst);
    /* A flat access could go to LDS, so it counts there too, and keeps no order with either. */
    operation.unordered =
        isa_has(w->function->target, ISA_FLAT_FOR_GLOBAL) && !mir_has(inst, ISA_BUFFER | ISA_IMAGE);
    count(w, inst, operation);
    operation.counter = LDS;
    if (operation.unordered)
        count(w, inst, operation);
}

static void issue_export(struct waiter *w, const struct mir_inst *inst)
{
    for (const mir_operand *data = inst->isa.srcs; data < inst->isa.srcs + ISA_MAX_SRCS; data++)
        if (data->kind)
            add_pending(w, (struct pending){*data, MIR_EXPORTS, EXPORTS, .unordered = true});
    w->now.unfinished[EXPORTS] = MIR_EXPORTS;
}

/* Loads are done at a call and at a return, but stores need not be. */
static void assume_stores(struct waiter *w)
{
    w->now.unfinished[w->counters.serving[STORES]] |= MIR_VECTOR_STORES | MIR_VECTOR_ATOMICS;
    w->now.unfinished[LDS] |= MIR_LDS_ACCESSES;
}

static void issue(struct waiter *w, const struct mir_inst *inst)
{
    if (mir_has(inst, ISA_SMEM) || inst->isa.op == S_SENDMSG_RTN_B64)
        count(w, inst,
              (struct pending){.traffic = MIR_SCALAR_LOADS, .counter = SCALARS, .unordered = true});
    else if (mir_has(inst, ISA_DS))
        count(w, inst, (struct pending){.traffic = MIR_LDS_ACCESSES, .counter = LDS});
    else if (mir_has(inst, ISA_PARAM_LOAD))
        count(w, inst, (struct pending){.traffic = MIR_PARAMETER_LOADS, .counter = EXPORTS});
    else if (mir_has(inst, ISA_VMEM) && inst->memory_count)
        issue_vector(w, inst);
    else if (mir_has(inst, ISA_EXPORT))
        issue_export(w, inst);
    else if (inst->isa.op == CALL)
        assume_stores(w);
}

/* The walk. */

/* Returns whether the state learnt anything. */
static bool merge_load(struct waiter *w, struct state *state, struct pending load)
{
    for (uint32_t i = 0; i < state->loads.count; i++) {
        struct pending *known = &state->loads.items[i];
        if (mir_same(known->registers, load.registers) && known->traffic == load.traffic &&
            known->counter == load.counter && known->unordered == load.unordered &&
            known->lds == load.lds) {
            bool younger = load.later < known->later;
            known->later = younger ? load.later : known->later;
            return younger;
        }
    }
    VECTOR_PUSH(w->arena, state->loads, load);
    return true;
}

static void flow_to(struct waiter *w, uint32_t block)
{
    if (!block)
        return;
    struct state *entry = &w->entries[block];
    bool grows = !entry->reached;
    entry->reached = true;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        grows |= (w->now.unfinished[counter] & ~entry->unfinished[counter]) != 0;
        entry->unfinished[counter] |= w->now.unfinished[counter];
    }
    for (uint32_t i = 0; i < w->now.loads.count; i++)
        grows |= merge_load(w, entry, w->now.loads.items[i]);
    if (grows)
        bitset_add(w->stale, block);
}

static void visit_inst(struct waiter *w, struct mir_block *block, struct mir_inst *inst)
{
    struct wait wait = wait_before(w, inst);
    if (waits_for_any(wait)) {
        insert_wait(w->function, block, inst, wait);
        retire(w, wait);
    }
    if (mir_has(inst, counted | ISA_ORDERED))
        issue(w, inst);
}

static void visit(struct waiter *w, uint32_t index)
{
    struct mir_block *block = &w->function->blocks[index];
    struct state *entry = &w->entries[index];
    if (entry->visited)
        remove_waits(block);
    entry->visited = true;
    bitset_remove(w->stale, index);
    memcpy(w->now.unfinished, entry->unfinished, sizeof entry->unfinished);
    forget_loads(w);
    for (uint32_t i = 0; i < entry->loads.count; i++)
        add_pending(w, entry->loads.items[i]);
    for (struct mir_inst *inst = block->first; inst; inst = inst->next)
        if (mir_has(inst, counted | ISA_ORDERED) || w->now.unfinished[EXPORTS] ||
            (w->now.loads.count && has_suspect_operand(w, &inst->isa)))
            visit_inst(w, block, inst);
    flow_to(w, block->next);
    flow_to(w, block->taken);
}

/* The earliest stale block, given that none but a successor can lie before the one just visited.
 * Returns 0 if there is none. */
static uint32_t next_stale(const struct waiter *w, uint32_t visited)
{
    const struct mir_block *block = &w->function->blocks[visited];
    uint32_t from = visited;
    if (bitset_has(w->stale, block->next))
        from = min_u32(from, block->next);
    if (bitset_has(w->stale, block->taken))
        from = min_u32(from, block->taken);
    for (uint32_t word = from / 64; word < bitset_words(w->function->block_count); word++)
        if (w->stale[word])
            return 64 * word + lowest_bit(w->stale[word]);
    return 0;
}

void mir_insert_waits(struct mir_function *function)
{
    struct waiter w = {function, &function->context->scratch,
                       .counters = counters_of(function->target)};
    w.entries = ARENA_NEW(w.arena, struct state, function->block_count);
    w.stale = ARENA_NEW(w.arena, uint64_t, bitset_words(function->block_count));
    for (uint32_t i = 0; i < function->routine_count; i++) {
        flow_to(&w, function->routines[i].first_block);
        assume_stores(&w);
    }
    for (uint32_t index = 1; index; index = next_stale(&w, index))
        visit(&w, index);
    for (uint32_t block = 1; w.has_fences && block < function->block_count; block++)
        mir_for_each_inst (&function->blocks[block], inst)
            if (inst->isa.op == MIR_FENCE)
                mir_remove(&function->blocks[block], inst);
}
