/* One machine instruction, and what is known about each opcode.
 *
 * Opcodes have their gfx11 names on every generation. Operands are explicit, VCC included, except
 * for the M0 of ISA_READS_M0 and what a branch tests. They stand in these places; an absent one is
 * ISA_NONE, and ISA_NONE ends neither list.
 *
 *            defs             srcs                                        imm
 *   ALU      result, carry    as in assembly                              of VALU: enum isa_output
 *   SOPK     result                                                       the 16 bits
 *   message  result                                                       of s_sendmsg_rtn
 *   SOPP                                                                  the 16 bits, or a label
 *   SMEM     data             base or descriptor, SGPR offset             offset in bytes
 *   MUBUF    data             descriptor, VGPR offset, data, SGPR offset  offset in bytes
 *   MTBUF    data             as MUBUF                                    isa_typed_offset()
 *   MIMG     data             descriptor, address, data, sampler          isa_image()
 *   global   data             SGPR base, VGPR address or offset, data     offset in bytes
 *   scratch  data             SGPR offset, VGPR offset, data              offset in bytes
 *   DS       data             address, data, second data                  both offset fields
 *   EXP                       four channels, enabled if present           target | export flags
 *   CALL     return address                                               a label
 *
 *   v_interp_p1_f32        result    i                   isa_attribute()
 *   v_interp_p2_f32        result    j, none, result     isa_attribute()
 *   v_interp_mov_f32       result                        isa_attribute() | enum isa_parameter
 *   lds_param_load         result                        isa_attribute() | isa_wait_vdst() | a flag
 *   v_interp_p10_f32       result    loaded, i, loaded   wait_exp: the expcnt to wait for
 *   V_INTERP_P2_F32_INREG  result    loaded, j, p10's    likewise
 *
 * A compare's mask is defs[0]. An accumulating opcode (v_fmac, v_mac, v_writelane) has its result
 * again as srcs[2]. A returning atomic has a def, and the encoder sets glc for it; on MUBUF and
 * MIMG the def is the start of the data's registers. ds_cmpstore takes the new value, then the
 * comparand. v_mad_f32 and v_mac_f32 round twice and flush denormals. v_fmaak, v_fmamk and their
 * v_mad forms are a * b + c, with a literal for c or b and a VGPR for the other. A source of
 * v_fma_mix is a 16-bit float if it names a word, and never a literal; v_fma_mixlo leaves its
 * result's high half alone.
 *
 * With ISA_IDXEN, a buffer's VGPR operand is an index, or an index and then an offset. A transfer
 * between memory and LDS has no data operand. An image's address is one run of VGPRs, or else a
 * list in `addresses`, which takes a word more unless it is a run too. The encoder sets unorm where
 * there is no sampler.
 *
 * With ISA_SCOPED_ACCESSES, ISA_GLC is the device's scope, for an atomic too, and ISA_SLC is the
 * non-temporal hint; global_inv without ISA_GLC has the shader engine's scope. A buffer's SGPR
 * offset can then be no constant but 0. s_barrier_signal and s_barrier_wait take no operand: they
 * name the workgroup's barrier.
 *
 * dual.h describes V_DUAL.
 *
 * CALL is s_getpc, s_add, s_addc and s_swappc, all on its one pair of SGPRs, with the waits that
 * they need between them. The callee returns with s_setpc. TABLE_ADDRESS is the
 * same without s_swappc, and gives the address of byte `imm` of the kernel's tables.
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
enum { ISA_TTMP0 = 108 }; /* the trap handler's; gfx12 has the workgroup ids in two of them */
enum { ISA_MAX_VGPRS = 256 };

/* A source may be a part of its register, which is zero-extended unless ISA_SEXT is set. The
 * encoder takes SDWA or op_sel for that; isa_takes_part() says where it can. Of a pair, a word
 * stands for both halves. */
enum isa_modifier {
    ISA_NEG = 1 << 0,
    ISA_ABS = 1 << 1,
    ISA_BYTE0 = 1 << 2,
    ISA_BYTE1 = 2 << 2,
    ISA_BYTE2 = 3 << 2,
    ISA_BYTE3 = 4 << 2,
    ISA_WORD0 = 5 << 2,
    ISA_WORD1 = 6 << 2,
    ISA_PART = 7 << 2,
    ISA_SEXT = 1 << 5,
};

/* What becomes of a VALU result, without DPP. A float may be scaled (omod), before any clamp. With
 * SDWA it may go to one part of its register, named as a source's is; the rest is then zeros, or
 * with ISA_SEXT the sign above it. */
enum isa_output { ISA_TIMES_2 = 1, ISA_TIMES_4 = 2, ISA_HALVED = 3, ISA_SCALE = 3 };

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
    ISA_IDXEN = 1 << 6,
    /* A load's def has one more dword, which is 0 if all texels were resident. The hardware may
       leave any of the def unwritten, so it must start as zeros. */
    ISA_TFE = 1 << 7,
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

/* The coordinates that an image instruction has. gfx9 has no 1D images: it addresses them as 2D. */
enum isa_dimension {
    ISA_DIM_1D,
    ISA_DIM_2D,
    ISA_DIM_3D,
    ISA_DIM_CUBE,
    ISA_DIM_1D_ARRAY,
    ISA_DIM_2D_ARRAY,
    ISA_DIM_2D_MSAA,
    ISA_DIM_2D_MSAA_ARRAY,
};

static inline int32_t isa_image(unsigned dmask, enum isa_dimension dimension)
{
    return (int32_t)(dmask | (unsigned)dimension << 4);
}

/* The format is the chip's own seven bits: on gfx9, the data format | the number format << 4. */
static inline int32_t isa_typed_offset(uint32_t offset_bytes, unsigned format)
{
    return (int32_t)(offset_bytes | format << 16);
}

enum isa_export_target {
    ISA_TARGET_MRT0 = 0,
    ISA_TARGET_MRTZ = 8,
    ISA_TARGET_NULL = 9, /* before gfx11 */
    ISA_TARGET_POS0 = 12,
    ISA_TARGET_PRIMITIVE = 20,    /* from gfx10.3 */
    ISA_TARGET_DUAL_SOURCE0 = 21, /* from gfx11 */
    ISA_TARGET_PARAM0 = 32,       /* before gfx11 */
    ISA_TARGET_BITS = 63,
};

/* gfx11 needs no bit for the first or the last, and the encoder drops them there. */
enum isa_export_flag {
    ISA_PACKED = 1 << 6, /* compr: srcs[0] and srcs[1] hold two 16-bit channels each */
    ISA_DONE = 1 << 7,
    ISA_VALID_MASK = 1 << 8, /* vm: EXEC says which pixels are alive */
};

static inline int32_t isa_attribute(unsigned slot, unsigned channel)
{
    return (int32_t)(slot << 2 | channel);
}

/* Vertex 1 less vertex 0, vertex 2 less vertex 0, and vertex 0. */
enum isa_parameter { ISA_P10 = 0 << 8, ISA_P20 = 1 << 8, ISA_P0 = 2 << 8 };

/* How many VALU instructions may still be under way when a parameter load starts; 15 is any. */
static inline int32_t isa_wait_vdst(unsigned count)
{
    return (int32_t)(count << 8);
}

/* gfx12: a parameter load first waits until VMEM instructions have read their VGPRs. */
enum { ISA_WAIT_VM_VSRC = 1 << 12 };

/* Messages of s_sendmsg. The first came with gfx11. */
enum { ISA_DEALLOC_VGPRS = 3, ISA_GS_ALLOC_REQ = 9 };

/* gfx11 lists no more addresses. gfx10.3 could, but its longer forms have a hazard of their own. */
enum { ISA_MAX_DEFS = 2, ISA_MAX_SRCS = 4, ISA_MAX_ADDRESSES = 5 };

struct isa_inst {
    uint16_t op;
    uint8_t flags;
    uint8_t address_count; /* 0, or from 2 to the chip's max_listed_addresses */
    int32_t imm;
    struct isa_operand defs[ISA_MAX_DEFS], srcs[ISA_MAX_SRCS];
    struct isa_operand
        *addresses; /* a VGPR for each dword of an image's address, in place of srcs[1] */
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
    ISA_WRITES_EXEC = 1 << 9, /* without naming it: the saveexec family, and v_cmpx */
    ISA_BRANCH = 1 << 10,
    ISA_ORDERED = 1 << 11, /* has an effect that no operand shows: waits, barriers, invalidates */
    ISA_TRANS = 1 << 12,   /* runs on the transcendental unit */
    ISA_SHORT_FORM = 1 << 13, /* has a VOP1, VOP2 or VOPC encoding on every generation */
    ISA_READS_MASK = 1 << 14, /* srcs[2] is a lane mask */
    ISA_ONE_LANE =
        1 << 15, /* v_readlane and v_writelane: srcs[1] selects it, EXEC does not count */
    ISA_ACCUMULATES = 1 << 16,   /* srcs[2] is the result's register */
    ISA_BUFFER = 1 << 17,        /* MUBUF, MTBUF and s_buffer_load */
    ISA_SHIFT64 = 1 << 18,       /* reads at most one SGPR or literal, whatever the chip's limit */
    ISA_SATURATES = 1 << 19,     /* takes ISA_CLAMP, though its result is no float */
    ISA_NO_VOP3 = 1 << 20,       /* has its short form alone, without DPP */
    ISA_NO_IMMEDIATE = 1 << 21,  /* a SOPP opcode that ignores its 16 bits */
    ISA_TWO_OFFSETS = 1 << 22,   /* imm holds two 8-bit offsets, in units of the data's size */
    ISA_COMPARE_STORE = 1 << 23, /* the chip takes its data in the other order before gfx11 */
    ISA_IMAGE = 1 << 24,
    ISA_SAMPLES = 1 << 25,      /* an image instruction with a sampler */
    ISA_EXPORT = 1 << 26,       /* a unit of its own */
    ISA_INTERPOLATES = 1 << 27, /* VALU, but with VGPRs for sources and no other form */
    ISA_PARAM_LOAD = 1 << 28,   /* a unit of its own; counts in expcnt */
    ISA_LDS_DMA = 1 << 29, /* both VMEM and VALU; loads from one memory and stores to the other */
    ISA_READS_M0 = 1 << 30,
};

/* What a source holds, which decides its inline constants and whether it takes modifiers. */
enum isa_data {
    ISA_UNUSED,
    ISA_B32,
    ISA_B64,
    ISA_I16,
    ISA_F16,
    ISA_F32,
    ISA_F64,
    ISA_MASK,
    ISA_I16X2, /* a pair's constant is all 32 bits, and is inline only if it is 0 */
    ISA_F16X2, /* takes ISA_NEG, for both halves, but not ISA_ABS */
};

struct isa_op_info {
    uint32_t properties;
    uint16_t swapped; /* the opcode that gives the same with srcs[0] and srcs[1] exchanged, or 0 */
    uint8_t sources[3]; /* of an ALU opcode: enum isa_data */
};

extern const struct isa_op_info isa_ops[ISA_OP_COUNT];

/* Whether the opcode stands for several instructions. */
static inline bool isa_is_sequence(unsigned op)
{
    return op == CALL || op == TABLE_ADDRESS;
}

bool isa_op_exists(const struct isa_target *target, enum isa_op op);
/* The mnemonic on that target, without an encoding suffix. */
const char *isa_op_name(const struct isa_target *target, enum isa_op op);
/* Whether the opcode has an SDWA form wherever its operands are allocated. That form takes no
 * literal, and on gfx8 no source but VGPRs and no scale. */
bool isa_has_sdwa(const struct isa_target *target, enum isa_op op);
/* Whether a VGPR source may have these modifiers of ISA_PART | ISA_SEXT. */
bool isa_takes_part(const struct isa_target *target, enum isa_op op, unsigned source,
                    unsigned part);
/* Whether a constant operand's value needs no literal. */
bool isa_is_inline(enum isa_data data, uint32_t value);

enum { ISA_MAX_EXPCNT = 7 };

/* The immediate of s_waitcnt. A count above its field's range means "no wait". */
int32_t isa_waitcnt(const struct isa_target *target, unsigned vmcnt, unsigned lgkmcnt,
                    unsigned expcnt);

/* Appends the instruction in LLVM's syntax, without an indent or a last newline; a call takes
 * several lines. It need not be legal.
 */
void isa_print_inst(const struct isa_target *target, const struct isa_inst *inst, struct text *out);

/* Skips the jump of a conditional long branch; ISA_NO_OP for s_branch. */
enum isa_op isa_opposite_branch(enum isa_op branch);

#endif
