/* Finding a label's bytes in the running game. */
#pragma once

#include "features/game/game.h"
#include "features/labels/formats/label.h"

/* Returns, for each label, its VALUE, or NULL after setting its `omission`. The texts belong to
 * `file`. Fails for a file that is of another console. */
WAITS GPtrArray *labels_bind(struct game *game, struct label_file *file, struct emu_error *err);

/* Whether two VALUEs are the same bytes of the same type, as an address and its mirror are. */
bool labels_same_bytes(const struct memory_map *map, const char *value, const char *other);
