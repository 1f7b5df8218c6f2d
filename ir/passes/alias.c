/* Which memory instructions must keep their order. */
#include "ir/passes/alias.h"

static bool is_device_memory(unsigned space)
{
    return space == IR_SPACE_BUFFER || space == IR_SPACE_GLOBAL;
}

/* Two objects overlap only if both allow it. A device address may point into any binding. */
static bool share_memory(const struct ir_module *module, const struct ir_access *a,
                         const struct ir_access *b)
{
    if (a->space != b->space)
        return is_device_memory(a->space) && is_device_memory(b->space);
    if (a->object == b->object || !a->object || !b->object)
        return true;
    const struct ir_object *objects = module->objects.items;
    return objects[a->object].may_alias && objects[b->object].may_alias;
}

bool ir_could_conflict(const struct ir_module *module, const struct ir_location *a,
                       const struct ir_location *b)
{
    if ((a->access.flags | b->access.flags) & IR_INVARIANT)
        return false;
    if (a->orders || b->orders)
        return a->access.space != IR_SPACE_PRIVATE && b->access.space != IR_SPACE_PRIVATE;
    /* An atomic or volatile load may see a newer value, which later loads must then see too. */
    bool only_read = !a->writes && !b->writes && ir_is_plain(&a->access) && ir_is_plain(&b->access);
    return !only_read && (ir_same_origin(a, b) || share_memory(module, &a->access, &b->access));
}

bool ir_conflicts(const struct ir_module *module, const struct ir_location *a,
                  const struct ir_location *b)
{
    if (a->orders || b->orders || !ir_same_origin(a, b))
        return ir_could_conflict(module, a, b);
    int64_t distance = (int64_t)b->access.offset_bytes - a->access.offset_bytes;
    return distance < a->size_bytes && -distance < b->size_bytes && ir_could_conflict(module, a, b);
}
