#include "features/play/script.h"

#include "base/text.h"
#include "emulator/buttons.h"

#include <string.h>

static bool parse_line(char *text, uint32_t limit, struct run_input *line, struct emu_error *err)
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

GArray *script_parse(const char *text, uint32_t limit, struct emu_error *err)
{
    g_autoptr(GArray) script = g_array_new(FALSE, FALSE, sizeof(struct run_input));
    g_autofree char *copy = g_strdup(text);
    uint32_t total = 0;
    char *rest = copy;
    for (unsigned number = 1; rest; number++) {
        char *row = strsep(&rest, "\n");
        row[strcspn(row, "#")] = '\0';
        while (row) {
            char *part = g_strstrip(strsep(&row, ";"));
            struct run_input line = {0};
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

struct run script_as_run(const GArray *script, int player)
{
    return (struct run){.inputs = (const struct run_input *)(void *)script->data,
                        .input_count = script->len,
                        .player = player};
}
