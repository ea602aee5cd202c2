/* What a tool is, and what it has at hand while it runs. */
#pragma once

#include "features/session.h"
#include "schema.h"

/* One use of a tool, on a task of its own. */
struct call {
    struct session *session;
    struct emu *emu;
    const struct tool *tool;
    const cJSON *args; /* they fit the tool's table, and the defaults are filled in */

    /* The result, dropped on failure: one text block, then any further blocks. */
    GString *text;
    cJSON *data;   /* see call_data */
    cJSON *blocks; /* see call_add_image */

    bool shown_on_failure; /* the result is not dropped, but follows the error */

    struct emu_error err;
};

enum tool_flags {
    TOOL_CHANGES_GAME = 1 << 0, /* hidden and refused under --read-only */
    TOOL_CHANGES_OURS = 1 << 1, /* changes what emufs keeps: searches, names, snapshots */
    TOOL_DESTRUCTIVE = 1 << 2,  /* may overwrite or lose something */
    TOOL_IDEMPOTENT = 1 << 3,   /* a second identical call changes nothing more */
    TOOL_STAND_IN = 1 << 4,     /* offered only under --read-only, for a hidden one of its name */
};

/* As the `max` of one of a tool's own arguments: the most frames that the emulator runs at once. */
#define TOOL_MAX_FRAMES (-1)

/* A table of these ends with a NULL name. */
struct tool { /* NOLINT(clang-analyzer-optin.performance.Padding): ordered for reading */
    const char *name;
    bool (*run)(struct call *call); /* may wait; on failure fills in call->err */
    unsigned flags;
    const char *description;
    const struct arg *args; /* NULL for none */
    int number;             /* for a `run` that serves several tools */
};

/* Members of checked arguments, or of an object within them. If absent: 0, false, NULL. */
int64_t arg_integer(const cJSON *object, const char *name);
bool arg_boolean(const cJSON *object, const char *name);
const char *arg_string(const cJSON *object, const char *name);

/* A checked number or string, as the text that the library reads. */
char *arg_text(const cJSON *value);

/* The bytes in a checked array of integers from 0 to 255. */
GByteArray *arg_bytes(const cJSON *object, const char *name);

/* The arguments that choose a page of a long list, and whether that page holds entry `index`. */
#define PAGE_ARGS                                                                                  \
    {"offset", ARG_INTEGER, "Entries to skip", .fallback = "0"},                                   \
    {                                                                                              \
        "limit", ARG_INTEGER, "Entries to show", .max = 1000, .fallback = "20"                     \
    }
bool call_page_has(const struct call *call, int64_t index);

/* One of the things that a tool with an `action` argument does. A list ends with a NULL name. */
struct action {
    const char *name;
    bool (*run)(struct call *call);
    const char *const *needs, *const *takes; /* its required and optional arguments; may be NULL */
};

/* Runs the chosen action, unless it lacks an argument or is given one that it would ignore. */
bool call_action(struct call *call, const struct action *actions);

/* If call->err is about bad input, puts the argument's name before its text. Returns false. */
bool call_blame(struct call *call, const char *name);

/* Appends to the result's text, and returns true. */
bool call_say(struct call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Ends the result's sentence with a warning, unless that is NULL. Returns true. */
bool call_warn(struct call *call, const char *warning);

/* The result's structured content: an object, which is also its text. Use this or call_say. */
cJSON *call_data(struct call *call);

void call_add_image(struct call *call, GBytes *png);

/* Appends two upper-case digits a byte, with spaces between. */
void hex_append(GString *out, const uint8_t *bytes, size_t length);

/* Reads up to `*length` bytes, at least one, and sets `*length` to their number. Waits. */
bool call_read(struct call *call, int space, uint64_t address, uint8_t *bytes, size_t *length);

/* Writes all of `bytes`, or fails and says how many landed. Waits. */
bool call_write(struct call *call, int space, uint64_t address, const GByteArray *bytes);
