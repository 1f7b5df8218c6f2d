/* Fetching vertex attributes. A binding's descriptor gives the address and the stride; the format
 * and the offset are in the instruction. */
#include "backend/select/launch.h"
#include "ir/formats.h"

enum { BUFFER_OFFSET_RANGE = 4096, FLOAT_ONE = 0x3f800000 };

/* The part of an attribute that one location has. 64-bit channels count as two of 32 bits. */
struct fetch {
    const struct ir_vertex_binding *binding;
    const struct ir_format *format;
    uint32_t offset_bytes, end_bytes; /* the end is the whole attribute's */
    unsigned channels, bits;
};

/* A layout that typed loads convert, and its numbers; docs/descriptors.md has the same table. */
static const struct typed_layout {
    uint8_t bits, channels;
    uint8_t numbers[ISA_FORMAT_TABLES];
} typed_layouts[] = {
    {8, 1, {1, 1, 1}},    {8, 2, {3, 14, 14}},   {8, 4, {10, 56, 42}}, {16, 1, {2, 7, 7}},
    {16, 2, {5, 23, 23}}, {16, 4, {12, 65, 51}}, {10, 4, {9, 50, 36}}, {11, 3, {6, 36, 30}},
};

static const struct typed_layout *typed_layout(unsigned bits, unsigned channels)
{
    for (size_t i = 0; i < ARRAY_LENGTH(typed_layouts); i++)
        if (typed_layouts[i].bits == bits && typed_layouts[i].channels == channels)
            return &typed_layouts[i];
    return NULL;
}

static unsigned typed_format(const struct selector *s, const struct fetch *fetch, unsigned channels)
{
    enum { GCN_FLOAT = 7, FLOAT_PLACE = 6 };
    _Static_assert(IR_UNORM == 0 && IR_SINT == 5, "these are in the hardware's order");
    enum isa_format_table table = isa_traits(s->target)->format_table;
    unsigned number = typed_layout(fetch->bits, channels)->numbers[table];
    unsigned numeric = fetch->format->numeric;
    if (table == ISA_GCN_FORMATS)
        return number | (numeric <= IR_SINT ? numeric : GCN_FLOAT) << 4;
    return numeric == IR_UFLOAT ? number : number + (numeric == IR_SFLOAT ? FLOAT_PLACE : numeric);
}

static bool is_packed(const struct ir_format *format)
{
    return format->bits[0] % 8;
}

static bool is_fetchable(const struct ir_format *format)
{
    return format->numeric != IR_SRGB &&
           (!is_packed(format) || typed_layout(format->bits[0], format->channels));
}

static const struct ir_vertex_binding *find_binding(const struct selector *s, uint32_t number)
{
    const struct ir_graphics *graphics = &s->module->interface.graphics;
    if (number >= MAX_VERTEX_BINDINGS)
        fail(s->mir->context, FAILURE_UNSUPPORTED, "vertex binding %u is beyond the %d there are",
             number, MAX_VERTEX_BINDINGS);
    for (uint32_t i = 0; i < graphics->vertex_bindings.count; i++)
        if (graphics->vertex_bindings.items[i].binding == number)
            return &graphics->vertex_bindings.items[i];
    fail(s->mir->context, FAILURE_INTERNAL, "vertex binding %u is not described", number);
}

static struct fetch find_fetch(const struct selector *s, uint32_t location)
{
    const struct ir_graphics *graphics = &s->module->interface.graphics;
    for (uint32_t i = 0; i < graphics->attributes.count; i++) {
        const struct ir_vertex_attribute *attribute = &graphics->attributes.items[i];
        uint32_t part = location - attribute->location;
        const struct ir_format *format = part < 2 ? ir_find_format(attribute->format) : NULL;
        if (!format || 16 * part >= format->bytes)
            continue;
        if (!is_fetchable(format))
            fail(s->mir->context, FAILURE_UNSUPPORTED,
                 "the hardware cannot fetch the attribute at location %u as VK_FORMAT_%s", location,
                 format->name);
        bool is_wide = format->bits[0] == 64;
        return (struct fetch){
            .binding = find_binding(s, attribute->binding),
            .format = format,
            .offset_bytes = attribute->offset_bytes + 16 * part,
            .end_bytes = attribute->offset_bytes + format->bytes,
            .channels = is_wide ? min_u32(2 * format->channels - 4 * part, 4) : format->channels,
            .bits = is_wide ? 32 : format->bits[0],
        };
    }
    fail(s->mir->context, FAILURE_INTERNAL, "no attribute has location %u", location);
}

void survey_attribute(struct selector *s, const struct ir_inst *inst)
{
    const struct ir_vertex_binding *binding = find_fetch(s, inst->aux).binding;
    s->mir->kernel->vertex.fetched_locations |= 1U << inst->aux;
    s->vertex->fetched_bindings |= 1U << binding->binding;
    if (binding->per_instance && !binding->divisor)
        s->launch->draw_values |= 1U << IR_BASE_INSTANCE;
    else
        need_lane_value(s, binding->per_instance ? IR_INSTANCE_INDEX : IR_VERTEX_INDEX);
}

/* Exact for every 32-bit number: Granlund and Montgomery, "Division by invariant integers using
 * multiplication", figure 4.1. */
static mir_operand divide(struct selector *s, mir_operand number, uint32_t divisor)
{
    unsigned shift = highest_bit(divisor);
    if (is_power_of_two(divisor))
        return shift ? integer_op(s, IR_lshr, number, mir_constant(shift)) : number;
    uint64_t excess = ((uint64_t)2 << shift) - divisor;
    mir_operand multiplier = mir_constant((uint32_t)((excess << 32) / divisor + 1));
    mir_operand high = valu(s, V_MUL_HI_U32, number, multiplier, MIR_NONE);
    mir_operand half =
        integer_op(s, IR_lshr, integer_op(s, IR_isub, number, high), mir_constant(1));
    return integer_op(s, IR_lshr, integer_op(s, IR_iadd, half, high), mir_constant(shift));
}

static mir_operand compute_index(struct selector *s, const struct ir_vertex_binding *binding)
{
    if (!binding->per_instance)
        return lane_value(s, IR_VERTEX_INDEX);
    mir_operand base = draw_value(s, IR_BASE_INSTANCE);
    if (!binding->divisor)
        return to_vgprs(s, &base, 1);
    return integer_op(s, IR_iadd, base, divide(s, s->launch->instance_id, binding->divisor));
}

static mir_operand element_index(struct selector *s, const struct ir_vertex_binding *binding)
{
    struct vertex_stage *vertex = s->vertex;
    struct fetched_binding *known = !binding->per_instance  ? &vertex->per_vertex
                                    : binding->divisor == 1 ? &vertex->per_instance
                                                            : &vertex->bindings[binding->binding];
    if (known->index_block != s->block) {
        known->index = compute_index(s, binding);
        known->index_block = s->block;
    }
    return known->index;
}

/* Neighbours are loaded together, by twos or fours, if the last of them is fetched from too: the
 * table may end there. */
static mir_operand binding_descriptor(struct selector *s, uint32_t binding)
{
    struct vertex_stage *vertex = s->vertex;
    if (vertex->bindings[binding].descriptor_block == s->block)
        return vertex->bindings[binding].descriptor;
    unsigned count = 4;
    for (; count > 1; count /= 2) {
        uint32_t fetched = vertex->fetched_bindings >> (binding & -count);
        if (fetched & 1 && fetched >> (count - 1) & 1)
            break;
    }
    uint32_t first = binding & -count;
    mir_operand descriptors = load_descriptors(s, vertex->buffer_table, 16 * first, count);
    for (unsigned i = 0; i < count; i++) {
        struct fetched_binding *known = &vertex->bindings[first + i];
        known->descriptor = mir_dword(descriptors, 4 * i);
        known->descriptor.dwords = 4;
        known->descriptor_block = s->block;
    }
    return vertex->bindings[binding].descriptor;
}

static struct vertex_source locate(struct selector *s, const struct fetch *fetch)
{
    uint32_t binding = fetch->binding->binding;
    struct vertex_source source = {.descriptor = binding_descriptor(s, binding),
                                   .flags = ISA_IDXEN};
    source.address = element_index(s, fetch->binding);
    if (!s->module->robust)
        return source;
    /* An SGPR offset takes no sure part in the hardware's range check. */
    uint32_t added_bytes = fetch->end_bytes > BUFFER_OFFSET_RANGE ? fetch->offset_bytes : 0;
    return checked_source(s, binding, source, added_bytes, fetch->end_bytes);
}

/* Vulkan aligns every attribute to its channel, or to all of a packed format. So one with an
 * aligned offset proves that each element of its binding is as aligned. */
static uint32_t element_alignment(const struct selector *s, uint32_t binding)
{
    const struct ir_graphics *graphics = &s->module->interface.graphics;
    uint32_t alignment = 1;
    for (uint32_t i = 0; i < graphics->attributes.count; i++) {
        const struct ir_vertex_attribute *attribute = &graphics->attributes.items[i];
        const struct ir_format *format = ir_find_format(attribute->format);
        uint32_t bytes = is_packed(format) ? format->bytes : format->bits[0] / 8U;
        if (attribute->binding == binding && attribute->offset_bytes % bytes == 0)
            alignment = max_u32(alignment, bytes);
    }
    return alignment;
}

/* How many channels one typed load takes. It has no layouts of three. */
static unsigned typed_channels(const struct selector *s, const struct fetch *fetch, unsigned first,
                               unsigned wanted)
{
    if (is_packed(fetch->format))
        return fetch->channels;
    unsigned bytes = fetch->bits / 8, channels = wanted == 3 ? 4 : wanted;
    if (first + channels > fetch->channels)
        channels = 2;
    if (!isa_traits(s->target)->aligns_typed_loads)
        return channels;
    uint32_t unaligned =
        element_alignment(s, fetch->binding->binding) | (fetch->offset_bytes + first * bytes);
    return min_u32(channels, max_u32((1U << lowest_bit(unaligned)) / bytes, 1));
}

/* Loads channels from `first` on, `wanted` at most. Returns them. */
static mir_operand load_channels(struct selector *s, const struct fetch *fetch,
                                 const struct vertex_source *source, unsigned first,
                                 unsigned wanted)
{
    static const struct ir_access access = {
        .space = IR_SPACE_BUFFER, .flags = IR_INVARIANT, .align_bytes = 1};
    static const uint16_t loads[2][4] = {
        {BUFFER_LOAD_B32, BUFFER_LOAD_B64, BUFFER_LOAD_B96, BUFFER_LOAD_B128},
        {TBUFFER_LOAD_FORMAT_X, TBUFFER_LOAD_FORMAT_XY, TBUFFER_LOAD_FORMAT_XYZ,
         TBUFFER_LOAD_FORMAT_XYZW},
    };
    bool is_typed = fetch->bits < 32;
    unsigned channels = is_typed ? typed_channels(s, fetch, first, wanted) : wanted;
    unsigned dwords = min_u32(channels, wanted);
    uint32_t offset = fetch->offset_bytes - source->added_bytes + first * fetch->bits / 8;
    mir_operand excess = mir_constant(offset - offset % BUFFER_OFFSET_RANGE);
    mir_operand scalar_offset = excess.value ? to_sgprs(s, &excess, 1) : MIR_NONE;

    struct mir_inst *load = emit(s, loads[is_typed][dwords - 1], new_vgprs(s, dwords),
                                 source->descriptor, source->address);
    load->isa.srcs[3] = scalar_offset;
    load->isa.flags = source->flags;
    load->isa.imm =
        isa_typed_offset(offset - excess.value, is_typed ? typed_format(s, fetch, channels) : 0);
    mir_add_access(s->mir, load, &access);
    return load->isa.defs[0];
}

/* -1 for a component that the format lacks. */
static int channel_of(const struct fetch *fetch, unsigned component)
{
    if (fetch->format->bits[0] == 64)
        return component < fetch->channels ? (int)component : -1;
    return ir_format_channel(fetch->format, component);
}

static mir_operand default_component(const struct ir_format *format, unsigned component)
{
    if (component < 3 || format->bits[0] == 64)
        return mir_constant(0);
    return mir_constant(ir_format_is_integer(format) ? 1 : FLOAT_ONE);
}

/* gfx803 converts a two-bit alpha as unsigned. The normalized values 0, 1/3, 2/3 and 1 happen to
 * have the field itself in the low bits of their exponents. */
static mir_operand restore_alpha_sign(struct selector *s, const struct fetch *fetch,
                                      mir_operand alpha)
{
    enum { EXPONENT = 23 };
    unsigned numeric = fetch->format->numeric;
    if (numeric != IR_SNORM && numeric != IR_SSCALED && numeric != IR_SINT)
        return alpha;
    if (numeric == IR_SSCALED)
        alpha = valu(s, V_CVT_U32_F32, alpha, MIR_NONE, MIR_NONE);
    alpha = valu(s, V_BFE_I32, alpha, mir_constant(numeric == IR_SNORM ? EXPONENT : 0),
                 mir_constant(2));
    if (numeric == IR_SNORM)
        alpha = integer_op(s, IR_smax, alpha, mir_constant(UINT32_MAX));
    return numeric == IR_SINT ? alpha : valu(s, V_CVT_F32_I32, alpha, MIR_NONE, MIR_NONE);
}

void select_attribute(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    struct fetch fetch = find_fetch(s, inst->aux);
    unsigned wanted = 0;
    for (unsigned i = 0; i < inst->components; i++)
        wanted = max_u32(wanted, (unsigned)(channel_of(&fetch, i) + 1));

    mir_operand channels[4] = {0};
    struct vertex_source source = locate(s, &fetch);
    for (unsigned done = 0; done < wanted;) {
        mir_operand loaded = load_channels(s, &fetch, &source, done, wanted - done);
        split(loaded, channels + done);
        done += loaded.dwords;
    }
    if (fetch.bits == 10 && wanted == 4 && isa_traits(s->target)->fetches_unsigned_alpha)
        channels[3] = restore_alpha_sign(s, &fetch, channels[3]);
    for (unsigned i = 0; i < inst->components; i++) {
        int channel = channel_of(&fetch, i);
        out[i] = channel < 0 ? default_component(fetch.format, i) : channels[channel];
    }
}
