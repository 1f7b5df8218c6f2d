/* A temporary that feeds a phi or a copy has that as its heir, and goes where the heir is, or is
 * expected to be. */
#include "backend/allocate/wishes.h"

enum { MAX_HEIRS = 4, MAX_PHI_INPUTS_TRIED = 4 };

static void bequeath(struct files *files, mir_operand source, uint32_t heir, bool insist)
{
    if (!mir_is_temp(source) || files->temps[source.value].file != files->temps[heir].file)
        return;
    for (unsigned i = 0; i < source.dwords; i++)
        if (insist || !files->tenants[source.value + i].heir)
            files->tenants[source.value + i].heir = heir + i;
}

static void gather_in_block(struct files *files, uint32_t index)
{
    const struct mir_block *block = &files->function->blocks[index];
    for (const struct mir_inst *inst = block->first; inst; inst = inst->next) {
        if (inst->isa.op < ISA_OP_COUNT)
            continue;
        uint32_t def = inst->isa.defs[0].value;
        if (inst->isa.op == MIR_PHI) {
            files->tenants[def].phi = inst;
            /* A copy on a back edge would run in every iteration. */
            for (uint32_t i = 0; i < block->predecessor_count; i++)
                bequeath(files, inst->incoming[i], def, block->predecessors[i] >= index);
        } else if (inst->isa.op == MIR_COPY) {
            for (unsigned i = 0; i < mir_source_count(inst); def += mir_source(inst, i++)->dwords)
                bequeath(files, *mir_source(inst, i), def, false);
        }
    }
}

void gather_wishes(struct files *files)
{
    mir_for_each_block (files->function, block)
        gather_in_block(files, block);
}

/* Finds a run for a whole tuple when the first of its future contents is defined. */
static void plan_tuple(struct files *files, uint32_t member)
{
    const struct mir_temp *info = &files->temps[member];
    struct file *file = &files->file[info->file];
    uint32_t first = find_free(files, info->file, info->dwords);
    if (first == NO_PLACE || first + info->dwords > max_u32(file->cheap, 8))
        return;
    for (unsigned i = 0; i < info->dwords; i++) {
        files->tenants[member - info->index + i].plan = first + i + 1;
        bitset_add(file->promised, first + i);
    }
}

/* The def's place if its dword `index` went to `place`, provided that is free. */
static uint32_t try_place(const struct files *files, mir_operand def, unsigned index,
                          uint32_t place)
{
    bool fits = place != NO_PLACE &&
                is_free(files, files->temps[def.value].file, place - index, def.dwords);
    return fits ? place - index : NO_PLACE;
}

static uint32_t try_phi_inputs(const struct files *files, mir_operand def, unsigned index,
                               const struct mir_inst *phi)
{
    const struct mir_temp *info = &files->temps[phi->isa.defs[0].value];
    uint32_t count = files->function->blocks[info->block].predecessor_count, place = NO_PLACE;
    for (uint32_t i = 0; i < min_u32(count, MAX_PHI_INPUTS_TRIED) && place == NO_PLACE; i++)
        place = try_place(files, def, index, place_of(files, phi->incoming[i], info->file));
    return place;
}

/* Of the free places where its inputs and its heir are, the one that the most share. The heir's
 * counts twice: one that has a place already is a loop's phi, so that copy would be on every path.
 */
uint32_t place_on_inputs(const struct files *files, const struct mir_inst *phi)
{
    mir_operand def = phi->isa.defs[0];
    const struct mir_temp *info = &files->temps[def.value];
    uint32_t inputs =
        min_u32(files->function->blocks[info->block].predecessor_count, MAX_PHI_INPUTS_TRIED);
    uint32_t places[MAX_PHI_INPUTS_TRIED + 2], count = 0, best = NO_PLACE, best_votes = 0;
    for (; count < inputs; count++)
        places[count] = place_of(files, phi->incoming[count], info->file);
    uint32_t heir = files->tenants[def.value].heir;
    for (unsigned step = 1; step < MAX_HEIRS && heir && files->temps[heir].place == NO_PLACE;
         step++)
        heir = files->tenants[heir].heir;
    for (; heir && count < inputs + 2; count++)
        places[count] = files->temps[heir].place;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t votes = 0;
        for (uint32_t k = i; k < count; k++)
            votes += places[k] == places[i];
        if (votes > best_votes && try_place(files, def, 0, places[i]) != NO_PLACE) {
            best = places[i];
            best_votes = votes;
        }
    }
    return best;
}

static uint32_t try_heirs(struct files *files, mir_operand def, unsigned index)
{
    uint32_t heir = files->tenants[def.value + index].heir, place = NO_PLACE, tuple = 0;
    for (unsigned step = 0; heir && step < MAX_HEIRS && place == NO_PLACE; step++) {
        const struct tenant *tenant = &files->tenants[heir];
        if (files->temps[heir].place != NO_PLACE)
            return try_place(files, def, index, files->temps[heir].place);
        if (tenant->plan)
            place = try_place(files, def, index, tenant->plan - 1);
        else if (tenant->phi)
            place = try_phi_inputs(files, def, index, tenant->phi);
        if (!tuple && !tenant->plan && files->temps[heir].dwords > def.dwords)
            tuple = heir;
        heir = tenant->heir;
    }
    if (place != NO_PLACE || !tuple)
        return place;
    plan_tuple(files, tuple);
    return try_place(files, def, index, files->tenants[tuple].plan - 1);
}

uint32_t place_for_heirs(struct files *files, mir_operand def)
{
    uint32_t place = try_place(files, def, 0, files->tenants[def.value].plan - 1);
    for (unsigned i = 0; i < def.dwords && place == NO_PLACE; i++)
        if (files->tenants[def.value + i].heir)
            place = try_heirs(files, def, i);
    return place;
}

/* Whether a copy's dword can be at `place`: 2 if its source is there already, 1 if it is free. */
static unsigned copy_fit(const struct files *files, uint32_t temp, mir_operand source,
                         uint32_t place)
{
    const struct mir_temp *info = &files->temps[temp];
    bool idle = !bitset_has(files->file[info->file].busy, place);
    if (place_of(files, source, info->file) != place)
        return idle;
    bool shares = files->tenants[source.value].reads && !is_evicted(files, source.value) &&
                  !info->is_mutable && !files->temps[source.value].is_mutable;
    return idle || shares ? 2 : 0;
}

uint32_t place_on_sources(const struct files *files, const struct mir_inst *copy)
{
    mir_operand def = copy->isa.defs[0], sources[MIR_MAX_DWORDS];
    enum mir_file file = files->temps[def.value].file;
    mir_copy_sources(copy, sources);
    uint32_t best = NO_PLACE;
    unsigned best_score = 0;
    for (unsigned i = 0; i < def.dwords && best_score < 2U * def.dwords; i++) {
        uint32_t place = place_of(files, sources[i], file), first = place - i;
        if (place == NO_PLACE || !is_in_range(files, file, first, def.dwords))
            continue;
        unsigned score = 0, fit = 1;
        for (unsigned k = 0; k < def.dwords && fit; k++, score += fit)
            fit = copy_fit(files, def.value + k, sources[k], first + k);
        if (fit && score > best_score) {
            best = first;
            best_score = score;
        }
    }
    return best;
}
