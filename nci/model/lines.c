#include "model/lines.h"

#include "base/text.h"

#include <string.h>

static char *from_utf16(const char *bytes, size_t size)
{
    gsize length = 0;
    g_autofree char *text = g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, &length, NULL);
    return text && strlen(text) == length ? g_steal_pointer(&text) : NULL;
}

/* Most single bytes are Shift-JIS too, but a European letter at the end of a line makes no pair. */
static char *from_shift_jis(const char *bytes, size_t size)
{
    gsize taken = 0;
    g_autofree char *text = g_convert(bytes, (gssize)size, "UTF-8", "CP932", &taken, NULL, NULL);
    bool has_pairs = text && taken == size && (size_t)g_utf8_strlen(text, -1) < size;
    return has_pairs ? g_steal_pointer(&text) : NULL;
}

static char *as_utf8(const char *bytes, size_t size)
{
    if (size == 0)
        return g_strdup("");
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        return from_utf16(bytes, size);
    if (memchr(bytes, '\0', size))
        return NULL;
    if (g_utf8_validate_len(bytes, size, NULL))
        return g_strndup(bytes, size);
    char *text = from_shift_jis(bytes, size);
    return text ? text : g_convert(bytes, (gssize)size, "UTF-8", "CP1252", NULL, NULL, NULL);
}

char *lines_decode(const char *bytes, size_t size, struct emu_error *err)
{
    g_autofree char *text = as_utf8(bytes, size);
    if (text)
        return g_strdup(text + text_mark_length(text));
    emu_fail(err, EMU_INVALID, "this is no text in UTF-8, UTF-16, Shift-JIS or Windows-1252");
    return NULL;
}

char *lines_take(const char **text)
{
    size_t length = strcspn(*text, "\r\n");
    char *line = g_strndup(*text, length);
    *text += length;
    *text += **text == '\r';
    *text += **text == '\n';
    return line;
}
