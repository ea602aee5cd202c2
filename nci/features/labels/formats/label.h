/* What a label file says, before it is held against a game. */
#pragma once

#include "model/type.h"

#define LABEL_FILE_LIMIT ((size_t)16 * 1024 * 1024)
#define LABELS_LIMIT 500000 /* in one file, and in all of a game's together */

#define LABEL_UNREACHABLE "in a bank or a memory that cannot be reached here"

/* What a label's address counts in. */
enum label_space {
    LABEL_BANKED,       /* the bus while `bank` is switched in, as a linker sees it */
    LABEL_BUS,          /* the bus, whichever bank is in */
    LABEL_REGION,       /* the whole of the memory that our region `memory` shows */
    LABEL_DOMAIN,       /* BizHawk's domain `memory` */
    LABEL_CHEATS,       /* RetroArch's system RAM, as the core stores it */
    LABEL_ACHIEVEMENTS, /* the standard achievements layout, as the core stores it */
};

struct label {
    const char *name; /* free text */
    unsigned line;    /* or the entry's number, in JSON */
    struct type type;
    const char *type_text; /* if set, the type itself, of which `type` has only the size */
    enum label_space space;
    const char *memory;
    const char *console; /* in a file for several: its own; else NULL */
    uint32_t bank, address;
    bool ram_only;        /* it is to be left out unless its bytes are RAM */
    bool is_odd;          /* it stands for a line that was not understood, and `name` is its text */
    const char *omission; /* why it is left out; else NULL */
};

/* A struct or an enum that labels' types name. */
struct label_type {
    const char *name;
    const char *definition; /* as in types/ */
};

/* What a file's meaning depends on, besides its content. */
struct label_context {
    const char *console; /* the running game's id, or "": a cheat code differs on each */
    GHashTable *types;   /* the game's other definitions by name, which keep theirs; may be NULL */
};

struct label_file {
    const char *format;  /* its name for people */
    const char *counted; /* "line", "note" ... */
    GPtrArray *consoles; /* the ids of those that it may be for; none if it does not tell */
    bool any_6502;       /* it may also be for a machine that we do not know */
    GArray *labels;
    GArray *types;
    GStringChunk *strings;
};
