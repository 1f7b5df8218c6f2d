/* Starts workgroups as the kernel descriptor says. Whatever it does not ask for is garbage. */
#include "machine.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_GROUP_LANES = 1024, MAX_LDS_BYTES = 65536, MAX_SCRATCH_BYTES = 1 << 18 };
enum { ENTRY_ALIGNMENT = 256, SCRATCH_GRANULE = 1024, PADDED_SGPRS = 16 };
enum {
    RSRC1_IEEE_MODE = 1 << 23,
    RSRC1_FP16_OVERFLOW = 1 << 26,
    RSRC1_WGP_MODE = 1 << 29,
    RSRC1_MEM_ORDERED = 1 << 30
};
enum { PROPERTY_WAVE32 = 1 << 10 };
enum { RSRC2_SCRATCH = 1 << 0, RSRC2_GROUP_ID_X = 1 << 7, RSRC2_GROUP_INFO = 1 << 10 };

/* In the order of their bits in the descriptor's properties, which is also their order in SGPRs. */
enum {
    SCRATCH_BUFFER,
    PACKET,
    QUEUE,
    KERNARGS,
    DISPATCH_ID,
    SCRATCH_INIT,
    SCRATCH_SIZE,
    USER_VALUES
};
static const unsigned user_value_dwords[USER_VALUES] = {4, 2, 2, 2, 2, 2, 1};

struct allocation {
    struct allocation *next;
    max_align_t bytes[];
};

void *allocate(struct machine *machine, size_t bytes)
{
    struct allocation *allocation = malloc(sizeof *allocation + bytes);
    if (!allocation)
        report(machine, "out-of-memory", "the host has no memory left");
    allocation->next = machine->allocations;
    machine->allocations = allocation;
    return allocation->bytes;
}

void release_allocations(struct machine *machine)
{
    while (machine->allocations) {
        struct allocation *next = machine->allocations->next;
        free(machine->allocations);
        machine->allocations = next;
    }
}

static uint32_t round_up(uint32_t value, uint32_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

void read_descriptor(struct program *program, uint32_t offset)
{
    uint32_t words[16];
    memcpy(words, program->image.bytes + offset, sizeof words);
    bool rdna = program->processor->generation > GFX9;
    unsigned wave_size = rdna && words[14] & PROPERTY_WAVE32 ? 32 : 64;
    uint32_t nan_modes =
        field(words[12], 21, 1) * MODE_DX10_CLAMP | field(words[12], 23, 1) * MODE_IEEE;
    program->descriptor = (struct descriptor){
        .entry_offset = offset + words[4],
        .rsrc1 = words[12],
        .rsrc2 = words[13],
        .properties = words[14],
        .wave_size = wave_size,
        .vgprs = (field(words[12], 0, 6) + 1) * (wave_size == 32 ? 8 : 4),
        .sgprs = round_up((field(words[12], 6, 4) + 1) * 8, 16),
        .mode = field(words[12], 12, 8) | (program->processor->generation < GFX12 ? nan_modes : 0),
        .wgp_mode = rdna && words[12] & RSRC1_WGP_MODE,
        .unordered_samples = rdna && !(words[12] & RSRC1_MEM_ORDERED),
    };
}

static unsigned user_sgpr_count(const struct descriptor *descriptor)
{
    return field(descriptor->rsrc2, 1, 5);
}

static void check_user_sgprs(struct machine *machine)
{
    const struct descriptor *descriptor = &machine->program->descriptor;
    unsigned wanted = 0, given = user_sgpr_count(descriptor);
    for (unsigned value = 0; value < USER_VALUES; value++)
        wanted += field(descriptor->properties, value, 1) * user_value_dwords[value];
    if (wanted > given || given > PADDED_SGPRS)
        report(machine, "bad-launch", "the descriptor asks for %u user SGPRs and counts %u", wanted,
               given);
    unsigned total = given + (unsigned)__builtin_popcount(field(descriptor->rsrc2, 7, 4));
    if (machine->program->processor->features & USER_SGPR_INIT_BUG && descriptor->wave_size == 32 &&
        total < PADDED_SGPRS)
        report(machine, "hazard",
               "user SGPR init: wave32 needs %u user and system SGPRs, and has %u", PADDED_SGPRS,
               total);
}

void prepare_machine(struct machine *machine)
{
    const struct program *program = machine->program;
    const struct descriptor *descriptor = &program->descriptor;
    const struct sim_dispatch *dispatch = machine->dispatch;
    if (descriptor->entry_offset % ENTRY_ALIGNMENT || descriptor->entry_offset >= program->code_end)
        report(machine, "bad-launch", "the entry, %#x, is not 256-byte aligned code",
               descriptor->entry_offset);
    if (descriptor->vgprs > REGISTERS - VGPR0)
        report(machine, "bad-launch", "the descriptor asks for %u VGPRs", descriptor->vgprs);
    if (dispatch->lds_bytes > MAX_LDS_BYTES || dispatch->scratch_bytes > MAX_SCRATCH_BYTES)
        report(machine, "bad-launch", "no workgroup has %u bytes of LDS and %u of scratch a lane",
               dispatch->lds_bytes, dispatch->scratch_bytes);
    machine->scratch_bytes = round_up(dispatch->scratch_bytes, 4);
    machine->wave_scratch_bytes =
        round_up(machine->scratch_bytes * descriptor->wave_size + 1, SCRATCH_GRANULE);
    machine->last_region = program->segments;
    machine->caches = dispatch->caches ? create_caches(machine) : NULL;
}

static uint64_t group_lanes(const struct sim_dispatch *dispatch)
{
    return (uint64_t)dispatch->group_size[0] * dispatch->group_size[1] * dispatch->group_size[2];
}

void prepare_dispatch(struct machine *machine)
{
    const struct descriptor *descriptor = &machine->program->descriptor;
    uint64_t lanes = group_lanes(machine->dispatch);
    if (descriptor->rsrc1 & RSRC1_FP16_OVERFLOW || descriptor->properties >> 16)
        report(machine, "unsupported", "FP16_OVFL and preloaded arguments are not simulated");
    if (machine->program->processor->generation >= GFX12 && descriptor->rsrc1 & RSRC1_IEEE_MODE)
        report(machine, "bad-launch", "bit 23 of RSRC1 must be 0 on gfx12");
    check_user_sgprs(machine);
    if (lanes == 0 || lanes > MAX_GROUP_LANES)
        report(machine, "bad-launch", "no workgroup has %llu lanes", (unsigned long long)lanes);
    machine->group_waves = round_up((uint32_t)lanes, descriptor->wave_size) / descriptor->wave_size;
}

/* May write up to 7 bytes more. */
static void fill_with_garbage(struct machine *machine, void *memory, size_t bytes)
{
    uint64_t state = next_random(machine);
    for (size_t at = 0; at < bytes; at += sizeof state) {
        uint64_t garbage = split_mix(&state);
        memcpy((uint8_t *)memory + at, &garbage, sizeof garbage);
    }
}

static uint64_t user_value(const struct wave *wave, unsigned value)
{
    const struct machine *machine = wave->machine;
    switch (value) {
    case SCRATCH_BUFFER: return SCRATCH_RING | 1ull << (wave->generation >= GFX11 ? 62 : 63);
    case PACKET: return machine->dispatch->packet_address;
    case KERNARGS: return machine->dispatch->kernarg_address;
    case SCRATCH_INIT:
        return wave->generation == GFX8 ? (uint64_t)machine->scratch_bytes << 32 : SCRATCH_RING;
    case SCRATCH_SIZE: return machine->scratch_bytes;
    default: return 0;
    }
}

/* No size limit; the lane number is added as an index, with a stride of one wave. */
static uint64_t scratch_buffer_upper_half(const struct wave *wave)
{
    uint64_t word3 = 1u << 23 | (wave->size == 64 ? 3u : 2u) << 21;
    word3 |= wave->generation == GFX8 ? 1u << 19 : 0; /* elements of 4 bytes */
    return UINT32_MAX | (wave->generation <= GFX9 ? word3 : word3 | 3u << 28) << 32;
}

static void set_user_sgprs(struct wave *wave)
{
    uint32_t properties = wave->machine->program->descriptor.properties;
    for (unsigned value = 0, reg = 0; value < USER_VALUES; value++) {
        if (!field(properties, value, 1))
            continue;
        write_sgprs(wave, reg, value == SCRATCH_SIZE ? 1 : 2, user_value(wave, value));
        if (value == SCRATCH_BUFFER)
            write_sgprs(wave, reg + 2, 2, scratch_buffer_upper_half(wave));
        reg += user_value_dwords[value];
    }
}

/* gfx12 has these in place of system SGPRs. LLVM counts on z being 0 unless it is enabled. */
static void set_trap_temporaries(struct wave *wave)
{
    unsigned enabled = field(wave->machine->program->descriptor.rsrc2, 7, 3);
    const uint32_t *id = wave->group->id;
    uint32_t *ttmp = &wave->sgprs[TTMP0];
    if (enabled & 1)
        ttmp[9] = id[0];
    if (enabled & 6)
        ttmp[7] = field(enabled & 2 ? id[1] : ttmp[7], 0, 16) | (enabled & 4 ? id[2] << 16 : 0);
    ttmp[8] = (ttmp[8] & ~(31u << 25)) | wave->index << 25;
}

static void set_system_sgprs(struct wave *wave)
{
    const struct descriptor *descriptor = &wave->machine->program->descriptor;
    uint32_t *next = &wave->sgprs[user_sgpr_count(descriptor)];
    for (unsigned axis = 0; axis < 3; axis++)
        if (descriptor->rsrc2 & (unsigned)RSRC2_GROUP_ID_X << axis)
            *next++ = wave->group->id[axis];
    if (descriptor->rsrc2 & RSRC2_GROUP_INFO)
        *next++ = (uint32_t)(wave->index == 0) << 31 |
                  wave->index << (wave->generation <= GFX9 ? 6 : 20) | wave->machine->group_waves;
    if (descriptor->rsrc2 & RSRC2_SCRATCH && wave->generation < GFX11)
        *next = (uint32_t)(wave->scratch_base - SCRATCH_RING);
}

static void set_lanes(struct wave *wave)
{
    const struct sim_dispatch *dispatch = wave->machine->dispatch;
    unsigned axes = field(wave->machine->program->descriptor.rsrc2, 11, 2) + 1;
    unsigned first = wave->index * wave->size, left = (unsigned)group_lanes(dispatch) - first;
    uint64_t exec = low_bits(left < wave->size ? left : wave->size);
    write_sgprs(wave, EXEC, 2, exec);
    for_each_lane(lane, exec)
    {
        uint32_t rest = first + (uint32_t)lane, packed = 0;
        for (unsigned axis = 0; axis < axes && axis < 3; axis++) {
            uint32_t id = rest % dispatch->group_size[axis];
            rest /= dispatch->group_size[axis];
            packed |= id << 10 * axis;
            if (wave->generation >= GFX11)
                vgpr(wave, VGPR0)[lane] = packed;
            else
                vgpr(wave, VGPR0 + axis)[lane] = id;
        }
    }
}

static size_t vgpr_bytes(const struct machine *machine)
{
    return machine->program->descriptor.vgprs * sizeof(uint32_t[MAX_LANES]);
}

static size_t wave_scratch_bytes(const struct machine *machine)
{
    return (size_t)machine->scratch_bytes * machine->program->descriptor.wave_size;
}

static void reset_wave(struct machine *machine, struct workgroup *group, unsigned index,
                       unsigned unit)
{
    const struct descriptor *descriptor = &machine->program->descriptor;
    struct wave *wave = &group->waves[index];
    uint64_t place = (uint64_t)(group - machine->groups) * MAX_GROUP_WAVES + index;
    *wave = (struct wave){
        .machine = machine,
        .group = group,
        .storage = wave->storage,
        .generation = machine->program->processor->generation,
        .index = index,
        .size = descriptor->wave_size,
        .compute_unit = descriptor->wgp_mode ? unit ^ random_below(machine, 2) : unit,
        .pc = descriptor->entry_offset,
        .mode = descriptor->mode,
        /* No wave's offset is 0, so that every wave fails if the code leaves it out. */
        .scratch_base = SCRATCH_RING + (place + 1) * machine->wave_scratch_bytes,
    };
    wave->laziness = 1u << random_below(machine, 4);
    wave->scc = random_below(machine, 2);
    fill_with_garbage(machine, wave->sgprs, sizeof wave->sgprs);
    if (wave->generation == GFX8) /* a random limit would let nearly every LDS access pass */
        wave->sgprs[M0] = 0;
    fill_with_garbage(machine, wave->storage.vgprs, vgpr_bytes(machine));
    fill_with_garbage(machine, wave->storage.scratch, wave_scratch_bytes(machine));
}

static size_t lds_use_bytes(const struct machine *machine)
{
    return (machine->dispatch->lds_bytes + 3) / 4 * sizeof(struct lds_use);
}

static void allocate_workgroup(struct machine *machine, struct workgroup *group, unsigned count)
{
    group->lds = allocate(machine, machine->dispatch->lds_bytes + sizeof(uint64_t));
    group->waves = allocate(machine, count * sizeof *group->waves);
    group->wave_capacity = count;
    if (machine->program->processor->generation < GFX11)
        group->lds_uses = allocate(machine, lds_use_bytes(machine));
    for (unsigned i = 0; i < count; i++)
        group->waves[i].storage =
            (struct wave_storage){.vgprs = allocate(machine, vgpr_bytes(machine)),
                                  .scratch = allocate(machine, wave_scratch_bytes(machine))};
}

void reset_workgroup(struct machine *machine, struct workgroup *group, unsigned count)
{
    if (count > group->wave_capacity)
        allocate_workgroup(machine, group, count);
    *group = (struct workgroup){.lds = group->lds,
                                .lds_uses = group->lds_uses,
                                .waves = group->waves,
                                .wave_count = count,
                                .wave_capacity = group->wave_capacity};
    fill_with_garbage(machine, group->lds, machine->dispatch->lds_bytes);
    if (group->lds_uses)
        memset(group->lds_uses, 0, lds_use_bytes(machine));
    unsigned unit = random_below(machine, COMPUTE_UNITS);
    for (unsigned i = 0; i < count; i++)
        reset_wave(machine, group, i, unit);
}

void launch_workgroup(struct machine *machine, struct workgroup *group, uint64_t number)
{
    reset_workgroup(machine, group, machine->group_waves);
    for (unsigned axis = 0; axis < 3; axis++) {
        group->id[axis] = (uint32_t)(number % machine->dispatch->groups[axis]);
        number /= machine->dispatch->groups[axis];
    }
    for (struct wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
        set_user_sgprs(wave);
        (wave->generation >= GFX12 ? set_trap_temporaries : set_system_sgprs)(wave);
        if (machine->program->descriptor.rsrc2 & RSRC2_SCRATCH && wave->generation >= GFX11)
            wave->flat_scratch = wave->scratch_base;
        set_lanes(wave);
    }
}
