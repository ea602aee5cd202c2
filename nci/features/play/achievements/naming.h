/* Finding the variables that a trigger's addresses lie in. */
#pragma once

#include "base/json.h"
#include "features/game/running.h"

/* Adds `variable` to each side of each condition whose address one covers. Of several, it is the
 * smallest; an address past its start has +OFFSET after the name. */
WAITS bool name_operands(struct session *session, cJSON *conditions, struct emu_error *err);
