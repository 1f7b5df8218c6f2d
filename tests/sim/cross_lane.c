/* Moves between lanes: DPP, the readlane and permlane families, and the permutes that go through
 * the LDS crossbar without touching its memory. */
#include "valu.h"

enum { NO_LANE = MAX_LANES };
enum { ROW_SHL = 0x10, ROW_SHR, ROW_ROR, WAVE_SHIFT, ROW_SPECIAL, ROW_SHARE, ROW_XMASK };
enum { WAVE_SHL = 0x130, WAVE_ROL = 0x134, WAVE_SHR = 0x138, WAVE_ROR = 0x13c };
enum { ROW_MIRROR = 0x140, ROW_HALF_MIRROR, ROW_BROADCAST15, ROW_BROADCAST31 };

static _Noreturn void reject_control(const struct wave *wave, unsigned control)
{
    report(wave->machine, "illegal-operand", "this processor has no DPP control %#x", control);
}

static unsigned across_rows(const struct wave *wave, unsigned control, unsigned lane)
{
    switch (wave->generation <= GFX9 ? control : 0) {
    case WAVE_SHL: return lane + 1;
    case WAVE_ROL: return (lane + 1) % MAX_LANES;
    case WAVE_SHR: return lane > 0 ? lane - 1 : NO_LANE;
    case WAVE_ROR: return (lane - 1) % MAX_LANES;
    case ROW_BROADCAST15: return lane >= 16 ? (lane & ~15u) - 1 : NO_LANE;
    case ROW_BROADCAST31: return lane >= 32 ? 31 : NO_LANE;
    default: reject_control(wave, control);
    }
}

static unsigned within_quad(unsigned selectors, unsigned lane)
{
    return (lane & ~3u) | field(selectors, 2 * (lane % 4), 2);
}

static unsigned dpp_source(const struct wave *wave, const struct dpp *dpp, unsigned lane)
{
    unsigned control = dpp->control, row = lane & ~15u, place = lane % 16, n = control % 16;
    if (dpp->eight)
        return (lane & ~7u) | field(control, 3 * (lane % 8), 3);
    if (control <= UINT8_MAX)
        return within_quad(control, lane);
    if (control == ROW_MIRROR || control == ROW_HALF_MIRROR)
        return lane ^ (control == ROW_MIRROR ? 15 : 7);
    if (control / 16 >= ROW_SHARE ? wave->generation <= GFX9 : control / 16 <= ROW_ROR && n == 0)
        reject_control(wave, control);
    switch (control / 16) {
    case ROW_SHL: return place + n < 16 ? lane + n : NO_LANE;
    case ROW_SHR: return place >= n ? lane - n : NO_LANE;
    case ROW_ROR: return row + (place - n) % 16;
    case ROW_SHARE: return row + n;
    case ROW_XMASK: return lane ^ n;
    default: return across_rows(wave, control, lane);
    }
}

/* A lane with no source to read gets 0 under bound_ctrl, and is otherwise disabled. */
static uint64_t gather(const struct wave *wave, const struct dpp *dpp, const uint32_t *values,
                       const uint8_t *sources, uint32_t *gathered)
{
    uint64_t readable = dpp->fetch_inactive ? UINT64_MAX : lane_mask(wave, EXEC), enabled = 0;
    for (unsigned lane = 0; lane < wave->size; lane++) {
        bool valid = sources[lane] != NO_LANE && readable >> sources[lane] & 1;
        gathered[lane] = valid ? values[sources[lane]] : 0;
        enabled |= (uint64_t)(valid || dpp->bound_control) << lane;
    }
    return enabled & lane_mask(wave, EXEC);
}

uint64_t gather_dpp(const struct wave *wave, const struct instruction *instruction,
                    uint32_t *gathered)
{
    const struct dpp *dpp = &instruction->dpp;
    uint8_t sources[MAX_LANES];
    uint64_t unmasked = 0;
    for (unsigned lane = 0; lane < wave->size; lane++) {
        sources[lane] = (uint8_t)dpp_source(wave, dpp, lane);
        unmasked |= (uint64_t)(dpp->row_mask >> lane / 16 & dpp->bank_mask >> lane / 4 % 4 & 1)
                    << lane;
    }
    return gather(wave, dpp, vgpr(wave, instruction->source[0].reg), sources, gathered) & unmasked;
}

static void permute(struct wave *wave, const struct instruction *instruction, const struct dpp *dpp,
                    const struct operand *values, const uint8_t *sources)
{
    uint32_t gathered[MAX_LANES];
    for_each_lane(lane, gather(wave, dpp, vgpr(wave, values->reg), sources, gathered))
        vgpr(wave, instruction->result.reg)[lane] = gathered[lane];
}

/* The variant is 16 where the other row of a pair is read. */
static void permute_rows(struct wave *wave, const struct instruction *instruction)
{
    uint64_t selectors = read_scalar(wave, &instruction->source[1]) |
                         read_scalar(wave, &instruction->source[2]) << 32;
    uint8_t sources[MAX_LANES];
    for (unsigned lane = 0; lane < wave->size; lane++)
        sources[lane] = (uint8_t)(((lane & ~15u) ^ instruction->operation->variant) |
                                  field(selectors, 4 * (lane % 16), 4));
    permute(wave, instruction, &instruction->dpp, &instruction->source[0], sources);
}

static void swap_halves(struct wave *wave, const struct instruction *instruction)
{
    uint8_t sources[MAX_LANES];
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        sources[lane] = (uint8_t)(lane ^ 32);
    if (wave->size == 64)
        permute(wave, instruction, &(struct dpp){.fetch_inactive = true}, &instruction->source[0],
                sources);
}

static unsigned selected_lane(const struct wave *wave, const struct instruction *instruction)
{
    if (instruction->classes & SELECTS_LANE)
        return (unsigned)(read_scalar(wave, &instruction->source[1]) % wave->size);
    return lane_mask(wave, EXEC) ? first_lane(lane_mask(wave, EXEC)) : 0;
}

static void read_lane(struct wave *wave, const struct instruction *instruction)
{
    const uint32_t *values = vgpr(wave, instruction->source[0].reg);
    write_scalar(wave, &instruction->result, values[selected_lane(wave, instruction)]);
}

static void write_lane(struct wave *wave, const struct instruction *instruction)
{
    vgpr(wave, instruction->result.reg)[selected_lane(wave, instruction)] =
        (uint32_t)read_scalar(wave, &instruction->source[0]);
}

static void swap_registers(struct wave *wave, const struct instruction *instruction)
{
    const struct operand *a = &instruction->result, *b = &instruction->source[0];
    uint32_t *x = vgpr(wave, a->reg), *y = vgpr(wave, b->reg);
    for_each_lane(lane, lane_mask(wave, EXEC))
    {
        uint32_t difference =
            field(x[lane] >> a->shift ^ y[lane] >> b->shift, 0, type_bits(a->type));
        x[lane] ^= difference << a->shift;
        y[lane] ^= difference << b->shift;
    }
}

static void do_nothing(struct wave *wave, const struct instruction *instruction)
{
    (void)wave, (void)instruction;
}

/* RDNA's crossbar has 32 lanes, so in wave64 each half keeps to itself. */
static unsigned addressed_lane(const struct wave *wave, const struct instruction *instruction,
                               unsigned lane)
{
    unsigned reach = wave->generation <= GFX9 ? 64 : 32;
    uint32_t address = vgpr(wave, instruction->source[ADDRESS].reg)[lane];
    return (lane & ~(reach - 1)) | (address + (uint32_t)instruction->immediate) / 4 % reach;
}

static void pull(struct wave *wave, const struct instruction *instruction)
{
    uint8_t sources[MAX_LANES];
    for (unsigned lane = 0; lane < wave->size; lane++)
        sources[lane] = (uint8_t)addressed_lane(wave, instruction, lane);
    permute(wave, instruction, &(struct dpp){.bound_control = true}, &instruction->source[DATA],
            sources);
    count_event(wave, DS_QUEUE, instruction, TO_MEMORY);
}

static void push(struct wave *wave, const struct instruction *instruction)
{
    uint8_t sources[MAX_LANES];
    memset(sources, NO_LANE, sizeof sources);
    for_each_lane(lane, lane_mask(wave, EXEC))
        sources[addressed_lane(wave, instruction, (unsigned)lane)] = (uint8_t)lane;
    permute(wave, instruction, &(struct dpp){.bound_control = true}, &instruction->source[DATA],
            sources);
    count_event(wave, DS_QUEUE, instruction, TO_MEMORY);
}

enum { SWIZZLE_QUADS = 0x8000, SWIZZLE_ROTATE = 0xc000, SWIZZLE_FFT = 0xe000 };

static unsigned swizzled_lane(unsigned pattern, unsigned lane)
{
    unsigned fixed = field(pattern, 0, 5) | 32, second = field(pattern, 5, 5);
    if (pattern >= SWIZZLE_ROTATE)
        return (lane & fixed) |
               ((field(pattern, 10, 1) ? lane - second : lane + second) & ~fixed & 31);
    if (pattern >= SWIZZLE_QUADS)
        return within_quad(pattern, lane);
    return ((lane & fixed) | second) ^ field(pattern, 10, 5);
}

static void swizzle(struct wave *wave, const struct instruction *instruction)
{
    uint8_t sources[MAX_LANES];
    if (instruction->immediate >= SWIZZLE_FFT)
        report(wave->machine, "unsupported", "the FFT swizzle is not simulated");
    for (unsigned lane = 0; lane < wave->size; lane++)
        sources[lane] = (uint8_t)swizzled_lane((unsigned)instruction->immediate, lane);
    permute(wave, instruction, &(struct dpp){.bound_control = true}, &instruction->source[ADDRESS],
            sources);
    count_event(wave, DS_QUEUE, instruction, TO_MEMORY);
}

const struct operation cross_lane_operations[] = {
    {"nop", do_nothing, {NULL}, {NONE}, 0, V_NOP, 0},
    {"readfirstlane_b32", read_lane, {NULL}, {U32, U32}, SCALAR_RESULT, 0, 0},
    {"readlane_b32", read_lane, {NULL}, {U32, U32, U32}, SCALAR_RESULT, SELECTS_LANE, 0},
    {"writelane_b32", write_lane, {NULL}, {U32, U32, U32}, 0, SELECTS_LANE, 0},
    {"permlane16_b32", permute_rows, {NULL}, {U32, U32, U32, U32}, 0, PERMLANE, 0},
    {"permlanex16_b32", permute_rows, {NULL}, {U32, U32, U32, U32}, 0, PERMLANE, 16},
    {"permlane64_b32", swap_halves, {NULL}, {U32, U32}, 0, PERMLANE, 0},
    {"swap_b32", swap_registers, {NULL}, {U32, U32}, SWAPS, 0, 0},
    {"swap_b16", swap_registers, {NULL}, {U16, U16}, SWAPS, 0, 0},
    {0},
};

const struct operation lds_lane_operations[] = {
    {"bpermute_b32", pull, {NULL}, {U32, U32, U32}, 0, 0, 4},
    {"permute_b32", push, {NULL}, {U32, U32, U32}, 0, 0, 4},
    {"swizzle_b32", swizzle, {NULL}, {U32, U32}, 0, 0, 4},
    {0},
};
