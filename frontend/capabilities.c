/* The one list of the SPIR-V capabilities that are supported. */
#include "frontend/reader.h"

/* What a target may lack. Most instructions that one lacks are made of others. */
enum need { NEEDS_NOTHING, NEEDS_REALTIME_CLOCK, NEEDS_POST_DEPTH_COVERAGE };

static const struct capability {
    uint16_t capability;
    uint8_t features, need;
} supported[] = {
    {.capability = SpvCapabilityMatrix},
    {.capability = SpvCapabilityShader},
    {.capability = SpvCapabilityFloat16},
    {.capability = SpvCapabilityFloat64},
    {.capability = SpvCapabilityInt8},
    {.capability = SpvCapabilityInt16},
    {.capability = SpvCapabilityInt64},
    {.capability = SpvCapabilityInt64Atomics},
    {.capability = SpvCapabilityDotProduct},
    {.capability = SpvCapabilityDotProductInputAll},
    {.capability = SpvCapabilityDotProductInput4x8Bit},
    {.capability = SpvCapabilityDotProductInput4x8BitPacked},
    {.capability = SpvCapabilityDotProductFloat16AccFloat32VALVE},
    {.capability = SpvCapabilityDotProductFloat16AccFloat16VALVE},
    {.capability = SpvCapabilityAtomicFloat32AddEXT},
    {.capability = SpvCapabilityAtomicFloat64AddEXT},
    {.capability = SpvCapabilityAtomicFloat32MinMaxEXT},
    {.capability = SpvCapabilityAtomicFloat64MinMaxEXT},
    {.capability = SpvCapabilityStorageBuffer8BitAccess},
    {.capability = SpvCapabilityStorageBuffer16BitAccess},
    {.capability = SpvCapabilityUniformAndStorageBuffer8BitAccess},
    {.capability = SpvCapabilityUniformAndStorageBuffer16BitAccess},
    {.capability = SpvCapabilityStoragePushConstant8},
    {.capability = SpvCapabilityStoragePushConstant16},
    {.capability = SpvCapabilityWorkgroupMemoryExplicitLayoutKHR},
    {.capability = SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR},
    {.capability = SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR},
    {.capability = SpvCapabilityUniformBufferArrayDynamicIndexing},
    {.capability = SpvCapabilityStorageBufferArrayDynamicIndexing},
    {.capability = SpvCapabilityRuntimeDescriptorArray},
    {SpvCapabilityShaderNonUniform, .features = FEATURE_NON_UNIFORM},
    {SpvCapabilityUniformBufferArrayNonUniformIndexing, .features = FEATURE_NON_UNIFORM},
    {SpvCapabilityStorageBufferArrayNonUniformIndexing, .features = FEATURE_NON_UNIFORM},
    {.capability = SpvCapabilityVariablePointersStorageBuffer},
    {SpvCapabilityVariablePointers, .features = FEATURE_VARIABLE_POINTERS},
    {.capability = SpvCapabilityPhysicalStorageBufferAddresses},
    {.capability = SpvCapabilityVulkanMemoryModel},
    {.capability = SpvCapabilityVulkanMemoryModelDeviceScope},
    {.capability = SpvCapabilityGroupNonUniform},
    {.capability = SpvCapabilityGroupNonUniformVote},
    {.capability = SpvCapabilityGroupNonUniformArithmetic},
    {.capability = SpvCapabilityGroupNonUniformBallot},
    {.capability = SpvCapabilityGroupNonUniformShuffle},
    {.capability = SpvCapabilityGroupNonUniformShuffleRelative},
    {.capability = SpvCapabilityGroupNonUniformClustered},
    {.capability = SpvCapabilityGroupNonUniformQuad},
    {.capability = SpvCapabilityGroupNonUniformRotateKHR},
    {.capability = SpvCapabilityQuadControlKHR},
    {.capability = SpvCapabilitySubgroupBallotKHR},
    {.capability = SpvCapabilitySubgroupVoteKHR},
    {.capability = SpvCapabilityGroups},
    {.capability = SpvCapabilityComputeDerivativeGroupQuadsKHR},
    {.capability = SpvCapabilityComputeDerivativeGroupLinearKHR},
    {SpvCapabilityShaderClockKHR, .need = NEEDS_REALTIME_CLOCK},
    {.capability = SpvCapabilityDenormPreserve},
    {.capability = SpvCapabilityDenormFlushToZero},
    {.capability = SpvCapabilitySignedZeroInfNanPreserve},
    {.capability = SpvCapabilityRoundingModeRTE},
    {.capability = SpvCapabilityRoundingModeRTZ},
    {.capability = SpvCapabilityFloatControls2},
    {.capability = SpvCapabilityUniformDecoration},
    {.capability = SpvCapabilityExpectAssumeKHR},
    {.capability = SpvCapabilityReplicatedCompositesEXT},
    {SpvCapabilityLongVectorEXT, .features = FEATURE_LONG_VECTORS},
    /* A fragment shader needs one of these two for PrimitiveId or Layer. */
    {.capability = SpvCapabilityGeometry},
    {.capability = SpvCapabilityTessellation},
    {.capability = SpvCapabilityClipDistance},
    {.capability = SpvCapabilityCullDistance},
    {.capability = SpvCapabilityDrawParameters},
    {.capability = SpvCapabilityMultiView},
    {.capability = SpvCapabilityMultiViewport},
    {.capability = SpvCapabilityShaderLayer},
    {.capability = SpvCapabilityShaderViewportIndex},
    {.capability = SpvCapabilityShaderViewportIndexLayerEXT},
    {.capability = SpvCapabilityFragmentShadingRateKHR},
    {.capability = SpvCapabilitySampleRateShading},
    {.capability = SpvCapabilityInterpolationFunction},
    {.capability = SpvCapabilityDerivativeControl},
    {.capability = SpvCapabilityDemoteToHelperInvocation},
    {.capability = SpvCapabilityFragmentBarycentricKHR},
    {.capability = SpvCapabilityStencilExportEXT},
    {SpvCapabilitySampleMaskPostDepthCoverage, .need = NEEDS_POST_DEPTH_COVERAGE},
    {.capability = SpvCapabilityStorageInputOutput16},
    {.capability = SpvCapabilityInputAttachment},
    {.capability = SpvCapabilitySampled1D},
    {.capability = SpvCapabilityImage1D},
    {.capability = SpvCapabilitySampledBuffer},
    {.capability = SpvCapabilityImageBuffer},
    {.capability = SpvCapabilitySampledCubeArray},
    {.capability = SpvCapabilityImageCubeArray},
    {.capability = SpvCapabilityImageMSArray},
    {.capability = SpvCapabilityStorageImageMultisample},
    {.capability = SpvCapabilityStorageImageExtendedFormats},
    {.capability = SpvCapabilityStorageImageReadWithoutFormat},
    {.capability = SpvCapabilityStorageImageWriteWithoutFormat},
    {.capability = SpvCapabilityInt64ImageEXT},
    {.capability = SpvCapabilityImageQuery},
    {.capability = SpvCapabilityImageGatherExtended},
    {.capability = SpvCapabilityMinLod},
    {.capability = SpvCapabilitySparseResidency},
    {.capability = SpvCapabilitySampledImageArrayDynamicIndexing},
    {.capability = SpvCapabilityStorageImageArrayDynamicIndexing},
    {.capability = SpvCapabilityInputAttachmentArrayDynamicIndexing},
    {.capability = SpvCapabilityUniformTexelBufferArrayDynamicIndexing},
    {.capability = SpvCapabilityStorageTexelBufferArrayDynamicIndexing},
    {SpvCapabilitySampledImageArrayNonUniformIndexing, .features = FEATURE_NON_UNIFORM},
    {SpvCapabilityStorageImageArrayNonUniformIndexing, .features = FEATURE_NON_UNIFORM},
    {SpvCapabilityInputAttachmentArrayNonUniformIndexing, .features = FEATURE_NON_UNIFORM},
    {SpvCapabilityUniformTexelBufferArrayNonUniformIndexing, .features = FEATURE_NON_UNIFORM},
    {SpvCapabilityStorageTexelBufferArrayNonUniformIndexing, .features = FEATURE_NON_UNIFORM},
};

static bool is_offered(const struct capability *row, const struct ir_abilities *abilities)
{
    const bool has[] = {
        [NEEDS_NOTHING] = true,
        [NEEDS_REALTIME_CLOCK] = abilities->has_realtime_clock,
        [NEEDS_POST_DEPTH_COVERAGE] = abilities->has_post_depth_coverage,
    };
    return has[row->need];
}

const char *frontend_capability(const struct ir_abilities *abilities, size_t index)
{
    for (size_t i = 0; i < ARRAY_LENGTH(supported); i++)
        if ((!abilities || is_offered(&supported[i], abilities)) && !index--)
            return spv_name(SPIRV_Capability, supported[i].capability);
    return NULL;
}

void spv_read_capability(struct reader *r)
{
    uint32_t capability = r->operands[0];
    const struct capability *row = supported, *end = supported + ARRAY_LENGTH(supported);
    while (row < end && row->capability != capability)
        row++;
    if (row < end && is_offered(row, &r->options->abilities)) {
        r->features |= row->features;
        return;
    }
    spv_look_ahead_at_stage(r);
    spv_unsupported(r, "the capability %s (%u) is not supported%s",
                    spv_name(SPIRV_Capability, capability), capability,
                    row < end ? " on this target" : "");
}
