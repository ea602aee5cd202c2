#include "features/play/script.h"

#include "base/text.h"
#include "emulator/buttons.h"

#include <string.h>

#define TAP_FRAMES 2
#define BLANKS " \t\r\v\f"
#define FORMS                                                                                      \
    "\"right+a 30\", \"start\", \"wait 10\", \"(a 1; - 1) 5\" or \"right until x > 9 within 60\""

G_STATIC_ASSERT(RUN_PADS == EMU_PLAYERS);

struct source {
    uint32_t start, length;
    unsigned line, step; /* from 1; steps are counted within the line */
};

/* The script, or a group that is open. */
struct level {
    uint64_t frames, looks;
    unsigned first_input, line;
};

struct parser {
    const struct play_scope *scope;
    struct script *script;
    int player;
    struct source source; /* of the step being read */
    bool in_step;         /* rather than at a parenthesis */
    struct level levels[RUN_DEPTH_LIMIT + 1];
    unsigned depth, values;
    struct emu_error err;
};

static void append(struct parser *parser, struct run_input input)
{
    g_array_append_val(parser->script->inputs, input);
    g_array_append_val(parser->script->sources, parser->source);
}

static bool count(struct parser *parser, uint64_t frames, uint64_t looks)
{
    struct level *level = &parser->levels[parser->depth];
    level->frames += frames;
    level->looks = MIN(level->looks + looks, UINT32_MAX);
    if (level->frames <= parser->scope->frames)
        return true;
    const char *note = "";
    if (parser->script->conditions->len > 0)
        note = "; an until counts as its \"within\", or as " G_STRINGIFY(UNTIL_DEFAULT_FRAMES);
    return emu_fail(&parser->err, EMU_RANGE, "a script runs at most %u frames%s",
                    parser->scope->frames, note);
}

static bool add(struct parser *parser, struct run_input input)
{
    append(parser, input);
    return count(parser, input.frames, input.kind == RUN_LOOK);
}

/* Whether it is meant as one, though perhaps no valid one. */
static bool is_number(const char *word)
{
    word += *word == '+' || *word == '-';
    return (g_ascii_isdigit(*word) || *word == '$') && !strchr(word, ':');
}

static bool parse_button(struct parser *parser, const char *word, struct run_input *input)
{
    const char *colon = strchr(word, ':');
    int pad = parser->player;
    if (colon) {
        pad = *word - '1';
        if (colon != word + 1 || pad < 0 || pad >= RUN_PADS || !colon[1])
            return emu_fail(&parser->err, EMU_INVALID,
                            "\"%s\" is not PAD:BUTTON with a pad from 1 to %d, as in \"2:a 10\"",
                            word, RUN_PADS);
    }
    uint16_t button = 0;
    if (!buttons_parse(colon ? colon + 1 : word, &button, &parser->err))
        return emu_fail(&parser->err, EMU_INVALID, "%s; a step is like " FORMS, parser->err.text);
    input->buttons[pad] |= button;
    parser->script->buttons[pad] |= button;
    parser->script->pads |= 1U << pad;
    return true;
}

static bool parse_buttons(struct parser *parser, const char *text, struct run_input *input)
{
    g_auto(GStrv) words = text_words(text, BLANKS "+,");
    bool alone = words[0] && !words[1];
    if (alone && g_ascii_strcasecmp(words[0], "wait") == 0)
        return true;
    for (char **word = words; *word; word++) {
        if (is_number(*word))
            return emu_fail(&parser->err, EMU_INVALID,
                            "%s is not at the end of a step; write BUTTONS FRAMES with a blank "
                            "between them, and ; between steps, as in \"right 2; a 2\"",
                            *word);
    }
    for (char **word = words; *word; word++) {
        if (g_ascii_strcasecmp(*word, "wait") == 0 || g_ascii_strcasecmp(*word, "look") == 0)
            return emu_fail(&parser->err, EMU_INVALID,
                            "%s is a step of its own, as in \"right 5; wait 10; look\"", *word);
        if (g_str_equal(*word, "-") && !alone)
            return emu_fail(&parser->err, EMU_INVALID,
                            "- is no button at all, so it stands alone, as in \"a 1; - 10\"");
        if (!parse_button(parser, *word, input))
            return false;
    }
    return true;
}

/* Where `word` stands between blanks in `text`, or NULL. */
static char *find_word(char *text, const char *word)
{
    size_t length = strlen(word);
    while (*(text += strspn(text, BLANKS))) {
        if (g_ascii_strncasecmp(text, word, length) == 0 && strchr(BLANKS "(", text[length]))
            return text;
        text += strcspn(text, BLANKS);
    }
    return NULL;
}

static bool parse_until(struct parser *parser, const char *buttons, const char *text)
{
    GPtrArray *conditions = parser->script->conditions;
    struct run_input input = {.kind = RUN_UNTIL, .condition = conditions->len};
    struct until until;
    if (!parse_buttons(parser, buttons, &input) ||
        !until_parse(parser->scope, text, &until, &parser->err))
        return false;
    g_ptr_array_add(conditions, until.condition);
    parser->values += until.condition->probes->len;
    if (conditions->len > SCRIPT_UNTIL_LIMIT || parser->values > SCRIPT_VALUES_LIMIT)
        return emu_fail(&parser->err, EMU_TOO_BIG,
                        "a script has at most %d conditions, with %d values in all",
                        SCRIPT_UNTIL_LIMIT, SCRIPT_VALUES_LIMIT);
    input.frames = until.within;
    return add(parser, input);
}

static bool parse_tap(struct parser *parser, const char *buttons, const char *step)
{
    static const uint16_t none[RUN_PADS];
    struct run_input input = {.frames = TAP_FRAMES};
    if (!parse_buttons(parser, buttons, &input))
        return false;
    if (memcmp(input.buttons, none, sizeof none) == 0)
        return emu_fail(&parser->err, EMU_INVALID,
                        "\"%s\" is not BUTTONS FRAMES, and taps no button; write " FORMS, step);
    return add(parser, input) && add(parser, (struct run_input){.frames = TAP_FRAMES});
}

static bool parse_step(struct parser *parser, char *step)
{
    if (g_ascii_strcasecmp(step, "look") == 0)
        return add(parser, (struct run_input){.kind = RUN_LOOK});
    char *until = find_word(step, "until");
    char *last = step + strlen(step);
    while (last > step && !g_ascii_isspace(last[-1]))
        last--;
    if (find_word(step, "tap") == step) {
        if (until || is_number(last))
            return emu_fail(&parser->err, EMU_INVALID,
                            "a tap is %d frames down and %d up; hold with \"a 30\", or repeat with "
                            "\"(tap a) 30\"",
                            TAP_FRAMES, TAP_FRAMES);
        return parse_tap(parser, step + strlen("tap"), step);
    }
    if (until) {
        *until = '\0';
        return parse_until(parser, step, until + strlen("until"));
    }
    if (!is_number(last))
        return parse_tap(parser, step, step);
    if (last == step)
        return emu_fail(&parser->err, EMU_INVALID, "\"%s\" is not BUTTONS FRAMES; write " FORMS,
                        step);

    int64_t frames = 0;
    struct run_input input = {0};
    last[-1] = '\0';
    if (!text_number(last, "the number of frames", 1, parser->scope->frames, &frames,
                     &parser->err) ||
        !parse_buttons(parser, step, &input))
        return false;
    input.frames = (uint32_t)frames;
    return add(parser, input);
}

static bool open_group(struct parser *parser)
{
    if (parser->depth == RUN_DEPTH_LIMIT)
        return emu_fail(&parser->err, EMU_TOO_BIG, "groups nest at most %d deep", RUN_DEPTH_LIMIT);
    append(parser, (struct run_input){.kind = RUN_GROUP});
    parser->levels[++parser->depth] =
        (struct level){.first_input = parser->script->inputs->len, .line = parser->source.line};
    return true;
}

static bool close_group(struct parser *parser, const char *times)
{
    struct emu_error *failure = &parser->err;
    if (parser->depth == 0)
        return emu_fail(failure, EMU_INVALID, "a ) has no (; a group is like \"(a 1; - 1) 30\"");
    struct level group = parser->levels[parser->depth--];
    if (group.first_input == parser->script->inputs->len)
        return emu_fail(failure, EMU_INVALID, "a group is empty; write \"(a 1; - 1) 30\"");
    int64_t rounds = 1;
    if (*times &&
        !text_number(times, "a group's count", 1, parser->scope->frames, &rounds, failure))
        return emu_fail(failure, failure->code, "%s; write \"(a 1; - 1) 30; start\"",
                        failure->text);
    append(parser, (struct run_input){.kind = RUN_GROUP_END, .rounds = (uint32_t)rounds});
    return count(parser, group.frames * (uint64_t)rounds, group.looks * (uint64_t)rounds);
}

/* A step goes up to a separator, a comment, or a parenthesis that it did not open. */
static size_t step_length(const char *text)
{
    unsigned open = 0;
    const char *c = text;
    for (; !strchr(";\n#", *c) && (*c != ')' || open > 0); c++) {
        open += *c == '(';
        open -= *c == ')';
    }
    return (size_t)(c - text);
}

/* The length of the piece that `text` starts with: a step, a (, a ) with its count, a comment, or a
 * character between those. */
static size_t piece_length(const char *text)
{
    if (*text == '#')
        return strcspn(text, "\n");
    if (*text == ')')
        return 1 + step_length(text + 1);
    return strchr(BLANKS "(;\n", *text) ? 1 : step_length(text);
}

static bool parse_piece(struct parser *parser, const char *at, size_t length)
{
    struct source *source = &parser->source;
    if (*at == '\n')
        *source = (struct source){.line = source->line + 1};
    if (strchr(BLANKS ";\n#", *at))
        return true;
    if (*at == '(')
        return open_group(parser);
    g_autofree char *piece = g_strchomp(g_strndup(at, length));
    if (*at == ')')
        return close_group(parser, g_strchug(piece + 1));
    source->start = (uint32_t)(at - parser->script->text);
    source->length = (uint32_t)strlen(piece);
    source->step++;
    parser->in_step = true;
    if (!parse_step(parser, piece))
        return false;
    parser->in_step = false;
    return true;
}

static bool parse_pieces(struct parser *parser)
{
    size_t length = 0;
    for (const char *at = parser->script->text; *at; at += length) {
        length = piece_length(at);
        if (!parse_piece(parser, at, length))
            return false;
    }
    if (parser->depth == 0)
        return true;
    parser->source.line = parser->levels[parser->depth].line;
    return emu_fail(&parser->err, EMU_INVALID,
                    "a ( has no ); a group is like \"(a 1; - 1) 30\", and is written all at once");
}

/* Over MCP a whole script is often one line, which alone would not say where the mistake is. */
static void blame(const struct parser *parser, struct emu_error *err)
{
    const struct source *source = &parser->source;
    if (parser->in_step && source->step > 1)
        emu_fail(err, parser->err.code, "line %u, step %u: %s", source->line, source->step,
                 parser->err.text);
    else
        emu_fail(err, parser->err.code, "line %u: %s", source->line, parser->err.text);
}

struct script *script_parse(const struct play_scope *scope, const char *text, int player,
                            struct emu_error *err)
{
    g_assert(player >= 0 && player < RUN_PADS);
    if (strlen(text) > SCRIPT_TEXT_LIMIT) {
        emu_fail(err, EMU_TOO_BIG, "a script holds at most %zu bytes; repeat steps with a group",
                 SCRIPT_TEXT_LIMIT);
        return NULL;
    }
    g_autoptr(script_t) script = g_new(struct script, 1);
    *script = (struct script){.text = g_strdup(text),
                              .inputs = g_array_new(FALSE, FALSE, sizeof(struct run_input)),
                              .sources = g_array_new(FALSE, FALSE, sizeof(struct source)),
                              .conditions = conditions_new(),
                              .pads = 1U << player};
    struct parser parser = {.scope = scope, .script = script, .player = player, .source.line = 1};
    if (!parse_pieces(&parser)) {
        blame(&parser, err);
        return NULL;
    }
    script->length = (uint32_t)parser.levels[0].frames;
    script->looks = (uint32_t)parser.levels[0].looks;
    return g_steal_pointer(&script);
}

void script_free(struct script *script)
{
    g_free(script->text);
    g_array_unref(script->inputs);
    g_array_unref(script->sources);
    g_ptr_array_unref(script->conditions);
    g_free(script);
}

struct run script_as_run(const struct script *script)
{
    return (struct run){.inputs = (const struct run_input *)(void *)script->inputs->data,
                        .input_count = script->inputs->len,
                        .pads = script->pads,
                        .length = script->length,
                        .conditions = script->conditions};
}

char *script_describe(const struct script *script, const struct run_place *at)
{
    enum {
        SHOWN = 80
    };
    g_assert(at->input < script->sources->len);
    const struct source *source = &g_array_index(script->sources, struct source, at->input);
    g_autofree char *step =
        g_utf8_make_valid(script->text + source->start, MIN(source->length, SHOWN));
    GString *out = g_string_new(NULL);
    g_string_printf(out, "line %u, step %u (\"%s%s\")", source->line, source->step, step,
                    source->length > SHOWN ? "..." : "");
    for (unsigned i = at->depth; i-- > 0;)
        g_string_append_printf(out, "%s round %u", i + 1 == at->depth ? "," : " of",
                               at->groups[i].round + 1);
    return g_string_free(out, FALSE);
}

size_t script_whole_length(const char *text)
{
    size_t whole = 0;
    size_t depth = 0;
    for (const char *at = text; *at; at += piece_length(at)) {
        depth += *at == '(';
        depth -= *at == ')' && depth > 0;
        if (*at == '\n' && depth == 0)
            whole = (size_t)(at + 1 - text);
    }
    return whole;
}
