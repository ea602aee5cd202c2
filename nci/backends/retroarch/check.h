#pragma once

#include "backends/retroarch/retroarch.h"

/* As emu_diagnose. */
WAITS void ra_check(void *backend, struct emu_diagnosis *diagnosis);
