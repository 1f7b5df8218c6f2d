/* One input's share of a batch. Any thread may run a job; it shows nothing and replaces no file,
 * but leaves all that for the batch to do in input order. */
#ifndef DRIVER_CLI_JOB_H
#define DRIVER_CLI_JOB_H

#include "driver/cli/command.h"
#include "driver/cli/diagnostics.h"
#include "driver/cli/output.h"

/* What a job adds to each of the streams that all jobs share. */
enum job_text { JOB_MESSAGES, JOB_STATISTICS, JOB_INFO, JOB_DEPENDENCIES, JOB_TEXT_COUNT };
/* In the order in which they take their places, so that no output is newer than its depfile. */
enum job_file { JOB_DEPFILE, JOB_OUTPUT, JOB_FILE_COUNT };

struct job {
    enum exit_status status;
    char *texts[JOB_TEXT_COUNT]; /* each may be NULL */
    char *paths[JOB_FILE_COUNT]; /* likewise */
    struct output files[JOB_FILE_COUNT];
};

void job_run(struct job *job, const struct command *command, struct spv2gcn_compiler *compiler,
             const char *path);
/* Puts the files in their places if the status is EXIT_DONE, and frees all that the job holds. */
enum exit_status job_finish(struct job *job);

enum exit_status exit_status_of(const struct spv2gcn_result *result);

#endif
