/* The SSA IR: scalar values in flat arrays, and blocks in structured order.
 *
 * Control flow is a graph whose order carries the structure. Every edge goes forward, except that
 * the last block of a loop, its latch, goes back to the first, its header; a loop is entered only
 * at its header. A wave always runs the earliest block at which any of its lanes wait, so lanes
 * meet again at the first block they share, and a block that leaves a loop belongs to its iteration
 * if it stands before the latch. That is SPIR-V's maximal reconvergence, with no merge markers.
 * The first block is the entry; the last is the only one without a successor. */
#ifndef IR_IR_H
#define IR_IR_H

#include "ir/abilities.h"
#include "ir/access.h"
#include "ir/effects.h"
#include "ir/interface.h"
#include "ir/positions.h"
#include "support/bits.h"
#include "support/context.h"
#include "support/tree.h"

typedef uint32_t ir_value; /* indexes ir_function.insts; 0 is none */

enum ir_type { IR_VOID, IR_BOOL, IR_B8, IR_B16, IR_B32, IR_B64 };

enum ir_op {
    IR_none,
#define OP(name, arguments, properties) IR_##name,
#include "ir/ops.def"
#undef OP
    IR_OP_COUNT
};

enum ir_op_property {
    IR_PURE = 1 << 0,       /* a function of its arguments and the lane alone */
    IR_COMMUTES = 1 << 1,   /* in its first two arguments */
    IR_COMPARES = 1 << 2,   /* gives a bool */
    IR_FLOAT = 1 << 3,      /* reads its first argument as a float */
    IR_LOWERED = 1 << 4,    /* expanded by the middle end; the back end never sees it */
    IR_CONVERGENT = 1 << 5, /* depends on which lanes are active, so it stays in its block */
    IR_UNIFORM = 1 << 6,    /* the same in all active lanes, whatever its arguments */
    IR_PER_LANE = 1 << 7,   /* differs by lane, whatever its arguments */
    IR_READS = 1 << 8,
    IR_WRITES = 1 << 9,
    IR_ROOT = 1 << 10, /* hands a value out of the function: it has no access, and always stays */
    IR_TAKES_LISTS = 1 << 11, /* from argument 2 on for an image instruction, else from 0 */
    IR_PACKED = 1 << 12,      /* works on two b16 halves at once */
};

struct ir_op_info {
    const char *name;
    uint8_t argument_count;
    uint16_t properties;
};

extern const struct ir_op_info ir_ops[IR_OP_COUNT];

enum ir_inst_flag {
    IR_EXACT = 1 << 0,         /* NoContraction: neither fused nor reassociated */
    IR_KEEP_SPECIALS = 1 << 1, /* signed zeros, infinities and NaNs must come out right */
    IR_DIVERGENT = 1 << 2,     /* set by divergence analysis: may differ between active lanes */
};

struct ir_inst {
    uint8_t op, type, flags;
    uint8_t components; /* 1, except for a list and what is read through extract */
    uint32_t block;     /* 0 for constants and undef */
    ir_value next;      /* in its block; phis come first */
    uint32_t aux;
    ir_value args[4];
};

_Static_assert(sizeof(struct ir_inst) == 32, "two instructions share a cache line");

enum ir_loop_hint { IR_LOOP_DEFAULT, IR_LOOP_UNROLL, IR_LOOP_DONT_UNROLL };

struct ir_block {
    ir_value first, last;
    ir_value condition;     /* 0 for a plain jump to successors[0] */
    uint32_t successors[2]; /* if true, if false */
    /* In ascending order. */
    VECTOR(uint32_t) predecessors;
    uint32_t dominator;  /* the immediate one */
    uint32_t loop;       /* header of the innermost loop around it, itself included; 0 if none */
    uint32_t latch;      /* of a header; else 0 */
    uint32_t outer_loop; /* of a header: the next header outward */
    uint8_t loop_hint;   /* of a header */

    /* Set by divergence analysis. Lanes are parked at a block when they must wait there while the
     * wave runs earlier blocks for other lanes. */
    bool gathers;        /* lanes may be parked here */
    bool divergent_exit; /* of a header: lanes may leave the loop in different iterations */
    bool divergent_branch;
    uint32_t next_gather; /* the earliest block where lanes may be parked as this one ends */
};

struct ir_function {
    struct context *context;
    VECTOR(struct ir_inst) insts;   /* in no particular order, and not all are in a block */
    VECTOR(struct ir_block) blocks; /* in order, from 1 */
    struct tree_node *dominators;   /* by block: the tree that their `dominator` fields make */
    VECTOR(ir_value) phi_args;
    VECTOR(struct ir_access) accesses;
    VECTOR(struct ir_position_mark) position_marks;

    const char *name; /* of a callee; NULL for the entry point */
    uint32_t frame;   /* a number that no other function has; 0 for the entry point */
    uint8_t parameter_count, result_count; /* of a callee */
    uint8_t max_memory_clause;             /* 0 for the default */
    struct ir_effects effects;             /* of a callee */

    /* What lets a pass do nothing. False is always safe. */
    bool is_swept;  /* it has no dead code; whoever leaves some clears this */
    bool is_folded; /* a builder made it, and no rule waits for ir_assume_finite() */
    const struct ir_survey *survey; /* see ir_survey(); NULL is always safe */
};

/* An exclusive or with this negates two packed floats. */
#define IR_SIGNS_OF_HALVES 0x80008000U

enum { IR_MAX_PARAMETERS = 32, IR_MAX_RESULTS = 32, IR_MAX_LIST = 64 };

struct ir_module {
    struct context *context;
    struct ir_interface interface;
    VECTOR(struct ir_object) objects;     /* from 1 */
    struct ir_function *main;             /* the entry point; for a pass, the function at hand */
    VECTOR(struct ir_function *) callees; /* from 0; each stands before its callers */
    uint32_t frame_count;
    uint32_t wave_size;
    uint32_t shuffle_reach; /* a shuffle finds its lane within aligned groups of this many */
    bool optimize;
    bool robust; /* accesses beyond a buffer or an image have a defined effect */
    bool has_packed_math, has_realtime_clock; /* see ir_abilities */
    struct ir_float_atomics float_atomics;

    /* Both are empty unless source lines were asked for. */
    VECTOR(struct ir_source_file) files;         /* from 0 */
    VECTOR(struct ir_source_position) positions; /* from 1 */
};

/* Runs a pass on every callee and then on the entry point, each as module->main in its turn. */
void ir_run_on_functions(struct ir_module *module, void (*pass)(struct ir_module *));

/* Sets the effects of a callee from its instructions. */
void ir_derive_effects(const struct ir_module *module, struct ir_function *function);

/* Stores the scalars of a list, which may be one scalar or 0 for none, and returns their number. */
unsigned ir_list_values(const struct ir_function *function, ir_value list, ir_value *values);

/* The `aux` of a reduction or scan: the operation that combines, and lanes in a cluster. */
static inline uint32_t ir_reduction(enum ir_op op, uint32_t cluster_size)
{
    return (uint32_t)op | cluster_size << 8;
}

static inline enum ir_op ir_reduction_op(const struct ir_inst *inst)
{
    return (enum ir_op)(inst->aux & 0xff);
}

static inline uint32_t ir_cluster_size(const struct ir_inst *inst)
{
    return inst->aux >> 8;
}

static inline struct ir_inst *ir_inst(const struct ir_function *function, ir_value value)
{
    return &function->insts.items[value];
}

static inline struct ir_block *ir_block(const struct ir_function *function, uint32_t block)
{
    return &function->blocks.items[block];
}

static inline bool ir_has(const struct ir_inst *inst, unsigned properties)
{
    return ir_ops[inst->op].properties & properties;
}

static inline unsigned ir_type_bits(enum ir_type type)
{
    return type <= IR_BOOL ? type : 2U << type;
}

/* The bits of a constant, zero-extended. */
static inline uint64_t ir_constant(const struct ir_inst *inst)
{
    return inst->args[0] | (uint64_t)inst->args[1] << 32;
}

/* A value for each predecessor of the phi's block, in their order. */
static inline ir_value *ir_phi_args(const struct ir_function *function, const struct ir_inst *phi)
{
    return &function->phi_args.items[phi->aux];
}

static inline struct ir_access *ir_access(const struct ir_function *function,
                                          const struct ir_inst *inst)
{
    return &function->accesses.items[inst->aux];
}

/* The index in module->callees of the function that a call runs. */
static inline uint32_t ir_callee(const struct ir_function *function, const struct ir_inst *call)
{
    return ir_access(function, call)->callee;
}

static inline const struct ir_effects *ir_call_effects(const struct ir_module *module,
                                                       const struct ir_function *function,
                                                       const struct ir_inst *call)
{
    return &module->callees.items[ir_callee(function, call)]->effects;
}

/* Whether an instruction depends on which lanes are active. */
static inline bool ir_is_convergent(const struct ir_module *module,
                                    const struct ir_function *function, const struct ir_inst *inst)
{
    if (inst->op == IR_image_load)
        return ir_image_needs_quad(&ir_access(function, inst)->image);
    if (inst->op == IR_call)
        return ir_call_effects(module, function, inst)->convergent;
    return ir_has(inst, IR_CONVERGENT);
}

/* Whether the target has the b32 float atomic that an access describes. */
static inline bool ir_has_float_atomic(const struct ir_module *module,
                                       const struct ir_access *access)
{
    struct ir_float_atomics spaces = module->float_atomics;
    return (access->atomic_op == IR_ATOMIC_FADD ? spaces.add : spaces.min_max) >> access->space & 1;
}

/* The integer comparison that gives the opposite once its arguments are exchanged, or IR_none. */
static inline enum ir_op ir_opposite(enum ir_op op)
{
    static const uint8_t opposites[IR_OP_COUNT] = {
        [IR_ieq] = IR_ine, [IR_ine] = IR_ieq, [IR_ult] = IR_ule,
        [IR_ule] = IR_ult, [IR_slt] = IR_sle, [IR_sle] = IR_slt,
    };
    return (enum ir_op)opposites[op];
}

static inline bool ir_are_opposite(const struct ir_inst *a, const struct ir_inst *b)
{
    bool is_exchanged = !ir_has(a, IR_COMMUTES);
    return ir_opposite(a->op) == b->op && a->args[0] == b->args[is_exchanged] &&
           a->args[1] == b->args[!is_exchanged];
}

static inline bool ir_is_image_op(const struct ir_inst *inst)
{
    return inst->op == IR_image_load || inst->op == IR_image_store || inst->op == IR_image_atomic;
}

static inline bool ir_is_list_operand(const struct ir_inst *inst, unsigned index)
{
    return ir_has(inst, IR_TAKES_LISTS) && (index >= 2 || !ir_is_image_op(inst));
}

static inline bool ir_loop_contains(const struct ir_function *function, uint32_t header,
                                    uint32_t block)
{
    return header <= block && block <= ir_block(function, header)->latch;
}

static inline bool ir_dominates(const struct ir_function *function, uint32_t dominator,
                                uint32_t block)
{
    return tree_is_ancestor(function->dominators, dominator, block);
}

/* The nearest block that dominates both. */
static inline uint32_t ir_shared_dominator(const struct ir_function *function, uint32_t a,
                                           uint32_t b)
{
    return tree_common_ancestor(function->dominators, a, b);
}

/* Works out a block's immediate dominator from those of the blocks before it. An exit that nothing
 * reaches counts as dominated by the entry. */
uint32_t ir_find_dominator(const struct ir_function *function, uint32_t index);
/* Sets the dominators of all blocks. */
void ir_find_dominators(struct ir_function *function);

#define ir_for_each_block(function, block) \
    for (uint32_t block = 1; (block) < (function)->blocks.count; (block)++)
#define ir_for_each_inst(function, block, value)                   \
    for (ir_value value = ir_block(function, block)->first; value; \
         (value) = ir_inst(function, value)->next)

#endif
