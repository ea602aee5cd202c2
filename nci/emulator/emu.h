/* A running emulator, whichever it is: the API that features and front ends use.
 *
 * A function that takes an error must be called from a task (emu_open aside) and may wait. It
 * returns true only once its effect has happened. Controls are in control.h. */
#pragma once

#include "base/loop.h"
#include "emulator/options.h"
#include "emulator/status.h"

/* The most that emu_read takes from one frame, and the most that one transfer may move. */
#define EMU_FRAME_READ ((size_t)128 * 1024)
#define EMU_TRANSFER_LIMIT ((size_t)1024 * 1024)

struct emu;

/* Sends nothing, and needs no emulator to be running. `options` must outlive the result. */
struct emu *emu_open(struct loop *loop, const struct emu_options *options, struct emu_error *err);

/* Called from a task, after all other use has ended: releases the buttons that we hold. */
void emu_close(struct emu *emu);

struct loop *emu_loop(const struct emu *emu);
const struct emu_options *emu_options(const struct emu *emu);
const char *emu_name(const struct emu *emu); /* "RetroArch" */

/* Fails with EMU_READ_ONLY under --read-only. */
bool emu_may_change(const struct emu *emu, struct emu_error *err);

/* Differs after anything that we do to the game has begun or ended. */
uint64_t emu_changes(const struct emu *emu);

/* On failure `status` is still valid, with the state EMU_STATE_OFFLINE.
 * Asking crashes some RetroArch set-ups, so plain memory access must never depend on this. */
bool emu_status(struct emu *emu, struct emu_status *status, struct emu_error *err);

/* Fills in at least status->version, and is safe where asking for the whole status is not. */
bool emu_version(struct emu *emu, struct emu_status *status, struct emu_error *err);

/* The value is to be freed. EMU_NOT_FOUND if the emulator has no such setting. */
bool emu_setting(struct emu *emu, const char *name, char **value, struct emu_error *err);

/* The settings worth listing; ends with NULL. */
const char *const *emu_setting_names(const struct emu *emu);

/* Moves all spans in as few frames as possible. A span goes on across adjacent memory and stops at
 * the first byte that is missing or read-only; that is no failure here: see its `done`. */
bool emu_transfer(struct emu *emu, struct emu_transfer *transfer, struct emu_error *err);

/* Says why `span` stopped short, and returns false. */
bool emu_span_error(const struct emu_span *span, struct emu_error *err);

/* As pread and pwrite, of any length: they stop short at a hole, and fail only if no byte moved.
 * Reading at or past the end of a space succeeds with nothing. The bytes of one read are all of
 * one run of the emulator. */
bool emu_read(struct emu *emu, int space, uint64_t address, void *data, size_t length, size_t *done,
              struct emu_error *err);
bool emu_write(struct emu *emu, int space, uint64_t address, const void *data, size_t length,
               size_t *done, struct emu_error *err);

/* As emu_read, for a read that is one part of a longer one. */
bool emu_read_on(struct emu *emu, struct emu_series *series, struct emu_span span, size_t *done,
                 struct emu_error *err);

/* One past the last byte of a space; 0 if the game lacks it. */
bool emu_space_size(struct emu *emu, int space, uint64_t *size, struct emu_error *err);

/* Appends a struct emu_domain for each named memory; none if the emulator has no such thing. */
bool emu_domains(struct emu *emu, GArray *domains, struct emu_error *err);

/* Replaces the bytes that the emulator holds for this process. It drops them when the process ends
 * or `game` does, and refuses them for any other game. Only where emu_can_pin. */
bool emu_can_pin(const struct emu *emu);
bool emu_pin(struct emu *emu, const struct emu_status *game, const struct emu_pin *pins,
             size_t count, struct emu_error *err);

/* Keeps them from coming back when their game does. Does not wait. */
void emu_forget_pins(struct emu *emu);

/* Looks at the emulator, its memory, its folders and its pad, and changes nothing. */
void emu_diagnose(struct emu *emu, struct emu_diagnosis *diagnosis);
