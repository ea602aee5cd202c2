#include "features/play/play.h"

#include "base/text.h"
#include "emulator/buttons.h"
#include "emulator/control.h"

#include <string.h>

static bool parse_line(char *text, uint32_t limit, struct play_line *line, struct emu_error *err)
{
    char *count = text + strlen(text);
    while (count > text && !g_ascii_isspace(count[-1]))
        count--;
    if (count == text)
        return emu_fail(err, EMU_INVALID,
                        "\"%s\" is not BUTTONS FRAMES, as in \"right+a 30\" or \"- 10\"", text);
    count[-1] = '\0';

    int64_t frames = 0;
    if (!text_number(count, "the number of frames", 1, limit, &frames, err))
        return false;
    line->frames = (uint32_t)frames;
    return buttons_parse(text, &line->buttons, err);
}

GArray *play_parse(const char *text, uint32_t limit, struct emu_error *err)
{
    g_autoptr(GArray) script = g_array_new(FALSE, FALSE, sizeof(struct play_line));
    g_autofree char *copy = g_strdup(text);
    uint32_t total = 0;
    char *rest = copy;
    for (unsigned number = 1; rest; number++) {
        char *row = strsep(&rest, "\n");
        row[strcspn(row, "#")] = '\0';
        while (row) {
            char *part = g_strstrip(strsep(&row, ";"));
            struct play_line line = {0};
            struct emu_error failure;
            if (!*part)
                continue;
            if (!parse_line(part, limit, &line, &failure)) {
                emu_fail(err, failure.code, "line %u: %s", number, failure.text);
                return NULL;
            }
            total += line.frames;
            if (total > limit) {
                emu_fail(err, EMU_RANGE, "a script runs at most %u frames", limit);
                return NULL;
            }
            g_array_append_val(script, line);
        }
    }
    return g_steal_pointer(&script);
}

static bool run_lines(struct emu *emu, struct play *play, struct emu_error *err)
{
    const struct play_line *lines = (const struct play_line *)(void *)play->script->data;
    uint32_t total = 0;
    for (unsigned i = 0; i < play->script->len; i++)
        total += lines[i].frames;

    for (unsigned i = 0; i < play->script->len && !play->stopped; i++) {
        if (!emu_hold(emu, play->player, lines[i].buttons, err))
            return false;
        uint32_t stride = play->after_frame ? 1 : lines[i].frames;
        for (uint32_t done = 0; done < lines[i].frames && !play->stopped; done += stride) {
            task_progress_within(emu_loop(emu), play->frames, total);
            if (!emu_step(emu, stride, err))
                return false;
            play->frames += stride;
            if (play->after_frame && !play->after_frame(play->data, &play->stopped, err))
                return false;
        }
    }
    return true;
}

bool play_run(struct emu *emu, struct play *play, struct emu_error *err)
{
    struct loop *loop = emu_loop(emu);
    play->frames = 0;
    play->stopped = false;
    if (!emu_may_change(emu, err) || !emu_lock(emu, err))
        return false;

    bool ok = emu_pause(emu, true, NULL, err);
    if (ok) {
        ok = run_lines(emu, play, err);
        task_progress_within(loop, 0, 0);
        task_shield(loop);
        ok = emu_hold(emu, play->player, 0, ok ? err : NULL) && ok;
        task_unshield(loop);
    }
    emu_unlock(emu);
    return ok;
}
