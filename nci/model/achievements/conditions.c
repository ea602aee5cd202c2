#include "model/achievements/conditions.h"

#include "model/type.h"

#include <float.h>
#include <math.h>
#include <string.h>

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

static rc_value_t *parse_formula(const char *text, void **buffer)
{
    *buffer = g_malloc0((size_t)rc_value_size(text));
    return rc_parse_value(*buffer, text, NULL, 0);
}

/* librcheevos has no call for an operand's value. So it is given a formula of one condition, into
 * which the operand is put. */
static uint32_t gauge(const rc_operand_t *operand)
{
    rc_memref_t room;
    g_autofree void *buffer = NULL;
    rc_value_t *value = parse_formula("M:0xH0", &buffer);
    value->conditions->conditions->operand1 = detach(operand, &room);
    return (uint32_t)rc_evaluate_value(value, peek_nothing, NULL, NULL);
}

static uint32_t peek_pair(uint32_t address, uint32_t length, void *pair)
{
    (void)length;
    return ((const uint32_t *)pair)[address != 0];
}

/* Evaluates a formula whose addresses 0 and 4 hold `first` and `second`. */
static uint32_t compute(const char *formula, uint32_t first, uint32_t second)
{
    g_autofree void *buffer = NULL;
    return (uint32_t)rc_evaluate_value(parse_formula(formula, &buffer), peek_pair,
                                       (uint32_t[]){first, second}, NULL);
}

static bool is_float(const rc_operand_t *operand)
{
    return operand->size >= RC_MEMSIZE_FLOAT && operand->size < RC_MEMSIZE_VARIABLE;
}

static int32_t scaled(char letter, uint32_t raw, float factor)
{
    g_autofree char *formula = g_strdup_printf("M:f%c0*fF4", letter);
    uint32_t bits;
    memcpy(&bits, &factor, sizeof bits);
    return (int32_t)compute(formula, raw, bits);
}

/* The number with the fewest digits that is the same float. */
static double shortest(float number)
{
    g_autoptr(GString) text = g_string_new(NULL);
    type_format_float(number, text);
    return g_ascii_strtod(text->str, NULL);
}

/* librcheevos gives only whole numbers, and only positive ones alike on all processors. So a float
 * is multiplied by growing powers of two, of both signs, until its whole mantissa shows. The result
 * is NAN for what has none: an infinity, no number, or one below 1e-30. */
static double float_of(const rc_operand_t *operand)
{
    static const char letters[] = "FMLBHI"; /* in the order of the sizes */
    size_t kind = (size_t)(operand->size - RC_MEMSIZE_FLOAT);
    if (kind >= strlen(letters))
        return NAN;
    rc_operand_t bits = *operand;
    bits.size = RC_MEMSIZE_32_BITS;
    uint32_t raw = gauge(&bits);
    if (raw == 0 || (operand->size == RC_MEMSIZE_FLOAT && raw << 1 == 0))
        return 0;
    for (int power = FLT_MANT_DIG - FLT_MAX_EXP; power < FLT_MAX_EXP; power += 7) {
        for (int sign = 1; sign >= -1; sign -= 2) {
            int32_t mantissa = scaled(letters[kind], raw, ldexpf((float)sign, power));
            if (mantissa >= 1 << (FLT_MANT_DIG - 1) && mantissa < INT32_MAX)
                return shortest((float)ldexp(sign * mantissa, -power));
        }
    }
    return NAN;
}

static double value_of(const rc_operand_t *operand)
{
    if (operand->type == RC_OPERAND_FP)
        return operand->value.dbl;
    if (rc_operand_is_memref(operand) && is_float(operand))
        return float_of(operand);
    return gauge(operand);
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
    static const char signs[] = " */&^%+-"; /* in the order of the operators */
    size_t sign = (size_t)(condition->oper - RC_OPERATOR_NONE);
    base->known = sign < strlen(signs) && is_known(&condition->operand1) &&
                  (sign == 0 || is_known(&condition->operand2));
    if (!base->known)
        return;
    base->address = gauge(&condition->operand1);
    if (sign == 0)
        return;
    g_autofree char *formula = g_strdup_printf("M:0xX0%c0xX4", signs[sign]);
    base->address = compute(formula, base->address, gauge(&condition->operand2));
}

static void describe_operand(const struct rule *rule, const rc_operand_t *operand,
                             const struct base *base, cJSON *side)
{
    bool reads = rc_operand_is_memref(operand);
    double value = is_known(operand) && !(reads && rule->disabled) ? value_of(operand) : NAN;
    if (!isnan(value))
        cJSON_AddNumberToObject(side, "value", value);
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
