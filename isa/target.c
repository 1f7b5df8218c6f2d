/* The table of chips, and their names. */
#include "isa/target.h"

#include <string.h>

#include "support/context.h"

#define GFX9_FEATURES                                                                       \
    (ISA_XNACK | ISA_GLC_WRITES_THROUGH | ISA_DPP_ROW_BROADCAST | ISA_BARRIER_NEEDS_DRAIN | \
     ISA_WIDE_SIN_RANGE | ISA_GCN_WAIT_STATES)
#define RDNA_FEATURES                                                                       \
    (ISA_WAVE32 | ISA_VOP3_LITERAL | ISA_STORE_COUNTER | ISA_WGP | ISA_HALF_WAVE_BPERMUTE | \
     ISA_HARD_CLAUSES | ISA_WIDE_SIN_RANGE | ISA_NSA | ISA_1D_IMAGES)
#define GFX10_3_FEATURES (RDNA_FEATURES | ISA_DLC_BYPASSES_L1 | ISA_GLC_WRITES_THROUGH)
#define GFX11_FEATURES                                                               \
    (RDNA_FEATURES | ISA_ARCHITECTED_SCRATCH | ISA_PACKED_LOCAL_ID | ISA_DELAY_ALU | \
     ISA_TRANS_USE_HAZARD | ISA_PARTIAL_FORWARDING_HAZARD | ISA_MASK_WRITE_HAZARD |  \
     ISA_MAD64_OVERLAP_BUG)

/* The hardware sets no limit on gfx9's soft clauses; vmcnt can tell 63 loads apart. */
#define GFX9(more_features)                                                                       \
    .generation = ISA_GFX9, .features = GFX9_FEATURES | (more_features), .constant_bus_limit = 1, \
    .addressable_sgprs = 102, .max_clause_length = 63, .max_vmcnt = 63, .max_lgkmcnt = 15,        \
    .global_offset_bits = 13, .max_waves_per_simd = 10
#define RDNA                                                                               \
    .constant_bus_limit = 2, .addressable_sgprs = 106, .max_vmcnt = 63, .max_lgkmcnt = 63, \
    .max_waves_per_simd = 16
#define GFX10_3                                                                             \
    RDNA, .generation = ISA_GFX10_3, .features = GFX10_3_FEATURES, .max_clause_length = 63, \
        .global_offset_bits = 12
#define GFX11(more_features)                                                     \
    RDNA, .generation = ISA_GFX11, .features = GFX11_FEATURES | (more_features), \
        .max_clause_length = 32, .global_offset_bits = 13
/* A wave64 VGPR takes 256 bytes, and the file is handed out in 64 blocks. */
#define VGPR_KIB(size) .wave64_vgpr_file = (size) * 4, .wave64_vgpr_granule = (size) * 4 / 64

const struct isa_chip isa_chips[] = {
    {.name = "gfx900", .elf_machine = 0x2c, GFX9(0), VGPR_KIB(64)},
    {.name = "gfx902", .elf_machine = 0x2d, GFX9(0), VGPR_KIB(64)},
    {.name = "gfx906", .elf_machine = 0x2f, GFX9(ISA_SRAM_ECC), VGPR_KIB(64)},
    {.name = "gfx90c", .elf_machine = 0x32, GFX9(0), VGPR_KIB(64)},
    {.name = "gfx1030", .elf_machine = 0x36, GFX10_3, VGPR_KIB(128)},
    {.name = "gfx1031", .elf_machine = 0x37, GFX10_3, VGPR_KIB(128)},
    {.name = "gfx1032", .elf_machine = 0x38, GFX10_3, VGPR_KIB(128)},
    {.name = "gfx1033", .elf_machine = 0x39, GFX10_3, VGPR_KIB(128)},
    {.name = "gfx1034", .elf_machine = 0x3e, GFX10_3, VGPR_KIB(128)},
    {.name = "gfx1035", .elf_machine = 0x3d, GFX10_3, VGPR_KIB(128)},
    {.name = "gfx1036", .elf_machine = 0x45, GFX10_3, VGPR_KIB(128)},
    {.name = "gfx1100", .elf_machine = 0x41, GFX11(ISA_USER_SGPR_INIT_BUG), VGPR_KIB(192)},
    {.name = "gfx1101", .elf_machine = 0x46, GFX11(0), VGPR_KIB(192)},
    {.name = "gfx1102", .elf_machine = 0x47, GFX11(ISA_USER_SGPR_INIT_BUG), VGPR_KIB(128)},
    {.name = "gfx1103", .elf_machine = 0x44, GFX11(0), VGPR_KIB(128)},
};

const size_t isa_chip_count = ARRAY_LENGTH(isa_chips);

static const char *const xnack_suffixes[] = {
    [ISA_XNACK_ANY] = "",
    [ISA_XNACK_OFF] = ":xnack-",
    [ISA_XNACK_ON] = ":xnack+",
};

const char *isa_xnack_suffix(const struct isa_target *target)
{
    return xnack_suffixes[target->xnack];
}

static const struct isa_chip *find_chip(const char *name, size_t length)
{
    for (size_t i = 0; i < isa_chip_count; i++)
        if (strncmp(isa_chips[i].name, name, length) == 0 && !isa_chips[i].name[length])
            return &isa_chips[i];
    return NULL;
}

const char *isa_parse_target(const char *name, struct isa_target *target)
{
    size_t length = strcspn(name, ":");
    const struct isa_chip *chip = find_chip(name, length);
    if (!chip)
        return "no such GPU is supported";
    for (enum isa_xnack xnack = ISA_XNACK_ANY; xnack <= ISA_XNACK_ON; xnack++) {
        if (strcmp(name + length, xnack_suffixes[xnack]) != 0)
            continue;
        if (xnack != ISA_XNACK_ANY && !(chip->features & ISA_XNACK))
            return "this GPU has no XNACK setting";
        *target = (struct isa_target){.chip = chip, .xnack = xnack};
        return NULL;
    }
    return "only :xnack+ or :xnack- may follow the GPU's name";
}
