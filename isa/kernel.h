/* A finished kernel, and the writers that turn it into bytes or assembly. */
#ifndef ISA_KERNEL_H
#define ISA_KERNEL_H

#include "isa/inst.h"
#include "isa/stage.h"
#include "isa/traits.h"
#include "support/context.h"

struct isa_argument {
    const char *name;
    uint32_t offset_bytes, size_bytes;
    bool is_address;
};

struct isa_float_mode {
    bool keep_denormals, round_toward_zero;
};

/* The SGPRs that a wave starts with; see docs/abi.md. With PAL, the scratch descriptor is not one
 * of them: the shader loads it. */
struct isa_launch_sgprs {
    uint8_t scratch_descriptor, arguments, workgroup_id[3], scratch_wave_offset;
    uint8_t primitive_mask, rotations;
    uint8_t first_user, user_count, count;
};

/* Comments for one instruction of the assembly. */
struct isa_note {
    const char *heading; /* a line above it, or NULL */
    uint32_t live_vgprs;
};

enum { ISA_TABLE_ALIGN_BYTES = 16 };

struct isa_kernel {
    struct isa_target target;
    const char *name;
    enum isa_abi abi;
    enum isa_stage stage;

    /* The code. LABEL instructions, numbered from 0 by their imm, mark the branch targets. */
    const struct isa_inst **insts;
    uint32_t inst_count, label_count;
    const struct isa_note *notes; /* one for each of insts, or NULL */
    VECTOR(uint32_t) tables;      /* constant data, which follows the code and its padding */

    uint32_t workgroup_size[3];
    VECTOR(struct isa_argument) arguments;
    bool reads_workgroup_id[3];
    uint8_t local_id_axes; /* 1 to 3 */
    bool wgp_mode;
    struct isa_float_mode float32, float16_64; /* IEEE mode is off and DX10 clamp on */

    /* PAL only. */
    uint32_t user_data[ISA_MAX_USER_DATA]; /* by user register: enum isa_user_data */
    uint8_t user_data_count;
    struct isa_varying varyings[ISA_MAX_VARYINGS]; /* by parameter, or by interpolant */
    uint8_t varying_count;
    struct isa_vertex_facts vertex;
    struct isa_fragment_facts fragment;

    uint32_t vgprs, sgprs; /* the highest used, plus one, leaving out the special ones */
    bool uses_vcc;
    uint32_t spilled_vgprs, spilled_sgprs;
    uint32_t lds_bytes, scratch_bytes;

    /* Set by isa_encode(). */
    const uint32_t *code;
    uint32_t code_bytes, padded_bytes; /* without and with the padding and the tables */
    uint32_t instructions;             /* labels and padding apart */
    const uint64_t *long_branches;     /* a bit for each of insts, or NULL if there are none */
};

/* RDNA runs a vertex shader as a primitive shader, in the geometry stage. */
static inline bool isa_is_ngg(const struct isa_kernel *kernel)
{
    return kernel->stage == ISA_VERTEX_STAGE && isa_traits(&kernel->target)->has_ngg;
}

/* Whether parameters go to memory rather than being exported. */
static inline bool isa_has_attribute_ring(const struct isa_target *target)
{
    return isa_traits(target)->has_attribute_ring;
}

/* A store to the ring is indexed by lane, and must reach the whole device. */
static inline uint8_t isa_ring_store_flags(const struct isa_target *target)
{
    return ISA_IDXEN | (isa_has(target, ISA_SCOPED_ACCESSES) ? ISA_GLC : 0);
}

/* What to add to dword 1 of the ring's descriptor, which comes with one parameter's stride. */
static inline uint32_t isa_ring_stride_increase(const struct isa_kernel *kernel)
{
    return ISA_PARAMETER_BYTES * (kernel->varying_count - 1U) << 16;
}

/* Depends on the ABI, stage and target, user_data_count, reads_workgroup_id, reads_rotations and
 * whether scratch_bytes is 0. With PAL, scratch moves no other register. */
struct isa_launch_sgprs isa_launch_sgprs(const struct isa_kernel *kernel);
/* How many VGPRs the hardware fills in. */
uint32_t isa_launch_vgprs(const struct isa_kernel *kernel);

/* A branch beyond the 16-bit range becomes a computed jump. That overwrites SCC and the first even
 * pair above `sgprs`, which then grows; the back end leaves room for it. */
void isa_encode(struct context *context, struct isa_kernel *kernel);

/* These need an encoded kernel. */
void isa_write_elf(struct context *context, const struct isa_kernel *kernel, struct text *out);
void isa_write_asm(struct context *context, const struct isa_kernel *kernel, struct text *out);

struct isa_occupancy {
    uint32_t waves_per_simd;
    const char *limiter; /* "vgprs", "sgprs", "lds", "workgroups" or "none" */
};

struct isa_occupancy isa_occupancy(const struct isa_kernel *kernel);

struct isa_register {
    const char *name;
    uint32_t value;
    uint32_t number; /* its dword offset in the register space */
};

enum { ISA_MAX_REGISTERS = 20 + ISA_MAX_USER_DATA + ISA_MAX_VARYINGS };

/* The hardware registers that a launch must program, in order of number. With HSA they are as in
 * the kernel descriptor, but RSRC2 also holds the LDS size, which an AQL queue adds itself. */
uint32_t isa_registers(const struct isa_kernel *kernel, struct isa_register out[ISA_MAX_REGISTERS]);

#endif
