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
    filter->length = strlen(text);
    if (!check_pattern_length(filter->length, err))
        return false;
    memcpy(filter->pattern, text, filter->length);
    memset(filter->mask, UINT8_MAX, filter->length);
    return true;
}

static bool parse_amount(const char *text, struct filter *filter, struct emu_error *err)
{
    /* A signed value can move by more than it can hold. */
    struct type size = filter->type;
    size.kind = size.kind == TYPE_SIGNED ? TYPE_UNSIGNED : size.kind;
    const char *number = after_word(text, "by");
    filter->by_amount = *text != '\0';
    if (!filter->by_amount)
        return true;
    return type_parse_number(&size, number ? number : text, &filter->amount, err) &&
           (filter->amount > 0 || emu_fail(err, EMU_RANGE, "the amount must be above 0"));
}

static double neighbour(const struct filter *filter, double number, float direction)
{
    if (filter->type.kind == TYPE_FLOAT)
        return nextafterf((float)number, direction * INFINITY);
    return number + direction;
}

static bool parse_comparison(const char *text, struct filter *filter, struct emu_error *err)
{
    /* Longer signs first. A bare number is taken for "=". */
    static const char *const signs[] = {"==", "!=", "<=", ">=", "=", "<", ">", ""};
    const char *const *sign = signs;
    while (!after_word(text, *sign))
        sign++;
    double number = 0;
    if (!type_parse_number(&filter->type, after_word(text, *sign), &number, err))
        return !**sign && err && err->code == EMU_INVALID &&
               emu_fail(err, EMU_INVALID,
                        "\"%s\" is no filter; use = != < <= > or >= and a number, N..M, changed, "
                        "unchanged, increased [N], decreased [N], bytes 01 ?? 03, or text WORD",
                        text);
    bool strict = !strchr(*sign, '=');
    filter->kind = **sign == '!' ? FILTER_OUTSIDE : FILTER_WITHIN;
    filter->low = **sign == '<'             ? -INFINITY
                  : **sign == '>' && strict ? neighbour(filter, number, 1)
                                            : number;
    filter->high = **sign == '>'             ? INFINITY
                   : **sign == '<' && strict ? neighbour(filter, number, -1)
                                             : number;
    return true;
}

static bool parse_range(const char *text, const char *dots, struct filter *filter,
                        struct emu_error *err)
{
    g_autofree char *low = g_strchomp(g_strndup(text, (size_t)(dots - text)));
    filter->kind = FILTER_WITHIN;
    return type_parse_number(&filter->type, low, &filter->low, err) &&
           type_parse_number(&filter->type, after_word(dots, ".."), &filter->high, err) &&
           (filter->low <= filter->high ||
            emu_fail(err, EMU_INVALID, "the range \"%s\" ends before it starts", text));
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
    return dots ? parse_range(line, dots, filter, err) : parse_comparison(line, filter, err);
}
