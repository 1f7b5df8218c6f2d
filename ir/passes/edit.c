/* What passes need to read and change a function in place. */
#include "ir/passes/edit.h"

enum { DIVISION_COST = 24, CONSTANT_DIVISION_COST = 4, SLOW_COST = 4, CALL_COST = 12 };
enum { MAX_UNIFORM_DEPTH = 8 };

unsigned ir_cost(const struct ir_function *function, const struct ir_inst *inst)
{
    unsigned width = inst->type == IR_B64 ? 2 : 1;
    if (ir_has(inst, IR_LOWERED)) {
        bool by_constant = ir_inst(function, inst->args[1])->op == IR_const;
        return width * width * (by_constant ? CONSTANT_DIVISION_COST : DIVISION_COST);
    }
    switch (inst->op) {
    case IR_vector:
    case IR_concat:
    case IR_extract:
    case IR_pack64:
    case IR_high32:
    case IR_trunc:
    case IR_not:
    case IR_fneg:
    case IR_fabs:
    case IR_draw_value:
    case IR_lane_value:
    case IR_attribute:
    case IR_parameter:
    case IR_local_id:
    case IR_workgroup_id: return 0;
    case IR_load: return ir_access(function, inst)->space != IR_SPACE_ARGUMENT;
    case IR_interpolate: return 2;
    case IR_call: return CALL_COST;
    case IR_frcp:
    case IR_frsq:
    case IR_fsqrt:
    case IR_fexp2:
    case IR_flog2:
    case IR_fsin_turns:
    case IR_fcos_turns: return SLOW_COST * width;
    default: return width;
    }
}

ir_value ir_whole_load(const struct ir_function *function, const ir_value *components,
                       unsigned count)
{
    ir_value load = ir_inst(function, components[0])->args[0];
    for (unsigned i = 0; i < count; i++) {
        const struct ir_inst *part = ir_inst(function, components[i]);
        if (part->op != IR_extract || part->args[0] != load || part->aux != i)
            return 0;
    }
    const struct ir_inst *whole = ir_inst(function, load);
    return whole->op == IR_load && whole->components == count ? load : 0;
}

static bool is_uniform_within(const struct ir_function *function, ir_value value, unsigned depth)
{
    const struct ir_inst *inst = ir_inst(function, value);
    bool is_uniform = inst->op == IR_load ? ir_access(function, inst)->flags & IR_INVARIANT
                                          : ir_has(inst, IR_PURE) && !ir_has(inst, IR_PER_LANE);
    for (unsigned i = 0; is_uniform && i < ir_ops[inst->op].argument_count; i++)
        is_uniform = !ir_inst(function, inst->args[i])->block ||
                     (depth && is_uniform_within(function, inst->args[i], depth - 1));
    return is_uniform;
}

bool ir_is_plainly_uniform(const struct ir_function *function, ir_value value)
{
    return !ir_inst(function, value)->block ||
           is_uniform_within(function, value, MAX_UNIFORM_DEPTH);
}

struct ir_survey *ir_empty_survey(const struct ir_function *function)
{
    struct ir_survey *survey = arena_take(
        &function->context->shader, sizeof *survey + function->accesses.count * sizeof(ir_value));
    survey->properties = survey->access_count = 0;
    return survey;
}

const struct ir_survey *ir_survey(struct ir_function *function)
{
    if (function->survey)
        return function->survey;
    struct ir_survey *survey = ir_empty_survey(function);
    const struct ir_inst *insts = function->insts.items;
    unsigned all = 0;
    uint32_t count = 0;
    ir_for_each_block (function, block) {
        for (ir_value value = ir_block(function, block)->first; value; value = insts[value].next) {
            unsigned properties = ir_ops[insts[value].op].properties;
            all |= properties;
            if (properties & (IR_READS | IR_WRITES))
                survey->accesses[count++] = value;
        }
    }
    survey->properties = all;
    survey->access_count = count;
    return function->survey = survey;
}

bool ir_touches_space(const struct ir_function *function, enum ir_space space)
{
    for (uint32_t i = 0; i < function->accesses.count; i++) {
        if (function->accesses.items[i].space == space)
            return true;
    }
    return false;
}

ir_value ir_add_inst(struct ir_function *function, struct ir_inst inst)
{
    VECTOR_PUSH(&function->context->shader, function->insts, inst);
    return function->insts.count - 1;
}

void ir_link_after(struct ir_function *function, uint32_t block, ir_value previous, ir_value value)
{
    struct ir_block *owner = ir_block(function, block);
    struct ir_inst *inst = ir_inst(function, value);
    ir_value *link = previous ? &ir_inst(function, previous)->next : &owner->first;
    function->survey = NULL;
    inst->block = block;
    inst->next = *link;
    *link = value;
    if (!inst->next)
        owner->last = value;
}

void ir_unlink_after(struct ir_function *function, ir_value previous, ir_value value)
{
    const struct ir_inst *inst = ir_inst(function, value);
    struct ir_block *owner = ir_block(function, inst->block);
    function->survey = NULL;
    *(previous ? &ir_inst(function, previous)->next : &owner->first) = inst->next;
    if (!inst->next)
        owner->last = previous;
}

void ir_move_relabelled(struct ir_function *function, uint32_t block)
{
    ir_value previous = 0;
    for (ir_value value = ir_block(function, block)->first, next; value; value = next) {
        struct ir_inst *inst = ir_inst(function, value);
        uint32_t target = inst->block;
        next = inst->next;
        if (target == block) {
            previous = value;
            continue;
        }
        inst->block = block;
        ir_unlink_after(function, previous, value);
        ir_link_after(function, target, ir_block(function, target)->last, value);
    }
}

static void replace(ir_value *operand, const ir_value *replacements)
{
    if (replacements[*operand])
        *operand = replacements[*operand];
}

void ir_replace_values(struct ir_function *function, const ir_value *replacements)
{
    ir_for_each_block (function, block) {
        ir_value previous = 0;
        ir_for_each_inst (function, block, value) {
            if (replacements[value]) {
                ir_unlink_after(function, previous, value);
                continue;
            }
            struct ir_operands operands = ir_operands_of(function, ir_inst(function, value));
            for (uint32_t i = 0; i < operands.count; i++)
                replace(&operands.items[i], replacements);
            previous = value;
        }
        replace(&ir_block(function, block)->condition, replacements);
    }
}
