/* Give every image instruction a descriptor and a sampler that fit in scalar registers, and
 * under module->robust every buffer access too, since an address would lose the buffer's size.
 * Leaves: no IR_NON_UNIFORM, and dead code.
 * Method: the keys of an instruction are the parts of its descriptors' addresses that are not
 *         plainly uniform. Without IR_NON_UNIFORM they are read from the first lane. With it, a
 *         loop serves one set of keys in each iteration:
 *
 *             loop { first = read_first(key); if (key == first) { access(first); break; } }
 *
 *         That takes quads apart, so a sample gets its gradients before the loop. What has no form
 *         with gradients runs in all lanes for each set of keys, and each lane picks its own. */
#include "ir/passes/edit.h"
#include "ir/passes/passes.h"
#include "ir/passes/replay.h"

enum { MAX_KEYS = 6, MAX_RESULTS = 5 };
/* Swizzles that give every lane one lane of its quad. */
enum { TOP_LEFT = 0x00, TOP_RIGHT = 0x55, BOTTOM_LEFT = 0xaa };

/* An instruction with new operands, about to be built. */
struct descriptor_use {
    struct ir_builder *builder;
    struct ir_inst inst;
    struct ir_access access;
    ir_value keys[MAX_KEYS], chosen[MAX_KEYS];
    unsigned key_count;
    bool has_dword_keys; /* a buffer's descriptor that is put together is its own keys */
};

/* The place of a b32 value among the keys, to which it is added if it is new. */
static unsigned find_key(struct descriptor_use *use, ir_value value)
{
    unsigned index = 0;
    while (index < use->key_count && use->keys[index] != value)
        index++;
    if (index == use->key_count)
        use->keys[use->key_count++] = value;
    return index;
}

/* A descriptor's base or offset as dwords: none if it is plainly uniform. */
struct address_part {
    unsigned count, keys[2];
};

static struct address_part find_keys(struct descriptor_use *use, ir_value part)
{
    const struct ir_function *function = ir_builder_function(use->builder);
    if (ir_is_plainly_uniform(function, part))
        return (struct address_part){0};
    if (ir_inst(function, part)->type == IR_B32)
        return (struct address_part){1, {find_key(use, part)}};
    unsigned low = find_key(use, ir_build(use->builder, IR_trunc, IR_B32, part, 0));
    return (struct address_part){2, {low, find_key(use, ir_unary(use->builder, IR_high32, part))}};
}

static ir_value load_chosen(struct descriptor_use *use, ir_value descriptor,
                            const struct address_part parts[2])
{
    if (!parts[0].count && !parts[1].count)
        return descriptor;
    const struct ir_function *function = ir_builder_function(use->builder);
    struct ir_inst load = *ir_inst(function, descriptor);
    struct ir_access access = *ir_access(function, &load);
    for (unsigned i = 0; i < 2; i++) {
        ir_value low = use->chosen[parts[i].keys[0]], high = use->chosen[parts[i].keys[1]];
        if (parts[i].count)
            load.args[i] =
                parts[i].count == 1 ? low : ir_binary(use->builder, IR_pack64, low, high);
    }
    return ir_emit(use->builder, &load, &access);
}

/* The parts are the base and offset of the descriptor, and then of the sampler. */
static ir_value build_chosen(struct descriptor_use *use, const struct address_part parts[4])
{
    struct ir_inst inst = use->inst;
    if (use->has_dword_keys)
        inst.args[0] = ir_vector(use->builder, use->chosen, use->key_count);
    inst.args[0] = load_chosen(use, inst.args[0], parts);
    inst.args[1] = load_chosen(use, inst.args[1], parts + 2);
    return ir_emit(use->builder, &inst, &use->access);
}

/* Chooses the keys of `lane`, or of the first lane if that is 0. */
static void choose_keys(struct descriptor_use *use, ir_value lane)
{
    for (unsigned i = 0; i < use->key_count; i++)
        use->chosen[i] = lane ? ir_binary(use->builder, IR_read_lane, use->keys[i], lane)
                              : ir_unary(use->builder, IR_read_first, use->keys[i]);
}

static ir_value has_chosen_keys(const struct descriptor_use *use)
{
    ir_value all = 0;
    for (unsigned i = 0; i < use->key_count; i++) {
        ir_value equal = ir_binary(use->builder, IR_ieq, use->keys[i], use->chosen[i]);
        all = all ? ir_binary(use->builder, IR_and, all, equal) : equal;
    }
    return all;
}

static ir_value gradient(struct ir_builder *builder, ir_value coordinate, uint32_t neighbour,
                         ir_value scale)
{
    ir_value here = ir_build(builder, IR_quad_swizzle, IR_B32, coordinate, TOP_LEFT);
    ir_value there = ir_build(builder, IR_quad_swizzle, IR_B32, coordinate, neighbour);
    ir_value step = ir_binary(builder, IR_fadd, there, ir_unary(builder, IR_fneg, here));
    return scale ? ir_binary(builder, IR_fmul, step, scale) : step;
}

/* A bias adds to the logarithm of the gradients' length. */
static void make_gradients_explicit(struct descriptor_use *use)
{
    struct ir_builder *builder = use->builder;
    struct ir_image *image = &use->access.image;
    ir_value old[IR_MAX_LIST], address[IR_MAX_LIST], scale = 0;
    unsigned length = ir_list_values(ir_builder_function(builder), use->inst.args[2], old);
    unsigned coordinates = ir_image_operand_start(image, IR_IMAGE_COORDINATES), count = 0;
    for (unsigned i = 0; i < coordinates; i++) {
        if (image->operands & IR_IMAGE_BIAS && i == ir_image_operand_start(image, IR_IMAGE_BIAS))
            scale = ir_unary(builder, IR_fexp2, old[i]);
        else
            address[count++] = old[i];
    }
    unsigned axes = ir_image_axes(image);
    for (unsigned i = 0; i < 2 * axes; i++)
        address[count++] = gradient(builder, old[coordinates + i % axes],
                                    i < axes ? TOP_RIGHT : BOTTOM_LEFT, scale);
    for (unsigned i = coordinates; i < length; i++)
        address[count++] = old[i];
    image->operands = (uint8_t)((image->operands & ~IR_IMAGE_BIAS) | IR_IMAGE_GRADIENTS);
    use->inst.args[2] = ir_list(builder, address, count);
}

/* The components are taken in the iteration that made them. */
static ir_value serve_lanes_in_turn(struct descriptor_use *use, const struct address_part parts[4])
{
    struct ir_builder *builder = use->builder;
    ir_label serve = ir_new_label(builder), again = ir_new_label(builder);
    ir_label after = ir_new_label(builder);
    ir_begin_loop(builder, IR_LOOP_DONT_UNROLL);
    choose_keys(use, 0);
    ir_branch(builder, has_chosen_keys(use), serve, again);
    ir_place(builder, serve);
    ir_value results[MAX_RESULTS], whole = build_chosen(use, parts);
    unsigned count = whole ? use->inst.components : 0;
    for (unsigned i = 0; i < count; i++)
        results[i] = ir_extract(builder, whole, i);
    ir_jump(builder, after);
    ir_place(builder, again);
    ir_end_loop(builder);
    ir_place(builder, after);
    return ir_list(builder, results, count);
}

static ir_value serve_lanes_together(struct descriptor_use *use, const struct address_part parts[4])
{
    struct ir_builder *builder = use->builder;
    unsigned count = use->inst.components;
    ir_value all_lanes = ir_unary(builder, IR_ballot, ir_const(builder, IR_BOOL, 1));
    enum ir_type mask_type = ir_inst(ir_builder_function(builder), all_lanes)->type;
    ir_variable waiting = ir_new_variables(builder, mask_type, 1);
    ir_variable picked = ir_new_variables(builder, IR_B32, count);
    ir_label again = ir_new_label(builder), after = ir_new_label(builder);
    ir_set(builder, waiting, all_lanes);

    ir_begin_loop(builder, IR_LOOP_DONT_UNROLL);
    choose_keys(use, ir_unary(builder, IR_lowest_bit, ir_get(builder, waiting)));
    ir_value is_served = has_chosen_keys(use);
    ir_value results[MAX_RESULTS], whole = build_chosen(use, parts);
    for (unsigned i = 0; i < count; i++) {
        ir_value component = ir_extract(builder, whole, i);
        results[i] =
            ir_ternary(builder, IR_select, is_served, component, ir_get(builder, picked + i));
        ir_set(builder, picked + i, results[i]);
    }
    ir_value others = ir_unary(builder, IR_not, ir_unary(builder, IR_ballot, is_served));
    ir_value left = ir_binary(builder, IR_and, ir_get(builder, waiting), others);
    ir_set(builder, waiting, left);
    ir_branch(builder, ir_binary(builder, IR_ine, left, ir_const(builder, mask_type, 0)), again,
              after);
    ir_place(builder, again);
    ir_end_loop(builder);
    ir_place(builder, after);
    return ir_list(builder, results, count);
}

static bool has_descriptor(const struct ir_module *module, const struct ir_function *function,
                           const struct ir_inst *inst)
{
    return ir_is_image_op(inst) || (module->robust && ir_has(inst, IR_READS | IR_WRITES) &&
                                    ir_access(function, inst)->space == IR_SPACE_BUFFER);
}

static void find_all_keys(struct descriptor_use *use, struct address_part parts[4])
{
    const struct ir_function *function = ir_builder_function(use->builder);
    use->has_dword_keys = ir_inst(function, use->inst.args[0])->op == IR_vector;
    if (use->has_dword_keys) {
        use->key_count = ir_list_values(function, use->inst.args[0], use->keys);
        return;
    }
    for (unsigned i = 0; i < (ir_is_image_op(&use->inst) ? 4 : 2); i++)
        parts[i] = find_keys(use, ir_inst(function, use->inst.args[i / 2])->args[i % 2]);
}

static ir_value copy_with_uniform_descriptors(struct ir_replay *replay, ir_value old)
{
    const struct ir_inst *original = ir_inst(replay->old, old);
    if (!has_descriptor(replay->module, replay->old, original))
        return ir_replay_copy(replay, old);
    struct descriptor_use use = {.builder = replay->builder,
                                 .access = *ir_access(replay->old, original)};
    ir_replay_operands(replay, original, &use.inst);
    struct address_part parts[4] = {0};
    find_all_keys(&use, parts);
    bool may_differ = use.key_count && use.access.flags & IR_NON_UNIFORM;
    use.access.flags &= ~IR_NON_UNIFORM;
    if (!may_differ) {
        choose_keys(&use, 0);
        return build_chosen(&use, parts);
    }
    if (ir_image_needs_quad(&use.access.image) && use.access.image.action == IR_IMAGE_SAMPLE)
        make_gradients_explicit(&use);
    return ir_image_needs_quad(&use.access.image) ? serve_lanes_together(&use, parts)
                                                  : serve_lanes_in_turn(&use, parts);
}

static bool needs_keys(const struct ir_function *function, const struct ir_inst *inst)
{
    return ir_access(function, inst)->flags & IR_NON_UNIFORM ||
           !ir_is_plainly_uniform(function, inst->args[0]) ||
           (ir_is_image_op(inst) && !ir_is_plainly_uniform(function, inst->args[1]));
}

static bool has_work(const struct ir_module *module)
{
    struct ir_function *function = module->main;
    const struct ir_survey *survey = ir_survey(function);
    for (uint32_t i = 0; i < survey->access_count; i++) {
        const struct ir_inst *inst = ir_inst(function, survey->accesses[i]);
        if (has_descriptor(module, function, inst) && needs_keys(function, inst))
            return true;
    }
    return false;
}

void ir_uniform_descriptors(struct ir_module *module)
{
    if (!has_work(module))
        return;
    struct ir_replay replay;
    ir_replay_start(&replay, module, 0);
    replay.copy = copy_with_uniform_descriptors;
    ir_replay_function(&replay);
}
