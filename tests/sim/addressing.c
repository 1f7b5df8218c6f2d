/* Finds the bytes that each lane of an LDS, global, scratch or flat instruction touches,
 * and reports any that the kernel does not own. */
#include "memory.h"

static bool region_holds(const struct sim_region *region, uint64_t address, unsigned bytes,
                         bool store)
{
    uint64_t size = store ? region->size : (region->size + 3) & ~3ull;
    return address - region->address < size && address - region->address + bytes <= size;
}

static uint64_t distance(const struct sim_region *region, uint64_t address)
{
    if (address < region->address)
        return region->address - address;
    return address - region->address < region->size ? 0
                                                    : address - region->address - region->size + 1;
}

static const struct sim_region *nearest(const struct sim_region *best,
                                        const struct sim_region *regions, unsigned count,
                                        uint64_t address)
{
    for (const struct sim_region *region = regions; region < regions + count; region++)
        if (distance(region, address) < distance(best, address))
            best = region;
    return best;
}

const struct sim_region *find_region(struct machine *machine, uint64_t address, unsigned bytes,
                                     bool store)
{
    const struct sim_region *region = machine->last_region;
    if (!region_holds(region, address, bytes, store)) {
        const struct sim_dispatch *dispatch = machine->dispatch;
        region = nearest(region, machine->program->segments, SIM_MAX_SEGMENTS, address);
        region = nearest(region, dispatch->regions, dispatch->region_count, address);
        if (!region_holds(region, address, bytes, store))
            report(machine, "global-bounds",
                   "%u bytes at %#llx are outside every buffer: offset %lld from %s, of %llu bytes",
                   bytes, (unsigned long long)address, (long long)(address - region->address),
                   region->name, (unsigned long long)region->size);
        machine->last_region = region;
    }
    if (store && !region->writable)
        report(machine, "read-only", "it writes to %s", region->name);
    return region;
}

static void check_alignment(const struct wave *wave, const struct access *access, uint64_t address)
{
    const struct instruction *instruction = access->instruction;
    if (is_atomic(instruction) && address % instruction->operation->variant)
        report(wave->machine, "misaligned", "an atomic at %#llx", (unsigned long long)address);
}

void place_in_global(struct wave *wave, struct access *access, uint64_t lane, uint64_t address)
{
    unsigned bytes = access->length[lane];
    const struct sim_region *region =
        find_region(wave->machine, address, bytes, access->instruction->classes & STORES);
    check_alignment(wave, access, address);
    access->bytes[lane] = region->bytes + (address - region->address);
    if (!region->writable)
        return;
    access->global_lanes |= 1ull << lane;
    access->address[lane] = address;
    access->lowest = address < access->lowest ? address : access->lowest;
    access->end = address + bytes > access->end ? address + bytes : access->end;
}

void check_lds_bounds(const struct wave *wave, uint64_t lane, uint32_t address, unsigned bytes)
{
    uint32_t size = wave->machine->dispatch->lds_bytes;
    if ((uint64_t)address + bytes > size)
        report(wave->machine, "lds-bounds",
               "lane %u touches %u bytes at %u, but the kernel declares %u", (unsigned)lane, bytes,
               address, size);
}

/* gfx803 drops what passes the limit in M0, and ignores the low bits of an unaligned address. */
static void check_gfx8_lds(const struct wave *wave, uint64_t lane, uint32_t address, unsigned bytes)
{
    if (address + bytes > field(wave->sgprs[M0], 0, 17))
        report(wave->machine, "lds-bounds", "lane %u touches %u bytes at %u, but M0 is %#x",
               (unsigned)lane, bytes, address, wave->sgprs[M0]);
    if (address % (bytes == 12 ? 16 : bytes))
        report(wave->machine, "misaligned", "%u bytes of LDS at %u", bytes, address);
}

static void place_in_lds(struct wave *wave, struct access *access, uint64_t lane, uint32_t address)
{
    check_lds_bounds(wave, lane, address, access->length[lane]);
    if (wave->generation == GFX8 && access->instruction->classes & DS)
        check_gfx8_lds(wave, lane, address, access->length[lane]);
    if (wave->group->lds_uses && !wave->replaying)
        use_lds(wave, access, address, access->length[lane]);
    check_alignment(wave, access, address);
    access->bytes[lane] = wave->group->lds + address;
    access->touches_lds = true;
}

void place_in_scratch(struct wave *wave, struct access *access, uint64_t lane, uint64_t offset)
{
    uint32_t size = wave->machine->scratch_bytes;
    if (offset >= size || offset + access->length[lane] > size)
        report(wave->machine, "scratch-bounds",
               "lane %u touches %u bytes at %lld, but the kernel declares %u", (unsigned)lane,
               access->length[lane], (long long)offset, size);
    access->bytes[lane] = wave->storage.scratch + lane * size + offset;
    access->touches_scratch = true;
}

static void read_data(const struct wave *wave, struct access *access, const struct operand *data,
                      unsigned first)
{
    unsigned shift = access->instruction->operation->traits & D16_HIGH ? 16 : 0;
    for (unsigned dword = 0; dword < data->dwords; dword++)
        for_each_lane(lane, access->lanes) access->data[lane][first + dword] =
            vgpr(wave, data->reg + dword)[lane] >> shift;
}

void begin_access(const struct wave *wave, const struct instruction *instruction,
                  struct access *access, unsigned data)
{
    access->instruction = instruction;
    access->lanes = lane_mask(wave, EXEC);
    access->global_lanes = access->end = 0;
    access->lowest = UINT64_MAX;
    access->touches_lds = access->touches_scratch = access->touches_ring = false;
    access->converts = false;
    access->result_dword = 0;
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        access->length[lane] = (uint8_t)instruction->operation->variant;
    read_data(wave, access, &instruction->source[data], 0);
}

static uint32_t lds_offset(const struct instruction *instruction, unsigned half)
{
    const struct operation *operation = instruction->operation;
    if (!(operation->traits & TWO_ADDRESSES))
        return (uint32_t)instruction->immediate;
    unsigned unit = operation->variant * (operation->traits & STRIDE64 ? 64 : 1);
    return field((uint32_t)instruction->immediate, 8 * half, 8) * unit;
}

void execute_ds(struct wave *wave, const struct instruction *instruction)
{
    unsigned traits = instruction->operation->traits, dwords = instruction->operation->variant / 4;
    unsigned count = traits & TWO_ADDRESSES ? 2 : 1;
    uint64_t serial = count_event(wave, DS_QUEUE, instruction, TO_MEMORY);
    struct access halves[2];
    for (unsigned half = 0; half < count; half++) {
        struct access *access = &halves[half];
        begin_access(wave, instruction, access, half ? DATA2 : DATA);
        if (traits & TWO_OPERANDS)
            read_data(wave, access, &instruction->source[DATA2], dwords);
        access->queue = DS_QUEUE;
        access->serial = serial;
        access->result_dword = half * dwords;
        for_each_lane(lane, access->lanes)
        {
            uint32_t base = traits & ADDS_LANE
                                ? field(wave->sgprs[M0], 0, 16) + 4 * (uint32_t)lane
                                : lane_dword(wave, &instruction->source[ADDRESS], 0, lane);
            place_in_lds(wave, access, lane, base + lds_offset(instruction, half));
        }
    }
    for (unsigned half = 0; half < count; half++)
        issue_access(wave, &halves[half]);
}

/* gfx803 has no global instructions. LLVM takes a flat one that stays out of LDS for one, which is
 * safe: its lgkmcnt can only make a wait longer. */
static bool takes_both_paths(const struct wave *wave, const struct access *access)
{
    return access->instruction->classes & FLAT && (wave->generation > GFX8 || access->touches_lds);
}

static enum destination destination_of(const struct wave *wave, const struct access *access)
{
    if (wave->generation <= GFX9 && takes_both_paths(wave, access))
        return TO_EITHER_PATH;
    return access->touches_scratch ? TO_SCRATCH : access->touches_ring ? TO_RING : TO_MEMORY;
}

void issue_vector_access(struct wave *wave, struct access *access)
{
    const struct instruction *instruction = access->instruction;
    bool counts_as_load = wave->generation <= GFX9 || instruction->result.kind != ABSENT ||
                          !(instruction->classes & STORES);
    if (instruction->classes & LDS_DMA)
        place_transfer(wave, access);
    if (access->touches_ring && access->lanes && wave->exports.position_done)
        report(wave->machine, "hazard", "attribute ring: the last position has already left");
    if (access->touches_ring && wave->generation >= GFX12 && instruction->classes & STORES &&
        !instruction->dlc)
        report(wave->machine, "hazard", "attribute ring: pixel shaders see only a SCOPE_DEV store");
    access->queue = counts_as_load ? VM_QUEUE : VS_QUEUE;
    access->serial = count_event(wave, access->queue, instruction, destination_of(wave, access));
    if (takes_both_paths(wave, access))
        count_event(wave, DS_QUEUE, instruction, destination_of(wave, access));
    issue_access(wave, access);
}

/* gfx803's pair holds a lane's size, then the wave's place in the ring in units of 256 bytes. */
static uint64_t flat_scratch_base(const struct wave *wave)
{
    if (wave->generation == GFX8)
        return SCRATCH_RING + 256ull * wave->sgprs[FLAT_SCRATCH + 1];
    return wave->generation == GFX9 ? sgpr_pair(wave, FLAT_SCRATCH) : wave->flat_scratch;
}

static void place_in_flat_scratch(struct wave *wave, struct access *access, uint64_t lane,
                                  uint64_t offset)
{
    if (flat_scratch_base(wave) != wave->scratch_base)
        report(wave->machine, "scratch-bounds",
               "FLAT_SCRATCH does not point to this wave's scratch");
    place_in_scratch(wave, access, lane, offset);
}

/* The aperture is chosen before the offset is added. */
static void place_generic(struct wave *wave, struct access *access, uint64_t lane, uint64_t address)
{
    uint64_t aperture = address & ~low_bits(32);
    address += (uint64_t)access->instruction->immediate;
    if (aperture == LDS_APERTURE)
        place_in_lds(wave, access, lane, (uint32_t)address);
    else if (aperture == SCRATCH_APERTURE)
        place_in_flat_scratch(wave, access, lane, address - aperture);
    else
        place_in_global(wave, access, lane, address);
}

/* With both a VGPR and an SGPR address, gfx11 loses a carry out of the two low bits. */
static void check_scratch_carry(const struct wave *wave, const struct access *access, uint64_t base)
{
    const struct operand *sources = access->instruction->source;
    if (!has_feature(wave, SCRATCH_CARRY_BUG) || !is_sgpr(&sources[BASE]))
        return;
    for_each_lane(
        lane, access->lanes) if (lane_dword(wave, &sources[ADDRESS], 0, lane) % 4 + base % 4 >= 4)
        report(wave->machine, "hazard", "scratch carry: lane %u's address carries out of bit 1",
               (unsigned)lane);
}

void execute_flat(struct wave *wave, const struct instruction *instruction)
{
    const struct operand *vector = &instruction->source[ADDRESS];
    uint64_t base =
        read_scalar(wave, &instruction->source[BASE]) + (uint64_t)instruction->immediate;
    struct access access;
    begin_access(wave, instruction, &access, DATA);
    if (instruction->opcode->format == SCRATCH)
        check_scratch_carry(wave, &access, base);
    for_each_lane(lane, access.lanes)
    {
        uint64_t address = lane_dword(wave, vector, 0, lane);
        if (vector->dwords == 2)
            address |= (uint64_t)lane_dword(wave, vector, 1, lane) << 32;
        if (instruction->opcode->format == GLOBAL)
            place_in_global(wave, &access, lane, base + address);
        else if (instruction->opcode->format == SCRATCH)
            place_in_flat_scratch(wave, &access, lane,
                                  wave->generation >= GFX12 ? (uint32_t)(base + address)
                                                            : base + address);
        else
            place_generic(wave, &access, lane, address);
    }
    issue_vector_access(wave, &access);
}
