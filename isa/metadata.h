/* Writing metadata: MessagePack for the ELF's note, or YAML for assembly, from one walk.
 * Callers sort their keys and values take their shortest form, so the assembler gives the same
 * bytes. Private to isa/, and inline so that the lengths of keys are constants. */
#ifndef ISA_METADATA_H
#define ISA_METADATA_H

#include "isa/object.h"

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
    uint8_t packed[5] = {(uint8_t)type};
    for (unsigned i = 0; i < bytes; i++)
        packed[bytes - i] = (uint8_t)(number >> 8 * i);
    text_append(writer->out, packed, 1 + bytes);
}

/* The types for 8, 16 and 32 bits follow each other. */
static inline void pack_sized(const struct writer *writer, unsigned type8, uint32_t number)
{
    unsigned step = (number > UINT8_MAX) + (number > UINT16_MAX);
    pack(writer, type8 + step, number, 1u << step);
}

/* A string in two parts. YAML gets a tag, or a name such as "1" would become a number. */
static inline void write_joined(struct writer *writer, const char *start, const char *end)
{
    if (writer->is_yaml) {
        text_print(writer->out, " !str \"%s%s\"", start, end);
        return;
    }
    size_t start_length = strlen(start), end_length = strlen(end);
    uint32_t length = (uint32_t)(start_length + end_length);
    if (length < 32)
        pack(writer, PACK_SMALL_STRING | length, 0, 0);
    else
        pack_sized(writer, PACK_STRING8, length);
    text_append(writer->out, start, start_length);
    if (end_length)
        text_append(writer->out, end, end_length);
}

static inline void write_word(struct writer *writer, const char *word)
{
    if (writer->is_yaml)
        text_print(writer->out, " %s", word);
    else
        write_joined(writer, word, "");
}

static inline void write_number(struct writer *writer, uint32_t number)
{
    if (writer->is_yaml)
        text_print(writer->out, " %u", number);
    else if (number < 128)
        pack(writer, number, 0, 0);
    else
        pack_sized(writer, PACK_UINT8, number);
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

static inline void key(struct writer *writer, const char *name)
{
    if (!writer->is_yaml)
        write_joined(writer, name, "");
    else if (writer->after_dash)
        text_print(writer->out, " %s:", name);
    else
        text_print(writer->out, "\n%*s%s:", 2 * writer->depth, "", name);
    writer->after_dash = false;
}

static inline void item(struct writer *writer)
{
    if (writer->is_yaml)
        text_print(writer->out, "\n%*s-", 2 * writer->depth, "");
    writer->after_dash = true;
}

static inline void number_field(struct writer *writer, const char *name, uint32_t number)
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
    write_number(writer, entry->number);
    write_number(writer, entry->value);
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
