/* The chains of pointers that lead to one address. Unchanging once made, and without I/O. */
#pragma once

#include "features/search/pointer_index.h"
#include "features/search/results.h"

#define CHAIN_DEPTH_LIMIT 6
#define CHAIN_REACH_LIMIT 0x100000
#define CHAINS_LIMIT 100000000
#define CHAINS_EXTENDED_LIMIT 1000000 /* of those that are shorter than the depth */

struct chains;

/* Every chain of up to `depth` pointers in the view, each of which points at most `reach` before
 * the next, or before `target`, which is no mirror. */
WAITS struct chains *chains_find(struct loop *loop, const struct pointer_view *view,
                                 uint32_t target, unsigned depth, uint32_t reach,
                                 struct emu_error *err);

/* Those that lead to `target` in a later capture, with the same areas and bank. At most
 * POINTERS_LIMIT. */
WAITS struct chains *chains_narrow(struct loop *loop, const struct chains *chains,
                                   const struct pointer_view *view, uint32_t target,
                                   struct emu_error *err);

void chains_unref(struct chains *chains);

uint64_t chains_count(const struct chains *chains);

/* A PLACE a line: the fewest pointers first, then by the last offset, the smallest first.
 * `type_prefix` stands before each pointer: "u16@", or nothing. */
struct results *chains_list(struct chains *chains, const char *type_prefix);
