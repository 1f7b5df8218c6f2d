/* Colour, depth and coverage exports. All values are made ready first, because an export holds on
 * to its registers for a while. */
#include "backend/select/fragment.h"
#include "ir/formats.h"
#include "isa/traits.h"

enum { SWAP_LANES = 0xb1, EVEN_LANES = 0x55555555 };

struct export {
    int32_t imm;
    mir_operand channels[4];
};

struct exports {
    struct export items[ISA_MAX_COLOR_TARGETS + 1];
    unsigned count, colors;
};

/* The narrowest format that loses nothing. Blending is the loader's choice, so alpha is kept even
 * where the attachment has none, and the 16-bit normalized formats, which cannot blend, are not
 * used. */
static enum isa_export_format export_format(const struct ir_format *format, bool has_alpha)
{
    unsigned bits = format->bits[0];
    if (ir_format_is_integer(format) && bits <= 16)
        return format->numeric == IR_UINT ? ISA_EXPORT_UINT16_ABGR : ISA_EXPORT_SINT16_ABGR;
    if (bits <= 11 || (bits == 16 && format->numeric == IR_SFLOAT))
        return ISA_EXPORT_FP16_ABGR;
    if (format->channels > 2 || (has_alpha && !ir_format_is_integer(format)))
        return ISA_EXPORT_32_ABGR;
    return format->channels == 1 ? ISA_EXPORT_32_R : ISA_EXPORT_32_GR;
}

static mir_operand clamped_integer(struct selector *s, const struct ir_format *format,
                                   unsigned component, ir_value value)
{
    mir_operand operand = operand_of(s, value);
    int channel = ir_format_channel(format, component);
    unsigned bits = channel < 0 ? 16 : format->bits[channel];
    if (bits == 16) /* packing saturates by itself */
        return operand;
    if (format->numeric == IR_UINT)
        return integer_op(s, IR_umin, operand, mir_constant((uint32_t)low_bits(bits)));
    uint32_t most = (uint32_t)low_bits(bits - 1);
    return integer_op(s, IR_smax, integer_op(s, IR_smin, operand, mir_constant(most)),
                      mir_constant(~most));
}

static mir_operand pack_pair(struct selector *s, const struct ir_format *format,
                             const ir_value *values, unsigned first)
{
    if (!values[first] && !values[first + 1])
        return MIR_NONE;
    mir_operand halves[2] = {mir_constant(0), mir_constant(0)};
    for (unsigned i = 0; i < 2; i++)
        if (values[first + i])
            halves[i] = ir_format_is_integer(format)
                            ? clamped_integer(s, format, first + i, values[first + i])
                            : float_source(s, values[first + i]);
    enum isa_op op = !ir_format_is_integer(format) ? V_CVT_PK_RTZ_F16_F32
                     : format->numeric == IR_UINT  ? V_CVT_PK_U16_U32
                                                   : V_CVT_PK_I16_I32;
    return valu(s, op, halves[0], halves[1], MIR_NONE);
}

static mir_operand channel(struct selector *s, ir_value value)
{
    return value ? to_vgprs(s, parts_of(s, value), 1) : MIR_NONE;
}

static void add_color(struct selector *s, struct exports *exports, unsigned target,
                      const struct ir_format *format, const ir_value *values, bool has_alpha)
{
    enum isa_export_format kind = export_format(format, has_alpha);
    struct export *export = &exports->items[exports->count++];
    *export = (struct export){.imm = (int32_t)(ISA_TARGET_MRT0 + exports->colors++)};
    s->mir->kernel->fragment.color_formats[target] = (uint8_t)kind;
    if (kind >= ISA_EXPORT_FP16_ABGR && kind <= ISA_EXPORT_SINT16_ABGR) {
        export->imm |= ISA_PACKED;
        export->channels[0] = pack_pair(s, format, values, 0);
        export->channels[1] = pack_pair(s, format, values, 2);
        return;
    }
    for (unsigned i = 0; i < (kind == ISA_EXPORT_32_ABGR ? 4 : format->channels); i++)
        export->channels[i] = channel(s, values[i]);
}

/* From gfx11, each pair of lanes carries both sources of its even pixel in the first export, and
 * both of its odd pixel in the second. */
static void interleave_sources(struct selector *s, struct export *pair)
{
    mir_operand even =
        to_sgprs(s, (mir_operand[]){mir_constant(EVEN_LANES), mir_constant(EVEN_LANES)},
                 s->mir->mask_dwords);
    mir_operand saved_exec = begin_whole_wave(s);
    for (unsigned i = 0; i < 4; i++) {
        mir_operand first = pair[0].channels[i], second = pair[1].channels[i];
        if (!first.kind && !second.kind)
            continue;
        first = first.kind ? first : second;
        second = second.kind ? second : first;
        pair[0].channels[i] =
            valu(s, V_CNDMASK_B32, quad_swizzle(s, second, SWAP_LANES), first, even);
        pair[1].channels[i] =
            valu(s, V_CNDMASK_B32, second, quad_swizzle(s, first, SWAP_LANES), even);
    }
    end_whole_wave(s, saved_exec);
    for (unsigned i = 0; i < 2; i++)
        pair[i].imm += ISA_TARGET_DUAL_SOURCE0;
}

static bool any_written(const ir_value *values)
{
    return values[0] || values[1] || values[2] || values[3];
}

static void add_dual_source(struct selector *s, struct exports *exports,
                            const struct ir_format *format)
{
    add_color(s, exports, 0, format, slot_outputs(s, IR_SLOT_LOCATION), true);
    add_color(s, exports, 1, format, slot_outputs(s, IR_SLOT_SECOND_COLOR), true);
    if (isa_traits(s->target)->interleaves_dual_source)
        interleave_sources(s, &exports->items[exports->count - 2]);
}

static void add_colors(struct selector *s, struct exports *exports)
{
    const struct ir_color_target *targets = s->module->interface.graphics.color_targets;
    for (unsigned target = 0; target < IR_MAX_COLOR_TARGETS; target++) {
        const struct ir_format *format = ir_find_format(targets[target].format);
        if (!format || !targets[target].write_mask)
            continue;
        if (target == 0 && any_written(slot_outputs(s, IR_SLOT_SECOND_COLOR))) {
            add_dual_source(s, exports, format);
            return;
        }
        ir_value values[4];
        for (unsigned i = 0; i < 4; i++) {
            bool stored = targets[target].write_mask >> i & 1 && ir_format_channel(format, i) >= 0;
            values[i] = stored || i == 3 ? slot_outputs(s, IR_SLOT_LOCATION + target)[i] : 0;
        }
        if (values[0] && ir_inst(s->ir, values[3])->op == IR_undef)
            values[3] = 0;
        if (any_written(values))
            add_color(s, exports, target, format, values, values[3]);
    }
}

static void add_depth(struct selector *s, struct exports *exports)
{
    struct isa_fragment_facts *facts = &s->mir->kernel->fragment;
    struct export export = {.imm = ISA_TARGET_MRTZ};
    for (unsigned i = 0; i < 3; i++)
        export.channels[i] = channel(s, slot_outputs(s, IR_SLOT_DEPTH + i)[0]);
    facts->writes_depth = export.channels[0].kind;
    facts->writes_stencil = export.channels[1].kind;
    facts->writes_sample_mask = export.channels[2].kind;
    if (facts->writes_depth || facts->writes_stencil || facts->writes_sample_mask)
        exports->items[exports->count++] = export;
}

static void describe_modes(struct selector *s)
{
    const struct ir_graphics *graphics = &s->module->interface.graphics;
    struct isa_fragment_facts *facts = &s->mir->kernel->fragment;
    facts->depth_bound = graphics->depth_layout == IR_DEPTH_GREATER ? ISA_DEPTH_GREATER
                         : graphics->depth_layout == IR_DEPTH_LESS  ? ISA_DEPTH_LESS
                                                                    : ISA_DEPTH_ANY;
    facts->kills = slot_outputs(s, IR_SLOT_LIVE)[0];
    facts->writes_memory = graphics->writes_memory;
    facts->early_tests = graphics->early_fragment_tests;
    facts->post_depth_coverage = graphics->post_depth_coverage;
    facts->per_sample = graphics->runs_per_sample;
}

/* This may leave no lane on. Only exports follow, and the last of those counts even then. */
static void keep_live_lanes(struct selector *s)
{
    bool negated = false;
    mir_operand live = lane_mask(s, slot_outputs(s, IR_SLOT_LIVE)[0], &negated);
    emit(s, negated ? MIR_MASK_OP(s->mir, S_AND_NOT1) : MIR_MASK_OP(s->mir, S_AND),
         mir_exec(s->mir), mir_exec(s->mir), live);
}

void finish_fragment_stage(struct selector *s)
{
    struct exports exports = {.count = 0};
    describe_modes(s);
    add_depth(s, &exports);
    add_colors(s, &exports);
    bool kills = s->mir->kernel->fragment.kills;
    /* GCN always waits for an export. Later chips need one only to learn who was discarded. */
    if (!exports.count && (kills || isa_traits(s->target)->must_export))
        exports.items[exports.count++].imm =
            isa_traits(s->target)->has_null_target ? ISA_TARGET_NULL : ISA_TARGET_MRT0;
    if (kills)
        keep_live_lanes(s);
    for (unsigned i = 0; i < exports.count; i++) {
        struct mir_inst *inst = emit(s, EXP, MIR_NONE, MIR_NONE, MIR_NONE);
        memcpy(inst->isa.srcs, exports.items[i].channels, sizeof inst->isa.srcs);
        inst->isa.imm =
            exports.items[i].imm | (i + 1 == exports.count ? ISA_DONE | ISA_VALID_MASK : 0);
    }
}
