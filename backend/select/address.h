/* Turning an access's base and offsets into the operands of a vector memory instruction. */
#ifndef BACKEND_SELECT_ADDRESS_H
#define BACKEND_SELECT_ADDRESS_H

#include "backend/select/selector.h"

/* The kinds of instruction that reach memory. */
enum path { PATH_BUFFER, PATH_GLOBAL, PATH_SCRATCH, PATH_LDS, PATH_COUNT };

struct address {
    enum path path;
    const struct ir_access *access;
    struct ir_location location;
    mir_operand base[4]; /* a descriptor, or the halves of a global address */
    mir_operand offset;  /* may be absent */
    int64_t constant;
    bool no_immediate; /* the constant must all go in registers */
};

struct address address_of(struct selector *s, const struct ir_inst *inst);
/* Emits `op` for `size_bytes` that start `skip_bytes` into the access. */
struct mir_inst *emit_access(struct selector *s, const struct address *address, uint32_t skip_bytes,
                             uint32_t size_bytes, enum isa_op op, mir_operand def,
                             mir_operand data);

/* lds_pairs.c. Returns false unless a load or store in LDS is one of a pair. */
bool select_lds_pair(struct selector *s, const struct ir_inst *inst, mir_operand *out);

#endif
