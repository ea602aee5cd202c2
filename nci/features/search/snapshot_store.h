/* Named copies of a game's writable RAM, stored for each game and shared by all our processes. */
#pragma once

#include "features/game/running.h"
#include "features/search/results.h"
#include "features/search/snapshot_format.h"

#define SNAPSHOTS_LIMIT 1000

/* The snapshot last opened, so that reading its files does not load it over and over. */
struct snapshot_store *snapshot_store_new(void);
void snapshot_store_free(struct snapshot_store *snapshots);

/* Appends each name, to be freed. */
bool snapshot_store_list(struct session *session, GPtrArray *names, struct emu_error *err);

/* Fails with EMU_NOT_FOUND; a damaged one exists. */
bool snapshot_store_exists(struct session *session, const char *name, struct emu_error *err);

/* An existing name is EMU_EXISTS. */
bool snapshot_store_take(struct session *session, const char *name, struct emu_error *err);
bool snapshot_store_delete(struct session *session, const char *name, struct emu_error *err);

/* Returns a reference. */
struct snapshot *snapshot_store_open(struct session *session, const char *name,
                                     struct emu_error *err);

/* The bytes that differ now, as u8 values. Never pauses the game. */
struct results *snapshot_store_diff(struct session *session, const char *name,
                                    struct emu_error *err);

bool snapshot_store_restore(struct session *session, const char *name, struct emu_error *err);
