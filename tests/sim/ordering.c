/* Decides when an access happens: at once, some time later, or not until a wait demands it.
 *
 * A wave's own accesses keep their order where they overlap, where they write one register,  among
 * LDS instructions, and among transfers to LDS. Any others can overtake each other, as they do on
 * the way to different channels of L2. The counters still retire in order; waits.c sees to that. */
#include "memory.h"

#include <string.h>

static bool must_precede(const struct access *older, const struct access *newer)
{
    return (older->touches_lds && newer->touches_lds) ||
           older->instruction->classes & newer->instruction->classes & LDS_DMA ||
           (older->lowest < newer->end && newer->lowest < older->end) ||
           sets_meet(&older->instruction->writes, &newer->instruction->writes);
}

static void complete(struct wave *wave, unsigned index);

/* Completes those of the oldest `count` late accesses that `access` cannot overtake, and returns
 * how many of that count are left. */
static unsigned complete_predecessors(struct wave *wave, const struct access *access,
                                      unsigned count)
{
    for (unsigned i = 0; i < count;) {
        if (must_precede(wave->storage.late[i], access)) {
            unsigned before = wave->late_count;
            complete(wave, i);
            count -= before - wave->late_count;
            i = 0;
        } else {
            i++;
        }
    }
    return count;
}

static void complete(struct wave *wave, unsigned index)
{
    struct access *access = wave->storage.late[index];
    index = complete_predecessors(wave, access, index);
    perform_access(wave, access);
    wave->late_count--;
    for (unsigned i = index; i < wave->late_count; i++)
        wave->storage.late[i] = wave->storage.late[i + 1];
    wave->storage.late[wave->late_count] = access;
}

void complete_accesses(struct wave *wave, enum queue_id queue, uint64_t before_serial)
{
    for (unsigned i = 0; i < wave->late_count;) {
        if (wave->storage.late[i]->queue == queue &&
            wave->storage.late[i]->serial < before_serial) {
            complete(wave, i);
            i = 0;
        } else {
            i++;
        }
    }
}

void complete_any_access(struct wave *wave)
{
    complete(wave, random_below(wave->machine, wave->late_count));
}

/* A workgroup on one CU sends its vector accesses down one path, which is why workgroup scope needs
 * no vmcnt wait on GCN and none after an acquire in RDNA's CU mode. RDNA's stores take a path of
 * their own. */
static void keep_order_within_unit(struct wave *wave)
{
    struct wave *previous = wave->group->last_to_access;
    if (previous && previous != wave && !wave->machine->program->descriptor.wgp_mode)
        complete_accesses(previous, VM_QUEUE, UINT64_MAX);
    wave->group->last_to_access = wave;
}

static bool others_can_tell(const struct wave *wave, const struct access *access)
{
    if (access->instruction->classes & FLAT && access->touches_lds)
        return false; /* it is in two queues, and a late access can be in one */
    return access->global_lanes || (access->touches_lds && wave->group->wave_count > 1);
}

static void postpone(struct wave *wave, const struct access *access)
{
    if (wave->late_count == MAX_LATE_ACCESSES)
        complete(wave, 0);
    struct access **slot = &wave->storage.late[wave->late_count++];
    if (!*slot)
        *slot = allocate(wave->machine, sizeof **slot);
    memcpy(*slot, access, sizeof *access);
}

void issue_access(struct wave *wave, const struct access *access)
{
    struct machine *machine = wave->machine;
    if (machine->caches && access->instruction->classes & VMEM)
        keep_order_within_unit(wave);
    if (machine->caches && wave->generation == GFX10 && access->global_lanes)
        check_store_scope(wave, access);
    if (machine->caches && !wave->replaying && others_can_tell(wave, access) &&
        random_below(machine, 2)) {
        postpone(wave, access);
        return;
    }
    complete_predecessors(wave, access, wave->late_count);
    perform_access(wave, access);
}

void order_prompt_read(struct wave *wave, const struct instruction *instruction, uint64_t lowest,
                       uint64_t end)
{
    struct access access;
    access.instruction = instruction;
    access.touches_lds = false;
    access.lowest = lowest;
    access.end = end;
    if (wave->machine->caches && lowest < end)
        keep_order_within_unit(wave);
    complete_predecessors(wave, &access, wave->late_count);
}

void order_register_writes(struct wave *wave, const struct instruction *instruction)
{
    order_prompt_read(wave, instruction, 0, 0);
}
