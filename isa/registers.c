/* The register fields that all stages share, and the registers of a compute shader. */
#include "isa/registers.h"

#include "support/bits.h"

enum { ROUND_TOWARD_ZERO = 3, KEEP_DENORMALS = 3, LDS_SIZE_UNIT_BYTES = 512 };

static uint32_t blocks(uint32_t count, uint32_t block)
{
    return (count + block - 1) / block;
}

static uint32_t mode_bits(struct isa_float_mode mode)
{
    return (mode.round_toward_zero ? ROUND_TOWARD_ZERO : 0) |
           (mode.keep_denormals ? KEEP_DENORMALS << 4 : 0);
}

uint32_t isa_common_rsrc1(const struct isa_kernel *kernel)
{
    enum { DX10_CLAMP = 21 };
    uint32_t vgpr_block = kernel->target.wave_size == 32 ? 8 : 4;
    uint32_t value = (blocks(isa_allocated_vgprs(kernel), vgpr_block) - 1) |
                     mode_bits(kernel->float32) << 12 | mode_bits(kernel->float16_64) << 14 |
                     bit_if(!is_rdna4(kernel), DX10_CLAMP);
    /* RDNA gives every wave all the SGPRs. */
    return is_rdna(kernel) ? value : value | (blocks(isa_allocated_sgprs(kernel), 8) - 1) << 6;
}

uint32_t isa_common_rsrc2(const struct isa_kernel *kernel)
{
    return (kernel->scratch_bytes != 0) | (uint32_t)isa_launch_sgprs(kernel).user_count << 1;
}

void isa_list_user_data(const struct isa_kernel *kernel, const struct register_array *array,
                        struct register_list *list)
{
    for (uint32_t i = 0; i < kernel->user_data_count; i++)
        if (kernel->user_data[i] != ISA_NO_USER_DATA)
            add_element(list, array, i, kernel->user_data[i]);
}

uint32_t isa_compute_rsrc1(const struct isa_kernel *kernel)
{
    enum { WGP_MODE = 29, MEM_ORDERED, FWD_PROGRESS };
    bool rdna = is_rdna(kernel);
    return isa_common_rsrc1(kernel) | bit_if(rdna && kernel->wgp_mode, WGP_MODE) |
           bit_if(rdna, MEM_ORDERED) | bit_if(rdna, FWD_PROGRESS);
}

uint32_t isa_compute_rsrc2(const struct isa_kernel *kernel)
{
    enum { TGID_X_EN = 7, TIDIG_COMP_CNT = 11 };
    uint32_t value = isa_common_rsrc2(kernel) | (max_u32(kernel->local_id_axes, 1) - 1)
                                                    << TIDIG_COMP_CNT;
    for (unsigned axis = 0; axis < 3; axis++)
        value |= bit_if(kernel->reads_workgroup_id[axis], TGID_X_EN + axis);
    return value;
}

/* How many 128-byte lines of code to fetch before the first wave starts. */
uint32_t isa_compute_rsrc3(const struct isa_kernel *kernel)
{
    enum { INST_PREF_SIZE = 4 };
    if (kernel->target.chip->generation < ISA_GFX11)
        return 0;
    return min_u32(blocks(kernel->code_bytes, 128), is_rdna4(kernel) ? 255 : 63) << INST_PREF_SIZE;
}

static void list_compute_registers(const struct isa_kernel *kernel, struct register_list *list)
{
    enum { CS_W32_EN = 15, LDS_SIZE = 15 };
    static const struct register_array user_data = REGISTER_ARRAY(COMPUTE_USER_DATA_);
    uint32_t lds_size = blocks(kernel->lds_bytes, LDS_SIZE_UNIT_BYTES);
    if (kernel->abi == ISA_ABI_PAL && is_rdna(kernel))
        ADD_REGISTER(list, COMPUTE_DISPATCH_INITIATOR,
                     bit_if(kernel->target.wave_size == 32, CS_W32_EN));
    ADD_REGISTER(list, COMPUTE_NUM_THREAD_X, kernel->workgroup_size[0]);
    ADD_REGISTER(list, COMPUTE_NUM_THREAD_Y, kernel->workgroup_size[1]);
    ADD_REGISTER(list, COMPUTE_NUM_THREAD_Z, kernel->workgroup_size[2]);
    ADD_REGISTER(list, COMPUTE_PGM_RSRC1, isa_compute_rsrc1(kernel));
    ADD_REGISTER(list, COMPUTE_PGM_RSRC2, isa_compute_rsrc2(kernel) | lds_size << LDS_SIZE);
    if (is_rdna(kernel))
        ADD_REGISTER(list, COMPUTE_PGM_RSRC3, isa_compute_rsrc3(kernel));
    isa_list_user_data(kernel, &user_data, list);
}

static const struct moved_registers {
    uint16_t first, count, new_first;
} moved_by_gfx12[] = {
    {CB_SHADER_MASK, 1, 0xa215},        {SPI_PS_INPUT_CNTL_, ISA_MAX_VARYINGS, 0xa199},
    {SPI_PS_INPUT_ENA, 2, 0xa197},      {SPI_INTERP_CONTROL_0, 1, 0xa191},
    {SPI_PS_IN_CONTROL, 1, 0xa190},     {SPI_BARYC_CNTL, 1, 0xa196},
    {SPI_SHADER_IDX_FORMAT, 4, 0xa192}, {DB_SHADER_CONTROL, 1, 0xa01b},
    {PA_CL_VS_OUT_CNTL, 1, 0xa206},     {VGT_SHADER_STAGES_EN, 1, 0xa2a6},
};

static uint32_t gfx12_number(uint32_t number)
{
    for (size_t i = 0; i < ARRAY_LENGTH(moved_by_gfx12); i++)
        if (number - moved_by_gfx12[i].first < moved_by_gfx12[i].count)
            return number - moved_by_gfx12[i].first + moved_by_gfx12[i].new_first;
    return number;
}

/* The list stays in order of number. */
static void renumber_for_gfx12(struct register_list *list)
{
    for (uint32_t i = 0; i < list->count; i++) {
        struct isa_register moved = list->items[i];
        moved.number = gfx12_number(moved.number);
        uint32_t place = i;
        for (; place && list->items[place - 1].number > moved.number; place--)
            list->items[place] = list->items[place - 1];
        list->items[place] = moved;
    }
}

uint32_t isa_registers(const struct isa_kernel *kernel, struct isa_register out[ISA_MAX_REGISTERS])
{
    struct register_list list = {.items = out};
    switch (kernel->stage) {
    case ISA_COMPUTE_STAGE: list_compute_registers(kernel, &list); break;
    case ISA_VERTEX_STAGE: isa_list_vertex_registers(kernel, &list); break;
    case ISA_FRAGMENT_STAGE: isa_list_fragment_registers(kernel, &list); break;
    }
    if (is_rdna4(kernel))
        renumber_for_gfx12(&list);
    return list.count;
}
