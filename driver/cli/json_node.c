/* Typed access to JSON, and the messages for what does not fit. */
#include "driver/cli/json_node.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/cli/diagnostics.h"

enum { MAX_MESSAGE_BYTES = 512 };

static char *place_of(const struct node *node)
{
    if (!node->parent)
        return format_string("%s", "");
    char *outer = place_of(node->parent);
    char *place = node->key ? format_string("%s%s%s", outer, *outer ? "." : "", node->key)
                            : format_string("%s[%zu]", outer, node->index);
    free(outer);
    return place;
}

void node_reject(const struct node *node, const char *format, ...)
{
    char message[MAX_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const struct node *document = node;
    while (document->parent)
        document = document->parent;
    char *place = place_of(node);
    diagnose(document->key, "error", "%s%s%s", place, *place ? ": " : "", message);
    free(place);
    exit(EXIT_USAGE);
}

static bool is_among(const char *key, const char *const *keys)
{
    while (*keys && strcmp(*keys, key) != 0)
        keys++;
    return *keys != NULL;
}

_Noreturn static void reject_key(const struct node *member, const char *const *keys)
{
    char known[MAX_MESSAGE_BYTES];
    size_t length = 0;
    for (; *keys && length < sizeof known; keys++)
        length += (size_t)snprintf(known + length, sizeof known - length, "%s%s",
                                   length ? ", " : "", *keys);
    node_reject(member, "unknown key; the keys here are %s", known);
}

void node_check_keys(const struct node *object, const char *const *keys)
{
    if (!json_is_object(object->value))
        node_reject(object, "expected an object");
    for (void *at = json_object_iter(object->value); at;
         at = json_object_iter_next(object->value, at)) {
        struct node member = node_member(object, json_object_iter_key(at));
        if (!is_among(member.key, keys))
            reject_key(&member, keys);
    }
}

struct node node_member(const struct node *object, const char *key)
{
    return (struct node){json_object_get(object->value, key), object, key, 0};
}

struct node node_required(const struct node *object, const char *key)
{
    struct node member = node_member(object, key);
    if (!member.value)
        node_reject(object, "the key %s is missing", key);
    return member;
}

size_t node_length(const struct node *array)
{
    if (array->value && !json_is_array(array->value))
        node_reject(array, "expected an array");
    return json_array_size(array->value);
}

struct node node_element(const struct node *array, size_t index)
{
    return (struct node){json_array_get(array->value, index), array, NULL, index};
}

bool node_boolean(const struct node *node)
{
    if (!json_is_boolean(node->value))
        node_reject(node, "expected true or false");
    return json_is_true(node->value);
}

static uint32_t number_from(const struct node *node, uint32_t least)
{
    json_int_t number = json_integer_value(node->value);
    if (!json_is_integer(node->value) || number < least || number > UINT32_MAX)
        node_reject(node, "expected a whole number from %u to %u", least, UINT32_MAX);
    return (uint32_t)number;
}

uint32_t node_number(const struct node *node)
{
    return number_from(node, 0);
}

uint32_t node_positive(const struct node *node)
{
    return number_from(node, 1);
}

const char *node_string(const struct node *node)
{
    if (!json_string_length(node->value))
        node_reject(node, "expected a string that is not empty");
    return json_string_value(node->value);
}

uint32_t node_enumerator(const struct node *node, const struct vulkan_enum *enumeration)
{
    uint32_t value = 0;
    const char *example = enumeration->names[1].name;
    if (json_is_integer(node->value)) {
        value = node_number(node);
        if (!vulkan_name_of(enumeration, value))
            node_reject(node, "%u is not %s", value, enumeration->what);
    } else if (!json_is_string(node->value)) {
        node_reject(node, "expected %s, such as \"%s\"", enumeration->what, example);
    } else if (!vulkan_value_of(enumeration, json_string_value(node->value), &value)) {
        node_reject(node, "\"%.100s\" is not %s, such as \"%s\"", json_string_value(node->value),
                    enumeration->what, example);
    }
    return value;
}

uint32_t node_flags(const struct node *node, const struct vulkan_enum *enumeration)
{
    if (json_is_integer(node->value))
        return node_number(node);
    if (!json_is_array(node->value))
        return node_enumerator(node, enumeration);
    uint32_t flags = 0;
    for (size_t i = 0; i < node_length(node); i++) {
        struct node flag = node_element(node, i);
        flags |= node_enumerator(&flag, enumeration);
    }
    return flags;
}
