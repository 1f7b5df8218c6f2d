/* Writing metadata: MessagePack for the ELF's note, or YAML for assembly, from one walk.
 * Callers sort their keys and values take their shortest form, so the assembler gives the same
 * bytes. Private to isa/, and inline so that the lengths of keys are constants. */
#ifndef ISA_METADATA_H
#define ISA_METADATA_H

#include "isa/object.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

struct writer {
    struct text *out;
    bool is_yaml;
    int depth;
    bool after_dash;
};

/* MessagePack's type bytes. Those that end in a width are followed by a big-endian number. */
enum {
    PACK_SMALL_MAP = 0x80,
    PACK_SMALL_ARRAY = 0x90,
    PACK_SMALL_STRING = 0xa0,
    PACK_FALSE = 0xc2,
    PACK_UINT8 = 0xcc,
    PACK_STRING8 = 0xd9,
    PACK_ARRAY16 = 0xdc,
    PACK_MAP16 = 0xde,
};

static inline void pack(const struct writer *writer, unsigned type, uint32_t number, unsigned bytes)
{
    uint8_t *packed = (uint8_t *)text_extend(writer->out, 1 + bytes);
    packed[0] = (uint8_t)type;
    for (; bytes; bytes--, number >>= 8)
        packed[bytes] = (uint8_t)number;
}

/* The types for 8, 16 and 32 bits follow each other. */
static inline void pack_sized(const struct writer *writer, unsigned type8, uint32_t number)
{
    if (number <= UINT8_MAX)
        pack(writer, type8, number, 1);
    else if (number <= UINT16_MAX)
        pack(writer, type8 + 1, number, 2);
    else
        pack(writer, type8 + 2, number, 4);
}

static inline void pack_number(const struct writer *writer, uint32_t number)
{
    if (number < 128)
        pack(writer, number, 0, 0);
    else
        pack_sized(writer, PACK_UINT8, number);
}

/* Returns the place for its characters, and for the zero that ends any text. */
ALWAYS_INLINE char *pack_string(const struct writer *writer, size_t length)
{
    if (length >= 32) {
        pack_sized(writer, PACK_STRING8, (uint32_t)length);
        return text_extend(writer->out, length);
    }
    char *packed = text_extend(writer->out, 1 + length);
    packed[0] = (char)(PACK_SMALL_STRING | length);
    return packed + 1;
}

ALWAYS_INLINE void pack_word(const struct writer *writer, const char *word)
{
    size_t length = strlen(word);
    memcpy(pack_string(writer, length), word, length);
}

/* A string in two parts. YAML gets a tag, or a name such as "1" would become a number. */
static inline void write_joined(struct writer *writer, const char *start, const char *end)
{
    if (writer->is_yaml) {
        text_print(writer->out, " !str \"%s%s\"", start, end);
        return;
    }
    size_t start_length = strlen(start), end_length = strlen(end);
    char *characters = pack_string(writer, start_length + end_length);
    memcpy(characters, start, start_length + 1);
    memcpy(characters + start_length, end, end_length + 1);
}

static inline void write_word(struct writer *writer, const char *word)
{
    if (writer->is_yaml)
        text_print(writer->out, " %s", word);
    else
        pack_word(writer, word);
}

static inline void write_number(struct writer *writer, uint32_t number)
{
    if (writer->is_yaml)
        text_print(writer->out, " %u", number);
    else
        pack_number(writer, number);
    writer->after_dash = false;
}

static inline void write_false(struct writer *writer)
{
    if (writer->is_yaml)
        text_print(writer->out, " false");
    else
        pack(writer, PACK_FALSE, 0, 0);
}

static inline void begin(struct writer *writer, unsigned small_type, unsigned type16,
                         uint32_t count)
{
    writer->depth++;
    if (writer->is_yaml)
        text_print(writer->out, "%s", count ? "" : " []");
    else if (count < 16)
        pack(writer, small_type | count, 0, 0);
    else
        pack(writer, type16 + (count > UINT16_MAX), count, count > UINT16_MAX ? 4 : 2);
}

static inline void begin_map(struct writer *writer, uint32_t count)
{
    begin(writer, PACK_SMALL_MAP, PACK_MAP16, count);
}

static inline void begin_array(struct writer *writer, uint32_t count)
{
    begin(writer, PACK_SMALL_ARRAY, PACK_ARRAY16, count);
}

static inline void end(struct writer *writer)
{
    writer->depth--;
}

static inline void print_key(struct writer *writer, const char *name)
{
    if (writer->after_dash)
        text_print(writer->out, " %s:", name);
    else
        text_print(writer->out, "\n%*s%s:", 2 * writer->depth, "", name);
    writer->after_dash = false;
}

ALWAYS_INLINE void key(struct writer *writer, const char *name)
{
    if (writer->is_yaml)
        print_key(writer, name);
    else
        pack_word(writer, name);
}

static inline void item(struct writer *writer)
{
    if (writer->is_yaml)
        text_print(writer->out, "\n%*s-", 2 * writer->depth, "");
    writer->after_dash = true;
}

ALWAYS_INLINE void number_field(struct writer *writer, const char *name, uint32_t number)
{
    key(writer, name);
    write_number(writer, number);
}

/* YAML spells a register's number as LLVM does, with its name. */
static inline void register_field(struct writer *writer, const struct isa_register *entry)
{
    if (writer->is_yaml) {
        text_print(writer->out, "\n%*s'0x%x (%s)': 0x%x", 2 * writer->depth, "", entry->number,
                   entry->name, entry->value);
        return;
    }
    pack_number(writer, entry->number);
    pack_number(writer, entry->value);
}

static inline void numbers_field(struct writer *writer, const char *name, const uint32_t *numbers,
                                 uint32_t count)
{
    key(writer, name);
    begin_array(writer, count);
    for (uint32_t i = 0; i < count; i++) {
        item(writer);
        write_number(writer, numbers[i]);
    }
    end(writer);
}

#endif
