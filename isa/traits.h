/* How the generations differ in launching a shader, fetching its vertices and taking its exports.
 */
#ifndef ISA_TRAITS_H
#define ISA_TRAITS_H

#include "isa/target.h"

/* The numbering of buffer formats; docs/descriptors.md has the three columns. */
enum isa_format_table { ISA_GCN_FORMATS, ISA_GFX10_FORMATS, ISA_GFX11_FORMATS, ISA_FORMAT_TABLES };

struct isa_traits {
    uint8_t graphics_user_data; /* the most user SGPRs that a vertex or fragment shader gets */
    bool ids_in_ttmps;          /* workgroup ids do not follow the user SGPRs */
    bool getpc_zero_extends;    /* its 48 bits lack the sign extension that an address needs */

    bool sdwa_reads_scalars; /* SGPRs and inline constants, beside VGPRs */

    uint8_t format_table;
    bool selects_range_check;    /* a buffer's descriptor says how its range is checked */
    bool aligns_typed_loads;     /* one faults unless it is aligned to its whole size */
    bool fetches_unsigned_alpha; /* even where a 2_10_10_10 format is signed */

    /* A vertex shader's first VGPRs. With NGG, the primitive's inputs come before the vertex's. */
    uint8_t vertex_id_vgpr, instance_id_vgpr, primitive_id_vgpr;
    bool has_ngg;            /* a vertex shader runs as a primitive shader, in the geometry stage */
    bool requests_exports;   /* it must send GS_ALLOC_REQ */
    bool has_attribute_ring; /* parameters go to memory rather than being exported */
    bool must_await_ring;    /* else an export could overtake the stores to the ring */
    bool viewport_has_channel; /* else it shares the layer's */
    bool has_shading_rates;
    uint8_t rate_width_bit, rate_height_bit; /* in a vertex's export */

    bool must_export;     /* a fragment shader, even one that has nothing to say */
    bool has_null_target; /* for that; else it is a colour export with no channels */
    bool interleaves_dual_source;
    bool reports_rotations, has_post_depth_coverage;
    uint8_t layer_bits; /* in the ancillary VGPR */
};

extern const struct isa_traits isa_generation_traits[ISA_GENERATION_COUNT];

static inline const struct isa_traits *isa_traits(const struct isa_target *target)
{
    return &isa_generation_traits[target->chip->generation];
}

#endif
