/* The test core's imaginary console: its memory, and what a frame does to it. */
#ifndef CORE_MACHINE_H
#define CORE_MACHINE_H

#include "layout.h"

#define PLAYERS 4

struct block {
    uint8_t *data; /* NULL if it has no bytes */
    size_t size;
};

/* All that a save state holds. */
struct state {
    uint32_t frame;
    uint32_t input_hash; /* of every pad on every frame since the reset */
    uint8_t scratch[248];
};

/* tests/rig/testcore.py reads this by offset. */
struct counters {
    struct state state;
    uint32_t runs; /* frames ever run, whatever was loaded or reset */
    uint32_t resets, loads;
    uint16_t pads[PLAYERS];
};

struct machine {
    struct layout layout;
    struct block regions[MAX_REGIONS];
    struct block system_ram, save_ram, pad_log;
    struct counters *counters;
};

/*
 * Allocates the memory that machine->layout describes, for the life of the process. The counters
 * are shared with the file at counters_path, so they can be seen without a map or a socket.
 */
bool machine_init(struct machine *machine, const char *counters_path);

void machine_run(struct machine *machine, const uint16_t pads[PLAYERS]);
void machine_reset(struct machine *machine);
void machine_load(struct machine *machine, const void *state);

#endif
