/* spv2gcn: compiles SPIR-V to AMDGPU machine code, from memory to memory.
 *
 *     struct spv2gcn_compiler *compiler = spv2gcn_create();
 *     struct spv2gcn_options options = {.struct_size = sizeof options, .target = "gfx1030"};
 *     const struct spv2gcn_result *result = spv2gcn_compile(compiler, spirv, size, &options);
 *     if (result->status == SPV2GCN_OK)
 *         fwrite(result->output, 1, result->output_bytes, file);
 *     else
 *         puts(result->message);
 *     spv2gcn_destroy(compiler);
 *
 * Link with -lspv2gcn -lm. The library never prints or exits, and has no global state: a compiler
 * serves one thread at a time, and any number of compilers may run at once. Reuse one for many
 * modules, because it keeps its memory between them.
 *
 * Later versions add enumerators, and add fields at the end of the options, the result and the
 * kernel. Zero is always an option's default. */
#ifndef SPV2GCN_H
#define SPV2GCN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SPV2GCN_VERSION "0.1.0"

enum spv2gcn_status {
    SPV2GCN_OK,
    SPV2GCN_INVALID_INPUT, /* not SPIR-V, or against a rule of SPIR-V or Vulkan */
    SPV2GCN_BAD_OPTIONS,   /* wrong in themselves, or for this module */
    SPV2GCN_UNSUPPORTED,   /* valid, but beyond this compiler or target */
    SPV2GCN_OVER_BUDGET,   /* max_vgprs, min_waves or SPV2GCN_NO_SPILL cannot be met */
    SPV2GCN_OUT_OF_MEMORY,
    SPV2GCN_INTERNAL_ERROR
};

enum spv2gcn_emit {
    SPV2GCN_EMIT_ELF, /* an AMDHSA code object; docs/abi.md says how to launch it */
    SPV2GCN_EMIT_RAW, /* that object's .text */
    SPV2GCN_EMIT_ASM, /* assembly in LLVM's syntax */
    SPV2GCN_EMIT_IR,  /* the optimized IR, as text */
    SPV2GCN_EMIT_MIR  /* the final machine IR, as text */
};

enum spv2gcn_memory_model {
    SPV2GCN_MEMORY_MODEL_AUTO,   /* the one that the module declares */
    SPV2GCN_MEMORY_MODEL_VULKAN, /* a GLSL450 module's accesses count as non-private */
    SPV2GCN_MEMORY_MODEL_GLSL450 /* the private and non-private tags are ignored */
};

enum spv2gcn_flag {
    SPV2GCN_NO_OPTIMIZE = 1 << 0,
    SPV2GCN_NO_SPILL = 1 << 1, /* fail if a register of either kind must be spilled */
    SPV2GCN_VERIFY = 1 << 2,   /* check the compiler's own invariants after every pass */
    SPV2GCN_DESCRIBE = 1 << 3  /* fill in `kernel` even with SPV2GCN_EMIT_IR */
};

struct spv2gcn_specialization {
    uint32_t id;
    const char *value; /* "true", "false", an integer or a float, as the constant's type asks */
};

struct spv2gcn_options {
    size_t struct_size; /* sizeof(struct spv2gcn_options) */
    const char *target; /* NAME[:xnack+|:xnack-]; required */
    const char *entry;  /* needed if the module has several entry points */
    const char *name;   /* the kernel's symbol; by default the entry point's name */
    const struct spv2gcn_specialization *specializations;
    size_t specialization_count;
    enum spv2gcn_emit emit;
    enum spv2gcn_memory_model memory_model;
    uint32_t flags;             /* of enum spv2gcn_flag */
    uint32_t wave_size;         /* 32 or 64; by default 32 where the target has it */
    uint32_t max_memory_clause; /* 15 by default; 1 for no clauses */
    uint32_t max_vgprs;
    uint32_t min_waves; /* on a SIMD */

    const char *print_after;    /* a pass's name or "all": its result goes to `trace` */
    uint64_t (*clock_ns)(void); /* if given, it is used to fill in `pass_times` */
};

/* A binding that the module declares, and its place in its set's table of descriptors. */
struct spv2gcn_binding {
    uint32_t set, binding, count;
    uint32_t offset_bytes, stride_bytes;
    const char *type; /* a VkDescriptorType in lower case, such as "storage_buffer" */
};

/* A hardware register that a launch must program. */
struct spv2gcn_register {
    const char *name;
    uint32_t value;
};

enum spv2gcn_function_property {
    SPV2GCN_FUNCTION_READS = 1 << 0,
    SPV2GCN_FUNCTION_WRITES = 1 << 1,
    SPV2GCN_FUNCTION_INLINE = 1 << 2,
    SPV2GCN_FUNCTION_DONT_INLINE = 1 << 3
};

struct spv2gcn_function {
    const char *name;
    uint32_t properties; /* of enum spv2gcn_function_property */
};

/* What the code needs from its loader, and what it costs. */
struct spv2gcn_kernel {
    const char *name, *entry;
    const char *stage; /* "compute" */
    uint32_t wave_size, workgroup_size[3];
    uint32_t set_count, push_constant_bytes;
    const struct spv2gcn_binding *bindings; /* by set, then binding */
    size_t binding_count;
    const struct spv2gcn_register *registers;
    size_t register_count;
    const struct spv2gcn_function *functions;
    size_t function_count;

    uint32_t instructions, code_bytes; /* without the padding after the end */
    uint32_t vgprs, sgprs, spilled_vgprs, spilled_sgprs;
    uint32_t lds_bytes;     /* for a workgroup */
    uint32_t scratch_bytes; /* for a lane */
    uint32_t waves_per_simd;
    const char *occupancy_limiter; /* "vgprs", "sgprs", "lds", "workgroups" or "none" */
};

struct spv2gcn_pass_time {
    const char *name;
    uint64_t nanoseconds;
};

/* The strings are never NULL. `warnings` and `trace` survive a failure. */
struct spv2gcn_result {
    enum spv2gcn_status status;
    const char *message;  /* why it failed */
    const char *warnings; /* each ends in a newline */
    const void *output;   /* NULL on failure; a zero byte follows text */
    size_t output_bytes;
    const struct spv2gcn_kernel *kernel; /* NULL on failure, or if no code was generated */
    const char *trace;
    const struct spv2gcn_pass_time *pass_times;
    size_t pass_time_count;
};

struct spv2gcn_compiler;

/* Returns NULL if there is no memory. */
struct spv2gcn_compiler *spv2gcn_create(void);
void spv2gcn_destroy(struct spv2gcn_compiler *compiler);

/* `spirv` may have either byte order and any alignment. The result is never NULL; it and all that
 * it points to belong to the compiler, and last until the next call with that compiler. */
const struct spv2gcn_result *spv2gcn_compile(struct spv2gcn_compiler *compiler, const void *spirv,
                                             size_t spirv_bytes,
                                             const struct spv2gcn_options *options);

/* Judges the options as far as can be done without a module. */
const struct spv2gcn_result *spv2gcn_check_options(struct spv2gcn_compiler *compiler,
                                                   const struct spv2gcn_options *options);

/* Each gives the names in turn from index 0, then NULL. */
const char *spv2gcn_target_name(size_t index);
const char *spv2gcn_capability_name(size_t index);
const char *spv2gcn_pass_name(size_t index);

#ifdef __cplusplus
}
#endif

#endif
