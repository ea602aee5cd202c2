#include "features/play/condition.h"

#include "base/text.h"
#include "emulator/control.h"
#include "features/live/binding.h"
#include "model/sieve.h"

#include <string.h>

struct condition {
    struct game *game;
    GPtrArray *bindings; /* of one */
    struct filter filter;
    uint32_t frames;
    uint8_t *start; /* NULL until the value could be read */
};

static struct binding *binding_of(const struct condition *condition)
{
    return condition->bindings->pdata[0];
}

static bool take_within(char *text, uint32_t limit, uint32_t *frames, struct emu_error *err)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    const char *within = g_strrstr(g_strdelimit(lower, "\t", ' '), " within ");
    int64_t number = CONDITION_DEFAULT_FRAMES;
    if (within &&
        !text_number(within + strlen(" within "), "the number of frames", 0, limit, &number, err))
        return false;
    if (within)
        text[within - lower] = '\0';
    *frames = (uint32_t)number;
    return true;
}

static bool parse_test(struct condition *condition, const char *text, struct emu_error *err)
{
    static const struct type byte = {.kind = TYPE_UNSIGNED, .size = 1, .order = ORDER_LITTLE};
    const struct type *type = &binding_of(condition)->value.type;
    struct filter *filter = &condition->filter;
    if (!filter_parse(text, type_is_number(type) ? type : &byte, filter, err))
        return false;
    if (filter->kind == FILTER_PATTERN)
        return emu_fail(err, EMU_INVALID, "bytes and text are for searches; compare with a number");
    return type_is_number(type) || filter->kind == FILTER_CHANGED ||
           emu_fail(err, EMU_INVALID, "a hex or str value can only be tested for \"changed\"");
}

struct condition *condition_parse(struct session *session, const char *text, struct emu_error *err)
{
    g_autoptr(condition_t) condition = g_new0(struct condition, 1);
    condition->bindings = g_ptr_array_new_with_free_func((GDestroyNotify)binding_free);
    g_autofree char *line = g_strstrip(g_strdup(text));
    if (!take_within(line, emu_limits(session->emu)->frames, &condition->frames, err))
        return NULL;
    size_t length = strcspn(line, " \t=<>!");
    g_autofree char *value = g_strndup(line, length);
    if (length == 0 || !line[length]) {
        emu_fail(err, EMU_INVALID,
                 "\"%s\" is no condition; write \"lives < 3\" or \"u8@0xC010 changed within 60\"",
                 text);
        return NULL;
    }

    condition->game = session_game(session, err);
    struct binding *binding =
        condition->game ? binding_load(session, condition->game, value, false, err) : NULL;
    if (!binding)
        return NULL;
    g_ptr_array_add(condition->bindings, binding);
    return parse_test(condition, line + length, err) ? g_steal_pointer(&condition) : NULL;
}

void condition_free(struct condition *condition)
{
    g_clear_pointer(&condition->game, game_unref);
    g_ptr_array_unref(condition->bindings);
    g_free(condition->start);
    g_free(condition);
}

bool condition_check(void *data, bool *met, struct emu_error *err)
{
    struct condition *condition = data;
    struct binding *binding = binding_of(condition);
    const struct type *type = &binding->value.type;
    *met = false;
    binding->state = BINDING_UNSETTLED;
    if (!bindings_settle(condition->game, condition->bindings, err))
        return binding->state == BINDING_FAILED && binding->value.place.depth > 0;
    if (!condition->start)
        condition->start = g_memdup2(binding->bytes, type->size);
    *met = type_is_number(type) ? sieve_one(&condition->filter, binding->bytes, condition->start)
                                : memcmp(binding->bytes, condition->start, type->size) != 0;
    return true;
}

bool condition_begin(struct condition *condition, bool *met, struct emu_error *err)
{
    g_clear_pointer(&condition->start, g_free);
    return condition_check(condition, met, err);
}

static bool step_until(struct condition *condition, const char *text, uint32_t *frames,
                       struct emu_error *err)
{
    struct emu *emu = condition->game->emu;
    bool met = false;
    bool ok = emu_pause(emu, true, NULL, err) && condition_begin(condition, &met, err);
    while (ok && !met && *frames < condition->frames) {
        task_progress_within(emu_loop(emu), *frames, condition->frames);
        ok = emu_step(emu, 1, err);
        *frames += ok;
        ok = ok && condition_check(condition, &met, err);
    }
    task_progress_within(emu_loop(emu), 0, 0);
    return ok && (met || emu_fail(err, EMU_EXPIRED, "\"%s\" did not come true in %u frames", text,
                                  condition->frames));
}

bool condition_step_until(struct session *session, const char *text, uint32_t *frames,
                          struct emu_error *err)
{
    *frames = 0;
    g_autoptr(condition_t) condition = condition_parse(session, text, err);
    if (!condition || !emu_lock(session->emu, err))
        return false;
    bool ok = step_until(condition, text, frames, err);
    emu_unlock(session->emu);
    return ok;
}
