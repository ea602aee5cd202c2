/* Our side of the built-in emulator: the lines to the keeper and to the game's player. */
#pragma once

#include "backends/libretro/link.h"
#include "backends/libretro/protocol.h"
#include "emulator/options.h"

/* A link that tasks may still be using when another has taken its place. */
struct lr_line {
    struct lr_link link;

    /* These are a player's only. */
    uint64_t serial;
    uint64_t generation;
    const struct lr_board *board;
    struct lr_description description;
    GPtrArray *options; /* keys and values in turn */
    bool listened_to;
    uint8_t *tray; /* for large reads, which a socket would copy twice more; NULL until the first */
    bool tray_in_use;
};

struct lr_line *lr_line_ref(struct lr_line *line);
void lr_line_unref(struct lr_line *line);

typedef struct lr_line lr_line;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lr_line, lr_line_unref)

/* What the client tells the parts that are built on it. None of these waits. */
struct lr_hooks {
    void (*on_event)(void *lr, struct lr_message *message);
    void (*on_attached)(struct lr_line *player);
    void (*on_ended)(struct lr_line *player); /* only for one that is listened to */
};

struct lr {
    struct loop *loop;
    const struct emu_options *options;
    const struct lr_hooks *hooks;
    char *settings[LR_SETTINGS];

    struct task_lock attaching;
    struct lr_line *keeper, *player; /* NULL while there is none */
    bool loaded_by_join;             /* our joining started the game */
    uint64_t generation;
    uint64_t earlier_changes; /* of the players before this one */
    char *path;               /* of the game, as last heard */
    double speed;             /* as last heard */
    unsigned listeners;
    struct task_event listener_ended;

    struct emu_standing standing; /* without bindings if there is none */
    uint32_t standing_number;
    GPtrArray
        *outgoing; /* the bindings of the list before, whose samples may still be on their way */
    GQueue films;
    uint32_t last_film;
    char *load_warning;
    struct emu_judge_request judged; /* the last one, for its `on_event` */
};

static inline bool lr_is_running(const struct lr_line *player)
{
    return player && !player->link.channel.closed && !player->board->ended;
}

/* Starts or joins a keeper, unless we have one. `game` is for it to run, or NULL. */
WAITS bool lr_join(struct lr *lr, const char *game, struct emu_error *err);

/* A reference to the running game's line. Else EMU_NO_GAME, or EMU_REFUSED with why it ended. */
WAITS struct lr_line *lr_player(struct lr *lr, struct emu_error *err);

/* These set the call's patience. A request that only looks follows a change of game. */
WAITS bool lr_call_keeper(struct lr *lr, struct lr_call *call, struct emu_error *err);
WAITS bool lr_call_on(struct lr *lr, struct lr_line *player, struct lr_call *call,
                      struct emu_error *err);
WAITS bool lr_look(struct lr *lr, struct lr_call *call, struct emu_error *err);
WAITS bool lr_act(struct lr *lr, struct lr_call *call, struct emu_error *err);

/* From now on, what `player` sends unasked is heard even while no call waits. */
void lr_listen(struct lr *lr, struct lr_line *player);

/* Leaves the keeper, and returns once no task uses `lr`. Fails if the battery save is not safe. */
WAITS bool lr_leave(struct lr *lr, struct emu_error *err);
