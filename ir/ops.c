/* The table of operations, from ir/ops.def. */
#include "ir/ir.h"

enum {
    PURE = IR_PURE,
    COMMUTES = IR_COMMUTES,
    COMPARES = IR_COMPARES,
    FLOAT = IR_FLOAT,
    LOWERED = IR_LOWERED,
    CONVERGENT = IR_CONVERGENT,
    UNIFORM = IR_UNIFORM,
    PER_LANE = IR_PER_LANE,
    READS = IR_READS,
    WRITES = IR_WRITES,
    ROOT = IR_ROOT,
    PACKED = IR_PACKED,
    LISTS = IR_TAKES_LISTS,
};

const struct ir_op_info ir_ops[IR_OP_COUNT] = {
    {"none", 0, 0},
#define OP(name, arguments, properties) {#name, arguments, properties},
#include "ir/ops.def"
#undef OP
};
