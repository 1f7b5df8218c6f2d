/* The pairs of instructions that the hardware does not interlock, as a table. */
#ifndef BACKEND_HAZARDS_RULES_H
#define BACKEND_HAZARDS_RULES_H

#include "backend/mir.h"

/* Values of s_waitcnt_depctr that wait for one thing each. */
enum {
    AWAIT_VALU_SGPRS = 0xf1ff,
    AWAIT_MEMORY_SOURCES = 0xffe3,
    AWAIT_VALU_VCC = 0xfffd,
    AWAIT_SALU_SGPRS = 0xfffe,
};

enum { MAX_WAIT_VDST = 15 };

/* What lies between the consumer and the instruction being looked at. */
struct hazard_path {
    const struct mir_inst *consumer;
    unsigned wait_states, valus, transcendentals;
    /* Of partial forwarding: a bit for each source whose writer has been met, and the VALU
       instructions that had been passed at the last such writer within reach. */
    unsigned sources_met, valus_at_write;
    bool exec_written;
};

enum verdict { GO_ON, SAFE, HAZARD };

enum remedy {
    WAIT_STATES, /* `amount` of them between the two */
    DEPCTR,      /* an s_waitcnt_depctr of `amount` before the consumer */
    WAIT_VDST,   /* the consumer's own field */
};

/* What a rule's producers have in common, so that a search is needed only shortly after one. */
enum hazard_event {
    VALU_WRITES_SGPR = 1 << 0,
    WIDE_STORE = 1 << 1,
    M0_WRITE = 1 << 2,
    EXEC_WRITE = 1 << 3,
    TRANSCENDENTAL = 1 << 4,
};

static inline unsigned hazard_events(const struct mir_inst *inst)
{
    const mir_operand *defs = inst->isa.defs;
    unsigned events = (mir_has(inst, ISA_TRANS) ? TRANSCENDENTAL : 0) |
                      (inst->isa.srcs[2].dwords > 2 ? WIDE_STORE : 0);
    if (defs[0].kind != ISA_SGPR && defs[1].kind != ISA_SGPR && !mir_has(inst, ISA_WRITES_EXEC))
        return events;
    return events | (mir_has(inst, ISA_VALU) ? VALU_WRITES_SGPR : 0) |
           (mir_is_m0(defs[0]) ? M0_WRITE : 0) | (mir_writes_exec(inst) ? EXEC_WRITE : 0);
}

/* The consumers of the rules that have no event. */
static inline bool is_always_searched(const struct mir_inst *inst)
{
    return inst->isa.flags & ISA_DPP || mir_has(inst, ISA_PARAM_LOAD);
}

struct hazard_rule {
    enum isa_feature feature;
    bool wave64_only;
    uint8_t event;
    uint8_t reach;      /* from the event, in instructions on GCN and in VALU instructions later */
    uint32_t consumers; /* any of these properties */
    bool (*concerns)(const struct mir_inst *consumer); /* narrows them down; may be NULL */
    enum verdict (*judge)(struct hazard_path *path, const struct mir_inst *earlier);
    enum remedy remedy;
    unsigned amount;
};

enum { HAZARD_RULE_COUNT = 10 };

extern const struct hazard_rule hazard_rules[HAZARD_RULE_COUNT];

/* A transfer to LDS meets the VALU's hazards, but does not pass through it and so separates none.
 */
static inline bool separates_as_valu(const struct mir_inst *inst)
{
    return mir_has(inst, ISA_VALU) && !mir_has(inst, ISA_LDS_DMA);
}

/* The rules that are no pair of instructions, each in the file of its name. */
void guard_stale_sgprs(struct mir_function *function);
void guard_export_priority(struct mir_function *function);

#endif
