/* Finds source lines, from OpLine and from NonSemantic.Shader.DebugInfo.100.
 * Method: one walk over the words that shares nothing with the reader proper, and is made only when
 *         lines or a message are wanted. It may run on a module that was found invalid, so it
 *         passes over whatever is malformed and never fails. */
#include "frontend/lines.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

enum { FIRST_INSTRUCTION = 5, LONGEST_NAME = 200 };

/* The words of an OpExtInst. */
enum { RESULT_WORD = 2, SET_WORD, INSTRUCTION_WORD, FIRST_ARGUMENT_WORD };

/* What an id means here. */
struct debug_id {
    uint32_t string : 31; /* the position of its OpString */
    uint32_t is_debug_set : 1;
    uint32_t file;   /* of a name or a DebugSource: its index plus 1 */
    uint32_t number; /* of a constant */
};

struct source_file {
    struct text name, text;
};

struct lines {
    const struct reader *reader;
    struct debug_id *ids;
    VECTOR(struct source_file) files;
    VECTOR(struct ir_source_position) positions; /* from 1 */
    uint32_t *by_word;                           /* the position of the instruction there */
    uint32_t current, continued_file;            /* the latter plus 1 */
};

/* An id that is missing or out of bounds is id 0, which means nothing. */
static struct debug_id *id_at(const struct lines *lines, const uint32_t *instruction, uint32_t word)
{
    uint32_t id = word < spv_length_of(instruction) ? instruction[word] : 0;
    lines->ids[0] = (struct debug_id){0};
    return &lines->ids[id < lines->reader->id_bound ? id : 0];
}

static const uint32_t *string_of(const struct lines *lines, const struct debug_id *id)
{
    return id->string ? lines->reader->words + id->string : NULL;
}

static void append_string(struct text *text, const uint32_t *instruction, uint32_t word)
{
    for (uint32_t i = 4 * word; instruction && i < 4 * spv_length_of(instruction); i++) {
        char byte = (char)(instruction[i / 4] >> i % 4 * 8);
        if (!byte)
            return;
        text_append(text, &byte, 1);
    }
}

/* The index plus 1 of the file that an OpString names, or 0. */
static uint32_t file_named(struct lines *lines, struct debug_id *name)
{
    if (name->string && !name->file) {
        struct arena *arena = &lines->reader->context->shader;
        struct source_file file = {{.arena = arena}, {.arena = arena}};
        append_string(&file.name, string_of(lines, name), 2);
        VECTOR_PUSH(lines->reader->arena, lines->files, file);
        name->file = lines->files.count;
    }
    return name->file;
}

/* A file's text may come in both kinds of debug information; the first is kept. */
static void begin_source(struct lines *lines, uint32_t file)
{
    lines->continued_file = file && !lines->files.items[file - 1].text.length ? file : 0;
}

static void continue_source(struct lines *lines, const uint32_t *instruction, uint32_t word)
{
    if (lines->continued_file)
        append_string(&lines->files.items[lines->continued_file - 1].text, instruction, word);
}

static void move_to(struct lines *lines, uint32_t file, uint32_t line, uint32_t column)
{
    struct ir_source_position position = {file - 1, line, column};
    lines->current = 0;
    if (!file || !line)
        return;
    if (memcmp(&lines->positions.items[lines->positions.count - 1], &position, sizeof position) !=
        0)
        VECTOR_PUSH(&lines->reader->context->shader, lines->positions, position);
    lines->current = lines->positions.count - 1;
}

static void read_debug_info(struct lines *lines, const uint32_t *words)
{
    const struct debug_id first = *id_at(lines, words, FIRST_ARGUMENT_WORD);
    const struct debug_id second = *id_at(lines, words, FIRST_ARGUMENT_WORD + 1);
    switch (words[INSTRUCTION_WORD]) {
    case NonSemanticShaderDebugInfo100DebugSource: {
        uint32_t file = file_named(lines, id_at(lines, words, FIRST_ARGUMENT_WORD));
        id_at(lines, words, RESULT_WORD)->file = file;
        begin_source(lines, file);
        continue_source(lines, string_of(lines, &second), 2);
        break;
    }
    case NonSemanticShaderDebugInfo100DebugSourceContinued:
        continue_source(lines, string_of(lines, &first), 2);
        break;
    case NonSemanticShaderDebugInfo100DebugLine: /* the first and last line, then the columns */
        move_to(lines, first.file, second.number,
                id_at(lines, words, FIRST_ARGUMENT_WORD + 3)->number);
        break;
    case NonSemanticShaderDebugInfo100DebugNoLine: lines->current = 0; break;
    default: break;
    }
}

static void read_import(const struct lines *lines, const uint32_t *words)
{
    struct text name = {.arena = lines->reader->arena};
    append_string(&name, words, 2);
    id_at(lines, words, 1)->is_debug_set =
        name.length && !strcmp(name.bytes, "NonSemantic.Shader.DebugInfo.100");
}

static void read_instruction(struct lines *lines, const uint32_t *words)
{
    uint32_t length = spv_length_of(words);
    switch (words[0] & SpvOpCodeMask) {
    case SpvOpExtInstImport: read_import(lines, words); break;
    case SpvOpString: id_at(lines, words, 1)->string = words - lines->reader->words; break;
    case SpvOpConstant: id_at(lines, words, 2)->number = words[length - 1]; break;
    case SpvOpSource:
        begin_source(lines, file_named(lines, id_at(lines, words, 3)));
        continue_source(lines, words, 4);
        break;
    case SpvOpSourceContinued: continue_source(lines, words, 1); break;
    case SpvOpLine:
        if (length > 3)
            move_to(lines, file_named(lines, id_at(lines, words, 1)), words[2], words[3]);
        break;
    case SpvOpNoLine: lines->current = 0; break;
    case SpvOpExtInst:
        if (length > INSTRUCTION_WORD && id_at(lines, words, SET_WORD)->is_debug_set)
            read_debug_info(lines, words);
        break;
    default: break;
    }
}

static struct lines *find_lines(const struct reader *r)
{
    struct lines *lines = ARENA_NEW(r->arena, struct lines, 1);
    lines->reader = r;
    lines->ids = ARENA_NEW(r->arena, struct debug_id, r->id_bound);
    lines->by_word = ARENA_NEW(r->arena, uint32_t, r->word_count);
    VECTOR_PUSH(&r->context->shader, lines->positions, (struct ir_source_position){0});
    uint32_t function = 0;
    for (uint32_t at = FIRST_INSTRUCTION, length; at < r->word_count; at += length) {
        length = spv_length_of(&r->words[at]);
        if (length - 1 >= r->word_count - at)
            break;
        read_instruction(lines, &r->words[at]);
        lines->by_word[at] = lines->current;
        uint32_t opcode = r->words[at] & SpvOpCodeMask;
        function = opcode == SpvOpFunction ? at : function;
        if (function && !lines->by_word[function])
            lines->by_word[function] = lines->current;
        const struct opcode *row = spv_opcode(opcode);
        if (row && row->form & ENDS_BLOCK)
            lines->current = 0;
    }
    return lines;
}

/* The reader is constant to those who report; its cache is not. */
static const struct lines *lines_of(const struct reader *r)
{
    if (!*r->lines)
        *r->lines = find_lines(r);
    return *r->lines;
}

static const char *name_of(const struct source_file *file)
{
    return file->name.length ? file->name.bytes : "";
}

void spv_record_lines(struct reader *r)
{
    const struct lines *lines = lines_of(r);
    struct ir_module *module = r->module;
    for (uint32_t i = 0; i < lines->files.count; i++) {
        const struct source_file *file = &lines->files.items[i];
        VECTOR_PUSH(&r->context->shader, module->files,
                    (struct ir_source_file){name_of(file), file->text.bytes});
    }
    module->positions.items = lines->positions.items;
    module->positions.count = module->positions.capacity = lines->positions.count;
    r->positions = lines->by_word;
}

const char *spv_source_prefix(const struct reader *r, uint32_t position)
{
    if (!r->has_strings)
        return "";
    const struct lines *lines = lines_of(r);
    if (!lines->by_word[position])
        return "";
    struct ir_source_position source = lines->positions.items[lines->by_word[position]];
    struct text prefix = {.arena = r->arena};
    /* A message is one line, and must have room for what went wrong. */
    const char *name = name_of(&lines->files.items[source.file]);
    text_print(&prefix, "%.*s:%u:", (int)min_u32((uint32_t)strcspn(name, "\r\n"), LONGEST_NAME),
               name, source.line);
    if (source.column)
        text_print(&prefix, "%u:", source.column);
    text_print(&prefix, " ");
    return prefix.bytes;
}
