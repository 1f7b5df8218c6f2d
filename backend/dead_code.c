/* Remove instructions whose results nothing reads: mostly those that a pattern absorbed.
 * Method: one walk backward. What a loop's phis read is taken as needed, since the middle end has
 *         already removed dead cycles. */
#include "backend/mir.h"

static void need(bool *needed, mir_operand operand)
{
    if (mir_is_temp(operand))
        memset(needed + operand.value, true, operand.dwords);
}

static bool is_needed(const bool *needed, mir_operand def)
{
    if (!mir_is_temp(def))
        return def.kind;
    for (unsigned i = 0; i < def.dwords; i++)
        if (needed[def.value + i])
            return true;
    return false;
}

static bool has_effect(const struct mir_inst *inst)
{
    if (mir_has(inst, ISA_MAY_STORE | ISA_ORDERED | ISA_WRITES_EXEC | ISA_EXPORT))
        return true;
    return mir_has(inst, ISA_MAY_LOAD) && mir_access(inst) &&
           mir_access(inst)->flags & (IR_VOLATILE | IR_ATOMIC);
}

static void need_phi_inputs(const struct mir_function *function, uint32_t index, bool *needed)
{
    const struct mir_block *block = &function->blocks[index];
    for (const struct mir_inst *phi = mir_fed_phis(function, block); mir_is_phi(phi);
         phi = phi->next)
        need(needed, phi->incoming[block->edge]);
}

static void sweep(struct mir_function *function, uint32_t index, bool *needed)
{
    struct mir_block *block = &function->blocks[index];
    bool scc_needed = block->branch && isa_ops[block->branch].properties & ISA_READS_SCC;
    need_phi_inputs(function, index, needed);
    mir_for_each_inst_reverse (block, inst) {
        if (!is_needed(needed, inst->isa.defs[0]) && !is_needed(needed, inst->isa.defs[1]) &&
            !(scc_needed && mir_has(inst, ISA_WRITES_SCC)) && !has_effect(inst)) {
            mir_remove(block, inst);
            continue;
        }
        scc_needed = mir_has(inst, ISA_READS_SCC) || (scc_needed && !mir_has(inst, ISA_WRITES_SCC));
        for (unsigned i = 0; i < mir_source_count(inst); i++)
            need(needed, *mir_source(inst, i));
    }
}

void mir_remove_dead_code(struct mir_function *function)
{
    bool *needed = ARENA_NEW(&function->context->scratch, bool, function->temps.count);
    for (uint32_t block = function->block_count - 1; block; block--)
        sweep(function, block, needed);
}
