/* Keep apart the instructions that the hardware does not interlock.
 * Needs:  the final instructions, branches and waits included.
 * Method: every instruction is checked against every rule that any of its properties selects. A
 *         rule looks back along all wave edges, calls and returns until it meets the producer or is
 *         out of its reach. Remedies only lengthen paths, so one walk is enough even in loops. */
#include "backend/hazards/rules.h"

/* A search that has followed this many edges assumes the worst. */
enum { MAX_EDGES_FOLLOWED = 64 };
/* How far ahead to look for useful work, and the longest distance that a rule counts. */
enum { MAX_LOOKAHEAD = 6, MAX_WAIT_STATES = 5 };

/* Where control can come from: the instruction that ran last, or NULL in an empty block. */
struct origin {
    uint32_t block;
    const struct mir_inst *call; /* NULL for the end of the block */
};

struct resolver {
    struct mir_function *function;
    struct {
        VECTOR(struct origin) from;
    } *edges;
    const struct hazard_rule *rules[HAZARD_RULE_COUNT], *rule;
    unsigned rule_count, edges_followed;
};

/* How much of the remedy a hazard at the end of this path needs. */
static unsigned severity(const struct hazard_rule *rule, const struct hazard_path *path)
{
    if (rule->remedy == WAIT_VDST) /* transcendentals finish out of order */
        return MAX_WAIT_VDST - (path->transcendentals ? 0 : path->valus);
    return rule->remedy == WAIT_STATES ? rule->amount - path->wait_states : 1;
}

static const struct mir_inst *last_run(const struct resolver *r, struct origin origin, uint32_t to)
{
    const struct mir_block *block = &r->function->blocks[origin.block];
    if (origin.call)
        return origin.call->previous;
    /* A taken branch does not run the jump that follows it. */
    return block->taken == to && block->last->isa.op == S_BRANCH ? block->last->previous
                                                                 : block->last;
}

/* The worst severity on any path that leads back through `earlier`. */
static unsigned search(struct resolver *r, uint32_t block, const struct mir_inst *earlier,
                       struct hazard_path path)
{
    const struct hazard_rule *rule = r->rule;
    if (++r->edges_followed > MAX_EDGES_FOLLOWED)
        return severity(rule, &path);
    for (; earlier; earlier = earlier->previous) {
        if (earlier->isa.op == CALL) {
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
    for (uint32_t i = 0; i < r->edges[block].from.count; i++) {
        struct origin origin = r->edges[block].from.items[i];
        worst = max_u32(worst, search(r, origin.block, last_run(r, origin, block), path));
    }
    return worst;
}

static bool is_plain_alu(const struct mir_inst *inst)
{
    const uint32_t special =
        ISA_ORDERED | ISA_BRANCH | ISA_READS_SCC | ISA_WRITES_SCC | ISA_VMEM | ISA_READS_M0;
    return mir_has(inst, ISA_SALU | ISA_VALU) && !mir_has(inst, special) &&
           inst->isa.defs[0].kind && !mir_writes_exec(inst) && !mir_writes(inst, mir_m0());
}

static bool depends_on(const struct mir_inst *inst, const struct mir_inst *other)
{
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
        if (mir_reads(inst, other->isa.defs[i]) || mir_writes(inst, other->isa.defs[i]))
            return true;
    return false;
}

static bool can_move_before(const struct mir_inst *inst, const struct mir_inst *position)
{
    for (; position != inst; position = position->next)
        if (depends_on(inst, position) || depends_on(position, inst))
            return false;
    return true;
}

/* Taking an instruction out must not join two runs of memory instructions, nor bring those before
 * it within reach of a consumer that has been checked already, at a loop's top. */
static bool can_be_spared(const struct mir_inst *inst)
{
    const struct mir_inst *next = inst->next;
    if (next && mir_has(next, ISA_SMEM | ISA_VMEM) && mir_has(inst->previous, ISA_SMEM | ISA_VMEM))
        return false;
    for (unsigned i = 0; i < MAX_WAIT_STATES; i++, next = next->next)
        if (!next)
            return false;
    return true;
}

/* A later instruction that can run before the consumer, in place of a no-op. */
static struct mir_inst *find_filler(struct mir_inst *consumer)
{
    struct mir_inst *inst = consumer;
    for (unsigned i = 0; i < MAX_LOOKAHEAD && inst->next; i++) {
        if (mir_has(inst, ISA_ORDERED | ISA_BRANCH) || mir_writes_exec(inst))
            return NULL;
        inst = inst->next;
        if (is_plain_alu(inst) && !inst->is_filler && can_move_before(inst, consumer) &&
            can_be_spared(inst))
            return inst;
    }
    return NULL;
}

/* Returns an instruction that was moved before the consumer and must be checked in turn, if any. */
static struct mir_inst *remedy(struct resolver *r, struct mir_block *block,
                               struct mir_inst *consumer, unsigned needed)
{
    const struct hazard_rule *rule = r->rule;
    if (rule->remedy == WAIT_VDST) {
        consumer->isa.imm -= isa_wait_vdst(needed);
        return NULL;
    }
    if (rule->remedy == DEPCTR) {
        mir_insert_before(block, consumer,
                          mir_new_control(r->function, S_WAITCNT_DEPCTR, (int32_t)rule->amount));
        return NULL;
    }
    struct mir_inst *filler = r->function->module->optimize ? find_filler(consumer) : NULL;
    if (filler) {
        consumer->is_filler = filler->is_filler = true;
        mir_remove(block, filler);
        return mir_insert_before(block, consumer, filler);
    }
    mir_insert_before(block, consumer, mir_new_control(r->function, S_NOP, (int32_t)needed - 1));
    return NULL;
}

/* Returns the instruction to check next. */
static struct mir_inst *check(struct resolver *r, uint32_t block, struct mir_inst *inst)
{
    for (unsigned i = 0; i < r->rule_count; i++) {
        r->rule = r->rules[i];
        if (!mir_has(inst, r->rule->consumers) || (r->rule->concerns && !r->rule->concerns(inst)))
            continue;
        r->edges_followed = 0;
        unsigned needed = search(r, block, inst->previous, (struct hazard_path){.consumer = inst});
        struct mir_inst *moved =
            needed ? remedy(r, &r->function->blocks[block], inst, needed) : NULL;
        if (moved)
            return moved;
    }
    return inst->next;
}

static void find_edges(struct resolver *r)
{
    struct arena *arena = &r->function->context->scratch;
    r->edges = arena_take_zeroed(arena, r->function->block_count * sizeof *r->edges);
    mir_for_each_block (r->function, index) {
        const struct mir_block *block = &r->function->blocks[index];
        if (block->next)
            VECTOR_PUSH(arena, r->edges[block->next].from, (struct origin){index, NULL});
        if (block->taken)
            VECTOR_PUSH(arena, r->edges[block->taken].from, (struct origin){index, NULL});
        for (const struct mir_inst *inst = block->first; block->has_call && inst; inst = inst->next)
            if (inst->isa.op == CALL)
                VECTOR_PUSH(arena, r->edges[inst->isa.imm].from, (struct origin){index, inst});
    }
}

void mir_resolve_hazards(struct mir_function *function)
{
    const struct isa_target *target = function->target;
    struct resolver r = {.function = function};
    for (const struct hazard_rule *rule = hazard_rules; rule < hazard_rules + HAZARD_RULE_COUNT;
         rule++)
        if (isa_has(target, rule->feature) && (!rule->wave64_only || target->wave_size == 64))
            r.rules[r.rule_count++] = rule;
    if (r.rule_count)
        find_edges(&r);
    for (uint32_t block = 1; r.rule_count && block < function->block_count; block++)
        for (struct mir_inst *inst = function->blocks[block].first; inst;)
            inst = check(&r, block, inst);
    guard_stale_sgprs(function);
    guard_export_priority(function);
}
