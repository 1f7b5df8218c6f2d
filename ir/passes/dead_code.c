/* Remove dead code.
 * Leaves: only instructions that a store, a branch or another effect depends on. A load has no
 *         unused component at either end. Private and workgroup objects that nothing reads lose
 *         their stores, and those that nothing touches have size 0.
 * Method: mark from the effects through the operands, then sweep. Linear. */
#include "ir/passes/edit.h"
#include "ir/passes/passes.h"

enum { ALL_COMPONENTS = 0xffff };

struct liveness {
    struct ir_module *module;
    struct ir_function *function;
    uint16_t *live; /* by value: a bit for each component that is used */
    ir_value *worklist;
    uint32_t pending;
    bool *touched;           /* by object */
    VECTOR(ir_value) stores; /* that matter only if their object is touched */
    ir_value *replacements;  /* for the extracts of loads that became scalar */
};

static void mark(struct liveness *liveness, ir_value value, unsigned components)
{
    if (!liveness->live[value])
        liveness->worklist[liveness->pending++] = value;
    liveness->live[value] |= components;
}

static void mark_operands(struct liveness *liveness)
{
    const struct ir_function *function = liveness->function;
    while (liveness->pending) {
        struct ir_inst *inst = ir_inst(function, liveness->worklist[--liveness->pending]);
        if (inst->op == IR_extract) {
            mark(liveness, inst->args[0], 1U << inst->aux);
            continue;
        }
        if (ir_has(inst, IR_READS | IR_WRITES))
            liveness->touched[ir_access(function, inst)->object] = true;
        struct ir_operands operands = ir_operands_of(function, inst);
        for (uint32_t i = 0; i < operands.count; i++)
            mark(liveness, operands.items[i], ALL_COMPONENTS);
    }
}

static bool is_local(unsigned space)
{
    return space == IR_SPACE_PRIVATE || space == IR_SPACE_WORKGROUP;
}

static void mark_if_effect(struct liveness *liveness, ir_value value)
{
    const struct ir_module *module = liveness->module;
    const struct ir_inst *inst = ir_inst(liveness->function, value);
    const struct ir_access *access = ir_access(liveness->function, inst);
    bool is_plain = !(access->flags & (IR_VOLATILE | IR_ATOMIC));
    if (is_plain && inst->op == IR_load)
        return;
    if (is_plain && inst->op == IR_store && is_local(access->space) &&
        !module->objects.items[access->object].may_alias)
        VECTOR_PUSH(&module->context->scratch, liveness->stores, value);
    else
        mark(liveness, value, ALL_COMPONENTS);
}

/* Returns whether any more stores turned out to matter. */
static bool mark_stores(struct liveness *liveness)
{
    const struct ir_function *function = liveness->function;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < liveness->stores.count; i++) {
        ir_value store = liveness->stores.items[i];
        if (liveness->touched[ir_access(function, ir_inst(function, store))->object])
            mark(liveness, store, ALL_COMPONENTS);
        else
            liveness->stores.items[kept++] = store;
    }
    liveness->stores.count = kept;
    return liveness->pending;
}

static void mark_all(struct liveness *liveness)
{
    const struct ir_function *function = liveness->function;
    liveness->live[0] = ALL_COMPONENTS;
    ir_for_each_block (function, block) {
        ir_for_each_inst (function, block, value) {
            if (ir_has(ir_inst(function, value), IR_READS | IR_WRITES))
                mark_if_effect(liveness, value);
        }
        mark(liveness, ir_block(function, block)->condition, ALL_COMPONENTS);
    }
    do
        mark_operands(liveness);
    while (mark_stores(liveness));
}

static void trim_load(struct liveness *liveness, struct ir_inst *load, unsigned used)
{
    struct ir_access *access = ir_access(liveness->function, load);
    unsigned first = lowest_bit(used);
    load->components = (uint8_t)(highest_bit(used) + 1 - first);
    access->offset_bytes += (int32_t)(4 * first);
    access->align_bytes = ir_align_after(access->align_bytes, 4 * first);
}

static void follow_trimmed_load(struct liveness *liveness, ir_value value)
{
    const struct ir_function *function = liveness->function;
    struct ir_inst *extract = ir_inst(function, value);
    ir_value load = extract->args[0];
    extract->aux -= lowest_bit(liveness->live[load]);
    if (ir_inst(function, load)->components > 1)
        return;
    if (!liveness->replacements)
        liveness->replacements =
            ARENA_NEW(&function->context->scratch, ir_value, function->insts.count);
    liveness->replacements[value] = load;
}

static void sweep(struct liveness *liveness, uint32_t block)
{
    struct ir_function *function = liveness->function;
    ir_value previous = 0;
    ir_for_each_inst (function, block, value) {
        struct ir_inst *inst = ir_inst(function, value);
        unsigned used = liveness->live[value];
        if (!used) {
            ir_unlink_after(function, previous, value);
            continue;
        }
        if (inst->op == IR_extract)
            follow_trimmed_load(liveness, value);
        else if (used != ALL_COMPONENTS && inst->op == IR_load)
            trim_load(liveness, inst, used);
        previous = value;
    }
}

void ir_remove_dead_code(struct ir_module *module)
{
    struct arena *scratch = &module->context->scratch;
    struct ir_function *function = module->main;
    struct liveness liveness = {
        .module = module,
        .function = function,
        .live = ARENA_NEW(scratch, uint16_t, function->insts.count),
        .worklist = ARENA_RAW(scratch, ir_value, function->insts.count),
        .touched = ARENA_NEW(scratch, bool, module->objects.count + 1),
    };
    mark_all(&liveness);
    ir_for_each_block (function, block)
        sweep(&liveness, block);
    if (liveness.replacements)
        ir_replace_values(function, liveness.replacements);
    for (uint32_t i = 1; i < module->objects.count; i++) {
        if (!liveness.touched[i] && is_local(module->objects.items[i].space))
            module->objects.items[i].size_bytes = 0;
    }
}
