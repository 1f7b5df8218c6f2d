/* What isa_encode() adds to a kernel's instructions, for the assembly to spell out as well.
 * Private to isa/. */
#ifndef ISA_LAYOUT_H
#define ISA_LAYOUT_H

#include "isa/kernel.h"

/* A branch as a computed jump. */
struct isa_long_branch {
    enum isa_op skip; /* the opposite branch, which goes past the jump; ISA_NO_OP if none */
    struct isa_inst get_pc, add_low, add_high, set_pc;
};

/* The distance counts from the end of get_pc. */
struct isa_long_branch isa_long_branch(const struct isa_kernel *kernel, enum isa_op branch,
                                       int32_t distance_bytes);

/* What a CALL stands for. Its two additions take literals, whatever their values. */
struct isa_call {
    struct isa_inst get_pc, wait, add_low, add_high, swap_pc; /* the wait may be ISA_NO_OP */
};

struct isa_call isa_call(const struct isa_target *target, const struct isa_inst *call);

/* The instruction prefetcher reads past the last instruction, so s_code_end follows it. */
#define ISA_CODE_END 0xbf9f0000u

struct isa_padding {
    uint32_t alignment_bytes, extra_bytes;
};

struct isa_padding isa_padding(const struct isa_target *target);

#endif
