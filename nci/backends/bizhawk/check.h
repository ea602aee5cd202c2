/* --check for BizHawk. */
#pragma once

#include "emulator/types.h"

void bz_check(void *backend, struct emu_diagnosis *diagnosis);
