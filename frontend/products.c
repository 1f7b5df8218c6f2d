/* Products of matrices, with each vector taken as a row or a column.
 *
 * `projection * view * model * position` is 144 multiplications as it is written, and 48 from the
 * right. Vulkan allows either unless the shader asks for exactness. So a product of matrices that
 * feeds another is left as a list of its factors, until one end of the chain is reached. */
#include "frontend/matrices.h"

enum { MAX_FACTORS = 8, LOOK_AHEAD = 32 };

struct factor {
    const ir_value *values;
    struct shape shape;
};

struct product {
    struct factor factors[MAX_FACTORS];
    unsigned count;
};

static struct factor multiply(struct reader *r, struct factor left, struct factor right)
{
    struct shape shape = {left.shape.rows, right.shape.columns};
    ir_value *values = spv_new_values(r, shape.rows * shape.columns), *next = values;
    for (size_t column = 0; column < shape.columns; column++)
        for (uint32_t row = 0; row < shape.rows; row++)
            *next++ = spv_strided_dot(r, left.values + row, shape.rows,
                                      right.values + column * right.shape.rows, right.shape.rows);
    return (struct factor){values, shape};
}

/* Starts at the narrower end, which keeps every partial product as narrow. */
const ir_value *spv_multiply_out(struct reader *r, const struct product *product)
{
    const struct factor *first = product->factors, *last = first + product->count - 1;
    bool from_right = last->shape.columns < first->shape.rows;
    struct factor result = from_right ? *last : *first;
    for (unsigned i = 1; i < product->count; i++)
        result = from_right ? multiply(r, *(last - i), result) : multiply(r, result, first[i]);
    return result.values;
}

static bool may_regroup(const struct reader *r)
{
    return r->module->optimize && !(r->float_flags & IR_EXACT);
}

/* Returns the operand's type. */
static const struct type *add_factors(struct reader *r, struct product *product, uint32_t operand,
                                      bool vector_is_row)
{
    const struct id *id = spv_usable(r, r->operands[operand]);
    if (id->kind == ID_PRODUCT && may_regroup(r) &&
        product->count + id->product->count + !operand <= MAX_FACTORS) {
        for (unsigned i = 0; i < id->product->count; i++)
            product->factors[product->count++] = id->product->factors[i];
        return id->type;
    }
    struct numbers numbers = spv_numbers(r, operand, BASE_FLOAT);
    product->factors[product->count++] =
        (struct factor){numbers.values, spv_shape_of(numbers.type, vector_is_row)};
    return numbers.type;
}

/* Within the block, or the work might move into a loop. */
static bool feeds_product(const struct reader *r)
{
    uint32_t result = r->operands[-1], position = r->next_position;
    for (unsigned seen = 0; seen < LOOK_AHEAD;) {
        const uint32_t *words = &r->words[position];
        uint32_t opcode = *words & SpvOpCodeMask;
        if (opcode == SpvOpLabel || opcode == SpvOpFunctionEnd)
            break;
        if ((opcode == SpvOpMatrixTimesMatrix || opcode == SpvOpMatrixTimesVector ||
             opcode == SpvOpVectorTimesMatrix) &&
            (words[3] == result || words[4] == result))
            return true;
        seen += opcode != SpvOpLine;
        position += *words >> SpvWordCountShift;
    }
    return false;
}

void spv_read_product(struct reader *r)
{
    struct product product = {.count = 0};
    bool is_outer = r->opcode == SpvOpOuterProduct;
    const struct type *a = add_factors(r, &product, 0, !is_outer);
    const struct type *b = add_factors(r, &product, 1, is_outer), *type = r->result_type;
    struct shape left = spv_shape_of(a, !is_outer), right = spv_shape_of(b, is_outer);
    struct shape shape = spv_shape_of(type, left.rows == 1);
    spv_require(r, left.columns == right.rows && a->scalar == b->scalar,
                "the operands do not fit each other");
    spv_require(r,
                type->base == BASE_FLOAT && type->scalar == a->scalar && shape.rows == left.rows &&
                    shape.columns == right.columns,
                "the result has the wrong type");
    if (type->kind != TYPE_MATRIX || !may_regroup(r) || !feeds_product(r)) {
        spv_define_as(r, spv_multiply_out(r, &product));
        return;
    }
    r->result->product = memcpy(ARENA_RAW(r->arena, struct product, 1), &product, sizeof product);
    r->result->kind = ID_PRODUCT;
}
