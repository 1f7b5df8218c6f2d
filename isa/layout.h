/* What isa_encode() adds to a kernel's instructions, for the assembly to spell out as well.
 * Private to isa/. */
#ifndef ISA_LAYOUT_H
#define ISA_LAYOUT_H

#include "isa/kernel.h"

/* The instructions of a computed jump or a call. The first is s_getpc, from whose end the distance
 * counts. Each takes one word, but for a literal. */
struct isa_jump {
    struct isa_inst insts[8];
    uint8_t count;
    uint8_t add_low, add_high; /* the places of the two that add the distance */
};

/* The low half of the distance is a literal, left for the caller to fill in. */
struct isa_jump isa_long_branch(const struct isa_kernel *kernel, bool goes_back);

/* What a CALL or a TABLE_ADDRESS stands for. The low half of the distance is a literal to fill in,
 * and so is a call's high half. */
struct isa_jump isa_sequence(const struct isa_target *target, const struct isa_inst *inst);

/* The instruction prefetcher reads past the last instruction, so s_code_end follows it. */
#define ISA_CODE_END 0xbf9f0000u

struct isa_padding {
    uint32_t alignment_bytes, extra_bytes;
};

struct isa_padding isa_padding(const struct isa_kernel *kernel);

#endif
