/* Builds JSON with Jansson, which keeps keys in the order they were added. Each function takes over
 * the value that it is given, and exits if memory runs out. */
#ifndef DRIVER_CLI_JSON_H
#define DRIVER_CLI_JSON_H

#include <jansson.h>
#include <stdint.h>

void put(json_t *object, const char *key, json_t *value);
void put_number(json_t *object, const char *key, uint32_t value);
void put_string(json_t *object, const char *key, const char *text);
void append(json_t *array, json_t *value);
/* Appends an empty object, and returns it. */
json_t *append_object(json_t *array);
/* The numbers of the bits that are set, as an array. */
json_t *bit_numbers(uint32_t bits);

#endif
