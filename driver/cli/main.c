/* The spv2gcn command: a client of the library that takes each input to its outputs. */
#define _XOPEN_SOURCE 700
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "driver/cli/c_array.h"
#include "driver/cli/command.h"
#include "driver/cli/diagnostics.h"
#include "driver/cli/info.h"
#include "driver/cli/input.h"
#include "driver/cli/output.h"
#include "driver/cli/paths.h"
#include "driver/cli/pipeline_file.h"
#include "driver/cli/signals.h"
#include "driver/cli/tables.h"

struct batch {
    const struct command *command;
    struct spv2gcn_compiler *compiler;
    struct output info; /* its stream is NULL without --info, or once it has failed */
    size_t compiled_count;
};

static const enum exit_status statuses[] = {
    [SPV2GCN_INVALID_INPUT] = EXIT_INVALID,   [SPV2GCN_BAD_OPTIONS] = EXIT_USAGE,
    [SPV2GCN_UNSUPPORTED] = EXIT_UNSUPPORTED, [SPV2GCN_OVER_BUDGET] = EXIT_OVER_BUDGET,
    [SPV2GCN_OUT_OF_MEMORY] = EXIT_FAULT,     [SPV2GCN_INTERNAL_ERROR] = EXIT_FAULT,
};

static uint64_t clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Returns false if they count as errors. */
static bool report_warnings(const struct command *command, const char *name, const char *warnings)
{
    if (command->hide_warnings || !*warnings)
        return true;
    for (const char *end; (end = strchr(warnings, '\n')); warnings = end + 1)
        diagnose(name, command->warnings_fail ? "error" : "warning", "%.*s%s",
                 (int)(end - warnings), warnings, command->warnings_fail ? " [-Werror]" : "");
    return !command->warnings_fail;
}

static enum exit_status report(const struct command *command, const char *name,
                               const struct spv2gcn_result *result)
{
    fputs(result->trace, stderr);
    if (result->pass_time_count)
        print_pass_times(stderr, name, result);
    /* A failure gets one message; its warnings can wait until it is mended. */
    if (result->status == SPV2GCN_OK)
        return report_warnings(command, name, result->warnings) ? EXIT_DONE : EXIT_INVALID;
    diagnose(name, result->status == SPV2GCN_INTERNAL_ERROR ? "internal error" : "error", "%s",
             result->message);
    return statuses[result->status];
}

static bool write_info(struct batch *batch, const char *input, const struct spv2gcn_result *result)
{
    if (!batch->info.stream)
        return true;
    info_write(batch->info.stream, input, &batch->command->options, result->kernel);
    if (output_flush(&batch->info))
        return true;
    output_discard(&batch->info);
    batch->info.stream = NULL;
    return false;
}

/* The output takes its place last, so that a full disk under --info leaves it as it was. */
static bool write_output_and_info(struct batch *batch, const char *input, const char *path,
                                  const struct spv2gcn_result *result)
{
    struct output output;
    if (!output_open(&output, path))
        return false;
    if (batch->command->format->c_array)
        c_array_write(output.stream, input, &batch->command->options, result);
    else
        fwrite(result->output, 1, result->output_bytes, output.stream);
    if (output_flush(&output) && write_info(batch, input, result))
        return output_commit(&output);
    output_discard(&output);
    return false;
}

static void show_statistics(const struct batch *batch, const char *name,
                            const struct spv2gcn_kernel *kernel)
{
    const struct command *command = batch->command;
    bool stdout_taken =
        batch->info.stream == stdout || (command->output && output_is_standard(command->output));
    FILE *stream = stdout_taken ? stderr : stdout;
    if (!batch->compiled_count)
        print_statistics_heading(stream, command->options.target);
    print_statistics(stream, name, kernel);
}

static enum exit_status compile(struct batch *batch, const char *path, const struct input *input)
{
    const struct command *command = batch->command;
    if (command->validate && !input_validate(input))
        return EXIT_INVALID;
    const struct spv2gcn_result *result =
        spv2gcn_compile(batch->compiler, input->bytes, input->size, &command->options);
    enum exit_status status = report(command, input->name, result);
    if (status != EXIT_DONE)
        return status;

    char *output = path_of_output(command, path);
    bool written = output ? write_output_and_info(batch, path, output, result)
                          : write_info(batch, path, result);
    free(output);
    if (!written)
        return EXIT_INVALID;
    if (command->stats)
        show_statistics(batch, input->name, result->kernel);
    batch->compiled_count++;
    return EXIT_DONE;
}

static enum exit_status worse(enum exit_status a, enum exit_status b)
{
    return a > b ? a : b;
}

static enum exit_status compile_all(struct batch *batch)
{
    const struct command *command = batch->command;
    if (command->out_dir && !output_make_folder(command->out_dir))
        return EXIT_INVALID;
    if (command->info && !output_open(&batch->info, command->info))
        return EXIT_INVALID;
    enum exit_status status = EXIT_DONE;
    for (size_t i = 0; i < command->input_count; i++) {
        struct input input;
        const char *path = command->inputs[i];
        bool readable = input_read(&input, path);
        status = worse(status, readable ? compile(batch, path, &input) : EXIT_INVALID);
        free(input.bytes);
    }
    if (batch->info.stream && !batch->compiled_count)
        output_discard(&batch->info);
    else if (batch->info.stream && !output_commit(&batch->info))
        status = worse(status, EXIT_INVALID);
    return output_flush_standard() ? status : worse(status, EXIT_INVALID);
}

/* `source` is what the message blames. */
static void check_options(const struct batch *batch, const char *source)
{
    const struct spv2gcn_result *result =
        spv2gcn_check_options(batch->compiler, &batch->command->options);
    if (result->status == SPV2GCN_OK)
        return;
    diagnose(source, "error", "%s", result->message);
    exit((int)statuses[result->status]);
}

int main(int argc, char **argv)
{
    signals_install();
    struct command command;
    command_parse(&command, argc, argv);
    if (command.time_passes)
        command.options.clock_ns = clock_ns;
    struct batch batch = {.command = &command, .compiler = allocated(spv2gcn_create())};
    check_options(&batch, PROGRAM);
    paths_check(&command);
    struct pipeline_file pipeline = {0};
    if (command.pipeline) {
        pipeline_file_read(&pipeline, command.pipeline, &command.options);
        check_options(&batch, command.pipeline);
    }

    enum exit_status status = compile_all(&batch);
    spv2gcn_destroy(batch.compiler);
    pipeline_file_free(&pipeline);
    command_free(&command);
    return (int)status;
}
