/* emufs-mcp's JSON, its argument tables, and its framing. */
#include "backends/list.h"
#include "lenient.h"
#include "server.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static cJSON *parse(const char *text, struct emu_error *err)
{
    return json_parse(text, strlen(text), NULL, err);
}

static void json_is_strict(void **state)
{
    static const char *const bad[] = {
        "",        "01",           "1.",          "-",
        ".5",      "1e",           "+1",          "0x10",
        "[1,]",    "{} x",         "]",           "\"a",
        "\"\\",    "\"\t\"",       "\"\\u12\"",   "\"\\uZZZZ\"",
        "\x01{}",  "\"\xff\"",     "NaN",         "{a:1}",
        "\"\\q\"", "\"\xc0\x80\"", "\"\\ud800\"",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        struct emu_error err;
        if (parse(bad[i], &err))
            fail_msg("accepted: %s", bad[i]);
        assert_int_equal(err.code, EMU_INVALID);
    }
}

static void json_comes_back_the_same(void **state)
{
    static const char *const good[] = {
        "0",
        "-1.5",
        "[true,false,null]",
        "\"[[,\\\"\"",
        "{\"a\\u0000b\":\"\\u0000\"}",
        "\"\\\\u0000\"",
        "\"é\\n\"",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
        g_autoptr(cJSON) json = parse(good[i], NULL);
        assert_non_null(json);
        g_autofree char *printed = json_print(json);
        assert_string_equal(printed, good[i]);
    }
}

static void json_has_limits(void **state)
{
    struct emu_error err;
    g_autoptr(GString) text = g_string_new(NULL);
    for (int depth = 0; depth < JSON_DEPTH_LIMIT; depth++)
        g_string_append_c(g_string_prepend_c(text, '['), ']');
    g_autoptr(cJSON) deepest = parse(text->str, &err);
    assert_non_null(deepest);
    assert_null(parse(g_string_append_c(g_string_prepend_c(text, '['), ']')->str, &err));
    assert_int_equal(err.code, EMU_TOO_BIG);

    g_string_assign(text, "[0");
    for (int count = 0; count < JSON_VALUE_LIMIT; count++)
        g_string_append(text, ",0");
    assert_null(parse(g_string_append_c(text, ']')->str, &err));
    assert_int_equal(err.code, EMU_TOO_BIG);
}

static const struct arg nested[] = {
    {"width", ARG_STRING, "Of a value", .choices = CHOICES("u8", "u16"), .fallback = "\"u16\""},
    {"frames", ARG_ARRAY, .required = true, .min = 1, .max = 2,
     .items =
         ITEMS(ARG_OBJECT, .fields = ARGS({"buttons", ARG_MAP, .items = ITEMS(ARG_BOOLEAN)},
                                          {"player", ARG_INTEGER, .min = 1, .fallback = "1"}))},
    {0},
};

static void a_table_is_described(void **state)
{
    g_autoptr(cJSON) schema = schema_describe(nested);
    g_autofree char *text = json_print(schema);
    assert_string_equal(
        g_strdelimit(text, "\"", '\''),
        "{'type':'object','properties':{"
        "'width':{'type':'string','description':'Of a value','enum':['u8','u16'],'default':'u16'},"
        "'frames':{'type':'array','minItems':1,'maxItems':2,'items':{'type':'object','properties':{"
        "'buttons':{'type':'object','additionalProperties':{'type':'boolean'}},"
        "'player':{'type':'integer','minimum':1,'default':1}},'additionalProperties':false}}},"
        "'required':['frames'],'additionalProperties':false}");
}

static void a_table_is_enforced(void **state)
{
    /* The arguments, then what they become or why they are refused. */
    static const char *const cases[][2] = {
        {"{'frames':[{},{'player':2.0,'buttons':{'A':true}}]}",
         "{'frames':[{'player':1},{'player':2,'buttons':{'A':true}}],'width':'u16'}"},
        {"{}", "`frames` is required"},
        {"{'frames':[]}", "`frames` has 0 items; the least is 1"},
        {"{'frames':[{},{},{}]}", "`frames` has 3 items; the most is 2"},
        {"{'frames':[{},[]]}", "`frames[1]` must be an object, not []"},
        {"{'frames':[{'buttons':{'A':1}}]}", "`frames[0].buttons.A` must be true or false, not 1"},
        {"{'frames':[{'player':1.5}]}", "`frames[0].player` must be a whole number, not 1.5"},
        {"{'frames':[{'player':1e999}]}",
         "`frames[0].player` must be from 1 to 9007199254740991, not infinity"},
        {"{'frames':[{'Player':1}]}",
         "there is no argument `frames[0].Player`; expected: buttons, player"},
        {"{'width':'U8'}", "`width` must be one of u8, u16, not 'U8'"},
        {"{'width':'u8\\u0000'}", "`width` must not hold a NUL character"},
        {"{'width':'u8','width':'u8'}", "`width` is given twice"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct emu_error err;
        g_autofree char *text = g_strdelimit(g_strdup(cases[i][0]), "'", '"');
        g_autoptr(cJSON) args = parse(text, NULL);
        g_autofree char *outcome =
            schema_check(nested, args, &err) ? json_print(args) : g_strdup(err.text);
        assert_string_equal(g_strdelimit(outcome, "\"", '\''), cases[i][1]);
    }
}

static const struct arg loose[] = {
    {"count", ARG_INTEGER},
    {"on", ARG_BOOLEAN},
    {"time", ARG_NUMBER, .max = 9},
    {"grid", ARG_INTEGER_OR_BOOLEAN, .min = 4},
    {"action", ARG_STRING, .choices = CHOICES("save")},
    {"text", ARG_STRING},
    {"names", ARG_ARRAY, .min = 1, .items = ITEMS(ARG_STRING)},
    {"box", ARG_ARRAY, .items = ITEMS(ARG_INTEGER)},
    {"map", ARG_MAP, .items = ITEMS(ARG_NUMBER_OR_STRING)},
    {0},
};

static void what_has_one_meaning_is_taken(void **state)
{
    static const char *const cases[][2] = {
        {"{'count':'3','on':'True','action':'SAVE'}", "{'count':3,'on':true,'action':'save'}"},
        {"{'count':'0x10','grid':'8'}", "{'count':16,'grid':8}"},
        {"{'grid':'false','text':'true'}", "{'grid':false,'text':'true'}"},
        {"{'count':null,'names':[],'box':[],'on':null}", "{'box':[]}"},
        {"{'names':'u8@[0x10], x'}", "{'names':['u8@[0x10], x']}"},
        {"{'names':'[\\'a\\',\\'b\\']'}", "{'names':['a','b']}"},
        {"{'box':'1, 2 3'}", "{'box':[1,2,3]}"},
        {"{'box':['1',2,'3']}", "{'box':[1,2,3]}"},
        {"{'map':'{\\'a\\':\\'3\\'}'}", "{'map':{'a':'3'}}"},
        {"{'time':'0.5'}", "{'time':0.5}"},
        {"{'time':0}", "`time` must be above 0 and at most 9, not 0"},
        {"{'count':'1.5'}", "`count` must be a whole number, not '1.5'"},
        {"{'count':''}", "`count` must be a whole number, not ''"},
        {"{'grid':'1'}", "`grid` must be from 4 to 9007199254740991, not 1"},
        {"{'on':'maybe'}", "`on` must be true or false, not 'maybe'"},
        {"{'text':10}", "`text` must be a string, not 10"},
        {"{'map':{'a':null}}", "`map.a` must be a number or a string, not null"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct emu_error err;
        g_autofree char *text = g_strdelimit(g_strdup(cases[i][0]), "'", '"');
        g_autoptr(cJSON) args = parse(text, NULL);
        lenient_mend(loose, args);
        g_autofree char *outcome =
            schema_check(loose, args, &err) ? json_print(args) : g_strdup(err.text);
        assert_string_equal(g_strdelimit(outcome, "\"", '\''), cases[i][1]);
    }
}

struct framing {
    struct loop *loop;
    size_t piece;
    GString *output;
};

static void gather(void *output, const char *message, bool optional)
{
    g_string_append_printf(output, "%s\n", message);
}

static void feed_in_pieces(void *data)
{
    static const char input[] = "{\"jsonrpc\":\"2.0\",\"id\":\"é\",\"method\":\"ping\"}\r\n\n"
                                "{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"ping\"}\n{\"unended";
    struct framing *framing = data;
    char *own[] = {"host=127.0.0.1", "port=9", NULL};
    const struct emu_options options = {
        .backend = backend_type_find("retroarch", NULL), .own = own, .timeout_ms = 1};
    struct session *session = session_open(framing->loop, &options, NULL);
    struct server *server =
        server_new(&(struct toolbox){.session = session, .emu = session->emu, .set = TOOLS_ALL},
                   gather, framing->output);
    for (size_t at = 0; at < strlen(input);)
        at += server_feed(server, input + at, MIN(framing->piece, strlen(input) - at));
    server_close(server, 0);
    session_close(session);
}

static void lines_may_arrive_in_any_pieces(void **state)
{
    for (size_t piece = 1; piece < 100; piece++) {
        g_autoptr(GString) output = g_string_new(NULL);
        struct framing framing = {loop_new(), piece, output};
        loop_run(framing.loop, feed_in_pieces, &framing);
        loop_free(framing.loop);
        assert_string_equal(output->str, "{\"jsonrpc\":\"2.0\",\"id\":\"é\",\"result\":{}}\n"
                                         "{\"jsonrpc\":\"2.0\",\"id\":2,\"result\":{}}\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_is_strict),
        cmocka_unit_test(json_comes_back_the_same),
        cmocka_unit_test(json_has_limits),
        cmocka_unit_test(a_table_is_described),
        cmocka_unit_test(what_has_one_meaning_is_taken),
        cmocka_unit_test(a_table_is_enforced),
        cmocka_unit_test(lines_may_arrive_in_any_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
