/* Machine IR: the hardware's instructions over temporaries, in blocks with two sets of edges.
 *
 * A temporary is one dword. Those that an instruction writes together form a tuple with consecutive
 * numbers and, later, consecutive registers. An operand names any run within one tuple, so nothing
 * is ever split, and each dword dies on its own. Temporaries are in SSA form, except that a mutable
 * one may be updated in place.
 *
 * Lane edges are the paths that one invocation takes; VGPRs are live along them. Wave edges are the
 * paths of the program counter, which runs both sides of a divergent branch; SGPRs are live along
 * those. A block where lanes gather has a gate in front, a block that turns those lanes back on.
 *
 * A bool is a lane mask in SGPRs whose bits mean something for the active lanes only. SCC is never
 * allocated: its writer stands just before its readers, in their block. */
#ifndef BACKEND_MIR_H
#define BACKEND_MIR_H

#include "backend/backend.h"
#include "ir/alias.h"

typedef struct isa_operand mir_operand;

/* Where a temporary can live. Whole-wave VGPRs are written in inactive lanes too, so they share no
 * register with ordinary ones. A spilled SGPR takes a lane of a VGPR, a spilled VGPR scratch. */
enum mir_file {
    MIR_SGPRS,
    MIR_VGPRS,
    MIR_WHOLE_WAVE_VGPRS,
    MIR_SGPR_SLOTS,
    MIR_VGPR_SLOTS,
    MIR_FILE_COUNT
};

enum { MIR_MAX_DWORDS = 16 };

struct mir_temp {
    uint8_t file;
    uint8_t index, dwords; /* its place in its tuple, and the tuple's size */
    bool is_mutable : 1;
    bool unspillable : 1;
    uint32_t block; /* that defines it */
    uint32_t reads; /* in that block; see liveness.h */
    uint32_t place; /* its number in its file, once allocated */
};

enum mir_mark {
    MIR_TEMP = 1 << 0,   /* the operand's value is a temporary, not a register */
    MIR_UPDATE = 1 << 1, /* a def that changes a mutable temporary, and so also reads it */
};

enum mir_pseudo_op {
    MIR_COPY = ISA_OP_COUNT, /* the def gets the sources' dwords, one after another */
    MIR_PHI,
    MIR_INPUT,    /* names what is in register `imm`, at a routine's start or after a call */
    MIR_ARGUMENT, /* puts its source in register `imm`; a run of them acts at once */
    MIR_BARRIER,  /* of a workgroup, until the memory model makes it instructions */
    MIR_FENCE,    /* no access moves across; imm is the set of enum mir_traffic to wait for */
};

/* The `imm` of an argument that goes in a VGPR has this added. */
enum { MIR_VGPR_ARGUMENT = 256 };

enum mir_traffic {
    MIR_VECTOR_LOADS = 1 << 0,
    MIR_VECTOR_STORES = 1 << 1,
    MIR_LDS_ACCESSES = 1 << 2,
    MIR_SCALAR_LOADS = 1 << 3,
    MIR_VECTOR_ATOMICS = 1 << 4, /* those of the vector loads and stores that read atomically */
    MIR_EXPORTS = 1 << 5,
    MIR_PARAMETER_LOADS = 1 << 6,
    MIR_LDS_TRANSFERS = 1 << 7, /* those of the vector loads that go to LDS */
};

struct mir_inst {
    struct isa_inst isa;
    struct mir_inst *previous, *next;
    union {
        /* The memory operands: one for each place that it touches. With none, it may touch any. */
        struct ir_location *memory;
        mir_operand *incoming; /* of a phi: one for each predecessor; none if undefined */
    };
    uint32_t properties; /* enum isa_property */
    uint32_t position;   /* in ir_module.positions, or 0 */
    uint8_t memory_count;
    uint16_t demand[2]; /* where it has been measured: the SGPRs and VGPRs that are live here */
    bool whole_wave;    /* runs with every lane turned on */
    bool bundled;       /* in one clause with the next instruction */
    bool early_clobber; /* the defs may not share registers with the sources */
    int8_t growth[MIR_FILE_COUNT]; /* the dwords that come to life here, less those that die */
};

struct mir_block {
    struct mir_inst *first, *last; /* phis come first */

    /* Lane edges. They bypass gates. */
    uint32_t successors[2];
    const uint32_t *predecessors;
    uint32_t predecessor_count;
    uint32_t edge; /* this block's place among the predecessors of successors[0] */
    uint32_t dominator, loop, outer_loop, latch; /* as in struct ir_block */

    /* A divergent branch: the lanes in `condition`, or if negated the others, run the next block.
     */
    mir_operand condition;
    bool negated, condition_dies;
    bool is_gate, has_call;
    uint32_t routine;
    uint32_t next_gate; /* the earliest at which lanes may be parked while this block runs */

    /* An instruction that saves EXEC, and how many read what it saved; see exec_masks.c. */
    struct mir_inst *save;
    uint32_t save_readers;
    uint32_t restores_from; /* of a gate: the block whose `save` it reads, or 0 */

    /* Wave edges: to `taken` if the conditional `branch` says so, else to `next`. */
    uint16_t branch;
    uint32_t taken, next;
    bool unreachable;
};

/* The entry point or a function that is really called: a range of blocks with no edge to others. */
struct mir_routine {
    const struct ir_function *ir;
    uint32_t first_block, end_block;
    uint8_t implicit_inputs;                 /* of a callee: what it needs from the launch */
    uint32_t boundary_sgprs, boundary_vgprs; /* of a callee: how many its convention names */
    uint32_t file_size[MIR_FILE_COUNT];      /* of the places that it and its callees overwrite */
};

struct mir_function {
    struct context *context;
    const struct ir_module *module;
    struct backend_options options;
    const struct isa_target *target;
    struct isa_kernel *kernel;
    struct mir_block *blocks; /* in order, from 1 */
    uint32_t block_count;
    struct mir_routine *routines; /* the entry point, then callers before their callees */
    uint32_t routine_count;
    VECTOR(struct mir_temp) temps; /* from 1 */
    struct liveness *liveness;     /* from the removal of dead code to allocation */
    uint32_t vgpr_demand;          /* the most that were live before scheduling */
    uint32_t vgpr_goal;            /* if set, how many the scheduler has counted on */
    uint32_t file_size[MIR_FILE_COUNT];
    uint8_t mask_dwords;
    uint32_t launch_sgprs, launch_vgprs; /* how many the hardware fills in */
    bool has_lds_dma;                    /* set by the memory model */
    bool has_permlane;                   /* set by selection */
    bool has_registers;                  /* temporaries and copies are gone */
};

#define mir_for_each_block(function, block) \
    for (uint32_t block = 1; (block) < (function)->block_count; (block)++)
/* Both allow the current instruction to be removed; what is inserted beside it is not visited. */
#define mir_for_each_inst(block, inst)                                 \
    for (struct mir_inst * (inst) = (block)->first, *inst##_following; \
         (inst) && (inst##_following = (inst)->next, true); (inst) = inst##_following)
#define mir_for_each_inst_reverse(block, inst)                        \
    for (struct mir_inst * (inst) = (block)->last, *inst##_following; \
         (inst) && (inst##_following = (inst)->previous, true); (inst) = inst##_following)

/* Operands. */

#define MIR_NONE ((mir_operand){0})

static inline mir_operand mir_constant(uint32_t value)
{
    return (mir_operand){.kind = ISA_CONSTANT, .dwords = 1, .value = value};
}

static inline mir_operand mir_register(enum isa_operand_kind kind, uint32_t number, unsigned dwords)
{
    return (mir_operand){.kind = (uint8_t)kind, .dwords = (uint8_t)dwords, .value = number};
}

static inline mir_operand mir_exec(const struct mir_function *function)
{
    return mir_register(ISA_SGPR, ISA_EXEC, function->mask_dwords);
}

static inline mir_operand mir_m0(void)
{
    return mir_register(ISA_SGPR, ISA_M0, 1);
}

static inline mir_operand mir_mask_constant(const struct mir_function *function, bool value)
{
    return mir_register(ISA_CONSTANT, value ? UINT32_MAX : 0, function->mask_dwords);
}

static inline bool mir_is_temp(mir_operand operand)
{
    return operand.marks & MIR_TEMP;
}

static inline bool mir_is_register(mir_operand operand)
{
    return operand.kind == ISA_SGPR || operand.kind == ISA_VGPR;
}

static inline bool mir_is_exec(mir_operand operand)
{
    return operand.kind == ISA_SGPR && !mir_is_temp(operand) && operand.value == ISA_EXEC;
}

static inline bool mir_is_m0(mir_operand operand)
{
    return operand.kind == ISA_SGPR && !mir_is_temp(operand) && operand.value == ISA_M0;
}

static inline bool mir_is_constant(mir_operand operand, uint32_t value)
{
    return operand.kind == ISA_CONSTANT && operand.value == value;
}

static inline bool mir_same(mir_operand a, mir_operand b)
{
    return a.kind == b.kind && a.value == b.value && a.dwords == b.dwords &&
           mir_is_temp(a) == mir_is_temp(b);
}

/* Of two registers, or of two temporaries. */
static inline bool mir_overlap(mir_operand a, mir_operand b)
{
    return a.kind == b.kind && mir_is_register(a) && a.value < b.value + b.dwords &&
           b.value < a.value + a.dwords;
}

static inline mir_operand mir_dword(mir_operand operand, unsigned index)
{
    if (operand.kind != ISA_CONSTANT)
        operand.value += index;
    else if (index)
        operand.value = operand.value >> 31 ? UINT32_MAX : 0;
    operand.dwords = 1;
    return operand;
}

static inline mir_operand mir_updated(mir_operand operand)
{
    operand.marks |= MIR_UPDATE;
    return operand;
}

/* Temporaries. */

static inline struct mir_temp *mir_temp(const struct mir_function *function, uint32_t temp)
{
    return &function->temps.items[temp];
}

/* SGPR tuples start at a multiple of this. */
static inline unsigned mir_alignment(enum mir_file file, unsigned dwords)
{
    return file != MIR_SGPRS ? 1 : dwords > 2 ? 4 : dwords;
}

mir_operand mir_new_temp(struct mir_function *function, enum mir_file file, unsigned dwords,
                         uint32_t block);
mir_operand mir_make_mutable(struct mir_function *function, mir_operand temp);

/* Instructions. */

static inline bool mir_has(const struct mir_inst *inst, uint32_t properties)
{
    return inst->properties & properties;
}

/* An image instruction's separate addresses, and the further dwords of a long copy, follow srcs. */
static inline unsigned mir_source_count(const struct mir_inst *inst)
{
    return ISA_MAX_SRCS + inst->isa.address_count;
}

static inline const mir_operand *mir_source(const struct mir_inst *inst, unsigned index)
{
    return index < ISA_MAX_SRCS ? &inst->isa.srcs[index]
                                : &inst->isa.addresses[index - ISA_MAX_SRCS];
}

static inline enum isa_op mir_mask_op(const struct mir_function *function, enum isa_op b32,
                                      enum isa_op b64)
{
    return function->mask_dwords == 1 ? b32 : b64;
}

/* The scalar opcode that is as wide as a lane mask: MIR_MASK_OP(function, S_AND). */
#define MIR_MASK_OP(function, name) mir_mask_op(function, name##_B32, name##_B64)

void mir_set_op(struct mir_inst *inst, unsigned op);
struct mir_inst *mir_new_inst(struct mir_function *function, unsigned op, mir_operand def,
                              mir_operand a, mir_operand b);
/* One with no operands but an immediate. */
struct mir_inst *mir_new_control(struct mir_function *function, unsigned op, int32_t imm);
/* A NULL position is the end of the block. Returns the instruction. */
struct mir_inst *mir_insert_before(struct mir_block *block, struct mir_inst *position,
                                   struct mir_inst *inst);
void mir_remove(struct mir_block *block, struct mir_inst *inst);

static inline struct mir_inst *mir_append(struct mir_block *block, struct mir_inst *inst)
{
    return mir_insert_before(block, NULL, inst);
}

/* The phis that the end of this block feeds: a list that ends at the first other instruction. */
static inline struct mir_inst *mir_fed_phis(const struct mir_function *function,
                                            const struct mir_block *block)
{
    return block->is_gate ? NULL : function->blocks[block->successors[0]].first;
}

static inline bool mir_branches_on_scc(const struct mir_block *block)
{
    return block->branch && isa_ops[block->branch].properties & ISA_READS_SCC;
}

static inline bool mir_is_phi(const struct mir_inst *inst)
{
    return inst && inst->isa.op == MIR_PHI;
}

/* A transfer between memory and LDS has the memory's operand first. */
void mir_add_memory(struct mir_function *function, struct mir_inst *inst,
                    struct ir_location location);
/* The same, for an address of which no more is known than the access says. */
void mir_add_access(struct mir_function *function, struct mir_inst *inst,
                    const struct ir_access *access);
/* Whether two instructions of one block must keep their order for the sake of memory. */
bool mir_conflict(const struct mir_inst *a, const struct mir_inst *b);

static inline const struct ir_access *mir_access(const struct mir_inst *inst)
{
    return inst->memory_count ? &inst->memory->access : NULL;
}

/* Lists what each dword of a copy's def gets. */
void mir_copy_sources(const struct mir_inst *copy, mir_operand sources[MIR_MAX_DWORDS]);
/* The s_waitcnt_depctr that waits for all VALU results. */
enum { MIR_AWAIT_VALU = 0x0fff };

/* From gfx11, an access to vector memory or LDS, or an export, waits for them too. */
static inline bool mir_awaits_valu(const struct mir_inst *inst)
{
    return mir_has(inst, ISA_VMEM | ISA_DS | ISA_EXPORT) ||
           (inst->isa.op == S_WAITCNT_DEPCTR && inst->isa.imm == MIR_AWAIT_VALU);
}

static inline bool mir_writes_exec(const struct mir_inst *inst)
{
    return mir_has(inst, ISA_WRITES_EXEC) || mir_is_exec(inst->isa.defs[0]);
}

/* These two compare registers, so they need them. */
static inline bool mir_reads(const struct mir_inst *inst, mir_operand registers)
{
    const mir_operand *srcs = inst->isa.srcs;
    for (unsigned i = 0; i < inst->isa.address_count; i++)
        if (mir_overlap(registers, inst->isa.addresses[i]))
            return true;
    return mir_overlap(registers, srcs[0]) || mir_overlap(registers, srcs[1]) ||
           mir_overlap(registers, srcs[2]) || mir_overlap(registers, srcs[3]);
}

static inline bool mir_writes(const struct mir_inst *inst, mir_operand registers)
{
    return mir_overlap(registers, inst->isa.defs[0]) || mir_overlap(registers, inst->isa.defs[1]);
}

static inline uint32_t mir_workgroup_waves(const struct mir_function *function)
{
    const uint32_t *size = function->kernel->workgroup_size;
    uint32_t wave_size = function->target->wave_size;
    return (size[0] * size[1] * size[2] + wave_size - 1) / wave_size;
}

static inline uint32_t mir_max_clause(const struct mir_function *function,
                                      const struct mir_block *block)
{
    uint32_t own = function->routines[block->routine].ir->max_memory_clause;
    return own ? own : function->options.max_memory_clause;
}

/* The routine that a call enters. */
static inline struct mir_routine *mir_callee(const struct mir_function *function,
                                             const struct mir_inst *call)
{
    return &function->routines[function->blocks[call->isa.imm].routine];
}

/* scratch.c. Up to gfx10.3, scratch is reached through a descriptor that keeps its SGPRs. */
mir_operand mir_scratch_descriptor(const struct mir_function *function);
bool mir_needs_scratch_descriptor(const struct mir_function *function);
/* For the first spill in a shader that had no scratch: it may move the launch registers. */
void mir_enable_scratch(struct mir_function *function);
/* Puts what prepares scratch at the very start, in registers. */
void mir_set_up_scratch(struct mir_function *function);

/* mask_phis.c. A step of mir_place_exec_masks(), for a block where lanes gather. */
void mir_lower_mask_phis(struct mir_function *function, uint32_t block, uint32_t anchor);

/* rotate_loops.c. A step of mir_tidy_branches(). */
void mir_rotate_loops(struct mir_function *function);

/* ngg.c. Puts an NGG shader's work on primitives at the very start, in registers. */
void mir_export_primitives(struct mir_function *function);

/* finish.c. Gives a v_fma_f32 or v_mad_f32 the one-word opcode that its registers allow, if any. */
void mir_shorten_multiply_add(const struct isa_target *target, struct mir_inst *inst);

/* Gives the listed kernel its notes. */
void mir_annotate(struct mir_function *function);
void mir_print_inst(const struct mir_function *function, const struct mir_block *block,
                    const struct mir_inst *inst, struct text *out);

#endif
