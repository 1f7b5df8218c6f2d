/* A row of traits for each generation. */
#include "isa/traits.h"

#include "isa/stage.h"

#define GCN                                                                      \
    .format_table = ISA_GCN_FORMATS, .vertex_id_vgpr = 0, .instance_id_vgpr = 1, \
    .primitive_id_vgpr = 2, .layer_bits = 13, .must_export = true, .has_null_target = true
#define RDNA                                                                \
    .graphics_user_data = ISA_MAX_USER_DATA, .selects_range_check = true,   \
    .aligns_typed_loads = true, .has_ngg = true, .has_shading_rates = true, \
    .reports_rotations = true, .has_post_depth_coverage = true
#define UP_TO_GFX11 \
    .primitive_id_vgpr = 2, .vertex_id_vgpr = 5, .instance_id_vgpr = 8, .layer_bits = 13
#define FROM_GFX11                                                                      \
    .format_table = ISA_GFX11_FORMATS, .has_attribute_ring = true, .rate_width_bit = 4, \
    .rate_height_bit = 2, .interleaves_dual_source = true

const struct isa_traits isa_generation_traits[ISA_GENERATION_COUNT] = {
    [ISA_GFX8] = {GCN, .graphics_user_data = 16, .fetches_unsigned_alpha = true,
                  .viewport_has_channel = true},
    [ISA_GFX9] = {GCN, .graphics_user_data = ISA_MAX_USER_DATA, .sdwa_reads_scalars = true},
    [ISA_GFX10_3] = {RDNA, UP_TO_GFX11, .format_table = ISA_GFX10_FORMATS, .requests_exports = true,
                     .rate_width_bit = 2, .rate_height_bit = 4, .has_null_target = true,
                     .sdwa_reads_scalars = true},
    [ISA_GFX11] = {RDNA, UP_TO_GFX11, FROM_GFX11, .must_await_ring = true},
    [ISA_GFX12] = {RDNA, FROM_GFX11, .ids_in_ttmps = true, .getpc_zero_extends = true,
                   .primitive_id_vgpr = 1, .vertex_id_vgpr = 3, .instance_id_vgpr = 4,
                   .layer_bits = 14},
};
