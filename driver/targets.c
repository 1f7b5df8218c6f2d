/* The GPUs' names as callers see them, and help for one that is misspelt. */
#include "driver/compilation.h"

enum { MAX_NAME_LENGTH = 31 };

struct name {
    const char *text;
    uint32_t length;
};

const char *spv2gcn_target_name(size_t index)
{
    return index < isa_chip_count ? isa_chips[index].name : NULL;
}

const char *spv2gcn_target_aliases(size_t index)
{
    return index < isa_chip_count ? isa_chips[index].aliases : NULL;
}

const char *spv2gcn_target_products(size_t index)
{
    return index < isa_chip_count ? isa_chips[index].products : NULL;
}

static struct name name_before(const char *text, const char *separator)
{
    size_t length = strcspn(text, separator);
    return (struct name){text, length < MAX_NAME_LENGTH ? (uint32_t)length : MAX_NAME_LENGTH};
}

/* Not tolower(), which follows the caller's locale. */
static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* How many letters must be added, dropped, changed or exchanged with their neighbour. */
static uint32_t edit_distance(struct name given, struct name known)
{
    uint32_t cost[MAX_NAME_LENGTH + 1][MAX_NAME_LENGTH + 1];
    for (uint32_t i = 0; i <= MAX_NAME_LENGTH; i++)
        cost[i][0] = cost[0][i] = i;
    for (uint32_t i = 1; i <= given.length; i++) {
        for (uint32_t j = 1; j <= known.length; j++) {
            int letter = lower_case(given.text[i - 1]);
            cost[i][j] = min_u32(min_u32(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + (letter != known.text[j - 1]));
            if (i > 1 && j > 1 && letter == known.text[j - 2] &&
                lower_case(given.text[i - 2]) == known.text[j - 1])
                cost[i][j] = min_u32(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[given.length][known.length];
}

struct suggestion {
    const struct isa_chip *chip;
    struct name name;
    uint32_t distance;
};

static void consider(struct suggestion *best, struct name given, const struct isa_chip *chip,
                     const char *names)
{
    while (*names) {
        struct name known = name_before(names, " ");
        uint32_t distance = edit_distance(given, known);
        if (distance < best->distance)
            *best = (struct suggestion){chip, known, distance};
        names += known.length + (names[known.length] == ' ');
    }
}

/* A near name may be another GPU altogether, so a suggestion says which products it stands for. */
void driver_parse_target(struct context *context, const char *text, struct isa_target *target)
{
    if (!text)
        fail(context, FAILURE_USAGE, "no target is given");
    const char *problem = isa_parse_target(text, target);
    if (!problem)
        return;
    struct name given = name_before(text, ":");
    struct suggestion best = {.distance = max_u32(given.length / 2, 3) + 1};
    for (const struct isa_chip *chip = isa_chips; chip < isa_chips + isa_chip_count; chip++) {
        consider(&best, given, chip, chip->name);
        consider(&best, given, chip, chip->aliases);
    }
    if (!best.chip || (!best.distance && !memcmp(text, best.name.text, given.length)))
        fail(context, FAILURE_USAGE, "target '%s': %s", text, problem);
    fail(context, FAILURE_USAGE, "target '%s': %s; the nearest name is '%.*s' (%s)", text, problem,
         (int)best.name.length, best.name.text, best.chip->products);
}
