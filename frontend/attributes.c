/* A vertex shader's attributes: checks the pipeline's against the inputs that the shader reads, or
 * assumes a tightly packed binding for each. All are fetched at the entry, so that they overlap. */
#include "frontend/stage.h"

/* What the inputs need at one location. */
struct need {
    const struct type *type; /* of a scalar; NULL if nothing is read */
    uint8_t dwords;
    bool goes_on; /* this is the second location of a 64-bit vector */
};

static void gather_needs(struct reader *r, const struct stage_variable *input, struct need *needs)
{
    r->position = input->position;
    for (const struct stage_scalar *at = input->scalars; at < input->scalars + input->count; at++) {
        if (at->builtin != NOT_BUILT_IN)
            continue;
        struct need *need = &needs[at->place / 4];
        bool wide = at->type->scalar == IR_B64;
        if (need->type &&
            (need->type->base != at->type->base || (need->type->scalar == IR_B64) != wide))
            spv_invalid(r, "the inputs at location %u differ in type", at->place / 4);
        need->type = at->type;
        need->dwords = (uint8_t)max_u32(need->dwords, at->place % 4 + 1U + wide);
        need->goes_on |= at->goes_on;
    }
}

static void assume_attribute(struct reader *r, uint32_t location, const struct need *needs)
{
    const struct type *type = needs[location].type;
    uint32_t dwords = needs[location].dwords, bits = type->scalar == IR_B64 ? 64 : 32;
    if (needs[location + 1].goes_on)
        dwords += needs[location + 1].dwords;
    const struct ir_format *format = ir_plain_format(dwords * 32 / bits, bits, spv_numeric(type));
    struct ir_graphics *graphics = spv_graphics(r);
    VECTOR_PUSH(&r->context->shader, graphics->attributes,
                (struct ir_vertex_attribute){
                    .location = location, .binding = location, .format = format->number});
    VECTOR_PUSH(&r->context->shader, graphics->vertex_bindings,
                (struct ir_vertex_binding){
                    .binding = location, .stride_bytes = format->bytes, .divisor = 1});
}

static const struct ir_format *given_format(const struct reader *r, uint32_t location)
{
    const struct ir_pipeline *pipeline = r->pipeline;
    for (uint32_t i = 0; i < pipeline->attributes.count; i++)
        if (pipeline->attributes.items[i].location == location)
            return ir_find_format(pipeline->attributes.items[i].format);
    fail(r->context, FAILURE_USAGE,
         "vertexAttributeDescriptions has no location %u, which the shader reads", location);
}

/* Vulkan fills in no missing channels of a 64-bit format. */
static void check_attribute(struct reader *r, uint32_t location, const struct need *needs)
{
    const struct ir_format *format = given_format(r, location);
    const struct need *need = &needs[location];
    bool wide = need->type->scalar == IR_B64, is_integer = need->type->base == BASE_INT;
    uint32_t bytes = 4U * (need->dwords + (need[1].goes_on ? need[1].dwords : 0));
    if (ir_format_is_integer(format) != is_integer || (format->bits[0] == 64) != wide ||
        (wide && format->bytes < bytes))
        fail(
            r->context, FAILURE_USAGE,
            "vertexAttributeDescriptions gives location %u the format VK_FORMAT_%s, but the shader "
            "reads %u %u-bit %s there",
            location, format->name, bytes / (wide ? 8 : 4), ir_type_bits(need->type->scalar),
            is_integer ? "integers" : "floats");
}

static void copy_vertex_input(struct reader *r)
{
    const struct ir_pipeline *pipeline = r->pipeline;
    struct ir_graphics *graphics = spv_graphics(r);
    for (uint32_t i = 0; i < pipeline->attributes.count; i++)
        VECTOR_PUSH(&r->context->shader, graphics->attributes, pipeline->attributes.items[i]);
    for (uint32_t i = 0; i < pipeline->vertex_bindings.count; i++)
        VECTOR_PUSH(&r->context->shader, graphics->vertex_bindings,
                    pipeline->vertex_bindings.items[i]);
}

void spv_fetch_attributes(struct reader *r)
{
    struct need needs[LOCATION_COUNT + 1] = {0};
    for (uint32_t i = 0; i < r->stage->inputs.count; i++)
        gather_needs(r, r->stage->inputs.items[i], needs);
    bool given = r->pipeline->has_vertex_input;
    if (given)
        copy_vertex_input(r);
    for (uint32_t location = 0; location < LOCATION_COUNT; location++) {
        if (!needs[location].type)
            continue;
        if (!needs[location].goes_on)
            (given ? check_attribute : assume_attribute)(r, location, needs);
        r->stage->attributes[location] = ir_attribute(r->builder, location, needs[location].dwords);
    }
}
