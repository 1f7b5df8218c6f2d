/* Scalar loads. They happen as they issue. Those of whole dwords ignore an address's two low bits.
 */
#include "memory.h"

/* The bytes that go into one register. */
static unsigned unit_of(const struct instruction *instruction)
{
    return instruction->operation->variant < 4 ? instruction->operation->variant : 4;
}

static uint64_t aligned(const struct wave *wave, const struct instruction *instruction,
                        uint64_t address)
{
    if (unit_of(instruction) == 2 && address % 2)
        report(wave->machine, "misaligned", "a 16-bit scalar load at %#llx",
               (unsigned long long)address);
    return address - address % unit_of(instruction);
}

static uint32_t load_dword(struct wave *wave, const struct instruction *instruction,
                           uint64_t address)
{
    uint32_t dword = 0;
    unsigned bytes = unit_of(instruction);
    read_device_memory(wave, instruction, address, bytes, &dword);
    return instruction->operation->traits & SIGNED ? (uint32_t)sign_extend(dword, 8 * bytes)
                                                   : dword;
}

static void write_dword(struct wave *wave, const struct instruction *instruction, unsigned index,
                        uint32_t value)
{
    if (instruction->result.kind == REGISTER)
        wave->sgprs[instruction->result.reg + index] = value;
}

static uint64_t total_offset(const struct wave *wave, const struct instruction *instruction)
{
    return read_scalar(wave, &instruction->source[OFFSET]) + (uint64_t)instruction->immediate;
}

/* A load that is aligned to its size stays in one page, so it may be wider than what it is after.
 * What it finds past the end of the buffer is garbage. */
static void load(struct wave *wave, const struct instruction *instruction)
{
    uint64_t address =
        aligned(wave, instruction,
                read_scalar(wave, &instruction->source[BASE]) + total_offset(wave, instruction));
    unsigned bytes = instruction->operation->variant;
    const struct sim_region *region =
        find_region(wave->machine, address,
                    bytes == 12 || address % bytes ? bytes : unit_of(instruction), false);
    for (unsigned at = 0; at < bytes; at += 4) {
        bool inside = address + at - region->address < region->size;
        write_dword(wave, instruction, at / 4,
                    inside ? load_dword(wave, instruction, address + at)
                           : (uint32_t)next_random(wave->machine));
    }
    count_event(wave, SMEM_QUEUE, instruction, TO_MEMORY);
}

static void load_from_buffer(struct wave *wave, const struct instruction *instruction)
{
    struct buffer buffer = read_buffer_descriptor(wave, &instruction->source[BASE]);
    uint64_t size = (uint64_t)buffer.records * (buffer.stride ? buffer.stride : 1);
    uint64_t offset = aligned(wave, instruction, total_offset(wave, instruction));
    uint64_t base = aligned(wave, instruction, buffer.base);
    for (unsigned at = 0; at < instruction->operation->variant; at += 4)
        write_dword(wave, instruction, at / 4,
                    offset + at + unit_of(instruction) <= size
                        ? load_dword(wave, instruction, base + offset + at)
                        : 0);
    count_event(wave, SMEM_QUEUE, instruction, TO_MEMORY);
}

static void read_clock(struct wave *wave, const struct instruction *instruction)
{
    write_scalar(wave, &instruction->result, wave->cycle);
    count_event(wave, SMEM_QUEUE, instruction, TO_MEMORY);
}

static void read_real_time(struct wave *wave, const struct instruction *instruction)
{
    write_scalar(wave, &instruction->result, real_time(wave));
    count_event(wave, SMEM_QUEUE, instruction, TO_MEMORY);
}

#define LOAD(names, bytes) {names, load, {NULL}, {NONE}, 0, LOADS, bytes}
#define BUFFER_LOAD(names, bytes) \
    {names, load_from_buffer, {NULL}, {NONE}, THROUGH_DESCRIPTOR, LOADS, bytes}

const struct operation scalar_memory_operations[] = {
    LOAD("load_dword load_b32", 4),
    LOAD("load_dwordx2 load_b64", 8),
    LOAD("load_b96", 12),
    LOAD("load_dwordx4 load_b128", 16),
    LOAD("load_dwordx8 load_b256", 32),
    LOAD("load_dwordx16 load_b512", 64),
    BUFFER_LOAD("buffer_load_dword buffer_load_b32", 4),
    BUFFER_LOAD("buffer_load_dwordx2 buffer_load_b64", 8),
    BUFFER_LOAD("buffer_load_b96", 12),
    BUFFER_LOAD("buffer_load_dwordx4 buffer_load_b128", 16),
    BUFFER_LOAD("buffer_load_dwordx8 buffer_load_b256", 32),
    BUFFER_LOAD("buffer_load_dwordx16 buffer_load_b512", 64),
    LOAD("load_u8", 1),
    LOAD("load_u16", 2),
    BUFFER_LOAD("buffer_load_u8", 1),
    BUFFER_LOAD("buffer_load_u16", 2),
    {"load_i8", load, {NULL}, {NONE}, SIGNED, LOADS, 1},
    {"load_i16", load, {NULL}, {NONE}, SIGNED, LOADS, 2},
    {"buffer_load_i8", load_from_buffer, {NULL}, {NONE}, THROUGH_DESCRIPTOR | SIGNED, LOADS, 1},
    {"buffer_load_i16", load_from_buffer, {NULL}, {NONE}, THROUGH_DESCRIPTOR | SIGNED, LOADS, 2},
    {"memtime", read_clock, {NULL}, {U64}, 0, 0, 8},
    {"memrealtime", read_real_time, {NULL}, {U64}, 0, 0, 8},
    {0},
};
