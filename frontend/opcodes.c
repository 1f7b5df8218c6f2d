/* The table of opcodes. Their numbers are sparse, so a narrow index leads to the rows. */
#include "frontend/reader.h"

enum {
    ROW_NONE,
#define OPCODE(name, form, operand_count, read, op, variant) ROW_##name,
#include "frontend/opcodes.def"
#undef OPCODE
};

static const uint16_t row_of_opcode[] = {
#define OPCODE(name, form, operand_count, read, op, variant) [SpvOp##name] = ROW_##name,
#include "frontend/opcodes.def"
#undef OPCODE
};

static const struct opcode rows[] = {
#define OPCODE(name, form, operand_count, read, op, variant) \
    [ROW_##name] = {spv_read_##read, form, operand_count, op, variant},
#include "frontend/opcodes.def"
#undef OPCODE
};

const struct opcode *spv_opcode(uint32_t opcode)
{
    unsigned row = opcode < ARRAY_LENGTH(row_of_opcode) ? row_of_opcode[opcode] : ROW_NONE;
    return row ? &rows[row] : NULL;
}

static _Noreturn void refuse_opcode(const struct reader *r)
{
    const char *name = spv_name(SPIRV_Op, r->opcode);
    if (strstr(name, "Image"))
        spv_unsupported(r, "images are not supported");
    spv_unsupported(r, "opcode %u is not supported", r->opcode);
}

void spv_decode(struct reader *r, uint32_t position)
{
    const uint32_t *word = &r->words[position];
    uint32_t length = *word >> SpvWordCountShift;
    r->position = position;
    r->next_position = position + length;
    r->opcode = *word++ & SpvOpCodeMask;
    const struct opcode *row = r->row = spv_opcode(r->opcode);
    if (!row)
        refuse_opcode(r);

    uint32_t head = 1U + !!(row->form & HAS_TYPE) + !!(row->form & HAS_RESULT);
    spv_require(r, length >= head + row->operand_count, "an operand is missing");
    r->result_type = row->form & HAS_TYPE ? spv_type(r, *word++) : NULL;
    r->result = row->form & HAS_RESULT ? spv_id(r, *word++) : NULL;
    r->operands = word;
    r->operand_count = length - head;
}

void spv_read_nothing(struct reader *r)
{
    (void)r;
}
