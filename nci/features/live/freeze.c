#include "features/live/freeze.h"

#include "base/text.h"
#include "features/live/sampler.h"
#include "features/live/value_io.h"

#include <string.h>

struct freezes {
    struct sampler_client client;
    struct session *session;
    struct game *game; /* that they are bound to; NULL at first */
    GPtrArray *list;
};

static void freeze_clear(void *data)
{
    struct freeze *freeze = data;
    g_free(freeze->value);
    g_free(freeze->text);
    g_clear_pointer(&freeze->binding, binding_unref);
}

static void freeze_unref(void *freeze)
{
    g_rc_box_release_full(freeze, freeze_clear);
}

typedef struct freeze freeze_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(freeze_t, freeze_unref)

static bool check_size(const struct binding *binding, struct emu_error *err)
{
    return binding->value.type.size <= FREEZE_SIZE_LIMIT ||
           emu_fail(err, EMU_TOO_BIG, "a frozen value has at most %d bytes", FREEZE_SIZE_LIMIT);
}

/* Its variable may have another type by now, so the text is what is kept. */
static bool bind_anew(struct freezes *freezes, struct freeze *freeze)
{
    struct binding *binding =
        value_bind_at_once(freezes->session, freezes->game, freeze->value, true, NULL);
    if (!binding)
        return false;
    binding_unref(freeze->binding);
    freeze->binding = binding;
    return check_size(binding, NULL) && binding_want(binding, freeze->text, NULL);
}

static void on_bind(struct sampler_client *client, struct game *game)
{
    struct freezes *freezes = (struct freezes *)client;
    const struct game *old = freezes->game;
    if (old && (old->closings != game->closings || !emu_same_game(&old->status, &game->status)))
        g_ptr_array_set_size(freezes->list, 0);
    g_clear_pointer(&freezes->game, game_unref);
    freezes->game = game_ref(game);
    for (unsigned i = freezes->list->len; i-- > 0;) {
        if (!bind_anew(freezes, freezes->list->pdata[i]))
            g_ptr_array_remove_index(freezes->list, i);
    }
}

static void on_list(struct sampler_client *client, GPtrArray *bindings)
{
    const GPtrArray *list = ((struct freezes *)client)->list;
    for (unsigned i = 0; i < list->len; i++)
        g_ptr_array_add(bindings, binding_ref(((struct freeze *)list->pdata[i])->binding));
}

static void on_lose(struct sampler_client *client, const struct emu_error *cause)
{
    struct freezes *freezes = (struct freezes *)client;
    if (cause->code != EMU_NO_GAME || freezes->list->len == 0)
        return;
    g_ptr_array_set_size(freezes->list, 0);
    sampler_change(freezes->session->sampler);
}

struct freezes *freezes_new(struct session *session)
{
    struct freezes *freezes = g_new(struct freezes, 1);
    *freezes = (struct freezes){
        .client = {.bind = on_bind, .list = on_list, .lose = on_lose},
        .session = session,
        .list = g_ptr_array_new_with_free_func(freeze_unref),
    };
    sampler_join(session->sampler, &freezes->client);
    return freezes;
}

void freezes_free(struct freezes *freezes)
{
    g_clear_pointer(&freezes->game, game_unref);
    g_ptr_array_unref(freezes->list);
    g_free(freezes);
}

void freezes_follow_game(struct session *session, struct game *game)
{
    if (freeze_list(session)->len > 0)
        sampler_follow(session->sampler, game);
}

const GPtrArray *freeze_list(const struct session *session)
{
    return session->freezes->list;
}

static struct freeze *find(const struct session *session, const char *value, struct emu_error *err)
{
    const GPtrArray *list = freeze_list(session);
    for (unsigned i = 0; i < list->len; i++) {
        if (strcmp(((struct freeze *)list->pdata[i])->value, value) == 0)
            return list->pdata[i];
    }
    emu_fail(err, EMU_NOT_FOUND, "\"%s\" is not frozen", value);
    return NULL;
}

const struct freeze *freeze_find(const struct session *session, const char *value,
                                 struct emu_error *err)
{
    return find(session, value, err);
}

static bool check_room(const struct session *session, const char *value, struct emu_error *err)
{
    return freeze_list(session)->len < FREEZES_LIMIT || find(session, value, NULL) ||
           emu_fail(err, EMU_TOO_BIG, "at most %d values can be frozen at once", FREEZES_LIMIT);
}

static GPtrArray *alone(struct binding *binding)
{
    GPtrArray *bindings = bindings_new();
    g_ptr_array_add(bindings, binding_ref(binding));
    return bindings;
}

static bool wants(const struct binding *binding, const uint8_t *bytes)
{
    for (unsigned i = 0; i < binding->value.type.size; i++) {
        if ((binding->wanted[i] ^ bytes[i]) & binding->mask[i])
            return false;
    }
    return true;
}

/* A freeze is shown as text, which not all bytes survive: a NaN, broken BCD, what follows a NUL. */
static bool want_present(struct game *game, struct binding *binding, struct emu_error *err)
{
    const struct type *type = &binding->value.type;
    g_autoptr(GPtrArray) bindings = alone(binding);
    if (!bindings_read(game, bindings, NULL, err))
        return false;
    g_autoptr(GString) shown = g_string_new(NULL);
    type_format(type, binding->bytes, false, shown);
    bool exact = binding_want(binding, shown->str, NULL) && wants(binding, binding->bytes);
    return exact || emu_fail(err, EMU_INVALID,
                             "its bytes are no proper value of its type (%s); give a value, or "
                             "freeze it as hex%u",
                             shown->str, type->size);
}

/* A freeze shows all of a struct, so it has to hold all of it. */
static bool check_whole(const struct binding *binding, const char *shown, struct emu_error *err)
{
    if (!type_is_compound(&binding->value.type))
        return true;
    g_autoptr(binding_t) whole = binding_copy(binding, err);
    if (!whole || !binding_want(whole, shown, err))
        return false;
    return memcmp(whole->mask, binding->mask, binding->value.type.size) == 0 ||
           emu_fail(err, EMU_INVALID, "give every member, or freeze the members one by one");
}

static bool prepare(struct session *session, struct game *game, struct freeze *freeze,
                    const char *text, struct emu_error *err)
{
    if (!emu_require_game(&game->status, err))
        return false;
    struct binding *binding = value_bind_text(session, game, freeze->value, true, err);
    freeze->binding = binding;
    if (!binding || !check_size(binding, err) || !check_room(session, freeze->value, err))
        return false;
    bool encoded = *text ? binding_want(binding, text, err) : want_present(game, binding, err);
    if (!encoded)
        return false;
    GString *shown = g_string_new(NULL);
    type_format(&binding->value.type, binding->wanted, false, shown);
    freeze->text = g_string_free(shown, FALSE);
    return check_whole(binding, freeze->text, err);
}

/* It goes by a binding of its own, since the sampler may be using the freeze's. */
static bool write_again(struct game *game, const struct binding *held, struct emu_error *err)
{
    g_autoptr(binding_t) binding = binding_copy(held, err);
    if (!binding)
        return false;
    g_autoptr(GPtrArray) bindings = alone(binding);
    return bindings_write(game, bindings, NULL, err);
}

/* Removes a freeze that failed, or the next list sent to the emulator would turn it on. The one
 * that it replaced comes back, unless something else has ended that value's freeze meanwhile. */
static void take_back(struct freezes *freezes, struct freeze *failed, struct freeze *old)
{
    if (!g_ptr_array_remove(freezes->list, failed))
        return;
    if (old && (old->binding->map == freezes->game->map || bind_anew(freezes, old)))
        g_ptr_array_add(freezes->list, g_rc_box_acquire(old));
    sampler_change(freezes->session->sampler);
}

static bool enlist(struct freezes *freezes, struct game *game, struct freeze *freeze,
                   struct emu_error *err)
{
    struct sampler *sampler = freezes->session->sampler;
    sampler_follow(sampler, game);
    struct freeze *found = find(freezes->session, freeze->value, NULL);
    g_autoptr(freeze_t) old = found ? g_rc_box_acquire(found) : NULL;
    g_autoptr(binding_t) binding = binding_ref(freeze->binding);
    /* What was read for the first write is too old to write by again. */
    binding->fresh = false;
    g_ptr_array_remove(freezes->list, old);
    g_ptr_array_add(freezes->list, g_rc_box_acquire(freeze));
    if (!sampler_commit(sampler, err)) {
        take_back(freezes, freeze, old);
        return false;
    }
    /* The old freeze may have written once more since. */
    return !old || write_again(game, binding, err);
}

bool freeze_hold(struct session *session, const char *value, const char *text,
                 struct emu_error *err)
{
    if (!emu_may_change(session->emu, err))
        return false;
    g_autoptr(game_t) game = session_game(session, err);
    g_autoptr(freeze_t) freeze = g_rc_box_new0(struct freeze);
    freeze->value = g_strdup(value);
    if (!game || !prepare(session, game, freeze, text, err))
        return false;
    g_autoptr(GPtrArray) bindings = alone(freeze->binding);
    return bindings_write(game, bindings, NULL, err) && game_confirm(game, err) &&
           check_room(session, value, err) && enlist(session->freezes, game, freeze, err);
}

static bool is_compound(struct session *session, const char *value)
{
    g_autoptr(game_t) game = session_game(session, NULL);
    g_autoptr(binding_t) binding = game ? value_bind_text(session, game, value, true, NULL) : NULL;
    return binding && type_is_compound(&binding->value.type);
}

bool freeze_hold_text(struct session *session, const char *value, const char *text,
                      struct emu_error *err)
{
    if (strchr(text, '\n') && is_compound(session, value))
        return freeze_hold(session, value, text, err);

    g_auto(GStrv) lines = text_words(text, "\n");
    bool any = false;
    for (char **line = lines; *line; line++) {
        if (*g_strstrip(*line) && !freeze_hold(session, value, *line, err))
            return false;
        any |= **line != '\0';
    }
    return any || freeze_hold(session, value, "", err);
}

bool freeze_release(struct session *session, const char *value, struct emu_error *err)
{
    struct freeze *freeze = find(session, value, err);
    if (!freeze)
        return false;
    g_ptr_array_remove(session->freezes->list, freeze);
    /* An emulator that has gone, or moved on to another game, has let go by itself. */
    struct emu_error failure;
    if (sampler_commit(session->sampler, &failure) || failure.code == EMU_REFUSED ||
        failure.code == EMU_NO_GAME)
        return true;
    return emu_fail(err, failure.code, "%s", failure.text);
}
