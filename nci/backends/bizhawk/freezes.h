/* The bridge writes frozen values itself, before every frame. backend.h states what this is. */
#pragma once

#include "backends/bizhawk/bizhawk.h"

bool bz_replace_freezes(void *backend, const struct emu_standing *standing, struct emu_error *err);
