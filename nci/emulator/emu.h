/* A running emulator, whichever it is: the API that features and front ends use.
 *
 * A function returns true only once its effect has happened. Controls are in control.h. */
#pragma once

#include "base/loop.h"
#include "emulator/options.h"
#include "emulator/status.h"

struct emu;

struct loop *emu_loop(const struct emu *emu);
const struct emu_options *emu_options(const struct emu *emu);
const struct emu_limits *emu_limits(const struct emu *emu);
const char *emu_id(const struct emu *emu);   /* "retroarch" */
const char *emu_name(const struct emu *emu); /* "RetroArch" */

/* Fails with EMU_READ_ONLY under --read-only. */
bool emu_may_change(const struct emu *emu, struct emu_error *err);

/* Differs after anything that we do to the game has begun or ended, but for what is repeated
 * every frame. */
uint64_t emu_changes(const struct emu *emu);

/* On failure `status` is still valid, with the state EMU_STATE_OFFLINE.
 * Asking crashes some RetroArch set-ups, so plain memory access must never depend on this. */
WAITS bool emu_status(struct emu *emu, struct emu_status *status, struct emu_error *err);

/* Whether emu_frame can work. */
bool emu_counts_frames(const struct emu *emu);

/* The running game's frame, by the emulator's own count. */
WAITS bool emu_frame(struct emu *emu, uint64_t *frame, struct emu_error *err);

/* Whether `generation` is known to be running without asking. */
bool emu_is_current(const struct emu *emu, uint64_t generation);

/* Fills in at least status->version, and is safe where asking for the whole status is not. */
WAITS bool emu_version(struct emu *emu, struct emu_status *status, struct emu_error *err);

/* The value is to be freed. EMU_NOT_FOUND if the emulator has no such setting. */
WAITS bool emu_setting(struct emu *emu, const char *name, char **value, struct emu_error *err);

/* The settings that exist whatever runs; ends with NULL. */
const char *const *emu_setting_names(const struct emu *emu);

/* Appends copies of those, and of the running game's own, such as its core's options. */
WAITS bool emu_list_settings(struct emu *emu, GPtrArray *names, struct emu_error *err);

/* Moves all spans in as few frames as possible. A span goes on across adjacent memory and stops at
 * the first byte that is missing or read-only; that is no failure here: see its `done`. */
WAITS bool emu_transfer(struct emu *emu, struct emu_transfer *transfer, struct emu_error *err);

/* As pread and pwrite, of any length: they stop short at a hole, and fail only if no byte moved.
 * Reading at or past the end of a space succeeds with nothing. The bytes of one read are all of
 * one run of the emulator. A write leaves in its span how far it got, and why no further. */
WAITS bool emu_read(struct emu *emu, int space, uint64_t address, void *data, size_t length,
                    size_t *done, struct emu_error *err);
WAITS bool emu_write(struct emu *emu, struct emu_span *span, struct emu_error *err);

/* As emu_read, for a read that is one part of a longer one. */
WAITS bool emu_read_on(struct emu *emu, struct emu_series *series, struct emu_span span,
                       size_t *done, struct emu_error *err);

/* One past the last byte of a space; 0 if the game lacks it. */
WAITS bool emu_space_size(struct emu *emu, int space, uint64_t *size, struct emu_error *err);

/* Fills in the regions of a new map, whose console is the best guess so far, if the emulator knows
 * them. Where it leaves none, they have to be probed for. */
WAITS bool emu_map(struct emu *emu, struct memory_map *map, struct emu_error *err);

/* Adds to a probed map the regions that probing cannot find. */
WAITS bool emu_extend_map(struct emu *emu, struct memory_map *map, struct emu_error *err);

/* Differs once the running game's memory has changed its size. */
uint64_t emu_map_revision(const struct emu *emu);

/* Looks at the emulator, its memory, its folders and its pad, and changes nothing. */
WAITS void emu_diagnose(struct emu *emu, struct emu_diagnosis *diagnosis);
