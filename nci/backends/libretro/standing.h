/* The standing list, which the player keeps: it sends us the values as they change. */
#pragma once

#include "backends/libretro/client.h"
#include "emulator/backend.h"

extern const struct backend_standing lr_standing;

void lr_standing_take_sample(struct lr *lr, struct lr_reader *sample);
void lr_standing_end(struct lr *lr, uint64_t generation);
void lr_standing_drop(struct lr *lr);
