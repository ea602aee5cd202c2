/* The server on standard input and output. */
#pragma once

#include "toolbox.h"

/* Serves until input ends, output breaks, or the descriptor `stop` is readable. */
WAITS void transport_serve(const struct toolbox *toolbox, int stop);
