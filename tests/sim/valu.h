/* What a vector operation computes on. valu.c fills in the sources and disposes of the result, so
 * an operation knows nothing of registers, modifiers, halves, denormal modes or saturation. */
#ifndef SIM_VALU_H
#define SIM_VALU_H

#include "floats.h"
#include "machine.h"

/* An integer is extended to 64 bits by its type, a float is a double, and a mask is 0 or 1. */
union lane {
    uint64_t bits;
    int64_t integer;
    double real;
};

struct lanes {
    unsigned count;
    uint64_t active;
    unsigned bits, source_bits; /* of the result, and of the first source */
    unsigned variant, signed_sources;
    enum rounding rounding;
    bool ieee, narrow_sine;
    uint64_t mask; /* a second result, with a bit for each lane */
    union lane source[3][MAX_LANES];
    union lane high[2][MAX_LANES]; /* the upper halves of a DOT2's factors */
    union lane result[MAX_LANES];
};

void execute_valu(struct wave *, const struct instruction *);
void execute_on_one_lane(struct wave *, const struct instruction *);

/* Gathers the first source of a DPP instruction. Returns the lanes that it leaves enabled. */
uint64_t gather_dpp(const struct wave *, const struct instruction *, uint32_t *gathered);

/* Gathers a source that is a parameter term. */
void gather_term(const struct wave *, const struct instruction *, unsigned source,
                 uint32_t *gathered);

#define VECTOR_OP(names, formula, result, a, b, c, traits, classes, variant) \
    {names, execute_valu, {.vector = (formula)}, {result, a, b, c}, traits, classes, variant}

#endif
