/* Threads take jobs in input order, and jobs retire in that order too, so that nothing a user sees
 * depends on the number of threads. Only a window of jobs may await their turn, which bounds the
 * memory that one slow module can hold up. */
#define _XOPEN_SOURCE 700
#include "driver/cli/batch.h"

#include <pthread.h>
#include <stdlib.h>

#include "driver/cli/depfile.h"
#include "driver/cli/job.h"
#include "driver/cli/progress.h"
#include "driver/cli/signals.h"
#include "driver/cli/tables.h"

/* One module can take as long as a hundred others. */
enum { MAX_THREADS = 256, WINDOW_PER_THREAD = 128 };

struct slot {
    struct job job;
    bool has_run;
};

struct batch {
    const struct command *command;
    struct slot *window;
    size_t window_size;

    pthread_mutex_t lock; /* over the next four, and each `has_run` */
    pthread_cond_t window_moved;
    size_t taken, retired;
    bool is_retiring;

    /* These belong to the thread that is retiring jobs. */
    size_t succeeded;
    enum exit_status status;
    struct output info, depfile; /* a stream is NULL if it is not wanted, or once it has failed */
    FILE *statistics;
    struct progress progress;
};

static void meet(struct batch *batch, enum exit_status status)
{
    if (status > batch->status)
        batch->status = status;
}

static bool add_text(struct output *shared, const char *text)
{
    if (!shared->stream)
        return true;
    fputs(text, shared->stream);
    if (output_flush(shared))
        return true;
    output_discard(shared);
    return false;
}

/* The job's files take their places last, so that a full disk under --info leaves them alone. */
static void retire(struct batch *batch, struct job *job)
{
    char **texts = job->texts;
    if (*texts[JOB_MESSAGES] || texts[JOB_STATISTICS] || batch->info.stream == stdout)
        progress_erase(&batch->progress);
    fputs(texts[JOB_MESSAGES], stderr);
    if (job->status == EXIT_DONE && !(add_text(&batch->info, texts[JOB_INFO]) &&
                                      add_text(&batch->depfile, texts[JOB_DEPENDENCIES])))
        job->status = EXIT_INVALID;
    if (job->status == EXIT_DONE && texts[JOB_STATISTICS]) {
        if (!batch->succeeded)
            print_statistics_heading(batch->statistics, batch->command->options.target);
        fputs(texts[JOB_STATISTICS], batch->statistics);
    }
    batch->succeeded += job->status == EXIT_DONE;
    meet(batch, job_finish(job));
    progress_show(&batch->progress, batch->retired + 1);
}

static struct slot *slot_of(const struct batch *batch, size_t input)
{
    return &batch->window[input % batch->window_size];
}

/* The lock is let go meanwhile, so that the file system does not keep others from their next job.
 */
static void retire_in_order(struct batch *batch)
{
    if (batch->is_retiring)
        return;
    batch->is_retiring = true;
    for (struct slot *slot; (slot = slot_of(batch, batch->retired))->has_run;) {
        pthread_mutex_unlock(&batch->lock);
        retire(batch, &slot->job);
        pthread_mutex_lock(&batch->lock);
        slot->has_run = false;
        batch->retired++;
        pthread_cond_broadcast(&batch->window_moved);
    }
    batch->is_retiring = false;
}

static void work(struct batch *batch)
{
    const struct command *command = batch->command;
    struct spv2gcn_compiler *compiler = allocated(spv2gcn_create());
    pthread_mutex_lock(&batch->lock);
    while (batch->taken < command->input_count) {
        if (batch->taken - batch->retired == batch->window_size) {
            pthread_cond_wait(&batch->window_moved, &batch->lock);
            continue;
        }
        size_t input = batch->taken++;
        struct slot *slot = slot_of(batch, input);
        pthread_mutex_unlock(&batch->lock);
        job_run(&slot->job, command, compiler, command->inputs[input]);
        pthread_mutex_lock(&batch->lock);
        slot->has_run = true;
        retire_in_order(batch);
    }
    pthread_mutex_unlock(&batch->lock);
    spv2gcn_destroy(compiler);
}

static void *work_on_thread(void *batch)
{
    void *signal_stack = signals_enter_thread();
    work(batch);
    signals_leave_thread(signal_stack);
    return NULL;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* If the system refuses a thread, the others do its share. */
static void run_jobs(struct batch *batch)
{
    const struct command *command = batch->command;
    size_t wanted = least(least(command->threads, command->input_count), MAX_THREADS);
    batch->window_size = least(wanted * WINDOW_PER_THREAD, command->input_count);
    batch->window = allocated(calloc(batch->window_size, sizeof *batch->window));
    pthread_t helpers[MAX_THREADS];
    size_t started = 0;
    while (started + 1 < wanted && !pthread_create(&helpers[started], NULL, work_on_thread, batch))
        started++;
    work(batch);
    while (started)
        pthread_join(helpers[--started], NULL);
    free(batch->window);
    progress_erase(&batch->progress);
}

static bool open_shared_outputs(struct batch *batch)
{
    const struct command *command = batch->command;
    if ((command->out_dir && !output_make_folder(command->out_dir)) ||
        (command->info && !output_open(&batch->info, command->info)) ||
        (command->depfile && !output_open(&batch->depfile, command->depfile)))
        return false;
    bool stdout_taken = batch->info.stream == stdout || batch->depfile.stream == stdout ||
                        (command->output && output_is_standard(command->output));
    batch->statistics = stdout_taken ? stderr : stdout;
    return true;
}

static void close_shared_output(struct batch *batch, struct output *shared)
{
    if (!batch->succeeded)
        output_discard(shared);
    else if (!output_commit(shared))
        meet(batch, EXIT_INVALID);
}

enum exit_status batch_run(const struct command *command)
{
    struct batch batch = {
        .command = command,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .window_moved = PTHREAD_COND_INITIALIZER,
        .progress = progress_start(command->input_count),
    };
    if (open_shared_outputs(&batch))
        run_jobs(&batch);
    else
        meet(&batch, EXIT_INVALID);
    if (batch.depfile.stream && batch.succeeded)
        depfile_write_end(batch.depfile.stream, command);
    close_shared_output(&batch, &batch.depfile);
    close_shared_output(&batch, &batch.info);
    if (!output_flush_standard())
        meet(&batch, EXIT_INVALID);
    return batch.status;
}
