/* Pointers, as the reader follows them from a variable to an access. They exist only while reading;
 * one becomes an IR value when a shader chooses between pointers or keeps one in memory. */
#ifndef FRONTEND_POINTER_H
#define FRONTEND_POINTER_H

#include "frontend/operands.h"

enum residence {
    IN_MEMORY,
    IN_REGISTERS,        /* builder variables */
    IN_STAGE,            /* an input or output; see stage.h */
    IN_DESCRIPTOR_ARRAY, /* the next index chooses a buffer */
    IN_HANDLES,          /* an image, a sampler or an array of them; see image.h */
    IN_TEXEL,
};

/* A part of an input or output, counted in scalars. Dynamic indices move it `further`, by a
 * multiple of `step` that is at most `reach`. */
struct stage_place {
    struct stage_variable *variable;
    ir_value further;
    uint16_t first, step, reach;
};

struct pointer {
    const struct type *pointee;
    uint8_t residence;
    uint8_t space;       /* enum ir_space */
    uint8_t align_bytes; /* of the base and the offset, without offset_bytes */
    bool explicit_layout;
    bool read_only;     /* by its storage class */
    bool unshared;      /* no other variable or pointer writes its bytes */
    uint16_t decorated; /* gathered on the way; only the last member decides RowMajor */
    uint32_t matrix_stride;
    uint32_t component_stride; /* of a column of a row-major matrix; else 0 */
    uint32_t object;
    ir_value base;   /* an address, or a descriptor's offset within its array; or 0 */
    ir_value offset; /* or 0 */
    int64_t offset_bytes;
    union {
        const struct ir_binding *binding;
        ir_variable variables; /* the first */
        struct stage_place stage;
        const struct global *global; /* of handles */
        const struct texel *texel;
    };
};

/* A variable of the module. */
struct global {
    struct id *id;
    uint32_t index, position, initializer;
    struct ir_layout_binding declared; /* its count is 0 for a run-time array */
    const struct ir_binding *binding;  /* NULL if the pipeline's layout lacks it */
    uint32_t object;
    /* The first of the variables at its binding, if there are several; and of that one, whether
     * any of them could be written. */
    const struct global *first_sharer;
    bool has_writable_sharer;
    bool is_listed; /* by the entry point */
};

/* What a load, store or copy says of itself. */
struct memory_operands {
    uint32_t mask, align_bytes;
    enum ir_scope available_scope, visible_scope;
};

static inline bool spv_is_row_major(const struct pointer *pointer)
{
    return pointer->explicit_layout && pointer->decorated & DECORATED_ROW_MAJOR;
}

static inline bool spv_is_unshared(const struct global *global)
{
    return !(global->first_sharer && global->first_sharer->has_writable_sharer) &&
           !(global->id->decorated & DECORATED_ALIASED);
}

/* layout.c. The checks are of what the shader uses against the pipeline's layout. */
void spv_lay_out_bindings(struct reader *r);
void spv_check_binding(const struct reader *r, const struct global *global);
void spv_check_push_constants(const struct reader *r, int64_t end_bytes);

/* bindings.c */
struct pointer spv_binding_pointer(const struct reader *r, const struct global *global);
ir_value spv_descriptor_index(struct reader *r, ir_value index);
/* `element` is an offset in bytes within the binding's array, or 0. */
ir_value spv_load_from_set(struct reader *r, const struct ir_binding *binding, ir_value element,
                           uint32_t part_bytes, uint32_t dwords);
ir_value spv_load_descriptor(struct reader *r, const struct pointer *pointer);
ir_value spv_load_argument(struct reader *r, enum ir_type type, uint32_t offset_bytes);

/* variables.c */
uint32_t spv_new_object(struct reader *r, enum ir_space space, uint32_t size_bytes);
void spv_place_global(struct reader *r, struct global *global);
void spv_initialize_globals(struct reader *r);
/* The one object that holds all variables of a space whose pointers may be chosen at run time. */
uint32_t spv_pool(struct reader *r, enum ir_space space);

/* pointers.c */
const struct pointer *spv_make_pointer(struct reader *r, uint32_t number);
ir_value spv_pointer_to_scalar(struct reader *r, const struct pointer *pointer);
ir_value spv_whole_offset(struct reader *r, const struct pointer *pointer, uint32_t bias);
/* Bytes between the parts of the vector, matrix or array that is pointed to. */
uint32_t spv_stride(const struct reader *r, const struct pointer *pointer);
/* Moves to a part of the pointee. */
void spv_step(const struct reader *r, struct pointer *pointer, uint32_t index);

static inline void spv_define_pointer(struct reader *r, struct id *id,
                                      const struct pointer *pointer)
{
    struct pointer *copy = ARENA_RAW(r->arena, struct pointer, 1);
    *copy = *pointer;
    id->kind = ID_POINTER;
    id->pointer = copy;
}

static inline const struct pointer *spv_pointer(struct reader *r, uint32_t operand)
{
    const struct id *id = spv_id(r, r->operands[operand]);
    /* A variable is in reach anywhere, or throughout the function that begins with it. */
    if (id->kind == ID_POINTER &&
        (id->block == r->block || !id->block || id->block == r->first_block))
        return id->pointer;
    return spv_make_pointer(r, r->operands[operand]);
}

/* memory.c */
struct address {
    ir_value base, offset;
};

/* Completes `access` for bytes at `offset_bytes` from the pointer's base and offset. */
struct address spv_locate(struct reader *r, const struct pointer *pointer, int64_t offset_bytes,
                          struct ir_access *access);
const ir_value *spv_load(struct reader *r, const struct pointer *pointer,
                         const struct memory_operands *operands);
void spv_store(struct reader *r, const struct pointer *pointer,
               const struct memory_operands *operands, const ir_value *values);

/* robust.c, for the pointers of which this is true. One that was chosen at run time has no
 * `binding`, and its `base` is a key. */
static inline bool spv_is_robust(const struct reader *r, const struct pointer *pointer)
{
    return r->module->robust && pointer->space == IR_SPACE_BUFFER;
}

ir_value spv_robust_offset(struct reader *r, ir_value offset, int64_t offset_bytes);
void spv_index_robustly(struct reader *r, struct pointer *pointer, ir_value index, bool is_signed,
                        uint32_t stride);
/* Forward or back, from a pointer that has no `offset_bytes`. */
void spv_step_robustly(struct reader *r, struct pointer *pointer, ir_value index, uint32_t stride);
struct address spv_locate_robustly(struct reader *r, const struct pointer *pointer,
                                   int64_t offset_bytes, struct ir_access *access);
ir_value spv_robust_scalar(struct reader *r, const struct pointer *pointer);
ir_value spv_chosen_descriptor(struct reader *r, ir_value key);

/* memory_model.c. Reads the memory operands, if any, at `*operand`, and moves it past them. */
struct memory_operands spv_memory_operands(struct reader *r, uint32_t *operand);
/* Likewise for the part of the image operands that says the same of texels. */
struct memory_operands spv_texel_operands(struct reader *r, uint32_t mask, uint32_t *operand);
struct ir_access spv_plain_access(const struct reader *r, const struct pointer *pointer,
                                  const struct memory_operands *operands, bool writes);
/* For the current instruction, whose scope and semantics follow its pointer. */
struct ir_access spv_atomic_access(const struct reader *r, const struct pointer *pointer);

#endif
