/* A failure: a code for programs and one sentence for people, from the place that knows why. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum emu_code {
    EMU_OK,
    EMU_UNMAPPED,    /* nothing is at that address */
    EMU_UNSUPPORTED, /* the core or the emulator lacks the feature */
    EMU_NO_GAME,
    EMU_REFUSED, /* the emulator is not there */
    EMU_TIMEOUT, /* it did not answer, or did not act, in time */
    EMU_READ_ONLY,
    EMU_PAST_END,
    EMU_INVALID,
    EMU_RANGE,
    EMU_NOT_FOUND,
    EMU_EXISTS,
    EMU_EXPIRED, /* a condition did not come true within its frames */
    EMU_INTERRUPTED,
    EMU_NOT_YET, /* it would have to wait, and may not */
    EMU_TORN,    /* the bytes could not be shown to come from one frame */
    EMU_TOO_BIG, /* past a stated limit */
    EMU_BUSY,
    EMU_DENIED,
    EMU_DISK_FULL,
    EMU_IO,
};

struct emu_error {
    enum emu_code code;
    char text[512]; /* one line of valid UTF-8: the cause, then the way out */
};

/* A caller that does not want the cause passes NULL as `err`, to any function. So one that itself
 * reads or copies the cause starts with `err = EMU_ERROR_OR_OWN(err);`. */
#define EMU_ERROR_OR_OWN(err) ((err) ? (err) : &(struct emu_error){0})

/* Fills `err` and returns false. The arguments may refer to err->text. */
bool emu_fail(struct emu_error *err, enum emu_code code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The same for a failed system call: the code and the end of the sentence come from `errnum`. */
bool emu_fail_errno(struct emu_error *err, int errnum, const char *format, ...) G_GNUC_PRINTF(3, 4);
