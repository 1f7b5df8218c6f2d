/* The table of opcodes. */
#include "frontend/reader.h"

enum {
    ROW_NONE,
#define OPCODE(name, form, operand_count, read, op, variant) ROW_##name,
#include "frontend/opcodes.def"
#undef OPCODE
};

const uint16_t spv_row_of_opcode[SPV_OPCODE_LIMIT] = {
#define OPCODE(name, form, operand_count, read, op, variant) [SpvOp##name] = ROW_##name,
#include "frontend/opcodes.def"
#undef OPCODE
};

const struct opcode spv_opcode_rows[] = {
#define OPCODE(name, form, operand_count, read, op, variant) \
    [ROW_##name] = {spv_read_##read, form, operand_count, op, variant},
#include "frontend/opcodes.def"
#undef OPCODE
};

void spv_refuse_opcode(const struct reader *r)
{
    spv_unsupported(r, "opcode %u is not supported", r->opcode);
}

void spv_read_nothing(struct reader *r)
{
    (void)r;
}
