/* Handing a vertex to the rasterizer: position exports, and parameters by export or, from gfx11 on,
 * through the attribute ring. docs/abi-graphics.md has the layouts. */
#include "backend/select/launch.h"

enum { MAX_POSITION_EXPORTS = 4, FLOAT_ONE = 0x3f800000 };

_Static_assert(IR_SLOT_DISTANCES == 33 && IR_SLOT_VIEWPORT == 37 && IR_SLOT_PRIMITIVE_ID == 39 &&
                   IR_SLOT_POINT_COORD == 40,
               "loaders know these slots by number");

void survey_vertex_output(struct selector *s, const struct ir_inst *inst)
{
    s->vertex->written[inst->aux / 4] |= 1U << inst->aux % 4;
}

static bool is_varying(unsigned slot)
{
    return slot < IR_SLOT_POSITION || slot == IR_SLOT_DISTANCES || slot == IR_SLOT_DISTANCES + 1 ||
           slot == IR_SLOT_VIEWPORT;
}

static void add_parameter(struct selector *s, enum ir_slot slot, uint8_t components,
                          enum isa_varying_mode mode)
{
    struct isa_kernel *kernel = s->mir->kernel;
    if (kernel->varying_count == ISA_MAX_VARYINGS)
        fail(s->mir->context, FAILURE_UNSUPPORTED,
             "a vertex shader can export at most %d varyings, built-in ones included",
             ISA_MAX_VARYINGS);
    kernel->varyings[kernel->varying_count++] =
        (struct isa_varying){(uint8_t)slot, components, (uint8_t)mode};
}

static void list_parameters(struct selector *s)
{
    const struct isa_kernel *kernel = s->mir->kernel;
    for (unsigned slot = 0; slot < IR_SLOT_COUNT; slot++)
        if (s->vertex->written[slot] && is_varying(slot))
            add_parameter(s, slot, s->vertex->written[slot], ISA_INTERPOLATED);
    if (!kernel->vertex.exports_primitive_id)
        return;
    /* The hardware counts at least one parameter of the vertex before those of the primitive. */
    if (isa_is_ngg(kernel) && !kernel->varying_count)
        add_parameter(s, IR_SLOT_POSITION, 1, ISA_INTERPOLATED);
    add_parameter(s, IR_SLOT_PRIMITIVE_ID, 1, isa_is_ngg(kernel) ? ISA_PER_PRIMITIVE : ISA_FLAT);
}

/* Those of a primitive are left to mir_export_primitives(). */
static unsigned vertex_parameters(const struct isa_kernel *kernel)
{
    return kernel->varying_count - (isa_is_ngg(kernel) && kernel->vertex.exports_primitive_id);
}

/* gl_PerVertex declares distances in shaders that never write them. */
static void count_distances(struct selector *s)
{
    const struct ir_graphics *graphics = &s->module->interface.graphics;
    struct isa_vertex_facts *facts = &s->mir->kernel->vertex;
    const uint8_t *slots = s->vertex->written + IR_SLOT_DISTANCES;
    unsigned written = slots[0] | slots[1] << 4;
    facts->clip_distances = written ? graphics->clip_distances : 0;
    facts->cull_distances = written >> graphics->clip_distances ? graphics->cull_distances : 0;
}

void finish_vertex_survey(struct selector *s)
{
    struct isa_vertex_facts *facts = &s->mir->kernel->vertex;
    const uint8_t *written = s->vertex->written;
    bool is_multiview = s->module->interface.graphics.view_mask;
    if (is_multiview)
        s->launch->draw_values |= 1U << IR_VIEW_INDEX;
    facts->writes_point_size = written[IR_SLOT_POINT_SIZE];
    facts->writes_layer = written[IR_SLOT_LAYER] || is_multiview;
    facts->writes_viewport = written[IR_SLOT_VIEWPORT];
    facts->writes_shading_rate =
        written[IR_SLOT_SHADING_RATE] && isa_traits(s->target)->has_shading_rates;
    facts->exports_primitive_id = s->mir->options.export_primitive_id;
    count_distances(s);
    list_parameters(s);
}

static bool stores_parameters(const struct selector *s)
{
    return isa_has_attribute_ring(s->target) && s->mir->kernel->varying_count;
}

void begin_vertex_stage(struct selector *s)
{
    struct vertex_stage *vertex = s->vertex;
    if (vertex->fetched_bindings)
        vertex->buffer_table = table_address(s, ISA_VERTEX_BUFFER_TABLE);
    if (stores_parameters(s))
        vertex->attribute_ring =
            load_descriptors(s, table_address(s, ISA_GLOBAL_TABLE), ISA_ATTRIBUTE_RING, 1);
}

static mir_operand output_or(struct selector *s, unsigned slot, unsigned component,
                             mir_operand fill)
{
    if (slot == IR_SLOT_PRIMITIVE_ID && !component)
        return s->launch->primitive_id;
    ir_value value = s->outputs[4 * slot + component];
    return value ? operand_of(s, value) : fill;
}

static mir_operand output(struct selector *s, unsigned slot, unsigned component)
{
    return output_or(s, slot, component, MIR_NONE);
}

/* What one export carries: VGPRs, and MIR_NONE for the channels that it leaves out. */
struct vector {
    mir_operand channels[4];
};

static struct vector in_vgprs(struct selector *s, struct vector vector)
{
    for (unsigned i = 0; i < 4; i++)
        if (vector.channels[i].kind)
            vector.channels[i] = to_vgprs(s, &vector.channels[i], 1);
    return vector;
}

static void export_vector(struct selector *s, const struct vector *vector, unsigned target)
{
    struct mir_inst *inst = emit(s, EXP, MIR_NONE, MIR_NONE, MIR_NONE);
    memcpy(inst->isa.srcs, vector->channels, sizeof vector->channels);
    inst->isa.imm = (int32_t)target;
}

static mir_operand at_most_two_pixels(struct selector *s, mir_operand rate, uint32_t log2_mask)
{
    return integer_op(s, IR_umin, integer_op(s, IR_and, rate, mir_constant(log2_mask)),
                      mir_constant(1));
}

static mir_operand shading_rate(struct selector *s)
{
    enum { VULKAN_HEIGHT = 0x3, VULKAN_WIDTH = 0xc };
    mir_operand rate = output(s, IR_SLOT_SHADING_RATE, 0);
    mir_operand width = at_most_two_pixels(s, rate, VULKAN_WIDTH);
    mir_operand height = at_most_two_pixels(s, rate, VULKAN_HEIGHT);
    const struct isa_traits *traits = isa_traits(s->target);
    return valu(s, V_LSHL_OR_B32, width, mir_constant(traits->rate_width_bit),
                integer_op(s, IR_shl, height, mir_constant(traits->rate_height_bit)));
}

static void add_layer_and_viewport(struct selector *s, struct vector *misc)
{
    mir_operand layer = s->module->interface.graphics.view_mask ? draw_value(s, IR_VIEW_INDEX)
                                                                : output(s, IR_SLOT_LAYER, 0);
    mir_operand viewport = output(s, IR_SLOT_VIEWPORT, 0);
    misc->channels[2] = layer;
    if (isa_traits(s->target)->viewport_has_channel)
        misc->channels[3] = viewport;
    else if (viewport.kind)
        misc->channels[2] = valu(s, V_LSHL_OR_B32, viewport, mir_constant(16),
                                 layer.kind ? layer : mir_constant(0));
}

/* Returns how many there are. */
static unsigned gather_positions(struct selector *s, struct vector out[MAX_POSITION_EXPORTS])
{
    const struct isa_vertex_facts *facts = &s->mir->kernel->vertex;
    struct vector position, misc = {0};
    for (unsigned i = 0; i < 4; i++)
        position.channels[i] =
            output_or(s, IR_SLOT_POSITION, i, mir_constant(i == 3 ? FLOAT_ONE : 0));
    unsigned count = 0;
    out[count++] = in_vgprs(s, position);

    misc.channels[0] = output(s, IR_SLOT_POINT_SIZE, 0);
    misc.channels[1] = facts->writes_shading_rate ? shading_rate(s) : MIR_NONE;
    add_layer_and_viewport(s, &misc);
    if (misc.channels[0].kind || misc.channels[1].kind || misc.channels[2].kind ||
        misc.channels[3].kind)
        out[count++] = in_vgprs(s, misc);

    unsigned distances = facts->clip_distances + facts->cull_distances;
    for (unsigned first = 0; first < distances; first += 4) {
        struct vector four = {0};
        for (unsigned i = 0; i < 4 && first + i < distances; i++)
            four.channels[i] = output_or(s, IR_SLOT_DISTANCES + first / 4, i, mir_constant(0));
        out[count++] = in_vgprs(s, four);
    }
    return count;
}

static void export_parameters(struct selector *s)
{
    const struct isa_kernel *kernel = s->mir->kernel;
    for (unsigned i = 0; i < vertex_parameters(kernel); i++) {
        struct vector parameter;
        for (unsigned k = 0; k < 4; k++)
            parameter.channels[k] = output(s, kernel->varyings[i].slot, k);
        parameter = in_vgprs(s, parameter);
        export_vector(s, &parameter, ISA_TARGET_PARAM0 + i);
    }
}

static mir_operand ring_descriptor(struct selector *s)
{
    mir_operand ring = s->vertex->attribute_ring, stride = mir_dword(ring, 1);
    uint32_t increase = isa_ring_stride_increase(s->mir->kernel);
    if (increase) {
        mir_make_mutable(s->mir, ring);
        emit(s, S_ADD_U32, mir_updated(stride), stride, mir_constant(increase));
    }
    return ring;
}

static void store_parameters(struct selector *s)
{
    static const struct ir_access access = {.space = IR_SPACE_BUFFER, .align_bytes = 4};
    static const uint16_t stores[] = {BUFFER_STORE_B32, BUFFER_STORE_B64, BUFFER_STORE_B96,
                                      BUFFER_STORE_B128};
    const struct isa_kernel *kernel = s->mir->kernel;
    mir_operand descriptor = ring_descriptor(s), lane;
    mir_operand place =
        salu(s, S_AND_B32, s->launch->ring_offset, mir_constant(ISA_RING_PLACE_MASK));
    mir_operand offset = salu(s, S_LSHL_B32, place, mir_constant(ISA_RING_PLACE_BYTES_LOG2));
    select_subgroup(s, &(struct ir_inst){.op = IR_lane_id, .type = IR_B32}, &lane);

    for (unsigned i = 0; i < vertex_parameters(kernel); i++) {
        const struct isa_varying *varying = &kernel->varyings[i];
        unsigned first = lowest_bit(varying->components);
        unsigned dwords = highest_bit(varying->components) + 1 - first;
        mir_operand parts[4];
        for (unsigned k = 0; k < dwords; k++)
            parts[k] = output_or(s, varying->slot, first + k, mir_constant(0));
        mir_operand data = to_vgprs(s, parts, dwords);
        struct mir_inst *store = emit(s, stores[dwords - 1], MIR_NONE, descriptor, lane);
        store->isa.srcs[2] = data;
        store->isa.srcs[3] = offset;
        store->isa.flags = isa_ring_store_flags(s->target);
        store->isa.imm = (int32_t)(ISA_PARAMETER_BYTES * i + 4 * first);
        mir_add_access(s->mir, store, &access);
    }
}

/* RDNA may start fragments at the last position export, unless it has exported parameters to wait
 * for. So what they may read from memory must be there by then. */
static void await_stores(struct selector *s)
{
    static const struct ir_access release = {
        .scope = IR_SCOPE_DEVICE, .ordering = IR_RELEASE, .storage = IR_STORAGE_BUFFER};
    const struct isa_kernel *kernel = s->mir->kernel;
    bool rasterizes_early =
        isa_is_ngg(kernel) && (!kernel->varying_count || isa_has_attribute_ring(s->target));
    if ((stores_parameters(s) && isa_traits(s->target)->must_await_ring) ||
        (rasterizes_early && s->module->interface.graphics.writes_memory))
        mir_add_access(s->mir, emit(s, MIR_FENCE, MIR_NONE, MIR_NONE, MIR_NONE), &release);
}

void finish_vertex_stage(struct selector *s)
{
    if (stores_parameters(s))
        store_parameters(s);
    struct vector positions[MAX_POSITION_EXPORTS];
    unsigned count = gather_positions(s, positions);
    await_stores(s);
    for (unsigned i = 0; i < count; i++)
        export_vector(s, &positions[i], (ISA_TARGET_POS0 + i) | (i + 1 == count ? ISA_DONE : 0));
    if (!isa_has_attribute_ring(s->target))
        export_parameters(s);
}
