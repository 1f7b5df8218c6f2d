/* OpSwitch becomes a chain of comparisons. Each stands just before the case that it leads to, as in
 * a chain of else-ifs, so that few lanes wait at once:
 *
 *     if (x == 1 || x == 4) A; else if (x == 2) B; else default;
 */
#include <stdlib.h>

#include "frontend/control.h"
#include "frontend/emit.h"

struct switch_case {
    uint64_t literal;
    const struct edge *edge;
    uint32_t target, order; /* by which the targets are tested */
    bool is_default;
};

/* Leads to `target` if the selector is among the cases, or if `negated` and it is not. */
struct case_test {
    ir_value selector;
    const struct switch_case *cases;
    uint32_t case_count;
    bool negated;
    ir_label label, target, otherwise;
};

static int compare_cases(const void *left, const void *right)
{
    const struct switch_case *a = left, *b = right;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    if (a->is_default != b->is_default)
        return a->is_default ? -1 : 1;
    return (a->literal > b->literal) - (a->literal < b->literal);
}

static void build_test(struct reader *r, const struct case_test *test)
{
    ir_value found = constant(r, IR_BOOL, false);
    for (uint32_t i = 0; i < test->case_count; i++) {
        ir_value literal = constant_like(r, test->selector, test->cases[i].literal);
        found = op2(r, IR_or, found, op2(r, IR_ieq, test->selector, literal));
    }
    if (test->negated)
        ir_branch(r->builder, found, test->otherwise, test->target);
    else
        ir_branch(r->builder, found, test->target, test->otherwise);
}

void spv_build_case_test(struct reader *r, struct block *block)
{
    spv_flush_jump(r);
    if (ir_place(r->builder, block->case_test->label))
        build_test(r, block->case_test);
}

/* Whether a test may wait until just before this target: it must belong to the switch alone. */
static bool can_defer(const struct reader *r, uint32_t target)
{
    const struct block *block = &r->blocks[target];
    return block->dominator == r->block && block->loop == r->blocks[r->block].loop;
}

/* The default comes first. Sorted, targets that must be tested at once precede those that can wait,
 * but the last in block order stays last, since it needs no test. */
static struct switch_case *read_cases(struct reader *r, enum ir_type type)
{
    const struct block *block = &r->blocks[r->block];
    struct switch_case *cases = ARENA_NEW(r->arena, struct switch_case, block->edge_count);
    uint32_t words = spv_literal_words(r), last_rank = 0;
    for (uint32_t i = 0; i < block->edge_count; i++)
        last_rank = max_u32(last_rank, r->blocks[block->edges[i].target].rank);
    for (uint32_t i = 0; i < block->edge_count; i++) {
        uint32_t target = block->edges[i].target, rank = r->blocks[target].rank;
        bool late = rank == last_rank || can_defer(r, target);
        cases[i] =
            (struct switch_case){0, &block->edges[i], target, rank | (uint32_t)late << 31, i == 0};
        if (i) {
            const uint32_t *literal = &r->operands[2 + (i - 1) * (words + 1)];
            cases[i].literal = words == 2 ? literal[0] | (uint64_t)literal[1] << 32
                                          : literal[0] & low_bits(ir_type_bits(type));
        }
    }
    return cases;
}

/* The end of the cases that share a target with `first`. */
static uint32_t group_end(const struct switch_case *cases, uint32_t first, uint32_t count)
{
    uint32_t end = first + 1;
    while (end < count && cases[end].target == cases[first].target)
        end++;
    return end;
}

static void build_chain(struct reader *r, ir_value selector, const struct switch_case *cases,
                        uint32_t count)
{
    /* All phis are set here, before the block ends. */
    struct landing **landings = ARENA_RAW(r->arena, struct landing *, count);
    for (uint32_t i = 0; i < count; i = group_end(cases, i, count))
        landings[i] = spv_take_edge(r, cases[i].edge);

    ir_label label = 0;
    for (uint32_t i = 0, end; (end = group_end(cases, i, count)) < count; i = end) {
        bool is_last_test = group_end(cases, end, count) == count;
        struct case_test *test = ARENA_RAW(r->arena, struct case_test, 1);
        *test = (struct case_test){
            .selector = selector,
            .cases = cases + (cases[i].is_default ? end : i),
            .case_count = cases[i].is_default ? count - end : end - i,
            .negated = cases[i].is_default,
            .label = label,
            .target = spv_label(r, landings[i]),
            .otherwise = is_last_test ? spv_label(r, landings[end]) : ir_new_label(r->builder),
        };
        label = test->otherwise;
        if (i && can_defer(r, cases[i].target))
            r->blocks[cases[i].target].case_test = test;
        else if (!i || ir_place(r->builder, test->label))
            build_test(r, test);
    }
}

void spv_read_switch(struct reader *r)
{
    ir_value selector = spv_scalar(r, 0, BASE_INT);
    uint32_t count = r->blocks[r->block].edge_count;
    struct switch_case *cases = read_cases(r, type_of(r, selector));
    uint64_t known;
    if (is_constant(r, selector, &known)) {
        uint32_t chosen = count - 1;
        while (chosen && cases[chosen].literal != known)
            chosen--;
        spv_jump(r, spv_take_edge(r, cases[chosen].edge));
    } else {
        qsort(cases, count, sizeof *cases, compare_cases);
        if (group_end(cases, 0, count) == count)
            spv_jump(r, spv_take_edge(r, cases[0].edge));
        else
            build_chain(r, selector, cases, count);
    }
    spv_next_block(r);
}
