/* Free text that users and agents keep with a game. texts.h reads and writes it. */
#pragma once

#include "features/store/texts.h"

#define NOTE_SIZE_LIMIT (1024 * 1024)
#define NOTES_LIMIT 1000

extern const struct text_kind note_texts;

/* Appends the names of the running game's notes, sorted. */
WAITS bool notes_list(struct session *session, GPtrArray *names, struct emu_error *err);

/* The start of the note's first line that is not empty, as UTF-8, to be freed. NULL if there is no
 * such note, or it cannot be read. */
char *notes_summary(const struct game *game, const char *name);
