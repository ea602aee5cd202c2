/* What the back ends share that reach an emulator over the network. */
#pragma once

#include "base/net.h"
#include "emulator/backend.h"

/* Their two options. `prefix` starts the names of their environment variables. */
/* clang-format off */
#define NETWORK_OPTIONS(prefix, port)                                                              \
    {"host", "HOST", "Where it runs (default 127.0.0.1)", prefix "_HOST", .fallback = "127.0.0.1"}, \
    {"port", "PORT", "Its port (default 55355; BizHawk 8766)", prefix "_PORT", .fallback = (port)}
/* clang-format on */

/* Resolves those options, and fills in `info`. */
bool network_open(const struct emu_options *options, struct sockaddr_in *address,
                  struct backend_info *info, struct emu_error *err);
