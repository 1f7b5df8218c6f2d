/* Vector operations on integers and bits. A formula gives the exact result where 64 bits hold it,
 * which is what `clamp` saturates and where a carry is read from. */
#include "bits.h"
#include "valu.h"

/* In the expression, `a`, `b` and `c` are the sources of lane `i`. Inactive lanes are computed too,
 * because a loop without a test vectorizes. */
#define FORMULA(name, expression)                                        \
    static void name(struct lanes *l)                                    \
    {                                                                    \
        for (unsigned i = 0, count = l->count; i < count; i++) {         \
            uint64_t a = l->source[0][i].bits, b = l->source[1][i].bits; \
            uint64_t c = l->source[2][i].bits;                           \
            (void)a, (void)b, (void)c;                                   \
            l->result[i].bits = (uint64_t)(expression);                  \
        }                                                                \
    }

static uint64_t least(uint64_t a, uint64_t b)
{
    return (int64_t)a < (int64_t)b ? a : b;
}

static uint64_t most(uint64_t a, uint64_t b)
{
    return (int64_t)a < (int64_t)b ? b : a;
}

static uint64_t bounded(uint64_t value, int64_t low, int64_t high)
{
    return least(most(value, (uint64_t)low), (uint64_t)high);
}

static uint64_t with_carry(struct lanes *l, unsigned lane, uint64_t exact)
{
    l->mask |= (exact >> 32 & 1) << lane;
    return exact;
}

/* The second result is bit 64 of the 65-bit sum. */
static uint64_t add_wide(struct lanes *l, unsigned lane, uint64_t product, uint64_t addend)
{
    uint64_t sum = product + addend, carry = sum < addend;
    l->mask |= (l->variant ? carry ^ (product ^ addend) >> 63 : carry) << lane;
    return sum;
}

static uint64_t element(uint64_t value, unsigned index, unsigned bits, bool with_sign)
{
    return (with_sign ? extract_signed : extract_unsigned)(value, index * bits, bits);
}

static uint64_t product24(const struct lanes *l, uint64_t a, uint64_t b)
{
    return l->variant ? (uint64_t)(sign_extend(a, 24) * sign_extend(b, 24))
                      : (a & low_bits(24)) * (b & low_bits(24));
}

static uint64_t permute_bytes(uint64_t bytes, uint64_t selectors)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned selector = field(selectors, 8 * i, 8);
        uint64_t byte = selector == 12 ? 0 : 0xff;
        if (selector < 8)
            byte = field(bytes, 8 * selector, 8);
        else if (selector < 12)
            byte *= field(bytes, 16 * (selector - 8) + 15, 1);
        result |= byte << 8 * i;
    }
    return result;
}

static uint64_t sum_of_distances(uint64_t a, uint64_t b, unsigned bits)
{
    uint64_t sum = 0;
    for (unsigned low = 0; low < 32; low += bits) {
        uint64_t x = field(a, low, bits), y = field(b, low, bits);
        sum += most(x, y) - least(x, y);
    }
    return sum;
}

static uint64_t average_bytes(uint64_t a, uint64_t b, uint64_t round_up)
{
    uint64_t result = 0;
    for (unsigned low = 0; low < 32; low += 8)
        result |= (field(a, low, 8) + field(b, low, 8) + field(round_up, low, 1)) / 2 << low;
    return result;
}

enum { BOTH_SIGNED = 3 };

static uint64_t dot_product(const struct lanes *l, uint64_t a, uint64_t b, unsigned bits)
{
    unsigned signs = l->variant | l->signed_sources;
    uint64_t sum = 0;
    for (unsigned i = 0; i < 32 / bits; i++)
        sum += element(a, i, bits, signs & 1) * element(b, i, bits, signs & 2);
    return sum;
}

static uint64_t pack_halves(uint64_t low, uint64_t high)
{
    return (low & 0xffff) | high << 16;
}

static uint64_t saturated_byte(uint64_t halves, unsigned index)
{
    return bounded(element(halves, index, 16, true), 0, UINT8_MAX) << 8 * index;
}

FORMULA(move, a)
FORMULA(choose, c ? b : a)
FORMULA(add, a + b)
FORMULA(subtract, a - b)
FORMULA(subtract_reversed, b - a)
FORMULA(add3, a + b + c)
FORMULA(add_out, with_carry(l, i, a + b))
FORMULA(subtract_out, with_carry(l, i, a - b))
FORMULA(subtract_reversed_out, with_carry(l, i, b - a))
FORMULA(add_in_out, with_carry(l, i, a + b + c))
FORMULA(subtract_in_out, with_carry(l, i, a - b - c))
FORMULA(subtract_reversed_in_out, with_carry(l, i, b - a - c))
FORMULA(multiply, (a * b))
FORMULA(multiply_high, (a * b) >> 32)
FORMULA(multiply_add, (a * b) + c)
FORMULA(multiply_add_wide, add_wide(l, i, (a * b), c))
FORMULA(multiply24, product24(l, a, b))
FORMULA(multiply24_high, product24(l, a, b) >> 32)
FORMULA(multiply24_add, product24(l, a, b) + c)
FORMULA(minimum, least(a, b))
FORMULA(maximum, most(a, b))
FORMULA(minimum3, least(least(a, b), c))
FORMULA(maximum3, most(most(a, b), c))
FORMULA(median, most(least(a, b), least(most(a, b), c)))
FORMULA(min_then_max, most(least(a, b), c))
FORMULA(max_then_min, least(most(a, b), c))
FORMULA(bit_not, ~a)
FORMULA(bit_and, (a & b))
FORMULA(bit_or, a | b)
FORMULA(bit_xor, a ^ b)
FORMULA(bit_xnor, ~(a ^ b))
FORMULA(or3, a | b | c)
FORMULA(xor3, a ^ b ^ c)
FORMULA(and_or, (a & b) | c)
FORMULA(xor_add, (a ^ b) + c)
FORMULA(insert_field, (a & b) | (~a & c))
FORMULA(shift_left, b << (a & (l->bits - 1)))
FORMULA(shift_right, b >> (a & (l->bits - 1)))
FORMULA(shift_right_signed, (int64_t)b >> (a & (l->bits - 1)))
FORMULA(shift_add, (a << b % 32) + c)
FORMULA(shift_or, a << b % 32 | c)
FORMULA(add_shift, (a + b) << c % 32)
FORMULA(align_bits, (a << 32 | b) >> c % 32)
FORMULA(align_bytes, (a << 32 | b) >> c % 4 * 8)
FORMULA(permute, permute_bytes(a << 32 | b, c))
FORMULA(field_mask, low_bits(a % 32) << b % 32)
FORMULA(unsigned_field, extract_unsigned(a, b % 32, c % 32))
FORMULA(signed_field, extract_signed(a, b % 32, c % 32))
FORMULA(reverse, reverse_bits(a, 32))
FORMULA(ones, count_ones(a) + b)
FORMULA(first_one, lowest_one(a))
FORMULA(leading_zeros, highest_one(a, 32))
FORMULA(leading_signs, highest_unlike_sign(a, 32))
FORMULA(ones_below_lane, count_ones(a << l->variant & low_bits(i)) + b)
FORMULA(distances, sum_of_distances(a, b, l->variant) + c)
FORMULA(average, average_bytes(a, b, c))
FORMULA(dot2, dot_product(l, a | l->high[0][i].bits << 16, b | l->high[1][i].bits << 16, 16) + c)
FORMULA(dot4, dot_product(l, a, b, 8) + c)
FORMULA(dot8, dot_product(l, a, b, 4) + c)
FORMULA(pack_unsigned, pack_halves(least(a, UINT16_MAX), least(b, UINT16_MAX)))
FORMULA(pack_signed,
        pack_halves(bounded(a, INT16_MIN, INT16_MAX), bounded(b, INT16_MIN, INT16_MAX)))
FORMULA(pack_bytes, saturated_byte(a, 0) | saturated_byte(a, 1))

#define OP VECTOR_OP
#define UNARY(names, formula, type) OP(names, formula, type, type, NONE, NONE, 0, 0, 0)
#define BINARY(names, formula, type, traits) \
    OP(names, formula, type, type, type, NONE, traits, 0, 0)
#define TERNARY(names, formula, type, traits) \
    OP(names, formula, type, type, type, type, traits, 0, 0)
#define CARRY(names, formula, in) \
    OP(names, formula, U32, U32, U32, in, WRITES_MASK | SATURATES, 0, 0)
#define SHIFT64(names, formula, type) \
    OP(names, formula, type, U32, type, NONE, ONE_SCALAR_SOURCE, QUARTER_RATE, 0)

const struct operation integer_operations[] = {
    UNARY("mov_b32", move, U32),
    UNARY("mov_b16", move, B16),
    OP("movrels_b32", move, U32, U32, NONE, NONE, 0, INDEXES_SOURCE, 0),
    OP("movreld_b32", move, U32, U32, NONE, NONE, 0, INDEXES_RESULT, 0),
    OP("movrelsd_b32", move, U32, U32, NONE, NONE, 0, INDEXES_SOURCE | INDEXES_RESULT, 0),
    OP("cndmask_b32", choose, U32, B32, B32, MASK, 0, 0, 0),
    OP("cndmask_b16", choose, U16, B16, B16, MASK, 0, 0, 0),
    OP("cvt_i32_i16", move, I32, I16, NONE, NONE, 0, 0, 0),
    OP("cvt_u32_u16", move, U32, U16, NONE, NONE, 0, 0, 0),
    BINARY("cvt_pk_u16_u32", pack_unsigned, U32, 0),
    BINARY("cvt_pk_i16_i32", pack_signed, I32, 0),
    OP("sat_pk_u8_i16", pack_bytes, U16, U32, NONE, NONE, 0, 0, 0),

    BINARY("add_u32 add_nc_u32", add, U32, SATURATES),
    BINARY("add_i32 add_nc_i32", add, I32, SATURATES),
    BINARY("add_u16 add_nc_u16", add, U16, SATURATES),
    BINARY("add_i16 add_nc_i16", add, I16, SATURATES),
    BINARY("sub_u32 sub_nc_u32", subtract, U32, SATURATES),
    BINARY("sub_i32 sub_nc_i32", subtract, I32, SATURATES),
    BINARY("sub_u16 sub_nc_u16", subtract, U16, SATURATES),
    BINARY("sub_i16 sub_nc_i16", subtract, I16, SATURATES),
    BINARY("subrev_u32 subrev_nc_u32", subtract_reversed, U32, SATURATES),
    BINARY("subrev_u16", subtract_reversed, U16, SATURATES),
    TERNARY("add3_u32", add3, U32, 0),
    CARRY("add_co_u32", add_out, NONE),
    CARRY("sub_co_u32", subtract_out, NONE),
    CARRY("subrev_co_u32", subtract_reversed_out, NONE),
    CARRY("addc_co_u32 add_co_ci_u32", add_in_out, MASK),
    CARRY("subb_co_u32 sub_co_ci_u32", subtract_in_out, MASK),
    CARRY("subbrev_co_u32 subrev_co_ci_u32", subtract_reversed_in_out, MASK),

    BINARY("mul_lo_u16", multiply, U16, 0),
    OP("mul_lo_u32", multiply, U32, U32, U32, NONE, 0, QUARTER_RATE, 0),
    OP("mul_hi_u32", multiply_high, U32, U32, U32, NONE, 0, QUARTER_RATE, 0),
    OP("mul_hi_i32", multiply_high, I32, I32, I32, NONE, 0, QUARTER_RATE, 0),
    OP("mul_u32_u24", multiply24, U32, U32, U32, NONE, SATURATES, 0, false),
    OP("mul_i32_i24", multiply24, I32, U32, U32, NONE, SATURATES, 0, true),
    OP("mul_hi_u32_u24", multiply24_high, U32, U32, U32, NONE, 0, 0, false),
    OP("mul_hi_i32_i24", multiply24_high, I32, U32, U32, NONE, 0, 0, true),
    OP("mad_u32_u24", multiply24_add, U32, U32, U32, U32, SATURATES, 0, false),
    OP("mad_i32_i24", multiply24_add, I32, U32, U32, I32, SATURATES, 0, true),
    TERNARY("mad_u16", multiply_add, U16, SATURATES),
    TERNARY("mad_i16", multiply_add, I16, SATURATES),
    TERNARY("mad_legacy_u16", multiply_add, U16, SATURATES | ZEROES_HIGH),
    TERNARY("mad_legacy_i16", multiply_add, I16, SATURATES | ZEROES_HIGH),
    OP("mad_u32_u16", multiply_add, U32, U16, U16, U32, SATURATES, 0, 0),
    OP("mad_i32_i16", multiply_add, I32, I16, I16, I32, SATURATES, 0, 0),
    OP("mad_u64_u32 mad_co_u64_u32", multiply_add_wide, U64, U32, U32, U64, WRITES_MASK,
       MAD64 | QUARTER_RATE, false),
    OP("mad_i64_i32 mad_co_i64_i32", multiply_add_wide, I64, I32, I32, I64, WRITES_MASK,
       MAD64 | QUARTER_RATE, true),

    BINARY("min_u32", minimum, U32, 0),
    BINARY("min_i32", minimum, I32, 0),
    BINARY("min_u16", minimum, U16, 0),
    BINARY("min_i16", minimum, I16, 0),
    BINARY("max_u32", maximum, U32, 0),
    BINARY("max_i32", maximum, I32, 0),
    BINARY("max_u16", maximum, U16, 0),
    BINARY("max_i16", maximum, I16, 0),
    TERNARY("min3_u32", minimum3, U32, 0),
    TERNARY("min3_i32", minimum3, I32, 0),
    TERNARY("min3_u16", minimum3, U16, 0),
    TERNARY("min3_i16", minimum3, I16, 0),
    TERNARY("max3_u32", maximum3, U32, 0),
    TERNARY("max3_i32", maximum3, I32, 0),
    TERNARY("max3_u16", maximum3, U16, 0),
    TERNARY("max3_i16", maximum3, I16, 0),
    TERNARY("med3_u32", median, U32, 0),
    TERNARY("med3_i32", median, I32, 0),
    TERNARY("med3_u16", median, U16, 0),
    TERNARY("med3_i16", median, I16, 0),
    TERNARY("minmax_u32", min_then_max, U32, 0),
    TERNARY("minmax_i32", min_then_max, I32, 0),
    TERNARY("maxmin_u32", max_then_min, U32, 0),
    TERNARY("maxmin_i32", max_then_min, I32, 0),

    UNARY("not_b32", bit_not, U32),
    UNARY("not_b16", bit_not, U16),
    BINARY("and_b32", bit_and, U32, 0),
    BINARY("and_b16", bit_and, U16, 0),
    BINARY("or_b32", bit_or, U32, 0),
    BINARY("or_b16", bit_or, U16, 0),
    BINARY("xor_b32", bit_xor, U32, 0),
    BINARY("xor_b16", bit_xor, U16, 0),
    BINARY("xnor_b32", bit_xnor, U32, 0),
    TERNARY("or3_b32", or3, U32, 0),
    TERNARY("xor3_b32", xor3, U32, 0),
    TERNARY("and_or_b32", and_or, U32, 0),
    TERNARY("xad_u32", xor_add, U32, 0),
    TERNARY("bfi_b32", insert_field, U32, 0),

    BINARY("lshlrev_b32", shift_left, U32, 0),
    BINARY("lshlrev_b16", shift_left, U16, 0),
    BINARY("lshrrev_b32", shift_right, U32, 0),
    BINARY("lshrrev_b16", shift_right, U16, 0),
    BINARY("ashrrev_i32", shift_right_signed, I32, 0),
    BINARY("ashrrev_i16", shift_right_signed, I16, 0),
    SHIFT64("lshlrev_b64", shift_left, U64),
    SHIFT64("lshrrev_b64", shift_right, U64),
    SHIFT64("ashrrev_i64", shift_right_signed, I64),
    TERNARY("lshl_add_u32", shift_add, U32, 0),
    TERNARY("lshl_or_b32", shift_or, U32, 0),
    TERNARY("add_lshl_u32", add_shift, U32, 0),
    TERNARY("alignbit_b32", align_bits, U32, 0),
    TERNARY("alignbyte_b32", align_bytes, U32, 0),
    TERNARY("perm_b32", permute, U32, 0),
    BINARY("bfm_b32", field_mask, U32, 0),
    TERNARY("bfe_u32", unsigned_field, U32, 0),
    TERNARY("bfe_i32", signed_field, I32, 0),
    UNARY("bfrev_b32", reverse, U32),
    BINARY("bcnt_u32_b32", ones, U32, 0),
    UNARY("ffbl_b32 ctz_i32_b32", first_one, U32),
    UNARY("ffbh_u32 clz_i32_u32", leading_zeros, U32),
    UNARY("ffbh_i32 cls_i32", leading_signs, I32),
    OP("mbcnt_lo_u32_b32", ones_below_lane, U32, U32, U32, NONE, 0, 0, 0),
    OP("mbcnt_hi_u32_b32", ones_below_lane, U32, U32, U32, NONE, 0, 0, 32),

    OP("sad_u8", distances, U32, U32, U32, U32, SATURATES, 0, 8),
    OP("sad_u16", distances, U32, U32, U32, U32, SATURATES, 0, 16),
    OP("sad_u32", distances, U32, U32, U32, U32, SATURATES, 0, 32),
    TERNARY("lerp_u8", average, U32, 0),
    OP("dot2_u32_u16", dot2, U32, U16, U16, U32, DOT2 | SATURATES, 0, 0),
    OP("dot2_i32_i16", dot2, I32, U16, U16, I32, DOT2 | SATURATES, 0, BOTH_SIGNED),
    OP("dot4_u32_u8", dot4, U32, U32, U32, U32, SATURATES, 0, 0),
    OP("dot4_i32_i8", dot4, I32, U32, U32, I32, SATURATES, 0, BOTH_SIGNED),
    OP("dot4c_i32_i8", dot4, I32, U32, U32, NONE, ACCUMULATES, 0, BOTH_SIGNED),
    OP("dot4_i32_iu8", dot4, I32, U32, U32, I32, SATURATES | MIXED_SIGN, 0, 0),
    OP("dot8_u32_u4", dot8, U32, U32, U32, U32, SATURATES, 0, 0),
    OP("dot8_i32_i4", dot8, I32, U32, U32, I32, SATURATES, 0, BOTH_SIGNED),
    OP("dot8_i32_iu4", dot8, I32, U32, U32, I32, SATURATES | MIXED_SIGN, 0, 0),

    BINARY("pk_add_u16", add, U16, PACKED | SATURATES),
    BINARY("pk_add_i16", add, I16, PACKED | SATURATES),
    BINARY("pk_sub_u16", subtract, U16, PACKED | SATURATES),
    BINARY("pk_sub_i16", subtract, I16, PACKED | SATURATES),
    BINARY("pk_mul_lo_u16", multiply, U16, PACKED),
    TERNARY("pk_mad_u16", multiply_add, U16, PACKED | SATURATES),
    TERNARY("pk_mad_i16", multiply_add, I16, PACKED | SATURATES),
    BINARY("pk_min_u16", minimum, U16, PACKED),
    BINARY("pk_min_i16", minimum, I16, PACKED),
    BINARY("pk_max_u16", maximum, U16, PACKED),
    BINARY("pk_max_i16", maximum, I16, PACKED),
    BINARY("pk_lshlrev_b16", shift_left, U16, PACKED),
    BINARY("pk_lshrrev_b16", shift_right, U16, PACKED),
    BINARY("pk_ashrrev_i16", shift_right_signed, I16, PACKED),
    {0},
};
