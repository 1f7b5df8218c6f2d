/* Takes a vertex stage's positions, parameters and primitives, and holds them to its registers. */
#include "draw_vertex.h"

enum { RING_INDEX_STRIDE = 32, PARAMETER_BYTES = 16 };
enum position_vector { POSITION, MISC, LOW_DISTANCES, HIGH_DISTANCES, NO_VECTOR };

static struct vertex_group *group_of(const struct vertex_run *run, const struct wave *wave)
{
    return &run->groups[wave->group - wave->machine->groups];
}

static struct draw_vertex *vertex_of(const struct vertex_run *run, const struct wave *wave,
                                     unsigned lane)
{
    uint32_t thread = wave->index * wave->size + lane;
    return &run->geometry->vertices[group_of(run, wave)->first_vertex + thread];
}

/* Position exports are numbered without the vectors that are off. */
static enum position_vector vector_of(uint32_t control, unsigned number)
{
    uint32_t present = 1 | field(control, 21, 3) << 1;
    for (; number && present; number--)
        present &= present - 1;
    return present ? first_lane(present) : NO_VECTOR;
}

static unsigned channels_used(const struct vertex_run *run, enum position_vector vector)
{
    uint32_t control = run->geometry->output_control;
    unsigned viewport = run->stage->viewport_in_w ? 8 : 4;
    unsigned distances = field(control, 0, 8) | field(control, 8, 8);
    switch (vector) {
    case POSITION: return 0; /* a shader need not write it if nothing is rasterized */
    case MISC:
        return (control & USES_POINT_SIZE ? 1 : 0) | (control & USES_SHADING_RATE ? 2 : 0) |
               (control & USES_LAYER ? 4 : 0) | (control & USES_VIEWPORT ? viewport : 0);
    case LOW_DISTANCES: return distances & 15;
    default: return distances >> 4;
    }
}

static uint32_t *vector_in(struct draw_vertex *vertex, enum position_vector vector)
{
    uint32_t *vectors[] = {vertex->position, vertex->misc, vertex->distances,
                           vertex->distances + 4};
    return vectors[vector];
}

static void copy_channels(uint32_t *to, const struct export_data *export, unsigned lane)
{
    for (unsigned channel = 0; channel < 4; channel++)
        if (export->data[channel])
            to[channel] = export->data[channel][lane];
}

static void require_lanes(struct wave *wave, const struct export_data *export, uint64_t lanes,
                          const char *what)
{
    if (export->lanes != lanes)
        report(wave->machine, "bad-export", "EXEC is %#llx, and the lanes with %s are %#llx",
               (unsigned long long)export->lanes, what, (unsigned long long)lanes);
}

static const uint8_t *in_ring(const struct vertex_run *run, const struct wave *wave, unsigned lane,
                              unsigned parameter)
{
    const struct draw_vertex_stage *stage = run->stage;
    unsigned thread = wave->index * wave->size + lane;
    unsigned parameters = stage->vertex_parameters + stage->primitive_parameters;
    unsigned unit = thread / RING_INDEX_STRIDE * parameters + parameter;
    return stage->ring + group_of(run, wave)->ring_offset + unit * RING_UNIT +
           thread % RING_INDEX_STRIDE * PARAMETER_BYTES;
}

/* On gfx11, pixel waves can start and read the ring as soon as a position or a primitive is out. */
static void read_ring(const struct vertex_run *run, const struct wave *wave, uint64_t lanes,
                      unsigned first, unsigned count)
{
    for (unsigned parameter = first; run->stage->ring && parameter < first + count; parameter++)
        for_each_lane(lane, lanes)
        {
            memcpy(vertex_of(run, wave, lane)->parameters[parameter],
                   in_ring(run, wave, lane, parameter), PARAMETER_BYTES);
        }
}

static void check_ring_kept(const struct vertex_run *run, const struct wave *wave, uint64_t lanes,
                            unsigned first, unsigned count, const char *export)
{
    for (unsigned parameter = first; run->stage->ring && parameter < first + count; parameter++) {
        for_each_lane(lane, lanes)
        {
            if (memcmp(vertex_of(run, wave, lane)->parameters[parameter],
                       in_ring(run, wave, lane, parameter), PARAMETER_BYTES) != 0)
                report_at_end(wave, "attribute-ring",
                              "parameter %u of lane %u reached the ring after the %s export",
                              parameter, (unsigned)lane, export);
        }
    }
}

static void take_position(const struct vertex_run *run, struct wave *wave, struct vertex_wave *own,
                          const struct export_data *export)
{
    uint32_t control = run->geometry->output_control;
    unsigned number = export->target - EXPORT_POSITION;
    enum position_vector vector = vector_of(control, number);
    if (vector == NO_VECTOR)
        report(wave->machine, "bad-export", "SPI_SHADER_POS_FORMAT has no pos%u", number);
    if (number != own->positions++)
        report(wave->machine, "bad-export", "pos%u comes where pos%u is due", number,
               own->positions - 1);
    if (export->done != (vector_of(control, number + 1) == NO_VECTOR))
        report(wave->machine, "bad-export", "%s",
               export->done ? "it has `done`, and SPI_SHADER_POS_FORMAT lists another position"
                            : "the last position export lacks `done`");
    if (channels_used(run, vector) & ~export->enabled)
        report(wave->machine, "bad-export", "it has channels %#x, and PA_CL_VS_OUT_CNTL uses %#x",
               export->enabled, channels_used(run, vector));
    require_lanes(wave, export, own->vertex_lanes, "a vertex");
    for_each_lane(lane, export->lanes)
    {
        uint32_t *values = vector_in(vertex_of(run, wave, lane), vector);
        copy_channels(values, export, lane);
        if (vector == MISC && run->stage->viewport_in_w)
            values[2] = field(values[2], 0, 16) | values[3] << 16;
    }
    if (number == 0)
        read_ring(run, wave, own->vertex_lanes, 0, run->stage->vertex_parameters);
}

static void take_parameter(const struct vertex_run *run, struct wave *wave,
                           const struct vertex_wave *own, const struct export_data *export)
{
    unsigned parameter = export->target - EXPORT_PARAMETER;
    unsigned count = run->stage->vertex_parameters + run->stage->primitive_parameters;
    if (parameter >= count)
        report(wave->machine, "bad-export", "SPI_VS_OUT_CONFIG counts %u parameter(s)", count);
    uint64_t lanes =
        parameter < run->stage->vertex_parameters ? own->vertex_lanes : own->primitive_lanes;
    if (export->lanes & ~lanes)
        require_lanes(wave, export, lanes, "this parameter");
    for_each_lane(lane, export->lanes)
    {
        copy_channels(vertex_of(run, wave, lane)->parameters[parameter], export, lane);
    }
}

static void take_primitives(const struct vertex_run *run, struct wave *wave,
                            struct vertex_wave *own, const struct export_data *export)
{
    const struct vertex_group *group = group_of(run, wave);
    if (own->exported_primitives || !export->done || export->enabled != 1)
        report(wave->machine, "bad-export",
               "primitives are exported once, in x alone, with `done`");
    own->exported_primitives = true;
    require_lanes(wave, export, own->primitive_lanes, "a primitive");
    for_each_lane(lane, export->lanes)
    {
        struct draw_primitive *primitive = &group->primitives[wave->index * wave->size + lane];
        primitive->is_null = export->data[0][lane] >> 31;
        for (unsigned corner = 0; corner < run->geometry->corners && !primitive->is_null;
             corner++) {
            unsigned bits = run->stage->index_bits;
            unsigned thread = field(export->data[0][lane], (bits + 1) * corner, bits);
            if (thread >= group->vertex_count)
                report(wave->machine, "bad-export", "lane %u names vertex %u of %u", (unsigned)lane,
                       thread, group->vertex_count);
            primitive->vertices[corner] = group->first_vertex + thread;
        }
    }
    read_ring(run, wave, own->primitive_lanes, run->stage->vertex_parameters,
              run->stage->primitive_parameters);
}

/* The other waves' exports stall until the first wave's request arrives. */
static void require_allocation(const struct vertex_run *run, struct wave *wave)
{
    if (run->stage->sends_allocation && wave->index == 0 && !group_of(run, wave)->allocated)
        report(wave->machine, "ngg-allocation", "it comes before GS_ALLOC_REQ");
}

void take_vertex_export(void *context, struct wave *wave, const struct export_data *export)
{
    const struct vertex_run *run = context;
    struct vertex_wave *own = &group_of(run, wave)->waves[wave->index];
    unsigned target = export->target;
    if (export->compressed)
        report(wave->machine, "bad-export", "a vertex stage's exports have 32-bit channels");
    if (target >= EXPORT_PARAMETER && wave->generation < GFX11) {
        take_parameter(run, wave, own, export);
    } else if (target >= EXPORT_POSITION && target <= EXPORT_POSITION + MAX_POSITIONS) {
        require_allocation(run, wave);
        take_position(run, wave, own, export);
    } else if (target == EXPORT_PRIMITIVE && run->stage->ngg) {
        require_allocation(run, wave);
        take_primitives(run, wave, own, export);
    } else {
        report(wave->machine, "bad-export", "this vertex stage has no target %u", target);
    }
}

void take_vertex_message(void *context, struct wave *wave, unsigned message, uint32_t m0)
{
    const struct vertex_run *run = context;
    struct vertex_group *group = group_of(run, wave);
    struct machine *machine = wave->machine;
    if (message != MESSAGE_GS_ALLOC_REQ)
        report(machine, "unsupported", "message %u from a vertex stage", message);
    if (!run->stage->sends_allocation)
        report(machine, "ngg-allocation", "VGT_SHADER_STAGES_EN says that no request is sent");
    if (wave->index != 0 || group->allocated)
        report(machine, "ngg-allocation", "a subgroup's first wave asks, and only once");
    if (m0 != (group->vertex_count | group->primitive_count << 12))
        report(machine, "ngg-allocation",
               "M0 asks for %u vertices and %u primitives, and the subgroup has %u and %u",
               field(m0, 0, 12), m0 >> 12, group->vertex_count, group->primitive_count);
    group->allocated = true;
}

void finish_vertex_group(const struct vertex_run *run, const struct vertex_group *group)
{
    const struct draw_vertex_stage *stage = run->stage;
    for (unsigned i = 0; i < group->workgroup->wave_count; i++) {
        const struct wave *wave = &group->workgroup->waves[i];
        const struct vertex_wave *own = &group->waves[i];
        if (own->vertex_lanes &&
            vector_of(run->geometry->output_control, own->positions) != NO_VECTOR)
            report_at_end(wave, "missing-export", "it has not exported pos%u", own->positions);
        if (own->primitive_lanes && !own->exported_primitives)
            report_at_end(wave, "missing-export", "it has not exported its primitives");
        if (stage->awaits_ring) {
            read_ring(run, wave, own->vertex_lanes, 0, stage->vertex_parameters);
            read_ring(run, wave, own->primitive_lanes, stage->vertex_parameters,
                      stage->primitive_parameters);
            continue;
        }
        check_ring_kept(run, wave, own->vertex_lanes, 0, stage->vertex_parameters, "position");
        check_ring_kept(run, wave, own->primitive_lanes, stage->vertex_parameters,
                        stage->primitive_parameters, "primitive");
    }
}
