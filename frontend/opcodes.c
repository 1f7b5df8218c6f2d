/* The table of opcodes. */
#include "frontend/reader.h"

enum {
    ROW_NONE,
#define OPCODE(name, form, operand_count, more, read, op, variant) ROW_##name,
#include "frontend/opcodes.def"
#undef OPCODE
};

const uint16_t spv_extension_rows[SPV_OPCODE_LIMIT] = {
#define OPCODE(name, form, operand_count, more, read, op, variant) [SpvOp##name] = ROW_##name,
#include "frontend/opcodes.def"
#undef OPCODE
};

enum { ANY = UINT16_MAX - 1 };

#define INDEX(opcode, row) \
    ((unsigned)(opcode) < SPV_CORE_OPCODES ? (opcode) : SPV_CORE_OPCODES + (row))
#define SHORTEST(form, operand_count) \
    (1 + !!((form) & HAS_TYPE) + !!((form) & HAS_RESULT) + (operand_count))

const struct opcode spv_opcode_rows[] = {
#define OPCODE(name, form, operand_count, more, read, op, variant)                        \
    [INDEX(SpvOp##name, ROW_##name)] = {                                                  \
        spv_read_##read, form, operand_count, op, variant, SHORTEST(form, operand_count), \
        (more) + 1},
#include "frontend/opcodes.def"
#undef OPCODE
};

void spv_refuse_instruction(const struct reader *r, const char *otherwise)
{
    const uint32_t *words = &r->words[r->position];
    const struct opcode *row = spv_opcode(spv_opcode_of(words));
    uint32_t length = spv_length_of(words);
    spv_require(r, length, "the instruction's length is 0");
    spv_require(r, length <= r->word_count - r->position, "the module is cut short");
    if (!row)
        spv_unsupported(r, "opcode %u is not supported", spv_opcode_of(words));
    spv_require(r, length >= row->shortest, "an operand is missing");
    spv_require(r, spv_length_fits(row, length), "there are too many operands");
    spv_invalid(r, "%s", otherwise);
}

void spv_read_nothing(struct reader *r)
{
    (void)r;
}
