/* The pipeline's state as JSON, which --pipeline reads and --info writes. See docs/pipeline.md. */
#ifndef DRIVER_CLI_PIPELINE_FILE_H
#define DRIVER_CLI_PIPELINE_FILE_H

#include <jansson.h>

#include "driver/spv2gcn.h"

/* Raised when a key changes its meaning or goes away. Every earlier schema must stay readable,
 * because users keep these files. */
enum { PIPELINE_SCHEMA = 1 };

/* Owns what the options point to once a file has been read. All zeros is an empty one. */
struct pipeline_file {
    json_t *document;
    struct spv2gcn_pipeline state;
    void **allocations;
    size_t allocation_count;
};

/* Adds the file's state to the options; what they already say wins. Exits if the file cannot be
 * read or is malformed. The library judges the values. */
void pipeline_file_read(struct pipeline_file *file, const char *path,
                        struct spv2gcn_options *options);
void pipeline_file_free(struct pipeline_file *file);

/* All the state that the kernel was compiled for. */
json_t *pipeline_file_of(const struct spv2gcn_options *options,
                         const struct spv2gcn_kernel *kernel);

#endif
