/* The parts of an AMDHSA code object that its binary and its assembly share. Private to isa/. */
#ifndef ISA_HSA_H
#define ISA_HSA_H

#include "isa/kernel.h"

#define HSA_TRIPLE "amdgcn-amd-amdhsa--"
#define HSA_DESCRIPTOR_SUFFIX ".kd"

enum { HSA_DESCRIPTOR_DWORDS = 16, HSA_ARGUMENT_ALIGNMENT = 16, HSA_CODE_ALIGNMENT = 256 };

/* What a wave is given. That covers the registers it is launched with, read or not, and on the
 * scalar side the special ones that come out of the same file. */
uint32_t isa_allocated_vgprs(const struct isa_kernel *kernel);
uint32_t isa_allocated_sgprs(const struct isa_kernel *kernel);

uint32_t isa_argument_bytes(const struct isa_kernel *kernel);

/* The offset leads from the descriptor to the first instruction, which follows it. */
void isa_descriptor(const struct isa_kernel *kernel, uint32_t entry_offset_bytes,
                    uint32_t out[HSA_DESCRIPTOR_DWORDS]);
/* The lines between .amdhsa_kernel and .end_amdhsa_kernel. */
void isa_print_descriptor(const struct isa_kernel *kernel, struct text *out);

enum isa_metadata_syntax { METADATA_MESSAGEPACK, METADATA_YAML };

void isa_write_metadata(const struct isa_kernel *kernel, enum isa_metadata_syntax syntax,
                        struct text *out);

#endif
