/* Rematerialization. A VGPR that is made of SGPRs and constants in an instruction or two can be
 * made again in each block that reads it, rather than held across the block that needs the most. */
#include "backend/schedule/schedule.h"

enum { MAX_COST = 2 };

struct recipe {
    const struct mir_inst *inst;
    uint32_t cost; /* in instructions; 0 if it has no recipe */
    bool is_live, is_chosen;
    uint32_t remade, remade_in; /* the latest new temporary, and its block */
};

static uint32_t cost_of(const struct mir_function *function, const struct recipe *recipes,
                        const struct mir_inst *inst)
{
    mir_operand def = inst->isa.defs[0];
    if ((!mir_has(inst, ISA_VALU) && inst->isa.op != MIR_COPY) || def.marks != MIR_TEMP ||
        def.dwords != 1 || inst->isa.defs[1].kind || inst->isa.flags & ISA_DPP ||
        mir_has(inst, ISA_READS_M0 | ISA_ONE_LANE | ISA_ORDERED) ||
        mir_temp(function, def.value)->file != MIR_VGPRS ||
        mir_temp(function, def.value)->is_mutable)
        return 0;
    uint32_t cost = 1;
    for (const mir_operand *source = inst->isa.srcs; source < inst->isa.srcs + ISA_MAX_SRCS;
         source++) {
        if (!mir_is_register(*source))
            continue;
        if (!mir_is_temp(*source) || mir_temp(function, source->value)->is_mutable)
            return 0;
        if (source->kind == ISA_VGPR &&
            (source == inst->isa.srcs || !mir_same(*source, source[-1])))
            cost += recipes[source->value].cost ? recipes[source->value].cost : MAX_COST;
    }
    return cost <= MAX_COST ? cost : 0;
}

/* Nothing in a loop has a recipe: lanes that have left it need the SGPRs of their own iteration. */
static struct recipe *find_recipes(const struct mir_function *function, uint32_t crowded)
{
    struct recipe *recipes =
        ARENA_NEW(&function->context->scratch, struct recipe, function->temps.count);
    for (uint32_t index = 1; index < crowded; index++) {
        const struct mir_block *block = &function->blocks[index];
        for (const struct mir_inst *inst = block->first; inst && !block->loop; inst = inst->next) {
            uint32_t cost = cost_of(function, recipes, inst), temp = inst->isa.defs[0].value;
            if (cost)
                recipes[temp] =
                    (struct recipe){inst, cost, .is_live = mir_temp(function, temp)->reads & KEPT};
        }
        for_each_arrival (function->liveness, index + 1, arrival)
            recipes[arrival->temp].is_live = arrival->reads;
    }
    return recipes;
}

static bool choose(const struct mir_function *function, struct recipe *recipes, uint32_t count)
{
    for (uint32_t cost = 1; cost <= MAX_COST; cost++) {
        for (uint32_t temp = 1; temp < function->temps.count && count; temp++) {
            if (recipes[temp].cost == cost && recipes[temp].is_live) {
                recipes[temp].is_chosen = true;
                count--;
            }
        }
    }
    return !count;
}

/* Returns the block's own temporary. It recurses no deeper than MAX_COST. */
// NOLINTNEXTLINE(misc-no-recursion)
static uint32_t remake(struct mir_function *function, struct recipe *recipes, uint32_t temp,
                       uint32_t block, struct mir_inst *reader)
{
    if (recipes[temp].remade_in == block)
        return recipes[temp].remade;
    struct mir_inst *inst = ARENA_RAW(&function->context->shader, struct mir_inst, 1);
    *inst = *recipes[temp].inst;
    for (mir_operand *source = inst->isa.srcs; source < inst->isa.srcs + ISA_MAX_SRCS; source++)
        if (source->kind == ISA_VGPR)
            source->value = remake(function, recipes, source->value, block, reader);
    inst->isa.defs[0].value = mir_new_temp(function, MIR_VGPRS, 1, block).value;
    mir_insert_before(&function->blocks[block], reader, inst);
    recipes[temp].remade_in = block;
    return recipes[temp].remade = inst->isa.defs[0].value;
}

static void remake_sources(struct mir_function *function, struct recipe *recipes, uint32_t block,
                           struct mir_inst *reader)
{
    for (unsigned i = 0; i < mir_source_count(reader); i++) {
        mir_operand *source =
            i < ISA_MAX_SRCS ? &reader->isa.srcs[i] : &reader->isa.addresses[i - ISA_MAX_SRCS];
        if (mir_is_temp(*source) && recipes[source->value].is_chosen)
            source->value = remake(function, recipes, source->value, block, reader);
    }
}

bool recompute(struct mir_function *function, uint32_t crowded, uint32_t count)
{
    struct recipe *recipes = find_recipes(function, crowded);
    if (!choose(function, recipes, count))
        return false;
    mir_for_each_block (function, block) {
        if (block < crowded && !function->blocks[block].loop)
            continue;
        mir_for_each_inst (&function->blocks[block], inst) {
            if (mir_writes_exec(inst))
                break;
            if (inst->isa.op != MIR_ARGUMENT)
                remake_sources(function, recipes, block, inst);
        }
    }
    recount_reads(function);
    return true;
}
