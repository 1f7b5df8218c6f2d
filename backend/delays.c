/* Tell gfx11 which instructions must wait for an ALU result. Without s_delay_alu the result is
 * still right, but the wave stalls inside the ALU, where it blocks the others.
 * Needs:  the final instructions.
 * Method: one walk through each block, with a clock. An instruction names the source that is ready
 *         last, if that is still to come, and the clock moves on to that time. */
#include "backend/mir.h"

enum unit { VALU, TRANS, SALU, UNIT_COUNT };

static const struct {
    uint8_t latency;
    uint8_t nearest, reach; /* the code for the latest result, and how many codes there are */
} units[UNIT_COUNT] = {[VALU] = {5, 1, 4}, [TRANS] = {10, 5, 3}, [SALU] = {2, 9, 1}};

enum { LONGEST_LATENCY = 10 };
/* One s_delay_alu can carry a second delay, for an instruction at most this far after the first. */
enum { MAX_SKIP = 5, SKIP_SHIFT = 4, SECOND_SHIFT = 7 };

struct result {
    uint32_t ready;
    uint8_t unit, serial; /* among its unit's instructions, modulo 256 */
};

struct delayer {
    struct mir_function *function;
    struct mir_block *block;
    uint32_t cycle;
    uint8_t issued[UNIT_COUNT];
    struct mir_inst *open; /* a delay with room for a second */
    uint32_t skip;         /* the instructions since then */
    struct result *registers;
};

static inline struct result *results_in(const struct delayer *d, const mir_operand *operand)
{
    return d->registers + operand->value + (operand->kind == ISA_VGPR ? ISA_SGPR_NUMBERS : 0);
}

static inline void find_latest(const struct delayer *d, const mir_operand *source,
                               struct result *latest)
{
    if (!mir_is_register(*source))
        return;
    const struct result *first = results_in(d, source), *last = first + source->dwords - 1;
    if (first->ready > latest->ready) /* an ALU operand is at most two dwords */
        *latest = *first;
    if (last->ready > latest->ready)
        *latest = *last;
}

static void delay(struct delayer *d, struct mir_inst *consumer, unsigned code)
{
    if (d->open && d->skip <= MAX_SKIP) {
        d->open->isa.imm |= (int32_t)(d->skip << SKIP_SHIFT | code << SECOND_SHIFT);
        d->open = NULL;
        return;
    }
    d->open = mir_insert_before(d->block, consumer,
                                mir_new_control(d->function, S_DELAY_ALU, (int32_t)code));
    d->skip = 0;
}

static inline void await_sources(struct delayer *d, struct mir_inst *inst)
{
    struct result latest = {.ready = d->cycle};
    find_latest(d, &inst->isa.srcs[0], &latest);
    find_latest(d, &inst->isa.srcs[1], &latest);
    find_latest(d, &inst->isa.srcs[2], &latest);
    for (unsigned i = 3; inst->isa.address_count && i < mir_source_count(inst); i++)
        find_latest(d, mir_source(inst, i), &latest);
    if (latest.ready == d->cycle)
        return;
    uint8_t newer = (uint8_t)(d->issued[latest.unit] - latest.serial);
    if (newer < units[latest.unit].reach)
        delay(d, inst, units[latest.unit].nearest + newer);
    d->cycle = latest.ready;
}

static inline void note_result(const struct delayer *d, const mir_operand *def,
                               struct result result)
{
    if (def->kind)
        results_in(d, def)[0] = results_in(d, def)[def->dwords - 1] = result;
}

static inline void issue(struct delayer *d, const struct mir_inst *inst, enum unit unit)
{
    struct result result = {d->cycle + units[unit].latency, (uint8_t)unit, ++d->issued[unit]};
    note_result(d, &inst->isa.defs[0], result);
    note_result(d, &inst->isa.defs[1], result);
}

static void visit_block(struct delayer *d)
{
    d->cycle += LONGEST_LATENCY;
    d->open = NULL;
    for (struct mir_inst *inst = d->block->first; inst; inst = inst->next, d->cycle++, d->skip++) {
        if (mir_has(inst, ISA_VALU)) {
            await_sources(d, inst);
            issue(d, inst, mir_has(inst, ISA_TRANS) ? TRANS : VALU);
        } else if (mir_awaits_valu(inst)) {
            d->cycle += LONGEST_LATENCY;
        } else if (isa_is_sequence(inst->isa.op)) {
            d->cycle += LONGEST_LATENCY;
            d->open = NULL;
        } else if (mir_has(inst, ISA_SALU)) {
            issue(d, inst, SALU);
        }
    }
}

void mir_insert_delays(struct mir_function *function)
{
    if (!isa_has(function->target, ISA_DELAY_ALU))
        return;
    struct delayer d = {.function = function};
    d.registers = ARENA_NEW(&function->context->scratch, struct result,
                            ISA_SGPR_NUMBERS + function->kernel->vgprs);
    mir_for_each_block (function, index) {
        d.block = &function->blocks[index];
        visit_block(&d);
    }
}
