#include "features/play/games.h"

#include "emulator/control.h"
#include "emulator/games.h"

#include <string.h>

static bool parse_speed(const char *text, double *speed, struct emu_error *err)
{
    *speed = EMU_SPEED_MAX;
    if (g_ascii_strcasecmp(text, "max") == 0)
        return true;
    char *end = NULL;
    *speed = g_ascii_strtod(text, &end);
    if (end == text || *end || text[strspn(text, "+-.0123456789eE")])
        return emu_fail(err, EMU_INVALID,
                        "the speed is a factor such as 1 or 0.5, or max, not \"%s\"", text);
    if (*speed < EMU_SPEED_LOWEST || *speed > EMU_SPEED_HIGHEST)
        return emu_fail(err, EMU_RANGE, "the speed must be from %g to %g, or max, not %s",
                        EMU_SPEED_LOWEST, EMU_SPEED_HIGHEST, text);
    return true;
}

bool games_set_speed(struct session *session, const char *text, struct emu_error *err)
{
    double speed = 0;
    return parse_speed(text, &speed, err) && emu_set_speed(session->emu, speed, err);
}

char *games_speed(struct session *session, struct emu_error *err)
{
    double speed = 0;
    if (!emu_speed(session->emu, &speed, err))
        return NULL;
    if (speed == EMU_SPEED_MAX)
        return g_strdup("max");
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(g_ascii_formatd(text, sizeof text, "%.15g", speed));
}
