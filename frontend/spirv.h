/* SPIR-V's enumerants. Those that are newer than Debian 12's headers are macros, which also shadow
 * the same names in newer headers. */
#ifndef FRONTEND_SPIRV_H
#define FRONTEND_SPIRV_H

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>
#include <stdint.h>

#define SpvOpExtInstWithForwardRefsKHR 4433
#define SpvOpConstantCompositeReplicateEXT 4461
#define SpvOpSpecConstantCompositeReplicateEXT 4462
#define SpvOpCompositeConstructReplicateEXT 4463
#define SpvOpGroupNonUniformQuadAllKHR 5110
#define SpvOpGroupNonUniformQuadAnyKHR 5111
#define SpvOpTypeVectorIdEXT 5288
#define SpvOpFDot2MixAcc32VALVE 6916
#define SpvOpFDot2MixAcc16VALVE 6917

#define SpvCapabilityQuadControlKHR 5087
#define SpvCapabilityComputeDerivativeGroupQuadsKHR 5288
#define SpvCapabilityComputeDerivativeGroupLinearKHR 5350
#define SpvCapabilityLongVectorEXT 5425
#define SpvCapabilityReplicatedCompositesEXT 6024
#define SpvCapabilityFloatControls2 6029
#define SpvCapabilityDotProductFloat16AccFloat32VALVE 6912
#define SpvCapabilityDotProductFloat16AccFloat16VALVE 6913

#define SpvExecutionModeQuadDerivativesKHR 5088
#define SpvExecutionModeRequireFullQuadsKHR 5089
#define SpvExecutionModeDerivativeGroupQuadsKHR 5289
#define SpvExecutionModeDerivativeGroupLinearKHR 5290
#define SpvExecutionModeMaximallyReconvergesKHR 6023
#define SpvExecutionModeFPFastMathDefault 6028

#define SpvFPFastMathModeAllowContractMask 0x10000
#define SpvFPFastMathModeAllowReassocMask 0x20000

enum spirv_enumeration {
    SPIRV_Op,
    SPIRV_Capability,
    SPIRV_BuiltIn,
    SPIRV_ExecutionModel,
    SPIRV_ExecutionMode,
    SPIRV_StorageClass,
};

/* For messages: the name without its enumeration's prefix, or "unknown". */
const char *spv_name(enum spirv_enumeration enumeration, uint32_t value);

#endif
