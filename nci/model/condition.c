#include "model/condition.h"

#include "model/sieve.h"

#include <string.h>

/* In this order, "and" is the lesser of two and "or" the greater. */
enum truth {
    TRUTH_NO,
    TRUTH_UNKNOWN,
    TRUTH_YES,
};

struct condition *condition_new(void)
{
    struct condition *condition = g_new(struct condition, 1);
    *condition = (struct condition){.terms = g_array_new(FALSE, FALSE, sizeof(struct term)),
                                    .probes = bindings_new(),
                                    .starts = g_byte_array_new()};
    return condition;
}

void condition_free(struct condition *condition)
{
    g_array_unref(condition->terms);
    g_ptr_array_unref(condition->probes);
    g_byte_array_unref(condition->starts);
    g_free(condition);
}

GPtrArray *conditions_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)condition_free);
}

static unsigned add_probe(struct condition *condition, struct binding *probe)
{
    g_ptr_array_add(condition->probes, binding_ref(probe));
    return condition->probes->len - 1;
}

void condition_add(struct condition *condition, struct term term, struct binding *probe,
                   struct binding *other)
{
    g_assert(condition->terms->len < CONDITION_TERM_LIMIT);
    if (probe) {
        term.probe = add_probe(condition, probe);
        term.start = condition->starts->len;
        g_byte_array_append(condition->starts, probe->bytes, probe->value.type.size);
    }
    if (other)
        term.other = add_probe(condition, other);
    g_array_append_val(condition->terms, term);
}

void condition_restart(struct condition *condition)
{
    for (unsigned i = 0; i < condition->terms->len; i++)
        g_array_index(condition->terms, struct term, i).started = false;
}

static enum truth truth_of(bool fact)
{
    return fact ? TRUTH_YES : TRUTH_NO;
}

static enum truth judge_filter(struct condition *condition, struct term *term)
{
    const struct binding *probe = condition->probes->pdata[term->probe];
    const struct type *type = &probe->value.type;
    uint8_t *start = condition->starts->data + term->start;
    if (probe->state != BINDING_SETTLED)
        return TRUTH_UNKNOWN;
    if (!term->started)
        memcpy(start, probe->bytes, type->size);
    term->started = true;
    if (!type_is_number(type))
        return truth_of(memcmp(probe->bytes, start, type->size) != 0);
    /* The probe's is the one that is valid in this process. */
    term->filter.type = *type;
    return truth_of(sieve_one(&term->filter, probe->bytes, start));
}

static enum truth judge_comparison(const struct condition *condition, const struct term *term)
{
    const struct binding *left = condition->probes->pdata[term->probe];
    const struct binding *right = condition->probes->pdata[term->other];
    if (left->state != BINDING_SETTLED || right->state != BINDING_SETTLED)
        return TRUTH_UNKNOWN;
    double a = type_number(&left->value.type, left->bytes);
    double b = type_number(&right->value.type, right->bytes);
    /* A NaN is in no order. */
    unsigned order = (a < b ? TERM_LESS : 0U) | (a == b ? TERM_EQUAL : 0U);
    order |= a > b ? TERM_GREATER : 0U;
    return truth_of(order & term->orders);
}

static enum truth judge_screen(struct term *term, uint64_t picture)
{
    bool first = !term->started;
    bool same = !first && picture == term->picture;
    term->started = true;
    if (first || term->kind == TERM_SCREEN_STILL)
        term->picture = picture;
    if (term->kind == TERM_SCREEN_CHANGED)
        return truth_of(!first && !same);
    term->still = same ? term->still + 1 : 0;
    return truth_of(term->still >= term->frames);
}

static bool judge(struct condition *condition, struct term *term,
                  const struct condition_senses *senses, enum truth *truth, struct emu_error *err)
{
    bool triggered = false;
    switch (term->kind) {
    case TERM_FILTER:
        *truth = judge_filter(condition, term);
        return true;
    case TERM_COMPARE:
        *truth = judge_comparison(condition, term);
        return true;
    case TERM_ACHIEVEMENT:
        if (!senses->achieved)
            return emu_fail(err, EMU_NOT_FOUND, "there is no achievement \"%s\"", term->name);
        if (!senses->achieved(senses->data, term->name, &triggered, err))
            return false;
        *truth = truth_of(triggered);
        return true;
    default:
        if (!senses->picture)
            return emu_fail(err, EMU_UNSUPPORTED, "only the built-in emulator can test the screen");
        *truth = judge_screen(term, senses->picture(senses->data));
        return true;
    }
}

/* Only a value behind a pointer or an index may turn up later. */
static bool check_probes(const GPtrArray *probes, struct emu_error *err)
{
    for (unsigned i = 0; i < probes->len; i++) {
        const struct binding *probe = probes->pdata[i];
        if (probe->state != BINDING_SETTLED && !binding_moves(probe))
            return emu_fail(err, probe->failure.code, "%s", probe->failure.text);
    }
    return true;
}

/* No term is skipped, since each has to see every frame. */
bool condition_check(struct condition *condition, const struct condition_senses *senses, bool *met,
                     struct emu_error *err)
{
    uint8_t stack[CONDITION_TERM_LIMIT] = {0};
    unsigned depth = 0;
    *met = false;
    if (!check_probes(condition->probes, err))
        return false;
    for (unsigned i = 0; i < condition->terms->len; i++) {
        struct term *term = &g_array_index(condition->terms, struct term, i);
        enum truth truth = TRUTH_NO;
        if (term->kind == TERM_NOT) {
            g_assert(depth >= 1);
            truth = TRUTH_YES - stack[--depth];
        } else if (term->kind == TERM_AND || term->kind == TERM_OR) {
            g_assert(depth >= 2);
            enum truth right = stack[--depth];
            enum truth left = stack[--depth];
            truth = term->kind == TERM_AND ? MIN(left, right) : MAX(left, right);
        } else if (!judge(condition, term, senses, &truth, err)) {
            return false;
        }
        stack[depth++] = (uint8_t)truth;
    }
    *met = stack[0] == TRUTH_YES;
    return true;
}
