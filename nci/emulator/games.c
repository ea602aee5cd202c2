#include "emulator/games.h"

#include "emulator/private.h"

bool emu_loads_games(const struct emu *emu)
{
    return emu->type->games != NULL;
}

static bool offers_games(const struct emu *emu, struct emu_error *err)
{
    return emu_offers(emu, emu->type->games,
                      "be given a game; the built-in emulator (--game FILE) can", err);
}

static bool offers_speed(const struct emu *emu, struct emu_error *err)
{
    return emu_offers(emu, emu->type->games,
                      "be given a speed; the built-in emulator (--game FILE) can", err);
}

bool emu_start(struct emu *emu, bool *loaded, struct emu_error *err)
{
    *loaded = false;
    return !emu->type->games || emu->type->games->start(emu->backend, loaded, err);
}

bool emu_load_game(struct emu *emu, const char *path, struct emu_error *err)
{
    if (!offers_games(emu, err))
        return false;
    if (path && !g_path_is_absolute(path))
        return emu_fail(err, EMU_INVALID, "give the game's absolute path, not \"%s\"", path);
    return emu_begin_change(emu, err) &&
           emu_end_change(emu, emu->type->games->load(emu->backend, path, err));
}

bool emu_close_game(struct emu *emu, struct emu_error *err)
{
    return offers_games(emu, err) && emu_begin_change(emu, err) &&
           emu_end_change(emu, emu->type->games->close(emu->backend, err));
}

bool emu_game_path(struct emu *emu, char **path, struct emu_error *err)
{
    return offers_games(emu, err) && emu->type->games->path(emu->backend, path, err);
}

bool emu_speed(struct emu *emu, double *speed, struct emu_error *err)
{
    return offers_speed(emu, err) && emu->type->games->speed(emu->backend, speed, err);
}

bool emu_set_speed(struct emu *emu, double speed, struct emu_error *err)
{
    if (!offers_speed(emu, err))
        return false;
    bool in_range = speed >= EMU_SPEED_LOWEST && speed <= EMU_SPEED_HIGHEST;
    if (!in_range && speed != EMU_SPEED_MAX)
        return emu_fail(err, EMU_RANGE, "the speed must be from %g to %g, or max", EMU_SPEED_LOWEST,
                        EMU_SPEED_HIGHEST);
    return emu_begin_change(emu, err) &&
           emu_end_change(emu, emu->type->games->set_speed(emu->backend, speed, err));
}
