/* Each rule names its consumers, and judges the instructions before one, the nearest first. */
#include "backend/hazards/rules.h"

static bool is_valu(const struct mir_inst *inst)
{
    return mir_has(inst, ISA_VALU);
}

static bool is_vmem(const struct mir_inst *inst)
{
    return mir_has(inst, ISA_VMEM);
}

static bool is_dpp(const struct mir_inst *inst)
{
    return inst->isa.flags & ISA_DPP;
}

static bool selects_lane(const struct mir_inst *inst)
{
    return inst->isa.srcs[1].kind == ISA_SGPR;
}

static const mir_operand vcc = {ISA_SGPR, 2, .value = ISA_VCC};

static bool reads_vcc_as_data(const struct mir_inst *inst)
{
    const mir_operand *sources = inst->isa.srcs;
    return mir_overlap(sources[0], vcc) || mir_overlap(sources[1], vcc) ||
           (mir_overlap(sources[2], vcc) && !mir_has(inst, ISA_READS_MASK));
}

static bool reads_two_vgprs(const struct mir_inst *inst)
{
    unsigned dwords = 0;
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
        dwords += inst->isa.srcs[i].kind == ISA_VGPR ? inst->isa.srcs[i].dwords : 0;
    return dwords + is_dpp(inst) >= 2;
}

/* A DPP instruction also reads its destination, for the lanes that it leaves alone. */
static bool valu_feeds(const struct mir_inst *earlier, const struct mir_inst *consumer,
                       enum isa_operand_kind kind)
{
    for (unsigned i = 0; is_valu(earlier) && i < ISA_MAX_DEFS; i++) {
        mir_operand def = earlier->isa.defs[i];
        if (def.kind == kind &&
            (mir_reads(consumer, def) || (is_dpp(consumer) && mir_writes(consumer, def))))
            return true;
    }
    return false;
}

static enum verdict valu_wrote_sgpr(struct hazard_path *path, const struct mir_inst *earlier)
{
    return valu_feeds(earlier, path->consumer, ISA_SGPR) ? HAZARD : GO_ON;
}

static enum verdict valu_wrote_vgpr(struct hazard_path *path, const struct mir_inst *earlier)
{
    return valu_feeds(earlier, path->consumer, ISA_VGPR) ? HAZARD : GO_ON;
}

static enum verdict wide_store_reads_result(struct hazard_path *path,
                                            const struct mir_inst *earlier)
{
    mir_operand data = earlier->isa.srcs[2];
    return is_vmem(earlier) && data.dwords > 2 && mir_writes(path->consumer, data) ? HAZARD : GO_ON;
}

static enum verdict transcendental_wrote_source(struct hazard_path *path,
                                                const struct mir_inst *earlier)
{
    if (path->valus > 5 || path->transcendentals > 1 || is_vmem(earlier) ||
        mir_awaits_valu(earlier))
        return SAFE;
    return mir_has(earlier, ISA_TRANS) ? valu_wrote_vgpr(path, earlier) : GO_ON;
}

/* Two sources were written a few VALU instructions ago, on either side of a change to EXEC. */
static enum verdict sources_straddle_exec(struct hazard_path *path, const struct mir_inst *earlier)
{
    if (path->valus > (path->source_written ? 7U : 4U) || mir_awaits_valu(earlier))
        return SAFE;
    bool feeds = valu_feeds(earlier, path->consumer, ISA_VGPR);
    if (feeds && path->exec_written_before)
        return HAZARD;
    path->exec_written_before |= path->source_written && mir_writes_exec(earlier);
    path->source_written |= feeds;
    return GO_ON;
}

static enum verdict salu_wrote_m0(struct hazard_path *path, const struct mir_inst *earlier)
{
    (void)path;
    return mir_has(earlier, ISA_SALU) && mir_writes(earlier, mir_m0()) ? HAZARD : GO_ON;
}

static bool uses_destination(const struct hazard_path *path, const struct mir_inst *earlier)
{
    mir_operand destination = path->consumer->isa.defs[0];
    return mir_reads(earlier, destination) || mir_writes(earlier, destination);
}

static enum verdict valu_uses_destination(struct hazard_path *path, const struct mir_inst *earlier)
{
    if (path->valus >= MAX_WAIT_VDST || mir_awaits_valu(earlier))
        return SAFE;
    return is_valu(earlier) && uses_destination(path, earlier) ? HAZARD : GO_ON;
}

static enum verdict memory_uses_destination(struct hazard_path *path,
                                            const struct mir_inst *earlier)
{
    if (path->valus ||
        (earlier->isa.op == S_WAITCNT_DEPCTR && earlier->isa.imm == AWAIT_MEMORY_SOURCES))
        return SAFE;
    return mir_has(earlier, ISA_VMEM | ISA_DS) && uses_destination(path, earlier) ? HAZARD : GO_ON;
}

/* clang-format off */
const struct hazard_rule hazard_rules[HAZARD_RULE_COUNT] = {
    {ISA_GCN_WAIT_STATES,           false, ISA_VMEM,       NULL,              valu_wrote_sgpr,             WAIT_STATES, 5},
    {ISA_GCN_WAIT_STATES,           false, ISA_ONE_LANE,   selects_lane,      valu_wrote_sgpr,             WAIT_STATES, 4},
    {ISA_GCN_WAIT_STATES,           false, ISA_VALU,       is_dpp,            valu_wrote_vgpr,             WAIT_STATES, 2},
    {ISA_GCN_WAIT_STATES,           false, ISA_VALU,       reads_vcc_as_data, valu_wrote_sgpr,             WAIT_STATES, 1},
    {ISA_GCN_WAIT_STATES,           false, ISA_VALU,       NULL,              wide_store_reads_result,     WAIT_STATES, 1},
    {ISA_GCN_WAIT_STATES,           false, ISA_READS_M0,   NULL,              salu_wrote_m0,               WAIT_STATES, 1},
    {ISA_TRANS_USE_HAZARD,          false, ISA_VALU,       NULL,              transcendental_wrote_source, DEPCTR, MIR_AWAIT_VALU},
    {ISA_PARTIAL_FORWARDING_HAZARD, true,  ISA_VALU,       reads_two_vgprs,   sources_straddle_exec,       DEPCTR, MIR_AWAIT_VALU},
    {ISA_PARAMETER_LOADS,           false, ISA_PARAM_LOAD, NULL,              memory_uses_destination,     DEPCTR, AWAIT_MEMORY_SOURCES},
    {ISA_PARAMETER_LOADS,           false, ISA_PARAM_LOAD, NULL,              valu_uses_destination,       WAIT_VDST, 0},
};
/* clang-format on */
