#include "model/condition.h"

#include "model/sieve.h"

#include <string.h>

static bool parse_test(const struct type *type, const char *text, struct filter *filter,
                       struct emu_error *err)
{
    static const struct type byte = {.kind = TYPE_UNSIGNED, .size = 1, .order = ORDER_LITTLE};
    if (!filter_parse(text, type_is_number(type) ? type : &byte, filter, err))
        return false;
    if (filter->kind == FILTER_PATTERN)
        return emu_fail(err, EMU_INVALID, "bytes and text are for searches; compare with a number");
    return type_is_number(type) || filter->kind == FILTER_CHANGED ||
           emu_fail(err, EMU_INVALID, "a hex or str value can only be tested for \"changed\"");
}

struct condition *condition_new(struct binding *probe, const char *test, struct emu_error *err)
{
    struct filter filter;
    if (!parse_test(&probe->value.type, test, &filter, err))
        return NULL;
    struct condition *condition = g_new(struct condition, 1);
    *condition = (struct condition){.probe = binding_ref(probe), .filter = filter};
    return condition;
}

void condition_free(struct condition *condition)
{
    binding_unref(condition->probe);
    g_free(condition->start);
    g_free(condition);
}

bool condition_check(struct condition *condition, bool *met, struct emu_error *err)
{
    const struct binding *probe = condition->probe;
    const struct type *type = &probe->value.type;
    *met = false;
    if (probe->state != BINDING_SETTLED)
        return probe->value.place.depth > 0 ||
               emu_fail(err, probe->failure.code, "%s", probe->failure.text);
    if (!condition->start)
        condition->start = g_memdup2(probe->bytes, type->size);
    *met = type_is_number(type) ? sieve_one(&condition->filter, probe->bytes, condition->start)
                                : memcmp(probe->bytes, condition->start, type->size) != 0;
    return true;
}
