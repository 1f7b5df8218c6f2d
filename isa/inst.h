/* One machine instruction, and what is known about each opcode.
 *
 * Opcodes have their gfx11 names on every generation. Operands are all explicit, VCC included, and
 * stand in these places; an absent one is ISA_NONE, and ISA_NONE ends neither list.
 *
 *            defs             srcs                                        imm
 *   ALU      result, carry    as in assembly
 *   SOPK     result                                                       the 16 bits
 *   SOPP                                                                  the 16 bits, or a label
 *   SMEM     data             base or descriptor, SGPR offset             offset in bytes
 *   MUBUF    data             descriptor, VGPR offset, data, SGPR offset  offset in bytes
 *   global   data             SGPR base, VGPR address or offset, data     offset in bytes
 *   scratch  data             SGPR offset, VGPR offset, data              offset in bytes
 *   DS       data             address, data, second data                  both offset fields
 *
 * A compare's mask is defs[0]. An accumulating opcode (v_fmac, v_writelane) has its result again as
 * srcs[2]. A returning atomic has a def, and the encoder sets glc for it; on MUBUF the def is the
 * start of the data's registers. ds_cmpstore takes the new value, then the comparand.
 *
 * The encoder picks the shortest encoding. It exchanges srcs[0] and srcs[1] where that gives a
 * shorter one with the same meaning, and so does the printer. */
#ifndef ISA_INST_H
#define ISA_INST_H

#include "isa/target.h"
#include "support/text.h"

enum isa_operand_kind { ISA_NONE, ISA_SGPR, ISA_VGPR, ISA_CONSTANT };

/* Special registers are SGPRs with these numbers; the encoder renumbers where a chip differs. */
enum { ISA_VCC = 106, ISA_M0 = 124, ISA_NULL = 125, ISA_EXEC = 126, ISA_SGPR_NUMBERS = 128 };
enum { ISA_MAX_VGPRS = 256 };

enum isa_modifier { ISA_NEG = 1 << 0, ISA_ABS = 1 << 1 };

/* A constant of two dwords is the high half of a double where the opcode reads a double, and
 * otherwise an inline integer, sign-extended. A 16-bit one is zero-extended. */
struct isa_operand {
    uint8_t kind;
    uint8_t dwords;
    uint8_t modifiers;
    uint8_t marks;  /* for the back end's own use; ignored here */
    uint32_t value; /* the first register, or the constant's bits */
};

enum isa_inst_flag {
    ISA_CLAMP = 1 << 0,
    ISA_GLC = 1 << 1,
    ISA_SLC = 1 << 2,
    ISA_DLC = 1 << 3,
    ISA_DPP = 1 << 4,        /* VOP1 and VOP2 only; imm is isa_dpp() */
    ISA_BOUND_CTRL = 1 << 5, /* DPP: a lane with no source reads 0 rather than being disabled */
};

enum isa_dpp_control {
    ISA_DPP_QUAD_PERM = 0x000,
    ISA_DPP_ROW_SHR = 0x110,
    ISA_DPP_WAVE_SHR1 = 0x138,
    ISA_DPP_ROW_MIRROR = 0x140,
    ISA_DPP_ROW_HALF_MIRROR = 0x141,
    ISA_DPP_ROW_BCAST15 = 0x142,
    ISA_DPP_ROW_BCAST31 = 0x143,
};

static inline int32_t isa_dpp(unsigned control, unsigned row_mask, unsigned bank_mask)
{
    return (int32_t)(control | row_mask << 12 | bank_mask << 16);
}

enum { ISA_MAX_DEFS = 2, ISA_MAX_SRCS = 4 };

struct isa_inst {
    uint16_t op;
    uint16_t flags;
    int32_t imm;
    struct isa_operand defs[ISA_MAX_DEFS], srcs[ISA_MAX_SRCS];
};

enum isa_op {
    ISA_NO_OP,
#define OP(name, ...) name,
#include "isa/opcodes.def"
#undef OP
    ISA_OP_COUNT
};

enum isa_property {
    ISA_SALU = 1 << 0, /* SOPP too */
    ISA_VALU = 1 << 1,
    ISA_SMEM = 1 << 2,
    ISA_VMEM = 1 << 3,
    ISA_DS = 1 << 4,
    ISA_MAY_LOAD = 1 << 5,
    ISA_MAY_STORE = 1 << 6,
    ISA_READS_SCC = 1 << 7,
    ISA_WRITES_SCC = 1 << 8,
    ISA_WRITES_EXEC = 1 << 9, /* without naming it: the saveexec family */
    ISA_BRANCH = 1 << 10,
    ISA_ORDERED = 1 << 11, /* has an effect that no operand shows: waits, barriers, invalidates */
    ISA_TRANS = 1 << 12,   /* runs on the transcendental unit */
    ISA_SHORT_FORM = 1 << 13, /* has a VOP1, VOP2 or VOPC encoding on every generation */
    ISA_READS_MASK = 1 << 14, /* srcs[2] is a lane mask */
    ISA_ONE_LANE =
        1 << 15, /* v_readlane and v_writelane: srcs[1] selects it, EXEC does not count */
    ISA_ACCUMULATES = 1 << 16,   /* srcs[2] is the result's register */
    ISA_BUFFER = 1 << 17,        /* MUBUF and s_buffer_load */
    ISA_SHIFT64 = 1 << 18,       /* reads at most one SGPR or literal, whatever the chip's limit */
    ISA_SATURATES = 1 << 19,     /* takes ISA_CLAMP, though its result is no float */
    ISA_NO_VOP3 = 1 << 20,       /* has its short form alone, without DPP */
    ISA_NO_IMMEDIATE = 1 << 21,  /* a SOPP opcode that ignores its 16 bits */
    ISA_TWO_OFFSETS = 1 << 22,   /* imm holds two 8-bit offsets, in units of the data's size */
    ISA_COMPARE_STORE = 1 << 23, /* the chip takes its data in the other order before gfx11 */
};

/* What a source holds, which decides its inline constants and whether it takes modifiers. */
enum isa_data { ISA_UNUSED, ISA_B32, ISA_B64, ISA_I16, ISA_F16, ISA_F32, ISA_F64, ISA_MASK };

struct isa_op_info {
    uint32_t properties;
    uint16_t swapped; /* the opcode that gives the same with srcs[0] and srcs[1] exchanged, or 0 */
    uint8_t sources[3]; /* of an ALU opcode: enum isa_data */
};

extern const struct isa_op_info isa_ops[ISA_OP_COUNT];

bool isa_op_exists(const struct isa_target *target, enum isa_op op);
/* The mnemonic on that target, without an encoding suffix. */
const char *isa_op_name(const struct isa_target *target, enum isa_op op);
/* Whether a constant operand's value needs no literal. */
bool isa_is_inline(enum isa_data data, uint32_t value);

/* The immediate of s_waitcnt. A count above its field's range means "no wait". */
int32_t isa_waitcnt(const struct isa_target *target, unsigned vmcnt, unsigned lgkmcnt);

/* Appends the instruction in LLVM's syntax, without an indent or a newline. It need not be legal.
 */
void isa_print_inst(const struct isa_target *target, const struct isa_inst *inst, struct text *out);

#endif
