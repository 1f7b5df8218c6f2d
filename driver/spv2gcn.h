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
 * Later versions add enumerators, and add fields at the end of the options, the pipeline, the
 * result and the kernel. Zero is always an option's default. */
#ifndef SPV2GCN_H
#define SPV2GCN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SPV2GCN_VERSION "0.1.0"
#define SPV2GCN_DEFAULT_MEMORY_CLAUSE 15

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
    SPV2GCN_EMIT_ELF, /* a code object; docs/abi.md says how to launch it */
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

enum spv2gcn_abi {
    SPV2GCN_ABI_DEFAULT, /* HSA for a compute shader, and PAL for the other stages */
    SPV2GCN_ABI_HSA,     /* for compute shaders only */
    SPV2GCN_ABI_PAL
};

/* Whether a copy from memory to LDS may bypass the registers, on a target that can do so. */
enum spv2gcn_lds_dma { SPV2GCN_LDS_DMA_DEFAULT, SPV2GCN_LDS_DMA_OFF, SPV2GCN_LDS_DMA_ON };

enum spv2gcn_flag {
    SPV2GCN_NO_OPTIMIZE = 1 << 0,
    SPV2GCN_NO_SPILL = 1 << 1, /* fail if a register of either kind must be spilled */
    SPV2GCN_VERIFY = 1 << 2,   /* check the compiler's own invariants after every pass */
    SPV2GCN_DESCRIBE = 1 << 3, /* fill in `kernel` even with SPV2GCN_EMIT_IR */
    SPV2GCN_ROBUST = 1 << 4,   /* as robustBufferAccess2 and robustImageAccess2 */
    SPV2GCN_ANNOTATE = 1 << 5 /* assembly shows source lines and live VGPRs; the code is the same */
};

struct spv2gcn_specialization {
    uint32_t id;
    const char *value; /* "true", "false", an integer or a float, as the constant's type asks */
};

/* The parts of a pipeline's state. Their numbers are Vulkan's. docs/pipeline.md has the rules and
 * the defaults, and the names by which messages call each field. */

struct spv2gcn_layout_binding {
    uint32_t binding;
    uint32_t descriptor_type; /* a VkDescriptorType */
    uint32_t descriptor_count;
};

struct spv2gcn_set_layout {
    const struct spv2gcn_layout_binding *bindings;
    size_t binding_count;
};

struct spv2gcn_push_constant_range {
    uint32_t offset_bytes, size_bytes;
};

/* Vulkan's divisor of 0: every instance reads the first element. */
#define SPV2GCN_DIVISOR_NEVER UINT32_MAX

struct spv2gcn_vertex_binding {
    uint32_t binding, stride_bytes;
    uint32_t input_rate; /* a VkVertexInputRate */
    uint32_t divisor;    /* of an instance's index; 1 by default */
};

struct spv2gcn_vertex_attribute {
    uint32_t location, binding;
    uint32_t format; /* a VkFormat */
    uint32_t offset_bytes;
};

struct spv2gcn_color_attachment {
    uint32_t format;     /* a VkFormat; 0 if there is no attachment at this index */
    uint32_t write_mask; /* VkColorComponentFlags; 15 writes every channel */
};

enum spv2gcn_pipeline_part {
    SPV2GCN_SET_LAYOUTS = 1 << 0,
    SPV2GCN_PUSH_CONSTANT_RANGES = 1 << 1,
    SPV2GCN_VERTEX_INPUT = 1 << 2, /* both the bindings and the attributes */
    SPV2GCN_COLOR_ATTACHMENTS = 1 << 3
};

struct spv2gcn_pipeline {
    size_t struct_size; /* sizeof(struct spv2gcn_pipeline) */
    /* Of enum spv2gcn_pipeline_part. A part that is named is complete, even if it is empty. Any
     * other must be empty, and gets defaults that suit the shader. */
    uint32_t parts;
    const struct spv2gcn_set_layout *set_layouts;
    size_t set_layout_count;
    const struct spv2gcn_push_constant_range *push_constant_ranges;
    size_t push_constant_range_count;
    const struct spv2gcn_vertex_binding *vertex_bindings;
    size_t vertex_binding_count;
    const struct spv2gcn_vertex_attribute *vertex_attributes;
    size_t vertex_attribute_count;
    const struct spv2gcn_color_attachment *color_attachments;
    size_t color_attachment_count;
    uint32_t sample_count; /* 1 by default */
    uint32_t view_mask;
    uint32_t export_primitive_id; /* nonzero if the fragment shader reads PrimitiveId */
};

/* Overrides max_memory_clause in the entry point, or in a function that is not inlined. */
struct spv2gcn_clause_limit {
    const char *function; /* its OpName, whole or up to the "(" with which glslang mangles it */
    uint32_t max_memory_clause;
};

struct spv2gcn_options {
    size_t struct_size; /* sizeof(struct spv2gcn_options) */
    const char *target; /* a name or an alias, then optionally :xnack+ or :xnack-; required */
    const char *entry;  /* needed if the module has several entry points */
    const char *name;   /* the kernel's symbol; by default the entry point's name */
    const struct spv2gcn_specialization *specializations;
    size_t specialization_count;
    enum spv2gcn_emit emit;
    enum spv2gcn_memory_model memory_model;
    uint32_t flags;             /* of enum spv2gcn_flag */
    uint32_t wave_size;         /* by default 64 on GCN and for a fragment shader, else 32 */
    uint32_t max_memory_clause; /* 1 for no clauses */
    uint32_t max_vgprs;
    uint32_t min_waves; /* on a SIMD */

    const char *print_after;    /* a pass's name or "all": its result goes to `trace` */
    uint64_t (*clock_ns)(void); /* if given, it is used to fill in `pass_times` */

    const struct spv2gcn_pipeline *pipeline; /* NULL for defaults throughout */
    enum spv2gcn_abi abi;
    enum spv2gcn_lds_dma lds_dma;
    const struct spv2gcn_clause_limit *clause_limits; /* of two for a function, the last wins */
    size_t clause_limit_count;
    const char *const *disabled_passes; /* of those that run only when optimizing */
    size_t disabled_pass_count;
};

/* A binding's place in its set's table, or for a dynamic buffer in the launch arguments. */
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
    SPV2GCN_FUNCTION_DONT_INLINE = 1 << 3,
    SPV2GCN_FUNCTION_CONVERGENT = 1 << 4,
    SPV2GCN_FUNCTION_MAY_TERMINATE = 1 << 5,
    SPV2GCN_FUNCTION_CALLED = 1 << 6 /* by a real call, not inlined */
};

struct spv2gcn_function {
    const char *name;
    uint32_t properties;                          /* of enum spv2gcn_function_property */
    uint32_t classes_read, classes_written;       /* bit N stands for the SPIR-V storage class N, */
    uint32_t parameters_read, parameters_written; /* or for what parameter N points to */
};

/* PhysicalStorageBuffer's own number is too large for a bit. */
#define SPV2GCN_PHYSICAL_STORAGE_BUFFER_BIT 31

/* A specialization constant, with the value that it was given or its default. */
struct spv2gcn_constant {
    uint32_t id;
    enum spv2gcn_constant_type {
        SPV2GCN_BOOL,
        SPV2GCN_UNSIGNED,
        SPV2GCN_SIGNED,
        SPV2GCN_FLOAT
    } type;
    uint32_t width; /* in bits */
    uint64_t bits;
};

/* A field of the block of launch arguments. */
struct spv2gcn_argument {
    const char *name;
    uint32_t offset_bytes, size_bytes;
};

/* What the loader puts in a PAL user-data register. */
struct spv2gcn_user_data {
    uint32_t index, sgpr;  /* the register's number, and where the shader finds it */
    const char *holds;     /* an argument's name, or one such as "base_vertex" */
    uint32_t offset_bytes; /* of this dword in that argument */
};

/* A parameter that a vertex shader exports, or an interpolant that a fragment shader reads. The
 * loader pairs those of one slot. */
struct spv2gcn_varying {
    uint32_t slot;       /* below 32, the Location */
    const char *builtin; /* from 32 on, a name such as "layer"; else "" */
    uint32_t components; /* a bit for each that is written or read */
    const char *mode;    /* "interpolated", "flat", "per_vertex", "point_coord", "per_primitive" */
};

/* What an instruction keeps busy. */
enum spv2gcn_unit {
    SPV2GCN_VALU,
    SPV2GCN_SALU,
    SPV2GCN_VMEM, /* buffers, images and scratch */
    SPV2GCN_SMEM,
    SPV2GCN_DS, /* LDS, and what else goes through it */
    SPV2GCN_EXPORT,
    SPV2GCN_BRANCH,
    SPV2GCN_WAIT, /* also no-ops, and hints to the hardware's scheduler */
    SPV2GCN_UNIT_COUNT
};

/* What the code needs from its loader, and what it costs. */
struct spv2gcn_kernel {
    const char *name, *entry;
    const char *stage; /* "compute", "vertex" or "fragment" */
    uint32_t wave_size, workgroup_size[3];
    uint32_t set_count, push_constant_bytes;
    const struct spv2gcn_binding *bindings; /* by set, then binding */
    size_t binding_count;
    const struct spv2gcn_register *registers;
    size_t register_count;
    const struct spv2gcn_function *functions;
    size_t function_count;

    uint32_t instructions, code_bytes; /* without the padding after the end */
    uint32_t table_bytes;              /* constant data, which follows that padding */
    uint32_t vgprs, sgprs, spilled_vgprs, spilled_sgprs;
    uint32_t lds_bytes;     /* for a workgroup */
    uint32_t scratch_bytes; /* for a lane */
    uint32_t waves_per_simd;
    const char *occupancy_limiter; /* "vgprs", "sgprs", "lds", "workgroups" or "none" */

    enum spv2gcn_abi abi;                     /* never the default */
    const struct spv2gcn_pipeline *pipeline;  /* what this stage uses of it, defaults included */
    const struct spv2gcn_constant *constants; /* by id; several may share one */
    size_t constant_count;
    const struct spv2gcn_argument *arguments;
    size_t argument_count;
    const struct spv2gcn_user_data *user_data;
    size_t user_data_count;
    const struct spv2gcn_varying *varyings; /* in the hardware's order */
    size_t varying_count;
    uint32_t fetched_locations;      /* a bit for each vertex attribute that the code reads */
    const char *target;              /* by its gfx name, whichever was given */
    const uint32_t *instruction_mix; /* by enum spv2gcn_unit; they add up to `instructions` */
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
const char *spv2gcn_pass_name(size_t index);
/* For the target of that index: its other names, parted by spaces, and the products that have it.
 */
const char *spv2gcn_target_aliases(size_t index);
const char *spv2gcn_target_products(size_t index);

/* Descriptors, for the tables that docs/descriptors.md describes. The numbers are Vulkan's. */

enum spv2gcn_image_flag {
    SPV2GCN_IMAGE_STORAGE = 1 << 0, /* for a storage image, not a sampled one */
    SPV2GCN_IMAGE_TILED = 1 << 1    /* laid out as `tile_mode` says; otherwise it is linear */
};

/* A view of an image that has no compression metadata. */
struct spv2gcn_image_view {
    uint64_t address;   /* of the whole image; a multiple of 256 */
    uint32_t format;    /* a VkFormat */
    uint32_t view_type; /* a VkImageViewType */
    uint32_t width;
    uint32_t height, depth, layers, levels, samples; /* of the whole image; 0 counts as 1 */
    uint32_t first_level, level_count;               /* a count of 0 takes all that are left, */
    uint32_t first_layer, layer_count;               /* or as many as the view's type has */
    uint32_t components[4];                          /* each a VkComponentSwizzle */
    uint32_t flags;                                  /* of enum spv2gcn_image_flag */
    uint32_t tile_mode;    /* the hardware's swizzle mode; on gfx803, a tiling index */
    uint32_t pitch_texels; /* 0 pads each row to 256 bytes; only GCN has a choice */
};

struct spv2gcn_sampler {
    uint32_t mag_filter, min_filter; /* each a VkFilter */
    uint32_t mipmap_mode;            /* a VkSamplerMipmapMode */
    uint32_t address_modes[3];       /* each a VkSamplerAddressMode */
    uint32_t compare_op;             /* a VkCompareOp */
    uint32_t border_color;           /* a VkBorderColor, but not a custom one */
    uint32_t reduction_mode;         /* a VkSamplerReductionMode */
    uint32_t unnormalized_coordinates;
    float min_lod, max_lod, lod_bias;
    float max_anisotropy; /* below 2 for none */
};

/* Each fills `out` and returns NULL, or leaves it alone and returns why it cannot. A combined image
 * and sampler is the one after the other. */
const char *spv2gcn_buffer_descriptor(const char *target, uint64_t address, uint32_t size_bytes,
                                      uint32_t out[4]);
const char *spv2gcn_texel_buffer_descriptor(const char *target, uint64_t address,
                                            uint32_t size_bytes, uint32_t format, uint32_t out[4]);
/* `flags` are those with which the vertex shader was compiled. */
const char *spv2gcn_vertex_buffer_descriptor(const char *target, uint64_t address,
                                             uint32_t size_bytes, uint32_t stride_bytes,
                                             uint32_t flags, uint32_t out[4]);
const char *spv2gcn_image_descriptor(const char *target, const struct spv2gcn_image_view *view,
                                     uint32_t out[8]);
const char *spv2gcn_sampler_descriptor(const char *target, const struct spv2gcn_sampler *sampler,
                                       uint32_t out[4]);
/* Of one target, or of any if `target` is NULL. An unknown target has none. */
const char *spv2gcn_capability_name(const char *target, size_t index);

#ifdef __cplusplus
}
#endif

#endif
