/* The walk that gives each temporary its place, at its def. */
#include "backend/allocate/wishes.h"

struct assigner {
    struct files files;
    const struct mir_inst *holding; /* the first instruction whose sources are not yet released */
    bool may_replay;
    const bool *survives_call;          /* NULL if there are no calls */
    uint32_t clobbered[MIR_FILE_COUNT]; /* by the current routine's callees */
};

/* VCC makes compares, selects and carries half as long, so it is kept for masks that die soon. */
static bool suits_vcc(const struct files *files, const struct mir_inst *inst, mir_operand def)
{
    return def.kind == ISA_SGPR && mir_has(inst, ISA_VALU) && !mir_has(inst, ISA_ONE_LANE) &&
           inst->isa.op != V_READFIRSTLANE_B32 && !(files->temps[def.value].reads & KEPT);
}

/* A multiply-add is half as long if it overwrites its addend. */
static uint32_t addend_place(const struct files *files, const struct mir_inst *inst)
{
    bool accumulates = inst->isa.op == V_FMA_F32 || inst->isa.op == V_MAD_F32;
    return accumulates ? place_of(files, inst->isa.srcs[2], MIR_VGPRS) : NO_PLACE;
}

/* Single dwords keep to the top and out of the places of tuples, so that those stay whole. One that
 * outlasts its block cannot make way, so it leaves the very top to those that can. */
static uint32_t pack_dword(struct files *files, const struct mir_inst *inst, uint32_t temp)
{
    enum { WORKSPACE = 4 };
    const struct file *file = &files->file[MIR_VGPRS];
    uint32_t top = min_u32(files->vgpr_goal, file->ceiling);
    uint32_t end = files->temps[temp].reads & KEPT && top > WORKSPACE ? top - WORKSPACE : top;
    uint32_t place = addend_place(files, inst);
    if (place < end && files->temps[inst->isa.srcs[2].value].dwords == 1 &&
        is_free(files, MIR_VGPRS, place, 1))
        return place;
    place = find_last_free(file, end);
    return place != NO_PLACE ? place : find_last_free(file, top);
}

static uint32_t pack_tuple(struct files *files, struct mir_inst *inst, unsigned dwords)
{
    const struct file *file = &files->file[MIR_VGPRS];
    uint32_t place = find_free(files, MIR_VGPRS, dwords);
    if (place != NO_PLACE && place + dwords <= file->cheap)
        return place;
    return inst->early_clobber || mir_is_phi(inst) ? NO_PLACE : make_way(files, inst, dwords);
}

static uint32_t preferred_place(struct files *files, struct mir_inst *inst, mir_operand def)
{
    enum mir_file file = files->temps[def.value].file;
    if (file == MIR_VGPRS && files->style == FROM_BOTH_ENDS)
        return def.dwords == 1 ? pack_dword(files, inst, def.value)
                               : pack_tuple(files, inst, def.dwords);
    uint32_t place = file == MIR_VGPRS                                  ? addend_place(files, inst)
                     : suits_vcc(files, inst, def) && file == MIR_SGPRS ? ISA_VCC
                                                                        : NO_PLACE;
    return place != NO_PLACE && is_free(files, file, place, def.dwords) ? place : NO_PLACE;
}

static uint32_t choose_place(struct files *files, struct mir_inst *inst, mir_operand def)
{
    if (inst->isa.op == MIR_INPUT)
        return (uint32_t)inst->isa.imm;
    uint32_t place = inst->isa.op == MIR_COPY ? place_on_sources(files, inst) : NO_PLACE;
    if (place == NO_PLACE)
        place = place_for_heirs(files, def);
    if (place == NO_PLACE)
        place = preferred_place(files, inst, def);
    if (place == NO_PLACE)
        place = find_free(files, files->temps[def.value].file, def.dwords);
    return place != NO_PLACE ? place : make_room(files, def, inst);
}

static void set_bounds(struct assigner *a, mir_operand def)
{
    if (!a->survives_call && !a->files.evicted)
        return;
    const struct mir_temp *info = &a->files.temps[def.value];
    struct file *file = &a->files.file[info->file];
    bool survives = false;
    for (unsigned i = 0; a->survives_call && i < def.dwords; i++)
        survives |= a->survives_call[def.value + i];
    file->floor = survives ? a->clobbered[info->file] : 0;
    file->ceiling = file->limit - (info->unspillable ? 0 : file->margin);
}

/* Returns whether some dword is never read. */
static bool settle(struct files *files, mir_operand def, uint32_t place)
{
    enum mir_file index = files->temps[def.value].file;
    struct file *file = &files->file[index];
    uint32_t first = place == NO_PLACE ? 0 : place;
    bool has_unread = false;
    for (unsigned i = 0; i < def.dwords; i++) {
        struct mir_temp *temp = &files->temps[def.value + i];
        struct tenant *tenant = &files->tenants[def.value + i];
        if (tenant->plan)
            bitset_remove(file->promised, tenant->plan - 1);
        temp->place = first + i;
        tenant->reads = temp->reads;
        has_unread |= !temp->reads;
        enter(files, file, def.value + i, first + i);
    }
    if (place == NO_PLACE)
        evict(files, def.value);
    if (first + def.dwords > file->used)
        note_used(files, index, first + def.dwords);
    return has_unread;
}

static void release_unread(struct files *files, mir_operand def)
{
    for (unsigned i = 0; def.marks == MIR_TEMP && i < def.dwords; i++)
        if (!files->temps[def.value + i].reads)
            leave(files, def.value + i);
}

static inline void release(struct files *files, mir_operand source)
{
    if (!mir_is_temp(source))
        return;
    uint32_t temp = source.value;
    do {
        if (!--files->tenants[temp].reads)
            leave(files, temp);
    } while (++temp < source.value + source.dwords);
}

static inline void release_sources(struct files *files, const struct isa_inst *inst)
{
    release(files, inst->srcs[0]);
    release(files, inst->srcs[1]);
    release(files, inst->srcs[2]);
    release(files, inst->srcs[3]);
    for (unsigned i = 0; i < inst->address_count; i++)
        release(files, inst->addresses[i]);
}

/* Releases the sources of the instructions from a->holding to this one. */
static void release_held(struct assigner *a, const struct mir_inst *last)
{
    for (; a->holding; a->holding = a->holding == last ? NULL : a->holding->next)
        release_sources(&a->files, &a->holding->isa);
}

/* Under XNACK a bundle may be replayed, so its results keep off all its sources, for as long as
 * that takes no register that costs occupancy. Clause forming splits what was not protected. */
static bool protects_sources(struct assigner *a, const struct mir_inst *inst)
{
    mir_operand def = inst->isa.defs[0];
    if ((!inst->bundled && a->holding == inst) || !a->may_replay || def.marks != MIR_TEMP)
        return false;
    enum mir_file file = a->files.temps[def.value].file;
    uint32_t place = find_free(&a->files, file, def.dwords);
    return place != NO_PLACE && place + def.dwords <= a->files.file[file].cheap;
}

static void assign_inst(struct assigner *a, struct mir_inst *inst)
{
    struct files *files = &a->files;
    const mir_operand *defs = inst->isa.defs;
    a->holding = a->holding ? a->holding : inst;
    if (!inst->early_clobber && !protects_sources(a, inst))
        release_held(a, inst);
    bool has_unread = false;
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++) {
        if (defs[i].marks != MIR_TEMP)
            continue;
        set_bounds(a, defs[i]);
        has_unread |= settle(files, defs[i], choose_place(files, inst, defs[i]));
    }
    if (!inst->bundled)
        release_held(a, inst);
    if (defs[0].marks & MIR_UPDATE)
        release(files, defs[0]);
    for (unsigned i = 0; has_unread && i < ISA_MAX_DEFS; i++)
        release_unread(files, defs[i]);
}

static inline bool is_open(const struct file *file, uint32_t place)
{
    return place < file->spread && !bitset_has(file->busy, place);
}

/* A place that ties the instruction to no earlier one, so that it can still move: that of a source
 * which dies here, or else the one that has been free the longest. */
static inline uint32_t untied_place(struct files *files, const struct mir_inst *inst)
{
    struct file *file = &files->file[MIR_VGPRS];
    uint32_t place = addend_place(files, inst);
    if (is_open(file, place))
        return place;
    for (unsigned i = 0; i < 3; i++) {
        place = place_of(files, inst->isa.srcs[i], MIR_VGPRS);
        if (is_open(file, place) && !bitset_has(file->promised, place))
            return place;
    }
    return find_next_free(file);
}

/* Most instructions write one VGPR that has no wish. Returns false, having done nothing, for any
 * other. */
static inline bool assign_plain_inst(struct assigner *a, struct mir_inst *inst)
{
    struct files *files = &a->files;
    struct file *file = &files->file[MIR_VGPRS];
    mir_operand def = inst->isa.defs[0];
    if (!mir_has(inst, ISA_VALU) || def.marks != MIR_TEMP || def.dwords != 1 ||
        inst->isa.defs[1].kind || inst->early_clobber || a->holding || !file->spread)
        return false;
    struct mir_temp *temp = &files->temps[def.value];
    struct tenant *tenant = &files->tenants[def.value];
    if (temp->file != MIR_VGPRS || tenant->heir || !temp->reads)
        return false;
    release_sources(files, &inst->isa);
    uint32_t place = untied_place(files, inst);
    if (place == NO_PLACE) {
        settle(files, def, choose_place(files, inst, def));
        return true;
    }
    temp->place = place;
    tenant->reads = temp->reads;
    enter(files, file, def.value, place);
    file->used = max_u32(file->used, place + 1);
    return true;
}

/* The places of a loop's phis are promised to the values that come back to them. */
static void mark_promises(struct files *files, const struct mir_inst *phi, bool promised)
{
    for (; mir_is_phi(phi); phi = phi->next) {
        const struct mir_temp *info = &files->temps[phi->isa.defs[0].value];
        for (unsigned i = 0; i < info->dwords; i++)
            (promised ? bitset_add : bitset_remove)(files->file[info->file].promised,
                                                    info->place + i);
    }
}

/* Phis that can stay where an input is go first, so that the others do not take those places.
 * Returns the instruction after the phis. */
static struct mir_inst *assign_phis(struct assigner *a, const struct mir_block *block)
{
    struct files *files = &a->files;
    struct mir_inst *phi;
    for (phi = block->first; mir_is_phi(phi); phi = phi->next) {
        set_bounds(a, phi->isa.defs[0]);
        uint32_t place = place_on_inputs(files, phi);
        if (place != NO_PLACE)
            settle(files, phi->isa.defs[0], place);
    }
    for (phi = block->first; mir_is_phi(phi); phi = phi->next) {
        mir_operand def = phi->isa.defs[0];
        set_bounds(a, def);
        if (files->temps[def.value].place == NO_PLACE)
            settle(files, def, choose_place(files, phi, def));
    }
    for (phi = block->first; mir_is_phi(phi); phi = phi->next)
        release_unread(files, phi->isa.defs[0]);
    if (block->latch)
        mark_promises(files, block->first, true);
    return phi;
}

static void pass_into(struct files *files, uint32_t block)
{
    for_each_arrival (files->function->liveness, block, arrival) {
        const struct mir_temp *info = &files->temps[arrival->temp];
        struct tenant *tenant = &files->tenants[arrival->temp];
        if (!arrival->reads)
            leave(files, arrival->temp);
        else if (!tenant->reads && !is_evicted(files, arrival->temp))
            enter(files, &files->file[info->file], arrival->temp, info->place);
        tenant->reads = arrival->reads;
    }
}

static void assign_block(struct assigner *a, uint32_t index)
{
    struct files *files = &a->files;
    const struct mir_block *block = &files->function->blocks[index];
    files->block = index;
    for (struct mir_inst *inst = assign_phis(a, block); inst; inst = inst->next) {
        if (!assign_plain_inst(a, inst))
            assign_inst(a, inst);
    }
    if (block->successors[0] <= index)
        mark_promises(files, mir_fed_phis(files->function, block), false);
    pass_into(files, index + 1);
}

static void find_clobbered(struct assigner *a, const struct mir_routine *routine)
{
    memset(a->clobbered, 0, sizeof a->clobbered);
    for (uint32_t index = routine->first_block; index < routine->end_block; index++) {
        const struct mir_block *block = &a->files.function->blocks[index];
        for (const struct mir_inst *inst = block->first; block->has_call && inst; inst = inst->next)
            for (enum mir_file file = 0; inst->isa.op == CALL && file < MIR_FILE_COUNT; file++)
                a->clobbered[file] = max_u32(a->clobbered[file],
                                             mir_callee(a->files.function, inst)->file_size[file]);
    }
}

static void assign_routine(struct assigner *a, struct mir_routine *routine)
{
    struct mir_function *function = a->files.function;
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

const bool *assign_places(struct mir_function *function, const struct attempt *attempt)
{
    struct assigner a = {.may_replay = isa_may_replay(function->target)};
    open_files(&a.files, function, attempt);
    if (mir_needs_scratch_descriptor(function))
        set_aside(&a.files, MIR_SGPRS, mir_scratch_descriptor(function).value, 4);
    if (function->routine_count > 1)
        a.survives_call = find_call_survivors(function);
    gather_wishes(&a.files);
    if (a.files.moves_left)
        pin_temps(&a.files);
    memset(function->file_size, 0, sizeof function->file_size);
    for (uint32_t routine = function->routine_count; routine--;)
        assign_routine(&a, &function->routines[routine]);
    return a.files.evicted;
}
