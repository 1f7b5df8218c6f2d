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
    uint32_t promised_until; /* a block; others keep away if that is cheap */
};

struct file {
    struct place *places;
    uint64_t *busy;
    uint32_t floor, limit; /* the places that the temporary at hand may have */
    uint32_t used;         /* the highest place so far, plus one */
    uint32_t cheap;        /* places below this cost no occupancy */
};

struct tenant {
    uint32_t next_occupant;
    bool present;
};

struct files {
    struct mir_function *function;
    struct file file[MIR_FILE_COUNT];
    struct tenant *tenants; /* for each temporary */
    uint32_t block;
    bool *evicted;         /* NULL until there is one */
    const uint64_t *costs; /* likewise */
};

void open_files(struct files *files, struct mir_function *function, uint32_t vgpr_limit);
/* Keeps places from ever being given out. */
void set_aside(struct files *files, enum mir_file file, uint32_t first, uint32_t count);

bool is_in_range(const struct files *files, enum mir_file file, uint32_t first, unsigned dwords);
bool is_free(const struct files *files, enum mir_file file, uint32_t first, unsigned dwords);
/* Returns NO_PLACE if there is none. */
uint32_t find_free(const struct files *files, enum mir_file index, unsigned dwords);
/* Frees a run of places by evicting whoever is cheapest to spill, sparing the operands of `inst`.
 * Returns NO_PLACE if the floor leaves none.
 */
uint32_t make_room(struct files *files, enum mir_file index, unsigned dwords,
                   const struct mir_inst *inst);

void evict(struct files *files, uint32_t temp);

/* A temporary enters the place that it has been given. Both do nothing if there is nothing to do.
 */
void enter(struct files *files, uint32_t temp);
void leave(struct files *files, uint32_t temp);
void note_used(struct files *files, enum mir_file index, uint32_t end);

#endif
