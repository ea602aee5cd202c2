/* One snapshot, and its file's format. No I/O. */
#pragma once

#include "features/game/capture.h"

struct snapshot {
    GString *file;
    char *game;          /* as store_key gives it */
    GArray *areas;       /* whole regions; their locations are not filled in */
    const uint8_t *data; /* theirs, one after the other, in the console's byte order */
};

/* The start of a file; the data is to follow it. */
char *snapshot_header(const char *game, const GArray *areas, const uint8_t *data);

/* Takes `file` over. Fails if it is not whole, naming `path`. */
struct snapshot *snapshot_parse(GString *file, const char *path, struct emu_error *err);

struct snapshot *snapshot_ref(struct snapshot *snapshot);
void snapshot_unref(struct snapshot *snapshot);

typedef struct snapshot snapshot_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(snapshot_t, snapshot_unref)

/* A region's bytes. Fails with EMU_NOT_FOUND. */
const uint8_t *snapshot_region(const struct snapshot *snapshot, const char *name, size_t *size,
                               struct emu_error *err);
