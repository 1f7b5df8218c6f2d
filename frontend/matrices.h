/* What matrices.c and products.c share. */
#ifndef FRONTEND_MATRICES_H
#define FRONTEND_MATRICES_H

#include "frontend/emit.h"

struct shape {
    uint32_t rows, columns;
};

static inline struct shape spv_shape_of(const struct type *type, bool vector_is_row)
{
    if (type->kind == TYPE_MATRIX)
        return (struct shape){type->element->length, type->length};
    return vector_is_row ? (struct shape){1, type->scalar_count}
                         : (struct shape){type->scalar_count, 1};
}

ir_value spv_strided_dot(struct reader *r, const ir_value *a, size_t step, const ir_value *b,
                         uint32_t count);

#endif
