#include "model/achievements/conditions.h"

#include <stdlib.h>
#include <string.h>

/* A float is shown to three places while that fits the whole numbers that librcheevos gives. */
#define FLOAT_SCALE 1000
#define FLOAT_SCALED_LIMIT (INT32_MAX / FLOAT_SCALE)

static uint32_t peek_nothing(uint32_t address, uint32_t length, void *data)
{
    (void)address;
    (void)length;
    (void)data;
    return 0;
}

static bool is_known(const rc_operand_t *operand)
{
    return rc_operand_is_memref(operand) || operand->type == RC_OPERAND_CONST ||
           operand->type == RC_OPERAND_FP;
}

/* A copy that stands alone, so that evaluating it neither follows a pointer nor changes the rule.
 */
static rc_operand_t detach(const rc_operand_t *operand, rc_memref_t *room)
{
    rc_operand_t copy = *operand;
    if (!rc_operand_is_memref(operand))
        return copy;
    const rc_memref_value_t *seen = &operand->value.memref->value;
    *room = (rc_memref_t){.value = {.value = seen->value,
                                    .prior = seen->prior,
                                    .size = seen->size,
                                    .changed = seen->changed,
                                    .type = seen->type}};
    copy.value.memref = room;
    return copy;
}

/* librcheevos has no call for an operand's value. So it is given a formula of one condition, into
 * which the operands are put. */
static uint32_t gauge(const rc_operand_t *left, int oper, const rc_operand_t *right)
{
    static const char formula[] = "M:0xH0*2";
    rc_memref_t rooms[2];
    g_autofree void *buffer = g_malloc0((size_t)rc_value_size(formula));
    rc_value_t *value = rc_parse_value(buffer, formula, NULL, 0);
    rc_condition_t *only = value->conditions->conditions;
    only->operand1 = detach(left, &rooms[0]);
    only->oper = (__typeof__(only->oper))oper;
    if (oper != RC_OPERATOR_NONE)
        only->operand2 = detach(right, &rooms[1]);
    return (uint32_t)rc_evaluate_value(value, peek_nothing, NULL, NULL);
}

static bool is_float(const rc_operand_t *operand)
{
    return operand->size >= RC_MEMSIZE_FLOAT && operand->size < RC_MEMSIZE_VARIABLE;
}

static double value_of(const rc_operand_t *operand)
{
    if (operand->type == RC_OPERAND_FP)
        return operand->value.dbl;
    uint32_t whole = gauge(operand, RC_OPERATOR_NONE, NULL);
    if (!rc_operand_is_memref(operand) || !is_float(operand))
        return whole;
    if (llabs((int32_t)whole) >= FLOAT_SCALED_LIMIT)
        return (int32_t)whole;
    rc_operand_t scale = {
        .value.dbl = FLOAT_SCALE, .type = RC_OPERAND_FP, .size = RC_MEMSIZE_FLOAT};
    return (int32_t)gauge(operand, RC_OPERATOR_MULT, &scale) / (double)FLOAT_SCALE;
}

/* Where the next condition's addresses count from. */
struct base {
    bool known;
    uint32_t address;
    bool behind_pointer;
};

static void follow(struct base *base, const rc_condition_t *condition)
{
    *base =
        (struct base){.known = true, .behind_pointer = condition->type == RC_CONDITION_ADD_ADDRESS};
    if (!base->behind_pointer)
        return;
    base->known = is_known(&condition->operand1) &&
                  (condition->oper == RC_OPERATOR_NONE || is_known(&condition->operand2));
    if (base->known)
        base->address = gauge(&condition->operand1, condition->oper, &condition->operand2);
}

static void describe_operand(const struct rule *rule, const rc_operand_t *operand,
                             const struct base *base, cJSON *side)
{
    bool reads = rc_operand_is_memref(operand);
    if (is_known(operand) && !(reads && rule->disabled))
        cJSON_AddNumberToObject(side, "value", value_of(operand));
    if (!reads || !base->known || (base->behind_pointer && rule->disabled))
        return;
    cJSON_AddNumberToObject(side, "address", base->address + operand->value.memref->address);
    if (base->behind_pointer)
        cJSON_AddTrueToObject(side, "indirect");
}

/* Takes the next condition's text off the front. An S straight after 0x is bit 6, and no group. */
static char *take_text(const char **text)
{
    const char *start = *text + strspn(*text, "_Ss$");
    const char *end = start;
    for (; *end && !strchr("_$", *end) && !g_str_has_prefix(end, "::"); end++) {
        bool after_0x = end > start && g_ascii_tolower(end[-1]) == 'x';
        if (g_ascii_tolower(*end) == 's' && !after_0x)
            break;
    }
    *text = end;
    return g_strndup(start, (size_t)(end - start));
}

static bool only_modifies(const rc_condition_t *condition)
{
    return condition->oper >= RC_OPERATOR_NONE;
}

static void describe_group(const struct rule *rule, const rc_condset_t *group, const char *name,
                           const char **text, cJSON *array)
{
    struct base base = {.known = true};
    for (const rc_condition_t *one = group ? group->conditions : NULL; one; one = one->next) {
        g_autofree char *written = take_text(text);
        cJSON *row = json_append_object(array);
        cJSON_AddStringToObject(row, "group", name);
        cJSON_AddStringToObject(row, "text", written);
        describe_operand(rule, &one->operand1, &base, cJSON_AddObjectToObject(row, "left"));
        if (one->oper != RC_OPERATOR_NONE)
            describe_operand(rule, &one->operand2, &base, cJSON_AddObjectToObject(row, "right"));
        if (!only_modifies(one) && !rule->disabled)
            cJSON_AddBoolToObject(row, "true", one->is_true & 1);
        if (group->is_paused && one->type != RC_CONDITION_PAUSE_IF && !rule->disabled)
            cJSON_AddTrueToObject(row, "paused");
        cJSON_AddNumberToObject(row, "hits", one->current_hits);
        if (one->required_hits > 0)
            cJSON_AddNumberToObject(row, "target", one->required_hits);
        follow(&base, one);
    }
}

/* `part` is a leaderboard's, or NULL. */
static void describe_trigger(const struct rule *rule, const rc_trigger_t *trigger, const char *part,
                             const char *text, cJSON *array)
{
    describe_group(rule, trigger->requirement, part ? part : "core", &text, array);
    unsigned number = 0;
    for (const rc_condset_t *group = trigger->alternative; group; group = group->next) {
        g_autofree char *name =
            g_strdup_printf("%s%salt%u", part ? part : "", part ? "." : "", ++number);
        describe_group(rule, group, name, &text, array);
    }
}

static const char *part_of(const char *text, const char *label)
{
    for (const char *part = text; part; part = strstr(part, "::")) {
        part += strspn(part, ":");
        if (g_ascii_strncasecmp(part, label, strlen(label)) == 0)
            return part + strlen(label);
    }
    return "";
}

void conditions_describe(const struct rule *rule, cJSON *array)
{
    if (rule->trigger)
        describe_trigger(rule, rule->trigger, NULL, rule->text, array);
    if (!rule->board)
        return;
    describe_trigger(rule, &rule->board->start, "start", part_of(rule->text, "STA:"), array);
    describe_trigger(rule, &rule->board->cancel, "cancel", part_of(rule->text, "CAN:"), array);
    describe_trigger(rule, &rule->board->submit, "submit", part_of(rule->text, "SUB:"), array);
}
