/* Making scratch ready for use. */
#include "backend/mir.h"

mir_operand mir_scratch_descriptor(const struct mir_function *function)
{
    return mir_register(ISA_SGPR, isa_launch_sgprs(function->kernel).scratch_descriptor, 4);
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
    if (kernel->abi == ISA_ABI_PAL)
        return;
    mir_for_each_inst (&function->blocks[1], inst) {
        if (inst->isa.op != MIR_INPUT && inst->isa.op != MIR_COPY)
            break;
        if (inst->isa.op == MIR_INPUT && inst->isa.defs[0].kind == ISA_SGPR)
            inst->isa.imm = (int32_t)moved_input(&old, &now, kernel, (uint32_t)inst->isa.imm);
    }
}

/* PAL's descriptor is in the global table, made for wave64. Its address goes in the pair below the
 * descriptor's, because a replayed load needs its address again. */
static void load_descriptor(struct mir_function *function, struct mir_inst *start)
{
    enum { INDEX_STRIDE_64_OR_32 = 1 << 21 };
    static const struct ir_access access = {
        .space = IR_SPACE_CONSTANT, .flags = IR_INVARIANT, .align_bytes = 16};
    const struct isa_kernel *kernel = function->kernel;
    struct mir_block *entry = &function->blocks[1];
    mir_operand descriptor = mir_scratch_descriptor(function), last = mir_dword(descriptor, 3);
    mir_operand address = mir_register(ISA_SGPR, descriptor.value - 2, 2);
    mir_operand table = mir_register(ISA_SGPR, isa_launch_sgprs(kernel).first_user, 1);
    mir_insert_before(entry, start,
                      mir_new_inst(function, S_GETPC_B64, address, MIR_NONE, MIR_NONE));
    mir_insert_before(entry, start,
                      mir_new_inst(function, S_MOV_B32, mir_dword(address, 0), table, MIR_NONE));
    struct mir_inst *load = mir_new_inst(function, S_LOAD_B128, descriptor, address, MIR_NONE);
    load->isa.imm = kernel->stage == ISA_COMPUTE_STAGE ? ISA_COMPUTE_SCRATCH : ISA_GRAPHICS_SCRATCH;
    mir_add_access(function, mir_insert_before(entry, start, load), &access);
    if (function->target->wave_size == 32)
        mir_insert_before(entry, start,
                          mir_new_inst(function, S_AND_NOT1_B32, last, last,
                                       mir_constant(INDEX_STRIDE_64_OR_32)));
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
    if (function->kernel->abi == ISA_ABI_PAL)
        load_descriptor(function, start);
    mir_insert_before(entry, start, mir_new_inst(function, S_ADD_U32, low, low, offset));
    mir_insert_before(entry, start,
                      mir_new_inst(function, S_ADDC_U32, high, high, mir_constant(0)));
}
