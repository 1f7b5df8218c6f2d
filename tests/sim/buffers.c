/* Buffer instructions: descriptors, range checks, swizzling and formats. */
#include "memory.h"

enum { STRUCTURED_WITH_OFFSET, STRUCTURED, UNCHECKED, RAW };

struct buffer read_buffer_descriptor(const struct wave *wave, const struct operand *operand)
{
    const uint32_t *words = &wave->sgprs[operand->reg];
    unsigned swizzle = words[1] >> (wave->generation >= GFX11 ? 30 : 31);
    unsigned element_size = wave->generation == GFX8 ? field(words[3], 19, 2) : swizzle;
    return (struct buffer){.base = (uint64_t)sign_extend(sgpr_pair(wave, operand->reg), 48),
                           .stride = field(words[1], 16, 14),
                           .element_bytes = swizzle ? 2u << element_size : 0,
                           .index_stride = 8u << field(words[3], 21, 2),
                           .adds_lane = field(words[3], 23, 1),
                           .records = words[2],
                           .word3 = words[3]};
}

static unsigned range_check(const struct wave *wave, const struct instruction *instruction,
                            const struct buffer *buffer)
{
    if (wave->generation <= GFX9 && buffer->adds_lane && !instruction->idxen)
        return UNCHECKED;
    if (wave->generation == GFX8 && !buffer->element_bytes)
        return RAW;
    if (wave->generation <= GFX9)
        return buffer->stride && instruction->idxen ? STRUCTURED : RAW;
    unsigned check = field(buffer->word3, 28, 2);
    bool by_record = wave->generation >= GFX11 && buffer->element_bytes && buffer->stride;
    return check == RAW && by_record ? STRUCTURED_WITH_OFFSET : check;
}

/* Plain dwords are checked one by one; anything else passes whole or not at all. */
static uint8_t bytes_in_range(const struct access *access, unsigned bytes, uint64_t offset,
                              uint64_t limit)
{
    if (offset + bytes <= limit)
        return (uint8_t)bytes;
    bool whole = is_atomic(access->instruction) || access->converts;
    return offset >= limit || whole ? 0 : (uint8_t)((limit - offset) & ~3u);
}

/* Scratch interleaves the lanes' dwords. Returns what base and soffset add to each lane's offset.
 */
static uint64_t scratch_start(const struct wave *wave, const struct buffer *buffer, uint64_t start)
{
    if (buffer->stride || buffer->element_bytes != 4 || buffer->index_stride != wave->size)
        report(wave->machine, "bad-descriptor",
               "it is swizzled, but not as this wave's scratch is");
    int64_t offset = (int64_t)(start - wave->scratch_base);
    if (offset % (4 * (int64_t)wave->size))
        report(wave->machine, "scratch-bounds",
               "base and soffset lead %lld bytes into the wave's scratch, which mixes up the lanes",
               (long long)offset);
    return (uint64_t)(offset / (int64_t)wave->size);
}

static bool is_scratch(const struct buffer *buffer)
{
    return buffer->element_bytes && (buffer->adds_lane || !buffer->stride);
}

/* Swizzling interleaves the records of `index_stride` consecutive indices, an element at a time. */
static uint64_t record_offset(const struct wave *wave, const struct buffer *buffer, uint64_t index,
                              uint64_t offset, unsigned bytes)
{
    uint64_t element = buffer->element_bytes, group = buffer->index_stride;
    if (!element)
        return index * buffer->stride + offset;
    if (offset % element + bytes > element)
        report(wave->machine, "misaligned", "it crosses an element of a swizzled buffer");
    return (index / group * buffer->stride + offset / element * element) * group +
           index % group * element + offset % element;
}

/* With the lane added, GCN's data format holds the stride's upper bits. */
static void check_descriptor(const struct wave *wave, const struct buffer *buffer)
{
    bool gcn = wave->generation <= GFX9;
    uint32_t format = gcn ? field(buffer->word3, 15, 4) : field(buffer->word3, 12, 7);
    if (buffer->records &&
        ((format == 0) != (gcn && buffer->adds_lane) || field(buffer->word3, 30, 2)))
        report(wave->machine, "bad-descriptor", "dword 3, %#x, is not that of a plain buffer",
               buffer->word3);
    if (buffer->records && wave->generation >= GFX12 &&
        (field(buffer->word3, 18, 2) || field(buffer->word3, 24, 2)))
        report(wave->machine, "unsupported",
               "scaled strides and compressed buffers are not simulated");
}

/* A typed instruction names the format, and reads 0 for the channels that it lacks. */
static void set_format(struct wave *wave, struct access *access, const struct buffer *buffer)
{
    const struct instruction *instruction = access->instruction;
    bool typed = instruction->opcode->format == MTBUF;
    unsigned code = typed ? instruction->format : field(buffer->word3, 12, 7);
    if (wave->generation <= GFX9)
        code = typed ? field(code, 0, 4) | code >> 4 << 6 : code >> 3 | field(code, 0, 3) << 6;
    struct conversion conversion = {.swizzle = (uint16_t)field(buffer->word3, 0, 12)};
    if (!find_texel_format(wave->generation, code, &conversion.format) &&
        (typed || buffer->records))
        report(wave->machine, typed ? "illegal-operand" : "bad-descriptor",
               "there is no buffer format %#x", code);
    if (typed)
        conversion.swizzle = (uint16_t)field(07654, 0, 3 * conversion.format.channels);
    conversion.format.unsigned_alpha =
        wave->generation == GFX8 && conversion.format.bits[3] == 2 && instruction->classes & LOADS;
    set_conversion(wave, access, &conversion);
}

/* RDNA faults on an element that is aligned neither to its size nor to a dword. */
static void check_element_alignment(const struct wave *wave, const struct access *access,
                                    uint64_t address)
{
    const struct texel_format *format = &access->conversion.format;
    unsigned unit =
        wave->generation <= GFX9 && format->bits[0] % 8 == 0 ? format->bits[0] / 8u : format->bytes;
    if (address % (unit < 4 ? unit : 4))
        report(wave->machine, "misaligned", "an element of %u bytes at %#llx", format->bytes,
               (unsigned long long)address);
}

static void place_lane(struct wave *wave, struct access *access, const struct buffer *buffer,
                       uint64_t lane)
{
    const struct instruction *instruction = access->instruction;
    const struct operand *address = &instruction->source[ADDRESS];
    uint64_t soffset = read_scalar(wave, &instruction->source[OFFSET]);
    uint64_t index = (instruction->idxen ? lane_dword(wave, address, 0, lane) : 0) +
                     (buffer->adds_lane ? lane : 0);
    uint32_t offset =
        (uint32_t)instruction->immediate +
        (instruction->offen ? lane_dword(wave, address, instruction->idxen, lane) : 0);
    if (is_scratch(buffer)) {
        place_in_scratch(wave, access, lane,
                         scratch_start(wave, buffer, buffer->base + soffset) + offset);
        return;
    }
    uint8_t *length = &access->length[lane];
    uint64_t total = soffset + record_offset(wave, buffer, index, offset, *length);
    unsigned check = range_check(wave, instruction, buffer);
    if (check == RAW)
        *length = bytes_in_range(access, *length, total, buffer->records);
    else if ((check == UNCHECKED ? 0 : index) >= buffer->records)
        *length = 0;
    else if (check == STRUCTURED_WITH_OFFSET)
        *length = bytes_in_range(access, *length, offset, buffer->stride);
    if (*length && access->converts)
        check_element_alignment(wave, access, buffer->base + total);
    if (*length)
        place_in_global(wave, access, lane, buffer->base + total);
}

void execute_buffer(struct wave *wave, const struct instruction *instruction)
{
    struct buffer buffer = read_buffer_descriptor(wave, &instruction->source[BASE]);
    struct access access;
    begin_access(wave, instruction, &access, DATA);
    if (access.lanes && !is_scratch(&buffer))
        check_descriptor(wave, &buffer);
    if (access.lanes && is_scratch(&buffer) && (instruction->idxen || !buffer.adds_lane))
        report(wave->machine, "bad-descriptor",
               "it is swizzled, but not as this wave's scratch is");
    if (access.lanes && instruction->operation->traits & FORMATTED)
        set_format(wave, &access, &buffer);
    for_each_lane(lane, access.lanes) place_lane(wave, &access, &buffer, lane);
    access.touches_ring = buffer.element_bytes && !is_scratch(&buffer);
    issue_vector_access(wave, &access);
}
