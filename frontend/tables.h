/* Constant tables: private variables that are indexed at run time and only ever given one constant
 * value. They become read-only data beside the code, and the stores of that value are dropped. A
 * read before the first store may give anything, so it may give the constant. */
#ifndef FRONTEND_TABLES_H
#define FRONTEND_TABLES_H

#include "frontend/pointer.h"

/* The use that the current OpStore makes of its pointer: USE_FILLED or USE_WRITTEN. */
unsigned spv_survey_fill(struct reader *r, const struct function *function);
/* Returns false unless the variable is a table. The initializer may be 0. */
bool spv_place_table(struct reader *r, const struct id *variable, uint32_t initializer,
                     struct pointer *pointer);
/* An index within the pointee. Nothing checks the range of a load from a table. */
ir_value spv_table_index(struct reader *r, const struct pointer *pointer, ir_value index);

static inline bool spv_is_table(const struct pointer *pointer)
{
    return pointer->space == IR_SPACE_CONSTANT;
}

#endif
