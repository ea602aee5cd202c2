#include "emulator/status.h"

#include <string.h>

const char *emu_state_name(enum emu_state state)
{
    static const char *const names[] = {
        [EMU_STATE_OFFLINE] = "offline",         [EMU_STATE_UNKNOWN] = "unknown",
        [EMU_STATE_CONTENTLESS] = "contentless", [EMU_STATE_PLAYING] = "playing",
        [EMU_STATE_PAUSED] = "paused",
    };
    return names[state];
}

bool emu_require_game(const struct emu_status *status, struct emu_error *err)
{
    switch (status->state) {
    case EMU_STATE_OFFLINE:
        return emu_fail(err, EMU_REFUSED, "the emulator is not running");
    case EMU_STATE_UNKNOWN:
        return emu_fail(
            err, EMU_UNSUPPORTED,
            "this needs the emulator's status, which is not asked for under --no-status, "
            "or of a core without info; emufs --check says what is missing");
    case EMU_STATE_CONTENTLESS:
        return emu_fail(err, EMU_NO_GAME, "no game is loaded; load one in the emulator");
    default:
        return true;
    }
}

bool emu_same_game(const struct emu_status *a, const struct emu_status *b)
{
    return emu_require_game(a, NULL) && emu_require_game(b, NULL) &&
           strcmp(a->system, b->system) == 0 && strcmp(a->game, b->game) == 0 &&
           strcmp(a->crc32, b->crc32) == 0 && strcmp(a->hash, b->hash) == 0;
}
