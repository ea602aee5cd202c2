/* The player's judge of achievements. All clients share it; it exists from the first request on. */
#pragma once

#include "backends/libretro/host/stage.h"

/* Answers LR_JUDGE. The events that it gives go ahead of the reply. */
void judging_serve(struct stage *stage, struct peer *peer, struct lr_message *message);

/* After a reset, or a state was loaded. */
void judging_restart(struct stage *stage);

bool judging_achieved(const struct stage *stage, const char *name, bool *met,
                      struct emu_error *err);
