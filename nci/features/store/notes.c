#include "features/store/notes.h"

#include <string.h>

#define SUMMARY_CHARACTERS 120

const struct text_kind note_texts = {
    .folder = "notes",
    .noun = "note",
    .size_limit = (size_t)NOTE_SIZE_LIMIT,
    .count_limit = NOTES_LIMIT,
};

bool notes_list(struct session *session, GPtrArray *names, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    return game && texts_list(game, &note_texts, names, err);
}

char *notes_summary(const struct game *game, const char *name)
{
    g_autoptr(GString) note = texts_read(game, &note_texts, name, NULL);
    if (!note)
        return NULL;
    const char *start = note->str + strspn(note->str, " \t\r\n");
    g_autofree char *line = g_utf8_make_valid(start, (gssize)strcspn(start, "\r\n"));
    if (g_utf8_strlen(line, -1) <= SUMMARY_CHARACTERS)
        return g_steal_pointer(&line);
    *g_utf8_offset_to_pointer(line, SUMMARY_CHARACTERS) = '\0';
    return g_strconcat(line, "...", NULL);
}
