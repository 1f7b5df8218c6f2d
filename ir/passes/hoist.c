/* Hoist loop invariants.
 * Leaves: before each loop, a bounded number of the values that all of its iterations computed
 *         alike. Each then holds a register for the whole loop, so only what takes an instruction
 *         in every iteration moves, together with its operands. Image loads and calls move too,
 *         unless they depend on the lanes or on what the loop writes. One that could fault or never
 *         end moves only out of the header, which runs in any case.
 * Method: inner loops first, over the blocks that dominate the latch. */
#include "ir/alias.h"
#include "ir/passes/edit.h"
#include "ir/passes/passes.h"

/* Past this many registers' worth of values for one loop, occupancy is likely worth more. */
enum { MAX_REGISTERS = 16 };
/* A longer loop is taken to disturb any call that reads memory, which keeps the pass linear. */
enum { MAX_SEARCH = 512 };

struct hoister {
    const struct ir_module *module;
    struct ir_function *function;
    uint32_t header;
    uint32_t registers;
    uint32_t *invariant_in; /* by value: the last header for which it was found invariant */
    uint32_t *chain;        /* the loop's own blocks that dominate its latch, last first */
    uint32_t chain_length;
    ir_value *pending; /* chosen, but not yet their operands */
};

static bool is_inside(const struct hoister *hoister, ir_value value)
{
    return ir_inst(hoister->function, value)->block >= hoister->header;
}

static bool conflicts_with_loop(const struct hoister *hoister, const struct ir_inst *inst)
{
    const struct ir_function *function = hoister->function;
    struct ir_location location = ir_locate(hoister->module, function, inst);
    uint32_t latch = ir_block(function, hoister->header)->latch, steps = latch - hoister->header;
    for (uint32_t block = hoister->header; block <= latch; block++) {
        if (steps > MAX_SEARCH)
            return true;
        ir_for_each_inst (function, block, value) {
            if (++steps > MAX_SEARCH)
                return true;
            if (!ir_has(ir_inst(function, value), IR_READS | IR_WRITES))
                continue;
            struct ir_location other =
                ir_locate(hoister->module, function, ir_inst(function, value));
            if (ir_could_conflict(&location, &other))
                return true;
        }
    }
    return false;
}

static bool can_run_early(const struct hoister *hoister, const struct ir_inst *inst)
{
    const struct ir_function *function = hoister->function;
    if (inst->op != IR_call && inst->op != IR_image_load)
        return ir_can_speculate(function, inst);
    if (ir_is_convergent(hoister->module, function, inst) ||
        ir_has_effect(hoister->module, function, inst))
        return false;
    bool runs_anyway = inst->block == hoister->header;
    if (inst->op == IR_image_load) {
        unsigned flags = ir_access(function, inst)->flags;
        return flags & IR_INVARIANT && (runs_anyway || flags & IR_DEREFERENCEABLE);
    }
    const struct ir_effects *effects = ir_call_effects(hoister->module, function, inst);
    return !effects->sees_others && (runs_anyway || !effects->may_fault) &&
           (ir_is_const(effects) || !conflicts_with_loop(hoister, inst));
}

static bool is_invariant(const struct hoister *hoister, const struct ir_inst *inst)
{
    for (unsigned i = 0; i < ir_ops[inst->op].argument_count; i++) {
        ir_value operand = inst->args[i];
        if (is_inside(hoister, operand) && hoister->invariant_in[operand] != hoister->header)
            return false;
    }
    return can_run_early(hoister, inst);
}

/* The back end folds a 64-bit sum into the access that it addresses. */
static bool pays(const struct ir_function *function, const struct ir_inst *inst)
{
    return ir_cost(function, inst) && !(inst->op == IR_iadd && inst->type == IR_B64);
}

/* Only relabels; ir_move_relabelled() relinks. An operand's register is taken to pass to its user.
 */
static void choose(struct hoister *hoister, ir_value value)
{
    uint32_t count = 0;
    ir_inst(hoister->function, value)->block = hoister->header - 1;
    for (hoister->pending[count++] = value; count;) {
        const struct ir_inst *inst = ir_inst(hoister->function, hoister->pending[--count]);
        for (unsigned i = 0; i < ir_ops[inst->op].argument_count; i++) {
            if (!is_inside(hoister, inst->args[i]))
                continue;
            ir_inst(hoister->function, inst->args[i])->block = hoister->header - 1;
            hoister->pending[count++] = inst->args[i];
        }
    }
}

static uint32_t registers_added(const struct hoister *hoister, const struct ir_inst *inst)
{
    bool continues_chain =
        !ir_has(inst, IR_READS) && hoister->invariant_in[inst->args[0]] == hoister->header;
    return continues_chain ? 0 : inst->components * (inst->type == IR_B64 ? 2U : 1U);
}

static void choose_in_block(struct hoister *hoister, uint32_t block)
{
    const struct ir_function *function = hoister->function;
    ir_for_each_inst (function, block, value) {
        const struct ir_inst *inst = ir_inst(function, value);
        if (hoister->registers >= MAX_REGISTERS)
            return;
        if (!is_invariant(hoister, inst))
            continue;
        hoister->invariant_in[value] = hoister->header;
        if (pays(function, inst)) {
            hoister->registers += registers_added(hoister, inst);
            choose(hoister, value);
        }
    }
}

static void hoist_from_loop(struct hoister *hoister, uint32_t header)
{
    const struct ir_function *function = hoister->function;
    hoister->header = header;
    hoister->registers = hoister->chain_length = 0;
    for (uint32_t block = ir_block(function, header)->latch; block != header;
         block = ir_dominator_within(function, block, header))
        hoister->chain[hoister->chain_length++] = block;
    hoister->chain[hoister->chain_length++] = header;
    for (uint32_t i = hoister->chain_length; i--;)
        choose_in_block(hoister, hoister->chain[i]);
    for (uint32_t i = hoister->chain_length; i--;)
        ir_move_relabelled(hoister->function, hoister->chain[i]);
}

void ir_hoist_invariants(struct ir_module *module)
{
    struct arena *scratch = &module->context->scratch;
    struct ir_function *function = module->main;
    struct hoister hoister = {.module = module, .function = function};
    for (uint32_t block = function->blocks.count - 1; block; block--) {
        if (!ir_block(function, block)->latch)
            continue;
        if (!hoister.chain) {
            hoister.invariant_in = ARENA_NEW(scratch, uint32_t, function->insts.count);
            hoister.pending = ARENA_RAW(scratch, ir_value, function->insts.count);
            hoister.chain = ARENA_RAW(scratch, uint32_t, function->blocks.count);
        }
        hoist_from_loop(&hoister, block);
    }
}
