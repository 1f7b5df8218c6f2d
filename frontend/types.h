/* SPIR-V's types. A value of any type is a flat list of scalars. */
#ifndef FRONTEND_TYPES_H
#define FRONTEND_TYPES_H

#include "ir/builder.h"

struct reader;

enum type_kind {
    TYPE_VOID,
    TYPE_SCALAR,
    TYPE_VECTOR,
    TYPE_MATRIX,
    TYPE_ARRAY,
    TYPE_RUNTIME_ARRAY,
    TYPE_STRUCT,
    TYPE_POINTER,
    TYPE_FUNCTION,
    TYPE_OPAQUE, /* images and samplers */
};

/* Of scalars, vectors and matrices. As a requirement, a mask of those that will do. */
enum base {
    BASE_NONE = 0,
    BASE_BOOL = 1,
    BASE_INT = 2,
    BASE_FLOAT = 4,
    BASE_NUMBER = BASE_INT | BASE_FLOAT,
    BASE_ANY = BASE_BOOL | BASE_NUMBER,
};

/* Decorations of an id or a member, as bits. */
enum decorated {
    DECORATED_BLOCK = 1 << 0,
    DECORATED_BUFFER_BLOCK = 1 << 1,
    DECORATED_ROW_MAJOR = 1 << 2,
    DECORATED_ALIASED = 1 << 3,
    DECORATED_VOLATILE = 1 << 4,
    DECORATED_COHERENT = 1 << 5,
    DECORATED_NON_WRITABLE = 1 << 6,
    DECORATED_NO_CONTRACTION = 1 << 7,
    DECORATED_FAST_MATH = 1 << 8,
    DECORATED_OFFSET = 1 << 9,
    DECORATED_FLAT = 1 << 10,
    DECORATED_NO_PERSPECTIVE = 1 << 11,
    DECORATED_CENTROID = 1 << 12,
    DECORATED_SAMPLE = 1 << 13,
    DECORATED_PER_VERTEX = 1 << 14,
    DECORATED_INVARIANT = 1 << 15,
};

/* The handles that an opaque type has; see image.h. */
enum opaque { OPAQUE_IMAGE = 1, OPAQUE_SAMPLER = 2, OPAQUE_COMBINED = 3 };

struct image_type {
    uint16_t dim;   /* SpvDim */
    uint8_t format; /* SpvImageFormat */
    bool arrayed : 1, multisampled : 1, is_storage : 1;
};

#define NOT_STATED UINT32_MAX

struct member {
    const struct type *type;
    uint32_t first_scalar;
    uint32_t natural_offset, offset, matrix_stride;
    uint32_t builtin, location, component; /* NOT_STATED unless decorated */
    uint16_t decorated;
};

/* Counts and sizes stop growing here, and such a type cannot be a value or a variable. */
#define TYPE_TOO_LARGE (1U << 30)

/* Memory has an explicit layout, which decorations give, or the natural one, which is ours. */
struct type {
    uint8_t kind, base;
    uint8_t scalar; /* enum ir_type, of all but arrays and structs */
    bool is_signed;
    uint8_t depth, natural_align;
    uint8_t scalar_align; /* the least that an explicit layout may give it */
    uint8_t descriptor;   /* enum ir_descriptor_type, of an opaque type */
    uint8_t opaque;
    bool holds_handles;
    struct image_type image;
    uint16_t decorated;
    uint32_t scalar_count;
    uint32_t length;       /* components, columns, elements, members or parameters */
    uint32_t natural_size; /* a multiple of natural_align */
    uint32_t extent;       /* of a struct: where its explicit layout ends */
    uint32_t array_stride; /* of arrays and pointers; 0 if not given */
    uint32_t storage_class;
    const struct type *element; /* or texel, result or pointee; NULL if only declared forward */
    const struct member *members;
    const uint8_t *leaves; /* where spv_leaves() keeps its answer */
};

/* The IR type of each scalar. Refuses a type that is too large to be a value. */
const uint8_t *spv_leaves(struct reader *r, const struct type *type);
/* Whether they differ only in their decorations, as OpCopyLogical asks. */
bool spv_match_logically(struct reader *r, const struct type *a, const struct type *b);
/* A builder variable for each scalar, numbered from the one returned, which is never 0. */
ir_variable spv_new_variables(struct reader *r, const struct type *type);

/* Only pointer types may be declared twice and still stand for each other. */
static inline bool spv_same_type(const struct type *a, const struct type *b)
{
    return a == b || (a->kind == TYPE_POINTER && b->kind == TYPE_POINTER &&
                      a->storage_class == b->storage_class && a->element == b->element);
}

/* Whether they are scalars, vectors or matrices that differ at most in signedness. */
static inline bool spv_same_numbers(const struct type *a, const struct type *b)
{
    return a->base && a->base == b->base && a->kind == b->kind && a->scalar == b->scalar &&
           a->length == b->length && a->scalar_count == b->scalar_count;
}

/* A bool takes four bytes in memory. */
static inline uint32_t scalar_bytes(enum ir_type type)
{
    return type == IR_BOOL ? 4 : ir_type_bits(type) / 8;
}

static inline bool is_array(const struct type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RUNTIME_ARRAY;
}

/* What an array of arrays holds in the end; any other type itself. */
static inline const struct type *spv_innermost(const struct type *type)
{
    while (is_array(type))
        type = type->element;
    return type;
}

/* How many of those it holds; 0 if that is only known at run time. */
static inline uint32_t spv_element_count(const struct type *type)
{
    uint64_t count = 1;
    for (; is_array(type); type = type->element)
        count = count * type->length < TYPE_TOO_LARGE ? count * type->length : TYPE_TOO_LARGE;
    return (uint32_t)count;
}

#endif
