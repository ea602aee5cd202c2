#include "features/game/blocks.h"

#include "features/game/capture.h"
#include "features/game/probe.h"

#define K UINT64_C(1024)
#define M (K * K)
#define SAMPLES 16

/* What follows main RAM, told by its size. The first row that fits is used. */
static const struct {
    const char *console, *region;
    uint64_t least, most;
} tails[] = {
    {"mega_drive", "sram", 1, 64 * K},
    {"master_system", "sram", 1, 64 * K},
    {"pc_engine", "sram", 2 * K, 2 * K},
    {"playstation", "scratchpad", K, K},
    {"playstation", "sram", 128 * K, 256 * K},
    {"nintendo_64", "sram", 1, M},
    {"nds", "sram", 1, M},
    {"super_nes", "sram", 1, 512 * K},
};

static uint64_t ram_in(const struct memory_map *map)
{
    uint64_t size = 0;
    for (unsigned i = 0; i < map->regions->len; i++) {
        if (map_region_at(map, i)->flags & REGION_RAM)
            size += map_region_at(map, i)->size;
    }
    return size;
}

static void add(struct memory_map *map, const char *name, unsigned flags, uint64_t start,
                uint64_t size)
{
    if (size == 0 || map_region(map, name, NULL))
        return;
    const struct region_spec *spec = console_region(map->console, name);
    struct location at = {EMU_SPACE_RAM, start, 1};
    /* Else `all` could not be captured, main RAM included. */
    if (ram_in(map) + size <= CAPTURE_LIMIT)
        flags |= REGION_RAM;
    if (spec)
        map_add_region(map, spec, at, size);
    else
        map_add_off_bus(map, name, REGION_WRITABLE | flags, at, size);
}

static void add_save(struct memory_map *map, uint64_t start, uint64_t size)
{
    const struct region_spec *window = console_region(map->console, "sram");
    add(map, "sram", REGION_SAVE, start, window ? MIN(size, window->size) : size);
    const struct region *first = map_region(map, "sram", NULL);
    if (first && size > first->size)
        add(map, "sramx", REGION_SAVE, start + first->size, size - first->size);
}

void blocks_add(struct memory_map *map, uint64_t system_size)
{
    uint64_t main_size = map_main_ram(map)->size;
    if (system_size > main_size)
        add(map, "wramx", 0, main_size, system_size - main_size);
    add_save(map, system_size, map->ram_size - system_size);
}

/* A standard layout has holes where the core lacks a part. */
static bool is_solid(struct game *game, uint64_t start, bool *solid, struct emu_error *err)
{
    struct look looks[SAMPLES];
    uint64_t last = game->map->ram_size - 1 - start;
    for (unsigned i = 0; i < SAMPLES; i++)
        looks[i] = look_at(EMU_SPACE_RAM, start + last * i / (SAMPLES - 1), 1);
    if (!looks_take(game, looks, SAMPLES, err))
        return false;
    *solid = true;
    for (unsigned i = 0; i < SAMPLES; i++)
        *solid &= look_is_whole(&looks[i]);
    return true;
}

bool blocks_add_extra(struct game *game, uint64_t start, struct emu_error *err)
{
    bool solid = false;
    if (start < game->map->ram_size && !is_solid(game, start, &solid, err))
        return false;
    if (solid)
        add(game->map, "extra", 0, start, game->map->ram_size - start);
    return true;
}

/* Where main RAM was found by the map, ram may hold something else, such as save RAM alone. */
static bool starts_with_main(struct game *game, bool *starts, struct emu_error *err)
{
    const struct region *main = map_main_ram(game->map);
    *starts = main->start.space == EMU_SPACE_RAM && main->start.address == 0;
    if (main->start.space == EMU_SPACE_RAM)
        return true;
    struct look looks[] = {look_at(EMU_SPACE_MEM, main->start.address, LOOK_LIMIT),
                           look_at(EMU_SPACE_RAM, 0, LOOK_LIMIT)};
    if (!looks_take(game, looks, G_N_ELEMENTS(looks), err))
        return false;
    *starts = looks_agree(&looks[0], &looks[1]);
    return true;
}

static const char *tail_name(const struct console *console, uint64_t size)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tails); i++) {
        if (console_is(console, tails[i].console) && size >= tails[i].least &&
            size <= tails[i].most)
            return tails[i].region;
    }
    return NULL;
}

bool blocks_add_after_main(struct game *game, struct emu_error *err)
{
    struct memory_map *map = game->map;
    uint64_t main_size = map_main_ram(map)->size;
    if (map->knows_blocks) {
        blocks_add(map, map->system_size);
        return true;
    }
    bool starts = false;
    if (map->ram_size > main_size && !starts_with_main(game, &starts, err))
        return false;
    if (!starts)
        return true;

    /* Beetle PCE Fast always has a SuperGrafx's 32 KiB. */
    if (console_is(map->console, "pc_engine") &&
        (map->ram_size == 32 * K || map->ram_size == 34 * K)) {
        blocks_add(map, 32 * K);
        return true;
    }
    const char *name = tail_name(map->console, map->ram_size - main_size);
    if (!name)
        return blocks_add_extra(game, main_size, err);
    add(map, name, REGION_SAVE, main_size, map->ram_size - main_size);
    return true;
}
