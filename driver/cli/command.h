/* What the command line asks for. */
#ifndef DRIVER_CLI_COMMAND_H
#define DRIVER_CLI_COMMAND_H

#include <stdbool.h>

#include "driver/cli/arguments.h"
#include "driver/cli/listings.h"
#include "driver/spv2gcn.h"

/* A value of --emit. */
struct output_format {
    const char *name, *extension;
    enum spv2gcn_emit emit;
    bool binary, c_array;
};

struct command {
    struct arguments arguments;
    enum listing listing;
    struct spv2gcn_options options;
    /* The lists to which `options` points at first. */
    struct spv2gcn_specialization *specializations;
    struct spv2gcn_clause_limit *clause_limits;
    const char **disabled_passes;

    const char **inputs;
    size_t input_count;
    /* Each may be NULL. */
    const char *output, *out_dir, *info, *pipeline, *golden, *depfile, *depfile_target;
    uint32_t threads;
    const struct output_format *format;
    bool validate, stats, time_passes, hide_warnings, warnings_fail, writes_dependencies;
};

/* Exits on wrong usage, and after an option such as --help. Strings point into `argv`. */
void command_parse(struct command *command, char **argv);
void command_free(struct command *command);

/* Each adds an entry to a list that has room for it, in place of any for the same constant or
 * function, and returns the new length. */
size_t set_specialization(struct spv2gcn_specialization *list, size_t count,
                          struct spv2gcn_specialization entry);
size_t set_clause_limit(struct spv2gcn_clause_limit *list, size_t count,
                        struct spv2gcn_clause_limit entry);

#endif
