/* Keep private objects in registers.
 * Leaves: in memory only those that are large and indexed at run time, or volatile, or
 *         that another function touches, or that outlive a call of this one.
 * Method: rebuild with a variable for each dword. An access at an offset known only at run time
 *         becomes a select for each place that it could touch. */
#include "ir/alias.h"
#include "ir/passes/edit.h"
#include "ir/passes/passes.h"
#include "ir/passes/promotion.h"

enum {
    MAX_INDEXED_BYTES = 256,
    MAX_LOAD_PLACES = 32,
    MAX_STORE_PLACES = 16,
    MAX_SELECTS = 1024, /* over all of an object's accesses */
};

/* A power of two that divides the offset. Other factors would not survive a wrap. */
static uint32_t stride_of(const struct ir_function *function, ir_value offset, unsigned depth)
{
    const uint32_t most = IR_MAX_PROMOTED_BYTES;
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
                     struct ir_promotion *promotion, bool will_be_constant)
{
    const struct ir_function *function = module->main;
    struct ir_location location = ir_locate(module, function, inst);
    const struct ir_access *access = &location.access;
    uint32_t size_bytes = module->objects.items[access->object].size_bytes;
    uint32_t unit = min_u32(location.size_bytes, 4);
    promotion->is_used = true;
    promotion->has_narrow_access |= unit < 4;
    promotion->stays |=
        !ir_is_plain(access) || size_bytes > IR_MAX_PROMOTED_BYTES || access->align_bytes < unit;
    if (will_be_constant)
        return;
    uint32_t places = size_bytes / max_u32(stride_of(function, location.offset, 3), unit);
    promotion->selects += places * (location.size_bytes / unit);
    promotion->stays |= size_bytes > MAX_INDEXED_BYTES || promotion->selects > MAX_SELECTS ||
                        places > (inst->op == IR_load ? MAX_LOAD_PLACES : MAX_STORE_PLACES);
}

struct ir_promotion *ir_choose_promotions(const struct ir_module *module, ir_forecast *forecast,
                                          const void *pass)
{
    const struct ir_function *function = module->main;
    if (!ir_touches_space(function, IR_SPACE_PRIVATE))
        return NULL;
    struct ir_promotion *promotions =
        ARENA_NEW(&module->context->scratch, struct ir_promotion, module->objects.count);
    uint64_t in_callees = 0;
    ir_for_each_block (function, block) {
        ir_for_each_inst (function, block, value) {
            const struct ir_inst *inst = ir_inst(function, value);
            if (inst->op == IR_call)
                in_callees |= ir_objects_touched(ir_call_effects(module, function, inst));
            if (!ir_has(inst, IR_READS | IR_WRITES) ||
                ir_access(function, inst)->space != IR_SPACE_PRIVATE)
                continue;
            ir_value offset = inst->args[1];
            consider(module, inst, &promotions[ir_access(function, inst)->object],
                     !ir_inst(function, offset)->block ||
                         (forecast && forecast(pass, offset, block)));
        }
    }
    bool any = false;
    for (uint32_t object = 1; object < module->objects.count; object++) {
        promotions[object].stays |= in_callees & ir_object_bit(object) || !ir_owns(module, object);
        any |= ir_is_promoted(&promotions[object]);
    }
    return any ? promotions : NULL;
}

static ir_value copy_or_promote(struct ir_replay *replay, ir_value old)
{
    return ir_copy_or_promote(replay, replay->pass, old);
}

void ir_promote_private(struct ir_module *module)
{
    struct ir_promotion *promotions = ir_choose_promotions(module, NULL, NULL);
    if (!promotions)
        return;
    struct ir_replay replay;
    ir_replay_start(&replay, module, 0);
    ir_start_promotions(&replay, promotions);
    replay.pass = promotions;
    replay.copy = copy_or_promote;
    ir_replay_function(&replay);
}
