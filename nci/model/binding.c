#include "model/binding.h"

#include "model/compound.h"

#include <math.h>
#include <string.h>

/* Exchanges granted to a running game, beyond one for each pointer and index. */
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

static const char *base_of(const struct place *place)
{
    return place->base == PLACE_BUS ? NULL : place->name;
}

/* NOLINTBEGIN(misc-no-recursion): an index is a binding, and a value has few */
static bool bind_indexes(struct binding *binding, struct emu_error *err)
{
    const struct value_index *indexes = binding->value.indexes;
    for (unsigned i = 0; i < binding->value.index_count; i += 1 + indexes[i].nested) {
        struct value value = {.typed = true,
                              .type = indexes[i].type,
                              .place = indexes[i].place,
                              .index_count = indexes[i].nested};
        memcpy(value.indexes, indexes + i + 1, value.index_count * sizeof *indexes);
        binding->indexes[i] = binding_new(binding->map, &value, false, err);
        if (!binding->indexes[i])
            return false;
    }
    return true;
}

struct binding *binding_new(struct memory_map *map, const struct value *value, bool writing,
                            struct emu_error *err)
{
    if (!compound_check_size(&value->type, err))
        return NULL;
    g_autoptr(binding_t) binding = g_rc_box_new0(struct binding);
    binding->map = map_ref(map);
    binding->value = *value;
    binding->value.type = type_ordered(value->type, map_is_big_endian(map));
    for (unsigned hop = 0; hop < value->place.depth; hop++) {
        struct pointer_type *pointer = &binding->value.place.pointers[hop];
        if (pointer->size == 0)
            pointer->size = map->console ? map->console->pointer : 4;
        if (pointer->order == ORDER_CONSOLE)
            pointer->order = map_is_big_endian(map) ? ORDER_BIG : ORDER_LITTLE;
    }
    binding->bytes = g_malloc0(value->type.size);
    binding->wanted = writing ? g_malloc0(value->type.size) : NULL;
    binding->mask = writing ? g_malloc(value->type.size) : NULL;
    for (unsigned i = 0; writing && i < value->type.size; i++)
        binding->mask[i] = type_mask(&binding->value.type, i);
    binding->known = 1;
    if (!bind_indexes(binding, err) ||
        !locate(binding, base_of(&value->place), 0, 0, &binding->hops[0], err))
        return NULL;
    return g_steal_pointer(&binding);
}

struct binding *binding_copy(const struct binding *binding, struct emu_error *err)
{
    struct binding *copy = binding_new(binding->map, &binding->value, binding->wanted, err);
    if (copy && copy->wanted) {
        memcpy(copy->wanted, binding->wanted, binding->value.type.size);
        memcpy(copy->mask, binding->mask, binding->value.type.size);
    }
    return copy;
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
    g_free(binding->mask);
    for (unsigned i = 0; i < VALUE_INDEX_LIMIT; i++)
        g_clear_pointer(&binding->indexes[i], binding_unref);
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
    for (unsigned i = 0; i < binding->value.index_count; i++) {
        if (binding->indexes[i])
            binding_plan(binding->indexes[i], accesses);
    }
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

/* Adds what its indexes make of each of its place's offsets to `shifts`. */
static enum binding_state take_indexes(struct binding *binding, int64_t *shifts)
{
    for (unsigned i = 0; i < binding->value.index_count; i++) {
        const struct value_index *index = &binding->value.indexes[i];
        const struct binding *source = binding->indexes[i];
        if (!source)
            continue;
        if (source->state != BINDING_SETTLED) {
            binding->failure = source->failure;
            return source->state;
        }
        double number = type_number(&source->value.type, source->bytes);
        if (isnan(number) || number < 0 || number >= index->count) {
            emu_fail(&binding->failure, EMU_RANGE,
                     "the index is %.0f just now, and must be from 0 to %u", number,
                     index->count - 1);
            return BINDING_FAILED;
        }
        shifts[index->level] += (int64_t)number * index->stride;
    }
    return BINDING_SETTLED;
}

/* Whether hops[0], as it was just read, is where the indexes lead. */
static enum binding_state follow_indexes(struct binding *binding, int64_t *shifts)
{
    enum binding_state state = take_indexes(binding, shifts);
    if (state != BINDING_SETTLED || binding->value.index_count == 0)
        return state;
    struct location first;
    if (!locate(binding, base_of(&binding->value.place), shifts[0], 0, &first, &binding->failure))
        return BINDING_FAILED;
    if (is_same_location(first, binding->hops[0]))
        return BINDING_SETTLED;
    binding->hops[0] = first;
    binding->known = 1;
    return BINDING_UNSETTLED;
}

static enum binding_state follow(struct binding *binding, const struct access *accesses)
{
    const struct place *place = &binding->value.place;
    int64_t shifts[VALUE_POINTER_LIMIT + 1] = {0};
    enum binding_state state = follow_indexes(binding, shifts);
    if (state != BINDING_SETTLED)
        return state;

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
        struct type stored = {.size = place->pointers[hop].size,
                              .order = place->pointers[hop].order};
        uint32_t pointer = type_raw(&stored, binding->pointers[hop]);
        if (pointer == 0) {
            emu_fail(&binding->failure, EMU_UNMAPPED, "the pointer is null");
            return BINDING_FAILED;
        }
        if (!locate(binding, NULL, pointer + shifts[hop + 1], hop + 1, &next, &binding->failure))
            return BINDING_FAILED;
        if (hop + 1 == planned || !is_same_location(next, binding->hops[hop + 1])) {
            binding->hops[binding->known++] = next;
            return BINDING_UNSETTLED;
        }
    }
}

void binding_digest(struct binding *binding, const GArray *accesses)
{
    for (unsigned i = 0; i < binding->value.index_count; i++) {
        if (binding->indexes[i])
            binding_digest(binding->indexes[i], accesses);
    }
    binding->fresh = true;
    binding->state =
        follow(binding, &g_array_index(accesses, struct access, binding->first_access));
}
/* NOLINTEND(misc-no-recursion) */

bool binding_moves(const struct binding *binding)
{
    return binding->value.place.depth > 0 || binding->value.index_count > 0;
}

bool binding_want(struct binding *binding, const char *text, struct emu_error *err)
{
    const struct type *type = &binding->value.type;
    if (type_is_compound(type))
        return compound_encode(type, text, binding->wanted, binding->mask, err);
    return type_encode(type, text, binding->wanted, err);
}

bool binding_shares_bytes(const struct binding *binding)
{
    for (unsigned i = 0; binding->mask && i < binding->value.type.size; i++) {
        if (binding->mask[i] != 0 && binding->mask[i] != UINT8_MAX)
            return true;
    }
    return false;
}

bool binding_needs_reading(const struct binding *binding)
{
    return binding_moves(binding) || binding_shares_bytes(binding);
}

/* Only the first `count` of `accesses` are other values'. */
static void merge_bits(struct binding *binding, unsigned byte, const GArray *accesses,
                       unsigned count)
{
    struct location at = binding->hops[binding->value.place.depth];
    uint8_t others = binding->bytes[byte];
    for (unsigned i = 0; i < count; i++) {
        const struct access *earlier = &g_array_index(accesses, struct access, i);
        uint64_t inside = at.address + byte - earlier->at.address;
        if (earlier->write && earlier->at.space == at.space && inside < earlier->length)
            others = earlier->data[inside];
    }
    uint8_t mask = binding->mask[byte];
    binding->wanted[byte] = (uint8_t)((binding->wanted[byte] & mask) | (others & ~mask));
}

void binding_plan_write(struct binding *binding, GArray *accesses)
{
    const uint8_t *mask = binding->mask;
    unsigned size = binding->value.type.size;
    unsigned earlier = accesses->len;
    for (unsigned start = 0, end = 0; start < size; start = end + 1) {
        for (end = start; end < size && mask[end]; end++) {
            if (mask[end] != UINT8_MAX)
                merge_bits(binding, end, accesses, earlier);
        }
        struct access access = {.at = binding->hops[binding->value.place.depth],
                                .length = end - start,
                                .data = binding->wanted + start,
                                .write = true};
        access.at.address += start;
        if (access.length > 0)
            g_array_append_val(accesses, access);
    }
}

/* At most this many exchanges find its place in a game that stands still. */
static unsigned count_steps(const struct value *value)
{
    unsigned steps = value->place.depth;
    for (unsigned i = 0; i < value->index_count; i++)
        steps += 1 + value->indexes[i].place.depth;
    return steps;
}

bool bindings_follow(const GPtrArray *bindings, exchange_fn *exchange, void *data,
                     struct emu_error *err)
{
    unsigned deepest = 0;
    for (unsigned i = 0; i < bindings->len; i++)
        deepest = MAX(deepest, count_steps(&((struct binding *)bindings->pdata[i])->value));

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
    return emu_fail(err, EMU_TORN, "the pointer or index keeps changing; pause the game first");
}
