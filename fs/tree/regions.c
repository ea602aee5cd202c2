/* map and regions/. */
#include "features/game/regions.h"
#include "tree/tree.h"

bool map_render(struct call *call, GString *out)
{
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    if (!game)
        return false;
    regions_describe(game, out);
    return true;
}

static bool region_list(struct call *call, GPtrArray *names)
{
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    for (unsigned i = 0; game && i < game->map->regions->len; i++)
        g_ptr_array_add(names, g_strdup(map_region_at(game->map, i)->name));
    return game != NULL;
}

static bool region_size(struct call *call, uint64_t *size)
{
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    const struct region *region =
        game ? map_region(game->map, call->inode->name, &call->err) : NULL;
    *size = region ? region->size : 0;
    return region != NULL;
}

static bool region_exists(struct call *call)
{
    uint64_t size = 0;
    return region_size(call, &size);
}

struct request {
    const char *name;
    uint64_t offset;
    void *data;
    size_t length, done;
};

static bool read_in(struct game *game, void *data, struct emu_error *err)
{
    struct request *request = data;
    const struct region *region = map_region(game->map, request->name, err);
    return region && region_read(game, region, request->offset, request->data, request->length,
                                 &request->done, err);
}

static bool on_read(struct call *call, uint64_t offset, void *data, size_t length, size_t *done)
{
    struct request request = {call->inode->name, offset, data, length, 0};
    bool ok = session_read(call->session, read_in, &request, &call->err);
    *done = request.done;
    return ok;
}

static bool on_write(struct call *call, uint64_t offset, const void *data, size_t length,
                     size_t *done)
{
    g_autoptr(game_t) game = session_game(call->session, &call->err);
    const struct region *region =
        game ? map_region(game->map, call->inode->name, &call->err) : NULL;
    return region && region_write(game, region, offset, data, length, done, &call->err);
}

const struct node region_nodes[] = {
    {NULL, &kind_memory, .exists = region_exists, .list = region_list, .size = region_size,
     .read = on_read, .write = on_write},
    {0},
};
