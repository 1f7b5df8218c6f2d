/* Divergence analysis.
 * Needs:  the final form of the control-flow graph.
 * Leaves: IR_DIVERGENT on values; gathers, next_gather and the divergent_ fields on blocks.
 * Method: follow the wave through the blocks in order, keeping the set of later blocks at which
 *         lanes may be parked. A divergent branch parks lanes at its far target. A jump parks its
 *         lanes if others wait at an earlier block than its target. A phi is divergent where lanes
 *         gather, because they came by different edges. Facts only grow, and the walk is repeated
 *         while a loop feeds new ones back to its header. A chain of phis could ask for a walk
 *         for each, so after MOST_WALKS every header's phis are taken to be divergent. */
#include "ir/divergence.h"

enum { MOST_WALKS = 12 };

struct block_state {
    VECTOR(uint32_t) exits; /* of a header: where lanes that left in an earlier iteration wait */
    bool pending;
};

struct analysis {
    const struct ir_module *module;
    struct ir_function *function;
    struct arena *arena;
    struct block_state *blocks;
    VECTOR(uint32_t) pending; /* the earliest last */
    bool has_divergent_exits, repeat, is_impatient;
};

static void park_at(struct analysis *analysis, uint32_t target)
{
    ir_block(analysis->function, target)->gathers = true;
    if (analysis->blocks[target].pending)
        return;
    analysis->blocks[target].pending = true;
    VECTOR_PUSH(analysis->arena, analysis->pending, target);
    uint32_t *pending = analysis->pending.items;
    for (uint32_t i = analysis->pending.count - 1; i && pending[i - 1] < target; i--) {
        pending[i] = pending[i - 1];
        pending[i - 1] = target;
    }
}

static void enter_block(struct analysis *analysis, uint32_t block)
{
    struct block_state *state = &analysis->blocks[block];
    if (state->pending) {
        state->pending = false;
        analysis->pending.count--;
    }
    for (uint32_t i = 0; i < state->exits.count; i++)
        park_at(analysis, state->exits.items[i]);
    uint32_t count = analysis->pending.count;
    ir_block(analysis->function, block)->next_gather =
        count ? analysis->pending.items[count - 1] : 0;
}

static bool phi_is_divergent(const struct ir_function *function, const struct ir_inst *phi)
{
    const struct ir_block *block = ir_block(function, phi->block);
    if (block->gathers)
        return true;
    for (uint32_t i = 0; i < block->predecessors.count; i++)
        if (ir_is_divergent(function, ir_phi_args(function, phi)[i], block->predecessors.items[i]))
            return true;
    return false;
}

static bool has_escaped_argument(const struct ir_function *function, const struct ir_inst *inst)
{
    for (unsigned i = 0; i < ir_ops[inst->op].argument_count; i++)
        if (ir_escapes(function, inst->args[i], inst->block))
            return true;
    return false;
}

/* An argument that the operation lacks is 0, which has no flags. */
static bool has_divergent_argument(const struct ir_inst *insts, const struct ir_inst *inst)
{
    return (insts[inst->args[0]].flags | insts[inst->args[1]].flags) & IR_DIVERGENT ||
           ((inst->args[2] | inst->args[3]) &&
            (insts[inst->args[2]].flags | insts[inst->args[3]].flags) & IR_DIVERGENT);
}

static bool inst_is_divergent(const struct analysis *analysis, const struct ir_inst *insts,
                              const struct ir_inst *inst)
{
    const struct ir_function *function = analysis->function;
    if (ir_has(inst, IR_PER_LANE | IR_UNIFORM))
        return ir_has(inst, IR_PER_LANE);
    if (inst->op == IR_reduce)
        return ir_cluster_size(inst) < analysis->module->wave_size;
    if (has_divergent_argument(insts, inst))
        return true;
    if (inst->op == IR_phi)
        return phi_is_divergent(function, inst) ||
               (analysis->is_impatient && ir_block(function, inst->block)->latch);
    if (inst->op == IR_image_load && ir_image_needs_quad(&ir_access(function, inst)->image))
        return true;
    if (inst->op == IR_load && ir_access(function, inst)->space == IR_SPACE_PRIVATE)
        return true;
    return analysis->has_divergent_exits && has_escaped_argument(function, inst);
}

/* Lanes that park beyond a loop while others go on in it are waiting from its header on. */
static void leave_loops(struct analysis *analysis, const struct ir_block *from, uint32_t target)
{
    uint32_t outermost = 0;
    for (uint32_t loop = from->loop; loop; loop = ir_block(analysis->function, loop)->outer_loop) {
        struct ir_block *header = ir_block(analysis->function, loop);
        if (target <= header->latch)
            break;
        if (from->next_gather > header->latch)
            continue;
        analysis->repeat |= !header->divergent_exit;
        header->divergent_exit = analysis->has_divergent_exits = true;
        outermost = loop;
    }
    if (!outermost)
        return;
    struct block_state *state = &analysis->blocks[outermost];
    for (uint32_t i = 0; i < state->exits.count; i++)
        if (state->exits.items[i] == target)
            return;
    VECTOR_PUSH(analysis->arena, state->exits, target);
    analysis->repeat = true;
}

static void revisit_header(struct analysis *analysis, uint32_t header)
{
    ir_for_each_inst (analysis->function, header, value) {
        struct ir_inst *phi = ir_inst(analysis->function, value);
        if (phi->op != IR_phi)
            break;
        if (!(phi->flags & IR_DIVERGENT) && phi_is_divergent(analysis->function, phi)) {
            phi->flags |= IR_DIVERGENT;
            analysis->repeat = true;
        }
    }
}

static void leave_block(struct analysis *analysis, uint32_t index)
{
    struct ir_block *block = ir_block(analysis->function, index);
    uint32_t target = block->successors[0];
    if (block->condition) {
        block->divergent_branch = ir_is_divergent(analysis->function, block->condition, index);
        if (block->divergent_branch)
            park_at(analysis, max_u32(target, block->successors[1]));
    } else if (target && target <= index) {
        revisit_header(analysis, target);
    } else if (block->next_gather && block->next_gather < target) {
        park_at(analysis, target);
        leave_loops(analysis, block, target);
    }
}

static void walk(struct analysis *analysis)
{
    struct ir_inst *insts = analysis->function->insts.items;
    ir_for_each_block (analysis->function, block) {
        enter_block(analysis, block);
        for (ir_value value = ir_block(analysis->function, block)->first; value;) {
            struct ir_inst *inst = &insts[value];
            value = inst->next;
            if (!(inst->flags & IR_DIVERGENT) && inst_is_divergent(analysis, insts, inst))
                inst->flags |= IR_DIVERGENT;
        }
        leave_block(analysis, block);
    }
}

void ir_analyze_divergence(struct ir_module *module)
{
    struct ir_function *function = module->main;
    struct analysis analysis = {module, function, .arena = &module->context->scratch,
                                .repeat = true};
    analysis.blocks = ARENA_NEW(analysis.arena, struct block_state, function->blocks.count);
    for (uint32_t walks = 0; analysis.repeat; walks++) {
        analysis.repeat = false;
        analysis.is_impatient = walks >= MOST_WALKS;
        walk(&analysis);
    }
}
