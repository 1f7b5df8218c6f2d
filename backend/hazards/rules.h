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
    bool source_written, exec_written_before;
};

enum verdict { GO_ON, SAFE, HAZARD };

enum remedy {
    WAIT_STATES, /* `amount` of them between the two */
    DEPCTR,      /* an s_waitcnt_depctr of `amount` before the consumer */
    WAIT_VDST,   /* the consumer's own field */
};

struct hazard_rule {
    enum isa_feature feature;
    bool wave64_only;
    uint32_t consumers;                                /* any of these properties */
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
