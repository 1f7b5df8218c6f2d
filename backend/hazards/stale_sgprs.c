/* SGPRs that may be read stale after a write, because a VALU has read them before: as a lane mask
 * in wave64 on gfx11, or in any way on gfx12, where a pair counts as one.
 * Method: these rules have no reach, so nothing is searched. A forward walk carries the SGPRs whose
 *         writes have not been waited for, and settles them before a jump back, a call or a
 *         return. */
#include "backend/hazards/rules.h"

enum { NO_DEPCTR = 0xffff, SGPR_COUNT = ISA_VCC + 2 };

struct sgpr_set {
    uint64_t words[2];
};

struct unsettled {
    struct sgpr_set by_salu, by_valu;
};

struct guard {
    struct mir_function *function;
    bool any_read_counts, knows_all_reads;
    struct sgpr_set read_so_far, read_anywhere;
    struct unsettled now, *entries;
};

static const struct sgpr_set everything = {{UINT64_MAX, UINT64_MAX}};
static const struct sgpr_set only_vcc = {{0, (uint64_t)3 << (ISA_VCC - 64)}};
static const struct sgpr_set all_but_vcc = {{UINT64_MAX, ~((uint64_t)3 << (ISA_VCC - 64))}};

static inline void add(struct sgpr_set *set, const mir_operand *operand)
{
    if (operand->kind != ISA_SGPR || operand->value >= SGPR_COUNT)
        return;
    uint64_t dwords = ((uint64_t)1 << operand->dwords) - 1;
    set->words[operand->value / 64] |= dwords << operand->value % 64;
    if (operand->value < 64)
        set->words[1] |= dwords >> 1 >> (63 - operand->value);
}

static inline void add_sources(struct sgpr_set *set, const struct isa_inst *inst)
{
    add(set, &inst->srcs[0]);
    add(set, &inst->srcs[1]);
    add(set, &inst->srcs[2]);
    add(set, &inst->srcs[3]);
    for (unsigned i = 0; i < inst->address_count; i++)
        add(set, &inst->addresses[i]);
}

static uint64_t whole_pairs(uint64_t sgprs)
{
    return ((sgprs | sgprs >> 1) & UINT64_MAX / 3) * 3;
}

static struct sgpr_set both(struct sgpr_set a, struct sgpr_set b)
{
    return (struct sgpr_set){{a.words[0] & b.words[0], a.words[1] & b.words[1]}};
}

static struct sgpr_set either(struct sgpr_set a, struct sgpr_set b)
{
    return (struct sgpr_set){{a.words[0] | b.words[0], a.words[1] | b.words[1]}};
}

static bool meet(struct sgpr_set a, struct sgpr_set b)
{
    return (a.words[0] & b.words[0]) | (a.words[1] & b.words[1]);
}

static inline void note_reads(const struct guard *g, struct sgpr_set *set,
                              const struct mir_inst *inst)
{
    if (g->any_read_counts && mir_has(inst, ISA_VALU))
        add_sources(set, &inst->isa);
    else if (mir_has(inst, ISA_READS_MASK))
        add(set, &inst->isa.srcs[2]);
}

static bool is_settled(const struct unsettled *now)
{
    return !meet(either(now->by_salu, now->by_valu), everything);
}

static void settle(struct guard *g, struct mir_block *block, struct mir_inst *before,
                   struct sgpr_set from_salu, struct sgpr_set from_valu)
{
    struct unsettled *now = &g->now;
    int32_t wait = NO_DEPCTR;
    if (meet(now->by_salu, from_salu)) {
        wait &= AWAIT_SALU_SGPRS;
        now->by_salu = (struct sgpr_set){{0}};
    }
    if (meet(both(now->by_valu, only_vcc), from_valu)) {
        wait &= AWAIT_VALU_VCC;
        now->by_valu = both(now->by_valu, all_but_vcc);
    }
    if (meet(now->by_valu, from_valu)) {
        wait &= AWAIT_VALU_SGPRS;
        now->by_valu = both(now->by_valu, only_vcc);
    }
    if (wait != NO_DEPCTR)
        mir_insert_before(block, before, mir_new_control(g->function, S_WAITCNT_DEPCTR, wait));
}

static void guard_reads(struct guard *g, uint32_t index, struct mir_inst *inst)
{
    struct mir_block *block = &g->function->blocks[index];
    bool goes_back = mir_has(inst, ISA_BRANCH) && (uint32_t)inst->isa.imm <= index;
    if (goes_back || inst->isa.op == CALL || inst->isa.op == S_SETPC_B64) {
        settle(g, block, inst, everything, everything);
        return;
    }
    struct sgpr_set read = {{0}}, none = {{0}};
    /* No wait may stand inside a clause. */
    for (const struct mir_inst *member = inst; member;
         member = member->bundled || member->isa.op == S_CLAUSE ? member->next : NULL)
        add_sources(&read, &member->isa);
    if (inst->isa.op == S_CBRANCH_VCCZ || inst->isa.op == S_CBRANCH_VCCNZ)
        read = only_vcc;
    /* On gfx12, only the ALUs can read stale, and the scalar one not what the vector one wrote. */
    bool fears_salu = !g->any_read_counts || mir_has(inst, ISA_SALU | ISA_VALU);
    bool fears_valu = !g->any_read_counts || mir_has(inst, ISA_VALU);
    settle(g, block, inst, fears_salu ? read : none, fears_valu ? read : none);
    /* On gfx12, these wait for all writes to SGPRs by themselves. */
    if (g->any_read_counts && mir_has(inst, ISA_SMEM | ISA_BUFFER | ISA_IMAGE))
        g->now = (struct unsettled){none, none};
}

static struct sgpr_set at_risk(const struct guard *g, struct sgpr_set read)
{
    return g->any_read_counts
               ? (struct sgpr_set){{whole_pairs(read.words[0]), whole_pairs(read.words[1])}}
               : read;
}

static void note_writes(struct guard *g, const struct mir_inst *inst, struct sgpr_set read)
{
    struct sgpr_set written = {{0}};
    add(&written, &inst->isa.defs[0]);
    add(&written, &inst->isa.defs[1]);
    struct sgpr_set *set = mir_has(inst, ISA_VALU) ? &g->now.by_valu : &g->now.by_salu;
    *set = either(*set, both(written, at_risk(g, read)));
}

static void find_all_reads(struct guard *g)
{
    mir_for_each_block (g->function, block)
        mir_for_each_inst (&g->function->blocks[block], inst)
            note_reads(g, &g->read_anywhere, inst);
    g->knows_all_reads = true;
}

static void flow_to(struct guard *g, uint32_t block)
{
    struct unsettled *entry = &g->entries[block];
    *entry = (struct unsettled){either(entry->by_salu, g->now.by_salu),
                                either(entry->by_valu, g->now.by_valu)};
}

static void guard_block(struct guard *g, uint32_t index)
{
    struct mir_block *block = &g->function->blocks[index];
    bool may_go_back = block->loop || g->function->routine_count > 1;
    if (may_go_back && !g->knows_all_reads)
        find_all_reads(g);
    g->now = g->entries[index];
    if (block->routine && index == g->function->routines[block->routine].first_block)
        g->now.by_salu =
            at_risk(g, g->read_anywhere); /* the call has just written the return address */
    for (struct mir_inst *inst = block->first; inst; inst = inst->next) {
        const mir_operand *defs = inst->isa.defs;
        if (!is_settled(&g->now))
            guard_reads(g, index, inst);
        note_reads(g, &g->read_so_far, inst);
        if ((defs[0].kind == ISA_SGPR || defs[1].kind == ISA_SGPR) &&
            mir_has(inst, ISA_SALU | ISA_VALU))
            note_writes(g, inst, may_go_back ? g->read_anywhere : g->read_so_far);
        if (mir_has(inst, ISA_BRANCH))
            flow_to(g, (uint32_t)inst->isa.imm);
    }
    flow_to(g, block->next);
}

void guard_stale_sgprs(struct mir_function *function)
{
    const struct isa_target *target = function->target;
    struct guard g = {function, .any_read_counts = isa_has(target, ISA_SGPR_READ_HAZARD)};
    if (!g.any_read_counts && !(isa_has(target, ISA_MASK_WRITE_HAZARD) && target->wave_size == 64))
        return;
    g.entries = ARENA_NEW(&function->context->scratch, struct unsettled, function->block_count);
    mir_for_each_block (function, block)
        guard_block(&g, block);
}
