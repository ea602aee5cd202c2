#include "backends/retroarch/input/causes.h"

static bool pauses_in_background(const struct ra_settings *settings)
{
    return ra_settings_has_window(settings) && ra_settings_on(settings, "pause_nonactive", true);
}

bool ra_may_ignore_frames(const struct ra_settings *settings)
{
    return settings->edited || settings->another_in_use || pauses_in_background(settings) ||
           ra_settings_hardcore(settings);
}

static const char *hardcore_cause(enum ra_request request, bool paused)
{
    if (request == RA_ASKED_PAUSE)
        return "hardcore mode limits how often a game may be paused";
    if (request == RA_ASKED_LOAD)
        return "hardcore mode forbids the load key: turn it off in RetroArch first";
    if (request == RA_ASKED_FRAME || (request == RA_ASKED_SAVE && paused))
        return "hardcore mode forbids the frame advance that this takes, and emufs leaves it on: "
               "resume the game, or turn it off in RetroArch";
    return NULL;
}

char *ra_likely_causes(const struct ra_settings *settings, enum ra_request request, bool paused)
{
    if (!settings->path)
        return g_strdup("its settings could not be read, so the cause may be its menu, "
                        "pause_nonactive with its window in the background, hardcore mode, or "
                        "run-ahead");
    char *no_info = ra_core_info_fault(&settings->core);
    if (no_info && (request == RA_ASKED_SAVE || request == RA_ASKED_LOAD))
        return no_info;
    g_free(no_info);

    g_autoptr(GStrvBuilder) causes = g_strv_builder_new();
    if (ra_settings_run_ahead(settings) &&
        !ra_settings_on(settings, "run_ahead_secondary_instance", true))
        g_strv_builder_add(causes, "run-ahead with one instance loses keys sent over the network: "
                                   "turn off run_ahead_enabled");
    if (ra_settings_hardcore(settings) && hardcore_cause(request, paused))
        g_strv_builder_add(causes, hardcore_cause(request, paused));
    if (paused && request != RA_ASKED_PICTURE && pauses_in_background(settings))
        g_strv_builder_add(causes, "with pause_nonactive it is deaf while its window is in the "
                                   "background (or its menu is open): turn off Settings > User "
                                   "Interface > Pause Content When Not Active");
    g_auto(GStrv) found = g_strv_builder_end(causes);
    if (found[0]) {
        g_autofree char *list = g_strjoinv("; or ", found);
        return g_strconcat("most likely ", list, NULL);
    }
    if (settings->edited)
        return g_strdup_printf("close its menu if that is open; and %s changed after it started, "
                               "so pause_nonactive, hardcore mode or run-ahead may still be on",
                               settings->edited);
    if (!paused && ra_settings_has_window(settings))
        return g_strdup("close its menu if that is open, or see whether run-ahead or hardcore mode "
                        "was turned on there");
    if (request != RA_ASKED_PICTURE && ra_settings_has_window(settings))
        return g_strdup("close its menu if that is open, or see whether pause_nonactive or "
                        "hardcore mode was turned on there");
    return g_strdup("close its menu if that is open");
}
