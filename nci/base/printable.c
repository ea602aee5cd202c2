#include "base/printable.h"

#include <string.h>

char *text_printable(const char *text)
{
    char *copy = g_utf8_make_valid(text, -1);
    for (char *c = copy; *c; c++) {
        if (g_ascii_iscntrl(*c))
            *c = ' ';
    }
    return copy;
}

char *text_abridge(const char *text, size_t limit)
{
    size_t length = strlen(text);
    if (length <= limit)
        return g_strdup(text);

    size_t half = (limit - strlen("...")) / 2;
    const char *head_end = g_utf8_find_prev_char(text, text + half + 1);
    const char *tail = g_utf8_find_next_char(text + length - half - 1, NULL);
    return g_strdup_printf("%.*s...%s", (int)(head_end - text), text, tail);
}
