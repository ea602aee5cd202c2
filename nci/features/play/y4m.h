/* Pictures as a YUV4MPEG2 stream: 4:4:4, in the limited range of BT.601. No I/O. */
#pragma once

#include "emulator/types.h"

/* All zeros is a stream that has not begun. */
struct y4m {
    unsigned width, height;
};

/* Appends one frame, and before the first the stream's header. The format has one size for all its
 * frames, so a picture of another size than the first is scaled to that. */
void y4m_append(struct y4m *stream, const struct emu_pixels *pixels, GString *out);
