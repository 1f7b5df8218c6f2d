/* Performs an access: moves each lane's bytes between memory and registers, lowest lane first. */
#include "memory.h"

#include <string.h>

/* With SRAM ECC a d16 load writes the whole register, so the other half becomes garbage. */
uint32_t merge_half(struct wave *wave, unsigned traits, uint32_t old, uint32_t value)
{
    if (wave->machine->program->sram_ecc)
        old = (uint32_t)next_random(wave->machine);
    return traits & D16_HIGH ? (old & 0xffff) | value << 16 : (old & 0xffff0000) | (value & 0xffff);
}

static void write_result(struct wave *wave, const struct access *access, uint64_t lane,
                         const uint32_t *dwords, unsigned count)
{
    const struct operation *operation = access->instruction->operation;
    unsigned reg = access->instruction->result.reg + access->result_dword;
    uint32_t first = dwords[0];
    if (operation->traits & SIGNED)
        first = (uint32_t)sign_extend(first, 8 * operation->variant);
    if (access->instruction->classes & LDS_DMA) {
        memcpy(wave->group->lds + (uint32_t)(access->lds_start + 4 * lane), &first, sizeof first);
        return;
    }
    if (operation->traits & (D16 | D16_HIGH))
        first = merge_half(wave, operation->traits, vgpr(wave, reg)[lane], first);
    vgpr(wave, reg)[lane] = first;
    for (unsigned i = 1; i < count; i++)
        vgpr(wave, reg + i)[lane] = dwords[i];
}

static bool is_cached(const struct wave *wave, const struct access *access, uint64_t lane)
{
    return wave->machine->caches && access->global_lanes >> lane & 1;
}

static void load(struct wave *wave, const struct access *access, uint64_t lane)
{
    uint32_t dwords[MAX_ACCESS_DWORDS] = {0};
    if (is_cached(wave, access, lane))
        cached_read(wave, access->instruction, access->address[lane], access->bytes[lane],
                    access->length[lane], (uint8_t *)dwords);
    else if (access->length[lane])
        copy_bytes(dwords, access->bytes[lane], access->length[lane]);
    const struct instruction *instruction = access->instruction;
    unsigned count = instruction->operation->variant / 4;
    if (access->converts) {
        double channels[4];
        unpack_texel(&access->conversion.format, dwords, channels);
        count = select_components(instruction, &access->conversion, channels, dwords);
    }
    if (instruction->d16)
        write_components(wave, instruction, lane, dwords, count);
    else
        write_result(wave, access, lane, dwords, count);
}

void read_device_memory(struct wave *wave, const struct instruction *instruction, uint64_t address,
                        unsigned bytes, void *result)
{
    const struct sim_region *region = find_region(wave->machine, address, bytes, false);
    const uint8_t *memory = region->bytes + (address - region->address);
    if (wave->machine->caches && region->writable)
        cached_read(wave, instruction, address, memory, bytes, result);
    else
        copy_bytes(result, memory, bytes);
}

static void store(struct wave *wave, const struct access *access, uint64_t lane, const void *data)
{
    if (access->length[lane])
        copy_bytes(access->bytes[lane], data, access->length[lane]);
    if (is_cached(wave, access, lane))
        note_write(wave, access->instruction, access->address[lane], access->bytes[lane],
                   access->length[lane]);
}

static uint64_t atomic_operand(const uint32_t *dwords, enum type type)
{
    if (type_bits(type) == 64)
        return dwords[0] | (uint64_t)dwords[1] << 32;
    return type == I32 ? (uint64_t)sign_extend(dwords[0], 32) : dwords[0];
}

static void modify(struct wave *wave, const struct access *access, uint64_t lane)
{
    const struct operation *operation = access->instruction->operation;
    enum type type = operation->types[0];
    unsigned dwords = operation->variant / 4;
    const uint32_t *data = access->data[lane];
    uint32_t old[MAX_ACCESS_DWORDS] = {0};
    if (access->length[lane])
        memcpy(old, access->bytes[lane], access->length[lane]);
    bool reversed = operation->traits & COMPARE_FIRST;
    struct atomic atomic = {.old = atomic_operand(old, type),
                            .value = atomic_operand(reversed ? data + dwords : data, type),
                            .bits = type_bits(type),
                            .number_wins = wave->generation >= GFX12};
    if (operation->traits & TWO_OPERANDS)
        atomic.second = atomic_operand(reversed ? data : data + dwords, type);
    uint64_t updated = operation->atomic(&atomic);
    store(wave, access, lane, &updated);
    if (access->instruction->result.kind != ABSENT)
        write_result(wave, access, lane, old, dwords);
}

void perform_access(struct wave *wave, const struct access *access)
{
    const struct instruction *instruction = access->instruction;
    for_each_lane(lane, access->lanes)
    {
        if (is_atomic(instruction))
            modify(wave, access, lane);
        else if (instruction->classes & STORES)
            store(wave, access, lane, access->data[lane]);
        else
            load(wave, access, lane);
    }
}
