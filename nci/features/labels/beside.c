#include "features/labels/beside.h"

#include "base/file.h"
#include "features/labels/formats/label.h"
#include "features/labels/import.h"
#include "features/store/recent_imports.h"

#include <string.h>

/* Those that give sizes and types come first. */
static const char *const endings[] = {".elf", ".dbg", ".sym", ".noi",
                                      ".mlb", ".lbl", ".fns", ".ram.nl"};

/* SGDK's names, whatever the game. */
#define SGDK_GAME "rom"
#define SGDK_SYMBOLS "symbol.txt"

static char *folder_of(const char *rom)
{
    const char *member = strcasestr(rom, ".zip#");
    g_autofree char *file = member ? g_strndup(rom, (size_t)(member - rom)) : g_strdup(rom);
    return g_path_get_dirname(file);
}

/* The names to look for, best first: "game.sym", "game.gb.sym", "game.SYM" and so on. */
static GPtrArray *candidates(const struct game *game, const char *rom)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *whole = g_path_get_basename(rom);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_ptr_array_add(names, g_strconcat(game->status.game, endings[i], NULL));
        g_ptr_array_add(names, g_strconcat(whole, endings[i], NULL));
        g_autofree char *upper = g_ascii_strup(endings[i], -1);
        g_ptr_array_add(names, g_strconcat(game->status.game, upper, NULL));
    }
    if (g_str_equal(game->status.game, SGDK_GAME))
        g_ptr_array_add(names, g_strdup(SGDK_SYMBOLS));
    return names;
}

static bool import(struct session *session, const char *path, const char *name,
                   struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    g_autoptr(GString) source =
        file_read_on_worker(emu_loop(session->emu), path, LABEL_FILE_LIMIT, err);
    if (source && labels_import(session, name, source, NULL, err))
        return true;
    return emu_fail(err, err->code, "%s was not imported: %s", name, err->text);
}

bool labels_import_beside(struct session *session, const struct game *game, const char *rom,
                          struct emu_error *err)
{
    g_autofree char *folder = folder_of(rom);
    g_autoptr(GPtrArray) names = candidates(game, rom);
    bool failed = false;
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (g_str_equal(path, rom) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        if (import(session, path, names->pdata[i], failed ? NULL : err)) {
            recent_imports_add(session, game, names->pdata[i], NULL);
            return true;
        }
        failed = true;
    }
    return !failed;
}
