/* Names and other debug information. Only functions' names are used, but a damaged length would let
 * any of these swallow the instructions that follow, so each must end where it says. */
#include "frontend/control.h"

/* An OpName or OpMemberName at `position`: where its string starts, or else 0. */
static inline uint32_t name_word(const struct reader *r, uint32_t position)
{
    uint32_t opcode = position < r->word_count ? spv_opcode_of(&r->words[position]) : SpvOpNop;
    return opcode == SpvOpName ? 2 : opcode == SpvOpMemberName ? 3 : 0;
}

/* Takes the whole run, since a quarter of a typical module's declarations are names. */
void spv_read_name(struct reader *r)
{
    uint32_t at = r->position;
    VECTOR_PUSH(r->arena, r->names, at);
    for (uint32_t first; (first = name_word(r, at));) {
        const uint32_t *words = &r->words[r->position = at];
        at += spv_length_of(words);
        if (spv_length_of(words) <= first || at > r->word_count)
            spv_refuse_instruction(r, "");
        spv_check_string(r, words + first, &r->words[at]);
        struct id *id = spv_id(r, words[1]);
        if (id->kind == ID_UNDEFINED)
            id->name = words;
    }
    r->next_position = at;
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

static bool names_something(const struct reader *r, const uint32_t *words)
{
    const struct id *id = &r->ids[words[1]];
    if (spv_opcode_of(words) == SpvOpMemberName)
        return id->kind == ID_TYPE && id->type->kind == TYPE_STRUCT && words[2] < id->type->length;
    return id->kind != ID_UNDEFINED ? id->kind != ID_ZERO : r->has_unreached_functions;
}

void spv_check_names(struct reader *r)
{
    for (uint32_t i = 0; i < r->names.count; i++) {
        for (uint32_t at = r->names.items[i]; name_word(r, at);
             at += spv_length_of(&r->words[at])) {
            if (!names_something(r, &r->words[at])) {
                r->position = at;
                spv_invalid(r, "what it names is not defined");
            }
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
