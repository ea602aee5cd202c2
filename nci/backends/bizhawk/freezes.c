#include "backends/bizhawk/freezes.h"

#include "backends/bizhawk/memory.h"
#include "emulator/status.h"

#include <string.h>

static void put_guard(const struct bz *bz, struct location at, struct bz_bytes bytes,
                      GByteArray *list)
{
    bz_put_freeze(list, bz_target_of(bz, at.space, at.address), BZ_GUARD, bytes);
}

/* The pointers and indexes on the way become guards, so that nothing is written to where one used
 * to lead. */
/* NOLINTNEXTLINE(misc-no-recursion): an index is a binding, and a value has few */
static void put_guards(const struct bz *bz, const struct binding *binding, GByteArray *list)
{
    const struct place *place = &binding->value.place;
    for (unsigned i = 0; i < binding->value.index_count; i++) {
        const struct binding *index = binding->indexes[i];
        if (!index)
            continue;
        put_guards(bz, index, list);
        put_guard(bz, index->hops[index->value.place.depth],
                  (struct bz_bytes){index->bytes, index->value.type.size}, list);
    }
    for (unsigned hop = 0; hop < place->depth; hop++)
        put_guard(bz, binding->hops[hop],
                  (struct bz_bytes){binding->pointers[hop], place->pointers[hop].size}, list);
}

/* The bridge takes one mask for all the bytes of an entry. */
static void put_freeze(const struct bz *bz, const struct binding *binding, GByteArray *list)
{
    const struct location *at = &binding->hops[binding->value.place.depth];
    const uint8_t *mask = binding->mask;
    for (unsigned start = 0, end = 0; start < binding->value.type.size; start = end) {
        while (end < binding->value.type.size && mask[end] == mask[start])
            end++;
        if (!mask[start])
            continue;
        put_guards(bz, binding, list);
        bz_put_freeze(list, bz_target_of(bz, at->space, at->address + start), mask[start],
                      (struct bz_bytes){binding->wanted + start, end - start});
    }
}

static GByteArray *list_of(const struct bz *bz, const GPtrArray *bindings)
{
    GByteArray *list = g_byte_array_new();
    for (unsigned i = 0; i < bindings->len; i++) {
        const struct binding *binding = bindings->pdata[i];
        if (binding->wanted && (!binding_moves(binding) || binding->state == BINDING_SETTLED))
            put_freeze(bz, binding, list);
    }
    return list;
}

static bool has_already(const struct bz *bz, uint64_t generation, const GByteArray *list)
{
    if (!bz->frozen || bz->frozen->len != list->len)
        return false;
    return list->len == 0 ||
           (bz->frozen_in == generation && memcmp(bz->frozen->data, list->data, list->len) == 0);
}

/* The bridge refuses the list for any game but the one that it names. */
static bool ask_game(struct bz *bz, uint64_t generation, struct bz_info *info,
                     struct emu_error *err)
{
    struct emu_status status;
    if (!emu_require_generation(generation, bz->generations.current, err) ||
        !bz_ask_info(bz, info, err))
        return false;
    bz_status_of(info, &status);
    generations_see(&bz->generations, &status);
    return emu_require_generation(generation, status.generation, err);
}

static bool send_list(struct bz *bz, uint64_t generation, const GByteArray *list,
                      struct emu_error *err)
{
    struct bz_info info = {0};
    if (list->len > 0 && !ask_game(bz, generation, &info, err))
        return false;

    g_auto(bz_call) call = bz_call_new(false);
    struct emu_error failure;
    bz_put_freezes(call.batch, info.name, info.hash, list);
    if (!bz_do(bz, &call, &failure)) {
        /* A bridge that has gone holds nothing. */
        return (list->len == 0 && failure.code == EMU_REFUSED) ||
               emu_fail(err, failure.code, "%s", failure.text);
    }
    /* Rebooting from the menu restarts the bridge, which forgets; a new connection tells it again.
     */
    if (list->len > 0)
        bz_link_set_preamble(bz->link, call.batch);
    return true;
}

bool bz_replace_freezes(void *backend, const struct emu_standing *standing, struct emu_error *err)
{
    struct bz *bz = backend;
    g_autoptr(GByteArray) list = list_of(bz, standing->bindings);
    if (has_already(bz, standing->generation, list))
        return true;

    g_clear_pointer(&bz->frozen, g_byte_array_unref);
    bz_link_set_preamble(bz->link, NULL);
    if (!send_list(bz, standing->generation, list, err))
        return false;
    bz->frozen = g_steal_pointer(&list);
    bz->frozen_in = standing->generation;
    return true;
}
