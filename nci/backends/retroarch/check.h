#pragma once

#include "backends/retroarch/retroarch.h"

/* As emu_diagnose. */
void check_retroarch(void *backend, struct emu_diagnosis *diagnosis);
