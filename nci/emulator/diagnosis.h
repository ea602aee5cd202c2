/* Writing the report of --check. */
#pragma once

#include "emulator/types.h"

/* Adds one line about `subject`. A warning or a fault says how to fix it. */
void diagnosis_add(struct emu_diagnosis *diagnosis, enum emu_verdict verdict, const char *subject,
                   const char *format, ...) G_GNUC_PRINTF(4, 5);
