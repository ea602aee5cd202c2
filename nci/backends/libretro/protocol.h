/* What our programs and the two processes of emufs-host say to each other.
 *
 * A client talks to the keeper, which outlives games, and to the player, the process that runs one
 * core from one power-on. All are one build on one machine, so structs travel as they are. */
#pragma once

#include "emulator/types.h"

#include <stdatomic.h>

/* Raise the number when a message, or a struct that one carries, changes. */
#define LR_BUILD "emufs " EMUFS_VERSION ", protocol 3"

#define LR_FRAME_LIMIT 10000000U
#define LR_TRAY_SIZE ((size_t)1024 * 1024) /* memory that a client shares with the player */
#define LR_FILM_WINDOW 8U                  /* frames sent and not yet taken */

/* The descriptors that emufs-host is started with. */
#define LR_FD_LINE 3     /* to the first client, or to the keeper */
#define LR_FD_LISTENER 4 /* of a share */

/* Each comment gives the body, and after an arrow that of the reply. */
enum lr_kind {
    LR_REPLY, /* with a code other than EMU_OK, the body is the error's text */

    /* To the keeper */
    LR_JOIN,   /* LR_BUILD, a text for each lr_setting, and the game that is to run, if any
                  -> bool (it was started for this) */
    LR_ATTACH, /* the serial of a player that has hung up, or 0 -> lr_presence, path, cause; with a
                  game, lr_description, options, and descriptors for the player and its board */
    LR_LOAD_GAME, /* path, empty for the last one */
    LR_CLOSE_GAME,
    LR_SET_SPEED, /* double */
    LR_SET_SLOT,  /* int */
    LR_STORE,     /* the battery save, now */
    LR_LEAVE,     /* answered once the battery save is safe */

    /* From the keeper to the player */
    LR_POWER_ON, /* the lr_settings, path, scratch folder; descriptors for the board and the save
                    mirror -> lr_description, options */
    LR_TAKE_BATTERY, /* the save mirror now has the battery save */
    LR_ADD_CLIENT,   /* a descriptor; no reply */

    /* To the player, at any time */
    LR_TRANSFER,    /* bool (what is read goes on the tray), lr_spans, each with a write's bytes
                       -> frame; for each, lr_moved, bytes */
    LR_SPACE_SIZE,  /* int -> uint64_t */
    LR_STAND,       /* the list's number, bindings */
    LR_PIXELS,      /* -> pixels */
    LR_PNG,         /* -> the file */
    LR_CHECK_STATE, /* the file */
    LR_JUDGE,       /* a request to the judge of achievements, as text -> its reply */
    LR_LAY_TRAY,    /* its descriptor; no reply */
    LR_CANCEL,      /* ends the sender's run; no reply */
    LR_FILM_OPEN,   /* the film's number */
    LR_FILM_TAKEN,  /* the same; no reply */
    LR_FILM_CLOSE,  /* the same; no reply */

    /* Actions: the player puts these off until a run has ended */
    LR_PAUSE, /* bool -> bool, as it was */
    LR_HOLD,  /* int, uint16_t */
    LR_RUN,   /* a run -> its outcome; see run_codec.h */
    LR_RESET,
    LR_SAVE_STATE, /* -> the file */
    LR_LOAD_STATE, /* bool (take another build's too), key, file or nothing -> enum lr_loaded */

    /* From the player, unasked */
    LR_SAMPLE,     /* the list's number, frame, samples missed; for each value that changed, index,
                      state, bytes */
    LR_FILM_FRAME, /* the film's number, frames missed, pixels */
    LR_JUDGED,     /* a line of the judge's events */
};

#define LR_FIRST_ACTION LR_PAUSE

/* What the command line chose. An empty text is none. */
enum lr_setting {
    LR_SETTING_GAME,
    LR_SETTING_CORE,
    LR_SETTING_CORE_OPTIONS,
    LR_SETTING_BIOS,
    LR_SETTING_SRAM,
    LR_SETTINGS,
};

static inline const char *lr_setting_option(enum lr_setting setting)
{
    static const char *const names[LR_SETTINGS] = {"game", "core", "core-option", "bios", "sram"};
    return names[setting];
}

/* The core's own blocks of memory, as spaces. */
enum lr_space {
    LR_SPACE_SAVE = EMU_SPACE_DOMAINS,
    LR_SPACE_CLOCK,
    LR_SPACE_SYSTEM,
    LR_SPACE_VIDEO,
    LR_SPACES,
};

struct lr_presence {
    uint64_t serial; /* of the player; 0 if there is none */
    double speed;
};

struct lr_description {
    struct emu_status status; /* but for its state, generation and frame */
    char core_name[128];      /* of its file */
    char file_id[17];         /* names the ROM's path, whatever build is there */
    uint64_t file_size;       /* of the ROM, or 0 */
};

struct lr_span {
    uint64_t address, length;
    int space;
    bool write, one_block;
};

struct lr_moved {
    uint64_t done;
    enum emu_code stop;
};

enum lr_loaded {
    LR_NOT_CACHED,
    LR_LOADED,
    LR_LOADED_OTHER_BUILD,
};

/* One page that a player shares with the keeper and the clients, so that looking costs no exchange.
 */
struct lr_board {
    /* The player writes these. */
    _Atomic uint64_t frame;
    _Atomic uint64_t pulse;        /* stands still if the core hangs */
    _Atomic uint64_t changes;      /* counts what clients did to the game */
    _Atomic uint64_t map_revision; /* counts changes in the size of its memory */
    _Atomic uint64_t saves;        /* counts changes of the save mirror */
    _Atomic uint64_t runs;         /* counts those that have started */
    _Atomic uint32_t run_frames;   /* these two are of the last run, or of the one under way */
    _Atomic bool run_began;
    _Atomic bool paused;
    _Atomic uint16_t pads[EMU_PLAYERS];

    /* The keeper writes these. */
    _Atomic uint64_t saves_stored; /* `saves`, as of the last try at storing */
    _Atomic bool ended;
    _Atomic double speed;
    _Atomic int slot;
    bool has_battery; /* its save RAM is kept in the --sram file */
    char warning[sizeof((struct emu_error *)0)->text];
};
