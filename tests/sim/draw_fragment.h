/* The fragment stage. draw_clip.c turns primitives into triangles on the screen, draw_raster.c
 * those into quads, and draw_fragment.c quads into waves, whose inputs draw_inputs.c loads.
 * draw_fragment_exports.c takes their results, and draw_attachments.c tests and stores them. */
#ifndef SIM_DRAW_FRAGMENT_H
#define SIM_DRAW_FRAGMENT_H

#include "draw_launch.h"

enum { SUBPIXELS = 256, QUAD_LANES = 4, MAX_QUADS = MAX_LANES / QUAD_LANES };

/* DB_SHADER_CONTROL */
enum shader_control {
    EXPORTS_DEPTH = 1 << 0,
    EXPORTS_STENCIL = 1 << 1,
    MAY_TEST_EARLY = 1 << 4,
    KILLS = 1 << 6,
    EXPORTS_SAMPLE_MASK = 1 << 8,
    RUNS_IF_HIDDEN = 1 << 9,
    RUNS_WITHOUT_ATTACHMENTS = 1 << 10,
    MUST_TEST_EARLY = 1 << 12,
    COVERAGE_AFTER_TESTS = 1 << 23,
};

/* SPI_SHADER_COL_FORMAT and SPI_SHADER_Z_FORMAT */
enum export_format {
    NO_EXPORT,
    EXPORT_32_R,
    EXPORT_32_GR,
    EXPORT_32_AR,
    EXPORT_FP16,
    EXPORT_UNORM16,
    EXPORT_SNORM16,
    EXPORT_UINT16,
    EXPORT_SINT16,
    EXPORT_32_ABGR,
};

/* The whole of a primitive, a piece that clipping left, or half of a point. */
struct triangle {
    const struct draw_primitive *primitive;
    struct corner {
        int64_t x, y; /* in subpixels */
        double z, inverse_w;
        double weights[3]; /* of the primitive's vertices; for a point, 1 and 2 are its s and t */
    } corners[3];          /* clockwise on the screen */
    double vertex_w[3];
    int64_t twice_area;
    const struct draw_viewport *viewport;
    uint32_t layer;
    bool is_front;
    /* The hardware's vertex (k + rotation) % 3 is the primitive's vertex k. */
    unsigned rotation;
};

/* Lanes 0 and 1 are the upper row. */
struct quad {
    struct triangle triangle;
    int32_t x, y;
    unsigned sample;                    /* when shading each */
    uint8_t coverage[QUAD_LANES];       /* the samples that the lane writes; none for a helper */
    uint8_t input_coverage[QUAD_LANES]; /* those that the shader is told of */
    uint8_t inside[QUAD_LANES];         /* those in the triangle */
};

struct pixel_wave {
    struct wave *wave;
    struct quad quads[MAX_QUADS];
    unsigned quad_count;
    struct parameter *parameters;
    uint64_t covered, valid;
    bool done, has_valid_mask;
    /* The colour exports in order, then mrtz, as the instructions had them. */
    struct raw_export {
        uint64_t lanes;
        unsigned enabled; /* a bit for each dword */
        uint32_t data[4][MAX_LANES];
    } exports[MAX_COLORS + 1];
};

struct fragment_run {
    struct machine *machine;
    const struct draw_fragment_stage *stage;
    const struct draw_geometry *geometry;
    const struct draw_state *state;
    bool tests_early;
    struct pixel_wave *waves; /* as many as the machine has groups */
    unsigned full_waves;
    uint32_t waves_launched;
};

/* A place in a pixel, in subpixels. */
struct offset {
    int x, y;
};

struct interpolated {
    double perspective[3], linear[3]; /* weights of the primitive's vertices */
    double z, w;
};

/* draw_clip.c */
void draw_primitive(struct fragment_run *, const struct draw_primitive *);

/* draw_raster.c */
void rasterize(struct fragment_run *, const struct triangle *);
struct offset sample_offset(unsigned samples, unsigned sample);
struct interpolated interpolate_at(const struct quad *, unsigned lane, struct offset);

/* draw_fragment.c */
void shade_quad(struct fragment_run *, struct quad *);

/* draw_inputs.c */
void load_pixel_inputs(const struct fragment_run *, struct pixel_wave *);

/* draw_fragment_exports.c. The context is the run. */
void take_pixel_export(void *context, struct wave *, const struct export_data *);
/* For a wave that has ended. Returns the lanes that survive. */
uint64_t finish_pixel_exports(const struct fragment_run *, const struct pixel_wave *);
void read_pixel_exports(const struct fragment_run *, const struct pixel_wave *, unsigned lane,
                        struct draw_fragment *);

/* draw_attachments.c */
/* Returns the samples that pass, after updating depth and stencil. `exported` is NULL if early. */
unsigned test_samples(const struct fragment_run *, const struct quad *, unsigned lane,
                      unsigned samples, const struct draw_fragment *exported);
void write_colors(const struct draw_state *, const struct draw_fragment *);

#endif
