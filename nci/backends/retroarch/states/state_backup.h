/* Keeps a game's state files safe while RetroArch saves to a slot that cannot be known beforehand.
 *
 * The files move into a hidden folder beside them, and copies take their places. Closing the
 * shelter moves them back over whatever was written meanwhile. If this process dies first, a
 * guardian process does that; if both die, the next shelter for the game does. */
#pragma once

#include "backends/retroarch/retroarch.h"

struct shelter {
    struct retroarch *ra;
    char *folder, *game;
    char *held;   /* the hidden folder */
    int lock;     /* that folder, locked */
    int guardian; /* a socket; the guardian acts if it closes without a word */
};

/* Needs shelter_close even after a failure. */
bool shelter_open(struct shelter *shelter, struct retroarch *ra, const char *folder,
                  const char *game, struct emu_error *err);

/* With `settled` false, RetroArch may yet write a state: the guardian waits for that. */
bool shelter_close(struct shelter *shelter, bool settled, struct emu_error *err);

/* Where the file that belongs at `path` is kept, if there is one. A file moved there is what `path`
 * will hold once the shelter closes. */
char *shelter_place_of(const struct shelter *shelter, const char *path);

/* A path for a working file, which closing removes. `name` starts with a dot. */
char *shelter_scratch(const struct shelter *shelter, const char *name);

/* Whether a shelter was left behind, or is in use by another process. */
bool shelter_exists(const char *folder, const char *game);
