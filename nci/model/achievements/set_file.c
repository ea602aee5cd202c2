#include "model/achievements/set_file.h"

#include "base/text.h"
#include "model/achievements/syntax.h"

#include <string.h>

#define NAME_LIMIT 255
#define FAULTS_LIMIT 200

struct reading {
    cJSON *rules, *faults;
    unsigned taken, left_out;
    bool has_notes;
};

struct item {
    enum rule_kind kind;
    const char *id, *title, *text, *format;
};

static void G_GNUC_PRINTF(2, 3) add_fault(struct reading *reading, const char *format, ...)
{
    if (reading->left_out++ >= FAULTS_LIMIT)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    cJSON_AddItemToArray(reading->faults, cJSON_CreateString(text));
}

static char *name_from(const char *text)
{
    g_autofree char *printable = text_printable(text ? text : "");
    return text_abridge(g_strstrip(printable), NAME_LIMIT);
}

/* `place` says where in the file it is. */
static void add_item(struct reading *reading, const char *place, struct item item)
{
    struct emu_error failure;
    g_autofree char *id = name_from(item.id);
    g_autofree char *title = name_from(item.title);
    const char *name = *title ? title : id;
    if (!rule_check(item.kind, item.text ? item.text : "", &failure)) {
        add_fault(reading, "%s \"%s\" is left out: %s", place, name, failure.text);
        return;
    }
    g_autofree char *format = name_from(item.format);
    if (!rule_knows_format(format))
        add_fault(reading,
                  "%s \"%s\" shows a plain number: this build's librcheevos is too old for the "
                  "format %s, or there is none such",
                  place, name, format);
    if (reading->taken++ >= SET_RULES_LIMIT)
        return;
    cJSON *rule = json_append_object(reading->rules);
    cJSON_AddStringToObject(rule, "kind", rule_kind_word(item.kind));
    cJSON_AddStringToObject(rule, "id", id);
    cJSON_AddStringToObject(rule, "name", name);
    cJSON_AddStringToObject(rule, "text", item.text);
    cJSON_AddStringToObject(rule, "format", format);
}

static void add_presence(struct reading *reading, const char *script)
{
    if (script && script[strspn(script, " \t\r\n")])
        add_item(reading, "the script", (struct item){RULE_PRESENCE, "presence", .text = script});
}

/* Takes a field and its colon off the front of `*line`; NULL if its quote is never closed. */
static char *take_field(const char **line)
{
    const char *c = *line + strspn(*line, " \t");
    g_autoptr(GString) field = g_string_new(NULL);
    if (*c == '"') {
        for (c++; *c != '"'; c++) {
            bool escaped = *c == '\\' && c[1];
            c += escaped;
            if (!*c)
                return NULL;
            g_string_append_c(field, escaped && strchr("rn", *c) ? ' ' : *c);
        }
        c++;
    }
    size_t length = strcspn(c, ":");
    g_string_append_len(field, c, (gssize)length);
    *line = c + length + (c[length] == ':');
    return g_strstrip(g_string_free(g_steal_pointer(&field), FALSE));
}

static GPtrArray *take_fields(const char *line, unsigned count)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
    while (fields->len < count) {
        char *field = take_field(&line);
        if (!field)
            return NULL;
        g_ptr_array_add(fields, field);
    }
    return g_steal_pointer(&fields);
}

static void read_entry(struct reading *reading, const char *line, unsigned number)
{
    bool is_board = g_ascii_toupper(*line) == 'L';
    g_autofree char *place = g_strdup_printf("line %u:", number);
    g_autoptr(GPtrArray) fields = take_fields(line + is_board, is_board ? 7 : 3);
    if (!fields) {
        add_fault(reading, "%s left out: a quote is not closed", place);
        return;
    }
    char **field = (char **)fields->pdata;
    field[0][strcspn(field[0], "|")] = '\0';
    if (!is_board) {
        add_item(reading, place,
                 (struct item){RULE_ACHIEVEMENT, field[0], field[2], .text = field[1]});
        return;
    }
    g_autofree char *text =
        g_strdup_printf("STA:%s::CAN:%s::SUB:%s::VAL:%s", field[1], field[2], field[3], field[4]);
    g_autofree char *format = g_ascii_strup(field[5], -1);
    add_item(reading, place, (struct item){RULE_LEADERBOARD, field[0], field[6], text, format});
}

static void read_user_file(struct reading *reading, char *text)
{
    g_autoptr(GRegex) entry = g_regex_new("^L?\\d+(\\|\\d+)?\\s*:", G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GRegex) other = g_regex_new("^([NM]\\d:|#|//)", G_REGEX_CASELESS, 0, NULL);
    unsigned title_line = 0;
    for (unsigned number = 1; text; number++) {
        const char *line = g_strstrip(strsep(&text, "\n"));
        if (!*line)
            continue;
        /* A title, such as "1943: The Battle", can look like an entry. */
        bool is_title = number == title_line && !strstr(line, ":\"");
        reading->has_notes |= g_str_has_prefix(line, "N0:");
        if (is_title || g_regex_match(other, line, 0, NULL))
            continue;
        if (g_regex_match(entry, line, 0, NULL))
            read_entry(reading, line, number);
        else if (title_line == 0 && reading->taken == 0 && !line[strspn(line, "0123456789.")])
            title_line = number + 1;
        else
            add_fault(reading, "line %u: left out: it is not ID:\"TRIGGER\":TITLE:...", number);
    }
}

static void read_list(struct reading *reading, const cJSON *list, enum rule_kind kind)
{
    for (const cJSON *one = cJSON_IsArray(list) ? list->child : NULL; one; one = one->next) {
        const cJSON *number = json_get(one, "ID");
        g_autofree char *id = json_is_integer(number) ? g_strdup_printf("%.0f", number->valuedouble)
                                                      : name_from(json_string(one, "ID"));
        g_autofree char *place = g_strdup_printf("%s %s:", rule_kind_word(kind), id);
        add_item(reading, place,
                 (struct item){kind, id, json_string(one, "Title"),
                               json_string(one, kind == RULE_ACHIEVEMENT ? "MemAddr" : "Mem"),
                               json_string(one, "Format")});
    }
}

static void read_lists(struct reading *reading, const cJSON *set)
{
    read_list(reading, json_get(set, "Achievements"), RULE_ACHIEVEMENT);
    read_list(reading, json_get(set, "Leaderboards"), RULE_LEADERBOARD);
}

static bool read_cached(struct reading *reading, const char *text, struct emu_error *err)
{
    g_autoptr(cJSON) json = json_parse(text, strlen(text), NULL, err);
    if (!json)
        return false;
    const cJSON *game = json_get(json, "PatchData") ? json_get(json, "PatchData") : json;
    const cJSON *sets = json_get(game, "Sets");
    read_lists(reading, game);
    for (const cJSON *set = cJSON_IsArray(sets) ? sets->child : NULL; set; set = set->next)
        read_lists(reading, set);
    add_presence(reading, json_string(game, "RichPresencePatch"));
    reading->has_notes = cJSON_IsArray(json) || json_get(json, "CodeNotes");
    return true;
}

static bool check_outcome(const struct reading *reading, struct emu_error *err)
{
    if (reading->taken > SET_RULES_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "a set has at most %d achievements and leaderboards",
                        SET_RULES_LIMIT);
    if (reading->taken > 0)
        return true;
    if (reading->faults->child)
        return emu_fail(err, EMU_INVALID, "nothing in this set can be taken; %s",
                        reading->faults->child->valuestring);
    return emu_fail(err, EMU_INVALID, "this holds no achievement, leaderboard or rich presence; %s",
                    reading->has_notes ? "code notes go in labels/"
                                       : "a set is a -User.txt, a cached .json or a -Rich.txt");
}

cJSON *set_file_parse(const char *data, size_t length, struct emu_error *err)
{
    g_autofree char *text = text_decode(data, length, err);
    if (!text)
        return NULL;
    g_autoptr(cJSON) set = cJSON_CreateObject();
    struct reading reading = {.rules = cJSON_AddArrayToObject(set, "rules")};
    reading.faults = cJSON_AddArrayToObject(set, "faults");

    char first = text[strspn(text, " \t\n")];
    if (first == '{' || first == '[') {
        if (!read_cached(&reading, text, err))
            return NULL;
    } else if (g_regex_match_simple("^Display:", text, G_REGEX_MULTILINE, 0)) {
        add_presence(&reading, text);
    } else {
        read_user_file(&reading, text);
    }
    if (reading.left_out > FAULTS_LIMIT) {
        g_autofree char *rest = g_strdup_printf("and %u more", reading.left_out - FAULTS_LIMIT);
        cJSON_AddItemToArray(reading.faults, cJSON_CreateString(rest));
    }
    return check_outcome(&reading, err) ? g_steal_pointer(&set) : NULL;
}
