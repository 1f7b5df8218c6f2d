/* Real calls, by the convention of docs/calls.md. The registers are named only at the boundary;
 * allocation keeps whatever lives across a call above all that the callee overwrites. */
#include "backend/select/selector.h"

enum { ARGUMENTS_SGPR = 4, WORKGROUP_ID_SGPR = 6, RETURN_ADDRESS_SGPR = 10 };

/* What a callee may need from the launch, beside its parameters. */
enum { ARGUMENTS, WORKGROUP_ID, LOCAL_ID = WORKGROUP_ID + 3, IMPLICIT_COUNT = LOCAL_ID + 3 };

struct callee {
    mir_operand implicit[IMPLICIT_COUNT];
    mir_operand parameters[IR_MAX_PARAMETERS];
    mir_operand return_address;
};

static struct mir_routine *routine_of(const struct mir_function *mir, uint32_t callee)
{
    return &mir->routines[mir->routine_count - 1 - callee];
}

static unsigned needs_of(const struct mir_function *mir, const struct ir_function *ir,
                         const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_workgroup_id: return 1U << (WORKGROUP_ID + inst->aux);
    case IR_local_id: return 1U << (LOCAL_ID + inst->aux);
    case IR_load: return (ir_access(ir, inst)->space == IR_SPACE_ARGUMENT) << ARGUMENTS;
    case IR_call: return routine_of(mir, ir_callee(ir, inst))->implicit_inputs;
    default: return 0;
    }
}

void survey_callees(struct mir_function *mir)
{
    for (struct mir_routine *routine = routine_of(mir, 0); routine > mir->routines; routine--)
        ir_for_each_block (routine->ir, block)
            ir_for_each_inst (routine->ir, block, value)
                routine->implicit_inputs |= needs_of(mir, routine->ir, ir_inst(routine->ir, value));
}

/* Local ids follow the parameters, as many as are needed. */
static uint32_t implicit_register(const struct mir_routine *routine, unsigned which)
{
    if (which < LOCAL_ID)
        return which == ARGUMENTS ? ARGUMENTS_SGPR : WORKGROUP_ID_SGPR + which - WORKGROUP_ID;
    return routine->ir->parameter_count +
           count_bits((routine->implicit_inputs & low_bits(which)) >> LOCAL_ID);
}

void begin_callee(struct selector *s)
{
    struct mir_routine *routine = &s->mir->routines[current_block(s)->routine];
    struct callee *callee = s->callee = ARENA_NEW(s->arena, struct callee, 1);
    callee->return_address = emit_input(s, new_sgprs(s, 2), RETURN_ADDRESS_SGPR);
    for (unsigned i = 0; i < s->ir->parameter_count; i++)
        callee->parameters[i] = emit_input(s, new_vgprs(s, 1), i);
    for (unsigned which = 0; which < IMPLICIT_COUNT; which++) {
        if (!(routine->implicit_inputs >> which & 1))
            continue;
        mir_operand def = which >= LOCAL_ID ? new_vgprs(s, 1) : new_sgprs(s, which ? 1 : 2);
        callee->implicit[which] = emit_input(s, def, implicit_register(routine, which));
    }
    routine->boundary_sgprs = RETURN_ADDRESS_SGPR + 2;
    routine->boundary_vgprs =
        max_u32(implicit_register(routine, IMPLICIT_COUNT), s->ir->result_count);
}

static mir_operand implicit_value(struct selector *s, unsigned which)
{
    if (s->callee)
        return s->callee->implicit[which];
    if (which == ARGUMENTS)
        return launch_argument_base(s);
    struct ir_inst id = {.op = which >= LOCAL_ID ? IR_local_id : IR_workgroup_id,
                         .type = IR_B32,
                         .aux = which - (which >= LOCAL_ID ? LOCAL_ID : WORKGROUP_ID)};
    mir_operand value;
    select_launch_value(s, &id, &value);
    return value;
}

mir_operand argument_base(struct selector *s)
{
    return implicit_value(s, ARGUMENTS);
}

mir_operand routine_input(struct selector *s, const struct ir_inst *inst)
{
    if (inst->op == IR_parameter)
        return s->callee->parameters[inst->aux];
    return implicit_value(s, (inst->op == IR_local_id ? LOCAL_ID : WORKGROUP_ID) + inst->aux);
}

static void pass(struct selector *s, mir_operand value, enum isa_operand_kind kind, uint32_t number)
{
    emit(s, MIR_ARGUMENT, MIR_NONE, value, MIR_NONE)->isa.imm =
        (int32_t)(number + (kind == ISA_VGPR ? MIR_VGPR_ARGUMENT : 0));
}

static void pass_list(struct selector *s, ir_value list)
{
    for (unsigned i = 0; list && i < part_count(ir_inst(s->ir, list)); i++)
        pass(s, parts_of(s, list)[i], ISA_VGPR, i);
}

void select_call(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    const struct mir_routine *callee = routine_of(s->mir, ir_callee(s->ir, inst));
    mir_operand implicit[IMPLICIT_COUNT] = {0};
    for (unsigned which = 0; which < IMPLICIT_COUNT; which++)
        if (callee->implicit_inputs >> which & 1)
            implicit[which] = implicit_value(s, which);
    pass_list(s, inst->args[0]);
    for (unsigned which = 0; which < IMPLICIT_COUNT; which++)
        if (implicit[which].kind)
            pass(s, implicit[which], which >= LOCAL_ID ? ISA_VGPR : ISA_SGPR,
                 implicit_register(callee, which));
    emit(s, CALL, mir_register(ISA_SGPR, RETURN_ADDRESS_SGPR, 2), MIR_NONE, MIR_NONE)->isa.imm =
        (int32_t)callee->first_block;
    for (unsigned i = 0; i < callee->ir->result_count; i++)
        out[i] = emit_input(s, new_vgprs(s, 1), i);
    current_block(s)->has_call = true;
}

void select_return(struct selector *s, const struct ir_inst *inst)
{
    pass_list(s, inst->args[0]);
    pass(s, s->callee->return_address, ISA_SGPR, RETURN_ADDRESS_SGPR);
    emit(s, S_SETPC_B64, MIR_NONE, mir_register(ISA_SGPR, RETURN_ADDRESS_SGPR, 2), MIR_NONE);
}
