#include "features/labels/export.h"

#include "features/labels/layouts.h"
#include "features/live/freeze.h"
#include "features/live/value_io.h"
#include "features/store/variables.h"
#include "model/bizhawk_names.h"

#include <inttypes.h>
#include <string.h>

#define BEHIND_POINTER "it is behind a pointer"
#define CODE_LENGTH 200 /* past it a new cheat starts, since cores copy a code into 256 bytes */

static void leave_out(GString *omitted, const char *name, const char *why)
{
    if (why)
        g_string_append_printf(omitted, "# left out: %s: %s\n", name, why);
}

/* NULL unless the space is one of BizHawk's own. */
static const char *domain_called(const struct memory_map *map, int space)
{
    for (unsigned i = 0; i < map->regions->len; i++) {
        const struct region *region = map_region_at(map, i);
        if (region->start.space == space && *region->domain)
            return region->domain;
    }
    return NULL;
}

/* A domain has all banks of a memory, so an offset in further banks counts on from the first. */
static const struct region *with_first_banks(const struct memory_map *map,
                                             const struct region *region, uint64_t *offset)
{
    if (!g_str_has_suffix(region->name, "x"))
        return region;
    g_autofree char *name = g_strndup(region->name, strlen(region->name) - 1);
    const struct region *first = map_region(map, name, NULL);
    *offset += first ? first->size : 0;
    return first;
}

/* The domain with the whole of that region's memory, if all of the console's cores have one. */
static const char *whole_domain(const struct console *console, const struct region *region)
{
    bool game_boy = console_is(console, "game_boy");
    /* A Game Boy's bus would show whichever bank is in. */
    if (game_boy && strcmp(region->name, "rom") == 0)
        return "ROM";
    if ((game_boy || console_is(console, "super_nes")) && strcmp(region->name, "vram") == 0)
        return "VRAM";
    if (region->on_bus && (region->flags & REGION_MAIN || strcmp(region->name, "iwram") == 0 ||
                           (game_boy && region->flags & REGION_SAVE)))
        return bizhawk_usual_domain(console->id, region->name);
    return NULL;
}

/* Turns an offset in the region into a bus address, if it has one. */
static bool find_on_bus(const struct memory_map *map, const struct region *region, size_t length,
                        uint64_t *address)
{
    uint32_t bus = region->bus + (uint32_t)*address;
    bool found = region->on_bus && *address < region->size;
    if (map->quirks.snes && region->flags & REGION_SAVE)
        found = snes_save_address(map->quirks.snes, *address, length, region->size, &bus);
    *address = bus;
    return found;
}

/* BizHawk takes a domain that the core lacks for main memory, so only those that all of a console's
 * cores have are named; the rest goes by the bus. */
static const char *find_domain(const struct game *game, const struct binding *binding,
                               uint64_t *address)
{
    const struct memory_map *map = game->map;
    const struct location *at = &binding->hops[0];
    size_t length = binding->value.type.size;
    *address = at->address;
    const char *own = at->space >= EMU_SPACE_DOMAINS ? domain_called(map, at->space) : NULL;
    if (own || !map->console)
        return own;

    const char *bus = bizhawk_main_bus(map->console->id);
    const struct region *region = map_region_holding(map, at, length);
    if (!region)
        return at->space == EMU_SPACE_MEM ? bus : NULL;
    *address -= region->start.address;
    region = with_first_banks(map, region, address);
    if (!region)
        return NULL;
    const char *whole = whole_domain(map->console, region);
    if (whole)
        return whole;
    return find_on_bus(map, region, length, address) ? bus : NULL;
}

/* Returns why it cannot, or NULL. */
static const char *add_watch(const struct game *game, const char *name,
                             const struct binding *binding, GString *out)
{
    static const char shown[] = {
        [TYPE_UNSIGNED] = 'u', [TYPE_SIGNED] = 's', [TYPE_FLOAT] = 'f', [TYPE_BCD] = 'h',
        [TYPE_BIT] = 0,        [TYPE_HEX] = 'h',    [TYPE_STRING] = 0};
    const struct type *type = &binding->value.type;
    uint64_t address = 0;
    if (binding_moves(binding))
        return BEHIND_POINTER;
    if (type->kind > TYPE_STRING || !shown[type->kind] || type->fraction || type->size == 3 ||
        type->size > 4)
        return "a watch has no such type";
    const char *domain = find_domain(game, binding, &address);
    if (!domain)
        return "its domain in BizHawk is not known";
    bool big = type->order == ORDER_BIG || type->kind == TYPE_HEX;
    g_string_append_printf(out, "%04" PRIX64 "\t%c\t%c\t%d\t%s\t%s\n", address,
                           "bwd"[type->size / 2], type -> in_hex ? 'h' : shown[type->kind], big,
                           domain, name);
    return NULL;
}

struct watch_list {
    struct session *session;
    const struct game *game;
    const char *match;
    GString *out, *omitted;
};

static void export_variable(void *data, const char *name, const char *definition)
{
    const struct watch_list *list = data;
    if (list->match && !strcasestr(name, list->match))
        return;
    struct emu_error failure;
    g_autoptr(binding_t) binding =
        value_bind_listed(list->session, list->game, name, definition, &failure);
    leave_out(list->omitted, name,
              binding ? add_watch(list->game, name, binding, list->out) : failure.text);
}

bool export_watches(struct session *session, const char *match, GString *out, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    if (!game)
        return false;
    const char *system = game->map->console ? bizhawk_system_name(game->map->console->id)
                         : game->map->told  ? game->status.system
                                            : NULL;
    if (!system)
        return emu_fail(err, EMU_UNSUPPORTED, "a watch list names its console, and %s",
                        game->map->hint ? game->map->hint : "BizHawk does not run this one");

    g_autoptr(GString) omitted = g_string_new(NULL);
    struct watch_list list = {session, game, match, out, omitted};
    g_string_append_printf(out, "SystemID %s\n", system);
    if (!variables_each(session, game, export_variable, &list, err))
        return false;
    g_string_append_printf(out, "%s\n", omitted->str);
    return true;
}

struct cheat {
    uint64_t address;
    unsigned size, mask; /* as RetroArch numbers them */
    uint32_t value;
};

/* Returns the new cheat's number. */
static unsigned begin_cheat(const struct freeze *freeze, const char *code, unsigned *count,
                            GString *out)
{
    g_autofree char *description = g_strdelimit(g_strdup(freeze->value), "\"", '\'');
    unsigned at = (*count)++;
    g_string_append_printf(out,
                           "cheat%u_desc = \"%s\"\ncheat%u_code = \"%s\"\n"
                           "cheat%u_enable = \"true\"\n",
                           at, description, at, code, at);
    return at;
}

static void add_cheat(const struct freeze *freeze, struct cheat cheat, unsigned *count,
                      GString *out)
{
    const struct {
        const char *field;
        uint64_t number;
    } numbers[] = {
        {"handler", 1},
        {"cheat_type", 1},
        {"address", cheat.address},
        {"address_bit_position", cheat.mask},
        {"memory_search_size", cheat.size},
        {"value", cheat.value},
        {"repeat_count", 1},
    };
    unsigned at = begin_cheat(freeze, "", count, out);
    g_string_append_printf(out, "cheat%u_big_endian = \"false\"\n", at);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        g_string_append_printf(out, "cheat%u_%s = \"%" PRIu64 "\"\n", at, numbers[i].field,
                               numbers[i].number);
}

static void add_line(GString *code, unsigned type, uint32_t address, unsigned value)
{
    g_string_append_printf(code, "%s%X%07X %04X", code->len > 0 ? "+" : "", type, address, value);
}

/* Only whole bytes can be written, so single bits are cleared by AND and set by OR. Those two work
 * on 16 bits. Returns the bytes that it has dealt with. */
static unsigned add_code_breaker_write(GString *code, uint32_t address, const uint8_t *bytes,
                                       const uint8_t masks[2])
{
    if (address % 2 == 0 && masks[0] == UINT8_MAX && masks[1] == UINT8_MAX) {
        add_line(code, 0x8, address, bytes[0] | (unsigned)bytes[1] << 8);
        return 2;
    }
    if (masks[0] == UINT8_MAX) {
        add_line(code, 0x3, address, bytes[0]);
        return 1;
    }
    unsigned shift = address % 2 * 8;
    unsigned ones = (unsigned)(masks[0] & bytes[0]) << shift;
    unsigned zeros = (unsigned)(masks[0] & ~bytes[0]) << shift;
    if (zeros)
        add_line(code, 0x6, address & ~1U, UINT16_MAX ^ zeros);
    if (ones)
        add_line(code, 0x2, address & ~1U, ones);
    return 1;
}

/* Codes for a Game Boy Advance core itself, which needs no help from RetroArch to find the RAM. */
static void add_code_breaker(const struct freeze *freeze, uint32_t address, unsigned *count,
                             GString *out)
{
    const struct type *type = &freeze->binding->value.type;
    g_autoptr(GString) code = g_string_new(NULL);
    for (unsigned done = 0; done < type->size;) {
        const uint8_t *mask = freeze->binding->mask + done;
        uint8_t masks[] = {mask[0], done + 1 < type->size ? mask[1] : 0};
        done += add_code_breaker_write(code, address + done, freeze->binding->wanted + done, masks);
        if (code->len > CODE_LENGTH || (done == type->size && code->len > 0)) {
            unsigned at = begin_cheat(freeze, code->str, count, out);
            g_string_append_printf(out, "cheat%u_handler = \"0\"\n", at);
            g_string_truncate(code, 0);
        }
    }
}

static bool takes_code_breaker(const struct game *game, const struct region *region)
{
    return game->map->console && strcmp(game->map->console->id, "game_boy_advance") == 0 &&
           (strcmp(region->name, "ewram") == 0 || strcmp(region->name, "iwram") == 0);
}

/* RetroArch has no mask for a whole byte's cheat, so the bits of a part of one go singly. */
static void add_byte_cheats(const struct freeze *freeze, unsigned byte, uint64_t address,
                            unsigned *count, GString *out)
{
    unsigned mask = freeze->binding->mask[byte];
    unsigned wanted = freeze->binding->wanted[byte];
    if (mask == UINT8_MAX) {
        add_cheat(freeze, (struct cheat){address, 3, mask, wanted}, count, out);
        return;
    }
    for (unsigned bit = 1; bit <= mask; bit <<= 1) {
        if (mask & bit)
            add_cheat(freeze, (struct cheat){address, 0, bit, wanted & bit}, count, out);
    }
}

/* Bytes go out as the core stores them: as one little-endian number where they can, else singly. */
static const char *add_cheats(const struct game *game, const struct freeze *freeze, unsigned *count,
                              GString *out)
{
    const struct type *type = &freeze->binding->value.type;
    const struct location *at = &freeze->binding->hops[0];
    const struct region *region = map_region_holding(game->map, at, type->size);
    if (binding_moves(freeze->binding))
        return BEHIND_POINTER;
    if (!region || (region != layout_cheat_ram(game) && !takes_code_breaker(game, region)))
        return "it is " LAYOUT_NO_CHEAT_RAM;

    uint64_t offset = at->address - region->start.address;
    if (region != layout_cheat_ram(game)) {
        add_code_breaker(freeze, region->bus + (uint32_t)offset, count, out);
        return NULL;
    }
    unsigned flip = game->map->console->swap - 1;
    struct type stored = {.size = type->size, .order = ORDER_LITTLE};
    bool is_whole = type->kind != TYPE_BIT && !type_is_compound(type);
    if (is_whole && flip == 0 && (type->size == 2 || type->size == 4) && offset % type->size == 0) {
        add_cheat(freeze,
                  (struct cheat){offset, 3 + type->size / 2, 0xff,
                                 type_raw(&stored, freeze->binding->wanted)},
                  count, out);
    } else {
        for (unsigned i = 0; i < type->size; i++)
            add_byte_cheats(freeze, i, (offset + i) ^ flip, count, out);
    }
    return NULL;
}

bool export_cheats(struct session *session, GString *out, struct emu_error *err)
{
    g_autoptr(game_t) game = session_game(session, err);
    if (!game)
        return false;
    freezes_follow_game(session, game);
    const GPtrArray *freezes = freeze_list(session);
    g_autoptr(GString) omitted = g_string_new(NULL);
    unsigned count = 0;
    for (unsigned i = 0; i < freezes->len; i++) {
        const struct freeze *freeze = freezes->pdata[i];
        leave_out(omitted, freeze->value, add_cheats(game, freeze, &count, out));
    }
    g_string_append_printf(out, "cheats = \"%u\"\n%s", count, omitted->str);
    return true;
}
