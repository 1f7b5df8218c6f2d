/* Moves a formatted access's components between VGPRs and texels. `dmask` says which components
 * the registers hold; they are consecutive, and with `d16` two share a register. */
#include "memory.h"

static unsigned component_shift(const struct instruction *instruction, unsigned place)
{
    return instruction->d16 && (place % 2 || instruction->operation->traits & D16_HIGH) ? 16 : 0;
}

void write_components(struct wave *wave, const struct instruction *instruction, uint64_t lane,
                      const uint32_t *values, unsigned count)
{
    for (unsigned place = 0; place < count; place++) {
        uint32_t *target = &vgpr(wave, instruction->result.reg + (place >> instruction->d16))[lane];
        if (!instruction->d16)
            *target = values[place];
        else if (place % 2)
            *target = (*target & 0xffff) | values[place] << 16;
        else
            *target = merge_half(wave, instruction->operation->traits, *target, values[place]);
    }
}

unsigned select_components(const struct instruction *instruction,
                           const struct conversion *conversion, const double channels[4],
                           uint32_t values[4])
{
    unsigned count = 0;
    for_each_lane(component, instruction->dmask) values[count++] = channel_to_register(
        &conversion->format, select_channel(conversion->swizzle, (unsigned)component, channels),
        instruction->d16);
    return count;
}

/* A store runs the swizzle backwards, and writes 0 to the channels that it does not supply. */
static void pack_lane(const struct wave *wave, struct access *access, uint64_t lane)
{
    const struct instruction *instruction = access->instruction;
    const struct conversion *conversion = &access->conversion;
    double channels[4] = {0};
    unsigned place = 0, filled = 0;
    for_each_lane(component, instruction->dmask)
    {
        unsigned select = field(conversion->swizzle, 3 * (unsigned)component, 3);
        uint32_t bits =
            lane_dword(wave, &instruction->source[DATA], place >> instruction->d16, lane) >>
            component_shift(instruction, place);
        place++;
        if (select >= SELECT_X && !(filled >> select & 1))
            channels[select - SELECT_X] =
                channel_from_register(&conversion->format, bits, instruction->d16);
        filled |= 1u << select;
    }
    pack_texel(&conversion->format, channels, access->data[lane]);
}

void check_swizzle(const struct wave *wave, const struct instruction *instruction,
                   const struct conversion *conversion)
{
    for_each_lane(component, conversion->format.channels ? instruction->dmask : 0u)
    {
        unsigned select = field(conversion->swizzle, 3 * (unsigned)component, 3);
        if (select > SELECT_ONE && select - SELECT_X >= conversion->format.channels)
            report(wave->machine, "bad-descriptor",
                   "component %u selects %u, and the format has %u channel(s)", (unsigned)component,
                   select, conversion->format.channels);
    }
}

void set_conversion(const struct wave *wave, struct access *access,
                    const struct conversion *conversion)
{
    bool stores = access->instruction->classes & STORES;
    access->converts = true;
    access->conversion = *conversion;
    memset(access->length, conversion->format.bytes, sizeof access->length);
    if (!stores)
        check_swizzle(wave, access->instruction, conversion);
    for_each_lane(lane, stores ? access->lanes : 0) pack_lane(wave, access, lane);
}
