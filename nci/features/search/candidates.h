/* The places still in a search after one step, with what they held then. Unchanging once made, and
 * without I/O. Blocks that have no candidate left are neither kept nor read again. */
#pragma once

#include "features/game/capture.h"
#include "features/search/results.h"
#include "model/filter.h"

struct candidates;

/* What a search's first capture held. Most memory never changes, so once the first step is dropped
 * from the undo history, only the blocks that differ from the oldest step left are kept. */
struct first_capture {
    const struct candidates *oldest;
    const struct candidates *changed; /* NULL while `oldest` is the first step */
};

/* Every place in `areas` that is a multiple of `align`, and where a value of `size` bytes fits.
 * `data` is a capture of the areas. */
struct candidates *candidates_all(GArray *areas, unsigned size, unsigned align, const uint8_t *data,
                                  struct emu_error *err);

/* The areas that the next step must capture. */
GArray *candidates_wanted(const struct candidates *candidates);

/* Those that pass. `data` is a capture of candidates_wanted. Only a filter `with_first` needs
 * `first`. */
struct candidates *candidates_filter(const struct candidates *candidates,
                                     const struct filter *filter, const uint8_t *data,
                                     const struct first_capture *first, struct emu_error *err);

/* The `changed` for when `later` is to be the oldest step. */
struct candidates *candidates_changed_since(const struct first_capture *first,
                                            const struct candidates *later, struct emu_error *err);

void candidates_unref(struct candidates *candidates);

uint64_t candidates_count(const struct candidates *candidates);
size_t candidates_memory(const struct candidates *candidates);

/* `before` is the step that `now` was filtered from, or `now` itself. `type` is as the user wrote
 * it. */
struct results *candidates_list(struct candidates *now, struct candidates *before,
                                const struct type *type, bool big_endian);
