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

/* Parses the command line with the program's own `context`, then the environment and the defaults.
 * Options are removed from `argv`. --help prints and exits. A failure is a usage error. */
bool emu_options_parse(struct emu_options *options, GOptionContext *context, int *argc,
                       char ***argv, struct emu_error *err);

void emu_options_clear(struct emu_options *options);
