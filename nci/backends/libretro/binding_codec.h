/* Bindings in a message, with the memory map that they follow their pointers by. */
#pragma once

#include "backends/libretro/channel.h"
#include "model/binding.h"

/* All are bound to one game. */
void lr_put_bindings(GByteArray *out, const GPtrArray *bindings);
GPtrArray *lr_get_bindings(struct lr_reader *reader, struct emu_error *err);
