/* Exports, and expcnt.
 *
 * An export reads its VGPRs and EXEC at some later time, and gfx11's parameter load writes its
 * VGPR at some later time. Each kind completes in order, so a count of n proves over whatever has
 * n newer ones of its kind. */
#include "stage.h"

enum kind { COLOR, POSITION, PRIMITIVE, PARAMETER, PARAMETER_LOAD, KINDS };
enum { MOST_PENDING = 7, EXPORT_LATENCY = 16 };

_Static_assert(KINDS *MOST_PENDING < MAX_PENDING_EXPORTS, "one more must fit before the stall");

static enum kind kind_of(const struct instruction *instruction)
{
    unsigned target = instruction->export.target;
    if (instruction->classes & PARAM_LOAD)
        return PARAMETER_LOAD;
    if (target >= EXPORT_POSITION && target <= EXPORT_PRIMITIVE)
        return target == EXPORT_PRIMITIVE ? PRIMITIVE : POSITION;
    return target >= EXPORT_PARAMETER ? PARAMETER : COLOR;
}

static unsigned newer_of_its_kind(const struct exports *exports, unsigned index)
{
    unsigned newer = 0;
    for (unsigned i = index + 1; i < exports->count; i++)
        newer += kind_of(exports->pending[i].instruction) ==
                 kind_of(exports->pending[index].instruction);
    return newer;
}

void wait_for_exports(struct wave *wave, unsigned allowed)
{
    struct exports *exports = &wave->exports;
    unsigned kept = 0;
    for (unsigned i = 0; i < exports->count; i++) {
        if (newer_of_its_kind(exports, i) < allowed)
            exports->pending[kept++] = exports->pending[i];
        else if (exports->pending[i].ready_cycle > wave->cycle)
            wave->cycle = exports->pending[i].ready_cycle;
    }
    exports->count = kept;
}

/* A wave stalls rather than overflow the counter. */
void count_export(struct wave *wave, const struct instruction *instruction)
{
    wave->exports.pending[wave->exports.count++] =
        (struct event){.instruction = instruction, .ready_cycle = wave->cycle + EXPORT_LATENCY};
    wait_for_exports(wave, MOST_PENDING);
}

static unsigned register_at_risk(const struct instruction *older, const struct instruction *newer)
{
    if (older->classes & EXPORT) {
        struct register_set sources = older->reads;
        set_add(&sources, EXEC, 2);
        return first_common(&sources, &newer->writes, 0);
    }
    struct register_set used = newer->reads;
    if (!(newer->classes & PARAM_LOAD))
        set_merge(&used, &newer->writes);
    return first_common(&older->writes, &used, 0);
}

void check_exports(struct wave *wave, const struct instruction *instruction)
{
    const struct exports *exports = &wave->exports;
    if (instruction->classes & WAITS_FOR_EXPORTS)
        wait_for_exports(wave, instruction->interpolation.wait);
    for (unsigned i = exports->count; i-- > 0;) {
        const struct instruction *older = exports->pending[i].instruction;
        unsigned reg = register_at_risk(older, instruction);
        bool exported = older->classes & EXPORT;
        if (reg < REGISTERS)
            report(wave->machine, exported ? "pending-export" : "pending-load",
                   "it %s %s, which %s at %#x has yet to %s; it needs expcnt(%u)",
                   set_has(&instruction->writes, reg) ? "writes" : "reads", register_name(reg).text,
                   older->opcode->name, older->offset, exported ? "read" : "write",
                   newer_of_its_kind(exports, i));
    }
}

static void execute_export(struct wave *wave, const struct instruction *instruction)
{
    const struct stage *stage = wave->machine->stage;
    if (!stage || !stage->on_export)
        report(wave->machine, "bad-export", "this stage has nowhere to export to");
    struct export_data data = {.target = instruction->export.target,
                               .enabled = instruction->export.enabled,
                               .compressed = instruction->export.compressed,
                               .done = instruction->export.done,
                               .valid_mask = instruction->export.valid_mask,
                               .lanes = lane_mask(wave, EXEC)};
    for (unsigned i = 0; i < COUNT(data.data); i++)
        data.data[i] =
            is_vgpr(&instruction->source[i]) ? vgpr(wave, instruction->source[i].reg) : NULL;
    /* The last position lets pixel shaders start, and they read the ring. */
    if (kind_of(instruction) == POSITION && data.done && has_feature(wave, ATTRIBUTE_RING_HAZARD)) {
        if (store_is_pending(wave, TO_RING))
            report(wave->machine, "hazard",
                   "attribute ring: the position overtakes a store; it needs vscnt(0)");
        wave->exports.position_done = true;
    }
    count_export(wave, instruction);
    stage->on_export(stage->context, wave, &data);
}

const struct operation export_operation = {
    .names = "exp", .execute = execute_export, .classes = EXPORT};
