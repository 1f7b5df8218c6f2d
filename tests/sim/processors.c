/* The processors, and what sets each apart within its generation. */
#include "isa.h"

#include <string.h>

enum {
    GCN5 = GCN_WAIT_STATES | EARLY_M0_HAZARD,
    RDNA2 = ATOMIC_DENORM_MODE_HAZARD | EXEC_NSA_HAZARD,
    ALL_GFX11 = PARTIAL_FORWARDING_HAZARD | MASK_WRITE_HAZARD | CMPX_PERMLANE_HAZARD |
                SCRATCH_CARRY_BUG | ATTRIBUTE_RING_HAZARD | DUAL_INTERLOCK_BUG,
    RDNA3 = ALL_GFX11 | TRANS_USE_HAZARD | MAD64_OVERLAP_BUG,
    RDNA3_5 = ALL_GFX11 | SCALAR_FLOATS | EXPORT_PRIORITY_BUG | SAMPLES_WRITE_OUT_OF_ORDER |
              DPP_SCALAR_SOURCE,
    RDNA4 = CMPX_PERMLANE_HAZARD | SGPR_READ_HAZARD | VMEM_WRITES_OUT_OF_ORDER |
            DUAL_OVERWRITE_HAZARD | DPP_SCALAR_SOURCE,
};

static const struct processor processors[] = {
    {"gfx803", GFX8, GCN_WAIT_STATES, gfx8_opcodes},
    {"gfx900", GFX9, GCN5 | MAD_MIX, gfx9_opcodes},
    {"gfx902", GFX9, GCN5 | MAD_MIX, gfx9_opcodes},
    {"gfx906", GFX9, GCN5 | DEEP_LEARNING, gfx9_opcodes},
    {"gfx90c", GFX9, GCN5 | MAD_MIX, gfx9_opcodes},
    {"gfx1030", GFX10, RDNA2, gfx10_opcodes},
    {"gfx1031", GFX10, RDNA2, gfx10_opcodes},
    {"gfx1032", GFX10, RDNA2, gfx10_opcodes},
    {"gfx1033", GFX10, RDNA2, gfx10_opcodes},
    {"gfx1034", GFX10, RDNA2, gfx10_opcodes},
    {"gfx1035", GFX10, RDNA2, gfx10_opcodes},
    {"gfx1036", GFX10, RDNA2, gfx10_opcodes},
    {"gfx1100", GFX11, RDNA3 | USER_SGPR_INIT_BUG, gfx11_opcodes},
    {"gfx1101", GFX11, RDNA3, gfx11_opcodes},
    {"gfx1102", GFX11, RDNA3 | USER_SGPR_INIT_BUG, gfx11_opcodes},
    {"gfx1103", GFX11, RDNA3, gfx11_opcodes},
    {"gfx1150", GFX11, RDNA3_5, gfx11_opcodes},
    {"gfx1151", GFX11, RDNA3_5, gfx11_opcodes},
    {"gfx1152", GFX11, RDNA3_5, gfx11_opcodes},
    {"gfx1153", GFX11, RDNA3_5, gfx11_opcodes},
    {"gfx1200", GFX12, RDNA4, gfx12_opcodes},
    {"gfx1201", GFX12, RDNA4, gfx12_opcodes},
};

const struct processor *find_processor(const char *name)
{
    for (size_t i = 0; i < COUNT(processors); i++)
        if (strcmp(processors[i].name, name) == 0)
            return &processors[i];
    return NULL;
}
