/* The part of a launch that is the same in every stage, and all of a compute shader's. */
#include "draw_launch.h"

#include <stdarg.h>
#include <stdio.h>

enum { RSRC2_SCRATCH = 1 };

struct stage describe_stage(const struct draw_launch *launch, void *context)
{
    uint32_t rsrc1 = launch->rsrc1;
    return (struct stage){
        .program = launch->program,
        .dispatch = &launch->dispatch,
        .wave_size = launch->wave_size,
        .vgprs = (field(rsrc1, 0, 6) + 1) * (launch->wave_size == 32 ? 8 : 4),
        .sgprs = (field(rsrc1, 6, 4) / 2 + 1) * 16,
        .mode = field(rsrc1, 12, 8) | field(rsrc1, 21, 1) * MODE_DX10_CLAMP |
                field(rsrc1, 23, 1) * MODE_IEEE,
        .wgp_mode = launch->wgp_mode,
        .unordered_samples = launch->unordered_samples,
        .context = context,
    };
}

void load_user_data(struct wave *wave, const struct draw_launch *launch)
{
    for_each_lane(sgpr, launch->user_data_mask)
    {
        wave->sgprs[sgpr] = launch->user_data[sgpr];
    }
}

void give_scratch(struct wave *wave, const struct draw_launch *launch, unsigned sgpr)
{
    if (!(launch->rsrc2 & RSRC2_SCRATCH))
        return;
    if (wave->generation >= GFX11)
        wave->flat_scratch = wave->scratch_base;
    else
        wave->sgprs[sgpr] = (uint32_t)(wave->scratch_base - SCRATCH_RING);
}

void report_at_end(const struct wave *wave, const char *kind, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    report(wave->machine, kind, "wave %u of workgroup (%u, %u, %u) ended at %#x: %s", wave->index,
           wave->group->id[0], wave->group->id[1], wave->group->id[2], wave->pc - 4, text);
}

/* COMPUTE_PGM_RSRC2 means what it does in a kernel descriptor, so only the user data differs. */
static void run_workgroups(struct machine *machine, void *context)
{
    const struct draw_launch *launch = context;
    const uint32_t *groups = launch->dispatch.groups;
    machine->program->descriptor.rsrc1 = launch->rsrc1;
    machine->program->descriptor.rsrc2 = launch->rsrc2;
    prepare_dispatch(machine);
    for (uint64_t number = 0; number < (uint64_t)groups[0] * groups[1] * groups[2]; number++) {
        if (number % RESIDENT_GROUPS == 0)
            run_waves(machine);
        struct workgroup *group = create_waves(machine, machine->group_waves);
        launch_workgroup(machine, group, number);
        for (unsigned i = 0; i < group->wave_count; i++) {
            group->waves[i].is_ready = true; /* as create_waves() had left it */
            load_user_data(&group->waves[i], launch);
        }
    }
    run_waves(machine);
}

bool sim_run_compute(const struct draw_launch *launch, struct sim_result *result)
{
    struct stage stage = describe_stage(launch, (void *)launch);
    return run_stage(&stage, result, run_workgroups);
}
