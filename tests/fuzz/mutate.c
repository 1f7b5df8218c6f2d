/* Changes a module by words and instructions. Nearly every change of a byte breaks the framing or
 * names no id, and is refused at once. These mostly keep both, and so reach the whole compiler. */
#include <string.h>

#include "frontend/reader.h"
#include "tests/fuzz/fuzz.h"

enum { BOUND_WORD = 3, MAX_INSTRUCTIONS = 1 << 14, TRIES = 64 };

/* A module as far as its framing holds, and the instruction to change. */
struct patient {
    struct module *module;
    uint64_t *random;
    uint32_t starts[MAX_INSTRUCTIONS + 1], count;
    uint32_t index, *words, length;
};

static uint32_t below(const struct patient *p, uint64_t limit)
{
    return random_below(p->random, limit);
}

static uint32_t *instruction(const struct patient *p, uint32_t index)
{
    return p->module->words + p->starts[index];
}

static unsigned form_of(const uint32_t *words)
{
    const struct opcode *row = spv_opcode(spv_opcode_of(words));
    return row ? row->form : 0;
}

/* The index of the word that holds the result, or 0. */
static uint32_t result_word(const uint32_t *words)
{
    uint32_t at = form_of(words) & HAS_TYPE ? 2 : 1;
    bool has_result = form_of(words) & HAS_RESULT || spv_opcode_of(words) == SpvOpTypePointer;
    return has_result && at < spv_length_of(words) ? at : 0;
}

static uint32_t *any_operand(const struct patient *p)
{
    uint32_t at = below(p, p->length);
    return &p->words[at && at != result_word(p->words) ? at : p->length - 1];
}

/* Opens a gap of `count` words, or returns NULL. */
static uint32_t *insert(const struct patient *p, uint32_t at, uint32_t count)
{
    struct module *module = p->module;
    if (module->count + count > module->capacity)
        return NULL;
    memmove(module->words + at + count, module->words + at, (module->count - at) * 4);
    module->count += count;
    return module->words + at;
}

static void erase(const struct patient *p, uint32_t at, uint32_t count)
{
    p->module->count -= count;
    memmove(p->module->words + at, p->module->words + at + count, (p->module->count - at) * 4);
}

static void use_edge_value(const struct patient *p)
{
    *any_operand(p) = edge_value(p->random);
}

static void use_any_id(const struct patient *p)
{
    *any_operand(p) = below(p, p->module->words[BOUND_WORD] + 1ULL);
}

static void flip_bit(const struct patient *p)
{
    p->words[below(p, p->length)] ^= 1U << below(p, 32);
}

/* A value for one of the same type, a label for a label, a vector type for a vector type. */
static void use_similar_id(const struct patient *p)
{
    uint32_t *operand = any_operand(p);
    const uint32_t *old = NULL;
    for (uint32_t i = 0; i < p->count && !old; i++)
        if (instruction(p, i)[result_word(instruction(p, i))] == *operand)
            old = instruction(p, i);
    for (unsigned try = 0; old && result_word(old) && try < TRIES; try++) {
        bool is_label = spv_opcode_of(old) == SpvOpLabel;
        const uint32_t *new = instruction(p, below(p, is_label ? p->count : p->index + 1));
        uint32_t at = result_word(new);
        if (new != old && at == result_word(old) &&
            (at == 2 ? new[1] == old[1] : spv_opcode_of(new) == spv_opcode_of(old))) {
            *operand = new[at];
            return;
        }
    }
    use_any_id(p);
}

/* Neighbours in the numbering tend to take the same operands. */
static void change_opcode(const struct patient *p)
{
    bool near = below(p, 2);
    for (unsigned try = 0; try < TRIES * TRIES; try++) {
        uint32_t opcode =
            near ? spv_opcode_of(p->words) + below(p, 17) - 8 : below(p, SPV_OPCODE_LIMIT);
        const struct opcode *row = spv_opcode(opcode);
        if (row && !((row->form ^ form_of(p->words)) & (VALUE | ENDS_BLOCK))) {
            *p->words = p->length << SpvWordCountShift | opcode;
            return;
        }
    }
}

static void add_operand(const struct patient *p)
{
    uint32_t *word = insert(p, p->starts[p->index + 1], 1);
    if (word) {
        *word = below(p, 2) ? edge_value(p->random) : below(p, p->module->words[BOUND_WORD] + 1ULL);
        *p->words += 1 << SpvWordCountShift;
    }
}

static void drop_operand(const struct patient *p)
{
    if (p->length > 1) {
        erase(p, p->starts[p->index + 1] - 1, 1);
        *p->words -= 1 << SpvWordCountShift;
    }
}

static void drop_instruction(const struct patient *p)
{
    erase(p, p->starts[p->index], p->length);
}

/* The copy goes a little later, so that its operands are mostly still in reach. */
static uint32_t *copy_later(const struct patient *p)
{
    uint32_t before = p->index + 1 + below(p, min_u32(p->count - p->index, 24));
    uint32_t *copy = insert(p, p->starts[before], p->length);
    return copy ? memcpy(copy, p->words, p->length * 4) : NULL;
}

static void repeat_instruction(const struct patient *p)
{
    uint32_t *copy = copy_later(p);
    if (copy && result_word(copy))
        copy[result_word(copy)] = p->module->words[BOUND_WORD]++;
}

static void move_instruction(const struct patient *p)
{
    if (copy_later(p))
        drop_instruction(p);
}

static void (*const changes[])(const struct patient *) = {
    use_similar_id, use_similar_id,   use_similar_id,     use_similar_id,   use_any_id,
    use_edge_value, use_edge_value,   change_opcode,      change_opcode,    flip_bit,
    add_operand,    drop_instruction, repeat_instruction, move_instruction, drop_operand,
};
enum { CHANGES_OF_A_WORD = 10 };

static void apply(struct module *module, uint64_t *random, size_t change_count)
{
    static struct patient p;
    p.module = module;
    p.random = random;
    p.count = 0;
    uint32_t at = HEADER_WORDS;
    for (; p.count < MAX_INSTRUCTIONS && at < module->count &&
           spv_length_of(module->words + at) - 1 < module->count - at;
         at += spv_length_of(module->words + at))
        p.starts[p.count++] = at;
    if (!p.count)
        return;
    p.starts[p.count] = at;
    p.index = below(&p, p.count);
    p.words = instruction(&p, p.index);
    p.length = spv_length_of(p.words);
    changes[below(&p, change_count)](&p);
}

void change_word(struct module *module, uint64_t *random)
{
    apply(module, random, CHANGES_OF_A_WORD);
}

void mutate(struct module *module, uint64_t *random)
{
    apply(module, random, ARRAY_LENGTH(changes));
}
