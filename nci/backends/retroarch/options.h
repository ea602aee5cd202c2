/* The options of the RetroArch back end. */
#pragma once

#include "base/error.h"

struct ra_options {
    const char *host;
    int port;
    char *config; /* an absolute path, or NULL to look in the usual places */
    bool no_status;
};
