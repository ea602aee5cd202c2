/* Tests on values, joined by and, or and not, and judged once a frame. */
#pragma once

#include "model/binding.h"
#include "model/filter.h"

#define CONDITION_TERM_LIMIT 256

enum term_kind {
    TERM_FILTER,  /* a value passes a filter of a search, but no pattern */
    TERM_COMPARE, /* two numbers */
    TERM_SCREEN_CHANGED,
    TERM_SCREEN_STILL,
    TERM_ACHIEVEMENT,

    /* These join the results of the terms before them. */
    TERM_NOT,
    TERM_AND,
    TERM_OR,
};

enum term_order {
    TERM_LESS = 1 << 0,
    TERM_EQUAL = 1 << 1,
    TERM_GREATER = 1 << 2,
};

/* It holds no pointer, so that it can be sent to an emulator's own process. */
struct term {
    enum term_kind kind;
    unsigned probe, other; /* indices of its values */
    struct filter filter;
    unsigned orders; /* those of `probe` to `other` that pass */
    uint32_t frames; /* that the screen must be still for */
    char name[VALUE_NAME_LIMIT + 1];

    /* What it remembers. A filter that compares does so with the first value that could be read. */
    bool started;
    unsigned start; /* where that is in `starts` */
    uint64_t picture;
    uint32_t still;
};

struct condition {
    GArray *terms;     /* in postfix order */
    GPtrArray *probes; /* bindings */
    GByteArray *starts;
};

/* What is not in memory. Each may be NULL if no term needs it. */
struct condition_senses {
    uint64_t (*picture)(void *data); /* a checksum of the screen */
    bool (*achieved)(void *data, const char *name, bool *triggered, struct emu_error *err);
    void *data;
};

struct condition *condition_new(void);
void condition_free(struct condition *condition);

typedef struct condition condition_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(condition_t, condition_free)

/* An array that owns the conditions in it. */
GPtrArray *conditions_new(void);

/* Appends `term`, and takes references to its values, which may be NULL. */
void condition_add(struct condition *condition, struct term term, struct binding *probe,
                   struct binding *other);

/* Forgets what it has seen. */
void condition_restart(struct condition *condition);

/* Goes by what the probes last read. Each call but the first stands for one frame. A test on a
 * pointer that leads nowhere yet is neither true nor false, and so is its negation. */
bool condition_check(struct condition *condition, const struct condition_senses *senses, bool *met,
                     struct emu_error *err);
