/* Checks what passes between a function and its stage, its callers or its callees. */
#include "ir/verify/verifier.h"

enum { VERTEX = 1 << IR_STAGE_VERTEX, FRAGMENT = 1 << IR_STAGE_FRAGMENT };

static void require_stage(const struct ir_verifier *verifier, unsigned stages)
{
    ir_require(verifier,
               stages >> verifier->module->interface.stage & 1 && !verifier->function->frame,
               "only the entry point of its stage has an input or output");
}

static bool is_in_exit(const struct ir_verifier *verifier)
{
    return verifier->block == verifier->function->blocks.count - 1;
}

static void check_lane_value(const struct ir_verifier *verifier)
{
    const struct ir_inst *inst = verifier->inst;
    require_stage(verifier, inst->aux <= IR_INSTANCE_INDEX ? VERTEX : FRAGMENT);
    bool is_bool = inst->aux == IR_FRONT_FACING || inst->aux == IR_COVERED;
    ir_require(verifier, inst->aux < IR_LANE_VALUE_COUNT && (inst->type == IR_BOOL) == is_bool,
               "a lane's value exists and has its type");
}

static void check_fragment_input(const struct ir_verifier *verifier)
{
    const struct ir_inst *inst = verifier->inst;
    require_stage(verifier, FRAGMENT);
    ir_require(verifier,
               (inst->aux & UINT8_MAX) < 4 * IR_SLOT_COUNT &&
                   inst->aux >> 8 < (inst->op == IR_vertex_input ? 3U : 1U),
               "an input's slot and vertex exist");
}

static void check_output(struct ir_verifier *verifier)
{
    uint32_t slot = verifier->inst->aux / 4, component = 1U << verifier->inst->aux % 4;
    require_stage(verifier, VERTEX | FRAGMENT);
    ir_require(verifier,
               slot < IR_SLOT_COUNT &&
                   (argument(verifier, 0)->type == IR_BOOL) == (slot == IR_SLOT_LIVE),
               "an output's slot exists and has its type");
    ir_require(verifier, is_in_exit(verifier) && !(verifier->outputs[slot] & component),
               "an output is written once, in the exit block");
    verifier->outputs[slot] |= component;
}

static void check_call(const struct ir_verifier *verifier)
{
    const struct ir_inst *inst = verifier->inst;
    uint32_t index = ir_callee(verifier->function, inst);
    ir_require(verifier, index < verifier->callee_count, "a callee stands before its callers");
    const struct ir_function *callee = verifier->module->callees.items[index];
    ir_require(verifier, callee->frame, "a callee has a frame");
    ir_require(verifier,
               argument(verifier, 0)->components == callee->parameter_count &&
                   (inst->type == IR_VOID ? 0 : inst->components) == callee->result_count,
               "a call has its callee's parameters and results");
}

static void check_return(const struct ir_verifier *verifier)
{
    const struct ir_function *function = verifier->function;
    ir_require(verifier, function->frame && is_in_exit(verifier) && !verifier->inst->next,
               "a return ends a callee");
    ir_require(verifier, argument(verifier, 0)->components == function->result_count,
               "a return has its function's results");
}

void ir_verify_boundary(struct ir_verifier *verifier)
{
    const struct ir_inst *inst = verifier->inst;
    switch (inst->op) {
    case IR_draw_value:
        require_stage(verifier, VERTEX | FRAGMENT);
        ir_require(verifier, inst->aux <= IR_VIEW_INDEX, "a draw's value exists");
        break;
    case IR_lane_value: check_lane_value(verifier); break;
    case IR_attribute:
        require_stage(verifier, VERTEX);
        ir_require(verifier, inst->components && inst->components <= 4,
                   "an attribute has 1 to 4 components");
        break;
    case IR_interpolate:
    case IR_vertex_input: check_fragment_input(verifier); break;
    case IR_output: check_output(verifier); break;
    case IR_parameter:
        ir_require(verifier, inst->aux < verifier->function->parameter_count, "a parameter exists");
        break;
    case IR_call: check_call(verifier); break;
    case IR_return: check_return(verifier); break;
    default: break;
    }
}
