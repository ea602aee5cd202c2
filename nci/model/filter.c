#include "model/filter.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

/* What follows `word` at the start of `text`, without its blanks; NULL if it is not there. */
static const char *after_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    if (g_ascii_strncasecmp(text, word, length) != 0 ||
        (g_ascii_isalpha(*word) && text[length] && !g_ascii_isspace(text[length])))
        return NULL;
    return text + length + strspn(text + length, " \t");
}

static bool check_pattern_length(size_t length, struct emu_error *err)
{
    return (length > 0 && length <= FILTER_PATTERN_LIMIT) ||
           emu_fail(err, EMU_INVALID, "a pattern has from 1 to %d bytes", FILTER_PATTERN_LIMIT);
}

static bool parse_bytes(const char *text, struct filter *filter, struct emu_error *err)
{
    for (const char *at = text; *(at += strspn(at, " \t")); at += 2, filter->length++) {
        bool any = at[0] == '?' && at[1] == '?';
        int byte = any ? 0 : text_hex_byte(at);
        if (byte < 0)
            return emu_fail(err, EMU_INVALID, "\"%s\" is not pairs of hex digits or ??", text);
        if (!check_pattern_length(filter->length + 1, err))
            return false;
        filter->mask[filter->length] = any ? 0 : UINT8_MAX;
        filter->pattern[filter->length] = (uint8_t)byte;
    }
    return check_pattern_length(filter->length, err);
}

static bool parse_text(const char *text, struct filter *filter, struct emu_error *err)
{
    const struct charset *charset = type_charset(&filter->type);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    if (!charset)
        g_byte_array_append(bytes, (const uint8_t *)text, (unsigned)strlen(text));
    else if (!charset_encode(charset, text, bytes, err))
        return false;
    filter->length = bytes->len;
    if (!check_pattern_length(filter->length, err))
        return false;
    memcpy(filter->pattern, bytes->data, filter->length);
    memset(filter->mask, UINT8_MAX, filter->length);
    return true;
}

/* A game codes each of these in order, but where one lies says nothing about the others. */
static bool is_same_run(char a, char b)
{
    return (g_ascii_isupper(a) && g_ascii_isupper(b)) ||
           (g_ascii_islower(a) && g_ascii_islower(b)) || (g_ascii_isdigit(a) && g_ascii_isdigit(b));
}

static bool parse_relative(const char *text, struct filter *filter, struct emu_error *err)
{
    size_t most = FILTER_PATTERN_LIMIT / MAX(filter_character_size(filter), 2);
    bool compares = false;
    filter->length = strlen(text);
    if (!g_str_is_ascii(text) || filter->length > most)
        return emu_fail(err, EMU_INVALID, "relative takes up to %zu characters of ASCII", most);
    for (size_t i = 0; i < filter->length; i++) {
        size_t anchor = 0;
        while (anchor < i && !is_same_run(text[anchor], text[i]))
            anchor++;
        filter->pattern[i] = (uint8_t)text[i];
        filter->anchor[i] = (uint8_t)anchor;
        compares |= anchor < i;
    }
    return compares || emu_fail(err, EMU_INVALID,
                                "relative needs at least two letters of one case, and five or more "
                                "are best: relative SWORD");
}

/* "N..M", with `dots` at its dots. */
static bool parse_ends(const char *text, const char *dots, const struct type *type, double *low,
                       double *high, struct emu_error *err)
{
    g_autofree char *first = g_strchomp(g_strndup(text, (size_t)(dots - text)));
    return type_parse_number(type, first, low, err) &&
           type_parse_number(type, after_word(dots, ".."), high, err) &&
           (*low <= *high ||
            emu_fail(err, EMU_INVALID, "the range \"%s\" ends before it starts", text));
}

static bool parse_amount(const char *text, struct filter *filter, struct emu_error *err)
{
    /* A signed value can move by more than it can hold, and an enum's words are no amounts. */
    struct type size = filter->type;
    size.kind = size.kind == TYPE_SIGNED ? TYPE_UNSIGNED : size.kind;
    size.is_signed = false;
    size.definition = NULL;
    filter->by_amount = *text != '\0';
    if (!filter->by_amount)
        return true;

    const char *number = after_word(text, "by") ? after_word(text, "by") : text;
    const char *dots = strstr(number, "..");
    if (dots) {
        if (!parse_ends(number, dots, &size, &filter->least, &filter->most, err))
            return false;
    } else {
        if (!type_parse_number(&size, number, &filter->least, err))
            return false;
        filter->most = filter->least;
    }
    return (filter->least >= 0 && filter->most > 0) ||
           emu_fail(err, EMU_RANGE, "the amount must be above 0");
}

static double neighbour(const struct filter *filter, double number, float direction)
{
    if (filter->type.kind == TYPE_FLOAT)
        return nextafterf((float)number, direction * INFINITY);
    return number + direction * type_step(&filter->type);
}

/* The sign that `text` starts with, or "". */
static const char *sign_of(const char *text)
{
    /* Longer signs first. */
    static const char *const signs[] = {"==", "!=", "<=", ">=", "=", "<", ">", ""};
    const char *const *sign = signs;
    while (!after_word(text, *sign))
        sign++;
    return *sign;
}

/* A bare number is taken for "=". */
static bool parse_comparison(const char *text, struct filter *filter, struct emu_error *err)
{
    const char *sign = sign_of(text);
    double number = 0;
    if (!type_parse_number(&filter->type, after_word(text, sign), &number, err))
        return !*sign && err && err->code == EMU_INVALID &&
               emu_fail(err, EMU_INVALID,
                        "\"%s\" is no filter; use = != < <= > or >= and a number, previous or "
                        "first; N..M; changed; unchanged; increased or decreased [N or N..M]; "
                        "bytes 01 ?? 03; text WORD; or relative WORD",
                        text);
    bool strict = !strchr(sign, '=');
    filter->kind = *sign == '!' ? FILTER_OUTSIDE : FILTER_WITHIN;
    filter->low = *sign == '<'             ? -INFINITY
                  : *sign == '>' && strict ? neighbour(filter, number, 1)
                                           : number;
    filter->high = *sign == '>'             ? INFINITY
                   : *sign == '<' && strict ? neighbour(filter, number, -1)
                                            : number;
    return true;
}

bool filter_parse(const char *text, const struct type *type, struct filter *filter,
                  struct emu_error *err)
{
    static const struct {
        const char *word;
        enum filter_kind kind;
        bool (*parse)(const char *text, struct filter *filter, struct emu_error *err);
    } words[] = {
        {"changed", FILTER_CHANGED, NULL},
        {"unchanged", FILTER_UNCHANGED, NULL},
        {"increased", FILTER_INCREASED, parse_amount},
        {"decreased", FILTER_DECREASED, parse_amount},
        {"bytes", FILTER_PATTERN, parse_bytes},
        {"text", FILTER_PATTERN, parse_text},
    };
    g_autofree char *line = g_strstrip(g_strdup(text));
    *filter = (struct filter){.type = *type};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        const char *rest = after_word(line, words[i].word);
        if (!rest)
            continue;
        filter->kind = words[i].kind;
        if (words[i].parse)
            return words[i].parse(rest, filter, err);
        return !*rest || emu_fail(err, EMU_INVALID, "nothing may follow \"%s\"", words[i].word);
    }
    const char *dots = strstr(line, "..");
    if (!dots)
        return parse_comparison(line, filter, err);
    filter->kind = FILTER_WITHIN;
    return parse_ends(line, dots, type, &filter->low, &filter->high, err);
}

/* False if the text is not "OP previous" or "OP first". */
static bool take_earlier(const char *text, struct filter *filter)
{
    const char *sign = sign_of(text);
    const char *word = after_word(text, sign);
    double number = 0;
    bool is_first = g_ascii_strcasecmp(word, "first") == 0;
    if (!*sign || (!is_first && g_ascii_strcasecmp(word, "previous") != 0))
        return false;
    if (type_parse_number(&filter->type, word, &number, NULL))
        return false; /* its enum has that word */
    filter->kind = FILTER_COMPARED;
    filter->with_first = is_first;
    filter->orders = (strpbrk(sign, "<!") ? FILTER_LESS : 0U) |
                     (strpbrk(sign, ">!") ? FILTER_GREATER : 0U) |
                     (*sign != '!' && strchr(sign, '=') ? FILTER_EQUAL : 0U);
    return true;
}

/* Text is only ever the same or not. */
static bool parse_for_text(const char *line, struct filter *filter, struct emu_error *err)
{
    bool is_earlier = take_earlier(line, filter);
    if (is_earlier && filter->orders == FILTER_EQUAL) {
        filter->kind = FILTER_UNCHANGED;
        return true;
    }
    if (is_earlier && filter->orders == (FILTER_LESS | FILTER_GREATER)) {
        filter->kind = FILTER_CHANGED;
        return true;
    }
    struct type type = filter->type;
    if (after_word(line, "text") || after_word(line, "bytes") || after_word(line, "changed") ||
        after_word(line, "unchanged"))
        return filter_parse(line, &type, filter, err);
    return emu_fail(err, EMU_INVALID,
                    "\"%s\" is no filter for text; use text WORD, relative WORD, bytes 01 ?? 03, "
                    "changed, unchanged, or = or != and previous or first",
                    line);
}

bool filter_parse_for_search(const char *text, const struct type *type, struct filter *filter,
                             struct emu_error *err)
{
    g_autofree char *line = g_strstrip(g_strdup(text));
    const char *word = after_word(line, "relative");
    *filter = (struct filter){.type = *type};
    if (word) {
        filter->kind = FILTER_RELATIVE;
        return parse_relative(word, filter, err);
    }
    if (!type_is_number(type))
        return parse_for_text(line, filter, err);
    return take_earlier(line, filter) || filter_parse(line, type, filter, err);
}

bool filter_looks_back(const struct filter *filter)
{
    return filter->kind != FILTER_WITHIN && filter->kind != FILTER_OUTSIDE &&
           filter->kind != FILTER_PATTERN && filter->kind != FILTER_RELATIVE;
}
