/* What the verifier's checks share. Each may rely on those that run before it. */
#ifndef IR_VERIFY_VERIFIER_H
#define IR_VERIFY_VERIFIER_H

#include "ir/verify.h"

struct ir_verifier {
    const struct ir_module *module;
    const struct ir_function *function;
    const char *after_pass;
    /* The place being checked: a block, and in it a position from 1, or 0 for the block itself. */
    uint32_t block, position;
    const struct ir_inst *inst;
    uint32_t callee_count;          /* those that the function may call */
    uint8_t outputs[IR_SLOT_COUNT]; /* the components seen so far */
};

/* `rule` says what must hold. */
void ir_require(const struct ir_verifier *verifier, bool holds, const char *rule);

void ir_verify_control_flow(struct ir_verifier *verifier);
/* These check verifier->inst. */
void ir_verify_types(const struct ir_verifier *verifier);
void ir_verify_access(const struct ir_verifier *verifier);
void ir_verify_image(const struct ir_verifier *verifier, const struct ir_access *access);
/* What passes between a function and its stage, its callers or its callees. */
void ir_verify_boundary(struct ir_verifier *verifier);

static inline const struct ir_inst *argument(const struct ir_verifier *verifier, unsigned index)
{
    return ir_inst(verifier->function, verifier->inst->args[index]);
}

#endif
