/* What a call of a function may do. It is derived from the function's instructions and those of its
 * callees, never from what the module declares. */
#ifndef IR_EFFECTS_H
#define IR_EFFECTS_H

#include <stdbool.h>
#include <stdint.h>

/* Some memory: a bit for each ir_space, and within those spaces a bit for each object. */
struct ir_footprint {
    uint8_t spaces;
    uint64_t objects; /* see ir_object_bit() */
};

struct ir_effects {
    struct ir_footprint reads; /* leaves out what is invariant */
    struct ir_footprint writes;
    bool convergent;   /* depends on which lanes are active */
    bool synchronizes; /* has a fence, a barrier, or an access that is atomic or volatile */
    bool sees_others;  /* has a load that is not private, so it may differ from one call to the next
                        */
    bool may_fault;    /* has a load that is not dereferenceable, or a loop, which might not end */
};

/* Bit 0 stands for an object that is not known, and the last bit for all from there on. */
static inline uint64_t ir_object_bit(uint32_t object)
{
    return (uint64_t)1 << (object < 63 ? object : 63);
}

#endif
