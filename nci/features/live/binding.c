#include "features/live/binding.h"

#include "emulator/scoped_pause.h"
#include "features/store/variables.h"

/* Exchanges granted to a running game, beyond one for each pointer. */
#define SPARE_ROUNDS 3

static size_t size_at(const struct tracker *tracker, unsigned hop)
{
    const struct value *value = &tracker->value;
    return hop < value->place.depth ? value->place.pointers[hop].size : value->type.size;
}

static bool locate(const struct tracker *tracker, const struct game *game, const char *base,
                   int64_t address, unsigned hop, struct location *location, struct emu_error *err)
{
    const struct place *place = &tracker->value.place;
    bool writing = tracker->writing && hop == place->depth;
    size_t size = size_at(tracker, hop);
    address += place->offsets[hop];
    if (!game_locate(game, base, address, size, writing, location, err))
        return false;
    /* Banked ROM is no region on the bus, and would be refused only after other values landed. */
    const struct region_spec *rom =
        writing && !base ? console_rom_at(game->console, (uint64_t)address, size) : NULL;
    return !rom || emu_fail(err, EMU_READ_ONLY, "%s is read-only", rom->name);
}

struct tracker *tracker_new(struct session *session, const struct game *game, const char *text,
                            bool writing, struct emu_error *err)
{
    g_autoptr(tracker_t) tracker = g_new0(struct tracker, 1);
    struct value *value = &tracker->value;
    if (!variables_resolve(session, game, text, value, err))
        return NULL;
    value->type = type_ordered(value->type, game_is_big_endian(game));
    for (unsigned hop = 0; hop < value->place.depth; hop++) {
        struct type *pointer = &value->place.pointers[hop];
        if (pointer->size == 0)
            pointer->size = game->console ? game->console->pointer : 4;
        *pointer = type_ordered(*pointer, game_is_big_endian(game));
    }
    tracker->writing = writing;
    tracker->bytes = g_malloc0(value->type.size);
    tracker->known = 1;
    const char *base = value->place.base == PLACE_BUS ? NULL : value->place.name;
    return locate(tracker, game, base, 0, 0, &tracker->hops[0], err) ? g_steal_pointer(&tracker)
                                                                     : NULL;
}

void tracker_free(struct tracker *tracker)
{
    g_free(tracker->bytes);
    g_free(tracker);
}

void tracker_plan(struct tracker *tracker, GArray *accesses)
{
    tracker->first_access = accesses->len;
    for (unsigned hop = 0; hop < tracker->known; hop++) {
        struct access access = {
            .at = tracker->hops[hop],
            .length = size_at(tracker, hop),
            .data = hop < tracker->value.place.depth ? tracker->pointers[hop] : tracker->bytes,
        };
        g_array_append_val(accesses, access);
    }
}

static bool is_same_location(struct location a, struct location b)
{
    return a.space == b.space && a.address == b.address;
}

static enum tracker_state follow(struct tracker *tracker, const struct game *game,
                                 const struct access *accesses)
{
    const struct place *place = &tracker->value.place;
    unsigned planned = tracker->known;
    for (unsigned hop = 0;; hop++) {
        tracker->known = hop + 1;
        if (accesses[hop].stopped.stop) {
            emu_span_error(&accesses[hop].stopped, &tracker->failure);
            return TRACKER_FAILED;
        }
        if (hop == place->depth)
            return TRACKER_SETTLED;

        struct location next;
        uint32_t pointer = type_raw(&place->pointers[hop], tracker->pointers[hop]);
        if (pointer == 0 ? !emu_fail(&tracker->failure, EMU_UNMAPPED, "the pointer is null")
                         : !locate(tracker, game, NULL, pointer, hop + 1, &next, &tracker->failure))
            return TRACKER_FAILED;
        if (hop + 1 == planned || !is_same_location(next, tracker->hops[hop + 1])) {
            tracker->hops[tracker->known++] = next;
            return TRACKER_UNSETTLED;
        }
    }
}

void tracker_digest(struct tracker *tracker, const struct game *game, const GArray *accesses)
{
    tracker->state =
        follow(tracker, game, &g_array_index(accesses, struct access, tracker->first_access));
}

bool tracker_needs_reading(const struct tracker *tracker)
{
    return tracker->value.place.depth > 0 || tracker->value.type.kind == TYPE_BIT;
}

void tracker_plan_write(const struct tracker *tracker, uint8_t *bytes, GArray *accesses)
{
    const struct value *value = &tracker->value;
    struct access access = {.at = tracker->hops[value->place.depth],
                            .length = value->type.size,
                            .data = bytes,
                            .write = true};
    if (value->type.kind == TYPE_BIT) {
        uint8_t others = tracker->bytes[0];
        for (unsigned i = 0; i < accesses->len; i++) {
            const struct access *earlier = &g_array_index(accesses, struct access, i);
            uint64_t inside = access.at.address - earlier->at.address;
            if (earlier->write && earlier->at.space == access.at.space && inside < earlier->length)
                others = earlier->data[inside];
        }
        uint8_t mask = type_mask(&value->type);
        bytes[0] = (uint8_t)((bytes[0] & mask) | (others & ~mask));
    }
    g_array_append_val(accesses, access);
}

static bool read_once(struct game *game, const GPtrArray *trackers, unsigned flags, bool *settled,
                      struct emu_error *err)
{
    g_autoptr(GArray) accesses = g_array_new(FALSE, FALSE, sizeof(struct access));
    for (unsigned i = 0; i < trackers->len; i++)
        tracker_plan(trackers->pdata[i], accesses);
    if (!access_run(game, (struct access *)(void *)accesses->data, accesses->len, flags, err))
        return false;

    *settled = true;
    for (unsigned i = 0; i < trackers->len; i++) {
        struct tracker *tracker = trackers->pdata[i];
        tracker_digest(tracker, game, accesses);
        if (tracker->state == TRACKER_FAILED) {
            *err = tracker->failure;
            return false;
        }
        *settled &= tracker->state == TRACKER_SETTLED;
    }
    return true;
}

static bool read_until_settled(struct game *game, const GPtrArray *trackers, unsigned flags,
                               struct emu_error *err)
{
    unsigned rounds = SPARE_ROUNDS;
    for (unsigned i = 0; i < trackers->len; i++)
        rounds =
            MAX(rounds, ((struct tracker *)trackers->pdata[i])->value.place.depth + SPARE_ROUNDS);
    for (bool settled = false; !settled; rounds--) {
        if (rounds == 0)
            return emu_fail(err, EMU_TORN, "the pointer keeps changing; pause the game first");
        if (!read_once(game, trackers, flags, &settled, err))
            return false;
    }
    return true;
}

bool trackers_settle(struct game *game, const GPtrArray *trackers, struct emu_error *err)
{
    struct stillness stillness;
    if (read_until_settled(game, trackers, ACCESS_ONE_FRAME, err))
        return true;
    return err->code == EMU_TORN && stillness_begin(&stillness, game->emu, NULL) &&
           stillness_end(&stillness, read_until_settled(game, trackers, 0, err), err);
}
