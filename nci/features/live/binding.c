#include "features/live/binding.h"

#include "emulator/scoped_pause.h"
#include "features/store/variables.h"

/* Exchanges granted to a running game, beyond one for each pointer. */
#define SPARE_ROUNDS 3

static size_t size_at(const struct binding *binding, unsigned hop)
{
    const struct value *value = &binding->value;
    return hop < value->place.depth ? value->place.pointers[hop].size : value->type.size;
}

static bool locate(const struct binding *binding, const struct game *game, const char *base,
                   int64_t address, unsigned hop, struct location *location, struct emu_error *err)
{
    const struct place *place = &binding->value.place;
    bool writing = binding->writing && hop == place->depth;
    size_t size = size_at(binding, hop);
    address += place->offsets[hop];
    if (!map_locate(game->map, base, address, size, writing, location, err))
        return false;
    /* Banked ROM is no region on the bus, and would be refused only after other values landed. */
    const struct region_spec *rom =
        writing && !base ? console_rom_at(game->map->console, (uint64_t)address, size) : NULL;
    return !rom || emu_fail(err, EMU_READ_ONLY, "%s is read-only", rom->name);
}

struct binding *binding_new(struct session *session, const struct game *game, const char *text,
                            bool writing, struct emu_error *err)
{
    g_autoptr(binding_t) binding = g_new0(struct binding, 1);
    struct value *value = &binding->value;
    if (!variables_resolve(session, game, text, value, err))
        return NULL;
    value->type = type_ordered(value->type, map_is_big_endian(game->map));
    for (unsigned hop = 0; hop < value->place.depth; hop++) {
        struct type *pointer = &value->place.pointers[hop];
        if (pointer->size == 0)
            pointer->size = game->map->console ? game->map->console->pointer : 4;
        *pointer = type_ordered(*pointer, map_is_big_endian(game->map));
    }
    binding->writing = writing;
    binding->bytes = g_malloc0(value->type.size);
    binding->known = 1;
    const char *base = value->place.base == PLACE_BUS ? NULL : value->place.name;
    return locate(binding, game, base, 0, 0, &binding->hops[0], err) ? g_steal_pointer(&binding)
                                                                     : NULL;
}

struct binding *binding_load(struct session *session, const struct game *game, const char *text,
                             bool writing, struct emu_error *err)
{
    if (!variables_prepare(session, game, text, err))
        return NULL;
    return binding_new(session, game, text, writing, err);
}

void binding_free(struct binding *binding)
{
    g_free(binding->bytes);
    g_free(binding);
}

void binding_plan(struct binding *binding, GArray *accesses)
{
    binding->first_access = accesses->len;
    for (unsigned hop = 0; hop < binding->known; hop++) {
        struct access access = {
            .at = binding->hops[hop],
            .length = size_at(binding, hop),
            .data = hop < binding->value.place.depth ? binding->pointers[hop] : binding->bytes,
        };
        g_array_append_val(accesses, access);
    }
}

static bool is_same_location(struct location a, struct location b)
{
    return a.space == b.space && a.address == b.address;
}

static enum binding_state follow(struct binding *binding, const struct game *game,
                                 const struct access *accesses)
{
    const struct place *place = &binding->value.place;
    unsigned planned = binding->known;
    for (unsigned hop = 0;; hop++) {
        binding->known = hop + 1;
        if (accesses[hop].stopped.stop) {
            emu_span_error(&accesses[hop].stopped, &binding->failure);
            return BINDING_FAILED;
        }
        if (hop == place->depth)
            return BINDING_SETTLED;

        struct location next;
        uint32_t pointer = type_raw(&place->pointers[hop], binding->pointers[hop]);
        if (pointer == 0 ? !emu_fail(&binding->failure, EMU_UNMAPPED, "the pointer is null")
                         : !locate(binding, game, NULL, pointer, hop + 1, &next, &binding->failure))
            return BINDING_FAILED;
        if (hop + 1 == planned || !is_same_location(next, binding->hops[hop + 1])) {
            binding->hops[binding->known++] = next;
            return BINDING_UNSETTLED;
        }
    }
}

void binding_digest(struct binding *binding, const struct game *game, const GArray *accesses)
{
    binding->state =
        follow(binding, game, &g_array_index(accesses, struct access, binding->first_access));
}

bool binding_needs_reading(const struct binding *binding)
{
    return binding->value.place.depth > 0 || binding->value.type.kind == TYPE_BIT;
}

void binding_plan_write(const struct binding *binding, uint8_t *bytes, GArray *accesses)
{
    const struct value *value = &binding->value;
    struct access access = {.at = binding->hops[value->place.depth],
                            .length = value->type.size,
                            .data = bytes,
                            .write = true};
    if (value->type.kind == TYPE_BIT) {
        uint8_t others = binding->bytes[0];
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

static bool read_once(struct game *game, const GPtrArray *bindings, unsigned flags, bool *settled,
                      struct emu_error *err)
{
    g_autoptr(GArray) accesses = g_array_new(FALSE, FALSE, sizeof(struct access));
    for (unsigned i = 0; i < bindings->len; i++)
        binding_plan(bindings->pdata[i], accesses);
    if (!memory_access(game, (struct access *)(void *)accesses->data, accesses->len, flags, err))
        return false;

    *settled = true;
    for (unsigned i = 0; i < bindings->len; i++) {
        struct binding *binding = bindings->pdata[i];
        binding_digest(binding, game, accesses);
        if (binding->state == BINDING_FAILED) {
            *err = binding->failure;
            return false;
        }
        *settled &= binding->state == BINDING_SETTLED;
    }
    return true;
}

static bool read_until_settled(struct game *game, const GPtrArray *bindings, unsigned flags,
                               struct emu_error *err)
{
    unsigned rounds = SPARE_ROUNDS;
    for (unsigned i = 0; i < bindings->len; i++)
        rounds =
            MAX(rounds, ((struct binding *)bindings->pdata[i])->value.place.depth + SPARE_ROUNDS);
    for (bool settled = false; !settled; rounds--) {
        if (rounds == 0)
            return emu_fail(err, EMU_TORN, "the pointer keeps changing; pause the game first");
        if (!read_once(game, bindings, flags, &settled, err))
            return false;
    }
    return true;
}

bool bindings_settle(struct game *game, const GPtrArray *bindings, struct emu_error *err)
{
    struct scoped_pause pause;
    if (read_until_settled(game, bindings, ACCESS_ONE_FRAME, err))
        return true;
    return err->code == EMU_TORN && scoped_pause_begin(&pause, game->emu, NULL) &&
           scoped_pause_end(&pause, read_until_settled(game, bindings, 0, err), err);
}
