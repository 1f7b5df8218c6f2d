/* On gfx11.5, a wave that exports must run at a raised priority, and drop it after each run of
 * exports until they are done. */
#include "backend/hazards/rules.h"

enum { RAISED = 2 };

static void insert(struct mir_function *function, struct mir_block *block, struct mir_inst *before,
                   enum isa_op op, int32_t imm)
{
    mir_insert_before(block, before, mir_new_control(function, op, imm));
}

static void yield_to_exports(struct mir_function *function, struct mir_block *block,
                             struct mir_inst *before)
{
    bool goes_on = !before || before->isa.op != S_ENDPGM;
    insert(function, block, before, S_SETPRIO, 0);
    if (goes_on)
        insert(function, block, before, S_WAITCNT_EXPCNT, 0);
    insert(function, block, before, S_NOP, 0);
    insert(function, block, before, S_NOP, 0);
    if (goes_on)
        insert(function, block, before, S_SETPRIO, RAISED);
}

void guard_export_priority(struct mir_function *function)
{
    if (!isa_has(function->target, ISA_EXPORT_PRIORITY_BUG))
        return;
    bool exports = false;
    mir_for_each_block (function, index) {
        struct mir_block *block = &function->blocks[index];
        mir_for_each_inst (block, inst) {
            if (!mir_has(inst, ISA_EXPORT) || (inst->next && mir_has(inst->next, ISA_EXPORT)))
                continue;
            yield_to_exports(function, block, inst->next);
            exports = true;
        }
    }
    if (exports)
        insert(function, &function->blocks[1], function->blocks[1].first, S_SETPRIO, RAISED);
}
