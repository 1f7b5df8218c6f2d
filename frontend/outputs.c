/* Hands the outputs over when the shader ends, and checks or assumes the colour targets. */
#include "frontend/emit.h"
#include "frontend/stage.h"

struct outputs {
    uint64_t is_set[(4 * IR_SLOT_COUNT + 63) / 64];
    ir_value values[4 * IR_SLOT_COUNT];
};

static void put(struct reader *r, struct outputs *outputs, uint32_t place, ir_value value)
{
    spv_require(r, !bitset_has(outputs->is_set, place), "the variable overlaps another output");
    bitset_add(outputs->is_set, place);
    outputs->values[place] = value;
}

/* Returns whether the target has an attachment. */
static bool settle_color_target(struct reader *r, const struct stage_scalar *scalar)
{
    uint32_t index = scalar->place / 4 == IR_SLOT_SECOND_COLOR ? 0 : scalar->place / 4;
    struct ir_color_target *target = &spv_graphics(r)->color_targets[index];
    spv_require(r, scalar->type->scalar != IR_B64, "a colour cannot have 64 bits");
    if (!r->pipeline->has_color_targets && !target->format)
        *target = (struct ir_color_target){
            ir_plain_format(4, 32, spv_numeric(scalar->type))->number, 0xf};
    if (!target->format)
        return false;
    const struct ir_format *format = ir_find_format(target->format);
    bool is_integer = scalar->type->base == BASE_INT;
    if (target->write_mask && ir_format_is_integer(format) != is_integer)
        fail(r->context, FAILURE_USAGE,
             "colorAttachments[%u] has the format VK_FORMAT_%s, but the shader writes %s to it",
             index, format->name, is_integer ? "integers" : "floats");
    return true;
}

/* Whether anything takes the scalar. Early tests have no use for a later depth or stencil. */
static bool is_wanted(struct reader *r, const struct stage_scalar *scalar)
{
    switch (scalar->builtin) {
    case NOT_BUILT_IN: return spv_stage(r) != IR_STAGE_FRAGMENT || settle_color_target(r, scalar);
    case SpvBuiltInSampleMask: return !scalar->index;
    case SpvBuiltInFragDepth:
    case SpvBuiltInFragStencilRefEXT: return !spv_graphics(r)->early_fragment_tests;
    default: return true;
    }
}

static void gather(struct reader *r, struct outputs *outputs, const struct stage_scalar *scalar,
                   ir_value value)
{
    uint32_t place = scalar->place + (scalar->builtin == NOT_BUILT_IN ? 0U : scalar->index);
    if (scalar->builtin == SpvBuiltInCullDistance)
        place += spv_graphics(r)->clip_distances;
    if (scalar->type->scalar == IR_B64) {
        put(r, outputs, place, low32(r, value));
        put(r, outputs, place + 1, high32(r, value));
    } else {
        put(r, outputs, place, spv_change_width(r, value, scalar->type, IR_B32));
    }
}

/* Blocks declare distances that their shader never writes, and those must not clip. */
static uint8_t count_distances(const struct reader *r, SpvBuiltIn builtin)
{
    uint8_t count = 0;
    bool written = false;
    for (uint32_t i = 0; i < r->stage->outputs.count; i++) {
        const struct stage_variable *output = r->stage->outputs.items[i];
        for (uint32_t j = 0; j < output->count; j++) {
            if (output->scalars[j].builtin == builtin) {
                count = (uint8_t)max_u32(count, output->scalars[j].index + 1U);
                written |= output->scalars[j].written;
            }
        }
    }
    return written ? count : 0;
}

static uint32_t settle_distances(struct reader *r)
{
    struct ir_graphics *graphics = spv_graphics(r);
    graphics->clip_distances = count_distances(r, SpvBuiltInClipDistance);
    graphics->cull_distances = count_distances(r, SpvBuiltInCullDistance);
    uint32_t count = (uint32_t)graphics->clip_distances + graphics->cull_distances;
    if (count > MAX_DISTANCES)
        fail(r->context, FAILURE_UNSUPPORTED,
             "more than %u clip and cull distances in all are not supported", MAX_DISTANCES);
    return count;
}

void spv_write_outputs(struct reader *r)
{
    struct outputs outputs;
    memset(outputs.is_set, 0, sizeof outputs.is_set);
    uint32_t distances = r->stage->writes_distances ? settle_distances(r) : 0;
    for (uint32_t i = 0; i < r->stage->outputs.count; i++) {
        const struct stage_variable *output = r->stage->outputs.items[i];
        r->position = output->position;
        for (uint32_t j = 0; j < output->count; j++)
            if (output->scalars[j].written && is_wanted(r, &output->scalars[j]))
                gather(r, &outputs, &output->scalars[j], ir_get(r->builder, output->variables + j));
    }
    for (uint32_t i = 0; i < distances; i++)
        if (!bitset_has(outputs.is_set, 4 * IR_SLOT_DISTANCES + i))
            put(r, &outputs, 4 * IR_SLOT_DISTANCES + i, u32(r, 0));
    if (r->discards)
        put(r, &outputs, 4 * IR_SLOT_LIVE, spv_is_live(r));
    for (uint32_t word = 0; word < ARRAY_LENGTH(outputs.is_set); word++) {
        for (uint64_t rest = outputs.is_set[word]; rest; rest &= rest - 1) {
            uint32_t place = 64 * word + lowest_bit(rest);
            ir_output(r->builder, place, outputs.values[place]);
        }
    }
}
