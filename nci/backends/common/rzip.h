/* RZIP, the compression that RetroArch may put around a state or a battery save. */
#pragma once

#include "base/error.h"

/* The plain content of `file`, which is `file` itself if that is not compressed. Fails with
 * EMU_INVALID, or EMU_TOO_BIG past `limit` bytes; `what` names the file in the message. */
GBytes *lr_rzip_unpack(GBytes *file, size_t limit, const char *what, struct emu_error *err);
