/* A kernel as a code object. For AMDHSA that is a shared object with three loaded segments, as a
 * linker would make it; its two symbols stand in both .dynsym and .symtab, since loaders differ in
 * which they read. For AMDPAL it is a relocatable object with some of the same sections. The
 * host's byte order does not matter. */
#include "isa/object.h"
#include "support/bits.h"

enum section {
    NO_SECTION,
    NOTE,
    DYNSYM,
    HASH,
    DYNSTR,
    RODATA,
    TEXT,
    DYNAMIC,
    SYMTAB,
    STRTAB,
    SHSTRTAB,
    SECTION_COUNT
};

enum {
    HEADER_BYTES = 64,
    SEGMENT_HEADER_BYTES = 56,
    SECTION_HEADER_BYTES = 64,
    NOTE_HEADER_BYTES = 20,
    SYMBOL_BYTES = 24,
    DYNAMIC_ENTRY_BYTES = 16,
    PAGE_BYTES = 4096,
    SYMBOL_COUNT = 3, /* none, the code, the descriptor */
    DYNAMIC_ENTRY_COUNT = 6,
};

enum {
    SHT_PROGBITS = 1,
    SHT_SYMTAB,
    SHT_STRTAB,
    SHT_HASH = 5,
    SHT_DYNAMIC,
    SHT_NOTE,
    SHT_DYNSYM = 11
};
enum { SHF_WRITE = 1, SHF_ALLOC = 2, SHF_EXECINSTR = 4 };
enum { PT_LOAD = 1, PT_DYNAMIC = 2, PT_NOTE = 4 };
enum { PF_X = 1, PF_W = 2, PF_R = 4 };

static const struct section_kind {
    char name[10];
    uint8_t type, flags, link, entry_bytes;
    uint8_t pages; /* between offset and address, so that segments share no page */
    uint16_t alignment;
} sections[SECTION_COUNT] = {
    [NOTE] = {".note", SHT_NOTE, SHF_ALLOC, 0, 0, 0, 4},
    [DYNSYM] = {".dynsym", SHT_DYNSYM, SHF_ALLOC, DYNSTR, SYMBOL_BYTES, 0, 8},
    [HASH] = {".hash", SHT_HASH, SHF_ALLOC, DYNSYM, 4, 0, 4},
    [DYNSTR] = {".dynstr", SHT_STRTAB, SHF_ALLOC, 0, 0, 0, 1},
    [RODATA] = {".rodata", SHT_PROGBITS, SHF_ALLOC, 0, 0, 0, 64},
    [TEXT] = {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 0, 0, 1, CODE_ALIGNMENT},
    [DYNAMIC] = {".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, DYNSTR, DYNAMIC_ENTRY_BYTES, 2, 8},
    [SYMTAB] = {".symtab", SHT_SYMTAB, 0, STRTAB, SYMBOL_BYTES, 0, 8},
    [STRTAB] = {".strtab", SHT_STRTAB, 0, 0, 0, 0, 1},
    [SHSTRTAB] = {".shstrtab", SHT_STRTAB, 0, 0, 0, 0, 1},
};

enum { SECTION_NAME_BYTES = sizeof sections[0].name };

/* NO_SECTION starts at offset 0, so the first segment takes in the headers. */
static const struct segment {
    uint8_t type, flags, first, last;
} segments[] = {
    {PT_LOAD, PF_R, NO_SECTION, RODATA},
    {PT_LOAD, PF_R | PF_X, TEXT, TEXT},
    {PT_LOAD, PF_R | PF_W, DYNAMIC, DYNAMIC},
    {PT_DYNAMIC, PF_R | PF_W, DYNAMIC, DYNAMIC},
    {PT_NOTE, PF_R, NOTE, NOTE},
};

/* Each section's place among the headers, or 0 if the object has none such. */
static const uint8_t section_numbers[][SECTION_COUNT] = {
    [ISA_ABI_HSA] = {0, NOTE, DYNSYM, HASH, DYNSTR, RODATA, TEXT, DYNAMIC, SYMTAB, STRTAB,
                     SHSTRTAB},
    [ISA_ABI_PAL] = {[NOTE] = 1, [TEXT] = 2, [SYMTAB] = 3, [STRTAB] = 4, [SHSTRTAB] = 5},
};

struct image {
    const struct isa_kernel *kernel;
    bool is_linked;
    const uint8_t *numbers;
    const char *name;
    uint32_t name_length;
    uint32_t offsets[SECTION_COUNT], sizes[SECTION_COUNT];
    uint32_t section_headers;
    uint8_t *bytes; /* zeroed */
};

/* Each of these returns the end of what it wrote. */
static inline uint8_t *put16(uint8_t *at, uint32_t value)
{
    at[0] = (uint8_t)value;
    at[1] = (uint8_t)(value >> 8);
    return at + 2;
}

static inline uint8_t *put32(uint8_t *at, uint32_t value)
{
    return put16(put16(at, value), value >> 16);
}

static inline uint8_t *put64(uint8_t *at, uint32_t value)
{
    return put32(at, value) + 4;
}

static uint8_t *put_bytes(uint8_t *at, const void *bytes, size_t length)
{
    memcpy(at, bytes, length);
    return at + length;
}

static void put_words(uint8_t *at, const uint32_t *words, size_t count)
{
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) {
        memcpy(at, words, 4 * count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        at = put32(at, words[i]);
}

static uint8_t *start(const struct image *image, enum section section)
{
    return image->bytes + image->offsets[section];
}

static uint32_t address(const struct image *image, enum section section)
{
    return image->is_linked ? image->offsets[section] + sections[section].pages * PAGE_BYTES : 0;
}

static uint32_t segment_count(const struct image *image)
{
    return image->is_linked ? ARRAY_LENGTH(segments) : 0;
}

/* Returns the size of the file. */
static uint32_t lay_out(struct image *image, uint32_t metadata_bytes)
{
    uint32_t *sizes = image->sizes;
    sizes[NOTE] = NOTE_HEADER_BYTES + round_up(metadata_bytes, 4);
    sizes[DYNSYM] = sizes[SYMTAB] = (SYMBOL_COUNT - !image->is_linked) * SYMBOL_BYTES;
    sizes[HASH] = (3 + SYMBOL_COUNT) * 4;
    sizes[DYNSTR] = sizes[STRTAB] = 2 * (1 + image->name_length) + sizeof HSA_DESCRIPTOR_SUFFIX;
    sizes[RODATA] = HSA_DESCRIPTOR_DWORDS * 4;
    sizes[TEXT] = image->kernel->padded_bytes;
    sizes[DYNAMIC] = DYNAMIC_ENTRY_COUNT * DYNAMIC_ENTRY_BYTES;
    sizes[SHSTRTAB] = SECTION_COUNT * SECTION_NAME_BYTES;

    uint32_t end = HEADER_BYTES + segment_count(image) * SEGMENT_HEADER_BYTES;
    for (enum section section = NOTE; section < SECTION_COUNT; section++) {
        if (!image->numbers[section])
            continue;
        image->offsets[section] = round_up(end, sections[section].alignment);
        end = image->offsets[section] + sizes[section];
    }
    image->section_headers = round_up(end, 8);
    return image->section_headers + (image->numbers[SHSTRTAB] + 1U) * SECTION_HEADER_BYTES;
}

static uint32_t hsa_flags(const struct isa_target *target)
{
    enum { SRAM_ECC_ANY = 0x400 };
    static const uint32_t xnack[] = {
        [ISA_XNACK_ANY] = 0x100, [ISA_XNACK_OFF] = 0x200, [ISA_XNACK_ON] = 0x300};
    return target->chip->elf_machine | (isa_has(target, ISA_XNACK) ? xnack[target->xnack] : 0) |
           (isa_has(target, ISA_SRAM_ECC) ? SRAM_ECC_ANY : 0);
}

/* PAL keeps the older flags, which cannot tell "on" from "any". */
static uint32_t pal_flags(const struct isa_target *target)
{
    enum { XNACK = 0x100, SRAM_ECC = 0x200 };
    return target->chip->elf_machine | (isa_may_replay(target) ? XNACK : 0) |
           (isa_has(target, ISA_SRAM_ECC) ? SRAM_ECC : 0);
}

static void write_header(const struct image *image)
{
    enum { CLASS_64 = 2, LITTLE_END = 1, CURRENT = 1, OSABI_HSA = 64, OSABI_PAL = 65 };
    enum { CODE_OBJECT_5 = 3, ET_REL = 1, ET_DYN = 3, EM_AMDGPU = 224 };
    static const uint8_t identities[][16] = {
        [ISA_ABI_HSA] = {0x7f, 'E', 'L', 'F', CLASS_64, LITTLE_END, CURRENT, OSABI_HSA,
                         CODE_OBJECT_5},
        [ISA_ABI_PAL] = {0x7f, 'E', 'L', 'F', CLASS_64, LITTLE_END, CURRENT, OSABI_PAL},
    };
    const struct isa_kernel *kernel = image->kernel;
    uint8_t *at = put_bytes(image->bytes, identities[kernel->abi], sizeof identities[0]);
    at = put16(at, image->is_linked ? ET_DYN : ET_REL);
    at = put16(at, EM_AMDGPU);
    at = put32(at, CURRENT);
    at = put64(at, 0);
    at = put64(at, image->is_linked ? HEADER_BYTES : 0);
    at = put64(at, image->section_headers);
    at = put32(at, (kernel->abi == ISA_ABI_HSA ? hsa_flags : pal_flags)(&kernel->target));
    at = put16(at, HEADER_BYTES);
    at = put16(at, image->is_linked ? SEGMENT_HEADER_BYTES : 0);
    at = put16(at, segment_count(image));
    at = put16(at, SECTION_HEADER_BYTES);
    at = put16(at, image->numbers[SHSTRTAB] + 1U);
    put16(at, image->numbers[SHSTRTAB]);
}

static void write_segment_headers(const struct image *image)
{
    uint8_t *at = image->bytes + HEADER_BYTES;
    for (size_t i = 0; i < ARRAY_LENGTH(segments); i++) {
        const struct segment *segment = &segments[i];
        uint32_t offset = image->offsets[segment->first];
        uint32_t size = image->offsets[segment->last] + image->sizes[segment->last] - offset;
        at = put32(at, segment->type);
        at = put32(at, segment->flags);
        at = put64(at, offset);
        at = put64(at, address(image, segment->first));
        at = put64(at, address(image, segment->first));
        at = put64(at, size);
        at = put64(at, size);
        at = put64(at, segment->type == PT_LOAD ? PAGE_BYTES : sections[segment->first].alignment);
    }
}

static void write_section_headers(const struct image *image)
{
    uint8_t *at = image->bytes + image->section_headers + SECTION_HEADER_BYTES;
    for (enum section section = NOTE; section < SECTION_COUNT; section++) {
        if (!image->numbers[section])
            continue;
        const struct section_kind *kind = &sections[section];
        bool has_symbols = kind->type == SHT_SYMTAB || kind->type == SHT_DYNSYM;
        uint32_t name = section * SECTION_NAME_BYTES;
        put_bytes(start(image, SHSTRTAB) + name, kind->name, SECTION_NAME_BYTES);
        at = put32(at, name);
        at = put32(at, kind->type);
        at = put64(at, kind->flags);
        at = put64(at, kind->flags & SHF_ALLOC ? address(image, section) : 0);
        at = put64(at, image->offsets[section]);
        at = put64(at, image->sizes[section]);
        at = put32(at, image->numbers[kind->link]);
        at = put32(at, has_symbols ? 1 : 0); /* the first global symbol */
        at = put64(at, kind->alignment);
        at = put64(at, kind->entry_bytes);
    }
}

static void write_note(const struct image *image, const struct text *metadata)
{
    enum { NT_AMDGPU_METADATA = 32 };
    static const char owner[8] = "AMDGPU";
    uint8_t *at = put32(start(image, NOTE), sizeof "AMDGPU");
    at = put32(at, (uint32_t)metadata->length);
    at = put32(at, NT_AMDGPU_METADATA);
    at = put_bytes(at, owner, sizeof owner);
    put_bytes(at, metadata->bytes, metadata->length);
}

static uint8_t *put_symbol(const struct image *image, uint8_t *at, uint32_t name,
                           enum section section, uint32_t size)
{
    enum { GLOBAL_OBJECT = 0x11, GLOBAL_FUNCTION = 0x12, PROTECTED = 3 };
    at = put32(at, name);
    *at++ = section == TEXT ? GLOBAL_FUNCTION : GLOBAL_OBJECT;
    *at++ = PROTECTED;
    at = put16(at, image->numbers[section]);
    at = put64(at, address(image, section));
    return put64(at, size);
}

static void write_symbols(const struct image *image, enum section table)
{
    uint32_t code_name = 1, descriptor_name = 2 + image->name_length;
    uint8_t *names = start(image, sections[table].link);
    put_bytes(names + code_name, image->name, image->name_length);
    uint8_t *at = start(image, table) + SYMBOL_BYTES;
    at = put_symbol(image, at, code_name, TEXT, image->kernel->code_bytes);
    if (!image->numbers[RODATA])
        return;
    put_bytes(put_bytes(names + descriptor_name, image->name, image->name_length),
              HSA_DESCRIPTOR_SUFFIX, sizeof HSA_DESCRIPTOR_SUFFIX);
    put_symbol(image, at, descriptor_name, RODATA, image->sizes[RODATA]);
}

static void write_dynamic(const struct image *image)
{
    enum { DT_HASH = 4, DT_STRTAB = 5, DT_SYMTAB = 6, DT_STRSZ = 10, DT_SYMENT = 11 };
    /* One bucket, whose chain runs through both symbols, suits any name. */
    static const uint32_t hash[3 + SYMBOL_COUNT] = {1, SYMBOL_COUNT, 1, 0, 2, 0};
    put_words(start(image, HASH), hash, ARRAY_LENGTH(hash));

    const uint32_t entries[DYNAMIC_ENTRY_COUNT][2] = {
        {DT_SYMTAB, address(image, DYNSYM)}, {DT_SYMENT, SYMBOL_BYTES},
        {DT_STRTAB, address(image, DYNSTR)}, {DT_STRSZ, image->sizes[DYNSTR]},
        {DT_HASH, address(image, HASH)},
    };
    uint8_t *at = start(image, DYNAMIC);
    for (size_t i = 0; i < DYNAMIC_ENTRY_COUNT; i++)
        at = put64(put64(at, entries[i][0]), entries[i][1]);
}

static void write_hsa_parts(const struct image *image)
{
    uint32_t descriptor[HSA_DESCRIPTOR_DWORDS];
    isa_descriptor(image->kernel, address(image, TEXT) - address(image, RODATA), descriptor);
    put_words(start(image, RODATA), descriptor, HSA_DESCRIPTOR_DWORDS);
    write_segment_headers(image);
    write_symbols(image, DYNSYM);
    write_dynamic(image);
}

void isa_write_elf(struct context *context, const struct isa_kernel *kernel, struct text *out)
{
    bool is_hsa = kernel->abi == ISA_ABI_HSA;
    struct text metadata = {.arena = &context->scratch};
    (is_hsa ? isa_write_hsa_metadata : isa_write_pal_metadata)(kernel, METADATA_MESSAGEPACK,
                                                               &metadata);
    struct image image = {
        .kernel = kernel,
        .is_linked = is_hsa,
        .numbers = section_numbers[kernel->abi],
        .name = is_hsa ? kernel->name : isa_hardware_stage(kernel)->symbol,
    };
    image.name_length = (uint32_t)strlen(image.name);
    uint32_t size = lay_out(&image, (uint32_t)metadata.length);
    image.bytes = memset(text_extend(out, size), 0, size);

    write_header(&image);
    write_note(&image, &metadata);
    write_symbols(&image, SYMTAB);
    if (is_hsa)
        write_hsa_parts(&image);
    put_words(start(&image, TEXT), kernel->code, kernel->padded_bytes / 4);
    write_section_headers(&image);
}
