/* Takes a pixel wave's exports, holds them to its registers, and unpacks them by their formats. */
#include "draw_fragment.h"
#include "floats.h"

static const char *const format_names[] = {
    "ZERO",         "32_R",         "32_GR",       "32_AR",       "FP16_ABGR",
    "UNORM16_ABGR", "SNORM16_ABGR", "UINT16_ABGR", "SINT16_ABGR", "32_ABGR"};

static enum export_format format_of(const struct draw_fragment_stage *stage, unsigned slot)
{
    return slot == EXPORT_DEPTH ? stage->depth_format : field(stage->color_formats, 4 * slot, 4);
}

static bool is_packed(enum export_format format)
{
    return format >= EXPORT_FP16 && format <= EXPORT_SINT16;
}

/* The dword of an export that holds a channel, or -1. */
static int dword_of(enum export_format format, unsigned channel, enum generation generation)
{
    switch (format) {
    case NO_EXPORT: return -1;
    case EXPORT_32_R: return channel == 0 ? 0 : -1;
    case EXPORT_32_GR: return channel < 2 ? (int)channel : -1;
    case EXPORT_32_AR: return channel == 0 ? 0 : channel < 3 ? -1 : generation <= GFX9 ? 3 : 1;
    case EXPORT_32_ABGR: return (int)channel;
    default: return (int)channel / 2;
    }
}

static unsigned dwords_given(const struct export_data *export)
{
    if (export->compressed)
        return (export->enabled & 3 ? 1 : 0) | (export->enabled & 12 ? 2 : 0);
    return export->enabled;
}

static void check_format(struct wave *wave, const struct export_data *export,
                         enum export_format format)
{
    unsigned dwords = 0;
    for (unsigned channel = 0; channel < 4; channel++)
        if (dword_of(format, channel, wave->generation) >= 0)
            dwords |= 1u << dword_of(format, channel, wave->generation);
    if (dwords_given(export) & ~dwords)
        report(wave->machine, "bad-export", "it enables %#x, and the target's format is %s",
               export->enabled, format_names[format]);
    if (wave->generation < GFX11 && export->enabled && export->compressed != is_packed(format))
        report(wave->machine, "bad-export", "it is %scompressed, and the target's format is %s",
               export->compressed ? "" : "not ", format_names[format]);
}

/* From gfx11 on, the first export has both sources of an even lane, and the second of an odd lane.
 * EXEC still stands for the pixels, so the data of their neighbours is read even if they are off.
 */
static void take_both_sources(struct pixel_wave *pixels, const struct export_data *export)
{
    unsigned odd = export->target - EXPORT_DUAL_SOURCE;
    uint64_t lanes = export->lanes & 0x5555555555555555u << odd;
    for (unsigned source = 0; source < 2; source++) {
        struct raw_export *raw = &pixels->exports[source];
        raw->lanes |= lanes;
        raw->enabled = export->enabled;
        for_each_lane(dword, export->enabled)
        {
            for_each_lane(lane, lanes)
            {
                raw->data[dword][lane] = export->data[dword][lane - odd + source];
            }
        }
    }
}

static void take_data(struct pixel_wave *pixels, const struct export_data *export)
{
    struct raw_export *raw = &pixels->exports[export->target];
    if (raw->enabled && export->enabled)
        report(pixels->wave->machine, "bad-export", "the target has been exported before");
    if (!export->enabled && raw->lanes)
        return;
    raw->lanes = export->lanes;
    raw->enabled = dwords_given(export);
    for_each_lane(dword, raw->enabled)
    {
        memcpy(raw->data[dword], export->data[dword], pixels->wave->size * sizeof(uint32_t));
    }
}

void take_pixel_export(void *context, struct wave *wave, const struct export_data *export)
{
    const struct fragment_run *run = context;
    struct pixel_wave *pixels = &run->waves[wave->group - wave->machine->groups];
    unsigned target = export->target;
    bool from_gfx11 = wave->generation >= GFX11;
    if (pixels->done)
        report(wave->machine, "bad-export", "an earlier export had `done`");
    if (from_gfx11 && run->state->dual_source && target < 2 && export->enabled)
        report(wave->machine, "bad-export", "two sources blend from dual_src_blend0 and 1");
    if (target <= EXPORT_DEPTH) {
        check_format(wave, export, format_of(run->stage, target));
        take_data(pixels, export);
    } else if (from_gfx11 && (target == EXPORT_DUAL_SOURCE || target == EXPORT_DUAL_SOURCE + 1)) {
        check_format(wave, export, format_of(run->stage, target - EXPORT_DUAL_SOURCE));
        take_both_sources(pixels, export);
    } else if (from_gfx11 || target != EXPORT_NULL) {
        report(wave->machine, "bad-export", "a fragment shader has no target %u", target);
    }
    pixels->done = export->done;
    if (from_gfx11 ? export->done : export->valid_mask) {
        pixels->valid = pixels->covered & export->lanes;
        pixels->has_valid_mask = true;
    }
}

static void check_kills(const struct draw_fragment_stage *stage, const struct pixel_wave *pixels)
{
    if (pixels->valid == pixels->covered)
        return;
    if (!(stage->shader_control & KILLS))
        report_at_end(pixels->wave, "bad-export",
                      "its valid mask drops lanes %#llx, and DB_SHADER_CONTROL lacks KILL_ENABLE",
                      (unsigned long long)(pixels->covered & ~pixels->valid));
    if (!stage->color_formats && !stage->depth_format)
        report_at_end(pixels->wave, "bad-export",
                      "it kills, but with no export format the hardware ignores EXEC");
}

static void require_export(const struct pixel_wave *pixels, unsigned slot)
{
    uint64_t missing = pixels->valid & ~pixels->exports[slot].lanes;
    if (missing)
        report_at_end(pixels->wave, "missing-export", "lanes %#llx have not exported mrt%c",
                      (unsigned long long)missing, slot == EXPORT_DEPTH ? 'z' : '0' + (int)slot);
}

uint64_t finish_pixel_exports(const struct fragment_run *run, const struct pixel_wave *pixels)
{
    const struct draw_fragment_stage *stage = run->stage;
    if (pixels->wave->generation <= GFX9 || stage->color_formats || stage->depth_format) {
        if (!pixels->done)
            report_at_end(pixels->wave, "missing-export", "no export had `done`");
        if (!pixels->has_valid_mask)
            report_at_end(pixels->wave, "missing-export", "no export had `vm`");
    }
    check_kills(stage, pixels);
    for (unsigned target = 0, slot = 0; target < MAX_COLORS; target++)
        if (field(stage->shader_mask, 4 * target, 4))
            require_export(pixels, slot++);
    if (stage->depth_format)
        require_export(pixels, EXPORT_DEPTH);
    return pixels->valid;
}

static uint32_t widen_half(enum export_format format, uint32_t half)
{
    switch (format) {
    case EXPORT_FP16: return float_bits(widen(half, 16));
    case EXPORT_UNORM16: return float_bits(half / 65535.0);
    case EXPORT_SNORM16: return float_bits(fmax((double)sign_extend(half, 16) / 32767, -1));
    case EXPORT_SINT16: return (uint32_t)sign_extend(half, 16);
    default: return half;
    }
}

/* Returns the channels that the shader gave. The others are garbage. */
static unsigned unpack(const struct fragment_run *run, const struct pixel_wave *pixels,
                       unsigned slot, unsigned lane, uint32_t channels[4])
{
    const struct raw_export *raw = &pixels->exports[slot];
    enum export_format format = format_of(run->stage, slot);
    unsigned given = 0;
    for (unsigned channel = 0; channel < 4; channel++) {
        int dword = dword_of(format, channel, pixels->wave->generation);
        if (dword < 0 || !(raw->enabled >> dword & 1)) {
            channels[channel] = garbage(run->machine);
            continue;
        }
        uint32_t value = raw->data[dword][lane];
        channels[channel] =
            is_packed(format) ? widen_half(format, field(value, channel % 2 * 16, 16)) : value;
        given |= 1u << channel;
    }
    return given;
}

static void read_color(const struct fragment_run *run, const struct pixel_wave *pixels,
                       unsigned slot, unsigned lane, unsigned target,
                       struct draw_fragment *fragment)
{
    unsigned mask = field(run->stage->shader_mask, 4 * target, 4);
    uint32_t *color = fragment->colors[target];
    bool is_integer = is_integer_format(&run->state->colors[target].surface.format);
    uint32_t defaults[4] = {0, 0, 0, is_integer ? 1 : float_bits(1)};
    fragment->channels[target] = unpack(run, pixels, slot, lane, color) & mask;
    for_each_lane(channel, ~mask & 15)
    {
        color[channel] = defaults[channel];
    }
}

void read_pixel_exports(const struct fragment_run *run, const struct pixel_wave *pixels,
                        unsigned lane, struct draw_fragment *fragment)
{
    const struct draw_fragment_stage *stage = run->stage;
    unsigned slot = 0;
    for (unsigned target = 0; target < MAX_COLORS; target++)
        if (field(stage->shader_mask, 4 * target, 4))
            read_color(run, pixels, slot++, lane, target, fragment);
    /* The second source needs no bits in CB_SHADER_MASK. */
    if (run->state->dual_source && slot == 1)
        fragment->channels[1] = unpack(run, pixels, 1, lane, fragment->colors[1]);
    if (!stage->depth_format)
        return;
    uint32_t values[4];
    unpack(run, pixels, EXPORT_DEPTH, lane, values);
    if (stage->shader_control & EXPORTS_DEPTH)
        fragment->depth = as_float(values[0]);
    if (stage->shader_control & EXPORTS_STENCIL)
        fragment->stencil = values[1] & UINT8_MAX;
    if (stage->shader_control & EXPORTS_SAMPLE_MASK)
        fragment->sample_mask = values[2] & UINT16_MAX;
}
