#include "features/play/achievements/naming.h"

#include "features/live/value_io.h"
#include "features/store/variables.h"
#include "model/achievements/sight.h"

#include <inttypes.h>

/* Variables behind pointers have to be read to be placed. */
#define MOVING_LIMIT 256

struct operand {
    cJSON *side;
    struct location at;
    unsigned size; /* of its variable so far; 0 for none */
};

struct naming {
    struct session *session;
    struct game *game;
    GArray *operands;
    bool has_indirect;
    GPtrArray *moving, *moving_names;
};

static void add_operand(struct naming *naming, cJSON *side)
{
    const cJSON *address = json_get(side, "address");
    struct operand operand = {.side = side};
    if (!address ||
        !sight_location_of(naming->game->map, (uint32_t)address->valuedouble, &operand.at))
        return;
    naming->has_indirect |= json_get(side, "indirect") != NULL;
    g_array_append_val(naming->operands, operand);
}

static void offer(const struct naming *naming, const char *name, const struct binding *binding)
{
    const struct location *at = &binding->hops[binding->value.place.depth];
    unsigned size = binding->value.type.size;
    for (unsigned i = 0; i < naming->operands->len; i++) {
        struct operand *operand = &g_array_index(naming->operands, struct operand, i);
        uint64_t offset = operand->at.address - at->address;
        if (operand->at.space != at->space || offset >= size ||
            (operand->size > 0 && operand->size <= size))
            continue;
        g_autofree char *text =
            offset ? g_strdup_printf("%s+0x%" PRIx64, name, offset) : g_strdup(name);
        cJSON_DeleteItemFromObjectCaseSensitive(operand->side, "variable");
        cJSON_AddStringToObject(operand->side, "variable", text);
        operand->size = size;
    }
}

static void consider(void *data, const char *name, const char *definition)
{
    struct naming *naming = data;
    g_autoptr(binding_t) binding =
        value_bind_listed(naming->session, naming->game, name, definition, NULL);
    if (!binding)
        return;
    if (!binding_moves(binding)) {
        offer(naming, name, binding);
    } else if (naming->has_indirect && naming->moving->len < MOVING_LIMIT) {
        g_ptr_array_add(naming->moving, g_steal_pointer(&binding));
        g_ptr_array_add(naming->moving_names, g_strdup(name));
    }
}

static bool exchange(void *game, struct access *accesses, size_t count, struct emu_error *err)
{
    return memory_access(game, accesses, count, 0, err);
}

bool name_operands(struct session *session, cJSON *conditions, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    if (!game)
        return false;
    g_autoptr(GArray) operands = g_array_new(FALSE, FALSE, sizeof(struct operand));
    g_autoptr(GPtrArray) moving = bindings_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    struct naming naming = {session, game, operands, false, moving, names};
    for (const cJSON *condition = conditions->child; condition; condition = condition->next) {
        add_operand(&naming, json_get(condition, "left"));
        add_operand(&naming, json_get(condition, "right"));
    }
    if (!variables_each(session, game, consider, &naming, err))
        return false;

    /* Pointers that never rest only cost their names. */
    if (moving->len == 0 || !bindings_follow(moving, exchange, game, NULL))
        return true;
    for (unsigned i = 0; i < moving->len; i++) {
        if (((struct binding *)moving->pdata[i])->state == BINDING_SETTLED)
            offer(&naming, names->pdata[i], moving->pdata[i]);
    }
    return true;
}
