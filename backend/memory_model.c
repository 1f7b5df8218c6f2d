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

/* Whatever its scope, an access that others may order themselves by goes to the coherent L2. */
static uint8_t cache_bits(const struct isa_target *target, const struct ir_location *location)
{
    const struct ir_access *access = &location->access;
    uint8_t hint = access->flags & IR_NONTEMPORAL ? ISA_SLC : 0;
    if (access->privacy == IR_PRIVATE && !(access->flags & IR_VOLATILE))
        return hint;
    if (isa_has(target, ISA_SCOPED_ACCESSES)) /* where this flag stands for the device's scope */
        return hint | ISA_GLC;
    if (access->atomic_op)
        return hint;
    if (location->writes)
        return hint | (isa_has(target, ISA_GLC_WRITES_THROUGH) ? ISA_GLC : 0);
    return hint | ISA_GLC | (isa_has(target, ISA_DLC_BYPASSES_L1) ? ISA_DLC : 0);
}

static bool covers_device_memory(const struct ir_access *access)
{
    return access->storage & ~IR_STORAGE_WORKGROUP;
}

/* A GCN CU serves the vector accesses of all its waves in one order. */
static bool is_in_one_order(const struct mir_function *function, enum ir_scope scope)
{
    return scope == IR_SCOPE_WORKGROUP && !isa_has(function->target, ISA_WGP);
}

static bool must_invalidate(const struct mir_function *function, const struct ir_access *access)
{
    enum ir_scope scope = effective_scope(function, access);
    return access->ordering & IR_ACQUIRE && covers_device_memory(access) &&
           (scope == IR_SCOPE_DEVICE ||
            (scope == IR_SCOPE_WORKGROUP && function->kernel->wgp_mode));
}

/* A release waits for the earlier accesses that it covers. */
static unsigned release_traffic(const struct mir_function *function, const struct ir_access *access)
{
    enum ir_scope scope = effective_scope(function, access);
    if (!(access->ordering & IR_RELEASE) || scope < IR_SCOPE_WORKGROUP)
        return 0;
    return (access->storage & IR_STORAGE_WORKGROUP ? MIR_LDS_ACCESSES : 0) |
           (covers_device_memory(access) && !is_in_one_order(function, scope) ? VECTOR_TRAFFIC : 0);
}

/* An acquire waits for the atomics that it may pair with, whatever their storage class. A load that
 * is still under way could bring a stale line back after an invalidate, so it waits for those too.
 */
static unsigned acquire_traffic(const struct mir_function *function, const struct ir_access *access,
                                unsigned atomics)
{
    enum ir_scope scope = effective_scope(function, access);
    if (!(access->ordering & IR_ACQUIRE) || scope < IR_SCOPE_WORKGROUP)
        return 0;
    if (is_in_one_order(function, scope) && !(access->storage & IR_STORAGE_WORKGROUP))
        atomics &= MIR_LDS_ACCESSES;
    return atomics | (must_invalidate(function, access) ? MIR_VECTOR_LOADS : 0);
}

static struct mir_inst *insert(struct legalizer *l, struct mir_inst *position, unsigned op,
                               unsigned imm)
{
    return mir_insert_before(l->block, position, mir_new_control(l->function, op, (int32_t)imm));
}

static void invalidate(struct legalizer *l, struct mir_inst *position,
                       const struct ir_access *access)
{
    if (!must_invalidate(l->function, access))
        return;
    if (isa_has(l->function->target, ISA_SCOPED_ACCESSES)) {
        insert(l, position, GLOBAL_INV, 0)->isa.flags =
            access->scope == IR_SCOPE_DEVICE ? ISA_GLC : 0;
        return;
    }
    if (!isa_has(l->function->target, ISA_WGP)) {
        insert(l, position, BUFFER_WBINVL1, 0);
        return;
    }
    /* The outer cache goes first, or the inner could refill from its stale lines. */
    if (access->scope == IR_SCOPE_DEVICE)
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
        inst->isa.flags |= cache_bits(l->function->target, inst->memory);
    if (access->ordering & IR_RELEASE)
        insert(l, inst, MIR_FENCE, release_traffic(l->function, access));
    if (access->flags & IR_VOLATILE && mir_has(inst, ISA_VMEM))
        insert(l, after, MIR_FENCE, own_traffic(inst));
    if (access->ordering & IR_ACQUIRE)
        insert(l, after, MIR_FENCE, acquire_traffic(l->function, access, own_traffic(inst)));
    invalidate(l, after, access);
}

static void legalize_fence(struct legalizer *l, struct mir_inst *inst)
{
    const struct ir_access *access = mir_access(inst);
    unsigned traffic = release_traffic(l->function, access) |
                       acquire_traffic(l->function, access, MIR_LDS_ACCESSES | MIR_VECTOR_ATOMICS);
    invalidate(l, inst->next, access);
    if (inst->isa.op == MIR_FENCE || mir_workgroup_waves(l->function) == 1) {
        mir_set_op(inst, MIR_FENCE);
        inst->isa.imm = (int32_t)traffic;
        return;
    }
    if (isa_has(l->function->target, ISA_BARRIER_NEEDS_DRAIN))
        traffic = VECTOR_TRAFFIC | MIR_LDS_ACCESSES | MIR_SCALAR_LOADS;
    insert(l, inst, MIR_FENCE, traffic);
    bool split = isa_has(l->function->target, ISA_SPLIT_BARRIERS);
    if (split)
        insert(l, inst, S_BARRIER_SIGNAL, 0);
    mir_set_op(inst, split ? S_BARRIER_WAIT : S_BARRIER);
}

void mir_legalize_memory_model(struct mir_function *function)
{
    mir_for_each_block (function, block) {
        struct legalizer legalizer = {function, &function->blocks[block]};
        mir_for_each_inst (legalizer.block, inst) {
            if (!mir_has(inst, ISA_ORDERED | ISA_VMEM | ISA_DS))
                continue;
            function->has_lds_dma |= mir_has(inst, ISA_LDS_DMA);
            if (inst->isa.op == MIR_FENCE || inst->isa.op == MIR_BARRIER)
                legalize_fence(&legalizer, inst);
            else if (mir_has(inst, ISA_VMEM | ISA_DS) && mir_access(inst))
                legalize_access(&legalizer, inst);
        }
    }
}
