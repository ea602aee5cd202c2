/* Folders of small named text files in a game's store, such as its notes. Each file is kept as it
 * was given, after one line that names the format. Nothing is cached, so all processes agree. */
#pragma once

#include "features/store/store.h"

/* One such folder. */
struct text_kind {
    const char *folder; /* "notes", which also names the format */
    const char *noun;   /* "note" */
    size_t size_limit;
    unsigned count_limit;
    /* NULL: the rules for variables. Must refuse a slash, and a dot at the start. */
    bool (*check_name)(const char *name, struct emu_error *err);
    /* NULL: any bytes. Asked before a write or a rename, with the store unlocked, and may wait. */
    bool (*check)(struct session *session, const struct game *game, const char *name,
                  const GString *content, struct emu_error *err);
};

struct text_info {
    uint64_t size;
    struct timespec modified;
};

bool texts_check_name(const struct text_kind *kind, const char *name, struct emu_error *err);

/* These four never wait. A missing text is EMU_NOT_FOUND. The list is appended to, and sorted. */
bool texts_list(const struct game *game, const struct text_kind *kind, GPtrArray *names,
                struct emu_error *err);
bool texts_info(const struct game *game, const struct text_kind *kind, const char *name,
                struct text_info *info, struct emu_error *err);
GString *texts_read(const struct game *game, const struct text_kind *kind, const char *name,
                    struct emu_error *err);

/* Another one after each write of that text; with a NULL `name`, of any text in the folder. */
struct store_stamp texts_stamp(const struct game *game, const struct text_kind *kind,
                               const char *name);

WAITS bool texts_write(struct session *session, const struct game *game,
                       const struct text_kind *kind, const char *name, const GString *content,
                       struct emu_error *err);

/* Adds to the end of what is there by then, or makes the text. Only for a kind with no `check`. */
WAITS bool texts_append(struct session *session, const struct game *game,
                        const struct text_kind *kind, const char *name, const GString *content,
                        struct emu_error *err);

WAITS bool texts_remove(struct session *session, const struct game *game,
                        const struct text_kind *kind, const char *name, struct emu_error *err);

/* Replaces any text called `to`. */
WAITS bool texts_rename(struct session *session, const struct game *game,
                        const struct text_kind *kind, const char *from, const char *to,
                        struct emu_error *err);
