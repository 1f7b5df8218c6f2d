/* The registers of vertex and fragment shaders; docs/abi-graphics.md lists them. The constants
 * that have a field's name in AMD's register headers are that field's lowest bit. */
#include "isa/registers.h"
#include "support/bits.h"

static uint32_t graphics_rsrc1(const struct isa_kernel *kernel)
{
    enum { MEM_ORDERED = 25 };
    return isa_common_rsrc1(kernel) | bit_if(is_rdna(kernel) && !is_rdna4(kernel), MEM_ORDERED);
}

static bool has_misc_vector(const struct isa_vertex_facts *facts)
{
    return facts->writes_point_size || facts->writes_layer || facts->writes_viewport ||
           facts->writes_shading_rate;
}

static uint32_t position_exports(const struct isa_vertex_facts *facts)
{
    return 1U + has_misc_vector(facts) + (facts->clip_distances + facts->cull_distances + 3U) / 4;
}

static uint32_t per_primitive_varyings(const struct isa_kernel *kernel)
{
    uint32_t count = kernel->varying_count;
    return count && kernel->varyings[count - 1].mode == ISA_PER_PRIMITIVE;
}

static void list_parameter_counts(const struct isa_kernel *kernel, struct register_list *list)
{
    enum { VS_EXPORT_COUNT = 1, NO_PC_EXPORT = 7, PRIM_EXPORT_COUNT };
    enum { GFX12_PRIM_EXPORT_COUNT = 5, GFX12_NO_PC_EXPORT = 10 };
    uint32_t per_primitive = per_primitive_varyings(kernel);
    uint32_t last_per_vertex = max_u32(kernel->varying_count - per_primitive, 1) - 1;
    bool has_none = is_rdna(kernel) && !kernel->varying_count;
    if (is_rdna4(kernel))
        ADD_REGISTER(list, SPI_SHADER_GS_OUT_CONFIG_PS,
                     last_per_vertex | per_primitive << GFX12_PRIM_EXPORT_COUNT |
                         bit_if(has_none, GFX12_NO_PC_EXPORT));
    else
        ADD_REGISTER(list, SPI_VS_OUT_CONFIG,
                     last_per_vertex << VS_EXPORT_COUNT | per_primitive << PRIM_EXPORT_COUNT |
                         bit_if(has_none, NO_PC_EXPORT));
}

static uint32_t position_format(const struct isa_vertex_facts *facts)
{
    enum { FOUR_COMPONENTS_EACH = 0x4444 };
    return FOUR_COMPONENTS_EACH & (uint32_t)low_bits(4 * position_exports(facts));
}

/* Clip distances cull as well, since the hardware does not clip points. */
static uint32_t vs_out_control(const struct isa_kernel *kernel)
{
    enum { CULL_DIST_ENA = 8, USE_VTX_POINT_SIZE = 16, USE_VTX_RENDER_TARGET_INDX = 18 };
    enum { USE_VTX_VIEWPORT_INDX = 19, MISC_VEC_ENA = 21, CCDIST0_VEC_ENA, CCDIST1_VEC_ENA };
    enum { MISC_SIDE_BUS_ENA = 24, USE_VTX_VRS_RATE = 28 };
    const struct isa_vertex_facts *facts = &kernel->vertex;
    unsigned distances = facts->clip_distances + facts->cull_distances;
    bool misc = has_misc_vector(facts);
    return (uint32_t)(low_bits(facts->clip_distances) | low_bits(distances) << CULL_DIST_ENA) |
           bit_if(facts->writes_point_size, USE_VTX_POINT_SIZE) |
           bit_if(facts->writes_layer, USE_VTX_RENDER_TARGET_INDX) |
           bit_if(facts->writes_viewport, USE_VTX_VIEWPORT_INDX) |
           bit_if(facts->writes_shading_rate, USE_VTX_VRS_RATE) | bit_if(misc, MISC_VEC_ENA) |
           bit_if(distances > 0, CCDIST0_VEC_ENA) | bit_if(distances > 4, CCDIST1_VEC_ENA) |
           bit_if(misc || (is_rdna(kernel) && distances), MISC_SIDE_BUS_ENA);
}

static uint32_t enabled_stages(const struct isa_kernel *kernel)
{
    enum { ES_EN = 3, PRIMGEN_EN = 13, MAX_PRIMGRP_IN_WAVE = 15, GS_W32_EN = 22 };
    enum { PRIMGEN_PASSTHRU_EN = 25, PRIMGEN_PASSTHRU_NO_MSG, ES_STAGE_REAL = 2 };
    enum isa_generation generation = kernel->target.chip->generation;
    uint32_t wave32 = bit_if(kernel->target.wave_size == 32, GS_W32_EN);
    if (is_rdna4(kernel))
        return wave32 | 1 << PRIMGEN_PASSTHRU_NO_MSG;
    uint32_t value = generation >= ISA_GFX9 ? 2 << MAX_PRIMGRP_IN_WAVE : 0;
    if (!isa_is_ngg(kernel))
        return value;
    return value | ES_STAGE_REAL << ES_EN | 1 << PRIMGEN_EN | 1 << PRIMGEN_PASSTHRU_EN | wave32 |
           bit_if(generation >= ISA_GFX11, PRIMGEN_PASSTHRU_NO_MSG);
}

static void list_hardware_vs(const struct isa_kernel *kernel, struct register_list *list)
{
    enum { VGPR_COMP_CNT = 24 };
    static const struct register_array user_data = REGISTER_ARRAY(SPI_SHADER_USER_DATA_VS_);
    ADD_REGISTER(list, SPI_SHADER_PGM_RSRC1_VS,
                 graphics_rsrc1(kernel) | (isa_launch_vgprs(kernel) - 1) << VGPR_COMP_CNT);
    ADD_REGISTER(list, SPI_SHADER_PGM_RSRC2_VS, isa_common_rsrc2(kernel));
    isa_list_user_data(kernel, &user_data, list);
    list_parameter_counts(kernel, list);
    ADD_REGISTER(list, SPI_SHADER_POS_FORMAT, position_format(&kernel->vertex));
    ADD_REGISTER(list, PA_CL_VS_OUT_CNTL, vs_out_control(kernel));
    ADD_REGISTER(list, VGT_GS_MODE, kernel->vertex.exports_primitive_id);
    ADD_REGISTER(list, VGT_PRIMITIVEID_EN, kernel->vertex.exports_primitive_id);
    /* gfx803 may reuse a vertex that was transformed for another viewport. */
    if (kernel->target.chip->generation < ISA_GFX9)
        ADD_REGISTER(list, VGT_REUSE_OFF, kernel->vertex.writes_viewport);
    ADD_REGISTER(list, VGT_SHADER_STAGES_EN, enabled_stages(kernel));
}

/* The sizes of primitive groups are the greatest that each generation handles well. */
static uint32_t geometry_engine_control(const struct isa_kernel *kernel)
{
    enum { VERTS_PER_SUBGRP = 9, PRIM_GRP_SIZE = 21, DIS_PG_SIZE_ADJUST_FOR_STRIP = 31 };
    uint32_t lanes = kernel->target.wave_size, value = lanes | lanes << VERTS_PER_SUBGRP;
    if (is_rdna4(kernel))
        return value | 256U << PRIM_GRP_SIZE | 1U << DIS_PG_SIZE_ADJUST_FOR_STRIP;
    return kernel->target.chip->generation >= ISA_GFX11 ? value | 252U << PRIM_GRP_SIZE : value;
}

/* A subgroup has at most a wave's worth of vertices and of primitives. */
static void list_ngg(const struct isa_kernel *kernel, struct register_list *list)
{
    enum { GS_VGPR_COMP_CNT = 29, ES_VGPR_COMP_CNT = 16 };
    enum { GS_PRIMS_PER_SUBGRP = 11, GS_INST_PRIMS_IN_SUBGRP = 22 };
    static const struct register_array user_data = REGISTER_ARRAY(SPI_SHADER_USER_DATA_GS_);
    const struct isa_traits *traits = isa_traits(&kernel->target);
    uint32_t lanes = kernel->target.wave_size;
    uint32_t last_primitive_input =
        kernel->vertex.exports_primitive_id ? traits->primitive_id_vgpr : 0;
    uint32_t last_vertex_input = isa_launch_vgprs(kernel) - 1 - traits->vertex_id_vgpr;
    ADD_REGISTER(list, SPI_SHADER_PGM_RSRC1_GS,
                 graphics_rsrc1(kernel) | last_primitive_input << GS_VGPR_COMP_CNT);
    ADD_REGISTER(list, SPI_SHADER_PGM_RSRC2_GS,
                 isa_common_rsrc2(kernel) | last_vertex_input << ES_VGPR_COMP_CNT);
    isa_list_user_data(kernel, &user_data, list);
    list_parameter_counts(kernel, list);
    ADD_REGISTER(list, SPI_SHADER_IDX_FORMAT, 1);
    ADD_REGISTER(list, SPI_SHADER_POS_FORMAT, position_format(&kernel->vertex));
    ADD_REGISTER(list, GE_MAX_OUTPUT_PER_SUBGROUP, lanes);
    ADD_REGISTER(list, PA_CL_VS_OUT_CNTL, vs_out_control(kernel));
    if (kernel->target.chip->generation < ISA_GFX11)
        ADD_REGISTER(list, VGT_GS_ONCHIP_CNTL,
                     lanes | lanes << GS_PRIMS_PER_SUBGRP | lanes << GS_INST_PRIMS_IN_SUBGRP);
    if (!is_rdna4(kernel))
        ADD_REGISTER(list, VGT_ESGS_RING_ITEMSIZE, 1);
    ADD_REGISTER(list, VGT_GS_MAX_VERT_OUT, 1);
    ADD_REGISTER(list, GE_NGG_SUBGRP_CNTL, 1);
    ADD_REGISTER(list, VGT_SHADER_STAGES_EN, enabled_stages(kernel));
    ADD_REGISTER(list, GE_CNTL, geometry_engine_control(kernel));
}

void isa_list_vertex_registers(const struct isa_kernel *kernel, struct register_list *list)
{
    if (isa_is_ngg(kernel))
        list_ngg(kernel, list);
    else
        list_hardware_vs(kernel, list);
}

static uint32_t input_control(const struct isa_kernel *kernel, uint32_t index)
{
    enum { NO_PARAMETER = 5, FLAT_SHADE = 10, ROTATE_PC_PTR, PRIM_ATTR = 12, PT_SPRITE_TEX = 17 };
    switch (kernel->varyings[index].mode) {
    case ISA_FLAT: return index | 1 << FLAT_SHADE;
    case ISA_PER_VERTEX:
        return index | 1 << FLAT_SHADE | 1 << NO_PARAMETER | bit_if(is_rdna(kernel), ROTATE_PC_PTR);
    case ISA_POINT_COORD: return 1 << NO_PARAMETER | 1 << PT_SPRITE_TEX;
    case ISA_PER_PRIMITIVE:
        return index | bit_if(isa_has_attribute_ring(&kernel->target), PRIM_ATTR);
    default: return index;
    }
}

/* A point's coordinate reads as s, t, 0, 1. */
static uint32_t interpolation_control(void)
{
    enum { FLAT_SHADE_ENA, PNT_SPRITE_ENA, OVRD_X, OVRD_Y = 5, OVRD_W = 11 };
    enum { SELECT_1 = 1, SELECT_S, SELECT_T };
    return 1 << FLAT_SHADE_ENA | 1 << PNT_SPRITE_ENA | SELECT_S << OVRD_X | SELECT_T << OVRD_Y |
           SELECT_1 << OVRD_W;
}

/* Given both a centre and a centroid, the hardware would skip the second in covered waves. */
static uint32_t ps_in_control(const struct isa_kernel *kernel)
{
    enum { NUM_PRIM_INTERP = 9, BC_OPTIMIZE_DISABLE = 14, PS_W32_EN };
    enum { CENTROIDS = 1 << ISA_PERSPECTIVE_CENTROID | 1 << ISA_LINEAR_CENTROID };
    uint32_t apart =
        kernel->target.chip->generation == ISA_GFX10_3 ? per_primitive_varyings(kernel) : 0;
    uint32_t count = is_rdna4(kernel) ? 0 : kernel->varying_count - apart;
    return count | apart << NUM_PRIM_INTERP |
           bit_if(kernel->fragment.inputs & CENTROIDS, BC_OPTIMIZE_DISABLE) |
           bit_if(kernel->target.wave_size == 32, PS_W32_EN);
}

static uint32_t depth_format(const struct isa_fragment_facts *facts)
{
    return facts->writes_sample_mask ? ISA_EXPORT_32_ABGR
           : facts->writes_stencil   ? ISA_EXPORT_32_GR
           : facts->writes_depth     ? ISA_EXPORT_32_R
                                     : ISA_EXPORT_NOTHING;
}

/* With no export memory at all, GCN stalls, and every chip ignores which pixels were killed. */
static uint32_t color_format(const struct isa_kernel *kernel)
{
    const struct isa_fragment_facts *facts = &kernel->fragment;
    uint32_t value = 0;
    for (unsigned target = ISA_MAX_COLOR_TARGETS; target--;)
        if (facts->color_formats[target])
            value = value << 4 | facts->color_formats[target];
    bool needs_memory = !is_rdna(kernel) || facts->kills;
    return !value && !depth_format(facts) && needs_memory ? ISA_EXPORT_32_R : value;
}

static uint32_t shader_mask(const struct isa_fragment_facts *facts)
{
    static const uint8_t few_channels[] = {
        [ISA_EXPORT_32_R] = 0x1, [ISA_EXPORT_32_GR] = 0x3, [ISA_EXPORT_32_AR] = 0x9};
    uint32_t value = 0;
    for (unsigned target = 0; target < ISA_MAX_COLOR_TARGETS; target++) {
        unsigned format = facts->color_formats[target];
        value |= (format < ARRAY_LENGTH(few_channels) ? few_channels[format] : 0xfU) << 4 * target;
    }
    return value;
}

/* A shader with side effects must run for hidden pixels too, unless it asks for early tests. */
static uint32_t depth_control(const struct isa_fragment_facts *facts)
{
    enum { Z_EXPORT, STENCIL_EXPORT, EARLY_Z_THEN_LATE_Z = 4, KILL = 6, MASK_EXPORT = 8 };
    enum { EXEC_ON_HIER_FAIL = 9, EXEC_ON_NOOP, DEPTH_BEFORE_SHADER = 12, CONSERVATIVE_Z_EXPORT };
    enum { PRE_SHADER_DEPTH_COVERAGE = 23 };
    bool must_run = facts->writes_memory && !facts->early_tests;
    return bit_if(facts->writes_depth, Z_EXPORT) | bit_if(facts->writes_stencil, STENCIL_EXPORT) |
           bit_if(facts->writes_sample_mask, MASK_EXPORT) | bit_if(facts->kills, KILL) |
           bit_if(!must_run, EARLY_Z_THEN_LATE_Z) | bit_if(must_run, EXEC_ON_HIER_FAIL) |
           bit_if(facts->writes_memory, EXEC_ON_NOOP) |
           bit_if(facts->early_tests, DEPTH_BEFORE_SHADER) |
           (uint32_t)facts->depth_bound << CONSERVATIVE_Z_EXPORT |
           bit_if(facts->post_depth_coverage, PRE_SHADER_DEPTH_COVERAGE);
}

/* gfx12 counts the interpolants beside the parameters, and repeats two settings elsewhere. */
static void list_gfx12_fragment_registers(const struct isa_kernel *kernel,
                                          struct register_list *list)
{
    enum { NUM_INTERP = 11, LEAST_ROUNDING = 2, CONSERVATIVE_Z_EXPORT = 3, PS_ITER_SAMPLE = 8 };
    const struct isa_fragment_facts *facts = &kernel->fragment;
    ADD_REGISTER(list, SPI_SHADER_GS_OUT_CONFIG_PS, (uint32_t)kernel->varying_count << NUM_INTERP);
    ADD_REGISTER(list, PA_SC_HISZ_CONTROL,
                 LEAST_ROUNDING | (uint32_t)facts->depth_bound << CONSERVATIVE_Z_EXPORT);
    ADD_REGISTER(list, PA_SC_SHADER_CONTROL, bit_if(facts->per_sample, PS_ITER_SAMPLE));
}

void isa_list_fragment_registers(const struct isa_kernel *kernel, struct register_list *list)
{
    enum { LOAD_PROVOKING_VTX = 27, POS_FLOAT_AT_SAMPLE = 17, PS_ITER_SAMPLE = 16 };
    static const struct register_array user_data = REGISTER_ARRAY(SPI_SHADER_USER_DATA_PS_);
    static const struct register_array inputs = REGISTER_ARRAY(SPI_PS_INPUT_CNTL_);
    const struct isa_fragment_facts *facts = &kernel->fragment;
    ADD_REGISTER(list, SPI_SHADER_PGM_RSRC1_PS,
                 graphics_rsrc1(kernel) | bit_if(facts->reads_rotations, LOAD_PROVOKING_VTX));
    ADD_REGISTER(list, SPI_SHADER_PGM_RSRC2_PS, isa_common_rsrc2(kernel));
    isa_list_user_data(kernel, &user_data, list);
    ADD_REGISTER(list, CB_SHADER_MASK, shader_mask(facts));
    for (uint32_t i = 0; i < kernel->varying_count; i++)
        add_element(list, &inputs, i, input_control(kernel, i));
    ADD_REGISTER(list, SPI_PS_INPUT_ENA, facts->inputs);
    ADD_REGISTER(list, SPI_PS_INPUT_ADDR, facts->inputs);
    ADD_REGISTER(list, SPI_INTERP_CONTROL_0, interpolation_control());
    ADD_REGISTER(list, SPI_PS_IN_CONTROL, ps_in_control(kernel));
    ADD_REGISTER(list, SPI_BARYC_CNTL, bit_if(facts->per_sample, POS_FLOAT_AT_SAMPLE));
    ADD_REGISTER(list, SPI_SHADER_Z_FORMAT, depth_format(facts));
    ADD_REGISTER(list, SPI_SHADER_COL_FORMAT, color_format(kernel));
    ADD_REGISTER(list, DB_SHADER_CONTROL, depth_control(facts));
    ADD_REGISTER(list, PA_SC_MODE_CNTL_1, bit_if(facts->per_sample, PS_ITER_SAMPLE));
    if (is_rdna4(kernel))
        list_gfx12_fragment_registers(kernel, list);
}
