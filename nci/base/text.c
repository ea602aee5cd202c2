#include "base/text.h"

#include <inttypes.h>
#include <string.h>

#define DOS_END '\x1a'

bool text_number(const char *text, const char *what, int64_t min, int64_t max, int64_t *number,
                 struct emu_error *err)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    const char *digits = trimmed;
    bool negative = *digits == '-';
    if (negative || *digits == '+')
        digits++;

    size_t prefix = *digits == '$' ? 1 : g_ascii_strncasecmp(digits, "0x", 2) == 0 ? 2 : 0;
    digits += prefix;
    if (!*digits || digits[strspn(digits, prefix ? "0123456789abcdefABCDEF" : "0123456789")])
        return emu_fail(err, EMU_INVALID, "%s must be a whole number (12, 0x0c or $0c), not \"%s\"",
                        what, trimmed);

    uint64_t magnitude = g_ascii_strtoull(digits, NULL, prefix ? 16 : 10);
    int64_t value = (int64_t)MIN(magnitude, (uint64_t)INT64_MAX);
    if (negative)
        value = -value;
    if (magnitude > INT64_MAX || value < min || value > max)
        return emu_fail(err, EMU_RANGE, "%s must be from %" PRId64 " to %" PRId64 ", not %s", what,
                        min, max, trimmed);
    *number = value;
    return true;
}

int text_hex_byte(const char *text)
{
    if (!g_ascii_isxdigit(text[0]) || !g_ascii_isxdigit(text[1]))
        return -1;
    return g_ascii_xdigit_value(text[0]) << 4 | g_ascii_xdigit_value(text[1]);
}

bool text_switch(const char *text, bool *on)
{
    static const char *const words[] = {"0", "1", "off", "on", "false", "true", "no", "yes"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0) {
            *on = i % 2 == 1;
            return true;
        }
    }
    return false;
}

size_t text_mark_length(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    return g_str_has_prefix(text, mark) ? strlen(mark) : 0;
}

char **text_words(const char *text, const char *separators)
{
    GPtrArray *words = g_ptr_array_new();
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        g_ptr_array_add(words, g_strndup(text, length));
        text += length;
    }
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

/* Every format starts with ASCII, so UTF-16 shows even without its mark. */
static const char *encoding_of(const char *data, size_t length)
{
    if (length >= 2 && (!data[1] || memcmp(data, "\xff\xfe", 2) == 0))
        return "UTF-16LE";
    if (length >= 2 && (!data[0] || memcmp(data, "\xfe\xff", 2) == 0))
        return "UTF-16BE";
    return g_utf8_validate_len(data, length, NULL) ? "UTF-8" : "ISO-8859-1";
}

char *text_decode(const char *data, size_t length, struct emu_error *err)
{
    size_t size = 0;
    g_autofree char *text =
        g_convert(data, (gssize)length, "UTF-8", encoding_of(data, length), NULL, &size, NULL);
    if (!text) {
        emu_fail(err, EMU_INVALID, "line 1 is not text in UTF-8, UTF-16 or Latin-1");
        return NULL;
    }
    char *to = text;
    unsigned line = 1;
    for (size_t i = text_mark_length(text); i < size; i++) {
        if (!text[i]) {
            emu_fail(err, EMU_INVALID, "line %u holds a NUL byte, so this is no text file", line);
            return NULL;
        }
        if (text[i] == '\r' && text[i + 1] == '\n')
            continue;
        *to = (char)(text[i] == '\r' ? '\n' : text[i]);
        line += *to++ == '\n';
    }
    to -= to > text && to[-1] == DOS_END;
    *to = '\0';
    return g_steal_pointer(&text);
}
