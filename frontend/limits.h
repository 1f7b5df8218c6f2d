/* How much a module may ask for. The man page states these, and docs/limits.md their reasons. */
#ifndef FRONTEND_LIMITS_H
#define FRONTEND_LIMITS_H

enum {
    /* SPIR-V's universal limits. The depth of types bounds the recursion of all that walks one. */
    MAX_ID_BOUND = 0x3fffff,
    MAX_TYPE_DEPTH = 255,
    MAX_PARAMETERS = 255,

    MAX_MODULE_WORDS = 1 << 24,
    MAX_BLOCKS = 1 << 18,
    /* The rest count the shader with its calls inlined, which can double it at each level. */
    MAX_NESTING = 2048,
    MAX_INLINED_WORDS = 1 << 22,
    MAX_OPERATIONS = 1000000, /* instructions and variables of the IR */
    MAX_VALUE_SCALARS = 1 << 16,
    SCALAR_BUDGET = 1 << 22, /* for large composites together; see spv_spend() */
};

#endif
