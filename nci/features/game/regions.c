#include "features/game/regions.h"

#include "emulator/diagnosis.h"
#include "features/game/cartridges.h"
#include "features/game/ram_regions.h"
#include "features/game/unreached.h"

#include <inttypes.h>
#include <string.h>

#define SPLITS 32

/* One look at the memory map: how many of the bytes at `address` are there. */
struct look {
    GArray *spans;
    uint8_t ignored[2];
};

static void look_at(struct look *look, uint64_t address, size_t length, bool one_block)
{
    struct emu_span span = {.space = EMU_SPACE_MEM,
                            .one_block = one_block,
                            .address = address,
                            .length = length,
                            .data = look->ignored};
    g_array_append_val(look->spans, span);
}

static const struct emu_span *look_up(struct game *game, struct look *look, struct emu_error *err)
{
    struct emu_transfer transfer = {.spans = (struct emu_span *)(void *)look->spans->data,
                                    .count = look->spans->len};
    return emu_transfer(game->emu, &transfer, err) ? transfer.spans : NULL;
}

/* Narrows down the size of memory at `bus`, of which `*size` bytes are there and `over` are not. */
static bool find_end(struct game *game, uint32_t bus, uint64_t *size, uint64_t over,
                     struct emu_error *err)
{
    while (over - *size > 1) {
        g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(struct emu_span));
        struct look look = {.spans = spans};
        uint64_t stride = (over - *size + SPLITS - 1) / SPLITS;
        for (uint64_t tried = *size + stride; tried < over; tried += stride)
            look_at(&look, bus + tried - 1, 1, false);
        const struct emu_span *span = look_up(game, &look, err);
        if (!span)
            return false;
        for (unsigned i = 0; i < spans->len && span[i].done == 1; i++)
            *size += stride;
        over = MIN(over, *size + stride);
    }
    return true;
}

static uint64_t least_size(const struct region_spec *spec)
{
    return spec->least ? spec->least : spec->size;
}

/* Each region is looked at where it starts and at each size that it may have, which are powers of
 * two; only an odd size, as of a small ROM, takes further looks. */
static bool add_mapped(struct game *game, const struct console *console, struct emu_error *err)
{
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(struct emu_span));
    struct look look = {.spans = spans};
    for (const struct region_spec *spec = console->regions; spec->name; spec++) {
        bool mirrored = spec->flags & REGION_MIRRORED;
        uint64_t room = cartridge_room_for(game->map, spec);
        if (room > 0)
            look_at(&look, spec->bus, 1, false);
        for (uint64_t size = least_size(spec); size <= room; size *= 2)
            look_at(&look, spec->bus + size - 1, mirrored ? 2 : 1, mirrored);
    }
    const struct emu_span *span = look_up(game, &look, err);

    for (const struct region_spec *spec = console->regions; span && spec->name; spec++) {
        uint64_t room = cartridge_room_for(game->map, spec);
        if (room == 0)
            continue;
        bool open = span++->done == 1;
        uint64_t found = 0;
        for (uint64_t size = least_size(spec); size <= room; size *= 2, span++) {
            if (open && span->done > 0)
                found = size;
            else if (open && found > 0 && !find_end(game, spec->bus, &found, size, err))
                return false;
            open &= span->done == span->length;
        }
        if (found > 0)
            map_add_region(game->map, spec,
                           (struct location){EMU_SPACE_MEM, spec->bus, console->swap}, found);
    }
    return span != NULL;
}

static uint64_t rank_of(const struct region *region)
{
    return region->on_bus ? region->bus : EMU_SPACE_LIMIT;
}

static int by_bus_address(const void *a, const void *b)
{
    uint64_t first = rank_of(a);
    uint64_t second = rank_of(b);
    return (first > second) - (first < second);
}

/* A console counts as confirmed once its main RAM is found. One that the core only `also_runs` must
 * be more than a block that is large enough: another's save RAM could be that. */
static bool try_console(struct game *game, const struct console *console, bool also_runs,
                        struct emu_error *err)
{
    bool by_size = !also_runs || ram_regions_fit_guest(game, console);
    game->map->console = console;
    if (game->map->has_bus && console_is(console, "game_boy") &&
        !cartridge_read_game_boy_header(game, err))
        return false;
    if ((game->map->has_bus && console->regions && !add_mapped(game, console, err)) ||
        (by_size && !map_main_ram(game->map) && !ram_regions_add(game, console, err)))
        return false;
    if (!map_main_ram(game->map)) {
        game->map->console = NULL;
        g_array_set_size(game->map->regions, 0);
    }
    return true;
}

/* Corrects the regions of a confirmed console, and adds those that its bus does not show. */
static bool complete(struct game *game, struct emu_error *err)
{
    const struct console *console = game->map->console;
    bool mapped = map_main_ram(game->map)->start.space == EMU_SPACE_MEM;
    if (mapped && console_is(console, "game_boy"))
        return cartridge_game_boy(game, err);
    if (mapped && console_is(console, "super_nes"))
        return cartridge_super_nes(game, err);
    if (mapped && console_is(console, "game_boy_advance") && !cartridge_game_boy_advance(game, err))
        return false;
    return ram_regions_complete(game, err);
}

static bool find_spaces(struct game *game, struct emu_error *err)
{
    uint8_t byte = 0;
    struct emu_span span = {.space = EMU_SPACE_MEM, .length = 1, .data = &byte};
    if (!emu_transfer(game->emu, &(struct emu_transfer){.spans = &span, .count = 1}, err) ||
        !emu_space_size(game->emu, EMU_SPACE_RAM, &game->map->ram_size, err))
        return false;
    game->map->has_bus = span.stop != EMU_UNSUPPORTED && span.stop != EMU_NO_GAME;
    return game->map->has_bus || game->map->ram_size > 0 ||
           emu_fail(err, EMU_NO_GAME, "no game is loaded, or this core shows no memory at all");
}

static char *hint_for(const struct game *game, const struct console *tried)
{
    if (tried)
        return g_strdup_printf("the memory of this core does not clearly match %s; use mem or ram, "
                               "or name the console with --system",
                               tried->id);
    if (!game->status.system[0])
        return g_strdup("the console is not known; use mem or ram, or name it with --system");
    return g_strdup_printf(
        "the console \"%s\" is not known; use mem or ram, or name it with --system",
        game->status.system);
}

bool regions_probe(struct game *game, struct emu_error *err)
{
    const struct console *named = console_find(emu_options(game->emu)->system);
    const struct console *first = named ? named : console_reported(game->status.system);
    game->map->console = first;
    game->map_revision = emu_map_revision(game->emu);
    if (!find_spaces(game, err) || !emu_map(game->emu, game->map, err))
        return false;
    game->map->told = game->map->regions->len > 0;
    if (game->map->told)
        return true;

    game->map->console = NULL;
    for (const struct console *console = first; console && !game->map->console;
         console = named ? NULL : console_find(console->also_runs)) {
        if (!try_console(game, console, console != first, err))
            return false;
    }
    if (!game->map->console)
        game->map->hint = hint_for(game, first);
    game->unconfirmed |= first && !game->map->console;
    if ((game->map->console && !complete(game, err)) || !emu_extend_map(game->emu, game->map, err))
        return false;
    g_array_sort(game->map->regions, by_bus_address);
    game->map->unreached = unreached_describe(game->map);
    return true;
}

static const char *space_name(const struct region *region)
{
    int space = region->start.space;
    return space == EMU_SPACE_MEM ? "mem" : space == EMU_SPACE_RAM ? "ram" : "domain";
}

void regions_describe(const struct game *game, GString *out)
{
    for (unsigned i = 0; i < game->map->regions->len; i++) {
        const struct region *region = map_region_at(game->map, i);
        g_string_append_printf(out, "%s %s 0x%" PRIx64 " %" PRIu64 " %s\n", region->name,
                               space_name(region), region->start.address, region->size,
                               region->flags & REGION_WRITABLE ? "rw" : "ro");
    }
    if (game->map->hint)
        g_string_append_printf(out, "# %s\n", game->map->hint);
    if (map_unreached(game->map))
        g_string_append_printf(out, "# %s\n", map_unreached(game->map));
    const struct stretch *blind = game->map->quirks.blind;
    for (unsigned i = 0; i < MAP_STRETCHES && blind[i].size > 0; i++) {
        struct location at = {EMU_SPACE_MEM, blind[i].start, 1};
        const struct region *region = map_region_holding(game->map, &at, blind[i].size);
        if (!region)
            continue;
        uint64_t offset = at.address - region->start.address;
        g_string_append_printf(
            out, "# can be read but not written with this core: %s:0x%" PRIx64 "..0x%" PRIx64 "\n",
            region->name, offset, offset + blind[i].size - 1);
    }
}

void regions_diagnose(struct emu *emu, struct emu_diagnosis *diagnosis)
{
    struct emu_status status;
    if (!emu_status(emu, &status, NULL))
        return;
    g_autoptr(game_t) game = game_new(emu, &status);
    /* The back end has reported why there is no memory. */
    if (!regions_probe(game, NULL))
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < game->map->regions->len; i++)
        g_string_append_printf(names, "%s%s", i > 0 ? " " : "", map_region_at(game->map, i)->name);
    if (names->len > 0)
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "regions", "%s", names->str);

    g_autoptr(GString) text = g_string_new(NULL);
    regions_describe(game, text);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "# "))
            diagnosis_add(diagnosis, EMU_VERDICT_WARNING, "regions", "%s", *line + 2);
    }
}
