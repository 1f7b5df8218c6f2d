/* Where enough VGPRs are free for a tuple but lie apart, a few moves cost less than a wave. A value
 * that is in the way is copied to a new temporary, which takes over its remaining reads. */
#include "backend/allocate/files.h"

enum { IMMOVABLE = 1 << 16 };

/* A move copies the active lanes alone. So a value stays put if EXEC may narrow and widen again
 * before one of its reads; one from outside the block may have more lanes to begin with. */
static void pin_in_block(struct files *files, uint32_t index, uint32_t *exec_writes_before)
{
    uint32_t exec_writes = 1;
    mir_for_each_inst (&files->function->blocks[index], inst) {
        for (unsigned i = 0; i < mir_source_count(inst); i++) {
            mir_operand source = *mir_source(inst, i);
            if (!mir_is_temp(source) || source.kind != ISA_VGPR)
                continue;
            uint32_t at_def =
                files->temps[source.value].block == index ? exec_writes_before[source.value] : 0;
            for (unsigned k = 0; k < source.dwords; k++)
                files->tenants[source.value + k].is_pinned |=
                    source.dwords > 1 || exec_writes - at_def > 1;
        }
        mir_operand def = inst->isa.defs[0];
        for (unsigned k = 0; def.marks == MIR_TEMP && inst->isa.op != MIR_INPUT && k < def.dwords;
             k++)
            exec_writes_before[def.value + k] = exec_writes;
        exec_writes += mir_writes_exec(inst);
    }
}

void pin_temps(struct files *files)
{
    struct mir_function *function = files->function;
    uint32_t *exec_writes_before =
        ARENA_NEW(&function->context->scratch, uint32_t, function->temps.count);
    mir_for_each_block (function, block)
        pin_in_block(files, block, exec_writes_before);
}

/* Part of a tuple costs more, because its load may not have arrived. */
static uint32_t cost_of_moving(const struct files *files, uint32_t place)
{
    uint32_t temp = files->file[MIR_VGPRS].places[place].occupant;
    const struct tenant *tenant = &files->tenants[temp];
    if (!temp)
        return 0;
    if (tenant->next_occupant || tenant->is_pinned || tenant->reads & KEPT ||
        files->temps[temp].is_mutable)
        return IMMOVABLE;
    return files->temps[temp].dwords > 1 ? 3 : 2;
}

static uint32_t cheapest_run(const struct files *files, unsigned dwords)
{
    uint32_t best = NO_PLACE, best_cost = IMMOVABLE;
    for (uint32_t first = 0; first + dwords <= files->file[MIR_VGPRS].cheap; first++) {
        uint32_t cost = 0;
        for (unsigned i = 0; i < dwords; i++)
            cost += cost_of_moving(files, first + i);
        if (cost < best_cost) {
            best = first;
            best_cost = cost;
        }
    }
    return best;
}

/* Its dying sources have left their places, but the moves come before it. */
static bool reads_place(const struct files *files, const struct mir_inst *inst, uint32_t place)
{
    for (unsigned i = 0; i < mir_source_count(inst); i++) {
        uint32_t first = place_of(files, *mir_source(inst, i), MIR_VGPRS);
        if (first != NO_PLACE && place - first < mir_source(inst, i)->dwords)
            return true;
    }
    return false;
}

/* Finds a place outside the run for each of its occupants. */
static bool find_refuges(const struct files *files, const struct mir_inst *inst, uint32_t first,
                         unsigned dwords, uint32_t *refuges)
{
    const struct file *file = &files->file[MIR_VGPRS];
    uint32_t place = file->cheap;
    for (unsigned i = 0; i < dwords; i++) {
        if (!bitset_has(file->busy, first + i))
            continue;
        do {
            if (!place--)
                return false;
        } while (bitset_has(file->busy, place) || place - first < dwords ||
                 reads_place(files, inst, place));
        refuges[i] = place;
    }
    return true;
}

static unsigned rename_reads(mir_operand *sources, unsigned count, uint32_t old, uint32_t new)
{
    unsigned renamed = 0;
    for (unsigned i = 0; i < count; i++) {
        if (mir_is_temp(sources[i]) && sources[i].value == old) {
            sources[i].value = new;
            renamed++;
        }
    }
    return renamed;
}

static void move_away(struct files *files, struct mir_inst *inst, uint32_t temp, uint32_t refuge)
{
    struct mir_function *function = files->function;
    mir_operand to = mir_new_temp(function, MIR_VGPRS, 1, files->block), from = to;
    from.value = temp;
    files->temps = function->temps.items;
    mir_insert_before(&function->blocks[files->block], inst,
                      mir_new_inst(function, MIR_COPY, to, from, MIR_NONE));

    uint32_t reads = files->tenants[temp].reads;
    files->tenants[to.value].reads = files->temps[to.value].reads = reads;
    files->tenants[temp].reads = 0;
    for (struct mir_inst *later = inst->next; reads; later = later->next) {
        reads -= rename_reads(later->isa.srcs, ISA_MAX_SRCS, temp, to.value);
        reads -= rename_reads(later->isa.addresses, later->isa.address_count, temp, to.value);
    }
    leave(files, temp);
    files->temps[to.value].place = refuge;
    enter(files, &files->file[MIR_VGPRS], to.value, refuge);
    note_used(files, MIR_VGPRS, refuge + 1);
}

uint32_t make_way(struct files *files, struct mir_inst *inst, unsigned dwords)
{
    uint32_t refuges[MIR_MAX_DWORDS];
    if (files->moves_left < dwords || files->evicted)
        return NO_PLACE;
    uint32_t first = cheapest_run(files, dwords);
    if (first == NO_PLACE || !find_refuges(files, inst, first, dwords, refuges))
        return NO_PLACE;
    if (inst->previous)
        inst->previous->bundled = false;
    for (unsigned i = 0; i < dwords; i++) {
        uint32_t temp = files->file[MIR_VGPRS].places[first + i].occupant;
        if (temp) {
            move_away(files, inst, temp, refuges[i]);
            files->moves_left--;
        }
    }
    return first;
}
