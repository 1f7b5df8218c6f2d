/* Lets one lane count for its wave.
 *
 *     rank = the active lanes below this one
 *     if (rank == 0) old = atomic(amount * active lanes)
 *     result = read_first(old) + amount * rank */
#include "ir/passes/uniform_atomics.h"

#include "ir/passes/edit.h"

enum { MAX_DOMINATORS = 8, MAX_DEPTH = 4 };

static bool counts_lanes(const struct ir_function *function, ir_value value, unsigned depth)
{
    const struct ir_inst *inst = ir_inst(function, value);
    if (inst->op == IR_local_id || inst->op == IR_lane_id || inst->op == IR_lanes_below)
        return true;
    return depth && (inst->op == IR_iadd || inst->op == IR_or) &&
           (counts_lanes(function, inst->args[0], depth - 1) ||
            counts_lanes(function, inst->args[1], depth - 1));
}

/* Whether the shader seems to have chosen a lane itself, as in `if (index == 0)`. */
static bool has_one_lane(const struct ir_function *function, uint32_t block)
{
    for (unsigned i = 0; i < MAX_DOMINATORS && block > 1; i++) {
        const struct ir_block *above = ir_block(function, ir_block(function, block)->dominator);
        const struct ir_inst *test = ir_inst(function, above->condition);
        if ((test->op == IR_ieq || test->op == IR_ine) &&
            ir_block(function, block)->predecessors.count == 1 &&
            above->successors[test->op == IR_ine] == block &&
            (counts_lanes(function, test->args[0], MAX_DEPTH) ||
             counts_lanes(function, test->args[1], MAX_DEPTH)))
            return true;
        block = ir_block(function, block)->dominator;
    }
    return false;
}

/* A fragment shader's helper lanes would be counted. An ordering belongs to each lane, and beyond a
 * robust buffer each must get 0. */
bool ir_is_wave_count(const struct ir_module *module, const struct ir_inst *inst)
{
    if (inst->op != IR_atomic || inst->type != IR_B32)
        return false;
    const struct ir_function *function = module->main;
    const struct ir_access *access = ir_access(function, inst);
    const uint32_t *size = module->interface.workgroup_size;
    return (access->atomic_op == IR_ATOMIC_ADD || access->atomic_op == IR_ATOMIC_SUB) &&
           !access->ordering && !(access->flags & (IR_VOLATILE | IR_NON_UNIFORM)) &&
           access->space != IR_SPACE_PRIVATE && module->interface.stage == IR_STAGE_COMPUTE &&
           !module->robust && size[0] * size[1] * size[2] > 1 &&
           ir_is_plainly_uniform(function, inst->args[0]) &&
           ir_is_plainly_uniform(function, inst->args[1]) &&
           ir_is_plainly_uniform(function, inst->args[2]) && !has_one_lane(function, inst->block);
}

ir_value ir_count_once(struct ir_builder *builder, const struct ir_inst *atomic,
                       const struct ir_access *access)
{
    ir_value amount = atomic->args[2];
    ir_value lanes = ir_unary(builder, IR_ballot, ir_const(builder, IR_BOOL, 1));
    ir_value rank = ir_unary(builder, IR_lanes_below, lanes);
    ir_value total = ir_binary(builder, IR_imul, ir_unary(builder, IR_bit_count, lanes), amount);
    ir_variable old = ir_new_variables(builder, IR_B32, 1);
    ir_set(builder, old, ir_undef(builder, IR_B32));
    ir_label first = ir_new_label(builder), after = ir_new_label(builder);
    ir_branch(builder, ir_binary(builder, IR_ieq, rank, ir_const(builder, IR_B32, 0)), first,
              after);
    ir_place(builder, first);
    ir_set(builder, old, ir_atomic(builder, access, atomic->args[0], atomic->args[1], total, 0));
    ir_place(builder, after);
    ir_value start = ir_unary(builder, IR_read_first, ir_get(builder, old));
    return ir_binary(builder, access->atomic_op == IR_ATOMIC_ADD ? IR_iadd : IR_isub, start,
                     ir_binary(builder, IR_imul, rank, amount));
}
