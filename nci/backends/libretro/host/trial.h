/* Trying something that may crash the core, on a copy of this process. */
#pragma once

#include <stdbool.h>

enum trial_outcome {
    TRIAL_PASSED,
    TRIAL_FAILED,
    TRIAL_CRASHED, /* or hung */
    TRIAL_SKIPPED, /* a copy would lack the core's other threads, or cannot be made */
};

enum trial_outcome trial_run(bool (*attempt)(const void *data), const void *data);
