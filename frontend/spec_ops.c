/* Evaluates OpSpecConstantOp. Operations whose result is undefined give 0. */
#include <math.h>

#include "frontend/reader.h"

static int64_t as_signed(uint64_t bits, unsigned width)
{
    uint64_t sign = (uint64_t)1 << (width - 1);
    return (int64_t)((bits ^ sign) - sign);
}

static uint64_t divide_signed(uint32_t opcode, int64_t a, int64_t b)
{
    if (b == 0 || b == -1) /* the host would trap on the least integer */
        return opcode == SpvOpSDiv ? (uint64_t)a * (uint64_t)b : 0;
    if (opcode == SpvOpSDiv)
        return (uint64_t)(a / b);
    int64_t remainder = a % b;
    bool wraps = opcode == SpvOpSMod && remainder && (remainder < 0) != (b < 0);
    return (uint64_t)(wraps ? remainder + b : remainder);
}

static uint64_t quantize(uint64_t bits, enum ir_type type)
{
    double value =
        spv_bits_to_float(spv_float_to_bits(spv_bits_to_float(bits, type), IR_B16), IR_B16);
    return spv_float_to_bits(fabs(value) < 0x1p-14 ? copysign(0, value) : value, type);
}

/* `type` is that of `a`. The result may have stray bits above its width. */
static uint64_t evaluate(const struct reader *r, enum ir_type type, uint64_t a, uint64_t b)
{
    uint32_t opcode = r->operands[0];
    unsigned width = ir_type_bits(type);
    int64_t signed_a = as_signed(a, width), signed_b = as_signed(b, width);
    switch (opcode) {
    case SpvOpUConvert: return a;
    case SpvOpSConvert: return (uint64_t)signed_a;
    case SpvOpFConvert:
        return spv_float_to_bits(spv_bits_to_float(a, type), r->result_type->scalar);
    case SpvOpQuantizeToF16: return quantize(a, type);
    case SpvOpSNegate: return -a;
    case SpvOpNot:
    case SpvOpLogicalNot: return ~a;
    case SpvOpIAdd: return a + b;
    case SpvOpISub: return a - b;
    case SpvOpIMul: return a * b;
    case SpvOpUDiv: return b ? a / b : 0;
    case SpvOpUMod: return b ? a % b : 0;
    case SpvOpSDiv:
    case SpvOpSRem:
    case SpvOpSMod: return divide_signed(opcode, signed_a, signed_b);
    case SpvOpShiftLeftLogical: return a << (b & (width - 1));
    case SpvOpShiftRightLogical: return a >> (b & (width - 1));
    case SpvOpShiftRightArithmetic: return (uint64_t)(signed_a >> (b & (width - 1)));
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr: return a | b;
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd: return a & b;
    case SpvOpBitwiseXor: return a ^ b;
    case SpvOpIEqual:
    case SpvOpLogicalEqual: return a == b;
    case SpvOpINotEqual:
    case SpvOpLogicalNotEqual: return a != b;
    case SpvOpULessThan: return a < b;
    case SpvOpULessThanEqual: return a <= b;
    case SpvOpUGreaterThan: return a > b;
    case SpvOpUGreaterThanEqual: return a >= b;
    case SpvOpSLessThan: return signed_a < signed_b;
    case SpvOpSLessThanEqual: return signed_a <= signed_b;
    case SpvOpSGreaterThan: return signed_a > signed_b;
    case SpvOpSGreaterThanEqual: return signed_a >= signed_b;
    default: spv_invalid(r, "a shader cannot specialize Op%s", spv_name(SPIRV_Op, opcode));
    }
}

static const struct id *constant_operand(const struct reader *r, uint32_t operand)
{
    return spv_constant(r, spv_operand(r, operand));
}

static void evaluate_components(struct reader *r, uint64_t *bits)
{
    const struct opcode *row = spv_opcode(r->operands[0]);
    const struct type *type = r->result_type;
    const struct id *a = constant_operand(r, 1);
    const struct id *b = row && row->operand_count == 2 ? constant_operand(r, 2) : a;
    spv_end_operands(r, row ? 1U + row->operand_count : r->operand_count);
    spv_require(r,
                type->base && a->type->base && a->type->scalar_count == type->scalar_count &&
                    b->type->scalar_count == type->scalar_count,
                "an operand has the wrong type");
    for (uint32_t i = 0; i < type->scalar_count; i++)
        bits[i] = evaluate(r, a->type->scalar, spv_constant_bits(a, i), spv_constant_bits(b, i)) &
                  low_bits(ir_type_bits(type->scalar));
}

static void copy_bits(uint64_t *bits, const struct id *from, uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        bits[i] = spv_constant_bits(from, first + i);
}

static void require_shape(const struct reader *r, const struct type *a, const struct type *b)
{
    spv_require(r, spv_same_type(a, b) || spv_same_numbers(a, b), "an operand has the wrong type");
}

static void evaluate_select(struct reader *r, uint64_t *bits)
{
    const struct id *condition = constant_operand(r, 1);
    const struct id *a = constant_operand(r, 2), *b = constant_operand(r, 3);
    spv_end_operands(r, 4);
    uint32_t count = r->result_type->scalar_count, conditions = condition->type->scalar_count;
    require_shape(r, a->type, r->result_type);
    require_shape(r, b->type, r->result_type);
    spv_require(r, condition->type->base == BASE_BOOL && (conditions == 1 || conditions == count),
                "the condition has the wrong type");
    for (uint32_t i = 0; i < count; i++)
        bits[i] = spv_constant_bits(spv_constant_bits(condition, i % conditions) ? a : b, i);
}

static void evaluate_shuffle(struct reader *r, uint64_t *bits)
{
    const struct id *a = constant_operand(r, 1), *b = constant_operand(r, 2);
    enum ir_type scalar = r->result_type->scalar;
    spv_end_operands(r, 3 + r->result_type->scalar_count);
    spv_require(r, scalar && a->type->scalar == scalar && b->type->scalar == scalar,
                "an operand has the wrong type");
    for (uint32_t i = 0; i < r->result_type->scalar_count; i++) {
        uint32_t index = spv_operand(r, 3 + i), split = a->type->scalar_count;
        if (index < split)
            bits[i] = spv_constant_bits(a, index);
        else
            bits[i] =
                index - split < b->type->scalar_count ? spv_constant_bits(b, index - split) : 0;
    }
}

/* Follows the indices from `operand` on to a part of type `expected`; returns its first scalar. */
static uint32_t find_part(struct reader *r, const struct type *type, uint32_t operand,
                          const struct type *expected)
{
    uint32_t first = 0;
    for (; operand < r->operand_count; operand++)
        type = spv_part(r, type, r->operands[operand], &first);
    require_shape(r, type, expected);
    return first;
}

static void evaluate_insert(struct reader *r, uint64_t *bits)
{
    const struct id *part = constant_operand(r, 1), *whole = constant_operand(r, 2);
    require_shape(r, whole->type, r->result_type);
    copy_bits(bits, whole, 0, whole->type->scalar_count);
    copy_bits(bits + find_part(r, whole->type, 3, part->type), part, 0, part->type->scalar_count);
}

static void evaluate_extract(struct reader *r, uint64_t *bits)
{
    const struct id *whole = constant_operand(r, 1);
    copy_bits(bits, whole, find_part(r, whole->type, 2, r->result_type),
              r->result_type->scalar_count);
}

void spv_read_spec_constant_op(struct reader *r)
{
    uint64_t *bits = spv_define_constant(r);
    r->result->kind = ID_OTHER; /* so that it cannot be its own operand */
    switch (r->operands[0]) {
    case SpvOpSelect: evaluate_select(r, bits); break;
    case SpvOpVectorShuffle: evaluate_shuffle(r, bits); break;
    case SpvOpCompositeInsert: evaluate_insert(r, bits); break;
    case SpvOpCompositeExtract: evaluate_extract(r, bits); break;
    default: evaluate_components(r, bits);
    }
    r->result->kind = ID_CONSTANT;
}
