/* What the files of the builder share.
 *
 * An operation passes through these steps, and the first that gives a value ends the trip: constant
 * folding, rewriting of widths, known bits, algebra, and the search for an equal value. A step
 * that builds other operations sends them on the same trip.
 *
 * A pointer to an instruction stays good for reading its operation and arguments while more are
 * built, because those do not change and an arena keeps the array that was outgrown. */
#ifndef IR_BUILDER_STATE_H
#define IR_BUILDER_STATE_H

#include "ir/builder.h"

/* An open-addressed table whose capacity is a power of two. A value of 0 marks a free slot. */
struct value_slot {
    uint32_t hash;
    ir_value value;
};

struct user_links {
    ir_value first_user, next_user; /* see numbering.h */
};

struct block_state {
    bool open_loop;           /* it is the header of a loop that has not ended */
    uint32_t unfinished_phis; /* of such a header: a list in ir_builder.unfinished_phis */
};

/* A jump or one side of a branch, waiting for its label to be placed. */
struct pending_edge {
    uint32_t block, side, previous;
};

struct label_state {
    uint32_t last_edge, edge_count;
    bool placed;
};

struct ir_builder {
    struct ir_module *module;
    struct ir_function *function;
    struct arena *scratch;
    bool optimize, assumes_finite;
    uint8_t float_flags;
    uint32_t rewrite_depth;

    struct ir_known_bits *known; /* by value, with the capacity of the function's array */
    struct user_links *users;    /* likewise */
    struct value_slot *numbered;
    uint32_t numbered_mask, numbered_room; /* the entries that it may gain before it must grow */

    uint32_t block;             /* 0 while unreachable */
    uint32_t loop;              /* the innermost open header */
    uint32_t unreachable_loops; /* begun and not yet ended while unreachable */
    uint32_t pending_edge_count;
    bool has_false_loops;             /* some header never got its latch */
    struct block_state *block_states; /* with the capacity of the function's blocks */
    VECTOR(struct label_state) labels;
    VECTOR(struct pending_edge) edges; /* from 1 */

    struct ir_variables *variables;
};

/* numbering.c and values.c */
void start_values(struct ir_builder *builder, uint32_t instruction_count);
/* Adds to the function's array, but to no block. */
ir_value new_value(struct ir_builder *builder, const struct ir_inst *inst,
                   struct ir_known_bits known);
/* These pass by all steps but the search for an equal value, or even that. */
ir_value build_as_is(struct ir_builder *builder, const struct ir_inst *inst);
ir_value build_access(struct ir_builder *builder, const struct ir_inst *inst,
                      const struct ir_access *access, bool may_reuse);
void build_root(struct ir_builder *builder, enum ir_op op, ir_value value, uint32_t aux);

/* Whether a load always gives the same. */
static inline bool is_repeatable(const struct ir_access *access)
{
    return (access->flags & (IR_INVARIANT | IR_VOLATILE)) == IR_INVARIANT;
}

/* Block 0, the home of constants, dominates all. */
static inline bool block_dominates(const struct ir_builder *builder, uint32_t dominator,
                                   uint32_t block)
{
    return dominator <= 1 || ir_dominates(builder->function, dominator, block);
}

/* variables.c */
void start_variables(struct ir_builder *builder);
/* Gives the phis of a header that has just been closed their second arguments. */
void finish_loop_phis(struct ir_builder *builder, uint32_t header);
void remove_trivial_phis(struct ir_builder *builder);

/* The steps. Those that return a value return 0 to pass. */
bool fold_integer(const struct ir_builder *builder, const struct ir_inst *inst, uint64_t *result);
bool fold_float(const struct ir_builder *builder, const struct ir_inst *inst, uint64_t *result);
ir_value rewrite_width(struct ir_builder *builder, const struct ir_inst *inst);
struct ir_known_bits compute_known_bits(const struct ir_builder *builder,
                                        const struct ir_inst *inst);
ir_value rewrite_algebra(struct ir_builder *builder, const struct ir_inst *inst);

static inline const struct ir_inst *inst_of(const struct ir_builder *builder, ir_value value)
{
    return ir_inst(builder->function, value);
}

static inline enum ir_type type_of(const struct ir_builder *builder, ir_value value)
{
    return (enum ir_type)inst_of(builder, value)->type;
}

static inline bool is_constant(const struct ir_builder *builder, ir_value value)
{
    return inst_of(builder, value)->op == IR_const;
}

static inline uint64_t constant_of(const struct ir_builder *builder, ir_value value)
{
    return ir_constant(inst_of(builder, value));
}

static inline uint64_t type_mask(enum ir_type type)
{
    static const uint64_t masks[] = {0, 1, UINT8_MAX, UINT16_MAX, UINT32_MAX, UINT64_MAX};
    return masks[type];
}

static inline uint64_t sign_bit(enum ir_type type)
{
    return type_mask(type) ^ type_mask(type) >> 1;
}

static inline uint64_t sign_extend(uint64_t bits, enum ir_type type)
{
    return ((bits & type_mask(type)) ^ sign_bit(type)) - sign_bit(type);
}

static inline struct ir_known_bits unknown_bits(enum ir_type type)
{
    return (struct ir_known_bits){.zeros = ~type_mask(type)};
}

static inline const struct ir_float_mode *float_mode(const struct ir_builder *builder,
                                                     enum ir_type type)
{
    const struct ir_interface *interface = &builder->module->interface;
    return type == IR_B32 ? &interface->float32 : &interface->float16_64;
}

/* op(a, constant), with the constant in a's type. */
static inline ir_value with_constant(struct ir_builder *builder, enum ir_op op, ir_value a,
                                     uint64_t bits)
{
    return ir_binary(builder, op, a, ir_const(builder, type_of(builder, a), bits));
}

static inline ir_value shift_by(struct ir_builder *builder, enum ir_op op, ir_value a,
                                unsigned count)
{
    return ir_binary(builder, op, a, ir_const(builder, IR_B32, count));
}

static inline ir_value low_half(struct ir_builder *builder, ir_value wide)
{
    return ir_build(builder, IR_trunc, IR_B32, wide, 0);
}

static inline ir_value high_half(struct ir_builder *builder, ir_value wide)
{
    return ir_unary(builder, IR_high32, wide);
}

/* tables.c. Returns 0 unless the load's value is known. */
ir_value fold_table_load(struct ir_builder *builder, const struct ir_inst *load,
                         const struct ir_access *access);

#endif
