/* OpSwitch becomes a chain of comparisons. Each stands just before the case that it leads to, as in
 * a chain of else-ifs, so that few lanes wait at once:
 *
 *     if (x == 1 || x == 4) A; else if (x == 2) B; else default;
 *
 * Where many cases stand in ascending order, tests also leap ahead, which makes a binary search. */
#include <stdlib.h>

#include "frontend/control.h"
#include "frontend/emit.h"

/* A search ends in a chain of LEAF_TESTS. */
enum { SHORTEST_SEARCH = 12, LEAF_TESTS = 4 };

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
    uint32_t block;             /* the target's */
    uint32_t place, run_length; /* in a run of ascending tests that is searched */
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

static uint64_t last_literal(const struct case_test *test)
{
    return test->cases[test->case_count - 1].literal;
}

/* The test at place 16 of a long run leaps to places 24 and 20, if the selector is beyond all
 * before them. */
static void build_leaps(struct reader *r, const struct case_test *test)
{
    uint32_t stride =
        test->place ? 1U << lowest_bit(test->place) : 2U << highest_bit(test->run_length);
    while ((stride /= 2) >= LEAF_TESTS) {
        if (test->place + stride >= test->run_length)
            continue;
        ir_value bound = constant_like(r, test->selector, last_literal(&test[stride - 1]));
        ir_label below = ir_new_label(r->builder);
        ir_branch(r->builder, op2(r, IR_ule, test->selector, bound), below, test[stride].label);
        if (!ir_place(r->builder, below))
            return;
    }
}

/* Three or more literals in a row take one comparison. */
static ir_value is_among(struct reader *r, const struct case_test *test)
{
    const struct switch_case *cases = test->cases;
    ir_value found = constant(r, IR_BOOL, false);
    for (uint32_t i = 0, length; i < test->case_count; i += length) {
        for (length = 1; i + length < test->case_count; length++)
            if (cases[i + length].literal != cases[i].literal + length)
                break;
        length = length == 2 ? 1 : length;
        ir_value first = constant_like(r, test->selector, cases[i].literal);
        ir_value matches = length == 1 ? op2(r, IR_ieq, test->selector, first)
                                       : op2(r, IR_ule, op2(r, IR_isub, test->selector, first),
                                             constant_like(r, test->selector, length - 1));
        found = op2(r, IR_or, found, matches);
    }
    return found;
}

static void build_test(struct reader *r, const struct case_test *test)
{
    if (test->run_length)
        build_leaps(r, test);
    if (test->negated)
        ir_branch(r->builder, is_among(r, test), test->otherwise, test->target);
    else
        ir_branch(r->builder, is_among(r, test), test->target, test->otherwise);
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

/* Links a test for each target but the last. Returns how many there are. */
static uint32_t link_tests(struct reader *r, ir_value selector, const struct switch_case *cases,
                           uint32_t count, struct case_test *tests)
{
    /* All phis are set here, before the block ends. */
    struct landing **landings = ARENA_RAW(r->arena, struct landing *, count);
    for (uint32_t i = 0; i < count; i = group_end(cases, i, count))
        landings[i] = spv_take_edge(r, cases[i].edge);

    uint32_t test_count = 0;
    ir_label label = 0;
    for (uint32_t i = 0, end; (end = group_end(cases, i, count)) < count; i = end) {
        bool is_last_test = group_end(cases, end, count) == count;
        ir_label target = spv_label(r, landings[i]);
        tests[test_count] = (struct case_test){
            .selector = selector,
            .cases = cases + (cases[i].is_default ? end : i),
            .case_count = cases[i].is_default ? count - end : end - i,
            .negated = cases[i].is_default,
            .label = label,
            .target = target,
            .otherwise = is_last_test ? spv_label(r, landings[end]) : ir_new_label(r->builder),
            .block = cases[i].target,
        };
        label = tests[test_count++].otherwise;
    }
    return test_count;
}

static bool ascends(const struct case_test *test)
{
    return !test[-1].negated && !test->negated && last_literal(&test[-1]) < test->cases->literal;
}

/* A selector that fails the last test of a leaf matches nothing else in the run. */
static void plan_searches(struct case_test *tests, uint32_t count)
{
    for (uint32_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && ascends(&tests[end]);)
            end++;
        for (uint32_t i = first; end - first >= SHORTEST_SEARCH && i < end; i++) {
            tests[i].place = i - first;
            tests[i].run_length = end - first;
            if (tests[i].place % LEAF_TESTS == LEAF_TESTS - 1)
                tests[i].otherwise = tests[end - 1].otherwise;
        }
    }
}

static void build_chain(struct reader *r, ir_value selector, const struct switch_case *cases,
                        uint32_t count)
{
    struct case_test *tests = ARENA_RAW(r->arena, struct case_test, count);
    uint32_t test_count = link_tests(r, selector, cases, count, tests);
    plan_searches(tests, test_count);
    for (uint32_t i = 0; i < test_count; i++) {
        if (i && can_defer(r, tests[i].block))
            r->blocks[tests[i].block].case_test = &tests[i];
        else if (!i || ir_place(r->builder, tests[i].label))
            build_test(r, &tests[i]);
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
