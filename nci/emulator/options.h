/* The options that both programs take. */
#pragma once

#include "base/error.h"

struct backend_type;

struct emu_options {
    const struct backend_type *backend;
    char **own; /* the back end's own, each as NAME=VALUE; ends with NULL */
    int timeout_ms;
    char *system; /* NULL to detect */
    gboolean read_only;
    gboolean verbose;
    gboolean version; /* the program should print its version and exit */
};

/* One of the back end's own options; NULL if it is not set. A switch that is on is empty. */
static inline const char *emu_own_option(const struct emu_options *options, const char *name)
{
    return g_environ_getenv(options->own, name);
}
