/* Stops a run and says where and why. Addresses are those that llvm-objdump shows. */
#include "machine.h"

#include <stdarg.h>
#include <stdio.h>

struct register_name register_name(unsigned reg)
{
    static const char *const special[SCALAR_REGISTERS] = {
        [VCC] = "vcc_lo",   [VCC + 1] = "vcc_hi",   [M0] = "m0",
        [EXEC] = "exec_lo", [EXEC + 1] = "exec_hi",
    };
    struct register_name name;
    if (reg < SCALAR_REGISTERS && special[reg])
        (void)snprintf(name.text, sizeof name.text, "%s", special[reg]);
    else if (reg >= TTMP0 && reg < M0)
        (void)snprintf(name.text, sizeof name.text, "ttmp%u", reg - TTMP0);
    else
        (void)snprintf(name.text, sizeof name.text, "%c%u", reg < VGPR0 ? 's' : 'v', reg % VGPR0);
    return name;
}

static int describe_place(const struct machine *machine, char *text, size_t size)
{
    const struct wave *wave = machine->wave;
    const struct instruction *instruction = machine->instruction;
    if (!wave || !instruction)
        return 0;
    const uint32_t *id = wave->group->id;
    return snprintf(text, size, "%s at %#x, in wave %u of workgroup (%u, %u, %u): ",
                    instruction->opcode ? instruction->opcode->name : "the instruction",
                    instruction->offset, wave->index, id[0], id[1], id[2]);
}

void report(struct machine *machine, const char *kind, const char *format, ...)
{
    struct sim_result *result = machine->result;
    (void)snprintf(result->kind, sizeof result->kind, "%s", kind);
    size_t used = (size_t)describe_place(machine, result->message, sizeof result->message);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(result->message + used, sizeof result->message - used, format, arguments);
    va_end(arguments);
    longjmp(machine->stop, 1);
}
