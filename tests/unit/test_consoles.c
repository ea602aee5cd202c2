/* The table of consoles, and how a place becomes stored bytes. */
#include "model/access.h"
#include "model/rcheevos.h"
#include "model/standard_layout.h"
#include "model/value.h"
#include "unit.h"

#include <string.h>

#define K 1024U

static void test_the_buses_are_as_the_consoles_have_them(void **state)
{
    static const struct {
        const char *console, *region;
        uint32_t bus, size;
        bool big_endian;
        unsigned swap;
    } rows[] = {
        {"game_boy", "wram", 0xc000, 8 * K, false, 1},
        {"game_boy", "hram", 0xff80, 127, false, 1},
        {"game_boy_advance", "ewram", 0x2000000, 256 * K, false, 1},
        {"game_boy_advance", "iwram", 0x3000000, 32 * K, false, 1},
        {"nes", "wram", 0, 2 * K, false, 1},
        {"nes", "sram", 0x6000, 8 * K, false, 1},
        {"super_nes", "wram", 0x7e0000, 128 * K, false, 1},
        {"mega_drive", "wram", 0xff0000, 64 * K, true, 2},
        {"master_system", "wram", 0xc000, 8 * K, false, 1},
        {"pc_engine", "wram", 0x1f0000, 8 * K, false, 1},
        {"playstation", "wram", 0, 2 * K * K, false, 1},
        {"playstation", "scratchpad", 0x1f800000, K, false, 1},
        {"nintendo_64", "wram", 0x80000000, 8 * K * K, true, 4},
        {"nds", "wram", 0x2000000, 4 * K * K, false, 1},
        {"gamecube", "wram", 0x80000000, 24 * K * K, true, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const struct console *console = console_find(rows[i].console);
        const struct region_spec *region = console_region(console, rows[i].region);
        assert_non_null(region);
        assert_int_equal(region->bus, rows[i].bus);
        assert_int_equal(region->size, rows[i].size);
        assert_int_equal(console->big_endian, rows[i].big_endian);
        assert_int_equal(console->swap, rows[i].swap);
    }
}

static void check_regions(const struct console *console)
{
    unsigned mains = 0;
    uint64_t end = 0;
    for (const struct region_spec *region = console->regions; region->name; region++) {
        assert_true(value_check_name(region->name, NULL));
        assert_ptr_equal(console_region(console, region->name), region);
        assert_true(region->bus >= end);
        end = (uint64_t)region->bus + region->size;
        assert_int_equal((region->bus | region->size) % console->swap, 0);
        assert_true(!(region->flags & REGION_RAM) || region->flags & REGION_WRITABLE);
        /* Probing doubles the smallest size until it is the largest. */
        assert_true(!region->least || __builtin_popcount(region->size / region->least) == 1);
        mains += !!(region->flags & REGION_MAIN);
    }
    assert_int_equal(mains, 1);
}

static void test_every_row_is_sound(void **state)
{
    const struct console *console = NULL;
    for (size_t i = 0; (console = console_at(i)); i++) {
        assert_ptr_equal(console_find(console->id), console);
        assert_ptr_equal(console_reported(console->id), console);
        assert_in_range(console->pointer, 1, 4);
        assert_true(!console->also_runs ||
                    console_region(console_find(console->also_runs), "wram"));
        uint32_t offset = 0;
        uint32_t size = 0;
        uint32_t total = 0;
        if (console->regions) {
            check_regions(console);
        } else {
            assert_true(standard_main(console, &offset, &size, &total));
            assert_true(offset + size <= total);
        }
    }
}

static void test_a_core_is_known_by_its_name(void **state)
{
    static const char *const rows[][2] = {
        {"Gambatte", "game_boy"}, {"mGBA", "game_boy_advance"},   {"Mesen", "nes"},
        {"Mesen-S", "super_nes"}, {"bsnes-mercury", "super_nes"}, {"Genesis Plus GX", "mega_drive"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_string_equal(console_reported(rows[i][0])->id, rows[i][1]);
    assert_null(console_reported(""));
    assert_null(console_reported("MAME"));
    assert_null(console_reported("game_boy_"));
    assert_null(console_find("Gambatte"));
}

static void test_the_written_out_layouts_agree_with_librcheevos(void **state)
{
    static const char *const ids[] = {"game_boy", "nes", "game_boy_advance"};
    if (!rcheevos_is_built_in())
        skip();
    unsigned compared = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        const struct console *console = console_find(ids[i]);
        struct rcheevos_part part;
        for (unsigned index = 0; rcheevos_part_at(console->rcheevos, index, &part); index++) {
            assert_non_null(standard_window_at(standard_layout_of(console), part.start));
            for (const struct region_spec *spec = console->regions; spec->name; spec++) {
                uint32_t offset = 0;
                if (spec->bus != part.bus || part.is_mirror || part.start >= 0x16000)
                    continue;
                assert_true(standard_offset(console, spec, &offset));
                assert_int_equal(offset, part.start);
                compared++;
            }
        }
    }
    assert_true(compared >= 8 + 3 + 2);
}

static void test_mirrors(void **state)
{
    static const struct {
        const char *console;
        uint32_t bus, real;
    } rows[] = {
        {"game_boy", 0xe010, 0xc010},
        {"game_boy", 0xfdff, 0xddff},
        {"game_boy", 0xfe00, 0xfe00},
        {"nes", 0x1fff, 0x7ff},
        {"nes", 0x2000, 0x2000},
        {"super_nes", 0x1fff, 0x7e1fff},
        {"mega_drive", 0xffffd000, 0xffd000},
        {"mega_drive", 0xe00001, 0xff0001},
        {"playstation", 0x801fffff, 0x1fffff},
        {"nintendo_64", 0xa0000010, 0x80000010},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_int_equal(console_unmirror(console_find(rows[i].console), rows[i].bus),
                         rows[i].real);
}

static void test_a_super_nes_cartridge_decides_its_mirrors_and_save_ram(void **state)
{
    assert_int_equal(snes_unmirror(SNES_LOROM, 0x801fff), 0x7e1fff);
    assert_int_equal(snes_unmirror(SNES_LOROM, 0x809000), 0x809000);
    assert_int_equal(snes_unmirror(SNES_HIROM, 0x019000), 0xc19000);
    assert_int_equal(snes_unmirror(SNES_HIROM, 0x410010), 0xc10010);
    assert_int_equal(snes_unmirror(SNES_HIROM, 0x7f9000), 0x7f9000);
    assert_int_equal(snes_unmirror(SNES_EXHIROM, 0x809000), 0xc09000);
    assert_true(snes_is_upper_rom(SNES_EXHIROM, 0x009000));
    assert_false(snes_is_upper_rom(SNES_EXHIROM, 0x7e9000));

    uint64_t offset = 0;
    assert_true(snes_save_offset(SNES_HIROM, 0xb16010, 0x8000, &offset));
    assert_int_equal(offset, 0x2010);
    assert_true(snes_save_offset(SNES_LOROM, 0xf00810, 0x800, &offset));
    assert_int_equal(offset, 0x10);
    assert_false(snes_save_offset(SNES_LOROM, 0x306010, 0x2000, &offset));
    assert_false(snes_save_offset(SNES_HIROM, 0x700010, 0x2000, &offset));

    uint32_t bus = 0;
    assert_true(snes_save_address(SNES_HIROM, 0x2010, 2, 0x8000, &bus));
    assert_int_equal(bus, 0x316010);
    assert_true(snes_save_address(SNES_LOROM, 0x7ffe, 2, 0x20000, &bus));
    assert_int_equal(bus, 0x707ffe);
    assert_false(snes_save_address(SNES_HIROM, 0x1fff, 2, 0x8000, &bus));
    assert_false(snes_save_address(SNES_LOROM, 0x8000, 1, 0x20000, &bus));
    assert_false(snes_save_address(SNES_UNKNOWN, 0, 1, 0x2000, &bus));
}

static void test_a_swapped_write_stores_each_byte_in_its_place_and_no_other(void **state)
{
    uint8_t data[24];
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (uint8_t)(i + 1);
    for (unsigned round = 0; round < sizeof data * 3 * 8; round++) {
        struct access access = {.at = {.address = round / 3 % 8, .swap = 1U << round % 3},
                                .length = 1 + round / 24,
                                .data = data,
                                .write = true};
        uint8_t stored[sizeof data];
        uint8_t memory[40] = {0};
        uint8_t expected[sizeof memory] = {0};
        g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(struct emu_span));
        access_to_spans(&access, stored, spans);
        assert_in_range(spans->len, 1, 3);
        for (unsigned i = 0; i < spans->len; i++) {
            const struct emu_span *span = &g_array_index(spans, struct emu_span, i);
            memcpy(memory + span->address, span->data, span->length);
        }
        for (size_t i = 0; i < access.length; i++)
            expected[(access.at.address + i) ^ (access.at.swap - 1)] = data[i];
        assert_memory_equal(memory, expected, sizeof memory);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_buses_are_as_the_consoles_have_them),
        cmocka_unit_test(test_every_row_is_sound),
        cmocka_unit_test(test_a_core_is_known_by_its_name),
        cmocka_unit_test(test_the_written_out_layouts_agree_with_librcheevos),
        cmocka_unit_test(test_mirrors),
        cmocka_unit_test(test_a_super_nes_cartridge_decides_its_mirrors_and_save_ram),
        cmocka_unit_test(test_a_swapped_write_stores_each_byte_in_its_place_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
