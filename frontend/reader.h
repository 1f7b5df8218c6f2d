/* The state that the front end's files share. All of it lives in the scratch arena.
 *
 * Reading has three steps: the module's declarations (reader.c), a survey of each function that the
 * entry point reaches (survey.c), and one walk that builds IR and follows calls (control.c). */
#ifndef FRONTEND_READER_H
#define FRONTEND_READER_H

#include "frontend/frontend.h"
#include "frontend/limits.h"
#include "frontend/opcodes.h"
#include "frontend/spirv.h"
#include "frontend/types.h"
#include "ir/builder.h"

enum id_kind {
    ID_UNDEFINED,
    ID_OTHER,    /* nothing that the compiler uses */
    ID_GLSL_SET, /* extended instruction sets */
    ID_AMD_BALLOT_SET,
    ID_AMD_TRINARY_SET,
    ID_IGNORED_SET,
    ID_ZERO, /* which is no id, and is refused as being of no other kind */
    ID_TYPE,
    ID_CONSTANT,
    ID_GLOBAL, /* a module's variable that is not yet given a place; then it is a pointer */
    ID_FUNCTION,
    ID_LABEL,
    ID_SURVEYED, /* a result within a function that is not yet built */
    ID_VALUE,
    ID_PRODUCT, /* a matrix that is not yet multiplied out; see products.c */
    ID_POINTER,
};

/* What the survey finds is done through a variable or a pointer parameter. */
enum id_use {
    USE_READ = 1 << 0,
    USE_WRITTEN = 1 << 1,
    USE_ADDRESSED = 1 << 2, /* by a dynamic index or across a call, which registers cannot be */
    USE_FILLED = 1 << 3,    /* written, but only whole and with one constant; see tables.h */
    USE_STEPPED = 1 << 4,   /* by OpPtrAccessChain */
};

/* What the survey finds in a function and all that it calls. */
enum trait {
    TRAIT_SUBGROUP = 1 << 0,
    TRAIT_NEEDS_QUAD = 1 << 1,
    TRAIT_WAITS = 1 << 2, /* at a control barrier */
    TRAIT_ORDERS_MEMORY = 1 << 3,
    TRAIT_TERMINATES = 1 << 4,
    TRAIT_HELPER_STATE = 1 << 5,
    TRAIT_INTERPOLATES_OFF_CENTER = 1 << 6,
    TRAIT_READS_ATTACHMENT = 1 << 7,
    TRAIT_FOLLOWS_ADDRESSES = 1 << 8, /* pointers to buffers that no descriptor bounds */
    TRAIT_WRITES_SHARED = 1 << 9,     /* buffers or images */
    TRAIT_LOOPS = 1 << 10,
    TRAIT_ATOMICS = 1 << 11,
    TRAIT_CALLS = 1 << 12, /* really, not by inlining */
};

struct id {
    uint8_t kind, uses;
    uint16_t decorated;      /* enum decorated */
    uint32_t decorations;    /* the head of a list in reader.decorations */
    uint32_t block;          /* that defines it; 0 outside functions */
    uint32_t root;           /* of a pointer: the variable or parameter it comes from, if known */
    const struct type *type; /* of a type: itself */
    union {
        const ir_value *values; /* the scalars of a composite, depth first */
        const struct product *product;
        const struct pointer *pointer;
        struct constant *constant;
        struct global *global;
        struct function *function;
        const uint32_t *name; /* its OpName, until it is defined */
    };
};

struct constant {
    const uint64_t *bits;           /* of each scalar; NULL if all are zero */
    const ir_value *values;         /* built at the first use in each function of the IR */
    const struct ir_function *home; /* the latest of those */
    uint32_t table;                 /* the object that holds it, once a variable needs one */
    bool undefined, specializable;
};

/* The latest value of something that never changes and is asked for often. The builder would find
 * it again too, but only by hashing. */
struct memo {
    const struct ir_function *home;
    uint32_t block;
    ir_value value;
};

#define NO_MEMBER UINT32_MAX

struct decoration {
    uint32_t next, target, member, operand, position;
    uint16_t kind, bit; /* the latter of enum decorated */
    uint8_t targets;    /* that it may have */
};

/* The capabilities that change how a module is compiled. */
enum feature {
    FEATURE_VARIABLE_POINTERS = 1 << 0,
    FEATURE_NON_UNIFORM = 1 << 1,
    FEATURE_LONG_VECTORS = 1 << 2,
};

/* How a compute shader's invocations form quads for derivatives. */
enum derivative_group { DERIVATIVES_NONE, DERIVATIVES_LINEAR, DERIVATIVES_QUADS };

struct reader {
    struct context *context;
    struct arena *arena;
    const struct frontend_options *options;
    const struct ir_pipeline *pipeline;
    struct ir_module *module;
    struct ir_builder *builder;
    struct ir_function *output;

    const uint32_t *words;
    uint32_t word_count;
    struct id *ids;
    uint32_t id_bound;
    uint32_t budget;           /* scalars that may yet be made; see spv_spend() */
    uint32_t operation_budget; /* the most instructions that `output` may have */

    const struct lines **lines; /* see lines.c */
    const uint32_t *positions;  /* by word, if the options ask for lines */

    /* The current instruction. Its operands are what follows its type and result. */
    uint32_t position;
    const struct opcode *row;
    uint32_t opcode;
    const uint32_t *operands;
    uint32_t operand_count;
    struct id *result, *defined; /* the latter once the result has its scalars */
    const struct type *result_type;
    uint32_t next_position;

    /* Declarations. */
    unsigned features;
    bool has_memory_model, vulkan_memory_model, warned_of_tags;
    uint32_t entry_id, entry_position;
    VECTOR(uint32_t) entry_points, execution_modes, names; /* positions; of each run of names */
    const struct id *workgroup_size;
    enum derivative_group derivative_group;
    unsigned default_float_flags, float_flags;
    uint16_t all_decorated; /* every bit that anything has */
    VECTOR(struct decoration) decorations;
    VECTOR(struct global *) globals;
    bool has_workgroup_blocks, has_16_bit_types, has_strings;
    bool *specialization_used;
    struct function *last_function;

    /* The survey. */
    uint32_t function_count, label_count, block_count, dominance_clock;
    struct block *blocks;                /* of all functions, from 1 */
    VECTOR(struct function *) functions; /* callees first */
    unsigned traits;                     /* the entry point's */
    struct tables *tables;               /* see tables.c */
    bool writes_buffers, writes_images, has_private_variable_pointers;
    bool has_unreached_functions; /* whose ids stay undefined */

    /* The walk. */
    struct function *function;
    uint32_t block, first_block, loop_depth; /* the second of that function */
    struct landing *pending_jump;            /* see spv_jump() */
    uint32_t workgroup_pool, private_pool;   /* the objects that variables share, or 0 */
    ir_value subgroup_id;
    struct memo *descriptors; /* by binding */
    struct routine *routine;  /* that is being built; NULL for the entry point */
    uint64_t routine_words;
    struct stage *stage; /* NULL in a compute shader */
    ir_variable live;    /* see fragment.c */
    bool has_helpers, discards;
};

/* operands.c. The messages name the current instruction. */
_Noreturn void spv_invalid(const struct reader *r, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void spv_unsupported(const struct reader *r, const char *format, ...) PRINTF_LIKE(2, 3);

/* Copies the string that starts at an operand, or that ends a checked instruction. */
const char *spv_string(const struct reader *r, struct arena *arena, uint32_t operand);
const char *spv_copy_string(struct arena *arena, const uint32_t *first, const uint32_t *last);
/* Bounds the work that a short module can ask for through large types. */
void spv_spend(struct reader *r, uint32_t scalars);
/* The rest of what operands.h does. */
struct id *spv_make_usable(struct reader *r, uint32_t number);
const ir_value *spv_make_scalars(struct reader *r, struct id *id);
const ir_value *spv_make_value(struct reader *r, uint32_t number, const struct type *type,
                               bool of_any_sign);

/* products.c */
const ir_value *spv_multiply_out(struct reader *r, const struct product *product);

/* opcodes.c. Says what is wrong with the opcode or the length at `r->position`, or `otherwise`. */
_Noreturn void spv_refuse_instruction(const struct reader *r, const char *otherwise);

/* debug.c. Names are checked after the survey, which defines the ids within functions. */
void spv_check_names(struct reader *r);
bool spv_is_debug(const struct reader *r, uint32_t position);

/* constants.c */
const struct id *spv_constant(const struct reader *r, uint32_t id);
/* The value of an integer constant, which must fit. */
uint32_t spv_constant_u32(const struct reader *r, uint32_t number);
uint64_t *spv_define_constant(struct reader *r);
void spv_check_specializations(const struct reader *r);
uint64_t spv_float_to_bits(double value, enum ir_type type);
double spv_bits_to_float(uint64_t bits, enum ir_type type);

/* decorations.c */
bool spv_find_decoration(const struct reader *r, const struct id *id, SpvDecoration kind,
                         uint32_t *operand);
/* After the survey, which defines the ids within functions. */
void spv_check_decorations(struct reader *r);

/* entry.c */
void spv_choose_entry_point(struct reader *r);
/* For when a capability is missing: if the entry point ahead is of a stage that is not supported,
 * that is the better thing to say. */
void spv_look_ahead_at_stage(struct reader *r);
void spv_apply_execution_modes(struct reader *r);
/* The IR's float flags for an FPFastMathMode mask. */
unsigned spv_fast_math_flags(uint32_t mask);

static inline uint32_t spv_opcode_of(const uint32_t *instruction)
{
    return *instruction & SpvOpCodeMask;
}

static inline uint32_t spv_length_of(const uint32_t *instruction)
{
    return *instruction >> SpvWordCountShift;
}

static inline uint64_t spv_constant_bits(const struct id *id, uint32_t component)
{
    return id->constant->bits ? id->constant->bits[component] : 0;
}

/* Leaves `operand` alone if the id lacks the decoration. */
static inline bool spv_decoration(const struct reader *r, const struct id *id, SpvDecoration kind,
                                  uint32_t *operand)
{
    return id->decorations && spv_find_decoration(r, id, kind, operand);
}

static inline void spv_require(const struct reader *r, bool holds, const char *otherwise)
{
    if (!holds)
        spv_invalid(r, "%s", otherwise);
}

static inline uint32_t spv_operand(const struct reader *r, uint32_t index)
{
    spv_require(r, index < r->operand_count, "an operand is missing");
    return r->operands[index];
}

/* Requires that the instruction has no operands from `count` on. */
static inline void spv_end_operands(const struct reader *r, uint32_t count)
{
    spv_require(r, r->operand_count <= count, "there are too many operands");
}

static inline bool spv_ends_string(uint32_t word)
{
    return (word - 0x01010101) & ~word & 0x80808080;
}

/* Requires that the string from `word` on ends just before `end`. */
static inline void spv_check_string(const struct reader *r, const uint32_t *word,
                                    const uint32_t *end)
{
    while (!spv_ends_string(*word++))
        spv_require(r, word < end, "a string has no end");
    spv_require(r, word == end, "there are words after the string's end");
}

static inline void spv_check_last_string(const struct reader *r, uint32_t operand)
{
    spv_check_string(r, r->operands + operand, r->operands + r->operand_count);
}

static inline struct id *spv_id(const struct reader *r, uint32_t id)
{
    if (id >= r->id_bound)
        spv_invalid(r, "id %u is out of bounds", id);
    return &r->ids[id];
}

static inline const struct type *spv_type(const struct reader *r, uint32_t id)
{
    if (spv_id(r, id)->kind != ID_TYPE)
        spv_invalid(r, "%%%u is not a type", id);
    return r->ids[id].type;
}

/* The type of a composite's part. Adds the index of its first scalar to `first`. */
static inline const struct type *spv_part(const struct reader *r, const struct type *type,
                                          uint32_t index, uint32_t *first)
{
    if (index >= type->length || type->kind == TYPE_FUNCTION)
        spv_invalid(r, "the index %u is outside its composite", index);
    if (type->kind == TYPE_STRUCT) {
        *first += type->members[index].first_scalar;
        return type->members[index].type;
    }
    *first += index * type->element->scalar_count;
    return type->element;
}

/* Makes the instruction at `position` current. Its opcode, length and ids have been checked. */
static inline void spv_decode(struct reader *r, uint32_t position)
{
    const uint32_t *words = &r->words[position], *operands = words + 1;
    r->opcode = spv_opcode_of(words);
    r->row = spv_row(r->opcode);
    r->position = position;
    r->next_position = position + spv_length_of(words);
    r->result_type = r->row->form & HAS_TYPE ? r->ids[*operands++].type : NULL;
    r->result = r->row->form & HAS_RESULT ? &r->ids[*operands++] : NULL;
    r->operands = operands;
    r->operand_count = spv_length_of(words) - (uint32_t)(operands - words);
}

/* The same within a block, where a result always has a type. */
static inline void spv_decode_in_block(struct reader *r, uint32_t position)
{
    const uint32_t *words = &r->words[position];
    uint32_t length = spv_length_of(words), opcode = spv_opcode_of(words);
    const struct opcode *row = spv_row(opcode);
    r->position = position;
    r->next_position = position + length;
    r->opcode = opcode;
    r->row = row;
    if (row->form & HAS_RESULT) {
        r->result = &r->ids[words[2]];
        r->result_type = r->result->type;
        r->operands = words + 3;
        r->operand_count = length - 3;
    } else {
        r->operands = words + 1;
        r->operand_count = length - 1;
    }
}

/* Work on values no larger than a matrix is bounded by the size of the code. */
static inline void spv_spend_on(struct reader *r, uint32_t scalars)
{
    if (scalars > 16)
        spv_spend(r, scalars);
}

/* For what takes memory as an instruction of the IR does. The walk refuses the excess. */
static inline void spv_spend_operations(struct reader *r, uint32_t count)
{
    r->operation_budget -= min_u32(r->operation_budget, count);
}

static inline ir_value *spv_new_values(struct reader *r, uint32_t count)
{
    spv_spend_on(r, count);
    return ARENA_RAW(r->arena, ir_value, count);
}

/* The walk makes the result usable once the instruction is done, so that it cannot use itself. */
static inline void spv_define_as(struct reader *r, const ir_value *values)
{
    r->result->values = values;
    r->defined = r->result;
}

/* Returns 0 unless the value was built in this block of the IR, or in the first. */
static inline ir_value spv_recall(const struct reader *r, const struct memo *memo)
{
    bool dominates = memo->block == 1 || memo->block == r->output->blocks.count - 1;
    return memo->home == r->output && dominates ? memo->value : 0;
}

static inline ir_value spv_remember(const struct reader *r, struct memo *memo, ir_value value)
{
    if (ir_is_reachable(r->builder))
        *memo = (struct memo){r->output, r->output->blocks.count - 1, value};
    return value;
}

static inline uint32_t spv_workgroup_lanes(const struct reader *r)
{
    const uint32_t *size = r->module->interface.workgroup_size;
    return size[0] * size[1] * size[2];
}

#endif
