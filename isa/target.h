/* The GPUs, as data. Passes ask for a feature or a limit, never for a chip. */
#ifndef ISA_TARGET_H
#define ISA_TARGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum isa_generation { ISA_GFX8, ISA_GFX9, ISA_GFX10_3, ISA_GFX11, ISA_GFX12, ISA_GENERATION_COUNT };

/* Each is the number of a bit in isa_chip.features. */
enum isa_feature {
    ISA_ANY_CHIP,            /* all have it: for a row of a table that needs no feature */
    ISA_WAVE32,              /* runs waves of 32 as well as 64 */
    ISA_XNACK,               /* can replay memory instructions after a page fault */
    ISA_VOP3_LITERAL,        /* VOP3 takes a literal */
    ISA_STORE_COUNTER,       /* stores count in vscnt, not vmcnt */
    ISA_WGP,                 /* a workgroup may span two CUs, each with its own L0 */
    ISA_DLC_BYPASSES_L1,     /* a coherent load needs dlc beside glc */
    ISA_GLC_WRITES_THROUGH,  /* a coherent store needs glc */
    ISA_DPP_ROW_BROADCAST,   /* DPP crosses rows; later chips have v_permlanex16 */
    ISA_HALF_WAVE_BPERMUTE,  /* in wave64, ds_bpermute stays within 32 lanes */
    ISA_ARCHITECTED_SCRATCH, /* scratch_* needs no set-up; else MUBUF and a descriptor */
    ISA_PACKED_LOCAL_ID,     /* the three local ids share v0 */
    ISA_HARD_CLAUSES,        /* s_clause */
    ISA_DELAY_ALU,           /* s_delay_alu */
    ISA_BARRIER_NEEDS_DRAIN, /* s_barrier may not be met with memory operations pending */
    ISA_WIDE_SIN_RANGE,      /* v_sin and v_cos take more than 256 turns */
    ISA_SRAM_ECC,            /* ECC may be on; our code runs either way */
    ISA_1D_IMAGES,           /* else they are 2D images of one row */
    ISA_FLAT_FOR_GLOBAL,     /* the global opcodes are flat_*: no SGPR base and no offset */
    ISA_LDS_NEEDS_M0,        /* M0 bounds the addresses of LDS accesses */
    ISA_SMEM_ONE_OFFSET,     /* SMEM takes an SGPR offset or an unsigned immediate, not both */
    ISA_SCALAR_FLOATS,       /* s_add_f32 and its like */
    ISA_DPP_SGPR_SOURCE,     /* in VOP3, the second source of DPP may be an SGPR */
    ISA_SPLIT_COUNTERS,      /* s_wait_loadcnt and its like, in place of s_waitcnt */
    ISA_SPLIT_BARRIERS,      /* s_barrier_signal and s_barrier_wait, in place of s_barrier */
    ISA_SCOPED_ACCESSES,     /* a scope and a temporal hint, in place of glc, slc and dlc */
    ISA_PARAMETER_LOADS,     /* a quad loads its inputs from LDS, then interpolates in registers */
    ISA_WIDE_CYCLE_COUNTER,  /* SHADER_CYCLES has two registers, not 20 bits */
    ISA_GCN_DOT_PRODUCTS,    /* v_dot4, which all RDNA chips have too */
    ISA_SDWA,                /* the short VALU forms can read and write bytes and words */
    ISA_DUAL_ISSUE,          /* VOPD: in wave32, two VALU instructions may issue as one */

    /* Errata and hazards. */
    ISA_GCN_WAIT_STATES, /* software pads results that are not interlocked */
    ISA_TRANS_USE_HAZARD,
    ISA_PARTIAL_FORWARDING_HAZARD,
    ISA_MASK_WRITE_HAZARD,
    ISA_MAD64_OVERLAP_BUG,
    ISA_USER_SGPR_INIT_BUG,
    ISA_MIN_MAX_NEVER_FLUSH, /* denormals pass, whatever the mode */
    ISA_SGPR_READ_HAZARD,
    ISA_EXPORT_PRIORITY_BUG,
    ISA_DUAL_PARITY_BUG,    /* VOPD reads stale values unless its sources differ in parity */
    ISA_INTEGER_GATHER_BUG, /* a gather of integers is off by half a texel */
    ISA_CUBE_LAYER_BUG,     /* clamping a negative layer of a cube array loses the face */
    ISA_FEATURE_COUNT
};

struct isa_chip {
    const char *name;
    const char *products; /* for people to read */
    const char *aliases;  /* other names for it, in lower case, with a space between them */
    uint64_t features;
    enum isa_generation generation;
    uint8_t elf_machine;
    uint8_t constant_bus_limit; /* SGPRs and literals that one VALU instruction may read */
    uint8_t addressable_sgprs;  /* s0 and up, without VCC */
    uint8_t max_clause_length;
    uint8_t
        max_listed_addresses; /* of an image instruction, in any VGPRs; 0 if it takes a run alone */
    uint8_t max_vmcnt, max_lgkmcnt; /* the field's all-ones value, which means "no wait" */
    uint8_t global_offset_bits;     /* signed, of global_* and scratch_*; 0 if no offset */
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

/* Reads NAME[:xnack+|:xnack-], where NAME may be an alias. Returns NULL, or why it cannot. Leaves
 * the wave size 0. */
const char *isa_parse_target(const char *name, struct isa_target *target);

/* What follows the chip's name in a target id: "", ":xnack-" or ":xnack+". */
const char *isa_xnack_suffix(const struct isa_target *target);

static inline bool isa_has(const struct isa_target *target, enum isa_feature feature)
{
    return target->chip->features >> feature & 1;
}

static inline bool isa_may_replay(const struct isa_target *target)
{
    return isa_has(target, ISA_XNACK) && target->xnack != ISA_XNACK_OFF;
}

/* Waves on a SIMD that a count of VGPRs allows, and the most VGPRs that allow that many waves. */
uint32_t isa_waves_for_vgprs(const struct isa_target *target, uint32_t vgprs);
uint32_t isa_vgprs_for_waves(const struct isa_target *target, uint32_t waves);

#endif
