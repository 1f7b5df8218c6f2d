/* Rebuilds the module's function through a fresh builder. */
#include "ir/passes/replay.h"

#include "ir/passes/edit.h"

void ir_replay_start(struct ir_replay *replay, struct ir_module *module, uint32_t growth)
{
    struct arena *scratch = &module->context->scratch;
    const struct ir_function *old = module->main;
    *replay = (struct ir_replay){
        .module = module,
        .old = old,
        .values = ARENA_NEW(scratch, ir_value, old->insts.count),
        .phi_variables = ARENA_NEW(scratch, ir_variable, old->insts.count),
        .labels = ARENA_NEW(scratch, ir_label, old->blocks.count),
        .falls_into = 1,
        .copy = ir_replay_copy,
    };
    replay->builder = ir_builder_start_sized(module, old->insts.count + growth);
}

void ir_replay_finish(struct ir_replay *replay)
{
    struct ir_function *function = ir_builder_finish(replay->builder);
    const struct ir_function *old = replay->old;
    function->name = old->name;
    function->frame = old->frame;
    function->parameter_count = old->parameter_count;
    function->result_count = old->result_count;
    function->max_memory_clause = old->max_memory_clause;
    function->effects = old->effects;
    replay->module->main = function;
}

static ir_value build_vector(struct ir_replay *replay, const struct ir_inst *old)
{
    ir_value parts[4] = {0};
    for (unsigned i = 0; i < old->components; i++)
        parts[i] = ir_replay_value(replay, old->args[i]);
    ir_value load = ir_whole_load(ir_builder_function(replay->builder), parts, old->components);
    return load ? load : ir_vector(replay->builder, parts, old->components);
}

ir_value ir_replay_lookup(struct ir_replay *replay, ir_value old)
{
    const struct ir_inst *inst = ir_inst(replay->old, old);
    if (inst->op == IR_const || inst->op == IR_undef)
        return replay->values[old] = ir_emit(replay->builder, inst, NULL);
    if (inst->op == IR_vector)
        return build_vector(replay, inst);
    if (!replay->fetch)
        fail(replay->module->context, FAILURE_INTERNAL, "%%%u is read before it is rebuilt", old);
    return replay->fetch(replay, old);
}

static ir_value build_list(struct ir_replay *replay, ir_value old)
{
    ir_value values[IR_MAX_LIST];
    unsigned count = ir_list_values(replay->old, old, values);
    for (unsigned i = 0; i < count; i++)
        values[i] = ir_replay_value(replay, values[i]);
    return ir_list(replay->builder, values, count);
}

void ir_replay_lists(struct ir_replay *replay, const struct ir_inst *old, struct ir_inst *copy)
{
    for (unsigned i = 0; i < ir_ops[old->op].argument_count; i++)
        copy->args[i] = ir_is_list_operand(old, i) ? build_list(replay, old->args[i])
                                                   : ir_replay_value(replay, old->args[i]);
}

ir_value ir_replay_copy(struct ir_replay *replay, ir_value old)
{
    const struct ir_inst *original = ir_inst(replay->old, old);
    if (original->op == IR_phi)
        return ir_get(replay->builder, replay->phi_variables[old]);
    if (original->op == IR_vector || original->op == IR_concat) /* built for each user */
        return 0;
    if (original->op == IR_extract)
        return ir_extract(replay->builder, ir_replay_value(replay, original->args[0]),
                          original->aux);
    struct ir_inst inst;
    ir_replay_operands(replay, original, &inst);
    bool is_memory = ir_has(&inst, IR_READS | IR_WRITES);
    return ir_emit(replay->builder, &inst, is_memory ? ir_access(replay->old, original) : NULL);
}

bool ir_replay_place(struct ir_replay *replay, uint32_t block)
{
    ir_label label = replay->labels[block];
    bool falls_in = replay->falls_into == block;
    replay->labels[block] = 0; /* unrolling comes here again */
    replay->falls_into = 0;
    return falls_in || (label && ir_place(replay->builder, label));
}

bool ir_replay_enter(struct ir_replay *replay, uint32_t block)
{
    if (!ir_replay_place(replay, block))
        return false;
    const struct ir_block *old = ir_block(replay->old, block);
    if (old->latch)
        ir_begin_loop(replay->builder, old->loop_hint);
    return true;
}

static bool is_latch(const struct ir_function *function, uint32_t block)
{
    return ir_block(function, ir_block(function, block)->loop)->latch == block;
}

uint32_t ir_replay_skip(struct ir_replay *replay, uint32_t block)
{
    uint32_t latch = ir_block(replay->old, block)->latch;
    if (latch)
        return latch + 1;
    if (is_latch(replay->old, block))
        ir_end_loop(replay->builder);
    return block + 1;
}

void ir_replay_instructions(struct ir_replay *replay, uint32_t block)
{
    ir_for_each_inst (replay->old, block, value)
        replay->values[value] = ir_replay_instruction(replay, value);
}

void ir_replay_set_phi(struct ir_replay *replay, ir_value phi, ir_value value)
{
    ir_variable *variable = &replay->phi_variables[phi];
    if (!*variable)
        *variable = ir_new_variables(replay->builder, ir_inst(replay->old, phi)->type, 1);
    ir_set(replay->builder, *variable, value);
}

void ir_replay_edge(struct ir_replay *replay, uint32_t from, uint32_t to)
{
    const struct ir_function *old = replay->old;
    if (!ir_has_phis(old, to))
        return;
    uint32_t edge = ir_edge_index(old, from, to);
    ir_for_each_phi (old, to, phi) {
        ir_value incoming = ir_phi_args(old, ir_inst(old, phi))[edge];
        ir_replay_set_phi(replay, phi, ir_replay_value(replay, incoming));
    }
}

static ir_label label_of(struct ir_replay *replay, uint32_t block)
{
    if (!replay->labels[block])
        replay->labels[block] = ir_new_label(replay->builder);
    return replay->labels[block];
}

/* Lanes that leave a loop must gather after it, so only an edge within one loop can vanish. */
void ir_replay_jump(struct ir_replay *replay, uint32_t from, uint32_t to)
{
    const struct ir_block *target = ir_block(replay->old, to);
    uint32_t loop = target->latch ? target->outer_loop : target->loop;
    if (to == from + 1 && !replay->labels[to] && loop == ir_block(replay->old, from)->loop)
        replay->falls_into = to;
    else
        ir_jump(replay->builder, label_of(replay, to));
}

static void go_to(struct ir_replay *replay, uint32_t from, uint32_t to)
{
    ir_replay_edge(replay, from, to);
    ir_replay_jump(replay, from, to);
}

static void branch(struct ir_replay *replay, uint32_t from)
{
    const struct ir_block *old = ir_block(replay->old, from);
    ir_value condition = ir_replay_value(replay, old->condition);
    const struct ir_inst *known = ir_inst(ir_builder_function(replay->builder), condition);
    if (known->op == IR_const) {
        go_to(replay, from, old->successors[!ir_constant(known)]);
        return;
    }
    ir_replay_edge(replay, from, old->successors[0]);
    ir_replay_edge(replay, from, old->successors[1]);
    ir_label if_true = label_of(replay, old->successors[0]);
    ir_branch(replay->builder, condition, if_true, label_of(replay, old->successors[1]));
}

void ir_replay_leave(struct ir_replay *replay, uint32_t block)
{
    const struct ir_block *old = ir_block(replay->old, block);
    if (old->condition) {
        branch(replay, block);
    } else if (old->successors[0] > block) {
        go_to(replay, block, old->successors[0]);
    } else if (old->successors[0]) {
        ir_replay_edge(replay, block, old->successors[0]);
        ir_end_loop(replay->builder);
    }
}

void ir_replay_function(struct ir_replay *replay)
{
    for (uint32_t block = 1; block < replay->old->blocks.count;) {
        if (!ir_replay_enter(replay, block)) {
            block = ir_replay_skip(replay, block);
            continue;
        }
        ir_replay_instructions(replay, block);
        ir_replay_leave(replay, block++);
    }
    ir_replay_finish(replay);
}
