/* Lets one wide load stand in for several narrower ones. */
#ifndef IR_PASSES_WIDE_LOADS_H
#define IR_PASSES_WIDE_LOADS_H

#include "ir/ir.h"

struct ir_absorbed_load {
    ir_value by;
    uint32_t first_component;
};

/* Start one as {.function = ...}. */
struct ir_wide_loads {
    struct ir_function *function;
    struct ir_absorbed_load *absorbed; /* by value */
    uint32_t value_count;              /* later values are never absorbed */
    bool has_stale_users;
};

/* Adds a load, in no block yet, with the operands of `model` and the given access. */
ir_value ir_add_wide_load(struct ir_wide_loads *loads, ir_value model,
                          const struct ir_access *access, unsigned components);
/* The caller sees to it that `wide` covers `load`, dominates it and reads the same values. */
void ir_absorb_load(struct ir_wide_loads *loads, ir_value load, ir_value wide);
/* Makes the users of absorbed loads read the wide ones. It may leave dead code. */
void ir_finish_wide_loads(struct ir_wide_loads *loads);

/* A component of a scalar, a vector or a wide load. An extract that this needs is linked into
 * `block` after `*previous`, which then names it. */
ir_value ir_component_after(struct ir_function *function, ir_value value, unsigned index,
                            uint32_t block, ir_value *previous);
/* Store data with these components, linked likewise. */
ir_value ir_data_after(struct ir_function *function, const ir_value *components, unsigned count,
                       uint32_t block, ir_value *previous);

#endif
