/* Works out which bits of a result are certain, from those of its arguments. Nothing is assumed
 * of undef, of a division that may be by zero, or of what is read from another lane, which may be
 * inactive: a mask applied to such a value must stay. */
#include "ir/builder/rules.h"

typedef struct ir_known_bits known_bits;

static const known_bits nothing_known = {0, 0};

static known_bits at_most(uint64_t largest)
{
    return (known_bits){.zeros = largest ? ~low_bits(highest_bit(largest) + 1) : UINT64_MAX};
}

static known_bits inverted(known_bits a)
{
    return (known_bits){a.ones, a.zeros};
}

static known_bits either(known_bits a, known_bits b)
{
    return (known_bits){a.zeros & b.zeros, a.ones & b.ones};
}

static bool is_certain(known_bits a)
{
    return (a.zeros | a.ones) == UINT64_MAX;
}

static unsigned trailing_zeros(known_bits a)
{
    return ~a.zeros ? lowest_bit(~a.zeros) : 64;
}

/* A carry is certain where the smallest and the largest sum agree on it. */
static known_bits of_sum(known_bits a, known_bits b, unsigned carry)
{
    uint64_t smallest = a.ones + b.ones + carry, largest = ~a.zeros + ~b.zeros + carry;
    uint64_t certain = (a.zeros | a.ones) & (b.zeros | b.ones) & ~(smallest ^ largest);
    return (known_bits){~smallest & certain, smallest & certain};
}

static known_bits of_product(known_bits a, known_bits b)
{
    uint64_t largest = 0;
    bool overflows = __builtin_mul_overflow(~a.zeros, ~b.zeros, &largest);
    known_bits result = overflows ? nothing_known : at_most(largest);
    result.zeros |= low_bits(trailing_zeros(a) + trailing_zeros(b));
    return result;
}

static known_bits masked(known_bits a, uint64_t mask)
{
    return (known_bits){a.zeros | ~mask, a.ones & mask};
}

static known_bits shifted_right(known_bits a, unsigned count)
{
    return (known_bits){~(~a.zeros >> count), a.ones >> count};
}

/* Copies what is known of bit `width - 1` to all above it. */
static known_bits sign_extended(known_bits a, unsigned width)
{
    uint64_t mask = low_bits(width), sign = mask ^ mask >> 1;
    return (known_bits){((a.zeros & mask) ^ sign) - sign, ((a.ones & mask) ^ sign) - sign};
}

static known_bits of_shift(enum ir_op op, known_bits a, known_bits count, unsigned width)
{
    count = masked(count, width - 1);
    unsigned least = (unsigned)count.ones, most = (unsigned)~count.zeros;
    if (least == most && op == IR_shl)
        return (known_bits){~(~a.zeros << least), a.ones << least};
    if (least == most)
        return op == IR_lshr ? shifted_right(a, least)
                             : sign_extended(shifted_right(a, least), width - least);
    if (op == IR_shl) {
        bool overflows = ~a.zeros << most >> most != ~a.zeros;
        known_bits result = overflows ? nothing_known : at_most(~a.zeros << most);
        result.zeros |= low_bits(trailing_zeros(a) + least);
        return result;
    }
    return op == IR_lshr || a.zeros >> (width - 1) & 1 ? at_most(~a.zeros >> least) : nothing_known;
}

static known_bits of_field(enum ir_op op, known_bits a, known_bits offset, known_bits width)
{
    width = masked(width, 31);
    if (op == IR_ubfe) {
        known_bits field = masked(of_shift(IR_lshr, a, offset, 32), low_bits(~width.zeros & 31));
        field.ones &= low_bits(width.ones & 31);
        return field;
    }
    if (!is_certain(width))
        return nothing_known;
    return width.ones ? sign_extended(of_shift(IR_ashr, a, offset, 32), width.ones & 31)
                      : at_most(0);
}

static known_bits of_minimum(known_bits a, known_bits b)
{
    known_bits result = either(a, b);
    result.zeros |= at_most(~a.zeros).zeros | at_most(~b.zeros).zeros;
    return result;
}

static known_bits of_signed_extreme(enum ir_op op, known_bits a, known_bits b, uint64_t sign)
{
    if (op == IR_smin)
        return a.zeros & b.zeros & sign ? of_minimum(a, b) : either(a, b);
    known_bits result = either(a, b);
    result.zeros |= (a.zeros | b.zeros) & sign;
    return result;
}

static known_bits of_truth(bool is_true, bool is_false)
{
    return (known_bits){is_false, is_true};
}

static known_bits of_comparison(const struct ir_builder *builder, const struct ir_inst *inst)
{
    bool is_signed = inst->op == IR_slt || inst->op == IR_sle;
    struct range a = range_of(builder, inst->args[0], is_signed);
    struct range b = range_of(builder, inst->args[1], is_signed);
    if (inst->op == IR_ult || inst->op == IR_slt)
        return of_truth(a.highest < b.lowest, a.lowest >= b.highest);
    return of_truth(a.highest <= b.lowest, a.lowest > b.highest);
}

static known_bits of_operation(const struct ir_builder *builder, const struct ir_inst *inst)
{
    known_bits a = builder->known[inst->args[0]], b = builder->known[inst->args[1]];
    const struct ir_module *module = builder->module;
    switch (inst->op) {
    case IR_select: return either(b, builder->known[inst->args[2]]);
    case IR_iadd: return of_sum(a, b, 0);
    case IR_isub: return of_sum(a, inverted(b), 1);
    case IR_imul: return of_product(a, b);
    case IR_umul24: return of_product(masked(a, low_bits(24)), masked(b, low_bits(24)));
    case IR_umul_high: return at_most(~a.zeros * ~b.zeros >> 32);
    case IR_udiv: return b.ones ? at_most(~a.zeros / b.ones) : nothing_known;
    case IR_umod: return b.ones ? at_most(~b.zeros - 1) : nothing_known;
    case IR_and: return (known_bits){a.zeros | b.zeros, a.ones & b.ones};
    case IR_or: return (known_bits){a.zeros & b.zeros, a.ones | b.ones};
    case IR_xor:
        return (known_bits){(a.zeros & b.zeros) | (a.ones & b.ones),
                            (a.zeros & b.ones) | (a.ones & b.zeros)};
    case IR_not: return inverted(a);
    case IR_shl:
    case IR_lshr:
    case IR_ashr: return of_shift(inst->op, a, b, ir_type_bits(inst->type));
    case IR_umin: return of_minimum(a, b);
    case IR_umax: return either(a, b);
    case IR_smin:
    case IR_smax: return of_signed_extreme(inst->op, a, b, sign_bit(inst->type));
    case IR_ubfe:
    case IR_sbfe: return of_field(inst->op, a, b, builder->known[inst->args[2]]);
    case IR_bit_count: return at_most(count_bits(~a.zeros));
    case IR_lowest_bit: return a.ones ? at_most(lowest_bit(a.ones)) : nothing_known;
    case IR_leading_zeros: return a.ones ? at_most(31) : nothing_known;
    case IR_ieq: return of_truth(false, (a.zeros & b.ones) | (a.ones & b.zeros));
    case IR_ine: return of_truth((a.zeros & b.ones) | (a.ones & b.zeros), false);
    case IR_ult:
    case IR_ule:
    case IR_slt:
    case IR_sle: return of_comparison(builder, inst);
    case IR_zext:
    case IR_trunc:
    case IR_read_first: return a;
    case IR_sext: return sign_extended(a, ir_type_bits(type_of(builder, inst->args[0])));
    case IR_pack64: return (known_bits){(uint32_t)a.zeros | b.zeros << 32, a.ones | b.ones << 32};
    case IR_high32: return shifted_right(a, 32);
    case IR_local_id: return at_most(module->interface.workgroup_size[inst->aux] - 1);
    case IR_lane_id: return at_most(module->wave_size - 1);
    case IR_lanes_below: return at_most(min_u32(count_bits(~a.zeros), module->wave_size - 1));
    case IR_ballot: return ~a.zeros ? nothing_known : at_most(0);
    default: return nothing_known;
    }
}

struct ir_known_bits compute_known_bits(const struct ir_builder *builder,
                                        const struct ir_inst *inst)
{
    return masked(of_operation(builder, inst), type_mask(inst->type));
}
