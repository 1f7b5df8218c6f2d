/* List scheduling for few registers, from the end of a block upward.
 *
 * The last instruction that is not yet placed may always come next. So may any sinkable one whose
 * readers are all placed; while registers are short, the cheapest of these is taken. A source that
 * comes to life costs a register, shared among all its readers: that favours finishing one group of
 * values before starting another. The candidates are bounded in number, so this is linear. */
#include "backend/schedule/schedule.h"

enum { MAX_CANDIDATES = 24, REGISTER_COST = 48, FORBIDDEN = INT32_MAX };

struct placed_inst {
    struct mir_inst *inst;
    uint16_t demand[BANK_COUNT];
};

struct node {
    struct mir_inst *inst; /* NULL once it is placed */
    uint32_t waiting;      /* reads of its results that are not yet placed */
    uint32_t barrier;      /* the next node that it may not pass; its own number if it is fixed */
    uint32_t previous_writer; /* of the temporary that it updates */
};

struct value {
    uint32_t writer; /* the node, or 0 if it is in another block */
    uint32_t reads;  /* not yet placed */
    bool is_live;
};

struct sinker {
    struct mir_function *function;
    struct value *values; /* for each temporary */
    struct node *nodes;   /* from 1 */
    uint32_t last;        /* node that is not yet placed */
    uint32_t candidates[MAX_CANDIDATES], candidate_count;
    struct demand demand;
    bool scc_is_live; /* then nothing may come between */
};

struct sinker *open_sinker(struct mir_function *function)
{
    struct sinker *s = ARENA_RAW(&function->context->scratch, struct sinker, 1);
    s->function = function;
    s->values = ARENA_RAW(&function->context->scratch, struct value, function->temps.count);
    return s;
}

static struct value new_value(uint32_t writer, uint32_t reads)
{
    return (struct value){writer, reads & (KEPT - 1), reads & KEPT};
}

static inline void await_reader(struct sinker *s, mir_operand source)
{
    for (unsigned i = 0; mir_is_temp(source) && i < source.dwords; i++)
        s->nodes[s->values[source.value + i].writer].waiting++;
}

static void add_node(struct sinker *s, struct mir_inst *inst)
{
    const mir_operand *defs = inst->isa.defs;
    struct node *node = &s->nodes[++s->last];
    *node = (struct node){.inst = inst};
    for (unsigned i = 0; i < mir_source_count(inst); i++)
        await_reader(s, *mir_source(inst, i));
    if (defs[0].marks & MIR_UPDATE && defs[0].dwords == 1) {
        await_reader(s, defs[0]);
        node->previous_writer = s->values[defs[0].value].writer;
        s->values[defs[0].value].writer = s->last;
    } else if (defs[0].marks & MIR_UPDATE) {
        await_reader(s, defs[0]);
    }
    for (const mir_operand *def = defs; def < defs + ISA_MAX_DEFS; def++)
        for (unsigned i = 0; def->marks == MIR_TEMP && i < def->dwords; i++)
            s->values[def->value + i] =
                new_value(s->last, mir_temp(s->function, def->value + i)->reads);
}

/* What writes a named register or updates a tuple is too rare to be worth tracking. */
static bool is_barrier(const struct mir_inst *inst)
{
    mir_operand def = inst->isa.defs[0];
    return is_boundary(inst) || (def.kind && !mir_is_temp(def)) ||
           (def.marks & MIR_UPDATE && def.dwords > 1);
}

static void offer(struct sinker *s, uint32_t node)
{
    if (s->nodes[node].barrier > node && s->candidate_count < MAX_CANDIDATES)
        s->candidates[s->candidate_count++] = node;
}

static void find_barriers(struct sinker *s)
{
    enum { EFFECTS = ISA_MAY_LOAD | ISA_MAY_STORE | ISA_EXPORT | ISA_READS_SCC | ISA_WRITES_SCC };
    uint32_t barrier = s->last + 1, store = barrier;
    for (uint32_t i = s->last; i; i--) {
        struct node *node = &s->nodes[i];
        if (is_barrier(node->inst))
            barrier = store = i;
        if (mir_has(node->inst, ISA_MAY_STORE))
            store = i;
        node->barrier = !mir_has(node->inst, EFFECTS) ? barrier : i;
        if (load_kind(node->inst) && mir_access(node->inst))
            node->barrier = mir_access(node->inst)->flags & IR_INVARIANT ? barrier : store;
    }
}

/* When the walk comes to a stretch between barriers, what only later stretches read is ready. */
static void offer_stretch(struct sinker *s)
{
    s->candidate_count = 0;
    for (uint32_t i = s->last; i && !is_barrier(s->nodes[i].inst); i--)
        if (!s->nodes[i].waiting)
            offer(s, i);
}

/* What placing an instruction next adds to the demand in the banks that have a weight. */
static int32_t cost_of(const struct sinker *s, uint32_t node, const int32_t *weights)
{
    const struct mir_inst *inst = s->nodes[node].inst;
    const mir_operand *defs = inst->isa.defs;
    int32_t cost = 0;
    for (unsigned i = 0; i < mir_source_count(inst); i++) {
        mir_operand source = *mir_source(inst, i);
        for (unsigned k = 0; mir_is_temp(source) && k < source.dwords; k++) {
            const struct value *value = &s->values[source.value + k];
            if (value->writer > node) /* it would pass an update */
                return FORBIDDEN;
            if (!value->is_live)
                cost += weights[bank_of(source)] / (int32_t)value->reads;
        }
    }
    for (unsigned k = 0; defs[0].marks == MIR_TEMP && k < defs[0].dwords; k++)
        cost -= s->values[defs[0].value + k].is_live ? weights[bank_of(defs[0])] : 0;
    return cost;
}

static uint32_t choose(struct sinker *s, struct demand comfort)
{
    int32_t weights[BANK_COUNT];
    for (enum bank bank = 0; bank < BANK_COUNT; bank++)
        weights[bank] = s->demand.registers[bank] >= comfort.registers[bank] ? REGISTER_COST : 0;
    uint32_t best = s->last;
    if ((!weights[SGPR_BANK] && !weights[VGPR_BANK]) || s->scc_is_live)
        return best;
    int32_t least = cost_of(s, best, weights);
    if (least <= 0)
        return best;
    for (uint32_t i = 0; i < s->candidate_count; i++) {
        uint32_t node = s->candidates[i];
        if (s->nodes[node].barrier <= s->last)
            continue;
        int32_t cost = cost_of(s, node, weights);
        if (cost < least || (cost == least && node > best)) {
            best = node;
            least = cost;
        }
    }
    return best;
}

static inline void place_read(struct sinker *s, mir_operand source, uint32_t barrier)
{
    for (unsigned i = 0; mir_is_temp(source) && i < source.dwords; i++) {
        struct value *value = &s->values[source.value + i];
        s->demand.registers[bank_of(source)] += !value->is_live;
        value->is_live = true;
        value->reads--;
        if (!--s->nodes[value->writer].waiting && s->nodes[value->writer].barrier >= barrier)
            offer(s, value->writer);
    }
}

static void withdraw(struct sinker *s, uint32_t node)
{
    for (uint32_t i = s->candidate_count; i--;) {
        if (s->candidates[i] == node) {
            s->candidates[i] = s->candidates[--s->candidate_count];
            return;
        }
    }
}

static void place(struct sinker *s, uint32_t number)
{
    struct node *node = &s->nodes[number];
    const struct mir_inst *inst = node->inst;
    const mir_operand *defs = inst->isa.defs;
    withdraw(s, number);
    node->inst = NULL;
    if (mir_has(inst, ISA_READS_SCC | ISA_WRITES_SCC))
        s->scc_is_live = mir_has(inst, ISA_READS_SCC);
    for (const mir_operand *def = defs; def < defs + ISA_MAX_DEFS; def++)
        for (unsigned i = 0; def->marks == MIR_TEMP && i < def->dwords; i++)
            s->demand.registers[bank_of(*def)] -= s->values[def->value + i].is_live;
    if (defs[0].marks & MIR_UPDATE) {
        if (defs[0].dwords == 1)
            s->values[defs[0].value].writer = node->previous_writer;
        place_read(s, defs[0], number);
    }
    for (unsigned i = 0; i < mir_source_count(inst); i++)
        place_read(s, *mir_source(inst, i), number);
    while (s->last && !s->nodes[s->last].inst)
        s->last--;
    if (is_barrier(inst))
        offer_stretch(s);
}

static void read_block(struct sinker *s, uint32_t index)
{
    const struct mir_block *block = &s->function->blocks[index];
    uint32_t count = 1;
    for (const struct mir_inst *inst = block->first; inst; inst = inst->next)
        count++;
    s->nodes = ARENA_RAW(&s->function->context->scratch, struct node, count);
    s->nodes[0] = (struct node){0};
    s->last = 0;
    for_each_arrival (s->function->liveness, index, arrival)
        s->values[arrival->temp] = new_value(0, arrival->reads);
    for (struct mir_inst *inst = block->first; inst; inst = inst->next)
        add_node(s, inst);
    s->scc_is_live = mir_branches_on_scc(block);
    find_barriers(s);
    offer_stretch(s);
    for (enum bank bank = 0; bank < BANK_COUNT; bank++)
        s->demand.registers[bank] = block->last->demand[bank];
}

struct lean_order find_lean_order(struct sinker *s, uint32_t block, struct demand comfort)
{
    read_block(s, block);
    struct lean_order order = {
        ARENA_RAW(&s->function->context->scratch, struct placed_inst, s->last), s->last, s->demand};
    for (struct placed_inst *next = order.insts; s->last; next++) {
        uint32_t node = choose(s, comfort);
        next->inst = s->nodes[node].inst;
        for (enum bank bank = 0; bank < BANK_COUNT; bank++)
            next->demand[bank] = saturated_demand(s->demand.registers[bank]);
        place(s, node);
        order.peak = larger_demand(order.peak, s->demand);
    }
    return order;
}

void adopt_order(struct mir_block *block, const struct lean_order *order)
{
    block->first = block->last = NULL;
    for (uint32_t i = order->count; i--;) {
        const struct placed_inst *placed = &order->insts[i];
        memcpy(mir_append(block, placed->inst)->demand, placed->demand, sizeof placed->demand);
    }
}
