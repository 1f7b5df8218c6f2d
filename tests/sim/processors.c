/* The processors, and what sets each apart within its generation. */
#include "isa.h"

#include <string.h>

enum {
    RDNA2 = ATOMIC_DENORM_MODE_HAZARD | EXEC_NSA_HAZARD,
    RDNA3 = TRANS_USE_HAZARD | PARTIAL_FORWARDING_HAZARD | MASK_WRITE_HAZARD |
            CMPX_PERMLANE_HAZARD | MAD64_OVERLAP_BUG | SCRATCH_CARRY_BUG,
};

static const struct processor processors[] = {
    {"gfx900", GFX9, GCN_WAIT_STATES | MAD_MIX, gfx9_opcodes},
    {"gfx902", GFX9, GCN_WAIT_STATES | MAD_MIX, gfx9_opcodes},
    {"gfx906", GFX9, GCN_WAIT_STATES | DEEP_LEARNING, gfx9_opcodes},
    {"gfx90c", GFX9, GCN_WAIT_STATES | MAD_MIX, gfx9_opcodes},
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
};

const struct processor *find_processor(const char *name)
{
    for (size_t i = 0; i < COUNT(processors); i++)
        if (strcmp(processors[i].name, name) == 0)
            return &processors[i];
    return NULL;
}
