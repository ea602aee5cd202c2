/* Named searches for where a game keeps something. They last as long as the process. */
#pragma once

#include "features/game/running.h"
#include "features/search/results.h"
#include "model/type.h"

#define SEARCHES_LIMIT 16
#define SEARCH_STEPS_LIMIT 1000
/* For one search's undo history. The oldest steps go first; the last two always stay. */
#define SEARCH_MEMORY_LIMIT ((size_t)37 * 1024 * 1024)

struct search_step {
    char *filter; /* "start" for the first */
    uint64_t count;
    struct candidates *candidates; /* NULL once dropped from the undo history */
};

struct search {
    struct game *game;
    struct type type;
    char *scope;
    unsigned align;
    GArray *steps;
    struct candidates *changed; /* see struct first_capture */
    bool first_is_lost;         /* for want of memory */
    bool busy;
};

GHashTable *searches_new(void);

/* NULL keeps what the search had, or is the default. */
struct search_settings {
    const char *type;  /* u8 */
    const char *scope; /* all: see capture_areas */
    const char *align; /* 1 */
};

/* Starts the search `name` with a first capture, or starts it over. A failure changes nothing. */
WAITS bool search_start(struct session *session, const char *name, struct search_settings settings,
                        struct emu_error *err);

/* A type that can be searched for: a number's, or strN:TABLE. */
WAITS bool search_parse_type(struct session *session, const char *text, struct type *type,
                             struct emu_error *err);

/* Takes a capture and keeps the candidates that pass (see filter_parse_for_search); or "undo",
 * or "reset". */
WAITS bool search_filter(struct session *session, const char *name, const char *filter,
                         struct emu_error *err);

bool search_end(struct session *session, const char *name, struct emu_error *err);

/* Appends each name, to be freed. */
void search_names(const struct session *session, GPtrArray *names);

/* Valid until the next wait. Fails with EMU_NOT_FOUND. */
const struct search *search_find(struct session *session, const char *name, struct emu_error *err);

uint64_t search_count(const struct search *search);

/* The candidates, with their values at the last capture and at the one before. */
struct results *search_results(const struct search *search);
