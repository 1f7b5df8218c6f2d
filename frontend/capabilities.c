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
    {SpvCapabilityLongVectorEXT, FEATURE_LONG_VECTORS},
    /* A fragment shader needs one of these two for PrimitiveId or Layer. */
    {SpvCapabilityGeometry, 0},
    {SpvCapabilityTessellation, 0},
    {SpvCapabilityClipDistance, 0},
    {SpvCapabilityCullDistance, 0},
    {SpvCapabilityDrawParameters, 0},
    {SpvCapabilityMultiView, 0},
    {SpvCapabilityMultiViewport, 0},
    {SpvCapabilityShaderLayer, 0},
    {SpvCapabilityShaderViewportIndex, 0},
    {SpvCapabilityShaderViewportIndexLayerEXT, 0},
    {SpvCapabilityFragmentShadingRateKHR, 0},
    {SpvCapabilitySampleRateShading, 0},
    {SpvCapabilityInterpolationFunction, 0},
    {SpvCapabilityDerivativeControl, 0},
    {SpvCapabilityDemoteToHelperInvocation, 0},
    {SpvCapabilityFragmentBarycentricKHR, 0},
    {SpvCapabilityStencilExportEXT, 0},
    {SpvCapabilitySampleMaskPostDepthCoverage, 0},
    {SpvCapabilityStorageInputOutput16, 0},
    {SpvCapabilityInputAttachment, 0},
    {SpvCapabilitySampled1D, 0},
    {SpvCapabilityImage1D, 0},
    {SpvCapabilitySampledBuffer, 0},
    {SpvCapabilityImageBuffer, 0},
    {SpvCapabilitySampledCubeArray, 0},
    {SpvCapabilityImageCubeArray, 0},
    {SpvCapabilityImageMSArray, 0},
    {SpvCapabilityStorageImageMultisample, 0},
    {SpvCapabilityStorageImageExtendedFormats, 0},
    {SpvCapabilityStorageImageReadWithoutFormat, 0},
    {SpvCapabilityStorageImageWriteWithoutFormat, 0},
    {SpvCapabilityInt64ImageEXT, 0},
    {SpvCapabilityImageQuery, 0},
    {SpvCapabilityImageGatherExtended, 0},
    {SpvCapabilityMinLod, 0},
    {SpvCapabilitySparseResidency, 0},
    {SpvCapabilitySampledImageArrayDynamicIndexing, 0},
    {SpvCapabilityStorageImageArrayDynamicIndexing, 0},
    {SpvCapabilityInputAttachmentArrayDynamicIndexing, 0},
    {SpvCapabilityUniformTexelBufferArrayDynamicIndexing, 0},
    {SpvCapabilityStorageTexelBufferArrayDynamicIndexing, 0},
    {SpvCapabilitySampledImageArrayNonUniformIndexing, FEATURE_NON_UNIFORM},
    {SpvCapabilityStorageImageArrayNonUniformIndexing, FEATURE_NON_UNIFORM},
    {SpvCapabilityInputAttachmentArrayNonUniformIndexing, FEATURE_NON_UNIFORM},
    {SpvCapabilityUniformTexelBufferArrayNonUniformIndexing, FEATURE_NON_UNIFORM},
    {SpvCapabilityStorageTexelBufferArrayNonUniformIndexing, FEATURE_NON_UNIFORM},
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
    spv_look_ahead_at_stage(r);
    spv_unsupported(r, "the capability %s (%u) is not supported",
                    spv_name(SPIRV_Capability, capability), capability);
}
