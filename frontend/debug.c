/* Names and other debug information. Only functions' names are used, but a damaged length would let
 * any of these swallow the instructions that follow, so each must end where it says. */
#include "frontend/control.h"

void spv_read_name(struct reader *r)
{
    spv_check_last_string(r, r->row->operand_count - 1U);
    VECTOR_PUSH(r->arena, r->names, r->position);
}

/* The row's op is the operand at which the string starts. OpSource may end before it. */
void spv_read_text(struct reader *r)
{
    r->has_strings |= r->opcode == SpvOpString;
    if (r->operand_count > r->row->op)
        spv_check_last_string(r, r->row->op);
    if (r->opcode == SpvOpSource && r->operand_count > 2)
        spv_require(r, spv_id(r, r->operands[2])->kind == ID_OTHER, "the file is not an OpString");
}

void spv_apply_names(struct reader *r)
{
    for (uint32_t i = 0; i < r->names.count; i++) {
        const uint32_t *words = &r->words[r->position = r->names.items[i]];
        const struct id *id = spv_id(r, words[1]);
        if (spv_opcode_of(words) == SpvOpMemberName) {
            spv_require(r,
                        id->kind == ID_TYPE && id->type->kind == TYPE_STRUCT &&
                            words[2] < id->type->length,
                        "there is no such member");
        } else if (id->kind == ID_FUNCTION) {
            spv_decode(r, r->position);
            id->function->name = spv_string(r, &r->context->shader, 1);
        }
    }
}

void spv_check_names(struct reader *r)
{
    for (uint32_t i = 0; i < r->names.count && !r->has_unreached_functions; i++) {
        uint32_t id = r->words[r->names.items[i] + 1];
        if (r->ids[id].kind == ID_UNDEFINED) {
            r->position = r->names.items[i];
            spv_invalid(r, "%%%u is not defined", id);
        }
    }
}

bool spv_is_debug(const struct reader *r, uint32_t position)
{
    const uint32_t *words = &r->words[position];
    uint32_t opcode = spv_opcode_of(words);
    if (opcode == SpvOpExtInst || opcode == SpvOpExtInstWithForwardRefsKHR)
        return spv_id(r, words[3])->kind == ID_IGNORED_SET;
    return opcode == SpvOpLine || opcode == SpvOpNoLine;
}
