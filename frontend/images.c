/* Image instructions. Each is gathered into a request, whose operands are then listed in the order
 * that ir/image.h gives. Operands and texels of 16 bits travel as 32. */
#include "frontend/emit.h"
#include "frontend/image.h"
#include "frontend/stage.h"

enum {
    OPERAND_KINDS = 8,   /* of enum ir_image_operand */
    LONGEST_OPERAND = 6, /* the gradients */
    KNOWN_OPERANDS = 0x7fff | SpvImageOperandsOffsetsMask,
};

struct request {
    const struct type *type; /* of the image */
    const ir_value *handles;
    struct ir_image image;
    ir_value operands[OPERAND_KINDS][LONGEST_OPERAND];
    const ir_value *four_offsets; /* of a gather: x and y for each texel */
    struct memory_operands memory;
};

static enum ir_image_dimension dimension_of(const struct reader *r, const struct type *type)
{
    switch (type->image.dim) {
    case SpvDim1D: return IR_IMAGE_1D;
    case SpvDim2D:
    case SpvDimSubpassData: return IR_IMAGE_2D;
    case SpvDim3D: return IR_IMAGE_3D;
    case SpvDimCube: return IR_IMAGE_CUBE;
    case SpvDimBuffer: return IR_IMAGE_BUFFER;
    default: spv_unsupported(r, "images of this dimension are not supported");
    }
}

static void begin_request(const struct reader *r, struct request *request, const struct type *type,
                          enum ir_image_action action)
{
    request->type = type;
    request->four_offsets = NULL;
    request->memory = (struct memory_operands){0};
    struct ir_image image = request->image = (struct ir_image){
        .action = (uint8_t)action,
        .dimension = (uint8_t)dimension_of(r, type),
        .arrayed = type->image.arrayed,
        .multisampled = type->image.multisampled,
        .integer = type->element->base == BASE_INT,
    };
    bool can_be_arrayed = image.dimension != IR_IMAGE_3D && image.dimension != IR_IMAGE_BUFFER;
    spv_require(r,
                (!image.arrayed || can_be_arrayed) &&
                    (!image.multisampled || image.dimension == IR_IMAGE_2D),
                "Vulkan has no such image");
}

static bool uses_sampler(const struct ir_image *image)
{
    return image->action == IR_IMAGE_SAMPLE || image->action == IR_IMAGE_GATHER ||
           image->action == IR_IMAGE_QUERY_LOD;
}

static void read_image(struct reader *r, struct request *request, enum ir_image_action action)
{
    struct id *id = spv_usable(r, r->operands[0]);
    spv_require(r, id->type->opaque & OPAQUE_IMAGE, "the operand is not an image");
    begin_request(r, request, id->type, action);
    request->handles = spv_scalars_of(r, id);
    spv_require(r,
                !uses_sampler(&request->image) ||
                    (id->type->opaque == OPAQUE_COMBINED && !request->image.multisampled &&
                     request->image.dimension != IR_IMAGE_BUFFER),
                "the image cannot be sampled");
}

static ir_value *add_operand(struct request *request, enum ir_image_operand operand)
{
    request->image.operands |= operand;
    return request->operands[lowest_bit(operand)];
}

/* A vector may have more components than are used. */
static void read_dwords(struct reader *r, uint32_t operand, enum base base, uint32_t count,
                        ir_value *dwords)
{
    struct numbers numbers = spv_numbers(r, operand, base);
    spv_require(r, numbers.type->scalar_count >= count, "an operand has too few components");
    for (uint32_t i = 0; i < count; i++)
        dwords[i] = spv_change_width(r, numbers.values[i], numbers.type, IR_B32);
}

static void read_operand(struct reader *r, struct request *request, enum ir_image_operand kind,
                         uint32_t operand, enum base base)
{
    ir_value *dwords = add_operand(request, kind);
    read_dwords(r, operand, base, ir_image_operand_length(&request->image, kind), dwords);
}

static bool are_zeros(const struct reader *r, const ir_value *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint64_t known;
        if (!is_constant(r, values[i], &known) || known)
            return false;
    }
    return true;
}

static void read_offset(struct reader *r, struct request *request, uint32_t operand)
{
    spv_require(r, request->image.dimension != IR_IMAGE_CUBE, "a cube takes no offset");
    uint32_t axes = ir_image_axes(&request->image);
    struct numbers given = spv_numbers(r, operand, BASE_INT);
    spv_require(r, given.type->scalar_count >= axes, "an operand has too few components");
    if (are_zeros(r, given.values, axes))
        return;
    bool is_added = request->image.action == IR_IMAGE_FETCH;
    ir_value *to = add_operand(request, is_added ? IR_IMAGE_COORDINATES : IR_IMAGE_OFFSET);
    for (uint32_t i = 0; i < axes; i++) {
        ir_value offset = spv_resize(r, given.values[i], IR_B32, true);
        to[i] = is_added ? op2(r, IR_iadd, to[i], offset) : offset;
    }
}

static void read_four_offsets(struct reader *r, struct request *request, uint32_t operand)
{
    struct id *id = spv_usable(r, spv_operand(r, operand));
    spv_require(r,
                request->image.action == IR_IMAGE_GATHER &&
                    request->image.dimension == IR_IMAGE_2D && id->type->kind == TYPE_ARRAY &&
                    id->type->scalar_count == 8 && id->type->element->base == BASE_INT,
                "only a gather takes offsets, and they are four pairs of integers");
    request->four_offsets = spv_scalars_of(r, id);
}

/* Level 0 of a fetch needs no operand, and is all that some images have. */
static void read_level(struct reader *r, struct request *request, uint32_t operand)
{
    bool is_fetch = request->image.action == IR_IMAGE_FETCH;
    read_operand(r, request, IR_IMAGE_LOD, operand, is_fetch ? BASE_INT : BASE_FLOAT);
    if (is_fetch && are_zeros(r, add_operand(request, IR_IMAGE_LOD), 1))
        request->image.operands &= (uint8_t)~IR_IMAGE_LOD;
}

static void read_gradients(struct reader *r, struct request *request, uint32_t operand)
{
    uint32_t axes = ir_image_axes(&request->image);
    ir_value *gradients = add_operand(request, IR_IMAGE_GRADIENTS);
    read_dwords(r, operand, BASE_FLOAT, axes, gradients);
    read_dwords(r, operand + 1, BASE_FLOAT, axes, gradients + axes);
}

static void read_image_operands(struct reader *r, struct request *request, uint32_t operand)
{
    if (operand >= r->operand_count)
        return;
    uint32_t mask = r->operands[operand++];
    if (mask & ~(uint32_t)KNOWN_OPERANDS)
        spv_unsupported(r, "the image operands 0x%x are not supported", mask);
    if (mask & SpvImageOperandsBiasMask)
        read_operand(r, request, IR_IMAGE_BIAS, operand++, BASE_FLOAT);
    if (mask & SpvImageOperandsLodMask)
        read_level(r, request, operand++);
    if (mask & SpvImageOperandsGradMask) {
        read_gradients(r, request, operand);
        operand += 2;
    }
    if (mask & SpvImageOperandsConstOffsetMask)
        read_offset(r, request, operand++);
    if (mask & SpvImageOperandsOffsetMask)
        read_offset(r, request, operand++);
    if (mask & SpvImageOperandsConstOffsetsMask)
        read_four_offsets(r, request, operand++);
    if (mask & SpvImageOperandsSampleMask)
        read_operand(r, request, IR_IMAGE_SAMPLE_INDEX, operand++, BASE_INT);
    if (mask & SpvImageOperandsMinLodMask)
        read_operand(r, request, IR_IMAGE_MIN_LOD, operand++, BASE_FLOAT);
    request->memory = spv_texel_operands(r, mask, &operand);
    if (mask & SpvImageOperandsOffsetsMask)
        read_four_offsets(r, request, operand++);
    spv_end_operands(r, operand);
}

static unsigned allowed_operands(const struct ir_image *image)
{
    const unsigned sampling = IR_IMAGE_COORDINATES | IR_IMAGE_OFFSET | IR_IMAGE_REFERENCE;
    if (image->action == IR_IMAGE_GATHER)
        return sampling;
    if (image->action == IR_IMAGE_FETCH && image->multisampled)
        return IR_IMAGE_COORDINATES | IR_IMAGE_SAMPLE_INDEX;
    if (image->action == IR_IMAGE_FETCH)
        return IR_IMAGE_COORDINATES | (image->dimension == IR_IMAGE_BUFFER ? 0 : IR_IMAGE_LOD);
    if (image->operands & IR_IMAGE_LOD)
        return sampling | IR_IMAGE_LOD;
    return sampling | IR_IMAGE_MIN_LOD |
           (image->operands & IR_IMAGE_GRADIENTS ? IR_IMAGE_GRADIENTS : IR_IMAGE_BIAS);
}

static void check_operands(const struct reader *r, const struct ir_image *image)
{
    spv_require(r,
                !(image->operands & ~allowed_operands(image)) &&
                    image->multisampled == !!(image->operands & IR_IMAGE_SAMPLE_INDEX),
                "the image operands do not fit the instruction or the image");
    bool is_implicit = r->row->form & NEEDS_QUAD;
    spv_require(r, is_implicit == ir_image_needs_quad(image),
                "the level of detail does not fit the instruction");
}

static uint32_t list_address(const struct request *request, ir_value *address)
{
    uint32_t count = 0;
    for (unsigned rest = request->image.operands; rest; rest &= rest - 1) {
        unsigned kind = lowest_bit(rest);
        uint32_t length = ir_image_operand_length(&request->image, 1U << kind);
        for (uint32_t i = 0; i < length; i++)
            address[count++] = request->operands[kind][i];
    }
    return count;
}

static ir_value build_address(struct reader *r, const struct request *request)
{
    ir_value address[OPERAND_KINDS * LONGEST_OPERAND];
    return ir_list(r->builder, address, list_address(request, address));
}

static struct ir_access access_of(const struct reader *r, const struct request *request,
                                  const struct resource *resource, bool writes)
{
    struct ir_access access = spv_plain_access(r, &resource->texels, &request->memory, writes);
    access.flags |= resource->flags;
    access.image = request->image;
    return access;
}

static void load_dwords(struct reader *r, const struct request *request, ir_value *dwords)
{
    if (ir_image_needs_quad(&request->image))
        spv_require_derivatives(r);
    struct resource image = spv_image_resource(r, request->type, request->handles), sampler = {0};
    /* A query reads only the descriptor. */
    image.texels.read_only |= request->image.action != IR_IMAGE_FETCH;
    struct ir_access access = access_of(r, request, &image, false);
    if (uses_sampler(&request->image)) {
        sampler = spv_sampler_resource(r, request->handles + HANDLE_SCALARS);
        access.flags |= sampler.flags & IR_NON_UNIFORM;
        if (!(sampler.flags & IR_DEREFERENCEABLE))
            access.flags &= (uint8_t)~IR_DEREFERENCEABLE;
    }
    ir_value load = ir_image_load(r->builder, &access, image.descriptor, sampler.descriptor,
                                  build_address(r, request));
    for (uint32_t i = 0; i < ir_image_result_length(&request->image); i++)
        dwords[i] = ir_extract(r->builder, load, i);
}

/* A gather's last component is the texel at its offset. */
static void gather_four_times(struct reader *r, struct request *request, ir_value *dwords)
{
    ir_value *offset = add_operand(request, IR_IMAGE_OFFSET), one[5];
    for (uint32_t texel = 0; texel < 4; texel++) {
        for (uint32_t axis = 0; axis < 2; axis++)
            offset[axis] = spv_resize(r, request->four_offsets[2 * texel + axis], IR_B32, true);
        load_dwords(r, request, one);
        dwords[texel] = one[3];
        if (request->image.sparse)
            dwords[4] = texel ? op2(r, IR_or, dwords[4], one[4]) : one[4];
    }
}

static const struct type *texel_type(const struct reader *r, bool sparse)
{
    const struct type *type = r->result_type;
    if (sparse) {
        spv_require(r,
                    type->kind == TYPE_STRUCT && type->length == 2 &&
                        type->members[0].type->kind == TYPE_SCALAR &&
                        type->members[0].type->base == BASE_INT,
                    "the result has the wrong type");
        type = type->members[1].type;
    }
    spv_require(r, type->base & BASE_NUMBER && type->scalar_count <= 4,
                "the result has the wrong type");
    return type;
}

/* A format of 64 bits has one channel, which the hardware knows as two. */
static uint8_t channels_for(const struct reader *r, const struct request *request,
                            const struct type *texel)
{
    if (texel->scalar != IR_B64)
        return (uint8_t)low_bits(texel->scalar_count);
    spv_require(r, texel->base == BASE_INT && request->image.action == IR_IMAGE_FETCH,
                "texels of 64 bits are integers, and cannot be sampled");
    return 3;
}

static void define_texel(struct reader *r, const struct request *request, const struct type *texel,
                         const ir_value *dwords)
{
    ir_value *values = spv_define(r);
    if (request->image.sparse)
        *values++ = spv_resize(r, dwords[ir_image_result_length(&request->image) - 1],
                               r->result_type->members[0].type->scalar, false);
    for (uint32_t i = 0; i < texel->scalar_count; i++) {
        if (texel->scalar != IR_B64)
            values[i] = spv_change_width(r, dwords[i], texel, texel->scalar);
        else
            values[i] = i ? constant(r, IR_B64, i == 3) : op2(r, IR_pack64, dwords[0], dwords[1]);
    }
}

static void project(struct reader *r, struct request *request)
{
    uint32_t axes = ir_image_axes(&request->image);
    spv_require(r, !request->image.arrayed && request->image.dimension != IR_IMAGE_CUBE,
                "the image cannot be sampled with a projection");
    ir_value *coordinates = add_operand(request, IR_IMAGE_COORDINATES);
    read_dwords(r, 1, BASE_FLOAT, axes + 1, coordinates);
    for (uint32_t i = 0; i < axes; i++)
        coordinates[i] = spv_divide(r, coordinates[i], coordinates[axes]);
    if (request->image.operands & IR_IMAGE_REFERENCE) {
        ir_value *reference = add_operand(request, IR_IMAGE_REFERENCE);
        *reference = spv_divide(r, *reference, coordinates[axes]);
    }
}

/* The coordinates are relative to the fragment, in the layer that is being drawn. */
static void locate_attachment(struct reader *r, struct request *request)
{
    spv_require(r, spv_stage(r) == IR_STAGE_FRAGMENT,
                "only a fragment shader has input attachments");
    ir_value *coordinates = add_operand(request, IR_IMAGE_COORDINATES);
    for (uint32_t axis = 0; axis < 2; axis++) {
        ir_value own =
            convert(r, IR_float_to_sint, IR_B32, spv_lane_value(r, IR_FRAG_COORD + axis));
        coordinates[axis] = op2(r, IR_iadd, own, coordinates[axis]);
    }
    coordinates[2] = spv_lane_value(r, IR_FRAGMENT_LAYER);
    request->image.arrayed = true;
}

static uint8_t gathered_channel(struct reader *r, const struct request *request,
                                const struct type *texel)
{
    spv_require(r, texel->scalar_count == 4 && texel->scalar != IR_B64,
                "the result has the wrong type");
    spv_require(r, ir_image_axes(&request->image) > 1 && request->image.dimension != IR_IMAGE_3D,
                "the image cannot be gathered from");
    uint32_t component = r->row->variant & COMPARED ? 0 : spv_constant_u32(r, r->operands[2]);
    spv_require(r, component < 4, "the component is out of range");
    return (uint8_t)(1U << component);
}

void spv_read_image_load(struct reader *r)
{
    unsigned variant = r->row->variant;
    struct request request;
    read_image(r, &request, r->row->op);
    struct ir_image *image = &request.image;
    image->sparse = variant & SPARSE;
    const struct type *texel = texel_type(r, image->sparse);
    bool is_gather = image->action == IR_IMAGE_GATHER;
    image->integer = texel->base == BASE_INT;
    image->channels =
        is_gather ? gathered_channel(r, &request, texel) : channels_for(r, &request, texel);

    read_operand(r, &request, IR_IMAGE_COORDINATES, 1, uses_sampler(image) ? BASE_FLOAT : BASE_INT);
    if (variant & COMPARED) {
        spv_require(r, is_gather || texel->scalar_count == 1, "the result has the wrong type");
        read_operand(r, &request, IR_IMAGE_REFERENCE, 2, BASE_FLOAT);
    }
    if (variant & PROJECTED)
        project(r, &request);
    if (request.type->image.dim == SpvDimSubpassData)
        locate_attachment(r, &request);
    read_image_operands(r, &request, r->row->operand_count);
    check_operands(r, image);

    ir_value dwords[5];
    if (request.four_offsets)
        gather_four_times(r, &request, dwords);
    else
        load_dwords(r, &request, dwords);
    define_texel(r, &request, texel, dwords);
}

/* Of a storage image's declared format; all four if it has none. */
static uint32_t format_channels(SpvImageFormat format)
{
#define BIT(name) ((uint64_t)1 << SpvImageFormat##name)
    const uint64_t one = BIT(R32f) | BIT(R16f) | BIT(R16) | BIT(R8) | BIT(R16Snorm) | BIT(R8Snorm) |
                         BIT(R32i) | BIT(R16i) | BIT(R8i) | BIT(R32ui) | BIT(R16ui) | BIT(R8ui);
    const uint64_t two = BIT(Rg32f) | BIT(Rg16f) | BIT(Rg16) | BIT(Rg8) | BIT(Rg16Snorm) |
                         BIT(Rg8Snorm) | BIT(Rg32i) | BIT(Rg16i) | BIT(Rg8i) | BIT(Rg32ui) |
                         BIT(Rg16ui) | BIT(Rg8ui);
#undef BIT
    return one >> format & 1 ? 1 : two >> format & 1 ? 2 : 4;
}

static ir_value read_written_texel(struct reader *r, struct request *request)
{
    struct numbers texel = spv_numbers(r, 2, BASE_NUMBER);
    spv_require(r, texel.type->scalar_count <= 4, "the texel has the wrong type");
    request->image.integer = texel.type->base == BASE_INT;
    request->image.channels = channels_for(r, request, texel.type);
    ir_value dwords[4];
    if (texel.type->scalar == IR_B64) {
        spv_regroup(r, texel.values, 1, IR_B32, dwords);
    } else {
        request->image.channels &= (uint8_t)low_bits(format_channels(request->type->image.format));
        read_dwords(r, 2, BASE_NUMBER, count_bits(request->image.channels), dwords);
    }
    return ir_list(r->builder, dwords, count_bits(request->image.channels));
}

void spv_read_image_write(struct reader *r)
{
    struct request request;
    read_image(r, &request, IR_IMAGE_FETCH);
    spv_require(r, request.type->image.is_storage, "the image is not a storage image");
    read_operand(r, &request, IR_IMAGE_COORDINATES, 1, BASE_INT);
    read_image_operands(r, &request, 3);
    check_operands(r, &request.image);

    ir_label skip = spv_begin_live_only(r, IR_SPACE_IMAGE);
    ir_value data = read_written_texel(r, &request), address = build_address(r, &request);
    struct resource image = spv_image_resource(r, request.type, request.handles);
    struct ir_access access = access_of(r, &request, &image, true);
    ir_image_store(r->builder, &access, image.descriptor, address, data);
    spv_end_live_only(r, skip);
}

static uint32_t query_length(const struct ir_image *image)
{
    if (image->action != IR_IMAGE_QUERY_SIZE)
        return image->action == IR_IMAGE_QUERY_LOD ? 2 : 1;
    return (image->dimension == IR_IMAGE_CUBE ? 2 : ir_image_axes(image)) + image->arrayed;
}

void spv_read_image_query(struct reader *r)
{
    struct request request;
    read_image(r, &request, r->row->op);
    struct ir_image *image = &request.image;
    bool of_lod = image->action == IR_IMAGE_QUERY_LOD;
    bool has_levels = !image->multisampled && image->dimension != IR_IMAGE_BUFFER;
    if (r->opcode != SpvOpImageQuerySize)
        spv_require(r, image->action == IR_IMAGE_QUERY_SAMPLES ? image->multisampled : has_levels,
                    "the query does not fit the image");
    if (of_lod)
        read_operand(r, &request, IR_IMAGE_COORDINATES, 1, BASE_FLOAT);
    else if (r->opcode == SpvOpImageQuerySizeLod)
        read_operand(r, &request, IR_IMAGE_LOD, 1, BASE_INT);
    const struct type *type = texel_type(r, false);
    uint32_t count = query_length(image);
    ir_value *values = spv_define_numbers(r, of_lod ? BASE_FLOAT : BASE_INT, type->scalar, count);
    image->channels = (uint8_t)low_bits(count);
    load_dwords(r, &request, values);
    for (uint32_t i = 0; i < count; i++)
        values[i] = spv_change_width(r, values[i], type, type->scalar);
}

void spv_read_texels_resident(struct reader *r)
{
    ir_value code = spv_scalar(r, 0, BASE_INT);
    *spv_define_numbers(r, BASE_BOOL, IR_BOOL, 1) = op_int(r, IR_ieq, code, 0);
}

void spv_read_texel_pointer(struct reader *r)
{
    struct pointer variable = *spv_pointer(r, 0);
    const struct type *type = variable.pointee, *result = r->result_type;
    spv_require(r, type->opaque == OPAQUE_IMAGE && type->image.is_storage,
                "the operand does not point to a storage image");
    spv_require(r,
                result->kind == TYPE_POINTER && result->storage_class == SpvStorageClassImage &&
                    result->element,
                "the result has the wrong type");
    struct request request;
    begin_request(r, &request, type, IR_IMAGE_FETCH);
    read_operand(r, &request, IR_IMAGE_COORDINATES, 1, BASE_INT);
    if (request.image.multisampled)
        read_operand(r, &request, IR_IMAGE_SAMPLE_INDEX, 2, BASE_INT);
    else
        spv_scalar(r, 2, BASE_INT);

    struct texel *texel = ARENA_RAW(r->arena, struct texel, 1);
    *texel = (struct texel){.type = type, .image = request.image};
    memcpy(texel->handle, spv_load(r, &variable, &request.memory), sizeof texel->handle);
    list_address(&request, texel->address);
    spv_define_pointer(
        r, r->result,
        &(struct pointer){.pointee = result->element, .residence = IN_TEXEL, .texel = texel});
}
