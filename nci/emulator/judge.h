/* What achievements need of an emulator. */
#pragma once

#include "emulator/emu.h"

/* Whether it has a judge (model/achievements/judge.h) in its own process, which sees every frame.
 */
bool emu_has_judge(const struct emu *emu);

/* Puts a request to that judge. The reply is to be freed. */
WAITS bool emu_ask_judge(struct emu *emu, const struct emu_judge_request *request, char **reply,
                         struct emu_error *err);

/* For an emulator that has no judge. There is one listener; NULL is none. */
void emu_on_deed(struct emu *emu, emu_deed_fn *fn, void *data);

/* Whether a task of this process has the action lock, or wants it. */
bool emu_is_acting(const struct emu *emu);

/* For whoever did it, while it still has the action lock. */
WAITS void emu_tell_deed(struct emu *emu, enum emu_deed deed);
