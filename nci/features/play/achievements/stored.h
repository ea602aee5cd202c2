/* The triggers and sets that are stored for a game, as rules for a judge. */
#pragma once

#include "base/json.h"
#include "features/store/texts.h"

#define TRIGGERS_LIMIT 1000
#define SETS_LIMIT 16

extern const struct text_kind trigger_texts, set_texts;

/* What was last read of them. */
struct stored_rules *stored_rules_new(void);
void stored_rules_free(struct stored_rules *stored);

/* Reads the files that have changed, and tells whether any had. One damaged file fails all. */
WAITS bool stored_rules_load(struct stored_rules *stored, const struct game *game, bool *changed,
                             struct emu_error *err);

/* Appends each rule to `array`, as a judge's `take` wants it. */
void stored_rules_list(const struct stored_rules *stored, cJSON *array);

/* Adds to `object`, under the name of each file that has any, the sentences on what is left out. */
void stored_rules_faults(const struct stored_rules *stored, cJSON *object);
