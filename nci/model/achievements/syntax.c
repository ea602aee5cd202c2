#include "model/achievements/syntax.h"

#include <rcheevos/rc_runtime_types.h>
#include <string.h>

#define TERM_LIMIT 60
#define UNKNOWN_MACRO_LIMIT 240
#define CHARACTER_MACROS_LIMIT 255

/* Kinds of a display line's parts, which librcheevos's headers leave out. */
enum {
    PART_UNKNOWN_MACRO = 103,
    PART_ASCII_CHARACTER = 104,
};

/* Syntax that came after the oldest librcheevos that can be built with. */
static const struct {
    const char *pattern; /* finds it in a text */
    const char *sample;  /* a trigger that only a library that has it takes */
    const char *name, *since;
} additions[] = {
    {"(^|[_S:$(?])K:|\\{recall\\}", "K:0xH0_{recall}=0", "K: and {recall}", "11.4"},
    {"[[:xdigit:]][-+][~dpbfhv0-9]", "A:0xH0+1_0=0", "the + and - operators", "11.4"},
    {"[[:xdigit:]]%[~dpbfhv0-9]", "A:0xH0%2_0=0", "the % operator", "11.3"},
    {"(^|[^[:xdigit:]x]|(^|[\\W_])[dp])f[HI][[:xdigit:]]", "fH0=0", "fH and fI floats", "11.2"},
    {"(^|[^[:xdigit:]x]|(^|[\\W_])[dp])(?-i:fB)[[:xdigit:]]", "fB0=0", "fB floats", "11.0"},
};

bool rule_require_library(struct emu_error *err)
{
    (void)err;
    return true;
}

static bool refuse(const char *text, int code, int line, struct emu_error *err)
{
    g_autofree char *where = line > 0 ? g_strdup_printf(" in line %d", line) : g_strdup("");
    for (size_t i = 0; i < G_N_ELEMENTS(additions); i++) {
        if (rc_trigger_size(additions[i].sample) < 0 &&
            g_regex_match_simple(additions[i].pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return emu_fail(err, EMU_INVALID,
                            "%s%s: this build's librcheevos is too old for %s, which came with %s",
                            rc_error_str(code), where, additions[i].name, additions[i].since);
    }
    return emu_fail(err, EMU_INVALID, "%s%s", rc_error_str(code), where);
}

/* librcheevos stops without a word at what does not continue a trigger, so a slip would drop the
 * conditions after it. It has read to the end if more conditions there make a difference. */
static bool check_trigger(const char *text, struct emu_error *err)
{
    int size = rc_trigger_size(text);
    if (size < 0)
        return refuse(text, size, 0, err);
    g_autofree char *longer = g_strconcat(text, "S0=0_0=0", NULL);
    g_autofree char *even_longer = g_strconcat(text, "_0=0_0=0", NULL);
    return rc_trigger_size(longer) != size || rc_trigger_size(even_longer) != size ||
           emu_fail(err, EMU_INVALID,
                    "librcheevos would ignore the end of this trigger; join conditions with _ or "
                    "S, and with no blanks");
}

/* librcheevos copies each term of a formula such as 0xH0*2_0xH1 into 64 bytes without a check, and
 * may add a letter after a star. */
static bool check_formula(const char *formula, struct emu_error *err)
{
    size_t length = 0;
    for (const char *c = formula; *c && !strchr(":)\n", *c); c++) {
        length = strchr("_$", *c) ? 0 : length + 1 + (*c == '*');
        if (length > TERM_LIMIT)
            return emu_fail(err, EMU_INVALID,
                            "a term of a formula has at most %d bytes; join terms with _ or $",
                            TERM_LIMIT);
    }
    return true;
}

static bool check_leaderboard(const char *text, struct emu_error *err)
{
    for (const char *at = text; *at; at++) {
        bool is_formula =
            g_ascii_strncasecmp(at, "VAL:", 4) == 0 || g_ascii_strncasecmp(at, "PRO:", 4) == 0;
        if (is_formula && !check_formula(at + 4, err))
            return false;
    }
    int size = rc_lboard_size(text);
    return size >= 0 || refuse(text, size, 0, err);
}

/* A macro is @NAME(FORMULA). */
static bool check_macros(const char *text, struct emu_error *err)
{
    struct emu_error failure;
    unsigned line = 1;
    bool in_name = false;
    for (const char *c = text; *c; c++) {
        if (in_name && *c == '(' && !check_formula(c + 1, &failure))
            return emu_fail(err, failure.code, "line %u: %s", line, failure.text);
        in_name = *c == '@' || (in_name && *c != '(' && *c != '\n');
        line += *c == '\n';
    }
    return true;
}

/* librcheevos renders these into 256 bytes, and would go past their end. */
static bool check_parts(const rc_richpresence_display_part_t *part, struct emu_error *err)
{
    for (unsigned characters = 0; part; part = part->next) {
        characters = part->display_type == PART_ASCII_CHARACTER ? characters + 1 : 0;
        if (characters > CHARACTER_MACROS_LIMIT)
            return emu_fail(err, EMU_INVALID, "at most %d ASCIIChar macros can stand in a row",
                            CHARACTER_MACROS_LIMIT);
        if (part->display_type == PART_UNKNOWN_MACRO && strlen(part->text) > UNKNOWN_MACRO_LIMIT)
            return emu_fail(err, EMU_INVALID, "no Lookup or Format defines the macro @%.*s",
                            (int)strspn(part->text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_ "),
                            part->text);
    }
    return true;
}

static bool check_displays(const char *text, size_t size, struct emu_error *err)
{
    g_autofree void *room = g_malloc0(size);
    const rc_richpresence_t *script = rc_parse_richpresence(room, text, NULL, 0);
    const rc_richpresence_display_t *line = script ? script->first_display : NULL;
    while (line && check_parts(line->display, err))
        line = line->next;
    return !line;
}

static bool check_presence(const char *text, struct emu_error *err)
{
    if (!check_macros(text, err))
        return false;
    int line = 0;
    int size = rc_richpresence_size_lines(text, &line);
    if (size >= 0)
        return check_displays(text, (size_t)size, err);
    /* The rest of a script is prose, in which anything may look like newer syntax. */
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    bool known = line > 0 && (unsigned)line <= g_strv_length(lines);
    return refuse(known ? lines[line - 1] : "", size, line, err);
}

bool rule_check(enum rule_kind kind, const char *text, struct emu_error *err)
{
    if (!*text)
        return emu_fail(err, EMU_INVALID, "it is empty; a trigger looks like 0xH0006=2_d0xH0006=3");
    if (strlen(text) > RULE_TEXT_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "a trigger or a script has at most %d bytes",
                        RULE_TEXT_LIMIT);
    if (kind == RULE_ACHIEVEMENT)
        return check_trigger(text, err);
    if (kind == RULE_PRESENCE)
        return check_presence(text, err);
    return check_leaderboard(text, err);
}

bool rule_knows_format(const char *format)
{
    return !*format || strcmp(format, "VALUE") == 0 || rc_parse_format(format) != RC_FORMAT_VALUE;
}
