/* Vector comparisons. A mnemonic such as cmpx_nge_f32 is taken apart instead of being listed. */
#include "valu.h"

enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

/* In each, the index is the set of relations for which the comparison holds. */
static const char *const float_tests[] = {"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                          "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "t tru"};
static const char *const integer_tests[] = {"f", "lt", "eq", "le", "gt", "ne", "ge", "t"};

static const struct {
    const char *suffix;
    enum type type, as_bits;
} compared_types[] = {
    {"f16", F16, B16},  {"f32", F32, B32},  {"f64", F64, B64},
    {"i16", I16, NONE}, {"i32", I32, NONE}, {"i64", I64, NONE},
    {"u16", U16, NONE}, {"u32", U32, NONE}, {"u64", U64, NONE},
};

#define COMPARISON(name, member)                                                                \
    static void name(struct lanes *l)                                                           \
    {                                                                                           \
        uint64_t mask = 0;                                                                      \
        for_each_lane(i, l->active)                                                             \
        {                                                                                       \
            union lane a = l->source[0][i], b = l->source[1][i];                                \
            unsigned relation = (a.member < b.member) * LESS | (a.member == b.member) * EQUAL | \
                                (a.member > b.member) * GREATER;                                \
            mask |= (uint64_t)((l->variant & (relation ? relation : UNORDERED)) != 0) << i;     \
        }                                                                                       \
        l->mask = mask;                                                                         \
    }

COMPARISON(compare_floats, real)
COMPARISON(compare_signed, integer)
COMPARISON(compare_unsigned, bits)

/* Signalling NaN, quiet NaN, then from minus infinity up to plus infinity. */
static unsigned float_class(uint64_t value, unsigned bits)
{
    uint64_t magnitude = value & low_bits(bits - 1), infinity = exponent_mask(bits);
    if (magnitude > infinity)
        return field(magnitude, mantissa_bits(bits) - 1, 1);
    unsigned size = magnitude == infinity ? 3 : magnitude & infinity ? 2 : magnitude != 0;
    return magnitude == value ? 6 + size : 5 - size;
}

static void test_class(struct lanes *l)
{
    for_each_lane(i, l->active) l->mask |=
        (l->source[1][i].bits >> float_class(l->source[0][i].bits, l->source_bits) & 1) << i;
}

static bool find_test(const char *test, enum type type, struct operation *operation)
{
    const char *const *tests = is_float(type) ? float_tests : integer_tests;
    size_t count = is_float(type) ? COUNT(float_tests) : COUNT(integer_tests);
    operation->vector = is_float(type)    ? compare_floats
                        : is_signed(type) ? compare_signed
                                          : compare_unsigned;
    operation->types[1] = operation->types[2] = type;
    for (operation->variant = 0; operation->variant < count; operation->variant++)
        if (has_word(tests[operation->variant], test))
            return true;
    return false;
}

bool find_comparison(const char *name, struct operation *operation)
{
    const char *start = strchr(name, '_') + 1, *end = strrchr(name, '_');
    char test[SIM_MAX_NAME] = "";
    memcpy(test, start, (size_t)(end - start));
    *operation = (struct operation){
        .execute = execute_valu, .traits = WRITES_MASK, .classes = name[3] == 'x' ? CMPX : 0};
    for (size_t i = 0; i < COUNT(compared_types); i++) {
        if (strcmp(end + 1, compared_types[i].suffix) != 0)
            continue;
        if (strcmp(test, "class") != 0)
            return find_test(test, compared_types[i].type, operation);
        operation->vector = test_class;
        operation->types[1] = compared_types[i].as_bits;
        operation->types[2] = compared_types[i].type == F16 ? U16 : U32;
        return true;
    }
    return false;
}
