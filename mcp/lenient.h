/* Models often send an argument in the wrong JSON type. Where it can mean only one thing, it is
 * taken to mean that. */
#pragma once

#include "schema.h"

/* Rewrites such members of `object` into the types of `fields`. It refuses nothing: what has no one
 * meaning is left for schema_check. */
void lenient_mend(const struct arg *fields, cJSON *object);
