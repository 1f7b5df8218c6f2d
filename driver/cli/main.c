/* The spv2gcn command: a client of the library. All that is wrong with the command itself is found
 * before any file is written. */
#include <stdlib.h>

#include "driver/cli/batch.h"
#include "driver/cli/job.h"
#include "driver/cli/paths.h"
#include "driver/cli/pipeline_file.h"
#include "driver/cli/progress.h"
#include "driver/cli/signals.h"

/* `source` is what the message blames. */
static void check_options(const struct command *command, const char *source)
{
    struct spv2gcn_compiler *compiler = allocated(spv2gcn_create());
    const struct spv2gcn_result *result = spv2gcn_check_options(compiler, &command->options);
    if (result->status != SPV2GCN_OK) {
        diagnose(source, "error", "%s", result->message);
        exit((int)exit_status_of(result));
    }
    spv2gcn_destroy(compiler);
}

static enum exit_status list(const struct command *command)
{
    print_listing(command->listing, command->options.target);
    return output_flush_standard() ? EXIT_DONE : EXIT_INVALID;
}

static enum exit_status compile(struct command *command)
{
    if (command->time_passes)
        command->options.clock_ns = clock_ns;
    paths_check(command);
    struct pipeline_file pipeline = {0};
    if (command->pipeline) {
        pipeline_file_read(&pipeline, command->pipeline, &command->options);
        check_options(command, command->pipeline);
    }
    enum exit_status status = batch_run(command);
    pipeline_file_free(&pipeline);
    return status;
}

int main(int argc, char **argv)
{
    (void)argc;
    signals_install();
    struct command command;
    command_parse(&command, argv);
    if (command.options.target)
        check_options(&command, PROGRAM);
    enum exit_status status = command.listing ? list(&command) : compile(&command);
    command_free(&command);
    return (int)status;
}
