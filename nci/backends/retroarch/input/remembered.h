/* What RetroArch cannot be asked: its selected slot and its held buttons, as we last knew them.
 * Kept in a file that all our processes share, and dropped when that RetroArch is gone. */
#pragma once

#include "base/net.h"
#include "emulator/types.h"

struct ra_facts {
    bool has_slot;
    int slot;
    int64_t slot_time; /* when that was so, in microseconds of real time */
    uint16_t held[EMU_PLAYERS];
};

struct ra_remembered {
    struct sockaddr_in address;
    char *path;
    GKeyFile *file; /* also stands in where the file cannot be written */
};

void ra_remembered_init(struct ra_remembered *remembered, const struct sockaddr_in *address);
void ra_remembered_clear(struct ra_remembered *remembered);

struct ra_facts ra_remembered_get(struct ra_remembered *remembered);

/* Only the holder of the turn may write. */
void ra_remembered_set(struct ra_remembered *remembered, const struct ra_facts *facts);
void ra_remembered_set_slot(struct ra_remembered *remembered, int slot);

void ra_remembered_forget(struct ra_remembered *remembered);
