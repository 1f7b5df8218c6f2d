/* The rules of ir_reassociate() that pay by themselves. */
#include "ir/passes/float_rules.h"

#include <math.h>

enum { MAX_FACTORS = 6, MAX_DEPTH = 3, MAX_CHAIN = 4 };

/* A product, taken apart. The coefficient is 0 if it would not be a normal number. */
struct term {
    double coefficient;
    unsigned constant_count, count;
    ir_value factors[MAX_FACTORS];
};

static void multiply(const struct float_editor *editor, struct term *term,
                     struct float_operand operand, unsigned room)
{
    if (operand.kind == FLOAT_CONSTANT) {
        term->coefficient *= float_number(editor, operand);
        if (term->constant_count++)
            term->coefficient = float_rounded(term->coefficient);
    } else if (operand.kind == FLOAT_PRODUCT && room > 1) {
        unsigned before = term->count;
        multiply(editor, term, float_part(editor, operand, 0), room - 1);
        multiply(editor, term, float_part(editor, operand, 1),
                 room - max_u32(term->count - before, 1));
    } else {
        term->coefficient = operand.is_negated ? -term->coefficient : term->coefficient;
        term->factors[term->count++] = operand.value;
    }
}

static struct term term_of(const struct float_editor *editor, struct float_operand operand)
{
    struct term term = {.coefficient = 1};
    multiply(editor, &term, operand, MAX_FACTORS);
    return term;
}

/* How many things are multiplied. */
static unsigned length_of(const struct term *term)
{
    return term->count + (fabs(term->coefficient) != 1);
}

/* Multiplies `first`, which may be none, by the term. */
static ir_value build_term(struct float_editor *editor, ir_value first, const struct term *term)
{
    ir_value product = first;
    for (unsigned i = 0; i < term->count; i++)
        product =
            product ? float_make(editor, IR_fmul, product, term->factors[i]) : term->factors[i];
    if (product && fabs(term->coefficient) == 1)
        return term->coefficient < 0 ? float_make(editor, IR_fneg, product, 0) : product;
    ir_value constant = float_constant(editor, term->coefficient);
    return product ? float_make(editor, IR_fmul, product, constant) : constant;
}

/* Moves the factors that two terms share to a third. */
static struct term take_common(struct term *a, struct term *b)
{
    struct term common = {.coefficient = 1};
    for (unsigned i = a->count; i--;) {
        unsigned j = 0;
        while (j < b->count && b->factors[j] != a->factors[i])
            j++;
        if (j == b->count)
            continue;
        common.factors[common.count++] = a->factors[i];
        a->factors[i] = a->factors[--a->count];
        b->factors[j] = b->factors[--b->count];
    }
    return common;
}

/* The sum of two constants, or 0 if they cancel or one would drown the other. Shaders that add and
 * subtract a large number in order to round seldom say `precise`. */
static double tame_sum(double a, double b)
{
    double most = fmax(fabs(a), fabs(b)), least = fmin(fabs(a), fabs(b));
    return fmin(least, fabs(a + b)) * 256 >= most ? float_rounded(a + b) : 0;
}

/* x * c + x * d = x * (c + d). The coefficient is 0 if the terms are not of that form. */
static struct term like_terms(struct term a, struct term b)
{
    struct term common = take_common(&a, &b);
    common.coefficient = a.count || b.count ? 0 : tame_sum(a.coefficient, b.coefficient);
    return common;
}

/* (x * s) * y + (z * s) * w = (x * y + z * w) * s, which is how a normalized vector's scale leaves
 * a dot product. With one common factor and nothing else to fuse, no instruction would go. */
ir_value factor_sum(struct float_editor *editor, struct float_operand a, struct float_operand b)
{
    struct term first = term_of(editor, a), second = term_of(editor, b);
    struct term common = take_common(&first, &second);
    if (!first.count && !second.count) {
        common.coefficient = tame_sum(first.coefficient, second.coefficient);
        return common.coefficient != 0 ? build_term(editor, 0, &common) : 0;
    }
    if (first.coefficient == 0 || second.coefficient == 0)
        return 0;
    if (fabs(first.coefficient) == fabs(second.coefficient)) {
        common.coefficient = first.coefficient;
        second.coefficient = second.coefficient == first.coefficient ? 1 : -1;
        first.coefficient = 1;
    }
    unsigned left = length_of(&first), right = length_of(&second);
    if (length_of(&common) + (left > 1 || right > 1) < 2U + (!left || !right))
        return 0;
    ir_value addend = build_term(editor, 0, &first);
    ir_value sum = float_make(editor, IR_fadd, addend, build_term(editor, 0, &second));
    return build_term(editor, sum, &common);
}

/* (y + x * c) + x * d = y + x * (c + d), as in a mix of two constants. */
ir_value join_like_terms(struct float_editor *editor, struct float_operand a,
                         struct float_operand b)
{
    struct term last = term_of(editor, b);
    for (unsigned i = 0; last.count == 1 && i < 2; i++) {
        struct term sum = like_terms(term_of(editor, float_part(editor, a, i)), last);
        if (sum.coefficient == 0)
            continue;
        ir_value rest = float_signed(editor, float_part(editor, a, !i));
        return float_make(editor, IR_fadd, rest, build_term(editor, 0, &sum));
    }
    return 0;
}

/* The sum with a number added to the constant that it holds, or 0 if it holds none. */
static ir_value add_within(struct float_editor *editor, struct float_operand sum, double number,
                           unsigned depth)
{
    for (unsigned i = 0; i < 2; i++) {
        struct float_operand part = float_part(editor, sum, i);
        ir_value changed = 0;
        if (part.kind == FLOAT_SUM && depth) {
            changed = add_within(editor, part, number, depth - 1);
        } else if (part.kind == FLOAT_CONSTANT) {
            double total = tame_sum(float_number(editor, part), number);
            changed = total != 0 ? float_constant(editor, total) : 0;
        }
        if (changed)
            return float_make(editor, IR_fadd, float_signed(editor, float_part(editor, sum, !i)),
                              changed);
    }
    return 0;
}

/* (x + c) + d = x + (c + d) */
ir_value join_addends(struct float_editor *editor, struct float_operand a, struct float_operand b)
{
    return add_within(editor, a, float_number(editor, b), MAX_DEPTH);
}

/* Lists a sum that has only products, last first. Returns 0 for any other. */
static unsigned list_products(const struct float_editor *editor, struct float_operand sum,
                              struct float_operand *products)
{
    for (unsigned count = 0; sum.kind == FLOAT_SUM && count + 1 < MAX_CHAIN;) {
        struct float_operand first = float_part(editor, sum, 0),
                             second = float_part(editor, sum, 1);
        bool is_swapped = second.kind != FLOAT_PRODUCT;
        products[count] = is_swapped ? first : second;
        sum = is_swapped ? second : first;
        if (products[count++].kind != FLOAT_PRODUCT)
            return 0;
        if (sum.kind == FLOAT_PRODUCT) {
            products[count] = sum;
            return count + 1;
        }
    }
    return 0;
}

/* (x * y + z * w) + v = (v + x * y) + z * w, in which every product is fused. */
ir_value start_chain(struct float_editor *editor, struct float_operand a, struct float_operand b)
{
    struct float_operand products[MAX_CHAIN], start = a;
    unsigned count = list_products(editor, b, products);
    if (!count) {
        count = list_products(editor, a, products);
        start = b;
    }
    ir_value sum = count ? float_signed(editor, start) : 0;
    while (count)
        sum = float_make(editor, IR_fadd, sum, float_signed(editor, products[--count]));
    return sum;
}

/* (x * c) * (y * d) = (x * y) * (c * d) */
ir_value join_factors(struct float_editor *editor, struct float_operand a, struct float_operand b)
{
    struct term term = {.coefficient = 1};
    multiply(editor, &term, a, MAX_FACTORS / 2);
    multiply(editor, &term, b, MAX_FACTORS / 2);
    return term.constant_count > 1 && term.coefficient != 0 ? build_term(editor, 0, &term) : 0;
}

/* x + c becomes a fused x * d + c * d. Unless c * d is exact, it would not be 0 at x = -c. */
static bool becomes_fused(const struct float_editor *editor, struct float_operand sum,
                          double factor)
{
    struct float_operand addend = float_part(editor, sum, 1);
    if (addend.kind != FLOAT_CONSTANT || float_part(editor, sum, 0).kind == FLOAT_PRODUCT)
        return false;
    double product = float_number(editor, addend) * factor;
    return float_rounded(product) == product;
}

/* Whether a multiple takes no more instructions, because the constants can absorb the factor. */
static bool scales_freely(const struct float_editor *editor, struct float_operand operand,
                          double factor, unsigned depth)
{
    if (operand.kind == FLOAT_CONSTANT)
        return float_rounded(float_number(editor, operand) * factor) != 0;
    if (operand.kind == FLOAT_OTHER || !depth)
        return false;
    bool second = scales_freely(editor, float_part(editor, operand, 1), factor, depth - 1);
    if (second == (operand.kind == FLOAT_PRODUCT))
        return second;
    return scales_freely(editor, float_part(editor, operand, 0), factor, depth - 1) ||
           (second && becomes_fused(editor, operand, factor));
}

static ir_value scaled(struct float_editor *editor, struct float_operand operand, double factor,
                       unsigned depth)
{
    if (!scales_freely(editor, operand, factor, depth))
        return float_make(editor, IR_fmul, operand.value,
                          float_constant(editor, operand.is_negated ? -factor : factor));
    if (operand.kind == FLOAT_CONSTANT)
        return float_constant(editor, float_number(editor, operand) * factor);
    struct float_operand parts[] = {float_part(editor, operand, 0), float_part(editor, operand, 1)};
    bool is_sum = operand.kind == FLOAT_SUM;
    unsigned side = scales_freely(editor, parts[1], factor, depth - 1);
    ir_value changed = scaled(editor, parts[side], factor, depth - 1);
    ir_value other = is_sum ? scaled(editor, parts[!side], factor, depth - 1)
                            : float_signed(editor, parts[!side]);
    return float_make(editor, is_sum ? IR_fadd : IR_fmul, other, changed);
}

/* (x * c + d) * e = x * (c * e) + d * e */
ir_value scale_sum(struct float_editor *editor, struct float_operand a, struct float_operand b)
{
    double factor = float_number(editor, b);
    return scales_freely(editor, a, factor, MAX_DEPTH + 1)
               ? scaled(editor, a, factor, MAX_DEPTH + 1)
               : 0;
}
