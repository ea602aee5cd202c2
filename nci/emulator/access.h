/* Moving one game's bytes in the console's own order. */
#pragma once

#include "emulator/emu.h"
#include "model/access.h"

enum access_flag {
    ACCESS_ONE_FRAME = 1 << 0, /* else fail with EMU_TORN, though any writes have landed */
    ACCESS_REPEATED = 1 << 1,  /* see struct emu_transfer */
};

/* One transfer, meant for `generation`. With no accesses, it only asks whether that still runs. */
WAITS bool emu_access(struct emu *emu, uint64_t generation, struct access *accesses, size_t count,
                      unsigned flags, struct emu_error *err);

/* The emulator's frame in the last ACCESS_REPEATED one, if it counts frames. */
uint64_t emu_sampled_frame(const struct emu *emu);

typedef bool emu_send_fn(void *data, struct emu_transfer *transfer, struct emu_error *err);

/* The same by way of `send`, which gets `transfer` with the spans filled in. */
WAITS bool emu_access_through(emu_send_fn *send, void *data, struct emu_transfer transfer,
                              struct access *accesses, size_t count, struct emu_error *err);
