/* Takes one input to its temporary files and its texts. */
#define _XOPEN_SOURCE 700
#include "driver/cli/job.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "driver/cli/c_array.h"
#include "driver/cli/depfile.h"
#include "driver/cli/golden.h"
#include "driver/cli/info.h"
#include "driver/cli/input.h"
#include "driver/cli/paths.h"
#include "driver/cli/tables.h"

/* What the steps of a job share. */
struct work {
    struct job *job;
    const struct command *command;
    const char *path, *name;
    const struct spv2gcn_result *result;
    size_t text_sizes[JOB_TEXT_COUNT];
};

enum exit_status exit_status_of(const struct spv2gcn_result *result)
{
    static const enum exit_status statuses[] = {
        [SPV2GCN_INVALID_INPUT] = EXIT_INVALID,   [SPV2GCN_BAD_OPTIONS] = EXIT_USAGE,
        [SPV2GCN_UNSUPPORTED] = EXIT_UNSUPPORTED, [SPV2GCN_OVER_BUDGET] = EXIT_OVER_BUDGET,
        [SPV2GCN_OUT_OF_MEMORY] = EXIT_FAULT,     [SPV2GCN_INTERNAL_ERROR] = EXIT_FAULT,
    };
    return statuses[result->status];
}

static FILE *open_text(struct work *work, enum job_text text)
{
    return allocated(open_memstream(&work->job->texts[text], &work->text_sizes[text]));
}

/* When glibc cannot enlarge such a stream, it drops the text and says so in errno alone. */
static void close_text(FILE *stream)
{
    if (ferror(stream) || fclose(stream) || errno == ENOMEM)
        allocated(NULL);
}

/* The length of the `file:line:column` with which a message opens, or 0. */
static int source_place_length(const char *message, int length)
{
    const char *end = strstr(message, ": ");
    if (!end || end >= message + length)
        return 0;
    const char *digits = end;
    while (digits > message && isdigit((unsigned char)digits[-1]))
        digits--;
    return digits < end && digits > message && digits[-1] == ':' ? (int)(end - message) : 0;
}

/* A place in the source goes first, where editors look for it. */
static void relay(const char *module, const char *severity, const char *message, int length,
                  const char *suffix)
{
    int place_length = source_place_length(message, length);
    if (!place_length) {
        diagnose(module, severity, "%.*s%s", length, message, suffix);
        return;
    }
    char *place = format_string("%.*s", place_length, message);
    int skipped = place_length + (int)strlen(": ");
    diagnose(place, severity, "%.*s (in %s)%s", length - skipped, message + skipped, module,
             suffix);
    free(place);
}

/* Returns false if they count as errors. */
static bool report_warnings(const struct command *command, const char *name, const char *warnings)
{
    if (command->hide_warnings || !*warnings)
        return true;
    for (const char *end; (end = strchr(warnings, '\n')); warnings = end + 1)
        relay(name, command->warnings_fail ? "error" : "warning", warnings, (int)(end - warnings),
              command->warnings_fail ? " [-Werror]" : "");
    return !command->warnings_fail;
}

static enum exit_status report(const struct work *work, FILE *messages)
{
    const struct spv2gcn_result *result = work->result;
    fputs(result->trace, messages);
    if (result->pass_time_count)
        print_pass_times(messages, work->name, result);
    /* A failure gets one message; its warnings can wait until it is mended. */
    if (result->status == SPV2GCN_OK)
        return report_warnings(work->command, work->name, result->warnings) ? EXIT_DONE
                                                                            : EXIT_INVALID;
    relay(work->name, result->status == SPV2GCN_INTERNAL_ERROR ? "internal error" : "error",
          result->message, (int)strlen(result->message), "");
    return exit_status_of(result);
}

static void describe(struct work *work)
{
    const struct command *command = work->command;
    if (command->stats) {
        FILE *stream = open_text(work, JOB_STATISTICS);
        print_statistics(stream, work->name, work->result->kernel);
        close_text(stream);
    }
    if (command->info) {
        FILE *stream = open_text(work, JOB_INFO);
        info_write(stream, work->path, &command->options, work->result->kernel);
        close_text(stream);
    }
    if (command->depfile) {
        FILE *stream = open_text(work, JOB_DEPENDENCIES);
        depfile_write_rule(stream, command, work->path);
        close_text(stream);
    }
}

static bool write_files(const struct work *work, struct bytes output)
{
    struct job *job = work->job;
    job->paths[JOB_DEPFILE] = path_of_own_depfile(work->command, work->path);
    job->paths[JOB_OUTPUT] = path_of_output(work->command, work->path);
    for (enum job_file i = 0; i < JOB_FILE_COUNT; i++) {
        struct output *file = &job->files[i];
        if (!job->paths[i])
            continue;
        if (!output_open(file, job->paths[i]))
            return false;
        if (i == JOB_OUTPUT) {
            fwrite(output.start, 1, output.size, file->stream);
        } else {
            depfile_write_rule(file->stream, work->command, work->path);
            depfile_write_end(file->stream, work->command);
        }
        if (!output_close(file))
            return false;
    }
    return true;
}

static enum exit_status check_and_write(struct work *work, struct bytes output)
{
    char *golden = path_of_golden(work->command, work->path);
    enum exit_status status =
        golden ? golden_check(work->name, golden, output, work->command->format->binary)
               : EXIT_DONE;
    free(golden);
    if (status != EXIT_DONE)
        return status;
    describe(work);
    return write_files(work, output) ? EXIT_DONE : EXIT_INVALID;
}

static enum exit_status deliver(struct work *work)
{
    const struct spv2gcn_result *result = work->result;
    if (!work->command->format->c_array)
        return check_and_write(work, (struct bytes){result->output, result->output_bytes});
    char *array;
    size_t size;
    FILE *stream = allocated(open_memstream(&array, &size));
    c_array_write(stream, work->path, &work->command->options, result);
    close_text(stream);
    enum exit_status status = check_and_write(work, (struct bytes){array, size});
    free(array);
    return status;
}

void job_run(struct job *job, const struct command *command, struct spv2gcn_compiler *compiler,
             const char *path)
{
    *job = (struct job){0};
    struct work work = {.job = job, .command = command, .path = path};
    FILE *messages = open_text(&work, JOB_MESSAGES);
    diagnostics_divert(messages);
    struct input input;
    job->status = input_read(&input, path);
    if (job->status == EXIT_DONE && command->validate && !input_validate(&input))
        job->status = EXIT_INVALID;
    if (job->status == EXIT_DONE) {
        work.name = input.name;
        work.result = spv2gcn_compile(compiler, input.bytes, input.size, &command->options);
        errno = 0; /* if this module exhausted the memory, the others may still compile */
        job->status = report(&work, messages);
    }
    if (job->status == EXIT_DONE)
        job->status = deliver(&work);
    free(input.bytes);
    diagnostics_divert(NULL);
    close_text(messages);
}

enum exit_status job_finish(struct job *job)
{
    for (enum job_file i = 0; i < JOB_FILE_COUNT; i++) {
        if (job->status != EXIT_DONE)
            output_discard(&job->files[i]);
        else if (!output_commit(&job->files[i]))
            job->status = EXIT_INVALID;
        free(job->paths[i]);
    }
    for (enum job_text i = 0; i < JOB_TEXT_COUNT; i++)
        free(job->texts[i]);
    return job->status;
}
