/* Asking the player's judge of achievements, and hearing its events. */
#pragma once

#include "backends/libretro/client.h"

WAITS bool lr_judge(void *backend, const struct emu_judge_request *request, char **reply,
                    struct emu_error *err);

void lr_judge_take_event(struct lr *lr, struct lr_reader *event);
