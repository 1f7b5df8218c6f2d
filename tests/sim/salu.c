/* The scalar ALU. Sources arrive extended to 64 bits by their type, so one formula serves all
 * widths and both signs. */
#include "bits.h"
#include "machine.h"

struct scalars {
    uint64_t a, b;
    uint64_t old;  /* what the result register held */
    unsigned bits; /* of the first source */
    unsigned variant;
    bool scc;
};

enum { LESS = 1, EQUAL = 2, GREATER = 4, RESULT_IS_NEW_EXEC = 1 };

static uint64_t read_extended(const struct wave *wave, const struct operand *operand)
{
    uint64_t value = read_scalar(wave, operand);
    return operand->type == I32 ? (uint64_t)sign_extend(value, 32) : value;
}

static void execute(struct wave *wave, const struct instruction *instruction)
{
    const struct operation *operation = instruction->operation;
    struct scalars s = {
        .a = read_extended(wave, &instruction->source[0]),
        .b = read_extended(wave, &instruction->source[1]),
        .old = read_scalar(wave, &instruction->source[IMPLICIT]),
        .bits = type_bits(operation->types[1]),
        .variant = operation->variant,
        .scc = wave->scc,
    };
    uint64_t result = operation->scalar(&s) & low_bits(type_bits(operation->types[0]));
    wave->scc = operation->traits & SCC_NONZERO ? result != 0 : s.scc;
    write_scalar(wave, &instruction->result, result);
}

static void execute_on_exec(struct wave *wave, const struct instruction *instruction)
{
    const struct operation *operation = instruction->operation;
    unsigned bits = type_bits(operation->types[0]);
    struct scalars s = {.a = read_scalar(wave, &instruction->source[0]),
                        .b = sgpr_pair(wave, EXEC) & low_bits(bits)};
    uint64_t exec = operation->scalar(&s) & low_bits(bits);
    write_sgprs(wave, EXEC, bits / 32, exec);
    write_scalar(wave, &instruction->result, operation->variant == RESULT_IS_NEW_EXEC ? exec : s.b);
    wave->scc = exec != 0;
}

static uint64_t with_carry(struct scalars *s, uint64_t exact)
{
    s->scc = exact >> 32 != 0;
    return exact;
}

static uint64_t with_overflow(struct scalars *s, uint64_t exact)
{
    s->scc = sign_extend(exact, 32) != (int64_t)exact;
    return exact;
}

static uint64_t choose(struct scalars *s, bool first)
{
    s->scc = first;
    return first ? s->a : s->b;
}

static uint64_t magnitude(uint64_t value)
{
    return sign_extend(value, 32) < 0 ? -value : value;
}

static unsigned shift(const struct scalars *s)
{
    return s->b & (s->bits - 1);
}

static uint64_t compare(struct scalars *s)
{
    unsigned relation = s->a == s->b ? EQUAL : (int64_t)s->a < (int64_t)s->b ? LESS : GREATER;
    return s->scc = s->variant & relation;
}

static uint64_t quad_mask(struct scalars *s)
{
    uint64_t mask = 0;
    for (unsigned quad = 0; quad < 16; quad++)
        mask |= (uint64_t)(field(s->a, 4 * quad, 4) != 0) << quad;
    return mask;
}

static uint64_t spread(uint64_t value, unsigned times)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 64; i++)
        result |= (value >> i / times & 1) << i;
    return result;
}

#define FORMULA(name, expression)           \
    static uint64_t name(struct scalars *s) \
    {                                       \
        return (expression);                \
    }

FORMULA(move, s->a)
FORMULA(move_if, s->scc ? s->a : s->old)
FORMULA(select_by_scc, s->scc ? s->a : s->b)
FORMULA(add_unsigned, with_carry(s, (s->a << s->variant) + s->b))
FORMULA(subtract_unsigned, with_carry(s, s->a - s->b))
FORMULA(add_carry, with_carry(s, s->a + s->b + s->scc))
FORMULA(subtract_borrow, with_carry(s, s->a - s->b - s->scc))
FORMULA(add_signed, with_overflow(s, s->a + s->b))
FORMULA(subtract_signed, with_overflow(s, s->a - s->b))
FORMULA(add, s->a + s->b)
FORMULA(subtract, s->a - s->b)
FORMULA(multiply, (s->a * s->b))
FORMULA(multiply_high, (s->a * s->b) >> 32)
FORMULA(minimum, choose(s, (int64_t)s->a < (int64_t)s->b))
FORMULA(maximum, choose(s, (int64_t)s->a >= (int64_t)s->b))
FORMULA(absolute, magnitude(s->a))
FORMULA(distance, magnitude(s->a - s->b))
FORMULA(bit_not, ~s->a)
FORMULA(bit_and, (s->a & s->b))
FORMULA(bit_or, s->a | s->b)
FORMULA(bit_xor, s->a ^ s->b)
FORMULA(bit_nand, ~(s->a & s->b))
FORMULA(bit_nor, ~(s->a | s->b))
FORMULA(bit_xnor, ~(s->a ^ s->b))
FORMULA(and_not0, (~s->a & s->b))
FORMULA(or_not0, ~s->a | s->b)
FORMULA(and_not1, (s->a & ~s->b))
FORMULA(or_not1, s->a | ~s->b)
FORMULA(shift_left, s->a << shift(s))
FORMULA(shift_right, s->a >> shift(s))
FORMULA(shift_right_signed, (uint64_t)((int64_t)s->a >> shift(s)))
FORMULA(field_mask, low_bits(s->a % s->variant) << s->b % s->variant)
FORMULA(unsigned_field, extract_unsigned(s->a, shift(s), field(s->b, 16, 7)))
FORMULA(signed_field, extract_signed(s->a, shift(s), field(s->b, 16, 7)))
FORMULA(extend, (uint64_t)sign_extend(s->a, s->variant))
FORMULA(pack, field(s->a, s->variant & 1 ? 16 : 0, 16) | field(s->b, s->variant & 2 ? 16 : 0, 16)
                                                             << 16)
FORMULA(reverse, reverse_bits(s->a, s->bits))
FORMULA(ones, count_ones(s->a))
FORMULA(zeros, s->bits - count_ones(s->a))
FORMULA(first_one, lowest_one(s->a))
FORMULA(first_zero, lowest_one(~s->a &low_bits(s->bits)))
FORMULA(leading_zeros, highest_one(s->a, s->bits))
FORMULA(leading_signs, highest_unlike_sign(s->a, s->bits))
FORMULA(clear_bit, s->old & ~(1ull << s->a % s->variant))
FORMULA(set_bit, s->old | 1ull << s->a % s->variant)
FORMULA(test_bit, s->scc = (s->a >> shift(s) & 1) == s->variant)
FORMULA(whole_quads, spread(quad_mask(s), 4))
FORMULA(replicate, spread(s->a, 2))

#define OP(names, formula, result, a, b, traits, variant) \
    {names, execute, {.scalar = (formula)}, {result, a, b}, traits, 0, variant}
#define MOVREL(names, type, classes) \
    {names, execute, {.scalar = move}, {type, type}, 0, (classes) | READS_M0_EARLY, 0}
#define ON_EXEC(names, formula, type, variant) \
    {names, execute_on_exec, {.scalar = (formula)}, {type, type}, WRITES_EXEC, 0, variant}

const struct operation scalar_operations[] = {
    OP("mov_b32 movk_i32", move, U32, U32, NONE, 0, 0),
    OP("mov_b64", move, U64, U64, NONE, 0, 0),
    OP("cmov_b32 cmovk_i32", move_if, U32, U32, NONE, READS_RESULT, 0),
    OP("cmov_b64", move_if, U64, U64, NONE, READS_RESULT, 0),
    OP("cselect_b32", select_by_scc, U32, U32, U32, 0, 0),
    OP("cselect_b64", select_by_scc, U64, U64, U64, 0, 0),
    MOVREL("movrels_b32", U32, INDEXES_SOURCE),
    MOVREL("movrels_b64", U64, INDEXES_SOURCE),
    MOVREL("movreld_b32", U32, INDEXES_RESULT),
    MOVREL("movreld_b64", U64, INDEXES_RESULT),

    OP("add_u32 add_co_u32", add_unsigned, U32, U32, U32, 0, 0),
    OP("lshl1_add_u32", add_unsigned, U32, U32, U32, 0, 1),
    OP("lshl2_add_u32", add_unsigned, U32, U32, U32, 0, 2),
    OP("lshl3_add_u32", add_unsigned, U32, U32, U32, 0, 3),
    OP("lshl4_add_u32", add_unsigned, U32, U32, U32, 0, 4),
    OP("sub_u32 sub_co_u32", subtract_unsigned, U32, U32, U32, 0, 0),
    OP("addc_u32 add_co_ci_u32", add_carry, U32, U32, U32, 0, 0),
    OP("subb_u32 sub_co_ci_u32", subtract_borrow, U32, U32, U32, 0, 0),
    OP("add_i32 addk_i32 add_co_i32 addk_co_i32", add_signed, I32, I32, I32, 0, 0),
    OP("sub_i32 sub_co_i32", subtract_signed, I32, I32, I32, 0, 0),
    OP("mul_i32 mulk_i32", multiply, I32, I32, I32, 0, 0),
    OP("add_nc_u64", add, U64, U64, U64, 0, 0),
    OP("sub_nc_u64", subtract, U64, U64, U64, 0, 0),
    OP("mul_u64", multiply, U64, U64, U64, 0, 0),
    OP("mul_hi_u32", multiply_high, U32, U32, U32, 0, 0),
    OP("mul_hi_i32", multiply_high, I32, I32, I32, 0, 0),
    OP("min_i32", minimum, I32, I32, I32, 0, 0),
    OP("min_u32", minimum, U32, U32, U32, 0, 0),
    OP("max_i32", maximum, I32, I32, I32, 0, 0),
    OP("max_u32", maximum, U32, U32, U32, 0, 0),
    OP("abs_i32", absolute, I32, I32, NONE, SCC_NONZERO, 0),
    OP("absdiff_i32", distance, I32, I32, I32, SCC_NONZERO, 0),

    OP("not_b32", bit_not, U32, U32, NONE, SCC_NONZERO, 0),
    OP("not_b64", bit_not, U64, U64, NONE, SCC_NONZERO, 0),
    OP("and_b32", bit_and, U32, U32, U32, SCC_NONZERO, 0),
    OP("and_b64", bit_and, U64, U64, U64, SCC_NONZERO, 0),
    OP("or_b32", bit_or, U32, U32, U32, SCC_NONZERO, 0),
    OP("or_b64", bit_or, U64, U64, U64, SCC_NONZERO, 0),
    OP("xor_b32", bit_xor, U32, U32, U32, SCC_NONZERO, 0),
    OP("xor_b64", bit_xor, U64, U64, U64, SCC_NONZERO, 0),
    OP("nand_b32", bit_nand, U32, U32, U32, SCC_NONZERO, 0),
    OP("nand_b64", bit_nand, U64, U64, U64, SCC_NONZERO, 0),
    OP("nor_b32", bit_nor, U32, U32, U32, SCC_NONZERO, 0),
    OP("nor_b64", bit_nor, U64, U64, U64, SCC_NONZERO, 0),
    OP("xnor_b32", bit_xnor, U32, U32, U32, SCC_NONZERO, 0),
    OP("xnor_b64", bit_xnor, U64, U64, U64, SCC_NONZERO, 0),
    OP("andn2_b32 and_not1_b32", and_not1, U32, U32, U32, SCC_NONZERO, 0),
    OP("andn2_b64 and_not1_b64", and_not1, U64, U64, U64, SCC_NONZERO, 0),
    OP("orn2_b32 or_not1_b32", or_not1, U32, U32, U32, SCC_NONZERO, 0),
    OP("orn2_b64 or_not1_b64", or_not1, U64, U64, U64, SCC_NONZERO, 0),

    OP("lshl_b32", shift_left, U32, U32, U32, SCC_NONZERO, 0),
    OP("lshl_b64", shift_left, U64, U64, U32, SCC_NONZERO, 0),
    OP("lshr_b32", shift_right, U32, U32, U32, SCC_NONZERO, 0),
    OP("lshr_b64", shift_right, U64, U64, U32, SCC_NONZERO, 0),
    OP("ashr_i32", shift_right_signed, I32, I32, U32, SCC_NONZERO, 0),
    OP("ashr_i64", shift_right_signed, I64, I64, U32, SCC_NONZERO, 0),
    OP("bfm_b32", field_mask, U32, U32, U32, 0, 32),
    OP("bfm_b64", field_mask, U64, U32, U32, 0, 64),
    OP("bfe_u32", unsigned_field, U32, U32, U32, SCC_NONZERO, 0),
    OP("bfe_u64", unsigned_field, U64, U64, U32, SCC_NONZERO, 0),
    OP("bfe_i32", signed_field, I32, I32, U32, SCC_NONZERO, 0),
    OP("bfe_i64", signed_field, I64, I64, U32, SCC_NONZERO, 0),
    OP("sext_i32_i8", extend, I32, U32, NONE, 0, 8),
    OP("sext_i32_i16", extend, I32, U32, NONE, 0, 16),
    OP("pack_ll_b32_b16", pack, U32, U32, U32, 0, 0),
    OP("pack_hl_b32_b16", pack, U32, U32, U32, 0, 1),
    OP("pack_lh_b32_b16", pack, U32, U32, U32, 0, 2),
    OP("pack_hh_b32_b16", pack, U32, U32, U32, 0, 3),
    OP("brev_b32", reverse, U32, U32, NONE, 0, 0),
    OP("brev_b64", reverse, U64, U64, NONE, 0, 0),
    OP("bcnt0_i32_b32", zeros, U32, U32, NONE, SCC_NONZERO, 0),
    OP("bcnt0_i32_b64", zeros, U32, U64, NONE, SCC_NONZERO, 0),
    OP("bcnt1_i32_b32", ones, U32, U32, NONE, SCC_NONZERO, 0),
    OP("bcnt1_i32_b64", ones, U32, U64, NONE, SCC_NONZERO, 0),
    OP("ff0_i32_b32", first_zero, U32, U32, NONE, 0, 0),
    OP("ff0_i32_b64", first_zero, U32, U64, NONE, 0, 0),
    OP("ff1_i32_b32 ctz_i32_b32", first_one, U32, U32, NONE, 0, 0),
    OP("ff1_i32_b64 ctz_i32_b64", first_one, U32, U64, NONE, 0, 0),
    OP("flbit_i32_b32 clz_i32_u32", leading_zeros, U32, U32, NONE, 0, 0),
    OP("flbit_i32_b64 clz_i32_u64", leading_zeros, U32, U64, NONE, 0, 0),
    OP("flbit_i32 cls_i32", leading_signs, U32, I32, NONE, 0, 0),
    OP("flbit_i32_i64 cls_i32_i64", leading_signs, U32, I64, NONE, 0, 0),
    OP("bitset0_b32", clear_bit, U32, U32, NONE, READS_RESULT, 32),
    OP("bitset0_b64", clear_bit, U64, U32, NONE, READS_RESULT, 64),
    OP("bitset1_b32", set_bit, U32, U32, NONE, READS_RESULT, 32),
    OP("bitset1_b64", set_bit, U64, U32, NONE, READS_RESULT, 64),
    OP("wqm_b32", whole_quads, U32, U32, NONE, SCC_NONZERO, 0),
    OP("wqm_b64", whole_quads, U64, U64, NONE, SCC_NONZERO, 0),
    OP("quadmask_b32", quad_mask, U32, U32, NONE, SCC_NONZERO, 0),
    OP("quadmask_b64", quad_mask, U64, U64, NONE, SCC_NONZERO, 0),
    OP("bitreplicate_b64_b32", replicate, U64, U32, NONE, 0, 0),

    OP("cmp_eq_i32 cmpk_eq_i32", compare, NONE, I32, I32, 0, EQUAL),
    OP("cmp_lg_i32 cmpk_lg_i32", compare, NONE, I32, I32, 0, LESS | GREATER),
    OP("cmp_gt_i32 cmpk_gt_i32", compare, NONE, I32, I32, 0, GREATER),
    OP("cmp_ge_i32 cmpk_ge_i32", compare, NONE, I32, I32, 0, GREATER | EQUAL),
    OP("cmp_lt_i32 cmpk_lt_i32", compare, NONE, I32, I32, 0, LESS),
    OP("cmp_le_i32 cmpk_le_i32", compare, NONE, I32, I32, 0, LESS | EQUAL),
    OP("cmp_eq_u32 cmpk_eq_u32", compare, NONE, U32, U32, 0, EQUAL),
    OP("cmp_lg_u32 cmpk_lg_u32", compare, NONE, U32, U32, 0, LESS | GREATER),
    OP("cmp_gt_u32 cmpk_gt_u32", compare, NONE, U32, U32, 0, GREATER),
    OP("cmp_ge_u32 cmpk_ge_u32", compare, NONE, U32, U32, 0, GREATER | EQUAL),
    OP("cmp_lt_u32 cmpk_lt_u32", compare, NONE, U32, U32, 0, LESS),
    OP("cmp_le_u32 cmpk_le_u32", compare, NONE, U32, U32, 0, LESS | EQUAL),
    OP("cmp_eq_u64", compare, NONE, U64, U64, 0, EQUAL),
    OP("cmp_lg_u64", compare, NONE, U64, U64, 0, LESS | GREATER),
    OP("bitcmp0_b32", test_bit, NONE, U32, U32, 0, 0),
    OP("bitcmp0_b64", test_bit, NONE, U64, U32, 0, 0),
    OP("bitcmp1_b32", test_bit, NONE, U32, U32, 0, 1),
    OP("bitcmp1_b64", test_bit, NONE, U64, U32, 0, 1),

    ON_EXEC("and_saveexec_b32", bit_and, U32, 0),
    ON_EXEC("and_saveexec_b64", bit_and, U64, 0),
    ON_EXEC("or_saveexec_b32", bit_or, U32, 0),
    ON_EXEC("or_saveexec_b64", bit_or, U64, 0),
    ON_EXEC("xor_saveexec_b32", bit_xor, U32, 0),
    ON_EXEC("xor_saveexec_b64", bit_xor, U64, 0),
    ON_EXEC("nand_saveexec_b32", bit_nand, U32, 0),
    ON_EXEC("nand_saveexec_b64", bit_nand, U64, 0),
    ON_EXEC("nor_saveexec_b32", bit_nor, U32, 0),
    ON_EXEC("nor_saveexec_b64", bit_nor, U64, 0),
    ON_EXEC("xnor_saveexec_b32", bit_xnor, U32, 0),
    ON_EXEC("xnor_saveexec_b64", bit_xnor, U64, 0),
    ON_EXEC("andn1_saveexec_b32 and_not0_saveexec_b32", and_not0, U32, 0),
    ON_EXEC("andn1_saveexec_b64 and_not0_saveexec_b64", and_not0, U64, 0),
    ON_EXEC("orn1_saveexec_b32 or_not0_saveexec_b32", or_not0, U32, 0),
    ON_EXEC("orn1_saveexec_b64 or_not0_saveexec_b64", or_not0, U64, 0),
    ON_EXEC("andn2_saveexec_b32 and_not1_saveexec_b32", and_not1, U32, 0),
    ON_EXEC("andn2_saveexec_b64 and_not1_saveexec_b64", and_not1, U64, 0),
    ON_EXEC("orn2_saveexec_b32 or_not1_saveexec_b32", or_not1, U32, 0),
    ON_EXEC("orn2_saveexec_b64 or_not1_saveexec_b64", or_not1, U64, 0),
    ON_EXEC("andn1_wrexec_b32 and_not0_wrexec_b32", and_not0, U32, RESULT_IS_NEW_EXEC),
    ON_EXEC("andn1_wrexec_b64 and_not0_wrexec_b64", and_not0, U64, RESULT_IS_NEW_EXEC),
    ON_EXEC("andn2_wrexec_b32 and_not1_wrexec_b32", and_not1, U32, RESULT_IS_NEW_EXEC),
    ON_EXEC("andn2_wrexec_b64 and_not1_wrexec_b64", and_not1, U64, RESULT_IS_NEW_EXEC),
    {0},
};
