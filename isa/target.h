/* The GPUs, as data. Passes ask for a feature or a limit, never for a chip. */
#ifndef ISA_TARGET_H
#define ISA_TARGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum isa_generation { ISA_GFX9, ISA_GFX10_3, ISA_GFX11, ISA_GENERATION_COUNT };

enum isa_feature {
    ISA_WAVE32 = 1 << 0,               /* runs waves of 32 as well as 64 */
    ISA_XNACK = 1 << 1,                /* can replay memory instructions after a page fault */
    ISA_VOP3_LITERAL = 1 << 2,         /* VOP3 takes a literal */
    ISA_STORE_COUNTER = 1 << 3,        /* stores count in vscnt, not vmcnt */
    ISA_WGP = 1 << 4,                  /* a workgroup may span two CUs, each with its own L0 */
    ISA_DLC_BYPASSES_L1 = 1 << 5,      /* a coherent load needs dlc beside glc */
    ISA_GLC_WRITES_THROUGH = 1 << 6,   /* a coherent store needs glc */
    ISA_DPP_ROW_BROADCAST = 1 << 7,    /* DPP crosses rows; later chips have v_permlanex16 */
    ISA_HALF_WAVE_BPERMUTE = 1 << 8,   /* in wave64, ds_bpermute stays within 32 lanes */
    ISA_ARCHITECTED_SCRATCH = 1 << 9,  /* scratch_* needs no set-up; else MUBUF and a descriptor */
    ISA_PACKED_LOCAL_ID = 1 << 10,     /* the three local ids share v0 */
    ISA_HARD_CLAUSES = 1 << 11,        /* s_clause */
    ISA_DELAY_ALU = 1 << 12,           /* s_delay_alu */
    ISA_BARRIER_NEEDS_DRAIN = 1 << 13, /* s_barrier may not be met with memory operations pending */
    ISA_WIDE_SIN_RANGE = 1 << 14,      /* v_sin and v_cos take more than 256 turns */
    ISA_SRAM_ECC = 1 << 15,            /* ECC may be on; our code runs either way */
    ISA_NSA = 1 << 24,                 /* an image's address may lie in any VGPRs */
    ISA_1D_IMAGES = 1 << 25,           /* else they are 2D images of one row */

    /* Errata and hazards. */
    ISA_GCN_WAIT_STATES = 1 << 16, /* software pads results that are not interlocked */
    ISA_TRANS_USE_HAZARD = 1 << 17,
    ISA_PARTIAL_FORWARDING_HAZARD = 1 << 18,
    ISA_MASK_WRITE_HAZARD = 1 << 19,
    ISA_MAD64_OVERLAP_BUG = 1 << 20,
    ISA_USER_SGPR_INIT_BUG = 1 << 21,
};

struct isa_chip {
    const char *name;
    enum isa_generation generation;
    uint32_t features;
    uint8_t elf_machine;
    uint8_t constant_bus_limit; /* SGPRs and literals that one VALU instruction may read */
    uint8_t addressable_sgprs;  /* s0 and up, without VCC */
    uint8_t max_clause_length;
    uint8_t max_vmcnt, max_lgkmcnt; /* the field's all-ones value, which means "no wait" */
    uint8_t global_offset_bits;     /* signed, of global_* and scratch_* */
    uint8_t max_waves_per_simd;
    uint8_t wave64_vgpr_granule; /* twice this in wave32 */
    uint16_t wave64_vgpr_file;   /* likewise */
};

enum isa_xnack { ISA_XNACK_ANY, ISA_XNACK_OFF, ISA_XNACK_ON };

struct isa_target {
    const struct isa_chip *chip;
    enum isa_xnack xnack;
    uint32_t wave_size;
};

extern const struct isa_chip isa_chips[];
extern const size_t isa_chip_count;

/* Reads NAME[:xnack+|:xnack-]. Returns NULL, or why it cannot. Leaves the wave size 0. */
const char *isa_parse_target(const char *name, struct isa_target *target);

/* What follows the chip's name in a target id: "", ":xnack-" or ":xnack+". */
const char *isa_xnack_suffix(const struct isa_target *target);

static inline bool isa_has(const struct isa_target *target, enum isa_feature feature)
{
    return target->chip->features & feature;
}

static inline bool isa_may_replay(const struct isa_target *target)
{
    return isa_has(target, ISA_XNACK) && target->xnack != ISA_XNACK_OFF;
}

/* Waves on a SIMD that a count of VGPRs allows, and the most VGPRs that allow that many waves. */
uint32_t isa_waves_for_vgprs(const struct isa_target *target, uint32_t vgprs);
uint32_t isa_vgprs_for_waves(const struct isa_target *target, uint32_t waves);

#endif
