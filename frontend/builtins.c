/* The built-in inputs of a compute shader, from the launch state that docs/abi.md describes. */
#include "frontend/emit.h"
#include "frontend/pointer.h"

static const struct {
    uint16_t builtin;
    uint8_t components;
} builtins[] = {
    {SpvBuiltInNumWorkgroups, 3},      {SpvBuiltInWorkgroupSize, 3},
    {SpvBuiltInWorkgroupId, 3},        {SpvBuiltInLocalInvocationId, 3},
    {SpvBuiltInGlobalInvocationId, 3}, {SpvBuiltInLocalInvocationIndex, 1},
    {SpvBuiltInSubgroupSize, 1},       {SpvBuiltInNumSubgroups, 1},
    {SpvBuiltInSubgroupId, 1},         {SpvBuiltInSubgroupLocalInvocationId, 1},
    {SpvBuiltInSubgroupEqMask, 4},     {SpvBuiltInSubgroupGeMask, 4},
    {SpvBuiltInSubgroupGtMask, 4},     {SpvBuiltInSubgroupLeMask, 4},
    {SpvBuiltInSubgroupLtMask, 4},
};

static ir_value local_id(struct reader *r, uint32_t axis)
{
    if (r->module->interface.workgroup_size[axis] == 1)
        return u32(r, 0);
    return ir_build(r->builder, IR_local_id, IR_B32, 0, axis);
}

ir_value spv_local_index(struct reader *r)
{
    ir_value index = local_id(r, 2);
    for (uint32_t axis = 2; axis-- > 0;) {
        index = op_int(r, IR_imul, index, r->module->interface.workgroup_size[axis]);
        index = op2(r, IR_iadd, index, local_id(r, axis));
    }
    return index;
}

ir_value spv_lane_id(struct reader *r)
{
    return ir_build(r->builder, IR_lane_id, IR_B32, 0, 0);
}

static ir_value workgroup_id(struct reader *r, uint32_t axis)
{
    uint32_t offset = ir_base_workgroup_offset(&r->module->interface) + 4 * axis;
    ir_value base = spv_load_argument(r, IR_B32, offset);
    return op2(r, IR_iadd, ir_build(r->builder, IR_workgroup_id, IR_B32, 0, axis), base);
}

static ir_value global_id(struct reader *r, uint32_t axis)
{
    uint32_t size = r->module->interface.workgroup_size[axis];
    ir_value first = op_int(r, IR_imul, workgroup_id(r, axis), size);
    return op2(r, IR_iadd, first, local_id(r, axis));
}

/* Each mask is a pattern shifted to the lane, or the complement of one. */
static ir_value subgroup_mask(struct reader *r, SpvBuiltIn builtin, uint32_t component)
{
    bool wide = r->module->wave_size == 64;
    if (component > wide)
        return u32(r, 0);
    bool skips_lane = builtin == SpvBuiltInSubgroupGtMask || builtin == SpvBuiltInSubgroupLeMask;
    uint64_t pattern = builtin == SpvBuiltInSubgroupEqMask ? 1 : UINT64_MAX << skips_lane;
    ir_value lane = spv_lane_id(r);
    ir_value mask = op2(r, IR_shl, constant(r, wide ? IR_B64 : IR_B32, pattern), lane);
    mask = component ? high32(r, mask) : low32(r, mask);
    bool below = builtin == SpvBuiltInSubgroupLeMask || builtin == SpvBuiltInSubgroupLtMask;
    return below ? op1(r, IR_not, mask) : mask;
}

static uint32_t subgroup_count(const struct reader *r)
{
    return (spv_workgroup_lanes(r) + r->module->wave_size - 1) / r->module->wave_size;
}

/* Reading one lane shows that the id is uniform. That cannot be moved or shared later, so it is
 * done once, at the entry. */
static ir_value subgroup_id(struct reader *r)
{
    if (subgroup_count(r) == 1)
        return u32(r, 0);
    ir_value index = op1(r, IR_read_first, spv_local_index(r));
    return op_int(r, IR_lshr, index, lowest_bit(r->module->wave_size));
}

uint32_t spv_builtin_components(SpvBuiltIn builtin)
{
    for (size_t i = 0; i < ARRAY_LENGTH(builtins); i++)
        if (builtins[i].builtin == builtin)
            return builtins[i].components;
    return 0;
}

void spv_prepare_builtin(struct reader *r, SpvBuiltIn builtin, const struct type *type)
{
    uint32_t components = spv_builtin_components(builtin);
    if (!components)
        spv_unsupported(r, "the built-in %s (%u) is not supported",
                        spv_name(SPIRV_BuiltIn, builtin), builtin);
    if (type->base != BASE_INT || type->scalar != IR_B32 || type->scalar_count != components)
        spv_invalid(r, "the built-in %s has the wrong type", spv_name(SPIRV_BuiltIn, builtin));
    if (builtin == SpvBuiltInSubgroupId && !r->subgroup_id)
        r->subgroup_id = subgroup_id(r);
}

ir_value spv_builtin(struct reader *r, SpvBuiltIn builtin, uint32_t component)
{
    const struct ir_interface *interface = &r->module->interface;
    switch (builtin) {
    case SpvBuiltInNumWorkgroups:
        return spv_load_argument(r, IR_B32, ir_num_workgroups_offset(interface) + 4 * component);
    case SpvBuiltInWorkgroupSize: return u32(r, interface->workgroup_size[component]);
    case SpvBuiltInWorkgroupId: return workgroup_id(r, component);
    case SpvBuiltInLocalInvocationId: return local_id(r, component);
    case SpvBuiltInGlobalInvocationId: return global_id(r, component);
    case SpvBuiltInLocalInvocationIndex: return spv_local_index(r);
    case SpvBuiltInSubgroupSize: return u32(r, r->module->wave_size);
    case SpvBuiltInNumSubgroups: return u32(r, subgroup_count(r));
    case SpvBuiltInSubgroupId: return r->subgroup_id;
    case SpvBuiltInSubgroupLocalInvocationId: return spv_lane_id(r);
    default: return subgroup_mask(r, builtin, component);
    }
}
