#include "model/achievements/judge.h"

#include "base/printable.h"
#include "model/achievements/conditions.h"

#include <inttypes.h>
#include <string.h>

struct entry {
    struct rule *rule;
    char *key, *stamp, *name, *id;
    char *set; /* NULL for a trigger of the user's own */
};

struct judge {
    struct judge_status status;
    GArray *entries;
    judge_event_fn *on_event;
    struct sight sight;
};

static void entry_clear(void *data)
{
    struct entry *entry = data;
    g_clear_pointer(&entry->rule, rule_free);
    g_free(entry->key);
    g_free(entry->stamp);
    g_free(entry->name);
    g_free(entry->id);
    g_free(entry->set);
}

static GArray *entries_new(void)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    g_array_set_clear_func(entries, entry_clear);
    return entries;
}

static struct entry *entry_at(const struct judge *judge, unsigned index)
{
    return &g_array_index(judge->entries, struct entry, index);
}

struct judge *judge_new(sight_find_fn *find, judge_event_fn *on_event, void *data)
{
    struct judge *judge = g_new0(struct judge, 1);
    judge->entries = entries_new();
    judge->on_event = on_event;
    judge->sight.ranges = g_array_new(FALSE, FALSE, sizeof(struct sight_range));
    judge->sight.find = find;
    judge->sight.data = data;
    return judge;
}

void judge_free(struct judge *judge)
{
    g_array_unref(judge->entries);
    g_array_unref(judge->sight.ranges);
    g_free(judge);
}

struct judge_status *judge_status(struct judge *judge)
{
    return &judge->status;
}

static char *event_value(const struct rule *rule, const char *event)
{
    if (strcmp(event, "disabled") == 0)
        return g_strdup_printf("0x%" PRIx32, rule->unreachable);
    if (strcmp(event, "submitted") == 0)
        return rule_value(rule, rule->submitted);
    if (strcmp(event, "started") == 0)
        return rule_value(rule, rule_running_value(rule));
    return g_strdup("");
}

static void announce(const struct judge *judge, const struct entry *entry, const char *event)
{
    g_autofree char *value = event_value(entry->rule, event);
    const char *doubt = *value ? " approximate" : "approximate";
    g_autofree char *line =
        g_strdup_printf("%" PRIu64 "\t%s\t%s\t%s%s\n", judge->status.frame, event, entry->name,
                        value, entry->rule->approximate ? doubt : "");
    judge->on_event(judge->sight.data, line);
}

void judge_restart(struct judge *judge)
{
    for (unsigned i = 0; i < judge->entries->len; i++)
        entry_at(judge, i)->rule->armed = false;
    judge->status.unarmed = true;
}

void judge_arm(struct judge *judge)
{
    if (!judge->status.unarmed)
        return;
    judge->status.unarmed = false;
    sight_refresh(&judge->sight);
    for (unsigned i = 0; i < judge->entries->len; i++) {
        const struct entry *entry = entry_at(judge, i);
        if (entry->rule->armed)
            continue;
        rule_arm(entry->rule, &judge->sight);
        if (entry->rule->disabled)
            announce(judge, entry, "disabled");
    }
}

void judge_frame(struct judge *judge)
{
    sight_refresh(&judge->sight);
    for (unsigned i = 0; i < judge->entries->len; i++) {
        const struct entry *entry = entry_at(judge, i);
        const char *event =
            entry->rule->armed ? rule_frame(entry->rule, &judge->sight, judge->status.frame) : NULL;
        if (event)
            announce(judge, entry, event);
    }
}

void judge_rehearse(struct judge *judge, bool all)
{
    sight_refresh(&judge->sight);
    for (unsigned i = 0; i < judge->entries->len; i++) {
        struct rule *rule = entry_at(judge, i)->rule;
        if (all || !rule->armed || rule->has_pointers)
            rule_rehearse(rule, &judge->sight);
    }
}

void judge_doubt(struct judge *judge)
{
    for (unsigned i = 0; i < judge->entries->len; i++) {
        struct rule *rule = entry_at(judge, i)->rule;
        rule->approximate |= !(rule->trigger && rule->fired);
    }
}

/* The first of that name, and an achievement before a leaderboard; else the same by its number. */
static const struct entry *find(const struct judge *judge, const char *name, struct emu_error *err)
{
    for (unsigned pass = 0; pass < 4; pass++) {
        enum rule_kind kind = pass % 2 ? RULE_LEADERBOARD : RULE_ACHIEVEMENT;
        for (unsigned i = 0; i < judge->entries->len; i++) {
            const struct entry *entry = entry_at(judge, i);
            if (entry->rule->kind == kind && strcmp(pass < 2 ? entry->name : entry->id, name) == 0)
                return entry;
        }
    }
    emu_fail(err, EMU_NOT_FOUND, "this game has no achievement \"%s\"", name);
    return NULL;
}

/* A leaderboard stays `submitted` for as long as its start is true. */
static bool is_achieved(const struct judge *judge, const struct rule *rule)
{
    return rule->fired && (rule->trigger || rule->frame == judge->status.frame);
}

bool judge_achieved(const struct judge *judge, const char *name, bool *met, struct emu_error *err)
{
    const struct entry *entry = find(judge, name, err);
    if (!entry)
        return false;
    const struct rule *rule = entry->rule;
    *met = is_achieved(judge, rule);
    return *met || !rule->disabled || rule->has_pointers ||
           emu_fail(err, EMU_UNMAPPED,
                    "\"%s\" is disabled, since 0x%" PRIx32 " cannot be reached with this core",
                    name, rule->unreachable);
}

static const char *text_in(const cJSON *object, const char *key)
{
    const char *text = json_string(object, key);
    return text ? text : "";
}

static void take_ranges(struct judge *judge, const char *encoded)
{
    size_t size = 0;
    g_autofree uint8_t *ranges = g_base64_decode(encoded, &size);
    g_array_set_size(judge->sight.ranges, 0);
    g_array_append_vals(judge->sight.ranges, ranges, (unsigned)(size / sizeof(struct sight_range)));
}

static GHashTable *entries_by_key(const struct judge *judge)
{
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < judge->entries->len; i++)
        g_hash_table_insert(table, entry_at(judge, i)->key, entry_at(judge, i));
    return table;
}

static struct rule *rule_for(const cJSON *given, struct entry *old)
{
    const char *text = text_in(given, "text");
    if (old && old->rule && strcmp(old->stamp, text_in(given, "stamp")) == 0 &&
        strcmp(old->rule->text, text) == 0)
        return g_steal_pointer(&old->rule);
    enum rule_kind kind = RULE_ACHIEVEMENT;
    while (kind < RULE_PRESENCE && strcmp(rule_kind_word(kind), text_in(given, "kind")) != 0)
        kind++;
    return rule_new(kind, text, text_in(given, "format"));
}

static void take(struct judge *judge, const cJSON *request)
{
    g_autoptr(GHashTable) old = entries_by_key(judge);
    GArray *entries = entries_new();
    const cJSON *rules = json_get(request, "rules");
    for (const cJSON *given = rules ? rules->child : NULL; given; given = given->next) {
        const char *key = text_in(given, "key");
        struct rule *rule = rule_for(given, g_hash_table_lookup(old, key));
        if (!rule)
            continue;
        struct entry entry = {
            .rule = rule,
            .key = g_strdup(key),
            .stamp = g_strdup(text_in(given, "stamp")),
            .name = g_strdup(text_in(given, "name")),
            .id = g_strdup(text_in(given, "id")),
            .set = g_strdup(json_string(given, "set")),
        };
        g_array_append_val(entries, entry);
        judge->status.unarmed |= !rule->armed;
    }
    g_array_unref(judge->entries);
    judge->entries = entries;
    judge->status.rules = entries->len;
    take_ranges(judge, text_in(request, "ranges"));
}

static void add_text(cJSON *object, const char *key, char *text)
{
    cJSON_AddStringToObject(object, key, text);
    g_free(text);
}

static void summarize(const struct entry *entry, cJSON *summary)
{
    const struct rule *rule = entry->rule;
    cJSON_AddStringToObject(summary, "name", entry->name);
    cJSON_AddStringToObject(summary, "state", rule_state(rule));
    if (rule->fired)
        cJSON_AddNumberToObject(summary, "frame", (double)rule->frame);
    if (rule->approximate)
        cJSON_AddTrueToObject(summary, "approximate");
    if (strcmp(rule_state(rule), "disabled") == 0)
        add_text(summary, "reason",
                 g_strdup_printf("0x%" PRIx32 " cannot be reached", rule->unreachable));
    char measured[64] = "";
    if (rule->trigger && !rule->disabled)
        rc_runtime_format_achievement_measured(&rule->runtime, RULE_ID, measured, sizeof measured);
    if (*measured)
        cJSON_AddStringToObject(summary, "measured", measured);
    if (strcmp(rule_state(rule), "started") == 0)
        add_text(summary, "value", rule_value(rule, rule_running_value(rule)));
    if (rule->board && rule->fired)
        add_text(summary, "submitted", rule_value(rule, rule->submitted));
    if (!entry->set)
        return;
    cJSON_AddStringToObject(summary, "kind", rule_kind_word(rule->kind));
    cJSON_AddStringToObject(summary, "id", entry->id);
    cJSON_AddStringToObject(summary, "set", entry->set);
}

static void list(const struct judge *judge, cJSON *reply)
{
    cJSON *rules = cJSON_AddArrayToObject(reply, "rules");
    for (unsigned i = 0; i < judge->entries->len; i++)
        summarize(entry_at(judge, i), json_append_object(rules));
    cJSON_AddNumberToObject(reply, "frame", (double)judge->status.frame);
}

static bool describe(const struct judge *judge, const char *name, cJSON *reply,
                     struct emu_error *err)
{
    const struct entry *entry = find(judge, name, err);
    if (!entry)
        return false;
    summarize(entry, reply);
    cJSON_AddBoolToObject(reply, "achieved", is_achieved(judge, entry->rule));
    add_text(reply, "trigger", text_printable(entry->rule->text));
    conditions_describe(entry->rule, cJSON_AddArrayToObject(reply, "conditions"));
    return true;
}

/* Of several scripts, the last counts. */
static bool presence(struct judge *judge, cJSON *reply, struct emu_error *err)
{
    for (unsigned i = judge->entries->len; i-- > 0;) {
        struct rule *rule = entry_at(judge, i)->rule;
        if (rule->kind != RULE_PRESENCE)
            continue;
        sight_refresh(&judge->sight);
        judge->sight.failed = false;
        g_autofree char *text = rule_presence(rule, &judge->sight);
        if (rule->disabled || judge->sight.failed)
            return emu_fail(err, EMU_UNMAPPED,
                            "rich presence is disabled, since 0x%" PRIx32 " cannot be reached",
                            rule->disabled ? rule->unreachable : judge->sight.first_failure);
        if (!text)
            return emu_fail(err, EMU_TOO_BIG, "the text of rich presence is over %d bytes now",
                            RULE_PRESENCE_LIMIT);
        add_text(reply, "text", text_printable(text));
        break;
    }
    return true;
}

/* Progress belongs to a rule's text, and not only to its name. */
static char *digest_of(const struct rule *rule)
{
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, rule->text, -1);
}

static void save(const struct judge *judge, cJSON *reply)
{
    cJSON_AddNumberToObject(reply, "frame", (double)judge->status.frame);
    cJSON *rules = cJSON_AddArrayToObject(reply, "rules");
    for (unsigned i = 0; i < judge->entries->len; i++) {
        const struct entry *entry = entry_at(judge, i);
        if (!entry->rule->armed)
            continue;
        cJSON *saved = json_append_object(rules);
        cJSON_AddStringToObject(saved, "key", entry->key);
        add_text(saved, "md5", digest_of(entry->rule));
        rule_save(entry->rule, saved);
    }
}

static void restore(struct judge *judge, const cJSON *progress)
{
    g_autoptr(GHashTable) entries = entries_by_key(judge);
    const cJSON *rules = json_get(progress, "rules");
    for (const cJSON *saved = rules ? rules->child : NULL; saved; saved = saved->next) {
        const struct entry *entry = g_hash_table_lookup(entries, text_in(saved, "key"));
        g_autofree char *digest = entry ? digest_of(entry->rule) : NULL;
        if (entry && strcmp(digest, text_in(saved, "md5")) == 0)
            judge->status.unarmed |= !rule_restore(entry->rule, saved);
    }
    const cJSON *frame = json_get(progress, "frame");
    if (json_is_integer(frame) && frame->valuedouble >= 0)
        judge->status.frame = (uint64_t)frame->valuedouble;
}

static bool answer(struct judge *judge, const cJSON *request, cJSON *reply, struct emu_error *err)
{
    const char *verb = text_in(request, "do");
    if (strcmp(verb, "describe") == 0)
        return describe(judge, text_in(request, "name"), reply, err);
    if (strcmp(verb, "presence") == 0)
        return presence(judge, reply, err);
    if (strcmp(verb, "take") == 0)
        take(judge, request);
    else if (strcmp(verb, "list") == 0)
        list(judge, reply);
    else if (strcmp(verb, "save") == 0)
        save(judge, reply);
    else if (strcmp(verb, "restore") == 0)
        restore(judge, json_get(request, "progress"));
    else
        return emu_fail(err, EMU_IO, "a request about achievements arrived damaged");
    return true;
}

cJSON *judge_ask(struct judge *judge, const cJSON *request, struct emu_error *err)
{
    g_autoptr(cJSON) reply = cJSON_CreateObject();
    return answer(judge, request, reply, err) ? g_steal_pointer(&reply) : NULL;
}
