/* Rematerialization. A VGPR that takes an instruction or two to make, from constants, SGPRs and
 * VGPRs that outlive it, can be made again in each block that reads it, rather than held across the
 * block that needs the most registers. */
#include "backend/schedule/schedule.h"

enum { MAX_COST = 2 };

struct recipe {
    const struct mir_inst *inst;
    uint32_t cost;       /* in instructions; 0 if it has no recipe */
    uint32_t last_block; /* in which it arrives */
    bool is_live;        /* in the crowded block */
    bool is_chosen;
    uint32_t remade, remade_in; /* the latest new temporary, and its block */
};

static bool outlives(const struct recipe *recipes, uint32_t source, uint32_t temp)
{
    return recipes[source].is_live && recipes[source].last_block >= recipes[temp].last_block;
}

static bool is_fixed_value(const struct mir_function *function, mir_operand operand)
{
    if (!mir_is_temp(operand) || mir_temp(function, operand.value)->is_mutable)
        return false;
    return operand.kind == ISA_SGPR ||
           (operand.dwords == 1 && mir_temp(function, operand.value)->file == MIR_VGPRS);
}

/* What reads other lanes might find them inactive elsewhere. */
static bool stays_in_lane(const struct mir_inst *inst)
{
    return (mir_has(inst, ISA_VALU) || inst->isa.op == MIR_COPY) && !(inst->isa.flags & ISA_DPP) &&
           !mir_has(inst,
                    ISA_READS_M0 | ISA_ONE_LANE | ISA_ORDERED | ISA_INTERPOLATES | ISA_VMEM) &&
           inst->isa.op != V_PERMLANEX16_B32 && inst->isa.op != V_PERMLANE64_B32;
}

static uint32_t cost_of(const struct mir_function *function, const struct recipe *recipes,
                        const struct mir_inst *inst)
{
    const mir_operand *sources = inst->isa.srcs, def = inst->isa.defs[0];
    if (!stays_in_lane(inst) || def.kind != ISA_VGPR || !is_fixed_value(function, def) ||
        inst->isa.defs[1].kind)
        return 0;
    uint32_t cost = 1;
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++) {
        if (mir_is_register(sources[i]) && !is_fixed_value(function, sources[i]))
            return 0;
        uint32_t source = sources[i].value;
        if (sources[i].kind == ISA_VGPR && !outlives(recipes, source, def.value) &&
            !(i && mir_same(sources[i], sources[i - 1])))
            cost += recipes[source].cost ? recipes[source].cost : MAX_COST;
    }
    return cost <= MAX_COST ? cost : 0;
}

static void find_lives(const struct mir_function *function, struct recipe *recipes,
                       uint32_t crowded)
{
    for (uint32_t temp = 1; temp < function->temps.count; temp++)
        recipes[temp].is_live =
            mir_temp(function, temp)->block <= crowded && mir_temp(function, temp)->reads & KEPT;
    for (uint32_t block = 1; block <= function->block_count; block++) {
        for_each_arrival (function->liveness, block, arrival) {
            recipes[arrival->temp].last_block = block;
            if (block <= crowded)
                recipes[arrival->temp].is_live = arrival->reads & KEPT;
        }
    }
}

/* Nothing in a loop has a recipe: lanes that have left it need the SGPRs of their own iteration. */
static struct recipe *find_recipes(const struct mir_function *function, uint32_t crowded)
{
    struct recipe *recipes =
        ARENA_NEW(&function->context->scratch, struct recipe, function->temps.count);
    find_lives(function, recipes, crowded);
    for (uint32_t index = 1; index <= crowded; index++) {
        const struct mir_block *block = &function->blocks[index];
        for (const struct mir_inst *inst = block->first; inst && !block->loop; inst = inst->next) {
            uint32_t cost = cost_of(function, recipes, inst);
            if (cost) {
                recipes[inst->isa.defs[0].value].inst = inst;
                recipes[inst->isa.defs[0].value].cost = cost;
            }
        }
    }
    return recipes;
}

/* Returns how many it lacks. */
static uint32_t choose(const struct mir_function *function, struct recipe *recipes, uint32_t count)
{
    for (uint32_t cost = 1; cost <= MAX_COST; cost++) {
        for (uint32_t temp = 1; temp < function->temps.count && count; temp++) {
            if (recipes[temp].cost == cost && recipes[temp].is_live) {
                recipes[temp].is_chosen = true;
                count--;
            }
        }
    }
    return count;
}

/* Returns the block's own temporary. It recurses by MAX_COST at most for each of the few that are
 * chosen. */
// NOLINTNEXTLINE(misc-no-recursion)
static uint32_t remake(struct mir_function *function, struct recipe *recipes, uint32_t temp,
                       uint32_t block, struct mir_inst *reader)
{
    if (recipes[temp].remade_in == block)
        return recipes[temp].remade;
    struct mir_inst *inst = ARENA_RAW(&function->context->shader, struct mir_inst, 1);
    *inst = *recipes[temp].inst;
    for (mir_operand *source = inst->isa.srcs; source < inst->isa.srcs + ISA_MAX_SRCS; source++)
        if (source->kind == ISA_VGPR &&
            (recipes[source->value].is_chosen || !outlives(recipes, source->value, temp)))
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
        if (mir_is_temp(*source) && recipes[source->value].is_chosen &&
            mir_temp(function, source->value)->block != block)
            source->value = remake(function, recipes, source->value, block, reader);
    }
}

bool recompute(struct mir_function *function, uint32_t crowded, uint32_t count, uint32_t spare)
{
    struct recipe *recipes = find_recipes(function, crowded);
    if (choose(function, recipes, count + spare) > spare)
        return false;
    mir_for_each_block (function, block) {
        if (block < crowded && !function->blocks[block].loop)
            continue;
        mir_for_each_inst (&function->blocks[block], inst) {
            if (mir_writes_exec(inst))
                break;
            /* A recipe must go on naming temporaries that have entries. */
            mir_operand def = inst->isa.defs[0];
            if (inst->isa.op != MIR_ARGUMENT && !(mir_is_temp(def) && recipes[def.value].cost))
                remake_sources(function, recipes, block, inst);
        }
    }
    recount_reads(function);
    return true;
}
