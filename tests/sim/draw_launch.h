/* What the launches of all three stages share. */
#ifndef SIM_DRAW_LAUNCH_H
#define SIM_DRAW_LAUNCH_H

#include "draw.h"
#include "stage.h"

/* PA_CL_VS_OUT_CNTL, above its masks of clip and cull distances. */
enum output_control {
    USES_POINT_SIZE = 1 << 16,
    USES_LAYER = 1 << 18,
    USES_VIEWPORT = 1 << 19,
    HAS_MISC_VECTOR = 1 << 21,
    HAS_LOW_DISTANCES = 1 << 22,
    HAS_HIGH_DISTANCES = 1 << 23,
    USES_SHADING_RATE = 1 << 28,
};

/* Without callbacks. */
struct stage describe_stage(const struct draw_launch *, void *context);
void load_user_data(struct wave *, const struct draw_launch *);
/* Up to gfx10.3, the wave's offset goes into `sgpr`. */
void give_scratch(struct wave *, const struct draw_launch *, unsigned sgpr);
/* So that a report about a wave that has ended names it, and no instruction. */
_Noreturn void report_at_end(const struct wave *, const char *kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline float as_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t float_bits(double value)
{
    float single = (float)value;
    uint32_t bits;
    memcpy(&bits, &single, sizeof bits);
    return bits;
}

static inline uint32_t garbage(struct machine *machine)
{
    return (uint32_t)next_random(machine);
}

static inline unsigned at_most(unsigned value, unsigned limit)
{
    return value < limit ? value : limit;
}

#endif
