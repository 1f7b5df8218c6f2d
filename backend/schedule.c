/* Issue loads in groups, so that their latencies overlap and one wait serves several.
 * Needs:  temporaries; fences in place.
 * Method: each load tries to join the latest group of its kind in its block. The instructions that
 *         compute its address move with it, to just before the group. The reach and the size of a
 *         group are bounded, which bounds both the time and the registers that this costs. */
#include "backend/mir.h"

enum { MAX_REACH = 96, MAX_VECTOR_DWORDS = 16, MAX_SCALAR_DWORDS = 32 };
enum { SCALAR_LOADS, VECTOR_LOADS, LDS_LOADS, KIND_COUNT };

struct group {
    struct mir_inst *first, *last;
    unsigned dwords;
};

struct scheduler {
    struct mir_function *function;
    struct mir_block *block;
    struct group groups[KIND_COUNT];
    uint32_t *wanted; /* for each temporary, the last attempt that needed it */
    uint32_t attempt;
};

/* The instructions that must move with a load, the latest first. */
struct slice {
    struct mir_inst *insts[MAX_REACH];
    unsigned count;
    bool wants_scc;   /* one of them reads an SCC whose writer is still to be met */
    bool scc_is_read; /* likewise, by an instruction that stays */
};

static bool is_device_memory(const struct ir_access *access)
{
    return access->space == IR_SPACE_BUFFER || access->space == IR_SPACE_GLOBAL;
}

static bool may_alias(const struct ir_module *module, const struct ir_access *a,
                      const struct ir_access *b)
{
    if ((a->flags | b->flags) & IR_INVARIANT)
        return false;
    if (a->space != b->space && !(is_device_memory(a) && is_device_memory(b)))
        return false;
    if (!a->object || !b->object || a->object == b->object)
        return true;
    return module->objects.items[a->object].may_alias || module->objects.items[b->object].may_alias;
}

/* Coherence also forbids two atomic reads of one place to change order. */
static bool holds_back(const struct scheduler *s, const struct mir_inst *earlier,
                       const struct mir_inst *load)
{
    if (!mir_has(earlier, ISA_MAY_LOAD | ISA_MAY_STORE) || !earlier->access)
        return false;
    bool ordered =
        mir_has(earlier, ISA_MAY_STORE) || earlier->access->flags & (IR_ATOMIC | IR_VOLATILE);
    return ordered && may_alias(s->function->module, earlier->access, load->access);
}

static void want_sources(struct scheduler *s, const struct mir_inst *inst)
{
    for (unsigned i = 0; i < mir_source_count(inst); i++)
        for (unsigned k = 0; mir_is_temp(*mir_source(inst, i)) && k < mir_source(inst, i)->dwords;
             k++)
            s->wanted[mir_source(inst, i)->value + k] = s->attempt;
}

static bool is_wanted(const struct scheduler *s, const struct mir_inst *inst)
{
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
        for (unsigned k = 0; mir_is_temp(inst->isa.defs[i]) && k < inst->isa.defs[i].dwords; k++)
            if (s->wanted[inst->isa.defs[i].value + k] == s->attempt)
                return true;
    return false;
}

/* Returns false if the load cannot get past the instruction, with it or without. */
static bool pass(struct scheduler *s, struct slice *slice, struct mir_inst *inst,
                 const struct mir_inst *load)
{
    bool writes_scc = mir_has(inst, ISA_WRITES_SCC), reads_scc = mir_has(inst, ISA_READS_SCC);
    if (!is_wanted(s, inst) && !(writes_scc && slice->wants_scc)) {
        slice->scc_is_read = reads_scc || (slice->scc_is_read && !writes_scc);
        return !holds_back(s, inst, load);
    }
    if (mir_has(inst, ISA_SMEM | ISA_VMEM | ISA_DS) || (writes_scc && slice->scc_is_read))
        return false;
    slice->wants_scc = reads_scc || (slice->wants_scc && !writes_scc);
    slice->insts[slice->count++] = inst;
    want_sources(s, inst);
    return true;
}

static void move_before(struct scheduler *s, struct mir_inst *position, struct mir_inst *inst)
{
    if (position == inst)
        return;
    mir_remove(s->block, inst);
    mir_insert_before(s->block, position, inst);
}

static bool join(struct scheduler *s, struct group *group, struct mir_inst *load)
{
    struct slice slice;
    slice.count = 0;
    slice.wants_scc = slice.scc_is_read = false;
    s->attempt++;
    want_sources(s, load);
    struct mir_inst *inst = load;
    for (unsigned distance = 0; inst != group->first; distance++) {
        inst = inst->previous;
        if (distance == MAX_REACH || !pass(s, &slice, inst, load))
            return false;
    }
    while (slice.count)
        move_before(s, group->first, slice.insts[--slice.count]);
    move_before(s, group->last->next, load);
    group->last = load;
    return true;
}

static void place_load(struct scheduler *s, struct mir_inst *load)
{
    bool scalar = mir_has(load, ISA_SMEM);
    struct group *group = &s->groups[scalar                  ? SCALAR_LOADS
                                     : mir_has(load, ISA_DS) ? LDS_LOADS
                                                             : VECTOR_LOADS];
    unsigned limit =
        scalar ? MAX_SCALAR_DWORDS : min_u32(MAX_VECTOR_DWORDS, s->function->options.max_vgprs / 4);
    group->dwords += load->isa.defs[0].dwords;
    if (!group->first || group->dwords > limit || !join(s, group, load))
        *group = (struct group){load, load, load->isa.defs[0].dwords};
}

static bool is_plain_load(const struct mir_inst *inst)
{
    return mir_has(inst, ISA_MAY_LOAD) && !mir_has(inst, ISA_MAY_STORE) && inst->access &&
           !(inst->access->flags & (IR_VOLATILE | IR_ATOMIC));
}

void mir_schedule(struct mir_function *function)
{
    struct scheduler s = {.function = function};
    s.wanted = ARENA_NEW(&function->context->scratch, uint32_t, function->temps.count);
    mir_for_each_block (function, block) {
        s.block = &function->blocks[block];
        memset(s.groups, 0, sizeof s.groups);
        mir_for_each_inst (s.block, inst) {
            if (mir_has(inst, ISA_ORDERED) || inst->whole_wave)
                memset(s.groups, 0, sizeof s.groups);
            else if (is_plain_load(inst))
                place_load(&s, inst);
        }
    }
}
