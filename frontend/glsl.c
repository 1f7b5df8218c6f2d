/* The table of GLSL.std.450, and those of its instructions that work a component at a time. */
#include "frontend/glsl.h"

#include "frontend/emit.h"
#include "frontend/pointer.h"

static void read_componentwise(struct reader *r);
static void read_find_bit(struct reader *r);
static void read_ldexp(struct reader *r);
static void read_split(struct reader *r);

struct glsl_row {
    void (*read)(struct reader *r);
    uint8_t argument_count, base;
    uint8_t op; /* if one operation of the IR does it all */
};

#define ON_FLOATS(count, op) {read_componentwise, count, BASE_FLOAT, op}
#define ON_INTS(count, op) {read_componentwise, count, BASE_INT, op}
#define BY(read, count) {read, count, BASE_NONE, IR_none}

static const struct glsl_row rows[GLSLstd450Count] = {
    [GLSLstd450Round] = ON_FLOATS(1, IR_fround_even),
    [GLSLstd450RoundEven] = ON_FLOATS(1, IR_fround_even),
    [GLSLstd450Trunc] = ON_FLOATS(1, IR_ftrunc),
    [GLSLstd450FAbs] = ON_FLOATS(1, IR_none),
    [GLSLstd450SAbs] = ON_INTS(1, IR_none),
    [GLSLstd450FSign] = ON_FLOATS(1, IR_none),
    [GLSLstd450SSign] = ON_INTS(1, IR_none),
    [GLSLstd450Floor] = ON_FLOATS(1, IR_ffloor),
    [GLSLstd450Ceil] = ON_FLOATS(1, IR_fceil),
    [GLSLstd450Fract] = ON_FLOATS(1, IR_ffract),
    [GLSLstd450Radians] = ON_FLOATS(1, IR_none),
    [GLSLstd450Degrees] = ON_FLOATS(1, IR_none),
    [GLSLstd450Sin] = ON_FLOATS(1, IR_none),
    [GLSLstd450Cos] = ON_FLOATS(1, IR_none),
    [GLSLstd450Tan] = ON_FLOATS(1, IR_none),
    [GLSLstd450Asin] = ON_FLOATS(1, IR_none),
    [GLSLstd450Acos] = ON_FLOATS(1, IR_none),
    [GLSLstd450Atan] = ON_FLOATS(1, IR_none),
    [GLSLstd450Sinh] = ON_FLOATS(1, IR_none),
    [GLSLstd450Cosh] = ON_FLOATS(1, IR_none),
    [GLSLstd450Tanh] = ON_FLOATS(1, IR_none),
    [GLSLstd450Asinh] = ON_FLOATS(1, IR_none),
    [GLSLstd450Acosh] = ON_FLOATS(1, IR_none),
    [GLSLstd450Atanh] = ON_FLOATS(1, IR_none),
    [GLSLstd450Atan2] = ON_FLOATS(2, IR_none),
    [GLSLstd450Pow] = ON_FLOATS(2, IR_none),
    [GLSLstd450Exp] = ON_FLOATS(1, IR_none),
    [GLSLstd450Log] = ON_FLOATS(1, IR_none),
    [GLSLstd450Exp2] = ON_FLOATS(1, IR_none),
    [GLSLstd450Log2] = ON_FLOATS(1, IR_none),
    [GLSLstd450Sqrt] = ON_FLOATS(1, IR_none),
    [GLSLstd450InverseSqrt] = ON_FLOATS(1, IR_none),
    [GLSLstd450PackSnorm4x8] = BY(spv_read_packing, 1),
    [GLSLstd450PackUnorm4x8] = BY(spv_read_packing, 1),
    [GLSLstd450PackSnorm2x16] = BY(spv_read_packing, 1),
    [GLSLstd450PackUnorm2x16] = BY(spv_read_packing, 1),
    [GLSLstd450PackHalf2x16] = BY(spv_read_packing, 1),
    [GLSLstd450PackDouble2x32] = BY(spv_read_packing, 1),
    [GLSLstd450UnpackSnorm4x8] = BY(spv_read_packing, 1),
    [GLSLstd450UnpackUnorm4x8] = BY(spv_read_packing, 1),
    [GLSLstd450UnpackSnorm2x16] = BY(spv_read_packing, 1),
    [GLSLstd450UnpackUnorm2x16] = BY(spv_read_packing, 1),
    [GLSLstd450UnpackHalf2x16] = BY(spv_read_packing, 1),
    [GLSLstd450UnpackDouble2x32] = BY(spv_read_packing, 1),
    [GLSLstd450Determinant] = BY(spv_read_square_matrix, 1),
    [GLSLstd450MatrixInverse] = BY(spv_read_square_matrix, 1),
    [GLSLstd450Modf] = BY(read_split, 2),
    [GLSLstd450ModfStruct] = BY(read_split, 1),
    [GLSLstd450Frexp] = BY(read_split, 2),
    [GLSLstd450FrexpStruct] = BY(read_split, 1),
    [GLSLstd450Ldexp] = BY(read_ldexp, 2),
    [GLSLstd450FMin] = ON_FLOATS(2, IR_fmin),
    [GLSLstd450NMin] = ON_FLOATS(2, IR_fmin),
    [GLSLstd450UMin] = ON_INTS(2, IR_umin),
    [GLSLstd450SMin] = ON_INTS(2, IR_smin),
    [GLSLstd450FMax] = ON_FLOATS(2, IR_fmax),
    [GLSLstd450NMax] = ON_FLOATS(2, IR_fmax),
    [GLSLstd450UMax] = ON_INTS(2, IR_umax),
    [GLSLstd450SMax] = ON_INTS(2, IR_smax),
    [GLSLstd450FClamp] = ON_FLOATS(3, IR_none),
    [GLSLstd450NClamp] = ON_FLOATS(3, IR_none),
    [GLSLstd450UClamp] = ON_INTS(3, IR_none),
    [GLSLstd450SClamp] = ON_INTS(3, IR_none),
    [GLSLstd450FMix] = ON_FLOATS(3, IR_none),
    [GLSLstd450Step] = ON_FLOATS(2, IR_none),
    [GLSLstd450SmoothStep] = ON_FLOATS(3, IR_none),
    [GLSLstd450Fma] = ON_FLOATS(3, IR_none),
    [GLSLstd450InterpolateAtCentroid] = BY(spv_read_interpolate, 1),
    [GLSLstd450InterpolateAtSample] = BY(spv_read_interpolate, 2),
    [GLSLstd450InterpolateAtOffset] = BY(spv_read_interpolate, 2),
    [GLSLstd450Length] = BY(spv_read_geometric, 1),
    [GLSLstd450Distance] = BY(spv_read_geometric, 2),
    [GLSLstd450Cross] = BY(spv_read_geometric, 2),
    [GLSLstd450Normalize] = BY(spv_read_geometric, 1),
    [GLSLstd450FaceForward] = BY(spv_read_geometric, 3),
    [GLSLstd450Reflect] = BY(spv_read_geometric, 2),
    [GLSLstd450Refract] = BY(spv_read_geometric, 3),
    [GLSLstd450FindILsb] = BY(read_find_bit, 1),
    [GLSLstd450FindSMsb] = BY(read_find_bit, 1),
    [GLSLstd450FindUMsb] = BY(read_find_bit, 1),
};

/* Zeros stay as they are. */
static ir_value float_sign(struct reader *r, ir_value x)
{
    ir_value zero = float_like(r, x, 0), one = float_like(r, x, 1),
             minus_one = float_like(r, x, -1);
    ir_value unless_negative = choose(r, op2(r, IR_flt, zero, x), one, x);
    return choose(r, op2(r, IR_flt, x, zero), minus_one, unless_negative);
}

static ir_value clamp_float(struct reader *r, ir_value x, ir_value low, ir_value high)
{
    uint64_t known_low = 1, known_high = 0;
    if (is_constant(r, low, &known_low) && is_constant(r, high, &known_high) && !known_low &&
        known_high == spv_float_to_bits(1, type_of(r, x)))
        return op1(r, IR_fsaturate, x);
    return op2(r, IR_fmin, op2(r, IR_fmax, x, low), high);
}

/* Both forms give x at 0 and y at 1; the second takes two fused operations. */
static ir_value mix(struct reader *r, ir_value x, ir_value y, ir_value a)
{
    uint64_t known;
    ir_value minus_a = op1(r, IR_fneg, a);
    ir_value of_x = r->float_flags || is_constant(r, a, &known)
                        ? op2(r, IR_fmul, x, op_float(r, IR_fadd, minus_a, 1))
                        : fmad(r, x, minus_a, x);
    return fmad(r, y, a, of_x);
}

static ir_value step(struct reader *r, ir_value edge, ir_value x)
{
    ir_value zero = float_like(r, x, 0), one = float_like(r, x, 1);
    return choose(r, op2(r, IR_flt, x, edge), zero, one);
}

static ir_value smooth_step(struct reader *r, ir_value low, ir_value high, ir_value x)
{
    ir_value distance = fsub(r, x, low);
    ir_value t = op1(r, IR_fsaturate, spv_divide(r, distance, fsub(r, high, low)));
    ir_value factor = op_float(r, IR_fadd, op_float(r, IR_fmul, t, -2), 3);
    return op2(r, IR_fmul, op2(r, IR_fmul, t, t), factor);
}

static ir_value expand(struct reader *r, enum GLSLstd450 instruction, ir_value x, ir_value y,
                       ir_value z)
{
    switch (instruction) {
    case GLSLstd450FAbs: return spv_flush_denormal(r, op1(r, IR_fabs, x));
    case GLSLstd450SAbs: return spv_absolute(r, x);
    case GLSLstd450FSign: return float_sign(r, x);
    case GLSLstd450SSign: return op_int(r, IR_smin, op_int(r, IR_smax, x, UINT64_MAX), 1);
    case GLSLstd450Radians: return op_float(r, IR_fmul, x, 0.017453292519943295);
    case GLSLstd450Degrees: return op_float(r, IR_fmul, x, 57.29577951308232);
    case GLSLstd450Sqrt: return spv_sqrt(r, x);
    case GLSLstd450InverseSqrt: return spv_inverse_sqrt(r, x);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp: return clamp_float(r, x, y, z);
    case GLSLstd450UClamp: return op2(r, IR_umin, op2(r, IR_umax, x, y), z);
    case GLSLstd450SClamp: return op2(r, IR_smin, op2(r, IR_smax, x, y), z);
    case GLSLstd450FMix: return mix(r, x, y, z);
    case GLSLstd450Step: return step(r, x, y);
    case GLSLstd450SmoothStep: return smooth_step(r, x, y, z);
    case GLSLstd450Fma: return ffma(r, x, y, z);
    default: return spv_transcendental(r, instruction, x, y);
    }
}

static void read_componentwise(struct reader *r)
{
    enum GLSLstd450 instruction = r->operands[1];
    const struct glsl_row *row = &rows[instruction];
    spv_require(r, r->result_type->base == row->base, "the result has the wrong type");
    if (instruction >= GLSLstd450NMin) /* these say what becomes of NaN */
        ir_set_float_flags(r->builder, r->float_flags |= IR_KEEP_SPECIALS);
    const ir_value *arguments[3] = {0};
    for (uint32_t i = 0; i < row->argument_count; i++)
        arguments[i] = spv_alike(r, r->operands[GLSL_FIRST_ARGUMENT + i], r->result_type);
    ir_value *values = spv_define(r);
    for (uint32_t i = 0; i < r->result_type->scalar_count; i++) {
        ir_value scalars[3] = {0};
        for (uint32_t j = 0; j < row->argument_count; j++)
            scalars[j] = arguments[j][i];
        if (!row->op)
            values[i] = expand(r, instruction, scalars[0], scalars[1], scalars[2]);
        else
            values[i] =
                scalars[1] ? op2(r, row->op, scalars[0], scalars[1]) : op1(r, row->op, scalars[0]);
    }
}

static void read_find_bit(struct reader *r)
{
    struct numbers x = spv_numbers(r, GLSL_FIRST_ARGUMENT, BASE_INT);
    enum ir_type type = r->result_type->scalar;
    ir_value *values = spv_define_numbers(r, BASE_INT, type, x.type->scalar_count);
    for (uint32_t i = 0; i < x.type->scalar_count; i++) {
        ir_value bits = x.values[i];
        if (r->operands[1] == GLSLstd450FindSMsb) /* of a negative number, the highest 0 */
            bits = op2(r, IR_xor, bits, op_int(r, IR_ashr, bits, width_of(r, bits) - 1));
        ir_value found = r->operands[1] == GLSLstd450FindILsb
                             ? convert(r, IR_lowest_bit, IR_B32, bits)
                             : spv_highest_bit(r, bits);
        values[i] = spv_resize(r, found, type, true);
    }
}

static void read_ldexp(struct reader *r)
{
    const ir_value *x = spv_alike(r, r->operands[GLSL_FIRST_ARGUMENT], r->result_type);
    struct numbers exponents = spv_numbers(r, GLSL_FIRST_ARGUMENT + 1, BASE_INT);
    enum ir_type type = r->result_type->scalar;
    ir_value *values = spv_define_numbers(r, BASE_FLOAT, type, exponents.type->scalar_count);
    for (uint32_t i = 0; i < exponents.type->scalar_count; i++) {
        ir_value exponent = exponents.values[i];
        if (exponents.type->scalar > (type == IR_B16 ? IR_B16 : IR_B32))
            exponent =
                op_int(r, IR_smin, op_int(r, IR_smax, exponent, (uint64_t)INT16_MIN), INT16_MAX);
        values[i] = op2(r, IR_fldexp, x[i], spv_resize(r, exponent, IR_B32, true));
    }
}

/* Both parts have the sign of x, and the fraction of an infinity is zero. */
static ir_value signed_fraction(struct reader *r, ir_value x, ir_value whole)
{
    ir_value fraction = fsub(r, x, whole);
    if (!(r->float_flags & IR_KEEP_SPECIALS))
        return fraction;
    ir_value is_whole = op2(r, IR_feq, x, whole);
    return choose(r, is_whole, spv_copy_sign(r, constant_like(r, x, 0), x), fraction);
}

/* Gives the two parts of Modf or Frexp, one after the other. */
static ir_value *split(struct reader *r, struct numbers x, const struct type *second_type)
{
    bool is_modf = r->operands[1] == GLSLstd450Modf || r->operands[1] == GLSLstd450ModfStruct;
    uint32_t count = x.type->scalar_count;
    spv_require(r,
                is_modf ? spv_same_numbers(second_type, x.type)
                        : second_type->base == BASE_INT && second_type->scalar_count == count,
                "the second part has the wrong type");
    ir_value *first = spv_new_values(r, 2 * count), *second = first + count;
    for (uint32_t i = 0; i < count; i++) {
        if (is_modf) {
            second[i] = op1(r, IR_ftrunc, x.values[i]);
            first[i] = signed_fraction(r, x.values[i], second[i]);
        } else {
            first[i] = op1(r, IR_fmantissa, x.values[i]);
            second[i] = spv_resize(r, convert(r, IR_fexponent, IR_B32, x.values[i]),
                                   second_type->scalar, true);
        }
    }
    return first;
}

static void read_split(struct reader *r)
{
    struct numbers x = spv_numbers(r, GLSL_FIRST_ARGUMENT, BASE_FLOAT);
    const struct type *type = r->result_type;
    if (rows[r->operands[1]].argument_count == 1) {
        spv_require(r,
                    type->kind == TYPE_STRUCT && type->length == 2 &&
                        spv_same_numbers(type->members[0].type, x.type),
                    "the result has the wrong type");
        spv_define_as(r, split(r, x, type->members[1].type));
        return;
    }
    spv_require(r, spv_same_numbers(type, x.type), "the result has the wrong type");
    const struct pointer *pointer = spv_pointer(r, GLSL_FIRST_ARGUMENT + 1);
    const ir_value *parts = split(r, x, pointer->pointee);
    spv_store(r, pointer, &(struct memory_operands){0}, parts + type->scalar_count);
    spv_define_as(r, parts);
}

void spv_read_glsl(struct reader *r)
{
    uint32_t instruction = r->operands[1];
    if (instruction >= ARRAY_LENGTH(rows) || !rows[instruction].read)
        spv_invalid(r, "GLSL.std.450 has no instruction %u", instruction);
    spv_require(r, r->operand_count - GLSL_FIRST_ARGUMENT == rows[instruction].argument_count,
                "the number of operands is wrong");
    rows[instruction].read(r);
}
