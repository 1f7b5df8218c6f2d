/* What the decoders of the scalar, vector and memory formats share. */
#ifndef SIM_DECODE_H
#define SIM_DECODE_H

#include "machine.h"

struct decoder {
    struct machine *machine;
    struct program *program;
    enum generation generation;
    struct instruction *instruction;
    uint64_t word; /* the dwords that the format has, without any that extend it */
    bool has_literal;
    uint32_t literal;
};

/* Takes the next dword into the instruction. */
uint32_t take_dword(struct decoder *);
void take_second_dword(struct decoder *);
const struct operation *set_opcode(struct decoder *, enum format, unsigned number);
unsigned type_dwords(const struct decoder *, enum type);

/* `code` is an operand field: 0 to 255 for scalars and constants, from 256 for VGPRs. */
struct operand decode_source(struct decoder *, unsigned code, enum type);
struct operand decode_registers(struct decoder *, unsigned code, unsigned dwords);
struct operand decode_result(struct decoder *, unsigned code, enum type);
struct operand fixed_register(unsigned reg, unsigned dwords);
bool is_null_register(const struct decoder *, unsigned code);

/* gfx12's scope field becomes glc and dlc. */
void set_scope(struct decoder *, unsigned position);
bool atomic_returns(const struct decoder *);

void decode_sop1(struct decoder *);
void decode_sop2(struct decoder *);
void decode_sopk(struct decoder *);
void decode_sopc(struct decoder *);
void decode_sopp(struct decoder *);
void decode_vop1(struct decoder *);
void decode_vop2(struct decoder *);
void decode_vopc(struct decoder *);
void decode_vop3(struct decoder *);
void decode_vop3p(struct decoder *);
void decode_vopd(struct decoder *);
void decode_smem(struct decoder *);
void decode_ds(struct decoder *);
void decode_mubuf(struct decoder *);
void decode_mtbuf(struct decoder *);
void decode_flat(struct decoder *);
void decode_mimg(struct decoder *);
void decode_vbuffer(struct decoder *);
void decode_vflat(struct decoder *);
void decode_vimage(struct decoder *);
void decode_vsample(struct decoder *);
void decode_export(struct decoder *);
void decode_vintrp(struct decoder *);
/* For a VOP3 instruction whose opcode is set. */
void decode_long_vintrp(struct decoder *);
void decode_vinterp(struct decoder *);
void decode_ldsdir(struct decoder *);

enum { LITERAL_CODE = 255, VECTOR_SCOPE_POSITION = 50 };

#endif
