/* Input and Output variables: gives each scalar its place, by Vulkan's rules for locations, and
 * follows pointers to them. They never lie in memory, so a dynamic index becomes a choice among the
 * scalars that it can reach. */
#include "frontend/emit.h"
#include "frontend/stage.h"

enum { MAX_STAGE_SCALARS = 1024, NO_LOCATION = 1 << 20 };

/* What the decorations on the way to a part of a variable say, and where its scalars go. */
struct layout {
    struct stage_scalar *next;
    uint32_t location, component;
    uint16_t decorated;
    uint8_t vertex;
    bool is_output, is_second_source;
};

static const struct type *scalar_type(const struct type *type)
{
    return type->kind == TYPE_SCALAR ? type : type->element;
}

static void lay_out_builtin(struct reader *r, struct layout *layout, const struct type *type,
                            SpvBuiltIn builtin)
{
    enum ir_slot slot = spv_declare_builtin(r, builtin, type, layout->is_output);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        *layout->next++ = (struct stage_scalar){
            .type = scalar_type(type),
            .builtin = (uint16_t)builtin,
            .decorated = layout->decorated,
            .place = (uint8_t)(4 * slot),
            .index = (uint8_t)i,
        };
}

static uint32_t slot_of_location(const struct reader *r, const struct layout *layout,
                                 uint32_t locations)
{
    spv_require(r, spv_stage(r) != IR_STAGE_COMPUTE, "a compute shader's input must be built in");
    spv_require(r, layout->location != NO_LOCATION, "the variable has no Location");
    bool is_color = layout->is_output && spv_stage(r) == IR_STAGE_FRAGMENT;
    uint32_t limit = layout->is_second_source ? 1
                     : is_color               ? IR_MAX_COLOR_TARGETS
                                              : LOCATION_COUNT;
    if ((uint64_t)layout->location + locations > limit)
        spv_unsupported(r, "location %u is beyond the limit of %u locations",
                        layout->location + locations - 1, limit);
    return layout->is_second_source ? IR_SLOT_SECOND_COLOR : layout->location;
}

static void lay_out_vector(struct reader *r, struct layout *layout, const struct type *type)
{
    spv_require(r, type->base & BASE_NUMBER && type->scalar >= IR_B16 && type->scalar_count <= 4,
                "an input or output cannot hold this type");
    uint32_t width = type->scalar == IR_B64 ? 2 : 1, components = type->scalar_count * width;
    spv_require(r,
                !layout->component || (layout->component < 4 && layout->component % width == 0 &&
                                       layout->component + components <= 4),
                "the Component does not fit the type");
    uint32_t locations = (components + 3) / 4, slot = slot_of_location(r, layout, locations);
    struct stage_scalar scalar = {.type = scalar_type(type),
                                  .builtin = NOT_BUILT_IN,
                                  .decorated = layout->decorated,
                                  .index = layout->vertex};
    struct stage_scalar *next = layout->next;
    uint32_t first = 4 * slot + layout->component;
    for (uint32_t at = 0; at < components; at += width, next++) {
        *next = scalar;
        next->place = (uint8_t)(first + at);
        next->goes_on = at >= 4;
    }
    layout->next = next;
    layout->location += locations;
}

static void lay_out(struct reader *r, struct layout *layout, const struct type *type);

static void lay_out_members(struct reader *r, struct layout *layout, const struct type *type)
{
    uint16_t outer = layout->decorated;
    spv_spend(r, type->length);
    for (const struct member *member = type->members; member < type->members + type->length;
         member++) {
        layout->decorated = outer | member->decorated;
        layout->component = member->component == NOT_STATED ? 0 : member->component;
        if (member->location != NOT_STATED)
            layout->location = member->location;
        if (member->builtin != NOT_STATED)
            lay_out_builtin(r, layout, member->type, member->builtin);
        else
            lay_out(r, layout, member->type);
    }
    layout->decorated = outer;
}

/* The depth of types bounds the recursion. */
static void lay_out(struct reader *r, struct layout *layout, const struct type *type)
{
    if (!type->scalar_count)
        return;
    if (type->kind == TYPE_STRUCT) {
        lay_out_members(r, layout, type);
    } else if (type->kind == TYPE_ARRAY || type->kind == TYPE_MATRIX) {
        for (uint32_t i = 0; i < type->length; i++)
            lay_out(r, layout, type->element);
    } else {
        lay_out_vector(r, layout, type);
    }
}

/* The outer array of a per-vertex input is over the vertices, and takes no locations. */
static void lay_out_vertices(struct reader *r, struct layout *layout, const struct type *type)
{
    spv_require(r, type->kind == TYPE_ARRAY && type->length <= 3,
                "a per-vertex input is an array of at most three");
    uint32_t location = layout->location;
    for (uint32_t vertex = 0; vertex < type->length; vertex++) {
        layout->vertex = (uint8_t)vertex;
        layout->location = location;
        lay_out(r, layout, type->element);
    }
}

static bool is_per_vertex(const struct id *id)
{
    const struct type *type = id->type->element;
    const struct type *block = type->kind == TYPE_ARRAY ? type->element : type;
    bool by_member = block->kind == TYPE_STRUCT && block->length &&
                     block->members[0].decorated & DECORATED_PER_VERTEX;
    return by_member || id->decorated & DECORATED_PER_VERTEX;
}

static void lay_out_variable(struct reader *r, const struct id *id, struct stage_scalar *scalars)
{
    struct layout layout = {
        .next = scalars,
        .location = NO_LOCATION,
        .decorated = id->decorated,
        .is_output = id->type->storage_class == SpvStorageClassOutput,
    };
    uint32_t source = 0;
    for (uint32_t at = id->decorations; at; at = r->decorations.items[at].next) {
        const struct decoration *decoration = &r->decorations.items[at];
        switch (decoration->kind) {
        case SpvDecorationBuiltIn:
            lay_out_builtin(r, &layout, id->type->element, decoration->operand);
            return;
        case SpvDecorationLocation: layout.location = decoration->operand; break;
        case SpvDecorationComponent: layout.component = decoration->operand; break;
        case SpvDecorationIndex: source = decoration->operand; break;
        }
    }
    bool of_fragment = spv_stage(r) == IR_STAGE_FRAGMENT;
    spv_require(r, source <= (of_fragment && layout.is_output), "the Index is out of range");
    layout.is_second_source = source;
    if (of_fragment && !layout.is_output && is_per_vertex(id))
        lay_out_vertices(r, &layout, id->type->element);
    else
        lay_out(r, &layout, id->type->element);
}

struct pointer spv_place_stage_variable(struct reader *r, const struct global *global)
{
    const struct type *type = global->id->type->element;
    bool is_output = global->id->type->storage_class == SpvStorageClassOutput;
    spv_require(r, !is_output || r->stage, "a compute shader has no outputs");
    if (type->scalar_count > MAX_STAGE_SCALARS)
        spv_unsupported(r, "the variable needs more than the %u locations", LOCATION_COUNT);
    struct stage_variable *variable = ARENA_RAW(r->arena, struct stage_variable, 1);
    *variable = (struct stage_variable){
        .scalars = ARENA_RAW(r->arena, struct stage_scalar, type->scalar_count),
        .count = type->scalar_count,
        .position = global->position,
    };
    lay_out_variable(r, global->id, variable->scalars);
    if (is_output)
        variable->variables = spv_new_variables(r, type);
    if (is_output && global->id->uses)
        VECTOR_PUSH(r->arena, r->stage->outputs, variable);
    else if (r->stage && global->id->uses)
        VECTOR_PUSH(r->arena, r->stage->inputs, variable);
    return (struct pointer){.pointee = type,
                            .residence = IN_STAGE,
                            .read_only = !is_output,
                            .stage = {.variable = variable}};
}

static uint32_t greatest_common_divisor(uint32_t a, uint32_t b)
{
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

void spv_step_in_stage(struct reader *r, struct pointer *pointer, ir_value index)
{
    struct stage_place *place = &pointer->stage;
    uint32_t stride = pointer->pointee->element->scalar_count;
    ir_value scalars = op_int(r, IR_imul, spv_resize(r, index, IR_B32, false), stride);
    place->further = place->further ? op2(r, IR_iadd, place->further, scalars) : scalars;
    place->step = (uint16_t)greatest_common_divisor(place->step, stride);
    place->reach += (uint16_t)((pointer->pointee->length - 1) * stride);
    pointer->pointee = pointer->pointee->element;
}

/* The next distance from a scalar to another that the dynamic indices may mean; 0 after the last.
 */
static uint32_t next_distance(const struct stage_place *place, uint32_t scalar, uint32_t distance)
{
    const struct stage_scalar *scalars = &place->variable->scalars[scalar];
    while (place->step && (distance += place->step) <= place->reach)
        if (scalars[distance].type == scalars->type)
            return distance;
    return 0;
}

static ir_value load_scalar(struct reader *r, const struct stage_variable *variable, uint32_t index,
                            const struct sampling *sampling)
{
    const struct stage_scalar *scalar = &variable->scalars[index];
    if (variable->variables)
        return ir_get(r->builder, variable->variables + index);
    return scalar->builtin == NOT_BUILT_IN ? spv_input(r, scalar, sampling)
                                           : spv_builtin(r, scalar, sampling);
}

void spv_load_from_stage(struct reader *r, const struct pointer *pointer,
                         const struct sampling *sampling, ir_value *values)
{
    const struct stage_place *place = &pointer->stage;
    for (uint32_t i = 0; i < pointer->pointee->scalar_count; i++) {
        uint32_t scalar = place->first + i;
        values[i] = load_scalar(r, place->variable, scalar, sampling);
        for (uint32_t distance = 0; (distance = next_distance(place, scalar, distance));) {
            ir_value other = load_scalar(r, place->variable, scalar + distance, sampling);
            values[i] = choose(r, op_int(r, IR_ieq, place->further, distance), other, values[i]);
        }
    }
}

static void store_scalar(struct reader *r, const struct stage_place *place, uint32_t scalar,
                         uint32_t distance, ir_value value)
{
    ir_variable variable = place->variable->variables + scalar + distance;
    struct stage_scalar *stored = &place->variable->scalars[scalar + distance];
    stored->written = true;
    if (stored->builtin == SpvBuiltInClipDistance || stored->builtin == SpvBuiltInCullDistance)
        r->stage->writes_distances = true;
    if (place->reach) {
        ir_value old = ir_get(r->builder, variable);
        value = choose(r, op_int(r, IR_ieq, place->further, distance), value, old);
    }
    ir_set(r->builder, variable, value);
}

void spv_store_to_stage(struct reader *r, const struct pointer *pointer, const ir_value *values)
{
    const struct stage_place *place = &pointer->stage;
    for (uint32_t i = 0; i < pointer->pointee->scalar_count; i++) {
        uint32_t scalar = place->first + i, distance = 0;
        do
            store_scalar(r, place, scalar, distance, values[i]);
        while ((distance = next_distance(place, scalar, distance)));
    }
}
