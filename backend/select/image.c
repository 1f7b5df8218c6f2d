/* Samples, gathers, loads, stores and atomics, of images and of texel buffers.
 * Needs: a descriptor and a sampler that are uniform, though they may be in VGPRs. */
#include "backend/select/image.h"

#include <float.h>

/* Where the level of detail comes from. The first three may have a least level as well. */
enum level { BY_QUAD, BY_BIAS, BY_GRADIENTS, GIVEN, ZERO, LEVEL_SOURCES };

#define SAMPLES(c, o)                                                                      \
    {                                                                                      \
        {IMAGE_SAMPLE##c##o, IMAGE_SAMPLE##c##_CL##o},                                     \
            {IMAGE_SAMPLE##c##_B##o, IMAGE_SAMPLE##c##_B_CL##o},                           \
            {IMAGE_SAMPLE##c##_D##o, IMAGE_SAMPLE##c##_D_CL##o}, {IMAGE_SAMPLE##c##_L##o}, \
        {                                                                                  \
            IMAGE_SAMPLE##c##_LZ##o                                                        \
        }                                                                                  \
    }

/* By whether there is a reference, whether an offset, the level, and whether a least level. */
static const uint16_t samples[2][2][LEVEL_SOURCES][2] = {{SAMPLES(, ), SAMPLES(, _O)},
                                                         {SAMPLES(_C, ), SAMPLES(_C, _O)}};
static const uint16_t gathers[2][2] = {{IMAGE_GATHER4_LZ, IMAGE_GATHER4_LZ_O},
                                       {IMAGE_GATHER4_C_LZ, IMAGE_GATHER4_C_LZ_O}};

/* By the number of channels, less one. */
static const uint16_t buffer_loads[] = {BUFFER_LOAD_FORMAT_X, BUFFER_LOAD_FORMAT_XY,
                                        BUFFER_LOAD_FORMAT_XYZ, BUFFER_LOAD_FORMAT_XYZW};
static const uint16_t buffer_stores[] = {BUFFER_STORE_FORMAT_X, BUFFER_STORE_FORMAT_XY,
                                         BUFFER_STORE_FORMAT_XYZ, BUFFER_STORE_FORMAT_XYZW};

#define ATOMIC(image, buffer) \
    {IMAGE_ATOMIC_##image, {BUFFER_ATOMIC_##buffer##32, BUFFER_ATOMIC_##buffer##64}}

static const struct atomic_forms {
    uint16_t image, buffer[2];
} atomics[IR_ATOMIC_OP_COUNT] = {
    [IR_ATOMIC_EXCHANGE] = ATOMIC(SWAP, SWAP_B),
    [IR_ATOMIC_COMPARE_EXCHANGE] = ATOMIC(CMPSWAP, CMPSWAP_B),
    [IR_ATOMIC_ADD] = ATOMIC(ADD, ADD_U),
    [IR_ATOMIC_SUB] = ATOMIC(SUB, SUB_U),
    [IR_ATOMIC_SMIN] = ATOMIC(SMIN, MIN_I),
    [IR_ATOMIC_UMIN] = ATOMIC(UMIN, MIN_U),
    [IR_ATOMIC_SMAX] = ATOMIC(SMAX, MAX_I),
    [IR_ATOMIC_UMAX] = ATOMIC(UMAX, MAX_U),
    [IR_ATOMIC_AND] = ATOMIC(AND, AND_B),
    [IR_ATOMIC_OR] = ATOMIC(OR, OR_B),
    [IR_ATOMIC_XOR] = ATOMIC(XOR, XOR_B),
};

static bool is_buffer(const struct ir_image *image)
{
    return image->dimension == IR_IMAGE_BUFFER;
}

/* A list spares the moves into one run of VGPRs. If its registers turn out to be such a run, the
 * encoder drops it, so it costs nothing then. */
static void set_address(struct selector *s, const struct image_address *address, bool may_list,
                        struct isa_inst *isa)
{
    if (!may_list || address->count < 2 || address->count > s->target->chip->max_listed_addresses) {
        isa->srcs[1] = to_vgprs(s, address->parts, address->count);
        return;
    }
    isa->address_count = (uint8_t)address->count;
    isa->addresses = ARENA_RAW(&s->mir->context->shader, mir_operand, address->count);
    for (unsigned i = 0; i < address->count; i++)
        isa->addresses[i] = to_vgprs(s, &address->parts[i], 1);
}

static mir_operand image_descriptor(struct selector *s, const struct ir_inst *inst)
{
    const struct ir_image *image = image_of(s, inst);
    const mir_operand *parts = parts_of(s, inst->args[0]);
    if (!is_faulty_gather(s, image))
        return to_sgprs(s, parts, is_buffer(image) ? 4 : 8);
    mir_operand corrected[8];
    memcpy(corrected, parts, sizeof corrected);
    correct_gather_descriptor(s, inst, corrected);
    return to_sgprs(s, corrected, 8);
}

/* Completes an instruction that has its opcode and data. */
static void emit_texel_access(struct selector *s, const struct ir_inst *inst,
                              const struct image_address *address, unsigned dmask,
                              struct isa_inst isa)
{
    bool in_buffer = is_buffer(image_of(s, inst));
    set_address(s, address, !in_buffer, &isa);
    isa.srcs[0] = image_descriptor(s, inst);
    if (isa_ops[isa.op].properties & ISA_SAMPLES)
        isa.srcs[3] = to_sgprs(s, parts_of(s, inst->args[1]), 4);
    if (in_buffer)
        isa.flags |= ISA_IDXEN;
    else
        isa.imm = isa_image(dmask, address->dimension);
    struct mir_inst *access = emit(s, isa.op, MIR_NONE, MIR_NONE, MIR_NONE);
    access->isa = isa;
    mir_add_access(s->mir, access, ir_access(s->ir, inst));
}

static enum level level_source(const struct ir_image *image, const struct image_address *address)
{
    if (address->operands & IR_IMAGE_BIAS)
        return BY_BIAS;
    if (address->operands & IR_IMAGE_GRADIENTS)
        return BY_GRADIENTS;
    if (address->operands & IR_IMAGE_LOD)
        return GIVEN;
    return ir_image_needs_quad(image) ? BY_QUAD : ZERO;
}

static void require_first_level(const struct selector *s, bool is_first, const char *action)
{
    if (!is_first)
        fail(s->mir->context, FAILURE_UNSUPPORTED,
             "%s at a level other than the first is not supported", action);
}

static enum isa_op sampler_opcode(const struct selector *s, const struct ir_image *image,
                                  const struct image_address *address)
{
    bool compares = address->operands & IR_IMAGE_REFERENCE,
         shifts = address->operands & IR_IMAGE_OFFSET;
    bool clamps = address->operands & IR_IMAGE_MIN_LOD;
    enum level level = level_source(image, address);
    if (image->action == IR_IMAGE_GATHER) {
        require_first_level(s, level == ZERO && !clamps, "a gather");
        return gathers[compares][shifts];
    }
    if (clamps && level >= GIVEN)
        fail(s->mir->context, FAILURE_INVALID, "a sample has both Lod and MinLod");
    return samples[compares][shifts][level][clamps];
}

static enum isa_op load_opcode(const struct selector *s, const struct ir_image *image,
                               const struct image_address *address, unsigned dmask)
{
    if (is_buffer(image))
        return buffer_loads[highest_bit(dmask)];
    if (image->action == IR_IMAGE_FETCH)
        return address->operands & IR_IMAGE_LOD ? IMAGE_LOAD_MIP : IMAGE_LOAD;
    return image->action == IR_IMAGE_QUERY_LOD ? IMAGE_GET_LOD : sampler_opcode(s, image, address);
}

/* An instruction moves at least one channel, and a buffer's skips none. */
static unsigned moved_channels(const struct ir_image *image)
{
    unsigned channels = image->channels ? image->channels : 1;
    return is_buffer(image) ? (unsigned)low_bits(highest_bit(channels) + 1) : channels;
}

static void select_texel_load(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    const struct ir_image *image = image_of(s, inst);
    struct image_address address = image_address(s, inst);
    unsigned dmask = moved_channels(image), wanted = image->channels, given = dmask;
    if (image->action == IR_IMAGE_GATHER)
        wanted = given = 0xf;
    struct isa_inst load = {.op = load_opcode(s, image, &address, dmask)};
    mir_operand zero = mir_constant(0), zeros[] = {zero, zero, zero, zero, zero};
    unsigned dwords = count_bits(given) + image->sparse;
    mir_operand result = image->sparse ? to_mutable_vgprs(s, zeros, dwords) : new_vgprs(s, dwords);
    load.defs[0] = image->sparse ? mir_updated(result) : result;
    load.flags = image->sparse ? ISA_TFE : 0;
    emit_texel_access(s, inst, &address, dmask, load);

    unsigned count = 0;
    for (unsigned channel = 0; channel < 4; channel++)
        if (wanted >> channel & 1)
            out[count++] = mir_dword(result, count_bits(given & low_bits(channel)));
    if (image->sparse)
        out[count] = mir_dword(result, dwords - 1);
    if (is_faulty_gather(s, image))
        correct_gathered_texels(s, inst, out);
}

/* Reads its first source in one lane of each quad. */
static mir_operand from_quad_lane(struct selector *s, enum isa_op op, unsigned lane, mir_operand a,
                                  mir_operand b)
{
    struct mir_inst *inst = emit(s, op, new_vgprs(s, 1), a, b);
    inst->isa.flags = ISA_DPP | ISA_BOUND_CTRL;
    inst->isa.imm = isa_dpp(ISA_DPP_QUAD_PERM | lane * 0x55, 0xf, 0xf);
    return inst->isa.defs[0];
}

/* The lanes whose coordinates have no gradient at all. */
static mir_operand flat_quads(struct selector *s, const struct ir_inst *inst)
{
    const mir_operand *coordinates = image_operand(s, inst, IR_IMAGE_COORDINATES);
    mir_operand steepest = mir_constant(0), flat = new_mask(s);
    for (unsigned axis = 0; axis < ir_image_axes(image_of(s, inst)); axis++) {
        if (!is_vgpr(coordinates[axis]))
            continue;
        mir_operand corner = from_quad_lane(s, V_MOV_B32, 0, coordinates[axis], MIR_NONE);
        mir_operand by_x = from_quad_lane(s, V_SUB_F32, 1, coordinates[axis], corner);
        mir_operand by_y = from_quad_lane(s, V_SUB_F32, 2, coordinates[axis], corner);
        steepest = valu(s, V_MAX3_F32, modified(by_x, ISA_ABS), modified(by_y, ISA_ABS), steepest);
    }
    emit_valu(s, V_CMP_EQ_F32, flat, mir_constant(0), steepest, MIR_NONE);
    return flat;
}

/* Without a gradient the unclamped level is the logarithm of 0, for which the hardware gives 0. */
static void select_level_query(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    enum { CLAMPED = 1 << 0, UNCLAMPED = 1 << 1 };
    unsigned channels = image_of(s, inst)->channels;
    mir_operand flat = channels & UNCLAMPED ? flat_quads(s, inst) : MIR_NONE;
    select_texel_load(s, inst, out);
    if (channels & UNCLAMPED) {
        mir_operand *level = &out[channels & CLAMPED];
        *level = valu(s, V_CNDMASK_B32, *level, float_constant(-FLT_MAX), flat);
    }
}

static void select_texel_store(struct selector *s, const struct ir_inst *inst)
{
    const struct ir_image *image = image_of(s, inst);
    const mir_operand *given = parts_of(s, inst->args[3]);
    struct image_address address = image_address(s, inst);
    unsigned dmask = moved_channels(image), count = 0;
    mir_operand data[4];
    for (unsigned channel = 0; channel < 4; channel++)
        if (dmask >> channel & 1)
            data[count++] = image->channels >> channel & 1 ? *given++ : mir_constant(0);
    require_first_level(s, !(address.operands & IR_IMAGE_LOD), "an image write");
    struct isa_inst store = {.op = is_buffer(image) ? buffer_stores[highest_bit(dmask)]
                                                    : IMAGE_STORE};
    store.srcs[2] = to_vgprs(s, data, count);
    emit_texel_access(s, inst, &address, dmask, store);
}

static void select_texel_atomic(struct selector *s, ir_value value, mir_operand *out)
{
    const struct ir_inst *inst = ir_inst(s->ir, value);
    enum ir_atomic_op op = ir_access(s->ir, inst)->atomic_op;
    unsigned dwords = part_count(inst),
             data_dwords = op == IR_ATOMIC_COMPARE_EXCHANGE ? 2 * dwords : dwords;
    const mir_operand *data = parts_of(s, inst->args[3]);
    struct image_address address = image_address(s, inst);
    struct isa_inst atomic = {.op = is_buffer(image_of(s, inst)) ? atomics[op].buffer[dwords - 1]
                                                                 : atomics[op].image};
    if (s->values[value].uses) {
        /* The old value comes back in the registers of the data. */
        mir_operand result = atomic.srcs[2] = to_mutable_vgprs(s, data, data_dwords);
        result.dwords = (uint8_t)dwords;
        atomic.defs[0] = mir_updated(result);
        split(result, out);
    } else {
        atomic.srcs[2] = to_vgprs(s, data, data_dwords);
    }
    emit_texel_access(s, inst, &address, (unsigned)low_bits(data_dwords), atomic);
}

void select_image(struct selector *s, ir_value value, mir_operand *out)
{
    const struct ir_inst *inst = ir_inst(s->ir, value);
    enum ir_image_action action = image_of(s, inst)->action;
    if (inst->op == IR_image_store)
        select_texel_store(s, inst);
    else if (inst->op == IR_image_atomic)
        select_texel_atomic(s, value, out);
    else if (action == IR_IMAGE_QUERY_LOD)
        select_level_query(s, inst, out);
    else if (action == IR_IMAGE_SAMPLE || action == IR_IMAGE_GATHER || action == IR_IMAGE_FETCH)
        select_texel_load(s, inst, out);
    else
        select_image_query(s, inst, out);
}
