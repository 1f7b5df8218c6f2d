/* Functions and their blocks: what the survey finds, and the state of the walk that builds IR.
 * There is no recursion in a shader, so that state has one place for each function and block. */
#ifndef FRONTEND_CONTROL_H
#define FRONTEND_CONTROL_H

#include "frontend/operands.h"

/* A place to jump to. It gets a label only if something jumps rather than falls into it. */
struct landing {
    ir_label label;
};

/* Blocks are named by their index in reader.blocks; 0 is none. */
struct edge {
    uint32_t source, target;
    struct edge *next;    /* into the same target */
    uint32_t *phi_values; /* an id for each of the target's phis */
};

struct block {
    uint32_t id;
    uint32_t start, merge_position, terminator; /* positions */
    VECTOR(uint32_t) phis;                      /* likewise */
    uint8_t loop_hint;
    uint8_t forms; /* CROSSES_LANES and NEEDS_QUAD of its instructions; a call has its callee's */
    bool visited, is_reserved, is_built;

    uint32_t merge, continue_target; /* the latter only for a loop's header */
    uint32_t edge_count;
    struct edge *edges, *incoming;
    const struct edge *marked_edge; /* for edges.c */

    uint32_t rank;      /* in the function's order */
    uint32_t last_rank; /* of a header: that of the loop's last block */
    uint32_t loop;      /* the innermost header around it, itself not included */
    uint32_t dominator, climbed_for;
    uint32_t tree_first, tree_size; /* its span in the dominator tree; empty if unreachable */

    uint32_t depth, back_edge; /* the latter's source */
    const struct construct *construct;

    struct landing entry, latch;
    uint32_t phis_read;
    ir_variable *phi_variables;        /* the first of each phi; NULL until an edge sets them */
    const struct case_test *case_test; /* to be made just before this block */
};

enum survey_state { SURVEY_NOT_BEGUN, SURVEY_BEGUN, SURVEY_DONE };

struct function {
    const struct id *id; /* its type is that of the result */
    const struct type *signature;
    struct function *previous; /* in the module */
    uint32_t start, declared_control;

    enum survey_state survey_state;
    VECTOR(struct id *) parameters;
    VECTOR(uint32_t) calls; /* positions */
    uint32_t calls_surveyed;
    uint32_t first_block, block_count;
    uint32_t *order, order_count;
    uint32_t exit_count;    /* reachable blocks that leave it */
    uint64_t inlined_words; /* its size with that of the callees that are inlined */
    uint32_t depth;         /* of its nesting, likewise */
    const char *name;

    unsigned traits;
    uint16_t classes_read, classes_written; /* a bit for each ir_storage_class */
    VECTOR(struct id *) privates;           /* the module's Private variables that it names */
    uint32_t quad_ranks;                    /* no block from this rank on needs its quad */
    bool called, runs_in_call; /* really: itself, or a function that it is inlined in */
    uint8_t max_memory_clause;
    struct routine *routines;
    uint32_t routine_count;

    struct function *caller;
    uint32_t call_position, call_block;
    bool quad_needed_later; /* by a caller */
    uint32_t next_rank, open_loop;
    struct landing exit;
    struct id returned;           /* with one exit */
    ir_variable return_variables; /* with several */
};

static inline bool spv_dominates(const struct block *a, const struct block *b)
{
    return b->tree_first - a->tree_first < a->tree_size;
}

/* Notes that the current instruction lies, or leads, so deep within constructs. */
static inline void spv_reach_depth(const struct reader *r, struct function *function,
                                   uint32_t depth)
{
    if (depth > MAX_NESTING)
        spv_unsupported(r, "control flow is nested deeper than the limit of %u levels",
                        MAX_NESTING);
    function->depth = max_u32(function->depth, depth);
}

static inline const struct id *spv_surveyed_pointer(const struct reader *r, uint32_t operand)
{
    const struct id *id = spv_id(r, spv_operand(r, operand));
    if (!id->type || id->type->kind != TYPE_POINTER || id->kind == ID_TYPE)
        spv_invalid(r, "%%%u is not a pointer that is defined before its use",
                    r->operands[operand]);
    return id;
}

/* survey.c: surveys the entry point and all that it calls, and fills interface.functions. */
void spv_survey_calls(struct reader *r);
/* After the walk, and only to check them: adds the functions that nothing calls. */
void spv_survey_uncalled(struct reader *r);

/* survey_body.c, from the OpFunction at `r->position`. */
void spv_survey_body(struct reader *r, struct function *function);

/* effects.c. The first two concern the current instruction. */
/* Charges a function with the `uses` of a pointer, or with what its callee does. */
void spv_use(struct reader *r, struct function *function, uint32_t operand, unsigned uses);
void spv_absorb_call(struct reader *r, struct function *caller, const struct function *callee);
/* Once all its calls are absorbed; and once that is done for every function. */
void spv_settle_effects(struct reader *r, struct function *function);
void spv_settle_shader_effects(struct reader *r);

/* edges.c, order.c and structure.c, which run in that order. */
void spv_find_edges(struct reader *r, const struct function *function);
void spv_order_blocks(struct reader *r, struct function *function);
void spv_check_structure(struct reader *r, struct function *function);
/* Of the current OpSwitch: how many words a literal takes. */
uint32_t spv_literal_words(const struct reader *r);

/* control.c */
void spv_build_entry_point(struct reader *r);
void spv_enter_function(struct reader *r, struct function *function);
/* Sets the target's phis for an edge from the current block, and returns where to jump. */
struct landing *spv_take_edge(struct reader *r, const struct edge *edge);
ir_label spv_label(struct reader *r, struct landing *landing);
/* Ends the IR's current block, unless `landing` turns out to be next and reached only from here. */
void spv_jump(struct reader *r, struct landing *landing);
void spv_flush_jump(struct reader *r);
/* Goes on at `landing`, or returns false if nothing leads there. */
bool spv_land(struct reader *r, struct landing *landing);
/* After a terminator: moves to the next block that is reached, in this function or a caller. */
void spv_next_block(struct reader *r);

/* unbuilt.c, for when the walk is done. */
void spv_check_unbuilt_blocks(struct reader *r);

/* switch.c */
void spv_build_case_test(struct reader *r, struct block *block);

/* calls.c: goes back to the caller. Returns false if the function never returns. */
bool spv_leave_function(struct reader *r);

/* routines.c. Builds the current call, or returns false having begun the routine that it needs. */
bool spv_call_routine(struct reader *r, struct function *function);
/* Ends the routine, with no result if it never returns, and builds the call, which is current. */
void spv_finish_routine(struct reader *r, const struct function *function, const ir_value *result);

#endif
