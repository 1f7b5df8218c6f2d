/* Constants and their specialization. They are held as bits, because array lengths and the
 * workgroup size need them before there is any IR. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "frontend/reader.h"

const struct id *spv_constant(const struct reader *r, uint32_t id)
{
    if (spv_id(r, id)->kind != ID_CONSTANT)
        spv_invalid(r, "%%%u is not a constant", id);
    return &r->ids[id];
}

uint32_t spv_constant_u32(const struct reader *r, uint32_t number)
{
    const struct id *id = spv_constant(r, number);
    if (id->type->kind != TYPE_SCALAR || id->type->base != BASE_INT ||
        spv_constant_bits(id, 0) > UINT32_MAX)
        spv_invalid(r, "%%%u is not an integer that fits 32 bits", number);
    return (uint32_t)spv_constant_bits(id, 0);
}

/* With room for the bits of `count` scalars after it. */
static inline struct constant *new_constant(struct reader *r, uint32_t count)
{
    struct constant *constant = arena_take(r->arena, sizeof *constant + count * sizeof(uint64_t));
    *constant = (struct constant){0};
    r->result->kind = ID_CONSTANT;
    r->result->constant = constant;
    uint32_t builtin;
    if (spv_decoration(r, r->result, SpvDecorationBuiltIn, &builtin) &&
        builtin == SpvBuiltInWorkgroupSize)
        r->workgroup_size = r->result;
    return constant;
}

void spv_read_null(struct reader *r)
{
    new_constant(r, 0);
}

void spv_read_undef(struct reader *r)
{
    new_constant(r, 0)->undefined = true;
}

uint64_t *spv_define_constant(struct reader *r)
{
    spv_spend_on(r, r->result_type->scalar_count);
    struct constant *constant = new_constant(r, r->result_type->scalar_count);
    uint64_t *bits = (uint64_t *)(constant + 1);
    constant->bits = bits;
    constant->specializable = r->opcode == SpvOpSpecConstant || r->opcode == SpvOpSpecConstantOp;
    return bits;
}

static uint64_t half_bits(double value)
{
    uint64_t sign = signbit(value) ? 0x8000 : 0;
    double magnitude = fabs(value);
    if (!(magnitude < 65520))
        return sign | (isnan(value) ? 0x7e00 : 0x7c00);
    int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    /* The significand's leading bit, or a carry out of it, adds to the exponent field. */
    return sign |
           (((uint64_t)(exponent + 14) << 10) + (uint64_t)rint(ldexp(magnitude, 10 - exponent)));
}

static double half_value(uint64_t bits)
{
    int exponent = bits >> 10 & 31;
    double fraction = (double)(bits & 0x3ff);
    double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        magnitude = bits & 0x3ff ? NAN : INFINITY;
    return bits & 0x8000 ? -magnitude : magnitude;
}

union float_bits {
    float f32;
    double f64;
    uint32_t b32;
    uint64_t b64;
};

uint64_t spv_float_to_bits(double value, enum ir_type type)
{
    if (type == IR_B16)
        return half_bits(value);
    return type == IR_B32 ? (union float_bits){.f32 = (float)value}.b32
                          : (union float_bits){.f64 = value}.b64;
}

double spv_bits_to_float(uint64_t bits, enum ir_type type)
{
    if (type == IR_B16)
        return half_value(bits);
    return type == IR_B32 ? (union float_bits){.b32 = (uint32_t)bits}.f32
                          : (union float_bits){.b64 = bits}.f64;
}

/* Takes any number that fits the width as signed or as unsigned. */
static bool parse_integer(const char *text, unsigned width, uint64_t *bits)
{
    bool negative = *text == '-';
    text += negative;
    if (*text < '0' || *text > '9')
        return false;
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(text, &end, text[1] == 'x' || text[1] == 'X' ? 16 : 10);
    *bits = (negative ? -magnitude : magnitude) & low_bits(width);
    return !errno && !*end && magnitude <= (negative ? low_bits(width - 1) + 1 : low_bits(width));
}

static bool parse_specialization(const char *text, const struct type *type, uint64_t *bits)
{
    if (type->base == BASE_BOOL) {
        *bits = !strcmp(text, "true");
        bool parsed = *bits || !strcmp(text, "false") || parse_integer(text, 32, bits);
        *bits = *bits != 0;
        return parsed;
    }
    if (type->base == BASE_INT || (!strncmp(text, "0x", 2) && !strpbrk(text, "pP")))
        return parse_integer(text, ir_type_bits(type->scalar), bits);
    char *end;
    *bits = spv_float_to_bits(strtod(text, &end), type->scalar);
    return end != text && !*end;
}

static void apply_given(const struct reader *r, uint32_t id, uint64_t *bits)
{
    const struct type *type = r->result_type;
    for (size_t i = 0; i < r->options->specialization_count; i++) {
        const struct frontend_specialization *given = &r->options->specializations[i];
        if (given->id != id)
            continue;
        r->specialization_used[i] = true;
        if (parse_specialization(given->value, type, bits))
            continue;
        if (type->base == BASE_BOOL)
            fail(r->context, FAILURE_USAGE,
                 "specialization constant %u cannot be '%s': it is true or false", id,
                 given->value);
        fail(r->context, FAILURE_USAGE,
             "specialization constant %u cannot be '%s': it is %s of %u bits", id, given->value,
             type->base == BASE_INT ? "an integer" : "a float", ir_type_bits(type->scalar));
    }
}

static enum ir_scalar_kind kind_of(const struct type *type)
{
    if (type->base != BASE_INT)
        return type->base == BASE_BOOL ? IR_SCALAR_BOOL : IR_SCALAR_FLOAT;
    return type->is_signed ? IR_SCALAR_SIGNED : IR_SCALAR_UNSIGNED;
}

static inline void specialize(struct reader *r, uint64_t *bits)
{
    uint32_t id;
    if (!spv_decoration(r, r->result, SpvDecorationSpecId, &id))
        return;
    apply_given(r, id, bits);
    VECTOR_PUSH(&r->context->shader, r->module->interface.specializations,
                (struct ir_specialization){.id = id,
                                           .kind = (uint8_t)kind_of(r->result_type),
                                           .bits = (uint8_t)ir_type_bits(r->result_type->scalar),
                                           .value = *bits});
}

/* Vulkan ignores these, and one list of values often serves several modules. */
void spv_check_specializations(const struct reader *r)
{
    for (size_t i = 0; i < r->options->specialization_count; i++)
        if (!r->specialization_used[i])
            warn(r->context, "the module has no specialization constant %u",
                 r->options->specializations[i].id);
}

void spv_read_bool_constant(struct reader *r)
{
    spv_require(r, r->result_type->kind == TYPE_SCALAR && r->result_type->base == BASE_BOOL,
                "the result has the wrong type");
    uint64_t *bits = spv_define_constant(r);
    *bits = r->opcode == SpvOpConstantTrue || r->opcode == SpvOpSpecConstantTrue;
    specialize(r, bits);
}

void spv_read_number_constant(struct reader *r)
{
    const struct type *type = r->result_type;
    spv_require(r, type->kind == TYPE_SCALAR && type->base & BASE_NUMBER,
                "the result has the wrong type");
    uint64_t *bits = spv_define_constant(r);
    *bits = r->operands[0] & low_bits(ir_type_bits(type->scalar));
    if (type->scalar == IR_B64)
        *bits |= (uint64_t)spv_operand(r, 1) << 32;
    else
        spv_end_operands(r, 1);
    specialize(r, bits);
}

void spv_read_composite_constant(struct reader *r)
{
    const struct type *type = r->result_type;
    bool replicated = r->row->variant;
    spv_require(r, type->kind == TYPE_STRUCT || type->length, "the result is not a composite");
    spv_require(r, replicated || r->operand_count == type->length,
                "the number of constituents is wrong");
    uint64_t *bits = spv_define_constant(r);
    spv_spend_on(r, type->kind == TYPE_STRUCT ? type->length : 0);
    for (uint32_t i = 0; i < type->length && type->scalar_count; i++) {
        uint32_t first = 0;
        const struct type *part_type = spv_part(r, type, i, &first);
        const struct id *part = spv_constant(r, r->operands[replicated ? 0 : i]);
        spv_require(r,
                    spv_same_type(part->type, part_type) || spv_same_numbers(part->type, part_type),
                    "a constituent has the wrong type");
        for (uint32_t j = 0; j < part_type->scalar_count; j++)
            bits[first + j] = spv_constant_bits(part, j);
    }
}
