/* The options of the RetroArch back end. */
#pragma once

#include "base/error.h"

#define RA_NO_STATUS                                                                               \
    "this needs the emulator's status, which --no-status forbids asking for; "                     \
    "install the core's .info file and drop that option"

struct ra_options {
    const char *host;
    int port;
    char *config; /* an absolute path, or NULL to look in the usual places */
    bool no_status;
};
