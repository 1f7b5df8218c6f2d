/* What the fixed-function hardware gives to a vertex or fragment shader, and takes from it. */
#ifndef IR_STAGE_H
#define IR_STAGE_H

#include <stdbool.h>

#include "support/arena.h"

/* The `aux` of draw_value: the same for all lanes. */
enum ir_draw_value { IR_BASE_VERTEX, IR_BASE_INSTANCE, IR_DRAW_INDEX, IR_VIEW_INDEX };

/* The `aux` of lane_value. Those of a fragment are floats up to IR_FRONT_FACING. */
enum ir_lane_value {
    IR_VERTEX_ID, /* both as launched, without their bases */
    IR_INSTANCE_ID,
    IR_VERTEX_INDEX, /* both as Vulkan has them, with their bases */
    IR_INSTANCE_INDEX,
    IR_PERSPECTIVE_SAMPLE, /* barycentric i; j is the next value */
    IR_PERSPECTIVE_CENTER = IR_PERSPECTIVE_SAMPLE + 2,
    IR_PERSPECTIVE_CENTROID = IR_PERSPECTIVE_CENTER + 2,
    IR_LINEAR_SAMPLE = IR_PERSPECTIVE_CENTROID + 2,
    IR_LINEAR_CENTER = IR_LINEAR_SAMPLE + 2,
    IR_LINEAR_CENTROID = IR_LINEAR_CENTER + 2,
    IR_FRAG_COORD = IR_LINEAR_CENTROID + 2, /* x, y, z and 1/w, as Vulkan has them */
    IR_FRONT_FACING = IR_FRAG_COORD + 4,    /* a bool */
    IR_COVERED,                             /* a bool: false in a lane launched as a helper */
    IR_SAMPLE_INDEX,
    IR_SAMPLE_COVERAGE, /* of the whole pixel */
    IR_FRAGMENT_LAYER,
    IR_FRAGMENT_SHADING_RATE, /* in Vulkan's encoding */
    IR_VERTEX_ROTATION, /* 0 to 2: where the primitive's first vertex is in the barycentrics' order
                         */
    IR_LANE_VALUE_COUNT
};

/* A slot holds four b32 components. The `aux` of an input or output is 4 * slot + component. A
 * 16-bit value travels widened to 32 bits, and a 64-bit one as two components. */
enum ir_slot {
    IR_SLOT_LOCATION, /* 32 of them: varyings, or colour targets */
    IR_SLOT_POSITION = 32,
    IR_SLOT_DISTANCES, /* two: the clip distances, then the cull distances */
    IR_SLOT_POINT_SIZE = IR_SLOT_DISTANCES + 2,
    IR_SLOT_LAYER,
    IR_SLOT_VIEWPORT,
    IR_SLOT_SHADING_RATE,
    IR_SLOT_PRIMITIVE_ID,
    IR_SLOT_POINT_COORD,
    IR_SLOT_SECOND_COLOR, /* for dual-source blending */
    IR_SLOT_DEPTH,
    IR_SLOT_STENCIL,
    IR_SLOT_SAMPLE_MASK,
    IR_SLOT_LIVE, /* a bool: the fragment was not discarded; written only if it can be */
    IR_SLOT_COUNT
};

enum ir_interpolation { IR_SMOOTH, IR_FLAT, IR_PER_VERTEX };

/* Formats are VkFormat numbers; ir/formats.h describes them. */
struct ir_vertex_attribute {
    uint32_t location, binding, format, offset_bytes;
};

struct ir_vertex_binding {
    uint32_t binding, stride_bytes;
    bool per_instance;
    uint32_t divisor; /* of an instance's index; 0 gives every instance the first element */
};

enum { IR_MAX_COLOR_TARGETS = 8 };

struct ir_color_target {
    uint32_t format; /* 0 if there is no attachment */
    uint8_t write_mask;
};

enum ir_depth_layout { IR_DEPTH_ANY, IR_DEPTH_GREATER, IR_DEPTH_LESS, IR_DEPTH_UNCHANGED };

/* The pipeline's state, with defaults for what the user left out, and the shader's own modes. */
struct ir_graphics {
    VECTOR(struct ir_vertex_attribute) attributes;
    VECTOR(struct ir_vertex_binding) vertex_bindings;
    struct ir_color_target color_targets[IR_MAX_COLOR_TARGETS];
    uint32_t sample_count, view_mask;

    uint8_t clip_distances, cull_distances;
    uint8_t interpolation[IR_SLOT_COUNT]; /* of a fragment shader's inputs */
    uint8_t depth_layout;
    bool early_fragment_tests, post_depth_coverage;
    bool runs_per_sample;
    bool writes_memory;
    bool needs_full_quads; /* helper lanes take part in subgroup operations, derivatives or not */
};

#endif
