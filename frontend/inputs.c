/* The values of inputs that have a location: vertex attributes, and a fragment's varyings with
 * their interpolation. */
#include "frontend/emit.h"
#include "frontend/glsl.h"
#include "frontend/stage.h"

static enum ir_interpolation interpolation_of(const struct stage_scalar *scalar)
{
    if (scalar->decorated & DECORATED_PER_VERTEX)
        return IR_PER_VERTEX;
    bool cannot_blend = scalar->type->base != BASE_FLOAT || scalar->type->scalar == IR_B64;
    return cannot_blend || scalar->decorated & DECORATED_FLAT ? IR_FLAT : IR_SMOOTH;
}

static struct barycentrics launched_barycentrics(struct reader *r, bool linear,
                                                 enum ir_lane_value perspective)
{
    enum ir_lane_value first =
        perspective + (linear ? IR_LINEAR_SAMPLE - IR_PERSPECTIVE_SAMPLE : 0);
    struct stage *stage = r->stage;
    if (stage->barycentrics_kind != first || !spv_recall(r, &stage->launched)) {
        stage->launched = (struct memo){0};
        stage->barycentrics_kind = first;
        stage->barycentrics.i = spv_remember(r, &stage->launched, spv_lane_value(r, first));
        stage->barycentrics.j = spv_lane_value(r, first + 1);
    }
    return stage->barycentrics;
}

/* InterpolateAt* may stand where a quad has parted, so the slopes are taken at the entry. */
static void measure_slopes(struct reader *r)
{
    for (unsigned linear = 0; linear < 2; linear++) {
        struct barycentrics center = launched_barycentrics(r, linear, IR_PERSPECTIVE_CENTER);
        for (unsigned axis = 0; axis < 2; axis++) {
            r->stage->slopes[linear][axis].i = spv_fine_derivative(r, center.i, axis);
            r->stage->slopes[linear][axis].j = spv_fine_derivative(r, center.j, axis);
        }
    }
}

static void begin_fragment_inputs(struct reader *r)
{
    struct ir_graphics *graphics = spv_graphics(r);
    for (uint32_t i = 0; i < r->stage->inputs.count; i++) {
        const struct stage_variable *input = r->stage->inputs.items[i];
        for (uint32_t j = 0; j < input->count; j++)
            graphics->runs_per_sample |= !!(input->scalars[j].decorated & DECORATED_SAMPLE);
    }
    if (r->traits & TRAIT_INTERPOLATES_OFF_CENTER)
        measure_slopes(r);
}

void spv_begin_inputs(struct reader *r)
{
    if (spv_stage(r) == IR_STAGE_VERTEX)
        spv_fetch_attributes(r);
    else
        begin_fragment_inputs(r);
}

struct barycentrics spv_barycentrics(struct reader *r, unsigned decorated,
                                     const struct sampling *sampling)
{
    bool linear = decorated & DECORATED_NO_PERSPECTIVE;
    if (sampling->kind == AT_OFFSET) {
        struct barycentrics at = launched_barycentrics(r, linear, IR_PERSPECTIVE_CENTER);
        const struct barycentrics *slopes = r->stage->slopes[linear];
        at.i = fmad(r, slopes[1].i, sampling->y, fmad(r, slopes[0].i, sampling->x, at.i));
        at.j = fmad(r, slopes[1].j, sampling->y, fmad(r, slopes[0].j, sampling->x, at.j));
        return at;
    }
    if (sampling->kind == AS_DECLARED && decorated & DECORATED_SAMPLE)
        return launched_barycentrics(r, linear, IR_PERSPECTIVE_SAMPLE);
    if (sampling->kind == AT_CENTROID || decorated & DECORATED_CENTROID)
        return launched_barycentrics(r, linear, IR_PERSPECTIVE_CENTROID);
    /* A shader that runs for each sample has its other inputs there too. */
    bool at_sample = spv_graphics(r)->runs_per_sample;
    return launched_barycentrics(r, linear,
                                 at_sample ? IR_PERSPECTIVE_SAMPLE : IR_PERSPECTIVE_CENTER);
}

/* The hardware has one mode for all components of a slot. */
static void note_interpolation(struct reader *r, uint32_t slot, enum ir_interpolation mode)
{
    uint8_t *known = &spv_graphics(r)->interpolation[slot];
    if (r->stage->slots_read >> slot & 1 && *known != mode)
        spv_invalid(r, "the inputs at location %u differ in their interpolation", slot);
    r->stage->slots_read |= (uint64_t)1 << slot;
    *known = (uint8_t)mode;
}

static ir_value input_dword(struct reader *r, const struct stage_scalar *scalar, uint32_t place,
                            const struct sampling *sampling)
{
    if (spv_stage(r) == IR_STAGE_VERTEX)
        return ir_extract(r->builder, r->stage->attributes[place / 4], place % 4);
    enum ir_interpolation mode = interpolation_of(scalar);
    note_interpolation(r, place / 4, mode);
    if (mode != IR_SMOOTH) {
        uint32_t vertex = mode == IR_PER_VERTEX ? scalar->index : 0;
        return ir_build(r->builder, IR_vertex_input, IR_B32, 0, place | vertex << 8);
    }
    struct barycentrics at = spv_barycentrics(r, scalar->decorated, sampling);
    return ir_interpolate(r->builder, place, at.i, at.j);
}

ir_value spv_input(struct reader *r, const struct stage_scalar *scalar,
                   const struct sampling *sampling)
{
    ir_value low = input_dword(r, scalar, scalar->place, sampling);
    if (scalar->type->scalar == IR_B64)
        return op2(r, IR_pack64, low, input_dword(r, scalar, scalar->place + 1U, sampling));
    return spv_change_width(r, low, scalar->type, scalar->type->scalar);
}

/* Vulkan's standard sample locations, in sixteenths of a pixel: a digit a sample, the first lowest.
 */
static ir_value sample_offset(struct reader *r, ir_value sample, unsigned axis)
{
    static const uint32_t locations[4][2] = {
        {0x8, 0x8}, {0x4c, 0x4c}, {0xa2e6, 0xea62}, {0xfb135d79, 0x1f7d39b5}};
    uint32_t count = spv_graphics(r)->sample_count;
    if (count > 8)
        spv_unsupported(r, "more than 8 samples are not supported");
    ir_value digit = op_int(r, IR_shl, op_int(r, IR_and, sample, count - 1), 2);
    ir_value all = u32(r, locations[lowest_bit(count)][axis]);
    ir_value sixteenths = ir_ternary(r->builder, IR_ubfe, all, digit, u32(r, 4));
    ir_value place = op_float(r, IR_fmul, convert(r, IR_uint_to_float, IR_B32, sixteenths), 0.0625);
    return op_float(r, IR_fadd, place, -0.5);
}

static struct sampling read_sampling(struct reader *r)
{
    const uint32_t operand = GLSL_FIRST_ARGUMENT + 1;
    struct sampling sampling = {.kind = AT_OFFSET};
    if (r->operands[1] == GLSLstd450InterpolateAtCentroid) {
        sampling.kind = AT_CENTROID;
    } else if (r->operands[1] == GLSLstd450InterpolateAtSample) {
        ir_value sample = spv_resize(r, spv_scalar(r, operand, BASE_INT), IR_B32, false);
        sampling.x = sample_offset(r, sample, 0);
        sampling.y = sample_offset(r, sample, 1);
    } else {
        struct numbers offset = spv_numbers(r, operand, BASE_FLOAT);
        spv_require(r, offset.type->scalar_count == 2, "the offset is not two floats");
        sampling.x = spv_change_width(r, offset.values[0], offset.type, IR_B32);
        sampling.y = spv_change_width(r, offset.values[1], offset.type, IR_B32);
    }
    return sampling;
}

void spv_read_interpolate(struct reader *r)
{
    spv_require(r, spv_stage(r) == IR_STAGE_FRAGMENT, "only a fragment shader can interpolate");
    const struct pointer *pointer = spv_pointer(r, GLSL_FIRST_ARGUMENT);
    spv_require(r, pointer->residence == IN_STAGE && pointer->read_only,
                "the interpolant is not an input");
    spv_require(r, spv_same_type(pointer->pointee, r->result_type),
                "the result has the wrong type");
    struct sampling sampling = read_sampling(r);
    spv_load_from_stage(r, pointer, &sampling, spv_define(r));
}
