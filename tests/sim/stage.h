/* Runs waves whose launch state someone else works out, as a draw does from PAL's registers.
 *
 *     run_stage(&stage, result, body);            and inside `body`, as often as it likes:
 *         group = create_waves(machine, count);   registers, LDS and scratch are garbage
 *         ... set sgprs[], EXEC, vgpr(), flat_scratch and parameters of each group->waves[i] ...
 *         run_waves(machine);                     calls `on_export` and `on_message`
 *
 * `body` and the callbacks may call report(), allocate() and find_region(). */
#ifndef SIM_STAGE_H
#define SIM_STAGE_H

#include "machine.h"

enum export_target {
    EXPORT_COLOR = 0, /* 8 of them */
    EXPORT_DEPTH = 8,
    EXPORT_NULL = 9,      /* before gfx11 */
    EXPORT_POSITION = 12, /* 4 on GCN, 5 on RDNA */
    EXPORT_PRIMITIVE = 20,
    EXPORT_DUAL_SOURCE = 21, /* 2; from gfx11 */
    EXPORT_PARAMETER = 32,   /* 32; before gfx11 */
};

struct export_data {
    unsigned target;
    unsigned enabled; /* the instruction's four bits */
    bool compressed;  /* before gfx11: data[0] and data[1] hold two halves each */
    bool done, valid_mask;
    uint64_t lanes;          /* EXEC */
    const uint32_t *data[4]; /* by lane; NULL if not enabled; valid during the callback */
};

enum message { MESSAGE_GS_DONE = 3 /* before gfx11 */, MESSAGE_GS_ALLOC_REQ = 9 };

struct stage {
    struct program *program; /* created with SIM_NO_DESCRIPTOR, and used for this stage alone */
    /* Its addresses, groups and group_size do not count. scratch_bytes is a lane's. */
    const struct sim_dispatch *dispatch;
    uint32_t entry_offset;
    unsigned wave_size, vgprs, sgprs; /* sgprs: GCN only, with VCC and the other reserved ones */
    uint32_t mode;                    /* FLOAT_MODE | MODE_DX10_CLAMP | MODE_IEEE */
    bool wgp_mode;
    bool unordered_samples; /* RDNA without MEM_ORDERED: samples and loads overtake each other */
    /* An instruction whose callback is NULL is reported. Both are called as it issues. */
    void (*on_export)(void *context, struct wave *, const struct export_data *);
    void (*on_message)(void *context, struct wave *, unsigned message, uint32_t m0);
    void *context;
};

/* What the parameter cache put in LDS for one component of one attribute of one primitive. */
struct parameter {
    uint32_t p0, p10, p20;
};

/* Adds to the statistics and opcodes in `result`. Returns false after a report. The caches start
 * empty and last until `body` returns, as does what allocate() gives. */
bool run_stage(const struct stage *, struct sim_result *, void (*body)(struct machine *, void *));

/* A workgroup or NGG subgroup that shares LDS and barriers. Up to RESIDENT_GROUPS can wait for
 * run_waves(). Reports name it by `id`, which is the caller's to set. Each wave's scratch is at
 * `scratch_base`, a little above SCRATCH_RING. */
struct workgroup *create_waves(struct machine *, unsigned count);

/* Runs all the waves created since the last call to their end, and completes their stores. */
void run_waves(struct machine *);

/* `values` is [primitive][attribute][component], and must last until the wave ends. Interpolation
 * is reported unless M0 holds `primitive_mask`, in which bit 15 + q says that quad q, from 1 on,
 * begins a new primitive. */
void set_parameters(struct wave *, uint32_t primitive_mask, unsigned attributes,
                    const struct parameter *values);

#endif
