/* Launches a hardware VS or an NGG shader. Primitives fill a group in order, across instances, and
 * share the vertices that the group already has. */
#include "draw_vertex.h"

enum { GROUP_INFO_SGPR = 2, WAVE_INFO_SGPR = 3, SCRATCH_OR_RING_SGPR = 5 };

/* A hardware VS gets the primitive's id with each vertex, so it can share none. */
static unsigned add_vertex(const struct draw_vertex_stage *stage, struct vertex_group *group,
                           struct vertex_source source)
{
    bool shares = stage->ngg || stage->primitive_id_vgpr < 0;
    for (unsigned i = 0; shares && i < group->vertex_count; i++)
        if (group->sources[i].id == source.id && group->sources[i].instance == source.instance)
            return i;
    group->sources[group->vertex_count] = source;
    return group->vertex_count++;
}

static void fill_group(const struct vertex_run *run, struct vertex_group *group, unsigned available)
{
    const struct draw_vertex_stage *stage = run->stage;
    unsigned corners = run->geometry->corners;
    while (group->primitive_count < at_most(available, stage->group_primitives) &&
           group->vertex_count + corners <= stage->group_vertices) {
        struct draw_primitive *primitive = &group->primitives[group->primitive_count];
        for (unsigned corner = 0; corner < corners; corner++) {
            struct vertex_source source = {primitive->vertex_ids[corner], primitive->instance,
                                           primitive->id};
            primitive->vertices[corner] = group->first_vertex + add_vertex(stage, group, source);
        }
        primitive->own_vertex = group->first_vertex + group->primitive_count++;
    }
}

static unsigned thread_count(const struct vertex_run *run, const struct vertex_group *group)
{
    bool more_primitives = run->stage->ngg && group->primitive_count > group->vertex_count;
    return more_primitives ? group->primitive_count : group->vertex_count;
}

/* How many of a group's first `count` threads are in this wave. */
static unsigned share_of(const struct wave *wave, unsigned count)
{
    unsigned first = wave->index * wave->size;
    return count > first ? at_most(count - first, wave->size) : 0;
}

static void load_vertices(const struct draw_vertex_stage *stage, const struct vertex_group *group,
                          struct wave *wave)
{
    for_each_lane(lane, group->waves[wave->index].vertex_lanes)
    {
        const struct vertex_source *source = &group->sources[wave->index * wave->size + lane];
        vgpr(wave, VGPR0 + stage->vertex_vgpr)[lane] = source->id;
        if (stage->instance_vgpr >= 0)
            vgpr(wave, VGPR0 + stage->instance_vgpr)[lane] = source->instance;
        if (!stage->ngg && stage->primitive_id_vgpr >= 0)
            vgpr(wave, VGPR0 + stage->primitive_id_vgpr)[lane] = source->primitive_id;
    }
}

static void load_primitives(const struct vertex_run *run, const struct vertex_group *group,
                            struct wave *wave)
{
    const struct draw_vertex_stage *stage = run->stage;
    for_each_lane(lane, group->waves[wave->index].primitive_lanes)
    {
        const struct draw_primitive *primitive =
            &group->primitives[wave->index * wave->size + lane];
        uint32_t threads[3] = {0}, stride = stage->vertex_stride;
        for (unsigned corner = 0; corner < run->geometry->corners; corner++)
            threads[corner] = primitive->vertices[corner] - group->first_vertex;
        unsigned pitch = stage->index_bits + 1;
        vgpr(wave, VGPR0)[lane] = stage->passthrough
                                      ? threads[0] | threads[1] << pitch | threads[2] << 2 * pitch
                                      : threads[0] * stride | threads[1] * stride << 16;
        if (!stage->passthrough && stage->primitive_vgprs > 1)
            vgpr(wave, VGPR0 + 1)[lane] = threads[2] * stride;
        if (stage->primitive_id_vgpr >= 0)
            vgpr(wave, VGPR0 + stage->primitive_id_vgpr)[lane] = primitive->id;
    }
}

/* EXEC stays garbage, as do the fields that only streamout and geometry shaders use. */
static void load_ngg_sgprs(const struct vertex_run *run, const struct vertex_group *group,
                           struct wave *wave)
{
    uint32_t *sgprs = wave->sgprs;
    sgprs[GROUP_INFO_SGPR] =
        (sgprs[GROUP_INFO_SGPR] & 0xfff) | group->vertex_count << 12 | group->primitive_count << 22;
    sgprs[WAVE_INFO_SGPR] = (sgprs[WAVE_INFO_SGPR] & 0xff0000) |
                            share_of(wave, group->vertex_count) |
                            share_of(wave, group->primitive_count) << 8 | wave->index << 24 |
                            wave->group->wave_count << 28;
    if (wave->generation >= GFX11)
        sgprs[SCRATCH_OR_RING_SGPR] =
            (sgprs[SCRATCH_OR_RING_SGPR] & ~0x7fffu) | group->ring_offset / RING_UNIT;
    if (wave->size == 32)
        sgprs[EXEC + 1] = 0;
    give_scratch(wave, &run->stage->launch, SCRATCH_OR_RING_SGPR);
}

static void launch_wave(const struct vertex_run *run, struct vertex_group *group, struct wave *wave)
{
    const struct draw_vertex_stage *stage = run->stage;
    struct vertex_wave *own = &group->waves[wave->index];
    own->vertex_lanes = low_bits(share_of(wave, group->vertex_count));
    load_user_data(wave, &stage->launch);
    load_vertices(stage, group, wave);
    if (stage->ngg) {
        own->primitive_lanes = low_bits(share_of(wave, group->primitive_count));
        load_primitives(run, group, wave);
        load_ngg_sgprs(run, group, wave);
    } else {
        write_sgprs(wave, EXEC, 2, own->vertex_lanes);
        give_scratch(wave, &stage->launch, stage->launch.first_system_sgpr);
    }
}

/* No group has place 0 in the ring, so that every one fails if the code leaves the place out. */
static void launch_group(struct machine *machine, const struct vertex_run *run,
                         struct vertex_group *group)
{
    const struct draw_vertex_stage *stage = run->stage;
    unsigned wave_size = stage->launch.wave_size;
    group->workgroup =
        create_waves(machine, (thread_count(run, group) + wave_size - 1) / wave_size);
    group->ring_offset = (uint32_t)(group - run->groups + 1) * stage->ring_place_bytes;
    for (uint32_t at = 0; at < stage->ring_place_bytes; at += 4) {
        uint32_t stale = garbage(machine);
        memcpy(stage->ring + group->ring_offset + at, &stale, 4);
    }
    for (unsigned i = 0; i < group->workgroup->wave_count; i++)
        launch_wave(run, group, &group->workgroup->waves[i]);
}

static void run_groups(struct machine *machine, void *context)
{
    struct vertex_run *run = context;
    const struct draw_geometry *geometry = run->geometry;
    run->groups = allocate(machine, RESIDENT_GROUPS * sizeof *run->groups);
    uint32_t primitives = 0, vertices = 0, number = 0;
    while (primitives < geometry->primitive_count) {
        struct vertex_group *group = run->groups;
        for (; group < run->groups + RESIDENT_GROUPS && primitives < geometry->primitive_count;
             group++) {
            *group = (struct vertex_group){.primitives = geometry->primitives + primitives,
                                           .first_vertex = vertices};
            fill_group(run, group, geometry->primitive_count - primitives);
            launch_group(machine, run, group);
            group->workgroup->id[0] = number++;
            primitives += group->primitive_count;
            vertices += thread_count(run, group);
        }
        run_waves(machine);
        for (const struct vertex_group *ended = run->groups; ended < group; ended++)
            finish_vertex_group(run, ended);
    }
}

bool sim_run_vertices(const struct draw_vertex_stage *vertex_stage,
                      const struct draw_geometry *geometry, struct sim_result *result)
{
    struct vertex_run run = {.stage = vertex_stage, .geometry = geometry};
    struct stage stage = describe_stage(&vertex_stage->launch, &run);
    stage.on_export = take_vertex_export;
    stage.on_message = take_vertex_message;
    return run_stage(&stage, result, run_groups);
}
