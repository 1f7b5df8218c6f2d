/* Insert waits for outstanding memory operations.
 * Needs:  registers, and the final order of instructions.
 * Leaves: no access to a register that a pending load has yet to write, and no fences.
 * Method: walk forward carrying the pending loads, each with the number of later operations on its
 *         counter; revisit a loop until its entry state settles. Linear outside loops. */
#include "backend/mir.h"

enum { NO_WAIT = UINT8_MAX, VGPR_BASE = ISA_SGPR_NUMBERS };

/* Loads are done at a call and at a return, but stores need not be. */
enum { UNFINISHED_AT_CALLS = MIR_VECTOR_STORES | MIR_VECTOR_ATOMICS | MIR_LDS_ACCESSES };

enum { EXPORT_TRAFFIC = MIR_EXPORTS | MIR_PARAMETER_LOADS };

/* A load's result, or what an export has yet to read. */
struct pending {
    uint16_t first; /* SGPRs, then VGPRs from VGPR_BASE */
    uint8_t dwords;
    uint8_t traffic;
    uint8_t later;
    const struct ir_location *lds; /* what it touches there, if anything */
};

struct state {
    VECTOR(struct pending) loads;
    uint8_t unfinished; /* enum mir_traffic: what may be under way though it writes no register */
    bool reached, stale;
};

struct wait {
    uint8_t vmcnt, lgkmcnt, expcnt;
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
    if (load->traffic & EXPORT_TRAFFIC) /* exports of different kinds finish in any order */
        wait->expcnt =
            is_pending(w, MIR_EXPORTS)
                ? 0
                : (uint8_t)min_u32(wait->expcnt, min_u32(load->later, ISA_MAX_EXPCNT - 1));
    else if (load->traffic & MIR_VECTOR_LOADS)
        wait->vmcnt = (uint8_t)min_u32(wait->vmcnt, min_u32(load->later, chip->max_vmcnt - 1U));
    else if (is_pending(w, MIR_SCALAR_LOADS)) /* they return in any order */
        wait->lgkmcnt = 0;
    else
        wait->lgkmcnt =
            (uint8_t)min_u32(wait->lgkmcnt, min_u32(load->later, chip->max_lgkmcnt - 1U));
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

static void await_loads(const struct waiter *w, unsigned traffic, struct wait *wait)
{
    for (uint32_t i = 0; i < w->now.loads.count; i++)
        if (w->now.loads.items[i].traffic & traffic)
            await_load(w, &w->now.loads.items[i], wait);
}

static void await_traffic(const struct waiter *w, unsigned traffic, struct wait *wait)
{
    await_loads(w, traffic | (traffic & MIR_LDS_ACCESSES ? MIR_LDS_TRANSFERS : 0), wait);
    traffic &= w->now.unfinished;
    if (traffic & MIR_LDS_ACCESSES)
        wait->lgkmcnt = 0;
    if (traffic & (MIR_VECTOR_STORES | MIR_VECTOR_ATOMICS)) {
        wait->stores = w->counts_stores_apart;
        wait->vmcnt = w->counts_stores_apart ? wait->vmcnt : 0;
    }
}

static const struct ir_location *lds_location(const struct mir_inst *inst)
{
    bool touches_lds = inst->memory_count && mir_has(inst, ISA_DS | ISA_LDS_DMA);
    return touches_lds ? &inst->memory[inst->memory_count - 1] : NULL;
}

/* Transfers and DS instructions reach LDS by different paths, so neither waits for the other. */
static void await_other_lds_path(const struct waiter *w, const struct mir_inst *inst,
                                 struct wait *wait)
{
    bool is_transfer = mir_has(inst, ISA_LDS_DMA);
    for (uint32_t i = 0; i < w->now.loads.count; i++) {
        const struct pending *load = &w->now.loads.items[i];
        if (load->lds && load->traffic & (is_transfer ? MIR_LDS_ACCESSES : MIR_LDS_TRANSFERS) &&
            ir_could_conflict(load->lds, lds_location(inst)))
            await_load(w, load, wait);
    }
    if (is_transfer && w->now.unfinished & MIR_LDS_ACCESSES)
        wait->lgkmcnt = 0;
}

static void await_operands(const struct waiter *w, const struct mir_inst *inst, struct wait *wait)
{
    for (unsigned i = 0; i < mir_source_count(inst); i++)
        await_operand(w, *mir_source(inst, i), false, wait);
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
        await_operand(w, inst->isa.defs[i], true, wait);
}

static struct wait wait_before(struct waiter *w, const struct mir_inst *inst)
{
    struct wait wait = {NO_WAIT, NO_WAIT, NO_WAIT, false};
    w->has_fences |= inst->isa.op == MIR_FENCE;
    if (inst->isa.op == MIR_FENCE)
        await_traffic(w, (unsigned)inst->isa.imm, &wait);
    if (inst->isa.op == CALL || inst->isa.op == S_SETPC_B64)
        await_loads(w, UINT8_MAX, &wait);
    if (w->now.unfinished & MIR_EXPORTS && mir_writes_exec(inst)) /* they read EXEC late too */
        wait.expcnt = 0;
    if (lds_location(inst))
        await_other_lds_path(w, inst, &wait);
    /* A wait would split a bundle, so its first member waits for all. */
    for (; w->now.loads.count && inst; inst = inst->bundled ? inst->next : NULL)
        await_operands(w, inst, &wait);
    return wait;
}

static void retire(struct waiter *w, struct wait wait)
{
    uint32_t kept = 0;
    memset(w->awaited, 0, sizeof w->awaited);
    for (uint32_t i = 0; i < w->now.loads.count; i++) {
        struct pending load = w->now.loads.items[i];
        if (load.later < (load.traffic & MIR_VECTOR_LOADS ? wait.vmcnt
                          : load.traffic & EXPORT_TRAFFIC ? wait.expcnt
                                                          : wait.lgkmcnt)) {
            w->now.loads.items[kept++] = load;
            mark_awaited(w, &load);
        }
    }
    w->now.loads.count = kept;
    if (!wait.expcnt)
        w->now.unfinished &= (uint8_t)~MIR_EXPORTS;
    if (!wait.lgkmcnt)
        w->now.unfinished &= (uint8_t)~MIR_LDS_ACCESSES;
    if (w->counts_stores_apart ? wait.stores : !wait.vmcnt)
        w->now.unfinished &= (uint8_t)~(MIR_VECTOR_STORES | MIR_VECTOR_ATOMICS);
}

static void insert_wait(struct waiter *w, struct mir_block *block, struct mir_inst *inst,
                        struct wait wait)
{
    struct mir_function *function = w->function;
    /* gfx11's interpolation has a field of its own for this. */
    bool waits_itself = mir_has(inst, ISA_INTERPOLATES) && !mir_has(inst, ISA_READS_M0);
    if (waits_itself)
        inst->isa.imm = (int32_t)min_u32(wait.expcnt, ISA_MAX_EXPCNT);
    unsigned expcnt = waits_itself ? NO_WAIT : wait.expcnt;
    if ((wait.vmcnt & wait.lgkmcnt & expcnt) != NO_WAIT) {
        int32_t counts = isa_waitcnt(function->target, wait.vmcnt, wait.lgkmcnt, expcnt);
        mir_insert_before(block, inst, mir_new_control(function, S_WAITCNT, counts));
    }
    if (wait.stores)
        mir_insert_before(block, inst, mir_new_control(function, S_WAITCNT_VSCNT, 0));
    if ((wait.vmcnt & wait.lgkmcnt & wait.expcnt) != NO_WAIT || wait.stores)
        retire(w, wait);
}

static unsigned traffic_of(const struct mir_inst *inst)
{
    if (mir_has(inst, ISA_PARAM_LOAD))
        return MIR_PARAMETER_LOADS;
    if (!mir_has(inst, ISA_VMEM))
        return mir_has(inst, ISA_SMEM) ? MIR_SCALAR_LOADS : MIR_LDS_ACCESSES;
    if (!mir_has(inst, ISA_MAY_LOAD | ISA_MAY_STORE) || !mir_access(inst))
        return 0;
    if (mir_has(inst, ISA_LDS_DMA) && lds_location(inst)->writes)
        return MIR_VECTOR_LOADS | MIR_LDS_TRANSFERS;
    bool reads_atomically = mir_has(inst, ISA_MAY_LOAD) && mir_access(inst)->flags & IR_ATOMIC;
    return (inst->isa.defs[0].kind ? MIR_VECTOR_LOADS : MIR_VECTOR_STORES) |
           (reads_atomically ? MIR_VECTOR_ATOMICS : 0);
}

static void add_pending(struct waiter *w, mir_operand registers, unsigned traffic,
                        const struct ir_location *lds)
{
    struct pending load = {(uint16_t)first_register(registers), registers.dwords, (uint8_t)traffic,
                           0, lds};
    VECTOR_PUSH(w->arena, w->now.loads, load);
    mark_awaited(w, &load);
}

static void issue(struct waiter *w, const struct mir_inst *inst)
{
    unsigned traffic = traffic_of(inst),
             counter = traffic & (MIR_VECTOR_LOADS | MIR_LDS_ACCESSES | MIR_PARAMETER_LOADS);
    if (traffic & MIR_VECTOR_STORES && !w->counts_stores_apart)
        counter = MIR_VECTOR_LOADS;
    for (uint32_t i = 0; i < w->now.loads.count; i++) {
        struct pending *load = &w->now.loads.items[i];
        load->later += load->traffic & counter && load->later < NO_WAIT - 1;
    }
    mir_operand def = inst->isa.defs[0];
    if (!def.kind && !(traffic & MIR_LDS_TRANSFERS)) {
        /* No other lane can see a store to scratch, so no fence waits for one. */
        w->now.unfinished |=
            mir_access(inst) && mir_access(inst)->space == IR_SPACE_PRIVATE ? 0 : traffic;
        return;
    }
    add_pending(w, def, traffic, lds_location(inst));
}

static void issue_export(struct waiter *w, const struct mir_inst *inst)
{
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
        if (inst->isa.srcs[i].kind)
            add_pending(w, inst->isa.srcs[i], MIR_EXPORTS, NULL);
    w->now.unfinished |= MIR_EXPORTS;
}

/* Returns whether the state learnt anything. */
static bool merge_load(struct waiter *w, struct state *state, struct pending load)
{
    for (uint32_t i = 0; i < state->loads.count; i++) {
        struct pending *known = &state->loads.items[i];
        if (known->first == load.first && known->dwords == load.dwords &&
            known->traffic == load.traffic && known->lds == load.lds) {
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
        if (mir_has(inst, ISA_SMEM | ISA_VMEM | ISA_DS | ISA_PARAM_LOAD))
            issue(w, inst);
        else if (mir_has(inst, ISA_EXPORT))
            issue_export(w, inst);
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
