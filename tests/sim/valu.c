/* Runs a vector ALU instruction: reads and converts its sources, calls the operation, then rounds,
 * clamps and writes what comes back. */
#include "valu.h"

#include <fenv.h>

enum { KEEP_DENORMAL_SOURCES = 1, KEEP_DENORMAL_RESULTS = 2 };

static unsigned denormal_mode(const struct wave *wave, const struct operation *operation,
                              enum type type)
{
    if (operation->traits & (type == F32 ? FLUSHES_F32 : type == F16 ? FLUSHES_F16 : 0))
        return 0;
    unsigned mode = field(wave->mode, type == F32 ? 4 : 6, 2);
    return operation->traits & KEEPS_DENORMAL_SOURCES ? mode | KEEP_DENORMAL_SOURCES : mode;
}

/* gfx803's minima and maxima hand a source on as it is, whatever the mode says. */
static bool never_flushes(const struct wave *wave, const struct operation *operation)
{
    return operation->traits & PICKS_A_SOURCE && wave->generation == GFX8;
}

static void extend(union lane *values, unsigned count, unsigned bits, bool with_sign)
{
    uint64_t mask = low_bits(bits), sign = with_sign ? 1ull << (bits - 1) : 0;
    for (unsigned i = 0; i < count; i++)
        values[i].bits = ((values[i].bits & mask) ^ sign) - sign;
}

static void select_part(const struct operand *operand, union lane *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        values[i].bits >>= operand->shift;
    extend(values, count, operand->bits, operand->sign_extend);
    extend(values, count, type_bits(operand->type), false);
}

static void apply_sign_modifiers(const struct operand *operand, union lane *values, unsigned count)
{
    uint64_t sign = 1ull << (type_bits(operand->type) - 1);
    uint64_t keep = operand->absolute ? ~sign : UINT64_MAX, flip = operand->negate ? sign : 0;
    for (unsigned i = 0; i < count; i++)
        values[i].bits = (values[i].bits & keep) ^ flip;
}

static inline void widen_all(union lane *values, unsigned count, unsigned bits, bool flush)
{
    for (unsigned i = 0; i < count; i++)
        values[i].real = widen(flush ? flush_denormal(values[i].bits, bits) : values[i].bits, bits);
}

static void interpret(const struct wave *wave, const struct operation *operation,
                      const struct operand *operand, union lane *values, unsigned count)
{
    unsigned bits = type_bits(operand->type);
    if (operand->bits)
        select_part(operand, values, count);
    if (operand->negate || operand->absolute)
        apply_sign_modifiers(operand, values, count);
    if (bits == 16 || operand->type == I32)
        extend(values, count, bits, is_signed(operand->type));
    if (!is_float(operand->type))
        return;
    bool flush = !(denormal_mode(wave, operation, operand->type) & KEEP_DENORMAL_SOURCES) &&
                 !never_flushes(wave, operation);
    if (bits == 32) /* the common width gets a loop of its own */
        widen_all(values, count, 32, flush);
    else
        widen_all(values, count, bits, flush);
}

/* `gathered`, unless it is NULL, stands in for the operand. */
static void read_source(const struct wave *wave, const struct operation *operation,
                        const struct operand *operand, const uint32_t *gathered, union lane *values)
{
    unsigned count = wave->size;
    if (gathered || is_vgpr(operand)) {
        const uint32_t *low = gathered ? gathered : vgpr(wave, operand->reg);
        for (unsigned i = 0; i < count; i++)
            values[i].bits = low[i];
        for (unsigned i = 0; operand->dwords == 2 && i < count; i++)
            values[i].bits |= (uint64_t)vgpr(wave, operand->reg + 1)[i] << 32;
        interpret(wave, operation, operand, values, count);
    } else if (operand->type == MASK) {
        uint64_t mask = read_scalar(wave, operand);
        for (unsigned i = 0; i < count; i++)
            values[i].bits = mask >> i & 1;
    } else if (operand->kind != ABSENT) {
        union lane value = {read_scalar(wave, operand)};
        interpret(wave, operation, operand, &value, 1);
        for (unsigned i = 0; i < count; i++)
            values[i] = value;
    }
}

static double clamp_to_unit(const struct wave *wave, double value)
{
    if (isnan(value))
        return wave->mode & MODE_DX10_CLAMP || wave->generation >= GFX12 ? 0 : value;
    return value <= 0 ? 0 : fmin(value, 1);
}

/* The hardware ignores omod in IEEE mode and while it keeps denormal results. */
static void apply_output_modifiers(const struct wave *wave, const struct instruction *instruction,
                                   struct lanes *lanes, bool flushes)
{
    static const double factors[] = {1, 2, 4, 0.5};
    bool scales = instruction->omod && flushes && !lanes->ieee;
    for_each_lane(i, lanes->active)
    {
        double value = lanes->result[i].real;
        if (scales)
            value = value == 0 ? 0 : value * factors[instruction->omod];
        lanes->result[i].real = instruction->clamp ? clamp_to_unit(wave, value) : value;
    }
}

static void finish_floats(const struct wave *wave, const struct instruction *instruction,
                          struct lanes *lanes)
{
    const struct operation *operation = instruction->operation;
    bool flush = !(denormal_mode(wave, operation, operation->types[0]) & KEEP_DENORMAL_RESULTS);
    unsigned bits = lanes->bits;
    if (instruction->omod || instruction->clamp)
        apply_output_modifiers(wave, instruction, lanes, flush);
    flush &= instruction->omod || !never_flushes(wave, operation);
    for_each_lane(i, lanes->active)
    {
        uint64_t value = narrow(lanes->result[i].real, bits, lanes->rounding);
        lanes->result[i].bits = flush ? flush_denormal(value, bits) : value;
    }
}

static void flush_halves(struct lanes *lanes)
{
    for_each_lane(i, lanes->active)
    {
        uint64_t pair = lanes->result[i].bits;
        lanes->result[i].bits = flush_denormal(pair & 0xffff, 16) | flush_denormal(pair >> 16, 16)
                                                                        << 16;
    }
}

static void saturate(struct lanes *lanes, enum type type)
{
    int64_t most = (int64_t)low_bits(lanes->bits - is_signed(type));
    int64_t least = is_signed(type) ? -most - 1 : 0;
    for_each_lane(i, lanes->active)
    {
        int64_t value = lanes->result[i].integer;
        lanes->result[i].integer = value < least ? least : value > most ? most : value;
    }
}

static void compute(const struct wave *wave, const struct instruction *instruction,
                    const struct operand *sources, const uint32_t *const gathered[3],
                    struct lanes *lanes)
{
    static const int host_rounding[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    const struct operation *operation = instruction->operation;
    enum type type = operation->types[0];
    for (unsigned i = 0; i < 3; i++)
        read_source(wave, operation, &sources[i], gathered[i], lanes->source[i]);
    for (unsigned i = 0; i < 2 && operation->traits & DOT2; i++)
        read_source(wave, operation, &instruction->high[i], gathered[i], lanes->high[i]);
    lanes->rounding = is_float(type) ? field(wave->mode, type == F32 ? 0 : 2, 2) : TO_NEAREST_EVEN;
    if (lanes->rounding != TO_NEAREST_EVEN)
        (void)fesetround(host_rounding[lanes->rounding]);
    operation->vector(lanes);
    if (is_float(type))
        finish_floats(wave, instruction, lanes);
    else if (operation->traits & TWO_HALVES &&
             !(denormal_mode(wave, operation, F16) & KEEP_DENORMAL_RESULTS))
        flush_halves(lanes);
    else if (instruction->clamp)
        saturate(lanes, type);
    if (lanes->rounding != TO_NEAREST_EVEN)
        (void)fesetround(FE_TONEAREST);
}

static void compute_packed(const struct wave *wave, const struct instruction *instruction,
                           const uint32_t *const gathered[3], struct lanes *lanes)
{
    uint16_t low[MAX_LANES];
    compute(wave, instruction, instruction->source, gathered, lanes);
    for_each_lane(i, lanes->active) low[i] = (uint16_t)lanes->result[i].bits;
    compute(wave, instruction, instruction->high, gathered, lanes);
    for_each_lane(i, lanes->active) lanes->result[i].bits = lanes->result[i].bits << 16 | low[i];
}

static void evaluate(const struct wave *wave, const struct instruction *instruction,
                     struct lanes *lanes)
{
    const struct operation *operation = instruction->operation;
    uint32_t values[3][MAX_LANES];
    const uint32_t *gathered[3] = {instruction->classes & DPP ? values[0] : NULL};
    lanes->count = wave->size;
    lanes->active = gathered[0] ? gather_dpp(wave, instruction, values[0]) : lane_mask(wave, EXEC);
    if (operation->traits & ONE_LANE)
        lanes->active = 1;
    for (unsigned i = 0; i < 3 && instruction->classes & INTERPOLATES; i++) {
        if (instruction->interpolation.terms[i]) {
            gather_term(wave, instruction, i, values[i]);
            gathered[i] = values[i];
        }
    }
    lanes->bits = type_bits(operation->types[0]);
    lanes->source_bits = type_bits(operation->types[1]);
    lanes->variant = operation->variant;
    lanes->signed_sources = instruction->signed_sources;
    lanes->ieee = wave->mode & MODE_IEEE && wave->generation < GFX12;
    lanes->narrow_sine = wave->generation == GFX8;
    lanes->mask = instruction->classes & DIV_FMAS ? lane_mask(wave, VCC) : 0;
    if (operation->traits & PACKED)
        compute_packed(wave, instruction, gathered, lanes);
    else
        compute(wave, instruction, instruction->source, gathered, lanes);
}

static void write_part(const struct operand *result, const struct lanes *lanes, uint32_t *target)
{
    unsigned bits = result->bits ? result->bits : 32;
    uint32_t kept = result->preserve ? ~(uint32_t)(low_bits(bits) << result->shift) : 0;
    for_each_lane(i, lanes->active)
    {
        uint64_t value = lanes->result[i].bits & low_bits(lanes->bits) & low_bits(bits);
        if (result->sign_extend)
            value = (uint64_t)sign_extend(value, bits);
        target[i] = (target[i] & kept) | (uint32_t)(value << result->shift);
    }
}

static void write_dword(const struct lanes *lanes, unsigned shift, uint32_t *target)
{
    unsigned count = lanes->count;
    if (lanes->active == low_bits(count)) {
        for (unsigned i = 0; i < count; i++)
            target[i] = (uint32_t)(lanes->result[i].bits >> shift);
        return;
    }
    for_each_lane(i, lanes->active) target[i] = (uint32_t)(lanes->result[i].bits >> shift);
}

static void write_results(struct wave *wave, const struct instruction *instruction,
                          const struct lanes *lanes)
{
    const struct operand *result = &instruction->result;
    bool whole = !result->bits && (lanes->bits > 16 || instruction->operation->traits & PACKED);
    for (unsigned i = 0; i < result->dwords; i++) {
        if (whole)
            write_dword(lanes, 32 * i, vgpr(wave, result->reg + i));
        else
            write_part(result, lanes, vgpr(wave, result->reg));
    }
    write_scalar(wave, &instruction->mask_result, lanes->mask & lanes->active);
    if (instruction->classes & CMPX)
        write_sgprs(wave, EXEC, wave->size / 32, lanes->mask & lanes->active);
}

void execute_on_one_lane(struct wave *wave, const struct instruction *instruction)
{
    struct lanes *lanes = wave->machine->lanes;
    evaluate(wave, instruction, lanes);
    if (instruction->operation->traits & WRITES_MASK)
        wave->scc = lanes->mask & 1;
    else
        write_scalar(wave, &instruction->result, lanes->result[0].bits & low_bits(lanes->bits));
}

/* Both halves of a VOPD read before either writes. */
void execute_valu(struct wave *wave, const struct instruction *instruction)
{
    struct lanes *lanes = wave->machine->lanes;
    evaluate(wave, instruction, &lanes[0]);
    if (instruction->dual) {
        evaluate(wave, instruction->dual, &lanes[1]);
        write_results(wave, instruction->dual, &lanes[1]);
    }
    if (result_overlaps_high_addend(instruction) && has_feature(wave, MAD64_OVERLAP_BUG))
        for_each_lane(i, lanes->active) lanes->result[i].bits ^= next_random(wave->machine) << 32;
    write_results(wave, instruction, &lanes[0]);
}
