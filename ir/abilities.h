/* What a target offers the front end and the IR's passes, whatever the wave size. */
#ifndef IR_ABILITIES_H
#define IR_ABILITIES_H

#include <stdbool.h>
#include <stdint.h>

/* Where a b32 float atomic is one instruction that returns the old value. Each is a set of spaces,
 * with 1 << IR_SPACE_BUFFER and so on. Elsewhere it is a loop around a compare-exchange. */
struct ir_float_atomics {
    uint8_t add, min_max;
};

struct ir_abilities {
    bool has_packed_math;    /* pack16 and the pk_ operations */
    bool has_byte_dots;      /* udot4 and sdot4 */
    bool has_realtime_clock; /* a clock of IR_SCOPE_DEVICE; all have one of IR_SCOPE_SUBGROUP */
    bool has_post_depth_coverage;
    struct ir_float_atomics float_atomics;
};

#endif
