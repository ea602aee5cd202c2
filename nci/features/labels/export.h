/* Writing a game's names and freezes in other tools' formats. What a format cannot hold is listed
 * in comments at the file's end. */
#pragma once

#include "features/game/running.h"

/* A BizHawk .wch of the variables whose names contain `match`, or of all. */
WAITS bool export_watches(struct session *session, const char *match, GString *out,
                          struct emu_error *err);

/* A RetroArch .cht of the freezes, turned on. */
WAITS bool export_cheats(struct session *session, GString *out, struct emu_error *err);
