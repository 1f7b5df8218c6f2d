/* Turn memory-model facts into cache bits, waits and invalidates; docs/memory-model.md has the
 * resulting table.
 * Needs:  a memory operand on every access, fence and barrier.
 * Leaves: a MIR_FENCE wherever order matters, which wait insertion later makes real. */
#include "backend/mir.h"

struct legalizer {
    struct mir_function *function;
    struct mir_block *block;
};

enum { VECTOR_TRAFFIC = MIR_VECTOR_LOADS | MIR_VECTOR_STORES };

/* A workgroup of one wave is a subgroup, whose accesses the hardware keeps in order. */
static enum ir_scope effective_scope(const struct mir_function *function,
                                     const struct ir_access *access)
{
    bool one_wave = mir_workgroup_waves(function) == 1;
    bool only_lds = access->ordering && !(access->storage & ~IR_STORAGE_WORKGROUP) &&
                    (access->space == IR_SPACE_NONE || access->space == IR_SPACE_WORKGROUP);
    enum ir_scope scope = only_lds ? min_u32(access->scope, IR_SCOPE_WORKGROUP) : access->scope;
    return scope == IR_SCOPE_WORKGROUP && one_wave ? IR_SCOPE_SUBGROUP : scope;
}

static bool spans_first_level_caches(const struct mir_function *function, enum ir_scope scope)
{
    return scope == IR_SCOPE_DEVICE || (scope == IR_SCOPE_WORKGROUP && function->kernel->wgp_mode);
}

static bool must_reach_l2(const struct ir_access *access)
{
    return access->privacy != IR_PRIVATE || access->flags & IR_VOLATILE ||
           access->scope == IR_SCOPE_DEVICE;
}

static uint16_t cache_bits(const struct mir_function *function, const struct mir_inst *inst)
{
    const struct ir_access *access = mir_access(inst);
    const struct isa_target *target = function->target;
    uint16_t bits = access->flags & IR_NONTEMPORAL ? ISA_SLC : 0;
    if (access->atomic_op || access->space == IR_SPACE_PRIVATE)
        return bits;
    if (inst->memory->writes)
        return bits |
               (must_reach_l2(access) && isa_has(target, ISA_GLC_WRITES_THROUGH) ? ISA_GLC : 0);
    if (must_reach_l2(access))
        return bits | ISA_GLC | (isa_has(target, ISA_DLC_BYPASSES_L1) ? ISA_DLC : 0);
    return bits |
           (spans_first_level_caches(function, effective_scope(function, access)) ? ISA_GLC : 0);
}

static void insert(struct legalizer *l, struct mir_inst *position, unsigned op, unsigned imm)
{
    mir_insert_before(l->block, position, mir_new_control(l->function, op, (int32_t)imm));
}

/* What must complete for the accesses that an ordering covers to be done, as its scope sees it. */
static unsigned ordered_traffic(const struct legalizer *l, const struct ir_access *access)
{
    enum ir_scope scope = effective_scope(l->function, access);
    if (scope < IR_SCOPE_WORKGROUP)
        return 0;
    unsigned traffic = access->storage & IR_STORAGE_WORKGROUP ? MIR_LDS_ACCESSES : 0;
    /* A GCN CU serves the vector accesses of all its waves in one order. */
    bool in_one_order = scope == IR_SCOPE_WORKGROUP && !isa_has(l->function->target, ISA_WGP);
    if (access->storage & ~IR_STORAGE_WORKGROUP && !in_one_order)
        traffic |= VECTOR_TRAFFIC;
    return traffic;
}

static void invalidate(struct legalizer *l, struct mir_inst *position,
                       const struct ir_access *access)
{
    enum ir_scope scope = effective_scope(l->function, access);
    if (!(access->storage & ~IR_STORAGE_WORKGROUP) || !spans_first_level_caches(l->function, scope))
        return;
    if (!isa_has(l->function->target, ISA_WGP)) {
        insert(l, position, BUFFER_WBINVL1, 0);
        return;
    }
    /* The outer cache goes first, or the inner could refill from its stale lines. */
    if (scope == IR_SCOPE_DEVICE)
        insert(l, position, BUFFER_GL1_INV, 0);
    insert(l, position, BUFFER_GL0_INV, 0);
}

static unsigned own_traffic(const struct mir_inst *inst)
{
    if (mir_has(inst, ISA_DS))
        return MIR_LDS_ACCESSES;
    return inst->isa.defs[0].kind ? MIR_VECTOR_LOADS : MIR_VECTOR_STORES;
}

static void legalize_access(struct legalizer *l, struct mir_inst *inst)
{
    const struct ir_access *access = mir_access(inst);
    struct mir_inst *after = inst->next;
    if (mir_has(inst, ISA_VMEM))
        inst->isa.flags |= cache_bits(l->function, inst);
    if (access->ordering & IR_RELEASE)
        insert(l, inst, MIR_FENCE, ordered_traffic(l, access));
    if (access->ordering & IR_ACQUIRE) {
        bool alone = effective_scope(l->function, access) < IR_SCOPE_WORKGROUP;
        insert(l, after, MIR_FENCE, alone ? 0 : own_traffic(inst));
        invalidate(l, after, access);
    } else if (access->flags & IR_VOLATILE && mir_has(inst, ISA_VMEM)) {
        insert(l, after, MIR_FENCE, own_traffic(inst));
    }
}

/* A fence pairs with atomics of any storage class, so those must be done too: earlier ones before
 * an acquire lets anything start. Later ones cannot start before a release's wait is over. */
static unsigned fence_traffic(const struct legalizer *l, const struct ir_access *access)
{
    if (!access->ordering || !access->storage)
        return 0;
    unsigned traffic = ordered_traffic(l, access);
    if (access->ordering & IR_ACQUIRE && effective_scope(l->function, access) >= IR_SCOPE_WORKGROUP)
        traffic |= MIR_LDS_ACCESSES | MIR_VECTOR_ATOMICS;
    return traffic;
}

static void legalize_fence(struct legalizer *l, struct mir_inst *inst)
{
    const struct ir_access *access = mir_access(inst);
    unsigned traffic = fence_traffic(l, access);
    if (access->ordering & IR_ACQUIRE)
        invalidate(l, inst->next, access);
    if (inst->isa.op == MIR_FENCE || mir_workgroup_waves(l->function) == 1) {
        mir_set_op(inst, MIR_FENCE);
        inst->isa.imm = (int32_t)traffic;
        return;
    }
    if (isa_has(l->function->target, ISA_BARRIER_NEEDS_DRAIN))
        traffic = VECTOR_TRAFFIC | MIR_LDS_ACCESSES | MIR_SCALAR_LOADS;
    insert(l, inst, MIR_FENCE, traffic);
}

void mir_legalize_memory_model(struct mir_function *function)
{
    mir_for_each_block (function, block) {
        struct legalizer legalizer = {function, &function->blocks[block]};
        mir_for_each_inst (legalizer.block, inst) {
            if (inst->isa.op == MIR_FENCE || inst->isa.op == S_BARRIER)
                legalize_fence(&legalizer, inst);
            else if (mir_has(inst, ISA_VMEM | ISA_DS) && mir_access(inst))
                legalize_access(&legalizer, inst);
        }
    }
}
