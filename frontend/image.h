/* What the files for images share.
 *
 * As a value, an image or a sampler is a handle of two scalars: which variable it comes from, and
 * its descriptor's offset within that variable's array. A sampled image is an image's handle and
 * then a sampler's. So they pass through calls, selects, phis and variables like any number, and
 * the descriptor is loaded where it is used, from a place that is nearly always a constant by then.
 */
#ifndef FRONTEND_IMAGE_H
#define FRONTEND_IMAGE_H

#include "frontend/pointer.h"

enum { HANDLE_SCALARS = 2 };

/* A descriptor, and what its variable says of the texels. */
struct resource {
    ir_value descriptor;
    struct pointer texels; /* as much as the memory model asks for */
    uint8_t flags;         /* IR_NON_UNIFORM or IR_DEREFERENCEABLE */
};

/* What OpImageTexelPointer points to. */
struct texel {
    const struct type *type; /* of the image */
    ir_value handle[HANDLE_SCALARS];
    struct ir_image image;
    ir_value address[5];
};

/* handles.c */
struct pointer spv_handle_pointer(const struct reader *r, const struct global *global);
void spv_step_in_handles(struct reader *r, struct pointer *pointer, ir_value index);
void spv_load_handles(struct reader *r, const struct pointer *pointer, ir_value *values);
struct resource spv_image_resource(struct reader *r, const struct type *type,
                                   const ir_value *handle);
struct resource spv_sampler_resource(struct reader *r, const ir_value *handle);

#endif
