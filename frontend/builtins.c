/* The built-in variables of all stages: what each is, and the values of the inputs, from the launch
 * state that docs/abi.md describes. */
#include "frontend/emit.h"
#include "frontend/stage.h"

enum {
    COMPUTE_IN = 1 << 2 * IR_STAGE_COMPUTE,
    VERTEX_IN = 1 << 2 * IR_STAGE_VERTEX,
    VERTEX_OUT = VERTEX_IN << 1,
    FRAGMENT_IN = 1 << 2 * IR_STAGE_FRAGMENT,
    FRAGMENT_OUT = FRAGMENT_IN << 1,
    ANY_IN = COMPUTE_IN | VERTEX_IN | FRAGMENT_IN,
};

static const struct builtin {
    uint16_t builtin;
    uint8_t uses, base;
    uint8_t components; /* 0 for an array */
    uint8_t slot;
} builtins[] = {
    {SpvBuiltInPosition, VERTEX_OUT, BASE_FLOAT, 4, IR_SLOT_POSITION},
    {SpvBuiltInPointSize, VERTEX_OUT, BASE_FLOAT, 1, IR_SLOT_POINT_SIZE},
    {SpvBuiltInClipDistance, VERTEX_OUT | FRAGMENT_IN, BASE_FLOAT, 0, IR_SLOT_DISTANCES},
    {SpvBuiltInCullDistance, VERTEX_OUT | FRAGMENT_IN, BASE_FLOAT, 0, IR_SLOT_DISTANCES},
    {SpvBuiltInLayer, VERTEX_OUT | FRAGMENT_IN, BASE_INT, 1, IR_SLOT_LAYER},
    {SpvBuiltInViewportIndex, VERTEX_OUT | FRAGMENT_IN, BASE_INT, 1, IR_SLOT_VIEWPORT},
    {SpvBuiltInPrimitiveShadingRateKHR, VERTEX_OUT, BASE_INT, 1, IR_SLOT_SHADING_RATE},
    {SpvBuiltInVertexIndex, VERTEX_IN, BASE_INT, 1, 0},
    {SpvBuiltInInstanceIndex, VERTEX_IN, BASE_INT, 1, 0},
    {SpvBuiltInBaseVertex, VERTEX_IN, BASE_INT, 1, 0},
    {SpvBuiltInBaseInstance, VERTEX_IN, BASE_INT, 1, 0},
    {SpvBuiltInDrawIndex, VERTEX_IN, BASE_INT, 1, 0},
    {SpvBuiltInViewIndex, VERTEX_IN | FRAGMENT_IN, BASE_INT, 1, 0},
    {SpvBuiltInFragCoord, FRAGMENT_IN, BASE_FLOAT, 4, 0},
    {SpvBuiltInFrontFacing, FRAGMENT_IN, BASE_BOOL, 1, 0},
    {SpvBuiltInHelperInvocation, FRAGMENT_IN, BASE_BOOL, 1, 0},
    {SpvBuiltInPointCoord, FRAGMENT_IN, BASE_FLOAT, 2, IR_SLOT_POINT_COORD},
    {SpvBuiltInPrimitiveId, FRAGMENT_IN, BASE_INT, 1, IR_SLOT_PRIMITIVE_ID},
    {SpvBuiltInSampleId, FRAGMENT_IN, BASE_INT, 1, 0},
    {SpvBuiltInSamplePosition, FRAGMENT_IN, BASE_FLOAT, 2, 0},
    {SpvBuiltInSampleMask, FRAGMENT_IN | FRAGMENT_OUT, BASE_INT, 0, IR_SLOT_SAMPLE_MASK},
    {SpvBuiltInShadingRateKHR, FRAGMENT_IN, BASE_INT, 1, 0},
    {SpvBuiltInBaryCoordKHR, FRAGMENT_IN, BASE_FLOAT, 3, 0},
    {SpvBuiltInBaryCoordNoPerspKHR, FRAGMENT_IN, BASE_FLOAT, 3, 0},
    {SpvBuiltInFragDepth, FRAGMENT_OUT, BASE_FLOAT, 1, IR_SLOT_DEPTH},
    {SpvBuiltInFragStencilRefEXT, FRAGMENT_OUT, BASE_INT, 1, IR_SLOT_STENCIL},
    {SpvBuiltInNumWorkgroups, COMPUTE_IN, BASE_INT, 3, 0},
    {SpvBuiltInWorkgroupSize, COMPUTE_IN, BASE_INT, 3, 0},
    {SpvBuiltInWorkgroupId, COMPUTE_IN, BASE_INT, 3, 0},
    {SpvBuiltInLocalInvocationId, COMPUTE_IN, BASE_INT, 3, 0},
    {SpvBuiltInGlobalInvocationId, COMPUTE_IN, BASE_INT, 3, 0},
    {SpvBuiltInLocalInvocationIndex, COMPUTE_IN, BASE_INT, 1, 0},
    {SpvBuiltInNumSubgroups, COMPUTE_IN, BASE_INT, 1, 0},
    {SpvBuiltInSubgroupId, COMPUTE_IN, BASE_INT, 1, 0},
    {SpvBuiltInSubgroupSize, ANY_IN, BASE_INT, 1, 0},
    {SpvBuiltInSubgroupLocalInvocationId, ANY_IN, BASE_INT, 1, 0},
    {SpvBuiltInSubgroupEqMask, ANY_IN, BASE_INT, 4, 0},
    {SpvBuiltInSubgroupGeMask, ANY_IN, BASE_INT, 4, 0},
    {SpvBuiltInSubgroupGtMask, ANY_IN, BASE_INT, 4, 0},
    {SpvBuiltInSubgroupLeMask, ANY_IN, BASE_INT, 4, 0},
    {SpvBuiltInSubgroupLtMask, ANY_IN, BASE_INT, 4, 0},
};

static ir_value launched_id(struct reader *r, uint32_t axis)
{
    if (r->module->interface.workgroup_size[axis] == 1)
        return u32(r, 0);
    return ir_build(r->builder, IR_local_id, IR_B32, 0, axis);
}

/* Four lanes in a row must be a square. So the lanes that were launched for two rows of the
 * workgroup take them a square at a time. */
static ir_value id_in_quads(struct reader *r, uint32_t axis)
{
    ir_value y = launched_id(r, 1);
    ir_value row =
        op_int(r, IR_imul, op_int(r, IR_and, y, 1), r->module->interface.workgroup_size[0]);
    ir_value lane = op2(r, IR_iadd, row, launched_id(r, 0)), half = op_int(r, IR_lshr, lane, 1);
    ir_value corner = op_int(r, IR_and, axis ? y : half, ~1U);
    return op2(r, IR_or, corner, op_int(r, IR_and, axis ? half : lane, 1));
}

static ir_value local_id(struct reader *r, uint32_t axis)
{
    return r->derivative_group == DERIVATIVES_QUADS && axis < 2 ? id_in_quads(r, axis)
                                                                : launched_id(r, axis);
}

static ir_value linear_index(struct reader *r, ir_value (*id)(struct reader *, uint32_t))
{
    ir_value index = id(r, 2);
    for (uint32_t axis = 2; axis-- > 0;) {
        index = op_int(r, IR_imul, index, r->module->interface.workgroup_size[axis]);
        index = op2(r, IR_iadd, index, id(r, axis));
    }
    return index;
}

ir_value spv_local_index(struct reader *r)
{
    return linear_index(r, local_id);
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

/* Reading one lane shows that the id is uniform. That cannot be moved or shared later, so the
 * entry point does it once, at its start. */
static ir_value subgroup_id(struct reader *r)
{
    if (subgroup_count(r) == 1)
        return u32(r, 0);
    ir_value index = op1(r, IR_read_first, linear_index(r, launched_id));
    return op_int(r, IR_lshr, index, lowest_bit(r->module->wave_size));
}

static const struct builtin *find_builtin(const struct reader *r, SpvBuiltIn builtin)
{
    for (size_t i = 0; i < ARRAY_LENGTH(builtins); i++)
        if (builtins[i].builtin == builtin)
            return &builtins[i];
    spv_unsupported(r, "the built-in %s (%u) is not supported", spv_name(SPIRV_BuiltIn, builtin),
                    builtin);
}

static bool has_right_type(const struct builtin *row, const struct type *type)
{
    if (!row->components && (type->kind != TYPE_ARRAY || type->element->kind != TYPE_SCALAR))
        return false;
    if (row->components && (type->kind > TYPE_VECTOR || type->scalar_count != row->components))
        return false;
    type = row->components ? type : type->element;
    return type->base == row->base && (type->scalar == IR_B32 || type->scalar == IR_BOOL);
}

static void declare_input(struct reader *r, SpvBuiltIn builtin, const struct type *type)
{
    struct ir_graphics *graphics = spv_graphics(r);
    switch (builtin) {
    case SpvBuiltInSubgroupId:
        if (!r->subgroup_id && !r->routine)
            r->subgroup_id = subgroup_id(r);
        break;
    case SpvBuiltInSampleId:
    case SpvBuiltInSamplePosition: graphics->runs_per_sample = true; break;
    case SpvBuiltInClipDistance: graphics->clip_distances = (uint8_t)type->length; break;
    case SpvBuiltInCullDistance: graphics->cull_distances = (uint8_t)type->length; break;
    default: break;
    }
    if (graphics->clip_distances + graphics->cull_distances > MAX_DISTANCES)
        spv_unsupported(r, "more than %u clip and cull distances in all are not supported",
                        MAX_DISTANCES);
}

enum ir_slot spv_declare_builtin(struct reader *r, SpvBuiltIn builtin, const struct type *type,
                                 bool is_output)
{
    const struct builtin *row = find_builtin(r, builtin);
    if (!(row->uses >> (2 * spv_stage(r) + is_output) & 1))
        spv_invalid(r, "the built-in %s is not an %s of this stage",
                    spv_name(SPIRV_BuiltIn, builtin), is_output ? "output" : "input");
    if (!has_right_type(row, type))
        spv_invalid(r, "the built-in %s has the wrong type", spv_name(SPIRV_BuiltIn, builtin));
    if (type->length > MAX_DISTANCES)
        spv_unsupported(r, "more than %u elements of %s are not supported", MAX_DISTANCES,
                        spv_name(SPIRV_BuiltIn, builtin));
    if (!is_output)
        declare_input(r, builtin, type);
    return row->slot;
}

static ir_value draw_value(struct reader *r, enum ir_draw_value which)
{
    return ir_build(r->builder, IR_draw_value, IR_B32, 0, which);
}

static ir_value sample_mask(struct reader *r, uint32_t element)
{
    if (element)
        return u32(r, 0);
    ir_value coverage = spv_lane_value(r, IR_SAMPLE_COVERAGE);
    if (!spv_graphics(r)->runs_per_sample)
        return coverage;
    ir_value sample = spv_lane_value(r, IR_SAMPLE_INDEX);
    return op2(r, IR_and, coverage, op2(r, IR_shl, u32(r, 1), sample));
}

static ir_value vertex_weight(struct reader *r, const struct stage_scalar *scalar,
                              const struct sampling *sampling)
{
    bool linear = scalar->builtin == SpvBuiltInBaryCoordNoPerspKHR;
    struct barycentrics at =
        spv_barycentrics(r, scalar->decorated | (linear ? DECORATED_NO_PERSPECTIVE : 0), sampling);
    ir_value weights[3] = {fsub(r, fsub(r, float_like(r, at.i, 1), at.i), at.j), at.i, at.j};
    /* They are in the hardware's order, which may start at any vertex. */
    ir_value by_rotation[3];
    for (uint32_t rotation = 0; rotation < 3; rotation++)
        by_rotation[rotation] = weights[(scalar->index + rotation) % 3];
    return spv_pick(r, by_rotation, 3, spv_lane_value(r, IR_VERTEX_ROTATION));
}

/* A built-in that arrives as a varying does. */
static ir_value interpolant(struct reader *r, const struct stage_scalar *scalar,
                            const struct sampling *sampling)
{
    struct stage_scalar varying = *scalar;
    varying.place += scalar->index;
    if (scalar->builtin == SpvBuiltInCullDistance)
        varying.place += spv_graphics(r)->clip_distances;
    return spv_input(r, &varying, sampling);
}

static ir_value graphics_builtin(struct reader *r, const struct stage_scalar *scalar,
                                 const struct sampling *sampling)
{
    switch (scalar->builtin) {
    case SpvBuiltInVertexIndex: return spv_lane_value(r, IR_VERTEX_INDEX);
    case SpvBuiltInInstanceIndex: return spv_lane_value(r, IR_INSTANCE_INDEX);
    case SpvBuiltInBaseVertex: return draw_value(r, IR_BASE_VERTEX);
    case SpvBuiltInBaseInstance: return draw_value(r, IR_BASE_INSTANCE);
    case SpvBuiltInDrawIndex: return draw_value(r, IR_DRAW_INDEX);
    case SpvBuiltInViewIndex: return draw_value(r, IR_VIEW_INDEX);
    case SpvBuiltInFragCoord: return spv_lane_value(r, IR_FRAG_COORD + scalar->index);
    case SpvBuiltInFrontFacing: return spv_lane_value(r, IR_FRONT_FACING);
    case SpvBuiltInHelperInvocation: return op1(r, IR_not, spv_is_live(r));
    case SpvBuiltInLayer: return spv_lane_value(r, IR_FRAGMENT_LAYER);
    case SpvBuiltInShadingRateKHR: return spv_lane_value(r, IR_FRAGMENT_SHADING_RATE);
    case SpvBuiltInSampleId: return spv_lane_value(r, IR_SAMPLE_INDEX);
    case SpvBuiltInSamplePosition:
        return op1(r, IR_ffract, spv_lane_value(r, IR_FRAG_COORD + scalar->index));
    case SpvBuiltInSampleMask: return sample_mask(r, scalar->index);
    case SpvBuiltInBaryCoordKHR:
    case SpvBuiltInBaryCoordNoPerspKHR: return vertex_weight(r, scalar, sampling);
    default: return interpolant(r, scalar, sampling);
    }
}

ir_value spv_builtin(struct reader *r, const struct stage_scalar *scalar,
                     const struct sampling *sampling)
{
    const struct ir_interface *interface = &r->module->interface;
    uint32_t component = scalar->index;
    switch (scalar->builtin) {
    case SpvBuiltInNumWorkgroups:
        return spv_load_argument(r, IR_B32, ir_num_workgroups_offset(interface) + 4 * component);
    case SpvBuiltInWorkgroupSize: return u32(r, interface->workgroup_size[component]);
    case SpvBuiltInWorkgroupId: return workgroup_id(r, component);
    case SpvBuiltInLocalInvocationId: return local_id(r, component);
    case SpvBuiltInGlobalInvocationId: return global_id(r, component);
    case SpvBuiltInLocalInvocationIndex: return spv_local_index(r);
    case SpvBuiltInSubgroupSize: return u32(r, r->module->wave_size);
    case SpvBuiltInNumSubgroups: return u32(r, subgroup_count(r));
    case SpvBuiltInSubgroupId: return r->routine ? subgroup_id(r) : r->subgroup_id;
    case SpvBuiltInSubgroupLocalInvocationId: return spv_lane_id(r);
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask: return subgroup_mask(r, scalar->builtin, component);
    default: return graphics_builtin(r, scalar, sampling);
    }
}
