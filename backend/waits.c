/* Insert waits for outstanding memory operations.
 * Needs:  registers, and the final order of instructions.
 * Leaves: no access to a register that a pending load has yet to write, and no fences.
 * Method: walk forward carrying the pending loads, each with the number of later operations on its
 *         counter; revisit a loop until its entry state settles. Linear outside loops. */
#include "backend/mir.h"

enum { NO_WAIT = UINT8_MAX, VGPR_BASE = ISA_SGPR_NUMBERS };

/* Loads are done at a call and at a return, but stores need not be. */
enum { UNFINISHED_AT_CALLS = MIR_VECTOR_STORES | MIR_VECTOR_ATOMICS | MIR_LDS_ACCESSES };

struct pending {
    uint16_t first; /* SGPRs, then VGPRs from VGPR_BASE */
    uint8_t dwords;
    uint8_t traffic;
    uint8_t later;
};

struct state {
    VECTOR(struct pending) loads;
    uint8_t unfinished; /* enum mir_traffic: what may be under way though it writes no register */
    bool reached, stale;
};

struct wait {
    uint8_t vmcnt, lgkmcnt;
    bool stores;
};

struct waiter {
    struct mir_function *function;
    struct arena *arena;
    struct state *entries, now;
    uint64_t awaited[(VGPR_BASE + ISA_MAX_VGPRS) / 64]; /* the registers of now.loads */
    bool counts_stores_apart;
    bool has_fences;
};

static unsigned first_register(mir_operand operand)
{
    return operand.value + (operand.kind == ISA_VGPR ? VGPR_BASE : 0);
}

static void mark_awaited(struct waiter *w, const struct pending *load)
{
    for (unsigned i = 0; i < load->dwords; i++)
        bitset_add(w->awaited, load->first + i);
}

static bool is_pending(const struct waiter *w, unsigned traffic)
{
    for (uint32_t i = 0; i < w->now.loads.count; i++)
        if (w->now.loads.items[i].traffic & traffic)
            return true;
    return w->now.unfinished & traffic;
}

static void await_load(const struct waiter *w, const struct pending *load, struct wait *wait)
{
    const struct isa_chip *chip = w->function->target->chip;
    if (load->traffic & MIR_VECTOR_LOADS)
        wait->vmcnt = (uint8_t)min_u32(wait->vmcnt, min_u32(load->later, chip->max_vmcnt - 1U));
    else if (is_pending(w, MIR_SCALAR_LOADS)) /* they return in any order */
        wait->lgkmcnt = 0;
    else
        wait->lgkmcnt =
            (uint8_t)min_u32(wait->lgkmcnt, min_u32(load->later, chip->max_lgkmcnt - 1U));
}

static void await_operand(const struct waiter *w, mir_operand operand, struct wait *wait)
{
    unsigned first = first_register(operand), end = first + operand.dwords;
    bool awaited = false;
    for (unsigned number = first; mir_is_register(operand) && number < end; number++)
        awaited |= bitset_has(w->awaited, number);
    for (uint32_t i = 0; awaited && i < w->now.loads.count; i++) {
        const struct pending *load = &w->now.loads.items[i];
        if (load->first < end && first < (unsigned)load->first + load->dwords)
            await_load(w, load, wait);
    }
}

static void await_loads(const struct waiter *w, unsigned traffic, struct wait *wait)
{
    for (uint32_t i = 0; i < w->now.loads.count; i++)
        if (w->now.loads.items[i].traffic & traffic)
            await_load(w, &w->now.loads.items[i], wait);
}

static void await_traffic(const struct waiter *w, unsigned traffic, struct wait *wait)
{
    await_loads(w, traffic, wait);
    traffic &= w->now.unfinished;
    if (traffic & MIR_LDS_ACCESSES)
        wait->lgkmcnt = 0;
    if (traffic & (MIR_VECTOR_STORES | MIR_VECTOR_ATOMICS)) {
        wait->stores = w->counts_stores_apart;
        wait->vmcnt = w->counts_stores_apart ? wait->vmcnt : 0;
    }
}

static struct wait wait_before(struct waiter *w, const struct mir_inst *inst)
{
    struct wait wait = {NO_WAIT, NO_WAIT, false};
    if (inst->isa.op == MIR_FENCE) {
        w->has_fences = true;
        await_traffic(w, (unsigned)inst->isa.imm, &wait);
    } else if (inst->isa.op == CALL || inst->isa.op == S_SETPC_B64) {
        await_loads(w, UINT8_MAX, &wait);
    } else if (w->now.loads.count) {
        for (unsigned i = 0; i < mir_source_count(inst); i++)
            await_operand(w, *mir_source(inst, i), &wait);
        for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
            await_operand(w, inst->isa.defs[i], &wait);
    }
    return wait;
}

static void retire(struct waiter *w, struct wait wait)
{
    uint32_t kept = 0;
    memset(w->awaited, 0, sizeof w->awaited);
    for (uint32_t i = 0; i < w->now.loads.count; i++) {
        struct pending load = w->now.loads.items[i];
        if (load.later < (load.traffic & MIR_VECTOR_LOADS ? wait.vmcnt : wait.lgkmcnt)) {
            w->now.loads.items[kept++] = load;
            mark_awaited(w, &load);
        }
    }
    w->now.loads.count = kept;
    if (!wait.lgkmcnt)
        w->now.unfinished &= (uint8_t)~MIR_LDS_ACCESSES;
    if (w->counts_stores_apart ? wait.stores : !wait.vmcnt)
        w->now.unfinished &= (uint8_t)~(MIR_VECTOR_STORES | MIR_VECTOR_ATOMICS);
}

static void insert_wait(struct waiter *w, struct mir_block *block, struct mir_inst *inst,
                        struct wait wait)
{
    struct mir_function *function = w->function;
    bool counted = wait.vmcnt != NO_WAIT || wait.lgkmcnt != NO_WAIT;
    if (counted)
        mir_insert_before(block, inst,
                          mir_new_control(function, S_WAITCNT,
                                          isa_waitcnt(function->target, wait.vmcnt, wait.lgkmcnt,
                                                      ISA_MAX_EXPCNT)));
    if (wait.stores)
        mir_insert_before(block, inst, mir_new_control(function, S_WAITCNT_VSCNT, 0));
    if (counted || wait.stores)
        retire(w, wait);
}

static unsigned traffic_of(const struct mir_inst *inst)
{
    if (!mir_has(inst, ISA_VMEM))
        return mir_has(inst, ISA_SMEM) ? MIR_SCALAR_LOADS : MIR_LDS_ACCESSES;
    if (!mir_has(inst, ISA_MAY_LOAD | ISA_MAY_STORE) || !inst->access)
        return 0;
    bool reads_atomically = mir_has(inst, ISA_MAY_LOAD) && inst->access->flags & IR_ATOMIC;
    return (inst->isa.defs[0].kind ? MIR_VECTOR_LOADS : MIR_VECTOR_STORES) |
           (reads_atomically ? MIR_VECTOR_ATOMICS : 0);
}

static void issue(struct waiter *w, const struct mir_inst *inst)
{
    unsigned traffic = traffic_of(inst), counter = traffic & (MIR_VECTOR_LOADS | MIR_LDS_ACCESSES);
    if (traffic & MIR_VECTOR_STORES && !w->counts_stores_apart)
        counter = MIR_VECTOR_LOADS;
    for (uint32_t i = 0; i < w->now.loads.count; i++) {
        struct pending *load = &w->now.loads.items[i];
        load->later += load->traffic & counter && load->later < NO_WAIT - 1;
    }
    mir_operand def = inst->isa.defs[0];
    if (!def.kind) {
        /* No other lane can see a store to scratch, so no fence waits for one. */
        w->now.unfinished |= inst->access && inst->access->space == IR_SPACE_PRIVATE ? 0 : traffic;
        return;
    }
    struct pending load = {(uint16_t)first_register(def), def.dwords, (uint8_t)traffic, 0};
    VECTOR_PUSH(w->arena, w->now.loads, load);
    mark_awaited(w, &load);
}

/* Returns whether the state learnt anything. */
static bool merge_load(struct waiter *w, struct state *state, struct pending load)
{
    for (uint32_t i = 0; i < state->loads.count; i++) {
        struct pending *known = &state->loads.items[i];
        if (known->first == load.first && known->dwords == load.dwords &&
            known->traffic == load.traffic) {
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
    entry->stale |= !entry->reached || w->now.unfinished & ~entry->unfinished;
    entry->reached = true;
    entry->unfinished |= w->now.unfinished;
    for (uint32_t i = 0; block && i < w->now.loads.count; i++)
        entry->stale |= merge_load(w, entry, w->now.loads.items[i]);
}

static void visit(struct waiter *w, uint32_t index)
{
    struct mir_block *block = &w->function->blocks[index];
    struct state *entry = &w->entries[index];
    entry->stale = false;
    w->now.unfinished = entry->unfinished;
    w->now.loads.count = 0;
    memset(w->awaited, 0, sizeof w->awaited);
    for (uint32_t i = 0; i < entry->loads.count; i++) {
        VECTOR_PUSH(w->arena, w->now.loads, entry->loads.items[i]);
        mark_awaited(w, &entry->loads.items[i]);
    }
    mir_for_each_inst (block, inst) {
        if (inst->isa.op == S_WAITCNT || inst->isa.op == S_WAITCNT_VSCNT) {
            mir_remove(block, inst); /* from an earlier visit */
            continue;
        }
        insert_wait(w, block, inst, wait_before(w, inst));
        if (mir_has(inst, ISA_SMEM | ISA_VMEM | ISA_DS))
            issue(w, inst);
        if (inst->isa.op == CALL)
            w->now.unfinished = UNFINISHED_AT_CALLS;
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
    struct waiter w = {.function = function, .arena = &function->context->scratch};
    w.entries = ARENA_NEW(w.arena, struct state, function->block_count);
    w.counts_stores_apart = isa_has(function->target, ISA_STORE_COUNTER);
    for (uint32_t i = 0; i < function->routine_count; i++) {
        w.now.unfinished = i ? UNFINISHED_AT_CALLS : 0;
        flow_to(&w, function->routines[i].first_block);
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
