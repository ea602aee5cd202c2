/* The settings that a RetroArch most likely runs with, found as it finds them: by its command line
 * and its HOME, with includes and overrides.
 *
 * They are evidence, not proof: the menu changes settings without writing any file. */
#pragma once

#include "backends/retroarch/options.h"
#include "backends/retroarch/setup/core_info.h"

struct ra_settings {
    struct ra_config config;
    struct ra_launch launch;
    struct ra_core_info core;
    GPtrArray *contents; /* see ra_content_find */

    char *path;               /* of retroarch.cfg; NULL if none was read */
    struct emu_error failure; /* why --config could not be read; else its code is EMU_OK */
    GPtrArray *overrides;     /* those that were applied */
    bool another_in_use;      /* RetroArch runs with another file than --config names */
    char *edited;             /* a file that changed after RetroArch had read it, or NULL */
    /* An override that may or may not apply sends states, or screenshots, to the game's folder. */
    bool states_may_stray, pictures_may_stray;

    /* what they were read for */
    unsigned edition;
    char *game;
    int64_t checked;
};

typedef struct ra_settings ra_settings;
void ra_settings_unref(struct ra_settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ra_settings, ra_settings_unref)

/* A reference to `*cache`, which is read anew if it is NULL or out of date. `game` may be NULL. */
struct ra_settings *ra_settings_get(struct ra_settings **cache, const struct ra_options *options,
                                    const struct ra_process *process, const char *game);

/* Fails if --config names a file that cannot be read. */
bool ra_settings_usable(const struct ra_settings *settings, struct emu_error *err);

/* Each is false where no settings could be read. */
bool ra_settings_on(const struct ra_settings *settings, const char *key, bool by_default);
bool ra_settings_has_window(const struct ra_settings *settings);
bool ra_settings_pictures_window(const struct ra_settings *settings); /* in its screenshots */
bool ra_settings_hardcore(const struct ra_settings *settings);
bool ra_settings_run_ahead(const struct ra_settings *settings);
