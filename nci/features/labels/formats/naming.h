/* Turning free text into variables' names. No I/O. */
#pragma once

#include "features/labels/formats/label.h"

/* Letters, digits, '_' and '.' stay, and each run of anything else becomes one '_', or nothing at
 * either end. The result passes value_check_name, with room for a number after it. */
char *label_name(const struct label *label);
