/* Reads a JSON document strictly. A node knows its place, such as `setLayouts[0].bindings`, and
 * every function here exits with a usage error that names it if the value is not what is asked. */
#ifndef DRIVER_CLI_JSON_NODE_H
#define DRIVER_CLI_JSON_NODE_H

#include <jansson.h>

#include "driver/cli/vulkan_names.h"

struct node {
    json_t *value;             /* NULL for a key that is left out */
    const struct node *parent; /* NULL for the document */
    const char *key;           /* the document's is its file's name; an element has none */
    size_t index;
};

__attribute__((format(printf, 2, 3))) _Noreturn void node_reject(const struct node *node,
                                                                 const char *format, ...);

/* Requires an object with no keys but these, which end with NULL. */
void node_check_keys(const struct node *object, const char *const *keys);
struct node node_member(const struct node *object, const char *key);
struct node node_required(const struct node *object, const char *key);

/* An array that is left out has none. */
size_t node_length(const struct node *array);
struct node node_element(const struct node *array, size_t index);

bool node_boolean(const struct node *node);
uint32_t node_number(const struct node *node);
uint32_t node_positive(const struct node *node);
const char *node_string(const struct node *node);
/* A name or its number. */
uint32_t node_enumerator(const struct node *node, const struct vulkan_enum *enumeration);
/* A number, a name, or an array of names. */
uint32_t node_flags(const struct node *node, const struct vulkan_enum *enumeration);

#endif
