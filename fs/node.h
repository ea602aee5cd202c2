/* The tree is a table of nodes. Lookup, listing and attributes derive from it, and a node's kind
 * says what opening, reading and writing do with its hooks.
 *
 * Hooks run in a task and may wait. One that fails fills in call->err and returns false. */
#pragma once

#include "features/search/results.h"
#include "features/session.h"

#include <sys/types.h>

struct call;
struct handle;
struct text_kind;

/* How files of one sort behave. */
struct kind {
    mode_t type;
    size_t handle_size; /* of its own struct, which starts with a struct handle */
    bool (*open)(struct call *call, struct handle *handle);
    /* Appends at most `size` bytes to `out`. */
    bool (*read)(struct call *call, struct handle *handle, uint64_t offset, size_t size,
                 GString *out);
    /* For what comes unasked: as `read`, if there is some already. Then no task is needed. */
    bool (*read_ready)(struct handle *handle, size_t size, GString *out);
    bool (*write)(struct call *call, struct handle *handle, uint64_t offset, const char *data,
                  size_t size, size_t *done);
    bool (*truncate)(struct call *call, struct handle *handle, uint64_t size);
    bool (*flush)(struct call *call, struct handle *handle);
    /* Returns the poll(2) events that hold now; files_wake_poller says when they may change. */
    unsigned (*poll)(struct handle *handle);
    void (*release)(struct handle *handle); /* also after a failed open; must not wait */
};

extern const struct kind kind_directory; /* children */
extern const struct kind kind_memory;    /* size, read, write */
extern const struct kind kind_text;      /* render, apply */
extern const struct kind kind_listing;   /* results */
extern const struct kind kind_document;  /* render, accept; `number` limits its size */
extern const struct kind kind_stream;
extern const struct kind kind_events; /* of achievements */
extern const struct kind kind_film;
extern const struct kind kind_link; /* render */

enum node_flag {
    /* Rendered at open instead of at the first read, so that fstat gives the true size. */
    NODE_AT_OPEN = 1 << 0,
    /* `apply` gets all of a write at once instead of each of its lines. */
    NODE_WHOLE_WRITE = 1 << 1,
    /* Long input is expected: a line cut by a writer's buffer waits for its rest. */
    NODE_SCRIPT = 1 << 2,
    /* Mostly holes: takes next to no room in du. */
    NODE_SPARSE = 1 << 3,
    /* Opened only by the user who mounted, even with allow_other. */
    NODE_OWNER_ONLY = 1 << 4,
    /* Can be written, but also changes by other ways: its time is always now. */
    NODE_ALWAYS_NEW = 1 << 5,
    /* A stream that is a trace. */
    NODE_BY_FRAME = 1 << 6,
};

struct node {
    const char *name; /* NULL: stands for every name that `exists` accepts */
    const struct kind *kind;
    unsigned flags;
    int number;                    /* for hooks that serve several nodes */
    const struct node *children;   /* ends with a node that has no kind */
    const struct text_kind *texts; /* for the hooks of tree/texts.h */

    bool (*exists)(struct call *call);
    /* Whether its folder lists it; it is found by name either way. Does not wait. */
    bool (*listed)(const struct emu *emu);
    bool (*may_write)(struct call *call); /* asked when it is opened for that */
    /* Adds the names, to be freed, that a nameless node answers to. call->inode is its folder. */
    bool (*list)(struct call *call, GPtrArray *names);

    /* For mkdir, ln -s (to call->target) or a new file; for rmdir or rm; for mv, to call->target.
     */
    bool (*make)(struct call *call);
    bool (*remove)(struct call *call);
    bool (*rename)(struct call *call);
    bool (*touch)(struct call *call); /* for setting its times, which otherwise does nothing */

    struct results *(*results)(struct call *call);

    bool (*render)(struct call *call, GString *out);
    bool (*apply)(struct call *call, const char *text); /* trimmed, with no NUL inside */
    bool (*accept)(struct call *call, const GString *content);
    /* Asked after each write to a document's end: a shell's echo reports no failure of close. */
    bool (*check_start)(struct call *call, const GString *start);
    /* Takes each write to a document that was opened to append, so that writers lose no lines. */
    bool (*append)(struct call *call, const GString *content);

    bool (*size)(struct call *call, uint64_t *size);
    bool (*read)(struct call *call, uint64_t offset, void *data, size_t length, size_t *done);
    bool (*write)(struct call *call, uint64_t offset, const void *data, size_t length,
                  size_t *done);
};

extern const struct node tree_root;

bool node_is_readable(const struct node *node);
bool node_is_writable(const struct node *node);

/* The child of that name, else the nameless one, else NULL. */
const struct node *node_child(const struct node *folder, const char *name);

/* The `listed` of a stream, which grep -r and cp -r would read for ever. */
bool node_never_listed(const struct emu *emu);
