/* The table of formats, from ir/formats.def, and the ways to search it. */
#include "ir/formats.h"

#include <string.h>

static const struct ir_format formats[] = {
#define FORMAT(name, number, order, a, b, c, d, numeric)                                        \
    {#name,       number, #order, {a, b, c, d}, sizeof #order - 1, ((a) + (b) + (c) + (d)) / 8, \
     IR_##numeric},
#include "ir/formats.def"
#undef FORMAT
};

enum { FORMAT_COUNT = sizeof formats / sizeof *formats };

const struct ir_format *ir_find_format(uint32_t number)
{
    if (number >= 1 && number <= IR_FORMAT_E5B9G9R9_UFLOAT_PACK32)
        return &formats[number - 1];
    for (unsigned i = IR_FORMAT_E5B9G9R9_UFLOAT_PACK32; i < FORMAT_COUNT; i++)
        if (formats[i].number == number)
            return &formats[i];
    return NULL;
}

const struct ir_format *ir_find_format_by_name(const char *name)
{
    for (unsigned i = 0; i < FORMAT_COUNT; i++)
        if (!strcmp(formats[i].name, name))
            return &formats[i];
    return NULL;
}

const struct ir_format *ir_plain_format(unsigned channels, unsigned bits, enum ir_numeric numeric)
{
    for (unsigned i = 0; i < FORMAT_COUNT; i++) {
        const struct ir_format *format = &formats[i];
        if (format->channels == channels && format->numeric == numeric && format->bits[0] == bits &&
            format->bits[channels - 1] == bits && 8 * format->bytes == channels * bits &&
            !strncmp(format->order, "RGBA", channels))
            return format;
    }
    return NULL;
}

int ir_format_channel(const struct ir_format *format, unsigned component)
{
    const char *channel = strchr(format->order, "RGBA"[component]);
    return channel ? (int)(channel - format->order) : -1;
}
