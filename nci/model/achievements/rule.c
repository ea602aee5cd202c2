#include "model/achievements/rule.h"

#include "model/achievements/library.h"

#include <string.h>

/* librcheevos's event handler is given no data of the caller's. */
static _Thread_local bool was_reset;

static void on_event(const rc_runtime_event_t *event)
{
    was_reset |= event->type == RC_RUNTIME_EVENT_ACHIEVEMENT_RESET;
}

static void list_groups(struct rule *rule, rc_condset_t *group)
{
    for (; group; group = group->next) {
        bool behind_pointer = false;
        for (rc_condition_t *one = group->conditions; one; one = one->next) {
            bool has_delta =
                one->operand1.type == RC_OPERAND_DELTA || one->operand2.type == RC_OPERAND_DELTA;
            rule->has_delta_behind_pointer |= behind_pointer && has_delta;
            behind_pointer = one->type == RC_CONDITION_ADD_ADDRESS;
            rule->has_pointers |= behind_pointer;
            g_ptr_array_add(rule->conditions, one);
        }
    }
}

static void list_trigger(struct rule *rule, const rc_trigger_t *trigger)
{
    list_groups(rule, trigger->requirement);
    list_groups(rule, trigger->alternative);
}

static int activate_achievement(struct rule *rule)
{
    int code = rc_runtime_activate_achievement(&rule->runtime, RULE_ID, rule->text, NULL, 0);
    if (code != RC_OK)
        return code;
    rule->trigger = rc_runtime_get_achievement(&rule->runtime, RULE_ID);
    list_trigger(rule, rule->trigger);
    return RC_OK;
}

static int activate_leaderboard(struct rule *rule)
{
    int code = rc_runtime_activate_lboard(&rule->runtime, RULE_ID, rule->text, NULL, 0);
    if (code != RC_OK)
        return code;
    rule->board = rc_runtime_get_lboard(&rule->runtime, RULE_ID);
    list_trigger(rule, &rule->board->start);
    list_trigger(rule, &rule->board->cancel);
    list_trigger(rule, &rule->board->submit);
    rule->formulas_from = rule->conditions->len;
    list_groups(rule, rule->board->value.conditions);
    if (rule->board->progress)
        list_groups(rule, rule->board->progress->conditions);
    return RC_OK;
}

/* The formulas of a script's macros. */
static rc_value_t *first_formula(const struct rule *rule)
{
#ifdef FORMULAS_IN_RUNTIME
    return rule->runtime.variables;
#else
    return rule->runtime.richpresence->richpresence->values;
#endif
}

static int activate_presence(struct rule *rule)
{
    int code = rc_runtime_activate_richpresence(&rule->runtime, rule->text, NULL, 0);
    if (code != RC_OK || !rule->runtime.richpresence->richpresence)
        return code;
    const rc_richpresence_t *script = rule->runtime.richpresence->richpresence;
    for (const rc_richpresence_display_t *line = script->first_display; line; line = line->next)
        list_trigger(rule, &line->trigger);
    rule->formulas_from = rule->conditions->len;
    for (const rc_value_t *formula = first_formula(rule); formula; formula = formula->next)
        list_groups(rule, formula->conditions);
    /* Newer releases keep a macro's plain pointer chain in no condition. */
    rule->has_pointers = true;
    return RC_OK;
}

struct rule *rule_new(enum rule_kind kind, const char *text, const char *format)
{
    static int (*const activate[])(struct rule *) = {activate_achievement, activate_leaderboard,
                                                     activate_presence};
    struct rule *rule = g_new0(struct rule, 1);
    rule->kind = kind;
    rule->text = g_strdup(text);
    rule->format = rc_parse_format(format);
    rule->conditions = g_ptr_array_new();
    rc_runtime_init(&rule->runtime);
    if (activate[kind](rule) != RC_OK) {
        rule_free(rule);
        return NULL;
    }
    rule->hits = g_new0(uint32_t, rule->conditions->len);
    return rule;
}

void rule_free(struct rule *rule)
{
    rc_runtime_destroy(&rule->runtime);
    g_ptr_array_unref(rule->conditions);
    g_free(rule->hits);
    g_free(rule->text);
    g_free(rule);
}

/* Returns whether all that it read was there. */
static bool evaluate(struct rule *rule, struct sight *sight)
{
    sight->failed = false;
    rc_runtime_do_frame(&rule->runtime, on_event, sight_peek, sight, NULL);
    return !sight->failed;
}

static int state_of(const struct rule *rule)
{
    if (rule->trigger)
        return rule->trigger->state;
    return rule->board ? rule->board->state : 0;
}

/* What taking a frame back restores, besides the hits. */
struct mark {
    rc_trigger_t trigger;
    rc_lboard_t board;
    rc_memref_value_t progress;
};

static rc_value_t *progress_of(const struct rule *rule)
{
    return rule->board ? rule->board->progress : NULL;
}

static rc_condition_t *condition_at(const struct rule *rule, unsigned index)
{
    return rule->conditions->pdata[index];
}

static void set_mark(struct rule *rule, struct mark *mark)
{
    if (rule->trigger)
        mark->trigger = *rule->trigger;
    if (rule->board)
        mark->board = *rule->board;
    if (progress_of(rule))
        mark->progress = progress_of(rule)->value;
    for (unsigned i = 0; i < rule->conditions->len; i++)
        rule->hits[i] = condition_at(rule, i)->current_hits;
}

/* The values that were read stay, since they are the next frame's deltas. */
static void take_back(struct rule *rule, const struct mark *mark)
{
    if (rule->trigger)
        *rule->trigger = mark->trigger;
    if (rule->board)
        *rule->board = mark->board;
    if (progress_of(rule))
        progress_of(rule)->value = mark->progress;
    for (unsigned i = 0; i < rule->conditions->len; i++)
        condition_at(rule, i)->current_hits = rule->hits[i];
}

static bool counts_frames(const rc_value_t *formula)
{
    for (const rc_condset_t *group = formula->conditions; group; group = group->next) {
        for (const rc_condition_t *one = group->conditions; one; one = one->next) {
            if (one->type == RC_CONDITION_MEASURED && one->oper < RC_OPERATOR_NONE)
                return true;
        }
    }
    return false;
}

/* A reset also zeroes the macros' formulas, and a paused game would show that until its next
 * frame. Only those that count frames are really zero. */
static void forget_hits(struct rule *rule)
{
    bool has_macros = rule->kind == RULE_PRESENCE && rule->runtime.richpresence->richpresence;
    rc_value_t *first = has_macros ? first_formula(rule) : NULL;
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(rc_memref_value_t));
    for (const rc_value_t *formula = first; formula; formula = formula->next)
        g_array_append_val(values, formula->value);
    rc_runtime_reset(&rule->runtime);
    unsigned index = 0;
    for (rc_value_t *formula = first; formula; formula = formula->next, index++) {
        if (!counts_frames(formula))
            formula->value = g_array_index(values, rc_memref_value_t, index);
    }
}

/* librcheevos starts with zeros for the last frame's values. Two looks replace them. */
void rule_arm(struct rule *rule, struct sight *sight)
{
    for (int look = 0; look < 2; look++) {
        rc_runtime_reset(&rule->runtime);
        rule->disabled = !evaluate(rule, sight);
    }
    forget_hits(rule);
    rule->unreachable = sight->first_failure;
    rule->armed = true;
    rule->fired = rule->approximate = false;
}

const char *rule_state(const struct rule *rule)
{
    static const char *const of_trigger[] = {
        [RC_TRIGGER_STATE_PAUSED] = "paused",
        [RC_TRIGGER_STATE_PRIMED] = "primed",
        [RC_TRIGGER_STATE_WAITING] = "waiting",
    };
    static const char *const of_board[] = {
        [RC_LBOARD_STATE_WAITING] = "waiting",
        [RC_LBOARD_STATE_STARTED] = "started",
        [RC_LBOARD_STATE_CANCELED] = "canceled",
        [RC_LBOARD_STATE_TRIGGERED] = "submitted",
    };
    size_t state = (size_t)state_of(rule);
    if (rule->trigger && rule->fired)
        return "triggered";
    if (rule->disabled)
        return "disabled";
    if (rule->trigger && state < G_N_ELEMENTS(of_trigger) && of_trigger[state])
        return of_trigger[state];
    if (rule->board && state < G_N_ELEMENTS(of_board) && of_board[state])
        return of_board[state];
    return "active";
}

/* A frame that was taken back is one in which the rule was not true, which ends its waiting. */
static void end_waiting(struct rule *rule)
{
    if (rule->trigger && rule->trigger->state == RC_TRIGGER_STATE_WAITING)
        rule->trigger->state = RC_TRIGGER_STATE_ACTIVE;
    if (rule->board && rule->board->state == RC_LBOARD_STATE_WAITING)
        rule->board->state = RC_LBOARD_STATE_ACTIVE;
}

static void note_firing(struct rule *rule, uint64_t frame)
{
    if (rule->trigger && rule->trigger->state == RC_TRIGGER_STATE_TRIGGERED)
        /* librcheevos would neither read its values again nor save its hits. */
        rule->trigger->state = RC_TRIGGER_STATE_ACTIVE;
    else if (rule->board && rule->board->state == RC_LBOARD_STATE_TRIGGERED)
        rule->submitted = (int)rule->board->value.value.value;
    else
        return;
    rule->fired = true;
    rule->frame = frame;
}

const char *rule_frame(struct rule *rule, struct sight *sight, uint64_t frame)
{
    bool done = rule->trigger && rule->fired;
    bool was_disabled = rule->disabled;
    int before = state_of(rule);
    struct mark mark;
    bool marked = done || was_disabled || rule->has_pointers;
    if (marked)
        set_mark(rule, &mark);

    was_reset = false;
    rule->disabled = !evaluate(rule, sight);
    if (rule->disabled)
        rule->unreachable = sight->first_failure;
    /* Memory that it reads without a pointer has gone, which is too rare to keep a mark for. */
    if (rule->disabled && !marked) {
        rc_runtime_reset(&rule->runtime);
        return "disabled";
    }
    bool lacks_delta = was_disabled && (rule->has_delta_behind_pointer || !rule->has_pointers);
    if (done || rule->disabled || lacks_delta) {
        take_back(rule, &mark);
        if (rule->has_pointers)
            end_waiting(rule);
        return !done && rule->disabled != was_disabled ? rule_state(rule) : NULL;
    }

    if (state_of(rule) == before && !was_disabled)
        return was_reset ? "reset" : NULL;
    if (state_of(rule) != before)
        note_firing(rule, frame);
    return rule_state(rule);
}

static GBytes *serialize(struct rule *rule)
{
    size_t size = (size_t)rc_runtime_progress_size(&rule->runtime, NULL);
    void *bytes = g_malloc0(size);
    rc_runtime_serialize_progress(bytes, &rule->runtime, NULL);
    return g_bytes_new_take(bytes, size);
}

static void add_number(GArray *numbers, uint32_t number)
{
    g_array_append_val(numbers, number);
}

static void add_seen(GArray *numbers, const rc_operand_t *operand)
{
    if (!rc_operand_is_memref(operand))
        return;
    add_number(numbers, operand->value.memref->value.value);
    add_number(numbers, operand->value.memref->value.prior);
    add_number(numbers, operand->value.memref->value.changed != 0);
}

/* What librcheevos does not serialize: whether a reset has hits to clear, and the hits and the
 * values behind pointers of a formula after its first $, and of a leaderboard's PRO: part. */
static GArray *list_omitted(const struct rule *rule)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (rule->trigger) {
        add_number(numbers, rule->trigger->has_hits != 0);
        return numbers;
    }
    add_number(numbers, progress_of(rule) ? progress_of(rule)->value.value : 0);
    for (unsigned i = rule->formulas_from; i < rule->conditions->len; i++) {
        const rc_condition_t *one = condition_at(rule, i);
        add_number(numbers, one->current_hits);
        add_seen(numbers, &one->operand1);
        if (one->oper != RC_OPERATOR_NONE)
            add_seen(numbers, &one->operand2);
    }
    return numbers;
}

static const uint32_t *put_seen(const rc_operand_t *operand, const uint32_t *number)
{
    if (!rc_operand_is_memref(operand))
        return number;
    operand->value.memref->value.value = *number++;
    operand->value.memref->value.prior = *number++;
    operand->value.memref->value.changed = *number++ ? 1 : 0;
    return number;
}

static void put_omitted(struct rule *rule, const GArray *numbers)
{
    const uint32_t *number = &g_array_index(numbers, uint32_t, 0);
    if (rule->trigger) {
        rule->trigger->has_hits = *number ? 1 : 0;
        return;
    }
    if (progress_of(rule))
        progress_of(rule)->value.value = *number;
    number++;
    for (unsigned i = rule->formulas_from; i < rule->conditions->len; i++) {
        rc_condition_t *one = condition_at(rule, i);
        one->current_hits = *number++;
        number = put_seen(&one->operand1, number);
        if (one->oper != RC_OPERATOR_NONE)
            number = put_seen(&one->operand2, number);
    }
}

void rule_rehearse(struct rule *rule, struct sight *sight)
{
    if (!rule->armed) {
        rc_runtime_reset(&rule->runtime);
        evaluate(rule, sight);
        g_free(rule_presence(rule, sight));
        return;
    }
    struct mark mark;
    g_autoptr(GBytes) progress = serialize(rule);
    g_autoptr(GArray) omitted = list_omitted(rule);
    set_mark(rule, &mark);
    evaluate(rule, sight);
    g_free(rule_presence(rule, sight));
    /* First, since librcheevos restores nothing to an achievement that has triggered. */
    take_back(rule, &mark);
    rc_runtime_deserialize_progress(&rule->runtime, g_bytes_get_data(progress, NULL), NULL);
    take_back(rule, &mark);
    put_omitted(rule, omitted);
}

int rule_running_value(const struct rule *rule)
{
    const rc_value_t *shown = rule->board->progress ? rule->board->progress : &rule->board->value;
    return (int)shown->value.value;
}

char *rule_value(const struct rule *rule, int value)
{
    char text[64];
    rc_runtime_format_lboard_value(text, sizeof text, value, rule->format);
    return g_strdup(text);
}

char *rule_presence(struct rule *rule, struct sight *sight)
{
    /* Room for one byte too many, since librcheevos cuts what does not fit. */
    const unsigned size = RULE_PRESENCE_LIMIT + 2;
    g_autofree char *text = g_malloc(size);
    rc_runtime_get_richpresence(&rule->runtime, text, size, sight_peek, sight, NULL);
    return strlen(text) <= RULE_PRESENCE_LIMIT ? g_steal_pointer(&text) : NULL;
}

void rule_save(struct rule *rule, cJSON *saved)
{
    g_autoptr(GBytes) progress = serialize(rule);
    g_autofree char *encoded =
        g_base64_encode(g_bytes_get_data(progress, NULL), g_bytes_get_size(progress));
    cJSON_AddStringToObject(saved, "rcheevos", encoded);
    g_autoptr(GArray) omitted = list_omitted(rule);
    cJSON *numbers = cJSON_AddArrayToObject(saved, "omitted");
    for (unsigned i = 0; i < omitted->len; i++)
        cJSON_AddItemToArray(numbers, cJSON_CreateNumber(g_array_index(omitted, uint32_t, i)));
    if (rule->approximate)
        cJSON_AddTrueToObject(saved, "approximate");
    if (rule->disabled)
        cJSON_AddNumberToObject(saved, "unreachable", rule->unreachable);
    if (rule->fired)
        cJSON_AddNumberToObject(saved, "frame", (double)rule->frame);
    if (rule->fired && rule->board)
        cJSON_AddNumberToObject(saved, "submitted", rule->submitted);
}

static int64_t number_of(const cJSON *number)
{
    return json_is_integer(number) ? (int64_t)number->valuedouble : 0;
}

static int64_t number_in(const cJSON *saved, const char *key)
{
    return number_of(json_get(saved, key));
}

static void restore_omitted(struct rule *rule, const cJSON *saved)
{
    g_autoptr(GArray) omitted = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (const cJSON *one = cJSON_IsArray(saved) ? saved->child : NULL; one; one = one->next)
        add_number(omitted, (uint32_t)number_of(one));
    /* Another release may make other conditions of the same text. */
    g_autoptr(GArray) now = list_omitted(rule);
    if (omitted->len == now->len)
        put_omitted(rule, omitted);
}

/* Older releases of librcheevos take no length, and would read past bytes that are cut short. The
 * last of them are a digest of the others. */
static bool is_whole(const uint8_t *bytes, size_t size)
{
    uint8_t digest[16];
    size_t length = sizeof digest;
    if (size <= length)
        return false;
    g_autoptr(GChecksum) md5 = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(md5, bytes, (gssize)(size - length));
    g_checksum_get_digest(md5, digest, &length);
    return memcmp(digest, bytes + size - length, length) == 0;
}

bool rule_restore(struct rule *rule, const cJSON *saved)
{
    const char *encoded = json_string(saved, "rcheevos");
    size_t size = 0;
    g_autofree uint8_t *bytes = encoded ? g_base64_decode(encoded, &size) : NULL;
    rc_runtime_reset(&rule->runtime);
    rule->armed = is_whole(bytes, size) &&
                  rc_runtime_deserialize_progress(&rule->runtime, bytes, NULL) == RC_OK;
    restore_omitted(rule, json_get(saved, "omitted"));
    rule->approximate = json_get(saved, "approximate") != NULL;
    rule->disabled = json_get(saved, "unreachable") != NULL;
    rule->unreachable = (uint32_t)number_in(saved, "unreachable");
    rule->fired = json_get(saved, "frame") != NULL;
    rule->frame = (uint64_t)number_in(saved, "frame");
    rule->submitted = (int)number_in(saved, "submitted");
    return rule->armed;
}
