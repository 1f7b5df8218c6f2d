/* Jansson's builders, with its failures dealt with once. */
#include "driver/cli/json.h"

#include <stdlib.h>

#include "driver/cli/diagnostics.h"

void put(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value))
        allocated(NULL);
}

void put_number(json_t *object, const char *key, uint32_t value)
{
    put(object, key, json_integer(value));
}

/* JSON is UTF-8; a name that is not has its other bytes replaced. */
void put_string(json_t *object, const char *key, const char *text)
{
    json_t *value = json_string(text);
    if (!value) {
        char *ascii = format_string("%s", text);
        for (char *at = ascii; *at; at++)
            if ((unsigned char)*at >= 0x80)
                *at = '?';
        value = json_string(ascii);
        free(ascii);
    }
    put(object, key, value);
}

void append(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value))
        allocated(NULL);
}

json_t *append_object(json_t *array)
{
    json_t *object = json_object();
    append(array, object);
    return object;
}

json_t *bit_numbers(uint32_t bits)
{
    json_t *array = json_array();
    for (unsigned bit = 0; bit < 32; bit++)
        if (bits >> bit & 1)
            append(array, json_integer(bit));
    return array;
}
