/* Keep private objects in registers.
 * Leaves: in memory only those that are large and indexed at run time, or volatile.
 * Method: rebuild with a variable for each dword. An access at an offset known only at run time
 *         becomes a select for each place that it could touch. */
#include "ir/passes/alias.h"
#include "ir/passes/passes.h"
#include "ir/passes/replay.h"

enum {
    MAX_BYTES = 4096,
    MAX_INDEXED_BYTES = 256,
    MAX_LOAD_PLACES = 32,
    MAX_STORE_PLACES = 16,
    MAX_SELECTS = 1024, /* over all of an object's accesses */
};

struct candidate {
    bool is_used, stays, has_narrow_access;
    uint32_t selects;
    ir_variable dwords;
};

/* A power of two that divides the offset. Other factors would not survive a wrap. */
static uint32_t stride_of(const struct ir_function *function, ir_value offset, unsigned depth)
{
    const uint32_t most = MAX_BYTES;
    const struct ir_inst *inst = ir_inst(function, offset);
    if (inst->op == IR_const)
        return 1U << lowest_bit(ir_constant(inst) | most);
    bool multiplies = inst->op == IR_imul || inst->op == IR_umul24;
    if (!depth || !(multiplies || inst->op == IR_iadd || inst->op == IR_shl))
        return 1;
    const struct ir_inst *second = ir_inst(function, inst->args[1]);
    uint32_t a = stride_of(function, inst->args[0], depth - 1);
    if (inst->op == IR_shl)
        return second->op == IR_const ? min_u32(a << min_u32(second->args[0] % 32, 12), most) : a;
    uint32_t b = stride_of(function, inst->args[1], depth - 1);
    return multiplies ? min_u32(a * b, most) : min_u32(a, b);
}

static void consider(const struct ir_module *module, const struct ir_inst *inst,
                     struct candidate *candidate)
{
    const struct ir_function *function = module->main;
    struct ir_location location = ir_locate(function, inst);
    const struct ir_access *access = &location.access;
    const struct ir_inst *offset = ir_inst(function, location.offset);
    uint32_t size_bytes = module->objects.items[access->object].size_bytes;
    uint32_t unit = min_u32(location.size_bytes, 4);
    candidate->is_used = true;
    candidate->has_narrow_access |= unit < 4;
    candidate->stays |= !ir_is_plain(access) || size_bytes > MAX_BYTES;
    if (!location.offset || offset->op == IR_const) {
        uint32_t known_part = location.offset ? offset->args[0] : 0;
        candidate->stays |= (known_part + (uint32_t)access->offset_bytes) % unit != 0;
        return;
    }
    uint32_t places = size_bytes / max_u32(stride_of(function, location.offset, 3), unit);
    candidate->selects += places * (location.size_bytes / unit);
    candidate->stays |= access->align_bytes < unit || size_bytes > MAX_INDEXED_BYTES ||
                        places > (inst->op == IR_load ? MAX_LOAD_PLACES : MAX_STORE_PLACES) ||
                        candidate->selects > MAX_SELECTS;
}

static bool is_private_access(const struct ir_function *function, const struct ir_inst *inst)
{
    return ir_has(inst, IR_READS | IR_WRITES) &&
           ir_access(function, inst)->space == IR_SPACE_PRIVATE;
}

static bool is_promoted(const struct candidate *candidate)
{
    return candidate->is_used && !candidate->stays;
}

/* Returns NULL if no object can be promoted. */
static struct candidate *choose_objects(const struct ir_module *module)
{
    const struct ir_function *function = module->main;
    uint32_t object = 1;
    while (object < module->objects.count &&
           module->objects.items[object].space != IR_SPACE_PRIVATE)
        object++;
    if (object >= module->objects.count)
        return NULL;
    struct candidate *candidates =
        ARENA_NEW(&module->context->scratch, struct candidate, module->objects.count);
    ir_for_each_block (function, block) {
        ir_for_each_inst (function, block, value) {
            const struct ir_inst *inst = ir_inst(function, value);
            if (is_private_access(function, inst))
                consider(module, inst, &candidates[ir_access(function, inst)->object]);
        }
    }
    while (object < module->objects.count && !is_promoted(&candidates[object]))
        object++;
    return object < module->objects.count ? candidates : NULL;
}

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

/* The first place from `place` on that the element could be at, or UINT32_MAX. */
static uint32_t next_place(const struct element *element, uint32_t place)
{
    uint32_t unit = ir_type_bits(element->type) / 8;
    if (!element->offset)
        return place <= element->start && element->start < element->object_bytes ? element->start
                                                                                 : UINT32_MAX;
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
    for (uint32_t place = next_place(element, 0); place != UINT32_MAX;
         place = next_place(element, place + 1))
        write_place(element, place,
                    element->offset ? if_at(element, place, data, read_place(element, place))
                                    : data);
}

static struct element first_element(struct ir_replay *replay, const struct ir_inst *inst)
{
    const struct candidate *candidates = replay->pass;
    struct ir_location location = ir_locate(replay->old, inst);
    uint32_t object = location.access.object;
    struct element element = {
        .builder = replay->builder,
        .dwords = candidates[object].dwords,
        .object_bytes = replay->module->objects.items[object].size_bytes,
        .type = ir_moved_value(replay->old, inst)->type,
        .offset = ir_replay_value(replay, location.offset),
        .start = (uint32_t)location.access.offset_bytes,
        .bytes_after = location.size_bytes - min_u32(location.size_bytes, 4),
    };
    const struct ir_inst *offset = ir_inst(ir_builder_function(replay->builder), element.offset);
    if (offset->op == IR_const) {
        element.start += offset->args[0];
        element.offset = 0;
    }
    return element;
}

static ir_value copy_or_promote(struct ir_replay *replay, ir_value old)
{
    const struct candidate *candidates = replay->pass;
    const struct ir_inst *inst = ir_inst(replay->old, old);
    if (!is_private_access(replay->old, inst) ||
        candidates[ir_access(replay->old, inst)->object].stays)
        return ir_replay_copy(replay, old);
    struct element element = first_element(replay, inst);
    ir_value data = inst->op == IR_store ? ir_replay_value(replay, inst->args[2]) : 0;
    unsigned count = ir_moved_value(replay->old, inst)->components;
    ir_value parts[4] = {0};
    for (unsigned i = 0; i < count; i++, element.start += 4, element.bytes_after -= 4) {
        if (data)
            store_element(&element, ir_replay_component(replay, data, i));
        else
            parts[i] = load_element(&element);
    }
    return !data && count > 1 ? ir_vector(replay->builder, parts, count) : parts[0];
}

static void make_variables(struct ir_builder *builder, const struct ir_object *object,
                           struct candidate *candidate)
{
    uint32_t count = round_up(object->size_bytes, 4) / 4;
    candidate->dwords = ir_new_variables(builder, IR_B32, count);
    /* Bits put into an undefined dword could be folded away with it. */
    for (uint32_t i = 0; candidate->has_narrow_access && i < count; i++)
        ir_set(builder, candidate->dwords + i, b32(builder, 0));
}

void ir_promote_private(struct ir_module *module)
{
    struct candidate *candidates = choose_objects(module);
    if (!candidates)
        return;
    struct ir_replay replay;
    ir_replay_start(&replay, module);
    replay.pass = candidates;
    replay.copy = copy_or_promote;
    for (uint32_t object = 1; object < module->objects.count; object++) {
        if (is_promoted(&candidates[object]))
            make_variables(replay.builder, &module->objects.items[object], &candidates[object]);
    }
    ir_replay_function(&replay);
}
