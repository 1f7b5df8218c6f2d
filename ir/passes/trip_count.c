/* How often a counted loop repeats.
 * Method: take each exit test that every iteration meets, and run it on the one counter that it
 *         reads. This covers any step, such as a doubling, at a cost linear in the count. */
#include "ir/passes/trip_count.h"

#include "ir/passes/edit.h"

enum { MAX_DEPTH = 5 };

struct number {
    bool known;
    uint64_t bits;
};

struct trial {
    const struct ir_function *function;
    struct ir_replay *replay;
    uint32_t header;
    ir_value counter; /* the first phi of the header that was met with a constant start */
    struct number count;
};

static const struct number unknown = {false, 0};

static struct number known(uint64_t bits)
{
    return (struct number){true, bits};
}

static struct number outside_value(const struct trial *trial, ir_value value)
{
    const struct ir_inst *inst = ir_inst(trial->function, value);
    if (trial->replay && inst->block) {
        value = ir_replay_value(trial->replay, value);
        inst = ir_inst(ir_builder_function(trial->replay->builder), value);
    }
    return inst->op == IR_const ? known(ir_constant(inst)) : unknown;
}

static ir_value incoming(const struct trial *trial, ir_value phi, uint32_t from)
{
    const struct ir_function *function = trial->function;
    return ir_phi_args(function,
                       ir_inst(function, phi))[ir_edge_index(function, from, trial->header)];
}

static struct number evaluate(struct trial *trial, ir_value value, unsigned depth);

static struct number phi_value(struct trial *trial, ir_value phi)
{
    if (!trial->counter && ir_inst(trial->function, phi)->block == trial->header) {
        trial->count = evaluate(trial, incoming(trial, phi, trial->header - 1), 0);
        trial->counter = trial->count.known ? phi : 0;
    }
    return phi == trial->counter ? trial->count : unknown;
}

static struct number compute(enum ir_op op, unsigned bits, uint64_t a, uint64_t b)
{
    uint64_t sign = (uint64_t)1 << (bits - 1);
    switch (op) {
    case IR_iadd: return known(a + b);
    case IR_isub: return known(a - b);
    case IR_imul: return known(a * b);
    case IR_umul24: return known((a & low_bits(24)) * (b & low_bits(24)));
    case IR_udiv: return b ? known(a / b) : unknown;
    case IR_sdiv: return b && !((a | b) & sign) ? known(a / b) : unknown;
    case IR_and: return known(a & b);
    case IR_or: return known(a | b);
    case IR_not: return known(~a);
    case IR_shl: return known(a << b % bits);
    case IR_lshr: return known(a >> b % bits);
    case IR_ashr: return known(((a ^ sign) >> b % bits) - (sign >> b % bits));
    case IR_ieq: return known(a == b);
    case IR_ine: return known(a != b);
    case IR_ult: return known(a < b);
    case IR_ule: return known(a <= b);
    case IR_slt: return known((a ^ sign) < (b ^ sign));
    case IR_sle: return known((a ^ sign) <= (b ^ sign));
    case IR_zext:
    case IR_trunc: return known(a);
    case IR_sext: return known((a ^ sign) - sign);
    default: return unknown;
    }
}

/* One side can settle a condition such as `i < 4 && !found`. */
static struct number half_known(const struct ir_inst *inst, struct number side)
{
    bool settles = (inst->op == IR_and && !side.bits) || (inst->op == IR_or && side.bits);
    return inst->type == IR_BOOL && settles ? side : unknown;
}

static struct number evaluate(struct trial *trial, ir_value value, unsigned depth)
{
    const struct ir_inst *inst = ir_inst(trial->function, value);
    if (!inst->block || (trial->replay && inst->block < trial->header))
        return outside_value(trial, value);
    if (inst->op == IR_phi)
        return phi_value(trial, value);
    unsigned count = ir_ops[inst->op].argument_count;
    if (depth == MAX_DEPTH || !ir_has(inst, IR_PURE) || count < 1 || count > 2)
        return unknown;
    struct number a = evaluate(trial, inst->args[0], depth + 1);
    struct number b = count == 2 ? evaluate(trial, inst->args[1], depth + 1) : a;
    if (!a.known || !b.known)
        return half_known(inst, a.known ? a : b);
    unsigned bits = ir_type_bits(ir_inst(trial->function, inst->args[0])->type);
    struct number result = compute(inst->op, bits, a.bits, b.bits);
    result.bits &= low_bits(ir_type_bits(inst->type));
    return result;
}

static uint32_t trips_until_exit(struct trial trial, ir_value condition, bool stays_if,
                                 uint32_t limit)
{
    uint32_t latch = ir_block(trial.function, trial.header)->latch;
    for (uint32_t trips = 0; trips <= limit; trips++) {
        struct number outcome = evaluate(&trial, condition, 0);
        if (outcome.known && outcome.bits != stays_if)
            return trips;
        bool is_compound = !ir_has(ir_inst(trial.function, condition), IR_COMPARES);
        if (!trial.count.known || !(outcome.known || is_compound))
            break;
        trial.count = evaluate(&trial, incoming(&trial, trial.counter, latch), 0);
    }
    return IR_UNKNOWN_TRIPS;
}

/* If the only way to one of the latch's dominators is by a branch, the other way leaves. */
struct ir_trips ir_count_trips(const struct ir_function *function, uint32_t header, uint32_t limit,
                               struct ir_replay *replay)
{
    const struct trial trial = {.function = function, .replay = replay, .header = header};
    struct ir_trips trips = {IR_UNKNOWN_TRIPS, 0};
    for (uint32_t index = ir_block(function, header)->latch; index > header;) {
        const struct ir_block *block = ir_block(function, index);
        const struct ir_block *test = ir_block(function, block->dominator);
        if (block->predecessors.count == 1 && test->condition && test->loop == header) {
            bool stays_if = test->successors[0] == index;
            uint32_t count = trips_until_exit(trial, test->condition, stays_if, limit);
            trips = count <= trips.count ? (struct ir_trips){count, index} : trips;
        }
        index = ir_dominator_within(function, index, header);
    }
    return trips;
}
