/* Make the wave follow its lanes.
 * Needs:  lane edges, gates and next_gate.
 * Leaves: wave edges, and EXEC holding exactly the lanes that are in each block, never none.
 * Method: every lane that reaches a gate has passed its anchor, a block that dominates it along
 *         both kinds of edge. So the gate's mask starts as EXEC at the anchor, and loses the lanes
 *         of each jump that goes past the gate. The common case has no such jump:
 *
 *             s_and_saveexec mask, condition      anchor
 *             ...
 *             s_and_not1 exec, mask, exec         gate of the else side
 *             ...
 *             s_mov exec, mask                    gate of the merge
 *
 *         Where more jumps go past a gate than to it, its mask starts empty instead, and gains the
 *         lanes that arrive. That keeps the code linear in a deep nest with many returns.
 *
 *         Where no lanes are parked and the launch fills every wave, a mask is the constant -1.
 *         A gate that may be left with no lanes skips to the next gate. */
#include "backend/narrowing.h"

struct node {
    uint32_t wave_dominator; /* of the edges seen so far */
    uint32_t first_anchored; /* the earliest gate anchored here */
    uint32_t next_anchored;  /* of a gate: the following one with the same anchor */
    uint32_t anchor;
    uint32_t passed_by; /* how many jumps */
    mir_operand mask;   /* of a gate; of an anchor, what its `save` writes */
    bool collects;      /* its mask starts empty */
    bool may_be_empty;
    bool skipped_to; /* by another gate */
};

/* A jump that takes its lanes past a gate. */
struct passage {
    uint32_t block, gate;
};

struct placer {
    struct mir_function *function;
    struct node *nodes;
    struct tree_node *wave_dominators;
    VECTOR(uint32_t) open; /* later gates whose anchor has been passed; the earliest last */
    VECTOR(struct passage) passages; /* in block order */
};

static struct mir_block *block_at(const struct placer *p, uint32_t block)
{
    return &p->function->blocks[block];
}

static uint32_t entrance(const struct placer *p, uint32_t block)
{
    return block && block_at(p, block - 1)->is_gate ? block - 1 : block;
}

static void link_wave_edges(struct placer *p, uint32_t index)
{
    struct mir_block *block = block_at(p, index);
    if (block->is_gate) {
        block->next = index + 1;
        block->taken = block->next_gate;
        return;
    }
    block->next = entrance(p, block->successors[0]);
    block->taken = entrance(p, block->successors[1]);
    if (block->next_gate && block->next_gate < block->next)
        block->next = block->next_gate;
}

static void add_wave_edge(struct placer *p, uint32_t from, uint32_t to)
{
    if (to <= from)
        return;
    uint32_t *known = &p->nodes[to].wave_dominator;
    *known = *known ? tree_common_ancestor(p->wave_dominators, *known, from) : from;
}

static void find_wave_dominators(struct placer *p)
{
    p->wave_dominators[0] = (struct tree_node){0};
    mir_for_each_block (p->function, block) {
        tree_attach(p->wave_dominators, block, p->nodes[block].wave_dominator);
        add_wave_edge(p, block, block_at(p, block)->next);
        add_wave_edge(p, block, block_at(p, block)->taken);
    }
}

/* The anchor must run once for each time that the gate does, so no loop of its own may hold it. */
static uint32_t find_anchor(const struct placer *p, uint32_t gate)
{
    uint32_t anchor = block_at(p, gate + 1)->dominator, loop = block_at(p, gate)->loop;
    for (;;) {
        uint32_t own_loop = block_at(p, anchor)->loop;
        if (own_loop == loop && tree_is_ancestor(p->wave_dominators, anchor, gate))
            return anchor;
        anchor = block_at(p, own_loop == loop ? anchor : own_loop)->dominator;
    }
}

static bool is_else_gate(const struct placer *p, uint32_t gate)
{
    const struct mir_block *anchor = block_at(p, p->nodes[gate].anchor);
    return anchor->condition.kind && anchor->successors[1] == gate + 1;
}

static void anchor_gates(struct placer *p)
{
    for (uint32_t gate = p->function->block_count - 1; gate; gate--) {
        if (!block_at(p, gate)->is_gate)
            continue;
        struct node *node = &p->nodes[gate];
        node->anchor = find_anchor(p, gate);
        if (is_else_gate(p, gate))
            continue;
        if (!block_at(p, gate + 1)->successors[0] && !block_at(p, gate + 1)->first) {
            node->anchor = 0;
            continue;
        }
        node->next_anchored = p->nodes[node->anchor].first_anchored;
        p->nodes[node->anchor].first_anchored = gate;
    }
}

static void append(struct placer *p, uint32_t block, unsigned op, mir_operand def, mir_operand a,
                   mir_operand b)
{
    mir_append(block_at(p, block), mir_new_inst(p->function, op, def, a, b));
}

static mir_operand new_mask(struct placer *p, uint32_t block)
{
    return mir_new_temp(p->function, MIR_SGPRS, p->function->mask_dwords, block);
}

static void open_gate(struct placer *p, uint32_t gate)
{
    VECTOR_PUSH(&p->function->context->scratch, p->open, gate);
    uint32_t *open = p->open.items;
    for (uint32_t i = p->open.count - 1; i && open[i - 1] < gate; i--) {
        open[i] = open[i - 1];
        open[i - 1] = gate;
    }
}

/* A gate that turns to collecting is closed, so each is looked at about as often as it has edges.
 */
static void pass_gates(struct placer *p, uint32_t block, uint32_t target)
{
    uint32_t *open = p->open.items, kept = p->open.count;
    while (kept && open[kept - 1] < target)
        kept--;
    for (uint32_t i = kept; i < p->open.count; i++) {
        struct node *node = &p->nodes[open[i]];
        node->collects = ++node->passed_by > block_at(p, open[i] + 1)->predecessor_count;
        if (node->collects)
            continue;
        if (tree_is_ancestor(p->wave_dominators, node->anchor, block))
            VECTOR_PUSH(&p->function->context->scratch, p->passages,
                        (struct passage){block, open[i]});
        open[kept++] = open[i];
    }
    p->open.count = kept;
}

static void find_passages(struct placer *p)
{
    VECTOR(uint32_t) anchored = {0};
    mir_for_each_block (p->function, index) {
        const struct mir_block *block = block_at(p, index);
        if (block->is_gate) {
            p->open.count -= p->open.count && p->open.items[p->open.count - 1] == index;
            continue;
        }
        uint32_t target = entrance(p, block->successors[0]);
        if (block->next != target)
            pass_gates(p, index, target);
        for (uint32_t gate = p->nodes[index].first_anchored; gate;
             gate = p->nodes[gate].next_anchored)
            VECTOR_PUSH(&p->function->context->scratch, anchored, gate);
        while (anchored.count)
            open_gate(p, anchored.items[--anchored.count]);
    }
}

static bool has_every_lane(const struct placer *p, uint32_t index)
{
    const struct mir_function *function = p->function;
    const uint32_t *size = function->kernel->workgroup_size;
    return !block_at(p, index)->next_gate && !block_at(p, index)->routine &&
           function->module->interface.stage == IR_STAGE_COMPUTE &&
           size[0] * size[1] * size[2] % function->target->wave_size == 0;
}

/* A divergent branch saves the mask of one gate itself; see split_lanes(). */
static void start_mask(struct placer *p, uint32_t anchor, uint32_t gate)
{
    struct mir_function *function = p->function;
    struct node *node = &p->nodes[gate];
    struct mir_block *block = block_at(p, anchor);
    if (!node->passed_by && has_every_lane(p, anchor)) {
        node->mask = mir_mask_constant(function, true);
        return;
    }
    node->mask = new_mask(p, anchor);
    bool is_save = !node->collects && !p->nodes[anchor].mask.kind;
    if (!is_save || !block->condition.kind)
        append(p, anchor, MIR_MASK_OP(function, S_MOV), node->mask,
               node->collects ? mir_mask_constant(function, false) : mir_exec(function), MIR_NONE);
    if (!is_save)
        return;
    p->nodes[anchor].mask = node->mask;
    block->save = block->last;
    block->save_readers = 1 + node->passed_by;
    block_at(p, gate)->restores_from = anchor;
}

static void change_mask(struct placer *p, uint32_t block, uint32_t gate, enum isa_op op)
{
    mir_operand mask = mir_make_mutable(p->function, p->nodes[gate].mask);
    append(p, block, op, mir_updated(mask), mask, mir_exec(p->function));
    p->nodes[gate].may_be_empty = true;
}

/* Ends the block of a divergent branch and starts its else gate. If the wave always arrives there
 * with all the lanes of the other side, the gate needs no condition to work its own lanes out. */
static void split_lanes(struct placer *p, uint32_t gate)
{
    struct mir_function *function = p->function;
    uint32_t anchor = p->nodes[gate].anchor;
    struct mir_block *branch = block_at(p, anchor);
    mir_operand exec = mir_exec(function), all = p->nodes[anchor].mask;
    if (!all.kind)
        all = has_every_lane(p, anchor) ? mir_mask_constant(function, true) : new_mask(p, anchor);
    bool needs_condition = p->nodes[gate].skipped_to;
    enum isa_op op = needs_condition && branch->negated ? MIR_MASK_OP(function, S_AND)
                                                        : MIR_MASK_OP(function, S_AND_NOT1);
    append(p, gate, op, exec, all, needs_condition ? branch->condition : exec);
    if (mir_is_temp(all)) {
        block_at(p, gate)->restores_from = anchor;
        branch->save_readers++;
    }
    branch->condition_dies &= !needs_condition;
    mir_narrow_exec(function, branch, all);
    branch->branch = S_CBRANCH_EXECZ;
    branch->condition = MIR_NONE;
    p->nodes[gate].may_be_empty = true;
}

static void fill_gate(struct placer *p, uint32_t gate)
{
    struct node *node = &p->nodes[gate];
    struct mir_block *block = block_at(p, gate);
    if (node->mask.kind)
        append(p, gate, MIR_MASK_OP(p->function, S_MOV), mir_exec(p->function), node->mask,
               MIR_NONE);
    else if (node->anchor)
        split_lanes(p, gate);
    if (!node->may_be_empty)
        block->taken = 0;
    if (block->taken) {
        block->branch = S_CBRANCH_EXECZ;
        p->nodes[block->taken].skipped_to = true;
    }
}

static void place_masks(struct placer *p)
{
    struct mir_function *function = p->function;
    uint32_t passed = 0;
    mir_for_each_block (function, index) {
        const struct mir_block *block = block_at(p, index);
        if (block->is_gate) {
            fill_gate(p, index);
            continue;
        }
        for (; passed < p->passages.count && p->passages.items[passed].block == index; passed++)
            if (!p->nodes[p->passages.items[passed].gate].collects)
                change_mask(p, index, p->passages.items[passed].gate,
                            MIR_MASK_OP(function, S_AND_NOT1));
        for (uint32_t gate = p->nodes[index].first_anchored; gate;
             gate = p->nodes[gate].next_anchored)
            start_mask(p, index, gate);
        uint32_t target = entrance(p, block->successors[0]);
        if (p->nodes[target].collects)
            change_mask(p, index, target, MIR_MASK_OP(function, S_OR));
    }
}

void mir_place_exec_masks(struct mir_function *function)
{
    struct placer placer = {.function = function}, *p = &placer;
    bool has_gates = false;
    mir_for_each_block (function, block) {
        link_wave_edges(p, block);
        has_gates |= block_at(p, block)->is_gate;
    }
    if (!has_gates)
        return;
    struct arena *scratch = &function->context->scratch;
    p->nodes = ARENA_NEW(scratch, struct node, function->block_count);
    p->wave_dominators = ARENA_RAW(scratch, struct tree_node, function->block_count);
    find_wave_dominators(p);
    anchor_gates(p);
    find_passages(p);
    /* Backward, because a lowered phi is born at its anchor but has its value only at its gate. */
    for (uint32_t block = function->block_count - 1; block; block--)
        if (block_at(p, block)->is_gate)
            mir_lower_mask_phis(function, block + 1, p->nodes[block].anchor);
    place_masks(p);
}
