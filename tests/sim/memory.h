/* The memory path. addressing.c turns an instruction into an access, ordering.c decides when that
 * happens, access.c makes it happen, and caches.c decides what it sees. */
#ifndef SIM_MEMORY_H
#define SIM_MEMORY_H

#include "machine.h"

enum { MAX_ACCESS_DWORDS = 4 };

/* A memory instruction whose addresses and data are read, but which has not yet happened. */
struct access {
    const struct instruction *instruction;
    enum queue_id queue;
    uint64_t serial; /* in that queue */
    uint64_t lanes;
    uint64_t global_lanes; /* those in device memory that something may write */
    uint64_t lowest, end;  /* bounds on the addresses of `global_lanes` */
    bool touches_lds, touches_scratch;
    unsigned result_dword;     /* where the second half of a two-address instruction goes */
    uint8_t length[MAX_LANES]; /* the bytes that pass a buffer's range check */
    uint8_t *bytes[MAX_LANES];
    uint64_t address[MAX_LANES];
    uint32_t data[MAX_LANES][MAX_ACCESS_DWORDS];
};

/* Integers are extended to 64 bits by their type. */
struct atomic {
    uint64_t old, value, second;
    unsigned bits;
};

struct buffer {
    uint64_t base;
    uint32_t stride, records, word3;
    bool swizzled;
};

/* addressing.c */
void execute_ds(struct wave *, const struct instruction *);
void execute_buffer(struct wave *, const struct instruction *);
void execute_flat(struct wave *, const struct instruction *);
struct buffer read_buffer_descriptor(const struct wave *, const struct operand *);
/* Reports unless one region holds all the bytes. */
const struct sim_region *find_region(struct machine *, uint64_t address, unsigned bytes,
                                     bool store);

/* ordering.c */
void issue_access(struct wave *, const struct access *);

/* access.c */
void perform_access(struct wave *, const struct access *);

/* caches.c. `memory` is the host's copy of the bytes at `address`. */
void cached_read(const struct wave *, const struct instruction *, uint64_t address,
                 const uint8_t *memory, unsigned bytes, uint8_t *result);
void note_write(const struct wave *, const struct instruction *, uint64_t address,
                const uint8_t *memory, unsigned bytes);

#endif
