/* Issue loads early and in bundles, so that their latencies overlap each other and the ALU's work.
 * Needs:  temporaries; fences in place.
 * Leaves: `bundled` on each load that stands together with the next.
 * Method: each load moves up its block, taking the instructions that compute its address along,
 *         until it joins the previous loads of its kind or meets something that it may not pass.
 *         It also stops where its result would need a register that costs occupancy. The reach is
 *         bounded, so this is linear. */
#include "backend/liveness.h"

enum { MAX_REACH = 96, MAX_LDS_REACH = 24 };
/* Registers that allocation may lose to alignment and to the gaps between tuples. */
enum { VGPR_SLACK = 2, SGPR_SLACK = 16, FULL_OCCUPANCY_SGPRS = 80 };

struct scheduler {
    struct mir_function *function;
    struct mir_block *block;
    uint32_t *wanted, *consumed; /* for each temporary, the last attempt that read or ended it */
    uint32_t attempt;
    int budget[2]; /* of SGPRs and VGPRs, like `demand` */
};

/* A load on its way up, with the instructions that must move with it, the latest first. */
struct climb {
    struct mir_inst *load;
    struct mir_inst *slice[MAX_REACH];
    unsigned count;
    int extra[2]; /* registers that are live here only because of the move */
    bool reads_m0;
    bool wants_scc;   /* the slice reads an SCC whose writer is still to be met */
    bool scc_is_read; /* likewise, by an instruction that stays */
};

static bool is_vector(mir_operand operand)
{
    return operand.kind == ISA_VGPR;
}

/* Whatever occupancy the shader has as it stands, it keeps. */
static void set_budget(struct scheduler *s)
{
    const struct isa_target *target = s->function->target;
    uint32_t max_vgprs = s->function->options.max_vgprs;
    uint32_t needed =
        min_u32((uint32_t)measure_demand(s->function)->registers[VGPR_BANK], max_vgprs);
    uint32_t vgprs = isa_vgprs_for_waves(target, isa_waves_for_vgprs(target, needed));
    s->function->vgpr_goal = min_u32(vgprs, max_vgprs);
    s->budget[1] = (int)min_u32(vgprs, max_vgprs) - VGPR_SLACK;
    s->budget[0] =
        (isa_has(target, ISA_WGP) ? target->chip->addressable_sgprs : FULL_OCCUPANCY_SGPRS) -
        SGPR_SLACK;
}

static unsigned load_kind(const struct mir_inst *inst)
{
    if (mir_has(inst, ISA_PARAM_LOAD))
        return ISA_PARAM_LOAD;
    if (!mir_has(inst, ISA_MAY_LOAD) || mir_has(inst, ISA_MAY_STORE) ||
        (inst->memory_count && inst->memory->access.flags & (IR_VOLATILE | IR_ATOMIC)))
        return 0;
    return inst->properties & (ISA_SMEM | ISA_VMEM | ISA_DS);
}

static bool is_boundary(const struct mir_inst *inst)
{
    return mir_has(inst, ISA_ORDERED | ISA_EXPORT) || mir_writes_exec(inst) || inst->whole_wave ||
           inst->isa.op == MIR_PHI || inst->isa.op == MIR_INPUT;
}

static void want_sources(struct scheduler *s, const struct mir_inst *inst)
{
    for (unsigned i = 0; i < mir_source_count(inst); i++) {
        mir_operand source = *mir_source(inst, i);
        for (unsigned k = 0; mir_is_temp(source) && k < source.dwords; k++) {
            s->wanted[source.value + k] = s->attempt;
            if (mir_temp(s->function, source.value + k)->reads == 1)
                s->consumed[source.value + k] = s->attempt;
        }
    }
    mir_operand def = inst->isa.defs[0];
    for (unsigned k = 0; def.marks & MIR_UPDATE && k < def.dwords; k++)
        s->wanted[def.value + k] = s->attempt;
}

static bool is_wanted(const struct scheduler *s, const struct mir_inst *inst)
{
    for (const mir_operand *def = inst->isa.defs; def < inst->isa.defs + ISA_MAX_DEFS; def++)
        for (unsigned k = 0; mir_is_temp(*def) && k < def->dwords; k++)
            if (s->wanted[def->value + k] == s->attempt)
                return true;
    return false;
}

static void carry(struct scheduler *s, struct climb *climb, const struct mir_inst *inst)
{
    for (const mir_operand *def = inst->isa.defs; def < inst->isa.defs + ISA_MAX_DEFS; def++)
        for (unsigned k = 0; def->marks == MIR_TEMP && k < def->dwords; k++)
            climb->extra[is_vector(*def)] += s->consumed[def->value + k] != s->attempt;
    climb->reads_m0 |= mir_has(inst, ISA_READS_M0);
    want_sources(s, inst);
}

static bool is_affordable(const struct scheduler *s, const struct mir_inst *at, const int *extra)
{
    return (!extra[0] || at->demand[0] + extra[0] <= s->budget[0]) &&
           (!extra[1] || at->demand[1] + extra[1] <= s->budget[1]);
}

enum step { BLOCKED, PASSED, CARRIED };

static enum step climb_past(struct scheduler *s, struct climb *climb, struct mir_inst *inst)
{
    bool writes_scc = mir_has(inst, ISA_WRITES_SCC), reads_scc = mir_has(inst, ISA_READS_SCC);
    if (!is_wanted(s, inst) && !(writes_scc && climb->wants_scc)) {
        climb->scc_is_read = reads_scc || (climb->scc_is_read && !writes_scc);
        bool blocks = mir_conflict(inst, climb->load) || !is_affordable(s, inst, climb->extra) ||
                      (mir_is_m0(inst->isa.defs[0]) && climb->reads_m0);
        return blocks ? BLOCKED : PASSED;
    }
    if (mir_has(inst, ISA_SMEM | ISA_VMEM | ISA_DS | ISA_PARAM_LOAD) ||
        (writes_scc && climb->scc_is_read))
        return BLOCKED;
    climb->wants_scc = reads_scc || (climb->wants_scc && !writes_scc);
    climb->slice[climb->count++] = inst;
    carry(s, climb, inst);
    return CARRIED;
}

/* Moves the load to just after `after`, and the first `count` of its slice to before `before`. */
static void land(struct scheduler *s, const struct climb *climb, unsigned count,
                 struct mir_inst *before, struct mir_inst *after)
{
    for (struct mir_inst *inst = before; inst != climb->load; inst = inst->next)
        for (unsigned i = 0; i < 2; i++)
            inst->demand[i] += (uint16_t)climb->extra[i];
    mir_remove(s->block, climb->load);
    mir_insert_before(s->block, after ? after->next : before, climb->load);
    memcpy(climb->load->demand, (after ? after : before)->demand, sizeof before->demand);
    for (struct mir_inst *position = after ? before : climb->load; count--;) {
        mir_remove(s->block, climb->slice[count]);
        mir_insert_before(s->block, position, climb->slice[count]);
        memcpy(climb->slice[count]->demand, before->demand, sizeof before->demand);
    }
}

static int address_vgprs(const struct mir_inst *load)
{
    int dwords = 0;
    for (unsigned i = 0; i < mir_source_count(load); i++)
        dwords += is_vector(*mir_source(load, i)) ? mir_source(load, i)->dwords : 0;
    return dwords;
}

/* A bundle's addresses are all computed before its first load, and under XNACK kept to its last. */
static bool join(struct scheduler *s, struct climb *climb, struct mir_inst *last)
{
    struct mir_inst *first = last;
    int addresses = address_vgprs(climb->load), held = addresses;
    for (uint32_t length = 2;; first = first->previous, length++) {
        held += isa_may_replay(s->function->target) ? address_vgprs(first) : 0;
        if (length > mir_max_clause(s->function, s->block) || climb_past(s, climb, first) != PASSED)
            return false;
        if (!first->previous || !first->previous->bundled)
            break;
    }
    int extra[2] = {climb->extra[0], climb->extra[1] + held - addresses};
    if (!is_affordable(s, last, extra) || !is_affordable(s, first, (int[]){0, addresses}))
        return false;
    land(s, climb, climb->count, first, last);
    last->bundled = true;
    return true;
}

static void place_load(struct scheduler *s, struct mir_inst *load, unsigned kind)
{
    struct climb climb;
    climb.load = load;
    climb.count = 0;
    climb.extra[0] = climb.extra[1] = 0;
    climb.reads_m0 = climb.wants_scc = climb.scc_is_read = false;
    s->attempt++;
    carry(s, &climb, load);

    struct mir_inst *best = NULL, *inst = load->previous;
    unsigned best_count = 0, reach = kind == ISA_DS ? MAX_LDS_REACH : MAX_REACH;
    for (; inst && reach-- && !is_boundary(inst); inst = inst->previous) {
        if (load_kind(inst) == kind && join(s, &climb, inst))
            return;
        enum step step = load_kind(inst) == kind ? BLOCKED : climb_past(s, &climb, inst);
        if (step == BLOCKED)
            break;
        bool in_bundle = inst->previous && inst->previous->bundled;
        if (step == PASSED && !in_bundle && !climb.wants_scc && !climb.scc_is_read) {
            best = inst;
            best_count = climb.count;
        }
    }
    if (best)
        land(s, &climb, best_count, best, NULL);
}

void mir_schedule(struct mir_function *function)
{
    struct scheduler s = {.function = function};
    s.wanted = ARENA_NEW(&function->context->scratch, uint32_t, function->temps.count);
    s.consumed = ARENA_NEW(&function->context->scratch, uint32_t, function->temps.count);
    set_budget(&s);
    mir_for_each_block (function, block) {
        s.block = &function->blocks[block];
        mir_for_each_inst (s.block, inst)
            if (load_kind(inst) && !inst->whole_wave)
                place_load(&s, inst, load_kind(inst));
    }
}
