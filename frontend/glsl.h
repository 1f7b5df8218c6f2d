/* The GLSL.std.450 instructions. Their arguments start at operand 2. */
#ifndef FRONTEND_GLSL_H
#define FRONTEND_GLSL_H

#include "frontend/reader.h"

enum { GLSL_FIRST_ARGUMENT = 2 };

/* glsl.c: all of them. It builds those that work a component at a time. */
void spv_read_glsl(struct reader *r);
/* transcendentals.c: one component of an instruction from Sin to Log2. */
ir_value spv_transcendental(struct reader *r, enum GLSLstd450 instruction, ir_value x, ir_value y);
/* glsl_vectors.c: those whose components depend on each other. */
void spv_read_geometric(struct reader *r);
void spv_read_square_matrix(struct reader *r);
void spv_read_packing(struct reader *r);
/* older_extensions.c: the two other sets whose instructions do something. */
void spv_read_amd_ballot(struct reader *r);
void spv_read_amd_trinary(struct reader *r);
/* inputs.c */
void spv_read_interpolate(struct reader *r);

#endif
