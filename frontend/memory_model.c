/* The memory-model facts of accesses, atomics and barriers, in the terms of ir/access.h. */
#include "frontend/emit.h"
#include "frontend/lines.h"
#include "frontend/pointer.h"

enum {
    TAGS = SpvMemoryAccessNonPrivatePointerMask | SpvMemoryAccessMakePointerAvailableMask |
           SpvMemoryAccessMakePointerVisibleMask,
    KNOWN_OPERANDS = TAGS | SpvMemoryAccessVolatileMask | SpvMemoryAccessAlignedMask |
                     SpvMemoryAccessNontemporalMask,
};

void spv_read_memory_model(struct reader *r)
{
    uint32_t addressing = r->operands[0], model = r->operands[1];
    if (addressing != SpvAddressingModelLogical &&
        addressing != SpvAddressingModelPhysicalStorageBuffer64)
        spv_unsupported(r, "the addressing model %u is not Vulkan's, and is not supported",
                        addressing);
    if (model != SpvMemoryModelSimple && model != SpvMemoryModelGLSL450 &&
        model != SpvMemoryModelVulkan)
        spv_unsupported(r, "the memory model %u is not Vulkan's, and is not supported", model);
    r->has_memory_model = true;
    r->vulkan_memory_model = model == SpvMemoryModelVulkan;
}

static enum ir_scope read_scope(const struct reader *r, uint32_t operand)
{
    uint32_t scope = spv_constant_u32(r, spv_operand(r, operand));
    switch (scope) {
    case SpvScopeInvocation: return IR_SCOPE_INVOCATION;
    case SpvScopeSubgroup: return IR_SCOPE_SUBGROUP;
    case SpvScopeWorkgroup: return IR_SCOPE_WORKGROUP;
    case SpvScopeQueueFamily:
    case SpvScopeDevice: return IR_SCOPE_DEVICE;
    default: spv_invalid(r, "a shader of this stage cannot use scope %u", scope);
    }
}

void spv_read_clock(struct reader *r)
{
    enum ir_scope scope = read_scope(r, 0);
    spv_require(r, scope == IR_SCOPE_SUBGROUP || scope == IR_SCOPE_DEVICE,
                "the scope must be Subgroup or Device");
    if (scope == IR_SCOPE_DEVICE && !r->module->has_realtime_clock)
        spv_unsupported(r, "the target has no clock of Device scope");
    bool is_whole = r->result_type->scalar == IR_B64;
    enum ir_type type = is_whole ? IR_B64 : IR_B32;
    ir_value *values = spv_define_numbers(r, BASE_INT, type, is_whole ? 1 : 2);
    ir_value time = ir_build(r->builder, IR_clock, IR_B64, 0, scope);
    spv_regroup(r, &time, 1, type, values);
}

static void check_tags(struct reader *r)
{
    enum frontend_memory_model chosen = r->options->memory_model;
    if (chosen == FRONTEND_MEMORY_MODEL_AUTO && !r->vulkan_memory_model)
        spv_invalid(r,
                    "the module tags accesses as non-private without declaring the Vulkan memory "
                    "model; give --memory-model=vulkan to honour the tags, or "
                    "--memory-model=glsl450 to ignore them");
    if (chosen == FRONTEND_MEMORY_MODEL_GLSL450 && !r->warned_of_tags) {
        warn(r->context,
             "%s--memory-model=glsl450 ignores the module's private and non-private tags",
             spv_source_prefix(r, r->position));
        r->warned_of_tags = true;
    }
}

static struct memory_operands read_operands(struct reader *r, uint32_t mask, uint32_t *operand)
{
    struct memory_operands operands = {.mask = mask};
    if (operands.mask & SpvMemoryAccessAlignedMask)
        operands.align_bytes = spv_operand(r, (*operand)++);
    if (operands.mask & SpvMemoryAccessMakePointerAvailableMask)
        operands.available_scope = read_scope(r, (*operand)++);
    if (operands.mask & SpvMemoryAccessMakePointerVisibleMask)
        operands.visible_scope = read_scope(r, (*operand)++);
    if (operands.mask & TAGS)
        check_tags(r);
    return operands;
}

struct memory_operands spv_memory_operands(struct reader *r, uint32_t *operand)
{
    if (*operand >= r->operand_count)
        return (struct memory_operands){0};
    uint32_t mask = r->operands[(*operand)++];
    if (mask & ~(uint32_t)KNOWN_OPERANDS)
        spv_unsupported(r, "the memory operands 0x%x are not supported", mask);
    return read_operands(r, mask, operand);
}

struct memory_operands spv_texel_operands(struct reader *r, uint32_t mask, uint32_t *operand)
{
    static const uint16_t equivalents[][2] = {
        {SpvImageOperandsMakeTexelAvailableMask, SpvMemoryAccessMakePointerAvailableMask},
        {SpvImageOperandsMakeTexelVisibleMask, SpvMemoryAccessMakePointerVisibleMask},
        {SpvImageOperandsNonPrivateTexelMask, SpvMemoryAccessNonPrivatePointerMask},
        {SpvImageOperandsVolatileTexelMask, SpvMemoryAccessVolatileMask},
        {SpvImageOperandsNontemporalMask, SpvMemoryAccessNontemporalMask},
    };
    uint32_t memory_mask = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(equivalents); i++)
        memory_mask |= mask & equivalents[i][0] ? equivalents[i][1] : 0;
    return read_operands(r, memory_mask, operand);
}

static enum ir_privacy privacy_by_tags(const struct reader *r,
                                       const struct memory_operands *operands)
{
    enum frontend_memory_model chosen = r->options->memory_model;
    if (chosen != FRONTEND_MEMORY_MODEL_GLSL450 &&
        operands->mask & SpvMemoryAccessNonPrivatePointerMask)
        return IR_NON_PRIVATE;
    return chosen == FRONTEND_MEMORY_MODEL_VULKAN && !r->vulkan_memory_model ? IR_UNTAGGED
                                                                             : IR_PRIVATE;
}

/* Vulkan lets us assume that variables which are not Aliased do not overlap. This is only asked of
 * private reads: a write by another stage of the pipeline would race with those. */
static bool nothing_writes(const struct reader *r, const struct pointer *pointer)
{
    if (pointer->space == IR_SPACE_WORKGROUP)
        return false;
    bool written = r->writes_buffers || (pointer->space == IR_SPACE_IMAGE && r->writes_images);
    return !written || (pointer->unshared && pointer->decorated & DECORATED_NON_WRITABLE);
}

struct ir_access spv_plain_access(const struct reader *r, const struct pointer *pointer,
                                  const struct memory_operands *operands, bool writes)
{
    struct ir_access access = {.space = pointer->space, .object = pointer->object};
    if (pointer->space == IR_SPACE_PRIVATE)
        return access;
    if (operands->mask & SpvMemoryAccessNontemporalMask)
        access.flags |= IR_NONTEMPORAL;
    if (pointer->read_only) {
        access.flags |= IR_INVARIANT;
        return access;
    }

    access.scope = (uint8_t)(writes ? operands->available_scope : operands->visible_scope);
    if (pointer->decorated & (DECORATED_COHERENT | DECORATED_VOLATILE))
        access.scope = pointer->space == IR_SPACE_WORKGROUP ? IR_SCOPE_WORKGROUP : IR_SCOPE_DEVICE;
    if (pointer->decorated & DECORATED_VOLATILE || operands->mask & SpvMemoryAccessVolatileMask)
        access.flags |= IR_VOLATILE;
    bool shared = access.scope != IR_SCOPE_INVOCATION || access.flags & IR_VOLATILE;
    access.privacy = shared ? IR_NON_PRIVATE : privacy_by_tags(r, operands);
    if (!writes && access.privacy == IR_PRIVATE && nothing_writes(r, pointer))
        access.flags |= IR_INVARIANT;
    return access;
}

static void add_semantics(const struct reader *r, struct ir_access *access, uint32_t operand)
{
    const uint32_t both =
        SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask;
    uint32_t semantics = spv_constant_u32(r, r->operands[operand]);
    if (semantics & (SpvMemorySemanticsAcquireMask | both))
        access->ordering |= IR_ACQUIRE;
    if (semantics & (SpvMemorySemanticsReleaseMask | both))
        access->ordering |= IR_RELEASE;
    if (semantics &
        (SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsCrossWorkgroupMemoryMask))
        access->storage |= IR_STORAGE_BUFFER;
    if (semantics & SpvMemorySemanticsWorkgroupMemoryMask)
        access->storage |= IR_STORAGE_WORKGROUP;
    if (semantics & SpvMemorySemanticsImageMemoryMask)
        access->storage |= IR_STORAGE_IMAGE;
    if (semantics & SpvMemorySemanticsVolatileMask)
        access->flags |= IR_VOLATILE;
}

struct ir_access spv_atomic_access(const struct reader *r, const struct pointer *pointer)
{
    struct ir_access access = {
        .space = pointer->space,
        .flags = IR_ATOMIC | (pointer->decorated & DECORATED_VOLATILE ? IR_VOLATILE : 0),
        .privacy = IR_NON_PRIVATE,
        .scope = (uint8_t)read_scope(r, 1),
        .align_bytes = (uint8_t)scalar_bytes(pointer->pointee->scalar),
        .object = pointer->object,
    };
    add_semantics(r, &access, 2);
    if (r->opcode == SpvOpAtomicCompareExchange)
        add_semantics(r, &access, 3);
    if (r->opcode == SpvOpAtomicLoad)
        access.ordering &= IR_ACQUIRE;
    if (r->opcode == SpvOpAtomicStore)
        access.ordering &= IR_RELEASE;
    if (!access.ordering)
        access.storage = 0;
    else /* an ordering always covers the atomic's own storage class */
        access.storage |= pointer->space == IR_SPACE_WORKGROUP ? IR_STORAGE_WORKGROUP
                          : pointer->space == IR_SPACE_IMAGE   ? IR_STORAGE_IMAGE
                                                               : IR_STORAGE_BUFFER;
    return access;
}

/* Reads a scope and semantics. One that orders nothing comes back as all zeros. */
static struct ir_access read_fence(const struct reader *r, uint32_t operand)
{
    struct ir_access fence = {.scope = (uint8_t)read_scope(r, operand)};
    add_semantics(r, &fence, operand + 1);
    fence.flags = 0;
    /* Old versions of glslang name the storage classes and leave the ordering out. */
    if (!fence.ordering && !r->vulkan_memory_model)
        fence.ordering = IR_ACQUIRE | IR_RELEASE;
    bool orders = fence.ordering && fence.storage && fence.scope != IR_SCOPE_INVOCATION;
    return orders ? fence : (struct ir_access){0};
}

void spv_read_memory_barrier(struct reader *r)
{
    struct ir_access fence = read_fence(r, 0);
    if (fence.ordering)
        ir_synchronize(r->builder, IR_fence, &fence);
}

void spv_read_control_barrier(struct reader *r)
{
    enum ir_scope execution = read_scope(r, 0);
    spv_require(r, execution != IR_SCOPE_DEVICE, "a barrier cannot wait for more than a workgroup");
    spv_require(r, execution != IR_SCOPE_WORKGROUP || !r->stage,
                "only a compute shader has workgroups");
    struct ir_access fence = read_fence(r, 1);
    if (execution != IR_SCOPE_WORKGROUP) { /* a wave's lanes already run together */
        if (fence.ordering)
            ir_synchronize(r->builder, IR_fence, &fence);
        return;
    }
    /* Old versions of glslang give barrier() no semantics, yet it orders shared variables. */
    if (!fence.ordering && !r->vulkan_memory_model)
        fence = (struct ir_access){.scope = IR_SCOPE_WORKGROUP,
                                   .ordering = IR_ACQUIRE | IR_RELEASE,
                                   .storage = IR_STORAGE_WORKGROUP};
    ir_synchronize(r->builder, IR_barrier, &fence);
}
