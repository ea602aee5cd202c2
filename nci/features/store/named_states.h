/* Save states that are kept by name in the running game's folder. No slot is touched. */
#pragma once

#include "features/game/running.h"
#include "features/store/state_format.h"

#define NAMED_STATES_LIMIT 4096

/* What is saved and loaded along with a named state: the progress of achievements, as text. */
struct state_companion {
    bool (*is_active)(struct state_companion *companion); /* does not wait */

    /* While it is active, these two are called with the game paused. `progress` may be NULL. */
    WAITS char *(*save)(struct state_companion *companion, struct emu_error *err);
    WAITS bool (*restore)(struct state_companion *companion, const char *progress,
                          struct emu_error *err);
};

/* Appends copies of the names, sorted. */
WAITS bool named_states_list(struct session *session, GPtrArray *names, struct emu_error *err);

WAITS bool named_states_exists(struct session *session, const char *name, struct emu_error *err);

/* Replaces a state of that name, unless its file is damaged or of a newer emufs. */
WAITS bool named_states_save(struct session *session, const char *name, struct emu_error *err);

/* Fails as that would, as far as can be told without saving. */
WAITS bool named_states_check_save(struct session *session, const char *name,
                                   struct emu_error *err);

/* One of another game, build, emulator or core is EMU_INVALID. */
WAITS bool named_states_load(struct session *session, const char *name, struct emu_error *err);

/* The emulator's own state file, out of the store and into it. */
WAITS GBytes *named_states_export(struct session *session, const char *name, struct emu_error *err);
WAITS bool named_states_import(struct session *session, const char *name, GBytes *state,
                               struct emu_error *err);

/* Of what named_states_export gives. */
WAITS bool named_states_size(struct session *session, const char *name, uint64_t *size,
                             struct emu_error *err);

WAITS bool named_states_delete(struct session *session, const char *name, struct emu_error *err);
