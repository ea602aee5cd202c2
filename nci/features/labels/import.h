/* Taking a label file's names into a game's variables. */
#pragma once

#include "features/game/running.h"

/* Stores the file as `name`, in place of any that has it; a failure changes nothing. Appends to
 * `summary`, if set, the report without its lists of names. */
WAITS bool labels_import(struct session *session, const char *name, const GString *source,
                         GString *summary, struct emu_error *err);
