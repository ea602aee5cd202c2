/* The vocabulary shared by the emulator API and its back ends. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum emu_state {
    EMU_STATE_OFFLINE,
    EMU_STATE_UNKNOWN, /* it answers, but --no-status forbids asking more */
    EMU_STATE_CONTENTLESS,
    EMU_STATE_PLAYING,
    EMU_STATE_PAUSED,
};

/* Strings are empty where unknown, and hold the emulator's bytes: see text_printable. */
struct emu_status {
    enum emu_state state;
    char version[32];
    char system[64]; /* as reported: the core's console, or just the core's name */
    char game[512];
    char crc32[16]; /* lower-case hex, as reported */
    char hash[80];  /* instead, from an emulator that knows the ROM by some other digest */
};

/* Address spaces. A back end numbers any further ones of its own from EMU_SPACE_DOMAINS. */
enum emu_space {
    EMU_SPACE_MEM, /* the bus */
    EMU_SPACE_RAM, /* RetroArch's CHEEVOS space */
    EMU_SPACE_DOMAINS,
};

#define EMU_SPACE_LIMIT ((uint64_t)1 << 32)

/* A run of bytes to read or to write. */
struct emu_span {
    int space;
    bool write;
    bool one_block; /* for a read of a few bytes: stop where the core's own block does */
    uint64_t address;
    size_t length;
    uint8_t *data; /* left unchanged by a write */

    size_t done;        /* out: the bytes moved, from the start */
    enum emu_code stop; /* out: why `done` fell short of `length`; see emu_span_error */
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

    /* If set, a deadline on the loop's clock after which no write may leave, first try or retry;
     * the transfer then fails with EMU_TIMEOUT. For writes meant only for a game just seen. */
    int64_t write_by;
};

/* A memory that the emulator knows by name, in the console's own byte order. */
struct emu_domain {
    uint64_t size;
    int space;
    char name[64];   /* the emulator's */
    char region[64]; /* our usual name for it ("wram"), else its own made fit for a file name */
    bool writable;   /* as far as is known */
    bool main;       /* the emulator takes it for the console's main memory */
    bool current;    /* the emulator uses it where no domain is named */
};

/* Bytes that the emulator itself writes before every frame. One whose mask is EMU_PIN_GUARD is only
 * compared: the next that is no guard rests for as long as these bytes are not there. */
#define EMU_PIN_GUARD 0
struct emu_pin {
    int space;
    uint64_t address;
    size_t length;
    const uint8_t *data;
    uint8_t mask; /* the bits of each byte that are held */
};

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

/* What an emulator with a script inside can tell beyond its status. */
struct emu_details {
    char game[512];
    char hash[160];
    uint32_t frame;
};

/* Bytes of a domain, all moved or none. A write may patch ROM. */
struct emu_access {
    const char *domain; /* the emulator's name for it; NULL or empty for the current one */
    bool write;
    uint32_t address;
    size_t length;
    uint8_t *data;
};

/* A button forced down or up for the next frame. Those of one errand replace what was pending for
 * their players; a NULL `button` only does that. */
struct emu_press {
    uint8_t player; /* from 1 */
    const char *button;
    bool down;
};

struct emu_errand {
    const char *load, *save; /* state files */
    const struct emu_press *presses;
    size_t press_count;
    bool step; /* run one frame of a paused game */
    struct emu_access *accesses;
    size_t access_count;
    const char *picture_path; /* where to leave a picture */
    GBytes **png;             /* where to return one */
};

/* One line of a diagnosis. */
enum emu_verdict {
    EMU_VERDICT_OK,
    EMU_VERDICT_WARNING,
    EMU_VERDICT_FAULT,
};

struct emu_diagnosis {
    GString *text;
    unsigned faults;
};
