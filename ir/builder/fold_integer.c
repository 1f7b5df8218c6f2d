/* Evaluates integer operations on constants. A result may have stray bits above its width. */
#include "ir/builder/state.h"

static uint64_t multiply_high64(uint64_t a, uint64_t b)
{
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (uint32_t)middle) >> 32);
}

static uint64_t multiply_high(uint64_t a, uint64_t b, enum ir_type type, bool is_signed)
{
    uint64_t high = type == IR_B64 ? multiply_high64(a, b) : a * b >> ir_type_bits(type);
    if (is_signed)
        high -= (a & sign_bit(type) ? b : 0) + (b & sign_bit(type) ? a : 0);
    return high;
}

static uint64_t divide(enum ir_op op, uint64_t a, uint64_t b, enum ir_type type)
{
    bool is_signed = op == IR_sdiv || op == IR_srem, is_quotient = op == IR_udiv || op == IR_sdiv;
    bool a_negative = is_signed && a & sign_bit(type), b_negative = is_signed && b & sign_bit(type);
    uint64_t dividend = a_negative ? -sign_extend(a, type) : a;
    uint64_t divisor = b_negative ? -sign_extend(b, type) : b;
    if (!divisor)
        return is_quotient ? UINT64_MAX : a;
    uint64_t magnitude = is_quotient ? dividend / divisor : dividend % divisor;
    return a_negative != (is_quotient && b_negative) ? -magnitude : magnitude;
}

static uint64_t shift_right_signed(uint64_t a, unsigned count, enum ir_type type)
{
    return a & sign_bit(type) ? ~(~sign_extend(a, type) >> count) : a >> count;
}

static uint64_t signed_field(uint64_t a, unsigned offset, unsigned width)
{
    uint64_t mask = low_bits(width), sign = mask ^ mask >> 1;
    return ((shift_right_signed(a, offset, IR_B32) & mask) ^ sign) - sign;
}

static uint64_t byte_dot(uint64_t a, uint64_t b, bool is_signed)
{
    uint64_t sum = 0;
    for (unsigned i = 0; i < 32; i += 8)
        sum += is_signed ? signed_field(a, i, 8) * signed_field(b, i, 8)
                         : (a >> i & UINT8_MAX) * (b >> i & UINT8_MAX);
    return sum;
}

static uint64_t reverse32(uint64_t a)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 32; i++)
        result |= (a >> i & 1) << (31 - i);
    return result;
}

bool fold_integer(const struct ir_builder *builder, const struct ir_inst *inst, uint64_t *result)
{
    enum ir_type type = type_of(builder, inst->args[0]);
    uint64_t a = constant_of(builder, inst->args[0]), b = constant_of(builder, inst->args[1]);
    uint64_t c = constant_of(builder, inst->args[2]);
    unsigned count = b & (ir_type_bits(type) - 1);
    bool signed_less = (a ^ sign_bit(type)) < (b ^ sign_bit(type));
    switch (inst->op) {
    case IR_iadd: *result = a + b; break;
    case IR_isub: *result = a - b; break;
    case IR_imul: *result = a * b; break;
    case IR_umul24: *result = (a & low_bits(24)) * (b & low_bits(24)); break;
    case IR_umul_high: *result = multiply_high(a, b, type, false); break;
    case IR_smul_high: *result = multiply_high(a, b, type, true); break;
    case IR_udot4:
    case IR_sdot4: *result = byte_dot(a, b, inst->op == IR_sdot4); break;
    case IR_udiv:
    case IR_umod:
    case IR_sdiv:
    case IR_srem: *result = divide(inst->op, a, b, type); break;
    case IR_and: *result = a & b; break;
    case IR_or: *result = a | b; break;
    case IR_xor: *result = a ^ b; break;
    case IR_not: *result = ~a; break;
    case IR_shl: *result = a << count; break;
    case IR_lshr: *result = a >> count; break;
    case IR_ashr: *result = shift_right_signed(a, count, type); break;
    case IR_umin: *result = a < b ? a : b; break;
    case IR_umax: *result = a < b ? b : a; break;
    case IR_smin: *result = signed_less ? a : b; break;
    case IR_smax: *result = signed_less ? b : a; break;
    case IR_ubfe: *result = a >> count & low_bits(c % 32); break;
    case IR_sbfe: *result = signed_field(a, count, c % 32); break;
    case IR_bit_reverse: *result = reverse32(a); break;
    case IR_bit_count: *result = count_bits(a); break;
    case IR_lowest_bit: *result = a ? lowest_bit(a) : UINT64_MAX; break;
    case IR_leading_zeros: *result = a ? 31 - highest_bit(a) : UINT64_MAX; break;
    case IR_ieq: *result = a == b; break;
    case IR_ine: *result = a != b; break;
    case IR_ult: *result = a < b; break;
    case IR_ule: *result = a <= b; break;
    case IR_slt: *result = signed_less; break;
    case IR_sle: *result = signed_less || a == b; break;
    case IR_zext:
    case IR_trunc: *result = a; break;
    case IR_sext: *result = sign_extend(a, type); break;
    case IR_pack64: *result = a | b << 32; break;
    case IR_pack16: *result = a | b << 16; break;
    case IR_high32: *result = a >> 32; break;
    default: return false;
    }
    return true;
}
