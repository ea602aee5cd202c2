/* What an agent keeps from one conversation to the next. */
#include "features/store/notes.h"

#include "tools/tools.h"

#include <string.h>

#define READ_LIMIT ((size_t)32 * 1024)

static bool list_notes(struct call *call)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    if (!game || !texts_list(game, &note_texts, names, &call->err))
        return false;
    cJSON_AddNumberToObject(call_data(call), "count", names->len);
    cJSON *shown = cJSON_AddObjectToObject(call->data, "notes");
    for (unsigned i = 0; i < names->len; i++) {
        if (!call_page_has(call, i))
            continue;
        g_autofree char *summary = notes_summary(game, names->pdata[i]);
        cJSON_AddStringToObject(shown, names->pdata[i], summary ? summary : "(cannot be read)");
        if (!task_yield(emu_loop(call->emu), &call->err))
            return false;
    }
    return true;
}

/* Where the character starts that `offset` is in, so that no part ends within one. */
static size_t character_start(const char *text, size_t offset)
{
    while (offset > 0 && ((unsigned char)text[offset] & 0xc0) == 0x80)
        offset--;
    return offset;
}

static bool read_note(struct call *call)
{
    const char *name = arg_string(call->args, "name");
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    if (!game)
        return false;
    g_autoptr(GString) note = texts_read(game, &note_texts, name, &call->err);
    if (!note)
        return call_blame(call, "name");
    if (note->len == 0)
        return call_say(call, "(%s is empty)", name);

    g_autofree char *text = g_utf8_make_valid(note->str, (gssize)note->len);
    size_t length = strlen(text);
    size_t offset = (size_t)arg_integer(call->args, "offset");
    if (offset >= length)
        return emu_fail(&call->err, EMU_RANGE, "`offset`: the note has only %zu bytes", length);
    size_t start = character_start(text, offset);
    size_t end = character_start(text, MIN(start + READ_LIMIT, length));
    call_say(call, "%.*s", (int)(end - start), text + start);
    if (end < length)
        call_say(call, "\n(%zu more bytes: read on with offset %zu)", length - end, end);
    return true;
}

/* What is added to a note is a line of its own, even after one that was left open. */
static void make_whole_lines(const struct game *game, const char *name, GString *added)
{
    g_autoptr(GString) old = texts_read(game, &note_texts, name, NULL);
    if (old && old->len > 0 && old->str[old->len - 1] != '\n')
        g_string_prepend_c(added, '\n');
    if (!g_str_has_suffix(added->str, "\n"))
        g_string_append_c(added, '\n');
}

static bool write_note(struct call *call)
{
    const char *name = arg_string(call->args, "name");
    bool append = g_str_equal(arg_string(call->args, "action"), "append");
    if (!texts_check_name(&note_texts, name, &call->err))
        return call_blame(call, "name");
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    if (!game)
        return false;
    g_autoptr(GString) text = g_string_new(arg_string(call->args, "text"));
    if (append)
        make_whole_lines(game, name, text);
    if (!(append ? texts_append : texts_write)(call->session, game, &note_texts, name, text,
                                               &call->err))
        return false;
    return call_say(call, "%s the note %s", append ? "Added to" : "Wrote", name);
}

static bool remove_note(struct call *call)
{
    const char *name = arg_string(call->args, "name");
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    if (!game)
        return false;
    if (!texts_remove(call->session, game, &note_texts, name, &call->err))
        return call_blame(call, "name");
    return call_say(call, "Removed the note %s", name);
}

static const struct action actions[] = {
    {"list", list_notes},
    {"read", read_note, CHOICES("name")},
    {"write", write_note, CHOICES("name", "text")},
    {"append", write_note, CHOICES("name", "text")},
    {"remove", remove_note, CHOICES("name")},
    {0},
};

static bool use_notes(struct call *call)
{
    return call_action(call, actions);
}

static const struct arg args[] = {
    {"action", ARG_STRING, .required = true,
     .choices = CHOICES("list", "read", "write", "append", "remove")},
    {"name", ARG_STRING, "One word. A variable's name describes that variable"},
    {"text", ARG_STRING, "write replaces the note with it; append adds it as a line"},
    PAGE_ARGS,
    {0},
};

const struct tool note_tools[] = {
    {"emu_notes", use_notes, TOOL_CHANGES_OURS | TOOL_DESTRUCTIVE,
     "Free text kept on disk for this game: what you found and what comes next, for a later "
     "conversation. list gives each note's first line.",
     args},
    {0},
};
