/* --list-targets, --list-capabilities and --list-passes. */
#ifndef DRIVER_CLI_LISTINGS_H
#define DRIVER_CLI_LISTINGS_H

enum listing { LIST_NOTHING, LIST_TARGETS, LIST_CAPABILITIES, LIST_PASSES };

/* `target` may be NULL. */
void print_listing(enum listing listing, const char *target);

#endif
