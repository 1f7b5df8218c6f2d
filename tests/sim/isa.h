/* Processors, opcodes and decoded instructions.
 *
 * An opcode number leads to a mnemonic (opcodes_*.c, one file a generation), and a mnemonic to an
 * operation (salu.c, valu_*.c and others), which all generations share. */
#ifndef SIM_ISA_H
#define SIM_ISA_H

#include "sim.h"

#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum generation { GFX8, GFX9, GFX10, GFX11, GFX12 };

enum feature {
    MAD_MIX = 1 << 0,
    DEEP_LEARNING = 1 << 1, /* gfx906's additions to gfx9 */
    GCN_WAIT_STATES = 1 << 2,
    ATOMIC_DENORM_MODE_HAZARD = 1 << 3,
    TRANS_USE_HAZARD = 1 << 4,
    PARTIAL_FORWARDING_HAZARD = 1 << 5,
    MASK_WRITE_HAZARD = 1 << 6,
    CMPX_PERMLANE_HAZARD = 1 << 7,
    MAD64_OVERLAP_BUG = 1 << 8,
    USER_SGPR_INIT_BUG = 1 << 9,
    SCRATCH_CARRY_BUG = 1 << 10,
    EXEC_NSA_HAZARD = 1 << 11,
    EARLY_M0_HAZARD = 1 << 12,
    SCALAR_FLOATS = 1 << 13, /* gfx1150's additions to gfx11 */
    EXPORT_PRIORITY_BUG = 1 << 14,
    SAMPLES_WRITE_OUT_OF_ORDER = 1 << 15,
    VMEM_WRITES_OUT_OF_ORDER = 1 << 16,
    ATTRIBUTE_RING_HAZARD = 1 << 17,
    SGPR_READ_HAZARD = 1 << 18,
    DUAL_INTERLOCK_BUG = 1 << 19,
    DUAL_OVERWRITE_HAZARD = 1 << 20,
    DPP_SCALAR_SOURCE = 1 << 21,
};

enum format {
    SOP1,
    SOP2,
    SOPK,
    SOPC,
    SOPP,
    SMEM_FORMAT,
    VOP1,
    VOP2,
    VOPC,
    VOP3,
    VOP3P,
    VOPD,
    DS_FORMAT,
    MUBUF,
    FLAT_FORMAT,
    SCRATCH,
    GLOBAL,
    MTBUF,
    MIMG,
    EXP,
    VINTRP,  /* before gfx11 */
    VINTERP, /* from gfx11 */
    LDSDIR,
    FORMAT_COUNT
};

/* Consecutive opcodes. The names lack the format's prefix, such as "v_" or "global_". Where a
 * name means something else in later generations, "name=later" gives its operation. */
struct opcode_run {
    enum format format;
    unsigned first;
    const char *names;
    unsigned needs; /* features */
};

struct processor {
    const char *name;
    enum generation generation;
    unsigned features;
    const struct opcode_run *opcodes; /* ends with a row without names */
};

/* B types are bits to which the float modifiers apply. MASK has a bit for each lane. */
enum type { NONE, U16, I16, F16, B16, U32, I32, F32, B32, U64, I64, F64, B64, MASK };

/* What the checks need to know about an instruction. It can be in several classes. */
enum class {
    SALU = 1 << 0,
    VALU = 1 << 1,
    SMEM = 1 << 2,
    VMEM = 1 << 3,
    DS = 1 << 4,
    FLAT = 1 << 5, /* with a generic address */
    LOADS = 1 << 6,
    STORES = 1 << 7,
    TRANS = 1 << 8,
    DPP = 1 << 9,
    SELECTS_LANE = 1 << 10,
    DIV_FMAS = 1 << 11,
    SETREG = 1 << 12,
    GETREG = 1 << 13,
    SENDMSG = 1 << 14,
    READS_M0_EARLY = 1 << 15,
    CMPX = 1 << 16,
    PERMLANE = 1 << 17,
    FLOAT_ATOMIC = 1 << 18,
    DENORM_MODE = 1 << 19,
    S_NOP = 1 << 20,
    V_NOP = 1 << 21,
    WAITCNT = 1 << 22,
    DEPCTR = 1 << 23,
    CLAUSE = 1 << 24,
    WIDE_STORE = 1 << 25,
    READS_ZERO_FLAG = 1 << 26,
    MAD64 = 1 << 27,
    INDEXES_SOURCE = 1 << 28, /* by M0 */
    INDEXES_RESULT = 1 << 29,
    QUARTER_RATE = 1 << 30,
};
/* The classes that an enumeration has no room for. */
#define IMAGE (1ull << 31)
#define SAMPLES (1ull << 32) /* it takes the sampler's path */
#define LONG_NSA (1ull << 33)
#define LDS_DMA (1ull << 34) /* also VMEM; hazards.c treats it as VALU too */
#define EXPORT (1ull << 35)
#define PARAM_LOAD (1ull << 36)
#define INTERPOLATES (1ull << 37)
#define WAITS_FOR_EXPORTS (1ull << 38)
#define DELAY_ALU (1ull << 39)
#define SETPRIO (1ull << 40)
#define ENDPGM (1ull << 41)

/* A scalar float instruction has vector traits instead, so the two must not share bits. */
enum scalar_trait {
    SCC_NONZERO = 1 << 24,
    READS_RESULT = 1 << 25,
    WRITES_EXEC = 1 << 26,
    LITERAL_SOURCE = 1 << 27,
    TESTS_VCC = 1 << 28,
    WRITES_M0 = 1 << 29,
};

enum vector_trait {
    WRITES_MASK = 1 << 0,
    ACCUMULATES = 1 << 1, /* the result is the third source */
    LITERAL_FACTOR = 1 << 2,
    LITERAL_ADDEND = 1 << 3,
    PACKED = 1 << 4,
    DOT2 = 1 << 5,
    MIX = 1 << 6,
    HIGH_RESULT = 1 << 7,
    FLUSHES_F32 = 1 << 8, /* whatever the mode says */
    FLUSHES_F16 = 1 << 9,
    ZEROES_HIGH = 1 << 10,
    SCALAR_RESULT = 1 << 11,
    SWAPS = 1 << 12,
    ONE_SCALAR_SOURCE = 1 << 13,
    SATURATES = 1 << 14,  /* an integer operation that takes `clamp` */
    MIXED_SIGN = 1 << 15, /* `neg` says which sources are signed */
    KEEPS_DENORMAL_SOURCES = 1 << 16,
    TWO_HALVES = 1 << 17, /* the result is bits, but holds two floats */
    ONE_LANE = 1 << 18,   /* on SGPRs, whatever EXEC says */
    HIGH_SOURCE = 1 << 19,
    PICKS_A_SOURCE = 1 << 20,
};

enum memory_trait {
    SIGNED = 1 << 0,
    D16 = 1 << 1,
    D16_HIGH = 1 << 2,
    TWO_ADDRESSES = 1 << 3,
    STRIDE64 = 1 << 4,
    RETURNS = 1 << 5,
    TWO_OPERANDS = 1 << 6,
    COMPARE_FIRST = 1 << 7,
    ADDS_LANE = 1 << 8,
    THROUGH_DESCRIPTOR = 1 << 9,
    FORMATTED = 1 << 10, /* the variant is the bytes of its components in registers */
    FROM_LDS = 1 << 11,
};

/* An image instruction can have memory traits too. */
enum image_trait {
    WITH_OFFSETS = 1 << 16,
    WITH_BIAS = 1 << 17,
    COMPARES = 1 << 18,
    WITH_GRADIENTS = 1 << 19,
    HALF_GRADIENTS = 1 << 20,
    WITH_LEVEL = 1 << 21,
    WITH_CLAMP = 1 << 22,
    LEVEL_ZERO = 1 << 23,
    FOUR_TEXELS = 1 << 24,
    QUERIES_SIZE = 1 << 25,
    QUERIES_LOD = 1 << 26,
};

struct wave;
struct instruction;
struct lanes;
struct scalars;
struct atomic;

struct operation {
    const char *names; /* its mnemonics in all generations, separated by spaces */
    void (*execute)(struct wave *, const struct instruction *);
    union {
        uint64_t (*scalar)(struct scalars *);
        void (*vector)(struct lanes *);
        uint64_t (*atomic)(const struct atomic *);
    };
    uint8_t types[4]; /* the result, then the sources */
    unsigned traits;
    uint64_t classes;
    unsigned variant; /* a comparison's relations, an access's bytes, and the like */
};

struct opcode {
    char name[SIM_MAX_NAME];
    enum format format;
    struct operation operation;
    struct operation wide; /* an image atomic's, for 64 bits */
    bool executed;
};

/* One numbering for all registers and generations. */
enum {
    FLAT_SCRATCH = 102, /* GCN only */
    VCC = 106,
    TTMP0 = 108, /* gfx12 only */
    M0 = 124,
    EXEC = 126,
    SCALAR_REGISTERS = 128,
    VGPR0 = 256,
    REGISTERS = 512,
};

struct register_set {
    uint64_t words[REGISTERS / 64];
};

enum operand_kind { ABSENT, REGISTER, CONSTANT, LITERAL, SCC_FLAG, VCCZ_FLAG, EXECZ_FLAG };

struct operand {
    uint8_t kind;
    uint8_t type;
    uint16_t reg;
    uint8_t dwords;
    uint8_t shift, bits; /* the part of a dword that is meant; all of it if `bits` is 0 */
    bool sign_extend;
    bool negate, absolute;
    bool preserve; /* a result leaves the rest of its register alone */
    uint64_t constant;
};

/* The places of a memory instruction's sources, and of any instruction's unnamed one. */
enum { ADDRESS, DATA, BASE, OFFSET, IMPLICIT, SOURCES, DATA2 = BASE, SAMPLER = OFFSET };

struct dpp {
    bool eight;
    uint32_t control;
    uint8_t row_mask, bank_mask;
    bool bound_control, fetch_inactive;
};

/* The parts of an image address. Gradients are three for x, then three for y. Coordinates go on
 * with the layer and the sample. The level is a mip, a level of detail or a clamp. */
enum {
    PART_OFFSETS,
    PART_BIAS,
    PART_REFERENCE,
    PART_GRADIENTS,
    PART_COORDINATES = PART_GRADIENTS + 6,
    PART_LEVEL = PART_COORDINATES + 5,
    PARTS
};

struct address_part {
    uint16_t reg;
    uint8_t shift, bits; /* no bits if the address lacks it */
};

struct image_fields {
    struct address_part parts[PARTS];
    uint8_t listed[13], listed_count; /* the VGPRs that the encoding names */
    uint8_t dimension;
    bool arrayed, unorm, a16;
};

struct export_fields {
    uint8_t target, enabled;
    bool compressed, done, valid_mask;
};

enum term { NO_TERM, P0, P10, P20 };

struct interpolation_fields {
    uint8_t terms[3];       /* by source */
    uint8_t component;      /* 4 * attribute + channel */
    uint8_t wait;           /* wait_exp, or a parameter load's wait_vdst */
    bool waits_for_sources; /* gfx12's wait_vm_vsrc:0 */
};

struct instruction {
    struct opcode *opcode;
    const struct operation *operation;
    uint64_t classes;
    uint32_t offset; /* in the image */
    uint32_t bytes;
    uint32_t issue_cycles, latency_cycles;
    struct register_set reads, writes;
    struct operand result, mask_result, source[SOURCES];
    struct operand high[3]; /* the sources of a packed operation's upper half */
    struct instruction *dual;
    int32_t immediate;
    uint8_t omod, signed_sources;
    bool clamp;
    struct dpp dpp;
    bool glc, dlc; /* on gfx12: its scope is at least SCOPE_SE, at least SCOPE_DEV */
    bool offen, idxen;
    uint8_t format, dmask; /* of a typed buffer access; of any formatted access */
    bool d16;
    struct image_fields image;
    struct export_fields export;
    struct interpolation_fields interpolation;
};

extern const struct opcode_run gfx8_opcodes[], gfx9_opcodes[], gfx10_opcodes[], gfx11_opcodes[],
    gfx12_opcodes[];
/* Each ends with a row without names. */
extern const struct operation scalar_operations[], control_operations[], integer_operations[],
    cross_lane_operations[], scalar_memory_operations[], cache_operations[], lds_lane_operations[],
    parameter_operations[];
extern const struct operation export_operation;

const struct processor *find_processor(const char *name);
bool find_opcode(const struct processor *, enum format, unsigned number, struct opcode *);
bool has_word(const char *words, const char *word);
bool find_in_table(const struct operation *table, const char *name, struct operation *);
bool remove_text(char *name, const char *text);
bool find_float_operation(const char *name, struct operation *);
bool find_comparison(const char *name, struct operation *);
bool find_memory_operation(enum format, const char *name_less_prefix, struct operation *);
bool find_image_operation(const char *name_less_prefix, struct operation *);
void append_mnemonic(char **end, const char *name);

static inline uint32_t field(uint64_t word, unsigned low, unsigned bits)
{
    return (uint32_t)(word >> low & ((1ull << bits) - 1));
}

static inline uint64_t low_bits(unsigned count)
{
    return count >= 64 ? ~0ull : (1ull << count) - 1;
}

static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline unsigned type_bits(enum type type)
{
    return type >= U64 ? 64 : type >= U32 ? 32 : 16;
}

static inline bool is_float(enum type type)
{
    return type == F16 || type == F32 || type == F64;
}

static inline bool is_signed(enum type type)
{
    return type == I16 || type == I32 || type == I64;
}

static inline bool is_atomic(const struct instruction *instruction)
{
    return (instruction->classes & (LOADS | STORES)) == (LOADS | STORES);
}

static inline unsigned wait_states(const struct instruction *instruction)
{
    return instruction->classes & S_NOP ? field((uint32_t)instruction->immediate, 0, 4) + 1 : 1;
}

static inline bool is_vgpr(const struct operand *operand)
{
    return operand->kind == REGISTER && operand->reg >= VGPR0;
}

static inline bool is_sgpr(const struct operand *operand)
{
    return operand->kind == REGISTER && operand->reg < VGPR0;
}

static inline bool result_overlaps_high_addend(const struct instruction *instruction)
{
    const struct operand *addend = &instruction->source[2];
    return instruction->classes & MAD64 && is_vgpr(addend) &&
           instruction->result.reg == addend->reg + 1;
}

static inline bool set_has(const struct register_set *set, unsigned reg)
{
    return set->words[reg / 64] >> reg % 64 & 1;
}

static inline void set_add(struct register_set *set, unsigned first, unsigned count)
{
    for (unsigned reg = first; reg < first + count && reg < REGISTERS; reg++)
        set->words[reg / 64] |= 1ull << reg % 64;
}

static inline void set_merge(struct register_set *set, const struct register_set *other)
{
    for (size_t i = 0; i < COUNT(set->words); i++)
        set->words[i] |= other->words[i];
}

static inline bool sets_meet(const struct register_set *a, const struct register_set *b)
{
    uint64_t common = 0;
    for (size_t i = 0; i < COUNT(a->words); i++)
        common |= a->words[i] & b->words[i];
    return common != 0;
}

static inline bool set_is_empty(const struct register_set *set)
{
    return !sets_meet(set, set);
}

/* The lowest register from `first`, a multiple of 64, that is in both sets, or REGISTERS. */
static inline unsigned first_common(const struct register_set *a, const struct register_set *b,
                                    unsigned first)
{
    for (unsigned word = first / 64; word < COUNT(a->words); word++)
        if (a->words[word] & b->words[word])
            return 64 * word + (unsigned)__builtin_ctzll(a->words[word] & b->words[word]);
    return REGISTERS;
}

static inline bool set_has_operand(const struct register_set *set, const struct operand *operand)
{
    for (unsigned i = 0; operand->kind == REGISTER && i < operand->dwords; i++)
        if (set_has(set, operand->reg + i))
            return true;
    return false;
}

#endif
