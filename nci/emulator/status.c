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
        return emu_fail(err, EMU_UNSUPPORTED, "%s", status->why_unknown);
    case EMU_STATE_CONTENTLESS:
        return emu_fail(err, EMU_NO_GAME, "no game is loaded; load one %s",
                        status->loads_games ? "with ctl/game or emu_game" : "in the emulator");
    default:
        return true;
    }
}

bool emu_require_generation(uint64_t wanted, uint64_t current, struct emu_error *err)
{
    return wanted == EMU_ANY_GENERATION || wanted == current ||
           emu_fail(err, EMU_NO_GAME, "the game changed meanwhile; try again");
}

bool emu_same_game(const struct emu_status *a, const struct emu_status *b)
{
    return emu_require_game(a, NULL) && emu_require_game(b, NULL) &&
           strcmp(a->system, b->system) == 0 && strcmp(a->game, b->game) == 0 &&
           strcmp(a->crc32, b->crc32) == 0 && strcmp(a->hash, b->hash) == 0;
}
