/* Mesa's rule for gfx10.3: a store without glc that covers a whole cache line has only CU scope.
 *
 * AMD's memory model for LLVM knows no such case, and neither source says what another CU would
 * see. So the data goes to L2 as any store's does, and what is reported is the use that the rule
 * forbids: a device-scope load of such a line from another WGP. */
#include "memory.h"

enum { LINE_BYTES = 128, REMEMBERED_LINES = 256, TRACKED_LINES = 8, UNITS_PER_WGP = 2 };

struct narrow_line {
    uint64_t line;
    const struct instruction *store;
    unsigned wgp;
};

static struct narrow_line *entry_for(struct machine *machine, uint64_t line)
{
    size_t bytes = REMEMBERED_LINES * sizeof *machine->narrow_lines;
    if (!machine->narrow_lines)
        machine->narrow_lines = memset(allocate(machine, bytes), 0, bytes);
    return &machine->narrow_lines[(line + (line >> 25) * 37) % REMEMBERED_LINES];
}

static void remember_whole_lines(struct wave *wave, const struct access *access)
{
    struct coverage {
        uint64_t line;
        uint32_t dwords;
    } tracked[TRACKED_LINES] = {0};
    for_each_lane(lane, access->global_lanes)
    {
        for (unsigned at = 0; at + 4 <= access->length[lane]; at += 4) {
            uint64_t address = access->address[lane] + at, line = address / LINE_BYTES;
            struct coverage *coverage = &tracked[line % TRACKED_LINES];
            if (coverage->line != line)
                *coverage = (struct coverage){.line = line};
            coverage->dwords |= 1u << address % LINE_BYTES / 4;
            if (coverage->dwords == UINT32_MAX)
                *entry_for(wave->machine, line) = (struct narrow_line){
                    line, access->instruction, wave->compute_unit / UNITS_PER_WGP};
        }
    }
}

void check_store_scope(struct wave *wave, const struct access *access)
{
    const struct instruction *instruction = access->instruction;
    bool stores = instruction->classes & STORES;
    if (stores && !is_atomic(instruction) && !instruction->glc) {
        remember_whole_lines(wave, access);
        return;
    }
    for_each_lane(lane, stores || (instruction->glc && instruction->dlc) ? access->global_lanes : 0)
    {
        uint64_t line = access->address[lane] / LINE_BYTES;
        struct narrow_line *entry = entry_for(wave->machine, line);
        if (entry->line == line && stores)
            entry->line = 0;
        else if (entry->line == line && entry->wgp != wave->compute_unit / UNITS_PER_WGP)
            report(wave->machine, "store-scope",
                   "it reads a line that %s at %#x wrote whole in another WGP, without glc",
                   entry->store->opcode->name, entry->store->offset);
    }
}
