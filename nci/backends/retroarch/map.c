#include "backends/retroarch/map.h"

#include "backends/retroarch/generation.h"

#include <string.h>
#include <sys/stat.h>

bool ra_map(void *backend, struct memory_map *map, struct emu_error *err)
{
    (void)err;
    if (!console_is(map->console, "game_boy_advance"))
        return true;
    g_autoptr(ra_settings) settings = ra_settings_now(backend);
    if (settings->contents->len == 0)
        return true;
    g_autofree char *path = g_strconcat(settings->contents->pdata[0], ".gba", NULL);
    struct stat info;
    if (stat(path, &info) == 0)
        map->file_size = (uint64_t)info.st_size;
    return true;
}

bool ra_extend_map(void *backend, struct memory_map *map, struct emu_error *err)
{
    (void)err;
    struct retroarch *ra = backend;
    ra->blind.generation = ra->generation.generations.current;
    memcpy(ra->blind.stretches, map->quirks.blind, sizeof ra->blind.stretches);
    return true;
}

bool ra_map_transfer(void *backend, struct emu_transfer *transfer, struct emu_error *err)
{
    const struct retroarch *ra = backend;
    return ra_blind_transfer(&ra->blind, ra_generation_transfer, backend, transfer, err);
}
