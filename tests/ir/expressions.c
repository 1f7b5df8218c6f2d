/* Sends random expressions through the builder. Each is evaluated on several samples both as it
 * was asked for and as it was built, and every instruction is held to its known bits.
 *
 * A seed draws a few operations and constants and uses only those, and arguments are mostly recent
 * results, so that the patterns of the rules come up often. Floats are a kind of their own that
 * never reaches an integer operation, because a NaN's bits are not defined. */
#include <inttypes.h>

#include "tests/ir/tool.h"

enum { SAMPLES = 12, STEPS = 40, MOST_NODES = 1024, MOST_VALUES = 8192, FAVOURITES = 5 };

/* A kind is a type, or one of these. */
enum { REAL = IR_B64 + 1, CHOSEN, OTHER };

struct form {
    uint8_t op, result, args[3];
};

#define UNARY(op, kind) \
    {                   \
        IR_##op, kind,  \
        {               \
            kind        \
        }               \
    }
#define BINARY(op, kind) \
    {                    \
        IR_##op, kind,   \
        {                \
            kind, kind   \
        }                \
    }
#define TERNARY(op, kind)    \
    {                        \
        IR_##op, kind,       \
        {                    \
            kind, kind, kind \
        }                    \
    }
#define SHIFT(op)          \
    {                      \
        IR_##op, CHOSEN,   \
        {                  \
            CHOSEN, IR_B32 \
        }                  \
    }
#define COMPARE(op, kind) \
    {                     \
        IR_##op, IR_BOOL, \
        {                 \
            kind, kind    \
        }                 \
    }

/* clang-format off */
static const struct form integer_forms[] = {
    BINARY(iadd, CHOSEN), BINARY(iadd, CHOSEN), BINARY(isub, CHOSEN), BINARY(imul, CHOSEN),
    BINARY(umul24, CHOSEN), BINARY(umul_high, CHOSEN), BINARY(smul_high, CHOSEN),
    BINARY(udot4, IR_B32), BINARY(sdot4, IR_B32),
    BINARY(udiv, CHOSEN), BINARY(umod, CHOSEN), BINARY(sdiv, CHOSEN), BINARY(srem, CHOSEN),
    BINARY(and, CHOSEN), BINARY(and, CHOSEN), BINARY(or, CHOSEN), BINARY(xor, CHOSEN),
    UNARY(not, CHOSEN), SHIFT(shl), SHIFT(shl), SHIFT(lshr), SHIFT(ashr),
    BINARY(umin, CHOSEN), BINARY(umax, CHOSEN), BINARY(smin, CHOSEN), BINARY(smax, CHOSEN),
    TERNARY(ubfe, IR_B32), TERNARY(sbfe, IR_B32), UNARY(bit_reverse, IR_B32),
    UNARY(leading_zeros, IR_B32), {IR_bit_count, IR_B32, {CHOSEN}},
    {IR_lowest_bit, IR_B32, {CHOSEN}}, COMPARE(ieq, CHOSEN), COMPARE(ine, CHOSEN),
    COMPARE(ult, CHOSEN), COMPARE(ule, CHOSEN), COMPARE(slt, CHOSEN), COMPARE(sle, CHOSEN),
    {IR_zext, CHOSEN, {OTHER}}, {IR_sext, CHOSEN, {OTHER}}, {IR_zext, OTHER, {CHOSEN}},
    {IR_sext, OTHER, {CHOSEN}}, {IR_pack64, IR_B64, {IR_B32, IR_B32}},
    {IR_high32, IR_B32, {IR_B64}}, {IR_select, CHOSEN, {IR_BOOL, CHOSEN, CHOSEN}},
    {IR_select, CHOSEN, {IR_BOOL, CHOSEN, CHOSEN}}, TERNARY(select, IR_BOOL),
    BINARY(and, IR_BOOL), BINARY(or, IR_BOOL), BINARY(xor, IR_BOOL), UNARY(not, IR_BOOL),
    BINARY(ieq, IR_BOOL), BINARY(ine, IR_BOOL),
};

static const struct form float_forms[] = {
    BINARY(fadd, REAL), BINARY(fmul, REAL), TERNARY(ffma, REAL), UNARY(fneg, REAL),
    UNARY(fabs, REAL), BINARY(fmin, REAL), BINARY(fmax, REAL), UNARY(fsaturate, REAL),
    UNARY(ffloor, REAL), UNARY(fceil, REAL), UNARY(ftrunc, REAL), UNARY(fround_even, REAL),
    COMPARE(feq, REAL), COMPARE(fne, REAL), COMPARE(flt, REAL), COMPARE(fle, REAL),
    COMPARE(fordered, REAL), {IR_select, REAL, {IR_BOOL, REAL, REAL}},
    {IR_sint_to_float, REAL, {IR_B32}}, {IR_uint_to_float, REAL, {IR_B32}},
};

static const struct form extensions[] = {{IR_zext, IR_B64, {IR_B32}}, {IR_sext, IR_B64, {IR_B32}}};

static const uint32_t float_edges[] = {
    0, 0, 0x3f800000, 0x3f800000, 0x3f000000, 0x40200000, 1, 0x007fffff, 0x00800000, 0x7f7fffff,
    0x7f800000, 0x7fc00000, 0x4b000001,
};
/* clang-format on */

/* A division by zero leaves a sample undefined. */
struct node {
    ir_value value;
    uint8_t kind;
    bool undefined[SAMPLES];
    uint64_t samples[SAMPLES];
};

struct trial {
    struct ir_module *module;
    struct ir_builder *builder;
    uint64_t random;
    uint8_t chosen, other;
    uint64_t constants[FAVOURITES];
    struct node *nodes;
    uint32_t node_count;
    uint64_t (*memory)[SAMPLES]; /* by the index of the input */
    uint64_t (*built)[SAMPLES];  /* by value */
    uint32_t built_count;
};

static enum ir_type type_of_kind(unsigned kind)
{
    return kind == REAL ? IR_B32 : (enum ir_type)kind;
}

static uint64_t edge_value(struct trial *trial, unsigned kind)
{
    uint64_t *random = &trial->random, bits = random_bits(random);
    if (kind == REAL && random_below(random, 4))
        return float_edges[bits % ARRAY_LENGTH(float_edges)] | (bits & 0x80000000);
    unsigned width = ir_type_bits(type_of_kind(kind));
    unsigned count = random_below(random, width + 1), shift = random_below(random, width);
    const uint64_t choices[] = {
        bits,
        bits & low_bits(count),
        bits << shift,
        bits % 3,
        bits % 34,
        bits % 9 * 8,
        -(bits % 4),
        low_bits(count),
        low_bits(count) << shift,
        (uint64_t)1 << shift,
        ((uint64_t)1 << (width - 1)) - bits % 2,
        ((uint64_t)1 << (31 + bits % 2)) - bits / 2 % 2,
    };
    return choices[random_below(random, ARRAY_LENGTH(choices))] & low_bits(width);
}

static uint64_t sample_of(const struct trial *trial, const struct ir_inst *inst, unsigned sample)
{
    const struct ir_function *function = ir_builder_function(trial->builder);
    const struct ir_inst *source = ir_inst(function, inst->op == IR_const ? 0 : inst->args[0]);
    switch (inst->op) {
    case IR_const: return ir_constant(inst);
    case IR_local_id: return (47 - 4 * sample) % trial->module->interface.workgroup_size[inst->aux];
    case IR_load: return trial->memory[ir_constant(source)][sample] & low_bits(32);
    case IR_extract:
        return (uint32_t)(trial->memory[ir_constant(ir_inst(function, source->args[0]))][sample] >>
                          32 * inst->aux);
    default: break;
    }
    struct calculation calculation = {
        inst->op, inst->type, source->type, {0}, !trial->module->interface.float32.keep_denormals};
    for (unsigned i = 0; i < ir_ops[inst->op].argument_count; i++)
        calculation.args[i] = trial->built[inst->args[i]][sample];
    return calculate(&calculation);
}

static void evaluate_new_values(struct trial *trial)
{
    const struct ir_function *function = ir_builder_function(trial->builder);
    if (function->insts.count > MOST_VALUES)
        fail(function->context, FAILURE_INTERNAL, "the rules made too many values");
    for (ir_value value = trial->built_count; value < function->insts.count; value++) {
        const struct ir_inst *inst = ir_inst(function, value);
        struct ir_known_bits known = ir_known_bits(trial->builder, value);
        for (unsigned sample = 0; sample < SAMPLES; sample++) {
            uint64_t bits = trial->built[value][sample] = sample_of(trial, inst, sample);
            if (bits & known.zeros || ~bits & known.ones)
                fail(function->context, FAILURE_INTERNAL,
                     "%s gives %" PRIx64 ", against its known bits", ir_ops[inst->op].name, bits);
        }
    }
    trial->built_count = function->insts.count;
}

static struct node *new_node(struct trial *trial, unsigned kind)
{
    if (trial->node_count == MOST_NODES)
        fail(trial->module->context, FAILURE_INTERNAL, "too many nodes");
    trial->nodes[trial->node_count] = (struct node){.kind = (uint8_t)kind};
    return &trial->nodes[trial->node_count++];
}

static struct node *new_constant(struct trial *trial, unsigned kind)
{
    uint64_t bits = edge_value(trial, kind);
    if (kind == trial->chosen && random_below(&trial->random, 2))
        bits = trial->constants[random_below(&trial->random, FAVOURITES)];
    struct node *node = new_node(trial, kind);
    node->value = ir_const(trial->builder, type_of_kind(kind), bits);
    for (unsigned sample = 0; sample < SAMPLES; sample++)
        node->samples[sample] = bits;
    return node;
}

static struct node *new_input(struct trial *trial, unsigned kind)
{
    uint32_t index = trial->node_count;
    struct node *node = new_node(trial, kind);
    for (unsigned sample = 0; sample < SAMPLES; sample++) {
        uint64_t bits = edge_value(trial, kind);
        if (kind == trial->chosen && sample % 3 == 0)
            bits = trial->constants[random_below(&trial->random, FAVOURITES)];
        node->samples[sample] = trial->memory[index][sample] = bits;
    }
    struct ir_builder *builder = trial->builder;
    node->value = read_input(builder, kind == IR_BOOL ? IR_B32 : type_of_kind(kind), index);
    if (kind == IR_BOOL)
        node->value = ir_binary(builder, IR_ine, node->value, ir_const(builder, IR_B32, 0));
    return node;
}

static void add_local_id(struct trial *trial)
{
    const struct ir_inst inst = {.op = IR_local_id, .aux = random_below(&trial->random, 3)};
    struct node *node = new_node(trial, IR_B32);
    node->value = ir_build(trial->builder, IR_local_id, IR_B32, 0, inst.aux);
    for (unsigned sample = 0; sample < SAMPLES; sample++)
        node->samples[sample] = sample_of(trial, &inst, sample);
}

static struct node *pick(struct trial *trial, unsigned kind, bool likes_constants)
{
    if (random_below(&trial->random, 10) < (likes_constants ? 5 : 1))
        return new_constant(trial, kind);
    const struct ir_function *function = ir_builder_function(trial->builder);
    for (uint32_t i = trial->node_count; i-- > 0;) {
        struct node *node = &trial->nodes[i];
        if (node->kind == kind && ir_inst(function, node->value)->op != IR_const &&
            random_below(&trial->random, 5) < 2)
            return node;
    }
    return new_input(trial, kind);
}

static unsigned resolve_kind(const struct trial *trial, unsigned kind)
{
    if (kind == CHOSEN)
        return trial->chosen;
    return kind == OTHER ? trial->other : kind;
}

static void compare(const struct trial *trial, const struct node *node, enum ir_op op)
{
    const struct ir_function *function = ir_builder_function(trial->builder);
    if (ir_inst(function, node->value)->type != type_of_kind(node->kind))
        fail(function->context, FAILURE_INTERNAL, "%s gives the wrong type", ir_ops[op].name);
    for (unsigned sample = 0; sample < SAMPLES; sample++) {
        uint64_t expected = node->samples[sample], built = trial->built[node->value][sample];
        bool both_nan = node->kind == REAL && is_nan32(expected) && is_nan32(built);
        if (expected != built && !both_nan && !node->undefined[sample])
            fail(function->context, FAILURE_INTERNAL,
                 "%s, built as %s, gives %" PRIx64 " for %" PRIx64, ir_ops[op].name,
                 ir_ops[ir_inst(function, node->value)->op].name, built, expected);
    }
}

static ir_value build(struct ir_builder *builder, enum ir_op op, enum ir_type type,
                      struct node *const *args)
{
    switch (ir_ops[op].argument_count) {
    case 1: return ir_build(builder, op, type, args[0]->value, 0);
    case 2: return ir_binary(builder, op, args[0]->value, args[1]->value);
    default: return ir_ternary(builder, op, args[0]->value, args[1]->value, args[2]->value);
    }
}

static void apply(struct trial *trial, const struct form *form)
{
    enum ir_op op = form->op;
    unsigned count = ir_ops[op].argument_count;
    struct node *args[3] = {pick(trial, resolve_kind(trial, form->args[0]), false)};
    for (unsigned i = 1; i < count; i++)
        args[i] = pick(trial, resolve_kind(trial, form->args[i]), true);
    struct node *node = new_node(trial, resolve_kind(trial, form->result));
    enum ir_type type = type_of_kind(node->kind), source = type_of_kind(args[0]->kind);
    if ((op == IR_zext || op == IR_sext) && type < source)
        op = IR_trunc;
    for (unsigned sample = 0; sample < SAMPLES; sample++) {
        struct calculation calculation = {
            op, type, source, {0}, !trial->module->interface.float32.keep_denormals};
        for (unsigned i = 0; i < count; i++) {
            calculation.args[i] = args[i]->samples[sample];
            node->undefined[sample] |= args[i]->undefined[sample];
        }
        node->undefined[sample] |= ir_ops[op].properties & IR_LOWERED && !calculation.args[1];
        node->samples[sample] = calculate(&calculation);
    }
    node->value = build(trial->builder, op, type, args);
    evaluate_new_values(trial);
    compare(trial, node, op);
}

static void start_trial(struct trial *trial, struct context *context, uint64_t seed)
{
    static const uint8_t widths[] = {IR_B8, IR_B16, IR_B32, IR_B32, IR_B32, IR_B64, IR_B64};
    *trial = (struct trial){.module = new_module(context, seed % 16 != 0), .random = seed};
    trial->module->interface.float32.keep_denormals = random_below(&trial->random, 2);
    trial->builder = ir_builder_start(trial->module);
    trial->chosen = widths[random_below(&trial->random, ARRAY_LENGTH(widths))];
    trial->other = widths[random_below(&trial->random, ARRAY_LENGTH(widths))];
    for (unsigned i = 0; i < FAVOURITES; i++)
        trial->constants[i] = edge_value(trial, trial->chosen);
    trial->nodes = ARENA_RAW(&context->scratch, struct node, MOST_NODES);
    trial->memory = arena_take(&context->scratch, sizeof *trial->memory * MOST_NODES);
    trial->built = arena_take(&context->scratch, sizeof *trial->built * MOST_VALUES);
    trial->built_count = 1;
    /* The rules that may change a result are tested by their shapes instead. */
    ir_set_float_flags(trial->builder,
                       random_below(&trial->random, 2) ? IR_EXACT : IR_KEEP_SPECIALS);
}

void check_expressions(struct context *context, uint64_t seed)
{
    struct trial trial;
    start_trial(&trial, context, seed);
    const struct form *favourites[FAVOURITES];
    for (unsigned i = 0; i < FAVOURITES; i++)
        favourites[i] =
            seed % 7 ? &integer_forms[random_below(&trial.random, ARRAY_LENGTH(integer_forms))]
                     : &float_forms[random_below(&trial.random, ARRAY_LENGTH(float_forms))];
    /* Most 64-bit rules need an extended value to start from. */
    if (trial.chosen == IR_B64 && seed % 7 && seed % 2)
        favourites[0] = &extensions[seed / 2 % 2];
    add_local_id(&trial);
    for (unsigned step = 0; step < STEPS; step++)
        apply(&trial, favourites[random_below(&trial.random, FAVOURITES)]);
    /* Printing is slow, and a share of the seeds shows every form. */
    if (seed % 5 == 0)
        finish_module(trial.module, trial.builder);
}
