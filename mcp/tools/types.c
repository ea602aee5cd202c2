/* The actions of emu_vars on structs, enums and character tables. */
#include "features/store/types.h"

#include "base/file.h"
#include "base/text.h"
#include "tools/tools.h"

#include <string.h>

#define SHOWN_LIMIT ((size_t)64 * 1024)

static bool show_type(struct call *call, const struct game *game, const char *name)
{
    g_autoptr(GBytes) stored = types_read(call->session, game, name, &call->err);
    if (!stored)
        return call_blame(call, "name");
    size_t size = 0;
    const char *data = g_bytes_get_data(stored, &size);
    g_autofree char *text = text_decode(data ? data : "", size, &call->err);
    if (!text)
        return false;
    if (strlen(text) <= SHOWN_LIMIT)
        return call_say(call, "%s", text);

    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    unsigned count = 0;
    for (; lines[count]; count++) {
        if (call_page_has(call, count))
            call_say(call, "%s\n", lines[count]);
    }
    return call_say(call, "(%u lines in all: choose them with offset and limit)", count);
}

bool tool_list_types(struct call *call)
{
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    if (!game)
        return false;
    if (arg_string(call->args, "name"))
        return show_type(call, game, arg_string(call->args, "name"));
    g_autoptr(GPtrArray) names = types_list(call->session, game, &call->err);
    if (!names)
        return false;

    const char *match = arg_string(call->args, "match");
    cJSON *count = cJSON_AddNumberToObject(call_data(call), "count", 0);
    cJSON *shown = cJSON_AddArrayToObject(call->data, "types");
    unsigned matched = 0;
    for (unsigned i = 0; i < names->len; i++) {
        if ((!match || strcasestr(names->pdata[i], match)) && call_page_has(call, matched++))
            cJSON_AddItemToArray(shown, cJSON_CreateString(names->pdata[i]));
    }
    cJSON_SetNumberHelper(count, matched);
    return true;
}

/* `source` is the argument that `text` came from. */
static bool store(struct call *call, const struct game *game, const char *name, const GString *text,
                  const char *source)
{
    if (!texts_write(call->session, game, &type_texts, name, text, &call->err))
        return call_blame(call, source);
    if (!type_is_table_file(name))
        return call_say(call, "%s is a TYPE now", name);
    return call_say(call, "strN:%.*s is a TYPE now",
                    (int)(strlen(name) - strlen(TYPE_TABLE_SUFFIX)), name);
}

bool tool_define_type(struct call *call)
{
    const char *name = arg_string(call->args, "name");
    if (!texts_check_name(&type_texts, name, &call->err))
        return call_blame(call, "name");
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    if (!game)
        return false;
    g_autoptr(GBytes) old = types_read(call->session, game, name, NULL);
    if (old && !arg_boolean(call->args, "replace"))
        return emu_fail(&call->err, EMU_EXISTS, "%s is defined already; set `replace` to change it",
                        name);
    g_autoptr(GString) text = g_string_new(arg_string(call->args, "value"));
    if (!g_str_has_suffix(text->str, "\n"))
        g_string_append_c(text, '\n');
    return store(call, game, name, text, "value");
}

static bool is_stored(const struct game *game, const char *name)
{
    return texts_info(game, &type_texts, name, &(struct text_info){0}, NULL);
}

bool tool_import_table(struct call *call, const char *path)
{
    const char *given = arg_string(call->args, "name");
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *name = type_table_name(given ? given : base, TYPE_TABLE_SUFFIX);
    if (!texts_check_name(&type_texts, name, &call->err))
        return emu_fail(&call->err, call->err.code, "%s: %s",
                        given ? "`name`" : "give this table a `name`", call->err.text);
    g_autoptr(GString) text =
        file_read_on_worker(emu_loop(call->emu), path, type_texts.size_limit, &call->err);
    if (!text)
        return call_blame(call, "path");
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    if (!game)
        return false;
    g_autofree char *dos_name = type_table_name(name, TYPE_DOS_TABLE_SUFFIX);
    bool replaces_dos = !is_stored(game, name) && is_stored(game, dos_name);
    return store(call, game, replaces_dos ? dos_name : name, text, "path");
}

bool tool_remove_type(struct call *call)
{
    const char *name = arg_string(call->args, "name");
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    if (!game)
        return false;
    if (!types_check_own(call->session, game, name, &call->err) ||
        !texts_remove(call->session, game, &type_texts, name, &call->err))
        return call_blame(call, "name");
    return call_say(call, "Removed the type %s", name);
}

void tool_count_types(struct call *call, const struct game *game)
{
    g_autoptr(GPtrArray) names = types_list(call->session, game, NULL);
    if (names && names->len > 0)
        cJSON_AddNumberToObject(call_data(call), "types", names->len);
}
