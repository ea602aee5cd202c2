#include "features/game/unreached.h"

#define BANK 8192

/* What every game of a console has. A row without a region is never reached. */
static const struct {
    const char *console, *region, *what;
} memories[] = {
    {"game_boy", "vram", "video RAM"},
    {"game_boy", "oam", "sprites"},
    {"game_boy", "hram", "high RAM"},
    {"game_boy_advance", "iwram", "fast work RAM"},
    {"game_boy_advance", "vram", "video RAM"},
    {"game_boy_advance", "oam", "sprites"},
    {"game_boy_advance", "palette", "colours"},
    {"nes", "vram", "video RAM"},
    {"nes", NULL, "sprite and palette RAM"},
    {"super_nes", "vram", "video RAM"},
    {"super_nes", NULL, "sprite, palette and sound RAM"},
    {"mega_drive", "vram", "video RAM"},
    {"mega_drive", NULL, "palette and sound RAM"},
    {"master_system", "vram", "video RAM"},
    {"pc_engine", "vram", "video RAM"},
    {"playstation", "scratchpad", "fast RAM"},
    {"playstation", "vram", "video RAM"},
    {"playstation", NULL, "sound RAM"},
    {"nds", "vram", "video RAM"},
    {"nds", NULL, "the processors' own RAM"},
    {"gamecube", NULL, "sound RAM"},
};

static void require(const struct memory_map *map, const char *region, const char *what,
                    GPtrArray *missing)
{
    if (!region)
        g_ptr_array_add(missing, g_strdup(what));
    else if (!map_region(map, region, NULL))
        g_ptr_array_add(missing, g_strdup_printf("%s (%s)", region, what));
}

static void require_cartridge(const struct memory_map *map, GPtrArray *missing)
{
    const struct cartridge *cartridge = &map->cartridge;
    if (cartridge->colour)
        require(map, "wramx", "work RAM banks 2 to 7", missing);
    if (cartridge->ram_size > 0)
        require(map, "sram", "cartridge RAM", missing);
    if (cartridge->ram_size > BANK && console_is(map->console, "game_boy"))
        require(map, "sramx", "cartridge RAM after its first bank", missing);
    if (cartridge->colour)
        require(map, "vramx", "video RAM bank 1", missing);

    const struct region *save = map_region(map, "sram", NULL);
    if (save && map->console->trims_save && (save->size & (save->size - 1)) != 0)
        require(map, NULL, "cartridge RAM past the end of sram", missing);
}

char *unreached_describe(const struct memory_map *map)
{
    g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
    if (!map->console)
        return NULL;
    require_cartridge(map, missing);
    for (size_t i = 0; i < G_N_ELEMENTS(memories); i++) {
        if (console_is(map->console, memories[i].console))
            require(map, memories[i].region, memories[i].what, missing);
    }
    if (missing->len == 0)
        return NULL;
    g_ptr_array_add(missing, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)missing->pdata);
    return g_strconcat("cannot be reached with this core, so not searched: ", list, NULL);
}
