/* The back end's passes, in the order in which they run. Each one's file states its contract. */
#ifndef BACKEND_BACKEND_H
#define BACKEND_BACKEND_H

#include "ir/ir.h"
#include "isa/kernel.h"

struct mir_function;

enum backend_lds_dma { BACKEND_LDS_DMA_DEFAULT, BACKEND_LDS_DMA_OFF, BACKEND_LDS_DMA_ON };

struct backend_options {
    struct isa_target target;
    enum isa_abi abi; /* of a compute shader; the other stages always use PAL's */
    const char *name;
    uint32_t max_vgprs;         /* 0 for the hardware's limit */
    uint32_t max_memory_clause; /* 1 for no clauses */
    bool annotate;              /* the assembly, with source lines and live VGPRs */
    bool no_spill;
    enum backend_lds_dma lds_dma;
    bool export_primitive_id; /* a vertex shader passes it on, for a fragment shader to read */
};

struct ir_abilities backend_abilities(const struct isa_target *target);
/* What ir_module.shuffle_reach must be for a target. */
uint32_t backend_shuffle_reach(const struct isa_target *target);

struct mir_function *mir_select(const struct ir_module *module,
                                const struct backend_options *options);
void mir_legalize_memory_model(struct mir_function *function);
void mir_place_exec_masks(struct mir_function *function);
void mir_remove_dead_code(struct mir_function *function);
void mir_schedule(struct mir_function *function);
void mir_allocate_registers(struct mir_function *function);
void mir_lower_copies(struct mir_function *function);
void mir_tidy_branches(struct mir_function *function);
void mir_interleave(struct mir_function *function);
void mir_insert_waits(struct mir_function *function);
void mir_form_clauses(struct mir_function *function);
void mir_resolve_hazards(struct mir_function *function);
void mir_insert_delays(struct mir_function *function);
/* Lists the instructions for isa_encode(). */
struct isa_kernel *mir_finish(struct mir_function *function);

void mir_print(const struct mir_function *function, struct text *out);
/* Fails with FAILURE_INTERNAL, naming the pass, the rule and the instruction. */
void mir_verify(const struct mir_function *function, const char *after_pass);

#endif
