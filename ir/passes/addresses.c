/* Moves the constant part of an address into the access.
 *
 *     load (shl (iadd x, 3), 2) + 0   becomes   load (shl x, 2) + 12
 *
 * That holds modulo the width. It is enough for workgroup offsets and 64-bit addresses, whose sums
 * wrap; the other offsets need known bits to show that the sum cannot.
 *
 * Failing those, an earlier access can show it: if a[i] was in bounds, its offset is too far from
 * the end of the 32 bits for a[i + 1]'s to wrap, so that becomes the same offset plus 4. */
#include "ir/passes/addresses.h"

#include "ir/passes/edit.h"

enum { MAX_DEPTH = 6, MAX_OFFSET_BYTES = 1 << 28, MAX_ALIGN_BYTES = 16 };

/* No buffer comes this close to 4 GiB; see docs/descriptors.md. */
enum { ANCHOR_REACH_BYTES = 1 << 16 };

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

/* Changes the split of a b32 value so that the sum is exact. If the whole constant could wrap, the
 * part of it that fits below the rest's lowest bit still cannot. */
static struct sum without_wrap(struct ir_builder *builder, ir_value value, struct sum sum)
{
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
    struct sum low = without_wrap(builder, inst.args[0], split(builder, inst.args[0], depth));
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
    if (space == IR_SPACE_BUFFER && inst->args[1] && ir_access(function, inst)->align_bytes < 4)
        return true;
    ir_value address = inst->args[space != IR_SPACE_GLOBAL];
    return address && may_split(function, address, MAX_DEPTH);
}

static void keep_dominating(struct ir_anchors *anchors, const struct ir_function *old,
                            uint32_t block)
{
    uint32_t shared = anchors->count ? ir_shared_dominator(old, anchors->block, block) : 0;
    while (anchors->count && anchors->items[anchors->count - 1].block > shared)
        anchors->count--;
    anchors->block = block;
}

/* The latest is the lowest, since an access within an anchor's reach does not become one. */
static const struct ir_anchor *find_anchor(const struct ir_anchors *anchors, struct sum sum)
{
    for (uint32_t i = anchors->count; i--;) {
        const struct ir_anchor *anchor = &anchors->items[i];
        if (anchor->rest == sum.rest &&
            (uint32_t)sum.constant - anchor->constant < ANCHOR_REACH_BYTES)
            return anchor;
    }
    return NULL;
}

/* Shaders often read a[i - 1] at i = 0 and discard it. That is undefined, but need not spoil a[i].
 */
static void add_anchor(struct ir_anchors *anchors, ir_value offset, ir_value rest,
                       uint32_t constant)
{
    if ((int32_t)constant < 0)
        return;
    if (anchors->count == IR_MAX_ANCHORS)
        memmove(anchors->items, anchors->items + 1, --anchors->count * sizeof *anchors->items);
    anchors->items[anchors->count++] = (struct ir_anchor){offset, rest, constant, anchors->block};
}

static struct sum split_in_bounds(const struct ir_replay *replay, struct ir_anchors *anchors,
                                  const struct ir_inst *inst, struct sum sum)
{
    if (largest(replay->builder, sum.rest) + (uint32_t)sum.constant <= UINT32_MAX && sum.constant)
        return (struct sum){sum.rest, (uint32_t)sum.constant};
    keep_dominating(anchors, replay->old, inst->block);
    const struct ir_anchor *anchor = find_anchor(anchors, sum);
    if (anchor)
        return (struct sum){anchor->offset, (uint32_t)sum.constant - anchor->constant};
    struct sum exact = without_wrap(replay->builder, inst->args[1], sum);
    add_anchor(anchors, exact.rest, sum.rest, (uint32_t)(sum.constant - exact.constant));
    return exact;
}

static void fold_offset(const struct ir_replay *replay, struct ir_anchors *anchors,
                        struct ir_inst *inst, struct ir_access *access)
{
    struct ir_builder *builder = replay->builder;
    ir_value *offset = &inst->args[1];
    struct sum sum = split(builder, *offset, MAX_DEPTH);
    sum = access->flags & IR_IN_BOUNDS ? split_in_bounds(replay, anchors, inst, sum)
                                       : without_wrap(builder, *offset, sum);
    fold(offset, access, sum.rest, (int64_t)sum.constant);
    if (access->space == IR_SPACE_BUFFER &&
        access->align_bytes < 4) { /* a buffer starts on a dword */
        uint64_t bits = largest(builder, *offset) | (uint32_t)access->offset_bytes | 4;
        access->align_bytes = (uint8_t)max_u32(access->align_bytes, 1U << lowest_bit(bits));
    }
}

void ir_fold_address(const struct ir_replay *replay, struct ir_anchors *anchors,
                     struct ir_inst *inst, struct ir_access *access)
{
    struct ir_builder *builder = replay->builder;
    ir_value *base = &inst->args[0];
    ir_value *offset = &inst->args[1];
    if (access->space == IR_SPACE_GLOBAL) {
        struct sum sum = split(builder, *base, MAX_DEPTH);
        if (sum.rest)
            fold(base, access, sum.rest, (int64_t)sum.constant);
    } else if (access->space == IR_SPACE_WORKGROUP) {
        struct sum sum = split(builder, *offset, MAX_DEPTH);
        fold(offset, access, sum.rest, (int32_t)sum.constant);
        raise_alignment(replay->module, builder, *offset, access);
    } else if (*offset && access->space != IR_SPACE_IMAGE) {
        fold_offset(replay, anchors, inst, access);
    }
    access->flags &= (uint8_t)~IR_IN_BOUNDS;
}
