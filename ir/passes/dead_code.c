/* Remove dead code.
 * Leaves: only instructions that a store, a branch or another effect depends on. A load has no
 *         unused component at either end. Private and workgroup objects that nothing reads lose
 *         their stores, and those that nothing touches have size 0.
 * Method: mark in one backward walk, then sweep. Only what a loop's phi brings to life behind the
 *         walk needs a worklist. Linear. */
#include "ir/passes/edit.h"
#include "ir/passes/passes.h"

enum { ALL_COMPONENTS = 0xffff };

struct liveness {
    struct ir_module *module;
    struct ir_function *function;
    uint16_t *live;             /* by value: a bit for each component that is used */
    bool *is_read, *is_touched; /* by object */
    ir_value *worklist;
    uint32_t pending;
    ir_value *replacements; /* for the extracts of loads that became scalar */
};

static unsigned components_read(const struct ir_inst *user)
{
    return user->op == IR_extract ? 1U << user->aux : ALL_COMPONENTS;
}

static void mark_later(struct liveness *liveness, ir_value value, unsigned components)
{
    if (!liveness->live[value])
        liveness->worklist[liveness->pending++] = value;
    liveness->live[value] |= components;
}

/* Marks a value that the walk has passed, and all that it needs. */
static void revive(struct liveness *liveness, ir_value value)
{
    const struct ir_function *function = liveness->function;
    mark_later(liveness, value, ALL_COMPONENTS);
    while (liveness->pending) {
        struct ir_inst *inst = ir_inst(function, liveness->worklist[--liveness->pending]);
        if (inst->op == IR_load)
            liveness->is_touched[ir_access(function, inst)->object] = true;
        struct ir_operands operands = ir_operands_of(function, inst);
        for (uint32_t i = 0; i < operands.count; i++)
            mark_later(liveness, operands.items[i], components_read(inst));
    }
}

static bool is_local(unsigned space)
{
    return space == IR_SPACE_PRIVATE || space == IR_SPACE_WORKGROUP;
}

static bool has_effect(const struct liveness *liveness, const struct ir_inst *inst,
                       const struct ir_access *access)
{
    if (access->flags & (IR_VOLATILE | IR_ATOMIC))
        return true;
    if (inst->op == IR_store && is_local(access->space))
        return liveness->is_read[access->object] ||
               liveness->module->objects.items[access->object].may_alias;
    return inst->op != IR_load;
}

static void mark_phi(struct liveness *liveness, struct ir_inst *phi)
{
    struct ir_operands operands = ir_operands_of(liveness->function, phi);
    if (ir_block(liveness->function, phi->block)->latch)
        revive(liveness, operands.items[--operands.count]);
    for (uint32_t i = 0; i < operands.count; i++)
        liveness->live[operands.items[i]] = ALL_COMPONENTS;
}

/* Returns whether the instruction certainly stays as it is. */
static bool visit(struct liveness *liveness, ir_value value)
{
    uint16_t *live = liveness->live;
    struct ir_inst *inst = ir_inst(liveness->function, value);
    bool is_whole = true;
    if (ir_has(inst, IR_READS | IR_WRITES)) {
        const struct ir_access *access = ir_access(liveness->function, inst);
        if (has_effect(liveness, inst, access))
            live[value] = ALL_COMPONENTS;
        liveness->is_touched[access->object] |= live[value] != 0;
        is_whole = live[value] & 1 && live[value] >> (inst->components - 1);
    }
    if (!live[value])
        return false;
    if (inst->op == IR_phi)
        mark_phi(liveness, inst);
    live[inst->args[0]] |= components_read(inst);
    live[inst->args[1]] = live[inst->args[2]] = live[inst->args[3]] = ALL_COMPONENTS;
    return is_whole;
}

/* Returns whether there may be something to sweep. */
static bool mark_all(struct liveness *liveness)
{
    const struct ir_function *function = liveness->function;
    ir_value *order = ARENA_RAW(&function->context->scratch, ir_value, function->insts.count);
    uint32_t count = 0;
    liveness->live[0] = ALL_COMPONENTS;
    ir_for_each_block (function, block) {
        liveness->live[ir_block(function, block)->condition] = ALL_COMPONENTS;
        ir_for_each_inst (function, block, value) {
            const struct ir_inst *inst = ir_inst(function, value);
            order[count++] = value;
            if (ir_has(inst, IR_READS))
                liveness->is_read[ir_access(function, inst)->object] = true;
        }
    }
    bool all_stay = true;
    while (count)
        all_stay &= visit(liveness, order[--count]);
    return !all_stay;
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
        .is_read = ARENA_NEW(scratch, bool, module->objects.count + 1),
        .is_touched = ARENA_NEW(scratch, bool, module->objects.count + 1),
    };
    if (mark_all(&liveness)) {
        ir_for_each_block (function, block)
            sweep(&liveness, block);
    }
    if (liveness.replacements)
        ir_replace_values(function, liveness.replacements);
    for (uint32_t i = 1; i < module->objects.count; i++) {
        if (!liveness.is_touched[i] && is_local(module->objects.items[i].space))
            module->objects.items[i].size_bytes = 0;
    }
}
