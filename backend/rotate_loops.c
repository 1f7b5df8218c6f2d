/* Make a uniform loop's test its only branch.
 * Needs:  registers, and tidied wave edges.
 * Method: where a header holds nothing but the test, each jump back gets a copy of it. The header
 *         then runs only on entry, and its test goes if a constant start decides it.
 *
 *             top: test;  branch out          test;  branch out
 *                  body               =>      top: body
 *                  jump top                   test;  branch top */
#include "backend/mir.h"

/* How far before a loop its counter's start is looked for. */
enum { REACH = 24 };

static bool holds_only_exit_test(const struct mir_block *header, uint32_t index)
{
    return (header->branch == S_CBRANCH_SCC0 || header->branch == S_CBRANCH_SCC1) &&
           header->first == header->last && min_u32(header->next, header->taken) > index &&
           min_u32(header->next, header->taken) <= header->latch &&
           max_u32(header->next, header->taken) > header->latch;
}

static void copy_test(struct mir_function *function, struct mir_block *block,
                      const struct mir_block *header)
{
    struct mir_inst *copy = mir_new_control(function, header->first->isa.op, 0);
    copy->isa = header->first->isa;
    copy->position = header->first->position;
    mir_append(block, copy);
    block->branch = header->branch;
    block->taken = header->taken;
    block->next = header->next;
}

/* The constant that `source` is at the end of `block`, if that is plain; else `source`. */
static mir_operand value_at_end(const struct mir_block *block, mir_operand source)
{
    const struct mir_inst *inst = block->last;
    for (unsigned i = 0; inst && i < REACH && !mir_has(inst, ISA_ORDERED); i++) {
        if (mir_writes(inst, source))
            return inst->isa.op == S_MOV_B32 ? inst->isa.srcs[0] : source;
        inst = inst->previous;
    }
    return source;
}

/* What the test leaves in SCC, or -1 if that is not known. */
static int first_outcome(const struct mir_block *entry, const struct mir_inst *test)
{
    mir_operand a = value_at_end(entry, test->isa.srcs[0]);
    mir_operand b = value_at_end(entry, test->isa.srcs[1]);
    if (a.kind != ISA_CONSTANT || b.kind != ISA_CONSTANT)
        return -1;
    switch (test->isa.op) {
    case S_CMP_EQ_U32: return a.value == b.value;
    case S_CMP_LG_U32: return a.value != b.value;
    case S_CMP_LT_U32: return a.value < b.value;
    case S_CMP_LE_U32: return a.value <= b.value;
    case S_CMP_LT_I32: return (int32_t)a.value < (int32_t)b.value;
    case S_CMP_LE_I32: return (int32_t)a.value <= (int32_t)b.value;
    default: return -1;
    }
}

static void drop_first_test(struct mir_block *header)
{
    int outcome = first_outcome(header - 1, header->first);
    uint32_t target = outcome == (header->branch == S_CBRANCH_SCC1) ? header->taken : header->next;
    if (outcome < 0 || target > header->latch)
        return;
    mir_remove(header, header->first);
    header->branch = 0;
    header->taken = 0;
    header->next = target;
}

void mir_rotate_loops(struct mir_function *function)
{
    bool *is_reentered = ARENA_NEW(&function->context->scratch, bool, function->block_count);
    for (uint32_t index = function->block_count - 1; index; index--) {
        struct mir_block *block = &function->blocks[index];
        if (block->unreachable)
            continue;
        const struct mir_block *target = &function->blocks[block->next];
        if (!block->branch && block->next < index && holds_only_exit_test(target, block->next))
            copy_test(function, block, target);
        else if (!is_reentered[index] && holds_only_exit_test(block, index))
            drop_first_test(block);
        is_reentered[block->next] = is_reentered[block->taken] = true;
    }
}
