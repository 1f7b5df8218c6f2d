/* Memory instructions that stand back to back.
 * Needs:  waits in place, since a wait ends a clause.
 * Leaves: on RDNA, an s_clause before each run of loads, which keeps other waves from coming
 *         between them; under XNACK, only runs that are safe to replay. `bundled` marks both. */
#include "backend/mir.h"

enum { MAX_REPLAYED = 64 };

static unsigned load_kind(const struct mir_inst *inst)
{
    if (!inst || !mir_has(inst, ISA_MAY_LOAD) || mir_has(inst, ISA_MAY_STORE))
        return 0;
    return inst->properties & (ISA_SMEM | ISA_VMEM | ISA_IMAGE | ISA_SAMPLES);
}

static void form_hard_clauses(struct mir_function *function, struct mir_block *block)
{
    uint32_t limit =
        min_u32(function->target->chip->max_clause_length, mir_max_clause(function, block));
    for (struct mir_inst *inst = block->first; inst; inst = inst->next) {
        struct mir_inst *first = inst;
        unsigned kind = load_kind(first), length = 1;
        for (; kind && load_kind(inst->next) == kind && length < limit; inst = inst->next, length++)
            inst->bundled = true;
        inst->bundled = false;
        if (length > 1)
            mir_insert_before(block, first,
                              mir_new_control(function, S_CLAUSE, (int32_t)length - 1));
    }
}

/* A page fault replays the whole run, so no member may have overwritten what one of them reads. */
struct replay_group {
    const struct mir_inst *members[MAX_REPLAYED];
    unsigned count;
};

static bool may_join(const struct replay_group *group, const struct mir_inst *inst)
{
    if (group->count == MAX_REPLAYED || mir_reads(inst, inst->isa.defs[0]))
        return false;
    for (unsigned i = 0; i < group->count; i++) {
        const struct mir_inst *member = group->members[i];
        mir_operand result = member->isa.defs[0];
        if (mir_reads(member, result) || mir_reads(inst, result) ||
            mir_reads(member, inst->isa.defs[0]))
            return false;
        if (mir_has(inst, ISA_MAY_STORE) && mir_has(member, ISA_MAY_LOAD))
            return false;
    }
    return true;
}

static void split_replay_groups(struct mir_function *function, struct mir_block *block,
                                struct replay_group *group)
{
    mir_for_each_inst (block, inst) {
        unsigned kind = inst->properties & (ISA_SMEM | ISA_VMEM);
        if (group->count && !mir_has(group->members[0], kind))
            group->count = 0;
        if (group->count && !may_join(group, inst)) {
            mir_insert_before(block, inst, mir_new_control(function, S_NOP, 0));
            group->count = 0;
        }
        inst->bundled = false;
        if (group->count && inst->previous)
            inst->previous->bundled = true;
        if (kind)
            group->members[group->count++] = inst;
    }
}

void mir_form_clauses(struct mir_function *function)
{
    struct replay_group group;
    group.count = 0;
    mir_for_each_block (function, block) {
        if (isa_has(function->target, ISA_HARD_CLAUSES))
            form_hard_clauses(function, &function->blocks[block]);
        else if (isa_may_replay(function->target))
            split_replay_groups(function, &function->blocks[block], &group);
    }
}
