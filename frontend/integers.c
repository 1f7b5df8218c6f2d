/* Integer operations that the IR lacks, or has only at 32 bits. */
#include "frontend/emit.h"

ir_value spv_absolute(struct reader *r, ir_value value)
{
    return op2(r, IR_smax, value, negate(r, value));
}

/* The result has the sign of the divisor. */
ir_value spv_signed_modulo(struct reader *r, ir_value a, ir_value b)
{
    uint64_t divisor;
    if (is_constant(r, b, &divisor) && is_power_of_two(divisor) &&
        highest_bit(divisor) + 1 < width_of(r, b))
        return op_int(r, IR_and, a, divisor - 1);
    ir_value remainder = op2(r, IR_srem, a, b), wraps;
    if (is_constant(r, b, &divisor) && !(divisor >> (width_of(r, b) - 1))) {
        wraps = op_int(r, IR_slt, remainder, 0);
    } else {
        ir_value signs_differ = op_int(r, IR_slt, op2(r, IR_xor, remainder, b), 0);
        wraps = op2(r, IR_and, signs_differ, op_int(r, IR_ine, remainder, 0));
    }
    return choose(r, wraps, op2(r, IR_iadd, remainder, b), remainder);
}

ir_value spv_reverse_bits(struct reader *r, ir_value value)
{
    ir_value reversed = op1(r, IR_bit_reverse, spv_resize(r, value, IR_B32, false));
    if (type_of(r, value) == IR_B64)
        return op2(r, IR_pack64, op1(r, IR_bit_reverse, high32(r, value)), reversed);
    return spv_resize(r, op_int(r, IR_lshr, reversed, 32 - width_of(r, value)), type_of(r, value),
                      false);
}

ir_value spv_highest_bit(struct reader *r, ir_value value)
{
    /* 31 - zeros is 31 ^ zeros, and the -1 that stands for no bit stays negative. */
    ir_value zeros = op1(r, IR_leading_zeros, spv_resize(r, value, IR_B32, false));
    ir_value highest = op_int(r, IR_xor, zeros, 31);
    if (type_of(r, value) == IR_B64) {
        zeros = op1(r, IR_leading_zeros, high32(r, value));
        highest = op2(r, IR_smax, highest, op_int(r, IR_xor, zeros, 63));
    }
    return op_int(r, IR_smax, highest, UINT32_MAX);
}

static const ir_value *integers_like_result(struct reader *r, uint32_t operand)
{
    spv_require(r, r->result_type->base == BASE_INT, "the result has the wrong type");
    return spv_alike(r, r->operands[operand], r->result_type);
}

void spv_read_shift(struct reader *r)
{
    const ir_value *a = integers_like_result(r, 0);
    struct numbers counts = spv_numbers(r, 1, BASE_INT);
    ir_value *values =
        spv_define_numbers(r, BASE_INT, r->result_type->scalar, counts.type->scalar_count);
    for (uint32_t i = 0; i < counts.type->scalar_count; i++)
        values[i] = op2(r, r->row->op, a[i], spv_resize(r, counts.values[i], IR_B32, false));
}

static ir_value small_operand(struct reader *r, uint32_t operand)
{
    return spv_resize(r, spv_scalar(r, operand, BASE_INT), IR_B32, false);
}

/* The lowest `count` bits, where `count` may be the whole width. */
static ir_value field_mask(struct reader *r, enum ir_type type, ir_value count)
{
    ir_value ones = constant(r, type, UINT64_MAX);
    ir_value mask = op1(r, IR_not, op2(r, IR_shl, ones, count));
    return choose(r, op_int(r, IR_ult, count, ir_type_bits(type)), mask, ones);
}

void spv_read_bit_field_insert(struct reader *r)
{
    const ir_value *base = integers_like_result(r, 0), *insert = integers_like_result(r, 1);
    ir_value offset = small_operand(r, 2), count = small_operand(r, 3);
    ir_value mask = op2(r, IR_shl, field_mask(r, r->result_type->scalar, count), offset);
    ir_value *values = spv_define(r);
    for (uint32_t i = 0; i < r->result_type->scalar_count; i++) {
        ir_value field = op2(r, IR_and, op2(r, IR_shl, insert[i], offset), mask);
        values[i] = op2(r, IR_or, field, op2(r, IR_and, base[i], op1(r, IR_not, mask)));
    }
}

static ir_value extract_field(struct reader *r, ir_value base, ir_value offset, ir_value count)
{
    enum ir_type type = type_of(r, base);
    if (type != IR_B64) {
        ir_value wide = spv_resize(r, base, IR_B32, false);
        ir_value field = ir_ternary(r->builder, r->row->op, wide, offset, count);
        field = choose(r, op_int(r, IR_ult, count, 32), field, wide);
        return spv_resize(r, field, type, false);
    }
    ir_value unused = negate(r, count); /* modulo 64 */
    ir_value on_top = op2(r, IR_shl, base, op2(r, IR_isub, unused, offset));
    ir_value field = op2(r, r->row->op == IR_sbfe ? IR_ashr : IR_lshr, on_top, unused);
    ir_value has_bits = op_int(r, IR_ine, count, 0);
    return choose(r, has_bits, field, constant(r, type, 0));
}

void spv_read_bit_field_extract(struct reader *r)
{
    const ir_value *base = integers_like_result(r, 0);
    ir_value offset = small_operand(r, 1), count = small_operand(r, 2);
    ir_value *values = spv_define(r);
    for (uint32_t i = 0; i < r->result_type->scalar_count; i++)
        values[i] = extract_field(r, base[i], offset, count);
}

void spv_read_bit_count(struct reader *r)
{
    struct numbers a = spv_numbers(r, 0, BASE_INT);
    enum ir_type type = r->result_type->scalar;
    ir_value *values = spv_define_numbers(r, BASE_INT, type, a.type->scalar_count);
    for (uint32_t i = 0; i < a.type->scalar_count; i++)
        values[i] = spv_resize(r, convert(r, IR_bit_count, IR_B32, a.values[i]), type, false);
}

/* The carry, the borrow or the product's upper half that goes with `low`. */
static ir_value second_result(struct reader *r, ir_value a, ir_value b, ir_value low)
{
    if (r->row->op == IR_imul)
        return op2(r, r->row->variant ? IR_smul_high : IR_umul_high, a, b);
    ir_value carry = r->row->op == IR_iadd ? op2(r, IR_ult, low, a) : op2(r, IR_ult, a, b);
    return spv_bool_to_int(r, carry, type_of(r, a));
}

void spv_read_two_results(struct reader *r)
{
    struct numbers a = spv_numbers(r, 0, BASE_INT);
    const ir_value *b = spv_alike(r, r->operands[1], a.type);
    const struct type *type = r->result_type;
    spv_require(r,
                type->kind == TYPE_STRUCT && type->length == 2 &&
                    spv_same_numbers(type->members[0].type, a.type) &&
                    spv_same_numbers(type->members[1].type, a.type),
                "the result has the wrong type");
    ir_value *values = spv_define(r);
    for (uint32_t i = 0; i < a.type->scalar_count; i++) {
        values[i] = op2(r, r->row->op, a.values[i], b[i]);
        values[a.type->scalar_count + i] = second_result(r, a.values[i], b[i], values[i]);
    }
}

static ir_value add_saturating(struct reader *r, ir_value a, ir_value b, bool is_signed)
{
    if (!is_signed)
        return op2(r, IR_iadd, a, op2(r, IR_umin, b, op1(r, IR_not, a)));
    unsigned sign_bit = width_of(r, a) - 1;
    ir_value sum = op2(r, IR_iadd, a, b), went_down = op2(r, IR_slt, sum, a);
    ir_value overflowed = op2(r, IR_xor, went_down, op_int(r, IR_slt, b, 0));
    ir_value limit = op_int(r, IR_xor, op_int(r, IR_ashr, b, sign_bit), low_bits(sign_bit));
    return choose(r, overflowed, limit, sum);
}

/* Widens an operand's components to the result's type, and says how many there are. */
static const ir_value *dot_factors(struct reader *r, uint32_t operand, bool is_signed,
                                   uint32_t *count)
{
    struct numbers vector = spv_numbers(r, operand, BASE_INT);
    bool is_packed = vector.type->kind == TYPE_SCALAR;
    spv_require(r, !is_packed || vector.type->scalar == IR_B32, "a packed vector has 32 bits");
    *count = is_packed ? 4 : vector.type->length;
    ir_value *factors = spv_new_values(r, *count);
    spv_regroup(r, vector.values, vector.type->scalar_count,
                is_packed ? IR_B8 : vector.type->scalar, factors);
    for (uint32_t i = 0; i < *count; i++)
        factors[i] = spv_resize(r, factors[i], r->result_type->scalar, is_signed);
    return factors;
}

static ir_value dot_by_parts(struct reader *r)
{
    uint32_t count, other_count;
    const ir_value *a = dot_factors(r, 0, r->row->variant & FIRST_SIGNED, &count);
    const ir_value *b = dot_factors(r, 1, r->row->variant & SECOND_SIGNED, &other_count);
    spv_require(r, count == other_count, "the vectors' lengths differ");
    ir_value sum = constant(r, r->result_type->scalar, 0);
    for (uint32_t i = 0; i < count; i++)
        sum = op2(r, IR_iadd, sum, op2(r, IR_imul, a[i], b[i]));
    return sum;
}

/* Returns 0 unless the target has one instruction for it. */
static ir_value dot_of_bytes(struct reader *r)
{
    bool is_signed = r->row->variant & FIRST_SIGNED;
    if (!r->options->abilities.has_byte_dots || r->result_type->scalar != IR_B32 ||
        is_signed != !!(r->row->variant & SECOND_SIGNED))
        return 0;
    ir_value dwords[2];
    for (uint32_t i = 0; i < 2; i++) {
        struct numbers bytes = spv_numbers(r, i, BASE_INT);
        const struct type *type = bytes.type;
        if (type->scalar_count * scalar_bytes(type->scalar) != 4 || type->scalar == IR_B16)
            return 0;
        spv_regroup(r, bytes.values, type->scalar_count, IR_B32, &dwords[i]);
    }
    return op2(r, is_signed ? IR_sdot4 : IR_udot4, dwords[0], dwords[1]);
}

void spv_read_integer_dot(struct reader *r)
{
    ir_value *result = spv_define_numbers(r, BASE_INT, r->result_type->scalar, 1);
    ir_value sum = dot_of_bytes(r);
    if (!sum)
        sum = dot_by_parts(r);
    if (r->row->operand_count == 3)
        sum = add_saturating(r, sum, integers_like_result(r, 2)[0], r->row->variant & FIRST_SIGNED);
    *result = sum;
}
