/* Checked access to the operands and the result of the current instruction, and the messages for
 * when a check fails. Whatever passes here is safe to give the builder. */
#include <stdio.h>

#include "frontend/control.h"
#include "frontend/lines.h"
#include "frontend/pointer.h"

static _Noreturn void report(const struct reader *r, enum failure failure, const char *message)
{
    const char *name = spv_name(SPIRV_Op, r->words[r->position] & SpvOpCodeMask);
    fail(r->context, failure, "%sword %u (%s%s): %s", spv_source_prefix(r, r->position),
         r->position, strcmp(name, "unknown") ? "Op" : "", name, message);
}

void spv_invalid(const struct reader *r, const char *format, ...)
{
    char message[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    report(r, FAILURE_INVALID, message);
}

void spv_unsupported(const struct reader *r, const char *format, ...)
{
    char message[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    report(r, FAILURE_UNSUPPORTED, message);
}

const char *spv_string(const struct reader *r, struct arena *arena, uint32_t operand)
{
    char *string = ARENA_RAW(arena, char, 4 * r->operand_count);
    for (uint32_t i = 0; operand + i / 4 < r->operand_count; i++) {
        string[i] = (char)(r->operands[operand + i / 4] >> i % 4 * 8);
        if (!string[i])
            return string;
    }
    spv_invalid(r, "a string has no end");
}

void spv_spend(struct reader *r, uint32_t scalars)
{
    if (scalars > MAX_VALUE_SCALARS)
        spv_unsupported(r, "a value of more than %u scalars is not supported", MAX_VALUE_SCALARS);
    if (scalars > r->budget)
        spv_unsupported(r, "the shader's composite values are too large in all");
    r->budget -= scalars;
}

struct id *spv_usable(struct reader *r, uint32_t number)
{
    struct id *id = spv_id(r, number);
    if (id->block && id->block != r->block &&
        !spv_dominates(&r->blocks[id->block], &r->blocks[r->block]))
        spv_invalid(r, "the definition of %%%u does not dominate its use", number);
    if (id->kind >= ID_VALUE || id->kind == ID_CONSTANT)
        return id;
    if (id->kind != ID_GLOBAL)
        spv_invalid(r, "%%%u is not a value that is defined before its use", number);
    spv_place_global(r, id->global);
    return id;
}

static const ir_value *build_constant(struct reader *r, const struct id *id)
{
    const uint8_t *leaves = spv_leaves(r, id->type);
    ir_value *values = spv_new_values(r, id->type->scalar_count);
    for (uint32_t i = 0; i < id->type->scalar_count; i++)
        values[i] = id->constant->undefined
                        ? ir_undef(r->builder, leaves[i])
                        : ir_const(r->builder, leaves[i], spv_constant_bits(id, i));
    return values;
}

const ir_value *spv_scalars_of(struct reader *r, struct id *id)
{
    if (id->kind == ID_VALUE)
        return id->values;
    if (id->kind == ID_PRODUCT)
        return spv_multiply_out(r, id->product);
    if (id->kind == ID_CONSTANT) {
        if (id->constant->home != r->output)
            id->constant->values = build_constant(r, id);
        id->constant->home = r->output;
        return id->constant->values;
    }
    ir_value *address = spv_new_values(r, 1);
    *address = spv_pointer_to_scalar(r, id->pointer);
    return address;
}

const ir_value *spv_value(struct reader *r, uint32_t number, const struct type *type)
{
    struct id *id = spv_usable(r, number);
    if (!spv_same_shape(r, id->type, type))
        spv_invalid(r, "%%%u has the wrong type", number);
    return spv_scalars_of(r, id);
}

struct numbers spv_numbers(struct reader *r, uint32_t operand, enum base base)
{
    struct id *id = spv_usable(r, spv_operand(r, operand));
    if (!(id->type->base & base))
        spv_invalid(r, "%%%u has the wrong type", r->operands[operand]);
    return (struct numbers){id->type, spv_scalars_of(r, id)};
}

ir_value spv_scalar(struct reader *r, uint32_t operand, enum base base)
{
    struct numbers numbers = spv_numbers(r, operand, base);
    if (numbers.type->kind != TYPE_SCALAR)
        spv_invalid(r, "%%%u is not a scalar", r->operands[operand]);
    return numbers.values[0];
}

ir_value *spv_define(struct reader *r)
{
    ir_value *values = spv_new_values(r, r->result_type->scalar_count);
    spv_define_as(r, values);
    return values;
}

ir_value *spv_define_numbers(struct reader *r, enum base base, enum ir_type scalar, uint32_t count)
{
    const struct type *type = r->result_type;
    spv_require(r, (type->base & base) && type->scalar == scalar && type->scalar_count == count,
                "the result has the wrong type");
    return spv_define(r);
}
