/* Pointer scans on each console's pointers and mirrors. The reference tries every offset after
 * every pointer, and each result is also followed as any other PLACE is. */
#include "features/search/chains.h"
#include "model/binding.h"
#include "unit.h"

#include <string.h>

#define AREAS 3
#define AREA_SIZE 72
#define ROUNDS 40

struct world {
    GRand *random;
    struct loop *loop;
    struct memory_map *map;
    uint8_t data[AREAS * AREA_SIZE];
    struct pointer_view view;
    const char *prefix;
    unsigned depth;
    uint32_t reach;
    struct location target;
};

static uint32_t pick(const struct world *world, uint32_t count)
{
    return (uint32_t)g_rand_int_range(world->random, 0, (int)count);
}

static const struct area *area_at(const struct world *world, unsigned index)
{
    return &g_array_index(world->view.areas, struct area, index);
}

/* Where the bytes are in `data`, or -1. */
static int find_bytes(const struct world *world, struct location at, size_t length)
{
    for (unsigned i = 0; i < AREAS; i++) {
        uint64_t inside = at.address - area_at(world, i)->start.address;
        if (at.space == area_at(world, i)->start.space && inside <= AREA_SIZE - length)
            return (int)((uint64_t)i * AREA_SIZE + inside);
    }
    return -1;
}

/* Main RAM's start and end, and between them where a mirror of only a part of it ends. */
static void lay_out(struct world *world, const struct console *console, int space)
{
    const struct region_spec *spec = console->regions;
    while (!(spec->flags & REGION_MAIN))
        spec++;
    world->map = map_new();
    world->map->console = console;
    map_add_region(world->map, spec,
                   (struct location){space, space == EMU_SPACE_MEM ? spec->bus : 0, 1}, spec->size);

    uint32_t edge = spec->size / 2;
    if (console->mirrors && console->mirrors->size < spec->size)
        edge = console->mirrors->size;
    const uint32_t offsets[AREAS] = {0, edge - 33, spec->size - AREA_SIZE};
    world->view.areas = g_array_new(FALSE, FALSE, sizeof(struct area));
    for (unsigned i = 0; i < AREAS; i++) {
        struct area area = {.offset = offsets[i], .size = AREA_SIZE};
        g_strlcpy(area.base, spec->name, sizeof area.base);
        g_assert_true(
            map_locate(world->map, spec->name, offsets[i], AREA_SIZE, false, &area.start, NULL));
        g_array_append_val(world->view.areas, area);
    }
    world->view.map = world->map;
    world->view.data = world->data;
    world->view.windows = bus_windows(world->map, world->view.areas);
}

/* One in or near an area, often by way of a mirror. */
static uint32_t random_address(const struct world *world)
{
    uint32_t address = map_region_at(world->map, 0)->bus +
                       (uint32_t)area_at(world, pick(world, AREAS))->offset +
                       pick(world, AREA_SIZE + 8) - 8;
    for (const struct mirror *mirror = world->map->console->mirrors; mirror && mirror->size;
         mirror++) {
        if (pick(world, 2) && address + 8 - mirror->target < mirror->period + 8)
            return mirror->start + (address - mirror->target) +
                   mirror->period * pick(world, MAX(mirror->size / mirror->period, 1));
    }
    return address;
}

static void plant(struct world *world, unsigned count)
{
    unsigned size = world->view.type.size;
    while (count-- > 0) {
        uint32_t address = pick(world, 10) ? random_address(world) : 0;
        unsigned area = pick(world, AREAS);
        size_t offset = pick(world, AREA_SIZE - size + 1);
        size_t beyond = (area_at(world, area)->offset + offset) % world->view.align;
        offset -= beyond <= offset && pick(world, 8) ? beyond : 0;
        for (unsigned i = 0; i < size; i++) {
            unsigned byte = world->view.type.order == ORDER_BIG ? size - 1 - i : i;
            world->data[(size_t)area * AREA_SIZE + offset + byte] = (uint8_t)(address >> 8 * i);
        }
    }
}

static bool is_target(const struct world *world, struct location at)
{
    return at.space == world->target.space && at.address == world->target.address;
}

static bool is_aligned(const struct world *world, int start)
{
    uint64_t offset = area_at(world, (unsigned)start / AREA_SIZE)->offset;
    return (offset + (unsigned)start % AREA_SIZE) % world->view.align == 0;
}

/* Adds every chain that goes on from the pointer at `start`, whose PLACE is `place`. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as a chain */
static void walk(const struct world *world, int start, const char *place, unsigned depth,
                 GHashTable *found)
{
    unsigned size = world->view.type.size;
    uint32_t raw = type_raw(&world->view.type, world->data + start);
    uint32_t bank = world->view.bank;
    for (uint32_t offset = bank; raw != 0 && offset <= bank + world->reach; offset++) {
        struct location at;
        if (map_unmirror(world->map, raw + offset) !=
                map_unmirror(world->map, raw + bank) + (offset - bank) ||
            !map_locate(world->map, NULL, (int64_t)raw + offset, 1, false, &at, NULL))
            continue;
        g_autofree char *next = g_strdup_printf("[%s%s]+0x%x", world->prefix, place, offset);
        if (is_target(world, at))
            g_hash_table_add(found, g_strdup(next));
        if (depth == 1 ||
            !map_locate(world->map, NULL, (int64_t)raw + offset, size, false, &at, NULL))
            continue;
        int inner = find_bytes(world, at, size);
        if (inner >= 0 && is_aligned(world, inner))
            walk(world, inner, next, depth - 1, found);
    }
}

static GHashTable *reference(const struct world *world)
{
    GHashTable *found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned start = 0; start < AREAS * AREA_SIZE; start++) {
        const struct area *area = area_at(world, start / AREA_SIZE);
        g_autofree char *place =
            g_strdup_printf("%s:0x%x", area->base, (unsigned)area->offset + start % AREA_SIZE);
        if (start % AREA_SIZE + world->view.type.size <= AREA_SIZE && is_aligned(world, (int)start))
            walk(world, (int)start, place, world->depth, found);
    }
    return found;
}

static bool exchange(void *data, struct access *accesses, size_t count, struct emu_error *err)
{
    const struct world *world = data;
    for (size_t i = 0; i < count; i++) {
        int start = find_bytes(world, accesses[i].at, accesses[i].length);
        if (start < 0)
            accesses[i].stopped.stop = EMU_UNMAPPED;
        else
            memcpy(accesses[i].data, world->data + start, accesses[i].length);
    }
    return true;
}

static bool resolves(struct world *world, const char *place)
{
    g_autofree char *text = g_strconcat("u8@", place, NULL);
    struct value value;
    g_assert_true(value_parse(text, &value, NULL));
    struct binding *binding = binding_new(world->map, &value, false, NULL);
    g_assert_nonnull(binding);
    g_autoptr(GPtrArray) bindings = bindings_new();
    g_ptr_array_add(bindings, binding);
    g_assert_true(bindings_follow(bindings, exchange, world, NULL));
    return binding->state == BINDING_SETTLED && is_target(world, binding->hops[binding->known - 1]);
}

/* Grows with the number of pointers. */
static size_t depth_of(const char *place)
{
    return (size_t)(strrchr(place, '[') - place);
}

/* The chains are exactly those of `expected`, the shortest first, and each resolves. */
static void compare(struct world *world, struct chains *chains, GHashTable *expected)
{
    g_autoptr(results_t) results = chains_list(chains, world->prefix);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    size_t depth = 0;
    while (results->next(results, g_string_truncate(line, 0))) {
        const char *place = g_strchomp(line->str);
        if (!g_hash_table_contains(expected, place) || !resolves(world, place))
            g_error("%s: %s is no chain", world->map->console->id, place);
        g_assert_true(g_hash_table_add(seen, g_strdup(place)));
        g_assert_cmpuint(depth_of(place), >=, depth);
        depth = depth_of(place);
    }
    g_assert_cmpuint(g_hash_table_size(seen), ==, g_hash_table_size(expected));
    g_assert_cmpuint(results->count, ==, g_hash_table_size(expected));
}

static uint32_t target_address(const struct world *world)
{
    uint32_t address = 0;
    g_assert_true(bus_address_of(world->map, world->target, &address));
    return address;
}

static gboolean is_lost(void *place, void *unused, void *world)
{
    return !resolves(world, place);
}

struct tally {
    uint64_t found, kept, lost;
};

static void scan_twice(struct world *world, struct tally *tally)
{
    memset(world->data, 0, sizeof world->data);
    plant(world, 30);
    world->depth = 1 + pick(world, 4);
    world->reach = pick(world, 4) ? pick(world, 24) : 0;
    world->target = area_at(world, pick(world, AREAS))->start;
    world->target.address += pick(world, AREA_SIZE - 1);

    g_autoptr(GHashTable) expected = reference(world);
    struct chains *chains = chains_find(world->loop, &world->view, target_address(world),
                                        world->depth, world->reach, NULL);
    compare(world, chains, expected);
    tally->found += chains_count(chains);

    for (int again = 0; again < 2; again++) {
        /* The thing stays, or moves a byte on together with some pointers. */
        size_t lowest = world->view.type.order == ORDER_BIG ? world->view.type.size - 1 : 0;
        bool moves = again == 0 && pick(world, 2);
        world->target.address += moves;
        for (size_t at = lowest; moves && at < sizeof world->data; at++)
            world->data[at] = (uint8_t)(world->data[at] + (pick(world, 4) == 0));
        plant(world, 4);

        tally->lost += g_hash_table_foreach_remove(expected, is_lost, world);
        struct chains *kept =
            chains_narrow(world->loop, chains, &world->view, target_address(world), NULL);
        compare(world, kept, expected);
        tally->kept += chains_count(kept);
        chains_unref(chains);
        chains = kept;
    }
    chains_unref(chains);
}

static void try_console(struct world *world, const struct console *console, unsigned size)
{
    struct tally tally = {0};
    for (int round = 0; round < ROUNDS; round++) {
        lay_out(world, console, round % 2 ? EMU_SPACE_MEM : EMU_SPACE_RAM);
        world->view.type = type_ordered((struct type){.size = size}, console->big_endian);
        world->view.align = 1U << pick(world, 3);
        world->prefix = size == console->pointer ? "" : "u16@";
        scan_twice(world, &tally);
        g_array_unref(world->view.areas);
        g_array_unref(world->view.windows);
        map_unref(world->map);
    }
    /* Agreeing on nothing would prove nothing. */
    if (tally.found == 0 || tally.kept == 0 || tally.lost == 0)
        g_error("%s was not put to the test", console->id);
}

static void try_every_console(void *data)
{
    struct world *world = data;
    for (size_t i = 0; console_at(i) && console_at(i)->regions; i++)
        try_console(world, console_at(i), console_at(i)->pointer);
    try_console(world, console_find("super_nes"), 2);
    world->view.bank = 0x7e0000;
    try_console(world, console_find("super_nes"), 2);
    world->view.bank = 0xff0000;
    try_console(world, console_find("mega_drive"), 2);
}

static void in_task(task_fn *test)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct world world = {.random = random, .loop = loop_new()};
    loop_run(world.loop, test, &world);
    loop_free(world.loop);
}

static void test_every_console_agrees_with_the_reference(void **state)
{
    in_task(try_every_console);
}

/* 64 KiB of an unknown console's bus, in which every word points to the first. */
static struct chains *scan_crowd(struct world *world, unsigned depth, uint32_t reach,
                                 struct emu_error *err)
{
    enum {
        START = 0x10000,
        SIZE = 0x10000
    };
    g_autofree uint8_t *data = g_malloc0(SIZE);
    for (size_t at = 2; at < SIZE; at += 4)
        data[at] = 1;
    struct memory_map *map = map_new();
    g_autoptr(GArray) areas = g_array_new(FALSE, FALSE, sizeof(struct area));
    struct area area = {.offset = START, .size = SIZE, .start = {EMU_SPACE_MEM, START, 1}};
    g_array_append_val(areas, area);
    g_autoptr(GArray) windows = bus_windows(map, areas);
    struct pointer_view view = {map, areas, windows, data, {.size = 4, .order = ORDER_LITTLE},
                                4,   0};
    struct chains *chains = chains_find(world->loop, &view, START, depth, reach, err);
    map_unref(map);
    return chains;
}

static void try_limits(void *data)
{
    struct world *world = data;
    struct emu_error err;
    /* 257 of the 16,384 pointers are within reach of them all. */
    struct chains *chains = scan_crowd(world, 2, 0x400, &err);
    g_assert_cmpuint(chains_count(chains), ==, 16384 + 257 * 16384);
    chains_unref(chains);

    g_assert_null(scan_crowd(world, 2, 0x10000, &err));
    g_assert_cmpint(err.code, ==, EMU_TOO_BIG);
    g_assert_null(scan_crowd(world, 3, 0x100, &err));
    g_assert_cmpint(err.code, ==, EMU_TOO_BIG);

    task_cancel(task_current(world->loop));
    g_assert_null(scan_crowd(world, 2, 0x400, &err));
    g_assert_cmpint(err.code, ==, EMU_INTERRUPTED);
}

static void test_a_scan_stops_at_its_limits_and_when_interrupted(void **state)
{
    in_task(try_limits);
}

static void test_a_bank_beyond_the_bus_has_no_address(void **state)
{
    struct memory_map *map = map_new();
    map->console = console_find("game_boy");
    const struct region_spec *banks = console_region(map->console, "wramx");
    struct location start = {EMU_SPACE_MEM, banks->bus, 1};
    map_add_region(map, banks, start, banks->size);
    assert_false(bus_address_of(map, start, &(uint32_t){0}));
    map_unref(map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_console_agrees_with_the_reference),
        cmocka_unit_test(test_a_scan_stops_at_its_limits_and_when_interrupted),
        cmocka_unit_test(test_a_bank_beyond_the_bus_has_no_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
