/* Listing a stage's hardware registers. Private to isa/. */
#ifndef ISA_REGISTERS_H
#define ISA_REGISTERS_H

#include "isa/object.h"

/* Dword offsets in the register space. isa_registers() renumbers those that gfx12 has moved. */
enum isa_register_number {
    SPI_SHADER_PGM_RSRC1_PS = 0x2c0a,
    SPI_SHADER_PGM_RSRC2_PS,
    SPI_SHADER_USER_DATA_PS_,
    SPI_SHADER_GS_OUT_CONFIG_PS = 0x2c31,
    SPI_SHADER_PGM_RSRC1_VS = 0x2c4a,
    SPI_SHADER_PGM_RSRC2_VS,
    SPI_SHADER_USER_DATA_VS_,
    SPI_SHADER_PGM_RSRC1_GS = 0x2c8a,
    SPI_SHADER_PGM_RSRC2_GS,
    SPI_SHADER_USER_DATA_GS_,
    COMPUTE_DISPATCH_INITIATOR = 0x2e00,
    COMPUTE_NUM_THREAD_X = 0x2e07,
    COMPUTE_NUM_THREAD_Y,
    COMPUTE_NUM_THREAD_Z,
    COMPUTE_PGM_RSRC1 = 0x2e12,
    COMPUTE_PGM_RSRC2,
    COMPUTE_PGM_RSRC3 = 0x2e28,
    COMPUTE_USER_DATA_ = 0x2e40,
    CB_SHADER_MASK = 0xa08f,
    SPI_PS_INPUT_CNTL_ = 0xa191,
    SPI_VS_OUT_CONFIG = 0xa1b1,
    SPI_PS_INPUT_ENA = 0xa1b3,
    SPI_PS_INPUT_ADDR,
    SPI_INTERP_CONTROL_0,
    SPI_PS_IN_CONTROL,
    SPI_BARYC_CNTL = 0xa1b8,
    SPI_SHADER_IDX_FORMAT = 0xa1c2,
    SPI_SHADER_POS_FORMAT,
    SPI_SHADER_Z_FORMAT,
    SPI_SHADER_COL_FORMAT,
    GE_MAX_OUTPUT_PER_SUBGROUP = 0xa1ff,
    DB_SHADER_CONTROL = 0xa203,
    PA_CL_VS_OUT_CNTL = 0xa207,
    VGT_GS_MODE = 0xa290,
    VGT_GS_ONCHIP_CNTL,
    PA_SC_MODE_CNTL_1 = 0xa293,
    VGT_PRIMITIVEID_EN = 0xa2a1,
    VGT_ESGS_RING_ITEMSIZE = 0xa2ab,
    VGT_REUSE_OFF = 0xa2ad,
    VGT_GS_MAX_VERT_OUT = 0xa2ce,
    GE_NGG_SUBGRP_CNTL = 0xa2d3,
    VGT_SHADER_STAGES_EN = 0xa2d5,
    PA_SC_HISZ_CONTROL = 0xa2ef,
    PA_SC_SHADER_CONTROL = 0xa316,
    GE_CNTL = 0xc25b,
};

struct register_list {
    struct isa_register *items;
    uint32_t count;
};

#define ADD_REGISTER(list, name, value) \
    ((list)->items[(list)->count++] = (struct isa_register){#name, (value), (name)})

/* Registers that follow each other and are named PREFIX0, PREFIX1 and so on. */
struct register_array {
    uint32_t first;
    char names[32][28];
};

#define TEN_NAMES(p) p "0", p "1", p "2", p "3", p "4", p "5", p "6", p "7", p "8", p "9"
#define REGISTER_ARRAY(prefix)                                                          \
    {prefix,                                                                            \
     {TEN_NAMES(#prefix), TEN_NAMES(#prefix "1"), TEN_NAMES(#prefix "2"), #prefix "30", \
      #prefix "31"}}

static inline void add_element(struct register_list *list, const struct register_array *array,
                               uint32_t index, uint32_t value)
{
    list->items[list->count++] =
        (struct isa_register){array->names[index], value, array->first + index};
}

static inline uint32_t bit_if(bool condition, unsigned bit)
{
    return (uint32_t)condition << bit;
}

/* The fields of RSRC1 and RSRC2 that every stage has in the same place. */
uint32_t isa_common_rsrc1(const struct isa_kernel *kernel);
uint32_t isa_common_rsrc2(const struct isa_kernel *kernel);
void isa_list_user_data(const struct isa_kernel *kernel, const struct register_array *array,
                        struct register_list *list);

/* graphics_registers.c */
void isa_list_vertex_registers(const struct isa_kernel *kernel, struct register_list *list);
void isa_list_fragment_registers(const struct isa_kernel *kernel, struct register_list *list);

#endif
