/* Instruction formats: what the encoder and the printer must agree on. Private to isa/. */
#ifndef ISA_FORMAT_H
#define ISA_FORMAT_H

#include "isa/inst.h"

enum isa_format {
    FORMAT_NONE,
    FORMAT_SOP1,
    FORMAT_SOP2,
    FORMAT_SOPC,
    FORMAT_SOPK,
    FORMAT_SOPP,
    FORMAT_VOP1,
    FORMAT_VOP2,
    FORMAT_VOPC,
    FORMAT_VOP3,
    FORMAT_VOP3P,
    FORMAT_VOPD,
    FORMAT_SMEM,
    FORMAT_MUBUF,
    FORMAT_GLOBAL,
    FORMAT_SCRATCH,
    FORMAT_DS,
    FORMAT_MTBUF,
    FORMAT_MIMG,
    FORMAT_VINTRP,
    FORMAT_VINTERP,
    FORMAT_LDSDIR,
    FORMAT_EXP,
    FORMAT_SEQUENCE, /* stands for several instructions */
    FORMAT_SAME,     /* only in the rows of opcodes.def */
};

/* An operand's type is an enum isa_data, these flags, and its dwords (0 for a lane mask). */
enum {
    TYPE_DATA = 0xf,
    TYPE_ONLY_VGPR = 1 << 4,
    TYPE_NO_VGPR = 1 << 5,
    TYPE_NO_CONSTANT = 1 << 6,
    TYPE_LITERAL = 1 << 7,
    TYPE_GRADIENTS = 1 << 8,
    TYPE_DWORDS_SHIFT = 9,
};

static inline enum isa_data type_data(unsigned type)
{
    return (enum isa_data)(type & TYPE_DATA);
}

static inline bool type_is_float(unsigned type)
{
    return type_data(type) == ISA_F16 || type_data(type) == ISA_F32 || type_data(type) == ISA_F64 ||
           type_data(type) == ISA_F16X2;
}

static inline bool type_is_half(unsigned type)
{
    return type_data(type) == ISA_F16 || type_data(type) == ISA_I16;
}

static inline unsigned type_dwords(const struct isa_target *target, unsigned type)
{
    return type_data(type) == ISA_MASK ? target->wave_size / 32 : type >> TYPE_DWORDS_SHIFT;
}

struct isa_opcode {
    uint8_t format;
    uint8_t feature; /* that a chip needs to have the opcode */
    uint16_t number;
};

/* The columns of opcodes.def that the back end does not see. */
struct isa_row {
    struct isa_opcode opcodes[ISA_GENERATION_COUNT];
    uint16_t results[2], sources[3];
    /* How many sources a VALU opcode has if they and its one result are 32 bits with no special
       rule but accumulation; else 0. */
    uint16_t plain_sources;
};

extern const struct isa_row isa_rows[ISA_OP_COUNT];

static inline struct isa_opcode isa_opcode(const struct isa_target *target, unsigned op)
{
    return isa_rows[op].opcodes[target->chip->generation];
}

/* Values of a source field that name no register. */
enum {
    SOURCE_ZERO = 128,
    SOURCE_MAX_INTEGER = 192, /* 64; the negative integers follow */
    SOURCE_FIRST_FLOAT = 240,
    SOURCE_SDWA = 249,
    SOURCE_DPP = 250,
    SOURCE_LITERAL = 255,
    SOURCE_FIRST_VGPR = 256,
};

enum { WORKGROUP_BARRIER = -1 };

/* The source field for a constant. */
unsigned isa_constant_source(enum isa_data data, uint32_t value);

/* A run of DPP controls. Assembly names one by `name` and, if it has one, a number. */
struct isa_dpp_pattern {
    const char *name;
    uint16_t first, last;
    bool numbered; /* by the control's lowest four bits */
    uint8_t generations;
};

/* NULL if the target has no such control. */
const struct isa_dpp_pattern *isa_dpp_pattern(const struct isa_target *target, unsigned control);

struct isa_dpp_fields {
    unsigned control, row_mask, bank_mask;
};

static inline struct isa_dpp_fields isa_dpp_fields(const struct isa_inst *inst)
{
    unsigned imm = (unsigned)inst->imm;
    return (struct isa_dpp_fields){imm & 0xfff, imm >> 12 & 0xf, imm >> 16};
}

/* An enum isa_output, perhaps with a part. */
static inline unsigned isa_output(const struct isa_inst *inst)
{
    return inst->flags & ISA_DPP ? 0 : (unsigned)inst->imm;
}

/* SDWA's number for a part: the bytes, the words, and last the whole. */
static inline unsigned isa_sdwa_select(unsigned modifiers)
{
    return ((modifiers & ISA_PART) / ISA_BYTE0 + 6) % 7;
}

/* VOP3P holds pairs, dot products of bytes, and these, whose sources are floats of either width. */
static inline bool isa_mixes_widths(unsigned op)
{
    return op == V_FMA_MIX_F32 || op == V_FMA_MIXLO_F16;
}

/* From gfx11, a dot product has a bit in neg_lo for each source that is signed. */
static inline unsigned isa_signed_sources(const struct isa_target *target, unsigned op)
{
    return op == V_DOT4_I32_I8 && target->chip->generation >= ISA_GFX11 ? 3 : 0;
}

/* Whether SDWA can extend the opcode's short form, if its lane masks are in the right places. */
bool isa_extends_to_sdwa(const struct isa_target *target, unsigned op);

/* A run of export targets. Assembly names one by `name` and, if there are several, a number. */
struct isa_export_targets {
    const char *name;
    uint8_t first, count, generations;
};

/* NULL if the chip has no such export target. */
const struct isa_export_targets *isa_export_targets(const struct isa_target *target,
                                                    unsigned number);

struct isa_wait_counts {
    unsigned vmcnt, lgkmcnt, expcnt;
};

/* The inverse of isa_waitcnt(). */
struct isa_wait_counts isa_wait_counts(const struct isa_target *target, int32_t imm);

/* The place in srcs of a DS instruction's first or second data field. */
static inline unsigned isa_ds_data_slot(const struct isa_target *target, unsigned op,
                                        unsigned field)
{
    bool reversed =
        isa_ops[op].properties & ISA_COMPARE_STORE && target->chip->generation < ISA_GFX11;
    return reversed ? 2 - field : 1 + field;
}

static inline bool isa_is_one_of(unsigned op, uint32_t properties)
{
    return isa_ops[op].properties & properties;
}

/* The low bits of a buffer instruction's immediate; a typed one has its format above them. */
static inline uint32_t isa_buffer_offset(const struct isa_inst *inst, enum isa_format format)
{
    return (uint32_t)inst->imm & (format == FORMAT_MTBUF ? 0xffff : UINT32_MAX);
}

static inline bool isa_buffer_has_offset(const struct isa_inst *inst)
{
    return inst->srcs[1].kind != ISA_NONE && inst->srcs[1].dwords > !!(inst->flags & ISA_IDXEN);
}

/* Whether an image's address needs the encoding that lists its VGPRs. */
static inline bool isa_is_scattered(const struct isa_inst *inst)
{
    for (unsigned i = 1; i < inst->address_count; i++)
        if (inst->addresses[i].value != inst->addresses[0].value + i)
            return true;
    return false;
}

/* gfx12 always lists them, in this many fields. The last names a run of all that remain. */
enum { GFX12_ADDRESS_FIELDS = 4 };

/* GCN takes an image's type from the descriptor, and needs to know only this. */
static inline bool isa_declares_array(enum isa_dimension dimension)
{
    return dimension >= ISA_DIM_CUBE && dimension != ISA_DIM_2D_MSAA;
}

/* From gfx11 the chip knows from the colour's format that it is packed, and always takes EXEC as
 * the coverage. */
static inline unsigned isa_export_bits(const struct isa_target *target, const struct isa_inst *inst)
{
    unsigned unused = target->chip->generation >= ISA_GFX11 ? ISA_PACKED | ISA_VALID_MASK : 0;
    return (unsigned)inst->imm & ~unused;
}

static inline bool isa_is_atomic(unsigned op)
{
    return isa_rows[op].results[0] && isa_rows[op].sources[0];
}

/* gfx12's two fields of the cache policy. An atomic's hint is a pair of flags. */
enum isa_scope { SCOPE_CU, SCOPE_SE, SCOPE_DEV };
enum { HINT_NON_TEMPORAL = 1, HINT_ATOMIC_RETURN = 1, HINT_ATOMIC_NON_TEMPORAL = 2 };

static inline enum isa_scope isa_scope(const struct isa_inst *inst)
{
    return inst->flags & ISA_GLC ? SCOPE_DEV : inst->op == GLOBAL_INV ? SCOPE_SE : SCOPE_CU;
}

static inline unsigned isa_temporal_hint(const struct isa_inst *inst)
{
    if (!isa_is_atomic(inst->op))
        return inst->flags & ISA_SLC ? HINT_NON_TEMPORAL : 0;
    return (inst->defs[0].kind != ISA_NONE ? HINT_ATOMIC_RETURN : 0) |
           (inst->flags & ISA_SLC ? HINT_ATOMIC_NON_TEMPORAL : 0);
}

/* Before gfx12, an atomic returns the old value exactly when glc is set. */
static inline unsigned isa_cache_flags(const struct isa_inst *inst)
{
    bool returns = isa_ops[inst->op].properties & ISA_MAY_STORE && inst->defs[0].kind != ISA_NONE;
    return (inst->flags & (ISA_GLC | ISA_SLC | ISA_DLC)) | (returns ? ISA_GLC : 0);
}

#endif
