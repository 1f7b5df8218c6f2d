/* Building composites and taking them apart. Values are lists of scalars, so most of this builds no
 * IR at all. */
#include "frontend/emit.h"

static inline void copy_values(ir_value *to, const ir_value *from, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        to[i] = from[i];
}

static struct numbers vector_operand(struct reader *r, uint32_t operand, enum base base)
{
    struct numbers vector = spv_numbers(r, operand, base);
    spv_require(r, vector.type->kind == TYPE_VECTOR, "an operand is not a vector");
    return vector;
}

/* A vector may be made from smaller ones. */
static void construct_vector(struct reader *r, ir_value *values)
{
    const struct type *type = r->result_type;
    uint32_t count = 0;
    for (uint32_t i = 0; i < r->operand_count; i++) {
        struct numbers part = spv_numbers(r, i, type->base);
        spv_require(
            r, part.type->scalar == type->scalar && part.type->scalar_count <= type->length - count,
            "the constituents do not fit the result");
        if (part.type->kind == TYPE_SCALAR)
            values[count] = part.values[0];
        else
            copy_values(values + count, part.values, part.type->scalar_count);
        count += part.type->scalar_count;
    }
    spv_require(r, count == type->length, "the constituents do not fit the result");
}

static void construct_by_parts(struct reader *r, ir_value *values, bool replicated)
{
    const struct type *type = r->result_type;
    spv_require(r, type->kind == TYPE_STRUCT || type->length, "the result is not a composite");
    spv_require(r, replicated || r->operand_count == type->length,
                "the constituents do not fit the result");
    spv_spend_on(r, type->kind == TYPE_STRUCT ? type->length : 0);
    for (uint32_t i = 0; i < type->length && type->scalar_count; i++) {
        uint32_t first = 0;
        const struct type *part = spv_part(r, type, i, &first);
        copy_values(values + first, spv_value(r, r->operands[replicated ? 0 : i], part),
                    part->scalar_count);
    }
}

void spv_read_construct(struct reader *r)
{
    ir_value *values = spv_define(r);
    if (r->result_type->kind == TYPE_VECTOR && !r->row->variant)
        construct_vector(r, values);
    else
        construct_by_parts(r, values, r->row->variant);
}

static const struct type *follow_indices(const struct reader *r, const struct type *type,
                                         uint32_t operand, uint32_t *first)
{
    for (; operand < r->operand_count; operand++)
        type = spv_part(r, type, r->operands[operand], first);
    return type;
}

void spv_read_extract(struct reader *r)
{
    struct id *whole = spv_usable(r, r->operands[0]);
    const ir_value *values = spv_scalars_of(r, whole);
    uint32_t first = 0;
    const struct type *part = follow_indices(r, whole->type, 1, &first);
    spv_require(r, spv_same_type(part, r->result_type), "the result has the wrong type");
    spv_define_as(r, values + first);
}

void spv_read_insert(struct reader *r)
{
    const struct type *type = r->result_type;
    ir_value *values = spv_define(r);
    copy_values(values, spv_value(r, r->operands[1], type), type->scalar_count);
    uint32_t first = 0;
    const struct type *part = follow_indices(r, type, 2, &first);
    copy_values(values + first, spv_value(r, r->operands[0], part), part->scalar_count);
}

void spv_read_vector_shuffle(struct reader *r)
{
    struct numbers a = vector_operand(r, 0, BASE_ANY), b = vector_operand(r, 1, a.type->base);
    spv_require(r, a.type->scalar == b.type->scalar, "the vectors' components differ");
    ir_value *values = spv_define_numbers(r, a.type->base, a.type->scalar, r->operand_count - 2);
    for (uint32_t i = 2; i < r->operand_count; i++) {
        uint32_t index = r->operands[i];
        if (index < a.type->length)
            *values++ = a.values[index];
        else if (index - a.type->length < b.type->length)
            *values++ = b.values[index - a.type->length];
        else if (index == UINT32_MAX)
            *values++ = ir_undef(r->builder, a.type->scalar);
        else
            spv_invalid(r, "the component %u is outside both vectors", index);
    }
}

ir_value spv_pick(struct reader *r, const ir_value *values, uint32_t count, ir_value index)
{
    ir_value picked = values[0];
    for (uint32_t i = 1; i < count; i++)
        picked = choose(r, op_int(r, IR_ieq, index, i), values[i], picked);
    return picked;
}

void spv_read_extract_dynamic(struct reader *r)
{
    struct numbers vector = vector_operand(r, 0, BASE_ANY);
    ir_value picked = spv_pick(r, vector.values, vector.type->length, spv_scalar(r, 1, BASE_INT));
    *spv_define_numbers(r, vector.type->base, vector.type->scalar, 1) = picked;
}

void spv_read_insert_dynamic(struct reader *r)
{
    struct numbers vector = vector_operand(r, 0, BASE_ANY);
    ir_value component = spv_value(r, r->operands[1], vector.type->element)[0];
    ir_value index = spv_scalar(r, 2, BASE_INT);
    ir_value *values =
        spv_define_numbers(r, vector.type->base, vector.type->scalar, vector.type->length);
    for (uint32_t i = 0; i < vector.type->length; i++)
        values[i] = choose(r, op_int(r, IR_ieq, index, i), component, vector.values[i]);
}

void spv_read_select(struct reader *r)
{
    const struct type *type = r->result_type;
    struct numbers condition = spv_numbers(r, 0, BASE_BOOL);
    bool is_vector = condition.type->kind == TYPE_VECTOR;
    spv_require(r, !is_vector || condition.type->length == type->scalar_count,
                "the condition has the wrong type");
    const ir_value *a = spv_value(r, r->operands[1], type), *b = spv_value(r, r->operands[2], type);
    ir_value *values = spv_define(r);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        values[i] = choose(r, condition.values[is_vector ? i : 0], a[i], b[i]);
}

void spv_read_any_or_all(struct reader *r)
{
    struct numbers vector = spv_numbers(r, 0, BASE_BOOL);
    ir_value result = vector.values[0];
    for (uint32_t i = 1; i < vector.type->scalar_count; i++)
        result = op2(r, r->row->op, result, vector.values[i]);
    *spv_define_numbers(r, BASE_BOOL, IR_BOOL, 1) = result;
}
