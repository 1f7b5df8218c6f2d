/* The promotion of private objects to variables, as a part of any replay. Unrolling takes it in,
 * because most arrays become promotable only then, and a rebuild of unrolled code is dear. */
#ifndef IR_PASSES_PROMOTION_H
#define IR_PASSES_PROMOTION_H

#include "ir/passes/replay.h"

enum { IR_MAX_PROMOTED_BYTES = 4096 };

struct ir_promotion {
    bool is_used, stays, has_narrow_access;
    uint32_t selects;
    ir_variable dwords;
};

static inline bool ir_is_promoted(const struct ir_promotion *promotion)
{
    return promotion->is_used && !promotion->stays;
}

/* Whether an offset that an access in `block` uses will be constant in the replay. A wrong answer
 * costs selects, but not correctness. */
typedef bool ir_forecast(const void *pass, ir_value offset, uint32_t block);

/* By object, or NULL if none is promoted. The forecast may be NULL. */
struct ir_promotion *ir_choose_promotions(const struct ir_module *module, ir_forecast *forecast,
                                          const void *pass);
/* These two take NULL for `promotions` too. */
void ir_start_promotions(struct ir_replay *replay, struct ir_promotion *promotions);
ir_value ir_copy_or_promote(struct ir_replay *replay, const struct ir_promotion *promotions,
                            ir_value old);

#endif
