/* What a wave finds in its registers when it starts; see docs/abi.md. A survey of the shader
 * decides which registers to ask for, and then the entry block names them all. */
#include "backend/select/launch.h"

static void add_argument(struct mir_function *function, const char *name, uint32_t offset_bytes,
                         uint32_t size_bytes, bool is_address)
{
    VECTOR_PUSH(&function->context->shader, function->kernel->arguments,
                (struct isa_argument){name, offset_bytes, size_bytes, is_address});
}

static const char *set_name(struct context *context, uint32_t set)
{
    static const char *const usual[] = {"set0", "set1", "set2", "set3"};
    if (set < ARRAY_LENGTH(usual))
        return usual[set];
    struct text name = {.arena = &context->shader};
    text_print(&name, "set%u", set);
    return name.bytes;
}

static void describe_arguments(struct mir_function *function)
{
    const struct ir_interface *interface = &function->module->interface;
    for (uint32_t set = 0; set < interface->set_count; set++)
        add_argument(function, set_name(function->context, set), 8 * set, 8, true);
    if (interface->push_constant_bytes)
        add_argument(function, "push_constants", ir_push_constants_offset(interface),
                     interface->push_constant_bytes, false);
    add_argument(function, "num_workgroups", ir_num_workgroups_offset(interface), 12, false);
    add_argument(function, "base_workgroup", ir_base_workgroup_offset(interface), 12, false);
    if (interface->dynamic_descriptor_count)
        add_argument(function, "dynamic_buffers", ir_dynamic_descriptors_offset(interface),
                     16 * interface->dynamic_descriptor_count, false);
}

void need_lane_value(struct selector *s, enum ir_lane_value which)
{
    if (which == IR_VERTEX_ID || which == IR_VERTEX_INDEX) {
        s->launch->draw_values |= 1U << IR_BASE_VERTEX;
    } else if (which == IR_INSTANCE_ID || which == IR_INSTANCE_INDEX) {
        s->launch->draw_values |= 1U << IR_BASE_INSTANCE;
        s->mir->kernel->vertex.reads_instance_id = true;
    } else {
        need_pixel_input(s, which);
    }
}

static void survey_inst(struct selector *s, const struct ir_function *ir,
                        const struct ir_inst *inst)
{
    struct isa_kernel *kernel = s->mir->kernel;
    switch (inst->op) {
    case IR_local_id:
        kernel->local_id_axes = (uint8_t)max_u32(kernel->local_id_axes, inst->aux + 1);
        break;
    case IR_workgroup_id: kernel->reads_workgroup_id[inst->aux] = true; break;
    case IR_draw_value: s->launch->draw_values |= 1U << inst->aux; break;
    case IR_lane_value: need_lane_value(s, inst->aux); break;
    case IR_attribute: survey_attribute(s, inst); break;
    case IR_output:
        if (s->vertex)
            survey_vertex_output(s, inst);
        break;
    case IR_load:
        /* A callee gets the arguments' address, not the user SGPRs. */
        if (ir != s->ir && ir_access(ir, inst)->space == IR_SPACE_ARGUMENT)
            s->launch->reads_argument_memory = true;
        break;
    default: break;
    }
}

static void survey_launch(struct selector *s)
{
    const struct isa_kernel *kernel = s->mir->kernel;
    for (uint32_t i = 0; i < s->special_count; i++)
        survey_inst(s, s->ir, ir_inst(s->ir, s->specials[i]));
    for (uint32_t i = 1; i < s->mir->routine_count; i++) {
        const struct ir_function *ir = s->mir->routines[i].ir;
        ir_for_each_block (ir, block)
            ir_for_each_inst (ir, block, value)
                survey_inst(s, ir, ir_inst(ir, value));
    }
    if (kernel->stage == ISA_VERTEX_STAGE)
        finish_vertex_survey(s);
    if (kernel->stage == ISA_FRAGMENT_STAGE)
        finish_pixel_survey(s);
    if (kernel->abi == ISA_ABI_PAL) {
        survey_arguments(s);
        assign_user_data(s);
    }
}

static void emit_compute_inputs(struct selector *s, const struct isa_launch_sgprs *sgprs)
{
    struct launch *launch = s->launch;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (s->mir->kernel->reads_workgroup_id[axis] && !isa_traits(s->target)->ids_in_ttmps)
            launch->workgroup_id[axis] = emit_input(s, new_sgprs(s, 1), sgprs->workgroup_id[axis]);
        if (axis < s->mir->launch_vgprs)
            launch->local_id[axis] = emit_input(s, new_vgprs(s, 1), axis);
    }
}

static void emit_vertex_inputs(struct selector *s)
{
    struct launch *launch = s->launch;
    const struct isa_kernel *kernel = s->mir->kernel;
    const struct isa_traits *traits = isa_traits(s->target);
    launch->vertex_id = emit_input(s, new_vgprs(s, 1), traits->vertex_id_vgpr);
    if (kernel->vertex.reads_instance_id)
        launch->instance_id = emit_input(s, new_vgprs(s, 1), traits->instance_id_vgpr);
    if (kernel->vertex.exports_primitive_id && !isa_is_ngg(kernel))
        launch->primitive_id = emit_input(s, new_vgprs(s, 1), traits->primitive_id_vgpr);
    if (isa_has_attribute_ring(s->target))
        launch->ring_offset = emit_input(s, new_sgprs(s, 1), ISA_NGG_OFFSET_SGPR);
}

static void emit_inputs(struct selector *s)
{
    const struct isa_kernel *kernel = s->mir->kernel;
    struct isa_launch_sgprs sgprs = isa_launch_sgprs(kernel);
    s->mir->launch_sgprs = sgprs.count;
    s->mir->launch_vgprs = isa_launch_vgprs(kernel);
    if (kernel->abi == ISA_ABI_HSA)
        s->launch->arguments = emit_input(s, new_sgprs(s, 2), sgprs.arguments);
    else
        emit_user_data(s, sgprs.first_user);

    switch (kernel->stage) {
    case ISA_COMPUTE_STAGE: emit_compute_inputs(s, &sgprs); break;
    case ISA_VERTEX_STAGE: emit_vertex_inputs(s); break;
    case ISA_FRAGMENT_STAGE: emit_pixel_inputs(s, &sgprs); break;
    }
}

void begin_launch(struct selector *s)
{
    static const enum isa_stage stages[] = {[IR_STAGE_COMPUTE] = ISA_COMPUTE_STAGE,
                                            [IR_STAGE_VERTEX] = ISA_VERTEX_STAGE,
                                            [IR_STAGE_FRAGMENT] = ISA_FRAGMENT_STAGE};
    struct isa_kernel *kernel = s->mir->kernel;
    kernel->stage = stages[s->module->interface.stage];
    kernel->abi = kernel->stage == ISA_COMPUTE_STAGE ? s->mir->options.abi : ISA_ABI_PAL;
    s->launch = ARENA_NEW(s->arena, struct launch, 1);
    if (kernel->stage == ISA_VERTEX_STAGE)
        s->vertex = ARENA_NEW(s->arena, struct vertex_stage, 1);

    describe_arguments(s->mir);
    survey_launch(s);
    emit_inputs(s);
    if (kernel->abi == ISA_ABI_PAL && s->launch->reads_argument_memory)
        s->launch->arguments = table_address(s, ISA_SPILL_TABLE);
}

static mir_operand local_id(struct selector *s, unsigned axis)
{
    const uint32_t *size = s->mir->kernel->workgroup_size;
    mir_operand packed = s->launch->local_id[0];
    if (!isa_has(s->target, ISA_PACKED_LOCAL_ID))
        return s->launch->local_id[axis];
    if (axis)
        return valu(s, V_BFE_U32, packed, mir_constant(10 * axis), mir_constant(10));
    return size[1] == 1 && size[2] == 1 ? packed
                                        : integer_op(s, IR_and, packed, mir_constant(0x3ff));
}

static mir_operand workgroup_id(struct selector *s, unsigned axis)
{
    mir_operand x = mir_register(ISA_SGPR, ISA_TTMP0 + 9, 1);
    mir_operand y_and_z = mir_register(ISA_SGPR, ISA_TTMP0 + 7, 1);
    if (!isa_traits(s->target)->ids_in_ttmps)
        return s->launch->workgroup_id[axis];
    if (axis == 0)
        return salu(s, S_MOV_B32, x, MIR_NONE);
    return axis == 1 ? salu(s, S_AND_B32, y_and_z, mir_constant(UINT16_MAX))
                     : salu(s, S_LSHR_B32, y_and_z, mir_constant(16));
}

mir_operand lane_value(struct selector *s, enum ir_lane_value which)
{
    if (which == IR_VERTEX_ID || which == IR_INSTANCE_ID)
        return which == IR_VERTEX_ID ? s->launch->vertex_id : s->launch->instance_id;
    if (which == IR_VERTEX_INDEX)
        return integer_op(s, IR_iadd, draw_value(s, IR_BASE_VERTEX), s->launch->vertex_id);
    if (which == IR_INSTANCE_INDEX)
        return integer_op(s, IR_iadd, draw_value(s, IR_BASE_INSTANCE), s->launch->instance_id);
    return fragment_value(s, which);
}

void select_launch_value(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    switch (inst->op) {
    case IR_local_id: *out = local_id(s, inst->aux); break;
    case IR_workgroup_id: *out = workgroup_id(s, inst->aux); break;
    case IR_draw_value: *out = draw_value(s, inst->aux); break;
    default: *out = lane_value(s, inst->aux); break;
    }
}

mir_operand launch_argument_base(struct selector *s)
{
    return s->launch->arguments;
}
