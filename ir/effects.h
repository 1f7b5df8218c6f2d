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

/* Invariant memory and the function's own variables are left out. */
struct ir_effects {
    struct ir_footprint reads, writes;
    bool convergent;   /* depends on which lanes are active */
    bool synchronizes; /* has a fence, a barrier, or an access that is atomic or volatile */
    bool sees_others;  /* has a load that wants a fresh look at memory */
    bool may_fault;    /* has an access that is not dereferenceable, or a loop that might not end */
};

/* Bit 0 stands for an object that is not known or may alias, and the last bit for all from there
 * on. */
static inline uint64_t ir_object_bit(uint32_t object)
{
    return (uint64_t)1 << (object < 63 ? object : 63);
}

static inline uint64_t ir_objects_touched(const struct ir_effects *effects)
{
    return effects->reads.objects | effects->writes.objects;
}

/* A call whose results are not used does nothing. */
static inline bool ir_is_pure(const struct ir_effects *effects)
{
    return !effects->writes.spaces && !effects->synchronizes;
}

/* The results follow from the arguments and the lanes alone. */
static inline bool ir_is_const(const struct ir_effects *effects)
{
    return ir_is_pure(effects) && !effects->reads.spaces;
}

#endif
