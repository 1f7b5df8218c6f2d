/* The kernel's metadata: MessagePack for the ELF's note, or YAML for assembly, from one walk.
 * Keys are sorted and values take their shortest form, so the assembler gives the same bytes. */
#include "isa/hsa.h"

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

static void pack(const struct writer *writer, unsigned type, uint32_t number, unsigned bytes)
{
    uint8_t packed[5] = {(uint8_t)type};
    for (unsigned i = 0; i < bytes; i++)
        packed[bytes - i] = (uint8_t)(number >> 8 * i);
    text_append(writer->out, packed, 1 + bytes);
}

/* The types for 8, 16 and 32 bits follow each other. */
static void pack_sized(const struct writer *writer, unsigned type8, uint32_t number)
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

static void write_word(struct writer *writer, const char *word)
{
    if (writer->is_yaml)
        text_print(writer->out, " %s", word);
    else
        write_joined(writer, word, "");
}

static void write_number(struct writer *writer, uint32_t number)
{
    if (writer->is_yaml)
        text_print(writer->out, " %u", number);
    else if (number < 128)
        pack(writer, number, 0, 0);
    else
        pack_sized(writer, PACK_UINT8, number);
    writer->after_dash = false;
}

static void write_false(struct writer *writer)
{
    if (writer->is_yaml)
        text_print(writer->out, " false");
    else
        pack(writer, PACK_FALSE, 0, 0);
}

static void begin(struct writer *writer, unsigned small_type, unsigned type16, uint32_t count)
{
    writer->depth++;
    if (writer->is_yaml)
        text_print(writer->out, "%s", count ? "" : " []");
    else if (count < 16)
        pack(writer, small_type | count, 0, 0);
    else
        pack(writer, type16 + (count > UINT16_MAX), count, count > UINT16_MAX ? 4 : 2);
}

static void begin_map(struct writer *writer, uint32_t count)
{
    begin(writer, PACK_SMALL_MAP, PACK_MAP16, count);
}

static void begin_array(struct writer *writer, uint32_t count)
{
    begin(writer, PACK_SMALL_ARRAY, PACK_ARRAY16, count);
}

static void end(struct writer *writer)
{
    writer->depth--;
}

static void key(struct writer *writer, const char *name)
{
    if (!writer->is_yaml)
        write_joined(writer, name, "");
    else if (writer->after_dash)
        text_print(writer->out, " %s:", name);
    else
        text_print(writer->out, "\n%*s%s:", 2 * writer->depth, "", name);
    writer->after_dash = false;
}

static void item(struct writer *writer)
{
    if (writer->is_yaml)
        text_print(writer->out, "\n%*s-", 2 * writer->depth, "");
    writer->after_dash = true;
}

static void number_field(struct writer *writer, const char *name, uint32_t number)
{
    key(writer, name);
    write_number(writer, number);
}

static void numbers_field(struct writer *writer, const char *name, const uint32_t *numbers,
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

static void write_argument(struct writer *writer, const struct isa_argument *argument)
{
    begin_map(writer, 4 + argument->is_address);
    if (argument->is_address) {
        key(writer, ".address_space");
        write_word(writer, "global");
    }
    key(writer, ".name");
    write_word(writer, argument->name);
    number_field(writer, ".offset", argument->offset_bytes);
    number_field(writer, ".size", argument->size_bytes);
    key(writer, ".value_kind");
    write_word(writer, argument->is_address ? "global_buffer" : "by_value");
    end(writer);
}

static void write_kernel(struct writer *writer, const struct isa_kernel *kernel)
{
    const uint32_t *size = kernel->workgroup_size;
    bool has_wgp = isa_has(&kernel->target, ISA_WGP);
    begin_map(writer, 15 + has_wgp);
    key(writer, ".args");
    begin_array(writer, kernel->arguments.count);
    for (uint32_t i = 0; i < kernel->arguments.count; i++) {
        item(writer);
        write_argument(writer, &kernel->arguments.items[i]);
    }
    end(writer);
    number_field(writer, ".group_segment_fixed_size", kernel->lds_bytes);
    number_field(writer, ".kernarg_segment_align", HSA_ARGUMENT_ALIGNMENT);
    number_field(writer, ".kernarg_segment_size", isa_argument_bytes(kernel));
    number_field(writer, ".max_flat_workgroup_size", size[0] * size[1] * size[2]);
    key(writer, ".name");
    write_joined(writer, kernel->name, "");
    number_field(writer, ".private_segment_fixed_size", kernel->scratch_bytes);
    numbers_field(writer, ".reqd_workgroup_size", size, 3);
    number_field(writer, ".sgpr_count", isa_allocated_sgprs(kernel));
    number_field(writer, ".sgpr_spill_count", kernel->spilled_sgprs);
    key(writer, ".symbol");
    write_joined(writer, kernel->name, HSA_DESCRIPTOR_SUFFIX);
    key(writer, ".uses_dynamic_stack");
    write_false(writer);
    number_field(writer, ".vgpr_count", isa_allocated_vgprs(kernel));
    number_field(writer, ".vgpr_spill_count", kernel->spilled_vgprs);
    number_field(writer, ".wavefront_size", kernel->target.wave_size);
    if (has_wgp)
        number_field(writer, ".workgroup_processor_mode", kernel->wgp_mode);
    end(writer);
}

static void write_target(struct writer *writer, const struct isa_target *target)
{
    char id[64] = HSA_TRIPLE;
    strncat(id, target->chip->name, sizeof id - sizeof HSA_TRIPLE);
    write_joined(writer, id, isa_xnack_suffix(target));
}

void isa_write_metadata(const struct isa_kernel *kernel, enum isa_metadata_syntax syntax,
                        struct text *out)
{
    static const uint32_t version_of_code_object_5[] = {1, 2};
    struct writer writer = {.out = out, .is_yaml = syntax == METADATA_YAML, .depth = -1};
    begin_map(&writer, 3);
    key(&writer, "amdhsa.kernels");
    begin_array(&writer, 1);
    item(&writer);
    write_kernel(&writer, kernel);
    end(&writer);
    key(&writer, "amdhsa.target");
    write_target(&writer, &kernel->target);
    numbers_field(&writer, "amdhsa.version", version_of_code_object_5, 2);
    end(&writer);
}
