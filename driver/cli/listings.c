/* Each line opens with a name, so that scripts can cut it out. */
#include "driver/cli/listings.h"

#include <stdio.h>

#include "driver/spv2gcn.h"

static void print_targets(void)
{
    for (size_t i = 0; spv2gcn_target_name(i); i++) {
        const char *aliases = spv2gcn_target_aliases(i);
        printf("%-8s %s", spv2gcn_target_name(i), spv2gcn_target_products(i));
        if (*aliases)
            printf(" (%s)", aliases);
        putchar('\n');
    }
}

void print_listing(enum listing listing, const char *target)
{
    if (listing == LIST_TARGETS)
        print_targets();
    for (size_t i = 0; listing == LIST_CAPABILITIES && spv2gcn_capability_name(target, i); i++)
        puts(spv2gcn_capability_name(target, i));
    for (size_t i = 0; listing == LIST_PASSES && spv2gcn_pass_name(i); i++)
        puts(spv2gcn_pass_name(i));
}
