/* The vertex stage. draw_vertex.c packs primitives into groups and launches them, and
 * draw_vertex_exports.c takes and judges what they export. */
#ifndef SIM_DRAW_VERTEX_H
#define SIM_DRAW_VERTEX_H

#include "draw_launch.h"

enum { MAX_GROUP_THREADS = 256, MAX_VERTEX_WAVES = MAX_GROUP_THREADS / 32, RING_UNIT = 512 };

struct vertex_wave {
    uint64_t vertex_lanes, primitive_lanes;
    unsigned positions; /* how many it has exported */
    bool exported_primitives;
};

/* An NGG subgroup, or one wave of a hardware VS. Thread n has vertex n and primitive n. */
struct vertex_group {
    struct workgroup *workgroup;
    struct draw_primitive *primitives;
    uint32_t first_vertex; /* in the geometry */
    unsigned vertex_count, primitive_count;
    struct vertex_source {
        uint32_t id, instance, primitive_id;
    } sources[MAX_GROUP_THREADS];
    uint32_t ring_offset;
    bool allocated;
    struct vertex_wave waves[MAX_VERTEX_WAVES];
};

struct vertex_run {
    const struct draw_vertex_stage *stage;
    const struct draw_geometry *geometry;
    struct vertex_group *groups; /* as many as the machine has */
};

/* The context is the run. */
void take_vertex_export(void *context, struct wave *, const struct export_data *);
void take_vertex_message(void *context, struct wave *, unsigned message, uint32_t m0);
void finish_vertex_group(const struct vertex_run *, const struct vertex_group *);

#endif
