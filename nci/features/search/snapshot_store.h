/* Named copies of a game's writable RAM, stored for each game and shared by all our processes. */
#pragma once

#include "features/game/running.h"
#include "features/search/results.h"
#include "features/search/snapshot_format.h"

#define SNAPSHOTS_LIMIT 1000

/* The snapshots last opened, so that reading their files does not load them over and over. */
struct snapshot_store *snapshot_store_new(void);
void snapshot_store_free(struct snapshot_store *snapshots);

/* Appends each name, to be freed. */
WAITS bool snapshot_store_list(struct session *session, GPtrArray *names, struct emu_error *err);

/* Fails with EMU_NOT_FOUND; a damaged one exists. */
WAITS bool snapshot_store_exists(struct session *session, const char *name, struct emu_error *err);

/* An existing name is EMU_EXISTS. */
WAITS bool snapshot_store_take(struct session *session, const char *name, struct emu_error *err);
WAITS bool snapshot_store_delete(struct session *session, const char *name, struct emu_error *err);

/* Returns a reference. */
WAITS struct snapshot *snapshot_store_open(struct session *session, const char *name,
                                           struct emu_error *err);

/* The bytes that differ now, as u8 values. Never pauses the game. */
WAITS struct results *snapshot_store_diff(struct session *session, const char *name,
                                          struct emu_error *err);

WAITS bool snapshot_store_restore(struct session *session, const char *name, struct emu_error *err);

/* A sentence on what of the snapshot those two leave out, to be freed; NULL if nothing. */
WAITS char *snapshot_store_skipped(struct session *session, const char *name);
