/* AMDHSA's kernel descriptor, and the directives that assemble to it. */
#include "isa/object.h"

void isa_descriptor(const struct isa_kernel *kernel, uint32_t entry_offset_bytes,
                    uint32_t out[HSA_DESCRIPTOR_DWORDS])
{
    enum { SCRATCH_DESCRIPTOR = 1 << 0, ARGUMENT_ADDRESS = 1 << 3, WAVE32 = 1 << 10 };
    bool has_scratch_descriptor =
        kernel->scratch_bytes && !isa_has(&kernel->target, ISA_ARCHITECTED_SCRATCH);
    memset(out, 0, HSA_DESCRIPTOR_DWORDS * sizeof *out);
    out[0] = kernel->lds_bytes;
    out[1] = kernel->scratch_bytes;
    out[2] = isa_argument_bytes(kernel);
    out[4] = entry_offset_bytes;
    out[11] = isa_compute_rsrc3(kernel);
    out[12] = isa_compute_rsrc1(kernel);
    out[13] = isa_compute_rsrc2(kernel);
    out[14] = (has_scratch_descriptor ? SCRATCH_DESCRIPTOR : 0) | ARGUMENT_ADDRESS |
              (kernel->target.wave_size == 32 ? WAVE32 : 0);
}

void isa_print_descriptor(const struct isa_kernel *kernel, struct text *out)
{
    const struct isa_target *target = &kernel->target;
    bool architected = isa_has(target, ISA_ARCHITECTED_SCRATCH), rdna = is_rdna(kernel);
    bool scratch = kernel->scratch_bytes != 0;
    uint32_t rsrc1 = isa_compute_rsrc1(kernel), prefetched_lines = isa_compute_rsrc3(kernel) >> 4;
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
        {"system_vgpr_workitem_id", isa_compute_rsrc2(kernel) >> 11 & 3, true},
        {"next_free_vgpr", isa_allocated_vgprs(kernel), true},
        {"next_free_sgpr", isa_numbered_sgprs(kernel), true},
        {"reserve_vcc", kernel->uses_vcc, true},
        {"reserve_flat_scratch", 0, !architected},
        {"reserve_xnack_mask", isa_may_replay(target), isa_has(target, ISA_XNACK)},
        {"float_round_mode_32", rsrc1 >> 12 & 3, true},
        {"float_round_mode_16_64", rsrc1 >> 14 & 3, true},
        {"float_denorm_mode_32", rsrc1 >> 16 & 3, true},
        {"float_denorm_mode_16_64", rsrc1 >> 18 & 3, true},
        {"dx10_clamp", 1, !is_rdna4(kernel)},
        {"ieee_mode", 0, !is_rdna4(kernel)},
        {"workgroup_processor_mode", kernel->wgp_mode, rdna},
        {"memory_ordered", 1, rdna},
        {"forward_progress", 1, rdna},
        {"inst_pref_size", prefetched_lines, prefetched_lines != 0},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(directives); i++)
        if (directives[i].exists)
            text_print(out, "\t\t.amdhsa_%s %u\n", directives[i].name, directives[i].value);
}
