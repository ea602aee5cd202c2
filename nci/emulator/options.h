/* The options that both programs take. */
#pragma once

#include "base/error.h"

struct emu_options {
    char *backend;
    char *host;
    int port;
    int timeout_ms;
    char *config; /* an absolute path, or NULL to look in the usual places */
    char *system; /* NULL to detect */
    gboolean read_only;
    gboolean no_status;
    gboolean verbose;
    gboolean version; /* the program should print its version and exit */
};
