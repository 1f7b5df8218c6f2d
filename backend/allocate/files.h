/* The register files as assignment walks through the code: who is in each place, and which places
 * are promised to a temporary that is yet to be defined. */
#ifndef BACKEND_ALLOCATE_FILES_H
#define BACKEND_ALLOCATE_FILES_H

#include "backend/allocate/allocate.h"

#define NO_PLACE UINT32_MAX

/* Several temporaries may share a place: a copy and its source, or SGPRs from paths that exclude
 * each other. They form a list. */
struct place {
    uint32_t occupant;
};

struct file {
    struct place *places;
    uint64_t *busy;
    uint64_t *promised;      /* others keep away if that is cheap */
    uint32_t spread, cursor; /* single dwords take the places below `spread` in turn */
    uint32_t first_open;     /* no word of `busy` before this one has a free place */
    uint32_t floor, ceiling; /* the places that the temporary at hand may have */
    uint32_t limit;          /* of any temporary */
    uint32_t margin;         /* places at the top that are left to stand-ins */
    uint32_t used;           /* the highest place so far, plus one */
    uint32_t cheap;          /* places below this cost no occupancy; at most the limit */
};

struct tenant {
    uint32_t reads; /* still to come; see liveness.h */
    uint32_t next_occupant;
    uint32_t heir;              /* the phi or copy that it feeds */
    uint32_t plan;              /* the place promised to it, plus one */
    bool is_pinned;             /* known only where moves are allowed */
    const struct mir_inst *phi; /* that defines it */
};

struct files {
    struct mir_function *function;
    struct mir_temp *temps;
    struct tenant *tenants; /* for each temporary */
    enum style style;
    uint32_t vgpr_goal;
    uint32_t block;
    uint32_t moves_left; /* to make way for tuples */
    struct file file[MIR_FILE_COUNT];
    uint32_t margin;       /* for a file that has had an eviction */
    bool *evicted;         /* NULL until there is one */
    const uint64_t *costs; /* likewise */
    uint32_t choices;      /* of whom to evict, so far */
};

void open_files(struct files *files, struct mir_function *function, const struct attempt *attempt);
/* Keeps places from ever being given out. */
void set_aside(struct files *files, enum mir_file file, uint32_t first, uint32_t count);

bool is_in_range(const struct files *files, enum mir_file file, uint32_t first, unsigned dwords);
bool is_free(const struct files *files, enum mir_file file, uint32_t first, unsigned dwords);
/* These three return NO_PLACE if there is none. */
uint32_t find_free(struct files *files, enum mir_file index, unsigned dwords);
uint32_t find_next_free(struct file *file);
uint32_t find_last_free(const struct file *file, uint32_t end);
void note_used(struct files *files, enum mir_file index, uint32_t end);

static inline uint32_t place_of(const struct files *files, mir_operand operand, enum mir_file file)
{
    bool is_there = mir_is_temp(operand) && files->temps[operand.value].file == file;
    return is_there ? files->temps[operand.value].place : NO_PLACE;
}

static inline bool is_evicted(const struct files *files, uint32_t temp)
{
    return files->evicted && files->evicted[temp];
}

static inline void enter(struct files *files, struct file *file, uint32_t temp, uint32_t place)
{
    files->tenants[temp].next_occupant = file->places[place].occupant;
    file->places[place].occupant = temp;
    bitset_add(file->busy, place);
}

/* Does nothing to a temporary that is not in its place. */
void leave(struct files *files, uint32_t temp);

/* make_way.c */
/* Marks the temporaries that cannot be moved one dword at a time. */
void pin_temps(struct files *files);
/* Frees a cheap run of VGPRs for the def of an instruction whose sources have been released, by
 * moves before it. Returns NO_PLACE if it cannot. */
uint32_t make_way(struct files *files, struct mir_inst *inst, unsigned dwords);

/* evict.c */
/* Frees a run of places by evicting whoever is cheapest to spill, sparing the operands of `inst`.
 * Returns NO_PLACE if the def itself must go. */
uint32_t make_room(struct files *files, mir_operand def, const struct mir_inst *inst);
void evict(struct files *files, uint32_t temp);

#endif
