/* Robust vertex fetches. Vulkan judges each attribute as a whole, and a buffer may end within an
 * element. The hardware's checks go by elements or by channels, so the shader makes its own, and
 * sends the lanes that fail it to the buffer's end. */
#include "backend/select/launch.h"

enum { ADDRESS_HIGH = 1, SIZE = 2, CONTROL = 3 }; /* dwords of a descriptor */
enum { STRIDE = 16, STRIDE_BITS = 14, CHECK_BYTES = 3 << 28 };

static mir_operand without_stride(struct selector *s, mir_operand descriptor)
{
    mir_operand parts[4];
    split(descriptor, parts);
    parts[ADDRESS_HIGH] = salu(s, S_AND_B32, parts[ADDRESS_HIGH], mir_constant(UINT16_MAX));
    if (isa_traits(s->target)->selects_range_check)
        parts[CONTROL] = salu(s, S_OR_B32, parts[CONTROL], mir_constant(CHECK_BYTES));
    return to_sgprs(s, parts, 4);
}

static mir_operand if_below(struct selector *s, mir_operand a, mir_operand b, mir_operand chosen,
                            mir_operand otherwise)
{
    mir_operand below = emit_valu(s, V_CMP_LT_U32, new_mask(s), a, b, MIR_NONE)->isa.defs[0];
    return valu(s, V_CNDMASK_B32, otherwise, chosen, below);
}

/* The product saturates, or a wild index could wrap around into the buffer. */
static mir_operand element_start(struct selector *s, struct vertex_source indexed)
{
    mir_operand stride = salu(s, S_BFE_U32, mir_dword(indexed.descriptor, ADDRESS_HIGH),
                              mir_constant(STRIDE | STRIDE_BITS << 16));
    mir_operand low = integer_op(s, IR_imul, indexed.address, stride);
    mir_operand high = integer_op(s, IR_umul_high, indexed.address, stride);
    return if_below(s, high, mir_constant(1), low, mir_constant(UINT32_MAX));
}

struct vertex_source checked_source(struct selector *s, uint32_t binding,
                                    struct vertex_source indexed, uint32_t added_bytes,
                                    uint32_t end_bytes)
{
    struct fetched_binding *known = &s->vertex->bindings[binding];
    if (known->start_block != s->block) {
        known->raw_descriptor = without_stride(s, indexed.descriptor);
        known->start = element_start(s, indexed);
        known->start_block = s->block;
    }
    mir_operand size = mir_dword(known->raw_descriptor, SIZE), last = mir_constant(end_bytes - 1);
    mir_operand limit = salu(s, S_SUB_U32, salu(s, S_MAX_U32, size, last), last);
    mir_operand offset = added_bytes
                             ? integer_op(s, IR_iadd, known->start, mir_constant(added_bytes))
                             : known->start;
    return (struct vertex_source){.descriptor = known->raw_descriptor,
                                  .address = if_below(s, known->start, limit, offset, size),
                                  .added_bytes = added_bytes};
}
