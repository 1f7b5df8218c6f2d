/* Lets one lane count for its wave. Memory serves the lanes of an atomic at one address in turn. */
#ifndef IR_PASSES_UNIFORM_ATOMICS_H
#define IR_PASSES_UNIFORM_ATOMICS_H

#include "ir/builder.h"

/* Whether an instruction of module->main adds the same amount to the same counter in many lanes. */
bool ir_is_wave_count(const struct ir_module *module, const struct ir_inst *inst);
/* Builds a copy of one, whose operands are new values, and returns each lane's result. */
ir_value ir_count_once(struct ir_builder *builder, const struct ir_inst *atomic,
                       const struct ir_access *access);

#endif
