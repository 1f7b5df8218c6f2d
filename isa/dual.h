/* VOPD: two VALU instructions that issue as one, in wave32 from gfx11.
 *
 * A V_DUAL has the first half's operands in defs[0], srcs[0], srcs[1] and addresses[0], the
 * second's in defs[1], srcs[2], srcs[3] and addresses[1], and their opcodes in `imm`. So whoever
 * walks its operands sees all that it reads and writes. Neither half may read the other's result.
 */
#ifndef ISA_DUAL_H
#define ISA_DUAL_H

#include "isa/inst.h"

/* What a half claims for itself, as a set of bits: with its sources as they stand, and exchanged.
 * Two halves must claim nothing in common. */
struct isa_claims {
    uint16_t ways[2];
};

enum { ISA_CLAIMS_ALL = UINT16_MAX }; /* for a way in which it cannot be a half */

struct isa_claims isa_dual_claims(const struct isa_target *target, const struct isa_inst *inst);

/* Makes `a` the V_DUAL of both, if they can be one. They must be independent. `thirds` is room for
 * two operands, which `a` then keeps. */
bool isa_join(struct isa_inst *a, struct isa_claims a_claims, const struct isa_inst *b,
              struct isa_claims b_claims, struct isa_operand *thirds);

/* The first or the second half as an instruction of its own. */
struct isa_inst isa_dual_half(const struct isa_inst *dual, unsigned index);

#endif
