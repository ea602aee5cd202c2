#pragma once

#include "emulator/backend.h"

extern const struct backend_type lr_backend;
