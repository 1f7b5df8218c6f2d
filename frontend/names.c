/* The names of enumerants, for messages. The build extracts them from SPIRV-Headers. */
#include "frontend/spirv.h"
#include "support/context.h"

/* Names are held in place, since pointers to them would be relocated at each start-up. */
static const struct {
    uint8_t enumeration;
    uint32_t value;
    char name[88];
} names[] = {
#define NAME(enumeration, name) {SPIRV_##enumeration, Spv##enumeration##name, #name},
    NAME(Op, ExtInstWithForwardRefsKHR)                //
    NAME(Op, ConstantCompositeReplicateEXT)            //
    NAME(Op, SpecConstantCompositeReplicateEXT)        //
    NAME(Op, CompositeConstructReplicateEXT)           //
    NAME(Op, TypeVectorIdEXT)                          //
    NAME(Op, GroupNonUniformQuadAllKHR)                //
    NAME(Op, GroupNonUniformQuadAnyKHR)                //
    NAME(Op, FDot2MixAcc32VALVE)                       //
    NAME(Op, FDot2MixAcc16VALVE)                       //
    NAME(Capability, DotProductFloat16AccFloat32VALVE) //
    NAME(Capability, DotProductFloat16AccFloat16VALVE) //
    NAME(Capability, QuadControlKHR)                   //
    NAME(Capability, ComputeDerivativeGroupQuadsKHR)   //
    NAME(Capability, ComputeDerivativeGroupLinearKHR)  //
    NAME(Capability, LongVectorEXT)                    //
    NAME(Capability, ReplicatedCompositesEXT)          //
    NAME(Capability, FloatControls2)                   //
#include "frontend/spirv_names.inc"
#undef NAME
#define REFUSED(number, name) {SPIRV_Capability, number, #name},
#include "frontend/refused_capabilities.def"
#undef REFUSED
};

const char *spv_name(enum spirv_enumeration enumeration, uint32_t value)
{
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (names[i].enumeration == enumeration && names[i].value == value)
            return names[i].name;
    return "unknown";
}
