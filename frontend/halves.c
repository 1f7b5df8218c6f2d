/* Packed math. Where a SPIR-V instruction has just done the same to two neighbouring components of
 * a 16-bit vector, does it again to both at once, and leaves the first version as dead code. So
 * whatever expands into additions, products, minima and maxima is packed without knowing of it.
 * Between instructions values are still halves; the builder sees through those of one dword. */
#include "frontend/emit.h"

/* Bounds the work on an expansion that uses its values many times. */
enum { MAX_PAIRS = 64 };

static const uint8_t packed_ops[IR_OP_COUNT] = {
    [IR_fadd] = IR_pk_fadd, [IR_fmul] = IR_pk_fmul, [IR_ffma] = IR_pk_ffma, [IR_fmin] = IR_pk_fmin,
    [IR_fmax] = IR_pk_fmax, [IR_iadd] = IR_pk_iadd, [IR_isub] = IR_pk_isub, [IR_imul] = IR_pk_imul,
};

struct packer {
    struct reader *reader;
    ir_value first_new;
    unsigned pairs;
};

static bool can_pair(const struct packer *packer, ir_value low, ir_value high)
{
    const struct ir_inst *a = ir_inst(packer->reader->output, low);
    const struct ir_inst *b = ir_inst(packer->reader->output, high);
    return min_u32(low, high) >= packer->first_new && low != high && a->op == b->op &&
           a->flags == b->flags && packed_ops[a->op] && packer->pairs < MAX_PAIRS;
}

static ir_value pair(struct packer *packer, ir_value low, ir_value high)
{
    struct reader *r = packer->reader;
    struct ir_inst a = *ir_inst(r->output, low), b = *ir_inst(r->output, high);
    if (a.op == IR_fneg && b.op == IR_fneg)
        return op_int(r, IR_xor, pair(packer, a.args[0], b.args[0]), IR_SIGNS_OF_HALVES);
    if (!can_pair(packer, low, high))
        return op2(r, IR_pack16, low, high);
    packer->pairs++;
    /* The builder has sorted the arguments, perhaps not alike. */
    bool crossed = ir_has(&a, IR_COMMUTES) && (ir_whole_dword(r->builder, a.args[0], b.args[1]) ||
                                               ir_whole_dword(r->builder, a.args[1], b.args[0]));
    for (unsigned i = 0; i < ir_ops[a.op].argument_count; i++)
        a.args[i] = pair(packer, a.args[i], b.args[crossed && i < 2 ? 1 - i : i]);
    a.op = packed_ops[a.op];
    a.type = IR_B32;
    return ir_emit(r->builder, &a, NULL);
}

void spv_pack_halves(struct reader *r, struct id *result, ir_value first_new)
{
    if (!r->module->has_packed_math || !r->module->optimize || result->type->kind != TYPE_VECTOR)
        return;
    uint32_t count = result->type->scalar_count;
    ir_value *values = spv_new_values(r, count);
    memcpy(values, result->values, count * sizeof *values);
    for (uint32_t i = 0; i + 1 < count; i += 2) {
        struct packer packer = {r, first_new, 0};
        if (!can_pair(&packer, values[i], values[i + 1]))
            continue;
        ir_value both = pair(&packer, values[i], values[i + 1]);
        spv_regroup(r, &both, 1, IR_B16, &values[i]);
    }
    result->values = values;
}
