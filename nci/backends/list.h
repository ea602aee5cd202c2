/* The back ends that there are. */
#pragma once

#include "emulator/backend.h"

#define BACKEND_DEFAULT "retroarch"

/* Ends with NULL. */
extern const struct backend_type *const backend_types[];

const struct backend_type *backend_type_find(const char *id, struct emu_error *err);
