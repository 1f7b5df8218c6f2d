/* The state of the encoder, and the fields that operands become. Private to isa/.
 * Each function checks the operand as it encodes it, so nothing is silently cut to fit a field. */
#ifndef ISA_ENCODER_H
#define ISA_ENCODER_H

#include "isa/format.h"
#include "isa/kernel.h"
#include "support/bits.h"

enum { ISA_MAX_INST_WORDS = 3 };
enum { CACHE_FLAGS = ISA_GLC | ISA_SLC | ISA_DLC };

struct encoder {
    struct context *context;
    const struct isa_kernel *kernel;
    const struct isa_target *target;
    enum isa_generation generation;
    uint32_t *next;

    /* Of the instruction at hand. */
    const struct isa_inst *inst;
    unsigned operands; /* how many have been encoded */
    bool has_literal;
    uint32_t literal;
};

/* Appends the kernel's instructions from `index` for as long as they are plain, and returns the
 * index of the first that is not. */
uint32_t isa_encode_plain(struct encoder *encoder, uint32_t index);

/* These append the words of encoder->inst, less any literal. */
void isa_encode_scalar(struct encoder *encoder, struct isa_opcode opcode);
void isa_encode_vector(struct encoder *encoder);
void isa_encode_dual(struct encoder *encoder);
void isa_encode_memory(struct encoder *encoder, struct isa_opcode opcode);
void isa_encode_buffer(struct encoder *encoder, struct isa_opcode opcode);
void isa_encode_flat(struct encoder *encoder, struct isa_opcode opcode);
void isa_encode_image(struct encoder *encoder, struct isa_opcode opcode);
void isa_encode_graphics(struct encoder *encoder, struct isa_opcode opcode);

#define BIT(place) ((uint64_t)1 << (place))

/* Where a format has the bits of the cache policy; 0 for one that it lacks. */
struct cache_bits {
    uint64_t glc, slc, dlc;
};

uint64_t isa_cache_policy(const struct encoder *encoder, const struct cache_bits *bits);
/* With ISA_SCOPED_ACCESSES: the two fields, which are neighbours in every format. */
uint64_t isa_scope_and_hint(const struct encoder *encoder);

_Noreturn void isa_reject(const struct encoder *encoder, const char *reason);
unsigned isa_special_sgpr_field(const struct encoder *encoder, const struct isa_operand *operand,
                                unsigned dwords);
unsigned isa_constant_field(struct encoder *encoder, const struct isa_operand *operand,
                            unsigned type);

static inline void require(const struct encoder *encoder, bool condition, const char *reason)
{
    if (!condition)
        isa_reject(encoder, reason);
}

static inline void require_flags(const struct encoder *encoder, unsigned allowed)
{
    require(encoder, !(encoder->inst->flags & ~allowed), "it takes no such flag");
}

static inline void emit(struct encoder *encoder, uint32_t word)
{
    *encoder->next++ = word;
}

static inline void emit_pair(struct encoder *encoder, uint64_t bits)
{
    emit(encoder, (uint32_t)bits);
    emit(encoder, (uint32_t)(bits >> 32));
}

static inline uint32_t vop1_word(uint32_t number, unsigned result, unsigned source)
{
    return 0x7e000000 | result << 17 | number << 9 | source;
}

static inline uint32_t vop2_word(uint32_t number, unsigned result, unsigned source, unsigned vgpr)
{
    return number << 25 | result << 17 | (vgpr & 0xff) << 9 | source;
}

static inline uint32_t vop3_prefix(const struct encoder *encoder)
{
    return encoder->generation <= ISA_GFX9 ? 0xd0000000 : 0xd4000000;
}

/* gfx11 exchanged the numbers of M0 and null. */
static inline unsigned null_field(const struct encoder *encoder)
{
    return encoder->generation >= ISA_GFX11 ? ISA_M0 : ISA_NULL;
}

static inline unsigned vgpr_field(struct encoder *encoder, const struct isa_operand *operand,
                                  unsigned dwords)
{
    require(encoder, operand->kind == ISA_VGPR, "an operand must be a VGPR");
    require(encoder, operand->dwords == dwords, "an operand has the wrong size");
    require(encoder, (uint64_t)operand->value + dwords <= encoder->kernel->vgprs,
            "a VGPR is beyond the kernel's count");
    encoder->operands++;
    return operand->value;
}

static inline unsigned sgpr_field(struct encoder *encoder, const struct isa_operand *operand,
                                  unsigned dwords)
{
    require(encoder, operand->kind == ISA_SGPR, "an operand must be an SGPR");
    encoder->operands++;
    if (operand->value >= ISA_VCC)
        return isa_special_sgpr_field(encoder, operand, dwords);
    require(encoder, operand->dwords == dwords, "an operand has the wrong size");
    require(encoder, operand->value + dwords <= encoder->kernel->sgprs,
            "an SGPR is beyond the kernel's count");
    require(encoder, !(operand->value & (dwords > 2 ? 3 : dwords - 1)), "SGPRs are misaligned");
    return operand->value;
}

/* For the fields that take neither M0, null nor EXEC, or give their numbers other meanings. */
static inline uint64_t plain_sgpr_field(struct encoder *encoder, const struct isa_operand *operand,
                                        unsigned dwords)
{
    unsigned field = sgpr_field(encoder, operand, dwords);
    require(encoder, operand->value < ISA_M0, "an operand cannot be a special register");
    return field;
}

/* The field of an operand that the row describes, or 0 if it has none. */
static inline uint64_t data_field(struct encoder *encoder, const struct isa_operand *operand,
                                  unsigned type)
{
    return type ? vgpr_field(encoder, operand, type_dwords(encoder->target, type)) : 0;
}

static inline uint64_t unsigned_offset(const struct encoder *encoder, uint32_t offset,
                                       unsigned bits)
{
    require(encoder, offset >> bits == 0, "the offset is out of range");
    return offset;
}

static inline uint64_t signed_offset(const struct encoder *encoder, unsigned bits)
{
    int32_t offset = encoder->inst->imm, limit = (1 << bits) / 2;
    require(encoder, !offset || (offset >= -limit && offset < limit), "the offset is out of range");
    return (uint32_t)offset & low_bits(bits);
}

/* The nine bits that name a register or a constant. */
static inline unsigned source_field(struct encoder *encoder, const struct isa_operand *operand,
                                    unsigned type)
{
    unsigned dwords = type_dwords(encoder->target, type);
    if (type & TYPE_LITERAL)
        return isa_constant_field(encoder, operand, type);
    if (operand->kind == ISA_VGPR || type & TYPE_ONLY_VGPR) {
        require(encoder, !(type & TYPE_NO_VGPR), "an operand cannot be a VGPR");
        return SOURCE_FIRST_VGPR + vgpr_field(encoder, operand, dwords);
    }
    if (operand->kind == ISA_SGPR)
        return sgpr_field(encoder, operand, dwords);
    return isa_constant_field(encoder, operand, type);
}

#endif
