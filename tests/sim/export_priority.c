/* The rule of gfx1150 to gfx1153. A wave exports at priority 2 or more, and follows each run of
 * exports with s_setprio 0, a wait for them, two wait states and s_setprio 2. If it ends there, it
 * may leave out the wait and the last s_setprio. */
#include "machine.h"

enum { RAISED = 2, IDLE_STATES = 2 };

static _Noreturn void reject(const struct wave *wave, const char *needed)
{
    report(wave->machine, "hazard", "export priority: it needs %s before it", needed);
}

static void check_while_lowered(struct wave *wave, const struct instruction *instruction)
{
    struct exports *exports = &wave->exports;
    if (instruction->classes & S_NOP) {
        exports->idle_states += wait_states(instruction);
    } else if (instruction->classes & WAITCNT) {
        if (instruction->opcode->format == SOPK &&
            instruction->operation->variant == EXPORT_COUNTER && instruction->immediate == 0)
            exports->stage = DRAINED;
        exports->idle_states = 0;
    } else if (!(instruction->classes & ENDPGM) && exports->stage != DRAINED) {
        reject(wave, "s_waitcnt_expcnt null, 0");
    } else if (exports->idle_states < IDLE_STATES) {
        reject(wave, "two s_nop");
    } else if (!(instruction->classes & ENDPGM) && exports->priority < RAISED) {
        reject(wave, "s_setprio 2");
    } else {
        exports->stage = SETTLED;
    }
}

void check_export_priority(struct wave *wave, const struct instruction *instruction)
{
    struct exports *exports = &wave->exports;
    if (instruction->classes & SETPRIO)
        exports->priority = field((uint32_t)instruction->immediate, 0, 2);
    if (exports->stage == LOWERED || exports->stage == DRAINED) {
        check_while_lowered(wave, instruction);
    } else if (instruction->classes & EXPORT) {
        if (exports->priority < RAISED)
            reject(wave, "s_setprio 2");
        exports->stage = EXPORTED;
    } else if (exports->stage == EXPORTED) {
        if (exports->priority != 0)
            reject(wave, "s_setprio 0");
        exports->stage = LOWERED;
        exports->idle_states = 0;
    }
}
