/* Builds lists, and the instructions of images, stages and calls. */
#include "ir/builder/state.h"

enum { VECTOR_LENGTH = 4 };

ir_value ir_list(struct ir_builder *builder, const ir_value *values, unsigned count)
{
    if (count > IR_MAX_LIST)
        fail(builder->module->context, FAILURE_INTERNAL, "a list of %u values", count);
    if (count <= VECTOR_LENGTH)
        return count ? ir_vector(builder, values, count) : 0;
    unsigned split = (count - 1) / VECTOR_LENGTH * VECTOR_LENGTH;
    struct ir_inst inst = {.op = IR_concat, .type = IR_B32, .components = (uint8_t)count};
    inst.args[0] = ir_list(builder, values, split);
    inst.args[1] = ir_vector(builder, values + split, count - split);
    return build_as_is(builder, &inst);
}

ir_value ir_image_load(struct ir_builder *builder, const struct ir_access *access,
                       ir_value descriptor, ir_value sampler, ir_value address)
{
    const struct ir_inst inst = {.op = IR_image_load,
                                 .type = IR_B32,
                                 .components = (uint8_t)ir_image_result_length(&access->image),
                                 .args = {descriptor, sampler, address}};
    return build_access(builder, &inst, access, is_repeatable(access));
}

void ir_image_store(struct ir_builder *builder, const struct ir_access *access, ir_value descriptor,
                    ir_value address, ir_value data)
{
    const struct ir_inst inst = {.op = IR_image_store, .args = {descriptor, 0, address, data}};
    build_access(builder, &inst, access, false);
}

ir_value ir_image_atomic(struct ir_builder *builder, const struct ir_access *access,
                         enum ir_type type, ir_value descriptor, ir_value address, ir_value data)
{
    const struct ir_inst inst = {
        .op = IR_image_atomic, .type = (uint8_t)type, .args = {descriptor, 0, address, data}};
    return build_access(builder, &inst, access, false);
}

ir_value ir_attribute(struct ir_builder *builder, uint32_t location, unsigned components)
{
    const struct ir_inst inst = {
        .op = IR_attribute, .type = IR_B32, .components = (uint8_t)components, .aux = location};
    return build_as_is(builder, &inst);
}

ir_value ir_interpolate(struct ir_builder *builder, uint32_t place, ir_value i, ir_value j)
{
    const struct ir_inst inst = {
        .op = IR_interpolate, .type = IR_B32, .components = 1, .aux = place, .args = {i, j}};
    return build_as_is(builder, &inst);
}

void ir_output(struct ir_builder *builder, uint32_t place, ir_value value)
{
    build_root(builder, IR_output, value, place);
}

struct ir_builder *ir_builder_start_callee(struct ir_module *module, const char *name,
                                           unsigned parameter_count, unsigned result_count)
{
    if (parameter_count > IR_MAX_PARAMETERS || result_count > IR_MAX_RESULTS)
        fail(module->context, FAILURE_INTERNAL, "a callee has too many parameters or results");
    struct ir_builder *builder = ir_builder_start(module);
    struct ir_function *function = builder->function;
    function->name = name;
    function->frame = ++module->frame_count;
    function->parameter_count = (uint8_t)parameter_count;
    function->result_count = (uint8_t)result_count;
    return builder;
}

uint32_t ir_builder_finish_callee(struct ir_builder *builder, ir_value results)
{
    struct ir_module *module = builder->module;
    build_root(builder, IR_return, results, 0);
    struct ir_function *function = ir_builder_finish(builder);
    ir_derive_effects(module, function);
    VECTOR_PUSH(&module->context->shader, module->callees, function);
    return module->callees.count - 1;
}

ir_value ir_call(struct ir_builder *builder, uint32_t callee, ir_value arguments)
{
    const struct ir_function *function = builder->module->callees.items[callee];
    const struct ir_inst inst = {.op = IR_call,
                                 .type = function->result_count ? IR_B32 : IR_VOID,
                                 .components = (uint8_t)max_u32(function->result_count, 1),
                                 .args = {arguments}};
    const struct ir_access access = {.callee = callee};
    return build_access(builder, &inst, &access,
                        builder->optimize && ir_is_const(&function->effects));
}
