/* The present picture, in the forms that clients ask for. Before the core has drawn, it is black.
 */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Appends a struct emu_pixels and its bytes. */
void screen_put_pixels(GByteArray *out, uint64_t missed);

GBytes *screen_png(struct emu_error *err);
