/* What the reader knows of each SPIR-V opcode that it supports. The rows are in opcodes.def. */
#ifndef FRONTEND_OPCODES_H
#define FRONTEND_OPCODES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct reader;

enum opcode_form {
    HAS_RESULT = 1 << 0,
    HAS_TYPE = 1 << 1,
    IN_MODULE = 1 << 2, /* may stand outside functions */
    IN_BLOCK = 1 << 3,
    ENDS_BLOCK = 1 << 4,
    SURVEYED = 1 << 5, /* concerns the survey: it touches memory, pointers or control flow */
    CROSSES_LANES = 1 << 6,
    NEEDS_QUAD = 1 << 7,

    ANYWHERE = IN_MODULE | IN_BLOCK,
    DECLARATION = IN_MODULE | HAS_RESULT,
    CONSTANT = DECLARATION | HAS_TYPE,
    VALUE = IN_BLOCK | HAS_RESULT | HAS_TYPE,
    EFFECT = IN_BLOCK | SURVEYED,
    TERMINATOR = EFFECT | ENDS_BLOCK,
    GROUP = VALUE | CROSSES_LANES,
    DERIVATIVE = VALUE | NEEDS_QUAD,
    TEXELS = VALUE | SURVEYED,
};

/* The variants of a comparison, an integer dot product and an image load; a derivative's op. */
enum { SWAPPED = 1 << 0, NEGATED = 1 << 1 };
enum { FIRST_SIGNED = 1 << 0, SECOND_SIGNED = 1 << 1 };
enum { COMPARED = 1 << 0, PROJECTED = 1 << 1, SPARSE = 1 << 2 };
enum { ALONG_X, ALONG_Y, ALONG_BOTH };

struct opcode {
    void (*read)(struct reader *r);
    uint8_t form;
    uint8_t operand_count; /* at least this many follow the type and the result */
    uint8_t op, variant;   /* for `read`, which may serve several opcodes */
    uint8_t shortest;      /* in words */
    uint16_t length_count; /* how many lengths from that on it may have */
};

/* A core opcode is its own row's index. Those of extensions are sparse, and their rows
 * follow. No length fits the row of an opcode that is not supported. */
enum { SPV_CORE_OPCODES = 404, SPV_OPCODE_LIMIT = 6920 };
extern const struct opcode spv_opcode_rows[];
extern const uint16_t spv_extension_rows[SPV_OPCODE_LIMIT];

static inline const struct opcode *spv_row(size_t opcode)
{
    if (__builtin_expect(opcode >= SPV_CORE_OPCODES, 0))
        opcode = SPV_CORE_OPCODES + (opcode < SPV_OPCODE_LIMIT ? spv_extension_rows[opcode] : 0);
    return &spv_opcode_rows[opcode];
}

static inline bool spv_length_fits(const struct opcode *row, uint32_t length)
{
    return length - row->shortest < row->length_count;
}

/* NULL for an opcode that is not supported. */
static inline const struct opcode *spv_opcode(uint32_t opcode)
{
    return spv_row(opcode)->read ? spv_row(opcode) : NULL;
}

/* NOLINTBEGIN(readability-redundant-declaration) */
#define OPCODE(name, form, operand_count, more, read, op, variant) \
    void spv_read_##read(struct reader *r);
#include "frontend/opcodes.def"
#undef OPCODE
/* NOLINTEND(readability-redundant-declaration) */

#endif
