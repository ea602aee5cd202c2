/* Variables may be called "not", "screen" or "f(x)". So wherever a text can be read as a test on an
 * existing variable, it is. */
#include "features/play/until.h"

#include "base/text.h"

#include <string.h>

#define WITHIN " within "
#define BLANKS " \t"
#define SIGNS "=<>!"
#define FORMS "write \"lives < 3\", \"x changed\" or \"x > y and not (hp = 0 or lives decreased)\""

struct parser {
    const struct play_scope *scope;
    const char *at;
    struct condition *condition;
    unsigned tests, depth;
    struct emu_error *err;
};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

/* What follows `word` at the start of `text`, without its blanks; NULL if it is not there. */
static const char *after_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    if (g_ascii_strncasecmp(text, word, length) != 0 || !strchr(BLANKS "(", text[length]))
        return NULL;
    return skip_blanks(text + length);
}

static bool add(struct parser *parser, struct term term, struct binding *probe,
                struct binding *other)
{
    if (term.kind < TERM_NOT && ++parser->tests > UNTIL_TEST_LIMIT)
        return emu_fail(parser->err, EMU_TOO_BIG, "a condition has at most %d tests",
                        UNTIL_TEST_LIMIT);
    if (parser->condition->terms->len == CONDITION_TERM_LIMIT)
        return emu_fail(parser->err, EMU_TOO_BIG,
                        "a condition has at most %d tests, ands, ors and nots",
                        CONDITION_TERM_LIMIT);
    condition_add(parser->condition, term, probe, other);
    return true;
}

static bool add_filter(struct parser *parser, struct binding *probe, const char *text)
{
    static const struct type byte = {.kind = TYPE_UNSIGNED, .size = 1, .order = ORDER_LITTLE};
    const struct type *type = &probe->value.type;
    struct term term = {.kind = TERM_FILTER};
    struct emu_error *failure = parser->err;
    if (!filter_parse(text, type_is_number(type) ? type : &byte, &term.filter, failure))
        return strstr(failure->text, "is no filter") &&
               emu_fail(failure, EMU_INVALID,
                        "\"%s\" is no filter; after a value, write = != < <= > or >= and a number "
                        "or another value; N..M; changed; increased [N]; or decreased [N]",
                        text);
    if (term.filter.kind == FILTER_PATTERN)
        return emu_fail(failure, EMU_INVALID,
                        "bytes and text are for searches; compare with a number");
    if (!type_is_number(type) && term.filter.kind != FILTER_CHANGED)
        return emu_fail(failure, EMU_INVALID,
                        "a value that is no number, such as hex or str, can only be tested for "
                        "\"changed\"");
    return add(parser, term, probe, NULL);
}

/* Returns what follows the sign that `text` starts with; NULL if there is none. */
static const char *take_sign(const char *text, unsigned *orders)
{
    static const struct {
        const char *sign;
        unsigned orders;
    } signs[] = {
        {"==", TERM_EQUAL},
        {"!=", TERM_LESS | TERM_GREATER},
        {"<=", TERM_LESS | TERM_EQUAL},
        {">=", TERM_GREATER | TERM_EQUAL},
        {"=", TERM_EQUAL},
        {"<", TERM_LESS},
        {">", TERM_GREATER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        *orders = signs[i].orders;
        if (g_str_has_prefix(text, signs[i].sign))
            return skip_blanks(text + strlen(signs[i].sign));
    }
    return NULL;
}

/* `as_number` is why `right` is no number of the left value's type. */
static bool add_comparison(struct parser *parser, struct binding *probe, unsigned orders,
                           const char *right, const struct emu_error *as_number)
{
    struct emu_error *failure = parser->err;
    if (!*right || right[strcspn(right, BLANKS SIGNS)])
        return emu_fail(
            failure, EMU_INVALID,
            "one number or value follows a sign, not \"%s\"; join tests with \"and\" or "
            "\"or\", as in \"a = 3 and b < c\"",
            right);
    g_autoptr(binding_t) other = parser->scope->bind(parser->scope->data, right, failure);
    if (!other && strchr("0123456789+-$.", *right))
        return emu_fail(failure, as_number->code, "%s", as_number->text);
    if (!other && failure->code == EMU_NOT_FOUND)
        return emu_fail(failure, EMU_INVALID, "%s, and %s", as_number->text, failure->text);
    if (!other)
        return false;
    if (!type_is_number(&other->value.type))
        return emu_fail(failure, EMU_INVALID, "%s is no number, so it cannot be compared", right);
    return add(parser, (struct term){.kind = TERM_COMPARE, .orders = orders}, probe, other);
}

/* "VALUE FILTER" or "VALUE SIGN VALUE". Adds nothing if it fails. */
static bool add_value_test(struct parser *parser, const char *text)
{
    size_t length = strcspn(text, BLANKS SIGNS);
    if (length == 0 || !text[length])
        return emu_fail(parser->err, EMU_INVALID, "\"%s\" is no condition; " FORMS, text);
    g_autofree char *value = g_strndup(text, length);
    g_autoptr(binding_t) probe = parser->scope->bind(parser->scope->data, value, parser->err);
    if (!probe)
        return false;

    const struct type *type = &probe->value.type;
    const char *test = skip_blanks(text + length);
    unsigned orders = 0;
    const char *right = take_sign(test, &orders);
    struct emu_error as_number;
    double number = 0;
    if (!right || !type_is_number(type) || type_parse_number(type, right, &number, &as_number) ||
        as_number.code != EMU_INVALID)
        return add_filter(parser, probe, test);
    return add_comparison(parser, probe, orders, right, &as_number);
}

static bool add_allowed(struct parser *parser, struct term term)
{
    return parser->scope->allows(parser->scope->data, &term, parser->err) &&
           add(parser, term, NULL, NULL);
}

static bool add_screen_test(struct parser *parser, const char *text)
{
    if (g_ascii_strcasecmp(text, "changed") == 0)
        return add_allowed(parser, (struct term){.kind = TERM_SCREEN_CHANGED});
    const char *count = after_word(text, "still");
    int64_t frames = 0;
    if (!count || !*count)
        return emu_fail(parser->err, EMU_INVALID,
                        "write \"screen changed\", or \"screen still 30\" for 30 frames");
    return text_number(count, "the number of frames", 1, parser->scope->frames, &frames,
                       parser->err) &&
           add_allowed(parser,
                       (struct term){.kind = TERM_SCREEN_STILL, .frames = (uint32_t)frames});
}

static bool add_achievement_test(struct parser *parser, const char *name)
{
    struct term term = {.kind = TERM_ACHIEVEMENT};
    if (!*name || g_strlcpy(term.name, name, sizeof term.name) >= sizeof term.name)
        return emu_fail(parser->err, EMU_INVALID,
                        "write \"achievement NAME\", with a name of up to %d bytes",
                        VALUE_NAME_LIMIT);
    return add_allowed(parser, term);
}

/* A test goes up to "and", "or" or a parenthesis that it did not open. */
static char *test_at(const char *text)
{
    unsigned open = 0;
    char last = '='; /* that was no blank: a name stands first, and after a sign */
    const char *c = text;
    for (; *c && (*c != ')' || open > 0); c++) {
        bool starts_word = !strchr(SIGNS, last) && strchr(BLANKS, c[-1]);
        if (starts_word && open == 0 && (after_word(c, "and") || after_word(c, "or")))
            break;
        open += *c == '(';
        open -= *c == ')';
        if (!strchr(BLANKS, *c))
            last = *c;
    }
    return g_strchomp(g_strndup(text, (size_t)(c - text)));
}

static bool parse_any(struct parser *parser);

static bool go_deeper(struct parser *parser, const char *rest)
{
    parser->at = skip_blanks(rest);
    return ++parser->depth <= UNTIL_DEPTH_LIMIT ||
           emu_fail(parser->err, EMU_TOO_BIG, "parentheses and nots nest at most %d deep",
                    UNTIL_DEPTH_LIMIT);
}

/* NOLINTNEXTLINE(misc-no-recursion): go_deeper bounds it. */
static bool parse_group(struct parser *parser)
{
    if (!go_deeper(parser, parser->at + 1) || !parse_any(parser))
        return false;
    if (*parser->at != ')')
        return emu_fail(parser->err, EMU_INVALID,
                        "a ( has no ), or a test no \"and\" or \"or\" before it; " FORMS);
    parser->at = skip_blanks(parser->at + 1);
    parser->depth--;
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): go_deeper bounds it. */
static bool parse_one(struct parser *parser)
{
    const char *start = parser->at;
    if (*start == '(')
        return parse_group(parser);
    g_autofree char *test = test_at(start);
    if (!*test)
        return emu_fail(parser->err, EMU_INVALID, "a test is missing; " FORMS);
    parser->at = skip_blanks(start + strlen(test));
    if (add_value_test(parser, test))
        return true;

    const char *screen = after_word(test, "screen");
    const char *achievement = after_word(test, "achievement");
    const char *negated = after_word(start, "not");
    if (screen)
        return add_screen_test(parser, screen);
    if (achievement)
        return add_achievement_test(parser, achievement);
    if (!negated || !go_deeper(parser, negated) || !parse_one(parser))
        return false;
    parser->depth--;
    return add(parser, (struct term){.kind = TERM_NOT}, NULL, NULL);
}

static bool take_word(struct parser *parser, const char *word)
{
    const char *rest = after_word(parser->at, word);
    if (rest)
        parser->at = rest;
    return rest != NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): go_deeper bounds it. */
static bool parse_all(struct parser *parser)
{
    bool ok = parse_one(parser);
    while (ok && take_word(parser, "and"))
        ok = parse_one(parser) && add(parser, (struct term){.kind = TERM_AND}, NULL, NULL);
    return ok;
}

/* NOLINTNEXTLINE(misc-no-recursion): go_deeper bounds it. */
static bool parse_any(struct parser *parser)
{
    bool ok = parse_all(parser);
    while (ok && take_word(parser, "or"))
        ok = parse_all(parser) && add(parser, (struct term){.kind = TERM_OR}, NULL, NULL);
    return ok;
}

static bool parse_whole(struct parser *parser)
{
    /* A variable's name may have a parenthesis that is not closed. */
    if (strpbrk(parser->at, "()") && add_value_test(parser, parser->at))
        return true;
    if (!parse_any(parser))
        return false;
    if (*parser->at == ')')
        return emu_fail(parser->err, EMU_INVALID, "a ) has no (; " FORMS);
    return !*parser->at || emu_fail(parser->err, EMU_INVALID,
                                    "\"and\" or \"or\" is missing before \"%s\"", parser->at);
}

static bool take_within(struct until *until, char *line, uint32_t limit, struct emu_error *err)
{
    g_autofree char *lower = g_ascii_strdown(line, -1);
    const char *within = g_strrstr(g_strdelimit(lower, "\t", ' '), WITHIN);
    const char *count = within ? skip_blanks(within + strlen(WITHIN)) : NULL;
    if (g_str_has_suffix(lower, " within") || (count && strpbrk(count, " )")))
        return emu_fail(err, EMU_INVALID,
                        "\"within\" and one number end the whole condition, as in \"a = 3 or b = 4 "
                        "within 60\"");
    if (!count)
        return true;
    int64_t number = 0;
    if (!text_number(count, "the number of frames", 0, limit, &number, err))
        return false;
    line[within - lower] = '\0';
    g_strchomp(line);
    until->has_within = true;
    until->within = (uint32_t)number;
    return true;
}

bool until_parse(const struct play_scope *scope, const char *text, struct until *until,
                 struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    *until = (struct until){.within = MIN(UNTIL_DEFAULT_FRAMES, scope->frames)};
    g_autofree char *line = g_strstrip(g_strdup(text));
    if (strlen(line) > UNTIL_TEXT_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "a condition holds at most %d bytes", UNTIL_TEXT_LIMIT);
    if (!take_within(until, line, scope->frames, err))
        return false;
    g_autoptr(condition_t) condition = condition_new();
    struct emu_error failure;
    struct parser parser = {.scope = scope, .at = line, .condition = condition, .err = &failure};
    if (!parse_whole(&parser))
        return emu_fail(err, failure.code, "%s", failure.text);
    until->condition = g_steal_pointer(&condition);
    return true;
}
