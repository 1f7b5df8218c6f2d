/* The rarer cases of operands.h, strings, and the messages for when a check fails. */
#include <stdio.h>

#include "frontend/control.h"
#include "frontend/lines.h"
#include "frontend/pointer.h"

static _Noreturn void report(const struct reader *r, enum failure failure, const char *message)
{
    const char *name = spv_name(SPIRV_Op, spv_opcode_of(&r->words[r->position]));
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

const char *spv_copy_string(struct arena *arena, const uint32_t *first, const uint32_t *last)
{
    char *string = ARENA_RAW(arena, char, 4 * (last + 1 - first)), *to = string;
    for (; first <= last; first++, to += 4) {
        uint32_t word = *first;
        memcpy(to,
               (uint8_t[]){(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16),
                           (uint8_t)(word >> 24)},
               4);
    }
    return string;
}

const char *spv_string(const struct reader *r, struct arena *arena, uint32_t operand)
{
    for (uint32_t last = operand; last < r->operand_count; last++)
        if (spv_ends_string(r->operands[last]))
            return spv_copy_string(arena, r->operands + operand, r->operands + last);
    spv_invalid(r, "a string has no end");
}

void spv_spend(struct reader *r, uint32_t scalars)
{
    if (scalars > MAX_VALUE_SCALARS)
        spv_unsupported(r, "a value of more than %u scalars is not supported", MAX_VALUE_SCALARS);
    if (scalars > r->budget)
        spv_unsupported(r, "the shader's large composites are over the limit of %u scalars in all",
                        SCALAR_BUDGET);
    r->budget -= scalars;
}

struct id *spv_make_usable(struct reader *r, uint32_t number)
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

const ir_value *spv_make_scalars(struct reader *r, struct id *id)
{
    if (id->kind == ID_PRODUCT)
        return spv_multiply_out(r, id->product);
    if (id->kind == ID_CONSTANT) {
        id->constant->home = r->output;
        return id->constant->values = build_constant(r, id);
    }
    ir_value *address = spv_new_values(r, 1);
    *address = spv_pointer_to_scalar(r, id->pointer);
    return address;
}

const ir_value *spv_make_value(struct reader *r, uint32_t number, const struct type *type,
                               bool of_any_sign)
{
    struct id *id = spv_usable(r, number);
    if (!spv_same_type(id->type, type) && !(of_any_sign && spv_same_numbers(id->type, type)))
        spv_invalid(r, "%%%u has the wrong type", number);
    return spv_scalars_of(r, id);
}

ir_value spv_scalar(struct reader *r, uint32_t operand, enum base base)
{
    struct numbers numbers = spv_numbers(r, operand, base);
    if (numbers.type->kind != TYPE_SCALAR)
        spv_invalid(r, "%%%u is not a scalar", r->operands[operand]);
    return numbers.values[0];
}

ir_value *spv_define_numbers(struct reader *r, enum base base, enum ir_type scalar, uint32_t count)
{
    const struct type *type = r->result_type;
    spv_require(r, (type->base & base) && type->scalar == scalar && type->scalar_count == count,
                "the result has the wrong type");
    return spv_define(r);
}
