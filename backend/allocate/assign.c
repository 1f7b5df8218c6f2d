/* Choosing each temporary's place. Any free one would be right; the work here is to make copies
 * vanish. A temporary that feeds a phi or a copy has that as its heir, and goes where the heir is,
 * or is expected to be. */
#include "backend/allocate/files.h"

enum { MAX_HEIRS = 4, MAX_PHI_INPUTS_TRIED = 4 };

struct wish {
    uint32_t heir;
    uint32_t plan; /* the place promised to it, plus one */
    const struct mir_inst *phi;
};

struct assigner {
    struct mir_function *function;
    const struct liveness *liveness;
    struct files files;
    struct wish *wishes;
    uint64_t *live;
    const struct mir_inst *holding; /* the first instruction whose sources are not yet released */
    const bool *survives_call;      /* NULL if there are no calls */
    uint32_t clobbered[MIR_FILE_COUNT]; /* by the current routine's callees */
};

static struct mir_temp *temp_at(const struct assigner *a, uint32_t temp)
{
    return mir_temp(a->function, temp);
}

static void bequeath(struct assigner *a, mir_operand source, uint32_t heir, bool insist)
{
    if (!mir_is_temp(source) || temp_at(a, source.value)->file != temp_at(a, heir)->file)
        return;
    for (unsigned i = 0; i < source.dwords; i++)
        if (insist || !a->wishes[source.value + i].heir)
            a->wishes[source.value + i].heir = heir + i;
}

static void gather_wishes(struct assigner *a, uint32_t index)
{
    const struct mir_block *block = &a->function->blocks[index];
    mir_for_each_inst (block, inst) {
        uint32_t def = inst->isa.defs[0].value;
        if (inst->isa.op == MIR_PHI) {
            a->wishes[def].phi = inst;
            /* A copy on a back edge would run in every iteration. */
            for (uint32_t i = 0; i < block->predecessor_count; i++)
                bequeath(a, inst->incoming[i], def, block->predecessors[i] >= index);
        } else if (inst->isa.op == MIR_COPY) {
            for (unsigned i = 0; i < mir_source_count(inst); def += mir_source(inst, i++)->dwords)
                bequeath(a, *mir_source(inst, i), def, false);
        }
    }
}

static void promise(struct assigner *a, enum mir_file file, uint32_t place, uint32_t until)
{
    a->files.file[file].places[place].promised_until = until;
}

/* Finds a run for a whole tuple when the first of its future contents is defined. */
static void plan_tuple(struct assigner *a, uint32_t member)
{
    const struct mir_temp *info = temp_at(a, member);
    uint32_t first = find_free(&a->files, info->file, info->dwords);
    if (first == NO_PLACE || first + info->dwords > max_u32(a->files.file[info->file].cheap, 8))
        return;
    for (unsigned i = 0; i < info->dwords; i++) {
        a->wishes[member - info->index + i].plan = first + i + 1;
        promise(a, info->file, first + i, info->block);
    }
}

/* The def's place if its dword `index` went to `place`, provided that is free. */
static uint32_t try_place(const struct assigner *a, mir_operand def, unsigned index, uint32_t place)
{
    bool fits = place != NO_PLACE &&
                is_free(&a->files, temp_at(a, def.value)->file, place - index, def.dwords);
    return fits ? place - index : NO_PLACE;
}

static uint32_t place_of(const struct assigner *a, mir_operand operand, enum mir_file file)
{
    const struct mir_temp *info = temp_at(a, mir_is_temp(operand) ? operand.value : 0);
    return mir_is_temp(operand) && info->file == file ? info->place : NO_PLACE;
}

static uint32_t try_phi_inputs(const struct assigner *a, mir_operand def, unsigned index,
                               const struct mir_inst *phi)
{
    const struct mir_temp *info = temp_at(a, phi->isa.defs[0].value);
    uint32_t count = a->function->blocks[info->block].predecessor_count, place = NO_PLACE;
    for (uint32_t i = 0; i < min_u32(count, MAX_PHI_INPUTS_TRIED) && place == NO_PLACE; i++)
        place = try_place(a, def, index, place_of(a, phi->incoming[i], info->file));
    return place;
}

static uint32_t try_heirs(struct assigner *a, mir_operand def, unsigned index)
{
    uint32_t heir = a->wishes[def.value + index].heir, place = NO_PLACE, tuple = 0;
    for (unsigned step = 0; heir && step < MAX_HEIRS && place == NO_PLACE; step++) {
        const struct wish *wish = &a->wishes[heir];
        if (temp_at(a, heir)->place != NO_PLACE)
            return try_place(a, def, index, temp_at(a, heir)->place);
        if (wish->plan)
            place = try_place(a, def, index, wish->plan - 1);
        else if (wish->phi)
            place = try_phi_inputs(a, def, index, wish->phi);
        if (!tuple && !wish->plan && temp_at(a, heir)->dwords > def.dwords)
            tuple = heir;
        heir = wish->heir;
    }
    if (place != NO_PLACE || !tuple)
        return place;
    plan_tuple(a, tuple);
    return try_place(a, def, index, a->wishes[tuple].plan - 1);
}

/* VCC makes compares, selects and carries half as long, so it is kept for masks that die soon. */
static bool suits_vcc(const struct assigner *a, const struct mir_inst *inst, mir_operand def)
{
    return def.kind == ISA_SGPR && mir_has(inst, ISA_VALU) && !mir_has(inst, ISA_ONE_LANE) &&
           inst->isa.op != V_READFIRSTLANE_B32 && !leaves_block(a->liveness, def.value);
}

static uint32_t choose_place(struct assigner *a, const struct mir_inst *inst, mir_operand def)
{
    enum mir_file file = temp_at(a, def.value)->file;
    uint32_t place = try_place(a, def, 0, a->wishes[def.value].plan - 1);
    for (unsigned i = 0; i < def.dwords && place == NO_PLACE; i++)
        place = try_heirs(a, def, i);
    if (place == NO_PLACE && suits_vcc(a, inst, def))
        place = try_place(a, def, 0, ISA_VCC);
    if (place == NO_PLACE &&
        (inst->isa.op == V_FMA_F32 || inst->isa.op == V_MAD_F32)) /* for the short form */
        place = try_place(a, def, 0, place_of(a, inst->isa.srcs[2], file));
    if (place == NO_PLACE)
        place = find_free(&a->files, file, def.dwords);
    return place != NO_PLACE ? place : make_room(&a->files, file, def.dwords, inst);
}

/* Whether a copy's dword can be at `place`: 2 if its source is there already, 1 if it is free. */
static unsigned copy_fit(const struct assigner *a, uint32_t temp, mir_operand source,
                         uint32_t place)
{
    const struct mir_temp *info = temp_at(a, temp);
    bool idle = !bitset_has(a->files.file[info->file].busy, place);
    if (place_of(a, source, info->file) != place)
        return idle;
    bool shares = a->files.tenants[source.value].present && !info->is_mutable &&
                  !temp_at(a, source.value)->is_mutable;
    return idle || shares ? 2 : 0;
}

/* A copy that lands on its sources costs nothing, even if they live on: both hold one value. */
static uint32_t place_on_sources(const struct assigner *a, const struct mir_inst *copy)
{
    mir_operand def = copy->isa.defs[0], sources[MIR_MAX_DWORDS];
    enum mir_file file = temp_at(a, def.value)->file;
    mir_copy_sources(copy, sources);
    uint32_t best = NO_PLACE;
    unsigned best_score = 0;
    for (unsigned i = 0; i < def.dwords && best_score < 2U * def.dwords; i++) {
        uint32_t first = place_of(a, sources[i], file) - i;
        if (!is_in_range(&a->files, file, first, def.dwords))
            continue;
        unsigned score = 0, fit = 1;
        for (unsigned k = 0; k < def.dwords && fit; k++, score += fit)
            fit = copy_fit(a, def.value + k, sources[k], first + k);
        if (fit && score > best_score) {
            best = first;
            best_score = score;
        }
    }
    return best;
}

static void track(struct assigner *a, mir_operand operand)
{
    for (unsigned i = 0; mir_is_temp(operand) && i < operand.dwords; i++) {
        uint32_t temp = operand.value + i;
        if (leaves_block(a->liveness, temp))
            (a->files.tenants[temp].present ? bitset_add : bitset_remove)(a->live,
                                                                          a->liveness->bit[temp]);
    }
}

static void set_floor(struct assigner *a, mir_operand def)
{
    enum mir_file file = temp_at(a, def.value)->file;
    bool survives = false;
    for (unsigned i = 0; a->survives_call && i < def.dwords; i++)
        survives |= a->survives_call[def.value + i];
    a->files.file[file].floor = survives ? a->clobbered[file] : 0;
}

static void settle(struct assigner *a, mir_operand def, uint32_t place)
{
    if (place == NO_PLACE) {
        evict(&a->files, def.value);
        place = 0;
    }
    enum mir_file file = temp_at(a, def.value)->file;
    for (unsigned i = 0; i < def.dwords; i++) {
        uint32_t plan = a->wishes[def.value + i].plan;
        if (plan)
            promise(a, file, plan - 1, 0);
        temp_at(a, def.value + i)->place = place + i;
        enter(&a->files, def.value + i);
    }
    note_used(&a->files, file, place + def.dwords);
    track(a, def);
}

static void release(struct assigner *a, mir_operand operand, unsigned dying)
{
    for (unsigned left = dying; left; left &= left - 1)
        leave(&a->files, operand.value + lowest_bit(left));
    if (dying)
        track(a, operand);
}

/* Releases the dying sources of the instructions from a->holding to this one. */
static void release_sources(struct assigner *a, const struct mir_inst *last)
{
    for (; a->holding; a->holding = a->holding == last ? NULL : a->holding->next)
        for (unsigned i = 0; i < mir_source_count(a->holding); i++)
            release(a, *mir_source(a->holding, i), mir_dying(a->holding, i));
}

/* Under XNACK a bundle may be replayed, so its results keep off all its sources, for as long as
 * that takes no register that costs occupancy. Clause forming splits what was not protected. */
static bool protects_sources(const struct assigner *a, const struct mir_inst *inst)
{
    if ((!inst->bundled && a->holding == inst) || !isa_may_replay(a->function->target))
        return false;
    mir_operand def = inst->isa.defs[0];
    if (!mir_is_temp(def) || def.marks & MIR_UPDATE)
        return false;
    enum mir_file file = temp_at(a, def.value)->file;
    uint32_t place = find_free(&a->files, file, def.dwords);
    return place != NO_PLACE && place + def.dwords <= a->files.file[file].cheap;
}

static void assign_inst(struct assigner *a, const struct mir_inst *inst)
{
    a->holding = a->holding ? a->holding : inst;
    if (!inst->early_clobber && !protects_sources(a, inst))
        release_sources(a, inst);
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++) {
        mir_operand def = inst->isa.defs[i];
        if (!mir_is_temp(def) || def.marks & MIR_UPDATE)
            continue;
        set_floor(a, def);
        uint32_t place = inst->isa.op == MIR_INPUT  ? (uint32_t)inst->isa.imm
                         : inst->isa.op == MIR_COPY ? place_on_sources(a, inst)
                                                    : NO_PLACE;
        settle(a, def, place != NO_PLACE ? place : choose_place(a, inst, def));
    }
    if (!inst->bundled)
        release_sources(a, inst);
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
        release(a, inst->isa.defs[i], inst->dying_defs[i]);
}

/* Phis that can stay where an input is go first, so that the others do not take those places.
 * Returns the instruction after the phis. */
static const struct mir_inst *assign_phis(struct assigner *a, const struct mir_block *block)
{
    const struct mir_inst *phi;
    for (phi = block->first; mir_is_phi(phi); phi = phi->next) {
        set_floor(a, phi->isa.defs[0]);
        uint32_t place = try_phi_inputs(a, phi->isa.defs[0], 0, phi);
        if (place != NO_PLACE)
            settle(a, phi->isa.defs[0], place);
    }
    for (phi = block->first; mir_is_phi(phi); phi = phi->next) {
        mir_operand def = phi->isa.defs[0];
        const struct mir_temp *info = temp_at(a, def.value);
        set_floor(a, def);
        if (info->place == NO_PLACE)
            settle(a, def, choose_place(a, phi, def));
        for (unsigned i = 0; block->latch && i < def.dwords; i++)
            promise(a, info->file, info->place + i, block->latch);
    }
    for (phi = block->first; mir_is_phi(phi); phi = phi->next)
        release(a, phi->isa.defs[0], phi->dying_defs[0]);
    return phi;
}

/* `live` is what may be present from earlier blocks; it becomes what is live into this one. */
static void enter_block(struct assigner *a, uint32_t block)
{
    const struct liveness *liveness = a->liveness;
    const uint64_t *live_in = live_into(liveness, block);
    a->files.block = block;
    for (uint32_t word = 0; word < liveness->words; word++) {
        for (uint64_t bits = a->live[word] ^ live_in[word]; bits; bits &= bits - 1) {
            uint32_t bit = 64 * word + lowest_bit(bits);
            (bitset_has(live_in, bit) ? enter : leave)(&a->files, liveness->temp[bit]);
        }
        a->live[word] = live_in[word];
    }
}

static void assign_block(struct assigner *a, uint32_t index)
{
    const struct mir_block *block = &a->function->blocks[index];
    enter_block(a, index);
    for (const struct mir_inst *inst = assign_phis(a, block); inst; inst = inst->next)
        assign_inst(a, inst);
    for (const struct mir_inst *phi = mir_fed_phis(a->function, block); mir_is_phi(phi);
         phi = phi->next) {
        mir_operand input = phi->incoming[block->edge];
        release(a, input, mir_is_temp(input) ? (unsigned)low_bits(input.dwords) : 0);
    }
}

static void find_clobbered(struct assigner *a, const struct mir_routine *routine)
{
    memset(a->clobbered, 0, sizeof a->clobbered);
    for (uint32_t index = routine->first_block; index < routine->end_block; index++) {
        const struct mir_block *block = &a->function->blocks[index];
        for (const struct mir_inst *inst = block->first; block->has_call && inst; inst = inst->next)
            for (enum mir_file file = 0; inst->isa.op == CALL && file < MIR_FILE_COUNT; file++)
                a->clobbered[file] =
                    max_u32(a->clobbered[file], mir_callee(a->function, inst)->file_size[file]);
    }
}

static void assign_routine(struct assigner *a, struct mir_routine *routine)
{
    struct mir_function *function = a->function;
    find_clobbered(a, routine);
    for (enum mir_file file = 0; file < MIR_FILE_COUNT; file++)
        a->files.file[file].used = a->clobbered[file];
    bool is_entry = routine == function->routines;
    note_used(&a->files, MIR_SGPRS, is_entry ? function->launch_sgprs : routine->boundary_sgprs);
    note_used(&a->files, MIR_VGPRS, is_entry ? function->launch_vgprs : routine->boundary_vgprs);
    if (is_entry && mir_needs_scratch_descriptor(function))
        note_used(&a->files, MIR_SGPRS, mir_scratch_descriptor(function).value + 4);
    for (uint32_t block = routine->first_block; block < routine->end_block; block++)
        assign_block(a, block);
    for (enum mir_file file = 0; file < MIR_FILE_COUNT; file++) {
        routine->file_size[file] = a->files.file[file].used;
        function->file_size[file] = max_u32(function->file_size[file], routine->file_size[file]);
    }
}

const bool *assign_places(struct mir_function *function, const struct liveness *liveness,
                          uint32_t vgpr_limit)
{
    struct arena *arena = &function->context->scratch;
    struct assigner a = {.function = function, .liveness = liveness};
    a.wishes = ARENA_NEW(arena, struct wish, function->temps.count);
    a.live = ARENA_NEW(arena, uint64_t, liveness->words);
    open_files(&a.files, function, vgpr_limit);
    if (mir_needs_scratch_descriptor(function))
        set_aside(&a.files, MIR_SGPRS, mir_scratch_descriptor(function).value, 4);
    if (function->routine_count > 1)
        a.survives_call = find_call_survivors(function, liveness);
    mir_for_each_block (function, block)
        gather_wishes(&a, block);
    memset(function->file_size, 0, sizeof function->file_size);
    for (uint32_t routine = function->routine_count; routine--;)
        assign_routine(&a, &function->routines[routine]);
    return a.files.evicted;
}
