/* An image instruction's address, from Vulkan's form to the hardware's. The order stays: offset,
 * bias, reference, gradients, coordinates, sample or level. Offsets are packed, a layer is rounded,
 * a direction is projected on its cube's face, and gfx9's 1D images get a second axis. */
#include "backend/select/image.h"

/* How many instructions back to look for the same work: the taps of a filter often share their
 * layer, and several cubes their direction. */
enum { SHARING_REACH = 48 };

const mir_operand *image_operand(struct selector *s, const struct ir_inst *inst,
                                 enum ir_image_operand operand)
{
    return parts_of(s, inst->args[2]) + ir_image_operand_start(image_of(s, inst), operand);
}

static void append(struct image_address *address, const mir_operand *parts, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        address->parts[address->count++] = parts[i];
}

static bool same_source(mir_operand a, mir_operand b)
{
    return mir_same(a, b) && a.modifiers == b.modifiers;
}

static bool is_shared(const struct selector *s, const struct mir_inst *inst)
{
    for (size_t i = 0; i < ARRAY_LENGTH(s->shared); i++)
        if (s->shared[i] == inst->isa.defs[0].value)
            return true;
    return false;
}

/* Like valu(), but takes the result of a recent call if there is one. Other instructions will not
 * do, since their users may yet scale or saturate them. */
static mir_operand shared_valu(struct selector *s, enum isa_op op, mir_operand a, mir_operand b,
                               mir_operand c)
{
    struct mir_inst *fresh = emit_valu(s, op, new_vgprs(s, 1), a, b, c);
    const mir_operand *sources = fresh->isa.srcs;
    const struct mir_inst *old = fresh->previous;
    for (unsigned i = 0; old && i < SHARING_REACH && !mir_writes_exec(old);
         i++, old = old->previous) {
        if (old->isa.op == fresh->isa.op && is_shared(s, old) &&
            same_source(old->isa.srcs[0], sources[0]) &&
            same_source(old->isa.srcs[1], sources[1]) &&
            same_source(old->isa.srcs[2], sources[2])) {
            mir_remove(current_block(s), fresh);
            return old->isa.defs[0];
        }
    }
    s->shared[s->shared_count++ % ARRAY_LENGTH(s->shared)] = fresh->isa.defs[0].value;
    return fresh->isa.defs[0];
}

/* Six bits for each axis, a byte apart. */
static mir_operand packed_offsets(struct selector *s, const mir_operand *offsets, unsigned axes)
{
    uint32_t known = 0;
    for (unsigned axis = 0; axis < axes; axis++)
        if (offsets[axis].kind == ISA_CONSTANT)
            known |= (offsets[axis].value & 63) << 8 * axis;
    mir_operand packed = mir_constant(known);
    for (unsigned axis = 0; axis < axes; axis++) {
        if (offsets[axis].kind == ISA_CONSTANT)
            continue;
        mir_operand bits = integer_op(s, IR_and, offsets[axis], mir_constant(63));
        mir_operand shift = mir_constant(8 * axis);
        if (!axis && mir_is_constant(packed, 0))
            packed = bits;
        else if (isa_op_exists(s->target, V_LSHL_OR_B32))
            packed = valu(s, V_LSHL_OR_B32, bits, shift, packed);
        else
            packed = integer_op(s, IR_or, packed, integer_op(s, IR_shl, bits, shift));
    }
    return packed;
}

static bool is_whole_number(const struct ir_inst *inst)
{
    if (inst->op != IR_const)
        return inst->op == IR_sint_to_float || inst->op == IR_uint_to_float ||
               inst->op == IR_ffloor || inst->op == IR_fceil || inst->op == IR_ftrunc ||
               inst->op == IR_fround_even;
    float value;
    memcpy(&value, &inst->args[0], sizeof value);
    return value >= 0 && value <= (float)UINT16_MAX && value == (float)(uint32_t)value;
}

/* Vulkan wants the nearest layer, ties to even, which the sampler cannot be trusted to find. */
static mir_operand rounded_layer(struct selector *s, const struct ir_inst *inst)
{
    const struct ir_image *image = image_of(s, inst);
    unsigned place = ir_image_operand_start(image, IR_IMAGE_COORDINATES) + ir_image_axes(image);
    ir_value values[IR_MAX_LIST];
    ir_list_values(s->ir, inst->args[2], values);
    mir_operand layer = parts_of(s, inst->args[2])[place];
    if (is_whole_number(ir_inst(s->ir, values[place])))
        return layer;
    return shared_valu(s, V_RNDNE_F32, layer, MIR_NONE, MIR_NONE);
}

static mir_operand multiply(struct selector *s, mir_operand a, mir_operand b)
{
    return valu(s, V_MUL_F32, a, b, MIR_NONE);
}

static mir_operand choose(struct selector *s, mir_operand mask, mir_operand yes, mir_operand no)
{
    return valu(s, V_CNDMASK_B32, no, yes, mask);
}

/* Where a direction meets its cube. */
struct projection {
    mir_operand face;     /* 0.0 to 5.0: +x, -x, +y, -y, +z, -z */
    mir_operand minor[2]; /* the other two axes, as the face has them */
    mir_operand scale;    /* 1 / (2 * the major axis), with its sign */
};

static struct projection project(struct selector *s, const mir_operand *direction)
{
    mir_operand x = direction[0], y = direction[1], z = direction[2];
    struct projection p;
    p.scale = shared_valu(s, V_RCP_F32, shared_valu(s, V_CUBEMA_F32, x, y, z), MIR_NONE, MIR_NONE);
    p.minor[0] = shared_valu(s, V_CUBESC_F32, x, y, z);
    p.minor[1] = shared_valu(s, V_CUBETC_F32, x, y, z);
    p.face = shared_valu(s, V_CUBEID_F32, x, y, z);
    return p;
}

/* By the quotient rule, a face's coordinate `minor * |scale|` changes by
 *
 *     d(minor) * |scale| - minor * |scale| * 2 * scale * d(major)
 *
 * where the face says which axes those are. With m for the major axis's sign:
 *
 *     major   first minor   second minor
 *       x       -m z           -y
 *       y          x          m z
 *       z        m x           -y
 *
 * Since `scale` is m |scale|, using it in place of |scale| brings in the m. */
static void append_cube_gradients(struct selector *s, struct image_address *address,
                                  const struct projection *p, const mir_operand *gradients)
{
    mir_operand is_x = new_mask(s), is_z = new_mask(s), not_y = new_mask(s);
    emit_valu(s, V_CMP_LT_F32, is_x, p->face, float_constant(2), MIR_NONE);
    emit_valu(s, V_CMP_GE_F32, is_z, p->face, float_constant(4), MIR_NONE);
    emit_salu(s, MIR_MASK_OP(s->mir, S_OR), not_y, is_x, is_z);

    mir_operand size = modified(p->scale, ISA_ABS), minor_factors[2], major_factors[2];
    minor_factors[0] = choose(s, not_y, p->scale, size);
    minor_factors[1] = choose(s, not_y, size, p->scale);
    mir_operand shrinking = multiply(s, float_constant(-2), p->scale);
    for (unsigned axis = 0; axis < 2; axis++)
        major_factors[axis] = multiply(s, multiply(s, p->minor[axis], size), shrinking);

    for (const mir_operand *d = gradients; d < gradients + 6; d += 3) {
        mir_operand major = choose(s, is_x, d[0], choose(s, is_z, d[2], d[1])), minors[2];
        minors[0] = choose(s, is_x, modified(d[2], ISA_NEG), d[0]);
        minors[1] = choose(s, not_y, modified(d[1], ISA_NEG), d[2]);
        for (unsigned axis = 0; axis < 2; axis++) {
            mir_operand own = multiply(s, minors[axis], minor_factors[axis]);
            address->parts[address->count++] = valu(s, V_FMA_F32, major, major_factors[axis], own);
        }
    }
}

/* A face's coordinates run from 1 to 2, and the cubes of an array are eight faces apart. */
static void append_cube(struct selector *s, const struct ir_inst *inst,
                        struct image_address *address, bool has_layer)
{
    struct projection p = project(s, image_operand(s, inst, IR_IMAGE_COORDINATES));
    if (address->operands & IR_IMAGE_GRADIENTS)
        append_cube_gradients(s, address, &p, image_operand(s, inst, IR_IMAGE_GRADIENTS));
    for (unsigned axis = 0; axis < 2; axis++)
        address->parts[address->count++] = shared_valu(
            s, V_FMA_F32, p.minor[axis], modified(p.scale, ISA_ABS), float_constant(1.5F));
    if (is_faulty_gather(s, image_of(s, inst)))
        correct_gather_coordinates(s, inst, &address->parts[address->count - 2]);
    if (has_layer) {
        mir_operand layer = rounded_layer(s, inst);
        if (isa_has(s->target, ISA_CUBE_LAYER_BUG))
            layer = shared_valu(s, V_MAX_F32, mir_constant(0), layer, MIR_NONE);
        p.face = shared_valu(s, V_FMA_F32, layer, float_constant(8), p.face);
    }
    append(address, &p.face, 1);
    address->dimension = ISA_DIM_CUBE;
}

static enum isa_dimension dimension_of(const struct ir_image *image, unsigned axes, bool has_layer)
{
    if (image->multisampled)
        return has_layer ? ISA_DIM_2D_MSAA_ARRAY : ISA_DIM_2D_MSAA;
    if (axes == 1)
        return has_layer ? ISA_DIM_1D_ARRAY : ISA_DIM_1D;
    if (axes == 2)
        return has_layer ? ISA_DIM_2D_ARRAY : ISA_DIM_2D;
    return image->dimension == IR_IMAGE_CUBE ? ISA_DIM_2D_ARRAY : ISA_DIM_3D;
}

/* Gradients and coordinates that need no projection. */
static void append_axes(struct selector *s, const struct ir_inst *inst,
                        struct image_address *address, bool has_layer)
{
    const struct ir_image *image = image_of(s, inst);
    bool fetches = image->action == IR_IMAGE_FETCH;
    unsigned axes = ir_image_axes(image);
    unsigned added = image->dimension == IR_IMAGE_1D && !isa_has(s->target, ISA_1D_IMAGES);
    mir_operand zero = mir_constant(0), middle_of_row = fetches ? zero : float_constant(0.5F);
    if (address->operands & IR_IMAGE_GRADIENTS) {
        const mir_operand *by_x = image_operand(s, inst, IR_IMAGE_GRADIENTS);
        append(address, by_x, axes);
        append(address, &zero, added);
        append(address, by_x + axes, axes);
        append(address, &zero, added);
    }
    const mir_operand *coordinates = image_operand(s, inst, IR_IMAGE_COORDINATES);
    append(address, coordinates, axes);
    if (is_faulty_gather(s, image))
        correct_gather_coordinates(s, inst, &address->parts[address->count - 2]);
    append(address, &middle_of_row, added);
    if (has_layer)
        address->parts[address->count++] = fetches ? coordinates[axes] : rounded_layer(s, inst);
    address->dimension = dimension_of(image, axes + added, has_layer);
}

static void append_scalar(struct selector *s, const struct ir_inst *inst,
                          struct image_address *address, enum ir_image_operand operand)
{
    if (address->operands & operand)
        append(address, image_operand(s, inst, operand), 1);
}

/* For an operand that means at zero what its absence means, or has an opcode for that case. */
static void append_unless_zero(struct image_address *address, enum ir_image_operand operand,
                               mir_operand value)
{
    if (mir_is_constant(value, 0))
        address->operands &= (uint8_t)~operand;
    else
        append(address, &value, 1);
}

struct image_address image_address(struct selector *s, const struct ir_inst *inst)
{
    const struct ir_image *image = image_of(s, inst);
    struct image_address address = {.operands = image->operands};
    unsigned axes = ir_image_axes(image);
    bool has_layer = ir_image_operand_length(image, IR_IMAGE_COORDINATES) > axes;

    if (image->operands & IR_IMAGE_OFFSET)
        append_unless_zero(&address, IR_IMAGE_OFFSET,
                           packed_offsets(s, image_operand(s, inst, IR_IMAGE_OFFSET), axes));
    append_scalar(s, inst, &address, IR_IMAGE_BIAS);
    append_scalar(s, inst, &address, IR_IMAGE_REFERENCE);
    if (image->dimension == IR_IMAGE_CUBE && image->action != IR_IMAGE_FETCH)
        append_cube(s, inst, &address, has_layer);
    else
        append_axes(s, inst, &address, has_layer);
    append_scalar(s, inst, &address, IR_IMAGE_SAMPLE_INDEX);
    if (image->operands & IR_IMAGE_LOD)
        append_unless_zero(&address, IR_IMAGE_LOD, *image_operand(s, inst, IR_IMAGE_LOD));
    append_scalar(s, inst, &address, IR_IMAGE_MIN_LOD);
    return address;
}
