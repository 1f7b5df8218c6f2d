/* Keep apart the instructions that the hardware does not interlock.
 * Needs:  the final instructions, branches and waits included.
 * Method: a rule looks back from a consumer along all wave edges, calls and returns until it meets
 *         the producer or is out of its reach. It does so only shortly after its event, or where
 *         a jump back or a call could bring one. Remedies only lengthen paths, so one walk is
 *         enough even in loops. */
#include "backend/hazards/rules.h"

/* A search that has followed this many edges assumes the worst. */
enum { MAX_EDGES_FOLLOWED = 64 };

/* Where control can come from. */
struct origin {
    uint32_t block;
    const struct mir_inst *call; /* NULL for the end of the block */
    const struct origin *next;
};

struct resolver {
    struct mir_function *function;
    const struct origin **origins; /* a list for each block */
    const struct hazard_rule *rules[HAZARD_RULE_COUNT], *rule;
    unsigned rule_count, edges_followed;
    unsigned events; /* that the target's rules have */
    /* The clock counts what a rule's reach does. An event concerns the times up to its expiry. */
    uint32_t clock, expiry[HAZARD_RULE_COUNT], last_expiry;
    uint8_t (*left)[HAZARD_RULE_COUNT]; /* how long that still is at the end of each block */
};

/* How much of the remedy a hazard at the end of this path needs. */
static unsigned severity(const struct hazard_rule *rule, const struct hazard_path *path)
{
    if (rule->remedy == WAIT_VDST) /* transcendentals finish out of order */
        return MAX_WAIT_VDST - (path->transcendentals ? 0 : path->valus);
    return rule->remedy == WAIT_STATES ? rule->amount - path->wait_states : 1;
}

static const struct mir_inst *last_run(const struct resolver *r, const struct origin *origin,
                                       uint32_t to)
{
    const struct mir_block *block = &r->function->blocks[origin->block];
    if (origin->call)
        return origin->call->previous;
    /* A taken branch does not run the jump that follows it. */
    return block->taken == to && block->last->isa.op == S_BRANCH ? block->last->previous
                                                                 : block->last;
}

/* The worst severity on any path that leads back through `earlier`. */
static unsigned search(struct resolver *r, uint32_t block, const struct mir_inst *earlier,
                       struct hazard_path path)
{
    const struct hazard_rule *rule = r->rule;
    for (; earlier; earlier = earlier->previous) {
        if (earlier->isa.op == CALL) {
            if (++r->edges_followed > MAX_EDGES_FOLLOWED)
                return severity(rule, &path);
            uint32_t exit = mir_callee(r->function, earlier)->end_block - 1;
            return search(r, exit, r->function->blocks[exit].last, path);
        }
        enum verdict verdict = rule->judge(&path, earlier);
        path.transcendentals += mir_has(earlier, ISA_TRANS);
        if (verdict != GO_ON)
            return verdict == SAFE ? 0 : severity(rule, &path);
        path.wait_states += earlier->isa.op == S_NOP ? (unsigned)earlier->isa.imm + 1 : 1;
        path.valus += separates_as_valu(earlier);
        if (rule->remedy == WAIT_STATES && path.wait_states >= rule->amount)
            return 0;
    }
    unsigned worst = 0;
    for (const struct origin *origin = r->origins[block]; origin; origin = origin->next) {
        if (++r->edges_followed > MAX_EDGES_FOLLOWED)
            return max_u32(worst, severity(rule, &path));
        worst = max_u32(worst, search(r, origin->block, last_run(r, origin, block), path));
    }
    return worst;
}

static void remedy(struct resolver *r, struct mir_block *block, struct mir_inst *consumer,
                   unsigned needed)
{
    const struct hazard_rule *rule = r->rule;
    if (rule->remedy == WAIT_VDST)
        consumer->isa.imm -= isa_wait_vdst(needed);
    else if (rule->remedy == WAIT_STATES)
        mir_insert_before(block, consumer,
                          mir_new_control(r->function, S_NOP, (int32_t)needed - 1));
    else
        mir_insert_before(block, consumer,
                          mir_new_control(r->function, S_WAITCNT_DEPCTR, (int32_t)rule->amount));
}

static void check(struct resolver *r, uint32_t block, struct mir_inst *inst)
{
    for (unsigned i = 0; i < r->rule_count; i++) {
        const struct hazard_rule *rule = r->rule = r->rules[i];
        if (!mir_has(inst, rule->consumers) || (rule->event && r->clock >= r->expiry[i]) ||
            (rule->concerns && !rule->concerns(inst)))
            continue;
        r->edges_followed = 0;
        unsigned needed = search(r, block, inst->previous, (struct hazard_path){.consumer = inst});
        if (!needed)
            continue;
        remedy(r, &r->function->blocks[block], inst, needed);
        if (rule->remedy == DEPCTR && rule->amount == MIR_AWAIT_VALU)
            r->clock = max_u32(r->clock, r->last_expiry);
    }
}

static void expire_after(struct resolver *r, unsigned rule, uint32_t time)
{
    r->expiry[rule] = max_u32(r->expiry[rule], r->clock + time);
    r->last_expiry = max_u32(r->last_expiry, r->expiry[rule]);
}

static void note_events(struct resolver *r, unsigned events)
{
    for (unsigned i = 0; i < r->rule_count; i++)
        if (r->rules[i]->event & events)
            expire_after(r, i, r->rules[i]->reach);
}

static void enter_block(struct resolver *r, uint32_t index)
{
    r->clock = max_u32(r->clock, r->last_expiry);
    for (const struct origin *origin = r->origins[index]; origin; origin = origin->next) {
        if (origin->call || origin->block >= index)
            note_events(r, r->events);
        else
            for (unsigned i = 0; i < r->rule_count; i++)
                expire_after(r, i, r->left[origin->block][i]);
    }
}

static void check_block(struct resolver *r, uint32_t index)
{
    uint32_t ticks = isa_has(r->function->target, ISA_GCN_WAIT_STATES) ? UINT32_MAX : ISA_VALU;
    enter_block(r, index);
    for (struct mir_inst *inst = r->function->blocks[index].first; inst; inst = inst->next) {
        if (r->clock < r->last_expiry || is_always_searched(inst))
            check(r, index, inst);
        /* A taken branch does not run the jump that follows it. */
        r->clock += mir_has(inst, ticks) && inst->isa.op != S_BRANCH;
        unsigned events = inst->isa.op == CALL ? r->events : hazard_events(inst) & r->events;
        if (events)
            note_events(r, events);
    }
    for (unsigned i = 0; i < r->rule_count; i++)
        r->left[index][i] = (uint8_t)(max_u32(r->expiry[i], r->clock) - r->clock);
}

static void add_origin(struct resolver *r, uint32_t to, uint32_t from, const struct mir_inst *call)
{
    struct origin *origin = ARENA_RAW(&r->function->context->scratch, struct origin, 1);
    *origin = (struct origin){from, call, r->origins[to]};
    r->origins[to] = origin;
}

static void find_origins(struct resolver *r)
{
    r->origins =
        ARENA_NEW(&r->function->context->scratch, const struct origin *, r->function->block_count);
    r->left =
        arena_take(&r->function->context->scratch, r->function->block_count * sizeof *r->left);
    mir_for_each_block (r->function, index) {
        const struct mir_block *block = &r->function->blocks[index];
        if (block->next)
            add_origin(r, block->next, index, NULL);
        if (block->taken)
            add_origin(r, block->taken, index, NULL);
        for (const struct mir_inst *inst = block->first; block->has_call && inst; inst = inst->next)
            if (inst->isa.op == CALL)
                add_origin(r, (uint32_t)inst->isa.imm, index, inst);
    }
}

void mir_resolve_hazards(struct mir_function *function)
{
    const struct isa_target *target = function->target;
    struct resolver r = {.function = function};
    for (const struct hazard_rule *rule = hazard_rules; rule < hazard_rules + HAZARD_RULE_COUNT;
         rule++)
        if (isa_has(target, rule->feature) && (!rule->wave64_only || target->wave_size == 64)) {
            r.rules[r.rule_count++] = rule;
            r.events |= rule->event;
        }
    if (r.rule_count)
        find_origins(&r);
    for (uint32_t block = 1; r.rule_count && block < function->block_count; block++)
        check_block(&r, block);
    guard_stale_sgprs(function);
    guard_export_priority(function);
}
