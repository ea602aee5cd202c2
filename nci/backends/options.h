/* From the command line and the environment to the options. */
#pragma once

#include "emulator/options.h"

/* Parses the command line with the program's own `context`, then the environment and the defaults.
 * Options are removed from `argv`. --help prints and exits. A failure is a usage error. */
bool emu_options_parse(struct emu_options *options, GOptionContext *context, int *argc,
                       char ***argv, struct emu_error *err);

void emu_options_clear(struct emu_options *options);
