/* Issue loads early and in bundles, so that their latencies overlap each other and the ALU's work.
 *
 * Each load moves up its block, taking the instructions that compute its address along, until it
 * joins the previous loads of its kind or meets something that it may not pass. It also stops where
 * its result would need a register beyond the budget. The reach is bounded, so this is linear. */
#include "backend/schedule/schedule.h"

enum { MAX_REACH = 96, MAX_LDS_REACH = 24, MAX_STEPS = 192 };

/* A temporary that the load or its slice reads. */
struct want {
    uint32_t climb, reads;
};

struct hoister {
    struct mir_function *function;
    struct mir_block *block;
    struct want *wants; /* for each temporary */
    struct demand budget;
    uint32_t climb; /* numbers the loads */

    /* A load on its way up, with the slice of instructions that must move with it. */
    struct mir_inst *load;
    struct demand extra; /* registers that are live here only because of the move */
    bool reads_m0;
    bool wants_scc;   /* the slice reads an SCC whose writer is still to be met */
    bool scc_is_read; /* likewise, by an instruction that stays */
    uint32_t step_count;
    struct step {
        struct mir_inst *inst;
        struct demand extra; /* on reaching it */
        bool is_carried;
    } steps[MAX_STEPS];
};

/* A source that only the slice reads dies as much earlier as the slice moves. */
static void want(struct hoister *h, mir_operand source)
{
    for (uint32_t temp = source.value; temp < source.value + source.dwords; temp++) {
        struct want *want = &h->wants[temp];
        *want = (struct want){h->climb, want->climb == h->climb ? want->reads + 1 : 1};
        h->extra.registers[bank_of(source)] -= want->reads == mir_temp(h->function, temp)->reads;
    }
}

static inline bool is_wanted(const struct hoister *h, mir_operand def)
{
    for (unsigned i = 0; mir_is_temp(def) && i < def.dwords; i++)
        if (h->wants[def.value + i].climb == h->climb)
            return true;
    return false;
}

static void carry(struct hoister *h, const struct mir_inst *inst)
{
    for (const mir_operand *def = inst->isa.defs; def < inst->isa.defs + ISA_MAX_DEFS; def++) {
        if (def->marks == MIR_TEMP)
            h->extra.registers[bank_of(*def)] += def->dwords;
        else if (def->marks)
            want(h, *def);
    }
    for (unsigned i = 0; i < mir_source_count(inst); i++)
        if (mir_is_temp(*mir_source(inst, i)))
            want(h, *mir_source(inst, i));
    h->reads_m0 |= mir_has(inst, ISA_READS_M0);
}

static inline bool affords(const struct hoister *h, const struct mir_inst *at, enum bank bank,
                           int32_t extra)
{
    return extra <= 0 || at->demand[bank] + extra <= h->budget.registers[bank];
}

static inline bool may_pass(struct hoister *h, const struct mir_inst *inst)
{
    if (mir_has(inst, ISA_READS_SCC | ISA_WRITES_SCC))
        h->scc_is_read = mir_has(inst, ISA_READS_SCC);
    if (mir_has(inst, ISA_MAY_LOAD | ISA_MAY_STORE) && mir_conflict(inst, h->load))
        return false;
    return affords(h, inst, VGPR_BANK, h->extra.registers[VGPR_BANK]) &&
           affords(h, inst, SGPR_BANK, h->extra.registers[SGPR_BANK]) &&
           !(h->reads_m0 && mir_is_m0(inst->isa.defs[0]));
}

enum outcome { BLOCKED, PASSED, CARRIED };

static inline enum outcome climb_past(struct hoister *h, struct mir_inst *inst)
{
    bool writes_scc = mir_has(inst, ISA_WRITES_SCC);
    bool is_needed = is_wanted(h, inst->isa.defs[0]) || is_wanted(h, inst->isa.defs[1]) ||
                     (writes_scc && h->wants_scc);
    h->steps[h->step_count++] = (struct step){inst, h->extra, is_needed};
    if (!is_needed)
        return may_pass(h, inst) ? PASSED : BLOCKED;
    if (mir_has(inst, ISA_SMEM | ISA_VMEM | ISA_DS | ISA_PARAM_LOAD) ||
        (writes_scc && h->scc_is_read))
        return BLOCKED;
    h->wants_scc = mir_has(inst, ISA_READS_SCC) || (h->wants_scc && !writes_scc);
    carry(h, inst);
    return CARRIED;
}

static void set_demand(struct mir_inst *inst, const struct mir_inst *like, struct demand extra)
{
    for (enum bank bank = 0; bank < BANK_COUNT; bank++)
        inst->demand[bank] = (uint16_t)(like->demand[bank] + extra.registers[bank]);
}

/* Moves what the first `count` steps carried to before the last of them, and the load to after
 * that, or to the end of the bundle that it joins. */
static void land(struct hoister *h, uint32_t count, struct mir_inst *bundle_end)
{
    const struct step *top = &h->steps[count - 1];
    struct mir_inst *position = top->inst,
                    *above = position->previous ? position->previous : position;
    mir_remove(h->block, h->load);
    if (bundle_end)
        mir_insert_before(h->block, bundle_end->next, h->load);
    else
        position = mir_insert_before(h->block, position, h->load);
    for (const struct step *step = h->steps; step <= top; step++) {
        if (step->is_carried) {
            mir_remove(h->block, step->inst);
            position = mir_insert_before(h->block, position, step->inst);
        }
        set_demand(step->inst, step->is_carried ? above : step->inst,
                   step->is_carried ? top->extra : step->extra);
    }
    set_demand(h->load, bundle_end ? bundle_end : above,
               bundle_end ? (struct demand){0} : top->extra);
}

static int address_vgprs(const struct mir_inst *load)
{
    int dwords = 0;
    for (unsigned i = 0; i < mir_source_count(load); i++)
        dwords += mir_source(load, i)->kind == ISA_VGPR ? mir_source(load, i)->dwords : 0;
    return dwords;
}

/* A bundle's addresses are all computed before its first load, and under XNACK kept to its last. */
static bool join(struct hoister *h, struct mir_inst *last)
{
    uint32_t longest = min_u32(mir_max_clause(h->function, h->block), MAX_STEPS - MAX_REACH);
    bool may_replay = isa_may_replay(h->function->target);
    int held = 0;
    struct mir_inst *first = last;
    for (uint32_t length = 2;; first = first->previous, length++) {
        held += may_replay ? address_vgprs(first) : 0;
        if (length > longest || climb_past(h, first) != PASSED)
            return false;
        if (!first->previous || !first->previous->bundled)
            break;
    }
    if (!affords(h, last, VGPR_BANK, h->extra.registers[VGPR_BANK] + held) ||
        !affords(h, first, VGPR_BANK, address_vgprs(h->load)))
        return false;
    land(h, h->step_count, last);
    last->bundled = true;
    return true;
}

static void hoist(struct hoister *h, struct mir_inst *load, unsigned kind)
{
    h->load = load;
    h->climb++;
    h->step_count = 0;
    h->extra = (struct demand){0};
    h->reads_m0 = h->wants_scc = h->scc_is_read = false;
    carry(h, load);

    uint32_t best = 0, reach = kind == ISA_DS ? MAX_LDS_REACH : MAX_REACH;
    for (struct mir_inst *inst = load->previous; inst && reach--; inst = inst->previous) {
        if (is_boundary(inst) || mir_has(inst, ISA_EXPORT))
            break;
        if (load_kind(inst) == kind) {
            if (join(h, inst))
                return;
            break;
        }
        enum outcome outcome = climb_past(h, inst);
        if (outcome == BLOCKED)
            break;
        bool in_bundle = inst->previous && inst->previous->bundled;
        if (outcome == PASSED && !in_bundle && !h->wants_scc && !h->scc_is_read)
            best = h->step_count;
    }
    if (best)
        land(h, best, NULL);
}

void hoist_loads(struct mir_function *function, struct demand budget)
{
    struct hoister *h = ARENA_RAW(&function->context->scratch, struct hoister, 1);
    h->function = function;
    h->wants = ARENA_NEW(&function->context->scratch, struct want, function->temps.count);
    h->budget = budget;
    h->climb = 0;
    mir_for_each_block (function, block) {
        h->block = &function->blocks[block];
        mir_for_each_inst (h->block, inst)
            if (mir_has(inst, ISA_MAY_LOAD | ISA_PARAM_LOAD) && load_kind(inst) &&
                !inst->whole_wave)
                hoist(h, inst, load_kind(inst));
    }
}
