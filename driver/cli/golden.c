/* Finds the first difference that means something to a reader: the line of a text, or the place in
 * the code. A code object's headers come first, but they change whenever anything does. */
#include "driver/cli/golden.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "driver/cli/input.h"

static size_t common_length(struct bytes a, struct bytes b)
{
    size_t length = 0;
    while (length < a.size && length < b.size && a.start[length] == b.start[length])
        length++;
    return length;
}

static bool are_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && common_length(a, b) == a.size;
}

/* Empty if it is not all there. */
static struct bytes slice(struct bytes whole, uint64_t offset, uint64_t size)
{
    if (offset > whole.size || size > whole.size - offset)
        return (struct bytes){"", 0};
    return (struct bytes){whole.start + offset, size};
}

static Elf64_Shdr section_header(struct bytes elf, const Elf64_Ehdr *header, unsigned index)
{
    Elf64_Shdr section = {0};
    struct bytes place = slice(elf, header->e_shoff + index * sizeof section, sizeof section);
    memcpy(&section, place.start, place.size);
    return section;
}

static struct bytes find_section(struct bytes elf, const char *name)
{
    Elf64_Ehdr header = {0};
    if (elf.size >= sizeof header && !memcmp(elf.start, ELFMAG, SELFMAG))
        memcpy(&header, elf.start, sizeof header);
    uint64_t names = section_header(elf, &header, header.e_shstrndx).sh_offset;
    struct bytes wanted = {name, strlen(name) + 1};
    for (unsigned i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section = section_header(elf, &header, i);
        if (are_equal(slice(elf, names + section.sh_name, wanted.size), wanted))
            return slice(elf, section.sh_offset, section.sh_size);
    }
    return (struct bytes){"", 0};
}

static char *describe_bytes(const char *part, struct bytes now, struct bytes stored)
{
    size_t at = common_length(now, stored);
    return format_string("at byte %zu (0x%zx) of %s, which has %zu bytes and had %zu", at, at, part,
                         now.size, stored.size);
}

static char *describe_binary(struct bytes now, struct bytes stored)
{
    static const struct {
        const char *section, *meaning;
    } parts[] = {
        {".text", "the code (.text)"},
        {".rodata", "the kernel descriptor (.rodata)"},
        {".note", "the metadata (.note)"},
    };
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        struct bytes new_part = find_section(now, parts[i].section);
        struct bytes old_part = find_section(stored, parts[i].section);
        if (new_part.size && old_part.size && !are_equal(new_part, old_part))
            return describe_bytes(parts[i].meaning, new_part, old_part);
    }
    return describe_bytes("the file", now, stored);
}

/* Both end in a zero byte. */
static char *describe_text(struct bytes now, struct bytes stored)
{
    size_t line = 1, line_start = 0, length = common_length(now, stored);
    for (size_t i = 0; i < length; i++) {
        if (now.start[i] == '\n') {
            line++;
            line_start = i + 1;
        }
    }
    const char *new_line = now.start + line_start, *old_line = stored.start + line_start;
    new_line += strspn(new_line, " \t");
    old_line += strspn(old_line, " \t");
    return format_string("at line %zu, which is '%.*s' and was '%.*s'", line,
                         (int)strcspn(new_line, "\n"), new_line, (int)strcspn(old_line, "\n"),
                         old_line);
}

static struct bytes without_last_newline(struct bytes text)
{
    text.size -= text.size && text.start[text.size - 1] == '\n';
    return text;
}

static enum exit_status compare(const char *name, struct input *golden, struct bytes output,
                                bool is_binary)
{
    if (!is_binary)
        input_clean_text(golden);
    struct bytes stored = {golden->bytes, golden->size};
    if (is_binary ? are_equal(output, stored)
                  : are_equal(without_last_newline(output), without_last_newline(stored)))
        return EXIT_DONE;
    char *where = is_binary ? describe_binary(output, stored) : describe_text(output, stored);
    diagnose(name, "error", "the output differs from %s %s", golden->name, where);
    free(where);
    return EXIT_DIFFERENT;
}

enum exit_status golden_check(const char *name, const char *golden_path, struct bytes output,
                              bool is_binary)
{
    struct input golden;
    enum exit_status status = input_read_bytes(&golden, golden_path)
                                  ? compare(name, &golden, output, is_binary)
                                  : EXIT_INVALID;
    free(golden.bytes);
    return status;
}
