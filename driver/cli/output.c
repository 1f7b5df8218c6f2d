/* Writes files by way of a temporary one, and keeps the list of those that a signal must remove. */
#define _XOPEN_SOURCE 700
#include "driver/cli/output.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/cli/diagnostics.h"

/* Changed only while signals are blocked. */
static struct output *volatile unfinished;

static sigset_t block_signals(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

void output_remove_unfinished(void)
{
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

/* The name is short, so it fits wherever the final name does. Mode "x" never takes over a file. */
static void create_temporary(struct output *output)
{
    const char *slash = strrchr(output->final_path, '/');
    int folder_length = slash ? (int)(slash + 1 - output->final_path) : 0;
    for (unsigned attempt = 0; !output->stream && (!attempt || errno == EEXIST); attempt++) {
        free(output->temporary_path);
        output->temporary_path = format_string("%.*s." PROGRAM "-%ld-%u", folder_length,
                                               output->final_path, (long)getpid(), attempt);
        output->stream = fopen(output->temporary_path, "wbx");
    }
}

static bool open_replacement(struct output *output, const char *path, const struct stat *existing)
{
    /* Resolved, so that a symbolic link stays one. */
    char *resolved = existing ? realpath(path, NULL) : NULL;
    output->final_path = resolved ? resolved : allocated(strdup(path));
    sigset_t before = block_signals();
    create_temporary(output);
    if (output->stream) {
        output->next_unfinished = unfinished;
        unfinished = output;
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (!output->stream) {
        cannot_write(path);
        free(output->temporary_path);
        free(output->final_path);
        return false;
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

static void forget(struct output *output)
{
    struct output *volatile *link = &unfinished;
    while (*link != output)
        link = &(*link)->next_unfinished;
    *link = output->next_unfinished;
    free(output->temporary_path);
    free(output->final_path);
}

/* Returns whether the output was kept. */
static bool close_output(struct output *output, bool keep)
{
    if (output->stream != stdout && fclose(output->stream) && keep)
        keep = cannot_write(output->name);
    if (!output->temporary_path)
        return keep;
    sigset_t before = block_signals();
    if (keep && rename(output->temporary_path, output->final_path))
        keep = cannot_write(output->name);
    if (!keep)
        unlink(output->temporary_path);
    forget(output);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return keep;
}

bool output_commit(struct output *output)
{
    return close_output(output, output_flush(output));
}

void output_discard(struct output *output)
{
    close_output(output, false);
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
