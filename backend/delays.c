/* Tell gfx11 which instructions must wait for an ALU result. Without s_delay_alu the result is
 * still right, but the wave stalls inside the ALU, where it blocks the others. Needs:  the final
 * instructions. Method: one walk through each block, remembering the last few producers. */
#include "backend/mir.h"

/* How many producers of each kind a delay can name, and the number of the nearest. */
enum { VALU_REACH = 4, TRANS_REACH = 3, VALU_DEP_1 = 1, TRANS_DEP_1 = 5, SALU_CYCLE_1 = 9 };
/* Issue slots after which a result is there anyway. */
enum { VALU_LATENCY = 5, TRANS_LATENCY = 10 };
/* One s_delay_alu can carry a second delay, for an instruction at most this far after the first. */
enum { MAX_SKIP = 5, SKIP_SHIFT = 4, SECOND_SHIFT = 7 };

/* The nearest first; NULL for one that is known to be done. */
struct producers {
    const struct mir_inst *insts[VALU_REACH];
    uint32_t times[VALU_REACH];
};

struct delayer {
    struct mir_function *function;
    struct mir_block *block;
    struct producers valu, trans;
    uint32_t time;
    struct mir_inst *open; /* a delay with room for a second */
    uint32_t open_time;
};

static bool feeds(const struct mir_inst *producer, const struct mir_inst *consumer)
{
    return mir_reads(consumer, producer->isa.defs[0]) ||
           (producer->isa.defs[1].kind && mir_reads(consumer, producer->isa.defs[1]));
}

/* Returns how many producers back the nearest needed one is, or 0. Each kind finishes in order. */
static unsigned take_dependency(const struct delayer *d, struct producers *producers,
                                unsigned reach, unsigned latency, const struct mir_inst *consumer)
{
    for (unsigned i = 0; i < reach && d->time - producers->times[i] < latency; i++) {
        if (!producers->insts[i] || !feeds(producers->insts[i], consumer))
            continue;
        for (unsigned older = i; older < VALU_REACH; older++)
            producers->insts[older] = NULL;
        return i + 1;
    }
    return 0;
}

static void remember(const struct delayer *d, struct producers *producers,
                     const struct mir_inst *inst)
{
    for (unsigned i = VALU_REACH - 1; i; i--) {
        producers->insts[i] = producers->insts[i - 1];
        producers->times[i] = producers->times[i - 1];
    }
    producers->insts[0] = inst;
    producers->times[0] = d->time;
}

static void delay(struct delayer *d, struct mir_inst *consumer, unsigned kind)
{
    if (d->open && d->time - d->open_time <= MAX_SKIP) {
        d->open->isa.imm |=
            (int32_t)((d->time - d->open_time) << SKIP_SHIFT | kind << SECOND_SHIFT);
        d->open = NULL;
        return;
    }
    d->open = mir_insert_before(d->block, consumer,
                                mir_new_control(d->function, S_DELAY_ALU, (int32_t)kind));
    d->open_time = d->time;
}

static void visit_valu(struct delayer *d, struct mir_inst *inst, const struct mir_inst *previous)
{
    unsigned trans = take_dependency(d, &d->trans, TRANS_REACH, TRANS_LATENCY, inst);
    unsigned valu = take_dependency(d, &d->valu, VALU_REACH, VALU_LATENCY, inst);
    if (trans)
        delay(d, inst, TRANS_DEP_1 + trans - 1);
    if (valu)
        delay(d, inst, VALU_DEP_1 + valu - 1);
    if (!trans && !valu && previous && mir_has(previous, ISA_SALU) && feeds(previous, inst))
        delay(d, inst, SALU_CYCLE_1);
    remember(d, mir_has(inst, ISA_TRANS) ? &d->trans : &d->valu, inst);
}

void mir_insert_delays(struct mir_function *function)
{
    if (!isa_has(function->target, ISA_DELAY_ALU))
        return;
    mir_for_each_block (function, index) {
        struct delayer d = {.function = function, .block = &function->blocks[index]};
        mir_for_each_inst (d.block, inst) {
            if (mir_has(inst, ISA_VALU))
                visit_valu(&d, inst, inst->previous);
            else if (isa_is_sequence(inst->isa.op) || mir_awaits_valu(inst))
                d = (struct delayer){.function = function, .block = d.block, .time = d.time};
            d.time++;
        }
    }
}
