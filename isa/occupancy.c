/* How many waves of a kernel fit on a SIMD at once. The model is the one that LLVM reports, so the
 * two can be compared: each resource is taken alone, and the scarcest decides. */
#include "isa/object.h"
#include "support/bits.h"

/* What a workgroup must fit in: a CU, or in WGP mode a pair of them. */
struct unit {
    uint32_t simds, barriers, lds_bytes, lds_granule_bytes;
};

static const struct unit gcn_cu = {4, 16, 64 << 10, 512};
static const struct unit rdna_cu = {2, 16, 64 << 10, 1024};
static const struct unit rdna_wgp = {4, 32, 128 << 10, 1024};

/* A register of wave32 is half as wide, so there are twice as many. */
static uint32_t vgpr_scale(const struct isa_target *target)
{
    return target->wave_size == 32 ? 2 : 1;
}

uint32_t isa_waves_for_vgprs(const struct isa_target *target, uint32_t vgprs)
{
    const struct isa_chip *chip = target->chip;
    uint32_t scale = vgpr_scale(target);
    uint32_t allocated = round_up(max_u32(vgprs, 1), chip->wave64_vgpr_granule * scale);
    return min_u32(chip->wave64_vgpr_file * scale / allocated, chip->max_waves_per_simd);
}

uint32_t isa_vgprs_for_waves(const struct isa_target *target, uint32_t waves)
{
    const struct isa_chip *chip = target->chip;
    uint32_t granules = chip->wave64_vgpr_file / chip->wave64_vgpr_granule /
                        min_u32(max_u32(waves, 1), chip->max_waves_per_simd);
    return min_u32(granules * chip->wave64_vgpr_granule * vgpr_scale(target), ISA_MAX_VGPRS);
}

static uint32_t waves_for_sgprs(const struct isa_kernel *kernel)
{
    enum { GCN_SGPR_FILE = 800 };
    if (kernel->target.chip->generation > ISA_GFX9)
        return UINT32_MAX;
    return GCN_SGPR_FILE / isa_allocated_sgprs(kernel);
}

/* On the fullest SIMD. */
static uint32_t waves_for_workgroups(const struct unit *unit, uint32_t workgroups,
                                     uint32_t waves_each)
{
    return round_up(workgroups * waves_each, unit->simds) / unit->simds;
}

static void limit(struct isa_occupancy *occupancy, uint32_t waves, const char *limiter)
{
    if (waves < occupancy->waves_per_simd)
        *occupancy = (struct isa_occupancy){waves, limiter};
}

struct isa_occupancy isa_occupancy(const struct isa_kernel *kernel)
{
    const struct isa_target *target = &kernel->target;
    const struct unit *unit = !isa_has(target, ISA_WGP) ? &gcn_cu
                              : kernel->wgp_mode        ? &rdna_wgp
                                                        : &rdna_cu;
    const uint32_t *size = kernel->workgroup_size;
    uint32_t lanes = max_u32(size[0] * size[1] * size[2], 1);
    uint32_t waves_each = round_up(lanes, target->wave_size) / target->wave_size;

    uint32_t workgroups = target->chip->max_waves_per_simd * unit->simds / waves_each;
    /* A workgroup of one wave takes no barrier. */
    if (waves_each > 1)
        workgroups = min_u32(workgroups, unit->barriers);

    struct isa_occupancy occupancy = {target->chip->max_waves_per_simd, "none"};
    limit(&occupancy, waves_for_workgroups(unit, workgroups, waves_each), "workgroups");
    limit(&occupancy, isa_waves_for_vgprs(target, isa_allocated_vgprs(kernel)), "vgprs");
    limit(&occupancy, waves_for_sgprs(kernel), "sgprs");
    if (kernel->lds_bytes) {
        uint32_t fitting = unit->lds_bytes / round_up(kernel->lds_bytes, unit->lds_granule_bytes);
        limit(&occupancy, waves_for_workgroups(unit, fitting, waves_each), "lds");
    }
    return occupancy;
}
