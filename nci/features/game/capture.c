#include "features/game/capture.h"

#include "base/text.h"
#include "emulator/scoped_pause.h"
#include "model/value.h"

#include <inttypes.h>
#include <string.h>

#define AREAS_LIMIT 64

static bool overlap(const struct area *a, const struct area *b)
{
    return a->start.space == b->start.space && a->start.address < b->start.address + b->size &&
           b->start.address < a->start.address + a->size;
}

static bool add_area(const struct game *game, GArray *areas, const char *base, int64_t offset,
                     uint64_t size, struct emu_error *err)
{
    struct area area = {.offset = (uint64_t)offset, .size = size};
    g_strlcpy(area.base, base ? base : "", sizeof area.base);
    if (size == 0)
        return emu_fail(err, EMU_NO_GAME, "this core shows nothing in ram; %s",
                        game->map->hint ? game->map->hint : "name a region");
    if (areas->len == AREAS_LIMIT || capture_size(areas) + size > CAPTURE_LIMIT)
        return emu_fail(err, EMU_TOO_BIG, "at most %zu MiB, in %d stretches, can be captured",
                        CAPTURE_LIMIT >> 20, AREAS_LIMIT);
    if (!map_locate(game->map, base, offset, size, false, &area.start, err))
        return false;
    for (unsigned i = 0; i < areas->len; i++) {
        if (overlap(&area, &g_array_index(areas, struct area, i)))
            return emu_fail(err, EMU_INVALID, "the scope names some of its memory twice");
    }
    g_array_append_val(areas, area);
    return true;
}

static bool add_range(const struct game *game, GArray *areas, char *word, char *dots,
                      struct emu_error *err)
{
    struct place place;
    int64_t last = 0;
    *dots = '\0';
    if (!place_parse(word, &place, err) ||
        !text_number(dots + 2, "the end of a range", place.offsets[0], UINT32_MAX, &last, err))
        return false;
    if (place.depth > 0 || place.base == PLACE_VARIABLE)
        return emu_fail(err, EMU_INVALID, "a range starts at an address or at REGION:OFFSET");
    return add_area(game, areas, place.base == PLACE_BUS ? NULL : place.name, place.offsets[0],
                    (uint64_t)(last - place.offsets[0] + 1), err);
}

/* The RAM regions that have none of the flags `unless`; or ram, where there are none. */
static bool add_ram(const struct game *game, GArray *areas, unsigned unless, struct emu_error *err)
{
    unsigned before = areas->len;
    for (unsigned i = 0; i < game->map->regions->len; i++) {
        const struct region *region = map_region_at(game->map, i);
        if (region->flags & REGION_RAM && !(region->flags & unless) &&
            !add_area(game, areas, region->name, 0, region->size, err))
            return false;
    }
    return areas->len > before || add_area(game, areas, "ram", 0, game->map->ram_size, err);
}

static bool add_word(const struct game *game, GArray *areas, char *word, struct emu_error *err)
{
    char *dots = strstr(word, "..");
    if (dots)
        return add_range(game, areas, word, dots, err);
    if (strcmp(word, "ram") == 0)
        return add_area(game, areas, word, 0, game->map->ram_size, err);
    if (strcmp(word, "work") == 0)
        return add_ram(game, areas, REGION_SAVE | REGION_VIDEO, err);
    const struct region *region = map_region(game->map, word, err);
    return region && add_area(game, areas, word, 0, region->size, err);
}

GArray *capture_areas(const struct game *game, const char *scope, struct emu_error *err)
{
    g_autoptr(GArray) areas = g_array_new(FALSE, FALSE, sizeof(struct area));
    g_autofree char *lower = g_ascii_strdown(scope, -1);
    g_auto(GStrv) words = text_words(lower, " \t,");
    bool ok = true;
    if (!words[0] || (!words[1] && strcmp(words[0], "all") == 0))
        ok = add_ram(game, areas, 0, err);
    else
        for (char **word = words; ok && *word; word++)
            ok = add_word(game, areas, *word, err);
    return ok ? g_steal_pointer(&areas) : NULL;
}

size_t capture_size(const GArray *areas)
{
    size_t size = 0;
    for (unsigned i = 0; i < areas->len; i++)
        size += g_array_index(areas, struct area, i).size;
    return size;
}

uint8_t *capture_allocate(size_t size, struct emu_error *err)
{
    uint8_t *data = g_try_malloc0(MAX(size, 1));
    if (!data)
        emu_fail(err, EMU_TOO_BIG, "there is no memory for a capture of %zu bytes", size);
    return data;
}

static bool run(struct game *game, GArray *batch, unsigned flags, struct emu_error *err)
{
    struct access *accesses = (struct access *)(void *)batch->data;
    if (!memory_access(game, accesses, batch->len, flags, err))
        return false;
    for (unsigned i = 0; i < batch->len; i++) {
        if (accesses[i].stopped.stop)
            return emu_span_error(&accesses[i].stopped, err);
    }
    g_array_set_size(batch, 0);
    return true;
}

static bool move(struct game *game, const GArray *areas, struct access next, unsigned flags,
                 struct emu_error *err)
{
    g_autoptr(GArray) batch = g_array_new(FALSE, FALSE, sizeof(struct access));
    size_t total = capture_size(areas);
    size_t at_once = emu_limits(game->emu)->capture;
    size_t planned = 0;
    for (unsigned i = 0; i < areas->len; i++) {
        const struct area *area = &g_array_index(areas, struct area, i);
        next.at = area->start;
        for (size_t left = area->size; left > 0; left -= next.length) {
            next.length = MIN(left, at_once - planned % at_once);
            g_array_append_val(batch, next);
            next.at.address += next.length;
            next.data += next.length;
            planned += next.length;
            if (planned % at_once != 0 && planned < total)
                continue;
            if (!run(game, batch, flags, err))
                return false;
            task_progress(emu_loop(game->emu), planned, total);
        }
    }
    return true;
}

/* Pieces that were asked for again came after their exchange's status, and may be another game's.
 */
static bool read_in_pieces(struct game *game, const GArray *areas, struct access read,
                           struct emu_error *err)
{
    return move(game, areas, read, 0, err) && game_confirm_now(game, err);
}

bool capture_read(struct game *game, const GArray *areas, bool may_pause, uint8_t *data,
                  struct emu_error *err)
{
    err = EMU_ERROR_OR_OWN(err);
    struct access read = {.data = data};
    if (!may_pause)
        return read_in_pieces(game, areas, read, err);
    if (capture_size(areas) <= emu_limits(game->emu)->capture) {
        if (move(game, areas, read, ACCESS_ONE_FRAME, err))
            return true;
        if (err->code != EMU_TORN)
            return false;
    }
    struct scoped_pause pause;
    return scoped_pause_begin(&pause, game->emu, err) &&
           scoped_pause_end(&pause, read_in_pieces(game, areas, read, err), err);
}

/* Appends the stretch of `area` from `start` to `end`, and its bytes. */
static void keep(const struct area *area, const uint8_t *data, size_t start, size_t end,
                 GArray *parts, GByteArray *bytes)
{
    struct area part = *area;
    part.start.address += start;
    part.size = end - start;
    g_array_append_val(parts, part);
    g_byte_array_append(bytes, data + start, (unsigned)part.size);
}

/* Keeps what a write can reach of `area`. The rest must have the right bytes already. */
static bool keep_writable(struct game *game, const struct area *area, const uint8_t *data,
                          GArray *parts, GByteArray *bytes, struct emu_error *err)
{
    const struct stretch *blind = NULL;
    if (area->start.space == EMU_SPACE_MEM)
        blind = map_stretch_over(game->map->quirks.blind, area->start.address, area->size);
    if (!blind || map_check_blind_write(blind, area->start.address, area->size, NULL)) {
        keep(area, data, 0, area->size, parts, bytes);
        return true;
    }
    size_t start = blind->start + MAP_BLIND_REACH - area->start.address;
    size_t end = MIN(blind->start + blind->size - area->start.address, area->size);
    g_autofree uint8_t *now = g_malloc(end);
    struct access read = {.at = area->start, .length = end, .data = now};
    if (!memory_access(game, &read, 1, 0, err))
        return false;
    if (read.stopped.stop)
        return emu_span_error(&read.stopped, err);
    if (start < end && memcmp(now + start, data + start, end - start) != 0)
        return emu_fail(err, EMU_READ_ONLY,
                        "nothing was written: %s:0x%zx..0x%zx has changed, and this core's map "
                        "lets RetroArch only read it; use a save state, or another core",
                        area->base, start, end - 1);
    keep(area, data, 0, MIN(start, end), parts, bytes);
    keep(area, data, end, area->size, parts, bytes);
    return true;
}

static bool write_paused(struct game *game, const GArray *areas, const uint8_t *data,
                         struct emu_error *err)
{
    if (game->map->quirks.blind[0].size == 0)
        return move(game, areas, (struct access){.data = (uint8_t *)data, .write = true}, 0, err);
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(struct area));
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (unsigned i = 0; i < areas->len; i++) {
        const struct area *area = &g_array_index(areas, struct area, i);
        if (!keep_writable(game, area, data, parts, bytes, err))
            return false;
        data += area->size;
    }
    return move(game, parts, (struct access){.data = bytes->data, .write = true}, 0, err);
}

bool capture_write(struct game *game, const GArray *areas, const uint8_t *data,
                   struct emu_error *err)
{
    struct scoped_pause pause;
    if (!emu_may_change(game->emu, err) || !scoped_pause_begin(&pause, game->emu, err))
        return false;
    /* Half of one moment and half of another is the worst that the game could be left with. */
    task_shield(emu_loop(game->emu));
    bool ok = write_paused(game, areas, data, err);
    task_unshield(emu_loop(game->emu));
    return scoped_pause_end(&pause, ok, err);
}

void area_name_place(const struct area *area, size_t offset, GString *out)
{
    char text[sizeof area->base + 16];
    g_snprintf(text, sizeof text, "%s%s0x%" PRIx64, area->base, *area->base ? ":" : "",
               area->offset + offset);
    g_string_append(out, text);
}
