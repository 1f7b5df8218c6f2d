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
};

/* `rule` says what must hold. */
void ir_require(const struct ir_verifier *verifier, bool holds, const char *rule);

void ir_verify_control_flow(struct ir_verifier *verifier);
/* These two check verifier->inst. */
void ir_verify_types(const struct ir_verifier *verifier);
void ir_verify_access(const struct ir_verifier *verifier);

#endif
