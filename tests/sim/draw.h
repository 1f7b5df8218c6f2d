/* The interface of the stages that PAL's registers launch. draw/native.py mirrors these structures,
 * and fills them in from registers that it has already checked against each other. */
#ifndef SIM_DRAW_H
#define SIM_DRAW_H

#include "formats.h"

enum {
    LAUNCH_SGPRS = 40,
    MAX_POSITIONS = 4,
    MAX_PARAMETERS = 32,
    MAX_COLORS = 8,
    MAX_SAMPLES = 8,
    MAX_VIEWPORTS = 16,
    MAX_DISTANCES = 8,
};

struct draw_launch {
    struct program *program;
    struct sim_dispatch dispatch;
    uint32_t rsrc1, rsrc2;
    uint32_t wave_size;
    bool wgp_mode, unordered_samples;
    uint32_t user_data[LAUNCH_SGPRS]; /* by SGPR */
    uint64_t user_data_mask;          /* the SGPRs that get one; the others hold garbage */
    uint32_t first_system_sgpr;
};

/* What one thread of the vertex stage exported. The caller fills it with garbage first. */
struct draw_vertex {
    uint32_t position[4];
    uint32_t misc[4]; /* point size, shading rate, layer and viewport */
    uint32_t distances[MAX_DISTANCES];
    uint32_t parameters[MAX_PARAMETERS][4];
};

struct draw_primitive {
    uint32_t vertex_ids[3], instance, id; /* what the input assembler sends */
    uint32_t vertices[3];                 /* what comes out: indices of `draw_vertex` */
    uint32_t own_vertex;                  /* the one that holds per-primitive parameters */
    uint32_t is_null;
};

struct draw_geometry {
    struct draw_primitive *primitives;
    struct draw_vertex *vertices; /* room for `corners` for each primitive */
    uint32_t primitive_count, corners;
    uint32_t output_control; /* PA_CL_VS_OUT_CNTL */
};

struct draw_vertex_stage {
    struct draw_launch launch;
    bool ngg, passthrough, sends_allocation;
    uint32_t group_vertices, group_primitives; /* the most in an NGG subgroup or a VS wave */
    uint32_t vertex_stride;                    /* VGT_ESGS_RING_ITEMSIZE */
    uint32_t primitive_vgprs;                  /* NGG: how many are loaded, from v0 */
    int32_t vertex_vgpr, instance_vgpr, primitive_id_vgpr; /* -1 if it is not loaded */
    uint32_t index_bits; /* of a vertex in a packed primitive; an edge flag follows each */
    bool viewport_in_w;  /* of the misc vector */
    uint32_t vertex_parameters, primitive_parameters;
    uint8_t *ring; /* from gfx11: a place for each resident group, and one more */
    uint32_t ring_place_bytes;
    bool awaits_ring; /* pixel waves wait for the group's stores, not just for its exports */
};

struct draw_surface {
    uint8_t *bytes; /* NULL if there is none */
    uint32_t row_pitch, layer_pitch;
    struct texel_format format;
    uint32_t swizzle; /* from the texel's channels to red, green, blue and alpha */
};

struct draw_color {
    struct draw_surface surface;
    uint32_t write_mask;
    bool blends;
    uint8_t factors[4]; /* VkBlendFactor: source, destination, and the two for alpha */
};

struct draw_viewport {
    float x, y, width, height, min_depth, max_depth;
};

struct draw_stencil {
    uint8_t compare, reference, on_pass, on_fail, on_depth_fail, compare_mask, write_mask;
};

struct draw_state {
    uint32_t samples, layers, sample_mask;
    int32_t scissor[4]; /* left, top, right and bottom; within the framebuffer */
    struct draw_viewport viewports[MAX_VIEWPORTS];
    uint32_t viewport_count;
    uint32_t cull; /* VkCullModeFlags */
    bool clockwise_is_front, depth_clamp, depth_write, dual_source;
    uint32_t depth_compare;
    float depth_bounds[2];
    struct draw_stencil stencil_test;
    struct draw_surface depth, stencil;
    struct draw_color colors[MAX_COLORS];
};

/* What one invocation exported. 16-bit formats are widened to 32 bits. */
struct draw_fragment {
    uint32_t x, y, layer, coverage, primitive;
    uint32_t colors[MAX_COLORS][4];
    uint8_t channels[MAX_COLORS];
    float depth;
    uint32_t stencil, sample_mask;
};

struct draw_fragment_stage {
    struct draw_launch launch;
    uint32_t input_enable, input_address, barycentric_control, interpolation_control;
    uint32_t input_controls[MAX_PARAMETERS], input_count;
    uint32_t per_primitive_inputs; /* a mask */
    uint32_t color_formats, depth_format, shader_mask, shader_control;
    bool per_sample, always_centroid, loads_provoking_vertex;
    void (*record)(const struct draw_fragment *, uint32_t count); /* or NULL */
};

/* Each adds to the statistics in `result`, and returns false after a report. */
SIM_EXPORT bool sim_run_compute(const struct draw_launch *, struct sim_result *);
SIM_EXPORT bool sim_run_vertices(const struct draw_vertex_stage *, const struct draw_geometry *,
                                 struct sim_result *);
SIM_EXPORT bool sim_run_fragments(const struct draw_fragment_stage *, const struct draw_geometry *,
                                  const struct draw_state *, struct sim_result *);

#endif
