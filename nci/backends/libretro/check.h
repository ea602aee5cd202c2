/* --check for the built-in emulator. */
#pragma once

#include "base/loop.h"
#include "emulator/options.h"
#include "emulator/types.h"

/* Tries --game in an emulator of its own, so neither a shared game nor --sram is touched. */
WAITS void lr_check(struct loop *loop, const struct emu_options *options,
                    struct emu_diagnosis *diagnosis);
