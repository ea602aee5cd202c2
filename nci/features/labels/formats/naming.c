#include "features/labels/formats/naming.h"

#include <string.h>

#define LONGEST 100    /* bytes, give or take one character */
#define LOOKED_AT 1024 /* bytes; normalizing takes quadratic time */

char *label_name(const struct label *label)
{
    GString *name = g_string_new(NULL);
    g_autofree char *valid =
        g_utf8_make_valid(label->name, (gssize)strnlen(label->name, LOOKED_AT));
    g_autofree char *text = g_str_is_ascii(valid) ? g_steal_pointer(&valid)
                                                  : g_utf8_normalize(valid, -1, G_NORMALIZE_NFC);
    bool gap = false;
    for (const char *c = text; *c && name->len < LONGEST; c = g_utf8_next_char(c)) {
        gunichar code = g_utf8_get_char(c);
        if (!g_unichar_isalnum(code) && code != '_' && (code != '.' || name->len == 0)) {
            gap = name->len > 0;
            continue;
        }
        if (gap || (name->len == 0 && g_ascii_isdigit(*c)))
            g_string_append_c(name, '_');
        g_string_append_unichar(name, code);
        gap = false;
    }
    if (name->len == 0)
        g_string_printf(name, "at_%x", label->address);
    return g_string_free(name, FALSE);
}
