/* Keep apart the instructions that the hardware does not interlock.
 * Needs:  the final instructions, branches and waits included.
 * Method: each rule names its consumers, and looks back from one along every wave edge until it
 *         meets the producer or is out of its reach. Padding only lengthens paths, so one walk
 *         forward is enough even in loops. */
#include "backend/mir.h"

/* Values of s_waitcnt_depctr that wait for one thing each. */
enum {
    AWAIT_VALU_VGPRS = 0x0fff,
    AWAIT_VALU_SGPRS = 0xf1ff,
    AWAIT_VALU_VCC = 0xfffd,
    AWAIT_SALU_SGPRS = 0xfffe,
};

/* A search that has looked at this many instructions assumes the worst. */
enum { MAX_STEPS = 256 };

/* What lies between the consumer and the instruction being looked at. */
struct path {
    const struct mir_inst *consumer;
    unsigned wait_states, valus, transcendentals;
    bool source_written, exec_written_before;
};

enum verdict { GO_ON, SAFE, HAZARD };

struct rule {
    enum isa_feature feature;
    bool wave64_only;
    unsigned wait_states; /* that it needs; 0 if the remedy is to wait for the VALU's results */
    bool (*concerns)(const struct mir_inst *consumer);
    enum verdict (*judge)(struct path *path, const struct mir_inst *earlier);
};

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
    return mir_has(inst, ISA_ONE_LANE) && inst->isa.srcs[1].kind == ISA_SGPR;
}

static const mir_operand vcc = {ISA_SGPR, 2, .value = ISA_VCC};

static bool reads_vcc_as_data(const struct mir_inst *inst)
{
    return is_valu(inst) &&
           (mir_overlap(inst->isa.srcs[0], vcc) || mir_overlap(inst->isa.srcs[1], vcc) ||
            (mir_overlap(inst->isa.srcs[2], vcc) && !mir_has(inst, ISA_READS_MASK)));
}

static bool reads_two_vgprs(const struct mir_inst *inst)
{
    unsigned dwords = 0;
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
        dwords += inst->isa.srcs[i].kind == ISA_VGPR ? inst->isa.srcs[i].dwords : 0;
    return is_valu(inst) && dwords + is_dpp(inst) >= 2;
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

static enum verdict valu_wrote_sgpr(struct path *path, const struct mir_inst *earlier)
{
    return valu_feeds(earlier, path->consumer, ISA_SGPR) ? HAZARD : GO_ON;
}

static enum verdict valu_wrote_vgpr(struct path *path, const struct mir_inst *earlier)
{
    return valu_feeds(earlier, path->consumer, ISA_VGPR) ? HAZARD : GO_ON;
}

static enum verdict wide_store_reads_result(struct path *path, const struct mir_inst *earlier)
{
    mir_operand data = earlier->isa.srcs[2];
    return is_vmem(earlier) && data.dwords > 2 && mir_writes(path->consumer, data) ? HAZARD : GO_ON;
}

static bool awaits_valu(const struct mir_inst *inst)
{
    return inst->isa.op == S_WAITCNT_DEPCTR && inst->isa.imm == AWAIT_VALU_VGPRS;
}

static enum verdict transcendental_wrote_source(struct path *path, const struct mir_inst *earlier)
{
    if (path->valus > 5 || path->transcendentals > 1 || is_vmem(earlier) || awaits_valu(earlier))
        return SAFE;
    return mir_has(earlier, ISA_TRANS) ? valu_wrote_vgpr(path, earlier) : GO_ON;
}

/* Two sources were written a few VALU instructions ago, on either side of a change to EXEC. */
static enum verdict sources_straddle_exec(struct path *path, const struct mir_inst *earlier)
{
    if (path->valus > (path->source_written ? 7U : 4U) || awaits_valu(earlier))
        return SAFE;
    bool feeds = valu_feeds(earlier, path->consumer, ISA_VGPR);
    if (feeds && path->exec_written_before)
        return HAZARD;
    path->exec_written_before |= path->source_written && mir_writes_exec(earlier);
    path->source_written |= feeds;
    return GO_ON;
}

static const struct rule rules[] = {
    {ISA_GCN_WAIT_STATES, false, 5, is_vmem, valu_wrote_sgpr},
    {ISA_GCN_WAIT_STATES, false, 4, selects_lane, valu_wrote_sgpr},
    {ISA_GCN_WAIT_STATES, false, 2, is_dpp, valu_wrote_vgpr},
    {ISA_GCN_WAIT_STATES, false, 1, reads_vcc_as_data, valu_wrote_sgpr},
    {ISA_GCN_WAIT_STATES, false, 1, is_valu, wide_store_reads_result},
    {ISA_TRANS_USE_HAZARD, false, 0, is_valu, transcendental_wrote_source},
    {ISA_PARTIAL_FORWARDING_HAZARD, true, 0, reads_two_vgprs, sources_straddle_exec},
};

struct resolver {
    struct mir_function *function;
    struct {
        VECTOR(uint32_t) from;
    } *edges;
    const struct rule *rule;
    unsigned steps;
};

/* How many wait states are missing on the worst path that leads through `earlier`; for a rule that
 * counts none, 1 if there is a hazard. */
static unsigned shortfall(struct resolver *r, uint32_t block, const struct mir_inst *earlier,
                          struct path path)
{
    unsigned needed = r->rule->wait_states;
    for (; earlier; earlier = earlier->previous, r->steps++) {
        enum verdict verdict = r->rule->judge(&path, earlier);
        if (verdict != GO_ON)
            return verdict == SAFE ? 0 : needed ? needed - path.wait_states : 1;
        path.wait_states += earlier->isa.op == S_NOP ? (unsigned)earlier->isa.imm + 1 : 1;
        path.valus += is_valu(earlier);
        path.transcendentals += mir_has(earlier, ISA_TRANS);
        if (needed && path.wait_states >= needed)
            return 0;
    }
    unsigned worst = 0;
    for (uint32_t i = 0; i < r->edges[block].from.count; i++) {
        uint32_t from = r->edges[block].from.items[i];
        if (++r->steps > MAX_STEPS)
            return max_u32(needed, 1);
        /* A taken branch does not run the jump that follows it. */
        const struct mir_block *source = &r->function->blocks[from];
        const struct mir_inst *last = source->last;
        if (source->taken == block && last->isa.op == S_BRANCH)
            last = last->previous;
        worst = max_u32(worst, shortfall(r, from, last, path));
    }
    return worst;
}

static void apply_rule(struct resolver *r, uint32_t index)
{
    struct mir_block *block = &r->function->blocks[index];
    mir_for_each_inst (block, inst) {
        if (!r->rule->concerns(inst))
            continue;
        r->steps = 0;
        unsigned missing = shortfall(r, index, inst->previous, (struct path){.consumer = inst});
        if (missing)
            mir_insert_before(
                block, inst,
                r->rule->wait_states
                    ? mir_new_control(r->function, S_NOP, (int32_t)missing - 1)
                    : mir_new_control(r->function, S_WAITCNT_DEPCTR, AWAIT_VALU_VGPRS));
    }
}

static void find_edges(struct resolver *r)
{
    struct arena *arena = &r->function->context->scratch;
    r->edges = arena_take_zeroed(arena, r->function->block_count * sizeof *r->edges);
    mir_for_each_block (r->function, index) {
        const struct mir_block *block = &r->function->blocks[index];
        if (block->next)
            VECTOR_PUSH(arena, r->edges[block->next].from, index);
        if (block->taken)
            VECTOR_PUSH(arena, r->edges[block->taken].from, index);
    }
}

static void note_mask(uint64_t *masks, const struct mir_inst *inst)
{
    mir_operand mask = inst->isa.srcs[2];
    for (unsigned i = 0; mir_has(inst, ISA_READS_MASK) && i < mask.dwords; i++)
        bitset_add(masks, mask.value + i);
}

static int32_t wait_after_mask_write(const uint64_t *masks, const struct mir_inst *inst)
{
    for (unsigned i = 0; i < ISA_MAX_DEFS && mir_has(inst, ISA_SALU | ISA_VALU); i++) {
        mir_operand def = inst->isa.defs[i];
        for (unsigned k = 0; def.kind == ISA_SGPR && k < def.dwords; k++)
            if (bitset_has(masks, def.value + k))
                return !is_valu(inst)         ? AWAIT_SALU_SGPRS
                       : def.value == ISA_VCC ? AWAIT_VALU_VCC
                                              : AWAIT_VALU_SGPRS;
    }
    return 0;
}

/* An SGPR that a VALU has once read as a lane mask may be read stale after any later write. This
 * rule has no reach, so it keeps a set of such SGPRs instead of searching. */
static void guard_mask_writes(struct mir_function *function)
{
    uint64_t so_far[2] = {0}, anywhere[2] = {0};
    mir_for_each_block (function, block)
        mir_for_each_inst (&function->blocks[block], inst)
            note_mask(anywhere, inst);
    mir_for_each_block (function, index) {
        struct mir_block *block = &function->blocks[index];
        mir_for_each_inst (block, inst) {
            note_mask(so_far, inst);
            int32_t wait = wait_after_mask_write(block->loop ? anywhere : so_far, inst);
            if (wait)
                mir_insert_before(block, inst->next,
                                  mir_new_control(function, S_WAITCNT_DEPCTR, wait));
        }
    }
}

void mir_resolve_hazards(struct mir_function *function)
{
    const struct isa_target *target = function->target;
    struct resolver resolver = {.function = function};
    for (resolver.rule = rules; resolver.rule < rules + ARRAY_LENGTH(rules); resolver.rule++) {
        if (!isa_has(target, resolver.rule->feature) ||
            (resolver.rule->wave64_only && target->wave_size != 64))
            continue;
        if (!resolver.edges)
            find_edges(&resolver);
        mir_for_each_block (function, block)
            apply_rule(&resolver, block);
    }
    if (isa_has(target, ISA_MASK_WRITE_HAZARD) && target->wave_size == 64)
        guard_mask_writes(function);
}
