#include "features/live/freeze.h"

#include "features/live/sampler.h"
#include "features/live/value_io.h"
#include "features/store/variables.h"

#include <string.h>

struct freezes {
    struct sampler_client client;
    struct session *session;
    struct game *game; /* that they are bound to; NULL while there are none */
    GPtrArray *list;
    GByteArray *pinned; /* what the emulator was last told to hold, where it can */
    bool retell;        /* it may hold something else */
    bool telling;       /* one list at a time, or an older one could arrive last */
    struct task_event told;
};

static void freeze_free(void *data)
{
    struct freeze *freeze = data;
    g_free(freeze->value);
    g_free(freeze->text);
    g_clear_pointer(&freeze->binding, binding_free);
    g_free(freeze);
}

static bool bind_to(struct freeze *freeze, struct session *session, const struct game *game,
                    struct emu_error *err)
{
    g_clear_pointer(&freeze->binding, binding_free);
    freeze->steady = false;
    freeze->binding = binding_new(session, game, freeze->value, true, err);
    if (freeze->binding && freeze->binding->value.type.size > FREEZE_SIZE_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "a frozen value has at most %d bytes", FREEZE_SIZE_LIMIT);
    return freeze->binding != NULL;
}

static bool encode(struct freeze *freeze, struct emu_error *err)
{
    return type_encode(&freeze->binding->value.type, freeze->text, freeze->bytes, err);
}

static void end_all(struct freezes *freezes)
{
    g_ptr_array_set_size(freezes->list, 0);
    emu_forget_pins(freezes->session->emu);
    g_clear_pointer(&freezes->game, game_unref);
    freezes->client.idle = true;
    freezes->client.planned = false;
}

static void follow_game(struct freezes *freezes, struct game *game)
{
    if (freezes->game == game)
        return;
    if (freezes->game && !emu_same_game(&freezes->game->status, &game->status))
        end_all(freezes);
    for (unsigned i = freezes->list->len; i-- > 0;) {
        struct freeze *freeze = freezes->list->pdata[i];
        if (!bind_to(freeze, freezes->session, game, NULL) || !encode(freeze, NULL))
            g_ptr_array_remove_index(freezes->list, i);
    }
    freezes->retell = true;
    g_clear_pointer(&freezes->game, game_unref);
    freezes->game = game_ref(game);
    freezes->client.planned = false;
}

static bool has_place(const struct freeze *freeze)
{
    return freeze->binding->value.place.depth == 0 || freeze->steady;
}

/* A bit is written only when it is wrong, since its byte's other bits are a frame old. */
static bool is_due(const struct freeze *freeze)
{
    const struct type *type = &freeze->binding->value.type;
    if (type->kind != TYPE_BIT)
        return has_place(freeze);
    return freeze->steady && (freeze->binding->bytes[0] ^ freeze->bytes[0]) & type_mask(type);
}

static void freezes_plan(struct sampler_client *client, struct game *game, GArray *accesses)
{
    struct freezes *freezes = (struct freezes *)client;
    follow_game(freezes, game);
    bool untold = emu_can_pin(game->emu) && (freezes->retell || freezes->telling);
    client->idle = freezes->list->len == 0 && !untold;
    for (unsigned i = 0; !emu_can_pin(game->emu) && i < freezes->list->len; i++) {
        struct freeze *freeze = freezes->list->pdata[i];
        if (is_due(freeze))
            binding_plan_write(freeze->binding, freeze->bytes, accesses);
    }
    for (unsigned i = 0; i < freezes->list->len; i++) {
        struct freeze *freeze = freezes->list->pdata[i];
        /* Until this exchange is digested, what was read before is too old to write by. */
        freeze->steady = false;
        if (binding_needs_reading(freeze->binding))
            binding_plan(freeze->binding, accesses);
    }
}

static void freezes_digest(struct sampler_client *client, struct game *game, const GArray *accesses)
{
    struct freezes *freezes = (struct freezes *)client;
    for (unsigned i = 0; i < freezes->list->len; i++) {
        struct freeze *freeze = freezes->list->pdata[i];
        if (binding_needs_reading(freeze->binding)) {
            binding_digest(freeze->binding, game, accesses);
            freeze->steady = freeze->binding->state == BINDING_SETTLED;
        }
    }
}

static void freezes_lose(struct sampler_client *client, const struct emu_error *cause)
{
    struct freezes *freezes = (struct freezes *)client;
    freezes->retell = true;
    if (cause->code == EMU_NO_GAME)
        end_all(freezes);
}

/* The pointers on the way become guards, so that nothing is written to where one used to lead. */
static void add_pins(const struct freeze *freeze, GArray *pins, GPtrArray *copies,
                     GByteArray *summary)
{
    const struct binding *binding = freeze->binding;
    const struct value *value = &binding->value;
    for (unsigned hop = 0; hop <= value->place.depth; hop++) {
        bool guard = hop < value->place.depth;
        const struct location *at = &binding->hops[hop];
        size_t length = guard ? value->place.pointers[hop].size : value->type.size;
        uint8_t *data = g_memdup2(guard ? binding->pointers[hop] : freeze->bytes, length);
        struct emu_pin each = {at->space, at->address, length, data,
                               guard ? EMU_PIN_GUARD : type_mask(&value->type)};
        g_ptr_array_add(copies, data);
        g_array_append_val(pins, each);
        g_byte_array_append(summary, (const uint8_t *)&at->address, sizeof at->address);
        g_byte_array_append(summary, data, (unsigned)length);
    }
}

/* Tells an emulator that holds values by itself, if they are not what it was last told. */
static bool pin(struct freezes *freezes, struct game *game, struct emu_error *err)
{
    if (!emu_can_pin(game->emu))
        return true;
    g_autoptr(GArray) pins = g_array_new(FALSE, FALSE, sizeof(struct emu_pin));
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GByteArray) summary = g_byte_array_new();
    for (unsigned i = 0; i < freezes->list->len; i++) {
        if (has_place(freezes->list->pdata[i]))
            add_pins(freezes->list->pdata[i], pins, copies, summary);
    }
    GByteArray *last = freezes->pinned;
    if (!freezes->retell && summary->len == last->len &&
        (last->len == 0 || memcmp(summary->data, last->data, last->len) == 0))
        return true;
    g_byte_array_set_size(last, 0);
    g_byte_array_append(last, summary->data, summary->len);
    freezes->retell = false;
    freezes->telling = true;
    bool ok =
        emu_pin(game->emu, &game->status, (struct emu_pin *)(void *)pins->data, pins->len, err);
    freezes->telling = false;
    freezes->retell |= !ok;
    task_event_fire(&freezes->told);
    return ok;
}

static void freezes_follow_up(struct sampler_client *client, struct game *game)
{
    struct freezes *freezes = (struct freezes *)client;
    if (client->planned && game == freezes->game && !freezes->telling)
        pin(freezes, game, NULL);
}

struct freezes *freezes_new(struct session *session)
{
    struct freezes *freezes = g_new(struct freezes, 1);
    *freezes = (struct freezes){
        .client = {freezes_plan, freezes_digest, freezes_lose, .follow_up = freezes_follow_up},
        .session = session,
        .list = g_ptr_array_new_with_free_func(freeze_free),
        .pinned = g_byte_array_new(),
    };
    return freezes;
}

void freezes_free(struct freezes *freezes)
{
    end_all(freezes);
    g_ptr_array_unref(freezes->list);
    g_byte_array_unref(freezes->pinned);
    g_free(freezes);
}

void freezes_follow_game(struct session *session, struct game *game)
{
    if (session->freezes->game)
        follow_game(session->freezes, game);
}

const GPtrArray *freeze_list(const struct session *session)
{
    return session->freezes->list;
}

const struct freeze *freeze_find(const struct session *session, const char *value,
                                 struct emu_error *err)
{
    const GPtrArray *list = freeze_list(session);
    for (unsigned i = 0; i < list->len; i++) {
        if (strcmp(((struct freeze *)list->pdata[i])->value, value) == 0)
            return list->pdata[i];
    }
    emu_fail(err, EMU_NOT_FOUND, "\"%s\" is not frozen", value);
    return NULL;
}

/* Has the sampler take up the list as it is now, and waits until the old one is out of use. */
static bool take_effect(struct freezes *freezes, struct emu_error *err)
{
    struct session *session = freezes->session;
    g_autoptr(game_t) game = game_ref(freezes->game);
    struct loop *loop = emu_loop(session->emu);
    freezes->retell = true;
    sampler_join(session->sampler, &freezes->client);
    task_shield(loop);
    for (sampler_drain(session->sampler); freezes->telling; sampler_drain(session->sampler))
        task_event_wait(loop, &freezes->told, -1, NEVER);
    task_unshield(loop);
    return game != freezes->game || pin(freezes, game, err);
}

static bool check_room(const struct session *session, const char *value, struct emu_error *err)
{
    return freeze_list(session)->len < FREEZES_LIMIT || freeze_find(session, value, NULL) ||
           emu_fail(err, EMU_TOO_BIG, "at most %d values can be frozen at once", FREEZES_LIMIT);
}

/* A freeze is kept as text, which not all bytes survive: a NaN, broken BCD, what follows a NUL. */
static bool encode_present(struct session *session, struct freeze *freeze, struct emu_error *err)
{
    g_autoptr(GPtrArray) read =
        values_read(session, (const char *const[]){freeze->value, NULL}, err);
    if (!read)
        return false;
    const struct binding *now = read->pdata[0];
    const struct type *type = &freeze->binding->value.type;
    g_autoptr(GString) shown = g_string_new(NULL);
    values_format(read, ' ', shown);
    bool exact = now->value.type.size == type->size &&
                 type_encode(type, shown->str, freeze->bytes, NULL) &&
                 (type->kind == TYPE_BIT || memcmp(freeze->bytes, now->bytes, type->size) == 0);
    return exact || emu_fail(err, EMU_INVALID,
                             "its bytes are no proper value of its type (%s); give a value, or "
                             "freeze it as hex%u",
                             shown->str, type->size);
}

static bool prepare(struct session *session, struct game *game, struct freeze *freeze,
                    const char *text, struct emu_error *err)
{
    const char *const values[] = {freeze->value, NULL};
    if (!emu_require_game(&game->status, err) ||
        !variables_prepare(session, game, freeze->value, err) ||
        !bind_to(freeze, session, game, err) || !check_room(session, freeze->value, err))
        return false;
    if (*text ? !type_encode(&freeze->binding->value.type, text, freeze->bytes, err)
              : !encode_present(session, freeze, err))
        return false;
    g_autoptr(GString) shown = g_string_new(NULL);
    type_format(&freeze->binding->value.type, freeze->bytes, false, shown);
    freeze->text = g_strdup(shown->str);
    return values_write(session, values, (const char *const[]){freeze->text, NULL}, err) &&
           game_confirm(game, err) && check_room(session, freeze->value, err);
}

bool freeze_hold(struct session *session, const char *value, const char *text,
                 struct emu_error *err)
{
    struct freezes *freezes = session->freezes;
    g_autoptr(game_t) game = emu_may_change(session->emu, err) ? session_game(session, err) : NULL;
    struct freeze *freeze = g_new0(struct freeze, 1);
    freeze->value = g_strdup(value);
    if (!game || !prepare(session, game, freeze, text, err)) {
        freeze_free(freeze);
        return false;
    }

    follow_game(freezes, game);
    void *old = (void *)freeze_find(session, value, NULL);
    g_ptr_array_remove(freezes->list, old);
    g_ptr_array_add(freezes->list, freeze);
    g_autofree char *held = g_strdup(freeze->text);
    if (!take_effect(freezes, err)) {
        /* Else what was reported as failed would take hold with the next telling. */
        g_ptr_array_remove(freezes->list, (void *)freeze_find(session, value, NULL));
        freezes->retell = true;
        return false;
    }
    /* The old freeze may have written once more since. */
    return !old || values_write(session, (const char *const[]){value, NULL},
                                (const char *const[]){held, NULL}, err);
}

bool freeze_release(struct session *session, const char *value, struct emu_error *err)
{
    void *freeze = (void *)freeze_find(session, value, err);
    if (!freeze)
        return false;
    g_ptr_array_remove(session->freezes->list, freeze);
    /* An emulator that has gone, or moved on to another game, has let go by itself. */
    return take_effect(session->freezes, err) || err->code == EMU_REFUSED ||
           err->code == EMU_NO_GAME;
}
