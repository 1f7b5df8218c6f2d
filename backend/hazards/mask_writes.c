/* In wave64 on gfx11, an SGPR that a VALU has once read as a lane mask may be read stale after any
 * later write. This rule has no reach, so it keeps a set of such SGPRs instead of searching. */
#include "backend/hazards/rules.h"

static void note_mask(uint64_t *masks, const struct mir_inst *inst)
{
    mir_operand mask = inst->isa.srcs[2];
    for (unsigned i = 0; mir_has(inst, ISA_READS_MASK) && i < mask.dwords; i++)
        bitset_add(masks, mask.value + i);
}

static int32_t wait_after_mask_write(const uint64_t *masks, const struct mir_inst *inst)
{
    for (unsigned i = 0; i < ISA_MAX_DEFS && mir_has(inst, ISA_SALU | ISA_VALU); i++) {
        mir_operand def = inst->isa.defs[i];
        for (unsigned k = 0; def.kind == ISA_SGPR && k < def.dwords; k++)
            if (bitset_has(masks, def.value + k))
                return !mir_has(inst, ISA_VALU) ? AWAIT_SALU_SGPRS
                       : def.value == ISA_VCC   ? AWAIT_VALU_VCC
                                                : AWAIT_VALU_SGPRS;
    }
    return 0;
}

void guard_mask_writes(struct mir_function *function)
{
    uint64_t so_far[2] = {0}, anywhere[2] = {0};
    mir_for_each_block (function, block)
        mir_for_each_inst (&function->blocks[block], inst)
            note_mask(anywhere, inst);
    mir_for_each_block (function, index) {
        struct mir_block *block = &function->blocks[index];
        bool may_go_back = block->loop || function->routine_count > 1;
        mir_for_each_inst (block, inst) {
            note_mask(so_far, inst);
            int32_t wait = wait_after_mask_write(may_go_back ? anywhere : so_far, inst);
            if (wait)
                mir_insert_before(block, inst->next,
                                  mir_new_control(function, S_WAITCNT_DEPCTR, wait));
        }
    }
}
