/* Counts a kernel's instructions by the unit that each keeps busy. */
#include "driver/compilation.h"

static const bool only_waits[ISA_OP_COUNT] = {
    [S_NOP] = true,
    [S_WAITCNT] = true,
    [S_WAITCNT_VSCNT] = true,
    [S_WAITCNT_EXPCNT] = true,
    [S_WAITCNT_DEPCTR] = true,
    [S_WAIT_LOADCNT] = true,
    [S_WAIT_STORECNT] = true,
    [S_WAIT_SAMPLECNT] = true,
    [S_WAIT_DSCNT] = true,
    [S_WAIT_KMCNT] = true,
    [S_WAIT_EXPCNT] = true,
    [S_WAIT_LOADCNT_DSCNT] = true,
    [S_CLAUSE] = true,
    [S_DELAY_ALU] = true,
};

static enum spv2gcn_unit other_unit(enum isa_op op)
{
    uint32_t properties = isa_ops[op].properties;
    if (properties & ISA_VMEM)
        return SPV2GCN_VMEM;
    if (properties & ISA_SMEM)
        return SPV2GCN_SMEM;
    if (properties & (ISA_DS | ISA_PARAM_LOAD))
        return SPV2GCN_DS;
    if (properties & ISA_EXPORT)
        return SPV2GCN_EXPORT;
    if (properties & ISA_BRANCH || op == CALL)
        return SPV2GCN_BRANCH;
    return only_waits[op] ? SPV2GCN_WAIT : SPV2GCN_SALU;
}

void driver_describe_mix(const struct compilation *compilation, struct spv2gcn_kernel *out)
{
    const struct isa_kernel *kernel = compilation->kernel;
    uint32_t *mix = ARENA_NEW(&compilation->context->shader, uint32_t, SPV2GCN_UNIT_COUNT);
    uint32_t plain_valu = 0; /* most are, and this count can stay in a register */
    for (uint32_t i = 0, count = kernel->inst_count; i < count; i++) {
        enum isa_op op = kernel->insts[i]->op;
        if ((isa_ops[op].properties & (ISA_VALU | ISA_VMEM)) == ISA_VALU)
            plain_valu++;
        else
            mix[other_unit(op)]++;
    }
    mix[SPV2GCN_VALU] = plain_valu;
    /* Labels leave this count, and the arithmetic of calls and long branches joins it. */
    mix[SPV2GCN_SALU] += kernel->instructions - kernel->inst_count;
    out->instruction_mix = mix;
}
