/* The wait counters, and the check that nothing touches a register that a load has yet to write.
 *
 * An operation is pending until a wait proves that it is over, however long ago it was issued. */
#include "machine.h"

static const char *counter_name(const struct wave *wave, enum queue_id id)
{
    static const char *const names[][2] = {[VM_QUEUE] = {"vmcnt", "loadcnt"},
                                           [VS_QUEUE] = {"vscnt", "storecnt"},
                                           [SAMPLE_QUEUE] = {"vmcnt", "samplecnt"},
                                           [DS_QUEUE] = {"lgkmcnt", "dscnt"},
                                           [SMEM_QUEUE] = {"lgkmcnt", "kmcnt"}};
    return names[id][wave->generation >= GFX12];
}

static const struct event *event_at(const struct queue *queue, uint64_t serial)
{
    return &queue->events[serial % QUEUE_LENGTH];
}

static void collect_pending(struct waits *waits)
{
    waits->pending = waits->pending_scalar_loads;
    for (const struct queue *queue = waits->queues; queue < waits->queues + SMEM_QUEUE; queue++)
        for (uint64_t serial = queue->retired; serial < queue->issued; serial++)
            if (event_at(queue, serial)->has_result)
                set_merge(&waits->pending, &event_at(queue, serial)->instruction->writes);
}

static void retire(struct wave *wave, enum queue_id id, unsigned allowed)
{
    struct queue *queue = &wave->waits.queues[id];
    bool frees_registers = false;
    for (; queue->issued - queue->retired > allowed; queue->retired++) {
        const struct event *event = event_at(queue, queue->retired);
        wave->cycle = event->ready_cycle > wave->cycle ? event->ready_cycle : wave->cycle;
        frees_registers |= id == SMEM_QUEUE || event->has_result;
    }
    if (id == SMEM_QUEUE && allowed == 0)
        wave->waits.pending_scalar_loads = (struct register_set){0};
    complete_accesses(wave, id, queue->retired);
    if (frees_registers)
        collect_pending(&wave->waits);
}

/* On GCN a flat instruction leaves early the counter of the memory that it does not touch. Without
 * MEM_ORDERED, RDNA's samples and other loads overtake each other. */
static bool is_out_of_order(const struct wave *wave, enum queue_id id)
{
    const struct queue *queue = &wave->waits.queues[id];
    uint64_t in_any = 0, in_all = UINT64_MAX;
    for (uint64_t serial = queue->retired; serial < queue->issued; serial++) {
        if (event_at(queue, serial)->destination == TO_EITHER_PATH)
            return true;
        in_any |= event_at(queue, serial)->instruction->classes;
        in_all &= event_at(queue, serial)->instruction->classes;
    }
    return id == SMEM_QUEUE ||
           (wave->machine->program->descriptor.unordered_samples && in_any & ~in_all & SAMPLES);
}

void wait_for(struct wave *wave, enum queue_id id, unsigned allowed)
{
    const struct queue *queue = &wave->waits.queues[id];
    if (queue->issued - queue->retired > allowed && (allowed == 0 || !is_out_of_order(wave, id)))
        retire(wave, id, allowed);
}

/* A wave stalls rather than overflow a counter. */
uint64_t count_event(struct wave *wave, enum queue_id id, const struct instruction *instruction,
                     enum destination destination)
{
    struct queue *queue = &wave->waits.queues[id];
    if (wave->replaying)
        return queue->issued;
    if (queue->issued - queue->retired == QUEUE_LENGTH - 1)
        retire(wave, id, QUEUE_LENGTH - 2);
    queue->events[queue->issued % QUEUE_LENGTH] =
        (struct event){instruction, wave->cycle + instruction->latency_cycles, destination,
                       lane_mask(wave, EXEC), !set_is_empty(&instruction->writes)};
    set_merge(&wave->waits.pending, &instruction->writes);
    if (id == SMEM_QUEUE)
        set_merge(&wave->waits.pending_scalar_loads, &instruction->writes);
    return queue->issued++;
}

bool store_is_pending(const struct wave *wave, enum destination destination)
{
    const struct queue *queue = &wave->waits.queues[VS_QUEUE];
    for (uint64_t serial = queue->retired; serial < queue->issued; serial++)
        if (event_at(queue, serial)->destination == destination)
            return true;
    return false;
}

/* Two results reach a register in order if they take the same path. A flat instruction's is known
 * only on gfx803, and only once it has issued. */
static bool lands_after(const struct wave *wave, const struct event *load,
                        const struct instruction *newer)
{
    uint64_t older = load->instruction->classes;
    if (wave->generation == GFX8 && load->destination != TO_EITHER_PATH)
        older &= ~(uint64_t)FLAT;
    if ((older & VMEM && has_feature(wave, VMEM_WRITES_OUT_OF_ORDER)) ||
        (older & SAMPLES && has_feature(wave, SAMPLES_WRITE_OUT_OF_ORDER)))
        return false;
    return older & newer->classes & (VMEM | DS) && !((older | newer->classes) & FLAT) &&
           !((older ^ newer->classes) & SAMPLES);
}

/* Before gfx11, ACO lets the other side of a branch use the lanes that a load does not write. */
static bool keeps_to_other_lanes(const struct wave *wave, const struct instruction *instruction,
                                 const struct event *load)
{
    return wave->machine->dispatch->mesa_rules && wave->generation < GFX11 &&
           is_vgpr(&load->instruction->result) && !(load->lanes & lane_mask(wave, EXEC)) &&
           !(instruction->classes & (DPP | SELECTS_LANE | PERMLANE));
}

static void check_queue(struct wave *wave, const struct instruction *instruction, enum queue_id id)
{
    const struct queue *queue = &wave->waits.queues[id];
    for (uint64_t serial = queue->issued; serial-- > queue->retired;) {
        const struct instruction *load = event_at(queue, serial)->instruction;
        if (keeps_to_other_lanes(wave, instruction, event_at(queue, serial)))
            continue;
        bool reads = sets_meet(&load->writes, &instruction->reads);
        if (!reads && (!sets_meet(&load->writes, &instruction->writes) ||
                       lands_after(wave, event_at(queue, serial), instruction)))
            continue;
        unsigned reg =
            first_common(&load->writes, reads ? &instruction->reads : &instruction->writes, 0);
        report(wave->machine, "pending-load",
               "it %s %s, which %s at %#x has yet to write; it needs %s(%u)",
               reads ? "reads" : "writes", register_name(reg).text, load->opcode->name,
               load->offset, counter_name(wave, id),
               is_out_of_order(wave, id) ? 0 : (unsigned)(queue->issued - 1 - serial));
    }
}

void check_pending(struct wave *wave, const struct instruction *instruction)
{
    if (wave->exports.count)
        check_exports(wave, instruction);
    struct register_set used = instruction->reads;
    set_merge(&used, &instruction->writes);
    if (!sets_meet(&used, &wave->waits.pending))
        return;
    for (enum queue_id id = 0; id < QUEUES; id++)
        check_queue(wave, instruction, id);
    unsigned reg = first_common(&used, &wave->waits.pending_scalar_loads, 0);
    if (reg < REGISTERS) /* its load is too old for the queue to name */
        report(wave->machine, "pending-load", "a scalar load has yet to write %s; it needs %s(0)",
               register_name(reg).text, counter_name(wave, SMEM_QUEUE));
    order_register_writes(wave, instruction);
}
