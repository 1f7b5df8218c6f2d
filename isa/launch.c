/* The registers that a wave starts with, and how many it is given in all. */
#include "isa/object.h"
#include "support/bits.h"

enum {
    /* With ISA_USER_SGPR_INIT_BUG, wave32 needs this many user and system SGPRs together. */
    PADDED_LAUNCH_SGPRS = 16,
    /* Clear of all launch and argument registers, and too low to cost occupancy. */
    PAL_SCRATCH_DESCRIPTOR = 48,
};

static bool has_scratch_descriptor(const struct isa_kernel *kernel)
{
    return kernel->scratch_bytes && !isa_has(&kernel->target, ISA_ARCHITECTED_SCRATCH);
}

static uint8_t padded_user_count(const struct isa_kernel *kernel, uint32_t count)
{
    const bool *reads = kernel->reads_workgroup_id;
    if (isa_has(&kernel->target, ISA_USER_SGPR_INIT_BUG) && kernel->target.wave_size == 32)
        count = max_u32(count, PADDED_LAUNCH_SGPRS - (reads[0] + reads[1] + reads[2]));
    return (uint8_t)count;
}

struct isa_launch_sgprs isa_launch_sgprs(const struct isa_kernel *kernel)
{
    struct isa_launch_sgprs sgprs = {.first_user =
                                         isa_is_ngg(kernel) ? ISA_NGG_FIRST_USER_SGPR : 0};
    if (kernel->abi == ISA_ABI_HSA) {
        sgprs.arguments = has_scratch_descriptor(kernel) ? 4 : 0;
        sgprs.user_count = padded_user_count(kernel, sgprs.arguments + 2U);
    } else {
        sgprs.scratch_descriptor = PAL_SCRATCH_DESCRIPTOR;
        sgprs.user_count = padded_user_count(kernel, kernel->user_data_count);
    }

    sgprs.count = sgprs.first_user + sgprs.user_count;
    for (unsigned axis = 0; axis < 3; axis++)
        if (kernel->reads_workgroup_id[axis] && !isa_traits(&kernel->target)->ids_in_ttmps)
            sgprs.workgroup_id[axis] = sgprs.count++;
    if (kernel->stage == ISA_FRAGMENT_STAGE)
        sgprs.primitive_mask = sgprs.count++;
    if (kernel->fragment.reads_rotations)
        sgprs.rotations = sgprs.count++;
    if (has_scratch_descriptor(kernel))
        sgprs.scratch_wave_offset = isa_is_ngg(kernel) ? ISA_NGG_OFFSET_SGPR : sgprs.count++;
    return sgprs;
}

static uint32_t vertex_vgprs(const struct isa_kernel *kernel)
{
    const struct isa_traits *traits = isa_traits(&kernel->target);
    return 1 + max_u32(kernel->vertex.reads_instance_id ? traits->instance_id_vgpr
                                                        : traits->vertex_id_vgpr,
                       kernel->vertex.exports_primitive_id ? traits->primitive_id_vgpr : 0);
}

static uint32_t pixel_vgprs(const struct isa_fragment_facts *facts)
{
    uint32_t count = 0;
    for (uint32_t inputs = facts->inputs; inputs; inputs &= inputs - 1)
        count += isa_pixel_input_vgprs(lowest_bit(inputs));
    return count;
}

uint32_t isa_launch_vgprs(const struct isa_kernel *kernel)
{
    if (kernel->stage == ISA_VERTEX_STAGE)
        return vertex_vgprs(kernel);
    if (kernel->stage == ISA_FRAGMENT_STAGE)
        return pixel_vgprs(&kernel->fragment);
    return isa_has(&kernel->target, ISA_PACKED_LOCAL_ID) ? 1 : max_u32(kernel->local_id_axes, 1);
}

uint32_t isa_allocated_vgprs(const struct isa_kernel *kernel)
{
    return max_u32(kernel->vgprs, isa_launch_vgprs(kernel));
}

uint32_t isa_numbered_sgprs(const struct isa_kernel *kernel)
{
    return max_u32(kernel->sgprs, isa_launch_sgprs(kernel).count);
}

/* VCC is the allocation's top pair, and the XNACK mask always the pair below. */
uint32_t isa_allocated_sgprs(const struct isa_kernel *kernel)
{
    uint32_t special = isa_may_replay(&kernel->target) ? 4 : kernel->uses_vcc ? 2 : 0;
    return isa_numbered_sgprs(kernel) + special;
}

uint32_t isa_argument_bytes(const struct isa_kernel *kernel)
{
    uint32_t end = 0;
    for (uint32_t i = 0; i < kernel->arguments.count; i++) {
        const struct isa_argument *argument = &kernel->arguments.items[i];
        end = max_u32(end, argument->offset_bytes + argument->size_bytes);
    }
    return end;
}

const struct isa_hardware_stage *isa_hardware_stage(const struct isa_kernel *kernel)
{
    static const struct isa_hardware_stage geometry = {".gs", "_amdgpu_gs_main"};
    static const struct isa_hardware_stage stages[] = {
        [ISA_COMPUTE_STAGE] = {".cs", "_amdgpu_cs_main"},
        [ISA_VERTEX_STAGE] = {".vs", "_amdgpu_vs_main"},
        [ISA_FRAGMENT_STAGE] = {".ps", "_amdgpu_ps_main"},
    };
    return isa_is_ngg(kernel) ? &geometry : &stages[kernel->stage];
}
