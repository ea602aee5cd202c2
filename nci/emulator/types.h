/* The vocabulary shared by the emulator API and its back ends. */
#pragma once

#include "model/binding.h"

enum emu_state {
    EMU_STATE_OFFLINE,
    EMU_STATE_UNKNOWN, /* it answers, but does not tell what it runs */
    EMU_STATE_CONTENTLESS,
    EMU_STATE_PLAYING,
    EMU_STATE_PAUSED,
};

/* A generation is one run of one game: there is a new one at each load and each restart. */
#define EMU_ANY_GENERATION 0

/* Strings are empty where unknown, and hold the emulator's bytes: see text_printable. */
struct emu_status {
    enum emu_state state;
    const char *why_unknown; /* with EMU_STATE_UNKNOWN: the cause and the way out */
    bool loads_games;        /* emufs does so, and not the user in the emulator */
    uint64_t generation;
    bool has_frame;
    uint64_t frame; /* the emulator's own count */
    char version[32];
    char system[64]; /* as reported: the core's console, or just the core's name */
    char core[128];  /* its name and version, where the emulator tells */
    char game[512];
    char crc32[16];    /* lower-case hex, as reported */
    char hash[80];     /* instead, from an emulator that knows the ROM by some other digest */
    char warning[512]; /* a trouble that no request has met, such as a save that cannot be stored */
};

/* How much of a transfer must come from one frame. */
enum emu_coherence {
    EMU_ONE_FRAME_IF_POSSIBLE,
    EMU_ONE_FRAME, /* else fail with EMU_TORN */
};

/* Ties reads together: one that may be of another run of the emulator than those before it fails
 * with EMU_TORN. All zeros begins a new one. */
struct emu_series {
    int64_t reached; /* the back end's */
    int64_t pause;   /* how long the caller may take between two reads */
};

struct emu_transfer {
    struct emu_span *spans; /* served in order */
    size_t count;
    enum emu_coherence coherence;
    struct emu_status *status; /* if set, filled in from the same exchange */
    struct emu_series *series; /* if set, this continues it */

    /* Unless this is EMU_ANY_GENERATION, the transfer fails with EMU_NO_GAME once that has ended.
     */
    uint64_t generation;

    /* It is sent again every frame, so its writes may fail with EMU_TIMEOUT rather than be late. */
    bool repeated;

    /* The back end's own: if set, a deadline on the loop's clock after which no write may leave,
     * first try or retry. */
    int64_t write_by;
    /* The back end's own: more reads for the same exchange, which say nothing about the game. */
    struct emu_span *along;
    size_t along_count;
};

static inline bool emu_transfer_writes(const struct emu_transfer *transfer)
{
    for (size_t i = 0; i < transfer->count; i++) {
        if (transfer->spans[i].write)
            return true;
    }
    return false;
}

/* What a back end can do in one go. Sizes are in bytes. */
struct emu_limits {
    uint32_t frames;        /* in one step or script */
    size_t transfer;        /* in one transfer */
    size_t capture;         /* in one that holds up a playing game; less than `transfer` */
    size_t frame_read;      /* a read of this much shows one frame */
    size_t frame_write;     /* scattered writes of this much in all land in one frame */
    int64_t between_frames; /* this long after a transfer, the next is served in a later frame */
};

/* The standing list: the values that are read after every frame, and those of them with `wanted`,
 * which are written before every frame. Their pointer chains are whole. */
struct emu_standing {
    uint64_t generation; /* for any other, a list that is not empty fails with EMU_NO_GAME */
    GPtrArray *bindings; /* unchanging; the back end may keep a reference */

    /* A back end that samples calls these, which do not wait, until it is given another list. */
    /* It has filled in the bindings, and marked them fresh: at first, and after each change. */
    void (*sampled)(void *data, uint64_t frame, uint64_t missed);
    void (*ended)(void *data); /* the generation is over; NULL in the last list, which is empty */
    void *data;
};

/* A request to an emulator's own judge of achievements; see model/achievements/judge.h. */
struct emu_judge_request {
    uint64_t generation;
    const char *text;

    /* Gets each line of events from now on, and does not wait. */
    void (*on_event)(void *data, const char *line);
    void *data;
};

/* What this process did to the game, apart from what observers see. */
enum emu_deed {
    EMU_RESUMED,
    EMU_JUMPED,  /* a reset, or a state was loaded */
    EMU_STEPPED, /* one frame, by a request in the emulator's own terms */
};

/* Called under the action lock, once the deed is done. It may wait. */
typedef void emu_deed_fn(void *data, enum emu_deed deed);

/* Pad buttons, as bits of a mask, in libretro's order. */
#define EMU_BUTTONS 16
#define EMU_PLAYERS 4

#define EMU_SLOT_AUTO (-1)    /* RetroArch's slot below 0; can be read, not selected */
#define EMU_SLOT_CURRENT (-2) /* whichever is selected */
#define EMU_SLOT_MAX 999

/* What is known about save states without touching them. */
struct emu_slots {
    int selected;
    bool verified; /* saves and loads can be confirmed */
};

/* How fast a playing game runs, as a factor of the console's own rate. */
#define EMU_SPEED_MAX 0.0 /* as fast as it can */
#define EMU_SPEED_LOWEST 0.01
#define EMU_SPEED_HIGHEST 1000.0

/* One frame's picture. Its size can change from frame to frame. */
struct emu_pixels {
    unsigned width, height;
    GBytes *rgb; /* three bytes a pixel, rows from the top, no padding; the receiver's to unref */
    double rate; /* the console's frames a second */
    uint64_t frame;
    bool undrawn;    /* it is black, as nothing was drawn since power-on or a load */
    uint64_t missed; /* in a film: the frames left out just before this one */
};

/* One picture as a file; see picture.h. */
struct emu_picture {
    GBytes *png;
    bool of_window; /* it may be stretched to the emulator's window, and show its messages */

    /* NULL if this is the emulator's own picture of the present frame. Else a sentence that says
     * what it shows instead, which must reach the user. */
    const char *caveat;
};

/* A stream of pictures; see video.h. Its inside is the back end's. */
struct emu_film;

/* One line of a diagnosis. */
enum emu_verdict {
    EMU_VERDICT_OK,
    EMU_VERDICT_WARNING,
    EMU_VERDICT_FAULT,
};

struct emu;

struct emu_diagnosis {
    GString *text;
    unsigned faults;
    /* If set, called with an emulator whose game is safe to ask about, to add its own lines. */
    void (*inspect)(struct emu *emu, struct emu_diagnosis *diagnosis);
    bool game_is_safe; /* set by a back end for its own game */
};
