/* The loads, stores and atomics that LDS, buffer, flat, global and scratch instructions share. */
#include "floats.h"
#include "memory.h"

static double real(const struct atomic *a, uint64_t bits)
{
    return widen(bits, a->bits);
}

static uint64_t float_extremum(const struct atomic *a, bool greater)
{
    double old = real(a, a->old), value = real(a, a->value);
    return narrow(a->number_wins ? quiet(extremum(value, old, greater, false))
                                 : extremum(old, value, greater, true),
                  a->bits, TO_NEAREST_EVEN);
}

#define FORMULA(name, expression)                \
    static uint64_t name(const struct atomic *a) \
    {                                            \
        return (expression);                     \
    }

FORMULA(exchange, a->value)
FORMULA(exchange_if_equal, a->old == a->second ? a->value : a->old)
FORMULA(add, a->old + a->value)
FORMULA(subtract, a->old - a->value)
FORMULA(subtract_reversed, a->value - a->old)
FORMULA(subtract_to_zero, a->old < a->value ? 0 : a->old - a->value)
FORMULA(subtract_if_enough, a->old < a->value ? a->old : a->old - a->value)
FORMULA(increment, a->old >= a->value ? 0 : a->old + 1)
FORMULA(decrement, a->old == 0 || a->old > a->value ? a->value : a->old - 1)
FORMULA(unsigned_minimum, a->value < a->old ? a->value : a->old)
FORMULA(unsigned_maximum, a->value > a->old ? a->value : a->old)
FORMULA(signed_minimum, (int64_t)a->value < (int64_t)a->old ? a->value : a->old)
FORMULA(signed_maximum, (int64_t)a->value > (int64_t)a->old ? a->value : a->old)
FORMULA(bit_and, (a->old & a->value))
FORMULA(bit_or, a->old | a->value)
FORMULA(bit_xor, a->old ^ a->value)
FORMULA(mask_or, (a->old & ~a->value) | a->second)
FORMULA(float_add, narrow(real(a, a->old) + real(a, a->value), a->bits, TO_NEAREST_EVEN))
FORMULA(float_minimum, float_extremum(a, false))
FORMULA(float_maximum, float_extremum(a, true))
FORMULA(float_exchange_if_equal, real(a, a->old) == real(a, a->second) ? a->value : a->old)

#define LOAD(names, bytes, traits) {names, NULL, {NULL}, {NONE}, traits, LOADS, bytes}
#define STORE(names, bytes, traits) {names, NULL, {NULL}, {NONE}, traits, STORES, bytes}
#define ATOMIC(names, formula, type, traits) \
    {names, NULL, {.atomic = (formula)}, {type}, traits, LOADS | STORES, 0}

static const struct operation transfers[] = {
    LOAD("load_ubyte load_u8 read_u8", 1, 0),
    LOAD("load_sbyte load_i8 read_i8", 1, SIGNED),
    LOAD("load_ushort load_u16 read_u16", 2, 0),
    LOAD("load_sshort load_i16 read_i16", 2, SIGNED),
    LOAD("load_dword load_b32 read_b32", 4, 0),
    LOAD("load_dwordx2 load_b64 read_b64", 8, 0),
    LOAD("load_dwordx3 load_b96 read_b96", 12, 0),
    LOAD("load_dwordx4 load_b128 read_b128", 16, 0),
    LOAD("load_ubyte_d16 load_d16_u8 read_u8_d16 load_u8_d16", 1, D16),
    LOAD("load_sbyte_d16 load_d16_i8 read_i8_d16 load_i8_d16", 1, D16 | SIGNED),
    LOAD("load_short_d16 load_d16_b16 read_u16_d16 load_u16_d16", 2, D16),
    LOAD("load_ubyte_d16_hi load_d16_hi_u8 read_u8_d16_hi load_u8_d16_hi", 1, D16_HIGH),
    LOAD("load_sbyte_d16_hi load_d16_hi_i8 read_i8_d16_hi load_i8_d16_hi", 1, D16_HIGH | SIGNED),
    LOAD("load_short_d16_hi load_d16_hi_b16 read_u16_d16_hi load_u16_d16_hi", 2, D16_HIGH),
    LOAD("read2_b32 load_2addr_b32", 4, TWO_ADDRESSES),
    LOAD("read2_b64 load_2addr_b64", 8, TWO_ADDRESSES),
    LOAD("read2st64_b32 load_2addr_stride64_b32", 4, TWO_ADDRESSES | STRIDE64),
    LOAD("read2st64_b64 load_2addr_stride64_b64", 8, TWO_ADDRESSES | STRIDE64),
    LOAD("read_addtid_b32 load_addtid_b32", 4, ADDS_LANE),
    STORE("store_byte store_b8 write_b8", 1, 0),
    STORE("store_short store_b16 write_b16", 2, 0),
    STORE("store_dword store_b32 write_b32", 4, 0),
    STORE("store_dwordx2 store_b64 write_b64", 8, 0),
    STORE("store_dwordx3 store_b96 write_b96", 12, 0),
    STORE("store_dwordx4 store_b128 write_b128", 16, 0),
    STORE("store_byte_d16_hi store_d16_hi_b8 write_b8_d16_hi store_b8_d16_hi", 1, D16_HIGH),
    STORE("store_short_d16_hi store_d16_hi_b16 write_b16_d16_hi store_b16_d16_hi", 2, D16_HIGH),
    STORE("write2_b32 store_2addr_b32", 4, TWO_ADDRESSES),
    STORE("write2_b64 store_2addr_b64", 8, TWO_ADDRESSES),
    STORE("write2st64_b32 store_2addr_stride64_b32", 4, TWO_ADDRESSES | STRIDE64),
    STORE("write2st64_b64 store_2addr_stride64_b64", 8, TWO_ADDRESSES | STRIDE64),
    STORE("write_addtid_b32 store_addtid_b32", 4, ADDS_LANE),
    STORE("store_lds_dword", 4, FROM_LDS),
    LOAD("load_format_x", 4, FORMATTED),
    LOAD("load_format_xy", 8, FORMATTED),
    LOAD("load_format_xyz", 12, FORMATTED),
    LOAD("load_format_xyzw", 16, FORMATTED),
    LOAD("load_format_d16_x load_d16_format_x", 2, FORMATTED | D16),
    LOAD("load_format_d16_xy load_d16_format_xy", 4, FORMATTED | D16),
    LOAD("load_format_d16_xyz load_d16_format_xyz", 6, FORMATTED | D16),
    LOAD("load_format_d16_xyzw load_d16_format_xyzw", 8, FORMATTED | D16),
    LOAD("load_format_d16_hi_x load_d16_hi_format_x", 2, FORMATTED | D16_HIGH),
    STORE("store_format_x", 4, FORMATTED),
    STORE("store_format_xy", 8, FORMATTED),
    STORE("store_format_xyz", 12, FORMATTED),
    STORE("store_format_xyzw", 16, FORMATTED),
    STORE("store_format_d16_x store_d16_format_x", 2, FORMATTED | D16),
    STORE("store_format_d16_xy store_d16_format_xy", 4, FORMATTED | D16),
    STORE("store_format_d16_xyz store_d16_format_xyz", 6, FORMATTED | D16),
    STORE("store_format_d16_xyzw store_d16_format_xyzw", 8, FORMATTED | D16),
    STORE("store_format_d16_hi_x store_d16_hi_format_x", 2, FORMATTED | D16_HIGH),
    {0},
};

/* The names lack "atomic_", "rtn_" and "num_". */
static const struct operation atomics[] = {
    ATOMIC("swap swap_b32 wrxchg_b32 storexchg_b32", exchange, U32, 0),
    ATOMIC("swap_x2 swap_b64 wrxchg_b64 storexchg_b64", exchange, U64, 0),
    ATOMIC("cmpswap cmpswap_b32 cmpstore_b32", exchange_if_equal, U32, TWO_OPERANDS),
    ATOMIC("cmpswap_x2 cmpswap_b64 cmpstore_b64", exchange_if_equal, U64, TWO_OPERANDS),
    ATOMIC("cmpst_b32", exchange_if_equal, U32, TWO_OPERANDS | COMPARE_FIRST),
    ATOMIC("cmpst_b64", exchange_if_equal, U64, TWO_OPERANDS | COMPARE_FIRST),
    ATOMIC("add add_uint add_u32", add, U32, 0),
    ATOMIC("add_x2 add_uint_x2 add_u64", add, U64, 0),
    ATOMIC("sub sub_uint sub_u32", subtract, U32, 0),
    ATOMIC("sub_x2 sub_uint_x2 sub_u64", subtract, U64, 0),
    ATOMIC("rsub_u32", subtract_reversed, U32, 0),
    ATOMIC("rsub_u64", subtract_reversed, U64, 0),
    ATOMIC("csub csub_u32 sub_clamp_u32", subtract_to_zero, U32, 0),
    ATOMIC("cond_sub_u32", subtract_if_enough, U32, 0),
    ATOMIC("inc inc_uint inc_u32", increment, U32, 0),
    ATOMIC("inc_x2 inc_uint_x2 inc_u64", increment, U64, 0),
    ATOMIC("dec dec_uint dec_u32", decrement, U32, 0),
    ATOMIC("dec_x2 dec_uint_x2 dec_u64", decrement, U64, 0),
    ATOMIC("umin min_uint min_u32", unsigned_minimum, U32, 0),
    ATOMIC("umin_x2 min_uint_x2 min_u64", unsigned_minimum, U64, 0),
    ATOMIC("umax max_uint max_u32", unsigned_maximum, U32, 0),
    ATOMIC("umax_x2 max_uint_x2 max_u64", unsigned_maximum, U64, 0),
    ATOMIC("smin min_int min_i32", signed_minimum, I32, 0),
    ATOMIC("smin_x2 min_int_x2 min_i64", signed_minimum, I64, 0),
    ATOMIC("smax max_int max_i32", signed_maximum, I32, 0),
    ATOMIC("smax_x2 max_int_x2 max_i64", signed_maximum, I64, 0),
    ATOMIC("and and_b32", bit_and, U32, 0),
    ATOMIC("and_x2 and_b64", bit_and, U64, 0),
    ATOMIC("or or_b32", bit_or, U32, 0),
    ATOMIC("or_x2 or_b64", bit_or, U64, 0),
    ATOMIC("xor xor_b32", bit_xor, U32, 0),
    ATOMIC("xor_x2 xor_b64", bit_xor, U64, 0),
    ATOMIC("mskor_b32", mask_or, U32, TWO_OPERANDS),
    ATOMIC("mskor_b64", mask_or, U64, TWO_OPERANDS),
    ATOMIC("add_f32 add_flt", float_add, F32, 0),
    ATOMIC("fmin min_f32 min_flt", float_minimum, F32, 0),
    ATOMIC("fmin_x2 min_f64", float_minimum, F64, 0),
    ATOMIC("fmax max_f32 max_flt", float_maximum, F32, 0),
    ATOMIC("fmax_x2 max_f64", float_maximum, F64, 0),
    ATOMIC("fcmpswap cmpswap_f32 cmpstore_f32", float_exchange_if_equal, F32, TWO_OPERANDS),
    ATOMIC("fcmpswap_x2 cmpstore_f64", float_exchange_if_equal, F64, TWO_OPERANDS),
    ATOMIC("cmpst_f32", float_exchange_if_equal, F32, TWO_OPERANDS | COMPARE_FIRST),
    ATOMIC("cmpst_f64", float_exchange_if_equal, F64, TWO_OPERANDS | COMPARE_FIRST),
    {0},
};

static bool find_atomic(enum format format, const char *name, struct operation *operation)
{
    char stem[SIM_MAX_NAME];
    memcpy(stem, name, strlen(name) + 1);
    bool returns = remove_text(stem, "rtn_");
    remove_text(stem, "atomic_");
    remove_text(stem, "num_");
    if (format == SCRATCH || !find_in_table(atomics, stem, operation))
        return false;
    operation->variant = type_bits(operation->types[0]) / 8;
    operation->traits |= returns ? RETURNS : 0;
    operation->classes |= format != DS_FORMAT && is_float(operation->types[0]) ? FLOAT_ATOMIC : 0;
    return true;
}

bool find_memory_operation(enum format format, const char *name, struct operation *operation)
{
    if (!find_in_table(transfers, name, operation) && !find_atomic(format, name, operation))
        return false;
    operation->execute = format == DS_FORMAT                  ? execute_ds
                         : format == MUBUF || format == MTBUF ? execute_buffer
                                                              : execute_flat;
    if (!(operation->traits & ADDS_LANE))
        return true;
    operation->classes |= READS_M0_EARLY;
    return format == DS_FORMAT;
}
