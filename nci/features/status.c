#include "features/status.h"

#include "base/text.h"
#include "emulator/control.h"
#include "emulator/games.h"

#include <inttypes.h>

static void add(cJSON *report, const char *key, const char *value)
{
    g_autofree char *printable = text_printable(value);
    if (*printable)
        cJSON_AddStringToObject(report, key, printable);
}

/* The built-in emulator's status comes from shared memory, which a stopped core leaves as it was.
 */
static bool ask_status(struct emu *emu, struct emu_status *status, struct emu_error *err)
{
    uint64_t size = 0;
    if (emu_loads_games(emu) && !emu_space_size(emu, EMU_SPACE_RAM, &size, err)) {
        *status = (struct emu_status){.state = EMU_STATE_OFFLINE};
        return false;
    }
    return emu_status(emu, status, err);
}

cJSON *status_report(struct session *session, struct emu_error *err)
{
    struct emu *emu = session->emu;
    struct emu_status status;
    struct emu_error failure;
    bool online = ask_status(emu, &status, &failure);
    if (!task_may_continue(emu_loop(emu), err))
        return NULL;

    cJSON *report = cJSON_CreateObject();
    add(report, "state", emu_state_name(status.state));
    if (!online) {
        add(report, "cause", failure.text);
        return report;
    }
    add(report, "emulator", emu_name(emu));
    add(report, "version", status.version);
    add(report, "core", status.core);
    /* What the emulator reports is the core's console, or just the core's name. */
    g_autoptr(game_t) game =
        status.game[0] || emu_options(emu)->system ? session_game(session, NULL) : NULL;
    if (game && game->status.generation != status.generation)
        g_clear_pointer(&game, game_unref);
    add(report, "system", game && game->map->console ? game->map->console->id : status.system);
    add(report, "game", status.game);
    if (status.crc32[0]) {
        g_autofree char *crc =
            g_strdup_printf("%08" PRIx64, g_ascii_strtoull(status.crc32, NULL, 16));
        add(report, "crc32", crc);
    }
    add(report, "hash", status.hash);
    struct emu_slots slots;
    if (emu_require_game(&status, NULL) && emu_slots(emu, &status, &slots, NULL))
        add(report, "states", slots.verified ? "verified" : "unverified");
    bool lacks_names = game && session->names_warning && !status.warning[0];
    add(report, "warning", lacks_names ? session->names_warning : status.warning);
    if (game && game->map->hint)
        add(report, "hint", game->map->hint);
    return report;
}

void status_lines(const cJSON *report, GString *out)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, report) {
        if (cJSON_IsString(item))
            g_string_append_printf(out, "%s: %s\n", item->string, item->valuestring);
    }
}
