/* Linear algebra. A matrix is its columns, one after another. */
#include "frontend/matrices.h"

/* The operands of a product may be every `step`th scalar. The sum starts at the last term, which in
 * M * vec4(p, 1) needs no multiplication; an exact one goes in the order that it is written. */
ir_value spv_strided_dot(struct reader *r, const ir_value *a, size_t step, const ir_value *b,
                         uint32_t count)
{
    size_t i = r->float_flags & IR_EXACT ? 0 : count - 1, onward = i ? SIZE_MAX : 1;
    ir_value sum = op2(r, IR_fmul, a[i * step], b[i]);
    while (--count) {
        i += onward;
        sum = fmad(r, a[i * step], b[i], sum);
    }
    return sum;
}

ir_value spv_dot(struct reader *r, const ir_value *a, const ir_value *b, uint32_t count)
{
    return spv_strided_dot(r, a, 1, b, count);
}

/* The row's op is the type of the sum. Order and precision are left to the implementation. */
void spv_read_dot_of_halves(struct reader *r)
{
    struct numbers a = spv_numbers(r, 0, BASE_FLOAT);
    spv_require(r, a.type->scalar == IR_B16 && a.type->scalar_count == 2,
                "the operands are not pairs of 16-bit floats");
    const ir_value *b = spv_value(r, r->operands[1], a.type);
    ir_value *sum = spv_define_numbers(r, BASE_FLOAT, r->row->op, 1);
    *sum = spv_value(r, r->operands[2], r->result_type)[0];
    for (uint32_t i = 0; i < 2; i++) {
        ir_value factor = spv_convert_float(r, a.values[i], r->row->op);
        *sum = fmad(r, factor, spv_convert_float(r, b[i], r->row->op), *sum);
    }
}

void spv_read_times_scalar(struct reader *r)
{
    struct numbers a = spv_numbers(r, 0, BASE_FLOAT);
    ir_value factor = spv_scalar(r, 1, BASE_FLOAT);
    spv_require(r, type_of(r, factor) == a.type->scalar, "the operands' components differ");
    ir_value *values = spv_define_numbers(r, BASE_FLOAT, a.type->scalar, a.type->scalar_count);
    for (uint32_t i = 0; i < a.type->scalar_count; i++)
        values[i] = op2(r, IR_fmul, a.values[i], factor);
}

void spv_read_transpose(struct reader *r)
{
    struct numbers a = spv_numbers(r, 0, BASE_FLOAT);
    struct shape shape = spv_shape_of(a.type, false);
    ir_value *values = spv_define_numbers(r, BASE_FLOAT, a.type->scalar, a.type->scalar_count);
    for (uint32_t row = 0; row < shape.rows; row++)
        for (uint32_t column = 0; column < shape.columns; column++)
            *values++ = a.values[column * shape.rows + row];
}

/* The determinant of the rows and columns in two masks, by expansion along the first column. The
 * builder finds the minors that are met twice. */
static ir_value minor(struct reader *r, const ir_value *matrix, uint32_t size, unsigned rows,
                      unsigned columns)
{
    const ir_value *column = matrix + (size_t)lowest_bit(columns) * size;
    if (is_power_of_two(rows))
        return column[lowest_bit(rows)];
    ir_value sum = 0;
    bool negated = false;
    for (unsigned rest = rows; rest; rest &= rest - 1, negated = !negated) {
        unsigned row = lowest_bit(rest);
        ir_value inner = minor(r, matrix, size, rows & ~(1U << row), columns & (columns - 1));
        ir_value factor = negated ? op1(r, IR_fneg, column[row]) : column[row];
        sum = sum ? fmad(r, factor, inner, sum) : op2(r, IR_fmul, factor, inner);
    }
    return sum;
}

ir_value spv_determinant(struct reader *r, const ir_value *matrix, uint32_t size)
{
    unsigned all = (1U << size) - 1;
    return minor(r, matrix, size, all, all);
}

void spv_invert(struct reader *r, const ir_value *matrix, uint32_t size, ir_value *inverse)
{
    unsigned all = (1U << size) - 1;
    ir_value determinant = spv_determinant(r, matrix, size);
    ir_value scale = spv_divide(r, float_like(r, determinant, 1), determinant);
    for (uint32_t column = 0; column < size; column++) {
        for (uint32_t row = 0; row < size; row++) {
            ir_value cofactor = minor(r, matrix, size, all & ~(1U << column), all & ~(1U << row));
            *inverse++ =
                op2(r, IR_fmul, cofactor, (row + column) % 2 ? op1(r, IR_fneg, scale) : scale);
        }
    }
}
