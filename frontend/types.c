/* Reads type declarations, and works out how each type flattens to scalars and lies in memory. */
#include "frontend/image.h"

enum { MAX_LONG_VECTOR = 1024 }; /* the least limit that Vulkan allows */

static uint32_t saturate(uint64_t value)
{
    return value < TYPE_TOO_LARGE ? (uint32_t)value : TYPE_TOO_LARGE;
}

static inline struct type *define_type(struct reader *r, struct id *id, enum type_kind kind)
{
    struct type *type = ARENA_RAW(r->arena, struct type, 1);
    *type = (struct type){
        .kind = (uint8_t)kind, .natural_align = 1, .scalar_align = 1, .decorated = id->decorated};
    spv_decoration(r, id, SpvDecorationArrayStride, &type->array_stride);
    id->kind = ID_TYPE;
    id->type = type;
    return type;
}

static void make_scalar(struct type *type, enum ir_type scalar)
{
    type->scalar = (uint8_t)scalar;
    type->scalar_count = 1;
    type->natural_size = type->natural_align = type->scalar_align = (uint8_t)scalar_bytes(scalar);
}

static inline void nest(const struct reader *r, struct type *outer, const struct type *inner)
{
    spv_require(r, inner->kind != TYPE_VOID && inner->kind != TYPE_FUNCTION,
                "a composite cannot hold this type");
    uint32_t depth = inner->depth + (inner->kind >= TYPE_ARRAY && inner->kind <= TYPE_STRUCT);
    if (depth >= MAX_TYPE_DEPTH)
        spv_unsupported(r, "types nested more than %u deep are not supported", MAX_TYPE_DEPTH);
    outer->depth = (uint8_t)max_u32(outer->depth, depth);
    outer->holds_handles |= inner->holds_handles;
    outer->natural_align = (uint8_t)max_u32(outer->natural_align, inner->natural_align);
    outer->scalar_align = (uint8_t)max_u32(outer->scalar_align, inner->scalar_align);
}

/* Accesses count on this much, whichever of Vulkan's layout rules the module follows. */
static bool is_aligned(uint32_t bytes, const struct type *type)
{
    return !(bytes & (type->scalar_align - 1U));
}

static struct type *define_sequence(struct reader *r, const struct type *element, uint32_t length)
{
    struct type *type = define_type(r, r->result, r->row->op);
    nest(r, type, element);
    type->element = element;
    type->length = length;
    type->scalar_count = saturate((uint64_t)element->scalar_count * length);
    type->natural_size = saturate((uint64_t)element->natural_size * length);
    spv_require(r, is_aligned(type->array_stride, element), "the ArrayStride is not aligned");
    return type;
}

void spv_read_plain_type(struct reader *r)
{
    define_type(r, r->result, r->row->op);
}

void spv_read_function_type(struct reader *r)
{
    uint32_t count = r->operand_count - 1;
    if (count > MAX_PARAMETERS)
        spv_unsupported(r, "%u parameters are over the limit of %u", count, MAX_PARAMETERS);
    const struct type *result = spv_type(r, r->operands[0]);
    struct member *parameters = ARENA_RAW(r->arena, struct member, count);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = (struct member){.type = spv_type(r, r->operands[1 + i])};
    struct type *type = define_type(r, r->result, TYPE_FUNCTION);
    type->element = result;
    type->members = parameters;
    type->length = count;
}

void spv_read_scalar_type(struct reader *r)
{
    enum base base = r->row->op;
    enum ir_type scalar = IR_BOOL;
    if (base != BASE_BOOL) {
        uint32_t width = r->operands[0];
        if (!is_power_of_two(width) || width > 64 || width < (base == BASE_INT ? 8U : 16U))
            spv_invalid(r, "there is no such type of %u bits", width);
        if (base == BASE_FLOAT && r->operand_count > 1)
            spv_unsupported(r, "float encodings other than IEEE 754 are not supported");
        spv_require(r, base == BASE_FLOAT || r->operands[1] <= 1, "the signedness must be 0 or 1");
        r->has_16_bit_types |= width == 16;
        scalar = IR_B8 + lowest_bit(width / 8);
    }
    struct type *type = define_type(r, r->result, TYPE_SCALAR);
    make_scalar(type, scalar);
    type->base = (uint8_t)base;
    type->is_signed = base == BASE_INT && r->operands[1];
}

void spv_read_vector_type(struct reader *r)
{
    const struct type *element = spv_type(r, r->operands[0]);
    uint32_t length = r->row->variant ? spv_constant_u32(r, r->operands[1]) : r->operands[1];
    bool is_vector = r->row->op == TYPE_VECTOR;
    if (!is_vector || !(r->features & FEATURE_LONG_VECTORS))
        spv_require(r, length >= 2 && length <= 4, "the count must be 2, 3 or 4");
    else if (!length || length > MAX_LONG_VECTOR)
        spv_unsupported(r, "a vector of %u components is not supported", length);
    spv_require(r,
                is_vector ? element->kind == TYPE_SCALAR
                          : element->kind == TYPE_VECTOR && element->base == BASE_FLOAT &&
                                element->length >= 2 && element->length <= 4,
                "the element has the wrong type");
    struct type *type = define_sequence(r, element, length);
    type->base = element->base;
    type->scalar = element->scalar;
    type->is_signed = element->is_signed;
    /* Wide LDS instructions want this; other lengths are packed instead, to save room. */
    if (is_vector && is_power_of_two(length))
        type->natural_align = (uint8_t)min_u32(type->natural_size, 16);
}

void spv_read_array_type(struct reader *r)
{
    const struct type *element = spv_type(r, r->operands[0]);
    if (r->row->op == TYPE_RUNTIME_ARRAY) {
        struct type *type = define_sequence(r, element, 0);
        type->scalar_count = type->natural_size = TYPE_TOO_LARGE;
        return;
    }
    uint32_t length = spv_constant_u32(r, r->operands[1]);
    /* Real modules have defaults that give 0, in the expectation of being specialized. */
    spv_require(r, length || r->ids[r->operands[1]].constant->specializable,
                "an array's length must be at least 1");
    define_sequence(r, element, max_u32(length, 1));
}

static uint32_t *stated_by(struct member *member, SpvDecoration kind)
{
    switch (kind) {
    case SpvDecorationOffset: return &member->offset;
    case SpvDecorationMatrixStride: return &member->matrix_stride;
    case SpvDecorationBuiltIn: return &member->builtin;
    case SpvDecorationLocation: return &member->location;
    case SpvDecorationComponent: return &member->component;
    default: return NULL;
    }
}

static void decorate_members(const struct reader *r, struct member *members)
{
    for (uint32_t at = r->result->decorations; at; at = r->decorations.items[at].next) {
        const struct decoration *decoration = &r->decorations.items[at];
        if (decoration->member == NO_MEMBER)
            continue;
        spv_require(r, decoration->member < r->operand_count, "a decorated member does not exist");
        struct member *member = &members[decoration->member];
        member->decorated |= decoration->bit;
        uint32_t *stated = stated_by(member, decoration->kind);
        if (!stated)
            continue;
        spv_require(r, decoration->operand != NOT_STATED, "a member's decoration is out of range");
        spv_require(r, *stated == NOT_STATED || *stated == decoration->operand,
                    "a member's decorations contradict each other");
        *stated = decoration->operand;
    }
}

static void settle_explicit_layout(const struct reader *r, struct member *member)
{
    member->offset = member->offset == NOT_STATED ? 0 : member->offset;
    member->matrix_stride = member->matrix_stride == NOT_STATED ? 0 : member->matrix_stride;
    spv_require(r, is_aligned(member->offset | member->matrix_stride, member->type),
                "a member's Offset or MatrixStride is not aligned");
}

/* Where the last byte of a member ends in the explicit layout. */
static uint32_t member_end(const struct member *member)
{
    uint64_t end = member->offset;
    const struct type *type = member->type;
    for (; is_array(type); type = type->element)
        end += type->length ? saturate((uint64_t)type->array_stride * (type->length - 1))
                            : TYPE_TOO_LARGE;
    if (type->kind != TYPE_MATRIX)
        return saturate(end + (type->kind == TYPE_STRUCT ? type->extent : type->natural_size));
    bool row_major = member->decorated & DECORATED_ROW_MAJOR;
    uint64_t lines = row_major ? type->element->length : type->length;
    return saturate(end + (lines - 1) * member->matrix_stride +
                    type->scalar_count / lines * scalar_bytes(type->scalar));
}

void spv_read_struct_type(struct reader *r)
{
    struct member *members = ARENA_RAW(r->arena, struct member, r->operand_count);
    for (uint32_t i = 0; i < r->operand_count; i++)
        members[i] = (struct member){.type = spv_type(r, r->operands[i]),
                                     .offset = NOT_STATED,
                                     .matrix_stride = NOT_STATED,
                                     .builtin = NOT_STATED,
                                     .location = NOT_STATED,
                                     .component = NOT_STATED};
    decorate_members(r, members);

    struct type *type = define_type(r, r->result, TYPE_STRUCT);
    type->members = members;
    type->length = r->operand_count;
    for (struct member *member = members; member < members + type->length; member++) {
        nest(r, type, member->type);
        settle_explicit_layout(r, member);
        member->first_scalar = type->scalar_count;
        member->natural_offset = round_up(type->natural_size, member->type->natural_align);
        type->scalar_count = saturate((uint64_t)type->scalar_count + member->type->scalar_count);
        type->natural_size =
            saturate((uint64_t)member->natural_offset + member->type->natural_size);
        type->extent = max_u32(type->extent, member_end(member));
    }
    type->natural_size = round_up(type->natural_size, type->natural_align);
}

/* As a scalar, a pointer to a buffer is an address and any other is an offset; see pointers.c. */
void spv_read_pointer_type(struct reader *r)
{
    struct id *id = spv_id(r, r->operands[0]);
    uint32_t storage_class = r->operands[1];
    const struct type *pointee = r->opcode == SpvOpTypePointer ? spv_type(r, r->operands[2]) : NULL;
    if (id->kind == ID_UNDEFINED) {
        struct type *type = define_type(r, id, TYPE_POINTER);
        bool is_address = storage_class == SpvStorageClassPhysicalStorageBuffer ||
                          storage_class == SpvStorageClassStorageBuffer ||
                          storage_class == SpvStorageClassUniform;
        make_scalar(type, is_address ? IR_B64 : IR_B32);
        type->storage_class = storage_class;
    }
    spv_require(r,
                id->kind == ID_TYPE && id->type->kind == TYPE_POINTER && !id->type->element &&
                    id->type->storage_class == storage_class,
                "the result is 0, or is defined twice");
    ((struct type *)id->type)->element = pointee;
}

static void define_opaque(struct reader *r, enum opaque opaque, enum ir_descriptor_type descriptor,
                          struct image_type image, const struct type *texel)
{
    struct type *type = define_type(r, r->result, TYPE_OPAQUE);
    make_scalar(type, IR_B32);
    type->scalar_count = HANDLE_SCALARS * count_bits(opaque);
    type->natural_size *= type->scalar_count;
    type->opaque = (uint8_t)opaque;
    type->holds_handles = true;
    type->descriptor = (uint8_t)descriptor;
    type->image = image;
    type->element = texel;
}

static enum ir_descriptor_type image_descriptor(struct image_type image)
{
    if (image.dim == SpvDimSubpassData)
        return IR_DESCRIPTOR_INPUT_ATTACHMENT;
    if (image.dim == SpvDimBuffer)
        return image.is_storage ? IR_DESCRIPTOR_STORAGE_TEXEL_BUFFER
                                : IR_DESCRIPTOR_UNIFORM_TEXEL_BUFFER;
    return image.is_storage ? IR_DESCRIPTOR_STORAGE_IMAGE : IR_DESCRIPTOR_SAMPLED_IMAGE;
}

void spv_read_image_type(struct reader *r)
{
    const uint32_t *operands = r->operands;
    const struct type *texel = spv_type(r, operands[0]);
    spv_require(r, texel->kind == TYPE_SCALAR && texel->base & BASE_NUMBER,
                "the sampled type is not a number");
    spv_require(r, operands[1] <= SpvDimSubpassData && operands[6] <= SpvImageFormatR64i,
                "there is no such dimension or format");
    spv_require(r, operands[2] <= 2 && operands[3] <= 1 && operands[4] <= 1 && operands[5] <= 2,
                "Depth, Arrayed, MS or Sampled is out of range");
    struct image_type image = {
        .dim = (uint16_t)operands[1],
        .format = (uint8_t)operands[6],
        .arrayed = operands[3],
        .multisampled = operands[4],
        .is_storage = operands[5] == 2 && operands[1] != SpvDimSubpassData,
    };
    define_opaque(r, OPAQUE_IMAGE, image_descriptor(image), image, texel);
}

void spv_read_sampler_type(struct reader *r)
{
    define_opaque(r, OPAQUE_SAMPLER, IR_DESCRIPTOR_SAMPLER, (struct image_type){0}, NULL);
}

/* Before SPIR-V 1.6, glslang makes a texel buffer a sampled image too. */
void spv_read_sampled_image_type(struct reader *r)
{
    const struct type *image = spv_type(r, r->operands[0]);
    spv_require(r, image->opaque == OPAQUE_IMAGE, "the operand is not an image type");
    bool is_buffer = image->image.dim == SpvDimBuffer;
    define_opaque(r, OPAQUE_COMBINED,
                  is_buffer ? image->descriptor : IR_DESCRIPTOR_COMBINED_IMAGE_SAMPLER,
                  image->image, image->element);
}

const uint8_t *spv_leaves(struct reader *r, const struct type *type)
{
    if (type->kind == TYPE_SCALAR)
        return &type->scalar;
    if (type->leaves)
        return type->leaves;
    spv_spend(r, type->scalar_count);
    uint8_t *leaves = ARENA_RAW(r->arena, uint8_t, type->scalar_count);
    if (type->scalar) {
        memset(leaves, type->scalar, type->scalar_count);
    } else if (type->scalar_count) {
        for (uint32_t i = 0; i < type->length; i++) {
            uint32_t first = 0;
            const struct type *part = spv_part(r, type, i, &first);
            memcpy(leaves + first, spv_leaves(r, part), part->scalar_count);
        }
    }
    return ((struct type *)type)->leaves = leaves;
}

/* The depth of types bounds the recursion. */
bool spv_match_logically(struct reader *r, const struct type *a, const struct type *b)
{
    if (spv_same_type(a, b))
        return true;
    if (a->kind != b->kind || a->length != b->length)
        return false;
    spv_spend(r, a->kind == TYPE_STRUCT ? a->length + 1 : 1);
    if (a->kind != TYPE_STRUCT)
        return a->kind == TYPE_ARRAY && spv_match_logically(r, a->element, b->element);
    for (uint32_t i = 0; i < a->length; i++)
        if (!spv_match_logically(r, a->members[i].type, b->members[i].type))
            return false;
    return true;
}

ir_variable spv_new_variables(struct reader *r, const struct type *type)
{
    spv_spend_on(r, type->scalar_count);
    spv_spend_operations(r, type->scalar_count);
    if (type->scalar)
        return ir_new_variables(r->builder, type->scalar, type->scalar_count);
    const uint8_t *leaves = spv_leaves(r, type);
    ir_variable first = ir_new_variables(r->builder, IR_VOID, 0);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        ir_new_variables(r->builder, leaves[i], 1);
    return first;
}
