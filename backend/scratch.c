/* Making scratch ready for use. */
#include "backend/mir.h"

mir_operand mir_scratch_descriptor(const struct mir_function *function)
{
    (void)function;
    return mir_register(ISA_SGPR, 0, 4);
}

bool mir_needs_scratch_descriptor(const struct mir_function *function)
{
    return function->kernel->scratch_bytes && !isa_has(function->target, ISA_ARCHITECTED_SCRATCH);
}

static uint32_t moved_input(const struct isa_launch_sgprs *old, const struct isa_launch_sgprs *now,
                            const struct isa_kernel *kernel, uint32_t sgpr)
{
    for (unsigned axis = 0; axis < 3; axis++)
        if (kernel->reads_workgroup_id[axis] && sgpr == old->workgroup_id[axis])
            return now->workgroup_id[axis];
    return now->arguments;
}

void mir_enable_scratch(struct mir_function *function)
{
    struct isa_kernel *kernel = function->kernel;
    struct isa_launch_sgprs old = isa_launch_sgprs(kernel);
    kernel->scratch_bytes = 4; /* the slots are added when their number is known */
    struct isa_launch_sgprs now = isa_launch_sgprs(kernel);
    function->launch_sgprs = now.count;
    mir_for_each_inst (&function->blocks[1], inst) {
        if (inst->isa.op != MIR_INPUT && inst->isa.op != MIR_COPY)
            break;
        if (inst->isa.op == MIR_INPUT && inst->isa.defs[0].kind == ISA_SGPR)
            inst->isa.imm = (int32_t)moved_input(&old, &now, kernel, (uint32_t)inst->isa.imm);
    }
}

/* The descriptor arrives pointing at the whole dispatch's scratch. */
void mir_set_up_scratch(struct mir_function *function)
{
    if (!mir_needs_scratch_descriptor(function))
        return;
    struct mir_block *entry = &function->blocks[1];
    struct mir_inst *start = entry->first;
    mir_operand low = mir_dword(mir_scratch_descriptor(function), 0), high = mir_dword(low, 1);
    mir_operand offset =
        mir_register(ISA_SGPR, isa_launch_sgprs(function->kernel).scratch_wave_offset, 1);
    mir_insert_before(entry, start, mir_new_inst(function, S_ADD_U32, low, low, offset));
    mir_insert_before(entry, start,
                      mir_new_inst(function, S_ADDC_U32, high, high, mir_constant(0)));
}
