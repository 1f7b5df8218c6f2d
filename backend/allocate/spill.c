/* Spilling. A spilled temporary lives in a slot for its whole life. Copies and phis reach slots by
 * themselves; any other instruction gets a short-lived stand-in, copied in before it or out after.
 */
#include "backend/allocate/allocate.h"

struct usage {
    uint32_t first, last;
    uint64_t weight;
};

static void note(struct usage *usages, mir_operand operand, uint32_t position, uint64_t weight)
{
    for (unsigned i = 0; mir_is_temp(operand) && i < operand.dwords; i++) {
        struct usage *usage = &usages[operand.value + i];
        usage->first = usage->weight ? usage->first : position;
        usage->last = position;
        usage->weight += weight;
    }
}

/* A guess at how often a block runs. */
static uint64_t frequency(const struct mir_function *function, const struct mir_block *block)
{
    uint64_t runs = 1;
    for (uint32_t loop = block->loop; loop && runs < 512; loop = function->blocks[loop].outer_loop)
        runs *= 8;
    return runs;
}

const uint64_t *spill_costs(const struct mir_function *function)
{
    struct arena *arena = &function->context->scratch;
    struct usage *usages = ARENA_NEW(arena, struct usage, function->temps.count);
    uint32_t position = 0;
    mir_for_each_block (function, index) {
        const struct mir_block *block = &function->blocks[index];
        uint64_t runs = frequency(function, block);
        mir_for_each_inst (block, inst) {
            position++;
            for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
                note(usages, inst->isa.defs[i], position, runs);
            for (unsigned i = 0; i < mir_source_count(inst); i++)
                note(usages, *mir_source(inst, i), position, runs);
        }
        for (const struct mir_inst *phi = mir_fed_phis(function, block); mir_is_phi(phi);
             phi = phi->next)
            note(usages, phi->incoming[block->edge], position, runs);
    }
    uint64_t *costs = ARENA_RAW(arena, uint64_t, function->temps.count);
    for (uint32_t temp = 1; temp < function->temps.count; temp++)
        costs[temp] =
            (usages[temp].weight << 16) / (usages[temp].last - usages[temp].first + 1) + 1;
    return costs;
}

struct spiller {
    struct mir_function *function;
    uint32_t block;
};

static bool is_in_slot(const struct spiller *s, mir_operand operand)
{
    return mir_is_temp(operand) && mir_temp(s->function, operand.value)->file >= MIR_SGPR_SLOTS;
}

static mir_operand stand_in_for(struct spiller *s, mir_operand spilled)
{
    enum mir_file file = spilled.kind == ISA_SGPR ? MIR_SGPRS : MIR_VGPRS;
    mir_operand stand_in = mir_new_temp(s->function, file, spilled.dwords, s->block);
    for (unsigned i = 0; i < spilled.dwords; i++)
        mir_temp(s->function, stand_in.value + i)->unspillable = true;
    return stand_in;
}

static void insert_copy(struct spiller *s, struct mir_inst *position, mir_operand to,
                        mir_operand from)
{
    struct mir_inst *copy = mir_new_inst(s->function, MIR_COPY, to, from, MIR_NONE);
    mir_insert_before(&s->function->blocks[s->block], position, copy);
    if (copy->previous)
        copy->previous->bundled = false;
}

/* Points every operand that lies within `spilled` at the stand-in. */
static void redirect(mir_operand *operands, unsigned count, mir_operand spilled,
                     mir_operand stand_in)
{
    for (unsigned i = 0; i < count; i++)
        if (mir_is_temp(operands[i]) && operands[i].value >= spilled.value &&
            operands[i].value + operands[i].dwords <= spilled.value + spilled.dwords)
            operands[i].value += stand_in.value - spilled.value;
}

static void reload(struct spiller *s, struct mir_inst *inst, mir_operand spilled)
{
    spilled.marks = MIR_TEMP;
    spilled.modifiers = 0;
    /* With all lanes on, a load would wreck what inactive lanes keep in the stand-in's register. */
    struct mir_inst *position = inst;
    while (spilled.kind == ISA_VGPR && inst->whole_wave && !mir_has(position, ISA_WRITES_EXEC))
        position = position->previous;
    mir_operand stand_in = stand_in_for(s, spilled), def = inst->isa.defs[0];
    insert_copy(s, position, stand_in, spilled);
    redirect(inst->isa.srcs, ISA_MAX_SRCS, spilled, stand_in);
    redirect(inst->isa.addresses, inst->isa.address_count, spilled, stand_in);
    if (def.marks & MIR_UPDATE && mir_overlap(def, spilled)) {
        redirect(inst->isa.defs, 1, spilled, mir_make_mutable(s->function, stand_in));
        mir_operand result = inst->isa.defs[0];
        result.marks = MIR_TEMP;
        insert_copy(s, inst->next, def, result);
    }
}

static mir_operand whole_tuple(const struct spiller *s, mir_operand operand)
{
    const struct mir_temp *temp = mir_temp(s->function, operand.value);
    operand.value -= temp->index;
    operand.dwords = temp->dwords;
    return operand;
}

static void rewrite(struct spiller *s, struct mir_inst *inst)
{
    mir_operand first = inst->isa.defs[0];
    if (first.marks & MIR_UPDATE && is_in_slot(s, first))
        reload(s, inst, whole_tuple(s, first));
    for (unsigned i = 0; i < mir_source_count(inst); i++)
        if (is_in_slot(s, *mir_source(inst, i)))
            reload(s, inst, *mir_source(inst, i));
    for (mir_operand *def = inst->isa.defs; def < inst->isa.defs + ISA_MAX_DEFS; def++) {
        if (!is_in_slot(s, *def))
            continue;
        mir_operand stand_in = stand_in_for(s, *def);
        insert_copy(s, inst->next, *def, stand_in);
        *def = stand_in;
    }
}

void spill(struct mir_function *function, const bool *evicted)
{
    for (uint32_t temp = 1; temp < function->temps.count; temp++) {
        struct mir_temp *info = mir_temp(function, temp);
        if (!evicted[temp])
            continue;
        info->file = info->file == MIR_SGPRS ? MIR_SGPR_SLOTS : MIR_VGPR_SLOTS;
        function->kernel->spilled_sgprs += info->file == MIR_SGPR_SLOTS;
        function->kernel->spilled_vgprs += info->file == MIR_VGPR_SLOTS;
        if (info->file == MIR_VGPR_SLOTS && !function->kernel->scratch_bytes)
            mir_enable_scratch(function);
    }
    mir_for_each_block (function, block) {
        struct spiller spiller = {function, block};
        mir_for_each_inst (&function->blocks[block], inst)
            if (inst->isa.op != MIR_COPY && inst->isa.op != MIR_PHI && inst->isa.op != MIR_ARGUMENT)
                rewrite(&spiller, inst);
    }
}
