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
    if (path->valus > 5 || path->transcendentals > 1 || mir_awaits_valu(earlier))
        return SAFE;
    return mir_has(earlier, ISA_TRANS) ? valu_wrote_vgpr(path, earlier) : GO_ON;
}

/* A bit for each VGPR that the consumer reads and the earlier instruction writes. A source has up
 * to two, and DPP's destination counts as a fourth source. */
static unsigned vgprs_fed(const struct mir_inst *earlier, const struct mir_inst *consumer)
{
    unsigned fed = 0;
    for (unsigned i = 0; i < 3U + is_dpp(consumer); i++) {
        mir_operand source = i < 3 ? consumer->isa.srcs[i] : consumer->isa.defs[0];
        for (unsigned k = 0; source.kind == ISA_VGPR && k < source.dwords; k++)
            fed |= (unsigned)mir_writes(earlier, mir_dword(source, k)) << (2 * i + k);
    }
    return fed;
}

/* Two sources were written on either side of a SALU's write to EXEC, with at most two VALU
 * instructions between them and at most four between the later and the consumer. */
static enum verdict sources_straddle_exec(struct hazard_path *path, const struct mir_inst *earlier)
{
    enum { BETWEEN_WRITES = 2, BEFORE_READ = 4 };
    bool pair_is_near =
        path->sources_met && path->valus <= path->valus_at_write + 1 + BETWEEN_WRITES;
    if ((path->valus > BEFORE_READ && !pair_is_near) || mir_awaits_valu(earlier))
        return SAFE;
    unsigned fed = is_valu(earlier) ? vgprs_fed(earlier, path->consumer) & ~path->sources_met : 0;
    if (fed && pair_is_near && path->exec_written)
        return HAZARD;
    if (fed && path->valus <= BEFORE_READ) {
        path->valus_at_write = path->valus;
        path->exec_written = false;
    }
    path->sources_met |= fed;
    path->exec_written |= mir_writes_exec(earlier) && !is_valu(earlier);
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
    {ISA_GCN_WAIT_STATES,           false, VALU_WRITES_SGPR, 5, ISA_VMEM,       NULL,              valu_wrote_sgpr,             WAIT_STATES, 5},
    {ISA_GCN_WAIT_STATES,           false, VALU_WRITES_SGPR, 4, ISA_ONE_LANE,   selects_lane,      valu_wrote_sgpr,             WAIT_STATES, 4},
    {ISA_GCN_WAIT_STATES,           false, 0,                0, ISA_VALU,       is_dpp,            valu_wrote_vgpr,             WAIT_STATES, 2},
    {ISA_GCN_WAIT_STATES,           false, VALU_WRITES_SGPR, 1, ISA_VALU,       reads_vcc_as_data, valu_wrote_sgpr,             WAIT_STATES, 1},
    {ISA_GCN_WAIT_STATES,           false, WIDE_STORE,       1, ISA_VALU,       NULL,              wide_store_reads_result,     WAIT_STATES, 1},
    {ISA_GCN_WAIT_STATES,           false, M0_WRITE,         1, ISA_READS_M0,   NULL,              salu_wrote_m0,               WAIT_STATES, 1},
    {ISA_TRANS_USE_HAZARD,          false, TRANSCENDENTAL,   6, ISA_VALU,       NULL,              transcendental_wrote_source, DEPCTR, MIR_AWAIT_VALU},
    {ISA_PARTIAL_FORWARDING_HAZARD, true,  EXEC_WRITE,       8, ISA_VALU,       reads_two_vgprs,   sources_straddle_exec,       DEPCTR, MIR_AWAIT_VALU},
    {ISA_PARAMETER_LOADS,           false, 0,                0, ISA_PARAM_LOAD, NULL,              memory_uses_destination,     DEPCTR, AWAIT_MEMORY_SOURCES},
    {ISA_PARAMETER_LOADS,           false, 0,                0, ISA_PARAM_LOAD, NULL,              valu_uses_destination,       WAIT_VDST, 0},
};
/* clang-format on */
