/* The game's picture, with what is known about it. */
#pragma once

#include "emulator/emu.h"

static inline void emu_picture_clear(struct emu_picture *picture)
{
    g_clear_pointer(&picture->png, g_bytes_unref);
}

typedef struct emu_picture emu_picture_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(emu_picture_t, emu_picture_clear)

/* Leaves no file behind. `picture` starts as zeros, and needs clearing even after a failure. */
WAITS bool emu_picture(struct emu *emu, struct emu_picture *picture, struct emu_error *err);

/* Fails as emu_picture would, as far as that can be told without taking one. */
WAITS bool emu_check_picture(struct emu *emu, struct emu_error *err);
