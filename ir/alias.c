/* Which memory instructions must keep their order. */
#include "ir/alias.h"

enum {
    DEVICE_SPACES = 1 << IR_SPACE_BUFFER | 1 << IR_SPACE_GLOBAL | 1 << IR_SPACE_IMAGE,
    SHARED_SPACES = DEVICE_SPACES | 1 << IR_SPACE_WORKGROUP,
};

struct ir_location ir_locate_with(const struct ir_module *module,
                                  const struct ir_function *function, const struct ir_inst *inst,
                                  const struct ir_access *access)
{
    struct ir_location location = ir_location_of(module, access, ir_has(inst, IR_WRITES));
    location.base = inst->args[0];
    if (inst->op == IR_call) {
        location.call = &module->callees.items[access->callee]->effects;
        location.writes = location.call->writes.spaces != 0;
        location.orders = location.call->synchronizes;
    } else if (access->space != IR_SPACE_NONE && access->space != IR_SPACE_IMAGE) {
        const struct ir_inst *moved = ir_moved_value(function, inst);
        location.offset = inst->args[1];
        location.size_bytes = (uint16_t)(ir_type_bits(moved->type) / 8 * moved->components);
    }
    return location;
}

/* Buffers, device addresses and texels are all views of one memory. */
static unsigned spaces_that_overlap(unsigned spaces)
{
    return spaces & DEVICE_SPACES ? spaces | DEVICE_SPACES : spaces;
}

static bool share_memory(const struct ir_location *a, const struct ir_location *b)
{
    if (!(spaces_that_overlap(1U << a->access.space) >> b->access.space & 1))
        return false;
    return a->access.object == b->access.object || !a->access.object || !b->access.object ||
           (a->may_alias && b->may_alias);
}

/* An object that is unknown or may alias is never a private one. */
static bool footprints_meet(struct ir_footprint a, struct ir_footprint b)
{
    unsigned spaces = spaces_that_overlap(a.spaces) & b.spaces;
    return (spaces && a.objects & b.objects) ||
           (spaces & SHARED_SPACES && (a.objects | b.objects) & ir_object_bit(0));
}

/* An atomic or volatile load may see a newer value, which later loads must then see too. So it
 * counts as a write. */
static bool changes_what_is_seen(const struct ir_location *location)
{
    return location->writes || !ir_is_plain(&location->access);
}

static struct ir_effects effects_of(const struct ir_location *location)
{
    if (location->call)
        return *location->call;
    const struct ir_access *access = &location->access;
    struct ir_effects effects = {.synchronizes = location->orders};
    struct ir_footprint touched = {(uint8_t)(1U << access->space),
                                   access->object ? ir_object_bit(access->object) : UINT64_MAX};
    touched.objects |= location->may_alias;
    *(changes_what_is_seen(location) ? &effects.writes : &effects.reads) = touched;
    return effects;
}

static bool disturbs(const struct ir_effects *a, const struct ir_effects *b)
{
    if (a->synchronizes &&
        (b->synchronizes || (b->reads.spaces | b->writes.spaces) & SHARED_SPACES))
        return true;
    return footprints_meet(a->writes, b->reads) || footprints_meet(a->writes, b->writes);
}

bool ir_could_conflict(const struct ir_location *a, const struct ir_location *b)
{
    if ((a->access.flags | b->access.flags) & IR_INVARIANT)
        return false;
    if (a->call || b->call) {
        struct ir_effects first = effects_of(a), second = effects_of(b);
        return disturbs(&first, &second) || disturbs(&second, &first);
    }
    if (a->orders || b->orders)
        return a->access.space != IR_SPACE_PRIVATE && b->access.space != IR_SPACE_PRIVATE;
    return (changes_what_is_seen(a) || changes_what_is_seen(b)) &&
           (ir_same_origin(a, b) || share_memory(a, b));
}

bool ir_conflicts(const struct ir_location *a, const struct ir_location *b)
{
    if (a->orders || b->orders || !a->size_bytes || !b->size_bytes || !ir_same_origin(a, b))
        return ir_could_conflict(a, b);
    int64_t distance = (int64_t)b->access.offset_bytes - a->access.offset_bytes;
    return distance < a->size_bytes && -distance < b->size_bytes && ir_could_conflict(a, b);
}
