/* File names come last in a row, so that columns line up without knowing the longest. */
#include "driver/cli/tables.h"

const char *const unit_names[SPV2GCN_UNIT_COUNT] = {
    [SPV2GCN_VALU] = "valu",   [SPV2GCN_SALU] = "salu", [SPV2GCN_VMEM] = "vmem",
    [SPV2GCN_SMEM] = "smem",   [SPV2GCN_DS] = "ds",     [SPV2GCN_EXPORT] = "exp",
    [SPV2GCN_BRANCH] = "jump", [SPV2GCN_WAIT] = "wait",
};

void print_statistics_heading(FILE *stream, const char *target)
{
    fprintf(stream, "%4s %6s %6s %5s %5s %9s %5s %7s %5s  %-10s", "wave", "instrs", "bytes",
            "VGPRs", "SGPRs", "spill V+S", "LDS", "scratch", "waves", "limit");
    for (enum spv2gcn_unit unit = 0; unit < SPV2GCN_UNIT_COUNT; unit++)
        fprintf(stream, " %4s", unit_names[unit]);
    fprintf(stream, "  module, for %s\n", target);
}

void print_statistics(FILE *stream, const char *file, const struct spv2gcn_kernel *kernel)
{
    char spills[24];
    snprintf(spills, sizeof spills, "%u+%u", kernel->spilled_vgprs, kernel->spilled_sgprs);
    fprintf(stream, "%4u %6u %6u %5u %5u %9s %5u %7u %5u  %-10s", kernel->wave_size,
            kernel->instructions, kernel->code_bytes, kernel->vgprs, kernel->sgprs, spills,
            kernel->lds_bytes, kernel->scratch_bytes, kernel->waves_per_simd,
            kernel->occupancy_limiter);
    for (enum spv2gcn_unit unit = 0; unit < SPV2GCN_UNIT_COUNT; unit++)
        fprintf(stream, " %4u", kernel->instruction_mix[unit]);
    fprintf(stream, "  %s\n", file);
}

void print_pass_times(FILE *stream, const char *file, const struct spv2gcn_result *result)
{
    uint64_t total_ns = 0;
    for (size_t i = 0; i < result->pass_time_count; i++)
        total_ns += result->pass_times[i].nanoseconds;
    for (size_t i = 0; i < result->pass_time_count; i++) {
        const struct spv2gcn_pass_time *pass = &result->pass_times[i];
        double share = total_ns ? (double)pass->nanoseconds / (double)total_ns : 0;
        fprintf(stream, "%10.1f us %5.1f%%  %s\n", (double)pass->nanoseconds / 1e3, 100 * share,
                pass->name);
    }
    fprintf(stream, "%10.1f us %5.1f%%  total for %s\n", (double)total_ns / 1e3, 100.0, file);
}
