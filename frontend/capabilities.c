/* The one list of the SPIR-V capabilities that are supported. */
#include "frontend/reader.h"

static const struct {
    uint16_t capability;
    uint8_t features;
} supported[] = {
    {SpvCapabilityMatrix, 0},
    {SpvCapabilityShader, 0},
    {SpvCapabilityFloat16, 0},
    {SpvCapabilityFloat64, 0},
    {SpvCapabilityInt8, 0},
    {SpvCapabilityInt16, 0},
    {SpvCapabilityInt64, 0},
    {SpvCapabilityInt64Atomics, 0},
    {SpvCapabilityDotProduct, 0},
    {SpvCapabilityDotProductInputAll, 0},
    {SpvCapabilityDotProductInput4x8Bit, 0},
    {SpvCapabilityDotProductInput4x8BitPacked, 0},
    {SpvCapabilityAtomicFloat32AddEXT, 0},
    {SpvCapabilityAtomicFloat64AddEXT, 0},
    {SpvCapabilityAtomicFloat32MinMaxEXT, 0},
    {SpvCapabilityAtomicFloat64MinMaxEXT, 0},
    {SpvCapabilityStorageBuffer8BitAccess, 0},
    {SpvCapabilityStorageBuffer16BitAccess, 0},
    {SpvCapabilityUniformAndStorageBuffer8BitAccess, 0},
    {SpvCapabilityUniformAndStorageBuffer16BitAccess, 0},
    {SpvCapabilityStoragePushConstant8, 0},
    {SpvCapabilityStoragePushConstant16, 0},
    {SpvCapabilityWorkgroupMemoryExplicitLayoutKHR, 0},
    {SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR, 0},
    {SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR, 0},
    {SpvCapabilityUniformBufferArrayDynamicIndexing, 0},
    {SpvCapabilityStorageBufferArrayDynamicIndexing, 0},
    {SpvCapabilityRuntimeDescriptorArray, 0},
    {SpvCapabilityShaderNonUniform, FEATURE_NON_UNIFORM},
    {SpvCapabilityUniformBufferArrayNonUniformIndexing, FEATURE_NON_UNIFORM},
    {SpvCapabilityStorageBufferArrayNonUniformIndexing, FEATURE_NON_UNIFORM},
    {SpvCapabilityVariablePointersStorageBuffer, 0},
    {SpvCapabilityVariablePointers, FEATURE_VARIABLE_POINTERS},
    {SpvCapabilityPhysicalStorageBufferAddresses, 0},
    {SpvCapabilityVulkanMemoryModel, 0},
    {SpvCapabilityVulkanMemoryModelDeviceScope, 0},
    {SpvCapabilityGroupNonUniform, 0},
    {SpvCapabilityGroupNonUniformVote, 0},
    {SpvCapabilityGroupNonUniformArithmetic, 0},
    {SpvCapabilityGroupNonUniformBallot, 0},
    {SpvCapabilityGroupNonUniformShuffle, 0},
    {SpvCapabilityGroupNonUniformShuffleRelative, 0},
    {SpvCapabilityGroupNonUniformClustered, 0},
    {SpvCapabilityGroupNonUniformQuad, 0},
    {SpvCapabilityGroupNonUniformRotateKHR, 0},
    {SpvCapabilityDenormPreserve, 0},
    {SpvCapabilityDenormFlushToZero, 0},
    {SpvCapabilitySignedZeroInfNanPreserve, 0},
    {SpvCapabilityRoundingModeRTE, 0},
    {SpvCapabilityRoundingModeRTZ, 0},
    {SpvCapabilityFloatControls2, 0},
    {SpvCapabilityUniformDecoration, 0},
    {SpvCapabilityExpectAssumeKHR, 0},
    {SpvCapabilityReplicatedCompositesEXT, 0},
};

const char *frontend_capability(size_t index)
{
    if (index >= ARRAY_LENGTH(supported))
        return NULL;
    return spv_name(SPIRV_Capability, supported[index].capability);
}

void spv_read_capability(struct reader *r)
{
    uint32_t capability = r->operands[0];
    for (size_t i = 0; i < ARRAY_LENGTH(supported); i++) {
        if (supported[i].capability == capability) {
            r->features |= supported[i].features;
            return;
        }
    }
    spv_unsupported(r, "the capability %s (%u) is not supported",
                    spv_name(SPIRV_Capability, capability), capability);
}
