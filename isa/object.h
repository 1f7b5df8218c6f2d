/* The parts of a code object that its binary and its assembly share. Private to isa/. */
#ifndef ISA_OBJECT_H
#define ISA_OBJECT_H

#include "isa/kernel.h"

#define HSA_TRIPLE "amdgcn-amd-amdhsa--"
#define HSA_DESCRIPTOR_SUFFIX ".kd"

enum { HSA_DESCRIPTOR_DWORDS = 16, HSA_ARGUMENT_ALIGNMENT = 16, CODE_ALIGNMENT = 256 };

static inline bool is_rdna(const struct isa_kernel *kernel)
{
    return kernel->target.chip->generation > ISA_GFX9;
}

static inline bool is_rdna4(const struct isa_kernel *kernel)
{
    return kernel->target.chip->generation >= ISA_GFX12;
}

/* launch.c */

/* What a wave is given. That covers the registers it is launched with, read or not, and on the
 * scalar side the special ones that come out of the same file. */
uint32_t isa_allocated_vgprs(const struct isa_kernel *kernel);
uint32_t isa_allocated_sgprs(const struct isa_kernel *kernel);
uint32_t isa_numbered_sgprs(const struct isa_kernel *kernel);
uint32_t isa_argument_bytes(const struct isa_kernel *kernel);

/* PAL names a shader after its hardware stage. */
struct isa_hardware_stage {
    const char *key, *symbol;
};

const struct isa_hardware_stage *isa_hardware_stage(const struct isa_kernel *kernel);

/* registers.c: the three COMPUTE_PGM_RSRC registers, as the kernel descriptor has them. */
uint32_t isa_compute_rsrc1(const struct isa_kernel *kernel);
uint32_t isa_compute_rsrc2(const struct isa_kernel *kernel);
uint32_t isa_compute_rsrc3(const struct isa_kernel *kernel);

/* descriptor.c */

/* The offset leads from the descriptor to the first instruction, which follows it. */
void isa_descriptor(const struct isa_kernel *kernel, uint32_t entry_offset_bytes,
                    uint32_t out[HSA_DESCRIPTOR_DWORDS]);
/* The lines between .amdhsa_kernel and .end_amdhsa_kernel. */
void isa_print_descriptor(const struct isa_kernel *kernel, struct text *out);

/* hsa_metadata.c and pal_metadata.c */
enum isa_metadata_syntax { METADATA_MESSAGEPACK, METADATA_YAML };

void isa_write_hsa_metadata(const struct isa_kernel *kernel, enum isa_metadata_syntax syntax,
                            struct text *out);
void isa_write_pal_metadata(const struct isa_kernel *kernel, enum isa_metadata_syntax syntax,
                            struct text *out);

#endif
