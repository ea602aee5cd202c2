/* RetroArch draws only when a frame runs, so after a load its picture is of another moment than the
 * game. This mark says so until a frame has run. It is a file, which all our processes share. */
#pragma once

#include "backends/retroarch/retroarch.h"

enum ra_staleness {
    RA_STALE_LOADED, /* a state was loaded */
    RA_STALE_AHEAD,  /* frames that we ran were taken back */
};

struct ra_stale_mark {
    enum ra_staleness kind;
    char *game;
    char *memory; /* a digest of some RAM, for frames that the player runs go unseen */
    char *state;  /* the loaded state's file, or NULL */
    char *stamp;  /* of that file, then */
};

void ra_stale_mark_clear(struct ra_stale_mark *mark);

typedef struct ra_stale_mark ra_stale_mark;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ra_stale_mark, ra_stale_mark_clear)

/* False if there is none. */
bool ra_stale_mark_get(const struct retroarch *ra, struct ra_stale_mark *mark);
void ra_stale_mark_set(const struct retroarch *ra, const struct ra_stale_mark *mark);

/* For whoever knows that a frame has run. */
void ra_stale_mark_remove(const struct retroarch *ra);

/* Where a state that has no file of its own can lie until the mark is removed. To be freed. */
char *ra_stale_mark_state_path(const struct retroarch *ra);

/* To be called once `state` is saved with a thumbnail, which is of another scene if the picture is.
 */
void ra_stale_mark_thumbnail(const struct retroarch *ra, const char *state);
