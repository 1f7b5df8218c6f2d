/* Conversions between types. The hardware's have a 32-bit side and round by the wave's float mode;
 * all others are built from those, and round once. */
#include "frontend/emit.h"

ir_value spv_resize(struct reader *r, ir_value value, enum ir_type type, bool is_signed)
{
    enum ir_type from = type_of(r, value);
    if (from == type)
        return value;
    return convert(r, type < from ? IR_trunc : is_signed ? IR_sext : IR_zext, type, value);
}

ir_value spv_bool_to_int(struct reader *r, ir_value value, enum ir_type type)
{
    ir_value one = constant(r, type, 1);
    return choose(r, value, one, constant(r, type, 0));
}

static ir_value join(struct reader *r, const ir_value *parts, uint32_t count, enum ir_type type)
{
    if (type == IR_B64) {
        ir_value low = join(r, parts, count / 2, IR_B32);
        return op2(r, IR_pack64, low, join(r, parts + count / 2, count / 2, IR_B32));
    }
    ir_value whole = spv_resize(r, parts[0], IR_B32, false);
    for (uint32_t i = 1; i < count; i++) {
        ir_value part = spv_resize(r, parts[i], IR_B32, false);
        whole = op2(r, IR_or, whole, op_int(r, IR_shl, part, (uint64_t)i * width_of(r, parts[i])));
    }
    return spv_resize(r, whole, type, false);
}

static ir_value bits_at(struct reader *r, ir_value whole, unsigned first, enum ir_type type)
{
    ir_value dword = first >= 32 ? high32(r, whole) : spv_resize(r, whole, IR_B32, false);
    return spv_resize(r, first % 32 ? op_int(r, IR_lshr, dword, first % 32) : dword, type, false);
}

void spv_regroup(struct reader *r, const ir_value *from, uint32_t from_count, enum ir_type type,
                 ir_value *to)
{
    unsigned from_width = width_of(r, from[0]), width = ir_type_bits(type);
    for (unsigned first = 0; first < from_count * from_width; first += width) {
        const ir_value *source = &from[first / from_width];
        if (width == from_width)
            *to++ = *source;
        else if (from_width == 16 && width == 32 &&
                 ir_whole_dword(r->builder, source[0], source[1]))
            *to++ = ir_whole_dword(r->builder, source[0], source[1]);
        else if (width > from_width)
            *to++ = join(r, source, width / from_width, type);
        else
            *to++ = bits_at(r, *source, first % from_width, type);
    }
}

static bool is_bits(const struct type *type)
{
    return type->base & BASE_NUMBER ||
           (type->kind == TYPE_POINTER &&
            type->storage_class == SpvStorageClassPhysicalStorageBuffer);
}

void spv_read_bitcast(struct reader *r)
{
    struct id *source = spv_usable(r, r->operands[0]);
    const struct type *from = source->type, *to = r->result_type;
    spv_require(r, is_bits(from) && is_bits(to) && from->natural_size == to->natural_size,
                "the types are not numbers or physical pointers of one size");
    const ir_value *values = spv_scalars_of(r, source);
    spv_regroup(r, values, from->scalar_count, to->scalar, spv_define(r));
}

static bool rounds_toward_zero(const struct reader *r, enum ir_type type)
{
    const struct ir_interface *interface = &r->module->interface;
    return (type == IR_B32 ? interface->float32 : interface->float16_64).round_toward_zero;
}

static ir_value magnitude_of(struct reader *r, ir_value narrow, enum ir_type wide)
{
    return op1(r, IR_fabs, convert(r, IR_fconvert, wide, narrow));
}

/* Narrows by one step, whatever the float mode. A float's neighbours differ by 1 in their bits. */
static ir_value narrow_toward_zero(struct reader *r, ir_value x, enum ir_type type)
{
    if (type == IR_B16)
        return convert(r, IR_fconvert_rtz, type, x);
    ir_value near = convert(r, IR_fconvert, type, x), magnitude = op1(r, IR_fabs, x);
    ir_value overshot = op2(r, IR_flt, magnitude, magnitude_of(r, near, type_of(r, x)));
    return op2(r, IR_isub, near, spv_bool_to_int(r, overshot, type));
}

static ir_value is_inexact(struct reader *r, ir_value x, ir_value narrow)
{
    return op2(r, IR_fne, x, convert(r, IR_fconvert, type_of(r, x), narrow));
}

/* Whether rounding to nearest goes past `truncated`, which is x rounded toward zero. */
static ir_value is_nearer_next(struct reader *r, ir_value x, ir_value truncated)
{
    enum ir_type wide = type_of(r, x);
    ir_value below = magnitude_of(r, truncated, wide);
    ir_value above = magnitude_of(r, op_int(r, IR_iadd, truncated, 1), wide);
    above = op_float(r, IR_fmin, above, wide == IR_B32 ? 0x1p16 : 0x1p128); /* for infinity */
    ir_value middle = op_float(r, IR_fmul, op2(r, IR_fadd, below, above), 0.5);
    ir_value magnitude = op1(r, IR_fabs, x);
    ir_value is_odd = op_int(r, IR_ine, op_int(r, IR_and, truncated, 1), 0);
    ir_value tie_up = op2(r, IR_and, is_odd, op2(r, IR_feq, middle, magnitude));
    return op2(r, IR_or, tie_up, op2(r, IR_flt, middle, magnitude));
}

static ir_value narrow(struct reader *r, ir_value x, enum ir_type type, SpvFPRoundingMode mode)
{
    bool from_rtz = rounds_toward_zero(r, type_of(r, x)), to_rtz = rounds_toward_zero(r, type);
    if (from_rtz == to_rtz && mode == (to_rtz ? SpvFPRoundingModeRTZ : SpvFPRoundingModeRTE))
        return convert(r, IR_fconvert, type, x);
    unsigned flags = begin_exact(r);
    ir_value result = narrow_toward_zero(r, x, type);
    if (mode != SpvFPRoundingModeRTZ) {
        ir_value outward;
        if (mode == SpvFPRoundingModeRTE)
            outward = is_nearer_next(r, x, result);
        else
            outward = op_float(r, IR_flt, mode == SpvFPRoundingModeRTN ? x : op1(r, IR_fneg, x), 0);
        outward = op2(r, IR_and, outward, is_inexact(r, x, result));
        result = op2(r, IR_iadd, result, spv_bool_to_int(r, outward, type));
    }
    end_exact(r, flags);
    return result;
}

/* Rounding to odd keeps the fact that bits were lost, so that rounding again does no harm. */
static ir_value double_to_odd_float(struct reader *r, ir_value x)
{
    unsigned flags = begin_exact(r);
    ir_value truncated = narrow_toward_zero(r, x, IR_B32);
    ir_value sticky = spv_bool_to_int(r, is_inexact(r, x, truncated), IR_B32);
    end_exact(r, flags);
    return op2(r, IR_or, truncated, sticky);
}

static ir_value convert_rounding(struct reader *r, ir_value x, enum ir_type type,
                                 SpvFPRoundingMode mode)
{
    enum ir_type from = type_of(r, x);
    if (from == type)
        return x;
    if (from < type) {
        x = from == IR_B16 ? convert(r, IR_fconvert, IR_B32, x) : x;
        return type == IR_B64 ? convert(r, IR_fconvert, IR_B64, x) : x;
    }
    return narrow(r, from == IR_B64 && type == IR_B16 ? double_to_odd_float(r, x) : x, type, mode);
}

static SpvFPRoundingMode default_rounding(const struct reader *r, enum ir_type type)
{
    return rounds_toward_zero(r, type) ? SpvFPRoundingModeRTZ : SpvFPRoundingModeRTE;
}

ir_value spv_convert_float(struct reader *r, ir_value value, enum ir_type type)
{
    return convert_rounding(r, value, type, default_rounding(r, type));
}

static ir_value float_to_float(struct reader *r, ir_value x, enum ir_type type)
{
    uint32_t mode = default_rounding(r, type);
    spv_decoration(r, r->result, SpvDecorationFPRoundingMode, &mode);
    spv_require(r, mode <= SpvFPRoundingModeRTN, "there is no such rounding mode");
    return convert_rounding(r, x, type, mode);
}

static ir_value float_to_int64(struct reader *r, ir_value x, bool is_signed)
{
    unsigned flags = begin_exact(r);
    ir_value whole = op1(r, IR_ftrunc, is_signed ? op1(r, IR_fabs, x) : x);
    ir_value high = op1(r, IR_ffloor, op_float(r, IR_fmul, whole, 0x1p-32));
    ir_value low = ffma(r, high, float_like(r, x, -0x1p32), whole);
    low = convert(r, IR_float_to_uint, IR_B32, low);
    ir_value result = op2(r, IR_pack64, low, convert(r, IR_float_to_uint, IR_B32, high));
    if (is_signed) {
        ir_value is_negative = op_float(r, IR_flt, x, 0);
        result = choose(r, is_negative, negate(r, result), result);
    }
    end_exact(r, flags);
    return result;
}

static ir_value float_to_int(struct reader *r, ir_value x, enum ir_type type)
{
    bool is_signed = r->row->variant, is_half = type_of(r, x) == IR_B16;
    if (is_half)
        x = convert(r, IR_fconvert, IR_B32, x);
    if (type == IR_B64 && !is_half)
        return float_to_int64(r, x, is_signed);
    ir_value result = convert(r, is_signed ? IR_float_to_sint : IR_float_to_uint, IR_B32, x);
    return spv_resize(r, result, type, is_signed);
}

static ir_value int64_to_double(struct reader *r, ir_value x, bool is_signed)
{
    ir_value high =
        convert(r, is_signed ? IR_sint_to_float : IR_uint_to_float, IR_B64, high32(r, x));
    ir_value low = convert(r, IR_uint_to_float, IR_B64, low32(r, x));
    unsigned flags = begin_exact(r);
    ir_value result = ffma(r, high, float_like(r, high, 0x1p32), low);
    end_exact(r, flags);
    return result;
}

/* Shifts the leading bit into the upper dword, whose last bit then stands for all below it. */
static ir_value int64_to_single(struct reader *r, ir_value x, bool is_signed)
{
    ir_value magnitude = is_signed ? spv_absolute(r, x) : x;
    ir_value shift = op_int(r, IR_umin, op1(r, IR_leading_zeros, high32(r, magnitude)), 32);
    ir_value shifted = op2(r, IR_shl, magnitude, shift);
    ir_value sticky = op_int(r, IR_umin, low32(r, shifted), 1);
    ir_value result =
        convert(r, IR_uint_to_float, IR_B32, op2(r, IR_or, high32(r, shifted), sticky));
    result = op2(r, IR_fldexp, result, op2(r, IR_isub, u32(r, 32), shift));
    return is_signed ? spv_copy_sign(r, result, high32(r, x)) : result;
}

static ir_value int_to_float(struct reader *r, ir_value x, enum ir_type type)
{
    bool is_signed = r->row->variant;
    uint32_t mode = default_rounding(r, type);
    spv_decoration(r, r->result, SpvDecorationFPRoundingMode, &mode);
    if (mode != default_rounding(r, type))
        spv_unsupported(r, "FPRoundingMode on a conversion from an integer is not supported");
    if (type_of(r, x) == IR_B64 && type == IR_B64)
        return int64_to_double(r, x, is_signed);
    /* An integer that a b32 cannot hold exactly is beyond a half's range anyway. */
    ir_value result =
        type_of(r, x) == IR_B64
            ? int64_to_single(r, x, is_signed)
            : convert(r, is_signed ? IR_sint_to_float : IR_uint_to_float,
                      type == IR_B64 ? IR_B64 : IR_B32, spv_resize(r, x, IR_B32, is_signed));
    return spv_convert_float(r, result, type);
}

static ir_value int_to_int(struct reader *r, ir_value x, enum ir_type type)
{
    return spv_resize(r, x, type, r->row->variant);
}

static ir_value quantize(struct reader *r, ir_value x, enum ir_type type)
{
    spv_require(r, type == IR_B32 && type_of(r, x) == IR_B32, "the floats must have 32 bits");
    unsigned flags = begin_exact(r);
    ir_value rounded = convert(r, IR_fconvert, IR_B32, narrow(r, x, IR_B16, SpvFPRoundingModeRTE));
    ir_value is_tiny = op_float(r, IR_flt, op1(r, IR_fabs, x), 0x1p-14);
    end_exact(r, flags);
    return choose(r, is_tiny, op_int(r, IR_and, x, 0x80000000), rounded);
}

static void convert_each(struct reader *r, enum base from, enum base to,
                         ir_value (*convert_one)(struct reader *, ir_value, enum ir_type))
{
    struct numbers x = spv_numbers(r, 0, from);
    ir_value *values = spv_define_numbers(r, to, r->result_type->scalar, x.type->scalar_count);
    for (uint32_t i = 0; i < x.type->scalar_count; i++)
        values[i] = convert_one(r, x.values[i], r->result_type->scalar);
}

void spv_read_float_to_int(struct reader *r)
{
    convert_each(r, BASE_FLOAT, BASE_INT, float_to_int);
}

void spv_read_int_to_float(struct reader *r)
{
    convert_each(r, BASE_INT, BASE_FLOAT, int_to_float);
}

void spv_read_int_to_int(struct reader *r)
{
    convert_each(r, BASE_INT, BASE_INT, int_to_int);
}

void spv_read_float_to_float(struct reader *r)
{
    convert_each(r, BASE_FLOAT, BASE_FLOAT, float_to_float);
}

void spv_read_quantize(struct reader *r)
{
    convert_each(r, BASE_FLOAT, BASE_FLOAT, quantize);
}
