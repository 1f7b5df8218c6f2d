/* Checks an image instruction's operands against what its access says that it does. */
#include "ir/verify/verifier.h"

enum { IMAGE_DWORDS = 8, SMALL_DESCRIPTOR_DWORDS = 4, ALL_CHANNELS = 0xf };

enum {
    SAMPLING = IR_IMAGE_OFFSET | IR_IMAGE_BIAS | IR_IMAGE_REFERENCE | IR_IMAGE_COORDINATES |
               IR_IMAGE_LOD | IR_IMAGE_MIN_LOD,
};

static const struct action_rule {
    uint8_t operands; /* that it may have; coordinates it then must */
    bool has_sampler;
} action_rules[] = {
    [IR_IMAGE_SAMPLE] = {SAMPLING | IR_IMAGE_GRADIENTS, true},
    [IR_IMAGE_GATHER] = {SAMPLING, true},
    [IR_IMAGE_FETCH] = {IR_IMAGE_COORDINATES | IR_IMAGE_SAMPLE_INDEX | IR_IMAGE_LOD, false},
    [IR_IMAGE_QUERY_LOD] = {IR_IMAGE_COORDINATES, true},
    [IR_IMAGE_QUERY_SIZE] = {IR_IMAGE_LOD, false},
    [IR_IMAGE_QUERY_LEVELS] = {0, false},
    [IR_IMAGE_QUERY_SAMPLES] = {0, false},
};

static bool is_descriptor(const struct ir_verifier *verifier, unsigned index, unsigned dwords)
{
    const struct ir_inst *load = argument(verifier, index);
    return load->op == IR_load && load->components == dwords &&
           ir_access(verifier->function, load)->flags & IR_INVARIANT;
}

static void check_address(const struct ir_verifier *verifier, const struct ir_image *image)
{
    const struct action_rule *rule = &action_rules[image->action];
    unsigned dwords = image->dimension == IR_IMAGE_BUFFER ? SMALL_DESCRIPTOR_DWORDS : IMAGE_DWORDS;
    ir_require(verifier, is_descriptor(verifier, 0, dwords),
               "a descriptor is an invariant load of its size");
    ir_require(verifier,
               rule->has_sampler ? is_descriptor(verifier, 1, SMALL_DESCRIPTOR_DWORDS)
                                 : !verifier->inst->args[1],
               "what samples, and nothing else, has a sampler");
    ir_require(verifier,
               !(image->operands & ~rule->operands) &&
                   !((image->operands ^ rule->operands) & IR_IMAGE_COORDINATES),
               "the operands fit the action");
    ir_require(verifier,
               count_bits(image->operands & (IR_IMAGE_BIAS | IR_IMAGE_GRADIENTS | IR_IMAGE_LOD)) <
                   2,
               "one operand gives the level of detail");
    ir_require(verifier, argument(verifier, 2)->components == ir_image_address_length(image),
               "the address has the components of its operands");
}

static void check_write(const struct ir_verifier *verifier, const struct ir_access *access)
{
    const struct ir_inst *inst = verifier->inst;
    unsigned length = count_bits(access->image.channels);
    if (inst->op == IR_image_atomic)
        length = ir_type_bits(inst->type) / 32 << (access->atomic_op == IR_ATOMIC_COMPARE_EXCHANGE);
    ir_require(verifier, access->image.action == IR_IMAGE_FETCH && !(access->flags & IR_INVARIANT),
               "texels are written by their coordinates, and are not invariant");
    ir_require(verifier, argument(verifier, 3)->components == length,
               "the data has the components that are written");
}

void ir_verify_image(const struct ir_verifier *verifier, const struct ir_access *access)
{
    const struct ir_image *image = &access->image;
    ir_require(verifier,
               image->action && image->action < ARRAY_LENGTH(action_rules) &&
                   image->dimension <= IR_IMAGE_BUFFER && image->channels <= ALL_CHANNELS,
               "an image's facts are in range");
    check_address(verifier, image);
    if (verifier->inst->op != IR_image_load) {
        check_write(verifier, access);
        return;
    }
    ir_require(verifier,
               image->action == IR_IMAGE_GATHER ? is_power_of_two(image->channels)
                                                : image->channels != 0,
               "a load reads some channel, and a gather one");
    ir_require(verifier, verifier->inst->components == ir_image_result_length(image),
               "the result has the components that are read");
    ir_require(verifier, !ir_image_needs_quad(image) || !verifier->function->frame,
               "a callee has no implicit derivatives");
}
