/* The lines of source that a module's instructions come from. */
#ifndef FRONTEND_LINES_H
#define FRONTEND_LINES_H

#include "frontend/reader.h"

/* Gives the module its files and positions, and sets reader.positions. */
void spv_record_lines(struct reader *r);
/* "file:line:column: " for the instruction at a word of the module, or "" if that is not known. An
 * OpFunction without a line has that of its first statement. */
const char *spv_source_prefix(const struct reader *r, uint32_t position);

#endif
