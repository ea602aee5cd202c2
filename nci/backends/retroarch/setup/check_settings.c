#include "backends/retroarch/setup/check_settings.h"

#include "emulator/diagnosis.h"

/* It writes its settings over the file as it quits. */
#define HOW_TO_EDIT "or quit RetroArch first and then set"

static void check_file(const struct ra_settings *settings, const struct ra_process *process,
                       struct emu_diagnosis *diagnosis)
{
    g_autoptr(GString) files = g_string_new(settings->path);
    for (char **path = settings->launch.appended; *path; path++)
        g_string_append_printf(files, ", %s", *path);
    for (unsigned i = 0; i < settings->overrides->len; i++)
        g_string_append_printf(files, ", %s", (char *)settings->overrides->pdata[i]);

    if (settings->another_in_use)
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "config",
                      "RetroArch runs with another file than %s; leave out --config",
                      settings->path);
    else if (settings->edited)
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "config",
                      "%s changed after RetroArch started, so it may not be in force, and may be "
                      "overwritten on exit; quit RetroArch before editing it",
                      settings->edited);
    else if (!process->pid)
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "config",
                      "%s was read, but RetroArch's process cannot be seen, so whether that is in "
                      "force, and which overrides are, is unknown",
                      files->str);
    else
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "config",
                      "%s; changes made in the menu show there only once saved, and quit RetroArch "
                      "before editing",
                      files->str);
}

void ra_check_settings(const struct ra_settings *settings, const struct ra_process *process,
                       struct emu_diagnosis *diagnosis)
{
    struct emu_error err;
    if (!ra_settings_usable(settings, &err)) {
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "config", "%s; correct --config", err.text);
        return;
    }
    if (!settings->path) {
        diagnosis_add(
            diagnosis, EMU_VERDICT_WARNING, "config",
            "no retroarch.cfg was found for this port, so pause_nonactive, run-ahead, "
            "hardcore mode and states beside the game go unnoticed; name it with --config");
        return;
    }
    check_file(settings, process, diagnosis);
    if (ra_settings_on(settings, "pause_nonactive", true))
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "focus",
                      "while its window is in the background, RetroArch stops and hears no step, "
                      "save or load; turn off Settings > User Interface > Pause Content When Not "
                      "Active, " HOW_TO_EDIT " pause_nonactive = \"false\"");
    if (ra_settings_run_ahead(settings))
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "run-ahead",
                      "%s; turn it off in Settings > Latency, " HOW_TO_EDIT
                      " run_ahead_enabled = \"false\"",
                      ra_settings_on(settings, "run_ahead_secondary_instance", true)
                          ? "its second instance takes over the core's memory map"
                          : "with one instance RetroArch loses keys sent over the network");
    if (ra_settings_hardcore(settings))
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "hardcore",
                      "a memory write, a freeze or a load ends hardcore mode. Nothing else does: "
                      "steps and scripts fail instead");
}

void ra_check_picture_settings(const struct ra_settings *settings, struct emu_diagnosis *diagnosis)
{
    if (ra_settings_pictures_window(settings))
        diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "screenshots",
                      "screen.png is the size of the window, with shaders and messages; for the "
                      "game's own pixels turn off Settings > Video > GPU Screenshot, " HOW_TO_EDIT
                      " video_gpu_screenshot = \"false\"");
    if (ra_settings_on(settings, "history_list_enable", true))
        diagnosis_add(
            diagnosis, EMU_VERDICT_WARNING, "screenshots",
            "each screen.png adds a dead entry to RetroArch's image history, and pushes "
            "out the oldest; leave the history on, since it tells emufs the game's folder");
}
