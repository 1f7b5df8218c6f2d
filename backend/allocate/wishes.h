/* Any free place would be right; these choose one that makes copies vanish. */
#ifndef BACKEND_ALLOCATE_WISHES_H
#define BACKEND_ALLOCATE_WISHES_H

#include "backend/allocate/files.h"

void gather_wishes(struct files *files);

/* Each returns a free place for the def, or NO_PLACE. */
uint32_t place_for_heirs(struct files *files, mir_operand def);
uint32_t place_on_inputs(const struct files *files, const struct mir_inst *phi);
/* The sources may live on, since both then hold one value. */
uint32_t place_on_sources(const struct files *files, const struct mir_inst *copy);

#endif
