/* retroarch.cfg, for what RetroArch does not tell over the network. Only ever read. */
#pragma once

#include "backends/common/config_file.h"
#include "backends/retroarch/options.h"
#include "base/net.h"

/* Reads --config; else, for a local RetroArch, the file in one of the usual places that has its
 * port. Fails only if --config cannot be read. */
struct config *config_load(const struct ra_options *options, const struct sockaddr_in *address,
                           struct emu_error *err);
