#include "backends/bizhawk/names.h"
#include "backends/bizhawk/wire.h"
#include "model/bizhawk_names.h"
#include "unit.h"

#include <string.h>

#define BYTES(literal) ((struct bz_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

/* An info, a list of one domain and a read of two bytes. */
static const char sample[] = "\x44\0\0\0\7\0\0\0\x10\0\0\0\0\0\0\0"
                             "\0\x14\0\0\0\3\x0a\1\2\0\0\1\0v\2\0GB\1\0n\2\0hh"
                             "\0\x12\0\0\0\5\0\0\0\0\1\0\0\0\7\0The Bus"
                             "\0\3\0\0\0\5\0\xff";

static void test_a_request_is_laid_out_as_documented(void **state)
{
    static const char expected[] = "\x24\0\0\0\7\0\0\0\1\2\0\0\0\0\0\0"
                                   "\1\0\0\0\0"
                                   "\3\x0e\0\0\0\3\2\0IO\4\3\2\1\1\x10\0\0\0";
    g_autoptr(GByteArray) batch = g_byte_array_new();
    g_autoptr(GByteArray) out = g_byte_array_new();
    bz_put_info(batch);
    bz_put_read(batch, (struct bz_target){BZ_NAMED, "IO", 0x01020304}, true, 16);
    bz_put_request(out, 7, 0x201, batch);
    assert_int_equal(out->len, sizeof expected - 1);
    assert_memory_equal(out->data, expected, out->len);
}

static void test_greetings(void **state)
{
    struct emu_error err;
    struct bz_bytes stream = BYTES(BZ_GREETING "x");
    assert_int_equal(bz_take_greeting(&stream, &err), BZ_PARSED);
    assert_int_equal(stream.length, 1);
    stream = BYTES("EMUFS-BR");
    assert_int_equal(bz_take_greeting(&stream, &err), BZ_INCOMPLETE);
    stream = BYTES("EMUFS-BRIDGE 10\n");
    assert_int_equal(bz_take_greeting(&stream, &err), BZ_MALFORMED);
    assert_int_equal(err.code, EMU_UNSUPPORTED);
    stream = BYTES("{");
    assert_int_equal(bz_take_greeting(&stream, &err), BZ_MALFORMED);
    assert_int_equal(err.code, EMU_REFUSED);
}

struct parsed {
    struct bz_reply reply;
    struct bz_info info;
    struct bz_domain domain;
    struct emu_span span;
    uint8_t data[4];
};

static bool parse(struct bz_bytes stream, struct parsed *out)
{
    g_autoptr(GArray) domains = g_array_new(FALSE, FALSE, sizeof(struct bz_domain));
    struct bz_bytes *results = &out->reply.results;
    struct emu_error err = {0};
    out->span = (struct emu_span){.length = sizeof out->data, .data = out->data};
    bool ok = bz_take_reply(&stream, &out->reply, &err) == BZ_PARSED &&
              bz_take_info(results, &out->info, &err) && bz_take_domains(results, domains, &err) &&
              bz_take_span(results, &out->span, &err);
    assert_true(g_utf8_validate(err.text, -1, NULL));
    if (domains->len > 0)
        out->domain = g_array_index(domains, struct bz_domain, 0);
    return ok;
}

static void test_a_reply_parses_only_when_whole(void **state)
{
    struct parsed out = {0};
    assert_true(parse(BYTES(sample), &out));
    assert_true(out.reply.id == 7 && out.reply.clock == 16 && out.reply.results.length == 0);
    assert_true(out.info.loaded && out.info.paused && !out.info.confirms_saves);
    assert_true(out.info.slot == 10 && out.info.frame == 0x201);
    assert_string_equal(out.info.hash, "hh");
    assert_true(out.domain.bus && !out.domain.main && out.domain.size == EMU_SPACE_LIMIT);
    assert_string_equal(out.domain.name, "The Bus");
    assert_true(out.span.done == 2 && out.span.stop == EMU_PAST_END && out.data[1] == 0xff);

    for (size_t length = 0; length < sizeof sample - 1; length++) {
        struct bz_bytes cut = {(const uint8_t *)sample, length};
        assert_int_equal(bz_take_reply(&cut, &out.reply, NULL), BZ_INCOMPLETE);
        assert_int_equal(cut.length, length);
    }
}

static void test_a_span_is_never_overrun_or_short_without_a_cause(void **state)
{
    const struct bz_bytes bad[] = {BYTES("\0\4\0\0\0\0abc"), BYTES("\0\2\0\0\0\0a"),
                                   BYTES("\0\3\0\0\0\5ab"), BYTES("\0\0\0\0\0")};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        uint8_t data[2];
        struct bz_bytes results = bad[i];
        struct emu_span span = {.length = sizeof data, .data = data};
        assert_false(bz_take_span(&results, &span, NULL));
        assert_int_equal(span.done, 0);
    }
}

static void test_damaged_replies_stay_inside_their_buffers(void **state)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int round = 0; round < 50000; round++) {
        g_autofree uint8_t *copy = g_memdup2(sample, sizeof sample - 1);
        for (int hit = 0; hit <= round % 3; hit++) {
            int at = g_rand_int_range(chance, 0, sizeof sample - 1);
            copy[at] = (uint8_t)g_rand_int(chance);
        }
        struct parsed out = {0};
        parse((struct bz_bytes){copy, sizeof sample - 1}, &out);
        assert_true(out.span.done <= sizeof out.data && out.domain.size <= EMU_SPACE_LIMIT);
    }
}

static void test_region_names(void **state)
{
    static const char *const cases[][3] = {
        {"NES", "RAM,WRAM,Battery RAM,PRG ROM,CIRAM (nametables),PALRAM",
         "wram,sram,battery_ram,rom,ciram_nametables,palette"},
        {"GBC", "WRAM,CartRAM,System Bus", "wram,sram,system_bus"},
        {"GEN", "68K RAM,MD CART,CD WORD RAM[0] (1M)", "wram,rom,cd_word_ram_0_1m"},
        {"PSX", "MainRAM,DCache,BiosROM", "wram,scratchpad,bios"},
        {"GBA", "IWRAM,EWRAM", "iwram,ewram"},
        {"A26", "Main RAM,TIA", "wram,tia"},
        {"VB", "Other,WRAM", "other,wram"},
        {"C64", "Main,RAM,../a,A,a,1541 RAM,?",
         "wram,domain_ram,a,a_2,a_3,domain_1541_ram,domain_"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct bz_domain domains[8] = {{.main = true}};
        g_auto(GStrv) names = g_strsplit(cases[i][1], ",", -1);
        g_auto(GStrv) regions = g_strsplit(cases[i][2], ",", -1);
        for (size_t n = 0; names[n]; n++)
            g_strlcpy(domains[n].name, names[n], sizeof domains[n].name);
        bz_name_regions(cases[i][0], domains, g_strv_length(names));
        for (size_t n = 0; names[n]; n++)
            assert_string_equal(domains[n].region, regions[n]);
    }
}

static void test_kinds_of_domain(void **state)
{
    assert_true(bizhawk_is_rom("CHR VROM") && bizhawk_is_rom("ARM9 BIOS") &&
                bizhawk_is_rom("MD CART"));
    assert_false(bizhawk_is_rom("EEPROM") || bizhawk_is_rom("CartRAM"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_request_is_laid_out_as_documented),
        cmocka_unit_test(test_greetings),
        cmocka_unit_test(test_a_reply_parses_only_when_whole),
        cmocka_unit_test(test_a_span_is_never_overrun_or_short_without_a_cause),
        cmocka_unit_test(test_damaged_replies_stay_inside_their_buffers),
        cmocka_unit_test(test_region_names),
        cmocka_unit_test(test_kinds_of_domain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
