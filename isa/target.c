/* The table of chips, and their names. */
#include "isa/target.h"

#include <string.h>

#include "support/context.h"

_Static_assert(ISA_FEATURE_COUNT <= 64, "a chip's features are one word");
#define HAS(feature) ((uint64_t)1 << ISA_##feature)

#define GCN_FEATURES                                                                               \
    (HAS(ANY_CHIP) | HAS(GLC_WRITES_THROUGH) | HAS(DPP_ROW_BROADCAST) | HAS(BARRIER_NEEDS_DRAIN) | \
     HAS(GCN_WAIT_STATES) | HAS(SDWA))
#define GFX8_FEATURES                                                           \
    (GCN_FEATURES | HAS(1D_IMAGES) | HAS(FLAT_FOR_GLOBAL) | HAS(LDS_NEEDS_M0) | \
     HAS(SMEM_ONE_OFFSET) | HAS(INTEGER_GATHER_BUG) | HAS(CUBE_LAYER_BUG) |     \
     HAS(MIN_MAX_NEVER_FLUSH))
#define GFX9_FEATURES (GCN_FEATURES | HAS(XNACK) | HAS(WIDE_SIN_RANGE))
#define RDNA_FEATURES                                                                  \
    (HAS(ANY_CHIP) | HAS(WAVE32) | HAS(VOP3_LITERAL) | HAS(STORE_COUNTER) | HAS(WGP) | \
     HAS(HALF_WAVE_BPERMUTE) | HAS(HARD_CLAUSES) | HAS(WIDE_SIN_RANGE) | HAS(1D_IMAGES))
#define GFX10_3_FEATURES \
    (RDNA_FEATURES | HAS(DLC_BYPASSES_L1) | HAS(GLC_WRITES_THROUGH) | HAS(SDWA))
#define SINCE_GFX11_FEATURES                                                            \
    (RDNA_FEATURES | HAS(ARCHITECTED_SCRATCH) | HAS(PACKED_LOCAL_ID) | HAS(DELAY_ALU) | \
     HAS(PARAMETER_LOADS) | HAS(DUAL_ISSUE))
#define GFX11_FEATURES                                                                \
    (SINCE_GFX11_FEATURES | HAS(PARTIAL_FORWARDING_HAZARD) | HAS(MASK_WRITE_HAZARD) | \
     HAS(DUAL_PARITY_BUG))
#define GFX12_FEATURES                                                                        \
    (SINCE_GFX11_FEATURES | HAS(SCALAR_FLOATS) | HAS(DPP_SGPR_SOURCE) | HAS(SPLIT_COUNTERS) | \
     HAS(SPLIT_BARRIERS) | HAS(SCOPED_ACCESSES) | HAS(WIDE_CYCLE_COUNTER) | HAS(SGPR_READ_HAZARD))

/* The hardware sets no limit on GCN's soft clauses: theirs is the loads that vmcnt tells apart. */
#define GCN \
    .constant_bus_limit = 1, .addressable_sgprs = 102, .max_lgkmcnt = 15, .max_waves_per_simd = 10
#define GFX8 \
    GCN, .generation = ISA_GFX8, .features = GFX8_FEATURES, .max_clause_length = 15, .max_vmcnt = 15
#define GFX9(more_features)                                                   \
    GCN, .generation = ISA_GFX9, .features = GFX9_FEATURES | (more_features), \
        .max_clause_length = 63, .max_vmcnt = 63, .global_offset_bits = 13
#define RDNA                                                                               \
    .constant_bus_limit = 2, .addressable_sgprs = 106, .max_vmcnt = 63, .max_lgkmcnt = 63, \
    .max_waves_per_simd = 16
#define GFX10_3                                                                             \
    RDNA, .generation = ISA_GFX10_3, .features = GFX10_3_FEATURES, .max_clause_length = 63, \
        .global_offset_bits = 12, .max_listed_addresses = 5
#define GFX11(more_features)                                                     \
    RDNA, .generation = ISA_GFX11, .features = GFX11_FEATURES | (more_features), \
        .max_clause_length = 32, .max_listed_addresses = 5, .global_offset_bits = 13
#define GFX11_0(more_features) \
    GFX11(HAS(TRANS_USE_HAZARD) | HAS(MAD64_OVERLAP_BUG) | (more_features))
#define GFX11_5 GFX11(HAS(SCALAR_FLOATS) | HAS(DPP_SGPR_SOURCE) | HAS(EXPORT_PRIORITY_BUG))
#define GFX12                                                                           \
    RDNA, .generation = ISA_GFX12, .features = GFX12_FEATURES, .max_clause_length = 32, \
        .global_offset_bits = 24, .max_listed_addresses = 4
/* A wave64 VGPR takes 256 bytes, and the file is handed out in 64 blocks. */
#define VGPR_KIB(size) .wave64_vgpr_file = (size) * 4, .wave64_vgpr_granule = (size) * 4 / 64

#define CHIP(chip_name, machine, family, vgprs, chip_aliases, chip_products) \
    {.name = (chip_name),                                                    \
     .elf_machine = (machine),                                               \
     .aliases = (chip_aliases),                                              \
     .products = (chip_products),                                            \
     family,                                                                 \
     vgprs}

const struct isa_chip isa_chips[] = {
    CHIP("gfx803", 0x2a, GFX8, VGPR_KIB(64), "fiji polaris10 polaris11 polaris12 vegam",
         "Radeon R9 Fury, RX 460 to 590, RX Vega M"),
    CHIP("gfx900", 0x2c, GFX9(0), VGPR_KIB(64), "vega10", "Radeon RX Vega 56 and 64"),
    CHIP("gfx902", 0x2d, GFX9(0), VGPR_KIB(64), "raven picasso", "Ryzen 2000 and 3000 APUs"),
    CHIP("gfx906", 0x2f, GFX9(HAS(SRAM_ECC) | HAS(GCN_DOT_PRODUCTS)), VGPR_KIB(64), "vega20",
         "Radeon VII, Instinct MI50 and MI60"),
    CHIP("gfx90c", 0x32, GFX9(0), VGPR_KIB(64), "renoir cezanne", "Ryzen 4000 and 5000 APUs"),
    CHIP("gfx1030", 0x36, GFX10_3, VGPR_KIB(128), "navi21", "Radeon RX 6800 to 6950"),
    CHIP("gfx1031", 0x37, GFX10_3, VGPR_KIB(128), "navi22", "Radeon RX 6700 and 6750"),
    CHIP("gfx1032", 0x38, GFX10_3, VGPR_KIB(128), "navi23", "Radeon RX 6600 and 6650"),
    CHIP("gfx1033", 0x39, GFX10_3, VGPR_KIB(128), "vangogh steamdeck", "Steam Deck"),
    CHIP("gfx1034", 0x3e, GFX10_3, VGPR_KIB(128), "navi24", "Radeon RX 6400 and 6500"),
    CHIP("gfx1035", 0x3d, GFX10_3, VGPR_KIB(128), "rembrandt", "Radeon 660M and 680M"),
    CHIP("gfx1036", 0x45, GFX10_3, VGPR_KIB(128), "raphael",
         "Ryzen 7000 and 9000 desktop processors"),
    CHIP("gfx1100", 0x41, GFX11_0(HAS(USER_SGPR_INIT_BUG)), VGPR_KIB(192), "navi31",
         "Radeon RX 7900"),
    CHIP("gfx1101", 0x46, GFX11_0(0), VGPR_KIB(192), "navi32", "Radeon RX 7700 and 7800"),
    CHIP("gfx1102", 0x47, GFX11_0(HAS(USER_SGPR_INIT_BUG)), VGPR_KIB(128), "navi33",
         "Radeon RX 7600"),
    CHIP("gfx1103", 0x44, GFX11_0(0), VGPR_KIB(128), "phoenix hawkpoint",
         "Radeon 740M to 780M, Ryzen Z1"),
    CHIP("gfx1150", 0x43, GFX11_5, VGPR_KIB(128), "strixpoint", "Radeon 880M and 890M"),
    CHIP("gfx1151", 0x4a, GFX11_5, VGPR_KIB(192), "strixhalo", "Radeon 8040S to 8060S"),
    CHIP("gfx1152", 0x55, GFX11_5, VGPR_KIB(128), "krackanpoint", "Radeon 840M and 860M"),
    CHIP("gfx1153", 0x58, GFX11_5, VGPR_KIB(128), "", "Radeon 820M"),
    CHIP("gfx1200", 0x48, GFX12, VGPR_KIB(192), "navi44", "Radeon RX 9060"),
    CHIP("gfx1201", 0x4e, GFX12, VGPR_KIB(192), "navi48", "Radeon RX 9070, Radeon AI PRO R9700"),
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

static bool is_listed(const char *words, const char *name, size_t length)
{
    while (*words) {
        size_t word_length = strcspn(words, " ");
        if (word_length == length && memcmp(words, name, length) == 0)
            return true;
        words += word_length + (words[word_length] == ' ');
    }
    return false;
}

static const struct isa_chip *find_chip(const char *name, size_t length)
{
    for (size_t i = 0; i < isa_chip_count; i++)
        if (!strncmp(isa_chips[i].name, name, length) && !isa_chips[i].name[length])
            return &isa_chips[i];
    for (size_t i = 0; i < isa_chip_count; i++)
        if (is_listed(isa_chips[i].aliases, name, length))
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
        if (xnack != ISA_XNACK_ANY && !(chip->features & HAS(XNACK)))
            return "this GPU has no XNACK setting";
        *target = (struct isa_target){.chip = chip, .xnack = xnack};
        return NULL;
    }
    return "only :xnack+ or :xnack- may follow the GPU's name";
}
