#include "model/binding.h"

/* Exchanges granted to a running game, beyond one for each pointer. */
#define SPARE_ROUNDS 3

static size_t size_at(const struct binding *binding, unsigned hop)
{
    const struct value *value = &binding->value;
    return hop < value->place.depth ? value->place.pointers[hop].size : value->type.size;
}

static bool locate(const struct binding *binding, const char *base, int64_t address, unsigned hop,
                   struct location *location, struct emu_error *err)
{
    const struct place *place = &binding->value.place;
    bool writing = binding->wanted && hop == place->depth;
    size_t size = size_at(binding, hop);
    address += place->offsets[hop];
    if (!map_locate(binding->map, base, address, size, writing, location, err))
        return false;
    /* Banked ROM is no region on the bus, and would be refused only after other values landed. */
    const struct region_spec *rom =
        writing && !base ? console_rom_at(binding->map->console, (uint64_t)address, size) : NULL;
    return !rom || emu_fail(err, EMU_READ_ONLY, "%s is read-only", rom->name);
}

struct binding *binding_new(struct memory_map *map, const struct value *value, bool writing,
                            struct emu_error *err)
{
    g_autoptr(binding_t) binding = g_rc_box_new0(struct binding);
    binding->map = map_ref(map);
    binding->value = *value;
    binding->value.type = type_ordered(value->type, map_is_big_endian(map));
    for (unsigned hop = 0; hop < value->place.depth; hop++) {
        struct type *pointer = &binding->value.place.pointers[hop];
        if (pointer->size == 0)
            pointer->size = map->console ? map->console->pointer : 4;
        *pointer = type_ordered(*pointer, map_is_big_endian(map));
    }
    binding->bytes = g_malloc0(value->type.size);
    binding->wanted = writing ? g_malloc0(value->type.size) : NULL;
    binding->known = 1;
    const char *base = value->place.base == PLACE_BUS ? NULL : value->place.name;
    return locate(binding, base, 0, 0, &binding->hops[0], err) ? g_steal_pointer(&binding) : NULL;
}

struct binding *binding_ref(struct binding *binding)
{
    return g_rc_box_acquire(binding);
}

static void binding_clear(void *data)
{
    struct binding *binding = data;
    map_unref(binding->map);
    g_free(binding->bytes);
    g_free(binding->wanted);
}

void binding_unref(struct binding *binding)
{
    g_rc_box_release_full(binding, binding_clear);
}

GPtrArray *bindings_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)binding_unref);
}

void binding_plan(struct binding *binding, GArray *accesses)
{
    binding->fresh = false;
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

static enum binding_state follow(struct binding *binding, const struct access *accesses)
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
        if (pointer == 0) {
            emu_fail(&binding->failure, EMU_UNMAPPED, "the pointer is null");
            return BINDING_FAILED;
        }
        if (!locate(binding, NULL, pointer, hop + 1, &next, &binding->failure))
            return BINDING_FAILED;
        if (hop + 1 == planned || !is_same_location(next, binding->hops[hop + 1])) {
            binding->hops[binding->known++] = next;
            return BINDING_UNSETTLED;
        }
    }
}

void binding_digest(struct binding *binding, const GArray *accesses)
{
    binding->fresh = true;
    binding->state =
        follow(binding, &g_array_index(accesses, struct access, binding->first_access));
}

bool binding_needs_reading(const struct binding *binding)
{
    return binding->value.place.depth > 0 || binding->value.type.kind == TYPE_BIT;
}

void binding_plan_write(struct binding *binding, GArray *accesses)
{
    uint8_t *bytes = binding->wanted;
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

bool bindings_follow(const GPtrArray *bindings, exchange_fn *exchange, void *data,
                     struct emu_error *err)
{
    unsigned deepest = 0;
    for (unsigned i = 0; i < bindings->len; i++)
        deepest = MAX(deepest, ((struct binding *)bindings->pdata[i])->value.place.depth);

    g_autoptr(GArray) accesses =
        g_array_sized_new(FALSE, FALSE, sizeof(struct access), bindings->len);
    for (unsigned round = 0; round < deepest + SPARE_ROUNDS; round++) {
        g_array_set_size(accesses, 0);
        for (unsigned i = 0; i < bindings->len; i++)
            binding_plan(bindings->pdata[i], accesses);
        if (!exchange(data, (struct access *)(void *)accesses->data, accesses->len, err))
            return false;

        bool at_rest = true;
        for (unsigned i = 0; i < bindings->len; i++) {
            struct binding *binding = bindings->pdata[i];
            binding_digest(binding, accesses);
            at_rest &= binding->state != BINDING_UNSETTLED;
        }
        if (at_rest)
            return true;
    }
    return emu_fail(err, EMU_TORN, "the pointer keeps changing; pause the game first");
}
