/* The VGPRs that a fragment shader starts with, and the built-in values that come from them. */
#include "backend/select/launch.h"

/* Fields of the ancillary VGPR. */
enum { WIDTH_LOG2 = 2, HEIGHT_LOG2 = 4, SAMPLE = 8, SAMPLE_BITS = 4, LAYER = 16 };

static enum isa_pixel_input input_of(enum ir_lane_value which)
{
    if (which < IR_LINEAR_SAMPLE)
        return ISA_PERSPECTIVE_SAMPLE + (which - IR_PERSPECTIVE_SAMPLE) / 2;
    if (which < IR_FRAG_COORD)
        return ISA_LINEAR_SAMPLE + (which - IR_LINEAR_SAMPLE) / 2;
    if (which < IR_FRONT_FACING)
        return ISA_POSITION_X + (which - IR_FRAG_COORD);
    return which == IR_FRONT_FACING      ? ISA_FRONT_FACE
           : which == IR_SAMPLE_COVERAGE ? ISA_SAMPLE_COVERAGE
                                         : ISA_ANCILLARY;
}

/* GCN shades every pixel, and does not tell how it rotates a triangle. */
static bool is_constant(const struct selector *s, enum ir_lane_value which)
{
    const struct isa_traits *traits = isa_traits(s->target);
    return (which == IR_FRAGMENT_SHADING_RATE && !traits->has_shading_rates) ||
           (which == IR_VERTEX_ROTATION && !traits->reports_rotations);
}

void need_pixel_input(struct selector *s, enum ir_lane_value which)
{
    if (which == IR_VERTEX_ROTATION)
        s->launch->reads_vertex_rotation = true;
    else if (which != IR_COVERED && !is_constant(s, which))
        s->mir->kernel->fragment.inputs |= 1U << input_of(which);
}

static void need_rotations(struct selector *s)
{
    if (is_constant(s, IR_VERTEX_ROTATION))
        warn(s->mir->context,
             "on %s, barycentric coordinates may start at any vertex of a triangle",
             s->target->chip->name);
    else
        s->mir->kernel->fragment.reads_rotations = true;
}

/* The hardware hangs with no barycentrics, and derives w from perspective ones. */
void finish_pixel_survey(struct selector *s)
{
    uint16_t *inputs = &s->mir->kernel->fragment.inputs;
    unsigned sufficient = *inputs >> ISA_POSITION_W & 1 ? ISA_LINEAR_SAMPLE : ISA_POSITION_X;
    if (!(*inputs & low_bits(sufficient)))
        *inputs |= 1U << ISA_PERSPECTIVE_CENTER;
    if (s->launch->reads_vertex_rotation)
        need_rotations(s);
    if (s->module->interface.graphics.post_depth_coverage &&
        !isa_traits(s->target)->has_post_depth_coverage)
        fail(s->mir->context, FAILURE_UNSUPPORTED, "%s cannot give PostDepthCoverage",
             s->target->chip->name);
}

void emit_pixel_inputs(struct selector *s, const struct isa_launch_sgprs *sgprs)
{
    s->launch->primitive_mask = emit_input(s, new_sgprs(s, 1), sgprs->primitive_mask);
    if (s->mir->kernel->fragment.reads_rotations)
        s->launch->rotations = emit_input(s, new_sgprs(s, 1), sgprs->rotations);
    uint32_t vgpr = 0;
    for (uint32_t inputs = s->mir->kernel->fragment.inputs; inputs; inputs &= inputs - 1) {
        enum isa_pixel_input input = lowest_bit(inputs);
        for (unsigned i = 0; i < isa_pixel_input_vgprs(input); i++)
            s->launch->pixel_inputs[input][i] = emit_input(s, new_vgprs(s, 1), vgpr++);
    }
}

static mir_operand field(struct selector *s, mir_operand word, unsigned first, unsigned bits)
{
    return valu(s, V_BFE_U32, word, mir_constant(first), mir_constant(bits));
}

/* A fragment is at most 2 by 2 pixels. Vulkan has the width's log2 from bit 2, the height's below.
 */
static mir_operand shading_rate(struct selector *s, mir_operand ancillary)
{
    return valu(s, V_AND_OR_B32, ancillary, mir_constant(1 << WIDTH_LOG2),
                field(s, ancillary, HEIGHT_LOG2, 1));
}

/* Each quad has two bits. */
static mir_operand vertex_rotation(struct selector *s)
{
    mir_operand lane;
    select_subgroup(s, &(struct ir_inst){.op = IR_lane_id, .type = IR_B32}, &lane);
    mir_operand first_bit =
        integer_op(s, IR_and, integer_op(s, IR_lshr, lane, mir_constant(1)), mir_constant(~1U));
    return valu(s, V_BFE_U32, s->launch->rotations, first_bit, mir_constant(2));
}

mir_operand fragment_value(struct selector *s, enum ir_lane_value which)
{
    if (is_constant(s, which))
        return mir_constant(0);
    if (which == IR_VERTEX_ROTATION)
        return vertex_rotation(s);
    const mir_operand *input = s->launch->pixel_inputs[input_of(which)];
    if (which < IR_FRAG_COORD)
        return input[(which - IR_PERSPECTIVE_SAMPLE) % 2];
    if (input_of(which) == ISA_POSITION_W)
        return valu(s, V_RCP_F32, *input, MIR_NONE, MIR_NONE);
    switch (which) {
    case IR_FRONT_FACING:
        return emit_valu(s, V_CMP_LT_F32, new_mask(s), mir_constant(0), *input, MIR_NONE)
            ->isa.defs[0];
    case IR_SAMPLE_INDEX: return field(s, *input, SAMPLE, SAMPLE_BITS);
    case IR_FRAGMENT_LAYER: return field(s, *input, LAYER, isa_traits(s->target)->layer_bits);
    case IR_FRAGMENT_SHADING_RATE: return shading_rate(s, *input);
    default: return *input;
    }
}
