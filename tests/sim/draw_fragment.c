/* Packs quads into waves, whatever their primitives, and runs as many waves at once as the machine
 * holds. Their results reach the attachments in the order of the primitives. */
#include "draw_fragment.h"

static void retire_wave(const struct fragment_run *run, const struct pixel_wave *pixels)
{
    struct draw_fragment fragments[MAX_LANES];
    uint32_t count = 0;
    for_each_lane(lane, finish_pixel_exports(run, pixels))
    {
        const struct quad *quad = &pixels->quads[lane / QUAD_LANES];
        unsigned place = lane % QUAD_LANES;
        struct draw_fragment *fragment = &fragments[count];
        *fragment = (struct draw_fragment){
            .x = (uint32_t)quad->x + (place & 1),
            .y = (uint32_t)quad->y + (place >> 1),
            .layer = quad->triangle.layer,
            .primitive = (uint32_t)(quad->triangle.primitive - run->geometry->primitives),
            .sample_mask = UINT32_MAX,
        };
        read_pixel_exports(run, pixels, lane, fragment);
        fragment->coverage = quad->coverage[place] & fragment->sample_mask;
        if (!run->tests_early)
            fragment->coverage = test_samples(run, quad, place, fragment->coverage, fragment);
        write_colors(run->state, fragment);
        count += fragment->coverage != 0;
    }
    if (run->stage->record && count)
        run->stage->record(fragments, count);
}

static void run_full_waves(struct fragment_run *run)
{
    for (struct pixel_wave *pixels = run->waves; pixels < run->waves + run->full_waves; pixels++) {
        struct workgroup *group = create_waves(run->machine, 1);
        group->id[0] = run->waves_launched++;
        pixels->wave = group->waves;
        pixels->done = pixels->has_valid_mask = false;
        for (unsigned i = 0; i < COUNT(pixels->exports); i++)
            pixels->exports[i].lanes = pixels->exports[i].enabled = 0;
        load_pixel_inputs(run, pixels);
    }
    run_waves(run->machine);
    for (struct pixel_wave *pixels = run->waves; pixels < run->waves + run->full_waves; pixels++) {
        retire_wave(run, pixels);
        pixels->quad_count = 0;
    }
    run->full_waves = 0;
}

static void queue_quad(struct fragment_run *run, const struct quad *quad, unsigned samples)
{
    struct pixel_wave *pixels = &run->waves[run->full_waves];
    struct quad *queued = &pixels->quads[pixels->quad_count];
    unsigned any = 0;
    *queued = *quad;
    for (unsigned lane = 0; lane < QUAD_LANES; lane++)
        any |= queued->coverage[lane] &= samples;
    if (any && ++pixels->quad_count * QUAD_LANES == run->stage->launch.wave_size &&
        ++run->full_waves == RESIDENT_GROUPS)
        run_full_waves(run);
}

void shade_quad(struct fragment_run *run, struct quad *quad)
{
    for (unsigned lane = 0; lane < QUAD_LANES; lane++) {
        unsigned samples = quad->inside[lane] & run->state->sample_mask;
        quad->coverage[lane] =
            run->tests_early ? test_samples(run, quad, lane, samples, NULL) : samples;
        quad->input_coverage[lane] =
            run->stage->shader_control & COVERAGE_AFTER_TESTS ? quad->coverage[lane] : samples;
    }
    if (!run->stage->per_sample)
        queue_quad(run, quad, UINT8_MAX);
    for (unsigned sample = 0; run->stage->per_sample && sample < run->state->samples; sample++) {
        quad->sample = sample;
        queue_quad(run, quad, 1u << sample);
    }
}

/* Early wherever the registers allow, so that a shader whose stores need otherwise loses them. */
static bool tests_early(uint32_t control)
{
    if (control & MUST_TEST_EARLY)
        return true;
    if (control & (EXPORTS_DEPTH | EXPORTS_STENCIL | EXPORTS_SAMPLE_MASK | KILLS))
        return false;
    return control & MAY_TEST_EARLY || !(control & RUNS_IF_HIDDEN);
}

static bool shader_is_skipped(const struct fragment_run *run)
{
    const struct draw_state *state = run->state;
    bool has_effect = run->stage->record || state->depth.bytes || state->stencil.bytes;
    for (unsigned i = 0; i < MAX_COLORS; i++)
        has_effect |= state->colors[i].surface.bytes && state->colors[i].write_mask;
    return !has_effect && !(run->stage->shader_control & RUNS_WITHOUT_ATTACHMENTS);
}

static void run_primitives(struct machine *machine, void *context)
{
    struct fragment_run *run = context;
    if (shader_is_skipped(run))
        return;
    run->machine = machine;
    run->waves = allocate(machine, RESIDENT_GROUPS * sizeof *run->waves);
    for (unsigned i = 0; i < RESIDENT_GROUPS; i++) {
        run->waves[i].quad_count = 0;
        run->waves[i].parameters =
            allocate(machine, sizeof(struct parameter[MAX_QUADS][4]) * run->stage->input_count);
    }
    for (uint32_t i = 0; i < run->geometry->primitive_count; i++)
        if (!run->geometry->primitives[i].is_null)
            draw_primitive(run, &run->geometry->primitives[i]);
    run->full_waves += run->waves[run->full_waves].quad_count != 0;
    run_full_waves(run);
}

bool sim_run_fragments(const struct draw_fragment_stage *fragment_stage,
                       const struct draw_geometry *geometry, const struct draw_state *state,
                       struct sim_result *result)
{
    struct fragment_run run = {.stage = fragment_stage,
                               .geometry = geometry,
                               .state = state,
                               .tests_early = tests_early(fragment_stage->shader_control)};
    struct stage stage = describe_stage(&fragment_stage->launch, &run);
    stage.on_export = take_pixel_export;
    return run_stage(&stage, result, run_primitives);
}
