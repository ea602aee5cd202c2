/* Reading a set: a -User.txt, a cached GAMEID.json, or a rich presence script. No I/O. */
#pragma once

#include "base/json.h"

#define SET_FILE_LIMIT (8 * 1024 * 1024)
#define SET_RULES_LIMIT 5000

/* Returns an object with `rules`, each with kind, id, name, text and format, and `faults`, a
 * sentence for each entry that was left out. Fails if that leaves no rule. */
cJSON *set_file_parse(const char *data, size_t length, struct emu_error *err);
