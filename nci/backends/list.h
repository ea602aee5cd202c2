/* The back ends that there are. */
#pragma once

#include "emulator/backend.h"

const struct backend_type *backend_type_find(const char *id, struct emu_error *err);
