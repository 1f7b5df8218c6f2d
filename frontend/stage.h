/* What a shader takes from its stage and gives back: Input and Output variables, built-ins, and the
 * state of a fragment's lanes. */
#ifndef FRONTEND_STAGE_H
#define FRONTEND_STAGE_H

#include "frontend/pointer.h"
#include "ir/formats.h"

enum { LOCATION_COUNT = IR_SLOT_POSITION, MAX_DISTANCES = 8, NOT_BUILT_IN = UINT16_MAX };

/* One scalar of an Input or Output variable. */
struct stage_scalar {
    const struct type *type;
    uint16_t builtin, decorated;
    uint8_t place; /* 4 * slot + component */
    uint8_t index; /* within its built-in; or the vertex of a per-vertex input */
    bool goes_on;  /* it is in the second location of a 64-bit vector */
    bool written;
};

/* An input is computed at each load. An output is builder variables until the shader ends. */
struct stage_variable {
    struct stage_scalar *scalars;
    uint32_t count, position;
    ir_variable variables; /* the first; 0 for an input */
};

struct barycentrics {
    ir_value i, j;
};

/* Where in its pixel an input is interpolated. */
struct sampling {
    enum { AS_DECLARED, AT_CENTROID, AT_OFFSET } kind;
    ir_value x, y; /* from the centre */
};

/* The state of a vertex or fragment shader. */
struct stage {
    VECTOR(struct stage_variable *) inputs, outputs;
    ir_value attributes[LOCATION_COUNT];
    struct barycentrics slopes[2][2]; /* of the centre's: perspective or linear, by x or y */
    struct memo launched;             /* for the two below: the latest that were asked for */
    struct barycentrics barycentrics;
    enum ir_lane_value barycentrics_kind;
    uint64_t slots_read;
    bool writes_distances;
};

static inline enum ir_stage spv_stage(const struct reader *r)
{
    return r->module->interface.stage;
}

static inline struct ir_graphics *spv_graphics(const struct reader *r)
{
    return &r->module->interface.graphics;
}

static inline void spv_require_derivatives(const struct reader *r)
{
    spv_require(r, spv_stage(r) == IR_STAGE_FRAGMENT || r->derivative_group,
                "only a fragment shader, or a compute shader with a derivative group, has "
                "derivatives or an implicit level of detail");
}

static inline ir_value spv_lane_value(struct reader *r, enum ir_lane_value which)
{
    bool is_bool = which == IR_FRONT_FACING || which == IR_COVERED;
    return ir_build(r->builder, IR_lane_value, is_bool ? IR_BOOL : IR_B32, 0, which);
}

/* The numeric format that holds a type's values as they are. */
static inline enum ir_numeric spv_numeric(const struct type *type)
{
    return type->base == BASE_FLOAT ? IR_SFLOAT : type->is_signed ? IR_SINT : IR_UINT;
}

/* stage_variables.c */
struct pointer spv_place_stage_variable(struct reader *r, const struct global *global);
void spv_step_in_stage(struct reader *r, struct pointer *pointer, ir_value index);
void spv_load_from_stage(struct reader *r, const struct pointer *pointer,
                         const struct sampling *sampling, ir_value *values);
void spv_store_to_stage(struct reader *r, const struct pointer *pointer, const ir_value *values);

/* builtins.c. Checks a built-in's use and type, and gives its slot if it has one. */
enum ir_slot spv_declare_builtin(struct reader *r, SpvBuiltIn builtin, const struct type *type,
                                 bool is_output);
ir_value spv_builtin(struct reader *r, const struct stage_scalar *scalar,
                     const struct sampling *sampling);

/* inputs.c. The first is called in the entry block, once all inputs have their places. */
void spv_begin_inputs(struct reader *r);
ir_value spv_input(struct reader *r, const struct stage_scalar *scalar,
                   const struct sampling *sampling);
/* `decorated` says how they are interpolated. */
struct barycentrics spv_barycentrics(struct reader *r, unsigned decorated,
                                     const struct sampling *sampling);

/* attributes.c: checks or assumes the vertex input state, and fetches what the shader reads. */
void spv_fetch_attributes(struct reader *r);

/* outputs.c. Called in the exit block. */
void spv_write_outputs(struct reader *r);

/* fragment.c */
void spv_begin_fragment(struct reader *r);
ir_value spv_is_live(struct reader *r);
/* The difference to the next pixel along an axis. */
ir_value spv_fine_derivative(struct reader *r, ir_value value, unsigned axis);
/* Brackets a write to a buffer or an image, which helper lanes must skip. */
ir_label spv_begin_live_only(struct reader *r, enum ir_space space);
void spv_end_live_only(struct reader *r, ir_label skip);
/* From a rank of the current function on. In a caller, the block of the call counts too. */
bool spv_needs_quad_from(const struct reader *r, uint32_t rank);
/* Before a loop: ends the lanes that are not live, if nothing needs them any more. */
void spv_retire_helpers(struct reader *r, const struct block *header);
/* If an arm of the current branch only discards, and may do so by demoting, does that and returns
 * the other arm's edge. Otherwise NULL. */
const struct edge *spv_demote_by_branch(struct reader *r, ir_value condition);

#endif
