/* Starting, loading and closing games, and what the keeper and the board tell of them. */
#pragma once

#include "emulator/backend.h"

extern const struct backend_games lr_games;
extern const struct backend_settings lr_core_options;

bool lr_status(void *backend, struct emu_status *status, struct emu_error *err);
bool lr_is_current(void *backend, uint64_t generation);
uint64_t lr_changes(void *backend);
uint64_t lr_map_revision(void *backend);

struct lr_line;
void lr_describe(const struct lr_line *player, struct emu_status *status);
