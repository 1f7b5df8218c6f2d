/* Transfers between device memory and LDS, and the check that nothing races with them.
 *
 * They travel apart from LDS instructions, so only a wait orders the two. Each dword of LDS
 * remembers its last user, who is pending until that wave's counter proves otherwise. */
#include "memory.h"

enum { M0_LIMIT = 1 << 16 };

static bool is_pending(const struct workgroup *group, const struct lds_use *use)
{
    return use->instruction &&
           use->serial >= group->waves[use->wave].waits.queues[use->queue].retired;
}

/* LDS instructions keep their order within a workgroup, and transfers within a wave. */
static bool races(const struct lds_use *older, const struct lds_use *newer)
{
    bool in_order =
        older->queue == newer->queue && (older->queue == DS_QUEUE || older->wave == newer->wave);
    return !in_order && (older->writes || newer->writes);
}

static _Noreturn void report_race(const struct wave *wave, const struct lds_use *older,
                                  uint32_t address)
{
    const struct queue *queue = &wave->group->waves[older->wave].waits.queues[older->queue];
    report(wave->machine, "pending-lds",
           "it touches LDS at %u, which %s at %#x in wave %u has yet to %s; that wave needs %s(%u)",
           address, older->instruction->opcode->name, older->instruction->offset, older->wave,
           older->writes ? "write" : "read", older->queue == DS_QUEUE ? "lgkmcnt" : "vmcnt",
           (unsigned)(queue->issued - 1 - older->serial));
}

void use_lds(struct wave *wave, const struct access *access, uint32_t address, unsigned bytes)
{
    const struct instruction *instruction = access->instruction;
    bool transfers = instruction->classes & LDS_DMA;
    struct lds_use use = {.instruction = instruction,
                          .wave = (uint8_t)wave->index,
                          .queue = transfers ? VM_QUEUE : DS_QUEUE,
                          .writes = instruction->classes & (transfers ? LOADS : STORES)};
    /* An LDS instruction is counted before it is placed, and any other afterwards. */
    use.serial =
        (uint32_t)wave->waits.queues[use.queue].issued - ((instruction->classes & DS) != 0);
    for (uint32_t dword = address / 4; 4 * dword < address + bytes; dword++) {
        struct lds_use *older = &wave->group->lds_uses[dword];
        bool involves_transfer = transfers || older->queue == VM_QUEUE;
        bool pending = involves_transfer && is_pending(wave->group, older);
        if (pending && races(older, &use))
            report_race(wave, older, 4 * dword);
        if (!pending || transfers)
            *older = use;
    }
}

/* Each lane has the dword at M0 + the instruction's offset + 4 * its number. */
void place_transfer(struct wave *wave, struct access *access)
{
    const struct instruction *instruction = access->instruction;
    uint32_t m0 = wave->sgprs[M0], start = m0 + (uint32_t)instruction->immediate;
    if (access->lanes && (m0 >= M0_LIMIT || m0 % 4 || start % 4))
        report(wave->machine, "misaligned", "M0, %#x, and the offset do not name a dword of LDS",
               m0);
    access->lds_start = start;
    for_each_lane(lane, access->lanes)
    {
        uint32_t address = start + 4 * (uint32_t)lane;
        check_lds_bounds(wave, lane, address, 4);
        use_lds(wave, access, address, 4);
        if (instruction->classes & STORES)
            memcpy(access->data[lane], wave->group->lds + address, 4);
    }
}
