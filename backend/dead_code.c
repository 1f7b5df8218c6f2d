/* Count the reads of each temporary, and remove the instructions whose results have none: mostly
 * those that a pattern absorbed.
 * Needs:  wave edges.
 * Leaves: the function's liveness, and each instruction's `growth`.
 * Method: one walk backward. What a loop's phis read is taken as needed, since the middle end has
 *         already removed dead cycles. */
#include "backend/liveness.h"

struct sweeper {
    struct mir_temp *temps;
    struct tracer *tracer;
    uint32_t block;
};

static inline void count_read(const struct sweeper *s, struct mir_inst *reader, mir_operand source)
{
    if (!mir_is_temp(source))
        return;
    struct mir_temp *temp = &s->temps[source.value], *end = temp + source.dwords;
    do {
        if (temp->block != s->block)
            trace_import(s->tracer, (uint32_t)(temp - s->temps), s->block, reader);
        else if (!temp->reads++)
            reader->growth[temp->file]--;
    } while (++temp < end);
}

static inline void count_def(const struct sweeper *s, struct mir_inst *inst, mir_operand def)
{
    if (def.marks != MIR_TEMP) {
        count_read(s, inst, def);
        return;
    }
    const struct mir_temp *temp = &s->temps[def.value], *end = temp + def.dwords;
    do {
        if (temp->reads)
            inst->growth[temp->file]++;
        if (temp->reads & KEPT)
            trace_life(s->tracer, (uint32_t)(temp - s->temps));
    } while (++temp < end);
}

static void count_operands(const struct sweeper *s, struct mir_inst *inst)
{
    const struct isa_inst *isa = &inst->isa;
    memset(inst->growth, 0, sizeof inst->growth);
    count_def(s, inst, isa->defs[0]);
    count_def(s, inst, isa->defs[1]);
    count_read(s, inst, isa->srcs[0]);
    count_read(s, inst, isa->srcs[1]);
    count_read(s, inst, isa->srcs[2]);
    count_read(s, inst, isa->srcs[3]);
    for (unsigned i = 0; i < isa->address_count; i++)
        count_read(s, inst, isa->addresses[i]);
}

static void keep_phi_input(const struct sweeper *s, mir_operand input)
{
    for (uint32_t temp = input.value; temp < input.value + input.dwords; temp++) {
        if (s->temps[temp].block == s->block)
            s->temps[temp].reads |= KEPT;
        else
            trace_import(s->tracer, temp, s->block, NULL);
    }
}

static inline bool is_needed(const struct sweeper *s, mir_operand def)
{
    if (!mir_is_temp(def))
        return def.kind;
    unsigned i = 0;
    while (!s->temps[def.value + i].reads)
        if (++i == def.dwords)
            return false;
    return true;
}

static bool has_effect(const struct mir_inst *inst)
{
    if (mir_has(inst, ISA_MAY_STORE | ISA_ORDERED | ISA_WRITES_EXEC | ISA_EXPORT))
        return true;
    return mir_has(inst, ISA_MAY_LOAD) && mir_access(inst) &&
           mir_access(inst)->flags & (IR_VOLATILE | IR_ATOMIC);
}

static void sweep(struct mir_function *function, struct tracer *tracer, uint32_t index)
{
    const struct sweeper s = {function->temps.items, tracer, index};
    struct mir_block *block = &function->blocks[index];
    for (const struct mir_inst *phi = mir_fed_phis(function, block); mir_is_phi(phi);
         phi = phi->next)
        if (mir_is_temp(phi->incoming[block->edge]))
            keep_phi_input(&s, phi->incoming[block->edge]);
    bool scc_needed = mir_branches_on_scc(block);
    mir_for_each_inst_reverse (block, inst) {
        if (!is_needed(&s, inst->isa.defs[0]) && !is_needed(&s, inst->isa.defs[1]) &&
            !(scc_needed && mir_has(inst, ISA_WRITES_SCC)) && !has_effect(inst)) {
            if (inst->previous)
                inst->previous->bundled &= inst->bundled;
            mir_remove(block, inst);
            continue;
        }
        if (mir_has(inst, ISA_READS_SCC | ISA_WRITES_SCC))
            scc_needed = mir_has(inst, ISA_READS_SCC);
        count_operands(&s, inst);
    }
}

void mir_remove_dead_code(struct mir_function *function)
{
    struct tracer *tracer = start_tracing(function);
    for (uint32_t block = function->block_count - 1; block; block--) {
        sweep(function, tracer, block);
        if (function->blocks[block].latch)
            trace_past_loop(tracer, block);
    }
}

void recount_reads(struct mir_function *function)
{
    for (uint32_t temp = 1; temp < function->temps.count; temp++)
        mir_temp(function, temp)->reads = 0;
    mir_remove_dead_code(function);
}
