/* What the parts of ir-tool share. A check that does not hold ends in fail(). */
#ifndef TESTS_IR_TOOL_H
#define TESTS_IR_TOOL_H

#include "ir/builder.h"

/* An operation on plain numbers. `source` is the type of its first argument. */
struct calculation {
    enum ir_op op;
    enum ir_type type, source;
    uint64_t args[3];
    bool flushes_denormals;
};

/* What ir/ops.def says that it gives, written apart from the builder's folding. Floats are b32,
 * rounded to nearest. */
uint64_t calculate(const struct calculation *calculation);
bool is_nan32(uint64_t bits);

/* Each builds one random function from the seed and compares it with plain evaluation. */
void check_expressions(struct context *context, uint64_t seed);
void check_control_flow(struct context *context, uint64_t seed);

/* Builds a function of about `size` blocks and returns it, verified. */
struct ir_module *build_shape(struct context *context, const char *name, uint32_t size);
/* Whether the builder behaves as the scene of this name expects. */
bool play_scene(struct context *context, const char *name);

struct ir_module *new_module(struct context *context, bool optimize);
/* Values go in and out through a global address that is the index. */
ir_value read_input(struct ir_builder *builder, enum ir_type type, uint32_t index);
void write_output(struct ir_builder *builder, ir_value value);
/* Finishes the function, verifies it and checks that its text parses to the same text. */
void finish_module(struct ir_module *module, struct ir_builder *builder);

/* SplitMix64. */
static inline uint64_t random_bits(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline uint32_t random_below(uint64_t *state, size_t limit)
{
    return (uint32_t)(random_bits(state) % limit);
}

#endif
