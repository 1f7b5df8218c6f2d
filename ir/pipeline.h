/* The pipeline's state as the user gave it. Every part may be left out, and then the front end
 * assumes defaults; a part that is given is complete. The driver has checked each part in itself
 * (ranges, known formats, nothing listed twice, no attribute without its binding) and sorted its
 * lists. The front end checks it against the shader, and fails with FAILURE_USAGE. */
#ifndef IR_PIPELINE_H
#define IR_PIPELINE_H

#include "ir/interface.h"
#include "ir/stage.h"

/* A VkDescriptorSetLayoutBinding. */
struct ir_layout_binding {
    uint32_t set, binding;
    enum ir_descriptor_type type;
    bool dynamic;   /* a uniform or storage buffer with a dynamic offset */
    uint32_t count; /* for a run-time sized array, its upper bound; 0 reserves the number */
};

/* The longest memory clause in a function that is really called, or in the entry point. */
struct ir_clause_limit {
    const char *function;
    uint32_t instructions;
};

struct ir_pipeline {
    bool has_set_layouts, has_push_constants, has_vertex_input, has_color_targets;

    uint32_t set_count;                        /* empty sets included */
    VECTOR(struct ir_layout_binding) bindings; /* by set, then binding */
    uint32_t push_constant_bytes;              /* a multiple of 4 */

    VECTOR(struct ir_vertex_attribute) attributes;    /* by location */
    VECTOR(struct ir_vertex_binding) vertex_bindings; /* by binding */
    struct ir_color_target color_targets[IR_MAX_COLOR_TARGETS];

    uint32_t sample_count;    /* 0 if left out */
    uint32_t view_mask;       /* 0 without multiview */
    bool export_primitive_id; /* the fragment shader reads it, so the vertex shader passes it on */

    VECTOR(struct ir_clause_limit) clause_limits; /* of two for a function, the last wins */
};

#endif
