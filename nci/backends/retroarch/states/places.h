/* Every place where RetroArch could write a game's next state, or its next screenshot.
 *
 * Settings can change unseen, so the list is of all that any of them could choose: the configured
 * folder and the game's own, and below those the folders by which RetroArch sorts. */
#pragma once

#include "backends/retroarch/retroarch.h"

struct ra_places {
    bool pictures;      /* else states */
    char *game;         /* empty if unknown */
    GPtrArray *stems;   /* the file names that count; a state's is followed by its slot */
    GPtrArray *roots;   /* the folders that the others lie below; at least one */
    GPtrArray *folders; /* all of them, each once, without links */
    char *expected;     /* the one that the settings point to, or NULL */
    char *likeliest;    /* that, or else the root that it would lie below */
    char **mounts;
};

typedef struct ra_places ra_places;
void ra_places_free(struct ra_places *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ra_places, ra_places_free)

/* NULL on failure: with EMU_UNSUPPORTED and the way out, if they cannot all be seen. */
WAITS struct ra_places *ra_places_of_states(struct retroarch *ra, const struct emu_status *status,
                                            struct emu_error *err);

/* The same, but those that can be seen are enough. */
WAITS struct ra_places *ra_places_of_some_states(struct retroarch *ra,
                                                 const struct emu_status *status);

/* As ra_places_of_states. With `create`, a folder that RetroArch is about to make is made now. */
struct ra_places *ra_places_of_pictures(struct retroarch *ra, const char *game, bool create,
                                        struct emu_error *err);

/* The paths of the files there that a key could overwrite: states and their thumbnails, or
 * screenshots that are not named by their time. */
GPtrArray *ra_places_files(const struct ra_places *places);
bool ra_places_holds(const struct ra_places *places, const char *path);
bool ra_places_is_thumbnail(const struct ra_places *places, const char *path);

/* The file that writing to `path` would change, to be freed; NULL if that is in an emufs mount. */
char *ra_places_resolve(const struct ra_places *places, const char *path);

/* Whether `path` names a state (not a thumbnail), and of which slot. */
bool ra_places_slot_of(const struct ra_places *places, const char *path, int *slot);

/* The state of `slot` beside the state `sibling`; with NULL, in the expected folder. */
char *ra_places_slot_path(const struct ra_places *places, const char *sibling, int slot);
