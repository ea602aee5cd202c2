/* What RetroArch cannot be asked: its selected slot and its held buttons, as we last knew them.
 * Kept in a file that all our processes share, and dropped when that RetroArch is gone. */
#pragma once

#include "base/net.h"
#include "emulator/types.h"

struct note {
    bool has_slot;
    int slot;
    int64_t slot_time; /* when that was so, in microseconds of real time */
    uint16_t held[EMU_PLAYERS];
};

struct notes {
    struct sockaddr_in address;
    char *path;
    GKeyFile *file; /* also stands in where the file cannot be written */
};

void notes_init(struct notes *notes, const struct sockaddr_in *address);
void notes_clear(struct notes *notes);

struct note notes_get(struct notes *notes);

/* Only the holder of the turn may write. */
void notes_set(struct notes *notes, const struct note *note);
void notes_set_slot(struct notes *notes, int slot);

void notes_forget(struct notes *notes);
