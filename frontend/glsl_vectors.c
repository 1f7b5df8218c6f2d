/* The GLSL.std.450 instructions whose components depend on each other. */
#include "frontend/emit.h"
#include "frontend/glsl.h"

static ir_value length(struct reader *r, const ir_value *x, uint32_t count)
{
    return count == 1 ? op1(r, IR_fabs, x[0]) : spv_sqrt(r, spv_dot(r, x, x, count));
}

static ir_value distance(struct reader *r, const ir_value *a, const ir_value *b, uint32_t count)
{
    ir_value *difference = spv_new_values(r, count);
    for (uint32_t i = 0; i < count; i++)
        difference[i] = fsub(r, a[i], b[i]);
    return length(r, difference, count);
}

static void cross(struct reader *r, const ir_value *a, const ir_value *b, ir_value *result)
{
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t next = (i + 1) % 3, last = (i + 2) % 3;
        ir_value backward = op1(r, IR_fneg, op2(r, IR_fmul, a[last], b[next]));
        result[i] = fmad(r, a[next], b[last], backward);
    }
}

static void normalize(struct reader *r, const ir_value *x, uint32_t count, ir_value *result)
{
    ir_value scale = spv_inverse_sqrt(r, spv_dot(r, x, x, count));
    for (uint32_t i = 0; i < count; i++)
        result[i] = op2(r, IR_fmul, x[i], scale);
}

static void face_forward(struct reader *r, const ir_value *normal, ir_value cosine, uint32_t count,
                         ir_value *result)
{
    ir_value faces = op_float(r, IR_flt, cosine, 0);
    for (uint32_t i = 0; i < count; i++)
        result[i] = choose(r, faces, normal[i], op1(r, IR_fneg, normal[i]));
}

static void reflect(struct reader *r, const ir_value *incident, const ir_value *normal,
                    uint32_t count, ir_value *result)
{
    ir_value scale = op_float(r, IR_fmul, spv_dot(r, normal, incident, count), -2);
    for (uint32_t i = 0; i < count; i++)
        result[i] = fmad(r, scale, normal[i], incident[i]);
}

static void refract(struct reader *r, const ir_value *incident, const ir_value *normal,
                    uint32_t count, ir_value *result)
{
    ir_value eta = spv_convert_float(r, spv_scalar(r, GLSL_FIRST_ARGUMENT + 2, BASE_FLOAT),
                                     type_of(r, normal[0]));
    ir_value cosine = spv_dot(r, normal, incident, count);
    ir_value zero = float_like(r, eta, 0), one = float_like(r, eta, 1);
    ir_value sine_squared = fmad(r, op1(r, IR_fneg, cosine), cosine, one);
    ir_value k = fmad(r, op1(r, IR_fneg, op2(r, IR_fmul, eta, eta)), sine_squared, one);
    ir_value scale = op1(r, IR_fneg, fmad(r, eta, cosine, spv_sqrt(r, k)));
    ir_value reflects_totally = op2(r, IR_flt, k, zero);
    for (uint32_t i = 0; i < count; i++) {
        ir_value bent = fmad(r, scale, normal[i], op2(r, IR_fmul, eta, incident[i]));
        result[i] = choose(r, reflects_totally, zero, bent);
    }
}

void spv_read_geometric(struct reader *r)
{
    uint32_t instruction = r->operands[1];
    struct numbers first = spv_numbers(r, GLSL_FIRST_ARGUMENT, BASE_FLOAT);
    uint32_t count = first.type->scalar_count;
    spv_require(r,
                first.type->kind != TYPE_MATRIX && (instruction != GLSLstd450Cross || count == 3),
                "the argument has the wrong type");
    bool is_unary = instruction == GLSLstd450Length || instruction == GLSLstd450Normalize;
    bool measures = instruction == GLSLstd450Length || instruction == GLSLstd450Distance;
    const ir_value *a = first.values;
    const ir_value *b =
        is_unary ? a : spv_value(r, r->operands[GLSL_FIRST_ARGUMENT + 1], first.type);
    ir_value *result = spv_define_numbers(r, BASE_FLOAT, first.type->scalar, measures ? 1 : count);
    switch (instruction) {
    case GLSLstd450Length: *result = length(r, a, count); break;
    case GLSLstd450Distance: *result = distance(r, a, b, count); break;
    case GLSLstd450Cross: cross(r, a, b, result); break;
    case GLSLstd450Normalize: normalize(r, a, count, result); break;
    case GLSLstd450Reflect: reflect(r, a, b, count, result); break;
    case GLSLstd450Refract: refract(r, a, b, count, result); break;
    default: {
        const ir_value *reference = spv_value(r, r->operands[GLSL_FIRST_ARGUMENT + 2], first.type);
        face_forward(r, a, spv_dot(r, reference, b, count), count, result);
    }
    }
}

void spv_read_square_matrix(struct reader *r)
{
    struct numbers matrix = spv_numbers(r, GLSL_FIRST_ARGUMENT, BASE_FLOAT);
    const struct type *type = matrix.type;
    spv_require(r, type->kind == TYPE_MATRIX && type->length == type->element->length,
                "the argument is not a square matrix");
    if (r->operands[1] == GLSLstd450Determinant)
        *spv_define_numbers(r, BASE_FLOAT, type->scalar, 1) =
            spv_determinant(r, matrix.values, type->length);
    else
        spv_invert(r, matrix.values, type->length,
                   spv_define_numbers(r, BASE_FLOAT, type->scalar, type->scalar_count));
}

enum field_format { UNORM, SNORM, HALF, RAW };

static const struct packing {
    uint8_t pack, unpack;
    uint8_t format, field_type, count;
} packings[] = {
    {GLSLstd450PackSnorm4x8, GLSLstd450UnpackSnorm4x8, SNORM, IR_B8, 4},
    {GLSLstd450PackUnorm4x8, GLSLstd450UnpackUnorm4x8, UNORM, IR_B8, 4},
    {GLSLstd450PackSnorm2x16, GLSLstd450UnpackSnorm2x16, SNORM, IR_B16, 2},
    {GLSLstd450PackUnorm2x16, GLSLstd450UnpackUnorm2x16, UNORM, IR_B16, 2},
    {GLSLstd450PackHalf2x16, GLSLstd450UnpackHalf2x16, HALF, IR_B16, 2},
    {GLSLstd450PackDouble2x32, GLSLstd450UnpackDouble2x32, RAW, IR_B32, 2},
};

/* The field that stands for 1.0. */
static double full_scale(const struct packing *packing)
{
    return (double)low_bits(ir_type_bits(packing->field_type) - (packing->format == SNORM));
}

static ir_value encode(struct reader *r, const struct packing *packing, ir_value x)
{
    if (packing->format >= HALF)
        return spv_convert_float(r, x, packing->field_type);
    x = packing->format == UNORM ? op1(r, IR_fsaturate, x)
                                 : op_float(r, IR_fmin, op_float(r, IR_fmax, x, -1), 1);
    x = op1(r, IR_fround_even, op_float(r, IR_fmul, x, full_scale(packing)));
    return convert(r, IR_trunc, packing->field_type, convert(r, IR_float_to_sint, IR_B32, x));
}

static ir_value decode(struct reader *r, const struct packing *packing, ir_value field)
{
    if (packing->format >= HALF)
        return spv_convert_float(r, field, IR_B32);
    bool is_signed = packing->format == SNORM;
    ir_value x = convert(r, is_signed ? IR_sint_to_float : IR_uint_to_float, IR_B32,
                         spv_resize(r, field, IR_B32, is_signed));
    x = op_float(r, IR_fmul, x, 1 / full_scale(packing));
    return is_signed ? op_float(r, IR_fmax, x, -1) : x;
}

void spv_read_packing(struct reader *r)
{
    const struct packing *packing = packings;
    while (packing->pack != r->operands[1] && packing->unpack != r->operands[1])
        packing++;
    bool packs = packing->pack == r->operands[1];
    enum ir_type packed_type = packing->format == RAW ? IR_B64 : IR_B32;
    struct numbers x = spv_numbers(r, GLSL_FIRST_ARGUMENT, BASE_NUMBER);
    spv_require(r,
                x.type->scalar == (packs ? IR_B32 : packed_type) &&
                    x.type->scalar_count == (packs ? packing->count : 1U),
                "the argument has the wrong type");
    if (packs) {
        ir_value fields[4] = {0};
        for (uint32_t i = 0; i < packing->count; i++)
            fields[i] = encode(r, packing, x.values[i]);
        spv_regroup(r, fields, packing->count, packed_type,
                    spv_define_numbers(r, BASE_NUMBER, packed_type, 1));
    } else {
        ir_value *values = spv_define_numbers(r, BASE_NUMBER, IR_B32, packing->count);
        spv_regroup(r, x.values, 1, packing->field_type, values);
        for (uint32_t i = 0; i < packing->count; i++)
            values[i] = decode(r, packing, values[i]);
    }
}
