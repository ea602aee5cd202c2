/* The variables as RetroAchievements code notes: lines that a -User.txt takes. */
#pragma once

#include "features/game/running.h"

WAITS bool export_code_notes(struct session *session, GString *out, struct emu_error *err);
