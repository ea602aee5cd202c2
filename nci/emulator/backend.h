/* What a back end provides. Only nci/emulator calls it; emu.h and control.h state each operation's
 * contract.
 *
 * Arguments arrive checked, and --read-only has been enforced. Unless it says otherwise, a slot
 * runs in a task and may wait. One that only reads or writes memory may be cancelled at any wait,
 * and a write may then have landed in part. An action is called with the action lock held, and is
 * not cancelled while its outcome is unknown. */
#pragma once

#include "base/loop.h"
#include "emulator/options.h"
#include "emulator/types.h"
#include "model/frame_loop.h"

/* An option of the back end's own. Back ends that give the same name share it in --help. */
struct backend_option {
    const char *name;
    const char *argument; /* its word in --help; NULL for a switch */
    const char *help;
    const char *variable, *fallback; /* tried in this order if it is not given; may be NULL */
    bool repeats;                    /* its values are joined by line feeds */
    bool selects;                    /* giving it chooses this back end */
};

/* What `open` reports. */
struct backend_info {
    /* The same in all processes that act on one emulator, and in no others. Empty if only this one
     * can. */
    char identity[64];
    struct emu_limits limits;
};

/* Save states in numbered slots. All but `describe` are actions. */
struct backend_states {
    bool (*describe)(void *backend, const struct emu_status *status, struct emu_slots *slots,
                     struct emu_error *err);
    bool (*save)(void *backend, int slot, struct emu_error *err);
    bool (*load)(void *backend, int slot, struct emu_error *err);
    bool (*select)(void *backend, int slot, bool relative, struct emu_error *err);

    /* These may be NULL. The first two are no actions, and the last does not wait. */
    bool (*occupied)(void *backend, GArray *slots, struct emu_error *err);
    bool (*read)(void *backend, int slot, GBytes **state, struct emu_error *err);
    const char *(*warning)(void *backend);
};

/* Save states as the bytes of the emulator's own state file. `save` and the loads are actions. */
struct backend_state_bytes {
    const char *format; /* one word for that file's format; NULL for RetroArch's */
    bool (*save)(void *backend, GBytes **state, struct emu_error *err);
    bool (*load)(void *backend, GBytes *state, const char *key, struct emu_error *err);

    /* These may be NULL. */
    bool (*load_cached)(void *backend, const char *key, bool *found, struct emu_error *err);
    bool (*check)(void *backend, GBytes *state, struct emu_error *err);
    bool (*check_save)(void *backend, struct emu_error *err);
    bool (*core)(void *backend, char **name, struct emu_error *err);
};

/* For an emulator that runs at our command. `load`, `close` and `set_speed` are actions. */
struct backend_games {
    bool (*start)(void *backend, bool *loaded, struct emu_error *err);
    bool (*load)(void *backend, const char *path, struct emu_error *err);
    bool (*close)(void *backend, struct emu_error *err);
    bool (*path)(void *backend, char **path, struct emu_error *err);
    bool (*speed)(void *backend, double *speed, struct emu_error *err);
    bool (*set_speed)(void *backend, double speed, struct emu_error *err);
};

/* `film_close` does not wait. */
struct backend_video {
    bool (*pixels)(void *backend, struct emu_pixels *pixels, struct emu_error *err);
    struct emu_film *(*film_open)(void *backend, struct emu_error *err);
    bool (*film_next)(struct emu_film *film, struct emu_pixels *pixels, struct emu_error *err);
    bool (*film_ready)(const struct emu_film *film);
    void (*film_close)(struct emu_film *film);
};

struct backend_settings {
    const char *const *names; /* those worth listing in any game; ends with NULL */
    bool (*list)(void *backend, GPtrArray *names, struct emu_error *err); /* more; may be NULL */
    bool (*get)(void *backend, const char *name, char **value, struct emu_error *err);
};

/* Keeping the standing list, or its freezes, inside the emulator. */
struct backend_standing {
    bool (*replace)(void *backend, const struct emu_standing *standing, struct emu_error *err);
    bool samples; /* it also follows the pointers and reads the values; else the caller does */
};

/* Holding, stepping and reading as one action, where that is cheaper than one for each. `hold` and
 * `step` are as below, and `then`, if set, is a read that shows the last of the frames. A hold need
 * only have arrived by the next step. `end` does not wait. */
struct backend_stepper {
    void *(*begin)(void *backend, struct emu_error *err);
    bool (*hold)(void *stepper, int player, uint16_t buttons, struct emu_error *err);
    bool (*step)(void *stepper, uint32_t frames, uint32_t *stepped, struct emu_transfer *then,
                 struct emu_error *err);
    void (*end)(void *stepper);
};

struct backend_type {
    const char *id;                       /* for --backend */
    const char *name;                     /* for people */
    const struct backend_option *options; /* ends with a nameless one; may be NULL */
    const char *verbose_variable;         /* acts as -v; may be NULL */
    bool counts_frames;                   /* its status has the frame; `games` implies it */

    /* Does not wait, and needs no emulator to be running. `options` outlives the back end. */
    void *(*open)(struct loop *loop, const struct emu_options *options, struct backend_info *info,
                  struct emu_error *err);
    void (*close)(void *backend);
    void (*diagnose)(void *backend, struct emu_diagnosis *diagnosis);

    bool (*status)(void *backend, struct emu_status *status, struct emu_error *err);
    bool (*transfer)(void *backend, struct emu_transfer *transfer, struct emu_error *err);
    bool (*space_size)(void *backend, int space, uint64_t *size, struct emu_error *err);
    bool (*held)(void *backend, int player, uint16_t *buttons, struct emu_error *err);

    /* Actions. A step that is cancelled or fails tells in `stepped` how far it surely came. */
    bool (*pause)(void *backend, bool paused, bool *was_paused, struct emu_error *err);
    bool (*step)(void *backend, uint32_t frames, uint32_t *stepped, struct emu_error *err);
    bool (*hold)(void *backend, int player, uint16_t buttons, struct emu_error *err);

    /* The rest may be NULL. Without these, the same is done from the slots above. */
    bool (*version)(void *backend, struct emu_status *status, struct emu_error *err);
    bool (*is_current)(void *backend, uint64_t generation); /* does not wait */
    bool (*map)(void *backend, struct memory_map *map, struct emu_error *err);
    const struct backend_standing *standing;
    bool (*picture)(void *backend, struct emu_picture *picture, struct emu_error *err); /* action */
    bool (*check_picture)(void *backend, struct emu_error *err);
    /* An action: frame_loop on the paused game, in the emulator's own process. */
    bool (*run)(void *backend, uint64_t generation, struct run *run, struct emu_error *err);
    bool run_traces; /* `run` can call a run's `trace`; else such a run is driven from here */
    const struct backend_stepper *stepper; /* for runs that are driven from here */
    /* An action that changes nothing: fails if a run could not hold these. */
    bool (*check_buttons)(void *backend, int player, uint16_t buttons, struct emu_error *err);
    /* Asks a judge of achievements that sees every frame. The reply is to be freed. */
    bool (*judge)(void *backend, const struct emu_judge_request *request, char **reply,
                  struct emu_error *err);

    /* Counters that do not wait: of what any program did to the game, and of changes in the size of
     * its memory within one generation. */
    uint64_t (*changes)(void *backend);
    uint64_t (*map_revision)(void *backend);
    /* Adds, to the regions that were probed for, memory that neither mem nor ram shows whole. */
    bool (*extend_map)(void *backend, struct memory_map *map, struct emu_error *err);

    /* Without these, the API says that the emulator cannot do it. The first two are actions. */
    bool (*reset)(void *backend, struct emu_error *err);
    bool (*screenshot)(void *backend, GBytes **png, struct emu_error *err);
    bool (*message)(void *backend, const char *line, struct emu_error *err);
    const struct backend_states *states;
    const struct backend_state_bytes *state_bytes;
    const struct backend_games *games;
    const struct backend_video *video;
    const struct backend_settings *settings;
};
