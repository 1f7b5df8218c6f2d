/* What a wave finds in its registers when it starts; see docs/abi.md. */
#include "backend/select/selector.h"

struct launch {
    mir_operand arguments, workgroup_id[3], local_id[3];
};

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
}

static void note_needs(struct isa_kernel *kernel, const struct ir_function *ir)
{
    ir_for_each_block (ir, block) {
        ir_for_each_inst (ir, block, value) {
            const struct ir_inst *inst = ir_inst(ir, value);
            if (inst->op == IR_local_id)
                kernel->local_id_axes = (uint8_t)max_u32(kernel->local_id_axes, inst->aux + 1);
            else if (inst->op == IR_workgroup_id)
                kernel->reads_workgroup_id[inst->aux] = true;
        }
    }
}

void begin_launch(struct selector *s)
{
    struct mir_function *mir = s->mir;
    struct isa_kernel *kernel = mir->kernel;
    describe_arguments(mir);
    for (uint32_t i = 0; i < mir->routine_count; i++)
        note_needs(kernel, mir->routines[i].ir);
    struct isa_launch_sgprs sgprs = isa_launch_sgprs(kernel);
    mir->launch_sgprs = sgprs.count;
    mir->launch_vgprs = isa_has(s->target, ISA_PACKED_LOCAL_ID) ? 1 : kernel->local_id_axes;

    struct launch *launch = s->launch = ARENA_NEW(s->arena, struct launch, 1);
    launch->arguments = emit_input(s, new_sgprs(s, 2), sgprs.arguments);
    for (unsigned axis = 0; axis < 3; axis++) {
        if (kernel->reads_workgroup_id[axis])
            launch->workgroup_id[axis] = emit_input(s, new_sgprs(s, 1), sgprs.workgroup_id[axis]);
        if (axis < mir->launch_vgprs)
            launch->local_id[axis] = emit_input(s, new_vgprs(s, 1), axis);
    }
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

void select_launch_value(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    *out = inst->op == IR_local_id ? local_id(s, inst->aux) : s->launch->workgroup_id[inst->aux];
}

mir_operand launch_argument_base(struct selector *s)
{
    return s->launch->arguments;
}

bool select_launch_argument(struct selector *s, const struct ir_inst *load, mir_operand *out)
{
    (void)s, (void)load, (void)out;
    return false;
}
