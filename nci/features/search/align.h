/* Looking only at every second or fourth place. */
#pragma once

#include "base/text.h"
#include "features/game/capture.h"

static inline bool align_parse(const char *text, unsigned *align, struct emu_error *err)
{
    int64_t number = 0;
    if (!text_number(text, "", 1, 4, &number, NULL) || number == 3)
        return emu_fail(err, EMU_INVALID, "align is 1, 2 or 4, not \"%s\"", text);
    *align = (unsigned)number;
    return true;
}

/* The first offset into the area whose PLACE is a multiple of `align`. */
static inline size_t align_first_in(const struct area *area, unsigned align)
{
    return (align - area->offset % align) % align;
}
