/* What the front end may ask of a target, as its opcodes show. */
#include "backend/backend.h"
#include "isa/traits.h"

static uint8_t spaces_with(const struct isa_target *target, enum isa_op buffer, enum isa_op lds)
{
    return (isa_op_exists(target, buffer) ? 1U << IR_SPACE_BUFFER | 1U << IR_SPACE_GLOBAL : 0) |
           (isa_op_exists(target, lds) ? 1U << IR_SPACE_WORKGROUP : 0);
}

struct ir_abilities backend_abilities(const struct isa_target *target)
{
    return (struct ir_abilities){
        .has_packed_math = isa_op_exists(target, V_PK_ADD_F16),
        .has_byte_dots = isa_op_exists(target, V_DOT4_U32_U8),
        .has_realtime_clock =
            isa_op_exists(target, S_MEMREALTIME) || isa_op_exists(target, S_SENDMSG_RTN_B64),
        .has_post_depth_coverage = isa_traits(target)->has_post_depth_coverage,
        .float_atomics = {spaces_with(target, BUFFER_ATOMIC_ADD_F32, DS_ADD_RTN_F32),
                          spaces_with(target, BUFFER_ATOMIC_MIN_F32, DS_MIN_RTN_F32)},
    };
}
