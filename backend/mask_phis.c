/* Where lanes gather, a phi of masks must take each lane's bit from that lane's own edge. It
 * becomes a mutable mask, which starts at the gate's anchor and which each edge updates under EXEC.
 */
#include "backend/mir.h"

static void append(struct mir_function *function, uint32_t block, unsigned op, mir_operand def,
                   mir_operand a, mir_operand b)
{
    mir_append(&function->blocks[block], mir_new_inst(function, op, def, a, b));
}

/* Gives the active lanes of `merged` the bits of `value`; `start` is what they hold now. */
static void merge(struct mir_function *function, uint32_t block, mir_operand merged,
                  mir_operand start, mir_operand value)
{
    mir_operand exec = mir_exec(function), lanes = exec, updated = mir_updated(merged);
    if (!mir_is_constant(start, 0) && !mir_is_constant(value, UINT32_MAX))
        append(function, block, MIR_MASK_OP(function, S_AND_NOT1), updated, merged, exec);
    if (mir_is_constant(value, 0))
        return;
    if (value.kind != ISA_CONSTANT) {
        lanes = mir_new_temp(function, MIR_SGPRS, function->mask_dwords, block);
        append(function, block, MIR_MASK_OP(function, S_AND), lanes, value, exec);
    }
    append(function, block, MIR_MASK_OP(function, S_OR), updated, merged, lanes);
}

/* A value that exists at the anchor costs nothing on its own edges. */
static mir_operand starting_value(const struct mir_function *function,
                                  const struct mir_block *block, uint32_t anchor,
                                  const struct mir_inst *phi)
{
    mir_operand start = MIR_NONE;
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        mir_operand value = phi->incoming[i];
        if (mir_is_constant(value, 0))
            return value;
        if (value.kind == ISA_CONSTANT ||
            (value.kind && mir_temp(function, value.value)->block <= anchor))
            start = value;
    }
    return start.kind ? start : mir_mask_constant(function, false);
}

static void lower_phi(struct mir_function *function, struct mir_block *block, uint32_t anchor,
                      struct mir_inst *phi)
{
    mir_operand merged = mir_make_mutable(function, phi->isa.defs[0]);
    mir_operand start = starting_value(function, block, anchor, phi);
    for (unsigned i = 0; i < merged.dwords; i++)
        mir_temp(function, merged.value + i)->block = anchor;
    append(function, anchor, MIR_COPY, merged, start, MIR_NONE);
    for (uint32_t i = 0; i < block->predecessor_count; i++)
        if (phi->incoming[i].kind && !mir_same(phi->incoming[i], start))
            merge(function, block->predecessors[i], merged, start, phi->incoming[i]);
    mir_remove(block, phi);
}

void mir_lower_mask_phis(struct mir_function *function, uint32_t block, uint32_t anchor)
{
    mir_for_each_inst (&function->blocks[block], phi) {
        if (!mir_is_phi(phi))
            break;
        if (phi->isa.defs[0].kind == ISA_SGPR)
            lower_phi(function, &function->blocks[block], anchor, phi);
    }
}
