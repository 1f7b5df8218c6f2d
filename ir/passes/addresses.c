/* Moves the constant part of an address into the access.
 *
 *     load (shl (iadd x, 3), 2) + 0   becomes   load (shl x, 2) + 12
 *
 * That holds modulo the width. It is enough for workgroup offsets and 64-bit addresses, whose sums
 * wrap; the other offsets need known bits to show that the sum cannot. */
#include "ir/passes/addresses.h"

enum { MAX_DEPTH = 4, MAX_OFFSET_BYTES = 1 << 28, MAX_ALIGN_BYTES = 16 };

/* rest + constant, modulo the width. The rest may be none. */
struct sum {
    ir_value rest;
    uint64_t constant;
};

static struct sum split(struct ir_builder *builder, ir_value value, unsigned depth);

static struct sum split_addition(struct ir_builder *builder, ir_value value, struct ir_inst inst,
                                 unsigned depth)
{
    struct sum a = split(builder, inst.args[0], depth);
    struct sum b = split(builder, inst.args[1], depth);
    if (!a.constant && !b.constant)
        return (struct sum){value, 0};
    ir_value rest =
        a.rest && b.rest ? ir_binary(builder, IR_iadd, a.rest, b.rest) : a.rest | b.rest;
    return (struct sum){rest, a.constant + b.constant};
}

static struct sum split_scaling(struct ir_builder *builder, ir_value value, struct ir_inst inst,
                                unsigned depth)
{
    const struct ir_inst *second = ir_inst(ir_builder_function(builder), inst.args[1]);
    if (second->op != IR_const)
        return (struct sum){value, 0};
    uint64_t factor = ir_constant(second);
    if (inst.op == IR_shl)
        factor = (uint64_t)1 << factor % ir_type_bits(inst.type);
    /* The builder chose umul24 for this operand; the rest of it may be wider. */
    if (inst.op == IR_umul24) {
        if ((~ir_known_bits(builder, inst.args[0]).zeros | factor) >> 24)
            return (struct sum){value, 0};
        inst.op = IR_imul;
    }
    struct sum a = split(builder, inst.args[0], depth);
    if (!a.constant || !a.rest)
        return (struct sum){value, 0};
    return (struct sum){ir_binary(builder, inst.op, a.rest, inst.args[1]), a.constant * factor};
}

static uint64_t largest(const struct ir_builder *builder, ir_value value)
{
    return value ? ~ir_known_bits(builder, value).zeros : 0;
}

/* Splits a b32 value so that the sum is exact. If the whole constant could wrap, the part of it
 * that fits below the rest's lowest bit still cannot. */
static struct sum split_without_wrap(struct ir_builder *builder, ir_value value, unsigned depth)
{
    struct sum sum = split(builder, value, depth);
    sum.constant = (uint32_t)sum.constant;
    uint64_t most = largest(builder, sum.rest);
    if (most + sum.constant <= UINT32_MAX)
        return sum;
    uint64_t low_part = sum.constant & low_bits(lowest_bit(most));
    if (!low_part)
        return (struct sum){value, 0};
    ir_value high_part = ir_const(builder, IR_B32, sum.constant - low_part);
    return (struct sum){ir_binary(builder, IR_iadd, sum.rest, high_part), low_part};
}

static struct sum split_widening(struct ir_builder *builder, ir_value value, struct ir_inst inst,
                                 unsigned depth)
{
    if (largest(builder, inst.args[1]))
        return (struct sum){value, 0};
    struct sum low = split_without_wrap(builder, inst.args[0], depth);
    if (!low.constant || !low.rest)
        return (struct sum){value, 0};
    return (struct sum){ir_binary(builder, IR_pack64, low.rest, inst.args[1]), low.constant};
}

static struct sum split(struct ir_builder *builder, ir_value value, unsigned depth)
{
    struct ir_inst inst = *ir_inst(ir_builder_function(builder), value);
    if (inst.op == IR_const)
        return (struct sum){0, ir_constant(&inst)};
    if (inst.op == IR_or && !(largest(builder, inst.args[0]) & largest(builder, inst.args[1])))
        inst.op = IR_iadd;
    switch (depth ? inst.op : IR_none) {
    case IR_iadd: return split_addition(builder, value, inst, depth - 1);
    case IR_shl:
    case IR_imul:
    case IR_umul24: return split_scaling(builder, value, inst, depth - 1);
    case IR_pack64: return split_widening(builder, value, inst, depth);
    default: return (struct sum){value, 0};
    }
}

static void fold(ir_value *operand, struct ir_access *access, ir_value rest, int64_t constant)
{
    if (constant < -MAX_OFFSET_BYTES || constant > MAX_OFFSET_BYTES)
        return;
    int64_t total = access->offset_bytes + constant;
    if (total < -MAX_OFFSET_BYTES || total > MAX_OFFSET_BYTES)
        return;
    *operand = rest;
    access->offset_bytes = (int32_t)total;
}

/* Wide LDS instructions need aligned addresses. An object whose size is a multiple of 16 can be
 * aligned to that at no cost but the gap before it. */
static void raise_alignment(struct ir_module *module, const struct ir_builder *builder,
                            ir_value offset, struct ir_access *access)
{
    struct ir_object *object = &module->objects.items[access->object];
    if (!object->may_alias && object->size_bytes % MAX_ALIGN_BYTES == 0)
        object->align_bytes = max_u32(object->align_bytes, MAX_ALIGN_BYTES);
    uint64_t bits = largest(builder, offset) | (uint32_t)access->offset_bytes |
                    max_u32(object->align_bytes, 1) | MAX_ALIGN_BYTES;
    access->align_bytes = (uint8_t)max_u32(access->align_bytes, 1U << lowest_bit(bits));
}

static bool may_split(const struct ir_function *function, ir_value value, unsigned depth)
{
    const struct ir_inst *inst = ir_inst(function, value);
    switch (depth || inst->op == IR_const ? inst->op : IR_none) {
    case IR_const: return true;
    case IR_or:
    case IR_iadd:
        return may_split(function, inst->args[1], depth - 1) ||
               may_split(function, inst->args[0], depth - 1);
    case IR_shl:
    case IR_imul:
    case IR_umul24: return may_split(function, inst->args[0], depth - 1);
    case IR_pack64: return may_split(function, inst->args[0], depth);
    default: return false;
    }
}

bool ir_may_fold_address(const struct ir_function *function, const struct ir_inst *inst)
{
    enum ir_space space = ir_access(function, inst)->space;
    if (space == IR_SPACE_WORKGROUP || space == IR_SPACE_IMAGE)
        return space == IR_SPACE_WORKGROUP;
    ir_value address = inst->args[space != IR_SPACE_GLOBAL];
    return address && may_split(function, address, MAX_DEPTH);
}

void ir_fold_address(struct ir_module *module, struct ir_builder *builder, struct ir_inst *inst,
                     struct ir_access *access)
{
    ir_value *base = &inst->args[0];
    ir_value *offset = &inst->args[1];
    if (access->space == IR_SPACE_GLOBAL) {
        struct sum sum = split(builder, *base, MAX_DEPTH);
        if (sum.rest)
            fold(base, access, sum.rest, (int64_t)sum.constant);
    } else if (access->space == IR_SPACE_WORKGROUP) {
        struct sum sum = split(builder, *offset, MAX_DEPTH);
        fold(offset, access, sum.rest, (int32_t)sum.constant);
        raise_alignment(module, builder, *offset, access);
    } else if (*offset && access->space != IR_SPACE_IMAGE) {
        struct sum sum = split_without_wrap(builder, *offset, MAX_DEPTH);
        fold(offset, access, sum.rest, (int64_t)sum.constant);
    }
}
