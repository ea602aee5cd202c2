#include "features/game/blocks.h"
#include "features/game/cartridges.h"
#include "features/game/probe.h"

#include <string.h>

#define K UINT64_C(1024)
#define BANK (8 * K)
#define HEADER 0x100
#define HEADER_SIZE 0x50
#define SRAM 0xa000
#define WRAM 0xc000
#define ECHO 0xe000
#define OAM 0xfe00
#define OAM_SIZE 160U
#define OAM_STEP 32U /* the finest that a core's mask cuts it into */
#define IO 0xff00
/* Not the console's addresses, but where cores and achievements put the further banks. */
#define WRAMX 0x10000
#define WRAMX_SIZE (24 * K)
#define SRAMX 0x16000

enum {
    BUS_HEADER,
    BUS_WRAM_HEAD,
    BUS_WRAM_TAIL,
    BUS_SRAM,
    BUS_SRAM_END,
    BUS_WRAMX_END,
    BUS_WRAMX_MIDDLE,
    BUS_WRAMX_JOINT,
    RAM_HEAD,
    RAM_WRAM_TAIL,
    RAM_AFTER_8K,
    RAM_AFTER_32K,
    RAM_STANDARD_HEADER,
    RAM_STANDARD_WRAM,
    BUS_OAM,
    LOOKS = BUS_OAM + OAM_SIZE / OAM_STEP,
};

static bool look_around(struct game *game, struct look looks[LOOKS], struct emu_error *err)
{
    const struct region *sram = map_region(game->map, "sram", NULL);
    looks[BUS_HEADER] = look_at(EMU_SPACE_MEM, HEADER, HEADER_SIZE);
    /* Games start their variables at one end of work RAM, and their stack at the other. */
    looks[BUS_WRAM_HEAD] = look_at(EMU_SPACE_MEM, WRAM, LOOK_LIMIT);
    looks[BUS_WRAM_TAIL] = look_at(EMU_SPACE_MEM, ECHO - LOOK_LIMIT, LOOK_LIMIT);
    looks[BUS_SRAM] = look_at(EMU_SPACE_MEM, SRAM, LOOK_LIMIT);
    if (sram && sram->size == BANK)
        looks[BUS_SRAM_END] = look_along(WRAM - 1, 2);
    if (map_region(game->map, "wramx", NULL)) {
        looks[BUS_WRAMX_END] = look_along(WRAMX + WRAMX_SIZE - 1, 2);
        looks[BUS_WRAMX_MIDDLE] = look_along(WRAMX + BANK, 1);
        looks[BUS_WRAMX_JOINT] = look_along(WRAMX + BANK - 1, 2);
    }
    looks[RAM_HEAD] = look_at(EMU_SPACE_RAM, 0, LOOK_LIMIT);
    looks[RAM_WRAM_TAIL] = look_at(EMU_SPACE_RAM, BANK - LOOK_LIMIT, LOOK_LIMIT);
    looks[RAM_AFTER_8K] = look_at(EMU_SPACE_RAM, 8 * K, LOOK_LIMIT);
    looks[RAM_AFTER_32K] = look_at(EMU_SPACE_RAM, 32 * K, LOOK_LIMIT);
    looks[RAM_STANDARD_HEADER] = look_at(EMU_SPACE_RAM, HEADER, HEADER_SIZE);
    looks[RAM_STANDARD_WRAM] = look_at(EMU_SPACE_RAM, WRAM, LOOK_LIMIT);
    for (unsigned at = 0; at < OAM_SIZE; at += OAM_STEP)
        looks[BUS_OAM + at / OAM_STEP] = look_along(OAM + at, OAM_SIZE - at + 1);
    return looks_take(game, looks, LOOKS, err);
}

static struct cartridge read_header(const struct look *look)
{
    static const uint8_t logo[] = {0xce, 0xed, 0x66, 0x66};
    static const uint64_t ram_sizes[] = {0, 2 * K, 8 * K, 32 * K, 128 * K, 64 * K};
    if (!look_is_whole(look) || memcmp(look->bytes + 0x104 - HEADER, logo, sizeof logo) != 0)
        return (struct cartridge){0};
    uint8_t type = look->bytes[0x147 - HEADER];
    uint8_t ram = look->bytes[0x149 - HEADER];
    struct cartridge cartridge = {.known = true, .colour = look->bytes[0x143 - HEADER] & 0x80};
    if (type == 5 || type == 6) /* the MBC2 has its RAM built in */
        cartridge.ram_size = 512;
    else if (ram < G_N_ELEMENTS(ram_sizes))
        cartridge.ram_size = ram_sizes[ram];
    return cartridge;
}

bool cartridge_read_game_boy_header(struct game *game, struct emu_error *err)
{
    struct look header = look_at(EMU_SPACE_MEM, HEADER, HEADER_SIZE);
    if (!looks_take(game, &header, 1, err))
        return false;
    game->map->cartridge = read_header(&header);
    return true;
}

static bool is_monochrome(const struct memory_map *map)
{
    return map->cartridge.known && !map->cartridge.colour;
}

uint64_t cartridge_room_for(const struct memory_map *map, const struct region_spec *spec)
{
    if (spec->bus == WRAMX && is_monochrome(map))
        return 0;
    if (spec->flags & REGION_SAVE && map->cartridge.ram_size > 0)
        return MIN(spec->size, map->cartridge.ram_size);
    return spec->size;
}

/* How strongly the looks say that ram is `system` bytes of work RAM and then cartridge RAM; 0 if
 * they refute it. Blank memory agrees with anything, so the header breaks ties. */
static unsigned evidence(const struct memory_map *map, const struct look *looks, uint64_t system,
                         const struct look *save_head)
{
    uint64_t save = map->ram_size - system;
    if (map->ram_size < system || save > 128 * K || (save & (save - 1)) != 0)
        return 0;
    bool save_agrees = looks_agree(save_head, &looks[BUS_SRAM]);
    bool system_agrees = looks_agree(&looks[RAM_HEAD], &looks[BUS_WRAM_HEAD]) &&
                         looks_agree(&looks[RAM_WRAM_TAIL], &looks[BUS_WRAM_TAIL]);
    if (system > 0 ? !system_agrees : !save_agrees)
        return 0;
    bool save_fits = save > 0 ? save_agrees : looks[BUS_SRAM].done == 0;
    bool save_as_stated = map->cartridge.known && save == map->cartridge.ram_size;
    bool system_as_stated = map->cartridge.known && system == (map->cartridge.colour ? 32 : 8) * K;
    return 1U + 4U * save_fits + 2U * save_as_stated + system_as_stated;
}

/* Finds where save RAM starts in a plain ram. mGBA has nothing before it. */
static bool find_split(const struct memory_map *map, const struct look *looks, uint64_t *split)
{
    static const struct {
        uint64_t system;
        unsigned save_head;
    } ways[] = {{0, RAM_HEAD}, {8 * K, RAM_AFTER_8K}, {32 * K, RAM_AFTER_32K}};
    *split = map->system_size;
    if (map->knows_blocks)
        return true;
    unsigned best = 0;
    bool alone = false;
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        unsigned weight = evidence(map, looks, ways[i].system, &looks[ways[i].save_head]);
        if (weight == 0 || weight < best)
            continue;
        alone = weight > best;
        best = weight;
        *split = ways[i].system;
    }
    return alone;
}

static void add_mapped(struct memory_map *map, const char *name, int space)
{
    const struct region_spec *spec = console_region(map->console, name);
    map_add_region(map, spec, (struct location){space, spec->bus, 1}, spec->size);
}

/* Cores give OAM a mask that leaves out a part of it. A command that starts there fails, or gets
 * the save from mGBA's descriptor for that. */
static void settle_oam(struct memory_map *map, const struct look *steps)
{
    if (steps[0].done < OAM_SIZE)
        return;
    uint32_t first = 0;
    uint32_t end = 0;
    for (uint32_t at = OAM_STEP; at < OAM_SIZE; at += OAM_STEP) {
        if (steps[at / OAM_STEP].done + at == steps[0].done)
            continue;
        first = first ? first : at;
        end = at + OAM_STEP;
    }
    if (first)
        map_add_stretch(map->quirks.blind, OAM + first, end - first);
    if (!map_region(map, "oam", NULL))
        add_mapped(map, "oam", EMU_SPACE_MEM);
}

static bool is_standard_layout(const struct look *looks)
{
    return looks_agree(&looks[RAM_STANDARD_HEADER], &looks[BUS_HEADER]) &&
           looks_agree(&looks[RAM_STANDARD_WRAM], &looks[BUS_WRAM_HEAD]);
}

/* The banks are a block that ends where they do. What runs on is SameBoy's heap, or mGBA's save. */
static void settle_wramx(struct memory_map *map, const struct look *looks, bool in_plain_ram)
{
    if (!map_region(map, "wramx", NULL))
        return;
    bool blind = looks[BUS_WRAMX_MIDDLE].done == 0;
    bool whole =
        looks[BUS_WRAMX_END].done == 1 && (!blind || look_is_whole(&looks[BUS_WRAMX_JOINT]));
    if (!whole) {
        map_remove_region(map, "wramx");
        map_add_stretch(map->quirks.misleading, WRAMX, 64 * K);
        return;
    }
    if (!blind)
        return;
    /* Every byte of ram can be written, so that is the better way to the same banks. */
    bool in_standard_ram = is_standard_layout(looks) && map->ram_size >= WRAMX + WRAMX_SIZE;
    if (in_plain_ram || in_standard_ram)
        map_remove_region(map, "wramx");
    else
        map_add_stretch(map->quirks.blind, WRAMX + BANK, BANK);
    if (in_standard_ram && !in_plain_ram)
        add_mapped(map, "wramx", EMU_SPACE_RAM);
}

/* SameBoy declares a whole bank for smaller cartridge RAM, and its heap follows that; Gambatte sets
 * a whole one aside. The size of the save block tells which. */
static void settle_sram(struct memory_map *map, uint64_t save_size)
{
    if (save_size > 0)
        map_resize_region(map, "sram", MIN(save_size, BANK));
    const struct region *sram = map_region(map, "sram", NULL);
    if (sram && sram->size < BANK)
        map_add_stretch(map->quirks.misleading, SRAM + sram->size, BANK - sram->size);
}

/* Newer mGBA maps the further banks of cartridge RAM, which a login leaves as the only way. */
static bool add_mapped_sramx(struct game *game, struct emu_error *err)
{
    struct memory_map *map = game->map;
    if (map->cartridge.ram_size <= BANK || map_region(map, "sramx", NULL) ||
        !map_region(map, "sram", NULL))
        return true;
    uint64_t size = map->cartridge.ram_size - BANK;
    struct look looks[] = {look_along(SRAMX - 1, 2), look_along(SRAMX, 1),
                           look_along(SRAMX + size - 1, 2)};
    if (!looks_take(game, looks, G_N_ELEMENTS(looks), err))
        return false;
    if (looks[0].done < 2 && looks[1].done == 1 && looks[2].done == 1)
        map_add_off_bus(map, "sramx", REGION_WRITABLE | REGION_RAM | REGION_SAVE,
                        (struct location){EMU_SPACE_MEM, SRAMX, 1}, size);
    return true;
}

bool cartridge_game_boy(struct game *game, struct emu_error *err)
{
    struct memory_map *map = game->map;
    struct look looks[LOOKS] = {0};
    if (!look_around(game, looks, err))
        return false;
    uint64_t split = 0;
    bool plain = find_split(map, looks, &split);

    /* A descriptor with all banks of cartridge RAM also answers where nothing else does. */
    if (look_is_whole(&looks[BUS_SRAM_END]))
        map_add_stretch(map->quirks.misleading, ECHO, IO - ECHO);
    settle_oam(map, &looks[BUS_OAM]);
    settle_wramx(map, looks, plain && split == 32 * K);
    settle_sram(map, plain ? map->ram_size - split : 0);
    if (plain)
        blocks_add(map, split);
    /* An original Game Boy's game has no such banks, whatever the core sets aside. */
    if (is_monochrome(map)) {
        map_remove_region(map, "wramx");
        map_add_stretch(map->quirks.misleading, WRAMX, 64 * K);
    }
    return add_mapped_sramx(game, err);
}
