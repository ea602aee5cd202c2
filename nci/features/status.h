/* The status as users see it. */
#pragma once

#include "base/json.h"
#include "features/game/running.h"

/* An object of printable strings: `state` always, the others where known, and for an emulator that
 * is offline the `cause`. Returns NULL only when interrupted. */
WAITS cJSON *status_report(struct session *session, struct emu_error *err);

/* One "key: value" line for each string in `report`. */
void status_lines(const cJSON *report, GString *out);
