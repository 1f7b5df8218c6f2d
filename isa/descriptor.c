/* How a kernel is launched: its first registers, and the same settings three times over, as
 * hardware registers, as the kernel descriptor and as the directives that assemble to it. */
#include "isa/hsa.h"
#include "support/bits.h"

enum {
    /* With ISA_USER_SGPR_INIT_BUG, wave32 needs this many user and system SGPRs together. */
    PADDED_LAUNCH_SGPRS = 16,
    ROUND_TOWARD_ZERO = 3,
    KEEP_DENORMALS = 3,
    LDS_SIZE_UNIT_BYTES = 512,
};

static bool is_rdna(const struct isa_kernel *kernel)
{
    return kernel->target.chip->generation > ISA_GFX9;
}

static bool has_scratch_descriptor(const struct isa_kernel *kernel)
{
    return kernel->scratch_bytes && !isa_has(&kernel->target, ISA_ARCHITECTED_SCRATCH);
}

struct isa_launch_sgprs isa_launch_sgprs(const struct isa_kernel *kernel)
{
    const bool *reads = kernel->reads_workgroup_id;
    struct isa_launch_sgprs sgprs = {.arguments = has_scratch_descriptor(kernel) ? 4 : 0};
    sgprs.user_count = sgprs.arguments + 2;
    if (isa_has(&kernel->target, ISA_USER_SGPR_INIT_BUG) && kernel->target.wave_size == 32)
        sgprs.user_count = PADDED_LAUNCH_SGPRS - (reads[0] + reads[1] + reads[2]);

    sgprs.count = sgprs.user_count;
    for (unsigned axis = 0; axis < 3; axis++)
        if (reads[axis])
            sgprs.workgroup_id[axis] = sgprs.count++;
    if (has_scratch_descriptor(kernel))
        sgprs.scratch_wave_offset = sgprs.count++;
    return sgprs;
}

static uint32_t local_id_axes(const struct isa_kernel *kernel)
{
    return max_u32(kernel->local_id_axes, 1);
}

uint32_t isa_allocated_vgprs(const struct isa_kernel *kernel)
{
    bool is_packed = isa_has(&kernel->target, ISA_PACKED_LOCAL_ID);
    return max_u32(kernel->vgprs, is_packed ? 1 : local_id_axes(kernel));
}

static uint32_t numbered_sgprs(const struct isa_kernel *kernel)
{
    return max_u32(kernel->sgprs, isa_launch_sgprs(kernel).count);
}

/* VCC is the allocation's top pair, and the XNACK mask always the pair below. */
uint32_t isa_allocated_sgprs(const struct isa_kernel *kernel)
{
    uint32_t special = isa_may_replay(&kernel->target) ? 4 : kernel->uses_vcc ? 2 : 0;
    return numbered_sgprs(kernel) + special;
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

static uint32_t blocks(uint32_t count, uint32_t block)
{
    return (count + block - 1) / block;
}

static uint32_t round_mode(struct isa_float_mode mode)
{
    return mode.round_toward_zero ? ROUND_TOWARD_ZERO : 0;
}

static uint32_t denormal_mode(struct isa_float_mode mode)
{
    return mode.keep_denormals ? KEEP_DENORMALS : 0;
}

/* How many 128-byte lines of code to fetch before the first wave starts. */
static uint32_t prefetched_lines(const struct isa_kernel *kernel)
{
    if (kernel->target.chip->generation < ISA_GFX11)
        return 0;
    return min_u32(blocks(kernel->code_bytes, 128), 63);
}

static uint32_t rsrc1(const struct isa_kernel *kernel)
{
    const uint32_t dx10_clamp = 1u << 21, wgp_mode = 1u << 29;
    const uint32_t memory_ordered = 1u << 30, forward_progress = 1u << 31;
    uint32_t vgpr_block = kernel->target.wave_size == 32 ? 8 : 4;
    uint32_t value = (blocks(isa_allocated_vgprs(kernel), vgpr_block) - 1) |
                     round_mode(kernel->float32) << 12 | round_mode(kernel->float16_64) << 14 |
                     denormal_mode(kernel->float32) << 16 |
                     denormal_mode(kernel->float16_64) << 18 | dx10_clamp;
    /* RDNA gives every wave all the SGPRs. */
    if (is_rdna(kernel))
        return value | (kernel->wgp_mode ? wgp_mode : 0) | memory_ordered | forward_progress;
    return value | (blocks(isa_allocated_sgprs(kernel), 8) - 1) << 6;
}

static uint32_t rsrc2(const struct isa_kernel *kernel)
{
    uint32_t value = (kernel->scratch_bytes != 0) |
                     (uint32_t)isa_launch_sgprs(kernel).user_count << 1 |
                     (local_id_axes(kernel) - 1) << 11;
    for (unsigned axis = 0; axis < 3; axis++)
        value |= (uint32_t)kernel->reads_workgroup_id[axis] << (7 + axis);
    return value;
}

static uint32_t rsrc3(const struct isa_kernel *kernel)
{
    return prefetched_lines(kernel) << 4;
}

uint32_t isa_registers(const struct isa_kernel *kernel, struct isa_register out[ISA_MAX_REGISTERS])
{
    uint32_t count = 0, lds_size = blocks(kernel->lds_bytes, LDS_SIZE_UNIT_BYTES);
    out[count++] = (struct isa_register){"COMPUTE_PGM_RSRC1", rsrc1(kernel), 0x2e12};
    out[count++] =
        (struct isa_register){"COMPUTE_PGM_RSRC2", rsrc2(kernel) | lds_size << 15, 0x2e13};
    if (is_rdna(kernel))
        out[count++] = (struct isa_register){"COMPUTE_PGM_RSRC3", rsrc3(kernel), 0x2e28};
    out[count++] = (struct isa_register){"COMPUTE_NUM_THREAD_X", kernel->workgroup_size[0], 0x2e07};
    out[count++] = (struct isa_register){"COMPUTE_NUM_THREAD_Y", kernel->workgroup_size[1], 0x2e08};
    out[count++] = (struct isa_register){"COMPUTE_NUM_THREAD_Z", kernel->workgroup_size[2], 0x2e09};
    return count;
}

void isa_descriptor(const struct isa_kernel *kernel, uint32_t entry_offset_bytes,
                    uint32_t out[HSA_DESCRIPTOR_DWORDS])
{
    enum { SCRATCH_DESCRIPTOR = 1 << 0, ARGUMENT_ADDRESS = 1 << 3, WAVE32 = 1 << 10 };
    memset(out, 0, HSA_DESCRIPTOR_DWORDS * sizeof *out);
    out[0] = kernel->lds_bytes;
    out[1] = kernel->scratch_bytes;
    out[2] = isa_argument_bytes(kernel);
    out[4] = entry_offset_bytes;
    out[11] = rsrc3(kernel);
    out[12] = rsrc1(kernel);
    out[13] = rsrc2(kernel);
    out[14] = (has_scratch_descriptor(kernel) ? SCRATCH_DESCRIPTOR : 0) | ARGUMENT_ADDRESS |
              (kernel->target.wave_size == 32 ? WAVE32 : 0);
}

void isa_print_descriptor(const struct isa_kernel *kernel, struct text *out)
{
    const struct isa_target *target = &kernel->target;
    bool architected = isa_has(target, ISA_ARCHITECTED_SCRATCH), rdna = is_rdna(kernel);
    bool scratch = kernel->scratch_bytes != 0;
    const struct {
        const char *name;
        uint32_t value;
        bool exists;
    } directives[] = {
        {"group_segment_fixed_size", kernel->lds_bytes, true},
        {"private_segment_fixed_size", kernel->scratch_bytes, true},
        {"kernarg_size", isa_argument_bytes(kernel), true},
        {"user_sgpr_count", isa_launch_sgprs(kernel).user_count, true},
        {"user_sgpr_private_segment_buffer", scratch, !architected},
        {"user_sgpr_kernarg_segment_ptr", 1, true},
        {"wavefront_size32", target->wave_size == 32, rdna},
        {"system_sgpr_private_segment_wavefront_offset", scratch, !architected},
        {"enable_private_segment", scratch, architected},
        {"system_sgpr_workgroup_id_x", kernel->reads_workgroup_id[0], true},
        {"system_sgpr_workgroup_id_y", kernel->reads_workgroup_id[1], true},
        {"system_sgpr_workgroup_id_z", kernel->reads_workgroup_id[2], true},
        {"system_vgpr_workitem_id", local_id_axes(kernel) - 1, true},
        {"next_free_vgpr", isa_allocated_vgprs(kernel), true},
        {"next_free_sgpr", numbered_sgprs(kernel), true},
        {"reserve_vcc", kernel->uses_vcc, true},
        {"reserve_flat_scratch", 0, !architected},
        {"reserve_xnack_mask", isa_may_replay(target), isa_has(target, ISA_XNACK)},
        {"float_round_mode_32", round_mode(kernel->float32), true},
        {"float_round_mode_16_64", round_mode(kernel->float16_64), true},
        {"float_denorm_mode_32", denormal_mode(kernel->float32), true},
        {"float_denorm_mode_16_64", denormal_mode(kernel->float16_64), true},
        {"dx10_clamp", 1, true},
        {"ieee_mode", 0, true},
        {"workgroup_processor_mode", kernel->wgp_mode, rdna},
        {"memory_ordered", 1, rdna},
        {"forward_progress", 1, rdna},
        {"inst_pref_size", prefetched_lines(kernel), prefetched_lines(kernel) != 0},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(directives); i++)
        if (directives[i].exists)
            text_print(out, "\t\t.amdhsa_%s %u\n", directives[i].name, directives[i].value);
}
