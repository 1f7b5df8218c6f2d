/* A short way for the commonest instructions: VALU on plain 32-bit operands, without flags or
 * modifiers. It saves over a third of the encoder's time. Whatever is in doubt is left to
 * encode_vector.c, which alone refuses anything. */
#include "isa/encoder.h"

enum { IRREGULAR = 1 << 9 }; /* beyond every source field */

struct scalars {
    unsigned count, literals; /* on the constant bus */
    uint32_t literal;
};

static inline bool is_bare(const struct isa_operand *operand, uint8_t kind)
{
    return operand->kind == kind && operand->dwords == 1 && !operand->modifiers;
}

static inline unsigned field_of(const struct isa_kernel *kernel, const struct isa_operand *source,
                                struct scalars *scalars)
{
    if (is_bare(source, ISA_VGPR) && source->value < kernel->vgprs)
        return SOURCE_FIRST_VGPR + source->value;
    if (is_bare(source, ISA_SGPR) && source->value < kernel->sgprs) {
        scalars->count++;
        return source->value;
    }
    if (!is_bare(source, ISA_CONSTANT))
        return IRREGULAR;
    unsigned field = isa_constant_source(ISA_B32, source->value);
    if (field == SOURCE_LITERAL)
        *scalars = (struct scalars){scalars->count + 1, scalars->literals + 1, source->value};
    return field;
}

/* Returns the end of its words, or NULL if it is not plain. */
static inline uint32_t *encode(const struct encoder *encoder, const struct isa_inst *inst,
                               uint32_t *word)
{
    const struct isa_row *row = &isa_rows[inst->op];
    const struct isa_operand *srcs = inst->srcs;
    unsigned count = row->plain_sources, result = inst->defs[0].value;
    if (!count ||
        inst->flags | inst->address_count | inst->defs[1].kind | srcs[count].kind | srcs[3].kind ||
        inst->imm || !is_bare(&inst->defs[0], ISA_VGPR) || result >= encoder->kernel->vgprs)
        return NULL;

    struct scalars scalars = {0};
    unsigned a = field_of(encoder->kernel, &srcs[0], &scalars);
    unsigned b = count > 1 ? field_of(encoder->kernel, &srcs[1], &scalars) : 0;
    unsigned c =
        count > 2 ? field_of(encoder->kernel, &srcs[2], &scalars) : srcs[2].kind * IRREGULAR;
    struct isa_opcode opcode = row->opcodes[encoder->generation];
    if ((a | b | c) >= IRREGULAR || opcode.feature != ISA_ANY_CHIP || scalars.literals > 1 ||
        (scalars.count > 1 && scalars.count > encoder->target->chip->constant_bus_limit))
        return NULL;

    uint32_t number = opcode.number;
    if (opcode.format == FORMAT_VOP2) {
        if (count > 2 && c != SOURCE_FIRST_VGPR + result)
            return NULL;
        if (b < SOURCE_FIRST_VGPR) {
            if (a < SOURCE_FIRST_VGPR || isa_ops[inst->op].swapped != inst->op)
                return NULL;
            *word++ = vop2_word(number, result, b, a);
        } else {
            *word++ = vop2_word(number, result, a, b);
        }
    } else if (opcode.format == FORMAT_VOP1) {
        *word++ = vop1_word(number, result, a);
    } else if (opcode.format == FORMAT_VOP3 &&
               (!scalars.literals || isa_has(encoder->target, ISA_VOP3_LITERAL))) {
        *word++ = vop3_prefix(encoder) | number << 16 | result;
        *word++ = c << 18 | b << 9 | a;
    } else {
        return NULL;
    }
    *word = scalars.literal;
    return word + scalars.literals;
}

uint32_t isa_encode_plain(struct encoder *encoder, uint32_t index)
{
    const struct isa_kernel *kernel = encoder->kernel;
    uint32_t *next = encoder->next;
    for (; index < kernel->inst_count && kernel->insts[index]->op < ISA_OP_COUNT; index++) {
        uint32_t *end = encode(encoder, kernel->insts[index], next);
        if (!end)
            break;
        next = end;
    }
    encoder->next = next;
    return index;
}
