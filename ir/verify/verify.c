/* Runs the verifier's checks, and itself checks that the instructions are in SSA form. */
#include "ir/verify/verifier.h"

/* A block's place in a preorder walk of the dominator tree, and the size of its subtree. */
struct subtree {
    uint32_t first, size, filled;
};

struct definitions {
    uint32_t *positions; /* by value: in its block, from 1; 0 if it is in none */
    struct subtree *subtrees;
    uint64_t *used_accesses;
};

void ir_require(const struct ir_verifier *verifier, bool holds, const char *rule)
{
    if (holds)
        return;
    struct context *context = verifier->module->context;
    const char *name = verifier->function->name ? verifier->function->name : "";
    const char *in = *name ? " in " : "";
    if (!verifier->inst)
        fail(context, FAILURE_INTERNAL, "after %s, block%u%s%s breaks the rule that %s",
             verifier->after_pass, verifier->block, in, name, rule);
    fail(context, FAILURE_INTERNAL,
         "after %s, instruction %u of block%u (%s)%s%s breaks the rule that %s",
         verifier->after_pass, verifier->position, verifier->block, ir_ops[verifier->inst->op].name,
         in, name, rule);
}

static struct subtree *measure_subtrees(const struct ir_function *function)
{
    struct subtree *subtrees =
        ARENA_NEW(&function->context->scratch, struct subtree, function->blocks.count);
    for (uint32_t block = function->blocks.count - 1; block; block--)
        subtrees[ir_block(function, block)->dominator].size += ++subtrees[block].size;
    ir_for_each_block (function, block) {
        struct subtree *parent = &subtrees[ir_block(function, block)->dominator];
        subtrees[block].first = parent->first + 1 + parent->filled;
        parent->filled += subtrees[block].size;
    }
    return subtrees;
}

static void check_list(const struct ir_verifier *verifier, uint32_t *positions)
{
    const struct ir_function *function = verifier->function;
    uint32_t position = 0;
    ir_value last = 0;
    ir_for_each_inst (function, verifier->block, value) {
        ir_require(verifier, value < function->insts.count && !positions[value],
                   "an instruction stands in one place");
        const struct ir_inst *inst = ir_inst(function, value);
        ir_require(verifier, inst->op >= IR_phi && inst->op < IR_OP_COUNT && inst->type <= IR_B64,
                   "a block holds only operations");
        ir_require(verifier, inst->block == verifier->block, "an instruction names its block");
        ir_require(verifier, inst->op != IR_phi || !last || ir_inst(function, last)->op == IR_phi,
                   "phis come first");
        positions[value] = ++position;
        last = value;
    }
    ir_require(verifier, ir_block(function, verifier->block)->last == last,
               "a block names its last instruction");
}

/* The use stands just before `position` in `block`. */
static const struct ir_inst *check_use(const struct ir_verifier *verifier,
                                       const struct definitions *definitions, ir_value value,
                                       uint32_t block, uint32_t position)
{
    ir_require(verifier, value && value < verifier->function->insts.count, "a used value exists");
    const struct ir_inst *inst = ir_inst(verifier->function, value);
    ir_require(verifier, inst->type != IR_VOID && inst->type <= IR_B64, "a used value has a type");
    if (inst->op == IR_const || inst->op == IR_undef) {
        ir_require(verifier, ir_constant(inst) <= low_bits(ir_type_bits(inst->type)),
                   "a constant fits its type");
        return inst;
    }
    ir_require(verifier, definitions->positions[value], "a used value is in a block");
    const struct subtree *home = &definitions->subtrees[inst->block];
    ir_require(verifier,
               inst->block == block ? definitions->positions[value] < position
                                    : definitions->subtrees[block].first - home->first < home->size,
               "a definition dominates its uses");
    return inst;
}

static void check_phi(const struct ir_verifier *verifier, const struct definitions *definitions)
{
    const struct ir_function *function = verifier->function;
    const struct ir_block *block = ir_block(function, verifier->block);
    const struct ir_inst *phi = verifier->inst;
    ir_require(verifier, (uint64_t)phi->aux + block->predecessors.count <= function->phi_args.count,
               "a phi has an argument for each predecessor");
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const struct ir_inst *arg = check_use(verifier, definitions, ir_phi_args(function, phi)[i],
                                              block->predecessors.items[i], UINT32_MAX);
        ir_require(verifier, arg->type == phi->type && arg->components == 1 && arg->op != IR_call,
                   "a phi's arguments have its type");
    }
}

static void check_inst(struct ir_verifier *verifier, const struct definitions *definitions)
{
    const struct ir_inst *inst = verifier->inst;
    for (unsigned i = 0; i < ARRAY_LENGTH(inst->args); i++)
        if (inst->args[i])
            check_use(verifier, definitions, inst->args[i], verifier->block, verifier->position);
    ir_verify_types(verifier);
    if (inst->op == IR_phi)
        check_phi(verifier, definitions);
    if (ir_has(inst, IR_READS | IR_WRITES)) {
        ir_require(verifier,
                   inst->aux < verifier->function->accesses.count &&
                       !bitset_has(definitions->used_accesses, inst->aux),
                   "a memory instruction has its own access");
        bitset_add(definitions->used_accesses, inst->aux);
        ir_verify_access(verifier);
    }
    ir_verify_boundary(verifier);
}

static void check_block(struct ir_verifier *verifier, const struct definitions *definitions)
{
    const struct ir_function *function = verifier->function;
    ir_for_each_inst (function, verifier->block, value) {
        verifier->inst = ir_inst(function, value);
        verifier->position = definitions->positions[value];
        check_inst(verifier, definitions);
    }
    verifier->inst = NULL;
    ir_value condition = ir_block(function, verifier->block)->condition;
    if (condition)
        ir_require(verifier,
                   check_use(verifier, definitions, condition, verifier->block, UINT32_MAX)->type ==
                       IR_BOOL,
                   "a condition is a bool");
}

static void check_exit(struct ir_verifier *verifier)
{
    const struct ir_function *function = verifier->function;
    verifier->block = function->blocks.count - 1;
    const struct ir_block *exit = ir_block(function, verifier->block);
    if (function->frame && (verifier->block == 1 || exit->predecessors.count))
        ir_require(verifier, ir_inst(function, exit->last)->op == IR_return, "a callee returns");
}

static void check_function(const struct ir_module *module, const struct ir_function *function,
                           uint32_t callee_count, const char *after_pass)
{
    struct arena *scratch = &module->context->scratch;
    struct ir_verifier verifier = {.module = module,
                                   .function = function,
                                   .after_pass = after_pass,
                                   .callee_count = callee_count};
    ir_verify_control_flow(&verifier);
    const struct definitions definitions = {
        ARENA_NEW(scratch, uint32_t, function->insts.count), measure_subtrees(function),
        ARENA_NEW(scratch, uint64_t, bitset_words(function->accesses.count))};
    for (verifier.block = 1; verifier.block < function->blocks.count; verifier.block++)
        check_list(&verifier, definitions.positions);
    for (verifier.block = 1; verifier.block < function->blocks.count; verifier.block++)
        check_block(&verifier, &definitions);
    check_exit(&verifier);
}

void ir_verify(const struct ir_module *module, const char *after_pass)
{
    for (uint32_t i = 0; i < module->callees.count; i++)
        check_function(module, module->callees.items[i], i, after_pass);
    check_function(module, module->main, module->callees.count, after_pass);
}
