/* Runs one wave as a graphics stage and records its exports, for the simulator's own tests. */
#include "stage.h"

enum { MAX_PROBED_EXPORTS = 8, KERNARG_SGPR = 4 };

/* snippets.py mirrors this. */
struct probe {
    uint32_t primitive_mask, attributes;
    const struct parameter *parameters;
    uint32_t export_count;
    uint32_t exports[MAX_PROBED_EXPORTS][4][MAX_LANES];
};

static void record_export(void *context, struct wave *wave, const struct export_data *data)
{
    struct probe *probe = context;
    if (probe->export_count == MAX_PROBED_EXPORTS)
        report(wave->machine, "unsupported", "the probe has no room for another export");
    for (unsigned i = 0; i < COUNT(data->data); i++)
        for_each_lane(lane, data->data[i] ? data->lanes : 0)
            probe->exports[probe->export_count][i][lane] = data->data[i][lane];
    probe->export_count++;
}

static void run_one_wave(struct machine *machine, void *context)
{
    const struct probe *probe = context;
    struct wave *wave = create_waves(machine, 1)->waves;
    write_sgprs(wave, KERNARG_SGPR, 2, machine->dispatch->kernarg_address);
    write_sgprs(wave, EXEC, 2, low_bits(wave->size));
    for (unsigned lane = 0; lane < wave->size; lane++)
        vgpr(wave, VGPR0)[lane] = lane;
    set_parameters(wave, probe->primitive_mask, probe->attributes, probe->parameters);
    run_waves(machine);
}

/* The program is an HSA kernel, whose descriptor gives the modes and the register counts. */
SIM_EXPORT bool sim_probe(struct program *program, const struct sim_dispatch *dispatch,
                          struct probe *probe, struct sim_result *result)
{
    const struct descriptor descriptor = program->descriptor;
    struct stage stage = {.program = program,
                          .dispatch = dispatch,
                          .entry_offset = descriptor.entry_offset,
                          .wave_size = descriptor.wave_size,
                          .vgprs = descriptor.vgprs,
                          .sgprs = descriptor.sgprs,
                          .mode = descriptor.mode,
                          .on_export = record_export,
                          .context = probe};
    bool finished = run_stage(&stage, result, run_one_wave);
    program->descriptor = descriptor;
    return finished;
}
