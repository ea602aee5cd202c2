/* JSON in and out, with cJSON's traps closed. */
#pragma once

#include "base/error.h"

#include <cJSON.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

#define JSON_DEPTH_LIMIT 32
#define JSON_VALUE_LIMIT 200000
#define JSON_EXACT_MAX INT64_C(9007199254740991) /* a double holds every integer up to this */

/* Parses strict JSON in UTF-8. Fails with EMU_INVALID, or EMU_TOO_BIG past the limits above.
 * `weight`, if set, gets about how many bytes the result occupies.
 *
 * A C string cannot hold \u0000, so it is kept as two bytes that are not UTF-8: see json_has_nul.
 */
cJSON *json_parse(const char *text, size_t length, size_t *weight, struct emu_error *err);
bool json_has_nul(const char *string);

/* One line of valid UTF-8, without its line feed. Free with g_free. */
char *json_print(const cJSON *json);

/* NULL unless `object` is an object with exactly that key. */
cJSON *json_get(const cJSON *object, const char *key);

/* NULL unless that member is a string. */
const char *json_string(const cJSON *object, const char *key);

/* Whether `json` is a whole number of at most JSON_EXACT_MAX either way. */
bool json_is_integer(const cJSON *json);

/* Appends an empty object to `array`, and returns it. */
cJSON *json_append_object(cJSON *array);
