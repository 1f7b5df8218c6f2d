/* Remove the control flow that turned out to guard nothing, and write out the rest.
 * Needs:  registers, and wave edges.
 * Leaves: branch instructions whose immediates are blocks; `unreachable` on the blocks left out.
 * Method: one walk backward, so that each block sees what follows it already tidied. */
#include "backend/narrowing.h"

/* A taken branch costs about as much as this many instructions that have no lanes to work on. */
enum { SKIP_COST = 8, MEMORY_COST = 3, MAX_LOOP_TAIL = 64, MAX_BLOCKS_FOLLOWED = 16 };

struct tidier {
    struct mir_function *function;
    uint32_t *destination; /* where a jump to each block may as well go */
    bool *reads_exec;      /* whether EXEC matters on entry to each block */
};

static struct mir_block *block_at(const struct tidier *t, uint32_t block)
{
    return &t->function->blocks[block];
}

/* A scalar load would run even with no lanes, on an address that no lane has asked for. */
static unsigned idle_cost(const struct mir_inst *inst)
{
    if (mir_has(inst, ISA_SMEM | ISA_ORDERED) || inst->whole_wave)
        return UINT16_MAX;
    return mir_has(inst, ISA_VMEM | ISA_DS) ? MEMORY_COST : 1;
}

/* Follows straight code from a skip branch for as long as it may run idle within `budget`. Returns
 * the last block of it: one that goes to the branch's target or back to a loop's top. Or 0. */
static uint32_t idle_path(const struct tidier *t, uint32_t skip, unsigned budget)
{
    uint32_t index = skip;
    unsigned cost = 0;
    for (unsigned count = 0; count < MAX_BLOCKS_FOLLOWED; count++) {
        uint32_t next = block_at(t, index)->next;
        if (next == block_at(t, skip)->taken || (next && next <= index))
            return index;
        if (!next || next > block_at(t, skip)->taken || block_at(t, next)->branch)
            return 0;
        index = next;
        mir_for_each_inst (block_at(t, index), inst) {
            cost += idle_cost(inst);
            if (cost > budget)
                return 0;
        }
    }
    return 0;
}

static void drop_branch(struct mir_block *block)
{
    block->branch = 0;
    block->taken = 0;
}

static void simplify_skip(struct tidier *t, uint32_t index)
{
    struct mir_block *block = block_at(t, index);
    uint32_t last = idle_path(t, index, MAX_LOOP_TAIL);
    if (!last)
        return;
    struct mir_block *tail = block_at(t, last);
    if (tail->next == block->taken) {
        if (idle_path(t, index, SKIP_COST))
            drop_branch(block);
    } else if (tail != block && tail->loop == block->loop) {
        /* The rest of the loop runs idle once, and its jump back takes over the test. */
        tail->branch = S_CBRANCH_EXECNZ;
        tail->taken = tail->next;
        tail->next = block->taken;
        drop_branch(block);
    }
}

static void remove_exec_write(struct tidier *t, struct mir_block *block, struct mir_inst *inst)
{
    mir_remove(block, inst);
    if (block->restores_from)
        block_at(t, block->restores_from)->save_readers--;
}

/* With nothing on its first side, a divergent branch can go straight to the lanes of its second. */
static void skip_empty_side(struct tidier *t, struct mir_block *block)
{
    struct mir_block *gate = block_at(t, block->next);
    struct mir_inst *flip = gate->first;
    if (block->branch || !gate->is_gate || block->successors[1] != block->next + 1 || !flip ||
        !mir_is_exec(flip->isa.defs[0]) || !mir_is_exec(flip->isa.srcs[1]))
        return;
    if (block->save && block->save_readers == 1) /* gfx8 can invert only what does not save */
        mir_drop_save(t->function, block);
    if (mir_invert_narrowing(t->function, block))
        remove_exec_write(t, gate, flip);
}

/* A gate may have just filled EXEC from the register in which the next block saves it. */
static void reuse_saved_mask(struct tidier *t, uint32_t gate)
{
    const struct mir_inst *restore = block_at(t, gate)->last;
    struct mir_block *block = block_at(t, gate + 1);
    if (!restore || !block->save || restore->isa.op != MIR_MASK_OP(t->function, S_MOV) ||
        !mir_is_exec(restore->isa.defs[0]) ||
        !mir_same(restore->isa.srcs[0], block->save->isa.defs[0]))
        return;
    for (const struct mir_inst *inst = block->first; inst != block->save; inst = inst->next)
        if (mir_writes_exec(inst) || mir_has(inst, ISA_ORDERED) ||
            mir_writes(inst, restore->isa.srcs[0]))
            return;
    mir_drop_save(t->function, block);
    mir_shorten_narrowing(t->function, block);
}

/* v_cmp vcc;  s_and unused, vcc, exec;  s_cbranch_scc1   =>   v_cmp vcc;  s_cbranch_vccnz */
static void branch_on_vcc(const struct mir_function *function, struct mir_block *block)
{
    const mir_operand vcc = mir_register(ISA_SGPR, ISA_VCC, function->mask_dwords);
    struct mir_inst *test = block->last, *compare = test ? test->previous : NULL;
    if (!compare || test->isa.op != MIR_MASK_OP(function, S_AND) ||
        !mir_same(test->isa.srcs[0], vcc) || !mir_is_exec(test->isa.srcs[1]) ||
        !mir_has(compare, ISA_VALU) || !mir_same(compare->isa.defs[0], vcc) ||
        mir_has(compare, ISA_ONE_LANE) || compare->isa.op == V_READFIRSTLANE_B32)
        return;
    mir_remove(block, test);
    block->branch = block->branch == S_CBRANCH_SCC1 ? S_CBRANCH_VCCNZ : S_CBRANCH_VCCZ;
}

static bool needs_exec(const struct tidier *t, uint32_t from, uint32_t to)
{
    return to && (to <= from || t->reads_exec[to]);
}

static void remove_dead_exec_writes(struct tidier *t, uint32_t index)
{
    struct mir_block *block = block_at(t, index);
    bool needed = block->branch == S_CBRANCH_EXECZ || needs_exec(t, index, block->next) ||
                  needs_exec(t, index, block->taken);
    mir_for_each_inst_reverse (block, inst) {
        if (mir_is_exec(inst->isa.defs[0]) && !needed) {
            remove_exec_write(t, block, inst);
            continue;
        }
        needed =
            (needed && !mir_is_exec(inst->isa.defs[0])) || !mir_has(inst, ISA_SALU | ISA_SMEM) ||
            mir_has(inst, ISA_WRITES_EXEC | ISA_ORDERED) || mir_reads(inst, mir_exec(t->function));
    }
    t->reads_exec[index] = needed;
}

static void tidy_block(struct tidier *t, uint32_t index)
{
    struct mir_block *block = block_at(t, index);
    block->next = block->next > index ? t->destination[block->next] : block->next;
    block->taken = t->destination[block->taken];
    if (block->branch && block->taken == block->next)
        drop_branch(block);
    if (block->branch == S_CBRANCH_EXECZ)
        simplify_skip(t, index);
    else if (block->branch)
        branch_on_vcc(t->function, block);
    skip_empty_side(t, block);
    if (block->save && !block->save_readers)
        mir_drop_save(t->function, block);
    remove_dead_exec_writes(t, index);
    if (block->is_gate)
        reuse_saved_mask(t, index);
    else
        mir_shorten_narrowing(t->function, block);
    bool empty = !block->first && !block->branch && block->next;
    t->destination[index] = empty ? block->next : index;
}

/* Jumps back could not be redirected until their loop's header had been tidied. */
static void mark_reachable(struct tidier *t)
{
    mir_for_each_block (t->function, index)
        block_at(t, index)->unreachable =
            index != t->function->routines[block_at(t, index)->routine].first_block;
    mir_for_each_block (t->function, index) {
        struct mir_block *block = block_at(t, index);
        if (block->unreachable)
            continue;
        block->next = t->destination[block->next];
        block->taken = t->destination[block->taken];
        block_at(t, block->next)->unreachable = false;
        block_at(t, block->taken)->unreachable = false;
    }
}

static void write_branches(struct mir_function *function, struct mir_block *block, uint32_t index,
                           uint32_t following)
{
    /* A loop's test should be the branch that is taken when it goes on. */
    if (block->branch &&
        (block->taken == following || (block->next <= index && block->taken > index))) {
        uint32_t taken = block->next;
        block->branch = (uint16_t)isa_opposite_branch(block->branch);
        block->next = block->taken;
        block->taken = taken;
    }
    if (block->branch)
        mir_append(block, mir_new_control(function, block->branch, (int32_t)block->taken));
    if (!block->next && !block->routine)
        mir_append(block, mir_new_control(function, S_ENDPGM, 0));
    else if (block->next && block->next != following)
        mir_append(block, mir_new_control(function, S_BRANCH, (int32_t)block->next));
}

void mir_tidy_branches(struct mir_function *function)
{
    struct arena *arena = &function->context->scratch;
    struct tidier tidier = {function, ARENA_NEW(arena, uint32_t, function->block_count),
                            ARENA_NEW(arena, bool, function->block_count)};
    for (uint32_t block = function->block_count - 1; block; block--)
        tidy_block(&tidier, block);
    mark_reachable(&tidier);
    if (function->module->optimize && function->block_count > 2)
        mir_rotate_loops(function);
    uint32_t following = 0;
    for (uint32_t index = function->block_count - 1; index; index--) {
        struct mir_block *block = &function->blocks[index];
        if (block->unreachable) {
            *block = (struct mir_block){.routine = block->routine, .unreachable = true};
            continue;
        }
        write_branches(function, block, index, following);
        following = index;
    }
}
