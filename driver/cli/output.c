/* Writes files by way of a temporary one, and keeps the list of those that a signal must remove. */
#define _GNU_SOURCE
#include "driver/cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/cli/diagnostics.h"
#include "driver/cli/paths.h"

/* A signal handler takes the lock too, so it cannot be a mutex, and its holder blocks signals. */
static struct output *unfinished;
static atomic_flag unfinished_lock = ATOMIC_FLAG_INIT;

static sigset_t lock_unfinished(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    while (atomic_flag_test_and_set(&unfinished_lock))
        sched_yield();
    return before;
}

static void unlock_unfinished(const sigset_t *before)
{
    atomic_flag_clear(&unfinished_lock);
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

void output_remove_unfinished(void)
{
    lock_unfinished();
    for (const struct output *output = unfinished; output; output = output->next_unfinished)
        unlink(output->temporary_path);
}

static bool cannot_write(const char *name)
{
    diagnose(name, "error", "cannot write: %s", strerror(errno ? errno : EIO));
    return false;
}

/* Renaming over what /dev/stdout leads to would part the file from the shell's redirection. */
bool output_is_standard(const char *path)
{
    struct stat file, standard;
    if (!strcmp(path, "-"))
        return true;
    return !stat(path, &file) && !S_ISCHR(file.st_mode) && !fstat(STDOUT_FILENO, &standard) &&
           file.st_dev == standard.st_dev && file.st_ino == standard.st_ino;
}

/* The name is short, so it fits wherever the final name does. Mode "x" never takes over a file.
 * Returns the error's number. */
static int create_temporary(struct output *output)
{
    static atomic_uint serial;
    const char *slash = strrchr(output->final_path, '/');
    int folder_length = slash ? (int)(slash + 1 - output->final_path) : 0;
    free(output->temporary_path);
    output->temporary_path = format_string("%.*s." PROGRAM "-%ld-%u", folder_length,
                                           output->final_path, (long)getpid(), serial++);
    sigset_t before = lock_unfinished();
    output->stream = fopen(output->temporary_path, "wbx");
    int error = output->stream ? 0 : errno;
    if (output->stream) {
        output->next_unfinished = unfinished;
        unfinished = output;
    }
    unlock_unfinished(&before);
    return error;
}

static void free_paths(struct output *output)
{
    free(output->temporary_path);
    free(output->final_path);
    output->temporary_path = output->final_path = NULL;
}

static bool open_replacement(struct output *output, const char *path, const struct stat *existing)
{
    /* Resolved, so that a symbolic link stays one. */
    struct stat link;
    bool is_link = existing && !lstat(path, &link) && S_ISLNK(link.st_mode);
    char *resolved = is_link ? path_resolve(path) : NULL;
    output->replaces = existing != NULL;
    output->final_path = resolved ? resolved : allocated(strdup(path));
    int error = EEXIST;
    while (error == EEXIST)
        error = create_temporary(output);
    if (error) {
        free_paths(output);
        errno = error;
        return cannot_write(path);
    }
    if (existing)
        fchmod(fileno(output->stream), existing->st_mode & 0777);
    return true;
}

bool output_open(struct output *output, const char *path)
{
    if (output_is_standard(path)) {
        *output = (struct output){.stream = stdout, .name = "<stdout>"};
        return true;
    }
    *output = (struct output){.name = path};
    struct stat file;
    bool exists = !stat(path, &file);
    if (!exists || S_ISREG(file.st_mode))
        return open_replacement(output, path, exists ? &file : NULL);
    output->stream = fopen(path, "wb");
    return output->stream || cannot_write(path);
}

bool output_flush(struct output *output)
{
    bool written = (!fflush(output->stream) && !ferror(output->stream));
    if (!written)
        cannot_write(output->name);
    clearerr(output->stream);
    return written;
}

bool output_flush_standard(void)
{
    return output_flush(&(struct output){.stream = stdout, .name = "<stdout>"});
}

/* Returns whether `keep` still holds. */
static bool close_stream(struct output *output, bool keep)
{
    if (output->stream && output->stream != stdout && fclose(output->stream) && keep)
        keep = cannot_write(output->name);
    output->stream = NULL;
    return keep;
}

bool output_close(struct output *output)
{
    return !output->stream || close_stream(output, output_flush(output));
}

/* Renaming over a file makes ext4 start writing the new one to the disk, which takes longer than
 * compiling a shader. Swapping the two is as atomic, and does not. Returns the error's number. */
static int put_in_place(const struct output *output)
{
#ifdef RENAME_EXCHANGE
    if (output->replaces &&
        !renameat2(AT_FDCWD, output->temporary_path, AT_FDCWD, output->final_path, RENAME_EXCHANGE))
        return unlink(output->temporary_path) ? errno : 0;
#endif
    return rename(output->temporary_path, output->final_path) ? errno : 0;
}

/* Renames or removes the temporary file. Returns whether the output was kept. */
static bool settle(struct output *output, bool keep)
{
    if (!output->temporary_path)
        return keep;
    int error = keep ? put_in_place(output) : 0;
    if (!keep || error)
        unlink(output->temporary_path);
    sigset_t before = lock_unfinished();
    struct output **link = &unfinished;
    while (*link != output)
        link = &(*link)->next_unfinished;
    *link = output->next_unfinished;
    unlock_unfinished(&before);
    free_paths(output);
    errno = error;
    return error ? cannot_write(output->name) : keep;
}

bool output_commit(struct output *output)
{
    return settle(output, output_close(output));
}

void output_discard(struct output *output)
{
    settle(output, close_stream(output, false));
}

bool output_make_folder(const char *path)
{
    /* A parent that cannot be made shows in the last step's error. */
    char *parent = allocated(strdup(path));
    for (char *slash = strchr(parent + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(parent, 0777);
        *slash = '/';
    }
    free(parent);
    int error = mkdir(path, 0777) ? errno : 0;
    struct stat folder;
    if (!error || (!stat(path, &folder) && S_ISDIR(folder.st_mode)))
        return true;
    diagnose(path, "error", "cannot make the folder: %s", strerror(error));
    return false;
}
