/* The memory path. addressing.c, buffers.c and image.c turn an instruction into an access,
 * ordering.c decides when that happens, access.c makes it happen, and caches.c decides what it
 * sees. */
#ifndef SIM_MEMORY_H
#define SIM_MEMORY_H

#include "formats.h"
#include "machine.h"

enum { MAX_ACCESS_DWORDS = 4 };

struct conversion {
    struct texel_format format;
    uint16_t swizzle;
};

/* A memory instruction whose addresses and data are read, but which has not yet happened. */
struct access {
    const struct instruction *instruction;
    enum queue_id queue;
    uint64_t serial; /* in that queue */
    uint64_t lanes;
    uint64_t global_lanes; /* those in device memory that something may write */
    uint64_t lowest, end;  /* bounds on the addresses of `global_lanes` */
    bool touches_lds, touches_scratch, touches_ring;
    bool converts;
    struct conversion conversion;
    uint32_t lds_start;        /* of a transfer */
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
    bool number_wins; /* even over a signalling NaN */
};

struct buffer {
    uint64_t base;
    uint32_t stride, records, word3;
    uint32_t element_bytes, index_stride; /* no bytes unless it is swizzled */
    bool adds_lane;
};

/* addressing.c */
void execute_ds(struct wave *, const struct instruction *);
void execute_flat(struct wave *, const struct instruction *);
/* `data` is the place among the sources of what it stores. */
void begin_access(const struct wave *, const struct instruction *, struct access *, unsigned data);
void place_in_global(struct wave *, struct access *, uint64_t lane, uint64_t address);
void place_in_scratch(struct wave *, struct access *, uint64_t lane, uint64_t offset);
void check_lds_bounds(const struct wave *, uint64_t lane, uint32_t address, unsigned bytes);
void issue_vector_access(struct wave *, struct access *);
/* Reports unless one region holds all the bytes. */
const struct sim_region *find_region(struct machine *, uint64_t address, unsigned bytes,
                                     bool store);

/* buffers.c */
void execute_buffer(struct wave *, const struct instruction *);
struct buffer read_buffer_descriptor(const struct wave *, const struct operand *);

/* lds_dma.c */
void place_transfer(struct wave *, struct access *);
void use_lds(struct wave *, const struct access *, uint32_t address, unsigned bytes);

/* conversion.c. A store's data becomes texels here. */
void set_conversion(const struct wave *, struct access *, const struct conversion *);
void check_swizzle(const struct wave *, const struct instruction *, const struct conversion *);
/* Returns how many components the instruction wants. */
unsigned select_components(const struct instruction *, const struct conversion *,
                           const double channels[4], uint32_t values[4]);
void write_components(struct wave *, const struct instruction *, uint64_t lane,
                      const uint32_t *values, unsigned count);

/* ordering.c */
void issue_access(struct wave *, const struct access *);

/* access.c */
void perform_access(struct wave *, const struct access *);
uint32_t merge_half(struct wave *, unsigned traits, uint32_t old, uint32_t value);
void read_device_memory(struct wave *, const struct instruction *, uint64_t address, unsigned bytes,
                        void *result);

/* store_scope.c */
void check_store_scope(struct wave *, const struct access *);

/* caches.c. `memory` is the host's copy of the bytes at `address`. */
void cached_read(const struct wave *, const struct instruction *, uint64_t address,
                 const uint8_t *memory, unsigned bytes, uint8_t *result);
void note_write(const struct wave *, const struct instruction *, uint64_t address,
                const uint8_t *memory, unsigned bytes);

static inline uint32_t lane_dword(const struct wave *wave, const struct operand *operand,
                                  unsigned dword, uint64_t lane)
{
    return is_vgpr(operand) ? vgpr(wave, operand->reg + dword)[lane] : 0;
}

#endif
