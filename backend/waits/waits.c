/* Insert waits for outstanding memory operations.
 * Needs:  registers, and the final order of instructions.
 * Leaves: no access to a register that a pending load has yet to write, and no fences.
 * Method: walk forward carrying the pending loads, each with the number of later operations on its
 *         counter; revisit a loop until its entry state settles. Linear outside loops. */
#include "backend/waits/counters.h"

enum { VGPR_BASE = ISA_SGPR_NUMBERS };

/* A load's result, or what an export has yet to read. */
struct pending {
    uint16_t first; /* SGPRs, then VGPRs from VGPR_BASE */
    uint8_t dwords;
    uint8_t traffic, counter;
    bool unordered; /* while it is pending, only a wait for 0 says anything on its counter */
    uint8_t later;
    const struct ir_location *lds; /* what it touches there, if anything */
};

struct state {
    VECTOR(struct pending) loads;
    /* The enum mir_traffic that may be under way on each counter though it writes no register. */
    uint8_t unfinished[COUNTER_COUNT];
    bool reached, stale;
};

struct waiter {
    struct mir_function *function;
    struct arena *arena;
    struct counters counters;
    struct state *entries, now;
    uint64_t awaited[(VGPR_BASE + ISA_MAX_VGPRS) / 64]; /* the registers of now.loads */
    bool has_fences;
};

static unsigned first_register(mir_operand operand)
{
    return operand.value + (operand.kind == ISA_VGPR ? VGPR_BASE : 0);
}

static const struct ir_location *lds_location(const struct mir_inst *inst)
{
    bool touches_lds = inst->memory_count && mir_has(inst, ISA_DS | ISA_LDS_DMA);
    return touches_lds ? &inst->memory[inst->memory_count - 1] : NULL;
}

/* What an instruction must wait for. */

static void await_load(const struct waiter *w, const struct pending *load, struct wait *wait)
{
    uint32_t count = min_u32(load->later, w->counters.most[load->counter]);
    for (uint32_t i = 0; count && i < w->now.loads.count; i++)
        if (w->now.loads.items[i].counter == load->counter && w->now.loads.items[i].unordered)
            count = 0;
    wait->counts[load->counter] = (uint8_t)min_u32(wait->counts[load->counter], count);
}

static void await_operand(const struct waiter *w, mir_operand operand, bool writes,
                          struct wait *wait)
{
    unsigned first = first_register(operand), end = first + operand.dwords;
    bool awaited = false;
    for (unsigned number = first; mir_is_register(operand) && number < end; number++)
        awaited |= bitset_has(w->awaited, number);
    for (uint32_t i = 0; awaited && i < w->now.loads.count; i++) {
        const struct pending *load = &w->now.loads.items[i];
        if (load->first < end && first < (unsigned)load->first + load->dwords &&
            (writes || load->traffic != MIR_EXPORTS))
            await_load(w, load, wait);
    }
}

static void await_operands(const struct waiter *w, const struct mir_inst *inst, struct wait *wait)
{
    for (unsigned i = 0; i < mir_source_count(inst); i++)
        await_operand(w, *mir_source(inst, i), false, wait);
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
        await_operand(w, inst->isa.defs[i], true, wait);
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
        if (load->lds && load->traffic & other && ir_could_conflict(load->lds, lds_location(inst)))
            await_load(w, load, wait);
    }
    await_unfinished(w, other, wait);
}

static struct wait wait_before(struct waiter *w, const struct mir_inst *inst)
{
    struct wait wait = no_wait();
    if (inst->isa.op == MIR_FENCE) {
        unsigned traffic = (unsigned)inst->isa.imm;
        await_loads(w, traffic | (traffic & MIR_LDS_ACCESSES ? MIR_LDS_TRANSFERS : 0), &wait);
        await_unfinished(w, traffic, &wait);
        w->has_fences = true;
    }
    if (inst->isa.op == CALL || inst->isa.op == S_SETPC_B64)
        await_loads(w, UINT8_MAX, &wait);
    if (w->now.unfinished[EXPORTS] && mir_writes_exec(inst)) /* they read EXEC late too */
        wait.counts[EXPORTS] = 0;
    if (lds_location(inst))
        await_other_lds_path(w, inst, &wait);
    /* A wait would split a bundle, so its first member waits for all. */
    for (; w->now.loads.count && inst; inst = inst->bundled ? inst->next : NULL)
        await_operands(w, inst, &wait);
    return wait;
}

/* What an instruction leaves pending. */

static void add_pending(struct waiter *w, struct pending load)
{
    VECTOR_PUSH(w->arena, w->now.loads, load);
    for (unsigned i = 0; i < load.dwords; i++)
        bitset_add(w->awaited, load.first + i);
}

/* Makes now.loads those of `loads` that the wait leaves. They may be the same list. */
static void keep_loads(struct waiter *w, const struct pending *loads, uint32_t count,
                       struct wait wait)
{
    memset(w->awaited, 0, sizeof w->awaited);
    w->now.loads.count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (loads[i].later < wait.counts[loads[i].counter])
            add_pending(w, loads[i]);
}

static void retire(struct waiter *w, struct wait wait)
{
    keep_loads(w, w->now.loads.items, w->now.loads.count, wait);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (!wait.counts[counter])
            w->now.unfinished[counter] = 0;
}

static struct pending vector_operation(const struct mir_inst *inst)
{
    if (mir_has(inst, ISA_LDS_DMA) && lds_location(inst)->writes)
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

static void count(struct waiter *w, const struct mir_inst *inst, struct pending operation)
{
    operation.counter = w->counters.serving[operation.counter];
    for (uint32_t i = 0; !operation.unordered && i < w->now.loads.count; i++) {
        struct pending *load = &w->now.loads.items[i];
        load->later += load->counter == operation.counter && load->later < NO_WAIT - 1;
    }
    mir_operand def = inst->isa.defs[0];
    operation.first = (uint16_t)first_register(def);
    operation.dwords = def.dwords;
    operation.lds = lds_location(inst);
    if (def.kind || operation.traffic & MIR_LDS_TRANSFERS)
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
            add_pending(w, (struct pending){(uint16_t)first_register(*data), 1, MIR_EXPORTS,
                                            EXPORTS, .unordered = true});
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
        if (known->first == load.first && known->dwords == load.dwords &&
            known->traffic == load.traffic && known->counter == load.counter &&
            known->unordered == load.unordered && known->lds == load.lds) {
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
    struct state *entry = &w->entries[block];
    entry->stale |= !entry->reached;
    entry->reached = true;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        entry->stale |= (w->now.unfinished[counter] & ~entry->unfinished[counter]) != 0;
        entry->unfinished[counter] |= w->now.unfinished[counter];
    }
    for (uint32_t i = 0; block && i < w->now.loads.count; i++)
        entry->stale |= merge_load(w, entry, w->now.loads.items[i]);
}

static void visit(struct waiter *w, uint32_t index)
{
    struct mir_block *block = &w->function->blocks[index];
    struct state *entry = &w->entries[index];
    entry->stale = false;
    memcpy(w->now.unfinished, entry->unfinished, sizeof entry->unfinished);
    keep_loads(w, entry->loads.items, entry->loads.count, no_wait());
    mir_for_each_inst (block, inst) {
        if (is_wait(inst)) {
            mir_remove(block, inst); /* from an earlier visit */
            continue;
        }
        struct wait wait = wait_before(w, inst);
        if (waits_for_any(wait)) {
            insert_wait(w->function, block, inst, wait);
            retire(w, wait);
        }
        issue(w, inst);
    }
    flow_to(w, block->next);
    flow_to(w, block->taken);
}

static uint32_t earliest_stale(const struct waiter *w, uint32_t block, uint32_t successor)
{
    return successor && w->entries[successor].stale ? min_u32(block, successor) : block;
}

void mir_insert_waits(struct mir_function *function)
{
    struct waiter w = {function, &function->context->scratch,
                       .counters = counters_of(function->target)};
    w.entries = ARENA_NEW(w.arena, struct state, function->block_count);
    for (uint32_t i = 0; i < function->routine_count; i++) {
        flow_to(&w, function->routines[i].first_block);
        assume_stores(&w);
    }
    for (uint32_t index = 1; index < function->block_count;) {
        const struct mir_block *block = &function->blocks[index];
        if (w.entries[index].stale)
            visit(&w, index);
        index = earliest_stale(&w, earliest_stale(&w, index + 1, block->next), block->taken);
    }
    for (uint32_t block = 1; w.has_fences && block < function->block_count; block++)
        mir_for_each_inst (&function->blocks[block], inst)
            if (inst->isa.op == MIR_FENCE)
                mir_remove(&function->blocks[block], inst);
}
