/* What --check says about the settings. */
#pragma once

#include "backends/retroarch/setup/settings.h"
#include "emulator/types.h"

void ra_check_settings(const struct ra_settings *settings, const struct ra_process *process,
                       struct emu_diagnosis *diagnosis);
void ra_check_picture_settings(const struct ra_settings *settings, struct emu_diagnosis *diagnosis);
