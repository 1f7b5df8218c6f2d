/* Turns the accesses of promoted objects into reads and writes of variables. */
#include "ir/alias.h"
#include "ir/passes/promotion.h"

/* One component of an access to a promoted object. */
struct element {
    struct ir_builder *builder;
    ir_variable dwords;
    uint32_t object_bytes;
    enum ir_type type;
    ir_value offset; /* 0 if all of it is in `start` */
    uint32_t start;
    uint32_t bytes_after; /* that the same access touches */
};

static ir_value b32(struct ir_builder *builder, uint32_t bits)
{
    return ir_const(builder, IR_B32, bits);
}

static ir_value read_place(const struct element *element, uint32_t place)
{
    struct ir_builder *builder = element->builder;
    ir_value dword = ir_get(builder, element->dwords + place / 4);
    if (element->type == IR_B32)
        return dword;
    if (place % 4)
        dword = ir_binary(builder, IR_lshr, dword, b32(builder, place % 4 * 8));
    return ir_build(builder, IR_trunc, element->type, dword, 0);
}

static void write_place(const struct element *element, uint32_t place, ir_value data)
{
    struct ir_builder *builder = element->builder;
    ir_variable dword = element->dwords + place / 4;
    if (element->type != IR_B32) {
        uint32_t shift = place % 4 * 8;
        uint32_t mask = (uint32_t)low_bits(ir_type_bits(element->type)) << shift;
        ir_value others = ir_binary(builder, IR_and, ir_get(builder, dword), b32(builder, ~mask));
        data = ir_build(builder, IR_zext, IR_B32, data, 0);
        data = ir_binary(builder, IR_shl, data, b32(builder, shift));
        data = ir_binary(builder, IR_or, others, data);
    }
    ir_set(builder, dword, data);
}

/* The first place from `place` on that a variable offset could lead to, or UINT32_MAX. */
static uint32_t next_place(const struct element *element, uint32_t place)
{
    if (!element->offset)
        return UINT32_MAX;
    uint32_t unit = ir_type_bits(element->type) / 8;
    struct ir_known_bits known = ir_known_bits(element->builder, element->offset);
    for (place = round_up(place, unit); place + element->bytes_after < element->object_bytes;
         place += unit) {
        uint32_t offset = place - element->start;
        if ((int32_t)offset >= 0 && !(offset & known.zeros) && !(known.ones & ~offset))
            return place;
    }
    return UINT32_MAX;
}

static ir_value if_at(const struct element *element, uint32_t place, ir_value then,
                      ir_value otherwise)
{
    struct ir_builder *builder = element->builder;
    ir_value is_here =
        ir_binary(builder, IR_ieq, element->offset, b32(builder, place - element->start));
    return ir_ternary(builder, IR_select, is_here, then, otherwise);
}

static ir_value load_element(const struct element *element)
{
    if (!element->offset && element->start < element->object_bytes)
        return read_place(element, element->start);
    ir_value result = 0;
    for (uint32_t place = next_place(element, 0); place != UINT32_MAX;
         place = next_place(element, place + 1)) {
        ir_value value = read_place(element, place);
        result = result ? if_at(element, place, value, result) : value;
    }
    return result ? result : ir_undef(element->builder, element->type);
}

static void store_element(const struct element *element, ir_value data)
{
    if (!element->offset && element->start < element->object_bytes)
        write_place(element, element->start, data);
    for (uint32_t place = next_place(element, 0); place != UINT32_MAX;
         place = next_place(element, place + 1))
        write_place(element, place, if_at(element, place, data, read_place(element, place)));
}

static struct element first_element(struct ir_replay *replay, const struct ir_inst *inst,
                                    ir_variable dwords)
{
    const struct ir_access *access = ir_access(replay->old, inst);
    const struct ir_inst *moved = ir_moved_value(replay->old, inst);
    struct element element = {
        .builder = replay->builder,
        .dwords = dwords,
        .object_bytes = replay->module->objects.items[access->object].size_bytes,
        .type = moved->type,
        .offset = ir_replay_value(replay, inst->args[1]),
        .start = (uint32_t)access->offset_bytes,
        .bytes_after = 4U * (moved->components - 1),
    };
    const struct ir_inst *offset = ir_inst(ir_builder_function(replay->builder), element.offset);
    if (offset->op == IR_const) {
        element.start += offset->args[0];
        element.offset = 0;
    }
    return element;
}

static void advance(struct element *element)
{
    element->start += 4;
    element->bytes_after -= 4;
}

static ir_value load_elements(struct element element, unsigned count)
{
    ir_value parts[4] = {0};
    for (unsigned i = 0; i < count; i++, advance(&element))
        parts[i] = load_element(&element);
    return ir_vector(element.builder, parts, count);
}

static void store_elements(struct ir_replay *replay, struct element element, ir_value old_data)
{
    const struct ir_inst *data = ir_inst(replay->old, old_data);
    for (unsigned i = 0; i < data->components; i++, advance(&element))
        store_element(&element,
                      data->op == IR_vector
                          ? ir_replay_value(replay, data->args[i])
                          : ir_extract(replay->builder, ir_replay_value(replay, old_data), i));
}

ir_value ir_copy_or_promote(struct ir_replay *replay, const struct ir_promotion *promotions,
                            ir_value old)
{
    const struct ir_inst *inst = ir_inst(replay->old, old);
    bool may_be_promoted = promotions && ir_has(inst, IR_READS | IR_WRITES);
    ir_variable dwords =
        may_be_promoted ? promotions[ir_access(replay->old, inst)->object].dwords : 0;
    if (!dwords)
        return ir_replay_copy(replay, old);
    struct element element = first_element(replay, inst, dwords);
    if (inst->op == IR_load)
        return load_elements(element, inst->components);
    store_elements(replay, element, inst->args[2]);
    return 0;
}

void ir_start_promotions(struct ir_replay *replay, struct ir_promotion *promotions)
{
    struct ir_builder *builder = replay->builder;
    for (uint32_t object = 1; promotions && object < replay->module->objects.count; object++) {
        struct ir_promotion *promotion = &promotions[object];
        if (!ir_is_promoted(promotion))
            continue;
        uint32_t count = round_up(replay->module->objects.items[object].size_bytes, 4) / 4;
        promotion->dwords = ir_new_variables(builder, IR_B32, max_u32(count, 1));
        /* Bits put into an undefined dword could be folded away with it. */
        for (uint32_t i = 0; promotion->has_narrow_access && i < count; i++)
            ir_set(builder, promotion->dwords + i, b32(builder, 0));
    }
}
