/* The state of a dispatch: the program, the waves, and what the checks remember. */
#ifndef SIM_MACHINE_H
#define SIM_MACHINE_H

#include "isa.h"

#include <setjmp.h>
#include <string.h>

enum {
    MAX_LANES = 64,
    MAX_OPCODE_NUMBER = 1024,
    MAX_GROUP_WAVES = 32,
    RESIDENT_GROUPS = 16,
    COMPUTE_UNITS = 8,
    QUEUE_LENGTH = 64,
    MAX_LATE_ACCESSES = 8,
    HISTORY = 16,
    MAX_PENDING_EXPORTS = 36,
    MAX_REPLAYED = 64,
};

#define SCRATCH_RING 0x400000000000ull
#define LDS_APERTURE 0x0001000000000000ull
#define SCRATCH_APERTURE 0x0002000000000000ull

#define for_each_lane(lane, mask) \
    for (uint64_t left_ = (mask), lane; left_ && (lane = first_lane(left_), 1); left_ &= left_ - 1)

struct descriptor {
    uint32_t entry_offset;
    uint32_t rsrc1, rsrc2;
    uint32_t properties;
    unsigned wave_size;
    unsigned vgprs, sgprs;
    uint32_t mode;
    bool wgp_mode, unordered_samples;
};

struct program {
    const struct processor *processor;
    bool xnack, sram_ecc;
    struct sim_region image;
    struct sim_region segments[SIM_MAX_SEGMENTS]; /* the parts of the image that can be read */
    uint32_t code_end; /* the offset at which the executable segment ends */
    struct descriptor descriptor;
    struct instruction **decoded; /* by dword of the image; decoded when first reached */
    uint16_t opcode_index[FORMAT_COUNT][MAX_OPCODE_NUMBER]; /* into `opcodes`, plus one */
    struct opcode *opcodes[SIM_MAX_OPCODES];
    unsigned opcode_count;
    unsigned sgprs_named, sgprs_reserved; /* by the instructions decoded so far */
};

/* Operations in one queue complete in order, apart from SMEM's. Before gfx12, DS and SMEM share
 * lgkmcnt, and samples are in VM_QUEUE. */
enum queue_id { VM_QUEUE, VS_QUEUE, SAMPLE_QUEUE, DS_QUEUE, SMEM_QUEUE, QUEUES };

enum { EXPORT_COUNTER = QUEUES }; /* where a wait names a queue */

enum destination {
    TO_MEMORY,
    TO_SCRATCH,
    TO_RING /* of attributes */,
    TO_EITHER_PATH /* GCN's flat */
};

struct event {
    const struct instruction *instruction;
    uint64_t ready_cycle;
    enum destination destination;
    uint64_t lanes;
    bool has_result;
};

struct queue {
    uint64_t issued, retired;
    struct event events[QUEUE_LENGTH];
};

struct waits {
    struct register_set pending;
    struct register_set pending_scalar_loads;
    struct queue queues[QUEUES];
};

struct exports {
    struct event pending[MAX_PENDING_EXPORTS]; /* the oldest first */
    unsigned count;
    bool position_done;
    /* See export_priority.c. */
    enum { SETTLED, EXPORTED, LOWERED, DRAINED } stage;
    unsigned priority, idle_states;
};

/* The last few instructions of some kind, newest at `count - 1`. */
struct history {
    uint64_t count;
    const struct instruction *instructions[HISTORY];
};

struct hazards {
    struct history all;
    struct history valu;            /* since the last wait for VALU results */
    uint64_t exec_writes;           /* bit n: SALU wrote EXEC before the last n of `valu` */
    uint64_t transcendentals;       /* bit n: the nth newest of `valu` is one */
    const struct instruction *cmpx; /* if no other VALU has followed it */
    const struct instruction *vcc_half_writer; /* if no write of the whole has followed it */
    uint64_t watched[2];                       /* SGPRs whose next write is a hazard */
    uint64_t salu_overwrote[2], valu_overwrote[2];
    uint32_t overwritten_at[SCALAR_REGISTERS];
    uint32_t salu_count, salu_count_at_write[SCALAR_REGISTERS]; /* for mesa_rules */
    bool vgprs_released;
    uint64_t sources_read[SMEM_QUEUE]; /* by queue: the events before this have read their VGPRs */
};

struct clauses {
    uint32_t start;
    uint64_t soft_class;
    bool soft_has_result, may_replay;
    struct register_set soft_reads, soft_writes;
    unsigned load_count;
    unsigned hard_left;
    uint64_t hard_kind;
};

enum { MESSAGE_DEALLOC_VGPRS = 3 /* from gfx11 */ };

enum wave_state { RUNNING, AT_BARRIER, ENDED };

enum barrier_state { NOT_SIGNALLED, SIGNALLED, ALL_SIGNALLED };

enum mode_bit { MODE_DX10_CLAMP = 1 << 8, MODE_IEEE = 1 << 9, MODE_GPR_INDEX = 1 << 27 };

/* What outlives a wave and serves the next one in its place. */
struct wave_storage {
    uint32_t (*vgprs)[MAX_LANES];
    uint8_t *scratch;                       /* lane after lane */
    struct access *late[MAX_LATE_ACCESSES]; /* the oldest first, then the unused ones */
    struct instruction *indexed;            /* see indexing.c */
};

struct wave {
    struct machine *machine;
    struct workgroup *group;
    struct wave_storage storage;
    enum generation generation;
    unsigned index, size, compute_unit;
    unsigned laziness; /* it takes one turn in so many */
    bool is_ready;
    enum wave_state state;
    enum barrier_state barrier;
    uint32_t barrier_offset;
    uint32_t pc; /* an offset in the image, of the instruction after the one that executes */
    uint32_t sgprs[SCALAR_REGISTERS];
    bool scc;
    uint32_t mode;
    uint64_t flat_scratch, scratch_base;
    uint64_t cycle;
    uint64_t ready_cycle[REGISTERS];
    unsigned indexed_count;
    struct waits waits;
    struct hazards hazards;
    struct clauses clauses;
    const struct instruction *clause_loads[MAX_REPLAYED];
    bool replaying;
    unsigned announced; /* bit n: s_delay_alu covers the instruction after the next n */
    struct exports exports;
    unsigned late_count;
    const struct parameter *parameters; /* see stage.h */
    uint32_t primitive_mask, attributes;
};

/* The last access to a dword of LDS; see lds_dma.c. */
struct lds_use {
    const struct instruction *instruction;
    uint32_t serial;
    uint8_t wave, queue;
    bool writes;
};

struct workgroup {
    uint32_t id[3];
    uint8_t *lds;
    struct lds_use *lds_uses; /* NULL from gfx11 on: there are no transfers */
    struct wave *waves;
    unsigned wave_count, wave_capacity;
    unsigned at_barrier, finished, gone;
    struct wave *last_to_access; /* vector memory */
};

struct machine {
    struct program *program;
    const struct sim_dispatch *dispatch;
    const struct stage *stage; /* NULL for an HSA kernel */
    struct sim_result *result;
    jmp_buf stop;
    uint64_t random;
    struct allocation *allocations;
    const struct wave *wave;               /* for reports */
    const struct instruction *instruction; /* likewise */
    unsigned group_waves;
    uint32_t scratch_bytes, wave_scratch_bytes;
    struct workgroup groups[RESIDENT_GROUPS];
    const struct sim_region *last_region;
    struct caches *caches;            /* NULL if memory is coherent and prompt */
    struct narrow_line *narrow_lines; /* see store_scope.c */
    struct lanes *lanes;              /* working space for the two halves of a VOPD */
    uint64_t groups_started;
    struct wave *ready[RESIDENT_GROUPS * MAX_GROUP_WAVES];
    unsigned ready_count;
};

/* report.c */
_Noreturn void report(struct machine *, const char *kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
struct register_name {
    char text[16];
};
struct register_name register_name(unsigned reg);

/* launch.c */
void *allocate(struct machine *, size_t bytes);
void release_allocations(struct machine *);
void read_descriptor(struct program *, uint32_t offset);
void prepare_dispatch(struct machine *);
void prepare_machine(struct machine *);
/* Gives the group `count` waves, whose registers and memory are garbage. */
void reset_workgroup(struct machine *, struct workgroup *, unsigned count);
void launch_workgroup(struct machine *, struct workgroup *, uint64_t number);

/* decode.c, legality.c, indexing.c */
const struct instruction *decode_at(struct machine *, uint32_t offset);
void collect_registers(struct instruction *);
void check_legality(struct machine *, const struct instruction *);
void check_register_counts(struct machine *, const struct instruction *);
const struct instruction *apply_indexing(struct wave *, const struct instruction *);

/* waits.c */
void check_pending(struct wave *, const struct instruction *);
uint64_t count_event(struct wave *, enum queue_id, const struct instruction *, enum destination);
void wait_for(struct wave *, enum queue_id, unsigned allowed);
bool store_is_pending(const struct wave *, enum destination);

/* exports.c, export_priority.c */
void check_export_priority(struct wave *, const struct instruction *);
void check_exports(struct wave *, const struct instruction *);
void count_export(struct wave *, const struct instruction *);
void wait_for_exports(struct wave *, unsigned allowed);

/* ordering.c, caches.c */
void complete_accesses(struct wave *, enum queue_id, uint64_t before_serial);
void complete_any_access(struct wave *);
/* Completes the late accesses that write a register which the instruction writes too. */
void order_register_writes(struct wave *, const struct instruction *);
/* Likewise, and those that touch the addresses which it is about to read. */
void order_prompt_read(struct wave *, const struct instruction *, uint64_t lowest, uint64_t end);
struct caches *create_caches(struct machine *);

/* hazards.c, hazards_gfx11.c, hazards_sgpr.c, clauses.c */
void check_hazards(struct wave *, const struct instruction *);
void check_gfx11_hazards(struct wave *, const struct instruction *);
void check_sgpr_hazards(struct wave *, const struct instruction *);
void check_clauses(struct wave *, const struct instruction *);

/* timing.c */
void estimate_cost(const struct program *, struct instruction *);
void advance_clock(struct wave *, const struct instruction *);
void charge_taken_branch(struct wave *);

/* schedule.c */
void signal_barrier(struct wave *);
void wait_at_barrier(struct wave *);
void end_wave(struct wave *);

static inline unsigned first_lane(uint64_t mask)
{
    return (unsigned)__builtin_ctzll(mask);
}

/* Most copies are of one dword, and a copy of a known size needs no call. */
static inline void copy_bytes(void *to, const void *from, unsigned bytes)
{
    if (bytes == 4)
        memcpy(to, from, 4);
    else
        memcpy(to, from, bytes);
}

static inline uint64_t split_mix(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static inline uint64_t next_random(struct machine *machine)
{
    return split_mix(&machine->random);
}

static inline unsigned random_below(struct machine *machine, unsigned limit)
{
    return (unsigned)((next_random(machine) >> 32) * limit >> 32);
}

static inline bool has_feature(const struct wave *wave, enum feature feature)
{
    return wave->machine->program->processor->features & feature;
}

/* The clock that all waves share. */
static inline uint64_t real_time(const struct wave *wave)
{
    return wave->machine->result->instructions;
}

static inline void remember(struct history *history, const struct instruction *instruction)
{
    history->instructions[history->count++ % HISTORY] = instruction;
}

/* Age 0 is the newest. NULL if there is none so old. */
static inline const struct instruction *recall(const struct history *history, unsigned age)
{
    return age < history->count ? history->instructions[(history->count - 1 - age) % HISTORY]
                                : NULL;
}

static inline uint32_t *vgpr(const struct wave *wave, unsigned reg)
{
    return wave->storage.vgprs[reg - VGPR0];
}

static inline uint64_t sgpr_pair(const struct wave *wave, unsigned reg)
{
    return wave->sgprs[reg] | (uint64_t)wave->sgprs[reg + 1] << 32;
}

static inline uint64_t lane_mask(const struct wave *wave, unsigned reg)
{
    return sgpr_pair(wave, reg) & low_bits(wave->size);
}

static inline uint64_t read_scalar(const struct wave *wave, const struct operand *operand)
{
    switch (operand->kind) {
    case REGISTER:
        return operand->dwords == 1 ? wave->sgprs[operand->reg] : sgpr_pair(wave, operand->reg);
    case SCC_FLAG: return wave->scc;
    case VCCZ_FLAG: return lane_mask(wave, VCC) == 0;
    case EXECZ_FLAG: return lane_mask(wave, EXEC) == 0;
    default: return operand->constant;
    }
}

static inline void write_sgprs(struct wave *wave, unsigned reg, unsigned dwords, uint64_t value)
{
    wave->sgprs[reg] = (uint32_t)value;
    if (dwords == 2)
        wave->sgprs[reg + 1] = (uint32_t)(value >> 32);
}

static inline void write_scalar(struct wave *wave, const struct operand *operand, uint64_t value)
{
    if (operand->kind == REGISTER)
        write_sgprs(wave, operand->reg, operand->dwords, value);
}

#endif
