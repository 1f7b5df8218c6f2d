/* What a shader asks of the hardware that launches it and takes its exports. These are plain facts;
 * isa/ derives the register values from them. docs/abi-graphics.md describes the result. */
#ifndef ISA_STAGE_H
#define ISA_STAGE_H

#include <stdbool.h>
#include <stdint.h>

enum isa_abi { ISA_ABI_HSA, ISA_ABI_PAL };

enum isa_stage { ISA_COMPUTE_STAGE, ISA_VERTEX_STAGE, ISA_FRAGMENT_STAGE };

/* What a PAL user register holds: a dword of the launch arguments, by its number, or one of these.
 * The tables are the low halves of addresses whose high half is the program counter's. */
enum isa_user_data {
    ISA_GLOBAL_TABLE = 0x10000000,
    ISA_SPILL_TABLE = 0x10000002,
    ISA_BASE_VERTEX = 0x10000003,
    ISA_BASE_INSTANCE = 0x10000004,
    ISA_DRAW_INDEX = 0x10000005,
    ISA_VIEW_INDEX = 0x1000000b,
    ISA_VERTEX_BUFFER_TABLE = 0x1000000f,
    ISA_NO_USER_DATA = 0x7fffffff,
};

enum { ISA_MAX_USER_DATA = 30, ISA_MAX_COMPUTE_USER_DATA = 16 };

/* Where the global table has its descriptors, in bytes. */
enum { ISA_GRAPHICS_SCRATCH = 0, ISA_COMPUTE_SCRATCH = 16, ISA_ATTRIBUTE_RING = 176 };

/* What an NGG primitive shader starts with, beside the VGPRs that isa/traits.h gives. */
enum { ISA_NGG_PRIMITIVE_VGPR = 0 };
/* The offset is into scratch on gfx10.3, and into the attribute ring from gfx11 on. */
enum { ISA_NGG_COUNTS_SGPR = 3, ISA_NGG_OFFSET_SGPR = 5, ISA_NGG_FIRST_USER_SGPR = 8 };

/* The attribute ring's units, and how that offset counts. */
enum { ISA_PARAMETER_BYTES = 16, ISA_RING_PLACE_MASK = 0x7fff, ISA_RING_PLACE_BYTES_LOG2 = 9 };

enum isa_varying_mode {
    ISA_INTERPOLATED,
    ISA_FLAT,
    ISA_PER_VERTEX,    /* P0, P10 and P20 are the three vertices' own bits */
    ISA_POINT_COORD,   /* made by the rasterizer */
    ISA_PER_PRIMITIVE, /* RDNA's primitive id, which must come last */
};

/* A parameter that a vertex shader exports, or an interpolant that a fragment shader reads. */
struct isa_varying {
    uint8_t slot;       /* enum ir_slot, by which the loader pairs the two */
    uint8_t components; /* a bit for each that is written or read */
    uint8_t mode;
};

enum { ISA_MAX_VARYINGS = 32 };

struct isa_vertex_facts {
    uint32_t fetched_locations; /* a bit for each attribute that is read */
    bool reads_instance_id;
    bool exports_primitive_id; /* as the last parameter */
    bool writes_point_size, writes_layer, writes_viewport, writes_shading_rate;
    uint8_t clip_distances, cull_distances; /* counts */
};

/* The bits of SPI_PS_INPUT_ENA. The enabled inputs fill the VGPRs from v0 in this order. */
enum isa_pixel_input {
    ISA_PERSPECTIVE_SAMPLE,
    ISA_PERSPECTIVE_CENTER,
    ISA_PERSPECTIVE_CENTROID,
    ISA_LINEAR_SAMPLE = 4,
    ISA_LINEAR_CENTER,
    ISA_LINEAR_CENTROID,
    ISA_POSITION_X = 8,
    ISA_POSITION_W = ISA_POSITION_X + 3,
    ISA_FRONT_FACE,
    ISA_ANCILLARY,
    ISA_SAMPLE_COVERAGE,
    ISA_PIXEL_INPUT_COUNT
};

static inline unsigned isa_pixel_input_vgprs(enum isa_pixel_input input)
{
    return input < ISA_POSITION_X ? 2 : 1;
}

/* The values of SPI_SHADER_COL_FORMAT and SPI_SHADER_Z_FORMAT. */
enum isa_export_format {
    ISA_EXPORT_NOTHING,
    ISA_EXPORT_32_R,
    ISA_EXPORT_32_GR,
    ISA_EXPORT_32_AR,
    ISA_EXPORT_FP16_ABGR,
    ISA_EXPORT_UNORM16_ABGR,
    ISA_EXPORT_SNORM16_ABGR,
    ISA_EXPORT_UINT16_ABGR,
    ISA_EXPORT_SINT16_ABGR,
    ISA_EXPORT_32_ABGR,
};

enum isa_depth_bound { ISA_DEPTH_ANY, ISA_DEPTH_LESS, ISA_DEPTH_GREATER };

enum { ISA_MAX_COLOR_TARGETS = 8 };

struct isa_fragment_facts {
    uint16_t inputs;      /* a bit for each enum isa_pixel_input */
    bool reads_rotations; /* RDNA's SGPR that says how each quad's triangle was rotated */
    /* By colour target; a second source counts as target 1. Exports are numbered without the
     * targets that get nothing. */
    uint8_t color_formats[ISA_MAX_COLOR_TARGETS];
    /* These go to MRTZ's x, y and z, 32 bits each. */
    bool writes_depth, writes_stencil, writes_sample_mask;
    uint8_t depth_bound;
    bool kills, writes_memory;
    bool early_tests, post_depth_coverage, per_sample;
};

#endif
