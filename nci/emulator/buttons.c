#include "emulator/buttons.h"

#include "base/text.h"

#include <string.h>

static const char *const names[EMU_BUTTONS] = {"b",    "y",     "select", "start", "up", "down",
                                               "left", "right", "a",      "x",     "l",  "r",
                                               "l2",   "r2",    "l3",     "r3"};

bool buttons_parse(const char *text, uint16_t *buttons, struct emu_error *err)
{
    g_auto(GStrv) words = text_words(text, " \t\r+,");
    *buttons = 0;
    if (words[0] && !words[1] && strcmp(words[0], "-") == 0)
        return true;

    for (char **word = words; *word; word++) {
        int button = 0;
        while (button < EMU_BUTTONS && g_ascii_strcasecmp(*word, names[button]) != 0)
            button++;
        if (button == EMU_BUTTONS) {
            g_autofree char *all = buttons_format(UINT16_MAX);
            return emu_fail(err, EMU_INVALID,
                            "there is no button \"%s\"; they are: %s, or - for none", *word, all);
        }
        *buttons |= (uint16_t)(1U << button);
    }
    return true;
}

char *buttons_format(uint16_t buttons)
{
    GString *text = g_string_new(NULL);
    for (int button = 0; button < EMU_BUTTONS; button++) {
        if (buttons & 1U << button)
            g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "", names[button]);
    }
    return g_string_free(text, FALSE);
}
